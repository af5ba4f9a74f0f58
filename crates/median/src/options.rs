//! The way in: options, groups and results.

use edit_core::{CostModel, Modelled, Numbered, Run, Sequence, Symbol, Unit};

use crate::grain::TOLERANCE;
use crate::greedy::{self, Ending};
use crate::problem::{Problem, finite, number};
use crate::search::{self, Searchable};
use crate::{Error, Method, among, bound, exact, genetic, jiang, set};

/// A median and its quality.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Median<S> {
    /// The string.
    pub value: S,
    /// The weighted sum of the distances from it to each input. Always exact.
    pub sod: f64,
    /// A value that no string's SOD is below, if [`Options::certify`] asked for one.
    pub lower_bound: Option<f64>,
    /// Whether the result is proved to have the least SOD. `false` means not known.
    pub optimal: bool,
}

impl<S> Median<S> {
    /// A result for which no lower bound was sought.
    fn unbounded(value: S, sod: f64) -> Self {
        Self {
            value,
            sod,
            lower_bound: None,
            optimal: sod == 0.0,
        }
    }

    /// The same result with its string converted.
    pub fn map<U>(self, convert: impl FnOnce(S) -> U) -> Median<U> {
        Median {
            value: convert(self.value),
            sod: self.sod,
            lower_bound: self.lower_bound,
            optimal: self.optimal,
        }
    }
}

/// One of the groups that [`Options::medians`] takes.
#[derive(Debug)]
pub struct Group<'a, S> {
    /// The strings.
    pub strings: &'a [S],
    /// A weight for each, or `None` for 1.
    pub weights: Option<&'a [f64]>,
}

impl<'a, S> From<&'a [S]> for Group<'a, S> {
    fn from(strings: &'a [S]) -> Self {
        Self {
            strings,
            weights: None,
        }
    }
}

impl<'a, S> From<&'a Vec<S>> for Group<'a, S> {
    fn from(strings: &'a Vec<S>) -> Self {
        strings.as_slice().into()
    }
}

/// How medians of strings of `T` are found.
///
/// ```
/// use median::{Method, Options};
///
/// let found = Options::new()
///     .method(Method::Set)
///     .median(&["colour", "color", "collor"], Some(&[3.0, 1.0, 1.0]))?;
/// assert_eq!(found.value, "colour");
/// # Ok::<(), median::Error>(())
/// ```
pub struct Options<'a, T> {
    pub(crate) costs: &'a dyn CostModel<T>,
    pub(crate) settings: Settings<'a>,
}

/// The options that do not depend on the type of symbol.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settings<'a> {
    pub method: Method,
    pub length: Option<usize>,
    pub certify: bool,
    pub seed: u64,
    pub run: Run<'a>,
}

impl<T> Clone for Options<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Options<'_, T> {}

impl<T: PartialEq> Default for Options<'_, T> {
    fn default() -> Self {
        Self {
            costs: &Unit,
            settings: Settings::default(),
        }
    }
}

impl<'a, T: Clone + PartialEq + Send + Sync> Options<'a, T> {
    /// Unit costs, [`Method::Search`], any length, seed 0 and every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the costs.
    #[must_use]
    pub fn costs(mut self, costs: &'a dyn CostModel<T>) -> Self {
        self.costs = costs;
        self
    }

    /// Sets the method.
    #[must_use]
    pub fn method(mut self, method: Method) -> Self {
        self.settings.method = method;
        self
    }

    /// Fixes the length of the result. Only [`Method::Search`] can.
    #[must_use]
    pub fn length(mut self, length: impl Into<Option<usize>>) -> Self {
        self.settings.length = length.into();
        self
    }

    /// Also computes a lower bound, which may prove the result optimal. The costs must be a
    /// metric.
    #[must_use]
    pub fn certify(mut self, certify: bool) -> Self {
        self.settings.certify = certify;
        self
    }

    /// Seeds the random choices.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Sets threads, progress and cancelling.
    #[must_use]
    pub fn run(mut self, run: Run<'a>) -> Self {
        self.settings.run = run;
        self
    }

    /// The median of strings of symbols that only the cost model understands, such as vectors.
    pub fn modelled_median<S: AsRef<[T]>>(
        &self,
        strings: &[S],
        weights: Option<&[f64]>,
    ) -> Result<Median<Vec<T>>, Error> {
        let space = Modelled::new(self.costs);
        let strings = strings.iter().map(AsRef::as_ref).collect();
        let Settings { seed, run, .. } = self.settings;
        self.settings
            .solve(&Problem::new(&space, strings, weights, seed, run.quiet())?)
    }

