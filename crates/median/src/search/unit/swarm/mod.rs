//! The search for a few short strings: many walks at once, one to a lane.
//!
//! Such a problem has many local optima, since every edit hangs on one or two strings, and it has
//! too few strings to fill a vector. So here each lane holds a candidate of its own, which starts as
//! one of the inputs. At each step every lane makes its best edit, even one that loses, with ties
//! broken at random. After an edit that gained nothing, it leaves that position alone for a step.
//!
//! A step takes O(n·m) vector operations, for candidates of length n and m symbols of input.

mod lanes;

use edit_core::Numbered;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u16x16, u32x16};
use rand::Rng;

use self::lanes::{Element, Swarm};
use crate::problem::{Found, Problem};
use crate::search::restarts::SMALL;
use crate::search::{FEW, PATIENCE};
use crate::{bound, grain};

/// The longest string: its rows, and row 0, fill a 32-bit lane.
const LONGEST: usize = 31;
/// The greatest sum of the weights, in their common unit, for which a gain fits in a byte.
const MOST_WEIGHT: f64 = 127.0;

/// A problem that suits the swarm, in whole numbers.
pub(in crate::search) struct SmallProblem<'a, 'c> {
    problem: &'a Problem<'a, Numbered<'c>>,
    weights: [usize; FEW],
    /// The cost of every edit.
    scale: f64,
    /// The weight that counts as 1.
    unit: f64,
}

impl<'a, 'c> SmallProblem<'a, 'c> {
    /// For costs that are all `scale`, which is positive.
    pub fn new(problem: &'a Problem<'a, Numbered<'c>>, scale: f64) -> Option<Self> {
        let fits = problem.strings.len() <= FEW
            && problem.longest() <= LONGEST
            && problem.size() <= SMALL
            && problem.space.alphabet_size() <= SMALL;
        let unit = fits.then(|| grain::common_divisor(problem.weights.iter().copied()))?;
        let mut weights = [0; FEW];
        for (whole, weight) in weights.iter_mut().zip(&problem.weights) {
            *whole = (weight / unit + 0.5) as usize;
        }
        (problem.weights.iter().sum::<f64>() <= MOST_WEIGHT * unit).then_some(Self {
            problem,
            weights,
            scale,
            unit,
        })
    }

    /// The best string that any lane meets, and its SOD. No single edit improves it.
    pub fn search(&self) -> Found<u32> {
        let level = self.problem.run.simd_level().level();
        let (string, sod) = dispatch!(level, simd => if self.problem.longest() < 16 {
            self.walk::<_, u16x16<_>>(simd)
        } else {
            self.walk::<_, u32x16<_>>(simd)
        });
        Ok((string, sod as f64 * self.unit * self.scale))
    }

    #[inline(always)]
    fn walk<S: Simd, V: SimdInt<S, Element: Element>>(&self, simd: S) -> (Vec<u32>, usize) {
        let Problem { strings, space, .. } = self.problem;
        let weights = &self.weights[..strings.len()];
        let mut swarm = Swarm::<S, V>::new(simd, strings, weights, space.alphabet_size());
        let floor = bound::from_sods(&swarm.start(), weights);
        let mut rng = self.problem.rng();
        let (mut best, mut least, mut idle) = (Vec::new(), usize::MAX, 0);
        for step in 0.. {
            if let Some((lane, sod)) = swarm.best_below(least) {
                swarm.spell(lane, &mut best);
                (least, idle) = (sod, 0);
            }
            if least <= floor || idle == PATIENCE {
                break;
            }
            if step > 0 {
                swarm.forward();
            }
            let mut random = V::ByteVector::splat(simd, 0);
            rng.fill_bytes(random.as_mut_slice());
            let edits = swarm.best_edits(V::from_bytes(random));
            swarm.make(edits);
            idle += 1;
        }
        (best, least)
    }
}
