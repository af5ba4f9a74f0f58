//! The subsequence kernel: against strkernels, and against itself.

use std::time::Instant;

use anyhow::{Result, ensure};
use benches::{DNA, ENGLISH, Generator, PROTEIN};
use ndarray::Array2;
use seq_batch::{Run, Sequence, Symbol};
use ssk::{Algorithm, Kernel, KernelBuilder};

use crate::bench::Target::{self, AtLeast, AtMost};
use crate::bench::{Bench, Job};
use crate::kernel_race::{self, agree, entrant};
use crate::python;
use crate::timer::{Timer, race};

#[rustfmt::skip]
pub const JOBS: &[Job] = &[
    ("kernel-dp-splice", |bench| gram(bench, Algorithm::Dp, "splice", 10, [100, 100], 20.0)),
    ("kernel-dp-scop", |bench| gram(bench, Algorithm::Dp, "scop_1_1", 10, [32, 32], 20.0)),
    ("kernel-dp-reuters", |bench| gram(bench, Algorithm::Dp, "reuters4_clean", 10, [16, 16], 20.0)),
    ("kernel-auto-splice", |bench| gram(bench, Algorithm::Auto, "splice", 5, [1000, 100], 200.0)),
    ("kernel-auto-scop", |bench| gram(bench, Algorithm::Auto, "scop_1_1", 3, [1000, 50], 500.0)),
    ("kernel-auto-reuters", |bench| gram(bench, Algorithm::Auto, "reuters4_clean", 3, [1000, 24], 2000.0)),
    ("kernel-pair", pair),
    ("kernel-memory", memory),
    ("kernel-threads", threads),
    ("kernel-words", words),
    ("kernel-overheads", overheads),
    ("kernel-prepared", prepared),
    ("kernel-grid-pair", |bench| grid(bench, "one pair", |_| 2)),
    ("kernel-grid-gram", |bench| grid(bench, "a Gram matrix", |length| (4096 / length).clamp(3, 128))),
];

const DECAY: f64 = 0.5;

/// The kernel that strkernels computes.
fn blended(p: usize) -> KernelBuilder {
    Kernel::builder().lengths(1..=p).decay(DECAY)
}

/// p · |s| · |t|, summed over distinct pairs.
pub(super) fn cells(strings: &[String], p: usize) -> usize {
    let total: usize = strings.iter().map(String::len).sum();
    let own: usize = strings.iter().map(|string| string.len().pow(2)).sum();
    p * (total * total + own) / 2
}

