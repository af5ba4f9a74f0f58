//! Edit distances and scripts, for one pair and for all pairs.

use anyhow::{Result, ensure};
use benches::{DNA, Generator, PROTEIN, ProteinCosts};
use edit_core::{Aligner, Error};

use crate::bench::Target::{self, AtLeast};
use crate::bench::{Bench, Job};
use crate::python;
use crate::timer::Timer;

#[rustfmt::skip]
pub const JOBS: &[Job] = &[
    ("distance-all-words", |bench| all_pairs(bench, "2,000 words", &Generator::new(1).words(2_000))),
    ("distance-all-dna", |bench| all_pairs(bench, "500 DNA strings of 110", &Generator::new(2).strings(DNA, 110, 500))),
    ("distance-all-table", all_pairs_by_table),
    ("distance-threads", threads),
    ("distance-pair-1000", |bench| long_pairs(bench, 1_000)),
    ("distance-pair-10000", |bench| long_pairs(bench, 10_000)),
    ("distance-pair-100000", |bench| long_pairs(bench, 100_000)),
    ("distance-pair-table", script_by_table),
    #[cfg(feature = "rivals")]
    ("distance-pair-short", short_pairs),
    ("distance-script-memory", script_memory),
];

fn all_pairs(bench: &mut Bench, name: &str, strings: &[String]) -> Result<()> {
    let aligner = Aligner::default().run(bench.run);
    let pairs = strings.len().pow(2);
    // Like the rival, this allocates its result, at four bytes a distance.
    let measure = || {
        let mut distances = vec![0_u32; pairs];
        aligner.pairwise_into(strings, f64::INFINITY, &mut distances)?;
        Ok::<_, Error>(distances)
    };
    let theirs = python::rival("distances.all_pairs", &strings, |rows: Vec<Vec<u32>>| {
        ensure!(rows.concat() == measure()?, "the distances differ");
        Ok(())
    })?;
    let work = format!("all pairs, unit costs, {name}, a pair");
    bench.speed(
        &work,
        AtLeast(2.0),
        Timer::new(measure).per(pairs),
        [theirs.per(pairs)],
    )
}

fn all_pairs_by_table(bench: &mut Bench) -> Result<()> {
    let (strings, costs) = (
        Generator::new(3).strings(PROTEIN, 100, 300),
        ProteinCosts::new(4),
    );
    let table = costs.table()?;
    let aligner = Aligner::new(&table).run(bench.run);
    let input = (&strings, (PROTEIN, &costs.substitutions, costs.gap));
    let theirs = python::rival(
        "distances.all_pairs_by_table",
        &input,
        |rows: Vec<Vec<f64>>| {
            ensure!(
                aligner.pairwise(&strings)?.into_iter().eq(rows.concat()),
                "the distances differ"
            );
            Ok(())
        },
    )?;
    let pairs = strings.len().pow(2);
    let ours = Timer::new(|| aligner.pairwise(&strings)).per(pairs);
    let work = "all pairs, cost table, 300 proteins of 100, a pair";
    bench.speed(work, AtLeast(2.0), ours, [theirs.per(pairs)])
}

fn threads(bench: &mut Bench) -> Result<()> {
    let strings = Generator::new(5).strings(DNA, 500, 600);
    bench.two_threads(
        "all pairs, unit costs, 600 DNA strings of 500",
        Target::None,
        |run| Aligner::default().run(run).pairwise(&strings),
    )
}

pub(super) fn pair(alphabet: &str, length: usize, rate: f64) -> (String, String) {
    let mut generator = Generator::new(length as u64);
    let source = generator.string(alphabet, length);
    let target = generator.copy(&source, alphabet, rate);
    (source, target)
}

