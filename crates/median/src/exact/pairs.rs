//! Bounds on the cost of the rest of a path, from pairs of strings.
//!
//! For two strings, a table holds the least sum of the distances from any string to each pair of
//! their suffixes. Under a metric, that is the distance between the suffixes. If each string's
//! weight is shared out among its pairs, the shares times the tables add up to a bound.
//!
//! Two ways of sharing are used. The even one follows every pair, so it notices any bad move. The
//! other, from the transportation problem, gives the highest bound at the start.

use std::ops::Add;

use edit_core::{CostModel, Numbered, Space};
use ndarray::Array2;

use super::{MOST_STORED_CELLS, check_cells};
use crate::problem::Problem;
use crate::{Error, bound};

/// One number for each way of sharing.
#[derive(Clone, Copy, Default)]
pub(super) struct Bounds {
    even: f64,
    best: f64,
}

impl Bounds {
    pub fn both(value: f64) -> Self {
        Self {
            even: value,
            best: value,
        }
    }

    pub fn higher(self) -> f64 {
        self.even.max(self.best)
    }

    fn times(self, factor: f64) -> Self {
        Self {
            even: self.even * factor,
            best: self.best * factor,
        }
    }
}

impl Add for Bounds {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            even: self.even + other.even,
            best: self.best + other.best,
        }
    }
}

pub(super) struct Pairs {
    /// Ordered by the later string, then the earlier.
    pairs: Vec<Pair>,
    /// The weight of each string that its shares leave over.
    spare: Vec<Bounds>,
}

struct Pair {
    strings: [usize; 2],
    rest: Array2<f64>,
    share: Bounds,
}

impl Pair {
    #[inline]
    fn rest_from(&self, positions: &[u32]) -> f64 {
        self.rest[self.strings.map(|string| positions[string] as usize)]
    }
}

impl Pairs {
    /// There must be at least two strings.
    pub fn new(problem: &Problem<'_, Numbered<'_>>) -> Result<Self, Error> {
        let Problem {
            strings,
            weights,
            run,
            ..
        } = problem;
        let count = strings.len();
        let indices = (0..count).flat_map(|later| (0..later).map(move |first| [first, later]));
        let columns = Columns::new(problem)?;

        let mut distances = Array2::zeros((count, count));
        let mut pairs = Vec::new();
        for [a, b] in indices {
            run.check()?;
            let rest = columns.suffix_table(strings[a], strings[b]);
            (distances[[a, b]], distances[[b, a]]) = (rest[[0, 0]], rest[[0, 0]]);
            pairs.push(Pair {
                strings: [a, b],
                rest,
                share: Bounds::default(),
            });
        }
        let plan = bound::dearest_plan(distances.view(), weights, *run)?;
        let lightest = weights.iter().copied().fold(f64::INFINITY, f64::min);
        let others = weights.iter().sum::<f64>() - lightest;
        let mut spare: Vec<_> = weights.iter().copied().map(Bounds::both).collect();
        for pair in &mut pairs {
            let [a, b] = pair.strings;
            pair.share = Bounds {
                even: weights[a] * (weights[b] / others),
                best: plan[[a, b]].midpoint(plan[[b, a]]),
            };
            for string in pair.strings {
                spare[string] = spare[string] + pair.share.times(-1.0);
            }
        }
        Ok(Self { pairs, spare })
    }

    /// The most cells that the table of costs by pairs of symbols has, while this is built.
    pub fn symbol_cells(problem: &Problem<'_, Numbered<'_>>) -> usize {
        let symbols = problem.space.alphabet_size();
        symbols.saturating_pow(2).min(MOST_STORED_CELLS as usize)
    }

    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    pub fn cells(&self) -> usize {
        self.pairs.iter().map(|pair| pair.rest.len()).sum()
    }

    pub fn bounds(&self, positions: &[u32]) -> Bounds {
        shared(
            self.pairs
                .iter()
                .map(|pair| (pair, pair.rest_from(positions))),
        )
    }

