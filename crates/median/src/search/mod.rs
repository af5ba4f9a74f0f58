//! The default median: a local search from the set median.
//!
//! One forward and one backward pass over each string score every single edit of a candidate
//! ([`unit`](mod@unit), [`weighted`]). [`descent`] makes many of the edits at once, until none
//! helps, and then walks by edits that change nothing, in case one opens up a gain. A small
//! problem, where passes cost next to nothing, is searched from many starts: all at once under unit
//! costs ([`SmallProblem`]), and otherwise in turn ([`restarts`]). Long strings are first searched
//! in [`windows`].

mod descent;
mod limits;
mod neighbourhood;
mod restarts;
mod sweep;
mod tally;
#[cfg(test)]
mod tests;
mod unit;
mod weighted;
mod windows;

use edit_core::{Modelled, Numbered, Space};
use ndarray::Array2;

pub(crate) use self::descent::Descent;
use self::limits::{bytes_for, check_limits, check_memory, proposal_bytes, reserve};
pub(crate) use self::neighbourhood::{Change, Move, Scored, Scorer};
use self::unit::{SmallProblem, UnitScorer};
use self::weighted::{EverySymbolScorer, ProposalScorer};
use crate::grain::TOLERANCE;
use crate::kind::Kind;
use crate::problem::{Found, Problem};
use crate::{Error, bound, grain, roulette, set};

/// With more distinct strings than this, the search starts from the set median of a sample.
const MOST_FOR_SET_MEDIAN: usize = 1000;
const SAMPLE_SIZE: usize = 256;
/// Up to this many strings, local optima are common, and the lower bound is quick.
const FEW: usize = 8;
/// How many rounds of edits that change nothing may go by without a gain.
const PATIENCE: usize = 4;
/// If descending from joined windows gains more than this share, the cuts were poor, so the whole
/// string is searched in full.
const SEAMS: f64 = 0.002;
/// A cell has a lane for each string of a pack: three bits each, or a cost and a price.
const UNIT_CELL_BYTES: usize = 3;
const WEIGHTED_CELL_BYTES: usize = 128;

/// A space that has a scorer.
pub(crate) trait Searchable: Kind {
    /// The fastest scorer for `problem`. With `fixed_length`, it lists losing edits too.
    fn scorer<'a>(
        problem: &Problem<'a, Self>,
        fixed_length: bool,
    ) -> Box<dyn Scorer<Self::Symbol> + 'a>;

    /// About the memory that the scorer takes, but for its tables.
    fn scorer_bytes(problem: &Problem<'_, Self>) -> usize {
        proposal_bytes(problem)
    }

    /// The most memory that one cell of a pack's table takes.
    fn bytes_per_cell(_problem: &Problem<'_, Self>) -> usize {
        WEIGHTED_CELL_BYTES
    }

    /// The result of a search made for small problems, if one suits.
    fn search_small(_problem: &Problem<'_, Self>) -> Option<Found<Self::Symbol>> {
        None
    }

    /// A string that is no worse than `guide`, found window by window, if the strings are long.
    fn by_windows(
        _problem: &Problem<'_, Self>,
        _guide: &[Self::Symbol],
    ) -> Option<Found<Self::Symbol>> {
        None
    }

    /// For each of `strings`, a value that its SOD is not below, if that is quick to find.
    fn sod_bounds(&self, _strings: &[&[Self::Symbol]], _weights: &[f64]) -> Option<Vec<f64>> {
        None
    }
}

impl Searchable for Numbered<'_> {
    fn scorer<'a>(problem: &Problem<'a, Self>, fixed_length: bool) -> Box<dyn Scorer<u32> + 'a> {
        match problem.unit_scale() {
            Some(scale) => Box::new(UnitScorer::new(problem, scale, fixed_length)),
            None if EverySymbolScorer::suits(problem) => {
                Box::new(EverySymbolScorer::new(problem, fixed_length))
            }
            None => Box::new(ProposalScorer::new(problem, fixed_length)),
        }
    }

    fn scorer_bytes(problem: &Problem<'_, Self>) -> usize {
        let symbols = problem.space.alphabet_size();
        match problem.unit_scale() {
            Some(_) => bytes_for(problem, 1 + symbols.min(64) / 4, 16 * (symbols.min(64) + 4)),
            None if EverySymbolScorer::suits(problem) => {
                bytes_for(problem, 8 * (symbols + 2), 16 * (symbols + 16))
            }
            None => proposal_bytes(problem),
        }
    }

    fn bytes_per_cell(problem: &Problem<'_, Self>) -> usize {
        problem
            .unit_scale()
            .map_or(WEIGHTED_CELL_BYTES, |_| UNIT_CELL_BYTES)
    }

    fn search_small(problem: &Problem<'_, Self>) -> Option<Found<u32>> {
        Some(SmallProblem::new(problem, problem.unit_scale()?)?.search())
    }

    fn by_windows(problem: &Problem<'_, Self>, guide: &[u32]) -> Option<Found<u32>> {
        windows::joined_medians(problem, guide)
    }

    fn sod_bounds(&self, strings: &[&[u32]], weights: &[f64]) -> Option<Vec<f64>> {
        set::grams::sod_bounds(self, strings, weights)
    }
}

impl<T: Clone + PartialEq + Send + Sync> Searchable for Modelled<'_, T> {
    fn scorer<'a>(problem: &Problem<'a, Self>, fixed_length: bool) -> Box<dyn Scorer<T> + 'a> {
        Box::new(ProposalScorer::new(problem, fixed_length))
    }
}

