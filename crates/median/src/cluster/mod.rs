//! k-medians: k strings such that the weighted sum of the distances from the nearest of them to
//! each input is small.
//!
//! Each start picks k inputs far apart, then alternates as Lloyd's algorithm does: every cluster's
//! median is improved, and every string moves to its nearest median. A new median is kept only if
//! it is better, so the cost never rises. The starts run on a sample, and the best one carries on
//! with all the strings.
//!
//! A round takes at most k·n distances and one median of each cluster that changed. Memory is
//! linear in n.

mod partition;
mod seeds;

use edit_core::{Modelled, Numbered, Sequence, Space, Symbol};
use seq_batch::Alphabet;

use self::partition::{Partition, nearest_of};
use crate::options::Settings;
use crate::problem::{Problem, finite, number, slices};
use crate::search::Searchable;
use crate::{Error, Options, roulette};

/// A start ends when a round lowers its cost by less than this share.
const START_TOLERANCE: f64 = 0.01;
const MOST_STARTS: usize = 10_000;
/// By default, the sample has this many strings for each cluster,
const SAMPLE_PER_CLUSTER: usize = 40;
/// and this many more.
const SAMPLE_BASE: usize = 400;

/// How many clusters to find, and how hard to try. A plain number converts to the defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KMedians {
    k: usize,
    starts: usize,
    sample: usize,
    rounds: usize,
}

impl KMedians {
    /// `k` clusters, from 3 starts on a sample of 400 + 40·`k` strings, in at most 100 rounds.
    pub fn new(k: usize) -> Self {
        Self {
            k,
            starts: 3,
            sample: SAMPLE_BASE.saturating_add(k.saturating_mul(SAMPLE_PER_CLUSTER)),
            rounds: 100,
        }
    }

    /// Sets the number of seeded starts, which is at most 10,000.
    #[must_use]
    pub fn starts(self, starts: usize) -> Self {
        Self { starts, ..self }
    }

    /// Sets the most strings that the starts run on.
    #[must_use]
    pub fn sample(self, sample: usize) -> Self {
        Self { sample, ..self }
    }

    /// Sets the most rounds on all the strings. With 0, they are only assigned to the medians of
    /// the best start.
    #[must_use]
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    fn check(self, settings: &Settings<'_>) -> Result<(), Error> {
        if self.starts > MOST_STARTS {
            return Err(Error::Limit(format!(
                "{} starts are more than the limit of {MOST_STARTS}",
                self.starts
            )));
        }
        let fault = if self.k == 0 {
            "the number of clusters is 0; it must be at least 1"
        } else if self.starts == 0 {
            "the number of starts is 0; it must be at least 1"
        } else if self.sample < self.k {
            "the sample must have at least one string for each cluster"
        } else if settings.length.is_some() {
            "k-medians cannot fix the length of its medians"
        } else if settings.certify {
            "k-medians has no lower bound to certify its result with"
        } else {
            return Ok(());
        };
        Err(Error::BadOption(fault.into()))
    }
}

impl From<usize> for KMedians {
    fn from(k: usize) -> Self {
        Self::new(k)
    }
}

/// The median nearest to a string. Of equally near ones, it is the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    /// The position of the median.
    pub index: usize,
    /// The distance from the median to the string.
    pub distance: f64,
}

/// The result of k-medians. It is a local optimum.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clustering<S> {
    /// The median of each cluster. There are fewer than k only if fewer suffice for a cost of 0.
    pub medians: Vec<S>,
    /// The cluster of each input, in input order.
    pub assignments: Vec<Nearest>,
    /// The weighted sum of the distances in `assignments`.
    pub cost: f64,
    /// The cost before the first round on all the strings, and after each. It never rises.
    pub history: Vec<f64>,
}

impl<S> Clustering<S> {
    /// The same result with each median converted.
    pub fn map<U>(self, convert: impl FnMut(S) -> U) -> Clustering<U> {
        Clustering {
            medians: self.medians.into_iter().map(convert).collect(),
            assignments: self.assignments,
            cost: self.cost,
            history: self.history,
        }
    }
}

impl<T: Symbol + Ord> Options<'_, T> {
    /// Splits `strings` into `k` clusters, each with a median by the chosen method. Progress counts
    /// starts and rounds.
    ///
    /// ```
    /// let words = ["colour", "color", "collor", "flavor", "flavour", "flaver"];
    /// let options = median::Options::new();
    /// let found = options.k_medians(&words, None, 2)?;
    /// assert_eq!(found.medians[found.assignments[0].index], "color");
    ///
    /// let nearest = options.nearest(&found.medians, &["flavors"])?;
    /// assert_eq!(found.medians[nearest[0].index], "flavor");
    /// # Ok::<(), median::Error>(())
    /// ```
    pub fn k_medians<S>(
        &self,
        strings: &[S],
        weights: Option<&[f64]>,
        k: impl Into<KMedians>,
    ) -> Result<Clustering<S::Owned>, Error>
    where
        S: Sequence<Symbol = T>,
    {
        let (alphabet, corpus) = number(strings, self.costs)?;
        let space = Numbered::new(alphabet.symbols(), self.costs)?;
        let found = cluster_numbered(&self.settings, k.into(), &space, &corpus.slices(), weights)?;
        Ok(found.map(|ids| alphabet.decode(&ids)))
    }

    /// The nearest of `medians` to each of `strings`.
    pub fn nearest<M, S>(&self, medians: &[M], strings: &[S]) -> Result<Vec<Nearest>, Error>
    where
        M: Sequence<Symbol = T>,
        S: Sequence<Symbol = T>,
    {
        edit_core::limits::make_room_for(strings)?;
        let mut alphabet = Alphabet::default();
        let (medians, strings) = (alphabet.encode_all(medians), alphabet.encode_all(strings));
        let space = Numbered::new(alphabet.symbols(), self.costs)?;
        let run = self.settings.run;
        nearest_of(&space, &medians.slices(), &strings.slices(), run)
    }
}

