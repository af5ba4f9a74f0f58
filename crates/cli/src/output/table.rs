//! Aligned columns, for people.

use std::io::{self, Write};
use std::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

/// Rows are aligned about this many cells at a time, so that a long result starts to appear,
const PAGE_CELLS: usize = 50_000;
/// and no more than this much text at a time.
const PAGE_BYTES: usize = 4 << 20;
/// A longer cell overflows, so that it does not push every other row's columns away.
const WIDEST_COLUMN: usize = 160;

/// Rows waiting for their columns' widths.
pub(super) struct AlignedTable {
    rows: Vec<Vec<String>>,
    widths: Vec<usize>,
    numeric: Vec<bool>,
    bytes: usize,
}

impl AlignedTable {
    pub(super) fn new<'a>(header: impl Iterator<Item = &'a str>) -> Self {
        let header: Vec<String> = header.map(visible).collect();
        Self {
            widths: vec![0; header.len()],
            numeric: vec![false; header.len()],
            rows: vec![header],
            bytes: 0,
        }
    }

    /// Adds a row of cells, each with whether it is a number.
    pub(super) fn push(
        &mut self,
        cells: impl Iterator<Item = (String, bool)>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let row = cells
            .zip(&mut self.numeric)
            .map(|((cell, is_number), numeric)| {
                *numeric |= is_number;
                self.bytes += cell.len();
                if is_number { cell } else { visible(&cell) }
            });
        self.rows.push(row.collect());
        if self.rows.len() * self.widths.len() >= PAGE_CELLS || self.bytes >= PAGE_BYTES {
            self.flush(out)?;
        }
        Ok(())
    }

    pub(super) fn flush(&mut self, out: &mut impl Write) -> io::Result<()> {
        for row in &self.rows {
            for (width, cell) in self.widths.iter_mut().zip(row) {
                *width = cell.width().min(WIDEST_COLUMN).max(*width);
            }
        }
        self.bytes = 0;
        for row in self.rows.drain(..) {
            let mut line = String::new();
            for ((cell, width), &numeric) in row.iter().zip(&self.widths).zip(&self.numeric) {
                let padding = width.saturating_sub(cell.width());
                let before = if numeric { padding } else { 0 };
                line.extend(repeat_n(' ', before));
                line.push_str(cell);
                line.extend(repeat_n(' ', padding - before + 2));
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// `text` with control characters escaped, so that it cannot drive the terminal.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            shown.extend(character.escape_debug());
        } else {
            shown.push(character);
        }
    }
    shown
}
