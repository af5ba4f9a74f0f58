//! Writing drawings, as a picture or as data that reads back.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::Record;
use crate::output::{self, Cell, RecordFormat, RecordWriter, Sink, format_of, protect_inputs};

/// A format for the results of `stringwise shapes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Only the summary, in aligned columns
    Table,
    /// A picture
    Svg,
    /// The drawings, in the layout of Quick, Draw!
    #[value(alias = "jsonl")]
    Ndjson,
    /// The drawings, a row for each point
    Csv,
    /// The same, tab-separated
    Tsv,
    /// Prototypes for `shapes classify`
    Json,
}

/// Where drawings go, and in what formats.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// File to write, in the format of its extension; may be repeated. A summary is still printed
    #[arg(short, long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,

    /// Format of the files or, with no file, of what is printed in place of the summary
    #[arg(long)]
    pub format: Option<Format>,
}

/// Open outputs. No file appears before it is whole.
pub struct Outputs {
    pictures: Vec<Sink>,
    prototypes: Vec<Sink>,
    lines: Vec<Sink>,
    tables: Vec<RecordWriter>,
    summary: Option<RecordWriter>,
}

#[derive(Serialize)]
struct Line<'a> {
    word: Option<&'a str>,
    key_id: &'a str,
    drawing: Vec<[Vec<f64>; 2]>,
}

impl Outputs {
    /// Opens the outputs, so that a bad path or format is found before the work is done. The
    /// summary has these `columns`. Only a command that `has_prototypes` may write JSON.
    pub fn create(
        options: &OutputOptions,
        inputs: &[PathBuf],
        columns: &[&'static str],
        has_prototypes: bool,
    ) -> Result<Self> {
        let stdout = Path::new("-");
        let aligned = options.format == Some(Format::Table);
        let chosen = options.format.filter(|_| !aligned);
        let mut paths: Vec<&Path> = options.outputs.iter().map(PathBuf::as_path).collect();
        if paths.is_empty() && chosen.is_some() {
            paths.push(stdout);
        }
        let records = |path: &Path, format, columns: &[&'static str]| {
            let output = Some(path.to_owned());
            RecordWriter::create(&output::OutputOptions { output, format }, columns)
        };
        let (mut pictures, mut prototypes, mut lines, mut tables) = Default::default();
        for &path in &paths {
            protect_inputs(Some(path), inputs)?;
            let format = chosen.map_or_else(|| format_of(path), |format| Ok(Some(format)))?;
            let format = format.with_context(|| {
                format!(
                    "{} has no extension to pick a format; give --format",
                    path.display()
                )
            })?;
            let sink = || Sink::create(Some(path));
            let points = |format| records(path, Some(format), &["id", "label", "stroke", "x", "y"]);
            match format {
                Format::Table => bail!("a table is for the summary, which is printed"),
                Format::Svg => Vec::push(&mut pictures, sink()?),
                Format::Ndjson => Vec::push(&mut lines, sink()?),
                Format::Csv => Vec::push(&mut tables, points(RecordFormat::Csv)?),
                Format::Tsv => Vec::push(&mut tables, points(RecordFormat::Tsv)?),
                Format::Json => {
                    ensure!(
                        has_prototypes,
                        "only prototypes are saved as json; give ndjson"
                    );
                    Vec::push(&mut prototypes, sink()?);
                }
            }
        }
        let format = aligned.then_some(RecordFormat::Table);
        let summary = (!paths.contains(&stdout)).then(|| records(stdout, format, columns));
        Ok(Self {
            pictures,
            prototypes,
            lines,
            tables,
            summary: summary.transpose()?,
        })
    }

    /// Writes `json` to the outputs that hold prototypes, and says whether there are any.
    pub fn save_prototypes(&mut self, json: &str) -> Result<bool> {
        write_to(&mut self.prototypes, || Ok(json.into()))?;
        Ok(!self.prototypes.is_empty())
    }

    /// Writes the drawings and their picture, and then prints the rows of the summary.
    pub fn finish<'a, const N: usize>(
        mut self,
        records: &[Record],
        picture: impl Fn() -> String,
        summary: impl IntoIterator<Item = [Cell<'a>; N]>,
    ) -> Result<()> {
        write_to(&mut self.pictures, || Ok(picture()))?;
        write_to(&mut self.lines, || records.iter().map(line).collect())?;
        let mut sinks = Vec::from_iter(
            [self.prototypes, self.pictures, self.lines]
                .into_iter()
                .flatten(),
        );
        for mut table in self.tables {
            records
                .iter()
                .try_for_each(|record| write_points(&mut table, record))?;
            sinks.push(table.into_sink()?);
        }
        Sink::finish_all(sinks)?;
        let Some(mut writer) = self.summary else {
            return Ok(());
        };
        summary.into_iter().try_for_each(|row| writer.write(&row))?;
        writer.finish()
    }
}

fn write_to(sinks: &mut [Sink], text: impl Fn() -> Result<String>) -> Result<()> {
    (sinks.iter_mut()).try_for_each(|sink| Ok(sink.write_all(text()?.as_bytes())?))
}

fn line(record: &Record) -> Result<String> {
    let strokes = record.drawing.strokes().iter();
    let columns = strokes.map(|points| [0, 1].map(|axis| points.iter().map(|p| p[axis]).collect()));
    let line = Line {
        word: record.label.as_deref(),
        key_id: &record.id,
        drawing: columns.collect(),
    };
    Ok(serde_json::to_string(&line)? + "\n")
}

fn write_points(table: &mut RecordWriter, record: &Record) -> Result<()> {
    let (id, label) = (Cell::from(&record.id), Cell::from(record.label.as_ref()));
    for (stroke, points) in (1_usize..).zip(record.drawing.strokes()) {
        for &[x, y] in points {
            table.write(&[id, label, stroke.into(), x.into(), y.into()])?;
        }
    }
    Ok(())
}
