//! The default median: a local search from the set median.
//!
//! One forward and one backward pass over each string score every single edit of a candidate
//! ([`unit`](mod@unit), [`weighted`]). [`descent`] makes many of the edits at once, until none
//! helps, and then walks by edits that change nothing, in case one opens up a gain. A small
//! problem, where passes cost next to nothing, is searched from many starts: all at once under unit
//! costs ([`unit::SmallProblem`]), and otherwise in turn ([`restarts`]). Long strings are first searched
//! in [`windows`].

mod descent;
mod limits;
mod neighbourhood;
mod restarts;
mod searchable;
mod sweep;
mod tally;
#[cfg(test)]
mod tests;
mod unit;
mod weighted;
mod windows;

use ndarray::Array2;

pub(crate) use self::descent::Descent;
use self::limits::{check_limits, check_memory, reserve, search_bytes};
pub(crate) use self::neighbourhood::{Change, Move, Scored, Scorer};
pub(crate) use self::searchable::Searchable;
use crate::grain::TOLERANCE;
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
    check_memory(search_bytes(problem, length))?;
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

/// A local optimum for a sample of the strings, near the set median of `sample_size` of them, for a
/// caller that will improve it by another measure.
pub(crate) fn rough_median<P: Searchable>(
    problem: &Problem<'_, P>,
    sample_size: usize,
) -> Result<Vec<P::Symbol>, Error> {
    let many = roulette::sample(problem, SAMPLE_SIZE, &mut problem.rng());
    let problem = many.as_ref().unwrap_or(problem);
    let _memory = reserve(problem, None)?;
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
    let _memory = reserve(problem, length)?;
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
