//! Weighted means of two drawings.

use crate::model::check_memory;
use crate::{Drawing, Error, Options, Step};

/// A drawing part of the way from one to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Morph {
    /// The drawing. Its place and size lie between those of the two.
    pub drawing: Drawing,
    /// The drawing as a string.
    pub steps: Vec<Step>,
    /// How far along it lies, from 0 to 1.
    pub fraction: f64,
    /// Its distance from the first drawing.
    pub alpha: f64,
}

impl Options<'_> {
    /// The weighted mean at each of `fractions` of the way between two drawings. Every edit is
    /// made to the same extent, so any fraction is met and the change is smooth. `to` is first
    /// put in the pose that fits `from`.
    pub fn morph(
        &self,
        from: &Drawing,
        to: &Drawing,
        fractions: &[f64],
    ) -> Result<Vec<Morph>, Error> {
        let (comparer, model) = (self.comparer()?, self.model);
        let encoded = comparer.encode_all(&[from, to])?;
        let (from, to) = (&encoded[0], &encoded[1]);
        let longest = from.steps.len().max(to.steps.len());
        // A frame holds the deleted and the inserted vectors alike, in part.
        check_memory(fractions.len().saturating_mul(2 * longest), 0)?;
        let pose = comparer.fits(&from.steps, &[&to.steps])?[0].pose;
        let medians = comparer.medians(self.seed);
        let path = medians.modelled_mean_path(&from.steps, &pose.apply(&to.steps))?;
        let at = |&fraction: &f64| {
            self.run.check()?;
            let mean = path.at_fraction(fraction)?;
            Ok(Morph {
                drawing: model.decode_into(&mean.value, from.frame.towards(to.frame, fraction)),
                steps: mean.value,
                fraction,
                alpha: mean.alpha,
            })
        };
        fractions.iter().map(at).collect()
    }

    /// As [`morph`](Self::morph), at `count` even fractions from 0 to 1.
    pub fn morph_frames(
        &self,
        from: &Drawing,
        to: &Drawing,
        count: usize,
    ) -> Result<Vec<Morph>, Error> {
        const MOST_FRAMES: usize = 10_000;
        if count < 2 {
            let message = format!("the number of frames is {count}; it must be at least 2");
            return Err(Error::BadOption(message));
        }
        if count > MOST_FRAMES {
            let message = format!("{count} frames are past the limit of {MOST_FRAMES}");
            return Err(Error::Limit(message));
        }
        let fractions = (0..count).map(|frame| frame as f64 / (count - 1) as f64);
        self.morph(from, to, &fractions.collect::<Vec<_>>())
    }
}
