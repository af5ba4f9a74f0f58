use ndarray::{Array2, Axis};

use super::{ALPHABETS, LENGTHS, Random, runs, text};
use crate::kind::Kind;
use crate::{Aligner, CostModel, Uniform, Unit, oracle};

/// Copies of one string, among unrelated ones of up to its length.
fn group(random: &mut Random, count: usize, length: usize, alphabet: u32) -> Vec<Vec<u32>> {
    let source = random.string(length, alphabet);
    let mixed = random.pick(&[true, false]);
    let string = |_| match random.pick(&LENGTHS) {
        other if mixed && other <= length => random.string(other, alphabet),
        _ => random.copy(&source, alphabet),
    };
    (0..count).map(string).collect()
}

fn all_pairs(strings: &[Vec<u32>], distance: impl Fn(&[u32], &[u32]) -> f64) -> Array2<f64> {
    Array2::from_shape_fn((strings.len(), strings.len()), |(i, j)| {
        distance(&strings[i], &strings[j])
    })
}

/// The square, a rectangle whose sources have symbols of their own, one row, and a cutoff.
fn check<K: Kind<u32>>(aligner: Aligner<'_, u32, K>, strings: &[Vec<u32>], expected: &Array2<f64>) {
    let (split, cutoff) = (strings.len() / 3, expected[[0, strings.len() - 1]]);
    let columns = expected.view().split_at(Axis(1), split).1;
    let (rectangle, square) = columns.split_at(Axis(0), split);
    let cut = square.mapv(|distance| {
        if distance > cutoff {
            f64::INFINITY
        } else {
            distance
        }
    });
    for run in runs().chain([crate::Run::new()]) {
        let aligner = aligner.run(run);
        assert_eq!(aligner.pairwise(strings).unwrap(), expected, "{run:?}");
        let few = split.min(5);
        let (top, left) = (
            expected.view().split_at(Axis(0), few).0,
            expected.view().split_at(Axis(1), few).0,
        );
        assert_eq!(aligner.distances(&strings[..few], strings).unwrap(), top);
        assert_eq!(aligner.distances(strings, &strings[..few]).unwrap(), left);
        let targets = aligner.prepare(&strings[split..]).unwrap();
        assert_eq!(
            targets.distances(&strings[..split]).unwrap(),
            rectangle,
            "{run:?}"
        );
        assert_eq!(
            targets.distances_from(&strings[0]).unwrap(),
            columns.row(0).to_vec(),
            "{run:?}"
        );
        assert_eq!(
            targets.cutoff(cutoff).unwrap().pairwise().unwrap(),
            cut,
            "{run:?}"
        );
    }
}

fn check_against_oracle(costs: &dyn CostModel<u32>, strings: &[Vec<u32>], modelled: bool) {
    let expected = all_pairs(strings, |a, b| oracle::distance(a, b, costs));
    check(Aligner::new(costs), strings, &expected);
    if modelled {
        check(Aligner::modelled(costs), strings, &expected);
    }
}

/// Enough strings to fill and pass a vector where they are short, and fewer where they are long.
fn count(random: &mut Random, length: usize) -> usize {
    random
        .pick(&[1, 2, 5, 9, 17, 33, 70])
        .min(900 / length.max(1) + 2)
}

#[test]
fn short_strings_whose_edits_are_counted() {
    let mut random = Random::new(4);
    for length in LENGTHS.repeat(4) {
        let (alphabet, count) = (random.pick(&ALPHABETS), count(&mut random, length));
        let strings = group(&mut random, count, length, alphabet);
        let (halves, gaps) = (Uniform::new(0.5, 0.5, 0.5).unwrap(), random.gap_costs());
        check_against_oracle(
            random.pick(&[&Unit as &dyn CostModel<u32>, &halves, &gaps]),
            &strings,
            false,
        );
    }
}

#[test]
fn a_few_texts_against_many() {
    let mut random = Random::new(11);
    for length in [3, 16, 17, 32, 33, 64, 65].repeat(3) {
        let alphabet = random.pick(&ALPHABETS);
        let strings = group(&mut random, 37, length, alphabet);
        let texts: Vec<_> = strings.iter().map(|ids| text(ids)).collect();
        let costs = [Uniform::default(), random.gap_costs()];
        let (costs, few) = (random.pick(&costs), random.pick(&[1, 2, 4, 7]));
        let expected = all_pairs(&strings, |a, b| oracle::distance(a, b, &costs));
        for run in runs() {
            let aligner = Aligner::new(&costs).run(run);
            let rows = aligner.distances(&texts[..few], &texts).unwrap();
            assert_eq!(rows, expected.view().split_at(Axis(0), few).0, "{run:?}");
            let columns = aligner.distances(&texts, &texts[..few]).unwrap();
            assert_eq!(columns, expected.view().split_at(Axis(1), few).0, "{run:?}");
        }
    }
}

