//! Matrices in blocks, so that neither the result nor the features need fit in memory at once.
//!
//! A block below the diagonal of a symmetric matrix is the transpose of one above it, computed
//! again in the same way if need be, so the whole is exactly symmetric with any algorithm.

use std::borrow::Cow;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};

use super::plan::{Plan, distinct};
use super::side::{Side, progress};
use super::tile::Meeting;
use crate::Algorithm;
use crate::error::{Error, Result};
use crate::limits::{KEPT_BYTES, affordable, check_result};
use crate::task::Task;

/// Features that are used once are made about this much at a time, so that their memory is used
/// again: fresh memory costs more than making them does.
const PASSING_BYTES: f64 = (8 << 20) as f64;
/// But they are made for enough strings to share among threads.
const PASSING_STRINGS: usize = 256;
/// Fewer columns than this would leave lanes empty, so they change places with the rows.
const FEW_COLUMNS: usize = 32;

/// Strings cut into runs, each of which is one side of a block.
pub(super) struct Blocks<'a> {
    strings: &'a [&'a [u32]],
    size: usize,
    with_own: bool,
    /// The sides, if they are kept.
    sides: Cow<'a, [Side]>,
}

impl<'a> Blocks<'a> {
    /// Runs of at most `size` strings, prepared when they are needed.
    fn new(job: Job<'_>, strings: &'a [&'a [u32]], size: usize, with_own: bool) -> Self {
        let fit = match job.holds(strings, usize::MAX) {
            true => strings.len(),
            // A run of rows and one of columns are held together.
            false => job.room(strings.len()) / 2,
        };
        let runs = strings.len().div_ceil(size.min(fit).max(1)).max(1);
        Self {
            strings,
            size: strings.len().div_ceil(runs).max(1),
            with_own,
            sides: Cow::Borrowed(&[]),
        }
    }

    /// One run that is already prepared.
    pub(super) fn prepared(strings: &'a [&'a [u32]], side: &'a Side) -> Self {
        Self {
            strings,
            size: strings.len().max(1),
            with_own: false,
            sides: Cow::Borrowed(std::slice::from_ref(side)),
        }
    }

    /// Prepares the runs once, if they fit in memory together.
    fn kept(mut self, job: Job<'_>) -> Result<Self> {
        if job.holds(self.strings, self.size) {
            let sides = (0..self.len()).map(|run| Ok(self.side(job, run)?.into_owned()));
            self.sides = sides.collect::<Result<_>>()?;
        }
        Ok(self)
    }

    fn len(&self) -> usize {
        self.strings.len().div_ceil(self.size)
    }

    fn range(&self, run: usize) -> Range<usize> {
        run * self.size..self.strings.len().min((run + 1) * self.size)
    }

    fn side(&self, job: Job<'_>, run: usize) -> Result<Cow<'_, Side>> {
        match self.sides.get(run) {
            Some(side) => Ok(Cow::Borrowed(side)),
            None => {
                let strings = &self.strings[self.range(run)];
                Side::new(job.task, job.plan, strings, self.with_own).map(Cow::Owned)
            }
        }
    }

    fn progress(&self, plan: &Plan, range: Range<usize>) -> u64 {
        self.strings[range].iter().map(|s| progress(plan, s)).sum()
    }
}

/// A task with its plan.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    task: Task<'a>,
    plan: &'a Plan,
}

impl<'a> Job<'a> {
    /// A job on a matrix of this many entries.
    pub(super) fn new(task: Task<'a>, plan: &'a Plan, entries: f64) -> Self {
        let run = task
            .run
            .simd(plan.simd)
            .for_work(entries * plan.nanoseconds);
        let task = task.with_run(run);
        Self { task, plan }
    }

    pub(super) fn algorithm(self) -> Algorithm {
        self.plan.algorithm
    }

    /// How many of `strings` strings may be held in prepared form.
    fn room(self, strings: usize) -> usize {
        let Some(basis) = &self.plan.basis else {
            return strings;
        };
        let each = basis.bytes(self.task);
        let needed = each * strings as f64;
        match affordable(needed.min(KEPT_BYTES)) {
            room if room < needed => (room / each) as usize,
            _ => strings,
        }
    }

    /// Whether all `strings` may be held in runs of `size`, in each of which equal ones merge.
    fn holds(self, strings: &[&[u32]], size: usize) -> bool {
        let fits = |count| self.room(count) >= count;
        fits(strings.len()) || fits(strings.chunks(size).map(|run| distinct(run).len()).sum())
    }

