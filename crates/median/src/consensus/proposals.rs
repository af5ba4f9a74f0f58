//! Which changes are worth scoring: those that enough reads ask for.

use std::cmp::Reverse;

use fearless_simd::{Level, dispatch, f32x4, prelude::*};

use super::band::NOTHING;
use super::posterior::Ballot;
use super::splice::Splice;
use crate::search::Change;

/// The share of the reads that must ask for a change.
const SUPPORT: f32 = 0.15;
/// In groups of more than `FEW` copies that err so often that noise alone gives such support, most
/// changes need up to twice as much.
const FEW: f32 = 6.0;
const NOISE_MARGIN: f32 = 1.75;
/// Above this many edits a symbol, the votes for a lost symbol scatter over the places nearby. An
/// insertion then needs ever less support, down to this share of the usual.
const SCATTERING_RATE: f32 = 0.2;
const LEAST_LOST: f32 = 0.3;
/// Over more symbols than this, noise spreads its votes ever more thinly.
const FEW_SYMBOLS: usize = 5;
/// How many times that support it takes to try two edits side by side, and to try doubling or
/// dropping two symbols, for which every insertion or deletion nearby counts.
const SIDE_BY_SIDE: f32 = 1.5;
const DOUBLING: f32 = 3.0;
const DROPPING: f32 = 6.0;
/// How many insertions, deletions and runs are tried beyond the number that a length needs.
const SPARE: usize = 2;
/// How many symbols are counted for one kind of edit at one position.
const SYMBOLS: usize = 4;

/// Weights for the symbols that are asked for most. A newcomer wears down the lightest.
#[derive(Clone, Copy)]
struct Tally {
    symbols: [u32; SYMBOLS],
    weights: [f32; SYMBOLS],
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            symbols: std::array::from_fn(|symbol| symbol as u32),
            weights: [0.0; SYMBOLS],
        }
    }
}

