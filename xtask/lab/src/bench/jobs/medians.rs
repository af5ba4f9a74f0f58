//! Medians of real or generated groups.

use anyhow::{Result, ensure};
use edit_core::{CostModel, oracle};
use median::{Method, Options};

use crate::bench::Target::{self, AtLeast, AtMost};
use crate::bench::{Bench, Job};
use crate::python;
use crate::timer::Timer;

#[rustfmt::skip]
pub const JOBS: &[Job] = &[
    ("median-search-cnr", |bench| search(bench, "cnr", "medians.abpoa", 10.0, 176.03)),
    ("median-search-lambda", |bench| search(bench, "lambda", "medians.abpoa", 4.0, 4668.0)),
    ("median-search-protein", |bench| search(bench, "protein", "medians.greedy", 5.0, 3932.0)),
    ("median-search-freeman", |bench| search(bench, "freeman", "medians.greedy", 4.0, 7210.0)),
    ("median-threads", threads),
    ("median-chain-code-costs", chain_code_costs),
    ("median-set-cnr", |bench| set(bench, "cnr")),
    ("median-set-lambda", |bench| set(bench, "lambda")),
    ("median-set-protein", |bench| set(bench, "protein")),
    ("median-set-freeman", |bench| set(bench, "freeman")),
    ("median-greedy-cnr", |bench| greedy(bench, "cnr")),
    ("median-greedy-lambda", |bench| greedy(bench, "lambda")),
    ("median-greedy-protein", |bench| greedy(bench, "protein")),
    ("median-greedy-freeman", |bench| greedy(bench, "freeman")),
];

fn search(bench: &mut Bench, data: &str, rival: &str, ratio: f64, sod: f64) -> Result<()> {
    let target = bench.on_real_data(AtMost(sod));
    compare(bench, Method::Search, data, rival, ratio, |_| target)
}

fn set(bench: &mut Bench, data: &str) -> Result<()> {
    compare(bench, Method::Set, data, "medians.set_median", 3.0, AtMost)
}

fn greedy(bench: &mut Bench, data: &str) -> Result<()> {
    let target = |theirs| AtMost(theirs * 1.005);
    compare(
        bench,
        "greedy".parse()?,
        data,
        "medians.greedy",
        3.0,
        target,
    )
}

/// A row for speed and one for mean SOD, whose target may depend on the rival's.
fn compare(
    bench: &mut Bench,
    method: Method,
    data: &str,
    rival: &str,
    ratio: f64,
    sod_target: impl Fn(f64) -> Target,
) -> Result<()> {
    let groups = bench.data.groups(data)?;
    let options = Options::new().method(method).run(bench.run);
    let found = options.medians(&groups)?.into_iter();
    let (values, sods): (Vec<_>, Vec<_>) = found.map(|found| (found.value, found.sod)).unzip();
    python::rival("medians.sods", &(&groups, values), |true_sods: Vec<f64>| {
        ensure!(true_sods == sods, "a reported SOD is not the true one");
        Ok(())
    })?;
    let mut their_sod = None;
    let theirs = python::rival(rival, &groups, |their_sods: Vec<f64>| {
        // Only the set median is exact, so only there must the answers be equal.
        let agree = method != Method::Set || their_sods == sods;
        ensure!(agree, "the set medians differ in SOD");
        their_sod = Some(mean(&their_sods));
        Ok(())
    })?;

    let work = format!("`{method}` median, {data}");
    let target = their_sod.map_or(Target::None, sod_target);
    let beside = their_sod.map(|sod| (theirs.name.as_str(), sod));
    bench.quality(&format!("{work}, mean SOD"), target, mean(&sods), beside);
    let ours = Timer::new(|| options.medians(&groups)).per(groups.len());
    let work = format!("{work}, a group");
    bench.speed(&work, AtLeast(ratio), ours, [theirs.per(groups.len())])
}

fn threads(bench: &mut Bench) -> Result<()> {
    let groups = bench.data.groups("cnr")?;
    bench.two_threads("`search` median, cnr", AtLeast(1.8), |run| {
        Options::new().run(run).medians(&groups)
    })
}

fn chain_code_costs(bench: &mut Bench) -> Result<()> {
    let groups = bench.data.groups("freeman")?;
    let options = Options::new().costs(&ChainCode).run(bench.run);
    let mut distances = Vec::new();
    for (found, group) in options.medians(&groups)?.iter().zip(&groups) {
        let symbols = |string: &str| string.chars().collect::<Vec<_>>();
        let median = symbols(&found.value);
        let distance = |string: &String| oracle::distance(&median, &symbols(string), &ChainCode);
        let true_sod: f64 = group.iter().map(distance).sum();
        ensure!(true_sod == found.sod, "a reported SOD is not the true one");
        distances.push(found.sod / group.len() as f64);
    }
    let work = "`search` median, freeman with chain-code costs";
    let target = bench.on_real_data(AtMost(134.40));
    bench.quality(
        &format!("{work}, mean distance"),
        target,
        mean(&distances),
        None,
    );
    let ours = Timer::new(|| options.medians(&groups)).per(groups.len());
    bench.time(&format!("{work}, a group"), AtMost(0.1), ours)
}

/// Insertion and deletion cost 2, and a substitution the turn between two of eight directions.
struct ChainCode;

impl CostModel<char> for ChainCode {
    fn insert(&self, _: &char) -> f64 {
        2.0
    }

    fn delete(&self, _: &char) -> f64 {
        2.0
    }

    fn substitute(&self, from: &char, to: &char) -> f64 {
        let turn = u32::from(*from).abs_diff(u32::from(*to)) % 8;
        f64::from(turn.min(8 - turn))
    }

    fn check_triangle(&self, _: edit_core::Run<'_>) -> Result<(), edit_core::Error> {
        Ok(())
    }

    fn check_symmetry(&self) -> Result<(), edit_core::Error> {
        Ok(())
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
