//! Results with named columns, written one at a time.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::table::AlignedTable;
use super::{CSV_MARK, OutputOptions, Sink, file, format_of, push_number, rounded};
use crate::input::{excerpt, looks_quoted};

/// The highest quality that FASTQ can hold.
const BEST_QUALITY: f64 = 93.0;

/// A format for records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum RecordFormat {
    /// Aligned columns, for people
    Table,
    /// Tab-separated, with no quoting
    #[value(alias = "tab", alias = "txt")]
    Tsv,
    /// Comma-separated, safe to open in a spreadsheet
    Csv,
    /// One JSON object a line; holds any string
    #[value(alias = "ndjson")]
    Jsonl,
    /// The strings, named by the first column
    #[value(alias = "fa", alias = "fna", alias = "faa")]
    Fasta,
    /// As FASTA, with qualities
    #[value(alias = "fq")]
    Fastq,
}

/// One value of a record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Text.
    Text(&'a str),
    /// A number, written in full for programs and rounded for people.
    Number(f64),
    /// Yes or no.
    Flag(bool),
    /// No result: an empty cell, or `null` in JSON.
    Missing,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

impl Cell<'_> {
    fn push_plain(self, line: &mut String) {
        match self {
            Self::Text(text) => line.push_str(text),
            Self::Number(number) => push_number(line, number),
            Self::Flag(flag) => line.push_str(if flag { "true" } else { "false" }),
            Self::Missing => {}
        }
    }

    fn push_json(self, line: &mut String) -> Result<()> {
        match self {
            Self::Text(text) => line.push_str(&serde_json::to_string(text)?),
            Self::Number(number) if !number.is_finite() => line.push_str("null"),
            Self::Missing => line.push_str("null"),
            _ => self.push_plain(line),
        }
        Ok(())
    }

    fn for_people(self) -> (String, bool) {
        let mut text = String::new();
        match self {
            Self::Number(number) => return (rounded(number), true),
            Self::Missing => text.push('-'),
            _ => self.push_plain(&mut text),
        }
        (text, false)
    }
}

/// Writes records as they come. Nothing counts until [`finish`](Self::finish).
///
/// In FASTA and FASTQ the first column names the record, the column `string` is its sequence, and
/// the others follow the name as `column=value`.
pub struct RecordWriter {
    sink: Sink,
    format: RecordFormat,
    columns: Vec<&'static str>,
    table: Option<AlignedTable>,
    line: String,
}

