//! Jiang and Bunke's lower bound on the SOD of any string, with weights.
//!
//! Let xᵢ be the distance from a median to string i. A metric has xᵢ + xⱼ ≥ dᵢⱼ, so the least
//! Σ wᵢxᵢ under those constraints is a bound. By duality, that is half the value of the dearest way
//! to ship the weights from the strings to the strings. It is then rounded up to a value that a SOD
//! can take: a whole number, if the costs and weights are whole.
//!
//! It takes all n² distances and about n³ steps. To stay linear, a larger set is dealt into blocks
//! of at most 1,000 strings, whose bounds add up to a slightly weaker one.

mod transport;

use edit_core::{Numbered, Run, Sequence, Space, Symbol};
use ndarray::ArrayView2;

pub(crate) use self::transport::dearest_plan;
use crate::kind::Kind;
use crate::problem::{Problem, finite, number};
use crate::{Error, Options, grain};

const BLOCK: usize = 1_000;

impl<T: Symbol + Ord> Options<'_, T> {
    /// A value that no string's SOD is below. The costs must be a metric.
    ///
    /// ```
    /// let bound = median::Options::new().lower_bound(&["TCC", "GCTC", "ATCT"], None)?;
    /// assert_eq!(bound, 4.0);
    /// # Ok::<(), median::Error>(())
    /// ```
    pub fn lower_bound<S>(&self, strings: &[S], weights: Option<&[f64]>) -> Result<f64, Error>
    where
        S: Sequence<Symbol = T>,
    {
        let (alphabet, corpus) = number(strings, self.costs)?;
        let space = Numbered::new(alphabet.symbols(), self.costs)?;
        let run = self.settings.run.quiet();
        let mut problem = Problem::new(&space, corpus.slices(), weights, 0, run)?;
        problem.merge();
        lower_bound(&problem)
    }
}

/// Succeeds if the bound holds under the problem's costs.
pub(crate) fn check_metric<P: Space>(problem: &Problem<'_, P>) -> Result<(), Error> {
    let costs = problem.space.costs();
    costs.check_symmetry()?;
    Ok(costs.check_triangle(problem.run)?)
}

/// The bound for a problem, rounded up.
pub(crate) fn lower_bound<P: Kind>(problem: &Problem<'_, P>) -> Result<f64, Error> {
    check_metric(problem)?;
    let (run, count) = (problem.run, problem.strings.len());
    let blocks = count.div_ceil(BLOCK);
    let bounds = run.map(0..blocks, |first| {
        let block = problem.part((first..count).step_by(blocks));
        let distances = block.pairwise()?;
        from_distances(distances.view(), &block.weights, run)
    })?;
    Ok(grain::round_up(
        finite(bounds.iter().sum())?,
        sod_grain(problem),
    ))
}

/// A number of which every SOD is a multiple, or 0.
pub(crate) fn sod_grain<P: Kind>(problem: &Problem<'_, P>) -> f64 {
    problem.space.cost_grain() * grain::common_divisor(problem.weights.iter().copied())
}

/// A weaker bound that costs nothing, from the SOD of each string under a metric in
/// whole numbers. It shares each weight among the string's pairs, in proportion to the other's weight.
#[inline]
pub(crate) fn from_sods(sods: &[usize], weights: &[usize]) -> usize {
    let lightest = weights.iter().min().unwrap_or(&0);
    let others = weights.iter().sum::<usize>() - lightest;
    let weighted = sods.iter().zip(weights).map(|(sod, weight)| sod * weight);
    weighted.sum::<usize>().div_ceil(2 * others.max(1))
}

/// The bound from the distances of a metric, not rounded.
pub(crate) fn from_distances(
    distances: ArrayView2<'_, f64>,
    weights: &[f64],
    run: Run<'_>,
) -> Result<f64, Error> {
    let plan = dearest_plan(distances, weights, run)?;
    let shipped = plan.iter().zip(distances).map(|(weight, d)| weight * d);
    Ok(shipped.sum::<f64>() / 2.0)
}
