//! One group, aligned to its median: the part of the work that needs no model.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use edit_core::{Edit, Numbered, Run, Space, Unit};
use seq_batch::Corpus;

use super::limits::{check_length, reserve};

use crate::problem::Problem;
use crate::{Error, search};

/// A rough median starts from the best of this many strings.
const SAMPLE_SIZE: usize = 8;
/// A few strings longer than this get a thorough median, which takes them a window at a time.
const LONG: usize = 10_000;
/// A copy may gain or lose a whole unit of a tandem repeat. The units looked for have these lengths.
pub(super) const PERIODS: RangeInclusive<usize> = 3..=6;
/// So many symbols that recur a period later are seldom chance.
const RECURRING: usize = 8;
/// One thread aligns about this many symbols at a time.
const SYMBOLS_A_TASK: usize = 50_000;

/// No string counts as more copies than this, so that sums stay finite.
const MAX_WEIGHT: f64 = 1e9;

/// One distinct string of a group.
#[derive(Clone, Debug)]
pub(super) struct Read {
    pub symbols: Arc<[u32]>,
    /// How many copies it stands for.
    pub weight: f64,
    /// A shortest script from the group's median to it.
    pub edits: Arc<[Edit]>,
}

/// The distinct strings of a group, in sorted order, and their median.
#[derive(Clone, Debug)]
pub(super) struct Copies {
    pub reads: Vec<Read>,
    pub median: Vec<u32>,
    pub alphabet_size: usize,
}

impl Copies {
    /// Positive `weights` count copies. If they average less than 1, they are taken to be shares.
    pub fn new(
        corpus: &Corpus,
        mut weights: Vec<f64>,
        alphabet_size: usize,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        corpus
            .iter()
            .try_for_each(|string| check_length(string.len()))?;
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let mean =
            weights.iter().map(|weight| weight / heaviest).sum::<f64>() / weights.len() as f64;
        let unit = (mean * heaviest).min(1.0).max(heaviest / MAX_WEIGHT);
        weights.iter_mut().for_each(|weight| *weight /= unit);
        Self::align(corpus.slices(), &weights, alphabet_size, run)
    }

    /// The group as it would be with only the reads that `keep` marks.
    pub fn only(&self, keep: &[bool], run: Run<'_>) -> Result<Self, Error> {
        let kept = self.reads.iter().zip(keep).filter(|(_, keep)| **keep);
        let (strings, weights): (_, Vec<_>) =
            kept.map(|(read, _)| (&*read.symbols, read.weight)).unzip();
        Self::align(strings, &weights, self.alphabet_size, run)
    }

    /// The group with the same median and at most `most` of its reads, evenly spread by weight.
    pub fn thinned(&self, most: usize) -> Cow<'_, Self> {
        if self.reads.len() <= most {
            return Cow::Borrowed(self);
        }
        let total = self.weight();
        let (mut passed, mut drawn) = (0.0, 0.0);
        let reads = self.reads.iter().filter_map(|read| {
            passed += read.weight;
            let draws = (passed / total * most as f64).round() - drawn;
            drawn += draws;
            (draws > 0.0).then(|| Read {
                weight: draws * total / self.reads.len() as f64,
                ..read.clone()
            })
        });
        Cow::Owned(Self {
            reads: reads.collect(),
            median: self.median.clone(),
            alphabet_size: self.alphabet_size,
        })
    }

    fn align(
        strings: Vec<&[u32]>,
        weights: &[f64],
        alphabet_size: usize,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        let ids: Vec<u32> = (0..alphabet_size as u32).collect();
        let space = Numbered::new(&ids, &Unit)?;
        let mut problem = Problem::new(&space, strings, Some(weights), 0, run)?;
        problem.merge();
        let (count, symbols) = (problem.strings.len(), problem.size());
        // The source is about as long as the middle string, however long a stray is.
        let middle = *(problem.strings.clone())
            .select_nth_unstable_by_key(count / 2, |string| string.len())
            .1;
        let _memory = reserve(run, count, middle.len(), symbols)?;
        // The likelihood mends what a rough median gets wrong, except for a whole unit of a repeat.
        let is_thorough =
            count <= 2 || count <= SAMPLE_SIZE && (middle.len() > LONG || has_repeat(middle));
        let median = if is_thorough {
            search::median(&problem, None)?.0
        } else {
            search::rough_median(&problem, SAMPLE_SIZE)?
        };
        let read = |(&string, &weight): (&&[u32], &f64)| {
            Ok(Read {
                symbols: string.into(),
                weight,
                edits: space.script(&median, string, run)?.edits.into(),
            })
        };
        let length = median.len() + 1;
        let chunk = SYMBOLS_A_TASK.div_ceil(length);
        let chunks = (problem.strings.chunks(chunk)).zip(problem.weights.chunks(chunk));
        let reads = run.map(chunks, |(strings, weights)| {
            let reads = strings.iter().zip(weights).map(read);
            reads.collect::<Result<Vec<_>, Error>>()
        })?;
        Ok(Self {
            reads: reads.into_iter().flatten().collect(),
            median,
            alphabet_size,
        })
    }

    /// A shortest script from the median to `string`.
    pub fn edits_to(&self, string: &[u32], run: Run<'_>) -> Result<Vec<Edit>, Error> {
        if string == self.median {
            return Ok(Vec::new());
        }
        let ids: Vec<u32> = (0..self.alphabet_size as u32).collect();
        let space = Numbered::new(&ids, &Unit)?;
        Ok(space.script(&self.median, string, run)?.edits)
    }

    /// The reads that are not among `some` of them, in sorted order.
    pub fn without(&self, some: &Self) -> Vec<&[u32]> {
        let mut some = some.reads.iter().peekable();
        let all = self.reads.iter().map(|read| &*read.symbols);
        all.filter(|&symbols| some.next_if(|read| *read.symbols == *symbols).is_none())
            .collect()
    }

    /// The number of copies.
    pub fn weight(&self) -> f64 {
        self.reads.iter().map(|read| read.weight).sum()
    }

    /// The number of symbols in the distinct strings.
    pub fn size(&self) -> usize {
        self.reads.iter().map(|read| read.symbols.len()).sum()
    }
}

fn has_repeat(string: &[u32]) -> bool {
    let windows = |start: usize| string[start.min(string.len())..].array_windows::<RECURRING>();
    (PERIODS.into_iter()).any(|period| windows(0).zip(windows(period)).any(|(a, b)| a == b))
}
