//! One group of weighted strings, checked and ready for any method.

use std::cmp::Ordering;

use edit_core::{CostModel, Numbered, Run, Sequence, Space, Symbol, Targets};
use ndarray::{Array2, ArrayView1};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use seq_batch::{Alphabet, Corpus};

use crate::Error;

/// Up to this many strings, and symbols in all, unit costs are quicker by pairs than in lanes.
const FEW_STRINGS: usize = 5;
const FEW_SYMBOLS: usize = 500;

/// A median and its SOD, or why there is none.
pub(crate) type Found<T> = Result<(Vec<T>, f64), Error>;

/// Strings with positive weights, in a space. There is at least one.
pub(crate) struct Problem<'a, P: Space> {
    pub space: &'a P,
    pub strings: Vec<&'a [P::Symbol]>,
    pub weights: Vec<f64>,
    pub seed: u64,
    pub run: Run<'a>,
}

impl<'a, P: Space> Problem<'a, P> {
    /// Checks the weights and drops the strings that have none.
    pub fn new(
        space: &'a P,
        mut strings: Vec<&'a [P::Symbol]>,
        weights: Option<&[f64]>,
        seed: u64,
        run: Run<'a>,
    ) -> Result<Self, Error> {
        let mut weights = checked_weights(strings.len(), weights)?;
        let mut has_weight = weights.iter().map(|&weight| weight > 0.0);
        strings.retain(|_| has_weight.next() == Some(true));
        weights.retain(|&weight| weight > 0.0);
        Ok(Self {
            space,
            strings,
            weights,
            seed,
            run,
        })
    }

    /// The problem of the strings at `indices` alone.
    pub fn part(&self, indices: impl Iterator<Item = usize>) -> Self {
        let (strings, weights) = indices
            .map(|index| (self.strings[index], self.weights[index]))
            .unzip();
        Self {
            strings,
            weights,
            ..*self
        }
    }

    /// The length of the longest string.
    pub fn longest(&self) -> usize {
        let lengths = self.strings.iter().map(|string| string.len());
        lengths.max().unwrap_or(0)
    }

    /// The number of symbols in all the strings.
    pub fn size(&self) -> usize {
        self.strings.iter().map(|string| string.len()).sum()
    }

    /// The weighted sum of the distances from `candidate` to each string.
    pub fn sod(&self, candidate: &[P::Symbol]) -> Result<f64, Error> {
        let Self { space, run, .. } = *self;
        let distances = if self.suits_pairs() {
            let distance = |string: &&[P::Symbol]| space.distance(candidate, string, run);
            self.strings.iter().map(distance).collect()
        } else {
            space
                .targets(&self.strings, run)?
                .distances_from(candidate, run)
        };
        finite(self.weighted_sum(distances?))
    }

    /// The distance from each string to each.
    pub fn pairwise(&self) -> Result<Array2<f64>, Error> {
        let Self { space, run, .. } = *self;
        if !self.suits_pairs() {
            return Ok(space.pairwise(&self.strings, run)?);
        }
        let mut distances = Array2::zeros([self.strings.len(); 2]);
        for (i, a) in self.strings.iter().enumerate() {
            for (j, b) in self.strings[..i].iter().enumerate() {
                distances[[i, j]] = space.distance(a, b, run)?;
                distances[[j, i]] = distances[[i, j]];
            }
        }
        Ok(distances)
    }

    /// The cost of every edit, if all are the same and not 0.
    pub fn unit_scale(&self) -> Option<f64> {
        let scale = self.space.costs().uniform()?.unit_scale();
        scale.filter(|&scale| scale > 0.0)
    }

    fn suits_pairs(&self) -> bool {
        self.strings.len() <= FEW_STRINGS
            && self.size() <= FEW_SYMBOLS
            && self.unit_scale().is_some()
    }

    /// Each of `candidates` with its SOD, given the strings as `targets`.
    pub fn with_sods(
        &self,
        candidates: Vec<Vec<P::Symbol>>,
        targets: &dyn Targets<P::Symbol>,
    ) -> Result<impl Iterator<Item = (Vec<P::Symbol>, f64)>, Error> {
        let distances = targets.distances(&slices(&candidates), self.run)?;
        let sod = |row: ArrayView1<'_, f64>| finite(self.weighted_sum(row.iter().copied()));
        let sods: Result<Vec<_>, _> = distances.rows().into_iter().map(sod).collect();
        Ok(candidates.into_iter().zip(sods?))
    }

