//! The vector kernel against the textbook likelihood, and sets of splices against enumeration.

use std::collections::HashMap;

use approx::assert_abs_diff_eq;
use edit_core::Run;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use seq_batch::{Corpus, SimdLevel};

use super::batch::Workspace;
use super::channel::{Channel, Context, EDGE, View, Window};
use super::copies::{Copies, Read};
use super::layers::Layer;
use super::likelihood::{Likelihood, noise};
use super::row::{
    CLASSES, DELETE, INSERT, KEEP, OTHER, OUTCOMES, REPLACE, STATE_AFTER, STATES, action, combine,
    insertion, replacement,
};
use super::splice::{Choices, Splice};
use super::tracks::{TRACKS, Tracks};
use crate::search::Change;

type Rng = Xoshiro256PlusPlus;

/// The probability that `source` gives `read`, over the whole table, one cell at a time.
fn textbook(
    view: &View<'_>,
    source: &[u32],
    read: &[u32],
    classes: [f32; CLASSES],
    noise: f32,
) -> f64 {
    let mut table = vec![vec![[0.0; STATES]; read.len() + 1]; source.len() + 2];
    table[0][0][STATE_AFTER[KEEP]] = 1.0;
    for i in 0..=source.len() {
        let mut rows = Vec::new();
        view.add_rows(SimdLevel::default().level(), source, i..i + 1, &mut rows);
        let row = rows[0];
        let mixed = |outcome: usize| -> f64 {
            (0..CLASSES)
                .map(|class| f64::from(classes[class] * row.chances[class][outcome]))
                .sum()
        };
        let odds = |state, what| match state == STATE_AFTER[KEEP] && what != KEEP {
            true => mixed(action(state, what)) * f64::from(noise),
            false => mixed(action(state, what)),
        };
        for j in 0..=read.len() {
            for state in 0..STATES {
                let total: f64 = [KEEP, REPLACE, INSERT, DELETE]
                    .map(|what| odds(state, what))
                    .iter()
                    .sum();
                let here = table[i][j][state] / total;
                table[i + 1][j][STATE_AFTER[DELETE]] += here * odds(state, DELETE);
                let Some(symbol) = read.get(j) else { continue };
                let rank = row
                    .ranked
                    .iter()
                    .position(|ranked| ranked == symbol)
                    .unwrap_or(OTHER);
                table[i][j + 1][STATE_AFTER[INSERT]] +=
                    here * odds(state, INSERT) * mixed(insertion(rank));
                match rank {
                    0 => table[i + 1][j + 1][STATE_AFTER[KEEP]] += here * odds(state, KEEP),
                    _ => {
                        table[i + 1][j + 1][STATE_AFTER[REPLACE]] +=
                            here * odds(state, REPLACE) * mixed(replacement(rank));
                    }
                }
            }
        }
    }
    table[source.len() + 1][read.len()][STATE_AFTER[DELETE]]
}

/// Minus the logarithm of the probability of `source`, by the textbook.
fn cost(copies: &Copies, view: &View<'_>, source: &[u32]) -> f64 {
    let logs = copies.reads.iter().map(|read| {
        let noise = noise(read, copies, view.channel);
        read.weight * textbook(view, source, &read.symbols, view.channel.shares, noise).ln()
    });
    source.len() as f64 * view.symbol_cost() - logs.sum::<f64>()
}

/// A channel whose every rate depends on the class and on the symbols far to both sides.
fn channel(rng: &mut Rng, size: u32) -> Channel {
    let confusions = (0..size).map(|id| (1..size.min(4)).map(|step| (id + step) % size).collect());
    let mut channel = Channel::plain(confusions.collect(), 0.06);
    channel.shares = [0.3, 0.7];
    for (before, after) in [(0, 0), (3, 0), (0, 3)] {
        let window = Window { before, after };
        let mut entry = |_| {
            let code = |_| Some(rng.random_range(0..=size.min(4) as u8)).filter(|&code| code > 0);
            let context = Context::from_le_bytes(
                std::array::from_fn(code).map(|code| code.map_or(EDGE, |code| code - 1)),
            );
            let factors =
                [[(); OUTCOMES]; CLASSES].map(|class| class.map(|()| rng.random_range(0.6..1.6)));
            (context & window.mask(), factors)
        };
        let factors = (0..600).map(&mut entry).collect();
        channel.layers.push(Layer { window, factors });
    }
    channel
}

fn view(channel: &Channel) -> View<'_> {
    let ids: Vec<_> = (0..channel.confusions.len() as u32).map(Some).collect();
    View::new(channel, &ids)
}

