//! Strings made ready to be the rows or the columns of a matrix.

use rustc_hash::FxHashMap;
use seq_batch::{Corpus, longest_first};

use super::plan::Plan;
use super::tile::SPAN;
use crate::Algorithm;
use crate::blend::{drift, finish};
use crate::dp::Dp;
use crate::error::Result;
use crate::features::Panels;
use crate::limits::{check_memory, check_strings, fits};
use crate::pair::Pair;
use crate::sparse_dp::{self, Index};
use crate::task::Task;
use crate::trie;
use crate::wide::Wide;

/// Up to this length, the dynamic programme is close to the best for a string against itself.
const SHORT: usize = 128;

/// What the algorithm keeps about the strings.
#[derive(Clone, Debug)]
pub(super) enum Prepared {
    /// Pairs are computed one at a time, and blended in wide arithmetic.
    Pairwise,
    Lanes,
    Panels(Panels),
    Indexes(Vec<Index>),
    /// Each tile is one walk over a trie.
    Trie,
}

#[derive(Clone, Debug)]
pub(super) struct Side {
    /// The distinct strings, longest first.
    pub(super) strings: Corpus,
    /// Where each of the caller's strings is among those.
    pub(super) ranks: Vec<usize>,
    /// The share of progress of the strings before each rank.
    pub(super) progress: Vec<u64>,
    pub(super) prepared: Prepared,
    /// The raw outputs of each string against itself in turn, if they are needed.
    own: Vec<Wide>,
    /// To normalise tame strings: their inverse norms, then their drift in each other output.
    pub(super) norms: Vec<Vec<f64>>,
}

/// A string's share of progress: that of a pair is the product of two.
pub(super) fn progress(plan: &Plan, string: &[u32]) -> u64 {
    match plan.algorithm {
        Algorithm::Features => 1,
        _ => string.len() as u64 + 1,
    }
}

impl Side {
    pub(super) fn new(
        task: Task<'_>,
        plan: &Plan,
        strings: &[&[u32]],
        with_own: bool,
    ) -> Result<Self> {
        check_strings(task, strings)?;
        let mut side = Self::sorted(plan, strings);
        let distinct = &side.strings;
        let is_tame = task.is_tame(distinct.iter().next().map_or(0, <[u32]>::len))
            && task.kernel.blend.is_tame(task.order);
        let in_tile = distinct.iter().take(SPAN).map(<[u32]>::len).sum();
        let mut own = Vec::new();
        side.prepared = match (plan.algorithm, &plan.basis) {
            _ if !is_tame => Prepared::Pairwise,
            (_, Some(basis)) => {
                let panels;
                (panels, own) = Panels::new(task, basis, distinct)?;
                Prepared::Panels(panels)
            }
            (Algorithm::SparseDp, _) => Prepared::Indexes(indexes(task, distinct)?),
            (Algorithm::Dp, _) => Prepared::Lanes,
            (Algorithm::Trie, _) if fits(2.0 * trie::bytes(task, in_tile)) => Prepared::Trie,
            _ => Prepared::Pairwise,
        };
        if with_own {
            let is_unknown = |&rank: &usize| match &side.prepared {
                Prepared::Panels(panels) => panels.has_rare_symbol(rank),
                _ => true,
            };
            let unknown: Vec<usize> = (0..distinct.len()).filter(is_unknown).collect();
            let strings: Vec<&[u32]> = unknown.iter().map(|&rank| &distinct[rank]).collect();
            let (found, len) = (own_outputs(task, &strings, is_tame)?, task.outputs());
            side.own = task.raw(&own);
            side.own.resize(distinct.len() * len, Wide::ZERO);
            for (rank, found) in unknown.into_iter().zip(found.chunks(len)) {
                side.own[rank * len..][..len].copy_from_slice(found);
            }
        }
        if with_own && is_tame {
            let norm = |own: &[Wide], output| match output {
                0 => (Wide::ONE / task.kernel.blend.in_units(own[0]).sqrt()).to_f64(),
                _ => drift(own, output).to_f64(),
            };
            let own = side.own.chunks(task.outputs());
            let norms = |output| own.clone().map(|own| norm(own, output)).collect();
            side.norms = (0..task.outputs()).map(norms).collect();
        }
        Ok(side)
    }

