//! From a pair of strings of any symbols to letters, reading no more of them than a task needs.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use rustc_hash::FxBuildHasher;
use seq_batch::Alphabet;

use super::corridor::{self, Pair, WIDEST};
use super::letter::{common_prefix, strip_suffix};
use super::{BYTES, Count, Task};
use crate::limits::make_room;
use crate::{Error, Run, Sequence, Symbol};

/// Checking that this much text is ASCII takes as long as finding a few edits in its beginning.
const BYTES_AN_EDIT: usize = 1 << 14;

/// Up to this many edits are found by trying each in turn.
const TRIED_EDITS: usize = 3;

/// Runs `task` on strings of any symbols, which are numbered only if they must be.
#[inline]
pub(crate) fn on_sequences<K: Task, A, B>(
    task: K,
    a: &A,
    b: &B,
    run: Run<'_>,
) -> Result<K::Output, Error>
where
    A: Sequence<Symbol: Symbol> + ?Sized,
    B: Sequence<Symbol = A::Symbol> + ?Sized,
{
    let lengths = a.known_length().zip(b.known_length());
    if (lengths.zip(task.most_edits())).is_some_and(|((a, b), most)| a.abs_diff(b) > most) {
        return Ok(K::Output::default());
    }
    if let (Some(a), Some(b)) = (a.as_text(), b.as_text()) {
        let is_ascii = match lengths {
            Some(lengths) => lengths == (a.len(), b.len()),
            None => is_worth_checking(&task, a.len().max(b.len())) && a.is_ascii() && b.is_ascii(),
        };
        if is_ascii {
            return task.on(a.as_bytes(), b.as_bytes(), BYTES, run);
        }
        return on_differences(task, a, b, lengths, run);
    }
    match (bytes(a), bytes(b)) {
        (Some(a), Some(b)) => task.on(a, b, BYTES, run),
        _ => {
            let decoded = |text: Option<&str>| text.map_or(0, str::len);
            make_room(
                decoded(a.as_text()) + decoded(b.as_text()),
                8,
                "bytes of text",
            )?;
            on_differences(task, &*a.symbols(), &*b.symbols(), lengths, run)
        }
    }
}

/// Checking that all of a long text is ASCII takes longer than skipping its common ends, or than
/// measuring it under a small cutoff.
#[inline]
fn is_worth_checking(task: &impl Task, bytes: usize) -> bool {
    bytes <= 64
        || task.most_edits().is_none_or(|most| match most {
            usize::MAX => bytes <= 256,
            _ => most > TRIED_EDITS.max(bytes / BYTES_AN_EDIT),
        }) && bytes <= 64 * BYTES_AN_EDIT
}

/// The UTF-8 of text, or a string of bytes.
#[inline]
pub(super) fn stored_bytes<S: Sequence>(string: &S) -> Option<&[u8]> {
    string
        .as_text()
        .map_or_else(|| bytes(string), |text| Some(text.as_bytes()))
}

/// The string in place, if its symbols are bytes.
#[inline]
pub(super) fn bytes<S: Sequence + ?Sized>(string: &S) -> Option<&[u8]> {
    match string.as_text().is_none().then(|| string.symbols())? {
        Cow::Borrowed(symbols) => castaway::cast!(symbols, &[u8]).ok(),
        Cow::Owned(_) => None,
    }
}

