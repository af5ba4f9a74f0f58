//! The scorers against the definition: make each edit, and measure the result with the textbook
//! distance.

use edit_core::{CostModel, CostTable, Numbered, Run, Space, Uniform, Unit, oracle};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use seq_batch::SimdLevel;

use super::Searchable;
use super::neighbourhood::{Change, Move, Scored, Scorer, apply};
use super::sweep::Pack;
use super::weighted::ProposalScorer;
use crate::problem::Problem;
use crate::{Error, Method, Options};

/// Costs in eighths that are neither symmetric nor a metric, and sometimes 0.
struct Arbitrary;

impl CostModel<u32> for Arbitrary {
    fn insert(&self, symbol: &u32) -> f64 {
        f64::from(3 + symbol * 5 % 11) / 8.0
    }

    fn delete(&self, symbol: &u32) -> f64 {
        f64::from(symbol * 7 % 13) / 8.0
    }

    fn substitute(&self, from: &u32, to: &u32) -> f64 {
        f64::from(u32::from(from != to) * ((from * 17 + to * 29) % 31)) / 8.0
    }
}

struct Case {
    symbols: Vec<u32>,
    source: Vec<u32>,
    strings: Vec<Vec<u32>>,
    weights: Vec<f64>,
    candidates: [Vec<u32>; 2],
}

impl Case {
    /// Noisy copies of one source, of which a few are cut short or are unrelated.
    fn new(seed: u64, length: usize, alphabet_size: u32, count: usize) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let source: Vec<u32> = (0..length)
            .map(|_| rng.random_range(0..alphabet_size))
            .collect();
        let mut copy = |noise: f64| {
            let mut string = Vec::new();
            for &symbol in &source {
                let other = rng.random_range(0..alphabet_size);
                match rng.random_bool(noise).then(|| rng.random_range(0..3)) {
                    None => string.push(symbol),
                    Some(0) => string.push(other),
                    Some(1) => string.extend([other, symbol]),
                    Some(_) => {}
                }
            }
            string
        };
        let mut strings: Vec<_> = (0..count)
            .map(|index| copy(if index % 5 == 4 { 1.0 } else { 0.15 }))
            .collect();
        for string in strings.iter_mut().skip(2).step_by(6) {
            string.drain(..(string.len() * (seed as usize % 4)) / 3);
        }
        strings[0].resize(length, 0);
        let candidates = [copy(0.1), copy(0.6)];
        let weights = (0..count)
            .map(|index| 1.0 + (index % 3) as f64 / 2.0)
            .collect();
        Self {
            symbols: (0..alphabet_size).collect(),
            source,
            strings,
            weights,
            candidates,
        }
    }

    fn problem<'a>(
        &'a self,
        space: &'a Numbered<'a>,
        level: SimdLevel,
    ) -> Problem<'a, Numbered<'a>> {
        let strings = self.strings.iter().map(Vec::as_slice).collect();
        Problem::new(
            space,
            strings,
            Some(&self.weights),
            0,
            Run::new().simd(level),
        )
        .unwrap()
    }

    fn sod(&self, candidate: &[u32], costs: &dyn CostModel<u32>) -> f64 {
        let distances = self
            .strings
            .iter()
            .map(|string| oracle::distance(candidate, string, costs));
        distances
            .zip(&self.weights)
            .map(|(distance, weight)| distance * weight)
            .sum()
    }

    /// The true delta of every symbol at every slot, and of every deletion, from whole tables.
    fn deltas(&self, candidate: &[u32], costs: &dyn CostModel<u32>) -> Vec<(Vec<f64>, f64)> {
        let n = candidate.len();
        let reversed = |string: &[u32]| string.iter().rev().copied().collect::<Vec<_>>();
        let mut deltas = vec![(vec![0.0; self.symbols.len()], 0.0); 2 * n + 1];
        for (string, weight) in self.strings.iter().zip(&self.weights) {
            let m = string.len();
            let forward = oracle::matrix(candidate, string, costs);
            let backward = oracle::matrix(&reversed(candidate), &reversed(string), costs);
            for (slot, (by_symbol, deletion)) in deltas.iter_mut().enumerate() {
                let through = |j: usize, k: usize| {
                    forward[[slot / 2, j]] + backward[[n - slot.div_ceil(2), m - k]]
                        - forward[[n, m]]
                };
                let skipping = (0..=m).map(|j| through(j, j)).fold(f64::INFINITY, f64::min);
                let mut joining = vec![f64::INFINITY; self.symbols.len()];
                for (j, &symbol) in string.iter().enumerate() {
                    joining[symbol as usize] = through(j, j + 1).min(joining[symbol as usize]);
                }
                *deletion += weight * skipping;
                for (new, delta) in self.symbols.iter().zip(by_symbol) {
                    let joined = self
                        .symbols
                        .iter()
                        .zip(&joining)
                        .map(|(old, cost)| cost + costs.substitute(new, old));
                    *delta += weight * joined.fold(skipping + costs.delete(new), f64::min);
                }
            }
        }
        deltas
    }
}

