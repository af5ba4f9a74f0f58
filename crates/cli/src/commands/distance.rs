//! `stringwise distance`.

use std::io::Write;
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use edit_core::{Aligner, CostModel, Operation, Run, Script};
use stringwise_cli::input::CostOptions;
use stringwise_cli::memory;
use stringwise_cli::output::{
    Axes, MatrixOptions, MatrixWriter, OutputOptions, RecordWriter, Sink, protect_inputs, rounded,
    visible,
};
use stringwise_cli::progress::RunOptions;
use stringwise_cli::symbols::{Symbols, Text};
use stringwise_cli::texts::Texts;

use super::OnText;
use super::pair::Pair;

/// What showing a script takes for each symbol, which is held as text, and laid out.
const BYTES_PER_SHOWN_SYMBOL: u64 = 144;
/// Even short strings can have more cheapest scripts than any disk holds.
const MOST_SCRIPTS: usize = 1_000_000;

/// Measure the edit distance from one string to another
#[derive(Args)]
pub struct Distance {
    /// Show a cheapest alignment; with -o or --format, write a record for each edit
    #[arg(long)]
    script: bool,

    /// As --script, for every cheapest alignment up to N of them
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "100")]
    all_scripts: Option<usize>,

    /// Give infinity if the distance is above this, which can be much faster
    #[arg(long, value_name = "DISTANCE", conflicts_with_all = ["script", "all_scripts"])]
    cutoff: Option<f64>,

    /// Write the distances between all prefixes to FILE (- for standard output), and nothing else
    #[arg(long, value_name = "FILE", conflicts_with_all = ["script", "all_scripts", "cutoff", "output", "format"])]
    matrix: Option<PathBuf>,

    #[command(flatten)]
    pair: Pair,

    #[command(flatten)]
    costs: CostOptions,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    run: RunOptions,
}

impl OnText for Distance {
    fn symbols(&self) -> Symbols {
        self.pair.symbols
    }

    fn run_on<T: Text>(self) -> Result<()> {
        let output = self.matrix.as_deref().or(self.output.output.as_deref());
        protect_inputs(output, self.pair.paths().chain(self.costs.costs.as_deref()))?;
        let costs = self
            .costs
            .table::<T>(self.symbols(), self.pair.input.text)?;
        let ([a, b], case) = self.pair.read::<T>()?;
        let costs = case.costs::<T>(costs, self.symbols())?;
        let run = self.run.run()?;
        let aligner = Aligner::new(&costs).run(run);
        if self.script || self.all_scripts.is_some() {
            let symbols = (a.symbols().len() + b.symbols().len()) as u64;
            memory::check("the script", symbols * BYTES_PER_SHOWN_SYMBOL)?;
        }

        if let Some(path) = &self.matrix {
            self.write_matrix(path, aligner, [&a, &b], run)
        } else if let Some(most) = self.all_scripts {
            ensure!(
                most <= MOST_SCRIPTS,
                "{most} scripts are past the limit of {MOST_SCRIPTS}"
            );
            let mut scripts = aligner.all_scripts(&a, &b)?;
            self.write_scripts(scripts.by_ref().take(most), [&a, &b], &costs)?;
            if scripts.next().is_some() {
                self.run.note(format!(
                    "there are more than these {most} scripts; give --all-scripts=N to see them"
                ));
            }
            Ok(())
        } else if self.script {
            self.write_scripts(iter::once(aligner.script(&a, &b)?), [&a, &b], &costs)
        } else {
            let mut writer = RecordWriter::create(&self.output, &["distance"])?;
            let distance = match self.cutoff {
                Some(cutoff) => aligner
                    .distance_within(&a, &b, cutoff)?
                    .unwrap_or(f64::INFINITY),
                None => aligner.distance(&a, &b)?,
            };
            writer.write(&[distance.into()])?;
            writer.finish()
        }
    }
}

impl Distance {
    fn shown<T: Text>(&self, string: &T) -> Texts {
        let show = |symbol| T::show(symbol, self.symbols());
        string.symbols().iter().map(show).collect()
    }

    fn write_matrix<T: Text>(
        &self,
        path: &Path,
        aligner: Aligner<T::Symbol>,
        strings: [&T; 2],
        run: Run,
    ) -> Result<()> {
        let matrix = aligner.matrix(strings[0], strings[1])?;
        let [rows, columns] = strings.map(|string| {
            let symbols = self.shown(string);
            iter::once("ε").chain(symbols.iter()).map(visible).collect()
        });
        let options = MatrixOptions {
            output: Some(path.into()),
            format: None,
        };
        let mut writer = MatrixWriter::create(
            &options,
            Axes {
                rows,
                columns,
                ..Axes::default()
            },
        )?;
        writer.write(matrix.view(), run)?;
        writer.finish()
    }

    fn write_scripts<T: Text>(
        &self,
        scripts: impl Iterator<Item = Script>,
        strings: [&T; 2],
        costs: &dyn CostModel<T::Symbol>,
    ) -> Result<()> {
        let shown = strings.map(|string| self.shown(string));
        if self.output.output.is_none() && self.output.format.is_none() {
            return write_alignments(scripts, &shown);
        }
        let [a, b] = strings.map(T::symbols);
        let columns = [
            "script",
            "operation",
            "source",
            "target",
            "from",
            "to",
            "cost",
        ];
        let first = usize::from(self.all_scripts.is_none());
        let mut writer = RecordWriter::create(&self.output, &columns[first..])?;
        for (number, script) in (1_usize..).zip(scripts) {
            for edit in script.edits {
                let (i, j) = (edit.source, edit.target);
                let (from, to, cost) = match edit.operation {
                    Operation::Insert => (None, Some(&shown[1][j]), costs.insert(&b[j])),
                    Operation::Delete => (Some(&shown[0][i]), None, costs.delete(&a[i])),
                    Operation::Replace => (
                        Some(&shown[0][i]),
                        Some(&shown[1][j]),
                        costs.substitute(&a[i], &b[j]),
                    ),
                };
                let cells = [
                    number.into(),
                    edit.operation.name().into(),
                    i.into(),
                    j.into(),
                    from.into(),
                    to.into(),
                    cost.into(),
                ];
                writer.write(&cells[first..])?;
            }
        }
        writer.finish()
    }
}

fn write_alignments(scripts: impl Iterator<Item = Script>, shown: &[Texts; 2]) -> Result<()> {
    let [a, b] = shown
        .each_ref()
        .map(|symbols| Vec::from_iter(symbols.iter()));
    let mut sink = Sink::create(None)?;
    for (index, script) in scripts.enumerate() {
        if index == 0 {
            writeln!(sink, "distance {}", rounded(script.cost))?;
        }
        writeln!(sink, "\n{:80}", script.alignment(&a, &b)?)?;
    }
    sink.finish()
}
