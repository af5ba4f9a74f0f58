//! Inputs far from those of the targets: tiny, huge, lopsided, repetitive, or on large alphabets.
//! No rival should be faster on them, and time should grow no faster than the algorithm needs.

use anyhow::Result;
use benches::{DNA, ENGLISH, Generator};
use serde_json::Value;
use ssk::Kernel;

use super::package::{exact_row, row};
use super::unusual_distances::chinese;
use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Job};
use crate::timer::Timer;

pub const JOBS: &[Job] = &[
    ("unusual-ssk-words", kernel_pair),
    ("unusual-medians", medians),
    ("unusual-growth", growth),
];

fn kernel_pair(bench: &mut Bench) -> Result<()> {
    let input = (Generator::new(21).strings(ENGLISH, 5, 2), 3, 0.5);
    let functions = ("kernel_pair", &["kernel.pair"][..]);
    let work = "`ssk`, two words of 5 letters";
    exact_row(bench, work, AtLeast(1.0), functions, (&input, 1))
}

fn medians(bench: &mut Bench) -> Result<()> {
    let mut generator = Generator::new(23);
    let mut groups = |groups: usize, alphabet: &str, length: usize, count: usize, rate: f64| {
        let group = |_| {
            let source = generator.string(alphabet, length);
            generator.copies(&source, alphabet, rate, count)
        };
        (0..groups).map(group).collect::<Vec<_>>()
    };
    let giant = groups(1, DNA, 3_000, 1, 0.0).concat();
    let inputs = [
        ("3 words, 15% noise", groups(1_000, ENGLISH, 8, 3, 0.15)),
        ("5 words, 40% noise", groups(1_000, ENGLISH, 8, 5, 0.4)),
        (
            "100,000 strings of 20",
            groups(1, ENGLISH, 20, 100_000, 0.2),
        ),
        ("3 strings of 5,000", groups(1, DNA, 5_000, 3, 0.1)),
        (
            "10 lines of 100 Chinese characters",
            groups(10, &chinese(), 100, 10, 0.2),
        ),
        (
            "5,000 strings of 60, 10 of them distinct",
            vec![vec![groups(1, DNA, 60, 10, 0.1).concat(); 500].concat()],
        ),
        (
            "30 strings of 30 and one of 3,000",
            vec![[groups(1, DNA, 30, 30, 0.1).concat(), giant].concat()],
        ),
        (
            "one of 5,000 strings among 200 of 10",
            [
                groups(200, DNA, 60, 10, 0.1),
                groups(1, DNA, 60, 5_000, 0.1),
            ]
            .concat(),
        ),
    ];
    let total = |sods: &Value| {
        sods.as_array()
            .map(|sods| sods.iter().filter_map(Value::as_u64).sum::<u64>())
    };
    let no_worse = |ours: &Value, theirs: Option<&Value>| {
        theirs.is_none_or(|theirs| total(ours) <= total(theirs))
    };
    for (work, groups) in &inputs {
        let (work, side) = (
            format!("`medians`, a group: {work}"),
            (groups, groups.len()),
        );
        row(
            bench,
            &work,
            AtLeast(1.0),
            ("median_sods", side),
            (&["medians.greedy"], side),
            no_worse,
        )?;
    }
    Ok(())
}

fn growth(bench: &mut Bench) -> Result<()> {
    let run = bench.run;
    let copies = |length, count| {
        let mut generator = Generator::new(24);
        let source = generator.string(DNA, length);
        generator.copies(&source, DNA, 0.1, count)
    };
    let median = |strings: &[String]| {
        Ok(median::Options::new()
            .run(run)
            .median(strings, None)
            .map(drop)?)
    };
    let consensus = |strings: &[String]| {
        Ok(median::consensus::Options::new()
            .run(run)
            .consensus(strings, None)
            .map(drop)?)
    };
    let gram = |strings: &[String]| Ok(Kernel::default().gram(strings, run).map(drop)?);
    tenfold(
        bench,
        "median, 20,000 strings",
        1,
        [copies(100, 2_000), copies(100, 20_000)],
        median,
    )?;
    tenfold(
        bench,
        "median, length 10,000",
        2,
        [copies(1_000, 20), copies(10_000, 20)],
        median,
    )?;
    tenfold(
        bench,
        "consensus, 20,000 strings",
        1,
        [copies(100, 2_000), copies(100, 20_000)],
        consensus,
    )?;
    tenfold(
        bench,
        "consensus, length 10,000",
        2,
        [copies(1_000, 20), copies(10_000, 20)],
        consensus,
    )?;
    tenfold(
        bench,
        "Gram, 5,000 strings",
        2,
        [copies(100, 500), copies(100, 5_000)],
        gram,
    )?;
    tenfold(
        bench,
        "Gram, length 10,000",
        1,
        [copies(1_000, 50), copies(10_000, 50)],
        gram,
    )
}

/// A row for an input ten times the usual, where time must grow as this `power` of the size. Twice
/// that allows for leaving the caches.
fn tenfold(
    bench: &mut Bench,
    work: &str,
    power: i32,
    [usual, large]: [Vec<String>; 2],
    call: impl Fn(&[String]) -> Result<()>,
) -> Result<()> {
    let usual = Timer::new(|| call(&usual)).named("a tenth of that");
    bench.overhead(
        work,
        2.0 * 10_f64.powi(power),
        Timer::new(|| call(&large)),
        usual,
    )
}