/// Spelling a symbol costs as much as measuring it, so this spells only what lies between the
/// common ends, and not even that if a cutoff is passed early.
fn on_differences<K: Task, S: Spelt + ?Sized>(
    task: K,
    a: &S,
    b: &S,
    lengths: Option<(usize, usize)>,
    run: Run<'_>,
) -> Result<K::Output, Error> {
    let (a, b) = S::without_suffix(a, b);
    let Some(cutoff) = task.most_edits() else {
        return S::spell(task, a, b, run);
    };
    let (a, b) = S::without_prefix(a, b);
    let replace = task.replaces();
    let finish = |task: K, edits: Option<usize>, growth| match edits {
        None => Ok(K::Output::default()),
        Some(edits) => (task.of_fewest(edits, growth)).unwrap_or_else(|| S::spell(task, a, b, run)),
    };
    // Text is measured as it is stored, once it is known how many characters it has.
    let (texts, size) = (a.text().zip(b.text()), a.size().max(b.size()));
    let is_direct = texts.is_some() && (lengths.is_some() || size <= 64);
    if cutoff <= if is_direct { 1 } else { TRIED_EDITS } {
        return match by_trial(a, b, cutoff) {
            Some(_) if !replace => S::spell(task, a, b, run),
            // With substitutions, the price does not depend on the growth.
            edits => finish(task, edits, 0),
        };
    }
    // Beginnings of equal length are at most twice as far apart as the whole strings.
    let mut length = cutoff.saturating_mul(2).saturating_add(5);
    while !(is_direct && cutoff <= WIDEST) && length <= a.size().min(b.size()) / 6 {
        let count = Count {
            replace,
            cutoff: 2 * cutoff,
        };
        let (a, b) = (a.head(length), b.head(length));
        if S::spell(count, a, b, run)?.is_none() {
            return Ok(K::Output::default());
        }
        length *= 4;
    }
    let longest = lengths.map_or(size, |(a, b)| a.max(b).min(size));
    let Some((a, b)) =
        texts.filter(|_| cutoff.min(longest) <= WIDEST && (K::IS_COUNT || cutoff < longest / 2))
    else {
        return S::spell(task, a, b, run);
    };
    let lengths = lengths.unwrap_or_else(|| (a.length(), b.length()));
    let growth = lengths.1 as isize - lengths.0 as isize;
    let edits = if growth.unsigned_abs() > cutoff {
        None
    } else if longest <= WIDEST && longest / 3 <= cutoff {
        Some(corridor::of_short_text(replace, [a, b], longest, run))
            .filter(|&edits| edits <= cutoff)
    } else {
        let pair = Pair::new(a.chars(), b.chars(), growth);
        corridor::of_text(&Count { replace, cutoff }, pair, run)?
    };
    finish(task, edits, growth)
}

/// Levenshtein's distance, if it is at most `most`, between strings that have no common ends. It
/// takes O(3^most · n) time, and compares symbols as they are stored.
fn by_trial<S: Spelt + ?Sized>(a: &S, b: &S, mut most: usize) -> Option<usize> {
    let size = a.size().max(b.size());
    if size == 0 {
        return Some(0);
    } else if most <= 1 && size > most * char::MAX_LEN_UTF8 {
        return None;
    }
    let (a_tail, b_tail, mut fewest) = (a.tail(), b.tail(), None);
    for rests in [a_tail.zip(b_tail), a_tail.zip(Some(b)), Some(a).zip(b_tail)] {
        if let Some((a, b)) = rests
            .filter(|_| most > 0)
            .map(|(a, b)| S::without_prefix(a, b))
            && let Some(others) = by_trial(a, b, most - 1)
        {
            (fewest, most) = (Some(others + 1), others);
        }
    }
    fewest
}

/// Text, or a slice of symbols.
pub(super) trait Spelt {
    fn text(&self) -> Option<&str> {
        None
    }

    /// At least the number of symbols.
    fn size(&self) -> usize;

    /// The first `length` symbols, or all.
    fn head(&self, length: usize) -> &Self;

    /// All but the first symbol, if there is one.
    fn tail(&self) -> Option<&Self>;

    fn without_prefix<'a>(a: &'a Self, b: &'a Self) -> (&'a Self, &'a Self);

    fn without_suffix<'a>(a: &'a Self, b: &'a Self) -> (&'a Self, &'a Self);

    /// Runs `task` on letters that match where the symbols of `a` match those of `b`.
    fn spell<K: Task>(task: K, a: &Self, b: &Self, run: Run<'_>) -> Result<K::Output, Error>;
}

impl Spelt for str {
    #[inline]
    fn text(&self) -> Option<&str> {
        Some(self)
    }

    #[inline]
    fn size(&self) -> usize {
        self.len()
    }

    fn head(&self, length: usize) -> &Self {
        let mut rest = self.chars();
        rest.nth(length - 1);
        &self[..self.len() - rest.as_str().len()]
    }

    #[inline]
    fn tail(&self) -> Option<&Self> {
        let mut rest = self.chars();
        rest.next().map(|_| rest.as_str())
    }

    #[inline]
    fn without_prefix<'a>(a: &'a Self, b: &'a Self) -> (&'a Self, &'a Self) {
        let prefix = a.floor_char_boundary(common_prefix(a.as_bytes(), b.as_bytes()));
        (&a[prefix..], &b[prefix..])
    }

