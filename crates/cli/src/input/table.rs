//! CSV and TSV files with a header, as people and spreadsheets save them.

use std::fmt::Display;

use anyhow::{Error, Result};

use super::cells::{Cells, Split, looks_quoted};
use super::header::{Header, fold, missing_header};
use super::totals::{Tally, names_a_total};
use super::{Lines, Quotes, TextOptions, excerpt, is_blank, parse_number, trimmed};

/// No line holds this byte, so it never splits a table of one column.
const NO_SEPARATOR: u8 = b'\n';
/// The cells of a shorter line always fit in memory.
const LONG_LINE: usize = 64 << 10;

/// The rows of a CSV or TSV file. Call [`advance`](Self::advance), then look at cells.
///
/// The header is the first line that holds the required columns, so a title above it is skipped,
/// and it shows the separator. Names match in any letter case, and with spaces round them.
pub struct Table {
    lines: Lines,
    header: Header,
    /// Whether the user said what quotes mean, so that no reading of them is in doubt.
    quotes_given: bool,
    cells: Cells,
    row_line: u64,
    empty_row: Option<u64>,
    /// Whether the rows so far could be a spreadsheet's TSV, which ends lines with CRLF and quotes
    /// every cell that holds a comma.
    may_quote_commas: bool,
    has_decimal_comma: bool,
    /// The first number such as `1.234`, which is a thousand times more beside decimal commas.
    doubtful_point: Option<(u64, String)>,
    /// For each column, the numbers that have been read from it.
    tallies: Vec<Tally>,
}

impl Table {
    /// Reads a table with the `required` columns from unread `lines`. `tabs` says that it is TSV,
    /// should it have one column.
    pub fn new(
        mut lines: Lines,
        required: &[&str],
        tabs: bool,
        options: TextOptions,
    ) -> Result<Self> {
        let Some(mut header) = Header::find(lines.preview(), required) else {
            return Err(missing_header(lines, required)?);
        };
        for _ in 0..=header.above {
            lines.advance()?;
        }
        check_cells(&lines, header.dialect.separator, 0)?;
        // The preview may have ended inside a very wide header.
        header = Header::parse(
            header.above,
            lines.line(),
            header.dialect.separator,
            &mut Cells::default(),
        );
        if let [name] = required
            && !header.has_known_column()
            && header.lies_among_rows(lines.preview())
        {
            return Err(lines.error(format!(
                "{name:?} is here, but so are rows above it; if this is the header, put a blank line before it, and otherwise name the strings' column with --column"
            )));
        }
        if header.width() == 1 && !tabs {
            header.dialect.separator = NO_SEPARATOR;
            header.dialect.quoted = true;
        }
        Ok(Self::with_header(lines, header, options))
    }

    /// Reads the rest of `lines` as the rows of `header`.
    pub(super) fn with_header(lines: Lines, mut header: Header, options: TextOptions) -> Self {
        if let Some(quotes) = options.quotes {
            header.dialect.quoted = quotes == Quotes::Csv;
        }
        Self {
            row_line: lines.number(),
            may_quote_commas: !header.dialect.quoted && lines.ending().starts_with('\r'),
            tallies: vec![Tally::default(); header.width()],
            lines,
            header,
            quotes_given: options.quotes.is_some(),
            cells: Cells::default(),
            empty_row: None,
            has_decimal_comma: false,
            doubtful_point: None,
        }
    }

