//! The kernel of two strings.

use seq_batch::{Alphabet, Run, Sequence, Symbol};

use crate::blend::finite;
use crate::dp::Dp;
use crate::error::Result;
use crate::limits::reserve;
use crate::task::{Table, Task};
use crate::wide::Wide;
use crate::{Algorithm, Gradient, Kernel};
use crate::{cost, features, match_list, sparse_dp, textbook, trie, work};

/// Below this time, a pair's tables may share the lanes of one sweep instead of going to threads.
const SHARED_LANES_NS: f64 = 2e5;

/// Two strings whose symbols are numbered densely.
pub(crate) struct Pair {
    strings: [Vec<u32>; 2],
    /// How often each symbol occurs in each string.
    counts: Vec<[usize; 2]>,
}

impl Pair {
    pub(crate) fn new<S, T>(s: &S, t: &T) -> (Self, Alphabet<S::Symbol>)
    where
        S: Sequence<Symbol: Symbol> + ?Sized,
        T: Sequence<Symbol = S::Symbol> + ?Sized,
    {
        let mut alphabet = Alphabet::default();
        let strings = [alphabet.encode(s), alphabet.encode(t)];
        let mut counts = vec![[0; 2]; alphabet.len()];
        for (side, string) in strings.iter().enumerate() {
            string.iter().for_each(|&id| counts[id as usize][side] += 1);
        }
        (Self { strings, counts }, alphabet)
    }

    pub(crate) fn counts(&self) -> &[[usize; 2]] {
        &self.counts
    }

    pub(crate) fn table(&self) -> Table<'_> {
        [&self.strings[0], &self.strings[1]]
    }

    /// Which strings meet in K(s, t) and, if wanted, in K(s, s) and K(t, t).
    pub(crate) fn sides(with_own: bool) -> &'static [[usize; 2]] {
        &[[0, 1], [0, 0], [1, 1]][..if with_own { 3 } else { 1 }]
    }

    pub(crate) fn table_of(&self, sides: [usize; 2]) -> Table<'_> {
        sides.map(|side| self.strings[side].as_slice())
    }

    pub(crate) fn tables(&self, with_own: bool) -> impl Iterator<Item = Table<'_>> + Clone {
        Self::sides(with_own)
            .iter()
            .map(|&sides| self.table_of(sides))
    }

    /// The number of pairs of equal symbols.
    pub(crate) fn matches(&self, [a, b]: [usize; 2]) -> f64 {
        let products = self.counts.iter().map(|n| n[a] as f64 * n[b] as f64);
        products.sum()
    }

    /// The sums of each of [`Self::tables`] in turn.
    pub(crate) fn sums(&self, task: Task<'_>, with_own: bool) -> Result<Vec<Wide>> {
        let (algorithm, nanoseconds) = cost::choose_for_pair(task, self, with_own);
        if algorithm == Algorithm::Features {
            return features::pair_sums(task, self, with_own);
        }
        let mut bytes = 0.0;
        for &sides in Pair::sides(with_own) {
            bytes = work::estimate(task, self, sides)?.1.max(bytes);
        }
        let _held = reserve(task, algorithm, bytes)?;
        let tables: Vec<Table<'_>> = self.tables(with_own).collect();
        if algorithm == Algorithm::Dp && nanoseconds < SHARED_LANES_NS {
            return Dp::new(task).sums(&tables);
        }
        let sums = task
            .run
            .for_work(nanoseconds)
            .map(tables, |table| match algorithm {
                _ if task.is_void(table) => Ok(vec![Wide::ZERO; task.sums_len()]),
                Algorithm::Dp => Dp::new(task).sums(&[table]),
                Algorithm::SparseDp => sparse_dp::sums(task, table),
                Algorithm::Naive => textbook::enumeration(task, table),
                Algorithm::SuffixRecursion => textbook::suffix_recursion(task, table),
                Algorithm::Trie => trie::sums(task, table),
                _ => match_list::sums(task, algorithm, table),
            });
        Ok(sums?.concat())
    }

    fn outputs(&self, task: Task<'_>) -> Result<Vec<f64>> {
        if task.is_void(self.table()) {
            return Ok(vec![0.0; task.outputs()]);
        }
        let normalize = task.kernel.is_normalized();
        if normalize && self.strings[0] == self.strings[1] {
            return task.finish(&self.sums(task, false)?.repeat(3));
        }
        task.finish(&self.sums(task, normalize)?)
    }
}

