//! The subsequence kernel: the worked examples, which algorithm wins where, and Lodhi et al.'s F1.

use anyhow::{Result, ensure};
use benches::Generator;
use seq_batch::{Run, SimdLevel};
use ssk::{Algorithm, Kernel, KernelBuilder};

use crate::kernel_race::{self, entrant};
use crate::markdown::{duration, rounded};
use crate::python;
use crate::repro::{Axis, Experiment, Line, LinePlot, Repro, WinnerMap};
use crate::timer::Timer;

pub const EXPERIMENTS: &[Experiment] = &[
    ("kernel-examples", examples),
    ("kernel-map", map),
    ("kernel-growth", growth),
    ("kernel-reuters", reuters),
];

const DECAY: f64 = 0.5;
/// Seconds for the repeats of one timing.
const BUDGET: f64 = 0.05;

fn raw(p: usize) -> KernelBuilder {
    Kernel::builder().length(p).decay(DECAY).normalize(false)
}

fn examples(repro: &mut Repro) -> Result<()> {
    let (run, power) = (repro.run, |exponent| DECAY.powi(exponent));
    let table = raw(1).build()?.suffix_table("gatta", "cata", run)?;
    let row = |(symbol, cells): (char, ndarray::ArrayView1<'_, f64>)| {
        let cells = cells.iter().map(|cell| format!("{}", cell / power(2)));
        [symbol.to_string()].into_iter().chain(cells).collect()
    };
    let rows: Vec<_> = "cata".chars().zip(table.columns()).map(row).collect();
    let title = "The suffix table of gatta and cata at p = 1, in units of λ²";
    repro.table(title, &["", "g", "a", "t", "t", "a"], &rows)?;

    let gatta = [
        6.0 * power(2),
        2.0 * power(4) + 2.0 * power(5) + power(7),
        2.0 * power(7),
    ];
    let science = ["science is organized knowledge", "wisdom is organized life"];
    let mut cases = vec![
        (["cat", "car"], raw(2), power(4)),
        (
            ["cat", "car"],
            raw(2).normalize(true),
            1.0 / (2.0 + power(2)),
        ),
    ];
    cases.extend(
        (1..)
            .zip(gatta)
            .map(|(p, value)| (["gatta", "cata"], raw(p), value)),
    );
    let printed = (1..).zip([0.580, 0.580, 0.478, 0.439, 0.406, 0.370]);
    cases.extend(printed.map(|(p, value)| (science, raw(p).normalize(true), value)));
    let mut rows = Vec::new();
    for ([s, t], parameters, published) in cases {
        let kernel = parameters.clone().build()?;
        let ours = kernel.value(s, t, run)?;
        for algorithm in Algorithm::ALL {
            let other = parameters
                .clone()
                .algorithm(algorithm)
                .build()?
                .value(s, t, run)?;
            ensure!(
                kernel_race::agree(other, ours),
                "{algorithm} differs on {s} and {t}"
            );
        }
        let kind = if kernel.is_normalized() {
            "normalised"
        } else {
            "raw"
        };
        let case = format!("{s} / {t}, p = {}, {kind}", kernel.max_length());
        rows.push(vec![case, format!("{published:.6}"), format!("{ours:.6}")]);
    }
    repro.table(
        "Values at λ = 0.5",
        &["Case", "Expected", "Every algorithm"],
        &rows,
    )
}

/// The dynamic programme as the slides print it, in scalar code.
fn slides_dp(s: &[u32], t: &[u32], p: usize) -> f64 {
    let (width, square) = (t.len() + 1, DECAY * DECAY);
    // DP_2 to DP_p, in the previous row and in this one.
    let mut above = vec![0.0; width * (p - 1)];
    let mut current = above.clone();
    let mut total = 0.0;
    for a in s {
        for (j, b) in t.iter().enumerate() {
            let matched = if a == b { square } else { 0.0 };
            let mut suffix = matched;
            for left in j * (p - 1)..(j + 1) * (p - 1) {
                let here = left + p - 1;
                current[here] =
                    suffix + DECAY * (above[here] + current[left]) - square * above[left];
                suffix = matched * above[left];
            }
            total += suffix;
        }
        std::mem::swap(&mut above, &mut current);
    }
    total
}

