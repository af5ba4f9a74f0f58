//! Time and memory at ten times the usual size, which should grow no faster than the algorithm needs.

use anyhow::Result;
use benches::{DNA, Generator};
use edit_core::Uniform;
use median::{Options, consensus};
use seq_batch::Run;
use ssk::Kernel;

use crate::bench::{Bench, Job};
use crate::timer::Timer;

type Call = fn(&[String], Run<'static>) -> Result<()>;
/// How many strings, and how long.
type Size = (usize, usize);

pub const JOBS: &[Job] = &[("growth-time", time), ("growth-memory", memory)];

/// The work, the power of the size that its time must grow as, and the usual and the large size.
#[rustfmt::skip]
const CASES: &[(&str, Call, i32, [Size; 2])] = &[
    ("median, 20,000 strings", median, 1, [(2_000, 100), (20_000, 100)]),
    ("median, length 10,000", median, 2, [(20, 1_000), (20, 10_000)]),
    ("median, 3 strings of 100,000", median, 2, [(3, 10_000), (3, 100_000)]),
    ("median, fractional costs, 20,000 strings", fractional, 1, [(2_000, 100), (20_000, 100)]),
    ("median, fractional costs, length 10,000", fractional, 2, [(5, 1_000), (5, 10_000)]),
    ("10 clusters of 20,000 strings", clusters, 1, [(2_000, 100), (20_000, 100)]),
    ("consensus, 20,000 strings", consensus, 1, [(2_000, 100), (20_000, 100)]),
    ("consensus, length 10,000", consensus, 2, [(20, 1_000), (20, 10_000)]),
    ("Gram, 5,000 strings", gram, 2, [(500, 100), (5_000, 100)]),
    ("Gram, length 10,000", gram, 1, [(50, 1_000), (50, 10_000)]),
];

fn median(strings: &[String], run: Run<'static>) -> Result<()> {
    Ok(Options::new().run(run).median(strings, None).map(drop)?)
}

fn fractional(strings: &[String], run: Run<'static>) -> Result<()> {
    let costs = Uniform::new(0.7, 0.9, 1.1)?;
    let options = Options::new().costs(&costs).run(run);
    Ok(options.median(strings, None).map(drop)?)
}

fn clusters(strings: &[String], run: Run<'static>) -> Result<()> {
    let options = Options::new().run(run);
    Ok(options.k_medians(strings, None, 10).map(drop)?)
}

fn consensus(strings: &[String], run: Run<'static>) -> Result<()> {
    let options = consensus::Options::new().run(run);
    Ok(options.consensus(strings, None).map(drop)?)
}

fn gram(strings: &[String], run: Run<'static>) -> Result<()> {
    Ok(Kernel::default().gram(strings, run).map(drop)?)
}

fn copies((count, length): Size) -> Vec<String> {
    let mut generator = Generator::new(24);
    let source = generator.string(DNA, length);
    generator.copies(&source, DNA, 0.1, count)
}

fn time(bench: &mut Bench) -> Result<()> {
    let run = bench.run;
    for &(work, call, power, sizes) in CASES {
        let [usual, large] = sizes.map(copies);
        let usual = Timer::new(|| call(&usual, run)).named("a tenth of that");
        // Twice the growth allows for leaving the caches.
        let most = 2.0 * 10_f64.powi(power);
        bench.overhead(work, most, Timer::new(|| call(&large, run)), usual)?;
    }
    Ok(())
}

/// Memory that grew as the square of the length would pass the target many times over. The Gram
/// matrices have rows of their own.
fn memory(bench: &mut Bench) -> Result<()> {
    for &(work, call, _, [_, large]) in CASES.iter().filter(|case| !case.0.starts_with("Gram")) {
        let work = format!("{work}, memory");
        bench.memory(&work, 250.0, |run| call(&copies(large), run))?;
    }
    Ok(())
}
