//! Prototypes of classes of drawings, and classification by the nearest.

mod fit;
mod landmarks;
#[cfg(feature = "serde")]
mod stored;
mod tune;
mod vote;

use crate::compare::{Comparer, nearest, slices};
use crate::options::references;
use crate::{Drawing, Error, Model, Run, Step};

/// The number of prototypes a class that suits most sets of gestures.
pub const DEFAULT_PER_CLASS: usize = 3;
/// How many drawings are classified between reports of progress.
const BATCH: usize = 4096;

/// One string that stands for some of a class's drawings.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Prototype {
    /// The class.
    pub label: String,
    /// The share of the class's drawings, from 0 to 1, in its cluster.
    pub share: f64,
    /// The string.
    pub steps: Vec<Step>,
}

/// The prototype that is nearest to a drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Match<'a> {
    /// Its class.
    pub label: &'a str,
    /// Its position in [`Prototypes::all`].
    pub prototype: usize,
    /// Its distance to the drawing.
    pub distance: f64,
}

/// A classifier: at least one prototype, and the model that they were fitted under. See
/// [`Options::prototypes`](crate::Options::prototypes).
#[derive(Clone, Debug, PartialEq)]
pub struct Prototypes {
    model: Model,
    prototypes: Vec<Prototype>,
}

impl Prototypes {
    /// The model, whose [`decode`](Model::decode) draws a prototype.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The prototypes, by label and then from the largest share down.
    pub fn all(&self) -> &[Prototype] {
        &self.prototypes
    }

    /// The nearest prototype to each drawing; of equally near ones, the first. Progress counts
    /// drawings.
    pub fn classify<D: AsRef<Drawing>>(
        &self,
        drawings: &[D],
        run: Run<'_>,
    ) -> Result<Vec<Match<'_>>, Error> {
        self.classify_all(&references(drawings), run)
    }

    fn classify_all(&self, drawings: &[&Drawing], run: Run<'_>) -> Result<Vec<Match<'_>>, Error> {
        let comparer = Comparer::new(self.model, run)?;
        let prototypes: Vec<&[Step]> = self.all().iter().map(|one| &one.steps[..]).collect();
        let mut matches = Vec::with_capacity(drawings.len());
        run.add_work(drawings.len() as u64);
        for batch in drawings.chunks(BATCH) {
            let encoded = comparer.encode_all(batch)?;
            matches.extend(
                comparer.summarise(&prototypes, &slices(&encoded), |_, fits| {
                    let prototype = nearest(fits);
                    Match {
                        label: &self.prototypes[prototype].label,
                        prototype,
                        distance: fits[prototype].distance,
                    }
                })?,
            );
            run.advance(batch.len() as u64)?;
        }
        Ok(matches)
    }
}
