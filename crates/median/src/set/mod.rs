//! The set median: the input string with the least SOD. It is exact.
//!
//! A small set compares every pair. A large one measures its strings in rounds, most promising
//! first, and passes over those whose SOD is provably no better than the best so far. Three lower
//! bounds prove that: the distances already known, shared substrings ([`grams`]), and, for a
//! metric, the triangle inequality through a measured string. At worst it too compares every pair,
//! but in memory that is linear in the number of strings.

pub(crate) mod grams;

use edit_core::Space;
use ndarray::Array2;

use crate::Error;
use crate::problem::Problem;
use crate::search::Searchable;

/// Up to this many strings, bounds cost more than they save.
const FEW: usize = if cfg!(test) { 10 } else { 300 };
/// A round's strings are measured in this many parts, whatever the number of threads.
const PARTS: usize = 8;
/// Bounds from substrings take about as long as measuring this many strings.
const WORTH_GRAMS: usize = 256;

/// The index and SOD of the set median. Ties go to the lowest index.
pub(crate) fn median<P: Searchable>(problem: &Problem<'_, P>) -> Result<(usize, f64), Error> {
    if problem.strings.len() > FEW {
        return by_elimination(problem);
    }
    Ok(by_distances(problem, &problem.pairwise()?))
}

/// The same, given the distances between all pairs.
pub(crate) fn by_distances<P: Space>(
    problem: &Problem<'_, P>,
    distances: &Array2<f64>,
) -> (usize, f64) {
    let sods = distances
        .rows()
        .into_iter()
        .map(|row| problem.weighted_sum(row.iter().copied()));
    sods.enumerate().fold((0, f64::INFINITY), better)
}

fn better(best: (usize, f64), other: (usize, f64)) -> (usize, f64) {
    if (other.1, other.0) < (best.1, best.0) {
        other
    } else {
        best
    }
}

fn by_elimination<P: Searchable>(problem: &Problem<'_, P>) -> Result<(usize, f64), Error> {
    let (costs, run, count) = (problem.space.costs(), problem.run, problem.strings.len());
    let symmetric = costs.check_symmetry().is_ok();
    let metric = symmetric && costs.check_triangle(run).is_ok();
    // A string's SOD is its `known` part plus its distances to the `open` strings.
    let mut open: Vec<usize> = (0..count).collect();
    let mut known = vec![0.0; count];
    let mut bounds = vec![0.0_f64; count];
    let mut hopeful = open.clone();
    let mut measured = vec![false; count];
    let mut best = (0, f64::INFINITY);
    let mut round_size = PARTS;
    while !hopeful.is_empty() {
        let strings: Vec<_> = open.iter().map(|&index| problem.strings[index]).collect();
        let weights: Vec<_> = open.iter().map(|&index| problem.weights[index]).collect();
        let raise = |bounds: &mut [f64], open_parts: &[f64]| {
            for (&index, part) in open.iter().zip(open_parts) {
                bounds[index] = bounds[index].max(known[index] + part);
            }
        };
        let first_round = hopeful.len() == count;
        let gram_bounds =
            if first_round || symmetric && round_size.min(hopeful.len()) >= WORTH_GRAMS {
                problem.space.sod_bounds(&strings, &weights)
            } else {
                None
            };
        raise(
            &mut bounds,
            &gram_bounds.unwrap_or_else(|| vec![0.0; open.len()]),
        );
        // The margin keeps rounding in a bound from dropping a string that ties.
        hopeful.retain(|&index| bounds[index] * (1.0 - 1e-9) <= best.1);
        hopeful.sort_by(|&a, &b| bounds[b].total_cmp(&bounds[a]));
        let round = hopeful.split_off(hopeful.len().saturating_sub(round_size));
        if round.is_empty() {
            break;
        }

        let targets = problem.space.targets(&strings, run)?;
        let parts = run.map(round.chunks(round.len().div_ceil(PARTS)), |part| {
            let mut part_best = (0, f64::INFINITY);
            let mut gained = vec![0.0; open.len()];
            let mut row = Vec::new();
            for &index in part {
                run.check()?;
                row = targets.distances_from(problem.strings[index], run)?;
                let rest: f64 = row
                    .iter()
                    .zip(&weights)
                    .map(|(distance, weight)| distance * weight)
                    .sum();
                part_best = better(part_best, (index, known[index] + rest));
                for (sum, distance) in gained.iter_mut().zip(&row) {
                    *sum += problem.weights[index] * distance;
                }
            }
            Ok::<_, Error>((part_best, gained, metric.then(|| spreads(&row, &weights))))
        })?;
        for (part_best, _, triangle_bounds) in &parts {
            best = better(best, *part_best);
            if let Some(triangle_bounds) = triangle_bounds {
                raise(&mut bounds, triangle_bounds);
            }
        }
        if symmetric {
            for (_, gained, _) in &parts {
                open.iter()
                    .zip(gained)
                    .for_each(|(&index, gain)| known[index] += gain);
            }
            round.iter().for_each(|&index| measured[index] = true);
            open.retain(|&index| !measured[index]);
        }
        round_size = (2 * round_size).min(PARTS.max(count / 16));
    }
    Ok((best.0, problem.sod(problem.strings[best.0])?))
}