impl<T: Clone + PartialEq + Send + Sync> Options<'_, T> {
    /// As [`k_medians`](Self::k_medians), for symbols that only the cost model understands.
    pub fn modelled_k_medians<S: AsRef<[T]>>(
        &self,
        strings: &[S],
        weights: Option<&[f64]>,
        k: impl Into<KMedians>,
    ) -> Result<Clustering<Vec<T>>, Error> {
        let (space, strings) = (Modelled::new(self.costs), slices(strings));
        let Settings { seed, run, .. } = self.settings;
        let problem = Problem::new(&space, strings.clone(), weights, seed, run.quiet())?;
        let mut kept = 0..;
        let places = (0..strings.len()).map(|index| {
            let has_weight = weights.is_none_or(|weights| weights[index] > 0.0);
            has_weight.then(|| kept.next()).flatten()
        });
        let found = fit(&self.settings, k.into(), &problem)?;
        for_inputs(found, &problem, &strings, places.collect())
    }

    /// As [`nearest`](Self::nearest), for symbols that only the cost model understands.
    pub fn modelled_nearest<M: AsRef<[T]>, S: AsRef<[T]>>(
        &self,
        medians: &[M],
        strings: &[S],
    ) -> Result<Vec<Nearest>, Error> {
        let (space, run) = (Modelled::new(self.costs), self.settings.run);
        nearest_of(&space, &slices(medians), &slices(strings), run)
    }
}

/// Not generic, so that it is compiled once, in this crate.
fn cluster_numbered(
    settings: &Settings<'_>,
    plan: KMedians,
    space: &Numbered<'_>,
    strings: &[&[u32]],
    weights: Option<&[f64]>,
) -> Result<Clustering<Vec<u32>>, Error> {
    let run = settings.run.quiet();
    let mut problem = Problem::new(space, strings.to_vec(), weights, settings.seed, run)?;
    problem.merge();
    let places = strings
        .iter()
        .map(|string| problem.strings.binary_search(string).ok());
    let found = fit(settings, plan, &problem)?;
    for_inputs(found, &problem, strings, places.collect())
}

/// Clusters the problem's strings.
fn fit<P: Searchable>(
    settings: &Settings<'_>,
    plan: KMedians,
    problem: &Problem<'_, P>,
) -> Result<Clustering<Vec<P::Symbol>>, Error> {
    plan.check(settings)?;
    let run = settings.run;
    let mut rng = problem.rng();
    let sample = roulette::sample(problem, plan.sample, &mut rng);
    let starting = sample.as_ref().unwrap_or(problem);
    let targets = problem.space.targets(&starting.strings, problem.run)?;

    // With one cluster, or one for each string, every start ends the same.
    let is_forced = plan.k == 1 || plan.k >= problem.strings.len();
    let starts = if is_forced { 1 } else { plan.starts };
    run.add_work(starts as u64 + 1);
    let mut start = || {
        let mut partition = Partition::seeded(starting, &*targets, plan.k, &mut rng)?;
        let mut before = f64::INFINITY;
        while !partition.is_settled() && partition.cost() < before * (1.0 - START_TOLERANCE) {
            before = partition.cost();
            partition.round(settings)?;
        }
        run.advance(1)?;
        Ok::<_, Error>(partition)
    };
    let mut best = start()?;
    for _ in 1..starts {
        let next = start()?;
        if next.cost() < best.cost() {
            best = next;
        }
    }

    let all_targets;
    if sample.is_some() {
        all_targets = problem.space.targets(&problem.strings, problem.run)?;
        best = Partition::around(problem, &*all_targets, best.medians, plan.k)?;
    }
    let mut history = vec![finite(best.cost())?];
    while !best.is_settled() && history.len() <= plan.rounds {
        run.add_work(1);
        best.round(settings)?;
        history.push(best.cost());
        run.advance(1)?;
    }
    run.advance(1)?;
    Ok(Clustering {
        cost: best.cost(),
        medians: best.medians,
        assignments: best.nearest,
        history,
    })
}

/// Turns assignments of the problem's strings into assignments of `inputs`. `places` says where
/// each input is in the problem, which lacks those without weight.
fn for_inputs<P: Space>(
    mut found: Clustering<Vec<P::Symbol>>,
    problem: &Problem<'_, P>,
    inputs: &[&[P::Symbol]],
    places: Vec<Option<usize>>,
) -> Result<Clustering<Vec<P::Symbol>>, Error> {
    let absent = inputs.iter().zip(&places).filter(|pair| pair.1.is_none());
    let absent: Vec<_> = absent.map(|pair| *pair.0).collect();
    let medians = slices(&found.medians);
    let mut absent = nearest_of(problem.space, &medians, &absent, problem.run)?.into_iter();
    let assignments = places.into_iter().filter_map(|place| match place {
        Some(place) => Some(found.assignments[place]),
        None => absent.next(),
    });
    found.assignments = assignments.collect();
    Ok(found)
}