    /// As [`modelled_median`](Self::modelled_median), by the search from `start`, whatever the
    /// method. It seeks no lower bound.
    pub fn modelled_median_from<S: AsRef<[T]>>(
        &self,
        start: &[T],
        strings: &[S],
        weights: Option<&[f64]>,
    ) -> Result<Median<Vec<T>>, Error> {
        let space = Modelled::new(self.costs);
        let Settings { seed, run, .. } = self.settings;
        let strings = strings.iter().map(AsRef::as_ref).collect();
        let problem = Problem::new(&space, strings, weights, seed, run.quiet())?;
        let (value, sod) = search::improve(&problem, start.to_vec(), self.settings.length)?;
        Ok(Median::unbounded(value, finite(sod)?))
    }
}

impl<T: Symbol + Ord> Options<'_, T> {
    /// The median of `strings`, each with a weight or all with weight 1.
    pub fn median<S>(
        &self,
        strings: &[S],
        weights: Option<&[f64]>,
    ) -> Result<Median<S::Owned>, Error>
    where
        S: Sequence<Symbol = T>,
    {
        let Settings {
            method,
            length,
            certify,
            run,
            ..
        } = self.settings;
        if weights.is_none()
            && length.is_none()
            && !certify
            && self.costs.uniform().and_then(|costs| costs.unit_scale()) == Some(1.0)
            && let Some((string, sod)) = among::median(strings, method)
        {
            run.check()?;
            let value = string.symbols().into_owned().into_iter().collect();
            return Ok(Median::unbounded(value, sod as f64));
        }
        let (alphabet, corpus) = number(strings, self.costs)?;
        let space = Numbered::new(alphabet.symbols(), self.costs)?;
        let found = self
            .settings
            .solve_numbered(&space, corpus.slices(), weights)?;
        Ok(found.map(|ids| alphabet.decode(&ids)))
    }

    /// The weighted sum of the distances from `candidate` to each of `strings`.
    pub fn sod<C, S>(
        &self,
        candidate: &C,
        strings: &[S],
        weights: Option<&[f64]>,
    ) -> Result<f64, Error>
    where
        C: Sequence<Symbol = T> + ?Sized,
        S: Sequence<Symbol = T>,
    {
        let (mut alphabet, corpus) = number(strings, self.costs)?;
        let candidate = alphabet.encode(candidate);
        let space = Numbered::new(alphabet.symbols(), self.costs)?;
        let run = self.settings.run.quiet();
        Problem::new(&space, corpus.slices(), weights, 0, run)?.sod(&candidate)
    }

    /// The median of each group, across threads. Progress counts groups.
    pub fn medians<'g, S>(
        &self,
        groups: impl IntoIterator<Item: Into<Group<'g, S>>>,
    ) -> Result<Vec<Median<S::Owned>>, Error>
    where
        S: Sequence<Symbol = T> + 'g,
    {
        let groups: Vec<Group<'g, S>> = groups.into_iter().map(Into::into).collect();
        let run = self.settings.run;
        run.add_work(groups.len() as u64);
        run.map(groups.iter().enumerate(), |(index, group)| {
            let found = self
                .median(group.strings, group.weights)
                .map_err(|error| error.in_group(index))?;
            run.advance(1)?;
            Ok(found)
        })
    }
}

impl Settings<'_> {
    /// Not generic, so that the methods are compiled once, in this crate.
    fn solve_numbered(
        &self,
        space: &Numbered<'_>,
        strings: Vec<&[u32]>,
        weights: Option<&[f64]>,
    ) -> Result<Median<Vec<u32>>, Error> {
        let mut problem = Problem::new(space, strings, weights, self.seed, self.run.quiet())?;
        if self.method != Method::Jiang {
            problem.merge();
        }
        self.solve(&problem)
    }

    pub(crate) fn solve<P: Searchable>(
        &self,
        problem: &Problem<'_, P>,
    ) -> Result<Median<Vec<P::Symbol>>, Error> {
        if self.length.is_some() && self.method != Method::Search {
            return Err(Error::BadOption(format!(
                "only the method `search` can fix the length, not `{}`",
                self.method
            )));
        }
        let is_exact = self.method == Method::Exact;
        if self.certify && !is_exact {
            bound::check_metric(problem)?;
        }
        let greedy =
            |ending| P::over_alphabet(problem, self.method, |ids| greedy::median(ids, ending));
        let (value, sod) = match self.method {
            Method::Search => search::median(problem, self.length)?,
            Method::Set => {
                let (index, sod) = set::median(problem)?;
                (problem.strings[index].to_vec(), sod)
            }
            Method::Greedy => greedy(Ending::BestPrefix)?,
            Method::GreedyStop => greedy(Ending::FirstRise)?,
            Method::Jiang => jiang::median(problem)?,
            Method::Genetic => genetic::median(problem)?,
            Method::Exact => P::over_alphabet(problem, self.method, exact::median)?,
        };
        let sod = finite(sod)?;
        let bound = if is_exact {
            sod
        } else if self.certify {
            bound::lower_bound(problem)?
        } else {
            0.0
        };
        let optimal = bound >= sod * (1.0 - TOLERANCE);
        Ok(Median {
            value,
            sod,
            lower_bound: self.certify.then_some(if optimal { sod } else { bound }),
            optimal,
        })
    }
}