/// One way to compute the kernel of a pair.
#[derive(Clone, Copy)]
enum Way {
    SlidesDp,
    /// On the machine's narrowest instruction set.
    Narrow(Algorithm),
    Tuned(Algorithm),
    /// The trie with at most this many gaps, which is another kernel.
    Gaps(usize),
}

impl Way {
    fn name(self) -> String {
        match self {
            Self::SlidesDp => "dp, scalar".into(),
            Self::Narrow(algorithm) | Self::Tuned(algorithm) => algorithm.to_string(),
            Self::Gaps(gaps) => format!("trie, {gaps} gaps"),
        }
    }

    /// Seconds for one raw value, or infinity past a limit or past `patience` seconds.
    fn time(
        self,
        [length, alphabet, p]: [usize; 3],
        patience: f64,
        run: Run<'static>,
    ) -> Result<f64> {
        let strings = kernel_race::strings(2, length, alphabet);
        let expected = raw(p).build()?.value(&strings[0], &strings[1], run)?;
        let narrow = run.simd(SimdLevel::available().pop().unwrap_or_default());
        let (kernel, expected, run) = match self {
            Self::SlidesDp => {
                let work = || slides_dp(&strings[0], &strings[1], p);
                // Its subtraction costs it digits wherever matches are far apart.
                ensure!(
                    (work() - expected).abs() <= 1e-6 * (expected + 1e-6),
                    "the scalar DP differs"
                );
                return Timer::infallible(work).best(BUDGET);
            }
            Self::Narrow(algorithm) => (raw(p).algorithm(algorithm), Some(expected), narrow),
            Self::Tuned(algorithm) => (raw(p).algorithm(algorithm), Some(expected), run),
            Self::Gaps(gaps) => (raw(p).max_gaps(gaps), None, run),
        };
        let timer = entrant(kernel.build()?, &strings, expected, patience, run)?;
        timer.map_or(Ok(f64::INFINITY), |timer| timer.best(BUDGET))
    }
}

/// The slides' algorithms, the likeliest winners first.
const SCALAR: [Way; 10] = [
    Way::Narrow(Algorithm::SparseDp),
    Way::SlidesDp,
    Way::Narrow(Algorithm::Trie),
    Way::Narrow(Algorithm::ListScan),
    Way::Narrow(Algorithm::KdTree),
    Way::Narrow(Algorithm::RangeTree),
    Way::Narrow(Algorithm::LayeredRangeTree),
    Way::Narrow(Algorithm::ListOfLists),
    Way::Narrow(Algorithm::SuffixRecursion),
    Way::Narrow(Algorithm::Naive),
];
const TUNED: [Way; 3] = [
    Way::Tuned(Algorithm::SparseDp),
    Way::Tuned(Algorithm::Dp),
    Way::Tuned(Algorithm::Features),
];

