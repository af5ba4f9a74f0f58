//! What holds for every method, and between them.

use approx::assert_relative_eq;
use edit_core::{CostModel, CostTable, Uniform, Unit, oracle};
use median::{Error, Method, Options, Run};
use rand::seq::SliceRandom;
use seq_batch::SimdLevel;

use crate::inputs::{Inputs, Numbers, distance, numbers, sod};

/// From 1 to 5 noisy copies or unrelated strings.
fn small_set(case: usize, inputs: &mut Inputs) -> Vec<String> {
    let source = inputs.string_up_to(8);
    inputs.copies(&source, [0.2, 1.0][case % 2], 1 + case % 5)
}

#[test]
fn bound_exact_search_and_set_come_in_order() {
    let mut inputs = Inputs::new(3, "ACGT");
    for case in 0..140 {
        let table = match case % 7 {
            0 | 1 => CostTable::default(),
            2 => CostTable::new(Uniform::new(3.0, 3.0, 2.0).unwrap()),
            3 | 4 => inputs.table(true).closure(edit_core::Run::new()).unwrap(),
            5 => CostTable::new(Uniform::new(0.5, 2.0, 1.0).unwrap()),
            _ => inputs.table(false),
        };
        let strings = small_set(case, &mut inputs);
        let weights = inputs.weights(strings.len());
        let options = Options::new().costs(&table);
        let sod_by = |method| {
            let found = options
                .method(method)
                .median(&strings, Some(&weights))
                .unwrap();
            let true_sod = sod(&found.value, &strings, &weights, &table);
            assert_eq!(found.sod, true_sod, "{method} on {strings:?}");
            assert_eq!(
                options.sod(&found.value, &strings, Some(&weights)),
                Ok(true_sod)
            );
            found.sod
        };
        let [exact, search, set] = [Method::Exact, Method::Search, Method::Set].map(sod_by);
        assert!(exact <= search && search <= set, "{strings:?}");
        assert!((exact..=set).contains(&sod_by(Method::Genetic)));
        assert!(exact <= sod_by(Method::Jiang));
        assert!(exact <= sod_by(Method::Greedy) && exact <= sod_by(Method::GreedyStop));
        if case % 7 < 5 {
            let bound = options.lower_bound(&strings, Some(&weights)).unwrap();
            assert!(bound <= exact * (1.0 + 1e-12), "{strings:?}");
            let certified = options
                .certify(true)
                .median(&strings, Some(&weights))
                .unwrap();
            assert_relative_eq!(certified.lower_bound.unwrap(), bound, max_relative = 1e-12);
            assert_eq!(certified.optimal, bound >= search);
        }
    }
}

#[test]
fn order_threads_and_simd_level_change_nothing() {
    let mut inputs = Inputs::new(4, "abcde");
    for case in 0..12 {
        let source = inputs.string(7);
        let strings = inputs.copies(&source, 0.4, 5);
        let weights = inputs.weights(5);
        let mut order: Vec<usize> = (0..5).collect();
        order.shuffle(&mut inputs.rng);
        let moved: Vec<_> = order.iter().map(|&at| &strings[at]).collect();
        let moved_weights: Vec<_> = order.iter().map(|&at| weights[at]).collect();
        let models: [&dyn CostModel<char>; 2] = [&Unit, &Uniform::new(2.0, 3.0, 4.0).unwrap()];
        for &method in Method::ALL {
            let options = Options::new()
                .costs(models[case % 2])
                .method(method)
                .seed(9);
            let found = options.median(&strings, Some(&weights));
            if method != Method::Jiang {
                assert_eq!(
                    options.median(&moved, Some(&moved_weights)),
                    found,
                    "{method}"
                );
            }
            for level in SimdLevel::available() {
                let options = options.run(Run::new().threads(1).simd(level));
                assert_eq!(options.median(&strings, Some(&weights)), found, "{method}");
            }
        }
    }
}

#[test]
fn a_weight_counts_as_copies() {
    let copies = ["tide", "tile", "time", "tile", "mile", "time", "tile"];
    let (strings, weights) = (
        ["tide", "tile", "time", "mile", "zzz"],
        [1.0, 3.0, 2.0, 1.0, 0.0],
    );
    for &method in Method::ALL {
        let options = Options::new().method(method).certify(true);
        assert_eq!(
            options.median(&copies, None),
            options.median(&strings, Some(&weights))
        );
    }
}