    /// The position of the column called `name`, if there is one. Two are an error.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let (folded, names) = (fold(name), &self.header.names);
        let mut found = (0..names.len()).filter(|&index| names[index] == folded);
        match (found.next(), found.next()) {
            (first, None) => Ok(first),
            _ => Err(self.error(format!("two columns are called {name:?}"))),
        }
    }

    /// The position of a column that must exist.
    pub fn required_column(&self, name: &str) -> Result<usize> {
        let names = &self.header.names;
        self.column(name)?
            .ok_or_else(|| self.error(format!("no column is called {name:?}; there are {names:?}")))
    }

    /// Moves to the next row that is not empty; false at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        self.empty_row = None;
        while self.lines.advance()? {
            self.row_line = self.lines.number();
            self.split_row()?;
            self.may_quote_commas = self.may_quote_commas && !self.cells().any(has_bare_comma);
            let is_empty = match self.header.width() {
                1 => is_blank(self.lines.line()),
                _ => self.cells().all(is_blank),
            };
            if is_empty {
                if self.cells.len() == self.header.width() {
                    self.empty_row.get_or_insert(self.row_line);
                }
            } else if !self.repeats_header() {
                self.check_width()?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The text of a cell in the current row, exactly as it stands.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> Result<&str> {
        match self.cells.get(self.lines.line(), column) {
            Some(cell) if !cell.starts_with('"') => Ok(cell),
            other => self.check_cell(other, column),
        }
    }

    /// Checks a cell that is missing, or that starts with a quote.
    #[inline(never)]
    fn check_cell<'a>(&self, cell: Option<&'a str>, column: usize) -> Result<&'a str> {
        let Some(cell) = cell else {
            let name = &self.header.names[column];
            return Err(self.error(format!("the row ends before the column {name:?}")));
        };
        let in_doubt = looks_quoted(cell) || self.may_quote_commas && is_quoted_for_comma(cell);
        if in_doubt && !self.header.dialect.quoted && !self.quotes_given {
            return Err(self.error(format!(
                "{} looks quoted by a spreadsheet, but quotes in TSV are text; give --quotes csv or --quotes text",
                excerpt(cell)
            )));
        }
        Ok(cell)
    }

    /// The finite number in a cell of the current row, with a decimal point or a decimal comma.
    pub fn number(&mut self, column: usize) -> Result<f64> {
        let number = self.tally(column)?;
        let (cell, name) = (trimmed(self.cell(column)?), &self.header.names[column]);
        let Some(number) = number else {
            let cell = excerpt(cell);
            return Err(self.error(format!("the {name} {cell} is not a finite number")));
        };
        let doubt = |cell: &str| {
            format!(
                "the {name} {cell} may be a fraction or thousands; write it with no thousands separator, or with a fourth decimal"
            )
        };
        // Spreadsheets separate with semicolons just where the comma is the decimal mark.
        if may_be_thousands(cell, b',')
            && self.header.dialect.separator != b';'
            && !self.has_decimal_comma
        {
            return Err(self.error(doubt(cell)));
        }
        let has_comma = cell.bytes().any(|byte| byte == b',');
        if self.doubtful_point.is_none() && may_be_thousands(cell, b'.') {
            self.doubtful_point = Some((self.row_line, cell.into()));
        }
        self.has_decimal_comma |= has_comma;
        match &self.doubtful_point {
            Some((line, cell)) if self.has_decimal_comma => {
                Err(self.lines.error_at(*line, doubt(cell)))
            }
            _ => Ok(number),
        }
    }

    /// The number in a cell, if it holds one. It is an error if the row is one of totals.
    pub(super) fn tally(&mut self, column: usize) -> Result<Option<f64>> {
        let cell = trimmed(
            self.cells
                .get(self.lines.line(), column)
                .unwrap_or_default(),
        );
        let number = parse_number(cell);
        if let Some(number) = number
            && self.tallies[column].add(number, cell)
            && Tally::all_agree(&self.tallies)
            && self.cells().any(names_a_total)
        {
            let name = &self.header.names[column];
            return Err(self.error(format!(
                "this looks like a row of totals, as its {name} is the sum of those above; remove it or, if it is data, move it to the top"
            )));
        }
        Ok(number)
    }

    /// An error about the current row.
    pub fn error(&self, message: impl Display) -> Error {
        self.lines.error_at(self.row_line, message)
    }

    pub(super) fn width(&self) -> usize {
        self.header.width()
    }

    pub(super) fn lines(&self) -> &Lines {
        &self.lines
    }

    /// Whether the header or the current row has spaces before its cells.
    pub(super) fn is_padded(&self) -> bool {
        let is_padded = |cell: &str| !is_blank(cell) && cell.starts_with(' ');
        self.header.dialect.spaced || self.cells().any(is_padded)
    }

    /// The line of a skipped row just above the current one that had all its cells, each empty.
    pub(super) fn empty_row(&self) -> Option<u64> {
        self.empty_row
    }

    #[inline]
    fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter(self.lines.line())
    }

    /// Splits the current line, and the lines after it while a quoted cell stays open.
    fn split_row(&mut self) -> Result<()> {
        let dialect = self.header.dialect;
        check_cells(&self.lines, dialect.separator, 0)?;
        let mut split = self.cells.split(self.lines.line(), dialect);
        if split == Split::Complete {
            return Ok(());
        }
        let width = self.header.width();
        let starts_like_a_row = self.pieces_of_line() >= width;
        let mut holds_a_row = false;
        while split == Split::Open {
            let ending = self.lines.ending();
            if !self.lines.advance()? {
                break;
            }
            check_cells(&self.lines, dialect.separator, self.cells.len())?;
            holds_a_row |= self.pieces_of_line() == width;
            split = self.cells.resume(ending, self.lines.whole_line(), dialect);
            self.lines.check_length(self.cells.bytes())?;
        }
        if split != Split::Complete {
            return Err(self.error(
                "a quote opens a cell and never closes it; if the file is not truncated and the quote is text, give --quotes text",
            ));
        }
        // Programs that quote line breaks also write every cell of a row.
        let in_doubt = starts_like_a_row && holds_a_row || self.cells.len() < width;
        if in_doubt && !self.quotes_given {
            return Err(self.error(format!(
                "a quoted cell runs on to line {}, but its lines could be rows of their own; give --quotes csv if it is one cell, or --quotes text",
                self.lines.number()
            )));
        }
        Ok(())
    }

    /// How many cells the current line would have if quotes were text.
    fn pieces_of_line(&self) -> usize {
        let separator = char::from(self.header.dialect.separator);
        self.lines.line().split(separator).count()
    }

    /// Whether the row is the header again, as in files joined with `cat`.
    fn repeats_header(&self) -> bool {
        let names = &self.header.names;
        names.len() > 1
            && self.cells.len() == names.len()
            && (self.cells().zip(names))
                .all(|(cell, name)| trimmed(cell).eq_ignore_ascii_case(name))
    }

    fn check_width(&self) -> Result<()> {
        let (found, width) = (self.cells.len(), self.header.width());
        let advice = if found > width && !self.cells().skip(width).all(is_blank) {
            "every column needs a name, row names too, and a cell that holds the separator needs quotes, and in TSV --quotes csv"
        } else if found < width && self.lines.ending().is_empty() {
            "the file looks truncated"
        } else {
            return Ok(());
        };
        Err(self.error(format!(
            "the header has {width} cells and this row {found}; {advice}"
        )))
    }
}

/// Fails unless there is room for the cells of the current line, beside those `held` already.
#[inline]
fn check_cells(lines: &Lines, separator: u8, held: usize) -> Result<()> {
    let line = lines.whole_line().as_bytes();
    if held + line.len() < LONG_LINE {
        return Ok(());
    }
    lines.check_parsed(held + memchr::memchr_iter(separator, line).count())
}

fn is_quoted_for_comma(cell: &str) -> bool {
    cell.starts_with('"') && cell.ends_with('"') && cell.contains(',')
}

/// Whether `cell` holds a comma outside quotes, other than a number's decimal comma.
fn has_bare_comma(cell: &str) -> bool {
    cell.contains(',') && !cell.starts_with('"') && cell.contains(char::is_alphabetic)
}

/// Whether `number` is like `12,345`, with `mark` for the comma.
fn may_be_thousands(number: &str, mark: u8) -> bool {
    match number.trim_start_matches(['-', '+']).as_bytes() {
        [whole @ .., between, b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] if *between == mark => {
            (1..=3).contains(&whole.len()) && whole[0] != b'0'
        }
        _ => false,
    }
}
