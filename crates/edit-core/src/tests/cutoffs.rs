//! The kernels that rule pairs out early, on pairs that lie just either side of the cutoff.

use std::borrow::Cow;

use rand::RngExt;

use super::{Random, runs, text};
use crate::unit::{Priced, Tariff, pairs};
use crate::{Aligner, Sequence, Symbol, Uniform, oracle};

/// Text that knows its length.
struct Counted(String, usize);

impl Counted {
    fn new(text: String) -> Self {
        let length = text.chars().count();
        Self(text, length)
    }
}

impl Sequence for Counted {
    type Symbol = char;
    type Owned = String;

    fn symbols(&self) -> Cow<'_, [char]> {
        self.0.symbols()
    }

    fn for_each_symbol(&self, visit: impl FnMut(&char)) {
        self.0.for_each_symbol(visit);
    }

    fn as_text(&self) -> Option<&str> {
        Some(&self.0)
    }

    fn known_length(&self) -> Option<usize> {
        Some(self.1)
    }
}

/// A copy with up to `edits` edits, which lie anywhere, at the start or evenly apart.
fn edited(random: &mut Random, source: &[u32], edits: usize, alphabet: u32) -> Vec<u32> {
    let (mut copy, spacing) = (
        source.to_vec(),
        random.pick(&[None, None, Some(0), Some(3), Some(7)]),
    );
    let kinds = random.pick(&[&[0, 1, 2][..], &[0, 1, 2], &[0], &[1], &[2]]);
    for edit in (0..edits).rev() {
        let anywhere = random.0.random_range(0..=copy.len());
        let at = spacing.map_or(anywhere, |spacing| {
            copy.len().min(edit * spacing + spacing / 2)
        });
        let kind = random.pick(kinds);
        let end = copy.len().min(at + usize::from(kind != 0));
        copy.splice(at..end, random.string(usize::from(kind != 1), alphabet));
    }
    copy
}

/// Ways to write ids: in ASCII, in ASCII with a few long characters, and in all widths.
const SPELLINGS: [fn(&[u32]) -> String; 4] = [
    |ids| spelt(ids, |id| id),
    |ids| spelt(ids, |id| if id % 16 == 1 { 0x1_0000 + id } else { id }),
    |ids| spelt(ids, |id| if id == 0 { 32 } else { 0x400 + id }),
    text,
];

fn spelt(ids: &[u32], point: fn(u32) -> u32) -> String {
    ids.iter()
        .filter_map(|&id| char::from_u32(point(id)))
        .collect()
}

#[test]
fn pairs_on_both_sides_of_a_cutoff() {
    fn check<S: Sequence<Symbol: Symbol>>(costs: Uniform, [a, b]: [S; 2], distance: f64) {
        for run in runs() {
            for cutoff in [
                distance - 1.0,
                distance,
                distance + 1.0,
                15.0,
                31.0,
                63.0,
                127.0,
                f64::INFINITY,
            ] {
                let cutoff = cutoff.max(0.0);
                let found = Aligner::new(&costs)
                    .run(run)
                    .distance_within(&a, &b, cutoff);
                let expected = Some(distance).filter(|_| distance <= cutoff);
                assert_eq!(found, Ok(expected), "{costs:?}, {cutoff}, {run:?}");
            }
        }
    }
    let mut random = Random::new(13);
    for _ in 0..500 {
        let alphabet = random.pick(&[1, 2, 4, 26, 120]);
        let length = random.pick(&[5, 16, 17, 32, 33, 63, 64, 65, 130, 400]);
        let edits = random.pick(&[1, 2, 3, 5, 15, 16, 31, 33, 63, 70, 140]);
        let a = random.string(length, alphabet);
        let ids = [edited(&mut random, &a, edits, alphabet), a];
        let costs = [Uniform::default(), Uniform::default(), random.gap_costs()];
        let costs = random.pick(&costs);
        let distance = oracle::distance(&ids[0], &ids[1], &costs);
        let texts = [&ids[0][..], &ids[1]].map(random.pick(&SPELLINGS));
        check(costs, texts.clone().map(Counted::new), distance);
        check(costs, texts, distance);
        // Some of these differ in their low halves alone, and some in their high.
        let key = |&id: &u32| u128::from(id / 2) << 64 | u128::from(id % 2);
        check(
            costs,
            ids.each_ref()
                .map(|ids| Vec::from_iter(ids.iter().map(key))),
            distance,
        );
        check(costs, ids, distance);
    }
}

