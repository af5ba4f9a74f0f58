//! The way in: options and results.

use std::borrow::Cow;
use std::cmp::Reverse;

use edit_core::{Run, Sequence, Symbol};
use rustc_hash::FxHashMap;
use seq_batch::Alphabet;

use super::Model;
use super::batch::Workspace;
use super::channel::View;
use super::copies::Copies;
use super::learn::{Sample, learn};
use super::limits::{aligned_bytes, check_length, check_memory, reserve_for};
use super::solve::solve;
use crate::problem::checked_weights;
use crate::{Error, Group};

/// A model is learned from this many groups at most: the first.
pub const LEARNING_GROUPS: usize = 2_000;

/// A model is learned from no more groups than it takes to reach this many symbols.
pub const LEARNING_SYMBOLS: usize = 8_000_000;

/// The most symbols that the results of one call may hold, if that is far more than its input.
const MAX_PADDED: usize = 1 << 27;

/// About what a symbol takes in a result, or while its group is numbered, and what a string takes.
const BYTES_PER_SYMBOL: usize = 12;
const BYTES_PER_STRING: usize = 100;

/// The likeliest source of a group, and how sure that is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Consensus<S> {
    /// The string.
    pub value: S,
    /// An estimate of the probability that it is exactly right.
    pub confidence: f64,
    /// For each symbol, an estimate of the probability that it is right and none is missing
    /// before it. Doubt about the length of a run is put on the run's first symbol.
    pub position_confidence: Vec<f64>,
    /// The indices of the strings that were left out as belonging to another group.
    pub strays: Vec<usize>,
}

impl<S> Consensus<S> {
    /// The same result with its string converted.
    pub fn map<U>(self, convert: impl FnOnce(S) -> U) -> Consensus<U> {
        Consensus {
            value: convert(self.value),
            confidence: self.confidence,
            position_confidence: self.position_confidence,
            strays: self.strays,
        }
    }
}

/// A result for each group, or `None` for one without strings.
pub type Consensuses<S> = Vec<Option<Consensus<S>>>;

/// How the consensus of strings of `T` is found.
///
/// ```
/// use median::consensus::Options;
///
/// let groups = [
///     vec!["GATTACA", "GATACA", "GATTACA"],
///     vec![],
///     vec!["CATGGT", "CAAGGAT", "CATGAT", "CTGGAT"],
/// ];
/// let (model, found) = Options::new().length(7).learn_and_apply(&groups)?;
/// assert_eq!(found[1], None);
/// assert_eq!(found[2].as_ref().unwrap().value, "CATGGAT");
///
/// let later = Options::new().model(&model).consensus(&["TAGA", "TAGGA", "TAGA"], None)?;
/// assert_eq!(later.value, "TAGA");
/// # Ok::<(), median::Error>(())
/// ```
pub struct Options<'a, T> {
    length: Option<usize>,
    model: Option<&'a Model<T>>,
    run: Run<'a>,
}

impl<T> Clone for Options<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Options<'_, T> {}

impl<T> Default for Options<'_, T> {
    fn default() -> Self {
        Self {
            length: None,
            model: None,
            run: Run::new(),
        }
    }
}

impl<'a, T: Symbol + Ord> Options<'a, T> {
    /// Any length, a model learned from the input, and every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the length of every source.
    #[must_use]
    pub fn length(mut self, length: impl Into<Option<usize>>) -> Self {
        self.length = length.into();
        self
    }

    /// Uses this model and learns none, so that no result depends on another group.
    #[must_use]
    pub fn model(mut self, model: impl Into<Option<&'a Model<T>>>) -> Self {
        self.model = model.into();
        self
    }

    /// Sets threads, progress and cancelling.
    #[must_use]
    pub fn run(mut self, run: Run<'a>) -> Self {
        self.run = run;
        self
    }

    /// The consensus of one group. A weight is a number of copies; weights that average less than 1
    /// are scaled up to that.
    pub fn consensus<S>(
        &self,
        strings: &[S],
        weights: Option<&[f64]>,
    ) -> Result<Consensus<S::Owned>, Error>
    where
        S: Sequence<Symbol = T>,
    {
        match self.consensuses([Group { strings, weights }]) {
            Ok(mut found) => found.pop().flatten().ok_or(Error::NoStrings),
            Err(Error::Group { cause, .. }) => Err(*cause),
            Err(error) => Err(error),
        }
    }

