//! Consensus of real or generated reads, and of simulated scans of text.
//!
//! The settings of consensus were chosen on the first, third, fifth... groups of cnr and lambda.
//! Models are learned from all groups, as a user's would be, but cnr is scored on the others alone.

use anyhow::{Result, ensure};
use benches::Generator;
use median::consensus::{Consensus, Options};

use crate::bench::Target::{self, AtLeast, AtMost};
use crate::bench::{Bench, Job};
use crate::python;
use crate::timer::Timer;

const STRAND: usize = 110;
const ALL: usize = usize::MAX;

#[rustfmt::skip]
pub const JOBS: &[Job] = &[
    ("consensus-cnr-all", |bench| cnr(bench, Some(STRAND), ALL, 98.5)),
    ("consensus-cnr-10", |bench| cnr(bench, Some(STRAND), 10, 96.0)),
    ("consensus-cnr-5", |bench| cnr(bench, Some(STRAND), 5, 78.0)),
    ("consensus-cnr-no-length", |bench| cnr(bench, None, ALL, 91.5)),
    ("consensus-lambda", lambda),
    ("consensus-threads", threads),
    ("consensus-ocr", ocr),
];

fn cnr(bench: &mut Bench, length: Option<usize>, reads: usize, target: f64) -> Result<()> {
    let (mut groups, truth) = (bench.data.groups("cnr")?, bench.data.truth("cnr")?);
    groups.iter_mut().for_each(|group| group.truncate(reads));
    let options = Options::new().length(length).run(bench.run);
    let found = solve(options, &groups)?;
    let held_out = || (1..groups.len()).step_by(2);
    let mut their_share = None;
    let theirs = python::rival("consensus.abpoa", &groups, |values: Vec<String>| {
        their_share = Some(percent(
            held_out().map(|index| values[index] == truth[index]),
        ));
        Ok(())
    })?;

    let work = format!(
        "consensus, cnr, {}, {}",
        if length.is_some() {
            "length given"
        } else {
            "no length"
        },
        if reads == ALL {
            "all reads".into()
        } else {
            format!("first {reads} reads")
        },
    );
    let is_right = |index: usize| found[index].value == truth[index];
    bench.quality(
        &format!("{work}, % exactly right"),
        bench.on_real_data(AtLeast(target)),
        percent(held_out().map(is_right)),
        their_share.map(|share| (theirs.name.as_str(), share)),
    );
    if reads == 5 {
        let sure = |&index: &usize| found[index].confidence >= 0.9;
        let right = percent(held_out().filter(sure).map(is_right));
        bench.quality(
            &format!("{work}, % right of those given 0.9 or more"),
            AtLeast(90.0),
            right,
            None,
        );
        let share = percent(held_out().map(|index| sure(&index)));
        bench.quality(
            &format!("{work}, % given 0.9 or more"),
            Target::None,
            share,
            None,
        );
    }
    let ours = Timer::new(|| options.consensuses(&groups)).per(groups.len());
    let work = format!("{work}, a group, learning included");
    let ratio = if reads == ALL { 2.0 } else { 1.0 };
    bench.speed(&work, AtLeast(ratio), ours, [theirs.per(groups.len())])
}

fn lambda(bench: &mut Bench) -> Result<()> {
    let (groups, truth) = (bench.data.groups("lambda")?, bench.data.truth("lambda")?);
    let mean_distance = |values: Vec<String>| {
        let distances = values
            .iter()
            .zip(&truth)
            .map(|(value, truth)| edit_core::distance(value, truth));
        distances.sum::<usize>() as f64 / truth.len() as f64
    };
    let options = Options::new().run(bench.run);
    let ours = mean_distance(values(solve(options, &groups)?));
    let mut their_distance = None;
    let theirs = python::rival("consensus.abpoa", &groups, |values: Vec<String>| {
        their_distance = Some(mean_distance(values));
        Ok(())
    })?;
    let beside = their_distance.map(|distance| (theirs.name.as_str(), distance));
    let target = bench.on_real_data(AtMost(25.0));
    bench.quality(
        "consensus, lambda, mean edits from the truth",
        target,
        ours,
        beside,
    );
    let ours = Timer::new(|| options.consensuses(&groups)).per(groups.len());
    let work = "consensus, lambda, a group, learning included";
    bench.speed(work, AtLeast(2.0), ours, [theirs.per(groups.len())])
}

fn threads(bench: &mut Bench) -> Result<()> {
    let groups = bench.data.groups("cnr")?;
    bench.two_threads("consensus, cnr, learning included", Target::None, |run| {
        Options::new().length(STRAND).run(run).consensuses(&groups)
    })
}

/// The start of a thousand messages, each scanned a few times.
fn ocr(bench: &mut Bench) -> Result<()> {
    let messages = bench.data.sample("sms_spam", 1000)?;
    let truth: Vec<String> = messages
        .iter()
        .map(|text| text.chars().take(60).collect())
        .collect();
    let share = |values: Vec<String>| {
        percent(
            values
                .iter()
                .zip(&truth)
                .map(|(value, truth)| value == truth),
        )
    };
    let options = Options::new().run(bench.run);
    for (scans, rate) in [(2, 0.05), (3, 0.05), (5, 0.15)] {
        let mut scanner = Generator::new(2);
        let scan = |text: &String| (0..scans).map(|_| scanner.scan(text, rate)).collect();
        let groups: Vec<Vec<String>> = truth.iter().map(scan).collect();
        let medians = median::Options::new().run(bench.run).medians(&groups)?;
        let by_median = share(medians.into_iter().map(|found| found.value).collect());
        let alone = groups.iter().map(|group| options.consensus(group, None));
        let alone = alone.collect::<Result<_, _>>()?;
        for (how, found) in [
            ("each group alone", alone),
            ("1,000 groups", solve(options, &groups)?),
        ] {
            let work = format!(
                "consensus, {scans} simulated scans at error rate {rate}, {how}, % exactly right"
            );
            bench.quality(
                &work,
                AtLeast(by_median),
                share(values(found)),
                Some(("median", by_median)),
            );
        }
    }
    Ok(())
}

fn solve(options: Options<'_, char>, groups: &[Vec<String>]) -> Result<Vec<Consensus<String>>> {
    let found: Vec<_> = options.consensuses(groups)?.into_iter().flatten().collect();
    ensure!(found.len() == groups.len(), "a group has no result");
    Ok(found)
}

fn values(found: Vec<Consensus<String>>) -> Vec<String> {
    found.into_iter().map(|found| found.value).collect()
}

fn percent(outcomes: impl Iterator<Item = bool>) -> f64 {
    let outcomes: Vec<_> = outcomes.collect();
    100.0 * outcomes.iter().filter(|&&outcome| outcome).count() as f64 / outcomes.len() as f64
}
