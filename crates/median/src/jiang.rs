//! The dynamic median of Jiang, Abegglen, Bunke and Csirik (2003).
//!
//! When a string arrives, the new median is a weighted mean of the old median and that string.
//! The means at fractions 0, 1/k, 2/k, … of the way are probed, and the one with the least SOD over
//! all strings so far is kept. So the result depends on the order of the strings.
//!
//! The account followed, in Jiang, Bunke and Csirik's review (2004), leaves these choices open:
//! - k is 10. The fraction 1 is probed too, since a new string may outweigh all the others.
//! - Whole edits are made in a seeded random order, so that no end of the string is favoured.
//! - Of equal SODs, the fraction nearest to the new string's share of the weight wins. That is
//!   where the mean of points in space would move.
//!
//! The SOD is measured, so costs that break the triangle inequality do no harm. The t-th string
//! takes one script and up to 11·t distances.

use edit_core::{Modelled, Numbered, Run, Sequence, Space, Symbol};
use seq_batch::Alphabet;

use crate::grain::TOLERANCE;
use crate::mean::Route;
use crate::options::Settings;
use crate::problem::{Found, Problem, checked_weights, finite, slices};
use crate::{Error, Options};

/// Into how many parts the way to a new string is divided.
const PARTS: u32 = 10;

/// Jiang's median as a value that takes one string at a time.
///
/// It borrows nothing, so each call names the costs and the seed. With the same ones throughout,
/// the result is that of [`Method::Jiang`](crate::Method::Jiang).
///
/// ```
/// use median::{DynamicMedian, Options};
///
/// let mut dynamic = DynamicMedian::new();
/// for word in ["medium", "median", "radian", "median"] {
///     dynamic.add(word, 1.0, &Options::new())?;
/// }
/// assert_eq!(String::from_iter(dynamic.value().unwrap()), "median");
/// assert_eq!(dynamic.sod(), 4.0);
/// # Ok::<(), median::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DynamicMedian<T>(DynamicState<T>);

/// All that a [`DynamicMedian`] knows, for storing it and carrying on later.
#[derive(Clone, Debug, PartialEq)]
pub struct DynamicState<T> {
    /// The distinct strings so far, in order of arrival.
    pub strings: Vec<Vec<T>>,
    /// The total weight of each.
    pub weights: Vec<f64>,
    /// How many strings have been added, repeats included.
    pub count: u64,
    /// The median so far.
    pub value: Vec<T>,
    /// Its SOD.
    pub sod: f64,
}

impl<T> Default for DynamicMedian<T> {
    fn default() -> Self {
        Self(DynamicState {
            strings: Vec::new(),
            weights: Vec::new(),
            count: 0,
            value: Vec::new(),
            sod: 0.0,
        })
    }
}

impl<T: Clone + PartialEq + Send + Sync> DynamicMedian<T> {
    /// The median of no strings yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Carries on from a stored [`state`](Self::state).
    pub fn resume(state: DynamicState<T>) -> Result<Self, Error> {
        if !(state.strings.is_empty() && state.weights.is_empty()) {
            checked_weights(state.strings.len(), Some(&state.weights))?;
        }
        Ok(Self(state))
    }

    /// All that it knows.
    pub fn state(&self) -> &DynamicState<T> {
        &self.0
    }

    /// The median so far, or `None` before the first string.
    pub fn value(&self) -> Option<&[T]> {
        (!self.0.strings.is_empty()).then_some(&self.0.value)
    }

    /// The SOD of the median over the strings so far.
    pub fn sod(&self) -> f64 {
        self.0.sod
    }

    /// As [`add`](Self::add), for symbols that only the cost model understands.
    pub fn add_modelled(
        &mut self,
        string: &[T],
        weight: f64,
        options: &Options<'_, T>,
    ) -> Result<(), Error> {
        if self.counts(weight)? {
            let Settings { seed, run, .. } = options.settings;
            let median = self
                .0
                .after(&Modelled::new(options.costs), string, weight, seed, run)?;
            self.0.record(string, weight, median);
        }
        Ok(())
    }