fn string(rng: &mut Rng, size: u32, length: usize) -> Vec<u32> {
    (0..length).map(|_| rng.random_range(0..size)).collect()
}

/// `source` with edits that lie too far apart to leave the band.
fn copy(rng: &mut Rng, size: u32, source: &[u32]) -> Vec<u32> {
    let mut copy = source.to_vec();
    for block in (0..=source.len() / 12).rev() {
        let at = (12 * block + rng.random_range(0..6)).min(copy.len());
        let removed = at..copy.len().min(at + rng.random_range(0..2));
        let count = rng.random_range(0..2);
        copy.splice(removed, string(rng, size, count));
    }
    copy
}

fn copies(rng: &mut Rng, size: u32, length: usize, count: usize) -> Copies {
    let source = string(rng, size, length);
    let corpus: Corpus = (0..count).map(|_| copy(rng, size, &source)).collect();
    Copies::new(&corpus, vec![1.0; count], size as usize, Run::new()).unwrap()
}

fn spliced(source: &[u32], splice: &Splice) -> Vec<u32> {
    let mut edited = source.to_vec();
    edited.splice(
        splice.start..splice.start + splice.removed,
        splice.symbols(),
    );
    edited
}

#[test]
fn the_channel_is_a_distribution_over_reads() {
    let channel = channel(&mut Rng::seed_from_u64(1), 5);
    let view = view(&channel);
    let mut total = 0.0;
    for length in 0..=6 {
        for number in 0..5_u32.pow(length) {
            let read: Vec<u32> = (0..length)
                .map(|digit| number / 5_u32.pow(digit) % 5)
                .collect();
            total += textbook(&view, &[1, 3], &read, [0.4, 0.6], 1.5);
        }
    }
    assert_abs_diff_eq!(total, 1.0, epsilon = 1e-4);
}

#[test]
fn costs_and_splices_match_the_textbook_at_every_level() {
    let rng = &mut Rng::seed_from_u64(2);
    let mut compound = 0;
    let shapes = [
        (0, 3),
        (1, 5),
        (2, 4),
        (7, 15),
        (8, 16),
        (9, 3),
        (20, 17),
        (33, 34),
        (70, 1),
        (70, 4),
    ];
    for ((length, count), size) in shapes.into_iter().zip([4, 2, 9, 4].into_iter().cycle()) {
        let (channel, copies) = (channel(rng, size), copies(rng, size, length, count));
        let view = view(&channel);
        let cost = |source: &[u32]| cost(&copies, &view, source);
        for source in [copies.median.clone(), copy(rng, size, &copies.median)] {
            let (expected, mut deltas) = (cost(&source), Vec::new());
            for level in SimdLevel::available() {
                let space = &mut Workspace::default();
                let mut likelihood = Likelihood::new(
                    &copies,
                    &view,
                    Some(length + 1),
                    space,
                    Run::new().simd(level),
                )
                .unwrap();
                let candidate = likelihood.candidate(&source).unwrap();
                // What the band leaves out.
                let epsilon = 0.01 * count as f64;
                assert_abs_diff_eq!(candidate.cost, expected, epsilon = epsilon);
                for splice in &candidate.splices {
                    let known = deltas.iter().find(|(key, _)| *key == splice.key());
                    let delta = known.map_or_else(
                        || cost(&spliced(&source, splice)) - expected,
                        |known| known.1,
                    );
                    deltas.push((splice.key(), delta));
                    compound += usize::from(splice.as_move().is_none());
                    assert_abs_diff_eq!(splice.delta, delta, epsilon = 5.0 * epsilon);
                }
                let mut results: Vec<_> = candidate
                    .splices
                    .iter()
                    .map(|splice| spliced(&source, splice))
                    .collect();
                results.sort();
                assert!(
                    results.is_sorted_by(|a, b| a < b),
                    "two splices give one string"
                );
            }
        }
    }
    assert!(compound > 0);
}

