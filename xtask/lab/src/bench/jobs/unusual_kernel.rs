//! The subsequence kernel on inputs that nothing was tuned to.

use anyhow::{Result, ensure};
use benches::{DNA, ENGLISH, Generator, PROTEIN};
use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use seq_batch::Run;
use ssk::{Algorithm, Error, Kernel};

use super::package::exact_row;
use crate::bench::Target::{self, AtLeast};
use crate::bench::{Bench, Job};
use crate::kernel_race::{agree, patiently};
use crate::python;
use crate::timer::Timer;

pub const JOBS: &[Job] = &[
    ("unusual-kernel-rival", rival),
    ("unusual-kernel-python", from_python),
    ("unusual-kernel-auto", auto),
    ("unusual-kernel-features", features),
    ("unusual-kernel-memory", memory),
];

const DECAY: f64 = 0.5;

/// A matrix of the blended kernel. Without columns it is symmetric.
struct Case {
    name: &'static str,
    rows: Vec<String>,
    columns: Option<Vec<String>>,
    p: usize,
}

impl Case {
    fn kernel(&self, algorithm: Algorithm) -> Result<Kernel, Error> {
        let blended = Kernel::builder().lengths(1..=self.p).decay(DECAY);
        blended.algorithm(algorithm).build()
    }

    fn matrix(&self, kernel: &Kernel, run: Run<'_>) -> Result<Array2<f64>, Error> {
        match &self.columns {
            Some(columns) => kernel.cross(&self.rows, columns, run),
            None => kernel.gram(&self.rows, run),
        }
    }
}

fn cases() -> Vec<Case> {
    let mut random = Generator::new(1);
    let words = random.words(100_000);
    let characters: Vec<String> = ('一'..).take(4_000).map(String::from).collect();
    let chinese = (0..300).map(|_| random.text(&characters, 80).replace(' ', ""));
    let chinese = chinese.collect();
    let mut giant = random.strings(PROTEIN, 100, 200);
    giant.push(random.string(PROTEIN, 100_000));
    let few = random.strings(PROTEIN, 100, 100);
    let repeats = (0..2_000).map(|_| few[random.rng.random_range(0..few.len())].clone());
    let repeats = repeats.collect();
    let mut ambiguous = random.strings(DNA, 100, 1_000);
    (ambiguous.iter_mut().step_by(20)).for_each(|read| read.insert(50, 'N'));
    let [reads, probes] = [10_000, 100].map(|count| random.strings(DNA, 100, count));
    #[rustfmt::skip]
    let cases = [
        ("3 words", words[..3].to_vec(), None, 3),
        ("1,000 strings of 5 letters", random.strings(ENGLISH, 5, 1_000), None, 3),
        ("100,000 words against 3", words.clone(), Some(words[..3].to_vec()), 3),
        ("3 words against 100,000", words[..3].to_vec(), Some(words), 3),
        ("10,000 reads against 100", reads, Some(probes), 5),
        ("300 Chinese sentences", chinese, None, 3),
        ("2,000 copies of 100 proteins", repeats, None, 5),
        ("1,000 reads, 50 with an N", ambiguous, None, 5),
        ("40 proteins", random.strings(PROTEIN, 200, 40), None, 30),
        ("200 proteins and one of 100,000", giant, None, 3),
        ("3 strings of 100,000 bases", random.strings(DNA, 100_000, 3), None, 5),
    ];
    let case = |(name, rows, columns, p)| Case {
        name,
        rows,
        columns,
        p,
    };
    cases.map(case).into()
}

/// strkernels takes the first few strings, and its time is scaled by pairs. It reads bytes, and
/// holds whole tables, so it sits out Chinese and the giants.
fn rival(bench: &mut Bench) -> Result<()> {
    let run = bench.run;
    let is_plain = |string: &String| string.is_ascii() && string.len() < 1_000;
    for case in cases().iter().filter(|case| case.rows.iter().all(is_plain)) {
        let kernel = case.kernel(Algorithm::Auto)?;
        let ours = case.matrix(&kernel, run)?;
        let side = (20_000 / (case.p * case.rows[0].len())).min(300);
        let sides = [Some(&case.rows), case.columns.as_ref()];
        let [rows, columns] = sides.map(|all| all.map(|all| &all[..side.min(all.len())]));
        let corner = (side.min(ours.nrows()), side.min(ours.ncols()));
        let given = (rows, columns, case.p, DECAY);
        let theirs = python::rival("kernel.gram", &given, |theirs: Vec<Vec<f64>>| {
            let theirs = Array2::from_shape_vec(corner, theirs.concat())?;
            let close = |(at, value): (_, &f64)| f64::abs(ours[at] - value) < 1e-9;
            ensure!(theirs.indexed_iter().all(close), "the matrices differ");
            Ok(())
        })?;
        let pairs = |(rows, columns): (usize, usize)| match case.columns {
            Some(_) => rows * columns,
            None => rows * (rows + 1) / 2,
        };
        let work = format!("kernel of {}, lengths 1 to {}, a pair", case.name, case.p);
        let timer = Timer::new(|| case.matrix(&kernel, run)).per(pairs(ours.dim()));
        bench.speed(&work, AtLeast(2.0), timer, [theirs.per(pairs(corner))])?;
    }
    Ok(())
}