    /// Whether a string of this weight changes anything.
    fn counts(&self, weight: f64) -> Result<bool, Error> {
        if weight.is_finite() && weight >= 0.0 {
            return Ok(weight > 0.0);
        }
        let index = self.0.count as usize;
        Err(Error::BadWeight { index, weight })
    }
}

impl<T: Symbol> DynamicMedian<T> {
    /// Takes one more string. A weight of 0 changes nothing, and nor does a call that fails.
    pub fn add<S>(&mut self, string: &S, weight: f64, options: &Options<'_, T>) -> Result<(), Error>
    where
        S: Sequence<Symbol = T> + ?Sized,
    {
        if !self.counts(weight)? {
            return Ok(());
        }
        let mut alphabet = Alphabet::default();
        let known = alphabet.encode_all(&self.0.strings);
        let numbered = DynamicState {
            strings: known.iter().map(<[u32]>::to_vec).collect(),
            weights: self.0.weights.clone(),
            count: self.0.count,
            value: alphabet.encode(&self.0.value),
            sod: self.0.sod,
        };
        let new = alphabet.encode(string);
        let space = Numbered::new(alphabet.symbols(), options.costs)?;
        let Settings { seed, run, .. } = options.settings;
        let (value, sod) = numbered.after(&space, &new, weight, seed, run)?;
        self.0
            .record(&string.symbols(), weight, (alphabet.decode(&value), sod));
        Ok(())
    }
}

impl<T: Clone + PartialEq> DynamicState<T> {
    fn record(&mut self, string: &[T], weight: f64, median: (Vec<T>, f64)) {
        match self.strings.iter().position(|known| known == string) {
            Some(index) => self.weights[index] += weight,
            None => {
                self.strings.push(string.to_vec());
                self.weights.push(weight);
            }
        }
        (self.value, self.sod) = median;
        self.count = self.count.saturating_add(1);
    }

    /// The median and its SOD after one more string.
    fn after<P: Space<Symbol = T>>(
        &self,
        space: &P,
        string: &[T],
        weight: f64,
        seed: u64,
        run: Run<'_>,
    ) -> Found<T> {
        run.check()?;
        let share = weight / finite(weight + self.weights.iter().sum::<f64>())?;
        if self.strings.is_empty() || string == self.value {
            return Ok((string.to_vec(), self.sod));
        }
        let mut strings = slices(&self.strings);
        strings.push(string);
        let weights = [&self.weights[..], &[weight]].concat();
        let seed = seed.wrapping_add(self.count);
        let problem = Problem::new(space, strings, Some(&weights), seed, run)?;

        let script = space.script(&self.value, string, run)?;
        let mut route = Route::new(&self.value, string, &script, space.costs());
        route.shuffle(&mut problem.rng());
        let mut probes: Vec<_> = (0..=PARTS)
            .map(|part| route.in_order(f64::from(part) / f64::from(PARTS)))
            .collect();
        probes.dedup_by(|a, b| a.0 == b.0);
        let offset = |alpha: f64| (alpha - share * script.cost).abs();
        probes.sort_by(|a, b| offset(a.1).total_cmp(&offset(b.1)));

        let targets = space.targets(&problem.strings, run)?;
        let probes = probes.into_iter().map(|probe| probe.0).collect();
        let best = problem.with_sods(probes, &*targets)?.reduce(|best, next| {
            if next.1 < best.1 * (1.0 - TOLERANCE) {
                next
            } else {
                best
            }
        });
        best.ok_or(Error::NoStrings)
    }
}

/// The median after all of the problem's strings, taken in order, and its SOD.
pub(crate) fn median<P: Space>(problem: &Problem<'_, P>) -> Found<P::Symbol> {
    let DynamicMedian(mut state) = DynamicMedian::new();
    for (string, &weight) in problem.strings.iter().zip(&problem.weights) {
        let median = state.after(problem.space, string, weight, problem.seed, problem.run)?;
        state.record(string, weight, median);
    }
    Ok((state.value, state.sod))
}