impl Tally {
    #[inline]
    fn add(&mut self, symbol: u32, weight: f32) {
        // Which symbol it is cannot be predicted, so that is no branch.
        let same = self.symbols.map(|known| known == symbol);
        for (sum, same) in self.weights.iter_mut().zip(same) {
            *sum += f32::from(same) * weight;
        }
        if same == [false; SYMBOLS] {
            let lightest =
                (0..SYMBOLS).min_by(|&a, &b| self.weights[a].total_cmp(&self.weights[b]));
            if let Some(index) = lightest.filter(|&index| self.weights[index] < weight) {
                (self.symbols[index], self.weights[index]) = (symbol, weight);
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Site {
    /// Where the run of equal symbols that holds this position starts.
    run_start: usize,
    replace: Tally,
    insert: Tally,
    delete: f32,
    /// The inserted and the deleted symbols here, wherever their votes went.
    gaps: [f32; 2],
}

/// The expected number of reads that differ from a candidate by each edit.
///
/// All insertions or deletions that give the same string are counted as the leftmost.
pub(super) struct Votes<'a> {
    source: &'a [u32],
    sites: Vec<Site>,
    /// The weight that it takes to lengthen a run, and to make any other change.
    enough: f32,
    clear: f32,
    /// The share of those that an insertion takes.
    lost: f32,
}

impl<'a> Votes<'a> {
    /// For reads that weigh `total`, with `edit_rate` edits a symbol, over `symbols` symbols.
    pub fn new(source: &'a [u32], total: f64, edit_rate: f32, symbols: usize) -> Self {
        let mut sites = vec![Site::default(); source.len() + 1];
        sites[source.len()].run_start = source.len();
        let mut run_start = 0;
        for position in 1..source.len() {
            let in_run = source[position] == source[position - 1];
            run_start = std::hint::select_unpredictable(in_run, run_start, position);
            sites[position].run_start = run_start;
        }
        let enough = SUPPORT * total as f32;
        let spread = FEW_SYMBOLS as f32 / symbols.max(FEW_SYMBOLS) as f32;
        let noise = NOISE_MARGIN * spread * edit_rate * (total as f32 - FEW);
        Self {
            source,
            sites,
            enough,
            clear: noise.clamp(enough, 2.0 * enough),
            lost: (SCATTERING_RATE / edit_rate).powi(2).clamp(LEAST_LOST, 1.0),
        }
    }

    pub fn add(&mut self, ballot: &Ballot) {
        let Self { source, sites, .. } = self;
        for (position, weight) in ballot.deletions[..source.len()].iter().enumerate() {
            sites[position].gaps[1] += weight;
            let leftmost = sites[position].run_start;
            sites[leftmost].delete += weight;
        }
        for vote in &ballot.others {
            let (position, weight) = (vote.position as usize, vote.weight);
            match vote.change {
                Change::Insert(symbol) if symbol != NOTHING => {
                    sites[position].gaps[0] += weight;
                    let extends = position > 0 && source[position - 1] == symbol;
                    let leftmost = if extends {
                        sites[position - 1].run_start
                    } else {
                        position
                    };
                    sites[leftmost].insert.add(symbol, weight);
                }
                Change::Replace(symbol) if symbol != NOTHING && position < source.len() => {
                    sites[position].replace.add(symbol, weight);
                }
                _ => {}
            }
        }
    }

    /// The single edits whose weights lie in `weights`.
    fn edits(&self, weights: std::ops::Range<f32>) -> Vec<(Splice, f32)> {
        let mut edits = Vec::with_capacity(self.sites.len() / 2);
        dispatch!(Level::baseline(), simd => for (position, site) in self.sites.iter().enumerate() {
            // Which weights are in range cannot be predicted, so that is no branch.
            let wanted = |weight: f32| (weight >= weights.start) & (weight < weights.end);
            let mut bits = u32::from(wanted(site.delete)) << (2 * SYMBOLS);
            for (kind, tally) in [&site.replace, &site.insert].into_iter().enumerate() {
                let all = f32x4::load_array_ref(simd, &tally.weights);
                let wanted = all.simd_ge(weights.start) & all.simd_lt(weights.end);
                bits |= (wanted.to_bitmask() as u32) << (kind * SYMBOLS);
            }
            while bits != 0 {
                let bit = bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let index = bit % SYMBOLS;
                let (change, weight) = match bit / SYMBOLS {
                    0 => (Change::Replace(site.replace.symbols[index]), site.replace.weights[index]),
                    1 => (Change::Insert(site.insert.symbols[index]), site.insert.weights[index]),
                    _ => (Change::Delete, site.delete),
                };
                edits.push((Splice::new(position, change), weight));
            }
        });
        edits
    }

    /// The changes that enough reads ask for. No two give the same string.
    pub fn supported(&self) -> Vec<Splice> {
        let mut edits = self.edits(self.lost * self.enough..f32::INFINITY);
        edits.retain(|(splice, weight)| {
            let lengthens_run =
                splice.removed == 0 && splice.added[0].as_ref() == self.source.get(splice.start);
            let usual = if lengthens_run {
                self.enough
            } else {
                self.clear
            };
            *weight >= usual * if splice.removed == 0 { self.lost } else { 1.0 }
        });
        let mut splices = Vec::with_capacity(2 * edits.len());
        splices.extend(edits.iter().map(|(splice, _)| *splice));
        self.add_repeats(&mut splices);
        // Two edits side by side may gain where each alone loses.
        let strong = edits
            .iter()
            .filter(|(_, weight)| *weight >= SIDE_BY_SIDE * self.clear);
        let strong: Vec<_> = strong.map(|(splice, _)| splice).collect();
        for first in &strong {
            let end = first.start + first.removed;
            let later = &strong[strong.partition_point(|second| second.start < end)..];
            let next = later
                .iter()
                .take_while(|second| second.start == end)
                .filter(|second| *second != first);
            splices.extend(next.filter_map(|second| first.then(second, self.source)));
        }
        splices.sort_by_cached_key(Splice::key);
        splices.dedup();
        splices
    }

    /// Doubles or drops two symbols. In a repeat such as `GAGAGA`, one edit alone is no gain.
    fn add_repeats(&self, splices: &mut Vec<Splice>) {
        let source = self.source;
        // The gaps from each start to the end of the repeat that it starts, summed from the right.
        let mut later = [0.0; 2];
        for start in (0..source.len().saturating_sub(1)).rev() {
            let gaps = |offset: usize| self.sites[start + offset].gaps;
            let goes_on = source.get(start + 2) == Some(&source[start]);
            let pair = [0, 1].map(|kind| gaps(1)[kind] + gaps(2)[kind]);
            let rest = std::hint::select_unpredictable(goes_on, later, pair);
            later = [0, 1].map(|kind| gaps(0)[kind] + rest[kind]);
            let [inserted, deleted] = later;
            let is_asked = (inserted >= DOUBLING * self.clear) | (deleted >= DROPPING * self.clear);
            if !is_asked || start > 0 && source[start - 1] == source[start + 1] {
                continue;
            }
            let doubling = Splice {
                added: [Some(source[start]), Some(source[start + 1])],
                removed: 0,
                ..Splice::new(start, Change::Delete)
            };
            if inserted >= DOUBLING * self.clear {
                splices.push(doubling);
            }
            if deleted >= DROPPING * self.clear {
                splices.push(Splice {
                    removed: 2,
                    ..Splice::new(start, Change::Delete)
                });
            }
        }
    }

    /// The lengths and starts of so many of the longest runs; of equals, the first.
    fn longest_runs(&self, count: usize) -> Vec<(Reverse<usize>, usize)> {
        let (mut runs, mut least) = (Vec::with_capacity(count + 1), 0);
        for (end, sites) in (1..).zip(self.sites.windows(2)) {
            let start = sites[0].run_start;
            if end - start > least && sites[1].run_start == end {
                let run = (Reverse(end - start), start);
                runs.insert(runs.partition_point(|other| *other < run), run);
                runs.truncate(count);
                least = runs.get(count - 1).map_or(0, |last| last.0.0);
            }
        }
        runs
    }

    /// More insertions (1) or deletions (-1), as `signs` says, for when the length must grow by
    /// `growth` or be kept. `known` is in the order of its keys.
    pub fn spare(&self, signs: &[isize], growth: isize, known: &[Splice]) -> Vec<Splice> {
        let mut weak = self.edits(0.1 * self.enough..self.clear);
        let is_new = |splice: &Splice| {
            known
                .binary_search_by_key(&splice.key(), Splice::key)
                .is_err()
        };
        weak.retain(|(splice, _)| signs.contains(&splice.growth()));
        weak.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Every read may have got the length of a long run wrong, so these need no votes.
        let runs = self.longest_runs(SPARE + growth.unsigned_abs());
        let mut splices = Vec::with_capacity(weak.len() + 2 * runs.len());
        for &sign in signs {
            let count = SPARE + (sign * growth).max(0) as usize;
            let voted = weak.iter().map(|(splice, _)| *splice);
            splices.extend(
                voted
                    .filter(|splice| splice.growth() == sign && is_new(splice))
                    .take(count),
            );
            if sign > 0 || growth < 0 {
                splices.extend(runs.iter().take(count).map(|&(_, start)| {
                    Splice::new(
                        start,
                        if sign > 0 {
                            Change::Insert(self.source[start])
                        } else {
                            Change::Delete
                        },
                    )
                }));
            }
        }
        if self.source.is_empty() && growth > 0 {
            splices.push(Splice::new(0, Change::Insert(0)));
        }
        splices.sort_unstable_by_key(Splice::key);
        splices.dedup();
        splices.retain(is_new);
        splices
    }
}
