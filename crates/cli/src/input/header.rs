//! Finding a table's header.

use anyhow::{Error, Result};

use super::cells::{Cells, Dialect};
use super::{Lines, excerpt, is_blank, normalized, parse_number};

const SEPARATORS: [u8; 4] = *b"\t,;|";
/// How many lines are searched for the header.
const HEADER_LINES: usize = 100;

/// A title has no more cells than this in lines that could be rows of the table below it.
const TITLE_CELLS: usize = 2;

/// A table's column names, and what their line shows about the rest.
pub(super) struct Header {
    /// How many lines lie above it.
    pub(super) above: usize,
    pub(super) names: Vec<String>,
    pub(super) dialect: Dialect,
}

impl Header {
    /// The first line of `text` that holds all the `required` names.
    pub(super) fn find(text: &str, required: &[&str]) -> Option<Self> {
        let required: Vec<String> = required.iter().map(|name| fold(name)).collect();
        let mut cells = Cells::default();
        let lines: Vec<&str> = first_lines(text).collect();
        let mut headers = lines.iter().enumerate().filter_map(|(above, line)| {
            let candidates = SEPARATORS.into_iter().rev().filter_map(|separator| {
                let header = Self::parse(above, line, separator, &mut cells);
                let complete = required.iter().all(|name| header.names.contains(name));
                complete.then_some(header)
            });
            candidates.max_by_key(Self::width)
        });
        let first = headers.next()?;
        if first.width() > 1 {
            return Some(first);
        }
        // A lone name is only a title if a wider header follows, with a row that fits it.
        let fits = |header: &Self| {
            let row = lines.get(header.above + 1).unwrap_or(&"");
            let width = row.split(char::from(header.dialect.separator)).count();
            header.width() > 1 && width == header.width()
        };
        headers.find(fits).or(Some(first))
    }

    /// The header of a table that has none: `text` starts with a cell for each of the `names`, the
    /// last of which is a number.
    pub(super) fn implied(text: &str, names: &[&str]) -> Option<Self> {
        let line = first_lines(text).find(|line| !is_blank(line))?;
        let is_number = |cell: &String| parse_number(cell).is_some();
        let mut header = SEPARATORS
            .into_iter()
            .map(|separator| Self::parse(0, line, separator, &mut Cells::default()))
            .find(|row| row.width() == names.len() && row.names.last().is_some_and(is_number))?;
        header.names = names.iter().map(|name| fold(name)).collect();
        Some(header)
    }

    pub(super) fn parse(above: usize, line: &str, separator: u8, cells: &mut Cells) -> Self {
        let mut dialect = Dialect {
            separator,
            quoted: true,
            spaced: true,
        };
        cells.split(line, dialect);
        let names: Vec<String> = cells.iter(line).map(fold).collect();
        let mut raw = line.split(char::from(separator));
        dialect.quoted = separator != b'\t' || raw.clone().any(|cell| cell.starts_with('"'));
        dialect.spaced = raw.next().is_some_and(|first| !first.starts_with(' '))
            && raw.all(|cell| cell.starts_with(' '));
        Self {
            above,
            names,
            dialect,
        }
    }

    pub(super) fn width(&self) -> usize {
        self.names.len()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.contains(&fold(name))
    }

    /// Whether it has a column that goes with the strings, which leaves no doubt that it is a header.
    pub(super) fn has_known_column(&self) -> bool {
        let known = ["group", "weight", "label", "id"];
        known.iter().any(|name| self.has(name))
    }

    /// Whether full rows lie just above it in `text`, so that it may be only one more.
    pub(super) fn lies_among_rows(&self, text: &str) -> bool {
        let is_row = |line: &&str| {
            let cells = line.split(char::from(self.dialect.separator));
            cells.filter(|cell| !is_blank(cell)).count() == self.width()
        };
        let above: Vec<&str> = first_lines(text).take(self.above).collect();
        above.into_iter().rev().take_while(is_row).count() * self.width() > TITLE_CELLS
    }
}

/// The lines that may hold a header, split as [`Lines`] splits them.
pub(super) fn first_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.take(HEADER_LINES)
}

/// A column's name as it is compared.
pub(super) fn fold(name: &str) -> String {
    normalized(&name.trim().to_lowercase()).into_owned()
}

/// No line has the required columns.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(super) struct NoHeader(Error);

pub(super) fn missing_header(mut lines: Lines, required: &[&str]) -> Result<Error> {
    let present = |name: &&str| Header::find(lines.preview(), &[name]).is_some();
    let wanted = match required.iter().copied().find(|name| !present(name)) {
        Some(name) => format!("no column is called {name:?}"),
        None => format!("no header has all the columns {required:?}"),
    };
    if !lines.advance_past_blanks()? {
        return Ok(lines.file_error("the file is empty"));
    }
    let error = lines.error(format!(
        "{wanted}; the first line is {}",
        excerpt(lines.line())
    ));
    // A title in another encoding hides the header, and is then the cause to name.
    while lines.number() < HEADER_LINES as u64 && lines.advance()? {}
    Ok(NoHeader(error).into())
}
