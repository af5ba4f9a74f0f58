//! `stringwise shapes median`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result};
use clap::Args;
use shapes::{Drawing, Method, Options, svg};
use stringwise_cli::drawings::{OutputOptions, Outputs, ReadOptions, Record, read_all};
use stringwise_cli::memory;
use stringwise_cli::progress::RunOptions;

use super::model::ModelOptions;
use crate::commands::named;

/// What the group of drawings with no label is called.
const UNLABELLED: &str = "unlabelled";
/// What each point of a result takes, with its text in a picture.
const BYTES_PER_POINT: u64 = 96;

/// Find the median drawing of each label
///
/// Give -o FILE.svg to see each median over its drawings, or -o FILE.ndjson for its points.
#[derive(Args)]
pub struct Median {
    /// Files of drawings, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// How to find the median: search, set, jiang or genetic
    #[arg(long, default_value_t, value_parser = named::<Method>(Method::ALL), hide_possible_values = true)]
    method: Method,

    /// Seed for the random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    model: ModelOptions,

    #[command(flatten)]
    input: ReadOptions,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    run: RunOptions,
}

impl Median {
    pub fn run(self) -> Result<()> {
        let options = Options::new().model(self.model.model()?);
        let options = options.method(self.method).seed(self.seed);
        let outputs =
            Outputs::create(&self.output, &self.files, &["label", "sod", "count"], false)?;
        let records = read_all(&self.files, &self.input)?;
        let groups = groups(&records);

        let progress = self.run.progress("medians");
        let run = self.run.run()?.observer(&progress);
        run.add_work(groups.len() as u64);
        let held = AtomicU64::new(0);
        let medians = run.map(&groups, |(label, drawings)| {
            let median = options.run(run).median(drawings, None);
            let median = median.with_context(|| format!("label {label:?}"))?;
            let drawn = median.samples.iter().chain([&median.drawing]);
            let points: usize = drawn.flat_map(Drawing::strokes).map(Vec::len).sum();
            let bytes = points as u64 * BYTES_PER_POINT;
            memory::check("the medians", held.fetch_add(bytes, Relaxed) + bytes)?;
            run.advance(1)?;
            anyhow::Ok(median)
        })?;
        drop(progress);

        let labelled = || groups.iter().map(|group| group.0).zip(&medians);
        let found = labelled().map(|(label, median)| Record {
            id: label.into(),
            label: Some(label.into()),
            drawing: median.drawing.clone(),
        });
        let summary = labelled()
            .map(|(label, median)| [label.into(), median.sod.into(), median.samples.len().into()]);
        outputs.finish(
            &found.collect::<Vec<_>>(),
            || svg::medians(labelled()),
            summary,
        )
    }
}

/// Each label and its drawings, in order of first appearance.
fn groups(records: &[Record]) -> Vec<(&str, Vec<&Drawing>)> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for Record { label, drawing, .. } in records {
        let place = *places.entry(label).or_insert_with(|| {
            groups.push((label.as_deref().unwrap_or(UNLABELLED), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(drawing);
    }
    groups
}