#[test]
fn tracks_and_kept_scores_match_the_textbook_at_every_level() {
    let rng = &mut Rng::seed_from_u64(6);
    let (mut counts, mut crossing) = ([0; TRACKS + 1], 0);
    for (length, count) in [
        (45, 8),
        (50, 6),
        (64, 5),
        (65, 3),
        (90, 2),
        (100, 3),
        (130, 4),
    ] {
        let (channel, copies) = (channel(rng, 4), copies(rng, 4, length, count));
        let (view, median) = (view(&channel), &copies.median);
        let tracks = Tracks::new(&copies.reads, median);
        counts[tracks.count] += 1;
        let cuts: Vec<_> = tracks.stretches().skip(1).map(|rows| rows.start).collect();
        // The tracks then differ in their strips.
        let mut shifted = median.clone();
        shifted.remove(median.len() - 5);
        shifted.insert(5, median[5]);
        let space = &mut Workspace::default();
        let likelihoods = SimdLevel::available().into_iter().map(|level| {
            let run = Run::new().simd(level);
            let mut likelihood = Likelihood::new(&copies, &view, None, space, run).unwrap();
            [median, &shifted].map(|source| likelihood.candidate(source).unwrap())
        });
        let found: Vec<_> = likelihoods.flatten().collect();
        let mut costs = HashMap::new();
        let mut cost = |source: Vec<u32>| {
            *(costs.entry(source)).or_insert_with_key(|source| cost(&copies, &view, source))
        };
        let epsilon = 0.02 * count as f64;
        for candidate in found {
            let expected = cost(candidate.string.clone());
            assert_abs_diff_eq!(candidate.cost, expected, epsilon = epsilon);
            for splice in &candidate.splices {
                let delta = cost(spliced(&candidate.string, splice)) - expected;
                assert_abs_diff_eq!(splice.delta, delta, epsilon = 3.0 * epsilon);
                crossing += usize::from(cuts.iter().any(|cut| cut.abs_diff(splice.start) <= 3));
            }
        }
    }
    assert!(
        !counts[2..].contains(&0) && crossing > 0,
        "{counts:?} {crossing}"
    );
}

#[test]
fn no_cut_falls_in_a_tandem_repeat() {
    let rng = &mut Rng::seed_from_u64(9);
    for period in 1..=6 {
        let reads = [Read {
            symbols: [].into(),
            weight: 1.0,
            edits: [].into(),
        }];
        let repeat: Vec<u32> = (0..period).cycle().take(80).collect();
        assert_eq!(Tracks::new(&reads, &repeat).count, 1, "{period}");
        assert_eq!(Tracks::new(&reads, &string(rng, 6, 80)).count, TRACKS);
    }
}

