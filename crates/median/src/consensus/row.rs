//! What can happen to one source symbol, and how likely each thing is.
//!
//! The channel reads the source from left to right, and then an end mark. At each symbol it
//! inserts any number of symbols, and then keeps, replaces or deletes it. The end mark is always
//! deleted. Each action depends on the one before, so errors may come in bursts.
//!
//! Symbols written are named by their rank: 0 for the source symbol itself, 1 to 3 for those it is
//! most often confused with, and [`OTHER`] for the rest, which share one probability. So a row has
//! the same size for every alphabet, and is complete for up to five symbols.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};

/// The actions.
pub(super) const KEEP: usize = 0;
pub(super) const REPLACE: usize = 1;
pub(super) const INSERT: usize = 2;
pub(super) const DELETE: usize = 3;
pub(super) const ACTIONS: usize = 4;

/// The state that each action leaves the channel in.
pub(super) const STATE_AFTER: [usize; ACTIONS] = [0, 1, 1, 1];
pub(super) const STATES: usize = 2;

/// The rank of all symbols that have none of their own, and so the number that do.
pub(super) const OTHER: usize = 4;

/// Where an outcome lies among those of a class: an action in a state, ...
pub(super) const fn action(state: usize, action: usize) -> usize {
    state * ACTIONS + action
}

/// ... the rank of a replacement, which is not 0, ...
pub(super) const fn replacement(rank: usize) -> usize {
    STATES * ACTIONS + rank - 1
}

/// ... or the rank of an inserted symbol.
pub(super) const fn insertion(rank: usize) -> usize {
    replacement(OTHER) + 1 + rank
}

pub(super) const OUTCOMES: usize = insertion(OTHER) + 1;

/// Each copy belongs to one of this many classes, which have their own error rates.
pub(super) const CLASSES: usize = 2;

/// A number for each class and outcome.
pub(super) type Table = [[f32; OUTCOMES]; CLASSES];

pub(super) const ZEROS: Table = [[0.0; OUTCOMES]; CLASSES];

/// Stands for a rank that no symbol of the group has.
pub(super) const NO_SYMBOL: u32 = u32::MAX;

/// The channel at one position of a source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// The symbol of each rank.
    pub ranked: [u32; OTHER],
    /// The probability of each outcome; for [`OTHER`], of any one such symbol.
    pub chances: Table,
}

impl Row {
    /// Writes nothing, for certain.
    pub const IDLE: Self = {
        let mut class = [0.0; OUTCOMES];
        (class[action(0, DELETE)], class[action(1, DELETE)]) = (1.0, 1.0);
        Self {
            ranked: [NO_SYMBOL; OTHER],
            chances: [class; CLASSES],
        }
    };
}

/// Updates each number of `table` from its counterpart in `other`.
#[inline(always)]
pub(super) fn combine(table: &mut Table, other: &Table, update: impl Fn(f32, f32) -> f32) {
    // A copy cannot overlap `table`, which lets the loop be vectorised.
    let other = *other;
    for (number, &other) in table
        .as_flattened_mut()
        .iter_mut()
        .zip(other.as_flattened())
    {
        *number = update(*number, other);
    }
}

/// The numbers of one class. A choice is a set of outcomes of which exactly one happens. Each fills
/// a block of the vector, and the last has one outcome more.
#[derive(Clone, Copy)]
pub(super) struct Numbers<S: Simd>(pub f32x16<S>, pub f32);

const _: () = assert!(ACTIONS == 4 && OTHER == 4 && OUTCOMES == 17);

impl<S: Simd> Numbers<S> {
    #[inline(always)]
    pub fn load(simd: S, class: &[f32; OUTCOMES]) -> Self {
        Self(f32x16::from_slice(simd, &class[..16]), class[16])
    }

    #[inline(always)]
    pub fn store(self, class: &mut [f32; OUTCOMES]) {
        self.0.store_slice(&mut class[..16]);
        class[16] = self.1;
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1)
    }

    /// Within `least..=most`, and `least` for what is not a number.
    #[inline(always)]
    pub fn within(self, least: f32, most: f32) -> Self {
        let floor = f32x16::splat(self.0.simd, least);
        let raised = self.0.simd_gt(floor).select(self.0, floor);
        let last = if self.1 > least { self.1 } else { least };
        Self(raised.min(most), if last < most { last } else { most })
    }

    /// For each outcome, the sum over its choice.
    #[inline(always)]
    pub fn totals(self) -> Self {
        const LAST: [f32; 16] = [
            0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 1., 1., 1., 1.,
        ];
        let pairs = self.0 + self.0.slide_within_blocks::<1>(self.0);
        let blocks = pairs + pairs.slide_within_blocks::<2>(pairs);
        let totals = blocks + f32x16::load_array(self.0.simd, LAST) * self.1;
        Self(totals, totals[15])
    }

    #[inline(always)]
    pub fn over(self, other: Self) -> Self {
        Self(self.0 / other.0, self.1 / other.1)
    }

    /// With the outcomes of each choice summing to 1.
    #[inline(always)]
    pub fn normalised(self) -> Self {
        self.over(self.totals())
    }
}

/// Makes the outcomes of each choice sum to 1.
pub(super) fn normalise(table: &mut Table) {
    dispatch!(Level::baseline(), simd => for class in table {
        Numbers::load(simd, class).normalised().store(class);
    });
}
