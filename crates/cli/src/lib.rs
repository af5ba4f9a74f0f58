//! The files, options and progress bars of the `stringwise` command.
//!
//! - [`input`] reads strings as groups or as rows, from any supported format.
//! - [`output`] writes records and matrices; a file appears whole or not at all.
//! - [`drawings`] reads and writes drawings.
//! - [`symbols`] splits text into the symbols that `--symbols` names.
//! - [`texts`] holds many strings in one allocation.
//! - [`progress`] holds `--threads` and the progress bar.
//! - [`memory`] refuses work that would not fit.

pub mod drawings;
pub mod input;
#[cfg(doctest)]
mod manual;
pub mod memory;
pub mod output;
pub mod progress;
pub mod symbols;
pub mod texts;
