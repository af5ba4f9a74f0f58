use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use approx::assert_relative_eq;
use edit_core::{Aligner, CostModel, Error, Run, Uniform, Unit, distance, oracle};
use rand::RngExt;
use seq_batch::Observer;

use crate::{Line, price, random_table, rng, uniform, word};

#[test]
fn symbols_are_characters_not_bytes() {
    assert_eq!(distance("ñu🦉s", "nu🦋s"), 2);
    assert_eq!(distance("a\0b", "ab"), 1);
    assert_eq!(distance(&"🦉".repeat(300), &"🦉🦋".repeat(150)), 150);
    assert_eq!(distance("né", &['n', 'e']), 1);
    assert_eq!(distance("é".as_bytes(), b"e"), 2);
}

#[test]
fn tokens_are_told_apart_by_equality() {
    #[derive(Clone, Debug, PartialEq, Eq)]
    struct Colliding(usize);

    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }

    for length in [3, 128, 200] {
        let tokens = |first: usize| (first..first + length).map(Colliding).collect::<Vec<_>>();
        assert_eq!(distance(&tokens(0), &tokens(1)), 2);
        assert_eq!(distance(&tokens(0), &tokens(length)), length);
    }
}

#[test]
fn a_cutoff_holds_for_an_empty_side_and_at_its_very_value() {
    assert_eq!(edit_core::distance_within("", "hjk", 1), None);
    assert_eq!(edit_core::distance_within("", "hjk", 3), Some(3));
    for costs in [
        uniform(0.1, 0.1, 0.1),
        uniform(0.1, 0.1, 0.2),
        uniform(0.1, 0.7, 0.3),
    ] {
        let aligner = Aligner::new(&costs);
        for padding in [String::new(), "x".repeat(100)] {
            let longer = format!("h{padding}jk");
            assert_eq!(
                aligner.distance_within(&padding, &longer, 0.3),
                Ok(Some(0.3))
            );
            assert_eq!(aligner.distance_within(&padding, &longer, 0.299), Ok(None));
        }
    }
}

#[test]
fn scaling_the_costs_scales_the_distance() {
    let mut rng = rng(1);
    for _ in 0..100 {
        let (a, b) = (word(&mut rng, 80, 3), word(&mut rng, 80, 3));
        let [insert, delete, substitute] = [(); 3].map(|()| f64::from(rng.random_range(0..4)));
        let scaled = |by: f64| {
            let costs = uniform(by * insert, by * delete, by * substitute);
            Aligner::new(&costs).distance(&a, &b).unwrap()
        };
        for by in [0.25, 0.1, 1e-9, 1e-300, 2_f64.sqrt(), 70_000.0, 1e10, 1e300] {
            assert_relative_eq!(
                scaled(by),
                by * scaled(1.0),
                epsilon = 0.0,
                max_relative = 1e-12
            );
        }
    }
}

#[test]
fn closed_symmetric_costs_make_a_metric() {
    let mut rng = rng(2);
    for _ in 0..300 {
        let table = random_table(&mut rng, true).closure(Run::new()).unwrap();
        assert_eq!(
            (table.check_symmetry(), table.check_triangle(Run::new())),
            (Ok(()), Ok(()))
        );
        for costs in [&Unit as &dyn CostModel<char>, &table] {
            let d = |a: &[char], b: &[char]| Aligner::new(costs).distance(a, b).unwrap();
            let [x, y, z] = &[(); 3].map(|()| word(&mut rng, 6, 5));
            assert_eq!(d(x, y) == 0.0, x == y);
            assert_eq!(d(x, y), d(y, x));
            assert!(d(x, z) <= d(x, y) + d(y, z) + 1e-12);
        }
    }
}

#[test]
fn every_route_gives_the_same_decimal() {
    let mut rng = rng(3);
    for _ in 0..200 {
        let (table, a, b) = (
            random_table(&mut rng, false),
            word(&mut rng, 70, 5),
            word(&mut rng, 70, 5),
        );
        let expected = (oracle::distance(&a, &b, &table) * 10.0).round() / 10.0;
        let aligner = Aligner::new(&table);
        assert_eq!(aligner.distance(&a, &b), Ok(expected));
        assert_eq!(aligner.script(&a, &b).unwrap().cost, expected);
        assert_eq!(aligner.pairwise(&[a, b]).unwrap()[[0, 1]], expected);
    }
}

