//! From gap sums to kernel values and gradients.
//!
//! K = Σ w_q μ^2q G_q, so the value and each derivative are linear in the gap sums G_q and their
//! slopes dG_q/dλ. The *outputs* are the value, then its derivatives by the match decay μ, by the
//! gap decay λ, and by each weight.

use std::ops::{Add, Mul, Sub};

use crate::error::{Error, Result};
use crate::scale::ORIGIN;
use crate::task::Task;
use crate::wide::{Wide, power_of_two};

/// Whether a call wants values alone or their gradients too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Value,
    Gradient,
}

impl Order {
    /// The numbers kept for each sum: its value, and perhaps its slope.
    pub(crate) fn parts(self) -> usize {
        match self {
            Self::Value => 1,
            Self::Gradient => 2,
        }
    }
}

/// One product in the linear map from sums to outputs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) output: usize,
    /// Which of the kernel's lengths, counted from the shortest.
    pub(crate) channel: usize,
    /// That length, less one.
    level: usize,
    /// 0 for the sum, 1 for its slope.
    pub(crate) part: usize,
    coefficient: Wide,
}

#[derive(Clone, Debug)]
pub(crate) struct Blend {
    /// The terms of the value come first.
    terms: Vec<Term>,
    channels: usize,
    /// The exponent of the value's largest coefficient.
    exponent: i64,
}

impl Blend {
    pub(crate) fn new(weights: &[(usize, f64)], match_decay: f64) -> Self {
        let decay = Wide::from(match_decay);
        let mut terms = Vec::with_capacity(4 * weights.len());
        for (channel, &(length, weight)) in weights.iter().enumerate() {
            let power = decay.pow(2 * length);
            let weighted = power * weight.into();
            let by_decay = weighted * Wide::from(2.0 * length as f64) / decay;
            let products = [
                (0, 0, weighted),
                (1, 0, by_decay),
                (2, 1, weighted),
                (3 + channel, 0, power),
            ];
            terms.extend(products.map(|(output, part, coefficient)| Term {
                output,
                channel,
                level: length - 1,
                part,
                coefficient,
            }));
        }
        terms.sort_by_key(|term| term.output);
        let channels = weights.len();
        let exponents = terms[..channels].iter().map(|t| t.coefficient.exponent());
        Self {
            exponent: exponents.max().unwrap_or(0),
            terms,
            channels,
        }
    }

    pub(crate) fn outputs(&self, order: Order) -> usize {
        match order {
            Order::Value => 1,
            Order::Gradient => 3 + self.channels,
        }
    }

    pub(crate) fn terms(&self, order: Order) -> &[Term] {
        match order {
            Order::Value => &self.terms[..self.channels],
            Order::Gradient => &self.terms,
        }
    }

    /// The raw outputs of each table in turn, given the parts of the sums of all its levels.
    pub(crate) fn raw<'s>(
        &self,
        tables: impl ExactSizeIterator<Item = &'s [Wide]>,
        order: Order,
    ) -> Vec<Wide> {
        let mut all = vec![Wide::ZERO; tables.len() * self.outputs(order)];
        for (outputs, sums) in all.chunks_mut(self.outputs(order)).zip(tables) {
            for term in self.terms(order) {
                outputs[term.output] +=
                    term.coefficient * sums[term.level * order.parts() + term.part];
            }
        }
        all
    }

    /// Whether plain `f64` can blend the sums of tame strings, through [`Self::coefficient`].
    pub(crate) fn is_tame(&self, order: Order) -> bool {
        let used = self.terms(order).iter().map(|term| term.coefficient);
        let mut exponents = used
            .filter(|coefficient| !coefficient.is_zero())
            .map(|coefficient| coefficient.exponent() - self.exponent);
        // A short string's norm rests on the shortest length alone.
        exponents.next() >= Some(-100) && exponents.all(|exponent| (-1000..=40).contains(&exponent))
    }

    /// A coefficient for sums stored at the tame scale. It gives outputs in [`Self::unit`]s.
    pub(crate) fn coefficient(&self, term: &Term) -> f64 {
        term.coefficient.shifted(-self.exponent).to_f64()
    }

    /// The unit as two factors, since it may be outside the range of `f64`.
    pub(crate) fn unit(&self) -> [f64; 2] {
        let exponent = self.exponent - ORIGIN;
        [exponent / 2, exponent - exponent / 2].map(power_of_two)
    }

    /// A raw output in [`Self::unit`]s.
    pub(crate) fn in_units(&self, raw: Wide) -> Wide {
        raw.shifted(ORIGIN - self.exponent)
    }
}

/// Half the derivative of log K(s, s), from that string's raw outputs.
pub(crate) fn drift(own: &[Wide], output: usize) -> Wide {
    (own[output] / own[0]).shifted(-1)
}

/// A derivative of the cosine, from the raw derivative over both norms, and both strings' drifts.
#[inline(always)]
pub(crate) fn cosine_slope<T>(scaled: T, cosine: T, drifts: [T; 2]) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    scaled - cosine * (drifts[0] + drifts[1])
}

/// A pair's final outputs: normalised, if each string's own raw outputs are given.
pub(crate) fn finish(task: Task<'_>, raw: &[Wide], own: Option<[&[Wide]; 2]>) -> Result<Vec<f64>> {
    let Some(own) = own else {
        return raw.iter().map(|&output| finite(output.to_f64())).collect();
    };
    let norms = (own[0][0] * own[1][0]).sqrt();
    let cosine = raw[0] / norms;
    let finished = |output| match output {
        0 => Ok(cosine.to_f64().min(1.0)),
        _ if !task.varies(output) => Ok(0.0),
        _ => {
            let drifts = own.map(|own| drift(own, output));
            finite(cosine_slope(raw[output] / norms, cosine, drifts).to_f64())
        }
    };
    (0..raw.len()).map(finished).collect()
}

pub(crate) fn finite(value: f64) -> Result<f64> {
    if value.is_finite() {
        Ok(value)
    } else {
        Err(Error::Overflow)
    }
}
