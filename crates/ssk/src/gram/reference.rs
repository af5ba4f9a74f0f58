//! A training set, prepared once for many predictions.

use ndarray::Array2;
use seq_batch::{Alphabet, Corpus, Run, Sequence, Symbol};

use super::blocks::{Blocks, Job, zeros};
use super::plan::{Plan, check_work};
use super::side::Side;
use super::slices;
use crate::error::Result;
use crate::limits::check_strings;
use crate::task::Task;
use crate::{Algorithm, Kernel};

/// Enough queries that planning afresh takes little of their time.
const MANY_QUERIES: usize = 64;

/// Strings whose numbering, norms, and features or index are ready, from [`Kernel::prepare`].
///
/// ```
/// use ssk::{Kernel, Run};
///
/// let training = Kernel::new(2, 0.5)?.prepare(&["cat", "car", "dog"], Run::new())?;
/// let similarities = training.cross(&["cart"], Run::new())?;
/// assert_eq!(similarities.dim(), (1, 3));
/// assert_eq!(similarities[[0, 2]], 0.0);
/// # Ok::<(), ssk::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reference<T> {
    alphabet: Alphabet<T>,
    prepared: PreparedSet,
}

#[derive(Clone, Debug)]
struct PreparedSet {
    kernel: Kernel,
    plan: Plan,
    side: Side,
}

impl Kernel {
    /// Does the work that depends on `strings` alone, for use against any number of queries.
    pub fn prepare<S>(&self, strings: &[S], run: Run<'_>) -> Result<Reference<S::Symbol>>
    where
        S: Sequence<Symbol: Symbol>,
    {
        let task = Task::value(self, run);
        check_strings(task, strings)?;
        let mut alphabet = Alphabet::default();
        let corpus = alphabet.encode_all(strings);
        let prepared = PreparedSet::new(task, &corpus, alphabet.len())?;
        Ok(Reference { alphabet, prepared })
    }
}

impl PreparedSet {
    fn new(task: Task<'_>, corpus: &Corpus, alphabet: usize) -> Result<Self> {
        let strings = slices(task, corpus);
        let plan = Plan::for_reference(task, alphabet, &strings)?;
        check_work(task, &strings[..strings.len().min(1)], Some(&strings))?;
        Ok(Self {
            kernel: task.kernel.clone(),
            side: Side::new(task, &plan, &strings, task.kernel.is_normalized())?,
            plan,
        })
    }

    fn cross(&self, queries: &Corpus, alphabet: usize, run: Run<'_>) -> Result<Array2<f64>> {
        let (task, side) = (Task::value(&self.kernel, run), &self.side);
        let queries = slices(task, queries);
        let strings: Vec<&[u32]> = side.ranks.iter().map(|&rank| &side.strings[rank]).collect();
        let mut outputs = zeros(task, (queries.len(), strings.len()))?;
        check_work(task, &queries, Some(&strings))?;
        let entries = queries.len() as f64 * strings.len() as f64;
        // Features that were too large to keep can still be worth making again for many queries.
        let is_open = self.kernel.algorithm() == Algorithm::Auto && self.plan.basis.is_none();
        if is_open && queries.len() >= MANY_QUERIES {
            let plan = Plan::new(task, alphabet, &queries, Some(&strings))?;
            if plan.basis.is_some() {
                let job = Job::new(task, &plan, entries);
                job.whole(&queries, Some(&strings), &mut outputs)?;
                return Ok(outputs.remove(0));
            }
        }
        let job = Job::new(task, &self.plan, entries);
        job.against(&queries, &Blocks::prepared(&strings, side), &mut outputs)?;
        Ok(outputs.remove(0))
    }
}

impl<T: Symbol> Reference<T> {
    /// The kernel of each query, in rows, with each prepared string, in columns.
    ///
    /// The instruction set is the one that the strings were prepared with.
    pub fn cross<S: Sequence<Symbol = T>>(
        &self,
        queries: &[S],
        run: Run<'_>,
    ) -> Result<Array2<f64>> {
        check_strings(Task::value(self.kernel(), run), queries)?;
        // New symbols match nothing here, but still count towards a query's own norm.
        let mut unseen = Alphabet::default();
        let mut corpus = Corpus::default();
        for query in queries {
            corpus.push(query.symbols().iter().map(|symbol| {
                let known = self.alphabet.id(symbol);
                known.unwrap_or_else(|| self.alphabet.len() as u32 + unseen.intern(symbol))
            }));
        }
        self.prepared
            .cross(&corpus, self.alphabet.len() + unseen.len(), run)
    }

    /// The number of prepared strings.
    pub fn len(&self) -> usize {
        self.prepared.side.ranks.len()
    }

    /// Whether there are no prepared strings.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The kernel that the strings were prepared for.
    pub fn kernel(&self) -> &Kernel {
        &self.prepared.kernel
    }

    /// The algorithm in use: never `Auto`.
    pub fn algorithm(&self) -> Algorithm {
        self.prepared.plan.algorithm
    }
}
