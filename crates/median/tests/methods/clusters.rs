//! k-medians.

use std::collections::BTreeSet;

use edit_core::{CostModel, Unit};
use median::{Error, KMedians, Method, Options, Run};

use crate::inputs::{Inputs, Numbers, distance, numbers};

#[test]
fn the_cost_never_rises_and_every_string_ends_at_its_nearest_median() {
    let mut inputs = Inputs::new(10, "abcd");
    let methods = [Method::Search, Method::Set, Method::Greedy, Method::Jiang];
    for case in 0..48 {
        let table = inputs.table(false);
        let costs: &dyn CostModel<char> = if case % 3 == 0 { &table } else { &Unit };
        let strings: Vec<_> = (0..60).map(|_| inputs.string_up_to(9)).collect();
        let weights = inputs.weights(strings.len());
        let k = 1 + case % 7;
        let plan = KMedians::new(k).sample([k, 20, 100][case / 16]);
        let options = Options::new().costs(costs).method(methods[case % 4]);
        let found = options.k_medians(&strings, Some(&weights), plan).unwrap();

        assert!(
            found.history.is_sorted_by(|a, b| a >= b),
            "{:?}",
            found.history
        );
        assert_eq!(found.history.last(), Some(&found.cost));
        let mut cost = 0.0;
        for ((string, weight), nearest) in strings.iter().zip(&weights).zip(&found.assignments) {
            let distances = found
                .medians
                .iter()
                .map(|median| distance(median, string, costs));
            let expected = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            assert_eq!(Some((nearest.index, nearest.distance)), expected);
            cost += weight * nearest.distance;
        }
        assert_eq!(cost, found.cost);
        let used = BTreeSet::from_iter(found.assignments.iter().map(|nearest| nearest.index));
        assert_eq!((used.len(), found.medians.len()), (k, k));
        assert_eq!(
            options.nearest(&found.medians, &strings).unwrap(),
            found.assignments
        );
    }
}

#[test]
fn sources_are_recovered_from_shuffled_copies() {
    let mut inputs = Inputs::new(11, "ACGT");
    let sources: Vec<_> = (0..30).map(|_| inputs.string(40)).collect();
    let copies = sources
        .iter()
        .flat_map(|source| inputs.copies(source, 0.1, 15));
    let mut strings: Vec<_> = copies.collect();
    let plan = KMedians::new(30).sample(250).starts(1);
    let found = Options::new().k_medians(&strings, None, plan).unwrap();
    assert_eq!(
        BTreeSet::from_iter(&found.medians),
        BTreeSet::from_iter(&sources)
    );

    strings.reverse();
    let one_thread = Options::new().run(Run::new().threads(1));
    let mut again = one_thread.k_medians(&strings, None, plan).unwrap();
    again.assignments.reverse();
    assert_eq!(again, found);
}

#[test]
fn modelled_strings_are_clustered() {
    let mut rng = Inputs::new(12, "").rng;
    let strings: Vec<_> = (0..30)
        .map(|at| numbers([-9.0, 9.0][at % 2], &mut rng))
        .collect();
    let mut weights = vec![1.0; 30];
    weights[..3].fill(0.0);
    let options = Options::new().costs(&Numbers { gap: None });
    let found = options
        .modelled_k_medians(&strings, Some(&weights), 2)
        .unwrap();
    for (string, nearest) in strings.iter().zip(&found.assignments) {
        assert!(string[0] * found.medians[nearest.index][0] > 0.0);
    }
    let nearest = options
        .modelled_nearest(&found.medians, &[[8.0; 7]])
        .unwrap();
    assert_eq!(nearest[0].index, found.assignments[1].index);
}

#[test]
fn few_distinct_strings_give_few_clusters() {
    for k in [2, 3, usize::MAX] {
        let found = Options::new().k_medians(&["b", "", "b"], None, k).unwrap();
        assert_eq!((found.medians.len(), found.cost), (2, 0.0));
    }
}

#[test]
fn options_that_make_no_sense_are_refused() {
    let (options, plan) = (Options::new(), KMedians::new(2));
    let cases = [
        (options, KMedians::new(0)),
        (options, plan.starts(0)),
        (options, plan.sample(1)),
        (options.length(3), plan),
        (options.certify(true), plan),
    ];
    for (options, plan) in cases {
        let found = options.k_medians(&["a", "b", "c"], None, plan);
        assert!(matches!(found, Err(Error::BadOption(_))));
    }
    let endless = options.k_medians(&["a", "b", "c"], None, plan.starts(usize::MAX));
    assert!(matches!(endless, Err(Error::Limit(_))));
    assert_eq!(
        options.k_medians::<&str>(&[], None, 1),
        Err(Error::NoStrings)
    );
    assert!(options.nearest::<&str, _>(&[], &["a"]).is_err());
}
