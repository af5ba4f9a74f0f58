use approx::assert_relative_eq;
use edit_core::{Aligner, CostModel, CostTable, Error, Numbered, Run};

use crate::{random_table, rng, uniform};

/// No symbol, the symbols that random tables name, and one that they do not.
const NODES: [&str; 6] = ["", "a", "b", "c", "d", "z"];

/// The cost of each single edit, with substitutions capped.
fn edits(table: &CostTable<char>) -> Vec<Vec<f64>> {
    let row = |from: &str| {
        NODES
            .map(|to| Aligner::new(table).distance(from, to).unwrap())
            .to_vec()
    };
    NODES.map(row).to_vec()
}

fn triples() -> impl Iterator<Item = (usize, usize, usize)> {
    let size = NODES.len();
    (0..size.pow(3)).map(move |n| (n / size / size, n / size % size, n % size))
}

#[test]
fn checks_and_closure_agree_with_brute_force() {
    let (mut rng, mut broken) = (rng(1), 0);
    for round in 0..500 {
        let table = random_table(&mut rng, round % 3 == 0);
        let mut costs = edits(&table);
        let obeys = triples().all(|(x, y, z)| costs[x][z] <= costs[x][y] + costs[y][z] + 1e-9);
        let symmetric = triples().all(|(x, y, _)| costs[x][y] == costs[y][x]);
        assert_eq!(table.check_triangle(Run::new()).is_ok(), obeys, "{table:?}");
        assert_eq!(table.check_symmetry().is_ok(), symmetric, "{table:?}");
        broken += usize::from(!obeys);

        for (via, x, y) in triples() {
            costs[x][y] = costs[x][y].min(costs[x][via] + costs[via][y]);
        }
        let closed = table.closure(Run::new()).unwrap();
        assert_eq!(closed.check_triangle(Run::new()), Ok(()));
        for (found, expected) in edits(&closed).concat().into_iter().zip(costs.concat()) {
            assert_relative_eq!(found, expected, max_relative = 1e-12);
        }
    }
    assert!((50..450).contains(&broken));
}

#[test]
fn a_closure_of_tenths_stays_in_tenths() {
    let mut table = CostTable::default();
    table.set_substitution('a', 'b', 0.1).unwrap();
    table.set_substitution('b', 'c', 0.7).unwrap();
    assert_eq!(
        table.closure(Run::new()).unwrap().substitute(&'a', &'c'),
        0.8
    );
}

#[test]
fn errors_name_the_symbols_at_fault() {
    let mut table = CostTable::default();
    assert_eq!(table.check_triangle(Run::new()), Ok(()));
    table.set_deletion('k', 9.0).unwrap();
    assert_eq!(
        table.check_triangle(Run::new()).unwrap_err().to_string(),
        "the costs break the triangle inequality: deleting 'k' costs 9, but replacing 'k' with \
         an unlisted symbol costs 1 and deleting an unlisted symbol costs 1"
    );
    assert_eq!(
        table.check_symmetry().unwrap_err().to_string(),
        "the costs are not symmetric: inserting 'k' costs 1, but deleting 'k' costs 9"
    );
    assert!(matches!(
        table.set_substitution('k', 'k', 1.0),
        Err(Error::BadTable(_))
    ));
}

#[test]
fn a_long_sparse_table_is_checked_through_its_listed_pairs() {
    let mut table = CostTable::default();
    for from in (0..10_000_u32).step_by(2) {
        table.set_substitution(from, from + 1, 0.25).unwrap();
    }
    assert_eq!(table.check_triangle(Run::new()), Ok(()));
    table.set_substitution(9_999, 0, 0.5).unwrap();
    let message = table.check_triangle(Run::new()).unwrap_err().to_string();
    assert!(
        message.contains("replacing 9998 with 0 costs 1"),
        "{message}"
    );
}

