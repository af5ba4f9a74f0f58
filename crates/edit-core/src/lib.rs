//! Edit distances and edit scripts under any costs.
//!
//! A distance is the cost of the cheapest alignment, in which each symbol is edited at most once.
//! Strings are `&str`, whose symbols are `char`s, or slices of any other symbol.
//!
//! | For | Use |
//! |---|---|
//! | unit costs | [`distance`], [`distance_within`], [`script`], [`pairwise`] |
//! | other costs, threads, progress | [`Aligner`] with [`Uniform`], a [`CostTable`] or your own [`CostModel`] |
//! | many sources against the same targets | [`Prepared`] |
//! | algorithms built on distances | [`Space`], as [`Numbered`] or [`Modelled`] |
//!
//! ```
//! use edit_core::{Aligner, CostTable};
//!
//! assert_eq!(edit_core::distance("5LOT", "SLOT"), 1);
//!
//! let mut costs = CostTable::default();
//! costs.set_substitution('5', 'S', 0.25)?;
//! let script = Aligner::new(&costs).script("5LOT.", "SLOT")?;
//! assert_eq!(script.cost, 1.25);
//! println!("{}", script.alignment("5LOT.", "SLOT")?);
//! # Ok::<(), edit_core::Error>(())
//! ```

mod aligner;
mod alignment;
mod batch;
mod cell;
mod costs;
mod error;
mod grid;
mod kind;
mod levenshtein;
pub mod limits;
mod modelled;
mod numbered;
pub mod oracle;
mod prepared;
mod script;
mod space;
mod table;
#[cfg(test)]
mod tests;
mod unit;
mod weighted;

pub use aligner::Aligner;
pub use alignment::Alignment;
pub use cell::Cell;
pub use costs::{CostModel, CostTable, SubstitutionRows, Uniform, Unit};
pub use error::Error;
pub use kind::{Discrete, Opaque};
pub use levenshtein::{count_edits, distance, distance_within, pairwise, script};
pub use modelled::Modelled;
pub use numbered::Numbered;
pub use prepared::Prepared;
pub use script::{Edit, Operation, Script, apply};
pub use seq_batch::{Run, Sequence, Symbol};
pub use space::{Space, Targets};
pub use table::AllScripts;
