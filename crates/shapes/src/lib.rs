//! Drawings as strings of vectors: medians, morphs and prototypes.
//!
//! ```
//! use shapes::{Drawing, Options};
//!
//! let tick = |depth: f64| Drawing::new([[[0.0, 0.0], [1.0, depth], [3.0, -2.0]]]);
//! let dash = |slope: f64| Drawing::new([[[0.0, 0.0], [5.0, slope]]]);
//! let drawings = [tick(0.8)?, tick(1.0)?, tick(1.3)?, dash(0.2)?, dash(-0.2)?];
//!
//! let options = Options::new();
//! let median = options.median(&drawings[..3], None)?;
//! let picture = shapes::svg::medians([("tick", &median)]);
//! assert!(picture.starts_with("<svg"));
//!
//! let prototypes = options.prototypes(&drawings, &["tick", "tick", "tick", "dash", "dash"], 1)?;
//! let found = prototypes.classify(&[tick(1.1)?], shapes::Run::new())?;
//! assert_eq!(found[0].label, "tick");
//! # Ok::<(), shapes::Error>(())
//! ```
//!
//! A [`Model`] turns a [`Drawing`] into a string of [`Step`]s and prices their edits. The median
//! algorithms are those of the `median` crate. [`Options`] puts the two together.

mod columns;
mod compare;
mod costs;
mod decode;
mod drawing;
mod error;
mod lanes;
mod model;
mod morph;
mod options;
mod path;
mod pose;
mod prototypes;
mod step;
pub mod svg;
mod weiszfeld;

pub use costs::Costs;
pub use drawing::{Drawing, Point};
pub use error::Error;
pub use median::{Method, Run};
pub use model::{MOST_VECTORS, Model, Spacing};
pub use morph::Morph;
pub use options::{MedianShape, Options};
pub use prototypes::{DEFAULT_PER_CLASS, Match, Prototype, Prototypes};
pub use step::Step;
