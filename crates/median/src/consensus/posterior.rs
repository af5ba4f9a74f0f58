//! What probably happened to one source symbol, given each whole read.
#![expect(
    clippy::needless_range_loop,
    reason = "the indices are those of the recurrence, and constant loops unroll"
)]

use fearless_simd::{Simd, prelude::*};

use super::band::{LANES, Strip, WIDTH};
use super::kernel::{Column, LaneRow, Onward, Traits, dot};
use super::part::Part;
use super::route::Leg;
use super::row::{
    ACTIONS, CLASSES, DELETE, INSERT, KEEP, OTHER, OUTCOMES, REPLACE, STATE_AFTER, STATES, Table,
    action, insertion, replacement,
};
use super::tracks::TRACKS;
use crate::search::Change;

/// An error less likely than this in one read is not reported.
const NOTICED: f32 = 0.02;

/// A part of the columns at one source symbol. All here must be inlined, as the kernel is.
pub(super) struct Posterior<'a, S: Simd> {
    pub row: &'a LaneRow<S>,
    pub strip: &'a Strip,
    pub forward: &'a Column,
    pub backward: &'a Column,
    pub onward: &'a [Onward<S>; WIDTH],
    pub traits: &'a Traits,
}

/// What a backward pass gathers. It visits the steps from the last to the first.
pub(super) trait Report<S: Simd> {
    /// Takes in one part at the present step.
    fn add(&mut self, posterior: &Posterior<'_, S>);

    /// Ends the present step, in which each track takes a position of its leg.
    fn close(&mut self, step: usize, legs: &[Leg], traits: &Traits);
}

/// An error that copies probably made, and how many copies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vote {
    pub position: u32,
    pub change: Change<u32>,
    pub weight: f32,
}

/// The votes of one batch.
pub(super) struct Ballot {
    /// How many copies probably lost each symbol.
    pub deletions: Vec<f32>,
    pub others: Vec<Vote>,
}

/// Gathers votes. Of a read's replacements at one position, and of its insertions, all count for
/// the likeliest symbol.
pub(super) struct Errors<'a> {
    votes: &'a mut Ballot,
    /// For replacements, and then for insertions. `noticed` has a bit for each that counts.
    symbols: [[u32; LANES]; 2],
    weights: [[f32; LANES]; 2],
    noticed: u64,
    deleted: [f32; TRACKS],
}

impl<'a> Errors<'a> {
    pub fn new(votes: &'a mut Ballot) -> Self {
        Self {
            votes,
            symbols: [[0; LANES]; 2],
            weights: [[0.0; LANES]; 2],
            noticed: 0,
            deleted: [0.0; TRACKS],
        }
    }
}

impl<S: Simd> Report<S> for Errors<'_> {
    #[inline(always)]
    fn add(&mut self, posterior: &Posterior<'_, S>) {
        let (row, part) = (posterior.row, posterior.row.part);
        let zero = part.splat(0.0);
        let (mut sums, mut best, mut inserted) = ([zero; 3], [zero; 2], zero);
        let mut symbols = [S::u32s::splat(part.simd, 0); 2];
        for k in 0..WIDTH {
            let (mut cell, onward) = (posterior.forward.cell(part, k), &posterior.onward[k]);
            cell[STATE_AFTER[INSERT]] += inserted;
            inserted = row.taking(&cell, INSERT) * onward.inserted;
            let symbol: S::u32s = part.load(&posterior.strip.next[k]);
            for kind in 0..3 {
                let what = [REPLACE, INSERT, DELETE][kind];
                let chance = row.taking(&cell, what) * onward.rest[what];
                sums[kind] += chance;
                if what != DELETE {
                    symbols[kind] = chance.simd_gt(best[kind]).select(symbol, symbols[kind]);
                    best[kind] = best[kind].max(chance);
                }
            }
        }
        let scale = part.splat(1.0) / dot(part, posterior.forward, posterior.backward);
        let copies = part.floats(&posterior.traits.weights);
        for kind in 0..3 {
            let chance = sums[kind] * scale;
            let noticed = chance.simd_gt(NOTICED) & copies.simd_gt(zero);
            if kind < 2 {
                self.noticed |= part.bits(noticed) << (kind * LANES);
                part.store(symbols[kind], &mut self.symbols[kind]);
                part.store(chance * copies, &mut self.weights[kind]);
            } else {
                let deleted = noticed.select(chance * copies, zero);
                let (first, last) = part.ends(&posterior.traits.tracks);
                for track in first..last + 1 {
                    let own = posterior.traits.only(part, track, deleted);
                    self.deleted[track as usize % TRACKS] += own.reduce_sum();
                }
            }
        }
    }

    #[inline(always)]
    fn close(&mut self, step: usize, legs: &[Leg], traits: &Traits) {
        for (leg, deleted) in legs.iter().zip(std::mem::take(&mut self.deleted)) {
            if let Some(position) = leg.position(step) {
                self.votes.deletions[position] = deleted;
            }
        }
        while self.noticed != 0 {
            let bit = self.noticed.trailing_zeros() as usize;
            self.noticed &= self.noticed - 1;
            let symbol = self.symbols.as_flattened()[bit];
            // An idle track neither replaces nor inserts.
            let leg = &legs[traits.tracks[bit % LANES] as usize];
            self.votes.others.push(Vote {
                position: (leg.rows.start + step) as u32,
                change: [Change::Replace(symbol), Change::Insert(symbol)][bit / LANES],
                weight: self.weights.as_flattened()[bit],
            });
        }
    }
}

