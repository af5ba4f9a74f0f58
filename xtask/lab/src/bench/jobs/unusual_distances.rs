//! Distances on inputs far from those of the targets. No rival should be faster on them.

use anyhow::Result;
use benches::{DNA, ENGLISH, Generator};
use serde::Serialize;

use super::package::exact_row;
use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Job};

pub const JOBS: &[Job] = &[
    ("unusual-pairs", pairs),
    ("unusual-lines", lines),
    ("unusual-tokens", tokens),
    ("unusual-matrices", matrices),
    ("unusual-thin", thin),
    ("unusual-cutoffs", cutoffs),
];

/// A function in `package.py`, and its rival.
type Functions = [&'static str; 2];

const DISTANCES: Functions = ["short_pairs", "distances.rapidfuzz_short_pairs"];
const CUTOFFS: Functions = ["short_cutoffs", "distances.rapidfuzz_short_cutoffs"];
const WEIGHTED: Functions = ["short_weighted", "distances.rapidfuzz_short_weighted"];
const INDELS: Functions = ["short_indels", "distances.rapidfuzz_short_indels"];
const SCRIPTS: Functions = ["short_scripts", "distances.rapidfuzz_short_scripts"];
const SENTENCES: Functions = ["sentences", "distances.rapidfuzz_sentences"];
const RECTANGLE: Functions = ["rectangle", "distances.rectangle"];
const NEAR: Functions = ["near", "distances.near"];

/// 3,000 Chinese characters.
pub(super) fn chinese() -> String {
    ('\u{4e00}'..).take(3_000).collect()
}

/// A row of `function` in `package.py` against `rival`, which must give the same numbers.
fn same(
    bench: &mut Bench,
    work: &str,
    [function, rival]: Functions,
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
        ("`distance` with a cutoff, two words", CUTOFFS),
        ("`distance` with three costs, two words", WEIGHTED),
        ("`distance` without substitutions, two words", INDELS),
        ("`editops` as a list, two words", SCRIPTS),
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

fn lines(bench: &mut Bench) -> Result<()> {
    let (mut generator, chinese) = (Generator::new(25), &chinese()[..]);
    #[rustfmt::skip]
    let rows = [
        ("`distance`, 30 Chinese characters, 20% apart", DISTANCES, chinese, 30, 0.2),
        ("`distance`, 150 Chinese characters, 20% apart", DISTANCES, chinese, 150, 0.2),
        ("`distance`, 150 letters, 50% apart", DISTANCES, ENGLISH, 150, 0.5),
        ("`distance` with three costs, 100 letters, 5% apart", WEIGHTED, ENGLISH, 100, 0.05),
        ("`distance` without substitutions, 150 Chinese characters, 50% apart", INDELS, chinese, 150, 0.5),
        ("`distance` with a cutoff, 10,000 Chinese characters, 1% apart", CUTOFFS, chinese, 10_000, 0.01),
    ];
    for (work, functions, alphabet, length, rate) in rows {
        let texts = generator.strings(alphabet, length, 100_000 / length);
        let pair = |text: String| [generator.copy(&text, alphabet, rate), text];
        let pairs: Vec<_> = texts.into_iter().map(pair).collect();
        same(bench, work, functions, &pairs, pairs.len())?;
    }
    Ok(())
}

/// rapidfuzz compares tokens by hash alone. A `str` keeps its hash, so after the first round of a
/// row it has that for free, unless the tokens are made anew.
fn tokens(bench: &mut Bench) -> Result<()> {
    let mut generator = Generator::new(26);
    let (words, numbers) = (generator.words(40), Vec::from_iter(0..1_000));
    let lists: Vec<_> = (0..2_000).map(|_| generator.sample(&words, 12)).collect();
    let pairs: Vec<_> = lists.chunks(2).collect();
    let work = "`distance`, two lists of 12 words";
    same(bench, work, DISTANCES, &pairs, pairs.len())?;
    let sentences: Vec<_> = lists.iter().map(|words| words.join(" ")).collect();
    let pairs: Vec<_> = sentences.chunks(2).collect();
    let work = "`split` and `distance`, two sentences of 12 words";
    same(bench, work, SENTENCES, &pairs, pairs.len())?;
    let work = "`cdist`, one list of 12 words to 2,000";
    same(bench, work, RECTANGLE, &[&lists[..1], &lists], 1)?;
    let lists: Vec<_> = (0..400).map(|_| generator.sample(&numbers, 50)).collect();
    let pairs: Vec<_> = lists.chunks(2).collect();
    let work = "`distance`, two lists of 50 integers";
    same(bench, work, DISTANCES, &pairs, pairs.len())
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
    )
}

fn thin(bench: &mut Bench) -> Result<()> {
    let mut generator = Generator::new(27);
    let words = generator.words(100_000);
    let names = generator.strings(&chinese(), 8, 20_000);
    let line = |index: usize| generator.string(ENGLISH, 50 + index * 37 % 100);
    let lines: Vec<_> = (0..5_000).map(line).collect();
    let paragraphs = generator.strings(&chinese(), 300, 500);
    #[rustfmt::skip]
    let rows = [
        ("one word to 100,000", [&words[..1], &words], false),
        ("100,000 words to one", [&words, &words[..1]], false),
        ("100,000 words to four", [&words, &words[..4]], false),
        ("one name of 8 Chinese characters to 20,000", [&names[..1], &names], false),
        ("one line of about 100 letters to 5,000", [&lines[1..2], &lines], true),
        ("4 paragraphs of 300 Chinese characters to 500", [&paragraphs[..4], &paragraphs], true),
    ];
    for (work, sides, also_near) in rows {
        same(bench, &format!("`cdist`, {work}"), RECTANGLE, &sides, 1)?;
        if also_near {
            same(
                bench,
                "`cdist`, the same with a cutoff",
                NEAR,
                &(sides, 3),
                1,
            )?;
        }
    }
    Ok(())
}

/// Russian letters, and spaces as often as in prose.
fn russian() -> String {
    ('а'..='я').chain([' '; 6]).collect()
}

fn cutoffs(bench: &mut Bench) -> Result<()> {
    let (mut generator, russian) = (Generator::new(28), &russian()[..]);
    let lines = generator.strings(russian, 300, 1_000);
    let copies = |generator: &mut Generator, rate| {
        Vec::from_iter((0..1_000).map(|_| generator.copy(&lines[0], russian, rate)))
    };
    let (loose, close) = (copies(&mut generator, 0.02), copies(&mut generator, 0.001));
    let line = |index: usize| generator.string(ENGLISH, 1_500 + index * 37 % 3_000);
    let pages: Vec<_> = (0..200).map(line).collect();
    #[rustfmt::skip]
    let rows = [
        ("one line of 300 Russian letters to 1,000 others", [&lines[..1], &lines], 20),
        ("30 such lines to the same", [&lines[..30], &lines], 20),
        ("one such line to 1,000 copies, 2% apart", [&lines[..1], &loose], 20),
        ("one such line to 1,000 copies, 0.1% apart", [&lines[..1], &close], 1),
        ("4 pages of about 3,000 letters to 200", [&pages[..4], &pages], 60),
    ];
    for (work, sides, cutoff) in rows {
        let work = format!("`cdist`, cutoff {cutoff}, {work}");
        same(bench, &work, NEAR, &(sides, cutoff), 1)?;
    }
    Ok(())
}