#[test]
fn packed_factors_are_the_product_of_the_layers() {
    let rng = &mut Rng::seed_from_u64(7);
    let channel = channel(rng, 6);
    let (view, level) = (view(&channel), SimdLevel::default().level());
    // Over four symbols, most contexts are listed by their digits.
    for source in [string(rng, 4, 300), string(rng, 6, 300)] {
        let mut rows = Vec::new();
        view.add_rows(level, &source, 0..source.len(), &mut rows);
        for (row, context) in rows.iter().zip(view.contexts(&source, 0..source.len())) {
            let mut expected = channel.base;
            for Layer { window, factors } in channel.layers.all() {
                if let Some(factors) = factors.get(&(context & window.mask())) {
                    combine(&mut expected, factors, |chance, factor| chance * factor);
                }
            }
            for (found, expected) in row.chances.iter().zip(&expected) {
                for choice in [0..4, 4..8, 8..12, 12..OUTCOMES] {
                    let total: f32 = expected[choice.clone()].iter().sum();
                    for outcome in choice {
                        // Two of the six symbols share a rank.
                        let shared = [replacement(OTHER), insertion(OTHER)].contains(&outcome);
                        let found = found[outcome] * if shared { 2.0 } else { 1.0 };
                        assert_abs_diff_eq!(
                            found * total / expected[outcome],
                            1.0,
                            epsilon = 0.015
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn counts_account_for_every_symbol_read_and_written() {
    let rng = &mut Rng::seed_from_u64(3);
    for (length, count) in [(40, 19), (90, 3), (70, 5)] {
        check_counts(&channel(rng, 9), &copies(rng, 9, length, count));
    }
}

fn check_counts(channel: &Channel, copies: &Copies) {
    let (view, space) = (view(channel), &mut Workspace::default());
    let written: f64 = copies
        .reads
        .iter()
        .map(|read| read.weight * read.symbols.len() as f64)
        .sum();
    for level in SimdLevel::available() {
        let mut likelihood =
            Likelihood::new(copies, &view, None, space, Run::new().simd(level)).unwrap();
        let counts = likelihood.count(&copies.median, 1.0).unwrap();
        let sum = |outcomes: Vec<usize>| -> f64 {
            let classes = counts.iter().flatten();
            classes
                .flat_map(|class| outcomes.iter().map(|&outcome| f64::from(class[outcome])))
                .sum()
        };
        let taken = |what| sum((0..STATES).map(|state| action(state, what)).collect());
        let read = copies.weight() * counts.len() as f64;
        assert_abs_diff_eq!(
            taken(KEEP) + taken(REPLACE) + taken(DELETE),
            read,
            epsilon = 0.01
        );
        assert_abs_diff_eq!(
            taken(KEEP) + taken(REPLACE) + taken(INSERT),
            written,
            epsilon = 0.01
        );
        assert_abs_diff_eq!(
            taken(REPLACE),
            sum((1..=OTHER).map(replacement).collect()),
            epsilon = 0.01
        );
        assert_abs_diff_eq!(
            taken(INSERT),
            sum((0..=OTHER).map(insertion).collect()),
            epsilon = 0.01
        );
    }
}

#[test]
fn context_is_learned_only_where_it_matters() {
    let rng = &mut Rng::seed_from_u64(5);
    for biased in [false, true] {
        let group = |_| {
            let source = string(rng, 4, 60);
            let copy = |_| {
                let is_weak = |at: usize| biased && source[..=at].ends_with(&[0, 1]);
                let chance = |at| if is_weak(at) { 0.15 } else { 0.03 };
                let read = |at: usize| match rng.random_bool(chance(at)) {
                    true => rng.random_range(0..4),
                    false => source[at],
                };
                (0..source.len()).map(read).collect()
            };
            (0..8).map(copy).collect::<Vec<Vec<u32>>>()
        };
        let groups: Vec<_> = (0..100).map(group).collect();
        let model = super::Options::new().learn(&groups).unwrap();
        assert_eq!(model.channel.layers.all().is_empty(), !biased);
    }
}

#[test]
fn choices_match_enumeration() {
    let rng = &mut Rng::seed_from_u64(4);
    for round in 0..200 {
        let source = string(rng, 3, 12);
        let splice = |_| {
            let change =
                [Change::Insert(0), Change::Replace(1), Change::Delete][rng.random_range(0..3)];
            let splice = Splice::new(rng.random_range(0..12), change);
            Splice {
                delta: rng.random_range(-2.0..4.0),
                ..splice
            }
        };
        let mut splices: Vec<_> = (0..6).map(splice).collect();
        splices.sort_by_key(|splice| splice.start);
        let growth = [None, Some(0), Some(1), Some(-2)][round % 4];
        let subset = |bits: usize| -> Vec<_> {
            (0..6)
                .filter(|index| bits >> index & 1 == 1)
                .map(|index| splices[index])
                .collect()
        };
        let allowed = (0..64).map(subset).filter(|set| {
            set.is_sorted_by(|a, b| a.claim(&source).end <= b.start)
                && growth
                    .is_none_or(|growth| set.iter().map(Splice::growth).sum::<isize>() == growth)
        });
        let sets: Vec<_> = allowed
            .map(|set| (set.iter().map(|splice| splice.delta).sum::<f64>(), set))
            .collect();

        let choices = Choices::new(&source, &splices, growth);
        let best = sets.iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let edited = best.map(|(_, set)| {
            set.iter()
                .rfold(source.clone(), |string, splice| spliced(&string, splice))
        });
        assert_eq!(choices.best().map(|best| best.string), edited);
        if growth.unwrap_or(0) == 0 {
            let mass = |holds: &dyn Fn(&[Splice]) -> bool| -> f64 {
                sets.iter()
                    .filter(|(_, set)| holds(set))
                    .map(|(delta, _)| (-delta / 2.0).exp())
                    .sum()
            };
            let (total, (unchanged, chances)) = (mass(&|_| true), choices.chances(2.0));
            assert_abs_diff_eq!(unchanged, 1.0 / total, epsilon = 1e-6);
            for (splice, chance) in chances {
                assert_abs_diff_eq!(
                    chance,
                    mass(&|set| set.contains(&splice)) / total,
                    epsilon = 1e-6
                );
            }
        }
    }
}

#[test]
fn tracks_follow_candidates_far_from_the_median() {
    let rng = &mut Rng::seed_from_u64(8);
    for round in 0..40 {
        let (size, length) = ([4, 3, 20][round % 3], rng.random_range(40..120));
        let source = string(rng, size, length);
        let mut copy = |_| {
            let mut copy = copy(rng, size, &source);
            let (at, count) = (rng.random_range(0..=copy.len()), rng.random_range(0..9));
            copy.splice(at..copy.len().min(at + round % 7), string(rng, size, count));
            copy
        };
        let group: Vec<_> = (0..1 + round % 8).map(&mut copy).collect();
        let wanted = rng.random_range(length / 2..3 * length / 2);
        let found = (super::Options::new().length(wanted).consensus(&group, None)).unwrap();
        assert_eq!(found.value.len(), wanted);
        assert!((0.0..=1.0).contains(&found.confidence), "{found:?}");
    }
}
