//! A pair under a small cutoff, in one word that slides down the diagonal (Hyyrö 2003).
//!
//! A path of k edits keeps to k + 1 diagonals (Ukkonen 1985). Their rows' letters lie in vectors,
//! so a column's matches are one comparison: nothing is set up, and text is decoded as it is read.
//! Cells never fall along the goal's diagonal, so the sweep ends when one passes the cutoff. Where
//! a column falls to one cell and rises after it, a cheapest path passes through that cell, and
//! the matches that follow are skipped. That is O(n) time at worst, and O(k) steps as a rule.

use std::num::Wrapping;
use std::slice::Iter;
use std::str::Chars;

use fearless_simd::{Simd, SimdBase, SimdMask, dispatch, u8x16, u8x32, u8x64, u32x16};

use super::letter::common_prefix;
use super::myers::{Deltas, Horizontal, OneWord, step};
use super::spelling::Spelt;
use super::{Count, Letter};
use crate::{Error, Run};

/// The greatest cutoff.
pub(super) const WIDEST: usize = 63;

/// The tries at skipping between two checks for cancelling.
const TRIES: usize = 1 << 12;

/// Two strings, of which `rows` has `gap` more letters.
#[derive(Clone, Copy)]
pub(crate) struct Pair<R> {
    rows: R,
    columns: R,
    gap: usize,
}

impl<R> Pair<R> {
    /// `b` has `growth` more letters than `a`.
    #[inline(always)]
    pub fn new(a: R, b: R, growth: isize) -> Self {
        let (rows, columns) = if growth > 0 { (b, a) } else { (a, b) };
        Self {
            rows,
            columns,
            gap: growth.unsigned_abs(),
        }
    }
}

/// The rest of a string.
trait Reader: DoubleEndedIterator + Clone {
    type Letter: Default;

    fn letter(item: Self::Item) -> Self::Letter;

    fn is_over(&self) -> bool;

    /// What follows the common prefix of `other` and this, were it `back` letters further back in
    /// `whole`.
    fn skip_matches(self, whole: &Self, back: usize, other: Self) -> (Self, Self);
}

impl Reader for Chars<'_> {
    type Letter = u32;

    #[inline(always)]
    fn letter(character: char) -> u32 {
        character.into()
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.as_str().is_empty()
    }

    #[inline(always)]
    fn skip_matches(self, whole: &Self, back: usize, other: Self) -> (Self, Self) {
        let whole = whole.as_str();
        let mut start = whole.len() - self.as_str().len();
        let mut left = back;
        while left > 0 {
            start -= 1;
            left -= usize::from(whole.as_bytes()[start] as i8 >= -0x40);
        }
        let (a, b) = str::without_prefix(&whole[start..], other.as_str());
        (a.chars(), b.chars())
    }
}

impl<L: Letter + Default> Reader for Iter<'_, L> {
    type Letter = L;

    #[inline(always)]
    fn letter(letter: &L) -> L {
        *letter
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn skip_matches(self, whole: &Self, back: usize, other: Self) -> (Self, Self) {
        let a = &whole.as_slice()[whole.len() - self.len() - back..];
        let prefix = common_prefix(a, other.as_slice());
        (a[prefix..].iter(), other.as_slice()[prefix..].iter())
    }
}

/// The count of edits, if it is within the cutoff, which is from the gap to [`WIDEST`].
pub(super) type Found = Result<Option<usize>, Error>;

pub(super) fn of_text(count: &Count, pair: Pair<Chars<'_>>, run: Run<'_>) -> Found {
    dispatch!(run.simd_level().level(), simd => in_wide_lanes(simd, count, pair, run))
}

pub(super) fn of_ids(count: &Count, pair: Pair<Iter<'_, u32>>, run: Run<'_>) -> Found {
    dispatch!(run.simd_level().level(), simd => in_wide_lanes(simd, count, pair, run))
}

pub(super) fn of_bytes(count: &Count, pair: Pair<Iter<'_, u8>>, run: Run<'_>) -> Found {
    dispatch!(run.simd_level().level(), simd => match count.cutoff {
        ..16 => sweep::<_, u8x16<_>, 1, _>(simd, count, pair, run),
        16..32 => sweep::<_, u8x32<_>, 1, _>(simd, count, pair, run),
        _ => sweep::<_, u8x64<_>, 1, _>(simd, count, pair, run),
    })
}

#[inline(always)]
fn in_wide_lanes<S: Simd, R: Reader<Letter = u32>>(
    simd: S,
    count: &Count,
    pair: Pair<R>,
    run: Run<'_>,
) -> Found {
    match count.cutoff {
        ..16 => sweep::<S, u32x16<S>, 1, R>(simd, count, pair, run),
        16..32 => sweep::<S, u32x16<S>, 2, R>(simd, count, pair, run),
        _ => sweep::<S, u32x16<S>, 4, R>(simd, count, pair, run),
    }
}