fn map(repro: &mut Repro) -> Result<()> {
    const LENGTHS: [usize; 5] = [16, 64, 256, 1_024, 4_096];
    const ALPHABETS: [usize; 6] = [2, 8, 32, 128, 1_024, 8_192];
    repro.text(
        "The fastest algorithm for the raw kernel of two random strings, at λ = 0.5. In the scalar \
         maps the DP is the slides' recurrence, and the sparse DP has the narrowest vectors that \
         this machine offers.",
    )?;
    for (kind, ways) in [("scalar", &SCALAR[..]), ("tuned", &TUNED)] {
        let names: Vec<String> = ways.iter().map(|way| way.name()).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        for p in [2, 5, 10] {
            let (mut winners, mut rows) = (Vec::new(), Vec::new());
            for alphabet in ALPHABETS {
                let (mut indices, mut row) = (Vec::new(), vec![alphabet.to_string()]);
                for length in LENGTHS {
                    let mut best = (0, f64::INFINITY);
                    for (index, way) in ways.iter().enumerate() {
                        let time =
                            way.time([length, alphabet, p], (2.0 * best.1).min(0.5), repro.run)?;
                        best = if time < best.1 { (index, time) } else { best };
                    }
                    indices.push(best.0);
                    row.push(format!("{}: {}", names[best.0], duration(best.1)));
                }
                winners.push(indices);
                rows.push(row);
            }
            let title = format!("Fastest {kind} algorithm, p = {p}");
            let lengths = LENGTHS.map(|length| format!("length {length}"));
            let header: Vec<&str> = ["Alphabet"]
                .into_iter()
                .chain(lengths.iter().map(String::as_str))
                .collect();
            repro.table(&title, &header, &rows)?;
            let map = WinnerMap {
                title: &title,
                columns: ("string length", &LENGTHS),
                rows: ("alphabet", &ALPHABETS),
                names: &names,
                winners: &winners,
            };
            repro.svg(&format!("{kind}-p{p}"), &map.svg()?)?;
        }
    }
    Ok(())
}

fn growth(repro: &mut Repro) -> Result<()> {
    const ALPHABET: usize = 16;
    const P: usize = 3;
    const PATIENCE: f64 = 0.2;
    let run = repro.run;
    let stated = [
        (Way::Tuned(Algorithm::Naive), "C(n, p)", "3"),
        (Way::Tuned(Algorithm::SuffixRecursion), "p n⁴", "4"),
        (Way::SlidesDp, "p n²", "2"),
        (Way::Tuned(Algorithm::Trie), "n Σ^(p−1)", "1"),
        (Way::Gaps(3), "C(p + 3, 3) n", "1"),
        (Way::Tuned(Algorithm::SparseDp), "p L log n", "2"),
        (Way::Tuned(Algorithm::ListScan), "p L²", "4"),
        (Way::Tuned(Algorithm::KdTree), "p (L √L + K)", "3 to 4"),
        (
            Way::Tuned(Algorithm::RangeTree),
            "p (L log² L + K)",
            "2 to 4",
        ),
        (
            Way::Tuned(Algorithm::LayeredRangeTree),
            "p (L log L + K)",
            "2 to 4",
        ),
        (
            Way::Tuned(Algorithm::ListOfLists),
            "L log L + p K",
            "2 to 4",
        ),
        (Way::Tuned(Algorithm::Dp), "p n²", "2"),
        (Way::Tuned(Algorithm::Features), "n Σ^(p−1)", "1"),
    ];
    let (mut rows, mut lines) = (Vec::new(), Vec::<Line>::new());
    for (way, complexity, exponent) in stated {
        let mut points = Vec::new();
        for length in (4..=13).map(|power| 1usize << power) {
            match way.time([length, ALPHABET, P], PATIENCE, run)? {
                time if time < PATIENCE => points.push((length as f64, time)),
                _ => break,
            }
        }
        let [.., (shorter, first), (length, before), (longer, after)] = points[..] else {
            anyhow::bail!("{} is too slow to measure", way.name());
        };
        let factor = |alphabet, p| -> Result<String> {
            let time = way.time([length as usize, alphabet, p], 10.0 * PATIENCE, run)?;
            Ok(if time.is_finite() {
                rounded(time / before)
            } else {
                "too slow".into()
            })
        };
        rows.push(vec![
            way.name(),
            complexity.into(),
            exponent.into(),
            format!("{:.1}", (after / first).log(longer / shorter)),
            format!("{shorter} to {longer}"),
            factor(ALPHABET, 2 * P - 1)?,
            factor(4 * ALPHABET, P)?,
        ]);
        lines.push((way.name(), points));
    }
    repro.text(
        "One pair of random strings of n symbols, with Σ = 16 and p = 3. There are L = n² / Σ \
         matches, and the queries report K = L² / 4 points. The last columns are factors of time at the middle n.",
    )?;
    let header = [
        "Algorithm",
        "Stated",
        "Exponent of n",
        "Measured",
        "Over n",
        "p = 5",
        "Σ = 64",
    ];
    repro.table("Growth", &header, &rows)?;
    let plot = LinePlot {
        title: "One pair, alphabet 16, p = 3",
        x: Axis::Log("string length"),
        y: Axis::Log("seconds"),
        lines: &lines,
    };
    repro.svg("growth", &plot.svg()?)
}

