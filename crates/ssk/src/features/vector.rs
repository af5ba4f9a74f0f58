//! One string's dense feature vector, in one pass: O(n Σ^(p−1)).
//!
//! A_q(u) sums λ^(symbols skipped so far) over the occurrences of u up to the current position.
//! A symbol c adds A_q−1(u) to the feature uc and to A_q(uc), after all else in A_q has decayed.
//! The last symbol is the most significant digit of an index, so each addition is to one run.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use seq_batch::{Aligned, Cancelled};

use crate::limits::Pace;
use crate::scale::{HALF_UNIT, NEGLIGIBLE, Scale};
use crate::task::Task;
use crate::wide::{Wide, power_of_two};

/// The code of a symbol that no feature holds. It only makes gaps.
pub(super) const UNCODED: u32 = u32::MAX;
/// How often negligible values are dropped.
const FLUSH: usize = 64;
/// Longer strings are summed in pieces, so that rounding errors do not grow with their length.
const PIECE: usize = 2048;

/// The number of features over `symbols` symbols.
pub(crate) fn dimension(task: Task<'_>, symbols: usize) -> f64 {
    let lengths = task.kernel.weights().iter();
    (lengths.map(|&(length, _)| (symbols as f64).powi(length as i32))).sum()
}

/// Where the features of each of the kernel's lengths are in a vector. The longest come first, so
/// that the runs which take most of the work start on cache lines if their length allows.
pub(super) fn spans(task: Task<'_>, symbols: usize) -> Vec<Range<usize>> {
    let mut start = dimension(task, symbols) as usize;
    let span = |&(length, _): &(usize, f64)| {
        let end = start;
        start -= symbols.pow(length as u32);
        start..end
    };
    task.kernel.weights().iter().map(span).collect()
}

/// The number of partial subsequences, of lengths 0 to p − 1, over `symbols` symbols.
pub(crate) fn state_len(task: Task<'_>, symbols: usize) -> f64 {
    (0..task.levels() as i32)
        .map(|length| (symbols as f64).powi(length))
        .sum()
}

/// One length of partial subsequence.
struct Level {
    /// Where its values start in the state, and how many there are.
    start: usize,
    len: usize,
    /// Where the features of the next length start, if the kernel has that length.
    features: Option<usize>,
    /// Where the values of the next length start, if it is a level.
    longer: Option<usize>,
}

impl Level {
    /// Takes one part of the state past one symbol. Slopes also need the `values` as they were.
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        code: Option<usize>,
        gap: f64,
        state: &mut [f64],
        values: Option<&[f64]>,
        features: &mut [f64],
    ) {
        let len = self.len;
        let (own, later) = state[self.start..].split_at_mut(len);
        let run = |start: Option<usize>| Some(start? + code? * len);
        let features = run(self.features).map(|start| &mut features[start..][..len]);
        let longer = run(self.longer).map(|start| &mut later[start - self.start - len..][..len]);
        // The empty subsequence skips nothing.
        let (gap, values) = if self.start == 0 {
            (1.0, None)
        } else {
            (gap, values)
        };
        let values = values.map(|values| &values[self.start..][..len]);
        // A loop for each case has no branch in it.
        match (features, longer) {
            (Some(features), Some(longer)) => {
                add_and_decay(simd, own, [features, longer], gap, values)
            }
            (Some(only), None) | (None, Some(only)) => {
                add_and_decay(simd, own, [only], gap, values)
            }
            (None, None) => add_and_decay(simd, own, [], gap, values),
        }
    }
}

/// Adds `own` to each target, and then decays it.
#[inline(always)]
fn add_and_decay<S: Simd, const TARGETS: usize>(
    simd: S,
    own: &mut [f64],
    mut targets: [&mut [f64]; TARGETS],
    gap: f64,
    values: Option<&[f64]>,
) {
    let (lanes, len) = (S::f64s::LEN, own.len());
    let mut at = 0;
    while at + lanes <= len {
        let old = S::f64s::from_slice(simd, &own[at..at + lanes]);
        for target in &mut targets {
            let cells = &mut target[at..at + lanes];
            (S::f64s::from_slice(simd, cells) + old).store_slice(cells);
        }
        let decayed = match values {
            Some(values) => old.mul_add(gap, S::f64s::from_slice(simd, &values[at..at + lanes])),
            None => old * gap,
        };
        decayed.store_slice(&mut own[at..at + lanes]);
        at += lanes;
    }
    // Bounding the loop keeps the compiler from making vector code of it.
    for at in (at..len).take(lanes - 1) {
        targets.iter_mut().for_each(|target| target[at] += own[at]);
        own[at] = values.map_or(own[at] * gap, |values| own[at] * gap + values[at]);
    }
}