fn long_pairs(bench: &mut Bench, length: usize) -> Result<()> {
    let aligner = Aligner::default().run(bench.run);
    for percent in [5, 30] {
        let (a, b) = &pair(DNA, length, f64::from(percent) / 100.0);
        let (distance, script) = (aligner.distance(a, b)?, aligner.script(a, b)?);
        ensure!(
            script.cost == distance && script.apply(a, b)? == *b,
            "the script is wrong"
        );
        let timers = [
            ("distance", Timer::new(|| aligner.distance(a, b))),
            ("script", Timer::new(|| aligner.script(a, b))),
        ];
        for (task, ours) in timers {
            let rival = |name| {
                python::rival(
                    &format!("distances.{name}_{task}"),
                    &(a, b),
                    |theirs: f64| {
                        ensure!(
                            theirs == distance,
                            "{name} finds {theirs}, and we find {distance}"
                        );
                        Ok(())
                    },
                )
            };
            let work = format!("one pair of {length}, {percent}% apart, {task}");
            bench.speed(
                &work,
                AtLeast(2.0),
                ours,
                [rival("rapidfuzz")?, rival("edlib")?],
            )?;
        }
    }
    Ok(())
}

fn script_by_table(bench: &mut Bench) -> Result<()> {
    let ((a, b), costs) = (&pair(PROTEIN, 1_000, 0.3), ProteinCosts::new(6));
    let table = costs.table()?;
    let aligner = Aligner::new(&table).run(bench.run);
    let input = ((a, b), (PROTEIN, &costs.substitutions, costs.gap));
    let theirs = python::rival("distances.script_by_table", &input, |distance: f64| {
        ensure!(
            aligner.script(a, b)?.cost == distance,
            "the distances differ"
        );
        Ok(())
    })?;
    let ours = Timer::new(|| aligner.script(a, b));
    bench.speed(
        "one pair of 1000, cost table, script",
        AtLeast(1.0),
        ours,
        [theirs],
    )
}

#[cfg(feature = "rivals")]
fn short_pairs(bench: &mut Bench) -> Result<()> {
    use std::hint::black_box;

    use benches::ENGLISH;
    use rapidfuzz::distance::levenshtein;

    /// Checks `distance` against ours, and times it.
    fn timer<'a>(
        pairs: &'a [(&str, &str)],
        distance: impl Fn(&str, &str) -> usize + 'a,
    ) -> Result<Timer<'a>> {
        let agrees = |&(a, b): &(&str, &str)| distance(a, b) == edit_core::distance(a, b);
        ensure!(pairs.iter().all(agrees), "the distances differ");
        let sum = move || {
            black_box(pairs)
                .iter()
                .map(|(a, b)| distance(a, b))
                .sum::<usize>()
        };
        Ok(Timer::infallible(sum).per(pairs.len()))
    }

    let mut generator = Generator::new(7);
    let (words, unrelated) = (generator.words(10_000), generator.words(10_000));
    let misspelt = words.iter().map(|word| generator.copy(word, ENGLISH, 0.2));
    for (kind, others) in [("unrelated", unrelated), ("misspelt", misspelt.collect())] {
        let pairs: Vec<_> = words
            .iter()
            .zip(&others)
            .map(|(a, b)| (&a[..], &b[..]))
            .collect();
        let by_bytes =
            |a: &str, b: &str| triple_accel::levenshtein(a.as_bytes(), b.as_bytes()) as usize;
        let rivals = [
            timer(&pairs, |a, b| levenshtein::distance(a.bytes(), b.bytes()))?
                .named("rapidfuzz crate"),
            timer(&pairs, strsim::levenshtein)?.named("strsim"),
            timer(&pairs, by_bytes)?.named("triple_accel"),
        ];
        let ours = timer(&pairs, edit_core::distance::<str, str>)?;
        bench.speed(
            &format!("one pair of {kind} words"),
            AtLeast(1.0),
            ours,
            rivals,
        )?;
    }
    Ok(())
}

fn script_memory(bench: &mut Bench) -> Result<()> {
    bench.memory(
        "one unrelated pair of 100000, cost table, script",
        200.0,
        |run| {
            let [a, b] = [8, 9].map(|seed| Generator::new(seed).string(PROTEIN, 100_000));
            let script = Aligner::new(&ProteinCosts::new(10).table()?)
                .run(run)
                .script(&a, &b)?;
            ensure!(script.apply(&a, &b)? == b, "the script is wrong");
            Ok(())
        },
    )
}