    /// The sum of one value for each string, times its weight.
    pub fn weighted_sum(&self, values: impl IntoIterator<Item = f64>) -> f64 {
        // Knuth's two-sum keeps what each addition rounds off, which many tenths would pile up.
        let (mut sum, mut lost) = (0.0, 0.0);
        for (value, weight) in values.into_iter().zip(&self.weights) {
            let (before, term) = (sum, value * weight);
            sum += term;
            let taken = sum - before;
            lost += (before - (sum - taken)) + (term - taken);
        }
        if f64::is_finite(sum) { sum + lost } else { sum }
    }

    pub fn rng(&self) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.seed)
    }
}

/// About what sorting takes for each string.
const NANOSECONDS_TO_SORT: f64 = 100.0;

impl Problem<'_, Numbered<'_>> {
    /// Sorts the strings and merges equal ones, so that their order cannot matter.
    pub fn merge(&mut self) {
        let mut pairs: Vec<_> = self.strings.drain(..).zip(self.weights.drain(..)).collect();
        let order =
            |a: &(&[u32], f64), b: &(&[u32], f64)| compare(a.0, b.0).then(a.1.total_cmp(&b.1));
        let threads = self
            .run
            .for_work(NANOSECONDS_TO_SORT * pairs.len() as f64)
            .thread_count();
        if threads > 1 {
            // This only makes runs for the sort below to merge, so a cancelled run may skip it.
            let size = pairs.len().div_ceil(threads);
            let _ = self.run.map(pairs.chunks_mut(size), |part| {
                part.sort_unstable_by(order);
                Ok::<_, Error>(())
            });
            pairs.sort_by(order);
        } else {
            pairs.sort_unstable_by(order);
        }
        for equal in pairs.chunk_by(|a, b| a.0 == b.0) {
            self.strings.push(equal[0].0);
            self.weights.push(equal.iter().map(|pair| pair.1).sum());
        }
    }
}

/// The order of slices. Copies share long prefixes, which this passes a block at a time.
#[inline]
fn compare(a: &[u32], b: &[u32]) -> Ordering {
    const BLOCK: usize = 8;
    let blocks = a
        .as_chunks::<BLOCK>()
        .0
        .iter()
        .zip(b.as_chunks::<BLOCK>().0);
    let shared = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    a[shared..].cmp(&b[shared..])
}

/// `sum`, unless it overflowed.
pub(crate) fn finite(sum: f64) -> Result<f64, Error> {
    if sum.is_finite() {
        Ok(sum)
    } else {
        Err(Error::Overflow)
    }
}

/// Borrows each of `strings`.
pub(crate) fn slices<T, S: AsRef<[T]>>(strings: &[S]) -> Vec<&[T]> {
    strings.iter().map(AsRef::as_ref).collect()
}

/// One weight for each of `count` strings, 1 where none are given.
pub(crate) fn checked_weights(count: usize, weights: Option<&[f64]>) -> Result<Vec<f64>, Error> {
    if count == 0 {
        return Err(Error::NoStrings);
    }
    let Some(weights) = weights else {
        return Ok(vec![1.0; count]);
    };
    if weights.len() != count {
        return Err(Error::WeightCount {
            weights: weights.len(),
            strings: count,
        });
    }
    if let Some(index) = weights
        .iter()
        .position(|weight| !(weight.is_finite() && *weight >= 0.0))
    {
        return Err(Error::BadWeight {
            index,
            weight: weights[index],
        });
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        return Err(Error::ZeroWeights);
    }
    if weights.iter().sum::<f64>().is_infinite() {
        return Err(Error::Overflow);
    }
    Ok(weights.to_vec())
}

/// Numbers the symbols of `strings`, and those of `costs` that their median may need, in sorted
/// order.
pub(crate) fn number<S>(
    strings: &[S],
    costs: &dyn CostModel<S::Symbol>,
) -> Result<(Alphabet<S::Symbol>, Corpus), Error>
where
    S: Sequence<Symbol: Symbol + Ord>,
{
    edit_core::limits::make_room_for(strings)?;
    let mut alphabet = Alphabet::default();
    let mut corpus = alphabet.encode_all(strings);
    for symbol in costs.named_symbols_for(alphabet.symbols()) {
        alphabet.intern(&symbol);
    }
    alphabet.sort(&mut corpus);
    Ok((alphabet, corpus))
}