/// Computes the vectors of tame strings, and keeps its buffers from one to the next.
pub(super) struct Embedder<'a> {
    task: Task<'a>,
    pace: Pace<'a>,
    levels: Vec<Level>,
    spans: Vec<Range<usize>>,
    /// The values of all levels, then their slopes if wanted.
    state: Aligned<f64>,
}

impl<'a> Embedder<'a> {
    pub(super) fn new(task: Task<'a>, symbols: usize) -> Self {
        let spans = spans(task, symbols);
        let mut levels = Vec::with_capacity(task.levels());
        let (mut start, mut len) = (0, 1);
        for length in 1..=task.levels() {
            let channel = task.kernel.weights().iter().position(|w| w.0 == length);
            let features = channel.map(|channel| spans[channel].start);
            // Each level starts on a cache line.
            let next = usize::next_multiple_of(start + len, 8);
            let longer = (length < task.levels()).then_some(next);
            levels.push(Level {
                start,
                len,
                features,
                longer,
            });
            (start, len) = (next, len * symbols);
        }
        Self {
            task,
            pace: Pace::new(task.run),
            levels,
            spans,
            state: Aligned::filled(start * task.parts(), 0.0),
        }
    }

    /// The length of a vector: the features, then their slopes if wanted.
    pub(super) fn len(&self) -> usize {
        self.spans[0].end * self.task.parts()
    }

    /// Adds the features of a string of codes, times [`HALF_UNIT`], to `vector`.
    pub(super) fn embed(&mut self, codes: &[u32], vector: &mut [f64]) -> Result<(), Cancelled> {
        self.state.fill(0.0);
        self.state[0] = HALF_UNIT;
        let level = self.task.run.simd_level().level();
        let mut piece = Aligned::default();
        for (index, codes) in codes.chunks(PIECE).enumerate() {
            if index > 0 {
                piece.reuse(vector.len());
            }
            let sums = if index == 0 {
                &mut *vector
            } else {
                &mut *piece
            };
            dispatch!(level, simd => self.pass(simd, codes, sums))?;
            for (feature, part) in vector.iter_mut().zip(&mut *piece) {
                *feature += std::mem::take(part);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, codes: &[u32], sums: &mut [f64]) -> Result<(), Cancelled> {
        let (gap, parts) = (self.task.gap(), self.task.parts());
        let (state_len, dimension) = (self.state.len() / parts, sums.len() / parts);
        let (values, slopes) = self.state.split_at_mut(state_len);
        let (features, feature_slopes) = sums.split_at_mut(dimension);
        for codes in codes.chunks(FLUSH) {
            for &code in codes {
                let code = (code != UNCODED).then_some(code as usize);
                for level in self.levels.iter().rev() {
                    if parts == 2 {
                        level.advance(simd, code, gap, slopes, Some(values), feature_slopes);
                    }
                    level.advance(simd, code, gap, values, None, features);
                }
                self.pace.step(state_len)?;
            }
            let negligible = HALF_UNIT * power_of_two(NEGLIGIBLE);
            for state in [&mut *values, &mut *slopes] {
                for value in state {
                    *value = if *value < negligible { 0.0 } else { *value };
                }
            }
        }
        Ok(())
    }

    /// The sums of two strings, from their vectors.
    pub(super) fn sums(&self, a: &[f64], b: &[f64]) -> Vec<Wide> {
        let task = self.task;
        let dimension = a.len() / task.parts();
        let mut sums = vec![Wide::ZERO; task.sums_len()];
        for (at, sum) in task.wanted_sums().enumerate() {
            let span = self.spans[at / task.parts()].clone();
            let product = |x: &[f64], y: &[f64]| dot(&x[span.clone()], &y[span.clone()]);
            let scaled = match at % task.parts() {
                0 => product(a, b),
                _ => product(&a[dimension..], b) + product(a, &b[dimension..]),
            };
            sums[sum] = Scale::TAME.unscale(0, scaled);
        }
        sums
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let piece = |(a, b): (&[f64], &[f64])| {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
        let mut sums = [0.0; 8];
        for (a, b) in a.iter().zip(b) {
            (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
        }
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
        sums.into_iter().chain(rest).sum::<f64>()
    };
    a.chunks(8192).zip(b.chunks(8192)).map(piece).sum()
}
