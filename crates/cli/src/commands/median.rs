//! `stringwise median`.

use std::mem;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use edit_core::CostTable;
use median::{Method, Options};
use seq_batch::{Observer, Run};
use stringwise_cli::input::{CostOptions, GroupView, Groups, ReadOptions};
use stringwise_cli::output::{Cell, OutputOptions, RecordWriter, protect_inputs};
use stringwise_cli::progress::RunOptions;
use stringwise_cli::symbols::{Symbols, Text};

use super::{OnText, named};

/// Find the median string of each group
///
/// A median has the least sum of edit distances (SOD) to its group's strings.
#[derive(Args)]
pub struct Median {
    /// Files of strings, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// How to find the median
    #[arg(long, default_value_t, value_parser = named::<Method>(Method::ALL))]
    method: Method,

    /// Fix the median's length, in symbols
    #[arg(long, value_name = "N")]
    length: Option<usize>,

    /// Add a lower bound on the SOD, and whether the median is proved optimal
    #[arg(long)]
    certify: bool,

    /// Seed for the random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// What counts as one symbol
    #[arg(long, value_enum, default_value_t)]
    symbols: Symbols,

    #[command(flatten)]
    costs: CostOptions,

    #[command(flatten)]
    input: ReadOptions,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    run: RunOptions,
}

impl OnText for Median {
    fn symbols(&self) -> Symbols {
        self.symbols
    }

    fn run_on<T: Text>(self) -> Result<()> {
        let run = self.run.run()?;
        let costs = self.costs.table::<T>(self.symbols, self.input.text)?;
        let columns = ["group", "string", "sod", "count", "lower_bound", "optimal"];
        let width = if self.certify { 6 } else { 4 };
        protect_inputs(
            self.output.output.as_deref(),
            self.files.iter().chain(&self.costs.costs),
        )?;
        let mut writer = RecordWriter::create(&self.output, &columns[..width])?;

        let (groups, early) = Groups::open_while(&self.files, &self.input, run, |group, run| {
            self.find::<T>(group, &costs, run).ok().flatten()
        })?;
        let mut early = early.into_iter();
        let costs = groups.case().costs::<T>(costs, self.symbols)?;
        let progress = self.run.progress("medians");
        progress.add_work(groups.total() as u64);
        let run = run.observer(&progress);
        for batch in groups.batches(run.thread_count() > 1) {
            let batch = batch?;
            let batch: Vec<GroupView> = batch.groups().collect();
            let tasks = batch.iter().map(|&group| (group, early.next().flatten()));
            let found = run.map(tasks, |(group, early)| {
                let found = match early {
                    None => self.find::<T>(group, &costs, run)?,
                    found => found,
                };
                run.advance(1)?;
                anyhow::Ok(found)
            })?;
            let mut results = batch.iter().zip(&found);
            progress.suspend(|| {
                results.try_for_each(|(&group, median)| {
                    writer.write(&cells(group, median.as_ref())[..width])
                })
            })?;
        }
        drop(progress);
        writer.finish()
    }
}

impl Median {
    /// The median of `group`, if it has any strings.
    fn find<T: Text>(
        &self,
        group: GroupView,
        costs: &CostTable<T::Symbol>,
        run: Run,
    ) -> Result<Option<median::Median<String>>> {
        if group.strings().len() == 0 {
            return Ok(None);
        }
        let place = || format!("group {:?}", group.name());
        let strings = T::split_all(group.strings(), self.symbols).with_context(place)?;
        let options = Options::new()
            .costs(costs)
            .method(self.method)
            .length(self.length)
            .certify(self.certify)
            .seed(self.seed)
            .run(run);
        let found = options.median(&strings, group.weights());
        let mut found = found.with_context(place)?;
        let text = mem::take(&mut found.value).into_text(self.symbols);
        let text = text.with_context(place)?;
        Ok(Some(found.map(|_| text)))
    }
}

fn cells<'a>(group: GroupView<'a>, median: Option<&'a median::Median<String>>) -> [Cell<'a>; 6] {
    [
        group.name().into(),
        median.map(|median| &median.value).into(),
        median.map(|median| median.sod).into(),
        group.strings().len().into(),
        median.map(|median| median.lower_bound).into(),
        median.map(|median| median.optimal).into(),
    ]
}