    /// The change in the bounds from `here` to `next`, which differ only in one string.
    pub fn change_alone(&self, string: usize, here: &[u32], next: &[u32]) -> Bounds {
        let later = (string + 1..here.len()).map(|later| &self.with_earlier(later)[string]);
        let own = self.with_earlier(string).iter().chain(later);
        shared(own.map(|pair| (pair, pair.rest_from(next) - pair.rest_from(here))))
    }

    /// What one string's part in a move adds to the cost plus the bounds, given the parts of the
    /// strings before it. It is never negative.
    #[inline]
    pub fn rise(&self, string: usize, here: &[u32], next: &[u32], paid: &[f64]) -> Bounds {
        let detours = self
            .with_earlier(string)
            .iter()
            .zip(paid)
            .map(|(pair, other)| {
                (
                    pair,
                    paid[string] + other + pair.rest_from(next) - pair.rest_from(here),
                )
            });
        self.spare[string].times(paid[string]) + shared(detours)
    }

    fn with_earlier(&self, string: usize) -> &[Pair] {
        &self.pairs[string * string.saturating_sub(1) / 2..][..string]
    }
}

/// The sum of a value for each pair, times its shares.
#[inline]
fn shared<'a>(values: impl Iterator<Item = (&'a Pair, f64)>) -> Bounds {
    values.fold(Bounds::default(), |sum, (pair, value)| {
        sum + pair.share.times(value)
    })
}

/// The least that two strings can pay together for passing a symbol each, or one symbol alone.
struct Columns {
    /// The inputs' symbols, in order.
    symbols: Vec<u32>,
    both: Array2<f64>,
    alone: Vec<f64>,
}

impl Columns {
    fn new(problem: &Problem<'_, Numbered<'_>>) -> Result<Self, Error> {
        let costs: &dyn CostModel<u32> = problem.space.costs();
        let mut symbols = problem.strings.concat();
        symbols.sort_unstable();
        symbols.dedup();
        let alphabet: Vec<u32> = (0..problem.space.alphabet_size() as u32).collect();
        let uniform = costs.uniform().is_some();
        let choices = if uniform { 1 } else { alphabet.len() };
        check_cells(
            (symbols.len() as f64).powi(2) * choices as f64,
            MOST_STORED_CELLS,
        )?;

        // The least cost of an emitted symbol that `own` is matched with.
        let cheapest = |own: u32, other_pays: &dyn Fn(&u32) -> f64| {
            let emitted = if uniform { &[own][..] } else { &alphabet };
            let paid = emitted
                .iter()
                .map(|from| costs.substitute(from, &own) + other_pays(from));
            paid.fold(f64::INFINITY, f64::min)
        };
        let both = Array2::from_shape_fn((symbols.len(), symbols.len()), |(a, b)| {
            cheapest(symbols[a], &|from| costs.substitute(from, &symbols[b]))
        });
        let alone = symbols.iter().map(|own| {
            let emitted = cheapest(*own, &|from| costs.delete(from));
            emitted.min(costs.insert(own))
        });
        Ok(Self {
            alone: alone.collect(),
            symbols,
            both,
        })
    }

    fn suffix_table(&self, a: &[u32], b: &[u32]) -> Array2<f64> {
        let place = |id: &u32| self.symbols.partition_point(|symbol| symbol < id);
        let [a, b] = [a, b].map(|string| string.iter().map(place).collect::<Vec<_>>());
        let mut rest = Array2::<f64>::zeros((a.len() + 1, b.len() + 1));
        for (j, &y) in b.iter().enumerate().rev() {
            rest[[a.len(), j]] = rest[[a.len(), j + 1]] + self.alone[y];
        }
        for (i, &x) in a.iter().enumerate().rev() {
            rest[[i, b.len()]] = rest[[i + 1, b.len()]] + self.alone[x];
            for (j, &y) in b.iter().enumerate().rev() {
                rest[[i, j]] = (rest[[i + 1, j + 1]] + self.both[[x, y]])
                    .min(rest[[i + 1, j]] + self.alone[x])
                    .min(rest[[i, j + 1]] + self.alone[y]);
            }
        }
        rest
    }
}
