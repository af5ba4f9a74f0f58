use approx::assert_relative_eq;
use edit_core::Operation::{self, Delete, Insert, Replace};
use edit_core::{Aligner, CostModel, CostTable, Edit, Error, Run, Script, Unit, apply, distance};
use rand::RngExt;

use crate::{Line, price, random_table, rng, uniform, word};

type Steps = Vec<(Operation, usize, usize)>;

fn steps(script: &Script) -> Steps {
    script
        .edits
        .iter()
        .map(|edit| (edit.operation, edit.source, edit.target))
        .collect()
}

/// `expected` lists every cheapest script, the one that the tie rule picks first.
fn check(
    a: &str,
    b: &str,
    costs: &dyn CostModel<char>,
    cost: f64,
    expected: &[&[(Operation, usize, usize)]],
) {
    let aligner = Aligner::new(costs);
    let script = aligner.script(a, b).unwrap();
    assert_eq!((aligner.distance(a, b), script.cost), (Ok(cost), cost));
    assert_eq!(aligner.pairwise(&[a, b]).unwrap()[[0, 1]], cost);
    assert_eq!(steps(&script), expected[0]);
    let all = aligner.all_scripts(a, b).unwrap();
    assert_eq!(
        all.map(|script| steps(&script)).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn positions_count_symbols_of_the_unedited_strings() {
    check(
        "ring",
        "brink",
        &Unit,
        2.0,
        &[&[(Insert, 0, 0), (Replace, 3, 4)]],
    );
    check(
        "ñu🦉s",
        "nu🦋s",
        &Unit,
        2.0,
        &[&[(Replace, 0, 0), (Replace, 2, 2)]],
    );
    check("", "hj", &Unit, 2.0, &[&[(Insert, 0, 0), (Insert, 0, 1)]]);
    check("", "", &Unit, 0.0, &[&[]]);
}

#[test]
fn ties_follow_the_rule() {
    let swapped: [&[_]; 3] = [
        &[(Replace, 0, 0), (Replace, 1, 1)],
        &[(Insert, 0, 0), (Delete, 1, 2)],
        &[(Delete, 0, 0), (Insert, 2, 1)],
    ];
    check("xy", "yx", &Unit, 2.0, &swapped);
    check(
        "ad",
        "abc",
        &Unit,
        2.0,
        &[
            &[(Insert, 1, 1), (Replace, 1, 2)],
            &[(Replace, 1, 1), (Insert, 2, 2)],
        ],
    );
    check(
        "aa",
        "a",
        &Unit,
        1.0,
        &[&[(Delete, 0, 0)], &[(Delete, 1, 1)]],
    );
}

#[test]
fn scripts_obey_the_costs() {
    let replaced: Steps = (0..4)
        .map(|position| (Replace, position, position))
        .collect();
    check("tops", "stop", &uniform(5.0, 5.0, 2.0), 8.0, &[&replaced]);
    check(
        "plank",
        "lank",
        &uniform(0.25, 0.25, 0.25),
        0.25,
        &[&[(Delete, 0, 0)]],
    );
    check(
        "TCC",
        "T",
        &uniform(2.0, 2.0, 5.0),
        4.0,
        &[&[(Delete, 1, 1), (Delete, 2, 1)]],
    );
    let mut table = CostTable::new(uniform(2.0, 2.0, 3.0));
    table
        .set_substitution('5', 'S', 0.25)
        .unwrap()
        .set_substitution('0', 'O', 0.25)
        .unwrap();
    check(
        "5L0T.",
        "SLOT",
        &table,
        2.5,
        &[&[(Replace, 0, 0), (Replace, 2, 2), (Delete, 4, 4)]],
    );
}

#[test]
fn equal_symbols_need_not_be_matched_and_edits_do_not_chain() {
    let mut table = CostTable::default();
    table.set_deletion('a', 10.0).unwrap();
    check(
        "ab",
        "b",
        &table,
        2.0,
        &[&[(Replace, 0, 0), (Delete, 1, 1)]],
    );
    check("a", "", &table, 10.0, &[&[(Delete, 0, 0)]]);
    assert_eq!(
        Aligner::new(&table.closure(Run::new()).unwrap()).distance("a", ""),
        Ok(2.0)
    );
}

/// The tenths that each alignment costs.
fn alignments(a: &[char], b: &[char], costs: &dyn CostModel<char>) -> Vec<u32> {
    let after = |cost: f64, a, b| {
        alignments(a, b, costs)
            .into_iter()
            .map(move |rest| rest + (cost * 10.0).round() as u32)
    };
    let mut all = Vec::from_iter((a.is_empty() && b.is_empty()).then_some(0));
    all.extend(
        a.first()
            .into_iter()
            .flat_map(|x| after(costs.delete(x), &a[1..], b)),
    );
    all.extend(
        b.first()
            .into_iter()
            .flat_map(|y| after(costs.insert(y), a, &b[1..])),
    );
    let both = a.first().zip(b.first()).into_iter();
    all.extend(both.flat_map(|(x, y)| after(costs.substitute(x, y), &a[1..], &b[1..])));
    all
}

#[test]
fn all_scripts_are_the_cheapest_alignments() {
    let mut rng = rng(5);
    for _ in 0..300 {
        let (table, a, b) = (
            random_table(&mut rng, false),
            word(&mut rng, 4, 3),
            word(&mut rng, 4, 3),
        );
        let all = alignments(&a, &b, &table);
        let least = all.iter().min().unwrap();
        let aligner = Aligner::new(&table);
        let scripts: Vec<_> = aligner.all_scripts(&a, &b).unwrap().collect();
        assert_eq!(
            scripts.len(),
            all.iter().filter(|&cost| cost == least).count()
        );
        assert_eq!(scripts[0].edits, aligner.script(&a, &b).unwrap().edits);
        for (index, script) in scripts.iter().enumerate() {
            assert!(!scripts[..index].contains(script));
            assert_eq!(script.apply(&a, &b).unwrap(), b);
            assert_relative_eq!(
                price(script, &a, &b, &table),
                f64::from(*least) / 10.0,
                max_relative = 1e-12
            );
        }
    }
}

#[test]
fn all_scripts_is_lazy() {
    let scripts = Aligner::default().all_scripts(&"a".repeat(200), &"a".repeat(100));
    assert_eq!(scripts.unwrap().take(3).count(), 3);
}

#[test]
fn any_subset_of_a_script_lies_between_its_ends() {
    let mut rng = rng(6);
    for _ in 0..300 {
        let (a, b) = (word(&mut rng, 20, 3), word(&mut rng, 20, 3));
        let edits = edit_core::script(&a, &b).edits;
        let some: Vec<_> = edits.iter().filter(|_| rng.random()).collect();
        let between = apply(some.iter().copied(), &a, &b).unwrap();
        assert_eq!(
            (distance(&a, &between), distance(&between, &b)),
            (some.len(), edits.len() - some.len())
        );
    }
}

#[test]
fn edits_that_do_not_fit_are_errors() {
    let edit = |operation, source, target| Edit {
        operation,
        source,
        target,
    };
    let bad: [&[Edit]; 4] = [
        &[edit(Delete, 2, 0)],
        &[edit(Insert, 0, 2)],
        &[edit(Replace, usize::MAX, 0)],
        &[edit(Delete, 1, 0), edit(Delete, 0, 0)],
    ];
    for edits in bad {
        assert!(matches!(
            apply(edits, "ab", "cd"),
            Err(Error::BadScript { .. })
        ));
    }
}

#[test]
fn long_scripts_cost_their_distance() {
    let mut rng = rng(7);
    let a: Vec<char> = (0..9_000).map(|_| rng.random_range('a'..='d')).collect();
    let changed = |&symbol: &char| {
        if rng.random_bool(0.2) {
            word(&mut rng, 2, 4)
        } else {
            vec![symbol]
        }
    };
    let b: Vec<char> = a.iter().flat_map(changed).collect();
    for costs in [
        &Unit as &dyn CostModel<char>,
        &random_table(&mut rng, false),
    ] {
        let script = Aligner::new(costs).script(&a, &b).unwrap();
        assert_eq!(script.apply(&a, &b).unwrap(), b);
        assert_eq!(Aligner::new(costs).distance(&a, &b), Ok(script.cost));
        assert_relative_eq!(
            price(&script, &a, &b, costs),
            script.cost,
            max_relative = 1e-9
        );
    }
}

#[test]
fn alignments_line_up() {
    let shown = |a: &str, b: &str| edit_core::script(a, b).alignment(a, b).unwrap();
    assert_eq!(shown("中文x", "中x").to_string(), "中文x\n| - |\n中  x");
    assert_eq!(shown("a\tb", "a b").to_string(), "a\\tb\n|* |\na  b");
    assert_eq!(
        format!("{:2}", shown("abc", "abd")),
        "ab\n||\nab\n\nc\n*\nd"
    );
    let (a, b) = (["to", "be"], ["not", "to", "go"]);
    let words = edit_core::script(&a, &b).alignment(&a, &b).unwrap();
    assert_eq!(words.to_string(), "    to be\n+   |  *\nnot to go");
}

#[test]
fn work_past_a_limit_is_refused() {
    let (costs, huge) = (Line { gap: 1.0 }, vec![0.0; 1 << 24]);
    assert!(matches!(
        Aligner::modelled(&costs).script(&huge, &[1.0]),
        Err(Error::Limit(_))
    ));
    let (aligner, long) = (Aligner::default(), "a".repeat(100_000));
    assert!(matches!(aligner.matrix(&long, &long), Err(Error::Limit(_))));
    assert!(matches!(
        aligner.all_scripts(&long, &long),
        Err(Error::Limit(_))
    ));
}
