//! From a pair of strings of any symbols to letters, reading no more of them than a task needs.

use std::borrow::Cow;

use super::corridor::{self, Pair, WIDEST};
use super::letter::{common_prefix, strip_suffix};
use super::numbering::{numbered, with_zeros};
use super::{BYTES, Count, Task, keys, telling_head};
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
    let lengths = a.known_length().zip(b.known_length());
    if (lengths.zip(task.most_edits())).is_some_and(|((a, b), most)| a.abs_diff(b) > most) {
        return Ok(K::Output::default());
    }
    if let (Some(a), Some(b)) = (a.as_text(), b.as_text()) {
        if let Some(most @ ..=1) = task.most_edits().filter(|_| K::IS_COUNT && task.replaces()) {
            let (a, b) = str::without_prefix(a, b);
            let output = within_one(a, b, most).and_then(|edits| task.of_fewest(edits, 0));
            return output.unwrap_or_else(|| Ok(K::Output::default()));
        }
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
    let whole = a.size();
    let (a, b) = S::without_suffix(a, b);
    let Some(cutoff) = task.most_edits() else {
        return S::spell(task, a, b, run);
    };
    let (a, b) = S::without_prefix(a, b);
    let size = a.size().max(b.size());
    if !K::IS_COUNT && cutoff >= size {
        return S::spell(task, a, b, run);
    }
    let replace = task.replaces();
    let finish = |task: K, edits: Option<usize>, growth| match edits {
        None => Ok(K::Output::default()),
        Some(edits) => (task.of_fewest(edits, growth)).unwrap_or_else(|| S::spell(task, a, b, run)),
    };
    // Text is measured as it is stored, once it is known how many characters it has.
    let texts = a.text().zip(b.text());
    // Counting them is quicker than trying beginnings that are too long for a corridor.
    let most_counted = if cutoff > WIDEST / 2 { 1 << 13 } else { 64 };
    let is_direct = texts.is_some() && (lengths.is_some() || size <= most_counted);
    // Trials are slow to fail, which they seldom do on strings that have common ends.
    let looks_related = a.size() + 8 <= whole;
    if cutoff <= 1 || (cutoff <= TRIED_EDITS && (looks_related || !is_direct)) {
        return match by_trial(a, b, cutoff) {
            Some(_) if !replace => S::spell(task, a, b, run),
            // With substitutions, the price does not depend on the growth.
            edits => finish(task, edits, 0),
        };
    }
    let growth_of = |(a, b): (usize, usize)| b as isize - a as isize;
    if !(is_direct && cutoff <= WIDEST)
        && starts_past(a, b, lengths.map(growth_of), Count { replace, cutoff }, run)?
    {
        return Ok(K::Output::default());
    }
    let within = |edits: usize| Some(edits).filter(|&edits| edits <= cutoff);
    if K::IS_COUNT
        && let Some((a, b)) = a.keys().zip(b.keys())
        && let Some(edits) = keys::distance(a, b, replace, run.simd_level())
    {
        return finish(task, within(edits), growth_of((a.len(), b.len())));
    }
    let (a_most, b_most) = lengths.map_or((a.size(), b.size()), |(x, y)| {
        (x.min(a.size()), y.min(b.size()))
    });
    let longest = a_most.max(b_most);
    let is_short =
        K::IS_COUNT && a_most.min(b_most) <= 64 && longest <= 1 << 10 && longest / 3 <= cutoff;
    let is_narrow = cutoff <= WIDEST && (K::IS_COUNT || cutoff < longest / 2);
    let Some((a, b)) = texts.filter(|_| is_short || is_narrow) else {
        return S::spell(task, a, b, run);
    };
    let growth = growth_of(lengths.unwrap_or_else(|| (a.length(), b.length())));
    let edits = if growth.unsigned_abs() > cutoff {
        None
    } else if is_short {
        let (texts, rows) = if a_most <= 64 {
            ([a, b], a_most)
        } else {
            ([b, a], b_most)
        };
        within(corridor::of_short_text(replace, texts, rows, run))
    } else {
        let pair = Pair::new(a.chars(), b.chars(), growth);
        corridor::of_text(&Count { replace, cutoff }, pair, run)?
    };
    finish(task, edits, growth)
}

/// Whether the beginnings of two strings show them to be past the cutoff. `b` has `growth` more
/// symbols, if that is known.
///
/// Beginnings that differ in length as the whole strings do are no further apart than those, and
/// beginnings of equal length at most twice as far.
#[inline]
fn starts_past<S: Spelt + ?Sized>(
    a: &S,
    b: &S,
    growth: Option<isize>,
    Count { replace, cutoff }: Count,
    run: Run<'_>,
) -> Result<bool, Error> {
    let (growth, cutoff) = growth.map_or((0, cutoff.saturating_mul(2)), |growth| (growth, cutoff));
    let count = Count { replace, cutoff };
    let mut length = telling_head(cutoff - growth.unsigned_abs());
    while length <= a.size().min(b.size()) / 5 {
        let head = |string, more: isize| S::head(string, length + more.max(0) as usize);
        let (a, b) = (head(a, -growth), head(b, growth));
        let found = match a.text().zip(b.text()).filter(|_| cutoff <= WIDEST) {
            Some((a, b)) => {
                corridor::of_text(&count, Pair::new(a.chars(), b.chars(), growth), run)?
            }
            None => S::spell(count, a, b, run)?,
        };
        if found.is_none() {
            return Ok(true);
        }
        length *= 4;
    }
    Ok(false)
}

/// Levenshtein's distance, if it is at most `most`, between strings that have no common prefix. It
/// takes O(3^most · n) time, and compares symbols as they are stored.
fn by_trial<S: Spelt + ?Sized>(a: &S, b: &S, mut most: usize) -> Option<usize> {
    if most <= 1 || a.size().max(b.size()) == 0 {
        return within_one(a, b, most);
    }
    let mut fewest = None;
    for rests in after_one_edit(a, b) {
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

/// As [`by_trial`], for at most one edit.
#[inline(always)]
fn within_one<S: Spelt + ?Sized>(a: &S, b: &S, most: usize) -> Option<usize> {
    if a.size().max(b.size()) == 0 {
        return Some(0);
    }
    let are_equal = |rests: &Option<(&S, &S)>| rests.is_some_and(|(a, b)| a == b);
    (most > 0 && after_one_edit(a, b).iter().any(are_equal)).then_some(1)
}

/// What is left after a substitution, a deletion and an insertion at the start.
#[inline(always)]
fn after_one_edit<'a, S: Spelt + ?Sized>(a: &'a S, b: &'a S) -> [Option<(&'a S, &'a S)>; 3] {
    let (a_tail, b_tail) = (a.tail(), b.tail());
    [a_tail.zip(b_tail), a_tail.zip(Some(b)), Some(a).zip(b_tail)]
}

/// Text, or a slice of symbols.
pub(super) trait Spelt: PartialEq {
    /// Itself, if it is text.
    fn text(&self) -> Option<&str> {
        None
    }

    /// Itself, if its symbols suit the kernel for [`keys`].
    fn keys(&self) -> Option<&[u128]> {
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

    #[inline(always)]
    fn without_prefix<'a>(a: &'a Self, b: &'a Self) -> (&'a Self, &'a Self) {
        let prefix = a.floor_char_boundary(common_prefix(a.as_bytes(), b.as_bytes()));
        (&a[prefix..], &b[prefix..])
    }

    #[inline(always)]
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
    fn keys(&self) -> Option<&[u128]> {
        castaway::cast!(self, &[u128]).ok()
    }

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
