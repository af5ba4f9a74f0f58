//! Shares the meeting of two sides among threads, and puts the results in the caller's order.
//!
//! The distinct rows are cut into stripes, and each stripe into tiles. A finished stripe is copied
//! to every row that it stands for. A symmetric matrix then gets its other half by mirroring.

use std::ops::Range;

use ndarray::{Array3, ArrayViewMut1, ArrayViewMut2, Axis, Zip};
use seq_batch::Aligned;

use super::side::{Prepared, diagonal};
use super::tile::{ALIGNMENT, Meeting, SPAN, Tile, planes};
use crate::error::Result;
use crate::limits::threads_within;
use crate::task::Task;

/// What a thread's stripe may take, unless it is as short as can be.
const STRIPE_BYTES: usize = 32 << 20;
/// Rows and columns of the squares in which a matrix is mirrored.
const MIRROR: usize = 64;

/// One of the caller's rows in one output.
struct Target<'a> {
    output: usize,
    rank: usize,
    cells: ArrayViewMut1<'a, f64>,
}

impl Meeting<'_> {
    /// Fills a matrix for each output, and reports as progress the product of the sides' shares.
    pub(super) fn fill(self, task: Task<'_>, outputs: &mut [ArrayViewMut2<'_, f64>]) -> Result<()> {
        let (rows, columns) = (self.rows.strings.len(), self.columns.strings.len());
        if rows == 0 || columns == 0 {
            return Ok(());
        }
        let row_bytes = size_of::<f64>() * task.outputs() * columns;
        let height = self.stripe_height(task, (STRIPE_BYTES / row_bytes).max(1));
        let bytes = (row_bytes * height.min(rows)) as f64 + Tile::bytes(task, height);
        let task = task.with_run(threads_within(task, task.kernel.algorithm(), 0.0, bytes)?);
        let mut stripes: Vec<Vec<Target<'_>>> = Vec::new();
        stripes.resize_with(rows.div_ceil(height), Vec::new);
        let varies = |(output, _): &(usize, _)| task.varies(*output);
        let mut outputs: Vec<_> = outputs.iter_mut().enumerate().filter(varies).collect();
        for &mut (output, ref mut matrix) in &mut outputs {
            for (cells, &rank) in matrix.outer_iter_mut().zip(&self.rows.ranks) {
                stripes[rank / height].push(Target {
                    output,
                    rank,
                    cells,
                });
            }
        }
        let scratch = || Array3::zeros((task.outputs(), height.min(rows), columns));
        let stripes = stripes.into_iter().enumerate();
        task.run
            .map_with(stripes, scratch, |values, (stripe, targets)| {
                let ranks = stripe * height..rows.min((stripe + 1) * height);
                self.compute(task, ranks.clone(), values)?;
                for mut target in targets {
                    let values = values.index_axis(Axis(0), target.output);
                    let values = values.row(target.rank - ranks.start);
                    let values = values.to_slice().unwrap_or_default();
                    Zip::from(&mut target.cells)
                        .and(&self.columns.ranks)
                        .for_each(|cell, &at| *cell = values[at]);
                    task.run.check()?;
                }
                Ok::<_, crate::Error>(())
            })?;
        for (_, matrix) in outputs.iter_mut().filter(|_| self.is_symmetric) {
            mirror(task, matrix.view_mut(), &self.rows.ranks)?;
        }
        Ok(())
    }

    /// Tall stripes share the cost of reading the columns; short ones share work more evenly.
    fn stripe_height(self, task: Task<'_>, tallest: usize) -> usize {
        let threads = task.run.thread_count();
        let stripes = if threads == 1 { 1 } else { 6 * threads };
        let even = self.rows.strings.len().div_ceil(stripes).min(tallest);
        let most = (128 / planes(task)).max(16);
        match self.rows.prepared {
            Prepared::Pairwise => 1,
            Prepared::Panels(_) => even.min(2 * most).next_multiple_of(ALIGNMENT),
            Prepared::Indexes(_) => even.min(most),
            Prepared::Trie => even.min(2 * most),
            Prepared::Lanes => even.div_ceil(threads).min(32),
        }
    }

    /// Finds the wanted values of one stripe, by output, row and column.
    fn compute(self, task: Task<'_>, ranks: Range<usize>, values: &mut Array3<f64>) -> Result<()> {
        let first = if self.is_symmetric { ranks.start } else { 0 };
        let spans = values.axis_chunks_iter_mut(Axis(2), SPAN).enumerate();
        let spans = spans.skip(first / SPAN);
        task.run
            .map_with(spans, Aligned::default, |buffer, (span, values)| {
                let left = (span * SPAN).max(first - first % ALIGNMENT);
                let columns = left..span * SPAN + values.dim().2;
                let tile = Tile::new(task, self, [ranks.clone(), columns.clone()], buffer);
                tile.compute(task, values.split_at(Axis(2), left - span * SPAN).1)?;
                Ok::<_, crate::Error>(task.run.advance(self.progress(&ranks, columns))?)
            })?;
        for rank in ranks.clone().filter(|_| self.is_symmetric) {
            for (output, value) in diagonal(task, self.rows.own(task, rank))?
                .into_iter()
                .enumerate()
            {
                values[[output, rank - ranks.start, rank]] = value;
            }
        }
        Ok(())
    }

    /// A tile's share of progress, with that of its mirror image.
    fn progress(self, rows: &Range<usize>, columns: Range<usize>) -> u64 {
        let shares = &self.columns.progress;
        let from =
            |first: usize| shares[columns.end] - shares[first.clamp(columns.start, columns.end)];
        let across = match self.is_symmetric {
            true => from(rows.start) + from(rows.end),
            false => from(0),
        };
        across.saturating_mul(self.rows.progress[rows.end] - self.rows.progress[rows.start])
    }
}

/// Copies each value from the row of lower rank, where it was computed, across the diagonal.
fn mirror(task: Task<'_>, mut matrix: ArrayViewMut2<'_, f64>, ranks: &[usize]) -> Result<()> {
    let mut arms = Vec::new();
    for first in (0..ranks.len()).step_by(MIRROR) {
        let size = MIRROR.min(ranks.len() - first);
        let (top, bottom) = matrix.split_at(Axis(0), size);
        let (below, rest) = bottom.split_at(Axis(1), size);
        arms.push((first, top, below));
        matrix = rest;
    }
    task.run.map(arms, |(first, top, mut below)| {
        let size = top.nrows();
        let (own, others) = ranks[first..].split_at(size);
        let (mut corner, mut beside) = top.split_at(Axis(1), size);
        for i in 0..size {
            for j in (0..size).filter(|&j| own[j] < own[i]) {
                corner[[i, j]] = corner[[j, i]];
            }
        }
        let squares = (beside.axis_chunks_iter_mut(Axis(1), MIRROR))
            .zip(below.axis_chunks_iter_mut(Axis(0), MIRROR));
        for ((mut upper, mut lower), others) in squares.zip(others.chunks(MIRROR)) {
            for ((mut row, mut column), rank) in upper
                .outer_iter_mut()
                .zip(lower.axis_iter_mut(Axis(1)))
                .zip(own)
            {
                Zip::from(&mut row)
                    .and(&mut column)
                    .and(others)
                    .for_each(|a, b, other| {
                        let value = std::hint::select_unpredictable(rank <= other, *a, *b);
                        (*a, *b) = (value, value);
                    });
            }
        }
        Ok::<_, crate::Error>(())
    })?;
    Ok(())
}
