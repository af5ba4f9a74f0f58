//! Matrices, written a block of rows at a time.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use ndarray::{ArrayView1, ArrayView2, Axis};
use seq_batch::Run;

use super::heat_map::HeatMap;
use super::records::{check_tsv, push_csv_text};
use super::table::AlignedTable;
use super::{CSV_MARK, Labels, Sink, file, format_of, push_number, rounded};
use crate::texts::Texts;

/// How many values one thread turns into text at a time.
const TASK_VALUES: usize = 16 << 10;
/// How many values are held as text at once.
const ROUND_VALUES: usize = 1 << 20;

/// A format for matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum MatrixFormat {
    /// NumPy array of float64
    Npy,
    /// Tab-separated, with names above the columns and before the rows
    #[value(alias = "tab", alias = "txt")]
    Tsv,
    /// The same, comma-separated and safe to open in a spreadsheet
    Csv,
    /// LIBSVM's precomputed kernel
    #[value(alias = "svm")]
    Libsvm,
    /// Heat map
    Png,
    /// Aligned columns, for people
    Table,
}

/// Where a matrix goes, and in what format.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct MatrixOptions {
    /// File to write; its extension picks the format, and a final .gz compresses it
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Format of the output [default: by extension; table on a terminal; otherwise tsv]
    #[arg(long)]
    pub format: Option<MatrixFormat>,
}

/// What a matrix's rows and columns stand for.
#[derive(Clone, Debug, Default)]
pub struct Axes {
    /// A name for each row.
    pub rows: Texts,
    /// A name for each column.
    pub columns: Texts,
    /// The strings' labels, which LIBSVM takes as classes or targets.
    pub labels: Option<Labels>,
    /// Whether the columns are features, which LIBSVM takes sparse, and not other strings.
    pub columns_are_features: bool,
}

impl Axes {
    fn header(&self) -> impl Iterator<Item = &str> {
        ["id"].into_iter().chain(self.columns.iter())
    }
}

/// Writes a matrix from the top down. Nothing counts until [`finish`](Self::finish).
pub struct MatrixWriter {
    sink: Sink,
    axes: Axes,
    targets: Vec<f64>,
    classes: Vec<String>,
    body: Body,
    written: usize,
}

enum Body {
    Npy,
    Text(MatrixFormat),
    Table(AlignedTable),
    Png(HeatMap),
}

impl MatrixWriter {
    /// Opens the output, so that a bad path or format, or a small disk, is found before the work is
    /// done.
    pub fn create(options: &MatrixOptions, axes: Axes) -> Result<Self> {
        let path = file(options.output.as_deref());
        let format = match (options.format, path) {
            (None, Some(path)) => format_of(path)?,
            (format, _) => format,
        };
        let mut sink = Sink::create(path)?;
        let (rows, columns) = (axes.rows.len(), axes.columns.len());
        let values = rows as u64 * columns as u64;
        let body = match (format, sink.is_terminal()) {
            (Some(MatrixFormat::Npy | MatrixFormat::Png), true) => {
                bail!("this format is not text; name a file with -o")
            }
            (Some(MatrixFormat::Table), _) | (None, true) => {
                Body::Table(AlignedTable::new(axes.header()))
            }
            (Some(MatrixFormat::Png), _) => Body::Png(HeatMap::new(rows, columns)?),
            (Some(MatrixFormat::Npy), _) => {
                sink.reserve(values.saturating_mul(8))?;
                sink.write_all(&npy_header(rows, columns))?;
                Body::Npy
            }
            (format, _) => {
                let format = format.unwrap_or(MatrixFormat::Tsv);
                sink.reserve(values.saturating_mul(2))?;
                if format == MatrixFormat::Csv && path.is_some() {
                    sink.write_all(CSV_MARK)?;
                }
                sink.write_all(text_header(format, &axes)?.as_bytes())?;
                Body::Text(format)
            }
        };
        let labels = axes
            .labels
            .as_ref()
            .filter(|_| format == Some(MatrixFormat::Libsvm));
        let (targets, classes) = labels.map(Labels::targets).unwrap_or_default();
        Ok(Self {
            sink,
            axes,
            targets,
            classes,
            body,
            written: 0,
        })
    }