impl RecordWriter {
    /// Opens the output, so that a bad path or format is found before the work is done.
    pub fn create(options: &OutputOptions, columns: &[&'static str]) -> Result<Self> {
        let path = file(options.output.as_deref());
        let format = match (options.format, path) {
            (None, Some(path)) => format_of(path)?,
            (format, _) => format,
        };
        let sink = Sink::create(path)?;
        let format = format.unwrap_or(match sink.is_terminal() {
            true => RecordFormat::Table,
            false => RecordFormat::Tsv,
        });
        let mut writer = Self {
            sink,
            format,
            columns: columns.to_vec(),
            table: (format == RecordFormat::Table)
                .then(|| AlignedTable::new(columns.iter().copied())),
            line: String::new(),
        };
        let header: Vec<Cell> = columns.iter().map(|&name| name.into()).collect();
        match format {
            RecordFormat::Tsv => writer.write(&header)?,
            RecordFormat::Csv => {
                if path.is_some() {
                    writer.sink.write_all(CSV_MARK)?;
                }
                writer.write(&header)?;
            }
            RecordFormat::Fasta | RecordFormat::Fastq => ensure!(
                columns.contains(&"string"),
                "this result has no strings to write as FASTA or FASTQ; write .tsv or .jsonl"
            ),
            RecordFormat::Table | RecordFormat::Jsonl => {}
        }
        Ok(writer)
    }

    /// Writes a record, one cell for each column.
    pub fn write(&mut self, cells: &[Cell]) -> Result<()> {
        self.write_record(cells, None)
    }

    /// Writes a record with the chance that each symbol of its string is right. FASTQ holds these
    /// as qualities and JSON Lines as `confidences`; the other formats leave them out.
    pub fn write_with_confidences(&mut self, cells: &[Cell], confidences: &[f64]) -> Result<()> {
        self.write_record(cells, Some(confidences))
    }

    /// Completes the output.
    pub fn finish(self) -> Result<()> {
        self.into_sink()?.finish()
    }

    /// Ends the records, for [`Sink::finish_all`].
    pub fn into_sink(mut self) -> Result<Sink> {
        if let Some(table) = &mut self.table {
            table.flush(&mut self.sink)?;
        }
        Ok(self.sink)
    }

    fn write_record(&mut self, cells: &[Cell], confidences: Option<&[f64]>) -> Result<()> {
        debug_assert_eq!(cells.len(), self.columns.len());
        if let Some(table) = &mut self.table {
            return Ok(table.push(cells.iter().map(|cell| cell.for_people()), &mut self.sink)?);
        }
        self.format_record(cells, confidences).with_context(|| {
            let (name, _) = cells[0].for_people();
            format!("{} {}", self.columns[0], excerpt(&name))
        })?;
        Ok(self.sink.write_all(self.line.as_bytes())?)
    }

    fn format_record(&mut self, cells: &[Cell], confidences: Option<&[f64]>) -> Result<()> {
        let (line, columns) = (&mut self.line, &self.columns);
        line.clear();
        // Among groups, an empty cell or sequence stands for no result.
        if let ([_, Cell::Text(""), ..], ["group", "string", ..]) = (cells, &columns[..]) {
            match self.format {
                RecordFormat::Tsv => refuse("", "TSV", "is empty")?,
                RecordFormat::Fasta => refuse("", "FASTA", "is empty")?,
                RecordFormat::Fastq => refuse("", "FASTQ", "is empty")?,
                RecordFormat::Table | RecordFormat::Csv | RecordFormat::Jsonl => {}
            }
        }
        match self.format {
            RecordFormat::Table | RecordFormat::Tsv => push_tsv(line, cells)?,
            RecordFormat::Csv => push_csv(line, cells),
            RecordFormat::Jsonl => push_json(line, columns, cells, confidences)?,
            RecordFormat::Fasta => drop(push_sequence(line, '>', columns, cells)?),
            RecordFormat::Fastq => {
                let length = push_sequence(line, '@', columns, cells)?;
                push_qualities(line, length, confidences)?;
            }
        }
        line.push('\n');
        Ok(())
    }
}

fn refuse(text: &str, format: &str, reason: &str) -> Result<()> {
    bail!(
        "{} would not read back from {format}, as it {reason}; write .jsonl, or give --format jsonl",
        excerpt(text)
    )
}

/// Fails unless `text` would read back from a TSV cell.
pub(super) fn check_tsv(text: &str) -> Result<()> {
    let is_bad = |byte| matches!(byte, b'\t' | b'\n' | b'\r' | 0);
    if text.bytes().fold(false, |any, byte| any | is_bad(byte)) {
        return refuse(text, "TSV", "holds a tab, a line break or a NUL");
    }
    if looks_quoted(text) {
        return refuse(text, "TSV", "looks quoted");
    }
    Ok(())
}

fn push_tsv(line: &mut String, cells: &[Cell]) -> Result<()> {
    for cell in cells {
        if let Cell::Text(text) = cell {
            check_tsv(text)?;
        }
        cell.push_plain(line);
        line.push('\t');
    }
    line.pop();
    Ok(())
}

fn push_csv(line: &mut String, cells: &[Cell]) {
    for cell in cells {
        match cell {
            Cell::Text(text) => push_csv_text(line, text),
            _ => cell.push_plain(line),
        }
        line.push(',');
    }
    line.pop();
}

/// Appends a CSV cell. An apostrophe goes before what a spreadsheet would run as a formula.
pub(super) fn push_csv_text(line: &mut String, text: &str) {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let formula = !is_number
        && (text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']));
    if formula || text.contains([',', ';', '"', '\t', '\n', '\r']) {
        let guard = if formula { "'" } else { "" };
        line.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
    } else {
        line.push_str(text);
    }
}

fn push_json(
    line: &mut String,
    columns: &[&str],
    cells: &[Cell],
    confidences: Option<&[f64]>,
) -> Result<()> {
    line.push('{');
    for (column, cell) in columns.iter().zip(cells) {
        Cell::Text(column).push_json(line)?;
        line.push(':');
        cell.push_json(line)?;
        line.push(',');
    }
    line.pop();
    if let Some(confidences) = confidences {
        line.extend([",\"confidences\":", &serde_json::to_string(confidences)?]);
    }
    line.push('}');
    Ok(())
}

/// Appends a FASTA or FASTQ record's name and sequence, and returns the sequence's length.
fn push_sequence(line: &mut String, mark: char, columns: &[&str], cells: &[Cell]) -> Result<usize> {
    let format = if mark == '>' { "FASTA" } else { "FASTQ" };
    let mut sequence = "";
    line.push(mark);
    for (&column, &cell) in columns.iter().zip(cells) {
        match cell {
            Cell::Text(text) if column == "string" => sequence = text,
            Cell::Text(text) if text.contains(['\n', '\r', '\0']) => {
                refuse(text, format, "holds a line break or a NUL")?
            }
            Cell::Missing if column == "string" => line.push_str(" no_result"),
            Cell::Missing => {}
            _ => {
                if line.len() > 1 {
                    line.push(' ');
                }
                if column != columns[0] {
                    line.extend([column, "="]);
                }
                cell.push_plain(line);
            }
        }
    }
    if sequence.contains(|symbol: char| symbol.is_ascii_lowercase() || symbol.is_whitespace()) {
        refuse(sequence, format, "holds lower-case letters or spaces")?;
    }
    if sequence.contains('\0') {
        refuse(sequence, format, "holds a NUL")?;
    }
    if sequence.contains('>') || sequence.starts_with([';', '@', '+', '\u{feff}']) {
        refuse(sequence, format, "holds one of the format's own marks")?;
    }
    line.extend(["\n", sequence]);
    Ok(sequence.chars().count())
}

/// Appends Phred qualities, which are 0 where there are no confidences.
fn push_qualities(line: &mut String, length: usize, confidences: Option<&[f64]>) -> Result<()> {
    line.push_str("\n+\n");
    let Some(confidences) = confidences else {
        line.extend(std::iter::repeat_n('!', length));
        return Ok(());
    };
    ensure!(
        confidences.len() == length,
        "FASTQ needs a quality for each character, so symbols must be characters; write .jsonl"
    );
    line.extend(confidences.iter().map(|confidence| {
        let phred = -10.0 * (1.0 - confidence.clamp(0.0, 1.0)).log10();
        char::from(b'!' + phred.round().min(BEST_QUALITY) as u8)
    }));
    Ok(())
}
