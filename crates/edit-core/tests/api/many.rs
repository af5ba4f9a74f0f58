use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use edit_core::{Aligner, CostModel, CostTable, Error, Run, Unit};
use seq_batch::Observer;

use crate::{random_table, rng, word};

/// The work announced, and the work done.
#[derive(Default)]
struct Counter(AtomicU64, AtomicU64);

impl Observer for Counter {
    fn add_work(&self, units: u64) {
        self.0.fetch_add(units, Relaxed);
    }

    fn advance(&self, units: u64) {
        self.1.fetch_add(units, Relaxed);
    }
}

#[test]
fn no_strings_on_a_side_give_an_empty_matrix() {
    let (none, some): ([&str; 0], _) = ([], ["p", "qr", ""]);
    for costs in [
        &Unit as &dyn CostModel<char>,
        &random_table(&mut rng(1), false),
    ] {
        let aligner = Aligner::new(costs);
        assert_eq!(aligner.distances(&none, &some).unwrap().dim(), (0, 3));
        assert_eq!(aligner.distances(&some, &none).unwrap().dim(), (3, 0));
        assert_eq!(aligner.pairwise(&none).unwrap().dim(), (0, 0));
        assert_eq!(aligner.pairwise(&["", ""]).unwrap().sum(), 0.0);
        assert_eq!(
            aligner.distances(&["x"], &[""]).unwrap().sum(),
            costs.delete(&'x')
        );
    }
}

#[test]
fn a_source_may_bring_symbols_and_costs_of_its_own() {
    let mut table = CostTable::default();
    table
        .set_substitution('0', 'O', 0.125)
        .unwrap()
        .set_deletion('!', 1e6)
        .unwrap();
    let targets = Aligner::new(&table).prepare(&["BOX", ""]).unwrap();
    assert_eq!(targets.distances_from("B0X").unwrap(), [0.125, 3.0]);
    assert_eq!(targets.distances_from("!").unwrap(), [3.0, 1e6]);
}

#[test]
fn threads_change_nothing_and_progress_counts_every_pair() {
    let mut rng = rng(2);
    let strings: Vec<_> = (0..150).map(|_| word(&mut rng, 150, 4)).collect();
    let tables = [true, false].map(|symmetric| random_table(&mut rng, symmetric));
    for costs in [&Unit as &dyn CostModel<char>, &tables[0], &tables[1]] {
        let counter = Counter::default();
        let alone = Aligner::new(costs)
            .run(Run::new().threads(1))
            .pairwise(&strings)
            .unwrap();
        let shared = Aligner::new(costs).run(Run::new().observer(&counter));
        assert_eq!(shared.pairwise(&strings).unwrap(), alone);
        assert_eq!(
            [counter.0.load(Relaxed), counter.1.load(Relaxed)],
            [150 * 150; 2]
        );
        let few = shared.distances(&strings[..9], &strings).unwrap();
        assert!(few.iter().eq(alone.iter().take(9 * 150)));
    }
}

#[test]
fn progress_counts_the_pairs_that_a_cutoff_rules_out() {
    let mut rng = rng(4);
    let lines: Vec<_> = (0..2_100).map(|_| word(&mut rng, 100, 4)).collect();
    for (rows, columns) in [(1, 70), (3, 2_100), (2_100, 3), (70, 70)] {
        for cutoff in [1.0, 40.0] {
            let (counter, mut cells) = (Counter::default(), vec![0.0; rows * columns]);
            Aligner::default()
                .run(Run::new().observer(&counter))
                .distances_into(&lines[..rows], &lines[..columns], cutoff, &mut cells)
                .unwrap();
            let totals = [counter.0.load(Relaxed), counter.1.load(Relaxed)];
            assert_eq!(totals, [cells.len() as u64; 2], "{rows}, {cutoff}");
        }
    }
}

#[test]
fn a_buffer_holds_whole_distances_and_must_fit() {
    let targets = Aligner::default()
        .prepare(&["cat", "dog"])
        .unwrap()
        .cutoff(1.0)
        .unwrap();
    let mut row = [0_u32; 2];
    targets.distances_into(&["cut"], &mut row).unwrap();
    assert_eq!(row, [1, u32::MAX]);
    assert!(matches!(
        targets.pairwise_into(&mut row),
        Err(Error::OutputSize { .. })
    ));
}

#[test]
fn a_matrix_past_the_limit_is_refused() {
    assert!(matches!(
        edit_core::pairwise(&vec!["a"; 100_000]),
        Err(Error::Limit(_))
    ));
}

#[test]
fn thin_matrices_keep_their_order() {
    let mut rng = rng(3);
    let words: Vec<_> = (0..5_000).map(|_| word(&mut rng, 9, 5)).collect();
    for costs in [
        &Unit as &dyn CostModel<char>,
        &random_table(&mut rng, false),
    ] {
        let aligner = Aligner::new(costs);
        for (sources, targets) in [(&words[..3], &words[..]), (&words[..], &words[..3])] {
            for ((i, j), &found) in aligner.distances(sources, targets).unwrap().indexed_iter() {
                assert_eq!(aligner.distance(&sources[i], &targets[j]), Ok(found));
            }
        }
    }
}
