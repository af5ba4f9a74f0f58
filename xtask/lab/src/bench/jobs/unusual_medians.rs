//! Medians of groups far from those of the targets: tiny, huge, lopsided, repetitive, or on large
//! alphabets. No rival should be faster on them.

use anyhow::Result;
use benches::{DNA, ENGLISH, Generator};
use serde_json::Value;

use super::package::row;
use super::unusual_distances::chinese;
use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Job};

type Groups = Vec<Vec<String>>;

pub const JOBS: &[Job] = &[
    ("unusual-medians-small", small),
    ("unusual-medians-large", large),
    ("unusual-medians-long", long),
];

/// `count` groups, each of so many `copies` of a string of `length`.
fn groups(count: usize, copies: usize, alphabet: &str, length: usize, noise: f64) -> Groups {
    let mut generator = Generator::new(23);
    let group = |_| {
        let source = generator.string(alphabet, length);
        generator.copies(&source, alphabet, noise, copies)
    };
    (0..count).map(group).collect()
}

#[rustfmt::skip]
fn small(bench: &mut Bench) -> Result<()> {
    let (three, five) = (groups(1_000, 3, ENGLISH, 8, 0.15), groups(1_000, 5, ENGLISH, 8, 0.4));
    let shortest = groups(1_000, 3, DNA, 5, 0.15);
    against(bench, "search", "greedy", "3 words, 15% noise", &three)?;
    against(bench, "search", "greedy", "5 words, 40% noise", &five)?;
    against(bench, "search", "greedy", "3 strings of 5 bases, 15% noise", &shortest)?;
    against(bench, "search", "greedy", "8 strings of 8 bases, 40% noise", &groups(1_000, 8, DNA, 8, 0.4))?;
    against(bench, "search", "greedy", "4 names of 20, 20% noise", &groups(1_000, 4, ENGLISH, 20, 0.2))?;
    against(bench, "greedy", "greedy", "3 words, 15% noise", &three)?;
    against(bench, "greedy", "greedy", "3 strings of 5 bases, 15% noise", &shortest)?;
    through(bench, "median_calls", "search", "greedy", "3 words, a call each", &three)?;
    through(bench, "median_calls", "search", "greedy", "3 strings of 5 bases, a call each", &shortest)?;
    through(bench, "median_calls", "set", "set_median", "3 words, a call each", &three)?;
    against(bench, "set", "set_median", "3 words, 15% noise", &three)?;
    against(bench, "set", "set_median", "20 words, 15% noise", &groups(300, 20, ENGLISH, 8, 0.15))
}

fn large(bench: &mut Bench) -> Result<()> {
    let giant = [groups(1, 30, DNA, 30, 0.1), groups(1, 1, DNA, 3_000, 0.0)];
    let repeats = vec![groups(1, 10, DNA, 60, 0.1).concat(); 500];
    let uneven = [
        groups(200, 10, DNA, 60, 0.1),
        groups(1, 5_000, DNA, 60, 0.1),
    ];
    #[rustfmt::skip]
    let inputs = [
        ("100,000 strings of 20", groups(1, 100_000, ENGLISH, 20, 0.2)),
        ("10 lines of 100 Chinese characters", groups(10, 10, &chinese(), 100, 0.2)),
        ("5,000 strings of 60, 10 of them distinct", vec![repeats.concat()]),
        ("30 strings of 30 and one of 3,000", vec![giant.concat().concat()]),
        ("one of 5,000 strings among 200 of 10", uneven.concat()),
    ];
    for (work, groups) in &inputs {
        against(bench, "search", "greedy", work, groups)?;
    }
    Ok(())
}

fn long(bench: &mut Bench) -> Result<()> {
    for (work, groups) in [
        ("3 reads of 110", groups(200, 3, DNA, 110, 0.1)),
        ("3 reads of 500", groups(40, 3, DNA, 500, 0.1)),
        ("3 reads of 10,000", groups(1, 3, DNA, 10_000, 0.1)),
        ("20 reads of 10,000", groups(1, 20, DNA, 10_000, 0.1)),
    ] {
        against(bench, "search", "abpoa", work, &groups)?;
    }
    Ok(())
}

/// A row with all the groups in one call.
fn against(
    bench: &mut Bench,
    method: &str,
    rival: &str,
    work: &str,
    groups: &Groups,
) -> Result<()> {
    through(bench, "median_sods", method, rival, work, groups)
}

/// A row of `method`, through a `function` in `package.py`, against a `rival` in `medians.py`, whose
/// SODs may add up to at most 0.5% less.
fn through(
    bench: &mut Bench,
    function: &str,
    method: &str,
    rival: &str,
    work: &str,
    groups: &Groups,
) -> Result<()> {
    let total = |sods: &Value| {
        let sods = sods.as_array();
        sods.map(|sods| sods.iter().filter_map(Value::as_f64).sum::<f64>())
    };
    row(
        bench,
        &format!("`{method}` median, a group: {work}"),
        AtLeast(1.0),
        (function, (&(groups, method), groups.len())),
        (&[&format!("medians.{rival}")], (groups, groups.len())),
        |ours, theirs| {
            theirs.is_none_or(|theirs| total(ours) <= total(theirs).map(|sum| 1.005 * sum))
        },
    )
}