#[test]
fn a_string_with_most_of_the_weight_is_the_median() {
    let (strings, weights) = (["north", "forth", "worth", "south"], [1.0, 1.0, 1.0, 3.5]);
    for &method in Method::ALL {
        let options = Options::new().method(method).certify(true);
        let found = options.median(&strings, Some(&weights)).unwrap();
        assert_eq!(
            (found.value.as_str(), found.optimal),
            ("south", true),
            "{method}"
        );
    }
}

#[test]
fn a_minority_cannot_add_or_remove_a_tail() {
    for unit in ["GT", "A", "CAG"] {
        let strings = [2, 3, 3, 3, 3, 4].map(|repeats| unit.repeat(repeats));
        for &method in Method::ALL {
            let found = Options::new()
                .method(method)
                .median(&strings, None)
                .unwrap();
            assert_eq!(found.value, unit.repeat(3), "{method}");
            assert_eq!(found.sod, 2.0 * unit.len() as f64);
        }
    }
}

#[test]
fn every_order_of_a_set_with_several_medians_gives_the_same_one() {
    let strings = ["TCC", "GCTC", "ATCT"];
    for method in [Method::Search, Method::Genetic, Method::Exact] {
        let options = Options::new().method(method);
        let first = options.median(&strings, None).unwrap();
        assert!(["TCC", "TCT", "TCTC"].contains(&first.value.as_str()) && first.sod == 4.0);
        for order in [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            assert_eq!(
                options.median(&order.map(|at| strings[at]), None).unwrap(),
                first
            );
        }
    }
}

#[test]
fn a_median_may_use_a_symbol_that_only_the_table_names() {
    let mut costs = CostTable::default();
    for base in ['A', 'C', 'G'] {
        costs.set_substitution('N', base, 0.5).unwrap();
    }
    for method in [Method::Search, Method::Greedy, Method::Exact] {
        let options = Options::new().costs(&costs).method(method);
        let found = options.median(&["TAT", "TCT", "TGT"], None).unwrap();
        assert_eq!((found.value.as_str(), found.sod), ("TNT", 1.5), "{method}");
    }
}

#[test]
fn the_published_methods_beat_the_set_median_on_noisy_copies() {
    let mut inputs = Inputs::new(5, "abcdefgh");
    let source = inputs.string(30);
    let strings = inputs.copies(&source, 0.25, 15);
    let sod_by = |method| {
        Options::new()
            .method(method)
            .median(&strings, None)
            .unwrap()
            .sod
    };
    for method in [Method::Greedy, Method::Jiang, Method::Genetic] {
        assert!(sod_by(method) < sod_by(Method::Set), "{method}");
    }
}

#[test]
fn the_bound_of_three_strings_is_half_their_perimeter_rounded_up() {
    let mut inputs = Inputs::new(6, "abc");
    for _ in 0..100 {
        let strings = [(); 3].map(|()| inputs.string_up_to(12));
        let side = |at: usize| distance(&strings[at], &strings[(at + 1) % 3], &Unit);
        let expected = ((side(0) + side(1) + side(2)) / 2.0).ceil();
        assert_eq!(Options::new().lower_bound(&strings, None), Ok(expected));
    }
}

#[test]
fn the_bound_needs_a_metric_but_exact_does_not() {
    let lopsided = Uniform::new(1.0, 2.0, 1.0).unwrap();
    let options = Options::new().costs(&lopsided).certify(true);
    let error = options.median(&["ab", "b"], None).unwrap_err();
    assert!(error.to_string().contains("not symmetric"), "{error}");
    let found = options
        .method(Method::Exact)
        .median(&["ab", "b"], None)
        .unwrap();
    assert_eq!(
        (found.sod, found.lower_bound, found.optimal),
        (1.0, Some(1.0), true)
    );
}

#[test]
fn modelled_symbols_have_every_method_that_needs_no_alphabet() {
    let mut rng = Inputs::new(7, "").rng;
    let costs = Numbers { gap: None };
    let strings: Vec<_> = (0..6).map(|_| numbers(2.0, &mut rng)).collect();
    for &method in Method::ALL {
        let options = Options::new().costs(&costs).method(method).certify(true);
        let found = options.modelled_median(&strings, None);
        if matches!(method, Method::Greedy | Method::GreedyStop | Method::Exact) {
            assert!(matches!(found, Err(Error::BadOption(_))));
            continue;
        }
        let found = found.unwrap();
        let distance = |string: &Vec<f64>| oracle::distance(&found.value, string, &costs);
        let true_sod: f64 = strings.iter().map(distance).sum();
        assert_relative_eq!(found.sod, true_sod, max_relative = 1e-9);
        assert!((found.sod / 2.0..=found.sod).contains(&found.lower_bound.unwrap()));
    }
}
