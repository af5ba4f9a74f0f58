//! Gram matrices, whole, in blocks and against a prepared set.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ndarray::{Array2, Axis};
use seq_batch::Observer;
use ssk::{Algorithm, Error, Gradient, Kernel, Run};

use crate::{Random, TUNED, assert_agrees, assert_gradient, each_level, with};

type Strings = [Vec<usize>];

fn oracle(kernel: &Kernel, rows: &Strings, columns: &Strings) -> Array2<Gradient<f64>> {
    let entry = |(i, j): (usize, usize)| kernel.oracle_gradient(&rows[i], &columns[j], Run::new());
    Array2::from_shape_fn((rows.len(), columns.len()), |at| entry(at).unwrap())
}

#[track_caller]
fn assert_matrix(found: &Array2<f64>, expected: &Array2<f64>, context: impl std::fmt::Debug) {
    assert_eq!(found.dim(), expected.dim());
    for (at, &value) in found.indexed_iter() {
        assert_agrees(value, expected[at], (at, &context));
    }
}

fn streamed(
    kernel: &Kernel,
    rows: &Strings,
    columns: Option<&Strings>,
    height: usize,
    run: Run<'_>,
) -> Array2<f64> {
    let width = columns.unwrap_or(rows).len();
    let mut matrix = Array2::zeros((0, width));
    let sink = |block: ndarray::ArrayView2<'_, f64>| {
        assert!(block.nrows() <= height);
        matrix.append(Axis(0), block).unwrap();
        Ok::<_, Error>(())
    };
    kernel
        .gram_blocks(rows, columns, 8 * width * height, run, sink)
        .unwrap();
    matrix
}

#[test]
fn every_way_to_a_matrix_agrees_with_the_oracle() {
    let mut random = Random::new(5);
    for count in [1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 23, 24, 25, 33] {
        let kernel = random.kernel(4);
        let mut rows = random.strings(count, 14, 3);
        rows.push(rows[0].clone());
        // A long string, with a symbol of its own.
        rows.insert(1, random.string(70, 4));
        let columns = random.strings(count, 20, 4);
        let [square, oblong] =
            [&rows, &columns].map(|other| oracle(&with(&kernel, Algorithm::Dp), &rows, other));
        let values = [&square, &oblong].map(|matrix| matrix.map(|entry| entry.value));
        for run in each_level() {
            for algorithm in TUNED {
                let context = (algorithm, run, &kernel);
                let kernel = with(&kernel, algorithm);
                for gram in [
                    kernel.gram(&rows, run).unwrap(),
                    streamed(&kernel, &rows, None, 5, run),
                ] {
                    assert_matrix(&gram, &values[0], context);
                    assert_eq!(gram, gram.t());
                }
                let reference = kernel.prepare(&columns, run).unwrap();
                for cross in [
                    kernel.cross(&rows, &columns, run).unwrap(),
                    streamed(&kernel, &rows, Some(&columns), 3, run),
                    reference.cross(&rows, Run::new()).unwrap(),
                ] {
                    assert_matrix(&cross, &values[1], context);
                }
                for (others, expected) in [(None, &square), (Some(&columns[..]), &oblong)] {
                    let found = kernel.gram_gradient(&rows, others, run).unwrap();
                    for (at, expected) in expected.indexed_iter() {
                        assert_gradient(&found.map(|matrix| matrix[at]), expected, (at, context));
                    }
                }
                let diagonal = kernel.diagonal_gradient(&rows, run).unwrap();
                for (at, expected) in square.diag().iter().enumerate() {
                    assert_gradient(&diagonal.map(|values| values[at]), expected, (at, context));
                }
                for (found, expected) in kernel
                    .diagonal(&rows, run)
                    .unwrap()
                    .into_iter()
                    .zip(values[0].diag())
                {
                    assert_agrees(found, *expected, context);
                }
            }
        }
    }
}

#[test]
fn the_algorithms_for_study_give_matrices_too() {
    let strings = Random::new(6).strings(9, 10, 3);
    let kernel = Kernel::builder().lengths(2..=3);
    let expected = with(&kernel, Algorithm::Dp)
        .gram(&strings, Run::new())
        .unwrap();
    for algorithm in Algorithm::ALL {
        let gram = streamed(&with(&kernel, algorithm), &strings, None, 4, Run::new());
        assert_matrix(&gram, &expected, algorithm);
        assert_eq!(gram, gram.t());
    }
}

#[derive(Default)]
struct Counter {
    announced: AtomicU64,
    done: AtomicU64,
}

impl Observer for Counter {
    fn add_work(&self, units: u64) {
        self.announced.fetch_add(units, Relaxed);
    }

    fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }
}