/// Holds a scorer to the true deltas: to equal the best of each kind if `exact`, and otherwise
/// never to promise too much.
fn check(case: &Case, costs: &dyn CostModel<u32>, exact: bool) {
    let space = Numbered::new(&case.symbols, costs).unwrap();
    let truths = case
        .candidates
        .each_ref()
        .map(|candidate| (case.sod(candidate, costs), case.deltas(candidate, costs)));
    for level in SimdLevel::available() {
        let problem = case.problem(&space, level);
        let mut scorer: Box<dyn Scorer<u32>> = if exact {
            Numbered::scorer(&problem, true)
        } else {
            Box::new(ProposalScorer::new(&problem, true))
        };
        for (candidate, (sod, deltas)) in case.candidates.iter().zip(&truths) {
            let scored = Scored::new(&mut *scorer, candidate.clone(), 1).unwrap();
            assert_eq!(scored.cost, *sod, "{level:?}");
            assert!(!exact || scored.moves.len() == 3 * candidate.len() + 1);
            for step in &scored.moves {
                let (by_symbol, deletion) = &deltas[step.slot()];
                let (truth, best) = match step.change {
                    Change::Delete => (*deletion, *deletion),
                    Change::Insert(symbol) | Change::Replace(symbol) => {
                        let others = (0..).zip(by_symbol).filter(|(other, _)| {
                            !step.keeps_length() || *other != candidate[step.position]
                        });
                        (
                            by_symbol[symbol as usize],
                            others.fold(f64::INFINITY, |least, (_, &delta)| least.min(delta)),
                        )
                    }
                };
                assert!(step.delta >= truth, "{level:?} {step:?} {truth}");
                assert!(!exact || step.delta == best, "{level:?} {step:?} {best}");
            }
        }
    }
}

const LENGTHS: [usize; 11] = [0, 1, 2, 9, 62, 63, 64, 65, 127, 128, 270];

#[test]
fn the_tables_agree_with_making_the_edit() {
    let case = Case::new(1, 12, 4, 5);
    let candidate = &case.candidates[1];
    let before = case.sod(candidate, &Arbitrary);
    for (slot, (by_symbol, deletion)) in case.deltas(candidate, &Arbitrary).into_iter().enumerate()
    {
        let made = |change| {
            let step = Move {
                position: slot / 2,
                change,
                delta: 0.0,
            };
            case.sod(&apply(candidate, &mut [&step]), &Arbitrary) - before
        };
        for (symbol, delta) in (0..).zip(by_symbol) {
            assert_eq!(
                delta,
                made(if slot % 2 == 0 {
                    Change::Insert(symbol)
                } else {
                    Change::Replace(symbol)
                })
            );
        }
        assert!(slot % 2 == 0 || deletion == made(Change::Delete));
    }
}

#[test]
fn unit_scores_are_exact() {
    for (seed, length) in (0..).zip(LENGTHS) {
        for (alphabet_size, count) in [(2, 8), (5, 17), (21, 3)] {
            check(
                &Case::new(seed + count as u64, length, alphabet_size, count),
                &Unit,
                true,
            );
        }
    }
    check(
        &Case::new(3, 30, 4, 9),
        &Uniform::new(0.25, 0.25, 0.25).unwrap(),
        true,
    );
}

#[test]
fn unit_scores_are_exact_on_a_large_alphabet() {
    for (seed, length, alphabet_size) in [
        (0, 0, 65),
        (1, 20, 127),
        (2, 25, 128),
        (4, 66, 70),
        (8, 130, 66),
    ] {
        check(&Case::new(seed, length, alphabet_size, 9), &Unit, true);
    }
}

#[test]
fn weighted_scores_are_exact() {
    let models: [&dyn CostModel<u32>; 3] = [
        &Arbitrary,
        &Uniform::new(2.0, 1.0, 2.5).unwrap(),
        &Uniform::new(0.0, 0.0, 1.0).unwrap(),
    ];
    for (seed, length) in (0..).zip(LENGTHS) {
        for (costs, count) in models.into_iter().zip([9, 8, 2]) {
            check(
                &Case::new(seed + count as u64, length, 6, count),
                costs,
                true,
            );
        }
    }
}

#[test]
fn proposals_never_promise_too_much() {
    for (seed, length) in (0..).zip(LENGTHS) {
        check(&Case::new(seed, length, 7, 10), &Arbitrary, false);
        check(&Case::new(seed, length, 3, 4), &Unit, false);
    }
}

