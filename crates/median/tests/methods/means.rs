//! Weighted means.

use approx::assert_abs_diff_eq;
use edit_core::{CostModel, CostTable, Uniform, Unit, oracle};
use median::{Error, Options, weighted_mean};

use crate::inputs::{Inputs, Numbers, distance, numbers};

#[test]
fn a_mean_lies_between_its_strings() {
    let mut inputs = Inputs::new(1, "abcd");
    for case in 0..300 {
        let models: [&dyn CostModel<char>; 3] = [
            &Unit,
            &Uniform::new(0.5, 2.0, 7.0).unwrap(),
            &inputs.table(false).closure(edit_core::Run::new()).unwrap(),
        ];
        let costs = models[case % 3];
        let (x, y) = (inputs.string_up_to(14), inputs.string_up_to(14));
        let path = Options::new().costs(costs).mean_path(&x, &y).unwrap();
        let whole = distance(&x, &y, costs);
        let tenths = (0..=10).map(|tenth| path.at_fraction(f64::from(tenth) / 10.0).unwrap());
        for means in [Vec::from_iter(tenths), Vec::from_iter(path.steps())] {
            assert_eq!((&means[0].value, &means[means.len() - 1].value), (&x, &y));
            assert!(means.is_sorted_by_key(|mean| mean.alpha));
            for mean in means {
                assert_eq!(mean.distance, whole);
                assert_eq!(distance(&x, &mean.value, costs), mean.alpha);
                assert_eq!(distance(&mean.value, &y, costs), whole - mean.alpha);
                assert_eq!(path.at_alpha(mean.alpha).unwrap().alpha, mean.alpha);
            }
        }
    }
}

#[test]
fn edits_are_taken_out_of_order_to_meet_alpha() {
    let mut costs = CostTable::default();
    costs.set_substitution('0', 'O', 0.25).unwrap();
    let path = Options::new()
        .costs(&costs)
        .mean_path("x-0", "y-O")
        .unwrap();
    let mean = path.at_alpha(0.25).unwrap();
    assert_eq!((mean.value.as_str(), mean.alpha), ("x-O", 0.25));
}

#[test]
fn a_tie_goes_towards_the_first_string() {
    assert_eq!(weighted_mean("aaa", "bbb", 0.5).unwrap().value, "baa");
}

#[test]
fn the_ends_are_the_strings_even_if_edits_are_free() {
    let free = Uniform::new(0.0, 0.0, 0.0).unwrap();
    let path = Options::new().costs(&free).mean_path("ab", "cde").unwrap();
    assert_eq!(path.at_fraction(0.0).unwrap().value, "ab");
    assert_eq!(path.at_fraction(0.5).unwrap().alpha, 0.0);
    assert_eq!(path.at_fraction(1.0).unwrap().value, "cde");
}

#[test]
fn split_edits_move_together() {
    let options = Options::new().costs(&Numbers { gap: None });
    let path = options.modelled_mean_path(&[1.0, 8.0, 4.0], &[3.0, 12.0]);
    assert_eq!(
        path.unwrap().at_fraction(0.25).unwrap().value,
        [1.5, 9.0, 3.0]
    );
}

#[test]
fn split_edits_meet_any_alpha() {
    let mut rng = Inputs::new(2, "").rng;
    for gap in [None, Some(1.5)].repeat(50) {
        let costs = Numbers { gap };
        let (x, y) = (numbers(0.0, &mut rng), numbers(2.0, &mut rng));
        let path = Options::new()
            .costs(&costs)
            .modelled_mean_path(&x, &y)
            .unwrap();
        for share in [0.2, 0.37, 0.5, 0.8] {
            let alpha = share * path.distance();
            let mean = path.at_alpha(alpha).unwrap();
            assert_abs_diff_eq!(mean.alpha, alpha, epsilon = 1e-9);
            let there = oracle::distance(&x, &mean.value, &costs);
            let onwards = oracle::distance(&mean.value, &y, &costs);
            assert_abs_diff_eq!(there, alpha, epsilon = 1e-9);
            assert_abs_diff_eq!(there + onwards, path.distance(), epsilon = 1e-9);
        }
    }
}

#[test]
fn bad_positions_and_costs_are_refused() {
    let path = Options::new().mean_path("ad", "abc").unwrap();
    for bad in [-0.1, 2.1, f64::NAN, f64::INFINITY] {
        assert!(matches!(path.at_alpha(bad), Err(Error::BadOption(_))));
        assert!(matches!(path.at_fraction(bad), Err(Error::BadOption(_))));
    }
    let mut detour = CostTable::default();
    detour.set_substitution('a', 'b', 0.1).unwrap();
    detour.set_substitution('b', 'c', 0.1).unwrap();
    let error = Options::new().costs(&detour).mean_path("a", "c").err();
    let message = error.unwrap().to_string();
    assert!(
        message.contains("triangle") && message.contains("'b'"),
        "{message}"
    );
}
