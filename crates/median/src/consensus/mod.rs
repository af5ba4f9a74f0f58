//! Consensus: the likeliest source of noisy copies, which is often not their median.
//!
//! ```
//! let copies = ["the quick brovn fox", "the quik brown fox", "the quick brown f0x"];
//! let found = median::consensus::consensus(&copies)?;
//! assert_eq!(found.value, "the quick brown fox");
//! # Ok::<(), median::Error>(())
//! ```
//!
//! Each copy is taken to have passed through a channel that inserts, deletes and replaces symbols,
//! at rates that depend on the source symbols nearby, on the error before and on the copy. The
//! channel is learned from the groups themselves, without the truth, and can be kept as a
//! [`Model`]. A local search from the median then maximises the probability of the source, summed
//! over alignments, with all symbols equally likely beforehand. The result is a local optimum.
//!
//! Past the median, time and memory are linear in the input. Results do not depend on the order
//! of a group's strings or on the number of threads.

mod band;
mod batch;
mod channel;
mod confidence;
mod copies;
mod fit;
mod kernel;
mod layers;
mod learn;
mod likelihood;
mod limits;
mod model;
mod options;
mod part;
mod posterior;
mod proposals;
mod route;
mod row;
mod seed;
mod solve;
mod splice;
#[cfg(feature = "serde")]
mod stored;
mod tables;
#[cfg(test)]
mod tests;
mod tracks;

pub use self::limits::MAX_LENGTH;
pub use self::model::Model;
pub use self::options::{Consensus, Consensuses, LEARNING_GROUPS, LEARNING_SYMBOLS, Options};
use crate::{Error, Sequence, Symbol};

/// The consensus of `strings`, under a model learned from them alone.
pub fn consensus<S>(strings: &[S]) -> Result<Consensus<S::Owned>, Error>
where
    S: Sequence<Symbol: Symbol + Ord>,
{
    Options::new().consensus(strings, None)
}