    #[inline]
    fn without_suffix<'a>(a: &'a Self, b: &'a Self) -> (&'a Self, &'a Self) {
        let end = a.ceil_char_boundary(strip_suffix(a.as_bytes(), b.as_bytes()).0.len());
        (&a[..end], &b[..b.len() - (a.len() - end)])
    }

    /// Code points serve as letters.
    fn spell<K: Task>(task: K, a: &Self, b: &Self, run: Run<'_>) -> Result<K::Output, Error> {
        if a.is_ascii() && b.is_ascii() {
            return task.on(a.as_bytes(), b.as_bytes(), BYTES, run);
        }
        make_room(a.len() + b.len(), 4, "bytes of text")?;
        with_zeros(a.len() + b.len(), |points| {
            let (first, second) = points.split_at_mut(a.len());
            let ((a, a_bits), (b, b_bits)) = (decode(a, first), decode(b, second));
            task.on(a, b, (a_bits | b_bits) as usize + 1, run)
        })
    }
}

/// The code points of `text`, and the bits that any has.
#[inline]
fn decode<'a>(text: &str, points: &'a mut [u32]) -> (&'a [u32], u32) {
    let (mut length, mut bits) = (0, 0);
    for character in text.chars() {
        points[length] = character.into();
        (length, bits) = (length + 1, bits | u32::from(character));
    }
    (&points[..length], bits)
}

impl<T: Symbol> Spelt for [T] {
    fn size(&self) -> usize {
        self.len()
    }

    fn head(&self, length: usize) -> &Self {
        &self[..length.min(self.len())]
    }

    fn tail(&self) -> Option<&Self> {
        self.get(1..)
    }

    fn without_prefix<'a>(a: &'a Self, b: &'a Self) -> (&'a Self, &'a Self) {
        let prefix = a.iter().zip(b).take_while(|(x, y)| x == y).count();
        (&a[prefix..], &b[prefix..])
    }

    fn without_suffix<'a>(a: &'a Self, b: &'a Self) -> (&'a Self, &'a Self) {
        let backwards = a.iter().rev().zip(b.iter().rev());
        let suffix = backwards.take_while(|(x, y)| x == y).count();
        (&a[..a.len() - suffix], &b[..b.len() - suffix])
    }

    fn spell<K: Task>(task: K, a: &Self, b: &Self, run: Run<'_>) -> Result<K::Output, Error> {
        make_room(a.len() + b.len(), 16 + 2 * size_of::<T>(), "symbols")?;
        numbered(a, b, |a, b, size| task.on(a, b, size, run))
    }
}

/// Calls `task` with ids that match where the symbols of `a` match those of `b`, and their number.
pub(super) fn numbered<T: Symbol, R>(
    a: &[T],
    b: &[T],
    task: impl FnOnce(&[u32], &[u32], usize) -> R,
) -> R {
    // Past this, a table for as many symbols as positions would leave the cache.
    if a.is_empty() || a.len() > 1 << 13 {
        let mut alphabet = Alphabet::default();
        let (a, b) = (alphabet.encode(a), alphabet.encode(b));
        return task(&a, &b, alphabet.len());
    }
    let slots = (6 * a.len()).next_power_of_two();
    with_zeros(slots + a.len() + b.len(), |zeros| {
        // A hash table of first positions in `a`, counted from 1.
        let (firsts, ids) = zeros.split_at_mut(slots);
        let find = |firsts: &[u32], symbol: &T| {
            let mut slot = FxBuildHasher.hash_one(symbol) as usize & (slots - 1);
            // Whether a symbol is new is hard to predict, so an empty slot passes for its own.
            while select_unpredictable(
                firsts[slot] == 0,
                symbol,
                &a[firsts[slot].max(1) as usize - 1],
            ) != symbol
            {
                slot = (slot + 1) & (slots - 1);
            }
            slot
        };
        let (a_ids, b_ids) = ids.split_at_mut(a.len());
        let mut greatest = 0;
        for ((position, id), symbol) in (1..).zip(&mut *a_ids).zip(a) {
            let first = &mut firsts[find(firsts, symbol)];
            *first = select_unpredictable(*first == 0, position, *first);
            (*id, greatest) = (*first, greatest.max(*first));
        }
        for (id, symbol) in b_ids.iter_mut().zip(b) {
            *id = firsts[find(firsts, symbol)];
        }
        task(a_ids, b_ids, greatest as usize + 1)
    })
}

/// Lends `count` zeros, from the stack if they are few.
#[inline]
fn with_zeros<R>(count: usize, task: impl FnOnce(&mut [u32]) -> R) -> R {
    let (mut few, mut more, mut many);
    task(if count <= 64 {
        few = [0; 64];
        &mut few[..count]
    } else if count <= 640 {
        more = [0; 640];
        &mut more[..count]
    } else {
        many = vec![0; count];
        &mut many
    })
}
