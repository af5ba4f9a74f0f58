//! Writing records and matrices to standard output or to a file.

mod heat_map;
mod matrix;
mod records;
mod sink;
mod table;
mod targets;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

pub use matrix::{Axes, MatrixFormat, MatrixOptions, MatrixWriter};
pub use records::{Cell, RecordFormat, RecordWriter};
pub use sink::{
    Sink, abandoned_file, is_closed_pipe, protect_inputs, protect_inputs_from_both, write_file,
};
pub use table::visible;
pub use targets::Labels;

use crate::input::extension;

/// Without this byte-order mark, Excel reads a CSV file in the system's own encoding.
const CSV_MARK: &[u8] = "\u{feff}".as_bytes();

/// Where records go, and in what format.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// File to write; its extension picks the format, and a final .gz compresses it
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Format of the output [default: by extension; table on a terminal; otherwise tsv]
    #[arg(long)]
    pub format: Option<RecordFormat>,
}

/// The file that `-o` names, where `-` means standard output.
fn file(output: Option<&Path>) -> Option<&Path> {
    output.filter(|&path| path != Path::new("-"))
}

/// The format that `path` has the extension of, or `None` if it has no extension.
pub(crate) fn format_of<F: ValueEnum>(path: &Path) -> Result<Option<F>> {
    let extension = extension(path);
    match F::from_str(&extension, true) {
        Ok(format) => Ok(Some(format)),
        Err(_) if extension.is_empty() => Ok(None),
        Err(_) => {
            let formats = F::value_variants().iter().filter_map(F::to_possible_value);
            let names: Vec<String> = formats.map(|format| format.get_name().to_owned()).collect();
            bail!(
                "cannot write .{extension} files here; give one of {} as the extension or as --format",
                names.join(", ")
            )
        }
    }
}

/// Appends the shortest text that reads back as `number`, with no point if it is whole.
#[inline]
fn push_number(text: &mut String, number: f64) {
    let whole = number as i64;
    if whole as f64 == number && (0..10).contains(&whole) {
        text.push(char::from(b'0' + whole as u8));
    } else if whole as f64 == number && whole.unsigned_abs() < 1 << 53 {
        text.push_str(itoa::Buffer::new().format(whole));
    } else {
        text.push_str(zmij::Buffer::new().format(number));
    }
}

/// `number` for people: whole if it is, and otherwise to six significant digits.
pub fn rounded(number: f64) -> String {
    let short = if number.abs() < 1e5 && number.fract() != 0.0 {
        format!("{number:.5e}").parse().unwrap_or(number)
    } else {
        number.round()
    };
    let mut text = String::new();
    push_number(&mut text, short);
    text
}