    /// The size of run for `strings` that meet the other side only once.
    fn passing(self, strings: &[&[u32]]) -> usize {
        let Some(basis) = &self.plan.basis else {
            return usize::MAX;
        };
        let size = PASSING_STRINGS.max((PASSING_BYTES / basis.bytes(self.task)) as usize);
        // Equal strings are merged only within a run.
        match strings.len() > size && 2 * distinct(strings).len() > strings.len() {
            true => size,
            false => usize::MAX,
        }
    }

    /// Fills a matrix of zeros for each output.
    pub(super) fn whole(
        self,
        rows: &[&[u32]],
        columns: Option<&[&[u32]]>,
        outputs: &mut [Array2<f64>],
    ) -> Result<()> {
        let columns = match columns {
            None => return self.symmetric(rows, outputs),
            Some(columns) if rows.len() < columns.len() && self.holds(rows, usize::MAX) => {
                self.blocks(columns, self.passing(columns))
            }
            Some(columns) => self.blocks(columns, usize::MAX).kept(self)?,
        };
        self.against(rows, &columns, outputs)
    }

    fn blocks<'s>(self, strings: &'s [&'s [u32]], size: usize) -> Blocks<'s> {
        Blocks::new(self, strings, size, self.task.kernel.is_normalized())
    }

    fn announce(self, rows: &Blocks<'_>, columns: &Blocks<'_>) {
        let [rows, columns] = [rows, columns].map(|b| b.progress(self.plan, 0..b.strings.len()));
        self.task.run.add_work(rows.saturating_mul(columns));
    }

    /// Fills one block of each of `outputs`. Without `columns`, the block is symmetric.
    fn fill(
        self,
        (rows, columns): (&Side, Option<&Side>),
        outputs: &mut [Array2<f64>],
        [down, across]: [Range<usize>; 2],
    ) -> Result<()> {
        let views = outputs
            .iter_mut()
            .map(|m| block(m.view_mut(), &down, &across));
        if let Some(few) =
            columns.filter(|side| side.strings.len() < FEW_COLUMNS.min(rows.strings.len()))
        {
            let meeting = Meeting {
                rows: few,
                columns: rows,
                is_symmetric: false,
            };
            return meeting.fill(
                self.task,
                &mut views.map(ArrayViewMut2::reversed_axes).collect::<Vec<_>>(),
            );
        }
        let meeting = Meeting {
            rows,
            columns: columns.unwrap_or(rows),
            is_symmetric: columns.is_none(),
        };
        meeting.fill(self.task, &mut views.collect::<Vec<_>>())
    }

    /// Fills a matrix of `rows` against `columns` for each output.
    pub(super) fn against(
        self,
        rows: &[&[u32]],
        columns: &Blocks<'_>,
        outputs: &mut [Array2<f64>],
    ) -> Result<()> {
        let rows = match columns.sides.is_empty() {
            true => self.blocks(rows, usize::MAX),
            false => self.blocks(rows, self.passing(rows)),
        };
        self.announce(&rows, columns);
        for i in 0..rows.len() {
            let side = rows.side(self, i)?;
            for j in 0..columns.len() {
                let other = columns.side(self, j)?;
                self.fill(
                    (&side, Some(&other)),
                    outputs,
                    [rows.range(i), columns.range(j)],
                )?;
            }
        }
        Ok(())
    }

    fn symmetric(self, strings: &[&[u32]], outputs: &mut [Array2<f64>]) -> Result<()> {
        let blocks = Blocks::new(self, strings, usize::MAX, true).kept(self)?;
        self.announce(&blocks, &blocks);
        for i in 0..blocks.len() {
            let (side, down) = (blocks.side(self, i)?, blocks.range(i));
            self.fill((&side, None), outputs, [down.clone(), down.clone()])?;
            for j in i + 1..blocks.len() {
                let (other, across) = (blocks.side(self, j)?, blocks.range(j));
                self.fill(
                    (&side, Some(&other)),
                    outputs,
                    [down.clone(), across.clone()],
                )?;
                for matrix in &mut *outputs {
                    let (top, bottom) = matrix.view_mut().split_at(Axis(0), across.start);
                    let lower = block(bottom, &(0..across.len()), &down);
                    transpose(block(top, &down, &across).view(), lower);
                }
                let shares = [down.clone(), across].map(|run| blocks.progress(self.plan, run));
                self.task.run.advance(shares[0].saturating_mul(shares[1]))?;
            }
        }
        Ok(())
    }

    /// Hands the matrix of values to `sink`, at most a `stripe` of whole rows at a time.
    pub(super) fn stream<E: From<Error>>(
        self,
        rows: &[&[u32]],
        columns: Option<&[&[u32]]>,
        stripe: &mut [Array2<f64>],
        sink: &mut dyn FnMut(ArrayView2<'_, f64>) -> Result<(), E>,
    ) -> Result<(), E> {
        let height = stripe[0].nrows();
        let (own, others);
        let (rows, across) = match columns {
            Some(columns) => {
                own = self.blocks(rows, height);
                others = self.blocks(columns, usize::MAX).kept(self)?;
                (&own, &others)
            }
            None => {
                own = Blocks::new(self, rows, height, true).kept(self)?;
                (&own, &own)
            }
        };
        self.announce(rows, across);
        for i in 0..rows.len() {
            let (side, down) = (rows.side(self, i)?, 0..rows.range(i).len());
            for j in 0..across.len() {
                let place = [down.clone(), across.range(j)];
                if columns.is_none() && j == i {
                    self.fill((&side, None), stripe, place)?;
                } else if columns.is_none() && j < i {
                    let (other, height) = (across.side(self, j)?, place[1].len());
                    let mut upper = zeros(self.task, (height, down.len()))?;
                    self.fill((&other, Some(&side)), &mut upper, [0..height, down.clone()])?;
                    transpose(
                        upper[0].view(),
                        block(stripe[0].view_mut(), &place[0], &place[1]),
                    );
                } else {
                    self.fill((&side, Some(&*across.side(self, j)?)), stripe, place)?;
                }
            }
            sink(stripe[0].slice_axis(Axis(0), down.into()))?;
        }
        Ok(())
    }
}

fn block<'a>(
    matrix: ArrayViewMut2<'a, f64>,
    down: &Range<usize>,
    across: &Range<usize>,
) -> ArrayViewMut2<'a, f64> {
    let rows = matrix.slice_axis_move(Axis(0), down.clone().into());
    rows.slice_axis_move(Axis(1), across.clone().into())
}