#[test]
fn the_search_ends_where_no_edit_helps() {
    let models: [&dyn CostModel<u32>; 2] = [&Unit, &Arbitrary];
    for (seed, costs) in (0..12).zip(models.into_iter().cycle()) {
        let case = Case::new(seed, 5 + 6 * seed as usize, 5, 3 + seed as usize);
        let space = Numbered::new(&case.symbols, costs).unwrap();
        let (found, sod) =
            super::median(&case.problem(&space, SimdLevel::default()), None).unwrap();
        assert_eq!(sod, case.sod(&found, space.costs()));
        for (by_symbol, deletion) in case.deltas(&found, costs) {
            assert!(by_symbol.iter().all(|&delta| delta >= 0.0) && deletion >= 0.0);
        }
    }
}

#[test]
fn the_swarm_ends_where_no_edit_helps_at_every_level() {
    let halves = Uniform::new(0.5, 0.5, 0.5).unwrap();
    let mut searched = 0;
    for seed in 0..300 {
        let length = [0, 1, 2, 5, 9, 13, 14, 15, 16, 27, 30, 31][seed % 12];
        let count = (3 + seed / 12 % 6).min(120 / length.max(1));
        let case = Case::new(seed as u64, length, [1, 2, 4, 26, 100][seed % 5], count);
        let space = Numbered::new(&case.symbols, &halves).unwrap();
        let search = |level| Numbered::search_small(&case.problem(&space, level));
        let Some(found) = search(SimdLevel::default()) else {
            continue;
        };
        searched += 1;
        let (string, sod) = found.as_ref().unwrap();
        assert_eq!(*sod, case.sod(string, &halves));
        assert!(
            case.strings
                .iter()
                .all(|input| *sod <= case.sod(input, &halves))
        );
        for (by_symbol, deletion) in case.deltas(string, &halves) {
            assert!(by_symbol.iter().all(|&delta| delta >= 0.0) && deletion >= 0.0);
        }
        for level in SimdLevel::available() {
            assert_eq!(search(level).as_ref(), Some(&found));
        }
    }
    assert!(searched > 200);
}

#[test]
fn windows_improve_on_their_guide_and_the_search_finishes_their_work() {
    let models: [&dyn CostModel<u32>; 2] = [&Unit, &Arbitrary];
    for (seed, costs) in (0..4).zip(models.into_iter().cycle()) {
        let case = Case::new(seed, 650, 4, 3 + seed as usize / 2);
        let space = Numbered::new(&case.symbols, costs).unwrap();
        let mut problem = case.problem(&space, SimdLevel::default());
        let guide = &case.strings[0];
        let (joined, bound) = Numbered::by_windows(&problem, guide).unwrap().unwrap();
        assert!(case.sod(&joined, costs) <= bound && bound < case.sod(guide, costs));

        let (found, sod) = super::from_input(&problem, guide, None, None).unwrap();
        assert_eq!(sod, case.sod(&found, costs));
        for (by_symbol, deletion) in case.deltas(&found, costs) {
            assert!(by_symbol.iter().all(|&delta| delta >= 0.0) && deletion >= 0.0);
        }
        problem.run = Run::new().threads(1);
        assert_eq!(
            super::from_input(&problem, guide, None, None),
            Ok((found, sod))
        );
    }
}

#[test]
fn a_majority_settles_it_only_under_a_metric() {
    let (strings, weights) = (["a", "b", "c"], Some(&[2.0, 1.0, 1.0][..]));
    let found = Options::new().median(&strings, weights).unwrap();
    assert_eq!((found.value.as_str(), found.sod), ("a", 2.0));
    let mut table = CostTable::default();
    for to in ['a', 'b', 'c'] {
        table.set_substitution('?', to, 0.25).unwrap();
    }
    let found = Options::new().costs(&table).median(&strings, weights);
    assert_eq!(found.unwrap().value, "?");
}

#[test]
fn a_fixed_length_is_met_and_no_replacement_helps() {
    let models: [&dyn CostModel<u32>; 2] = [&Unit, &Arbitrary];
    for (seed, costs) in (0..4).zip(models.into_iter().cycle()) {
        let case = Case::new(seed, 30, 4, 7);
        for length in [0, 1, 27, 30, 34, 90] {
            let options = Options::new().costs(costs).length(length);
            let found = options.median(&case.strings, Some(&case.weights)).unwrap();
            assert_eq!(found.value.len(), length);
            assert_eq!(found.sod, case.sod(&found.value, costs));
            let deltas = case.deltas(&found.value, costs);
            let mut replacements = deltas.iter().skip(1).step_by(2).flat_map(|slot| &slot.0);
            assert!(replacements.all(|&delta| delta >= 0.0));
        }
    }
}