impl Kernel {
    /// The kernel of two strings.
    ///
    /// ```
    /// use ssk::{Kernel, Run};
    ///
    /// let raw = Kernel::builder().length(2).decay(0.5).normalize(false).build()?;
    /// assert_eq!(raw.value("cat", "car", Run::new())?, 0.0625);
    /// assert_eq!(raw.value(&["the", "cat"], &["the", "fat", "cat"], Run::new())?, 0.03125);
    /// # Ok::<(), ssk::Error>(())
    /// ```
    pub fn value<S, T>(&self, s: &S, t: &T, run: Run<'_>) -> Result<f64>
    where
        S: Sequence<Symbol: Symbol> + ?Sized,
        T: Sequence<Symbol = S::Symbol> + ?Sized,
    {
        Ok(Pair::new(s, t).0.outputs(Task::value(self, run))?[0])
    }

    /// The kernel of two strings, with its derivatives by both decays and by each weight.
    pub fn gradient<S, T>(&self, s: &S, t: &T, run: Run<'_>) -> Result<Gradient<f64>>
    where
        S: Sequence<Symbol: Symbol> + ?Sized,
        T: Sequence<Symbol = S::Symbol> + ?Sized,
    {
        let outputs = Pair::new(s, t).0.outputs(Task::gradient(self, run)?)?;
        Ok(Gradient::from_outputs(outputs))
    }

    /// K_1 to K_p in one pass, where p is the greatest length. Weights play no part; if the kernel
    /// is normalised, each is normalised by itself.
    ///
    /// ```
    /// let raw = ssk::Kernel::builder().length(3).decay(1.0).normalize(false).build()?;
    /// assert_eq!(raw.by_length("gatta", "cata", ssk::Run::new())?, [6.0, 5.0, 2.0]);
    /// # Ok::<(), ssk::Error>(())
    /// ```
    pub fn by_length<S, T>(&self, s: &S, t: &T, run: Run<'_>) -> Result<Vec<f64>>
    where
        S: Sequence<Symbol: Symbol> + ?Sized,
        T: Sequence<Symbol = S::Symbol> + ?Sized,
    {
        self.each_length(&Pair::new(s, t).0, run)
    }

    fn each_length(&self, pair: &Pair, run: Run<'_>) -> Result<Vec<f64>> {
        let p = self.max_length();
        let blended = self.to_builder().lengths(1..=p).build()?;
        let sums = pair.sums(Task::value(&blended, run), self.is_normalized())?;
        let value = |level: usize| {
            if self.is_normalized() {
                let norms = (sums[p + level] * sums[2 * p + level]).sqrt();
                Ok((sums[level] / norms).to_f64().min(1.0))
            } else {
                let matches = Wide::from(self.match_decay()).pow(2 * (level + 1));
                finite((sums[level] * matches).to_f64())
            }
        };
        (0..p).map(value).collect()
    }

    /// The algorithm that [`value`](Self::value) uses for these strings: never `Auto`.
    pub fn pair_choice<S, T>(&self, s: &S, t: &T, run: Run<'_>) -> Algorithm
    where
        S: Sequence<Symbol: Symbol> + ?Sized,
        T: Sequence<Symbol = S::Symbol> + ?Sized,
    {
        let pair = Pair::new(s, t).0;
        let with_own = self.is_normalized() && pair.strings[0] != pair.strings[1];
        cost::choose_for_pair(Task::value(self, run), &pair, with_own).0
    }
}
