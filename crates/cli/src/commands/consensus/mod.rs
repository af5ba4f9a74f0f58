//! `stringwise consensus`.

mod truth;

use std::io::{Write, stderr};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use median::consensus::{self, LEARNING_GROUPS, LEARNING_SYMBOLS, Model, Options};
use rustc_hash::FxHashSet;
use seq_batch::{Observer, Sequence};
use stringwise_cli::input::{Batch, Case, GroupView, Groups, Lines, ReadOptions, TextOptions};
use stringwise_cli::output::{Cell, OutputOptions, RecordWriter, Sink, protect_inputs_from_both};
use stringwise_cli::progress::RunOptions;
use stringwise_cli::symbols::{Symbols, Text};

use self::truth::Truth;
use super::OnText;

const COLUMNS: [&str; 5] = ["group", "string", "confidence", "count", "strays"];

/// Recover the string that each group's strings are noisy copies of
///
/// The result is the likeliest source under a model of the errors, which is learned from the first
/// groups unless --model gives one. In .fastq output, qualities give the confidence in each symbol.
#[derive(Args)]
pub struct Consensus {
    /// Files of strings, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The length of every source, in symbols, if it is known
    #[arg(long, value_name = "N")]
    length: Option<usize>,

    /// Use a saved error model, and learn none
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Save the error model, as JSON
    #[arg(long, value_name = "FILE")]
    save_model: Option<PathBuf>,

    /// Report how close the results are to these true strings, which do not affect them
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,

    /// What counts as one symbol
    #[arg(long, value_enum, default_value_t)]
    symbols: Symbols,

    #[command(flatten)]
    input: ReadOptions,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    run: RunOptions,
}

impl OnText for Consensus {
    fn symbols(&self) -> Symbols {
        self.symbols
    }

    fn run_on<T: Text>(self) -> Result<()> {
        let run = self.run.run()?;
        let inputs = self.files.iter().chain(&self.truth).chain(&self.model);
        protect_inputs_from_both(
            self.output.output.as_deref(),
            self.save_model.as_deref(),
            inputs,
        )?;
        let mut writer = RecordWriter::create(&self.output, &COLUMNS)?;
        let model_sink = self
            .save_model
            .as_deref()
            .map(|path| Sink::create(Some(path)));
        let mut model_sink = model_sink.transpose()?;
        let groups = Groups::open(&self.files, &self.input)?;
        let model = self.model.as_deref();
        let model = model.map(|path| read_model::<T>(path, self.symbols, groups.case()));
        let mut model = model.transpose()?;
        let truth = self.truth.as_deref();
        let truth = truth.map(|path| Truth::read(path, &self.input, &groups));
        let mut truth = truth.transpose()?;

        let progress = self.run.progress("consensus");
        progress.add_work(groups.total() as u64);
        let mut batches = groups.batches(run.thread_count() > 1);
        while let Some(batch) = batches.next() {
            let mut batch = batch?;
            while model.is_none()
                && !enough_to_learn::<T>(&batch, self.symbols)
                && let Some(more) = batches.next()
            {
                batch.append(more?);
            }
            let batch: Vec<GroupView> = batch.groups().collect();
            let split = batch
                .iter()
                .map(|group| T::split_all(group.strings(), self.symbols));
            let split = split.collect::<Result<Vec<_>>>()?;
            let inputs = batch
                .iter()
                .zip(&split)
                .map(|(group, strings)| median::Group {
                    strings,
                    weights: group.weights(),
                });
            let part = progress.part(batch.len() as u64);
            let options = Options::new().length(self.length).run(run.observer(&part));
            let found = match &model {
                Some(model) => options.model(model).consensuses(inputs),
                None => options.learn_and_apply(inputs).map(|(learned, found)| {
                    model = Some(learned);
                    found
                }),
            };
            let found = found.map_err(|error| match error {
                median::Error::Group { index, cause } => {
                    anyhow!("group {:?}: {cause}", batch[index].name())
                }
                other => other.into(),
            })?;
            progress.suspend(|| {
                batch.iter().zip(found).try_for_each(|(&group, found)| {
                    let string = self.write(&mut writer, group, found)?;
                    if let Some(truth) = &mut truth {
                        truth.compare::<T>(group.name(), string, self.symbols);
                    }
                    anyhow::Ok(())
                })
            })?;
        }
        drop(progress);
        if let Some((sink, model)) = model_sink.as_mut().zip(model) {
            let model = model.map_symbols(|symbol| T::show(&symbol, self.symbols))?;
            sink.write_all(&serde_json::to_vec(&model)?)?;
        }
        Sink::finish_all([writer.into_sink()?].into_iter().chain(model_sink))?;
        if let Some(truth) = truth {
            let _ = writeln!(stderr(), "{truth}");
        }
        Ok(())
    }
}

impl Consensus {
    /// Writes the record of `group`, and returns its string.
    fn write<T: Text>(
        &self,
        writer: &mut RecordWriter,
        group: GroupView,
        found: Option<consensus::Consensus<T>>,
    ) -> Result<Option<String>> {
        let mut cells = [Cell::Missing; COLUMNS.len()];
        (cells[0], cells[3]) = (group.name().into(), group.strings().len().into());
        let Some(mut found) = found else {
            return writer.write(&cells).map(|()| None);
        };
        let mut confidences = mem::take(&mut found.position_confidence);
        confidences
            .iter_mut()
            .for_each(|chance| *chance = rounded(*chance));
        let string = (found.value.into_text(self.symbols))
            .with_context(|| format!("group {:?}", group.name()))?;
        (cells[1], cells[2]) = ((&string).into(), rounded(found.confidence).into());
        cells[4] = found.strays.len().into();
        writer.write_with_confidences(&cells, &confidences)?;
        Ok(Some(string))
    }
}

/// To six decimals. The digits beyond say nothing, and vary with the instruction set.
fn rounded(chance: f64) -> f64 {
    (chance * 1e6).floor().min(999_999.0) / 1e6
}

/// Whether `batch` holds all that the library would learn from.
fn enough_to_learn<T: Text>(batch: &Batch, symbols: Symbols) -> bool {
    let strings = batch.groups().flat_map(GroupView::strings);
    let lengths = strings.map(|string| T::split(string, symbols).symbols().len());
    batch.groups().count() >= LEARNING_GROUPS || lengths.sum::<usize>() >= LEARNING_SYMBOLS
}

fn read_model<T: Text>(path: &Path, symbols: Symbols, case: Case) -> Result<Model<T::Symbol>> {
    let text = Lines::open(path, TextOptions::default())?.into_text()?;
    let model: Model<String> = serde_json::from_str(&text)
        .with_context(|| format!("{} cannot be read as a consensus model", path.display()))?;
    let parse = |text: &String| {
        T::parse_symbol(text, symbols).with_context(|| {
            let path = path.display();
            format!("{path} was learned on symbols such as {text:?}, not on --symbols {symbols}")
        })
    };
    let parsed: Vec<_> = model.symbols().iter().map(parse).collect::<Result<_>>()?;
    // A model that tells the cases apart has capitals of its own.
    let raise = |symbol| case.symbol::<T>(symbol, symbols);
    let raised: Vec<_> = parsed.iter().map(raise).collect();
    let are_distinct = raised.iter().collect::<FxHashSet<_>>().len() == raised.len();
    let take_raised = case == Case::Upper && are_distinct;
    Ok(model.with_symbols(if take_raised { raised } else { parsed })?)
}
