//! Costs as whole multiples of one step.
//!
//! Costs such as 0.1 and 0.25 are counted in twentieths. Sums are then exact, and fit narrow lanes.

use crate::Error;

/// Holds six decimal places, ten binary places, ninths and sevenths.
const FINEST: u64 = 1024 * 15_625 * 9 * 7;

/// Whole numbers up to this are exact in an `f64`.
const EXACT: f64 = (1u64 << 53) as f64;

/// A positive fraction. It is kept in two parts so that three tenths come to 0.3.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Step {
    numerator: f64,
    denominator: f64,
}

impl Step {
    pub const ONE: Self = Self {
        numerator: 1.0,
        denominator: 1.0,
    };

    /// The largest step of which all `costs` are multiples, if they are plain fractions.
    pub fn dividing(costs: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        [1, FINEST].into_iter().find_map(|denominator| {
            let mut numerator = 0;
            for cost in costs.clone() {
                numerator = gcd(count_in(denominator, cost)?, numerator);
            }
            let numerator = if numerator == 0 {
                denominator
            } else {
                numerator
            };
            let common = gcd(numerator, denominator);
            Some(Self {
                numerator: (numerator / common) as f64,
                denominator: (denominator / common) as f64,
            })
        })
    }

    /// The step that is `cost`, which is positive.
    #[inline]
    pub fn of(cost: f64) -> Self {
        let plain = Self {
            numerator: cost,
            denominator: 1.0,
        };
        if cost == 1.0 {
            plain
        } else {
            Self::dividing([cost].into_iter()).unwrap_or(plain)
        }
    }

    #[inline]
    pub fn is_one(self) -> bool {
        self == Self::ONE
    }

    pub fn is_whole(self) -> bool {
        self.denominator == 1.0 && self.numerator.fract() == 0.0
    }

    /// The cost of `count` steps.
    #[inline]
    pub fn cost(self, count: f64) -> f64 {
        if self.is_one() {
            count
        } else {
            count * self.numerator / self.denominator
        }
    }

    /// The steps in `cost`, to within rounding.
    #[inline]
    pub fn count(self, cost: f64) -> f64 {
        cost * (self.denominator / self.numerator)
    }

    /// A number of steps such that any more cost more than `cutoff`.
    #[inline]
    pub fn count_within(self, cutoff: f64) -> usize {
        if self.is_one() {
            return (cutoff * (1.0 + 1e-12)) as usize;
        }
        (cutoff / self.numerator * self.denominator * (1.0 + 1e-12)) as usize
    }
}

/// The finest steps in `cost`, if they are a whole number and a million such fit a `u64`.
#[inline]
pub(crate) fn count_finest(cost: f64) -> Option<u64> {
    count_in(FINEST, cost).filter(|&count| count < 1 << 44)
}

/// The cost of `count` of the finest steps, if that can be told exactly.
#[inline]
pub(crate) fn finest_cost(count: u64) -> Option<f64> {
    Some(count as f64)
        .filter(|&count| count < EXACT)
        .map(|count| count / FINEST as f64)
}

/// The numerator of `cost` as a fraction with this denominator.
#[inline]
fn count_in(denominator: u64, cost: f64) -> Option<u64> {
    let scaled = cost * denominator as f64;
    let whole = (scaled + 0.5) as i64;
    ((0.0..EXACT).contains(&scaled) && whole as f64 / denominator as f64 == cost)
        .then_some(whole as u64)
}

/// With no cutoff to explain it, an infinite distance is an error.
pub(crate) fn check_overflow(distances: &[f64], cutoff: f64) -> Result<(), Error> {
    if cutoff == f64::INFINITY && distances.contains(&f64::INFINITY) {
        return Err(Error::Overflow);
    }
    Ok(())
}

/// `distance`, if it is at most `cutoff`. With no cutoff, one that is too large is an error.
#[inline]
pub(crate) fn within(distance: f64, cutoff: f64) -> Result<Option<f64>, Error> {
    if distance > cutoff {
        Ok(None)
    } else if distance < f64::INFINITY {
        Ok(Some(distance))
    } else {
        Err(Error::Overflow)
    }
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b > 1 {
        (a, b) = (b, a % b);
    }
    if b == 1 { 1 } else { a }
}
