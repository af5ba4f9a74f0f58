//! The speed targets again, through the Python package, with conversion included.

use anyhow::{Result, ensure};
use benches::{DNA, ENGLISH, Generator, PROTEIN, ProteinCosts};
use median::Options;
use serde::Serialize;
use serde_json::Value;

use super::distances::pair;
use super::kernel::cells;
use super::shapes::rows;
use crate::bench::Target::{self, AtLeast};
use crate::bench::{Bench, Job};
use crate::drawings::Labelled;
use crate::python;

#[rustfmt::skip]
pub const JOBS: &[Job] = &[
    ("python-distance-short", short_pairs),
    ("python-distance-all", all_pairs),
    ("python-distance-long", long_pairs),
    ("python-median-search-cnr", |bench| medians(bench, "search", "cnr", "abpoa", 10.0)),
    ("python-median-search-lambda", |bench| medians(bench, "search", "lambda", "abpoa", 4.0)),
    ("python-median-search-protein", |bench| medians(bench, "search", "protein", "greedy", 5.0)),
    ("python-median-search-freeman", |bench| medians(bench, "search", "freeman", "greedy", 4.0)),
    ("python-median-set-cnr", |bench| medians(bench, "set", "cnr", "set_median", 3.0)),
    ("python-median-set-lambda", |bench| medians(bench, "set", "lambda", "set_median", 3.0)),
    ("python-median-set-protein", |bench| medians(bench, "set", "protein", "set_median", 3.0)),
    ("python-median-set-freeman", |bench| medians(bench, "set", "freeman", "set_median", 3.0)),
    ("python-median-greedy-cnr", |bench| medians(bench, "greedy", "cnr", "greedy", 3.0)),
    ("python-median-greedy-lambda", |bench| medians(bench, "greedy", "lambda", "greedy", 3.0)),
    ("python-median-greedy-protein", |bench| medians(bench, "greedy", "protein", "greedy", 3.0)),
    ("python-median-greedy-freeman", |bench| medians(bench, "greedy", "freeman", "greedy", 3.0)),
    ("python-consensus", consensus),
    ("python-kernel-dp-splice", |bench| gram(bench, "dp", "splice", 10, [100, 100], 20.0)),
    ("python-kernel-dp-scop", |bench| gram(bench, "dp", "scop_1_1", 10, [32, 32], 20.0)),
    ("python-kernel-dp-reuters", |bench| gram(bench, "dp", "reuters4_clean", 10, [16, 16], 20.0)),
    ("python-kernel-auto-splice", |bench| gram(bench, "auto", "splice", 5, [1000, 100], 200.0)),
    ("python-kernel-auto-scop", |bench| gram(bench, "auto", "scop_1_1", 3, [1000, 50], 500.0)),
    ("python-kernel-auto-reuters", |bench| gram(bench, "auto", "reuters4_clean", 3, [1000, 24], 2000.0)),
    ("python-kernel-pair", kernel_pair),
    ("python-shapes", prototypes),
];

/// One side of a row: its input, and the units of work in that.
type Side<'a, I> = (&'a I, usize);

/// A row of `function` in `package.py` against the fastest of `rivals`. `check` gets our answer,
/// and then ours with each rival's.
pub(super) fn row(
    bench: &mut Bench,
    work: &str,
    target: Target,
    (function, ours): (&str, Side<'_, impl Serialize>),
    (rivals, theirs): (&[&str], Side<'_, impl Serialize>),
    check: impl Fn(&Value, Option<&Value>) -> bool,
) -> Result<()> {
    let mut answer = Value::Null;
    let timer = python::package(function, bench.run.simd_level(), ours.0, |found| {
        answer = found;
        ensure!(check(&answer, None), "it is not the Rust crate's");
        Ok(())
    })?;
    let rival = |rival: &&str| {
        let timer = python::rival(rival, theirs.0, |found| {
            ensure!(check(&answer, Some(&found)), "it differs from ours");
            Ok(())
        })?;
        Ok(timer.per(theirs.1))
    };
    let rivals = rivals.iter().map(rival).collect::<Result<Vec<_>>>()?;
    bench.speed(
        &format!("Python: {work}"),
        target,
        timer.per(ours.1),
        rivals,
    )
}

/// A [`row`] where both sides take the same input and must give the same numbers.
pub(super) fn exact_row(
    bench: &mut Bench,
    work: &str,
    target: Target,
    (function, rivals): (&str, &[&str]),
    input: Side<'_, impl Serialize>,
) -> Result<()> {
    row(
        bench,
        work,
        target,
        (function, input),
        (rivals, input),
        agree,
    )
}

fn agree(ours: &Value, theirs: Option<&Value>) -> bool {
    match (ours, theirs) {
        (_, None) => true,
        (Value::Array(ours), Some(Value::Array(theirs))) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| agree(a, Some(b)))
        }
        (_, Some(theirs)) => {
            (ours.as_f64().zip(theirs.as_f64())).is_some_and(|(a, b)| (a - b).abs() < 1e-9)
        }
    }
}

fn short_pairs(bench: &mut Bench) -> Result<()> {
    let mut generator = Generator::new(7);
    let functions = ("short_pairs", &["distances.rapidfuzz_short_pairs"][..]);
    let words = generator.words(10_000);
    let pairs: Vec<_> = words.iter().zip(generator.words(10_000)).collect();
    let work = "one `distance` call on two words";
    exact_row(bench, work, AtLeast(1.0), functions, (&pairs, pairs.len()))
}