/// The classes, with the number of test stories of each in Lodhi et al.
const CLASSES: [(&str, usize); 4] = [("earn", 40), ("acq", 25), ("crude", 15), ("corn", 10)];

fn reuters(repro: &mut Repro) -> Result<()> {
    if !repro.data.is_real() {
        return repro
            .text("This experiment needs `--data`, with `labelled/reuters4_lodhi470.tsv`.");
    }
    let examples = repro.data.labelled("reuters4_lodhi470")?;
    let (labels, strings): (Vec<_>, Vec<_>) = examples
        .into_iter()
        .map(|row| (row.label, row.string))
        .unzip();
    let mut generator = Generator::new(1);
    let mut draw = |(class, count): (&str, usize)| {
        let members: Vec<usize> = (0..labels.len())
            .filter(|&row| labels[row] == class)
            .collect();
        generator.sample(&members, count)
    };
    let draws: Vec<Vec<usize>> = (0..10).map(|_| CLASSES.map(&mut draw).concat()).collect();
    let classes = CLASSES.map(|(class, _)| class);

    let kernel = |p, decay| Kernel::builder().length(p).decay(decay);
    #[rustfmt::skip]
    let settings = [
        ("p = 3, λ = 0.5", kernel(3, 0.5), [0.925, 0.785, 0.881, 0.665]),
        ("p = 4, λ = 0.5", kernel(4, 0.5), [0.932, 0.822, 0.905, 0.783]),
        ("p = 5, λ = 0.5", kernel(5, 0.5), [0.936, 0.867, 0.936, 0.779]),
        ("p = 6, λ = 0.5", kernel(6, 0.5), [0.936, 0.876, 0.901, 0.749]),
        ("p = 7, λ = 0.5", kernel(7, 0.5), [0.940, 0.864, 0.872, 0.643]),
        ("p = 5, λ = 0.05", kernel(5, 0.05), [0.944, 0.882, 0.945, 0.834]),
        ("p = 5, λ = 0.9", kernel(5, 0.9), [0.914, 0.735, 0.758, 0.348]),
        ("5-grams", kernel(5, 1.0).max_gaps(0), [0.944, 0.882, 0.937, 0.847]),
    ];
    let mut rows = Vec::new();
    let mut lines: Vec<Line> = classes.map(|class| (class.into(), Vec::new())).into();
    for (name, kernel, published) in settings {
        let kernel = kernel.build()?;
        let gram = kernel.gram(&strings, repro.run.threads(0))?;
        let gram: Vec<Vec<f64>> = gram.outer_iter().map(|row| row.to_vec()).collect();
        let ours: Vec<f64> = python::call("kernel.mean_f1", &(gram, &labels, classes, &draws))?;
        let cells = ours
            .iter()
            .zip(published)
            .map(|(ours, theirs)| format!("{ours:.3} ({theirs:.3})"));
        rows.push([name.to_owned()].into_iter().chain(cells).collect());
        for (line, &f1) in lines
            .iter_mut()
            .zip(&ours)
            .filter(|_| kernel.gap_decay() == DECAY)
        {
            line.1.push((kernel.max_length() as f64, f1));
        }
    }
    repro.text(
        "F1 of each class against the rest, mean of 10 draws, with Lodhi et al.'s in brackets.",
    )?;
    repro.table("Reuters", &[&["Setting"], &classes[..]].concat(), &rows)?;
    let plot = LinePlot {
        title: "Reuters, λ = 0.5",
        x: Axis::Linear("subsequence length"),
        y: Axis::Linear("F1"),
        lines: &lines,
    };
    repro.svg("f1", &plot.svg()?)
}
