//! Gram matrices.
//!
//! A [`plan::Plan`] picks the algorithm. [`blocks`] cuts the strings into runs that fit in memory,
//! and each run becomes a [`side::Side`]: merged, sorted by length and prepared. [`stripes`] shares
//! the meeting of two sides among threads, one [`Tile`] at a time.

mod blocks;
mod plan;
mod reference;
mod side;
mod stripes;
mod tile;

use ndarray::{Array1, Array2, ArrayView2};
use seq_batch::{Alphabet, Corpus, Run, Sequence, Symbol, longest_first};

use self::blocks::{Job, zeros};
use self::plan::Plan;
pub use self::reference::Reference;
pub(crate) use self::tile::{SPAN, Tile};
use crate::error::{Error, Result};
use crate::limits::{affordable, check_strings};
use crate::task::Task;
use crate::{Algorithm, Gradient, Kernel};

/// A good size for the blocks of [`Kernel::gram_blocks`]: a matrix of 11,000 strings fits in one.
pub const BLOCK_BYTES: usize = 1 << 30;

/// The strings of a matrix, numbered together.
struct Operands {
    rows: Corpus,
    /// `None` if the matrix is symmetric.
    columns: Option<Corpus>,
    alphabet: usize,
}

impl Operands {
    fn new<S, T>(task: Task<'_>, rows: &[S], columns: Option<&[T]>) -> Result<Self>
    where
        S: Sequence<Symbol: Symbol>,
        T: Sequence<Symbol = S::Symbol>,
    {
        let mut alphabet = Alphabet::default();
        check_strings(task, rows)?;
        let rows = alphabet.encode_all(rows);
        check_strings(task, columns.unwrap_or_default())?;
        Ok(Self {
            rows,
            columns: columns.map(|columns| alphabet.encode_all(columns)),
            alphabet: alphabet.len(),
        })
    }

    fn shape(&self) -> (usize, usize) {
        let columns = self.columns.as_ref().unwrap_or(&self.rows);
        (self.rows.len(), columns.len())
    }

    /// Plans the matrix and hands it to `work`.
    fn planned<R, E: From<Error>>(
        &self,
        task: Task<'_>,
        work: impl FnOnce(Job<'_>, &[&[u32]], Option<&[&[u32]]>) -> Result<R, E>,
    ) -> Result<R, E> {
        let rows = slices(task, &self.rows);
        let columns = self.columns.as_ref().map(|columns| slices(task, columns));
        let plan = Plan::new(task, self.alphabet, &rows, columns.as_deref())?;
        let entries = self.shape().0 as f64 * self.shape().1 as f64;
        work(Job::new(task, &plan, entries), &rows, columns.as_deref())
    }

    fn matrices(&self, task: Task<'_>) -> Result<Vec<Array2<f64>>> {
        // The plan may use what memory the result leaves.
        let mut outputs = zeros(task, self.shape())?;
        self.planned(task, |job, rows, columns| {
            job.whole(rows, columns, &mut outputs)
        })?;
        Ok(outputs)
    }

    /// Each output of each row against itself.
    fn diagonals(&self, task: Task<'_>) -> Result<Vec<Array1<f64>>> {
        let strings = self.rows.slices();
        let mut outputs = vec![Array1::zeros(strings.len()); task.outputs()];
        if task.kernel.is_normalized() {
            let counted = task
                .kernel
                .weights()
                .iter()
                .find(|(_, weight)| *weight > 0.0);
            let shortest = counted.map_or(0, |&(length, _)| length);
            outputs[0] = strings
                .iter()
                .map(|s| f64::from(s.len() >= shortest))
                .collect();
            return Ok(outputs);
        }
        let order = longest_first(&strings);
        let sorted: Vec<&[u32]> = order.iter().map(|&index| strings[index]).collect();
        let own = side::own_outputs(task, &sorted, false)?;
        for (index, own) in order.into_iter().zip(own.chunks(task.outputs())) {
            for (output, value) in outputs.iter_mut().zip(side::diagonal(task, own)?) {
                output[index] = value;
            }
        }
        Ok(outputs)
    }
}

/// The strings, with the empty one for each that is too short to count, so that those merge.
fn slices<'a>(task: Task<'_>, strings: &'a Corpus) -> Vec<&'a [u32]> {
    let counted = |string| match task.is_void([string; 2]) {
        true => &[],
        false => string,
    };
    strings.iter().map(counted).collect()
}

impl Kernel {
    /// The kernel of every string with every other. The matrix is exactly symmetric.
    pub fn gram<S>(&self, strings: &[S], run: Run<'_>) -> Result<Array2<f64>>
    where
        S: Sequence<Symbol: Symbol>,
    {
        let task = Task::value(self, run);
        Ok(Operands::new::<S, S>(task, strings, None)?
            .matrices(task)?
            .remove(0))
    }

    /// The kernel of each of `rows` with each of `columns`.
    pub fn cross<S, T>(&self, rows: &[S], columns: &[T], run: Run<'_>) -> Result<Array2<f64>>
    where
        S: Sequence<Symbol: Symbol>,
        T: Sequence<Symbol = S::Symbol>,
    {
        let task = Task::value(self, run);
        Ok(Operands::new(task, rows, Some(columns))?
            .matrices(task)?
            .remove(0))
    }

    /// The kernel of each string with itself.
    pub fn diagonal<S>(&self, strings: &[S], run: Run<'_>) -> Result<Array1<f64>>
    where
        S: Sequence<Symbol: Symbol>,
    {
        let task = Task::value(self, run);
        Ok(Operands::new::<S, S>(task, strings, None)?
            .diagonals(task)?
            .remove(0))
    }

    /// [`gram`](Self::gram), or [`cross`](Self::cross) if there are `columns`, with the
    /// derivatives of every entry.
    ///
    /// ```
    /// let kernel = ssk::Kernel::builder().lengths(1..=2).build()?;
    /// let gradient = kernel.gram_gradient(&["cat", "cart"], None, ssk::Run::new())?;
    /// assert!(gradient.gap_decay[[0, 1]] > 0.0);
    /// assert_eq!(gradient.weights.len(), 2);
    /// # Ok::<(), ssk::Error>(())
    /// ```
    pub fn gram_gradient<S>(
        &self,
        rows: &[S],
        columns: Option<&[S]>,
        run: Run<'_>,
    ) -> Result<Gradient<Array2<f64>>>
    where
        S: Sequence<Symbol: Symbol>,
    {
        let task = Task::gradient(self, run)?;
        let outputs = Operands::new(task, rows, columns)?.matrices(task)?;
        Ok(Gradient::from_outputs(outputs))
    }

    /// [`diagonal`](Self::diagonal) with the derivatives of every entry.
    pub fn diagonal_gradient<S>(&self, strings: &[S], run: Run<'_>) -> Result<Gradient<Array1<f64>>>
    where
        S: Sequence<Symbol: Symbol>,
    {
        let task = Task::gradient(self, run)?;
        let outputs = Operands::new::<S, S>(task, strings, None)?.diagonals(task)?;
        Ok(Gradient::from_outputs(outputs))
    }

    /// Hands [`gram`](Self::gram), or [`cross`](Self::cross) if there are `columns`, to `sink` in
    /// blocks of whole rows, from the top. A block takes at most `max_bytes`, or is one row, and
    /// is smaller if memory is short.
    ///
    /// A symmetric matrix stays exactly symmetric; if it needs more than one block, the entries
    /// outside the diagonal blocks are computed twice.
    ///
    /// ```
    /// let mut rows = 0;
    /// let strings = ["cat", "car", "bat"];
    /// ssk::Kernel::default().gram_blocks(&strings, None, 48, ssk::Run::new(), |block| {
    ///     assert!(block.nrows() <= 2);
    ///     rows += block.nrows();
    ///     Ok::<(), ssk::Error>(())
    /// })?;
    /// assert_eq!(rows, 3);
    /// # Ok::<(), ssk::Error>(())
    /// ```
    pub fn gram_blocks<S, E>(
        &self,
        rows: &[S],
        columns: Option<&[S]>,
        max_bytes: usize,
        run: Run<'_>,
        mut sink: impl FnMut(ArrayView2<'_, f64>) -> Result<(), E>,
    ) -> Result<(), E>
    where
        S: Sequence<Symbol: Symbol>,
        E: From<Error>,
    {
        let task = Task::value(self, run);
        let operands = Operands::new(task, rows, columns)?;
        let row_bytes = size_of::<f64>() * operands.shape().1.max(1);
        let bytes = affordable(max_bytes.min(row_bytes.saturating_mul(rows.len())) as f64);
        let height = (bytes as usize / row_bytes).max(1);
        if rows.len() <= height {
            return sink(operands.matrices(task)?[0].view());
        }
        let height = rows.len().div_ceil(rows.len().div_ceil(height));
        let mut stripe = zeros(task, (height, operands.shape().1))?;
        operands.planned(task, |job, rows, columns| {
            job.stream(rows, columns, &mut stripe, &mut sink)
        })
    }

    /// The algorithm that a matrix of these strings uses: never `Auto`. Fails if the algorithm
    /// asked for would refuse them.
    pub fn choice<S>(&self, rows: &[S], columns: Option<&[S]>, run: Run<'_>) -> Result<Algorithm>
    where
        S: Sequence<Symbol: Symbol>,
    {
        let task = Task::value(self, run);
        Operands::new(task, rows, columns)?.planned(task, |job, _, _| Ok(job.algorithm()))
    }
}
