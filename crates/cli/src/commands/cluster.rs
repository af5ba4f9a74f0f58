//! `stringwise cluster`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use median::{KMedians, Method, Nearest, Options};
use stringwise_cli::input::{CostOptions, ReadOptions, Rows, read_rows, read_weighted_rows};
use stringwise_cli::output::{
    OutputOptions, RecordWriter, Sink, protect_inputs_from_both, rounded,
};
use stringwise_cli::progress::RunOptions;
use stringwise_cli::symbols::{Symbols, Text};
use stringwise_cli::texts::Texts;

use super::{OnText, named};

/// Divide strings into clusters, each round a median
///
/// This is k-medians: it finds a local optimum of the sum of the distances from each string's
/// median to it. The result has a record for each string, in order.
#[derive(Args)]
#[command(group = ArgGroup::new("medians").required(true))]
pub struct Cluster {
    /// File of strings, or - for standard input
    file: PathBuf,

    /// Number of clusters
    #[arg(short, long = "clusters", value_name = "N", group = "medians")]
    k: Option<usize>,

    /// Find no clusters, but give each string to the nearest of the strings in this UTF-8 file
    #[arg(long, value_name = "FILE", group = "medians", conflicts_with_all = ["starts", "rounds", "sample", "method", "seed"])]
    nearest: Option<PathBuf>,

    /// Also write a record for each cluster to this file, which --nearest can read
    #[arg(long, value_name = "FILE")]
    save_medians: Option<PathBuf>,

    /// How to find each cluster's median
    #[arg(long, default_value_t, value_parser = named::<Method>(Method::ALL))]
    method: Method,

    /// Number of seeded starts, of which the best is kept
    #[arg(long, value_name = "N")]
    starts: Option<usize>,

    /// Most strings that the starts run on
    #[arg(long, value_name = "N")]
    sample: Option<usize>,

    /// Most rounds on all the strings
    #[arg(long, value_name = "N")]
    rounds: Option<usize>,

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

impl OnText for Cluster {
    fn symbols(&self) -> Symbols {
        self.symbols
    }

    fn run_on<T: Text>(self) -> Result<()> {
        let inputs = [&self.file]
            .into_iter()
            .chain(&self.nearest)
            .chain(&self.costs.costs);
        protect_inputs_from_both(
            self.output.output.as_deref(),
            self.save_medians.as_deref(),
            inputs,
        )?;
        let costs = self.costs.table::<T>(self.symbols, self.input.text)?;
        let mut rows = read_weighted_rows(&self.file, &self.input)?;
        let given = self.given_medians(&mut rows)?;
        let costs = rows.case.costs::<T>(costs, self.symbols)?;
        let columns = ["id", "string", "cluster", "median", "distance", "label"];
        let columns = &columns[..5 + usize::from(rows.labels.is_some())];
        let mut writer = RecordWriter::create(&self.output, columns)?;
        let saved = self.save_medians.clone().map(|path| {
            let options = OutputOptions {
                output: Some(path),
                format: None,
            };
            RecordWriter::create(&options, &["cluster", "string", "sod", "count"])
        });
        let saved = saved.transpose()?;

        let progress = self.run.progress("clusters");
        let options = Options::new()
            .costs(&costs)
            .method(self.method)
            .seed(self.seed);
        let (medians, assignments) = self.assign::<T>(
            options.run(self.run.run()?.observer(&progress)),
            &rows,
            given,
        )?;
        drop(progress);

        for (row, (id, nearest)) in rows.names().iter().zip(&assignments).enumerate() {
            let cells = [
                id.into(),
                (&rows.strings[row]).into(),
                (nearest.index + 1).into(),
                (&medians[nearest.index]).into(),
                nearest.distance.into(),
                rows.labels.as_ref().map(|labels| &labels[row]).into(),
            ];
            writer.write(&cells[..columns.len()])?;
        }
        let totals = totals(medians.len(), &assignments, rows.weights.as_deref());
        let mut sinks = vec![writer.into_sink()?];
        if let Some(mut saved) = saved {
            for (number, (median, &(sod, count))) in (1_usize..).zip(medians.iter().zip(&totals)) {
                saved.write(&[number.into(), median.into(), sod.into(), count.into()])?;
            }
            sinks.push(saved.into_sink()?);
        }
        Sink::finish_all(sinks)?;
        let cost = rounded(totals.iter().map(|(sod, _)| sod).sum());
        self.run.note(format!(
            "clusters: {}, total distance: {cost}",
            medians.len()
        ));
        Ok(())
    }
}

impl Cluster {
    /// The strings of `--nearest`.
    fn given_medians(&self, rows: &mut Rows) -> Result<Option<Texts>> {
        let Some(path) = &self.nearest else {
            return Ok(None);
        };
        // Saved medians are UTF-8 and unquoted, however the strings' file was written.
        let input = ReadOptions {
            spaces: self.input.spaces,
            ..ReadOptions::default()
        };
        let mut medians = read_rows(path, &input)?;
        medians.match_case(rows);
        Ok(Some(medians.strings))
    }

    /// The medians, and the nearest of them to each row.
    fn assign<T: Text>(
        &self,
        options: Options<T::Symbol>,
        rows: &Rows,
        given: Option<Texts>,
    ) -> Result<(Texts, Vec<Nearest>)> {
        let strings = T::split_all(rows.strings.iter(), self.symbols)?;
        if let Some(medians) = given {
            let nearest =
                options.nearest(&T::split_all(medians.iter(), self.symbols)?, &strings)?;
            return Ok((medians, nearest));
        }
        let mut effort = KMedians::new(self.k.unwrap_or_default());
        effort = self.starts.map_or(effort, |starts| effort.starts(starts));
        effort = self.sample.map_or(effort, |sample| effort.sample(sample));
        effort = self.rounds.map_or(effort, |rounds| effort.rounds(rounds));
        let found = options.k_medians(&strings, rows.weights.as_deref(), effort)?;
        let medians = found
            .medians
            .into_iter()
            .map(|median| median.into_text(self.symbols));
        Ok((medians.collect::<Result<_>>()?, found.assignments))
    }
}

/// Each cluster's weighted sum of distances, and its number of strings.
fn totals(clusters: usize, assignments: &[Nearest], weights: Option<&[f64]>) -> Vec<(f64, usize)> {
    let mut totals = vec![(0.0, 0); clusters];
    for (row, nearest) in assignments.iter().enumerate() {
        let (sod, count) = &mut totals[nearest.index];
        *sod += nearest.distance * weights.map_or(1.0, |weights| weights[row]);
        *count += 1;
    }
    totals
}
