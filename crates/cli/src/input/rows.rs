//! A file as one list of strings, in which each keeps its place.

use std::path::Path;

use anyhow::{Result, ensure};

use super::record::{Fields, Kind};
use super::{Case, ReadOptions, format, source};
use crate::memory;
use crate::texts::Texts;

/// The strings of a file in order, with whichever other columns it has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    /// The strings. An empty cell is an empty string.
    pub strings: Texts,
    /// The `label` column.
    pub labels: Option<Texts>,
    /// The `id` column, or the names of FASTA or FASTQ records.
    pub ids: Option<Texts>,
    /// The `group` column or the clusters' numbers, if they were asked for.
    pub groups: Option<Texts>,
    /// The `weight` column, if it was asked for.
    pub weights: Option<Vec<f64>>,
    /// How the strings' letters were read.
    pub case: Case,
}

impl Rows {
    /// A name for each row: its id, or else its number from 1.
    pub fn names(&self) -> Texts {
        let numbers = || Texts::numbers(self.strings.len());
        self.ids.clone().unwrap_or_else(numbers)
    }

    /// Readies two files to be compared: if one was read as upper case, so is the other.
    pub fn match_case(&mut self, other: &mut Self) {
        if self.case != other.case {
            for rows in [self, other] {
                rows.strings.make_ascii_uppercase();
                rows.case = Case::Upper;
            }
        }
    }
}

/// Reads a file as rows, with their labels and ids.
///
/// Rows must line up with labels kept elsewhere, so a blank line between two strings is an error.
/// So is a file with no rows.
pub fn read_rows(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Rows> {
    read(path.as_ref(), options, Purpose::Matrix)
}

/// As [`read_rows`], for a set of strings: with weights too, and skipping blank lines.
pub fn read_weighted_rows(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Rows> {
    read(path.as_ref(), options, Purpose::Set)
}

/// As [`read_rows`], for strings that stand for groups: with those too, and skipping blank lines
/// and empty cells.
pub fn read_grouped_rows(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Rows> {
    read(path.as_ref(), options, Purpose::Groups)
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Matrix,
    Set,
    Groups,
}

fn read(path: &Path, options: &ReadOptions, purpose: Purpose) -> Result<Rows> {
    let wanted = Fields {
        group: purpose == Purpose::Groups,
        weight: purpose == Purpose::Set,
        names: true,
    };
    let mut records = format::records(path, source::open(path)?, options, wanted)?;
    let (mut rows, mut needed) = (Rows::default(), 0);
    while let Some(record) = records.read()? {
        if let Some(line) = record.blank_line.filter(|_| purpose == Purpose::Matrix) {
            return Err(record.lines.error_at(
                line,
                "a blank line or empty row would put the rows out of step with their labels; remove it, or use a table with an id or label beside the empty cell",
            ));
        }
        if record.kind == Kind::GroupMark || wanted.group && record.kind == Kind::Missing {
            continue;
        }
        needed += memory::for_strings(1, record.string.len());
        rows.strings.push(&record.normal(record.string));
        for (column, name) in [
            (&mut rows.labels, record.label),
            (&mut rows.ids, record.id),
            (&mut rows.groups, record.group.filter(|_| wanted.group)),
        ] {
            if let Some(name) = name {
                // The column has room to grow, and is copied to the output.
                needed += 4 * (name.len() + size_of::<usize>()) as u64;
                column.get_or_insert_default().push(&record.normal(name));
            }
        }
        if let Some(weight) = record.weight {
            rows.weights.get_or_insert_default().push(weight);
        }
        memory::check("the strings", needed).map_err(|error| record.lines.error(error))?;
    }
    let name = source::display_name(path);
    ensure!(!rows.strings.is_empty(), "{name}: there are no strings");
    rows.groups.take_if(|_| !records.reader.has_groups());
    rows.case = records.reader.case();
    Ok(rows)
}
