//! Features, explanations, the suffix table and the limit on gaps.

use std::collections::BTreeMap;

use approx::assert_relative_eq;
use ssk::{Kernel, Run};

use crate::{Random, assert_agrees};

/// Each subsequence's raw feature, from every subset of positions.
fn brute_force(kernel: &Kernel, string: &[usize]) -> BTreeMap<Vec<usize>, f64> {
    let mut features = BTreeMap::new();
    for subset in 1u32..1 << string.len() {
        let positions: Vec<usize> = (0..string.len())
            .filter(|at| subset >> at & 1 == 1)
            .collect();
        let length = positions.len();
        let gaps = positions[length - 1] + 1 - positions[0] - length;
        let weight = kernel.weights().iter().find(|w| w.0 == length && w.1 > 0.0);
        if let Some((_, weight)) =
            weight.filter(|_| kernel.max_gaps().is_none_or(|most| gaps <= most))
        {
            let decay =
                kernel.match_decay().powi(length as i32) * kernel.gap_decay().powi(gaps as i32);
            let subsequence = positions.iter().map(|&at| string[at]).collect();
            *features.entry(subsequence).or_default() += weight.sqrt() * decay;
        }
    }
    if kernel.is_normalized() {
        let norm = features.values().map(|x| x * x).sum::<f64>().sqrt();
        features.values_mut().for_each(|feature| *feature /= norm);
    }
    features
}

#[test]
fn features_values_and_explanations_follow_the_definition() {
    let (mut random, run) = (Random::new(9), Run::new());
    for _ in 0..200 {
        let mut kernel = random.kernel(4);
        if let Some(max_gaps) = random.pick(&[None, None, Some(0), Some(2), Some(usize::MAX)]) {
            kernel = kernel.max_gaps(max_gaps);
        }
        let kernel = kernel.build().unwrap();
        let strings = random.strings(2, 10, 3);
        let (s, t) = (&strings[0], &strings[1]);
        let expected = [s, t].map(|string| brute_force(&kernel, string));

        let features = kernel.features(&strings, run).unwrap();
        for (row, expected) in features.matrix.rows().into_iter().zip(&expected) {
            assert_eq!(
                row.iter().filter(|&&feature| feature > 0.0).count(),
                expected.len()
            );
            for (&found, u) in row.iter().zip(&features.subsequences) {
                assert_agrees(found, expected.get(u).copied().unwrap_or(0.0), (&kernel, u));
            }
        }
        // Those of one string, twice over, and two that are no features.
        let mut chosen: Vec<Vec<usize>> = expected[0]
            .keys()
            .chain(expected[0].keys())
            .cloned()
            .collect();
        chosen.extend([vec![], vec![0; 5]]);
        for ((row, column), &found) in kernel
            .features_for(&strings, &chosen, run)
            .unwrap()
            .indexed_iter()
        {
            let u = &chosen[column];
            assert_agrees(
                found,
                expected[row].get(u).copied().unwrap_or(0.0),
                (&kernel, u),
            );
        }
        let product = features.matrix.dot(&features.matrix.t());
        assert_relative_eq!(
            product,
            kernel.gram(&strings, run).unwrap(),
            max_relative = 1e-12
        );

        let term = |u: &Vec<usize>| Some(expected[0].get(u)? * expected[1].get(u)?);
        let mut terms: Vec<f64> = expected[0].keys().filter_map(term).collect();
        terms.sort_by(|a, b| b.total_cmp(a));
        assert_agrees(
            kernel.value(s, t, run).unwrap(),
            terms.iter().sum(),
            &kernel,
        );
        for top in [0, 1, 3, usize::MAX] {
            let best = kernel.explain(s, t, top, run).unwrap();
            assert_eq!(best.len(), terms.len().min(top));
            for (found, &expected) in best.iter().zip(&terms) {
                assert_agrees(found.value, expected, &kernel);
                assert_agrees(found.value, term(&found.subsequence).unwrap(), &kernel);
            }
        }
    }
}

#[test]
fn dense_and_sparse_batches_of_features_share_their_columns() {
    let mut random = Random::new(16);
    let mut strings = random.strings(130, 40, 3);
    strings.extend(random.strings(70, 9, 1_000));
    let kernel = Kernel::builder().lengths(2..=3).build().unwrap();
    let features = kernel.features(&strings, Run::new()).unwrap();
    let gram = kernel.gram(&strings, Run::new()).unwrap();
    assert_relative_eq!(
        features.matrix.dot(&features.matrix.t()),
        gram,
        max_relative = 1e-12
    );
    assert_eq!(
        Ok(features),
        kernel.features(&strings, Run::new().threads(1))
    );
}

#[test]
fn an_explanation_finds_a_planted_phrase_in_long_strings() {
    let mut random = Random::new(10);
    let phrase: Vec<usize> = (30..38).collect();
    let [s, t] = [(); 2].map(|()| {
        [
            random.string(400, 26),
            phrase.repeat(2),
            random.string(400, 26),
        ]
        .concat()
    });
    let best = Kernel::new(8, 0.5)
        .unwrap()
        .explain(&s, &t, 5, Run::new())
        .unwrap();
    assert_eq!(best[0].subsequence, phrase);
}

#[test]
fn the_suffix_table_is_that_of_the_slides_and_sums_to_the_kernel() {
    let run = Run::new();
    let raw = |length| {
        Kernel::builder()
            .length(length)
            .normalize(false)
            .build()
            .unwrap()
    };
    let table = raw(1).suffix_table("gatta", "cata", run).unwrap();
    let matches = table.indexed_iter().filter(|(_, cell)| **cell != 0.0);
    let found: Vec<_> = matches
        .map(|((i, j), &cell)| (i + 1, j + 1, cell))
        .collect();
    assert_eq!(
        found,
        [(2, 2), (2, 4), (3, 3), (4, 3), (5, 2), (5, 4)].map(|(i, j)| (i, j, 0.25))
    );
    let table = raw(3).suffix_table("gatta", "cata", run).unwrap();
    assert_eq!(table.sum(), raw(3).value("gatta", "cata", run).unwrap());
}