/// The search's median and its SOD.
pub(crate) fn median<P: Searchable>(
    problem: &Problem<'_, P>,
    length: Option<usize>,
) -> Found<P::Symbol> {
    check_limits(problem, length)?;
    if length.is_none()
        && let Some(found) = by_majority(problem).or_else(|| P::search_small(problem))
    {
        return found;
    }
    check_memory(P::scorer_bytes(problem))?;
    let count = problem.strings.len();
    if count > MOST_FOR_SET_MEDIAN
        && let Some(sample) = roulette::sample(problem, SAMPLE_SIZE, &mut problem.rng())
    {
        return from_input(
            problem,
            sample.strings[set::median(&sample)?.0],
            length,
            None,
        );
    }
    let ((index, sod), floor) = if count <= FEW {
        let distances = problem.pairwise()?;
        (
            set::by_distances(problem, &distances),
            Some(floor(problem, &distances)?),
        )
    } else {
        (set::median(problem)?, None)
    };
    let start = problem.strings[index];
    let start_fits = length.is_none_or(|length| length == start.len());
    if !(start_fits && floor.is_some_and(|floor| sod <= floor)) {
        let found = from_input(problem, start, length, floor)?;
        // Sums in another order may round the other way, so a hair's gain is none.
        if !start_fits || found.1 < sod * (1.0 - TOLERANCE) {
            return Ok(found);
        }
    }
    Ok((start.to_vec(), sod))
}

/// Searches from one of the strings, by windows first if they are long.
fn from_input<P: Searchable>(
    problem: &Problem<'_, P>,
    input: &[P::Symbol],
    length: Option<usize>,
    floor: Option<f64>,
) -> Found<P::Symbol> {
    let (start, expected) = match P::by_windows(problem, input).transpose()? {
        Some((joined, sod)) => (joined, sod * (1.0 - SEAMS)),
        None => (input.to_vec(), f64::INFINITY),
    };
    search(problem, start, length, floor, expected)
}

/// Under a metric, a string with half of the weight is a median: a step away from it gains no more
/// from the others than it loses.
fn by_majority<P: Searchable>(problem: &Problem<'_, P>) -> Option<Found<P::Symbol>> {
    let half = problem.weights.iter().sum::<f64>() / 2.0;
    let index = problem.weights.iter().position(|&weight| weight >= half)?;
    bound::check_metric(problem).ok()?;
    let string = problem.strings[index];
    Some(problem.sod(string).map(|sod| (string.to_vec(), sod)))
}

/// The SOD at which the search can end, since none is lower.
fn floor<P: Searchable>(problem: &Problem<'_, P>, distances: &Array2<f64>) -> Result<f64, Error> {
    if bound::check_metric(problem).is_err() {
        return Ok(0.0);
    }
    let bound = bound::from_distances(distances.view(), &problem.weights, problem.run)?;
    Ok(grain::round_up(bound, bound::sod_grain(problem)) * (1.0 + TOLERANCE))
}

/// A local optimum near `start`, and its SOD, which is no higher unless a length is fixed.
pub(crate) fn improve<P: Searchable>(
    problem: &Problem<'_, P>,
    start: Vec<P::Symbol>,
    length: Option<usize>,
) -> Found<P::Symbol> {
    check_limits(problem, length)?;
    search(problem, start, length, None, f64::INFINITY)
}

/// A local optimum near the set median of `sample_size` strings, for a caller that will improve it
/// by another measure.
pub(crate) fn rough_median<P: Searchable>(
    problem: &Problem<'_, P>,
    sample_size: usize,
) -> Result<Vec<P::Symbol>, Error> {
    let _memory = reserve(problem)?;
    let sample = roulette::sample(problem, sample_size, &mut problem.rng());
    let sample = sample.as_ref().unwrap_or(problem);
    let start = sample.strings[set::median(sample)?.0].to_vec();
    let mut scorer = P::scorer(problem, false);
    Ok(Descent::new(&mut *scorer, None).descend(start)?.string)
}

/// Searches from `start`. Given a `floor` that no SOD is below, a small problem restarts too.
/// The walk over plateaus is made only if descending leads below `expected`.
fn search<P: Searchable>(
    problem: &Problem<'_, P>,
    start: Vec<P::Symbol>,
    length: Option<usize>,
    floor: Option<f64>,
    expected: f64,
) -> Found<P::Symbol> {
    let _memory = reserve(problem)?;
    let mut scorer = P::scorer(problem, length.is_some());
    let has_plateaus = scorer.negligible_gain().is_none();
    let mut descent = Descent::new(&mut *scorer, length);
    let mut best = descent.descend(start)?;
    if has_plateaus && (best.cost < expected || length.is_some()) {
        let mut rng = problem.rng();
        best = descent.wander(best, PATIENCE, floor.unwrap_or(0.0), &mut rng)?;
        if let Some(floor) = floor {
            best =
                restarts::try_other_starts(&problem.strings, &mut descent, best, floor, &mut rng)?;
        }
    }
    // The scorers add fractions as they come, but a distance is counted in whole steps.
    let sod = if problem.space.cost_grain().fract() == 0.0 {
        best.cost
    } else {
        problem.sod(&best.string)?
    };
    Ok((best.string, sod))
}
