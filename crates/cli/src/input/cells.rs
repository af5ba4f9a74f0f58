//! Splitting one row of a table into cells.
//!
//! This is not left to a CSV library because those recover from a stray quote by reading on, which
//! swallows the rows after it.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

/// How a table's rows are written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    pub(super) quoted: bool,
    /// Spaces follow each separator, and are no part of the next cell.
    pub(super) spaced: bool,
}

/// Where splitting a line ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Split {
    Complete,
    /// Inside a quoted cell, which the next line may continue.
    Open,
    /// At a quote that neither closes a cell that began on an earlier line nor is doubled.
    Stray,
}

/// The cells of one row, in buffers that the next row reuses.
#[derive(Debug, Default)]
pub(super) struct Cells {
    /// Whether the cells are places in `text`, and not in the row's line.
    copied: bool,
    text: String,
    cells: Vec<Range<usize>>,
}

impl Cells {
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len()
    }

    /// A cell of the row that ends with `line`.
    #[inline]
    pub(super) fn get<'a>(&'a self, line: &'a str, index: usize) -> Option<&'a str> {
        let text = if self.copied { &self.text } else { line };
        Some(&text[self.cells.get(index)?.clone()])
    }

    #[inline]
    pub(super) fn iter<'a>(&'a self, line: &'a str) -> impl Iterator<Item = &'a str> {
        (0..).map_while(move |index| self.get(line, index))
    }

    /// Starts a row with `line`.
    #[inline]
    pub(super) fn split(&mut self, line: &str, dialect: Dialect) -> Split {
        self.cells.clear();
        self.copied = dialect.spaced || dialect.quoted && memchr(b'"', line.as_bytes()).is_some();
        if self.copied {
            self.text.clear();
            return self.push_cells(line, dialect);
        }
        let mut start = 0;
        for end in memchr_iter(dialect.separator, line.as_bytes()) {
            self.cells.push(start..end);
            start = end + 1;
        }
        self.cells.push(start..line.len());
        Split::Complete
    }

    /// Continues an open cell with the `ending` of the last line, and with `line`.
    pub(super) fn resume(&mut self, ending: &str, line: &str, dialect: Dialect) -> Split {
        self.extend_cell(ending);
        match self.push_quoted(line, dialect) {
            Ok(Some(rest)) => self.push_cells(rest, dialect),
            Ok(None) => Split::Complete,
            Err(split) => split,
        }
    }

    fn push_cells(&mut self, line: &str, dialect: Dialect) -> Split {
        let mut next = Some(line);
        while let Some(mut rest) = next {
            if dialect.spaced && !self.cells.is_empty() {
                rest = rest.trim_start_matches(' ');
            }
            let start = self.text.len();
            self.cells.push(start..start);
            if let Some(inside) = rest.strip_prefix('"').filter(|_| dialect.quoted) {
                match self.push_quoted(inside, dialect) {
                    Ok(after) => {
                        next = after;
                        continue;
                    }
                    Err(Split::Open) => return Split::Open,
                    // As in `"Stop," she said`: the cell only starts with a quotation.
                    Err(_) => self.text.truncate(start),
                }
            }
            let end = memchr(dialect.separator, rest.as_bytes());
            self.extend_cell(&rest[..end.unwrap_or(rest.len())]);
            next = end.map(|end| &rest[end + 1..]);
        }
        Split::Complete
    }

    /// Reads to the end of a quoted cell, and returns what follows its separator.
    fn push_quoted<'a>(
        &mut self,
        mut rest: &'a str,
        dialect: Dialect,
    ) -> Result<Option<&'a str>, Split> {
        while let Some((inside, after)) = rest.split_once('"') {
            self.extend_cell(inside);
            let Some(after_pair) = after.strip_prefix('"') else {
                let after = after.trim_start_matches(' ');
                return match after.bytes().next() {
                    None => Ok(None),
                    Some(byte) if byte == dialect.separator => Ok(Some(&after[1..])),
                    Some(_) => Err(Split::Stray),
                };
            };
            self.extend_cell("\"");
            rest = after_pair;
        }
        self.extend_cell(rest);
        Err(Split::Open)
    }

    fn extend_cell(&mut self, text: &str) {
        self.text.push_str(text);
        if let Some(cell) = self.cells.last_mut() {
            cell.end = self.text.len();
        }
    }
}

/// Whether `cell` is what CSV quoting makes of a string with quotes in it, as in `"a ""b"""`.
#[inline]
pub(crate) fn looks_quoted(cell: &str) -> bool {
    let inside = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside.is_some_and(|inside| {
        inside.contains('"') && !inside.split("\"\"").any(|part| part.contains('"'))
    })
}