/// Gathers the expected number of each outcome, in a table for each position.
pub(super) struct Counts<'a, S: Simd> {
    simd: S,
    tables: &'a mut [Table],
    /// The chance of each outcome in each lane, at the present step.
    chances: [[f32; LANES]; OUTCOMES],
}

impl<'a, S: Simd> Counts<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, tables: &'a mut [Table]) -> Self {
        let chances = [[0.0; LANES]; OUTCOMES];
        Self {
            simd,
            tables,
            chances,
        }
    }
}

impl<S: Simd> Report<S> for Counts<'_, S> {
    #[inline(always)]
    fn add(&mut self, posterior: &Posterior<'_, S>) {
        let (row, part) = (posterior.row, posterior.row.part);
        let zero = part.splat(0.0);
        let (mut sums, mut inserted) = ([zero; OUTCOMES], zero);
        for k in 0..WIDTH {
            let (mut cell, onward) = (posterior.forward.cell(part, k), &posterior.onward[k]);
            cell[STATE_AFTER[INSERT]] += inserted;
            inserted = row.taking(&cell, INSERT) * onward.inserted;
            for state in 0..STATES {
                for what in 0..ACTIONS {
                    let sum = &mut sums[action(state, what)];
                    *sum = cell[state].mul_add(onward.rest[what], *sum);
                }
            }
            let replacing = row.taking(&cell, REPLACE) * onward.rest[REPLACE];
            let inserting = row.taking(&cell, INSERT) * onward.rest[INSERT];
            for rank in 0..OTHER {
                let lanes = row.having(rank, &posterior.strip.next[k]);
                sums[insertion(rank)] += lanes.select(inserting, zero);
                if rank > 0 {
                    sums[replacement(rank)] += lanes.select(replacing, zero);
                }
            }
        }
        let mut taken = [zero; ACTIONS];
        for state in 0..STATES {
            for what in 0..ACTIONS {
                sums[action(state, what)] *= row.chances[action(state, what)];
                taken[what] += sums[action(state, what)];
            }
        }
        // What no rank has claimed went to the other symbols.
        for (what, ranks) in [
            (REPLACE, replacement(1)..replacement(OTHER)),
            (INSERT, insertion(0)..insertion(OTHER)),
        ] {
            let (mut rest, other) = (taken[what], ranks.end);
            for outcome in ranks {
                rest -= sums[outcome];
            }
            sums[other] = rest.max(zero);
        }
        // Each path takes one of these actions here.
        let total = taken[KEEP] + taken[REPLACE] + taken[DELETE] + f32::MIN_POSITIVE;
        let scale = part.splat(1.0) / total;
        for outcome in 0..OUTCOMES {
            part.store(sums[outcome] * scale, &mut self.chances[outcome]);
        }
    }

    #[inline(always)]
    fn close(&mut self, step: usize, legs: &[Leg], traits: &Traits) {
        for (track, leg) in (0..).zip(legs) {
            let Some(position) = leg.position(step) else {
                continue;
            };
            for class in 0..CLASSES {
                let mut sums = [S::f32s::splat(self.simd, 0.0); OUTCOMES];
                for part in Part::all(self.simd, &leg.lanes) {
                    let weight = traits.shares(part, track)[class] * part.floats(&traits.weights);
                    for (sum, chance) in sums.iter_mut().zip(&self.chances) {
                        *sum = part.floats(chance).mul_add(weight, *sum);
                    }
                }
                add_lanes::<S>(sums, &mut self.tables[position][class]);
            }
        }
    }
}

/// Sets each of `totals` to the sum over the lanes of its vector.
#[inline(always)]
fn add_lanes<S: Simd>(mut sums: [S::f32s; OUTCOMES], totals: &mut [f32; OUTCOMES]) {
    totals[OUTCOMES - 1] = sums[OUTCOMES - 1].reduce_sum();
    // Adding neighbouring lanes of two vectors at once leaves all the totals side by side.
    for level in 1..S::f32s::LEN.ilog2() + 1 {
        for pair in 0..(OUTCOMES - 1) >> level {
            let (a, b) = (sums[2 * pair], sums[2 * pair + 1]);
            sums[pair] = a.unzip_low(b) + a.unzip_high(b);
        }
    }
    for (totals, sum) in totals.chunks_exact_mut(S::f32s::LEN).zip(sums) {
        sum.store_slice(totals);
    }
}