#[test]
fn modelled_symbols_need_no_hash() {
    let (mut rng, costs) = (rng(4), Line { gap: 0.3 });
    let aligner = Aligner::modelled(&costs);
    for length in [1, 40, 1100] {
        let [a, b] = [length, length + 7]
            .map(|length| (0..length).map(|_| rng.random()).collect::<Vec<f64>>());
        let (expected, script) = (
            oracle::distance(&a, &b, &costs),
            aligner.script(&a, &b).unwrap(),
        );
        assert_relative_eq!(script.cost, expected, max_relative = 1e-12);
        assert_relative_eq!(
            price(&script, &a, &b, &costs),
            expected,
            max_relative = 1e-12
        );
        assert_eq!(aligner.distance(&a, &b), Ok(script.cost));
        assert_eq!(aligner.distance(&a, &a), Ok(0.0));
    }
}

#[test]
fn long_strings_and_large_costs_do_not_wrap() {
    let (long, short) = ("ab".repeat(40_000), "cb".repeat(20));
    assert_eq!(distance(&long, &short), 79_980);
    for gap in [100.0, 30_000.0, 2e9, 1e15] {
        let costs = uniform(1.0, gap, 3.0);
        let (aligner, expected) = (Aligner::new(&costs), 79_960.0 * gap + 60.0);
        assert_relative_eq!(
            aligner.distance(&long, &short).unwrap(),
            expected,
            max_relative = 1e-11
        );
        let batch = aligner.distances(&[&long], &[&short]).unwrap();
        assert_relative_eq!(batch[[0, 0]], expected, max_relative = 1e-11);
    }
}

#[test]
fn a_distance_past_f64_is_an_error() {
    for costs in [uniform(1e308, 1e308, 1e308), uniform(1e308, 1e308, 9e307)] {
        let aligner = Aligner::new(&costs);
        assert_eq!(aligner.distance("ab", "ab"), Ok(0.0));
        assert_eq!(aligner.distance("ab", "cd"), Err(Error::Overflow));
        assert_eq!(aligner.script("ab", "cd"), Err(Error::Overflow));
        assert_eq!(aligner.pairwise(&["ab", "cd"]), Err(Error::Overflow));
        assert_eq!(aligner.distance_within("ab", "cd", 1.0), Ok(None));
    }
}

#[test]
fn bad_costs_and_cutoffs_are_errors() {
    fn refused<T>(result: Result<T, Error>) -> bool {
        matches!(result, Err(Error::BadCost { .. }))
    }

    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(refused(Uniform::new(1.0, bad, 1.0)));
        assert!(refused(
            edit_core::CostTable::default().set_insertion('a', bad)
        ));
        for (gap, symbol) in [(bad, 1.0), (1.0, bad.abs() * f64::INFINITY)] {
            let costs = Line { gap };
            let (aligner, a, b) = (Aligner::modelled(&costs), [0.0], [symbol]);
            assert!(refused(aligner.distance(&a, &b)) && refused(aligner.script(&a, &b)));
            assert!(refused(aligner.matrix(&a, &b)) && refused(aligner.pairwise(&[a, b])));
        }
    }
    for bad in [-1.0, f64::NAN] {
        let result = Aligner::default().distance_within("a", "b", bad);
        assert!(matches!(result, Err(Error::BadCutoff(_))));
    }
}

#[test]
fn long_calls_can_be_cancelled_midway() {
    type Call<'a> = &'a dyn Fn(Aligner<'_, char>) -> Option<Error>;

    struct Impatient(AtomicUsize);

    impl Observer for Impatient {
        fn cancelled(&self) -> bool {
            self.0.fetch_add(1, Ordering::Relaxed) >= 5
        }
    }

    let (a, b) = ("abc".repeat(9_000), "cbd".repeat(9_000));
    for costs in [Uniform::default(), uniform(2.0, 2.0, 3.0)] {
        let calls: [Call<'_>; 3] = [
            &|aligner| aligner.distance(&a, &b).err(),
            &|aligner| aligner.script(&a, &b).err(),
            &|aligner| aligner.distances(&[&a; 40], &[&b[..50]]).err(),
        ];
        for call in calls {
            let observer = Impatient(AtomicUsize::new(0));
            let error = call(Aligner::new(&costs).run(Run::new().observer(&observer)));
            assert!(matches!(error, Some(Error::Cancelled(_))));
        }
    }
    // The cutoff leaves little more than the difference in length.
    let (observer, long) = (Impatient(AtomicUsize::new(5)), "xy".repeat(1 << 20));
    let run = Run::new().observer(&observer);
    let found = edit_core::count_edits(&a[..600], &long, long.len() - 500, run);
    assert!(matches!(found, Err(Error::Cancelled(_))), "{found:?}");
}
