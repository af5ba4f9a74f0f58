//! Distances on inputs far from those of the targets. No rival should be faster on them.

use anyhow::Result;
use benches::{DNA, ENGLISH, Generator};
use serde::Serialize;

use super::package::exact_row;
use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Job};

pub const JOBS: &[Job] = &[("unusual-pairs", pairs), ("unusual-matrices", matrices)];

/// 3,000 Chinese characters.
pub(super) fn chinese() -> String {
    ('\u{4e00}'..).take(3_000).collect()
}

/// A row of `function` in `package.py` against `rival`, which must give the same numbers.
fn same(
    bench: &mut Bench,
    work: &str,
    [function, rival]: [&str; 2],
    input: &impl Serialize,
    units: usize,
) -> Result<()> {
    exact_row(
        bench,
        work,
        AtLeast(1.0),
        (function, &[rival]),
        (input, units),
    )
}

fn pairs(bench: &mut Bench) -> Result<()> {
    let mut generator = Generator::new(21);
    let words = generator.words(4_000);
    let pairs: Vec<_> = words.chunks(2).collect();
    for (work, functions) in [
        (
            "`distance` with a cutoff, two words",
            ["short_cutoffs", "distances.rapidfuzz_short_cutoffs"],
        ),
        (
            "`distance` with three costs, two words",
            ["short_weighted", "distances.rapidfuzz_short_weighted"],
        ),
        (
            "`editops` as a list, two words",
            ["short_scripts", "distances.rapidfuzz_short_scripts"],
        ),
    ] {
        same(bench, work, functions, &pairs, pairs.len())?;
    }
    let (chinese, functions) = (chinese(), ["distance", "distances.rapidfuzz_distance"]);
    let text = generator.string(&chinese, 10_000);
    let pair = [generator.copy(&text, &chinese, 0.1), text];
    same(
        bench,
        "`distance`, 10,000 Chinese characters, 10% apart",
        functions,
        &pair,
        1,
    )?;
    let pair = [5, 100_000].map(|length| generator.string(ENGLISH, length));
    same(
        bench,
        "`distance`, 5 letters to 100,000",
        functions,
        &pair,
        1,
    )
}

fn matrices(bench: &mut Bench) -> Result<()> {
    let mut generator = Generator::new(22);
    let functions = ["all_pairs", "distances.all_pairs"];
    let mut with_giant = generator.words(300);
    with_giant.push(generator.string(ENGLISH, 100_000));
    for (work, strings) in [
        ("3 words", generator.words(3)),
        ("300 words and one string of 100,000", with_giant),
        (
            "500 lines of 40 Chinese characters",
            generator.strings(&chinese(), 40, 500),
        ),
        (
            "1,000 strings of 60, 20 of them distinct",
            vec![generator.strings(DNA, 60, 20); 50].concat(),
        ),
    ] {
        same(bench, &format!("`cdist`, {work}"), functions, &strings, 1)?;
    }
    let vocabulary = generator.words(5_000);
    let texts: Vec<_> = (0..500).map(|_| generator.text(&vocabulary, 20)).collect();
    let tokens: Vec<Vec<_>> = texts.iter().map(|text| text.split(' ').collect()).collect();
    same(
        bench,
        "`cdist`, 500 lists of 20 words",
        functions,
        &tokens,
        1,
    )?;
    let sides = [generator.words(1), generator.words(100_000)];
    same(
        bench,
        "`cdist`, one word to 100,000",
        ["rectangle", "distances.rectangle"],
        &sides,
        1,
    )
}
