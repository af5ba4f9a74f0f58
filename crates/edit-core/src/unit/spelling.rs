//! From a pair of strings of any symbols to letters, reading no more of them than a task needs.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use seq_batch::Alphabet;

use super::letter::{common_prefix, strip_suffix};
use super::{BYTES, Count, Task};
use crate::limits::make_room;
use crate::{Error, Run, Sequence, Symbol};

/// Checking that this much text is ASCII takes as long as finding a few edits in its beginning.
const BYTES_AN_EDIT: usize = 1 << 14;

/// Up to this many edits are found by trying each in turn.
pub(super) const TRIED_EDITS: usize = 3;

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
    if let (Some(a), Some(b)) = (a.as_text(), b.as_text()) {
        // Checking all of a long text takes longer than skipping its common ends, or than measuring
        // it under a small cutoff.
        let longest = a.len().max(b.len());
        let worth_checking = longest <= 64
            || task.most_edits().is_none_or(|most| match most {
                usize::MAX => longest <= 256,
                _ => most > TRIED_EDITS.max(longest / BYTES_AN_EDIT),
            }) && longest <= 64 * BYTES_AN_EDIT;
        if worth_checking && a.is_ascii() && b.is_ascii() {
            return task.on(a.as_bytes(), b.as_bytes(), BYTES, run);
        }
        return on_differences(task, a, b, run);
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
            on_differences(task, &*a.symbols(), &*b.symbols(), run)
        }
    }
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
    run: Run<'_>,
) -> Result<K::Output, Error> {
    let (a, b) = S::without_suffix(a, b);
    let Some(cutoff) = task.most_edits() else {
        return S::spell(task, a, b, run);
    };
    let (a, b) = S::without_prefix(a, b);
    if cutoff <= TRIED_EDITS {
        return match by_trial(a, b, cutoff).map(|edits| task.of_fewest(edits)) {
            None => Ok(K::Output::default()),
            Some(Some(output)) => output,
            Some(None) => S::spell(task, a, b, run),
        };
    }
    // Beginnings of equal length are at most twice as far apart as the whole strings.
    let mut length = cutoff.saturating_mul(2).saturating_add(5);
    while length <= a.size().min(b.size()) / 6 {
        let count = Count {
            replace: true,
            cutoff: 2 * cutoff,
        };
        if S::spell(count, a.head(length), b.head(length), run)?.is_none() {
            return Ok(K::Output::default());
        }
        length *= 4;
    }
    S::spell(task, a, b, run)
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
trait Spelt {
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
    if a.len() > 1 << 13 {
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
            while let first @ 1.. = firsts[slot]
                && a[first as usize - 1] != *symbol
            {
                slot = (slot + 1) & (slots - 1);
            }
            slot
        };
        let (a_ids, b_ids) = ids.split_at_mut(a.len());
        let mut greatest = 0;
        for ((position, id), symbol) in (1..).zip(&mut *a_ids).zip(a) {
            let first = &mut firsts[find(firsts, symbol)];
            if *first == 0 {
                (*first, greatest) = (position, position);
            }
            *id = *first;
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
    } else if count <= 512 {
        more = [0; 512];
        &mut more[..count]
    } else {
        many = vec![0; count];
        &mut many
    })
}
