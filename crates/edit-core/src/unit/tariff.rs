//! The costs under which a distance follows from a count of edits.

use crate::Uniform;
use crate::grid::Step;

/// Costs that are all equal, or under which a substitution saves nothing. The bit-parallel
/// kernels count the edits, and this prices them.
#[derive(Clone, Copy)]
pub(crate) struct Tariff {
    pub step: Step,
    /// The steps in an insertion and in a deletion, if those are the only edits to count.
    gaps: Option<(f64, f64)>,
}

impl Tariff {
    #[inline]
    pub fn of(costs: Uniform) -> Option<Self> {
        let (insert, delete) = (costs.insertion(), costs.deletion());
        if insert == 1.0 && delete == 1.0 && costs.substitution() >= 2.0 {
            Some(Self {
                step: Step::ONE,
                gaps: Some((1.0, 1.0)),
            })
        } else if insert + delete == 0.0 {
            None
        } else if let Some(cost) = costs.unit_scale() {
            Some(Self {
                step: Step::of(cost),
                gaps: None,
            })
        } else if costs.substitution() >= insert + delete {
            // Finding the largest step would take as long as measuring two words.
            let is_whole = |cost: f64| f64::from(cost as u32) == cost;
            if is_whole(insert) && is_whole(delete) {
                return Some(Self {
                    step: Step::ONE,
                    gaps: Some((insert, delete)),
                });
            }
            let step = Step::dividing([insert, delete].into_iter())?;
            let count = |cost| (step.count(cost) + 0.5) as u64 as f64;
            Some(Self {
                step,
                gaps: Some((count(insert), count(delete))),
            })
        } else {
            None
        }
    }

    /// Whether substitutions are counted.
    #[inline]
    pub fn replaces(self) -> bool {
        self.gaps.is_none()
    }

    /// Whether a count is its own cost.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.step.is_one() && self.gaps.is_none_or(|gaps| gaps == (1.0, 1.0))
    }

    /// A number of edits such that any more cost more than `cutoff`.
    #[inline]
    pub fn edits_within(self, cutoff: f64) -> usize {
        if cutoff == f64::INFINITY {
            return usize::MAX;
        } else if self.is_plain() {
            return Step::ONE.count_within(cutoff);
        }
        // Keeps the divisions from being made in any case.
        std::hint::cold_path();
        match self.gaps.map_or(1.0, |(insert, delete)| insert.min(delete)) {
            cheapest if cheapest > 0.0 => self.step.count_within(cutoff / cheapest),
            _ => usize::MAX,
        }
    }

    /// The cost of `edits` that make a string longer by `growth`.
    #[inline]
    pub fn cost(self, edits: f64, growth: f64) -> f64 {
        self.step.cost(match self.gaps {
            Some((insert, delete)) => (insert * (edits + growth) + delete * (edits - growth)) / 2.0,
            None => edits,
        })
    }
}