fn all_pairs(bench: &mut Bench) -> Result<()> {
    for (name, strings) in [
        ("2,000 words", Generator::new(1).words(2_000)),
        (
            "500 DNA strings of 110",
            Generator::new(2).strings(DNA, 110, 500),
        ),
    ] {
        let work = format!("`cdist`, {name}, a pair");
        let functions = ("all_pairs", &["distances.all_pairs"][..]);
        exact_row(
            bench,
            &work,
            AtLeast(2.0),
            functions,
            (&strings, strings.len().pow(2)),
        )?;
    }
    let (strings, costs) = (
        Generator::new(3).strings(PROTEIN, 100, 300),
        ProteinCosts::new(4),
    );
    let input = (&strings, (PROTEIN, &costs.substitutions, costs.gap));
    let work = "`cdist`, cost table, 300 proteins of 100, a pair";
    let functions = ("all_pairs_by_table", &["distances.all_pairs_by_table"][..]);
    exact_row(
        bench,
        work,
        AtLeast(2.0),
        functions,
        (&input, strings.len().pow(2)),
    )
}

fn long_pairs(bench: &mut Bench) -> Result<()> {
    for length in [1_000, 10_000, 100_000] {
        for percent in [5, 30] {
            let input = pair(DNA, length, f64::from(percent) / 100.0);
            for task in ["distance", "script"] {
                let work = format!("one pair of {length}, {percent}% apart, {task}");
                let rivals = ["rapidfuzz", "edlib"].map(|name| format!("distances.{name}_{task}"));
                let rivals = rivals.each_ref().map(String::as_str);
                exact_row(bench, &work, AtLeast(2.0), (task, &rivals), (&input, 1))?;
            }
        }
    }
    let costs = ProteinCosts::new(6);
    let input = (
        pair(PROTEIN, 1_000, 0.3),
        (PROTEIN, &costs.substitutions, costs.gap),
    );
    let functions = ("script_by_table", &["distances.script_by_table"][..]);
    let work = "one pair of 1000, cost table, script";
    exact_row(bench, work, AtLeast(1.0), functions, (&input, 1))
}

fn medians(bench: &mut Bench, method: &str, data: &str, rival: &str, ratio: f64) -> Result<()> {
    let groups = bench.data.groups(data)?;
    let found = Options::new().method(method.parse()?).medians(&groups)?;
    let values: Value = found.into_iter().map(|found| found.value).collect();
    row(
        bench,
        &format!("`{method}` median, {data}, a group"),
        AtLeast(ratio),
        ("medians", (&(&groups, method), groups.len())),
        (&[&format!("medians.{rival}")], (&groups, groups.len())),
        |ours, _| *ours == values,
    )
}

fn consensus(bench: &mut Bench) -> Result<()> {
    let (groups, length) = (bench.data.groups("cnr")?, 110);
    let found = median::consensus::Options::new()
        .length(length)
        .consensuses(&groups)?;
    let values: Value = found
        .into_iter()
        .flatten()
        .map(|found| found.value)
        .collect();
    row(
        bench,
        "consensus, cnr, length given, a group",
        AtLeast(2.0),
        ("consensuses", (&(&groups, length), groups.len())),
        (&["medians.abpoa"], (&groups, groups.len())),
        |ours, _| *ours == values,
    )
}

/// We take `counts[0]` strings, and the rival the first `counts[1]` of them.
fn gram(
    bench: &mut Bench,
    algorithm: &str,
    data: &str,
    p: usize,
    counts: [usize; 2],
    ratio: f64,
) -> Result<()> {
    let strings = bench.data.sample(data, counts[0])?;
    let few = &strings[..counts[1].min(strings.len())];
    row(
        bench,
        &format!(
            "`gram` by `{algorithm}` of {} strings, {data}, lengths 1 to {p}, a cell",
            strings.len()
        ),
        AtLeast(ratio),
        (
            "gram",
            (
                &(&strings, p, 0.5, algorithm, few.len()),
                cells(&strings, p),
            ),
        ),
        (&["kernel.gram"], (&(few, (), p, 0.5), cells(few, p))),
        agree,
    )
}

fn kernel_pair(bench: &mut Bench) -> Result<()> {
    let input = (Generator::new(1).strings(ENGLISH, 1_000, 2), 5, 0.5);
    let work = "`ssk` of one pair, 1,000 letters, lengths 1 to 5";
    exact_row(
        bench,
        work,
        AtLeast(10.0),
        ("kernel_pair", &["kernel.pair"]),
        (&input, 1),
    )
}

fn prototypes(bench: &mut Bench) -> Result<()> {
    let [train, test] = Labelled::splits(&bench.data, "pendigits")?;
    let fitted = shapes::Options::new().prototypes(&train.drawings, &train.labels, 3)?;
    let accuracy = Value::from(test.accuracy(&fitted, bench.run)?);
    let input = (rows(&train), rows(&test), 3);
    row(
        bench,
        "prototypes, pendigits, 3 a class, encode and fit",
        AtLeast(10.0),
        ("prototypes", (&input, 1)),
        (&["shapes.barycentres"], (&input, 1)),
        |ours, _| agree(ours, Some(&accuracy)),
    )
}