/// The count of edits between two texts, of which the first has at most `rows` characters. That is
/// at most 64, so all fit the window, which stays where it is.
pub(super) fn of_short_text(replace: bool, texts: [&str; 2], rows: usize, run: Run<'_>) -> usize {
    dispatch!(run.simd_level().level(), simd => match rows {
        ..=16 => whole::<_, 1>(simd, replace, texts),
        17..=32 => whole::<_, 2>(simd, replace, texts),
        _ => whole::<_, 4>(simd, replace, texts),
    })
}

#[inline(always)]
fn whole<S: Simd, const VECTORS: usize>(simd: S, replace: bool, [a, b]: [&str; 2]) -> usize {
    let (mut rows, mut height) = (a.chars(), 0);
    let mut window = Window([u32x16::splat(simd, u32::MAX); VECTORS]);
    while !rows.is_over() {
        window.push(simd, &mut rows);
        height += 1;
    }
    let occupied = (!u64::MAX.unbounded_shl(height)).unbounded_shl(16 * VECTORS as u32 - height);
    let mut word = OneWord::new(occupied, replace);
    for letter in b.chars() {
        word.advance(window.matches(u32x16::splat(simd, letter.into())).0);
    }
    word.edits()
}

/// The latest rows' letters. Those from outside the string lie on no cheaper path to the goal, so
/// they may be anything.
struct Window<V, const VECTORS: usize>([V; VECTORS]);

impl<V, const VECTORS: usize> Window<V, VECTORS> {
    #[inline(always)]
    fn push<S: Simd, R: Reader>(&mut self, simd: S, rows: &mut R)
    where
        V: SimdBase<S, Element = R::Letter>,
    {
        let mut next = V::splat(simd, rows.next().map(R::letter).unwrap_or_default());
        for vector in self.0.iter_mut().rev() {
            next = std::mem::replace(vector, vector.slide::<1>(next));
        }
    }

    #[inline(always)]
    fn matches<S: Simd>(&self, letter: V) -> Wrapping<u64>
    where
        V: SimdBase<S>,
    {
        let mut bits = 0;
        for (index, vector) in self.0.iter().enumerate() {
            bits |= vector.simd_eq(letter).to_bitmask() << (index * V::LEN);
        }
        Wrapping(bits)
    }
}

#[inline(always)]
fn sweep<S: Simd, V: SimdBase<S, Element = R::Letter>, const VECTORS: usize, R: Reader>(
    simd: S,
    &Count { replace, cutoff }: &Count,
    mut pair: Pair<R>,
    run: Run<'_>,
) -> Found {
    let (zero, last) = (Wrapping(0_u64), VECTORS * V::LEN - 1);
    let above = Horizontal::new(zero, zero);
    // The cell on the goal's diagonal.
    let mut edits = pair.gap;
    let mut tries = 0;
    'pair: loop {
        let (mut rows, mut columns) = (pair.rows.clone(), pair.columns);
        // The window ends this many diagonals below the goal's.
        let slack = (cutoff - edits) / 2;
        let goal = last - slack;
        let mut window = Window([V::splat(simd, R::Letter::default()); VECTORS]);
        for _ in 0..slack + pair.gap {
            window.push(simd, &mut rows);
        }
        let (rising, band) = (
            !zero << (goal - pair.gap),
            !zero << (goal - pair.gap - slack),
        );
        let mut deltas = Deltas::new(rising, !rising);
        // Starting again takes about as long as this many columns.
        let (patience, mut quiet) = (6 + slack / 2, 0_usize);
        while let Some(letter) = columns.next() {
            window.push(simd, &mut rows);
            let matches = window.matches(V::splat(simd, R::letter(letter))) & band;
            let level;
            // Each delta moves up a bit, as the word moves down a row.
            if replace {
                let column = step::<true, _>(deltas, matches, above);
                let (Horizontal { not_plus, minus }, below) =
                    (column.horizontal, column.level >> 1);
                deltas = Deltas::new(minus | (not_plus & !below), below & !not_plus);
                level = (column.level >> goal).0 as usize & 1;
                edits += 1 - level;
            } else {
                let column = step::<false, _>(deltas, matches, above);
                let falling = column.vertical.minus >> 1;
                deltas = Deltas::new(!falling, falling);
                level = (column.level >> goal).0 as usize & 1;
                edits += 2 - 2 * level;
            }
            if edits > cutoff {
                return Ok(None);
            }
            quiet = (quiet + 1) & level.wrapping_neg();
            if quiet < patience {
                continue;
            }
            tries += 1;
            if tries % TRIES == 0 {
                run.check()?;
            }
            let lowest = deltas.minus.0.trailing_ones() as usize;
            if lowest <= last && deltas.plus == !zero << lowest && !rows.is_over() {
                let (a, b) = rows.skip_matches(&pair.rows, last - lowest, columns);
                pair = Pair::new(a, b, lowest as isize - goal as isize);
                continue 'pair;
            }
        }
        return Ok(Some(edits));
    }
}
