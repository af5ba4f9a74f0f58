//! The first medians of a start.

use edit_core::{Space, Targets};
use ndarray::ArrayView1;
use rand::Rng;

use super::Nearest;
use super::partition::{UNASSIGNED, offer};
use crate::Error;
use crate::problem::Problem;
use crate::roulette::Roulette;

/// From this many seeds on, one draw may yield several:
const FEW: usize = 10;
/// those that still gain more than this share of what its best gained.
const NEARLY: f64 = 0.7;

/// The first medians, and the nearest of them to each string.
type Seeds<T> = (Vec<Vec<T>>, Vec<Nearest>);

/// Up to `k` strings far apart, by greedy k-means++: each is the best of a few that are drawn
/// by weight times squared distance from those before. There must be more than `k` strings.
///
/// Once most clusters have a seed, draws rarely hit the rest. So the farthest string that has not
/// been tried competes too, and loses if it is only an outlier.
pub(super) fn spread<P: Space>(
    problem: &Problem<'_, P>,
    targets: &dyn Targets<P::Symbol>,
    k: usize,
    rng: &mut impl Rng,
) -> Result<Seeds<P::Symbol>, Error> {
    let Problem { strings, run, .. } = problem;
    let draws = 2 + (k as f64).ln() as usize;
    let mut seeds = Vec::new();
    let mut nearest = vec![UNASSIGNED; strings.len()];
    let mut tried = vec![false; strings.len()];
    while seeds.len() < k {
        let distance = |at: usize| nearest[at].distance;
        let farthest = (0..strings.len()).map(distance).fold(0.0, f64::max);
        if farthest == 0.0 {
            break;
        }
        let pull = |at: usize| match farthest {
            f64::INFINITY => 1.0,
            _ => (distance(at) / farthest).powi(2),
        };
        let wheel = Roulette::new((0..strings.len()).map(|at| problem.weights[at] * pull(at)));
        let mut candidates: Vec<usize> = (0..draws).map(|_| wheel.spin(rng)).collect();
        let untried = (0..strings.len()).filter(|&at| !tried[at] && !seeds.is_empty());
        if let Some(at) = untried.max_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
            tried[at] = true;
            candidates.push(at);
        }
        candidates.sort_unstable();
        candidates.dedup();
        let candidates: Vec<_> = candidates.into_iter().map(|at| strings[at]).collect();
        let distances = targets.distances(&candidates, *run)?;
        let mut enough = None;
        while seeds.len() < k {
            let gains = distances
                .rows()
                .into_iter()
                .map(|row| gain(problem, row, &nearest));
            let best = gains.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let (chosen, gain) = best.ok_or(Error::NoStrings)?;
            if enough.is_some_and(|enough| gain <= enough) {
                break;
            }
            offer(seeds.len(), distances.row(chosen), &mut nearest);
            seeds.push(candidates[chosen].to_vec());
            if seeds.len() < FEW {
                break;
            }
            enough.get_or_insert(NEARLY * gain);
        }
    }
    Ok((seeds, nearest))
}

/// How much a seed at `distances` from the strings would lower the cost. For the first seed, it is
/// minus the cost.
fn gain<P: Space>(
    problem: &Problem<'_, P>,
    distances: ArrayView1<'_, f64>,
    nearest: &[Nearest],
) -> f64 {
    let gains = distances
        .iter()
        .zip(nearest)
        .map(|(new, old)| match old.distance {
            f64::INFINITY => -new,
            old => (old - new).max(0.0),
        });
    problem.weighted_sum(gains)
}