fn from_python(bench: &mut Bench) -> Result<()> {
    let input = (Generator::new(21).strings(ENGLISH, 5, 2), 3, DECAY);
    let calls = ("kernel_pair", &["kernel.pair"][..]);
    exact_row(
        bench,
        "`ssk`, two words of 5 letters",
        AtLeast(1.0),
        calls,
        (&input, 1),
    )
}

/// `auto` against the fastest of the algorithms that it picks from.
fn auto(bench: &mut Bench) -> Result<()> {
    let run = bench.run;
    for case in &cases() {
        let auto = case.kernel(Algorithm::Auto)?;
        let start = std::time::Instant::now();
        let expected = case.matrix(&auto, run)?;
        let patience = 3.0 * start.elapsed().as_secs_f64();
        let mut others = Vec::new();
        for algorithm in [Algorithm::Dp, Algorithm::Features, Algorithm::SparseDp] {
            let kernel = case.kernel(algorithm)?;
            if let Some(found) = patiently(patience, run, |run| case.matrix(&kernel, run))? {
                let is_right = found.iter().zip(&expected).all(|(&a, &b)| agree(a, b));
                ensure!(is_right, "{algorithm} differs on {}", case.name);
                let timer = Timer::new(move || case.matrix(&kernel, run));
                others.push(timer.named(&format!("our `{algorithm}`")));
            }
        }
        let work = format!("kernel by `auto` of {}, lengths 1 to {}", case.name, case.p);
        let ours = Timer::new(|| case.matrix(&auto, run));
        bench.speed(&work, AtLeast(1.0 / 1.3), ours, others)?;
    }
    Ok(())
}

fn features(bench: &mut Bench) -> Result<()> {
    let (reads, run) = (Generator::new(1).strings(DNA, 100, 2_000), bench.run);
    let kernel = Kernel::new(5, DECAY)?;
    let matrix = kernel.features(&reads, run)?.matrix;
    let expected = kernel.oracle(&reads[0], &reads[1], run)?;
    let product = matrix.row(0).dot(&matrix.row(1));
    ensure!(agree(product, expected), "the features are wrong");
    let ours = Timer::new(|| kernel.features(&reads, run));
    bench.time("feature vectors of 2,000 reads, p = 5", Target::None, ours)
}

/// Each input at two sizes. The bounds allow 20 MB for the program, and grow no faster than the
/// strings and the result do.
fn memory(bench: &mut Bench) -> Result<()> {
    let reads = |length, count| Generator::new(1).strings(DNA, length, count);
    for size in [1, 10] {
        let bound = |megabytes: f64| 20.0 + megabytes * size as f64;
        let work = format!("kernel of {size}0,000 reads against 100, p = 5, memory");
        bench.memory(&work, bound(25.0), |run| {
            let reads = reads(100, size * 10_000);
            Ok(Kernel::new(5, DECAY)?.cross(&reads, &reads[..100], run)?)
        })?;
        let work = format!("kernel of {size},000 reads in blocks of 8 MB, p = 3, memory");
        bench.memory(&work, 25.0 + bound(3.0), |run| {
            let sink = |_: ArrayView2<'_, f64>| anyhow::Ok(());
            Kernel::default().gram_blocks(&reads(100, size * 1_000), None, 8_000_000, run, sink)
        })?;
        let work = format!("kernel by `dp` of 3 strings of {size},000 bases, p = 10, memory");
        bench.memory(&work, bound(1.0), |run| {
            let kernel = Kernel::builder().length(10).algorithm(Algorithm::Dp);
            Ok(kernel.build()?.gram(&reads(size * 1_000, 3), run)?)
        })?;
    }
    Ok(())
}