    fn sorted(plan: &Plan, strings: &[&[u32]]) -> Self {
        let mut known = FxHashMap::with_capacity_and_hasher(strings.len(), Default::default());
        let (mut distinct, mut ranks) = (Corpus::default(), vec![0; strings.len()]);
        for index in longest_first(strings) {
            ranks[index] = *known.entry(strings[index]).or_insert_with(|| {
                distinct.push(strings[index].iter().copied());
                distinct.len() - 1
            });
        }
        let mut shares = vec![0; distinct.len() + 1];
        (ranks.iter().zip(strings)).for_each(|(rank, s)| shares[rank + 1] += progress(plan, s));
        (1..shares.len()).for_each(|rank| shares[rank] += shares[rank - 1]);
        Self {
            strings: distinct,
            ranks,
            progress: shares,
            prepared: Prepared::Pairwise,
            own: Vec::new(),
            norms: Vec::new(),
        }
    }

    pub(super) fn own(&self, task: Task<'_>, rank: usize) -> &[Wide] {
        &self.own[rank * task.outputs()..][..task.outputs()]
    }
}

/// The final outputs of a string against itself, from the raw ones.
pub(super) fn diagonal(task: Task<'_>, own: &[Wide]) -> Result<Vec<f64>> {
    if !task.kernel.is_normalized() {
        return finish(task, own, None);
    }
    let mut outputs = vec![0.0; own.len()];
    outputs[0] = f64::from(!own[0].is_zero());
    Ok(outputs)
}

/// The raw outputs of each string against itself, in turn. The strings are sorted by length.
pub(super) fn own_outputs(
    task: Task<'_>,
    strings: &[&[u32]],
    in_matrix: bool,
) -> Result<Vec<Wide>> {
    let in_lanes = |string: &[u32]| match task.kernel.algorithm() {
        Algorithm::Auto => string.len() <= SHORT,
        Algorithm::Dp => true,
        // In a matrix by features, these are the strings with a rare symbol.
        Algorithm::Features => in_matrix,
        _ => false,
    };
    let lanes = task.run.simd_level().lanes::<f64>();
    let (alone, rest) = strings.split_at(strings.partition_point(|s| !in_lanes(s)));
    let batches: Vec<&[&[u32]]> = alone.chunks(1).chain(rest.chunks(lanes)).collect();
    let outputs = task.run.map_with(
        batches,
        || Dp::new(task),
        |dp, batch| {
            let sums = match batch {
                &[string] if !in_lanes(string) => Pair::new(string, string).0.sums(task, false),
                _ => dp.sums(&batch.iter().map(|&s| [s, s]).collect::<Vec<_>>()),
            };
            sums.map(|sums| task.raw(&sums))
        },
    )?;
    Ok(outputs.concat())
}

/// Indexes of runs of strings. No run straddles two tiles.
fn indexes(task: Task<'_>, strings: &Corpus) -> Result<Vec<Index>> {
    let mut runs = Vec::new();
    let mut start = 0;
    let longest = strings.iter().next().map_or(0, <[u32]>::len);
    check_memory(
        Algorithm::SparseDp,
        sparse_dp::bytes(task, strings.ids().len() as f64, longest),
    )?;
    while start < strings.len() {
        let longest = strings[start].len();
        let limit = (start + sparse_dp::index_capacity(task, longest))
            .min((start + 1).next_multiple_of(SPAN))
            .min(strings.len());
        runs.push(start..limit);
        start = limit;
    }
    (task.run).map(runs, |run| Ok(Index::new(run, |rank| &strings[rank])))
}
