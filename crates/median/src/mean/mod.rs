//! Weighted means of two strings (Bunke, Jiang, Abegglen and Kandel, 2002).
//!
//! A weighted mean of x and y is a string z with d(x, z) = α and d(z, y) = d(x, y) − α. If the
//! costs obey the triangle inequality, any subset of a cheapest script that costs α gives one.
//!
//! The paper leaves the subset open. Here, edits that the cost model can split all advance by the
//! same fraction, so that a morph is smooth. Whole edits are made from left to right, and some are
//! exchanged for others where that comes nearer to α.
//!
//! A path costs one script. Each mean on it then takes linear time, plus a bounded search if whole
//! edits differ in cost.

mod route;
mod subset;

use std::marker::PhantomData;

use edit_core::{CostModel, Modelled, Numbered, Script, Sequence, Space, Symbol};
use seq_batch::Alphabet;

pub(crate) use self::route::Route;
use crate::grain::TOLERANCE;
use crate::{Error, Options};

/// A string between two others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mean<S> {
    /// The string.
    pub value: S,
    /// Its distance from the first string: the α that was reached.
    pub alpha: f64,
    /// The distance from the first string to the second.
    pub distance: f64,
}

/// The way from one string to another, on which their weighted means lie. It yields strings of
/// type `S`.
///
/// ```
/// let path = median::Options::new().mean_path("kitten", "sitting")?;
/// assert_eq!(path.at_alpha(2.0)?.value, "sittin");
/// let steps: Vec<String> = path.steps().map(|mean| mean.value).collect();
/// assert_eq!(steps, ["kitten", "sitten", "sittin", "sitting"]);
/// # Ok::<(), median::Error>(())
/// ```
pub struct MeanPath<'a, T, S> {
    route: Route<'a, T>,
    output: PhantomData<fn() -> S>,
}

impl<'a, T: Clone, S: FromIterator<T>> MeanPath<'a, T, S> {
    fn new(from: &[T], to: &[T], script: &Script, costs: &'a dyn CostModel<T>) -> Self {
        Self {
            route: Route::new(from, to, script, costs),
            output: PhantomData,
        }
    }

    /// The distance from the first string to the second.
    pub fn distance(&self) -> f64 {
        self.route.distance()
    }

    /// The mean at distance `alpha` from the first string, or the nearest to it that is found.
    /// Of two equally near, the one closer to the first string is preferred.
    pub fn at_alpha(&self, alpha: f64) -> Result<Mean<S>, Error> {
        let distance = self.distance();
        // The caller may have summed the same costs in another order.
        if !(0.0..=distance * (1.0 + TOLERANCE)).contains(&alpha) {
            return Err(Error::BadOption(format!(
                "alpha is {alpha:?}; it must be from 0 to the distance, {distance}"
            )));
        }
        let fraction = if alpha > 0.0 { alpha / distance } else { 0.0 };
        self.at_fraction(fraction.min(1.0))
    }

    /// The mean at α = `fraction` × the distance: 0 gives the first string and 1 the second.
    pub fn at_fraction(&self, fraction: f64) -> Result<Mean<S>, Error> {
        if !(0.0..=1.0).contains(&fraction) {
            return Err(Error::BadOption(format!(
                "the fraction is {fraction:?}; it must be from 0 to 1"
            )));
        }
        Ok(self.mean(self.route.nearest(fraction)))
    }

    /// The first string, then the result of each whole edit in turn, ending with the second.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Mean<S>> {
        (0..self.route.edit_count() + 1).map(|count| self.mean(self.route.after(count)))
    }

    fn mean(&self, (value, alpha): (Vec<T>, f64)) -> Mean<S> {
        Mean {
            value: value.into_iter().collect(),
            alpha,
            distance: self.distance(),
        }
    }
}

impl<'a, T: Symbol> Options<'a, T> {
    /// The weighted means of `from` and `to`. The costs must obey the triangle inequality.
    pub fn mean_path<S>(&self, from: &S, to: &S) -> Result<MeanPath<'a, T, S::Owned>, Error>
    where
        S: Sequence<Symbol = T> + ?Sized,
    {
        self.costs.check_triangle(self.settings.run)?;
        let mut alphabet = Alphabet::default();
        let ids = alphabet.encode_all([from, to]);
        let space = Numbered::new(alphabet.symbols(), self.costs)?;
        let script = space.script(&ids[0], &ids[1], self.settings.run)?;
        let (from, to) = (from.symbols(), to.symbols());
        Ok(MeanPath::new(&from, &to, &script, self.costs))
    }
}

impl<'a, T: Clone + PartialEq + Send + Sync> Options<'a, T> {
    /// As [`mean_path`](Self::mean_path), for symbols that only the cost model understands.
    ///
    /// Any α is reached if the model can [split](CostModel::split) its edits. The two parts of an
    /// edit that is split at t must cost t and 1 − t times the whole.
    pub fn modelled_mean_path(
        &self,
        from: &[T],
        to: &[T],
    ) -> Result<MeanPath<'a, T, Vec<T>>, Error> {
        self.costs.check_triangle(self.settings.run)?;
        let script = Modelled::new(self.costs).script(from, to, self.settings.run)?;
        Ok(MeanPath::new(from, to, &script, self.costs))
    }
}

/// The string that lies `fraction` of the way from `from` to `to`, under unit costs.
///
/// ```
/// let mean = median::weighted_mean("a", "abc", 0.5)?;
/// assert_eq!((mean.value.as_str(), mean.alpha), ("ab", 1.0));
/// # Ok::<(), median::Error>(())
/// ```
pub fn weighted_mean<S>(from: &S, to: &S, fraction: f64) -> Result<Mean<S::Owned>, Error>
where
    S: Sequence<Symbol: Symbol> + ?Sized,
{
    Options::new().mean_path(from, to)?.at_fraction(fraction)
}