    /// The consensus of each group, across threads, under one model.
    pub fn consensuses<'g, S>(
        &self,
        groups: impl IntoIterator<Item: Into<Group<'g, S>>>,
    ) -> Result<Consensuses<S::Owned>, Error>
    where
        S: Sequence<Symbol = T> + 'g,
    {
        match self.model {
            Some(model) => self.apply(model, &self.checked(groups)?, Vec::new()),
            None => Ok(self.learn_and_apply(groups)?.1),
        }
    }

    /// Learns a model from the first groups, up to [`LEARNING_GROUPS`] and [`LEARNING_SYMBOLS`].
    /// A model set by [`model`](Self::model) plays no part.
    pub fn learn<'g, S>(
        &self,
        groups: impl IntoIterator<Item: Into<Group<'g, S>>>,
    ) -> Result<Model<T>, Error>
    where
        S: Sequence<Symbol = T> + 'g,
    {
        let groups = self.checked(groups.into_iter().take(LEARNING_GROUPS))?;
        self.learn_from(&self.prepare_first(&groups)?)
    }

    /// As [`learn`](Self::learn) and then [`consensuses`](Self::consensuses) with that model, with
    /// the same results, but faster.
    pub fn learn_and_apply<'g, S>(
        &self,
        groups: impl IntoIterator<Item: Into<Group<'g, S>>>,
    ) -> Result<(Model<T>, Consensuses<S::Owned>), Error>
    where
        S: Sequence<Symbol = T> + 'g,
    {
        let groups = self.checked(groups)?;
        let prepared = self.prepare_first(&groups)?;
        let model = self.learn_from(&prepared)?;
        let found = self.apply(&model, &groups, prepared)?;
        Ok((model, found))
    }

    fn checked<'g, S: Sequence + 'g>(
        &self,
        groups: impl IntoIterator<Item: Into<Group<'g, S>>>,
    ) -> Result<Vec<Group<'g, S>>, Error> {
        let length = self.length.unwrap_or(0);
        check_length(length)?;
        let groups: Vec<Group<'g, S>> = groups.into_iter().map(Into::into).collect();
        let output = length.saturating_mul(groups.len());
        if output > MAX_PADDED && output / 8 > groups.iter().map(size).sum() {
            return Err(Error::Limit(format!(
                "the length {length} is far above that of the strings, and {} such results would not fit in memory",
                groups.len()
            )));
        }
        // A result is about as long as any of its group's strings.
        let guess = |group: &Group<'g, S>| group.strings.first().map_or(0, S::length);
        let output = self
            .length
            .map_or_else(|| groups.iter().map(guess).sum(), |_| output);
        let bytes = output * BYTES_PER_SYMBOL + groups.len() * 2 * BYTES_PER_STRING;
        check_memory(bytes, || format!("the results of {} groups", groups.len()))?;
        Ok(groups)
    }

    /// Prepares the groups that a model is learned from.
    fn prepare_first<S>(&self, groups: &[Group<'_, S>]) -> Result<Vec<Option<Prepared<T>>>, Error>
    where
        S: Sequence<Symbol = T>,
    {
        let (mut symbols, mut bytes, mut largest) = (0, 0, 0);
        let first = groups.iter().take(LEARNING_GROUPS).take_while(|group| {
            if symbols >= LEARNING_SYMBOLS {
                return false;
            }
            let size = size(group);
            let own = aligned_bytes(group.strings.len(), size);
            (symbols, bytes, largest) = (symbols + size, bytes + own, largest.max(own));
            true
        });
        let first: Vec<_> = first.enumerate().collect();
        // The largest group asks for itself, once it knows how many of its strings are distinct.
        check_memory(bytes - largest, || {
            format!("learning from {} groups", first.len())
        })?;
        self.run.add_work(first.len() as u64);
        self.run.map(first, |(index, group)| {
            let prepared =
                Prepared::new(group, self.run.quiet()).map_err(|error| error.in_group(index));
            self.run.advance(1)?;
            prepared
        })
    }

    fn learn_from(&self, prepared: &[Option<Prepared<T>>]) -> Result<Model<T>, Error> {
        let mut frequency: FxHashMap<&T, usize> = FxHashMap::default();
        for group in prepared.iter().flatten() {
            for (symbol, count) in group.alphabet.symbols().iter().zip(&group.counts) {
                *frequency.entry(symbol).or_default() += count;
            }
        }
        let mut symbols: Vec<_> = frequency.into_iter().collect();
        symbols.sort_unstable_by_key(|&(symbol, count)| (Reverse(count), symbol));
        let mut alphabet = Alphabet::default();
        for (symbol, _) in symbols {
            alphabet.intern(symbol);
        }
        let ids: Vec<_> = prepared
            .iter()
            .flatten()
            .map(|group| group.ids_in(&alphabet))
            .collect();
        let samples = prepared
            .iter()
            .flatten()
            .zip(&ids)
            .map(|(group, ids)| Sample {
                copies: &group.copies,
                ids,
            });
        let channel = learn(
            &samples.collect::<Vec<_>>(),
            alphabet.len(),
            self.length,
            self.run,
        )?;
        Ok(Model { alphabet, channel })
    }

    /// `prepared` holds the first of `groups`.
    fn apply<S>(
        &self,
        model: &Model<T>,
        groups: &[Group<'_, S>],
        prepared: Vec<Option<Prepared<T>>>,
    ) -> Result<Consensuses<S::Owned>, Error>
    where
        S: Sequence<Symbol = T>,
    {
        let (run, quiet) = (self.run, self.run.quiet());
        run.add_work(groups.len() as u64);
        let mut prepared = prepared.into_iter();
        let tasks = groups.iter().map(|group| (group, prepared.next()));
        run.map_with(
            tasks.enumerate(),
            Workspace::default,
            |space, (index, (group, prepared))| {
                let prepared = prepared.map_or_else(|| Prepared::new(group, quiet), Ok);
                let solve = |prepared: Prepared<T>| {
                    prepared.solve(group.strings, model, self.length, space, quiet)
                };
                let found = prepared.and_then(|prepared| prepared.map(solve).transpose());
                run.advance(1)?;
                found.map_err(|error| error.in_group(index))
            },
        )
    }
}

/// The number of symbols in a group.
fn size<S: Sequence>(group: &Group<'_, S>) -> usize {
    group.strings.iter().map(S::length).sum()
}

/// A group, numbered and aligned to its median.
struct Prepared<T> {
    alphabet: Alphabet<T>,
    /// The indices of the strings that have any weight.
    indices: Vec<usize>,
    copies: Copies,
    /// How often each symbol occurs in the distinct strings.
    counts: Vec<usize>,
}

impl<T: Symbol + Ord> Prepared<T> {
    fn new<S: Sequence<Symbol = T>>(
        group: &Group<'_, S>,
        run: Run<'_>,
    ) -> Result<Option<Self>, Error> {
        if group.strings.is_empty() {
            return Ok(None);
        }
        let (count, symbols) = (group.strings.len(), size(group));
        let bytes = count * BYTES_PER_STRING + symbols * BYTES_PER_SYMBOL;
        let _memory = reserve_for(run, bytes, || {
            format!("{count} strings with {symbols} symbols")
        })?;
        let weights = checked_weights(group.strings.len(), group.weights)?;
        let used = weights
            .into_iter()
            .enumerate()
            .filter(|&(_, weight)| weight > 0.0);
        let (indices, weights): (Vec<_>, _) = used.unzip();
        let (alphabet, corpus) =
            Alphabet::sorted(indices.iter().map(|&index| &group.strings[index]));
        let copies = Copies::new(&corpus, weights, alphabet.len(), run)?;
        let mut counts = vec![0; alphabet.len()];
        for read in &copies.reads {
            read.symbols.iter().for_each(|&id| counts[id as usize] += 1);
        }
        Ok(Some(Self {
            indices,
            copies,
            counts,
            alphabet,
        }))
    }

    fn ids_in(&self, alphabet: &Alphabet<T>) -> Vec<Option<u32>> {
        self.alphabet
            .symbols()
            .iter()
            .map(|symbol| alphabet.id(symbol))
            .collect()
    }

    /// `strings` are those of the group that this was made from.
    fn solve<S: Sequence<Symbol = T>>(
        &self,
        strings: &[S],
        model: &Model<T>,
        length: Option<usize>,
        space: &mut Workspace,
        run: Run<'_>,
    ) -> Result<Consensus<S::Owned>, Error> {
        let view = View::new(&model.channel, &self.ids_in(&model.alphabet));
        let found = solve(&self.copies, &view, length, space, run)?;
        let mut strays = Vec::new();
        if let Cow::Owned(members) = &found.members {
            let (left_out, mut ids) = (self.copies.without(members), Vec::new());
            strays.extend(self.indices.iter().filter(|&&index| {
                ids.clear();
                strings[index].for_each_symbol(|symbol| ids.extend(self.alphabet.id(symbol)));
                left_out.binary_search(&&ids[..]).is_ok()
            }));
        }
        Ok(Consensus {
            value: self.alphabet.decode(&found.string),
            confidence: found.confidence,
            strays,
            position_confidence: found.position_confidence,
        })
    }
}