/// For each of `values`, the weighted sum of its absolute differences from all of them.
fn spreads(values: &[f64], weights: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut spreads = vec![0.0; values.len()];
    // Once from each end, so that nothing is subtracted from a sum.
    for _ in 0..2 {
        let (mut passed, mut sum) = (0.0, 0.0);
        for pair in order.windows(2) {
            passed += weights[pair[0]];
            sum += passed * (values[pair[1]] - values[pair[0]]).abs();
            spreads[pair[1]] += sum;
        }
        order.reverse();
    }
    spreads
}

#[cfg(test)]
mod tests {
    use edit_core::{CostModel, Numbered, Run, Uniform, Unit, oracle};
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn elimination_finds_what_all_pairs_do() {
        let models: [&dyn CostModel<u32>; 3] = [
            &Unit,
            &Uniform::new(2.0, 2.0, 0.5).unwrap(),
            &Uniform::new(0.5, 3.0, 1.0).unwrap(),
        ];
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        for (case, costs) in (0..60_u32).zip(models.into_iter().cycle()) {
            let symbols: Vec<u32> = (0..2 + case % 7).collect();
            let noise = [0.02, 0.1, 0.3, 0.9][case as usize % 4];
            let mut copy = || -> Vec<u32> {
                let keep = |position| match rng
                    .random_bool(noise)
                    .then(|| rng.random_range(0..2 * symbols.len() as u32))
                {
                    None => Some(position * position / 3 % symbols.len() as u32),
                    Some(other) => symbols.get(other as usize).copied(),
                };
                (0..case / 2).filter_map(keep).collect()
            };
            let strings: Vec<_> = (0..11 + case).map(|_| copy()).collect();
            let weights: Vec<_> = strings
                .iter()
                .map(|_| f64::from(rng.random_range(1..9)) / 4.0)
                .collect();
            let space = Numbered::new(&symbols, costs).unwrap();
            let slices = strings.iter().map(Vec::as_slice).collect();
            let problem = Problem::new(&space, slices, Some(&weights), 0, Run::new()).unwrap();
            let all = Array2::from_shape_fn([strings.len(); 2], |(i, j)| {
                oracle::distance(&strings[i], &strings[j], costs)
            });
            assert_eq!(
                by_elimination(&problem).unwrap(),
                by_distances(&problem, &all)
            );
            let bounds = space.sod_bounds(&problem.strings, &weights).unwrap();
            for (bound, row) in bounds.iter().zip(all.rows()) {
                assert!(*bound <= problem.weighted_sum(row.iter().copied()) + 1e-9);
            }
        }
    }
}