#[test]
fn a_model_that_does_not_vouch_is_checked_over_the_alphabet() {
    struct Power(i32);

    impl CostModel<i32> for Power {
        fn insert(&self, _: &i32) -> f64 {
            4.5
        }

        fn delete(&self, _: &i32) -> f64 {
            4.5
        }

        fn substitute(&self, from: &i32, to: &i32) -> f64 {
            f64::from(from - to).abs().powi(self.0)
        }
    }

    let (linear, squared) = (
        Numbered::new(&[1, 2, 3], &Power(1)).unwrap(),
        Numbered::new(&[1, 2, 3], &Power(2)).unwrap(),
    );
    assert_eq!(
        (linear.check_triangle(Run::new()), squared.check_symmetry()),
        (Ok(()), Ok(()))
    );
    assert!(
        squared
            .check_triangle(Run::new())
            .unwrap_err()
            .to_string()
            .contains("replacing 1 with 3 costs 4")
    );
    assert_eq!(linear.step(), Some(0.5));
    let row = [0, 1, 2].map(|to| squared.substitute(&0, &to));
    assert_eq!(
        (row, squared.insertions()),
        ([0.0, 1.0, 4.0], &[4.5; 3][..])
    );
}

#[test]
fn rows_of_ids_are_priced_as_single_pairs_are() {
    let mut table = CostTable::new(uniform(1.0, 1.0, 0.7));
    for to in 1..30 {
        table.set_substitution(0, to, 0.1).unwrap();
        table.set_substitution(to, to + 1, 0.3).unwrap();
    }
    for size in [5, 100] {
        let ids: Vec<u32> = (0..size).collect();
        let space = Numbered::new(&ids, &table).unwrap();
        let rows = space.substitution_rows(&Vec::from_iter(&ids)).unwrap();
        let mut found = vec![0.0; ids.len() - 1];
        for from in &ids {
            rows.fill(from, 1..ids.len(), &mut found);
            let expected = ids[1..].iter().map(|to| table.substitute(from, to));
            assert_eq!(found, Vec::from_iter(expected));
        }
    }
}

#[test]
fn a_large_alphabet_needs_no_square_table() {
    let mut table = CostTable::new(uniform(2.0, 2.0, 3.0));
    table.set_substitution(7, 199_999, 0.5).unwrap();
    let tokens: Vec<u32> = (0..200_000).collect();
    let targets: Vec<_> = tokens.chunks(2).collect();
    let distances = Aligner::new(&table)
        .distances(&[[199_998, 7]], &targets)
        .unwrap();
    assert_eq!(
        [distances[[0, 0]], distances[[0, 3]], distances[[0, 99_999]]],
        [6.0, 3.0, 0.5]
    );
}

#[test]
fn a_median_needs_the_symbols_that_lead_to_its_own_and_one_more() {
    let mut table = CostTable::default();
    for (from, to) in [('0', 'O'), ('O', 'Q'), ('5', 'S')] {
        table.set_substitution(from, to, 0.5).unwrap();
    }
    let needed = |table: &CostTable<char>| {
        let mut symbols = table.named_symbols_for(&['O', 'x']);
        symbols.sort_unstable();
        String::from_iter(symbols)
    };
    assert_eq!(needed(&table), "05O");
    table.set_deletion('S', 0.5).unwrap();
    assert_eq!(needed(&table), "0OS");
}

#[test]
fn a_cancelled_check_or_closure_leaves_no_verdict() {
    struct Stop;

    impl seq_batch::Observer for Stop {
        fn cancelled(&self) -> bool {
            true
        }
    }

    let mut table = CostTable::default();
    table.set_substitution('0', 'O', 0.5).unwrap();
    let run = Run::new().observer(&Stop);
    assert!(matches!(table.closure(run), Err(Error::Cancelled(_))));
    assert!(matches!(
        table.check_triangle(run),
        Err(Error::Cancelled(_))
    ));
    assert_eq!(table.check_triangle(Run::new()), Ok(()));
}