/// Checks a few entries of a matrix against the oracle.
fn check<S>(kernel: &Kernel, strings: &[S], gram: &Array2<f64>, run: Run<'_>) -> Result<()>
where
    S: Sequence<Symbol: Symbol>,
{
    ensure!(gram == gram.t(), "the matrix is not symmetric");
    for row in [0, strings.len() / 2, strings.len() - 2] {
        let expected = kernel.oracle(&strings[row], &strings[row + 1], run)?;
        ensure!(
            agree(gram[[row, row + 1]], expected),
            "row {row} differs from the oracle"
        );
    }
    Ok(())
}

/// We take `counts[0]` strings, and the rival the first `counts[1]` of them.
fn gram(
    bench: &mut Bench,
    algorithm: Algorithm,
    data: &str,
    p: usize,
    counts: [usize; 2],
    ratio: f64,
) -> Result<()> {
    let (strings, run) = (bench.data.sample(data, counts[0])?, bench.run);
    let kernel = blended(p).algorithm(algorithm).build()?;
    let ours = kernel.gram(&strings, run)?;
    check(&kernel, &strings, &ours, run)?;
    let few = &strings[..counts[1].min(strings.len())];
    let theirs = python::rival(
        "kernel.gram",
        &(few, (), p, DECAY),
        |theirs: Vec<Vec<f64>>| {
            let close = |(i, row): (usize, &Vec<f64>)| {
                row.iter()
                    .zip(ours.row(i))
                    .all(|(a, b)| (a - b).abs() < 1e-9)
            };
            ensure!(
                theirs.len() == few.len() && theirs.iter().enumerate().all(close),
                "the matrices differ"
            );
            Ok(())
        },
    )?;
    let work = format!(
        "Gram by `{algorithm}` of {} strings, {data}, lengths 1 to {p}, a cell",
        strings.len()
    );
    let ours = Timer::new(|| kernel.gram(&strings, run)).per(cells(&strings, p));
    bench.speed(&work, AtLeast(ratio), ours, [theirs.per(cells(few, p))])
}

fn pair(bench: &mut Bench) -> Result<()> {
    let (kernel, run) = (blended(5).build()?, bench.run);
    for (name, alphabet) in [("DNA", DNA), ("letters", ENGLISH)] {
        let strings = Generator::new(1).strings(alphabet, 1_000, 2);
        let ours = || kernel.value(&strings[0], &strings[1], run);
        let expected = kernel.oracle(&strings[0], &strings[1], run)?;
        ensure!(
            agree(ours()?, expected),
            "the value differs from the oracle"
        );
        let theirs = python::rival("kernel.pair", &(&strings, 5, DECAY), |theirs: f64| {
            ensure!((theirs - expected).abs() < 1e-9, "the values differ");
            Ok(())
        })?;
        let work = format!("kernel of one pair, 1,000 symbols of {name}, lengths 1 to 5");
        bench.speed(&work, AtLeast(10.0), Timer::new(ours), [theirs])?;
    }
    Ok(())
}

fn memory(bench: &mut Bench) -> Result<()> {
    for p in [3, 10] {
        let work = format!("kernel of one pair, 10,000 symbols, lengths 1 to {p}, memory");
        bench.memory(&work, 50.0, |run| {
            let strings = Generator::new(1).strings(ENGLISH, 10_000, 2);
            Ok(blended(p).build()?.value(&strings[0], &strings[1], run)?)
        })?;
    }
    Ok(())
}

fn threads(bench: &mut Bench) -> Result<()> {
    for (count, p) in [(300, 10), (2_000, 3)] {
        let (strings, kernel) = (bench.data.sample("scop_1_1", count)?, blended(p).build()?);
        let algorithm = kernel.choice(&strings, None, bench.run)?;
        let work = format!("Gram by `{algorithm}` of {count} strings, scop_1_1");
        bench.two_threads(&work, AtLeast(1.8), |run| kernel.gram(&strings, run))?;
    }
    Ok(())
}

fn split(texts: &[String]) -> Vec<Vec<&str>> {
    texts
        .iter()
        .map(|text| text.split_whitespace().collect())
        .collect()
}

fn words(bench: &mut Bench) -> Result<()> {
    let (texts, run) = (bench.data.sample("reuters4_clean", 1_410)?, bench.run);
    let strings = split(&texts);
    let auto = Kernel::new(3, DECAY)?;
    let dp = auto.to_builder().algorithm(Algorithm::Dp).build()?;
    check(&auto, &strings, &auto.gram(&strings, run)?, run)?;
    let [ours, dp] = [&auto, &dp].map(|kernel| Timer::new(|| kernel.gram(&strings, run)));
    let target = bench.on_real_data(AtLeast(3.0));
    bench.speed(
        "Gram of words, reuters4_clean, p = 3",
        target,
        ours,
        [dp.named("our `dp`")],
    )
}

/// Gradients and extreme decays, on each tuned algorithm and on a lone pair.
fn overheads(bench: &mut Bench) -> Result<()> {
    let run = bench.run;
    let proteins = bench.data.sample("scop_1_1", 100)?;
    matrix_overheads(bench, "scop_1_1", &proteins, 5)?;
    let dna = bench.data.sample("splice", 1_000)?;
    matrix_overheads(bench, "splice", &dna, 5)?;
    let kernel = blended(5).build()?;
    let value = Timer::new(|| kernel.gram(&dna, run)).named("the value");
    let gradient = Timer::new(|| kernel.gram_gradient(&dna, None, run));
    let work = "Gram by `features`, splice, lengths 1 to 5, with gradients: 8 matrices";
    bench.overhead(work, 4.0, gradient, value)?;
    let texts = bench.data.sample("reuters4_clean", 400)?;
    matrix_overheads(bench, "words of reuters4_clean", &split(&texts), 3)?;

    let strings = Generator::new(1).strings(PROTEIN, 2_000, 2);
    let value = |kernel: &Kernel| kernel.value(&strings[0], &strings[1], run);
    let gradient = |kernel: &Kernel| kernel.gradient(&strings[0], &strings[1], run);
    overhead_rows(bench, "one pair, 2,000 symbols, p = 5", 5, value, gradient)
}

fn matrix_overheads<S>(bench: &mut Bench, data: &str, strings: &[S], p: usize) -> Result<()>
where
    S: Sequence<Symbol: Symbol>,
{
    let run = bench.run;
    let algorithm = Kernel::new(p, DECAY)?.choice(strings, None, run)?;
    let work = format!("Gram by `{algorithm}`, {data}, p = {p}");
    let gradient = |kernel: &Kernel| kernel.gram_gradient(strings, None, run);
    overhead_rows(
        bench,
        &work,
        p,
        |kernel| kernel.gram(strings, run),
        gradient,
    )
}

fn overhead_rows<V, G>(
    bench: &mut Bench,
    work: &str,
    p: usize,
    value: impl Fn(&Kernel) -> Result<V, ssk::Error>,
    gradient: impl Fn(&Kernel) -> Result<G, ssk::Error>,
) -> Result<()> {
    let usual = Kernel::new(p, DECAY)?;
    let baseline = |name| Timer::new(|| value(&usual)).named(name);
    let ours = Timer::new(|| gradient(&usual));
    bench.overhead(
        &format!("{work}, with gradients"),
        4.0,
        ours,
        baseline("the value"),
    )?;
    for decay in [0.01, 1.0] {
        let kernel = Kernel::new(p, decay)?;
        let ours = Timer::new(|| value(&kernel));
        bench.overhead(
            &format!("{work}, λ = {decay}"),
            1.5,
            ours,
            baseline("λ = 0.5"),
        )?;
    }
    Ok(())
}

fn prepared(bench: &mut Bench) -> Result<()> {
    let (strings, run) = (bench.data.sample("scop_1_1", 1_008)?, bench.run);
    let (queries, training) = strings.split_at(8);
    let kernel = Kernel::new(3, DECAY)?;
    let reference = kernel.prepare(training, run)?;
    let (found, expected) = (
        reference.cross(queries, run)?,
        kernel.cross(queries, training, run)?,
    );
    ensure!(
        found.iter().zip(&expected).all(|(&a, &b)| agree(a, b)),
        "preparing changes the values"
    );
    let unprepared = Timer::new(|| kernel.cross(queries, training, run)).named("unprepared");
    let work = "kernel of 8 queries with 1,000 prepared strings, scop_1_1, p = 3";
    bench.speed(
        work,
        Target::None,
        Timer::new(|| reference.cross(queries, run)),
        [unprepared],
    )
}

/// `auto` against every other algorithm. The row shows the worst cell.
fn grid(bench: &mut Bench, name: &str, count: fn(usize) -> usize) -> Result<()> {
    let mut worst = (0.0, String::new());
    for length in [8, 32, 128, 512, 2_048, 8_192] {
        for alphabet in [2, 8, 32, 128, 1_024, 8_192] {
            let strings = kernel_race::strings(count(length), length, alphabet);
            for p in [2, 3, 5, 10] {
                let mut ratio = against_the_best(&strings, p, 0.0, bench.run)?;
                // Among so many cells, a few short races meet a busy moment.
                if ratio > 1.15 {
                    ratio = against_the_best(&strings, p, 1.0, bench.run)?;
                }
                if ratio > worst.0 {
                    worst = (
                        ratio,
                        format!("length {length}, alphabet {alphabet}, p = {p}"),
                    );
                }
            }
        }
    }
    let work = format!(
        "`auto` for {name}, time over the best algorithm's, at worst ({})",
        worst.1
    );
    bench.quality(&work, AtMost(1.3), worst.0, None);
    Ok(())
}

fn against_the_best(strings: &[Vec<u32>], p: usize, budget: f64, run: Run<'static>) -> Result<f64> {
    let auto = Kernel::new(p, DECAY)?;
    let start = Instant::now();
    let expected = kernel_race::work(&auto, strings, run)?;
    let patience = 2.0 * start.elapsed().as_secs_f64();
    let mut timers = vec![Timer::new(|| kernel_race::work(&auto, strings, run))];
    for &algorithm in &Algorithm::ALL[1..] {
        let kernel = auto.to_builder().algorithm(algorithm).build()?;
        timers.extend(entrant(kernel, strings, Some(expected), patience, run)?);
    }
    let times: Vec<f64> = race(&mut timers, budget)?.into_iter().flatten().collect();
    Ok(times[0] / times.iter().copied().fold(f64::INFINITY, f64::min))
}