#[test]
fn a_median_may_use_symbols_that_only_the_table_names() {
    let mut table = CostTable::default();
    for to in ['a', 'b', 'c'] {
        table.set_substitution('?', to, 0.25).unwrap();
    }
    table.set_substitution('x', 'y', 0.1).unwrap();
    table.set_deletion('-', 0.1).unwrap();
    let found = Options::new().costs(&table).length(2);
    let found = found.median(&["a", "b", "c"], None).unwrap();
    assert!(["?-", "-?"].contains(&&*found.value), "{found:?}");
}

#[test]
fn a_fixed_length_restores_what_most_strings_lost() {
    let strings = ["stringise", "stringise", "stringwise"];
    let found = Options::new().length(10).median(&strings, None).unwrap();
    assert_eq!((found.value.as_str(), found.sod), ("stringwise", 2.0));
}

#[test]
fn impossible_lengths_and_sums_are_refused() {
    let refused = |length, strings: &[&str], weights| {
        Options::new()
            .length(length)
            .median(strings, weights)
            .unwrap_err()
    };
    assert!(matches!(
        refused(Some(usize::MAX), &["ab"], None),
        Error::Limit(_)
    ));
    assert!(matches!(
        refused(Some(3), &["", ""], None),
        Error::BadOption(_)
    ));
    assert_eq!(
        refused(None, &["a", "b"], Some(&[f64::MAX; 2])),
        Error::Overflow
    );
    assert_eq!(
        refused(None, &["aaaa", "bbbb"], Some(&[f64::MAX / 3.0; 2])),
        Error::Overflow
    );
}

#[test]
fn a_fragment_is_not_packed_with_long_strings() {
    let sizes = |lengths: [usize; 4]| {
        let strings = lengths.map(|length| &[0_u32; 1000][..length]);
        let packs = Pack::all(&strings, &[1.0; 4]);
        Vec::from_iter(packs.iter().map(|pack| pack.strings.len()))
    };
    assert_eq!(sizes([990, 0, 1000, 30]), [2, 2]);
    assert_eq!(sizes([99, 0, 100, 30]), [4]);
}

#[test]
fn threads_and_simd_levels_change_nothing() {
    let models: [(&dyn CostModel<u32>, u32, usize); 3] =
        [(&Unit, 4, 700), (&Unit, 90, 700), (&Arbitrary, 4, 100)];
    for (costs, alphabet_size, count) in models {
        let case = Case::new(4, 200, alphabet_size, count);
        let weights: Vec<f64> = case.weights.iter().map(|weight| weight / 7.0).collect();
        let space = Numbered::new(&case.symbols, costs).unwrap();
        let found = |run| {
            let problem = Problem {
                weights: weights.clone(),
                run,
                ..case.problem(&space, SimdLevel::default())
            };
            super::improve(&problem, case.candidates[0].clone(), None).unwrap()
        };
        let expected = found(Run::new().threads(1));
        for level in SimdLevel::available() {
            assert_eq!(found(Run::new().threads(2).simd(level)), expected);
        }
    }
}

#[test]
fn a_sod_in_tenths_gathers_no_rounding() {
    let tenths = Uniform::new(0.1, 0.3, 0.2).unwrap();
    let whole = Uniform::new(1.0, 3.0, 2.0).unwrap();
    for (length, count) in [(400, 3), (8, 1500)] {
        let case = Case::new(0, length, 20, count);
        let found = Options::new().costs(&tenths).median(&case.strings, None);
        let found = found.unwrap();
        let sod = Options::new()
            .costs(&whole)
            .sod(&found.value, &case.strings, None);
        let expected = sod.unwrap() / 10.0;
        assert!((found.sod - expected).abs() <= f64::EPSILON * expected);
    }
}

#[test]
fn a_large_set_starts_from_a_sample_and_reports_the_whole_sod() {
    let case = Case::new(0, 30, 20, 1500);
    let found = Options::new()
        .median(&case.strings, Some(&case.weights))
        .unwrap();
    assert_eq!(found.sod, case.sod(&found.value, &Unit));
    let set = Options::new()
        .method(Method::Set)
        .median(&case.strings, Some(&case.weights));
    assert!(found.sod <= set.unwrap().sod);
}

#[test]
fn proposals_recover_a_source_over_a_large_alphabet() {
    let case = Case::new(0, 150, 3000, 12);
    let costs = Uniform::new(1.5, 1.5, 2.0).unwrap();
    let found = Options::new()
        .costs(&costs)
        .median(&case.strings, Some(&case.weights))
        .unwrap();
    assert_eq!(found.sod, case.sod(&found.value, &costs));
    assert!(found.sod <= case.sod(&case.source, &costs));
}