#[test]
fn the_sieve_loses_no_near_pair() {
    fn check<S: Sequence<Symbol: Symbol>>(priced: Priced, strings: &[S], expected: &[f64]) {
        let (sources, targets) = strings.split_at(strings.len() - TARGETS);
        for run in runs().chain([crate::Run::new()]) {
            let mut found = vec![0.0; expected.len()];
            pairs::rectangle(priced, (sources, targets), 1e6, &mut found, run).unwrap();
            assert_eq!(found, expected, "{run:?}");
        }
    }
    const TARGETS: usize = 70;
    let mut random = Random::new(14);
    for (length, edits) in [
        (8, 0),
        (9, 1),
        (20, 2),
        (40, 3),
        (60, 8),
        (150, 5),
        (150, 20),
    ]
    .repeat(6)
    {
        let (alphabet, count) = (random.pick(&[4, 26, 120]), random.pick(&[1, 3, 33]));
        let count = count.min(2_000 / length);
        let mut ids =
            Vec::from_iter((0..count).map(|index| random.string(length + index % 3, alphabet)));
        for index in 0..TARGETS {
            let edits = edits + random.pick(&[0, 0, 0, 1, length]);
            ids.push(edited(&mut random, &ids[index % count], edits, alphabet));
        }
        let costs = [Uniform::default(), Uniform::default(), random.gap_costs()];
        let (costs, cutoff) = (random.pick(&costs), edits as f64);
        let distance =
            |at: usize| oracle::distance(&ids[at / TARGETS], &ids[count + at % TARGETS], &costs);
        let within = |found: f64| if found > cutoff { f64::INFINITY } else { found };
        let expected = Vec::from_iter((0..count * TARGETS).map(distance).map(within));
        let priced = Priced(Tariff::of(costs).unwrap(), cutoff);
        for spelling in SPELLINGS {
            let texts = Vec::from_iter(ids.iter().map(|ids| spelling(ids)));
            check(priced, &texts, &expected);
            check(
                priced,
                &Vec::from_iter(texts.into_iter().map(Counted::new)),
                &expected,
            );
        }
        // These bytes look like the ends of characters.
        let bytes = |ids: &Vec<u32>| Vec::from_iter(ids.iter().map(|&id| 0x80 + id as u8));
        check(priced, &Vec::from_iter(ids.iter().map(bytes)), &expected);
        check(priced, &ids, &expected);
    }
}

#[test]
fn a_few_short_sources_in_every_layout() {
    fn check<S: Sequence<Symbol: Symbol>>(
        costs: Uniform,
        cutoff: f64,
        strings: &[S],
        expected: &[f64],
    ) {
        let sources = &strings[..expected.len() / strings.len()];
        for run in runs() {
            let (aligner, mut found) = (Aligner::new(&costs).run(run), vec![0.0; expected.len()]);
            aligner
                .distances_into(sources, strings, cutoff, &mut found)
                .unwrap();
            assert_eq!(found, expected, "{costs:?}, {cutoff}, {run:?}");
        }
    }
    let mut random = Random::new(15);
    for length in [1, 12, 16, 17, 32, 33, 64, 65, 128, 129, 256, 257, 384] {
        let (most, targets) = if length <= 64 {
            (512 / length.max(16), 140)
        } else {
            (512 / length, 35)
        };
        for count in [1, 2, 3, 4, 5, most]
            .into_iter()
            .filter(|&count| count <= most)
        {
            let alphabet = random.pick(&[2, 26, 120]);
            let lengths = (0..targets).map(|index| match index {
                0 => length,
                1..32 => length - index * 7 % (length + 1),
                _ => index * 7 % (length + 9),
            });
            let ids = Vec::from_iter(lengths.map(|length| random.string(length, alphabet)));
            let costs = [Uniform::default(), random.gap_costs()];
            let (costs, cutoff) = (
                random.pick(&costs),
                random.pick(&[length as f64, f64::INFINITY]),
            );
            let distance =
                |at: usize| oracle::distance(&ids[at / ids.len()], &ids[at % ids.len()], &costs);
            let within = |found: f64| if found > cutoff { f64::INFINITY } else { found };
            let expected = Vec::from_iter((0..count * ids.len()).map(distance).map(within));
            let texts = Vec::from_iter(ids.iter().map(Vec::as_slice).map(random.pick(&SPELLINGS)));
            check(costs, cutoff, &texts, &expected);
            check(
                costs,
                cutoff,
                &Vec::from_iter(texts.into_iter().map(Counted::new)),
                &expected,
            );
            check(costs, cutoff, &ids, &expected);
        }
    }
}
