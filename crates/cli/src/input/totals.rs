//! The row of totals that people put under a spreadsheet's numbers, which would pass for data.

use super::header::fold;

/// What spreadsheets, in their commoner languages, call such a row.
const WORDS: [&str; 14] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "ergebnis",
    "somme",
    "totale",
    "totaal",
    "итого",
    "合計",
    "总计",
];

/// The sum of a column's numbers so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    sum: f64,
    count: u64,
    /// Whether the last number was the sum of those before it.
    is_sum: bool,
}

impl Tally {
    /// Adds `number`, which is `written` so, and says whether it is the sum of several before it.
    pub(super) fn add(&mut self, number: f64, written: &str) -> bool {
        let gap = (number - self.sum).abs();
        // A total may have been rounded to the digits that it shows.
        let last_digit = || {
            let decimals = written
                .split_once(['.', ','])
                .map_or(0, |(_, rest)| rest.len());
            0.1_f64.powi(decimals as i32)
        };
        self.is_sum = self.count > 1 && gap < 0.1 * number.abs() && gap <= last_digit();
        self.sum += number;
        self.count += 1;
        self.is_sum
    }

    /// Whether every column that is read as numbers has just had a sum, in the same row.
    pub(super) fn all_agree(columns: &[Self]) -> bool {
        let rows = columns.iter().map(|tally| tally.count).max();
        let agrees = |tally: &Self| tally.is_sum && Some(tally.count) == rows;
        columns
            .iter()
            .all(|tally| tally.count == 0 || agrees(tally))
    }
}

/// Whether `cell` is such as `Total:` or `Grand total`.
pub(super) fn names_a_total(cell: &str) -> bool {
    let cell = fold(cell);
    let mut words = cell.split([' ', ':']).filter(|word| !word.is_empty());
    words.clone().count() <= 2 && words.any(|word| WORDS.contains(&word))
}
