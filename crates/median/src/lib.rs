//! Median strings: the one string that best stands for many noisy ones.
//!
//! ```
//! let found = median::median(&["stringwse", "stingwise", "strinqwise"])?;
//! assert_eq!((found.value.as_str(), found.sod), ("stringwise", 3.0));
//! # Ok::<(), median::Error>(())
//! ```
//!
//! A median minimises the weighted sum of edit distances (SOD) from itself to each string.
//! [`Options`] sets the costs, the [`Method`] and the rest, and takes many groups at once.

mod among;
mod bound;
mod cluster;
pub mod consensus;
mod error;
mod exact;
mod genetic;
mod grain;
mod greedy;
mod jiang;
mod kind;
mod mean;
mod memory;
mod method;
mod options;
mod problem;
mod roulette;
#[cfg(test)]
mod samples;
mod search;
mod set;

pub use cluster::{Clustering, KMedians, Nearest};
pub use edit_core::{CostModel, Run, Sequence, Symbol};
pub use error::Error;
pub use jiang::{DynamicMedian, DynamicState};
pub use mean::{Mean, MeanPath, weighted_mean};
pub use method::Method;
pub use options::{Group, Median, Options};

/// The median of `strings` under unit costs, by the default [`Method::Search`].
pub fn median<S>(strings: &[S]) -> Result<Median<S::Owned>, Error>
where
    S: Sequence<Symbol: Symbol + Ord>,
{
    Options::new().median(strings, None)
}