    /// The labels that are written as the numbers 1, 2 and so on, if any are.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Writes the next rows, using the threads of `run` to turn numbers into text.
    pub fn write(&mut self, block: ArrayView2<f64>, run: Run) -> Result<()> {
        let rows_for = |values: usize| (values / block.ncols().max(1)).max(1);
        match &mut self.body {
            Body::Npy => write_floats(block, &mut self.sink)?,
            Body::Png(map) => map.add(self.written, block),
            Body::Table(table) => {
                for (index, row) in (self.written..).zip(block.rows()) {
                    let values = row.iter().map(|&value| (rounded(value), true));
                    table.push(
                        [(self.axes.rows[index].to_owned(), false)]
                            .into_iter()
                            .chain(values),
                        &mut self.sink,
                    )?;
                }
            }
            &mut Body::Text(format) => {
                let rows: Vec<_> = (self.written..).zip(block.axis_iter(Axis(0))).collect();
                for round in rows.chunks(rows_for(ROUND_VALUES)) {
                    let texts = run.map(round.chunks(rows_for(TASK_VALUES)), |rows| {
                        let mut text = String::new();
                        for &(index, row) in rows {
                            match format {
                                MatrixFormat::Libsvm => {
                                    let target = self.targets.get(index).copied().unwrap_or(0.0);
                                    let serial =
                                        (!self.axes.columns_are_features).then_some(index + 1);
                                    push_libsvm(&mut text, target, serial, row);
                                }
                                _ => push_row(&mut text, format, &self.axes.rows[index], row),
                            }
                        }
                        anyhow::Ok(text)
                    })?;
                    texts
                        .iter()
                        .try_for_each(|text| self.sink.write_all(text.as_bytes()))?;
                }
            }
        }
        self.written += block.nrows();
        Ok(())
    }

    /// Completes the output.
    pub fn finish(mut self) -> Result<()> {
        ensure!(
            self.written == self.axes.rows.len(),
            "the matrix is missing rows"
        );
        match self.body {
            Body::Table(mut table) => table.flush(&mut self.sink)?,
            Body::Png(map) => self.sink.write_all(&map.into_png()?)?,
            Body::Npy | Body::Text(_) => {}
        }
        self.sink.finish()
    }
}

/// Version 1.0 of NumPy's format, padded so that the data starts at a multiple of 64 bytes.
fn npy_header(rows: usize, columns: usize) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    const TEXT_BYTES: u16 = 118;
    let shape =
        format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    let text = format!("{shape:<width$}\n", width = usize::from(TEXT_BYTES) - 1);
    [MAGIC, &TEXT_BYTES.to_le_bytes(), text.as_bytes()].concat()
}

fn write_floats(block: ArrayView2<f64>, sink: &mut Sink) -> std::io::Result<()> {
    match block.as_slice() {
        Some(values) if cfg!(target_endian = "little") => {
            sink.write_all(bytemuck::cast_slice(values))
        }
        _ => block
            .iter()
            .try_for_each(|value| sink.write_all(&value.to_le_bytes())),
    }
}

fn text_header(format: MatrixFormat, axes: &Axes) -> Result<String> {
    let mut text = String::new();
    let mut names = axes.rows.iter().chain(axes.columns.iter());
    match format {
        MatrixFormat::Libsvm => return Ok(text),
        MatrixFormat::Csv => axes.header().for_each(|name| {
            push_csv_text(&mut text, name);
            text.push(',');
        }),
        _ => match names.find(|name| check_tsv(name).is_err()) {
            Some(name) => bail!("the id {name:?} cannot be a TSV cell; write .csv or .npy"),
            None => text.extend(axes.header().flat_map(|name| [name, "\t"])),
        },
    }
    text.pop();
    Ok(text + "\n")
}

fn push_row(text: &mut String, format: MatrixFormat, name: &str, row: ArrayView1<f64>) {
    let separator = if format == MatrixFormat::Csv {
        push_csv_text(text, name);
        ','
    } else {
        text.push_str(name);
        '\t'
    };
    for &value in row {
        text.push(separator);
        push_number(text, value);
    }
    text.push('\n');
}

/// A row of a precomputed kernel starts with its `serial` number, and must list even its zeros.
fn push_libsvm(text: &mut String, target: f64, serial: Option<usize>, row: ArrayView1<f64>) {
    let mut integer = itoa::Buffer::new();
    push_number(text, target);
    if let Some(serial) = serial {
        text.extend([" 0:", integer.format(serial)]);
    }
    for (column, &value) in (1_usize..).zip(row) {
        if serial.is_some() || value != 0.0 {
            text.extend([" ", integer.format(column), ":"]);
            push_number(text, value);
        }
    }
    text.push('\n');
}