#[test]
fn many_tiles_with_rare_symbols_are_the_same_on_any_threads() {
    let mut random = Random::new(7);
    let mut strings = random.strings(700, 30, 4);
    (0..700)
        .step_by(41)
        .for_each(|at| strings[at].extend([9, 0, 9 + at % 2, 1]));
    let kernel = Kernel::builder().length(4);
    let expected = with(&kernel, Algorithm::Dp)
        .gram(&strings, Run::new())
        .unwrap();
    for algorithm in TUNED.into_iter().chain([Algorithm::Trie]) {
        let kernel = with(&kernel, algorithm);
        let counter = Counter::default();
        let gram = kernel
            .gram(&strings, Run::new().observer(&counter))
            .unwrap();
        assert_matrix(&gram, &expected, algorithm);
        assert_eq!(gram, kernel.gram(&strings, Run::new().threads(1)).unwrap());
        assert_eq!(gram, gram.t());
        let announced = counter.announced.into_inner();
        assert!(announced > 0 && announced == counter.done.into_inner());
    }
}

#[test]
fn thin_matrices_are_right_either_way_round() {
    let (mut random, run) = (Random::new(18), Run::new());
    // Features of 20 symbols are large enough for the many to pass in several runs.
    let many = random.strings(600, 12, 20);
    let kernel = Kernel::builder().lengths(2..=3);
    for few in [3, 33].map(|count| random.strings(count, 12, 20)) {
        let oracle = with(&kernel, Algorithm::Dp);
        let entry = |(i, j): (usize, usize)| oracle.oracle(&many[i], &few[j], run).unwrap();
        let expected = Array2::from_shape_fn((many.len(), few.len()), entry);
        for algorithm in TUNED {
            let kernel = with(&kernel, algorithm);
            let prepared = kernel.prepare(&few, run).unwrap().cross(&many, run);
            let wide = kernel.cross(&few, &many, run).map(Array2::reversed_axes);
            for found in [kernel.cross(&many, &few, run), prepared, wide] {
                assert_matrix(&found.unwrap(), &expected, algorithm);
            }
        }
    }
}

#[test]
fn many_queries_may_take_another_algorithm_than_the_prepared_one() {
    let (mut random, run) = (Random::new(14), Run::new());
    let (training, queries) = (random.strings(2, 30, 3), random.strings(100, 300, 4));
    let kernel = Kernel::default();
    let reference = kernel.prepare(&training, run).unwrap();
    assert_eq!(reference.algorithm(), Algorithm::Dp);
    assert_eq!(
        kernel.choice(&queries, Some(&training), run),
        Ok(Algorithm::Features)
    );
    let expected = with(&kernel.to_builder(), Algorithm::Dp).cross(&queries, &training, run);
    assert_matrix(
        &reference.cross(&queries, run).unwrap(),
        &expected.unwrap(),
        "queries",
    );
}

#[test]
fn empty_collections_give_empty_matrices() {
    let (none, run): ([&str; 0], _) = ([], Run::new());
    for algorithm in Algorithm::ALL {
        let kernel = with(&Kernel::builder(), algorithm);
        assert_eq!(kernel.gram(&none, run).unwrap().dim(), (0, 0));
        assert_eq!(kernel.cross(&none, &["abc"], run).unwrap().dim(), (0, 1));
        assert_eq!(kernel.cross(&["abc"], &none, run).unwrap().dim(), (1, 0));
        assert_eq!(
            kernel.gram(&["", ""], run).unwrap(),
            Array2::<f64>::zeros((2, 2))
        );
        let reference = kernel.prepare(&none, run).unwrap();
        assert_eq!(reference.cross(&["abc"], run).unwrap().dim(), (1, 0));
    }
}

#[test]
fn auto_follows_the_data() {
    let (mut random, run) = (Random::new(8), Run::new());
    let kernel = |length| Kernel::new(length, 0.5).unwrap();
    let mut dna = random.strings(500, 200, 4);
    // Ambiguity codes in a few strings must not cost the others their features.
    (0..12).for_each(|code| dna[code].push(4 + code));
    assert_eq!(kernel(5).choice(&dna, None, run), Ok(Algorithm::Features));
    let protein = random.strings(500, 200, 20);
    assert_eq!(
        kernel(10)
            .choice(&protein, None, run)
            .map(|found| found == Algorithm::Features),
        Ok(false)
    );
    assert_eq!(kernel(14).choice(&dna, None, run), Ok(Algorithm::Dp));
    let words = random.strings(500, 200, 10_000);
    assert_eq!(kernel(3).choice(&words, None, run), Ok(Algorithm::SparseDp));
    let long = random.string(5_000, 4);
    assert_eq!(
        kernel(3).pair_choice(&long, &long[1..], run),
        Algorithm::Features
    );
}
