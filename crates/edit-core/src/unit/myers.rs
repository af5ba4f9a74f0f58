//! One column of Myers's bit-parallel algorithm, for machine words and vectors alike.
//!
//! Under unit costs, neighbouring cells of the table differ by −1, 0 or +1, so two bits describe
//! a cell and a handful of word operations advance a whole column (Myers 1999).
//! Bit `r` of a word stands for its row `r`.

use std::num::Wrapping;
use std::ops::{Add, BitAnd, BitOr, BitXor, Not};

/// Bits whose addition wraps.
pub(super) trait Word:
    Copy
    + Add<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
}

impl<W> Word for W where
    W: Copy
        + Add<Output = W>
        + BitAnd<Output = W>
        + BitOr<Output = W>
        + BitXor<Output = W>
        + Not<Output = W>
{
}

/// The cells that are one more, and one less, than a neighbour.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deltas<W> {
    pub plus: W,
    pub minus: W,
}

impl<W> Deltas<W> {
    #[inline(always)]
    pub fn new(plus: W, minus: W) -> Self {
        Self { plus, minus }
    }
}

/// Deltas against the cell to the left. With `plus` inverted, a step needs no negation but those
/// that come free with an AND, and the table's first row is all zeros.
#[derive(Clone, Copy)]
pub(super) struct Horizontal<W> {
    pub not_plus: W,
    pub minus: W,
}

impl<W> Horizontal<W> {
    #[inline(always)]
    pub fn new(not_plus: W, minus: W) -> Self {
        Self { not_plus, minus }
    }
}

/// How each cell of a column relates to its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Column<W> {
    /// Against the cell above.
    pub vertical: Deltas<W>,
    pub horizontal: Horizontal<W>,
    /// The cells that equal the one above and to the left.
    pub level: W,
}

/// The column after the one with `vertical` deltas. `matches` marks the rows whose symbol is the
/// column's, and bit 0 of `carry` is the horizontal delta just above the word.
///
/// Without `REPLACE` only insertions and deletions are allowed. No delta is then 0, and the step
/// is that of the longest common subsequence (Crochemore and others 2001). Only the top bit of its
/// horizontal deltas has a meaning.
#[inline(always)]
pub(super) fn step<const REPLACE: bool, W: Word>(
    vertical: Deltas<W>,
    matches: W,
    carry: Horizontal<W>,
) -> Column<W> {
    let Deltas { plus, minus } = vertical;
    let (matched, unmatched) = (plus & matches, plus & !matches);
    let sum = matched + (plus + carry.minus);
    // The cells that are one less than their left neighbour are those that carry in this sum.
    let carried = matched | (plus & !sum);
    if !REPLACE {
        let rising = sum | unmatched;
        return Column {
            vertical: Deltas::new(rising, !rising),
            horizontal: Horizontal::new(carried, carried),
            level: (sum ^ unmatched) | matches | minus,
        };
    }
    let not_plus = (sum | (matches | plus)) & !minus;
    let above = Horizontal::new((not_plus + not_plus) | carry.not_plus, sum ^ unmatched);
    let lowered = matches | minus;
    Column {
        vertical: Deltas::new(
            above.minus | (above.not_plus & !lowered),
            lowered & !above.not_plus,
        ),
        horizontal: Horizontal::new(not_plus, carried),
        level: above.minus | lowered,
    }
}

/// A table whose rows are a run of bits in one word. Lower bits must match nothing, and then pass
/// on the first row's rise.
pub(super) struct OneWord {
    vertical: Deltas<Wrapping<u64>>,
    occupied: u64,
    columns: usize,
    replace: bool,
}

impl OneWord {
    #[inline(always)]
    pub fn new(occupied: u64, replace: bool) -> Self {
        Self {
            vertical: Deltas::new(Wrapping(occupied), Wrapping(0)),
            occupied,
            columns: 0,
            replace,
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, matches: u64) {
        let carry = Horizontal::new(Wrapping(0), Wrapping(0));
        self.vertical = match self.replace {
            true => step::<true, _>(self.vertical, Wrapping(matches), carry).vertical,
            false => step::<false, _>(self.vertical, Wrapping(matches), carry).vertical,
        };
        self.columns += 1;
    }

    /// The last cell.
    #[inline(always)]
    pub fn edits(&self) -> usize {
        let count = |bits: Wrapping<u64>| (bits.0 & self.occupied).count_ones() as usize;
        self.columns + count(self.vertical.plus) - count(self.vertical.minus)
    }
}