/// A group of long strings looks its symbols up in a table, and one of short strings by hash.
#[test]
fn alphabets_far_larger_than_a_group() {
    let mut random = Random::new(10);
    let mut strings = group(&mut random, 40, 3, 200);
    strings.extend((0..70).map(|_| random.string(50, 100_000)));
    strings.extend(group(&mut random, 20, 40, 200));
    strings.extend((0..70).map(|index| random.string(index % 3, 5)));
    check_against_oracle(&Unit, &strings, false);
}

/// The kernel for pairs, which is held to the oracle, stands in for it here.
#[test]
fn long_strings_whose_edits_are_counted() {
    let mut random = Random::new(5);
    for length in [130, 192, 200, 256, 400, 700, 1100].repeat(4) {
        let (alphabet, count) = (random.pick(&ALPHABETS), random.pick(&[2, 4, 11, 19]));
        let mut strings = group(&mut random, count, length, alphabet);
        if length == 200 {
            strings.push(random.string(20_000, alphabet));
        }
        let gaps = random.gap_costs();
        let aligner = random.pick(&[Aligner::default(), Aligner::default(), Aligner::new(&gaps)]);
        let expected = all_pairs(&strings, |a, b| aligner.distance(a, b).unwrap());
        check(aligner, &strings, &expected);
    }
}

#[test]
fn any_costs() {
    let mut random = Random::new(6);
    for (index, length) in LENGTHS.repeat(4).into_iter().enumerate() {
        let (alphabet, count) = (random.pick(&ALPHABETS), count(&mut random, 2 * length));
        let strings = group(&mut random, count, length, alphabet);
        check_against_oracle(&*random.costs(alphabet), &strings, index % 3 == 0);
    }
}

#[test]
fn a_few_long_strings_against_many_over_a_large_alphabet() {
    let mut random = Random::new(12);
    for (length, few) in [(70, 1), (70, 2), (300, 3), (300, 12), (700, 1), (700, 9)] {
        let strings = group(&mut random, 100, length, 3_000);
        let spell = |ids: &Vec<u32>| {
            ids.iter()
                .filter_map(|id| char::from_u32(0x4e00 + id))
                .collect()
        };
        let texts: Vec<String> = strings.iter().map(spell).collect();
        let gaps = random.gap_costs();
        let aligner = random.pick(&[Aligner::default(), Aligner::new(&gaps)]);
        for cutoff in [10.0, 100.0, f64::INFINITY] {
            let within = |a, b| aligner.distance_within(a, b, cutoff).unwrap();
            let pairs = (0..few * texts.len()).map(|at| within(&texts[at / 100], &texts[at % 100]));
            let expected = Vec::from_iter(pairs.map(|found| found.unwrap_or(f64::INFINITY)));
            let mut rows = vec![0.0; expected.len()];
            let filled = aligner.distances_into(&texts[..few], &texts, cutoff, &mut rows);
            assert_eq!(
                (filled, rows),
                (Ok(()), expected),
                "{length} {few} {cutoff}"
            );
        }
    }
}

#[test]
fn small_cutoffs_lose_no_near_pair() {
    let mut random = Random::new(9);
    for length in [6, 14, 40, 64, 110, 128, 300, 700].repeat(3) {
        let mut strings: Vec<_> = (0..24)
            .map(|index| random.string(length + index % 3, 20))
            .collect();
        for index in 0..12 {
            // The edits come first, where they make a pair look hopeless.
            let start = random.string(index % 2 * index, 20);
            strings.push([&start, &strings[index][index / 2..]].concat());
        }
        let (gaps, cutoff) = (random.gap_costs(), random.pick(&[0.0, 3.0, 5.0, 8.0, 12.0]));
        let aligner = random.pick(&[Aligner::default(), Aligner::new(&gaps)]);
        let within = |a: &[u32], b: &[u32]| aligner.distance_within(a, b, cutoff).unwrap();
        let expected = all_pairs(&strings, |a, b| within(a, b).unwrap_or(f64::INFINITY));
        for run in runs() {
            let targets = aligner
                .run(run)
                .prepare(&strings)
                .unwrap()
                .cutoff(cutoff)
                .unwrap();
            assert_eq!(targets.pairwise().unwrap(), expected, "{run:?}");
            for few in [1, 2, 5] {
                let (aligner, mut rows) = (aligner.run(run), vec![0.0; few * strings.len()]);
                let filled = aligner.distances_into(&strings[..few], &strings, cutoff, &mut rows);
                assert_eq!(filled, Ok(()));
                assert_eq!(rows, expected.as_slice().unwrap()[..rows.len()], "{run:?}");
            }
        }
    }
}
