//! What it costs to edit a step.
//!
//! For whole steps, with |·| a Minkowski norm,
//!
//! ```text
//! c(ε → a) = c(a → ε) = gap · |vector of a|
//! c(a → b) = |a − b|, over the vector, the weighted position and the weighted pen lift
//! ```
//!
//! Between parts of steps, the share that both have is substituted and the rest is inserted or
//! deleted. So the parts of an edit add up whatever `gap` is, and the costs stay a metric.

use std::array::from_fn;
use std::cmp::Ordering;

use edit_core::{CostModel, SubstitutionRows};
use seq_batch::SimdLevel;

use crate::columns::Columns;
use crate::step::FEATURES;
use crate::{Step, weiszfeld};

/// The costs of a [`Model`](crate::Model), for use with `edit_core` and `median` directly.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub(crate) gap: f32,
    pub(crate) weights: [f32; FEATURES],
    pub(crate) exponent: f32,
    /// The length Δ of a whole vector.
    pub(crate) unit: f32,
    pub(crate) simd: SimdLevel,
}

impl Costs {
    /// Forces an instruction set. Every one gives the same costs, bit for bit.
    #[must_use]
    pub fn simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    #[inline]
    pub(crate) fn weighted(&self, step: &Step) -> [f32; FEATURES] {
        let features = step.features();
        from_fn(|k| features[k] * self.weights[k])
    }

    /// Whether vector code can price these costs.
    #[inline]
    pub(crate) fn is_euclidean(&self) -> bool {
        self.exponent == 2.0
    }

    #[inline]
    pub(crate) fn norm<const N: usize>(&self, vector: [f32; N]) -> f32 {
        if self.is_euclidean() {
            return vector.iter().map(|x| x * x).sum::<f32>().sqrt();
        }
        // Dividing by the largest keeps high powers in range.
        let largest = vector.iter().fold(0.0, |most, x| x.abs().max(most));
        if largest == 0.0 {
            return largest;
        }
        let powers = vector.map(|x| (x.abs() / largest).powf(self.exponent));
        largest * powers.iter().sum::<f32>().powf(self.exponent.recip())
    }

    /// The cost of inserting or deleting the whole of `step`.
    #[inline]
    pub(crate) fn whole_gap(&self, step: &Step) -> f32 {
        self.gap * self.norm(step.vector)
    }

    /// The cost of replacing the whole of `a` with the whole of `b`.
    #[inline]
    pub(crate) fn apart(&self, a: &Step, b: &Step) -> f32 {
        let (a, b) = (self.weighted(a), self.weighted(b));
        self.norm::<FEATURES>(from_fn(|k| a[k] - b[k]))
    }

    /// The step `fraction` of the way from `small` to `large`, which has no less share. It moves
    /// first and grows afterwards, since a larger step is dearer to move.
    fn move_then_grow(&self, small: &Step, large: &Step, fraction: f32) -> Step {
        let moving = small.share * self.apart(small, large);
        let growing = (large.share - small.share) * self.whole_gap(large);
        let spent = fraction * (moving + growing);
        if spent < moving {
            let (from, to) = (small.features(), large.features());
            let features = from_fn(|k| from[k] + (to[k] - from[k]) * (spent / moving));
            return Step::from_features(features, small.share);
        }
        let grown = if growing > 0.0 {
            ((spent - moving) / growing).min(1.0)
        } else {
            1.0
        };
        let share = small.share + (large.share - small.share) * grown;
        Step { share, ..*large }
    }
}

impl CostModel<Step> for Costs {
    #[inline]
    fn insert(&self, step: &Step) -> f64 {
        f64::from(step.share * self.whole_gap(step))
    }

    #[inline]
    fn delete(&self, step: &Step) -> f64 {
        self.insert(step)
    }

    #[inline]
    fn substitute(&self, from: &Step, to: &Step) -> f64 {
        let apart = self.apart(from, to);
        let (small, large) = match from.share.total_cmp(&to.share) {
            Ordering::Equal => return f64::from(from.share * apart),
            Ordering::Less => (from, to),
            Ordering::Greater => (to, from),
        };
        f64::from(small.share * apart + (large.share - small.share) * self.whole_gap(large))
    }

    fn check_triangle(&self, _: edit_core::Run<'_>) -> Result<(), edit_core::Error> {
        // A model's gap is at most 1, so gap·|b| ≤ gap·|a| + |a − b|.
        Ok(())
    }

    fn check_symmetry(&self) -> Result<(), edit_core::Error> {
        Ok(())
    }

    /// The geometric median, by Weiszfeld's iteration from the mean.
    fn propose(&self, aligned: &[(&Step, f64)]) -> Option<Step> {
        weiszfeld::median(self, aligned)
    }

    fn split(&self, from: Option<&Step>, to: Option<&Step>, fraction: f64) -> Option<Step> {
        let fraction = fraction as f32;
        let part = |step: &Step, part: f32| Step {
            share: step.share * part,
            ..*step
        };
        Some(match (from, to) {
            (None, to) => part(to?, fraction),
            (Some(from), None) => part(from, 1.0 - fraction),
            (Some(from), Some(to)) if from.share <= to.share => {
                self.move_then_grow(from, to, fraction)
            }
            (Some(from), Some(to)) => self.move_then_grow(to, from, 1.0 - fraction),
        })
    }

    fn substitution_rows<'a>(
        &'a self,
        to: &[&Step],
    ) -> Option<Box<dyn SubstitutionRows<Step> + 'a>> {
        if !self.is_euclidean() {
            return None;
        }
        Some(Box::new(Columns::new(self, to)))
    }
}
