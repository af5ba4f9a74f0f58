//! The neighbourhood under unit costs, 64 cells to a word and a string to a lane.
//!
//! One edit of the candidate changes a distance by -1, 0 or +1, and which it is depends only on
//! two sets of cells: those on an optimal path, and those on a path at most 1 dearer. The forward
//! pass is Myers' (1999). Its differences between neighbouring cells say which steps lose nothing
//! and which lose 1, so the backward pass can carry both sets from the last cell to the first as
//! bit masks, with no backward table. A pass takes O(n·d/64) word operations a string, for length
//! n and distance d.
//!
//! The scores are exact, but for one case: on a large alphabet or huge strings, a string votes for
//! at most [`MOST_VOTES`] symbols at a position, which can only understate a gain.

mod masks;
mod passes;
mod swarm;
mod words;

use edit_core::{Numbered, Run};
use fearless_simd::dispatch;

use self::masks::Masks;
use self::passes::{Passes, Workspace};
pub(super) use self::swarm::SmallProblem;
use super::check_memory;
use super::neighbourhood::{Scored, Scorer};
use super::sweep::{Limits, Pack, Shares, sweep};
use super::tally::Gauge;
use crate::Error;
use crate::grain::TOLERANCE;
use crate::problem::Problem;

/// Up to this many symbols, testing each is faster than reading symbols off the masks.
const SMALL_ALPHABET: usize = 64;
/// The most symbols of the alphabet times the longest length for which that is done, as the tally
/// takes memory in proportion.
const MOST_TESTS: usize = 1 << 22;
const MOST_VOTES: usize = 32;
const LIMITS: Limits = Limits {
    cheapest_insert: 1.0,
    cheapest_delete: 1.0,
    slack: 1.0,
};

struct MaskedPack<'a> {
    pack: Pack<'a, u32>,
    masks: Masks,
    mirrored: Masks,
}

pub(super) struct UnitScorer<'a> {
    shares: Shares<MaskedPack<'a>, Workspace>,
    by_symbol: bool,
    gauge: Gauge,
    /// Whether edits that raise the cost are listed too.
    losing: bool,
    run: Run<'a>,
}

impl<'a> UnitScorer<'a> {
    /// Whether the alphabet is small enough to test each symbol. Otherwise the strings vote.
    pub fn tests_each_symbol(problem: &Problem<'_, Numbered<'_>>) -> bool {
        let symbols = problem.space.alphabet_size();
        symbols <= SMALL_ALPHABET && symbols * problem.longest() <= MOST_TESTS
    }

    /// For costs that are all `scale`, which is positive.
    pub fn new(problem: &Problem<'a, Numbered<'_>>, scale: f64, losing: bool) -> Self {
        let alphabet_size = problem.space.alphabet_size();
        let level = problem.run.simd_level().level();
        let by_symbol = Self::tests_each_symbol(problem);
        let mut nanoseconds = 0.0;
        let packs = Pack::all(&problem.strings, &problem.weights)
            .into_iter()
            .map(|pack| {
                let length = pack.longest() as f64;
                nanoseconds += length * (40.0 + length / 100.0);
                let masks = Masks::new(&pack, alphabet_size, by_symbol);
                let mirrored = dispatch!(level, simd => masks.mirrored(simd));
                MaskedPack {
                    pack,
                    masks,
                    mirrored,
                }
            });
        Self {
            shares: Shares::deal(packs.collect(), nanoseconds),
            by_symbol,
            // Gains are counted from the worst case, in which every distance grows by 1.
            gauge: Gauge {
                alphabet_size,
                base: problem.weights.iter().sum(),
                scale,
            },
            losing,
            run: problem.run,
        }
    }
}

impl Scorer<u32> for UnitScorer<'_> {
    fn score(&mut self, scored: &mut Scored<u32>, tie_break: u32) -> Result<(), Error> {
        let (candidate, run) = (&scored.string[..], self.run);
        let columns = if self.by_symbol {
            self.gauge.alphabet_size
        } else {
            0
        };
        let reset = |workspace: &mut Workspace| workspace.tally.reset(candidate.len(), columns);
        let shares = self.shares.count();
        let sod = self.shares.sum(run, reset, |masked, workspace| {
            let mut passes = Passes::new(masked, candidate, workspace, run.simd_level());
            let distances = sweep(&mut passes, &masked.pack, candidate.len(), LIMITS, run)?;
            // Where many alignments tie, a string votes for many symbols, which no estimate foresees.
            // Every share may gather as many, in lists that double and are then merged.
            check_memory(2 * shares * workspace.tally.vote_bytes())?;
            Ok(masked.pack.record(distances))
        })?;
        scored.cost = self.gauge.scale * sod;
        let most_delta = if self.losing {
            f64::INFINITY
        } else {
            self.tolerance(scored.cost)
        };
        let tally = self.shares.merged(|workspace| &mut workspace.tally);
        tally.list_moves(scored, self.gauge, most_delta, tie_break);
        Ok(())
    }

    fn tolerance(&self, cost: f64) -> f64 {
        TOLERANCE * (cost + self.gauge.scale * self.gauge.base)
    }
}
