//! Consensus of groups far from those of the targets. Learning is always included.

use anyhow::{Result, ensure};
use benches::{DNA, Generator, PROTEIN};
use median::consensus::Options;

use crate::bench::Target::{self, AtLeast};
use crate::bench::{Bench, Job};
use crate::python;
use crate::timer::Timer;

pub const JOBS: &[Job] = &[("unusual-consensus", all)];

const RATE: f64 = 0.06;
const ABPOA: &str = "consensus.abpoa";

/// Sources, each with its copies.
type Groups = Vec<(String, Vec<String>)>;

fn groups(alphabet: &str, count: usize, length: usize, copies: usize) -> Groups {
    let mut generator = Generator::new(31);
    let group = |_| {
        let source = generator.string(alphabet, length);
        let copies = generator.copies(&source, alphabet, RATE, copies);
        (source, copies)
    };
    (0..count).map(group).collect()
}

fn all(bench: &mut Bench) -> Result<()> {
    let (mut giant, mut repeated) = (groups(DNA, 5, 100, 20), groups(DNA, 2, 100, 10));
    for (_, copies) in &mut giant {
        copies.push(Generator::new(32).string(DNA, 20_000));
    }
    for (_, copies) in &mut repeated {
        *copies = vec![copies.clone(); 300].concat();
    }
    let lopsided = [groups(DNA, 100, 60, 10), groups(DNA, 1, 60, 3_000)].concat();
    for (work, groups) in [
        ("2 copies of 100", groups(DNA, 1_000, 100, 2)),
        ("3 copies of 100", groups(DNA, 1_000, 100, 3)),
        ("10 copies of 5 symbols", groups(DNA, 1_000, 5, 10)),
        ("10 copies of 100, one group alone", groups(DNA, 1, 100, 10)),
        (
            "5 copies of 10,000, one group alone",
            groups(DNA, 1, 10_000, 5),
        ),
        ("20 copies of 100 and a stray of 20,000", giant),
        ("3,000 copies, 10 of them distinct", repeated),
        ("one of 3,000 copies among 100 of 10", lopsided),
    ] {
        rows(bench, work, &groups, ABPOA)?;
    }
    let protein = groups(PROTEIN, 100, 300, 10);
    rows(
        bench,
        "10 proteins of 300",
        &protein,
        "consensus.abpoa_protein",
    )?;

    // pyabpoa has no such alphabet.
    let chinese: String = ('\u{4e00}'..).take(3_000).collect();
    let lines = copies(&groups(&chinese, 300, 60, 8));
    let options = Options::new().run(bench.run);
    let ours = Timer::new(|| options.consensuses(&lines)).per(lines.len());
    bench.time(
        "consensus, a group: 8 lines of 60 Chinese characters",
        Target::None,
        ours,
    )?;

    let huge = copies(&groups(DNA, 1, 60, 50_000));
    bench.two_threads(
        "consensus, one group of 50,000 copies",
        Target::None,
        |run| Options::new().run(run).consensuses(&huge),
    )
}

fn copies(groups: &Groups) -> Vec<Vec<String>> {
    groups.iter().map(|group| group.1.clone()).collect()
}

/// A row for the time, and one for the accuracy if the rival often errs.
fn rows(bench: &mut Bench, work: &str, groups: &Groups, rival: &str) -> Result<()> {
    let distance = |values: Vec<String>| {
        let pairs = values.iter().zip(groups);
        let edits = pairs.map(|(value, (source, _))| edit_core::distance(value, source));
        edits.sum::<usize>() as f64 / groups.len() as f64
    };
    let (input, options) = (copies(groups), Options::new().run(bench.run));
    let found = options.consensuses(&input)?.into_iter().flatten();
    let ours = distance(found.map(|found| found.value).collect());
    let most = 2.0 * RATE * groups[0].0.len() as f64;
    ensure!(
        ours < most,
        "{work}: the results are {ours} edits from the truth"
    );
    let mut their_distance = 0.0;
    let theirs = python::rival(rival, &input, |values: Vec<String>| {
        their_distance = distance(values);
        Ok(())
    })?;
    if their_distance > 1.0 {
        let work = format!("consensus, mean edits from the truth: {work}");
        bench.quality(
            &work,
            Target::None,
            ours,
            Some((&theirs.name, their_distance)),
        );
    }
    let ours = Timer::new(|| options.consensuses(&input)).per(input.len());
    let work = format!("consensus, a group: {work}");
    bench.speed(&work, AtLeast(1.0), ours, [theirs.per(input.len())])
}
