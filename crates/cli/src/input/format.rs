//! Telling a file's format, and choosing its reader.

use std::io::{Write, stderr};
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;

use super::header::{Header, first_lines, fold};
use super::record::{Fields, Reader, Records};
use super::sequences::{Fasta, Fastq};
use super::source::Bytes;
use super::tabular::{JsonLines, TableReader};
use super::text::TextReader;
use super::{Lines, ReadOptions, extension};

const LONG_READ: usize = 4000;

/// A format that holds strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum InputFormat {
    /// One string a line
    Text,
    /// One string a line, with a line of = between groups
    Clusters,
    /// A table with a header
    Csv,
    /// A table with a header, in which quotes are text
    Tsv,
    /// One JSON object a line
    Jsonl,
    /// Sequences, each under a line that starts with >
    Fasta,
    /// Sequences with qualities
    Fastq,
}

impl InputFormat {
    fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "jsonl" | "ndjson" | "json" => Self::Jsonl,
            "fasta" | "fa" | "fas" | "fna" | "faa" | "ffn" => Self::Fasta,
            "fastq" | "fq" => Self::Fastq,
            _ => return None,
        })
    }

    /// The format that the start of a file shows beyond fair doubt, since any file could be text.
    fn from_content(text: &str, options: &ReadOptions) -> Option<Self> {
        let mut lines = first_lines(text)
            .map(str::trim)
            .filter(|line| !line.is_empty());
        let first = lines.next().unwrap_or_default();
        let rest: Vec<&str> = lines.collect();
        let is_residue = |byte: u8| byte.is_ascii_alphanumeric() || b"*-.".contains(&byte);
        let is_residues = |line: &&&str| line.bytes().all(is_residue);
        let mut unnamed = rest.iter().filter(|line| !line.starts_with(['>', ';']));
        if first.starts_with('>') && unnamed.next().is_some_and(|line| is_residues(&line)) {
            return Some(Self::Fasta);
        }
        // The first read may be longer than the text that is looked at.
        let long_read = rest.iter().map(|line| line.len()).sum::<usize>() > LONG_READ;
        let after_read = rest.iter().find(|line| !is_residues(line));
        if first.starts_with('@') && after_read.map_or(long_read, |line| line.starts_with('+')) {
            return Some(Self::Fastq);
        }
        if first.starts_with("{\"") && first.contains(&format!("\"{}\"", options.string_column())) {
            return Some(Self::Jsonl);
        }
        if options.named_columns().next().is_some() {
            return Some(Self::Tsv);
        }
        // Among bare reads, even one equals sign is a separator.
        let is_read = |line: &&str| line.bytes().all(|byte| byte.is_ascii_alphabetic());
        let mut marks = rest
            .iter()
            .chain([&first])
            .filter(|line| !is_read(line))
            .peekable();
        if marks.peek().is_some() && marks.all(|line| line.bytes().all(|byte| byte == b'=')) {
            return Some(Self::Clusters);
        }
        let Some(header) = Header::find(text, &[options.string_column()]) else {
            // FASTA under a comment or a title shows by several records, and nothing else.
            let records = rest.iter().skip_while(|line| !line.starts_with('>'));
            let (names, others): (Vec<_>, Vec<_>) = records.partition(|line| line.starts_with('>'));
            let is_fasta = names.len().min(others.len()) > 1 && others.iter().all(is_residues);
            return is_fasta.then_some(Self::Fasta);
        };
        let tabs = header.dialect.separator == b'\t' && header.width() > 1;
        (tabs || header.has_known_column()).then_some(Self::Tsv)
    }
}

/// The records of `bytes`, which come from `path`, with the `wanted` fields.
pub(super) fn records(
    path: &Path,
    bytes: Bytes,
    options: &ReadOptions,
    wanted: Fields,
) -> Result<Records> {
    let lines = Lines::new(path, bytes, options.text)?;
    let format = (options.input_format)
        .or_else(|| InputFormat::from_extension(&extension(path)))
        .or_else(|| InputFormat::from_content(lines.preview(), options));
    let has_columns = matches!(
        format,
        Some(InputFormat::Csv | InputFormat::Tsv | InputFormat::Jsonl)
    );
    if let Some(name) = options.named_columns().next().filter(|_| !has_columns) {
        return Err(lines.file_error(format!(
            "no column is called {name:?}: this format has no columns"
        )));
    }
    let first = first_lines(lines.preview()).next().unwrap_or_default();
    if format.is_none() && fold(first) == options.string_column() {
        let warning = lines.error_at(
            1,
            "this is read as a string; give --input-format tsv if it is a header, or --input-format text",
        );
        let _ = writeln!(stderr(), "warning: {warning}");
    }
    let reader: Box<dyn Reader> = match format {
        // One or two equals signs may well be a string.
        None => Box::new(TextReader::new(lines, Some(3))),
        Some(InputFormat::Text) => Box::new(TextReader::new(lines, None)),
        Some(InputFormat::Clusters) => Box::new(TextReader::new(lines, Some(1))),
        Some(InputFormat::Csv) => Box::new(TableReader::new(lines, false, options, wanted)?),
        Some(InputFormat::Tsv) => Box::new(TableReader::new(lines, true, options, wanted)?),
        Some(InputFormat::Jsonl) => Box::new(JsonLines::new(lines, options, wanted)),
        Some(InputFormat::Fasta) => Box::new(Fasta::new(lines)?),
        Some(InputFormat::Fastq) => Box::new(Fastq::new(lines)),
    };
    let spaces = options.spaces;
    Ok(Records { reader, spaces })
}
