//! Reading strings from text, CSV, TSV, JSON Lines, FASTA, FASTQ and cluster files.
//!
//! [`read_groups`] and [`read_rows`] read a whole file; [`Groups`] streams one. [`Lines`] and
//! [`Table`] are the layers below, for files that hold something other than strings. Every error
//! names the file, and the line where there is one.
//!
//! ```
//! use stringwise_cli::input::{ReadOptions, read_groups};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("names.csv");
//! std::fs::write(&path, "Group;String\n1;Jon\n2;Ann\n1;John\n")?;
//!
//! let groups = read_groups(&path, &ReadOptions::default())?;
//! assert_eq!(groups[0].strings, ["Jon", "John"]);
//! # anyhow::Ok(())
//! ```

mod case;
mod cells;
mod costs;
mod format;
mod groups;
mod header;
mod json;
mod lines;
mod options;
mod record;
mod rows;
mod sequences;
mod source;
mod table;
mod tabular;
mod text;
mod totals;

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

pub use case::Case;
pub use costs::{CostOptions, DefaultCosts};
pub use format::InputFormat;
pub use groups::{Batch, Group, GroupView, Groups, read_groups};
pub use lines::Lines;
pub use options::{Quotes, ReadOptions, Spaces, TextOptions};
pub use rows::{Rows, read_grouped_rows, read_rows, read_weighted_rows};
pub use source::extension;
pub use table::Table;

pub(crate) use cells::looks_quoted;
pub(crate) use json::Object;
pub(crate) use source::stem;

/// `text` in Unicode normal form C, so that an accented letter is one symbol however it was typed.
pub fn normalized(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return text.into();
    }
    text.nfc().collect()
}

/// `text` without white space at its ends. Most text has none, which two bytes show.
#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}

/// Whether `text` holds nothing but white space.
#[inline]
pub(crate) fn is_blank(text: &str) -> bool {
    trimmed(text).is_empty()
}

/// The finite number in `text`, with a decimal point or a decimal comma.
pub(crate) fn parse_number(text: &str) -> Option<f64> {
    let respelt = || text.replace(',', ".").replace('\u{2212}', "-").parse();
    let text = text
        .ends_with(|last| matches!(last, '0'..='9' | '.' | ','))
        .then_some(text)?;
    let number: f64 = text.parse().or_else(|_| respelt()).ok()?;
    number.is_finite().then_some(number)
}

/// The start of `text`, quoted for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
