//! First guesses for learning, from the reads' shortest scripts alone.

use std::cmp::Reverse;
use std::ops::Range;

use edit_core::{Operation, Run};
use rustc_hash::FxHashMap;

use super::learn::Sample;
use super::row::{CLASSES, OTHER};
use crate::Error;

/// A confusion seen less often than this is taken for chance.
const LEAST_CONFUSIONS: usize = 3;
/// So is one that is not this many times as frequent as its symbol would make it.
const LEAST_LIFT: usize = 3;
/// With fewer edits than this, classes would be noise.
const LEAST_EDITS: usize = 3_000;
const POWER_STEPS: usize = 20;

/// For each of `size` symbols, those that are most often written in its place.
///
/// A symbol that is written often only because it is common is left out. Were it given a rank, it
/// would be cheap to explain away wherever it stands. But if a few symbols make up nearly all the
/// text, they all have ranks.
pub(super) fn confusions(samples: &[Sample<'_>], size: usize) -> Vec<Vec<u32>> {
    let mut counts: FxHashMap<(u32, u32), usize> = FxHashMap::default();
    let (mut frequency, mut replaced) = (vec![0; size], vec![0; size]);
    for Sample { copies, ids } in samples {
        let id = |symbol: &u32| ids[*symbol as usize];
        copies
            .median
            .iter()
            .filter_map(id)
            .for_each(|id| frequency[id as usize] += 1);
        for read in &copies.reads {
            for edit in read
                .edits
                .iter()
                .filter(|edit| edit.operation == Operation::Replace)
            {
                if let Some(pair) =
                    id(&copies.median[edit.source]).zip(id(&read.symbols[edit.target]))
                {
                    *counts.entry(pair).or_default() += 1;
                    replaced[pair.0 as usize] += 1;
                }
            }
        }
    }
    let total: usize = frequency.iter().sum();
    let few = 10 * frequency.iter().take(OTHER).sum::<usize>() >= 9 * total;
    let telling = |&((from, to), count): &((u32, u32), usize)| {
        let by_chance = replaced[from as usize] * frequency[to as usize];
        count >= LEAST_CONFUSIONS && (few || count * total >= LEAST_LIFT * by_chance)
    };
    let mut pairs: Vec<_> = counts.into_iter().filter(telling).collect();
    pairs.sort_unstable_by_key(|&(pair, count)| (Reverse(count), pair));
    let common = if few { size.min(OTHER) as u32 } else { 0 };
    let common = (0..size as u32).flat_map(|from| (0..common).map(move |to| (from, to)));
    let mut confusions = vec![Vec::new(); size];
    for (from, to) in pairs.into_iter().map(|(pair, _)| pair).chain(common) {
        let known = &mut confusions[from as usize];
        if from != to && known.len() + 1 < OTHER && !known.contains(&to) {
            known.push(to);
        }
    }
    confusions
}

/// The chance that each read of each sample is in each class, or nothing if there are too few
/// edits to tell.
///
/// Reads are split along the first principal component of their edits in context. Each is measured
/// from the mean of its group, so that the split is between reads, and not between sources.
pub(super) fn classes(
    samples: &[Sample<'_>],
    run: Run<'_>,
) -> Result<Vec<Vec<[f32; CLASSES]>>, Error> {
    let mut numbers = FxHashMap::default();
    let mut frequency: Vec<f32> = Vec::new();
    // The features of all edits, and which of them each read has.
    let (mut features, mut spans) = (Vec::new(), Vec::new());
    for Sample { copies, ids } in samples {
        let code = |string: &[u32], at: usize| {
            let id = string.get(at).and_then(|&symbol| ids[symbol as usize]);
            id.map_or(0, |id| u128::from(id) + 1)
        };
        for read in &copies.reads {
            let start = features.len();
            features.extend(read.edits.iter().map(|edit| {
                let around =
                    (0..3).map(|at| code(&copies.median, (edit.source + at).wrapping_sub(1)));
                let written = match edit.operation {
                    Operation::Delete => 0,
                    other => {
                        2 * code(&read.symbols, edit.target)
                            + u128::from(other == Operation::Insert)
                    }
                };
                let next = numbers.len();
                let key = around.fold(written, |key, code| key << 30 | code);
                let number = *numbers.entry(key).or_insert(next);
                frequency.resize(numbers.len(), 0.0);
                frequency[number] += 1.0;
                number
            }));
            spans.push(start..features.len());
        }
    }
    let mut rest = &spans[..];
    let groups = samples
        .iter()
        .filter_map(|sample| rest.split_off(..sample.copies.reads.len()));
    let groups: Vec<_> = groups.collect();
    if frequency.iter().sum::<f32>() < LEAST_EDITS as f32 {
        return Ok(Vec::new());
    }
    let mut axis: Vec<f32> = (0..frequency.len())
        .map(|feature| (feature as f32).sin())
        .collect();
    let mut scores = Vec::new();
    let project = |reads: &[Range<usize>], axis: &[f32], scores: &mut Vec<f32>| {
        let sum = |read: &Range<usize>| {
            features[read.clone()]
                .iter()
                .map(|&feature| axis[feature])
                .sum::<f32>()
        };
        scores.clear();
        scores.extend(reads.iter().map(sum));
        let edits = reads.iter().map(Range::len).sum::<usize>().max(1);
        let mean = scores.iter().sum::<f32>() / edits as f32;
        for (score, read) in scores.iter_mut().zip(reads) {
            *score = *score / read.len().max(1) as f32 - mean;
        }
    };
    for _ in 0..POWER_STEPS {
        run.check()?;
        let mut next = vec![0.0; axis.len()];
        for reads in &groups {
            project(reads, &axis, &mut scores);
            for (read, score) in reads.iter().zip(&scores) {
                features[read.clone()]
                    .iter()
                    .for_each(|&feature| next[feature] += score);
            }
        }
        // The constant keeps a rare edit from being a component of its own.
        next.iter_mut()
            .zip(&frequency)
            .for_each(|(sum, frequency)| *sum /= frequency + 20.0);
        let largest = next
            .iter()
            .fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        axis = next.iter().map(|value| value / largest).collect();
    }
    let side = |score: f32| {
        if score > 0.0 {
            [0.95, 0.05]
        } else {
            [0.05, 0.95]
        }
    };
    let sides = groups.iter().map(|reads| {
        project(reads, &axis, &mut scores);
        scores.iter().copied().map(side).collect()
    });
    Ok(sides.collect())
}