/// Copies the transpose, a few rows at a time so that their cache lines are reused.
fn transpose(from: ArrayView2<'_, f64>, mut to: ArrayViewMut2<'_, f64>) {
    let bands = from.axis_chunks_iter(Axis(0), 32);
    for (from, mut to) in bands.zip(to.axis_chunks_iter_mut(Axis(1), 32)) {
        to.assign(&from.t());
    }
}

/// A matrix for each output, unless they are too large to hold.
pub(super) fn zeros(task: Task<'_>, (rows, columns): (usize, usize)) -> Result<Vec<Array2<f64>>> {
    let numbers = rows as f64 * columns as f64 * task.outputs() as f64;
    check_result(
        "the matrix",
        numbers,
        "compute it in blocks, as writing it to a file does",
    )?;
    Ok((0..task.outputs())
        .map(|_| Array2::zeros((rows, columns)))
        .collect())
}

#[cfg(test)]
mod tests {
    use seq_batch::{Corpus, Run};

    use super::*;
    use crate::Kernel;
    use crate::gram::slices;

    #[test]
    fn copies_and_strings_too_short_to_count_take_no_room() {
        let kernel = Kernel::builder().length(8).algorithm(Algorithm::Features);
        let kernel = kernel.build().unwrap();
        let task = Task::value(&kernel, Run::new());
        let digits = |number: u32, count| (0..count).map(|at| number >> (2 * at) & 3).collect();
        // Either half would take 2 GiB of features.
        let copies = (0..4_000).map(|number| digits(228 + number % 10, 12));
        let short = (0..4_000).map(|number| digits(number, 7));
        let strings: Vec<Vec<u32>> = copies.chain(short).collect();
        let strings: Corpus = strings.into_iter().collect();
        let strings = slices(task, &strings);
        let plan = Plan::new(task, 4, &strings, None).unwrap();
        let job = Job::new(task, &plan, 1.0);
        let blocks = job.blocks(&strings, usize::MAX).kept(job).unwrap();
        assert_eq!(blocks.sides.len(), 1);
        assert_eq!(blocks.sides[0].strings.len(), 11);
    }
}
