//! Pairs in which one string fits a few machine words: O(mn / 64) time, and no set-up on the heap.

use std::num::Wrapping;
use std::ops::{BitAnd, BitOrAssign, Shl};

use super::myers::{Column, Deltas, Horizontal, step};
use super::{BYTES, Letter};
use crate::Operation;
use crate::script::Trail;

/// The longest string that fits.
pub(super) const LONGEST: usize = 6 * 64;

/// Letters must be below this, as every code point is.
pub(super) const LETTERS: usize = 1 << 21;

/// The slots of a [`Table`] for letters of 16 bits, and for any.
const PAIRED: usize = 2 * BYTES;
const WIDE: usize = 3 * 128;

trait Mask:
    Copy + From<bool> + Into<u64> + BitAnd<Output = Self> + BitOrAssign + Shl<usize, Output = Self>
{
}

impl Mask for u16 {}
impl Mask for u32 {}
impl Mask for u64 {}

/// The rows that hold each letter. With [`BYTES`] slots, a letter is its own slot. With more, it is
/// two or three digits, and its rows are those that have them all: unlike hashing, that takes no
/// branch.
struct Table<M, const WORDS: usize, const SLOTS: usize>([[M; WORDS]; SLOTS]);

impl<M: Mask, const WORDS: usize, const SLOTS: usize> Table<M, WORDS, SLOTS> {
    #[inline(always)]
    fn new() -> Self {
        Self([[M::from(false); WORDS]; SLOTS])
    }

    #[inline(always)]
    fn slots(letter: u32) -> [usize; 3] {
        let digit = |place: usize| 128 * place + (letter as usize >> (7 * place) & 127);
        match SLOTS {
            WIDE => [digit(0), digit(1), digit(2)],
            PAIRED => [
                usize::from(letter as u8),
                BYTES + usize::from((letter >> 8) as u8),
                usize::from(letter as u8),
            ],
            _ => [usize::from(letter as u8); 3],
        }
    }

    #[inline(always)]
    fn mark(&mut self, letter: u32, word: usize, rows: M) {
        for slot in Self::slots(letter) {
            self.0[slot][word] |= rows;
        }
    }

    #[inline(always)]
    fn rows(&self, letter: u32, word: usize) -> u64 {
        let [low, middle, high] = Self::slots(letter);
        (self.0[low][word] & self.0[middle][word] & self.0[high][word]).into()
    }
}

/// The count of edits. `rows` has from 1 to [`LONGEST`] letters.
#[inline]
pub(super) fn distance<const REPLACE: bool, L: Letter>(
    rows: &[L],
    columns: &[L],
    alphabet_size: usize,
) -> usize {
    sweep::<REPLACE, L>(rows, columns, alphabet_size, |_| {})
}

/// Follows `trail` from the end of `a`, of 1 to [`LONGEST`] letters, and of `b`.
pub(super) fn trace<L: Letter>(a: &[L], b: &[L], alphabet_size: usize, trail: &mut Trail) {
    let words = a.len().div_ceil(64);
    let mut cells = vec![[0; 2]; words * b.len()];
    let mut slots = cells.iter_mut();
    sweep::<true, L>(a, b, alphabet_size, move |column| {
        if let Some(slot) = slots.next() {
            *slot = [column.level.0, column.vertical.plus.0];
        }
    });
    while let (i @ 1.., j @ 1..) = trail.position() {
        if a[i - 1] == b[j - 1] {
            trail.keep(1);
            continue;
        }
        let [level, rising] = cells[(j - 1) * words + (i - 1) / 64];
        let row = 1 << ((i - 1) % 64);
        // A call in each branch lets the next step start before this cell has been read.
        if level & row == 0 {
            trail.edit(Operation::Replace);
        } else if rising & row != 0 {
            trail.edit(Operation::Delete);
        } else {
            trail.edit(Operation::Insert);
        }
    }
}

/// Returns the last cell. With `REPLACE`, it visits each word of each column.
#[inline(always)]
fn sweep<const REPLACE: bool, L: Letter>(
    rows: &[L],
    columns: &[L],
    alphabet_size: usize,
    visit: impl FnMut(Column<Wrapping<u64>>),
) -> usize {
    macro_rules! with {
        ($mask:ty, $words:literal) => {
            if size_of::<L>() == 1 || alphabet_size <= BYTES {
                sweep_in::<REPLACE, $mask, $words, BYTES, L>(rows, columns, visit)
            } else if alphabet_size <= BYTES * BYTES {
                sweep_in::<REPLACE, $mask, $words, PAIRED, L>(rows, columns, visit)
            } else {
                sweep_in::<REPLACE, $mask, $words, WIDE, L>(rows, columns, visit)
            }
        };
    }
    // A narrow table is quicker to clear, which is much of the work on short words.
    match rows.len() {
        ..=16 => with!(u16, 1),
        17..=32 => with!(u32, 1),
        33..=64 => with!(u64, 1),
        65..=128 => with!(u64, 2),
        129..=192 => with!(u64, 3),
        193..=256 => with!(u64, 4),
        257..=320 => with!(u64, 5),
        _ => with!(u64, 6),
    }
}

/// Not inlined, so that a short word does not pay for the stack frame of a long string.
#[inline(never)]
fn sweep_in<const REPLACE: bool, M: Mask, const WORDS: usize, const SLOTS: usize, L: Letter>(
    rows: &[L],
    columns: &[L],
    mut visit: impl FnMut(Column<Wrapping<u64>>),
) -> usize {
    let mut table = Table::<M, WORDS, SLOTS>::new();
    for (word, letters) in (0..WORDS).zip(rows.chunks(64)) {
        let mut row = M::from(true);
        for &letter in letters {
            table.mark(letter.into(), word, row);
            row = row << 1;
        }
    }
    let zero = Wrapping(0);
    let mut vertical = [Deltas::new(!zero, zero); WORDS];
    for &letter in columns {
        let mut carry = Horizontal::new(zero, zero);
        for (word, deltas) in vertical.iter_mut().enumerate() {
            let matches = Wrapping(table.rows(letter.into(), word));
            if !REPLACE {
                // The same step, with the processor's own carry between words.
                let (plus, matched) = (deltas.plus, deltas.plus & matches);
                let (sum, carried) = plus.0.carrying_add(matched.0, carry.minus != zero);
                let rising = Wrapping(sum) | (plus ^ matched);
                (*deltas, carry.minus) = (Deltas::new(rising, !rising), Wrapping(carried.into()));
                continue;
            }
            let column = step::<REPLACE, _>(*deltas, matches, carry);
            let Horizontal { not_plus, minus } = column.horizontal;
            (*deltas, carry) = (
                column.vertical,
                Horizontal::new(not_plus >> 63, minus >> 63),
            );
            visit(column);
        }
    }
    let mut cell = columns.len();
    for (word, deltas) in vertical.into_iter().enumerate() {
        let spare = (64 * (word + 1)).saturating_sub(rows.len());
        let count = |bits: Wrapping<u64>| (bits.0 << spare).count_ones() as usize;
        cell = cell + count(deltas.plus) - count(deltas.minus);
    }
    cell
}
