//! The geometric median of steps, by Weiszfeld's iteration from their mean, a step to a lane.
//!
//! Every instruction set gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use crate::columns::{LANES, SHARE};
use crate::step::FEATURES;
use crate::{Costs, Step};

/// The search scores each proposal exactly, so these are enough.
const ROUNDS: usize = 4;
/// After its features and its share, a step has its weight.
const WEIGHT: usize = SHARE + 1;

/// Numbers are counted from the first step's, so that equal steps give that step exactly.
type Block = [[f32; LANES]; WEIGHT + 1];
type Offset = [f32; WEIGHT];

/// The median of weighted steps, unless they weigh nothing or their distances overflow.
pub(crate) fn median(costs: &Costs, steps: &[(&Step, f64)]) -> Option<Step> {
    let heaviest = steps.iter().fold(0.0, |most, step| step.1.max(most));
    let origin = numbers(steps.first().filter(|_| heaviest > 0.0)?.0);
    let mut blocks: Vec<Block> = vec![Block::default(); steps.len().div_ceil(LANES)];
    for (block, steps) in blocks.iter_mut().zip(steps.chunks(LANES)) {
        for (lane, (step, weight)) in steps.iter().enumerate() {
            for (k, number) in numbers(step).into_iter().enumerate() {
                block[k][lane] = number - origin[k];
            }
            block[WEIGHT][lane] = (weight / heaviest) as f32;
        }
    }
    let offset = dispatch!(costs.simd.level(), simd => {
        let mut centre = None;
        for _ in 0..=ROUNDS {
            centre = Some(mean(simd, costs, &blocks, centre.as_ref()));
        }
        centre.filter(|centre| centre.iter().all(|number| number.is_finite()))
    })?;
    let features = std::array::from_fn(|k| origin[k] + offset[k]);
    let mut median = Step::from_features(features, origin[SHARE] + offset[SHARE]);
    // Rounding may have taken these past their ends.
    (median.lifted, median.share) = (median.lifted.clamp(0.0, 1.0), median.share.clamp(0.0, 1.0));
    Some(median)
}

#[inline(always)]
fn numbers(step: &Step) -> Offset {
    let [dx, dy, x, y, lifted] = step.features();
    [dx, dy, x, y, lifted, step.share]
}

/// The weighted mean, in which steps near any `centre` weigh more.
#[inline(always)]
fn mean<S: Simd>(simd: S, costs: &Costs, blocks: &[Block], centre: Option<&Offset>) -> Offset {
    let zero = f32x16::splat(simd, 0.0);
    let (mut sums, mut total) = ([zero; WEIGHT], zero);
    for block in blocks {
        let mut weights = f32x16::simd_from(simd, block[WEIGHT]);
        if let Some(centre) = centre {
            let (mut gaps, mut squares) = ([zero; FEATURES], zero);
            for (k, gap) in gaps.iter_mut().enumerate() {
                *gap = (f32x16::simd_from(simd, block[k]) - centre[k]) * costs.weights[k];
                squares += *gap * *gap;
            }
            let apart = match costs.is_euclidean() {
                true => squares.sqrt(),
                false => f32x16::from_fn(simd, |lane| costs.norm(gaps.map(|gap| gap[lane]))),
            };
            weights = weights * costs.unit / (apart + 1e-3 * costs.unit);
        }
        for (sum, &numbers) in sums.iter_mut().zip(block) {
            *sum += f32x16::simd_from(simd, numbers) * weights;
        }
        total += weights;
    }
    let (mut mean, total) = ([0.0; WEIGHT], total.reduce_sum());
    for (mean, sum) in mean.iter_mut().zip(sums) {
        *mean = sum.reduce_sum() / total;
    }
    mean
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};
    use seq_batch::SimdLevel;

    use super::*;
    use crate::Model;

    /// One step at a time, in double precision.
    fn textbook(costs: &Costs, steps: &[(&Step, f64)]) -> Step {
        let mean = |pull: &dyn Fn(&Step) -> f32| {
            let weight = |&(step, weight): &(&Step, f64)| weight * f64::from(pull(step));
            let total: f64 = steps.iter().map(weight).sum();
            let mean = |k: usize| {
                let parts = steps
                    .iter()
                    .map(|one| weight(one) * f64::from(numbers(one.0)[k]));
                (parts.sum::<f64>() / total) as f32
            };
            Step::from_features(std::array::from_fn(mean), mean(SHARE))
        };
        (0..ROUNDS).fold(mean(&|_| 1.0), |centre, _| {
            mean(&|step| 1.0 / (costs.apart(step, &centre) + 1e-3))
        })
    }

    #[test]
    fn steps_too_far_apart_have_no_median() {
        let [a, b] = [1e30, -1e30].map(|x| Step::new([x, 0.0]));
        let costs = Model::default().costs().unwrap();
        assert_eq!(median(&costs, &[(&a, 1.0), (&b, 1.0)]), None);
    }

    #[test]
    fn medians_match_the_textbook_with_the_same_bits_at_every_level() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        for (count, exponent) in [(1, 2.0), (3, 1.0), (16, 2.0), (17, 3.0), (50, 2.0)] {
            let costs = Model {
                exponent,
                ..Model::default()
            }
            .costs()
            .unwrap();
            let step = |_| Step::from_features(rng.random(), rng.random());
            let steps: Vec<Step> = (0..count).map(step).collect();
            let steps: Vec<_> = steps
                .iter()
                .map(|step| (step, 1e200 * rng.random::<f64>()))
                .collect();
            let (found, expected) = (median(&costs, &steps).unwrap(), textbook(&costs, &steps));
            assert_abs_diff_eq!(numbers(&found)[..], numbers(&expected)[..], epsilon = 1e-5);
            for level in SimdLevel::available() {
                assert_eq!(median(&costs.simd(level), &steps), Some(found));
            }
            assert_eq!(
                median(&costs, &vec![steps[0]; count]).as_ref(),
                Some(steps[0].0)
            );
        }
    }
}
