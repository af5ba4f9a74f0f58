//! What batch work on strings shares.
//!
//! - [`Sequence`] lets one function take `&str`, slices and vectors alike.
//! - [`Alphabet`] numbers symbols densely, and [`Corpus`] holds the numbered strings, so that
//!   kernels are compiled once, whatever the caller's symbol type.
//! - [`Lanes`] puts one string in each lane of a vector.
//! - [`Run`] says how a call runs: threads, [`SimdLevel`], progress and cancelling.
//! - [`fits_in_memory`] and [`Run::reserve`] let large work be refused before an allocation fails.
//!
//! ```
//! use seq_batch::{Alphabet, Lanes};
//!
//! let (alphabet, corpus) = Alphabet::sorted(&["ba", "c"]);
//! assert_eq!(alphabet.symbols(), ['a', 'b', 'c']);
//! assert_eq!(&corpus[0], [1, 0]);
//!
//! let lanes = Lanes::pack(corpus.iter(), 4, u8::MAX, |id| id as u8);
//! assert_eq!(lanes.row(0), [1, 2, 255, 255]);
//! ```

mod aligned;
mod alphabet;
mod corpus;
mod lanes;
mod level;
mod memory;
mod run;
mod sequence;
#[cfg(feature = "rayon")]
mod threads;

pub use aligned::Aligned;
pub use alphabet::Alphabet;
pub use corpus::Corpus;
pub use lanes::{Lanes, longest_first};
pub use level::{SimdLevel, UnknownLevel};
pub use memory::{Reservation, fits_in_memory};
pub use run::{Cancelled, Observer, Run};
pub use sequence::{Sequence, Symbol};
