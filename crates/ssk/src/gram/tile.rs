//! A rectangle of a matrix: the unit of work of every algorithm.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{ArrayViewMut3, Axis};
use seq_batch::Aligned;

use super::side::{Prepared, Side};
use crate::blend::{Order, cosine_slope, finish};
use crate::dp::Dp;
use crate::error::{Error, Result};
use crate::pair::Pair;
use crate::scale::ORIGIN;
use crate::task::Task;
use crate::wide::Wide;
use crate::{features, sparse_dp, trie};

/// Tiles end at multiples of this many columns.
pub(crate) const SPAN: usize = 480;
/// Tiles start at multiples of this many columns, and of rows if they use features.
pub(super) const ALIGNMENT: usize = 8;
/// Columns beyond a tile's own that an algorithm may write to.
const MARGIN: usize = 24;

/// Two sides that meet. If they are one, only the pairs above the diagonal are computed.
#[derive(Clone, Copy)]
pub(super) struct Meeting<'a> {
    pub(super) rows: &'a Side,
    pub(super) columns: &'a Side,
    pub(super) is_symmetric: bool,
}

/// Some rows and columns, by rank, with planes of scaled sums.
///
/// The first plane blends the lengths: their sums or, with gradients, their slopes. Gradients also
/// need a plane for the sum of each length.
pub(crate) struct Tile<'a> {
    pub(crate) rows: Range<usize>,
    pub(crate) columns: Range<usize>,
    meeting: Meeting<'a>,
    /// For each of the task's wanted sums, its plane and its factor there.
    places: Vec<(usize, f64)>,
    sums: &'a mut [f64],
    stride: usize,
    plane_len: usize,
}

pub(super) fn planes(task: Task<'_>) -> usize {
    1 + (task.parts() - 1) * task.kernel.weights().len()
}

impl<'a> Tile<'a> {
    /// The most memory for this many rows.
    pub(super) fn bytes(task: Task<'_>, rows: usize) -> f64 {
        (8 * planes(task) * rows.next_multiple_of(ALIGNMENT) * (SPAN + MARGIN)) as f64
    }

    pub(super) fn new(
        task: Task<'_>,
        meeting: Meeting<'a>,
        [rows, columns]: [Range<usize>; 2],
        buffer: &'a mut Aligned<f64>,
    ) -> Self {
        let stride = columns.len().next_multiple_of(ALIGNMENT) + MARGIN;
        let plane_len = rows.len().next_multiple_of(ALIGNMENT) * stride;
        buffer.reuse(plane_len * planes(task));
        let (blend, is_gradient) = (&task.kernel.blend, task.order == Order::Gradient);
        let places = blend.terms(Order::Value).iter().flat_map(|term| {
            let alone = is_gradient.then_some((1 + term.channel, 1.0));
            alone.into_iter().chain([(0, blend.coefficient(term))])
        });
        buffer.fill(0.0);
        Self {
            rows,
            columns,
            meeting,
            places: places.collect(),
            sums: buffer,
            stride,
            plane_len,
        }
    }

    #[inline(always)]
    pub(crate) fn row(&self, rank: usize) -> &'a [u32] {
        &self.meeting.rows.strings[rank]
    }

    #[inline(always)]
    pub(crate) fn column(&self, rank: usize) -> &'a [u32] {
        &self.meeting.columns.strings[rank]
    }

    /// The first column of the matrix that is wanted in a row.
    #[inline(always)]
    pub(crate) fn first_column(&self, row: usize) -> usize {
        if self.meeting.is_symmetric {
            row + 1
        } else {
            0
        }
    }

    /// The cells to which the task's `wanted`-th sum is added, and the factor that it takes.
    #[inline(always)]
    pub(crate) fn target(
        &mut self,
        wanted: usize,
        row: usize,
        columns: Range<usize>,
    ) -> (&mut [f64], f64) {
        let (plane, factor) = self.places[wanted];
        (self.run_mut(plane, row, columns), factor)
    }

    /// Adds the `wanted`-th sum of some pairs in a row.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        wanted: usize,
        row: usize,
        columns: Range<usize>,
        sums: impl IntoIterator<Item = f64>,
    ) {
        let (cells, factor) = self.target(wanted, row, columns);
        (cells.iter_mut().zip(sums)).for_each(|(cell, sum)| *cell += factor * sum);
    }

    #[inline(always)]
    fn run_mut(&mut self, plane: usize, row: usize, columns: Range<usize>) -> &mut [f64] {
        let start = plane * self.plane_len + (row - self.rows.start) * self.stride;
        &mut self.sums[start + columns.start - self.columns.start..][..columns.len()]
    }

    /// Replaces the sums of one pair.
    pub(crate) fn set(&mut self, task: Task<'_>, row: usize, column: usize, sums: &[Wide]) {
        for plane in 0..planes(task) {
            self.run_mut(plane, row, column..column + 1)[0] = 0.0;
        }
        for (wanted, sum) in task.wanted_sums().enumerate() {
            self.add(
                wanted,
                row,
                column..column + 1,
                [sums[sum].shifted(ORIGIN).to_f64()],
            );
        }
    }

    /// Writes the final outputs of the wanted pairs, by output, row and column of the tile.
    pub(super) fn compute(mut self, task: Task<'_>, outputs: ArrayViewMut3<'_, f64>) -> Result<()> {
        match (&self.meeting.rows.prepared, &self.meeting.columns.prepared) {
            (Prepared::Lanes, Prepared::Lanes) => Dp::new(task).fill(&mut self)?,
            (Prepared::Panels(rows), Prepared::Panels(columns)) => {
                features::fill(task, [rows, columns], &mut self)?;
            }
            (Prepared::Indexes(_), Prepared::Indexes(columns)) => {
                sparse_dp::fill(task, columns, &mut self)?;
            }
            (Prepared::Trie, Prepared::Trie) => trie::joint::fill(task, &mut self)?,
            _ => return self.pair_by_pair(task, outputs),
        }
        dispatch!(task.run.simd_level().level(), _ => self.blend(task, outputs))
    }

    fn wanted(&self, row: usize) -> Range<usize> {
        self.first_column(row)
            .clamp(self.columns.start, self.columns.end)..self.columns.end
    }

    fn pair_by_pair(&self, task: Task<'_>, mut outputs: ArrayViewMut3<'_, f64>) -> Result<()> {
        let Meeting { rows, columns, .. } = self.meeting;
        for row in self.rows.clone() {
            for column in self.wanted(row) {
                task.run.check()?;
                let pair = Pair::new(self.row(row), self.column(column)).0;
                let raw = task.raw(&pair.sums(task, false)?);
                let own = (task.kernel.is_normalized())
                    .then(|| [rows.own(task, row), columns.own(task, column)]);
                for (output, value) in finish(task, &raw, own)?.into_iter().enumerate() {
                    outputs[[output, row - self.rows.start, column - self.columns.start]] = value;
                }
            }
        }
        Ok(())
    }

    /// [`crate::blend::finish`] for whole rows of sums, in plain `f64`.
    #[inline(always)]
    fn blend(mut self, task: Task<'_>, mut outputs: ArrayViewMut3<'_, f64>) -> Result<()> {
        let blend = &task.kernel.blend;
        let Meeting { rows, columns, .. } = self.meeting;
        let (top, left) = (self.rows.start, self.columns.start);
        let terms = blend
            .terms(task.order)
            .chunk_by(|a, b| a.output == b.output);
        // For each output, its planes with their coefficients.
        let recipes: Vec<(usize, Vec<(usize, f64)>)> = terms
            .filter(|terms| task.varies(terms[0].output))
            .map(|terms| {
                let apart = terms.iter().map(|t| (1 + t.channel, blend.coefficient(t)));
                let is_blended = terms[0].part + 1 == task.parts();
                (
                    terms[0].output,
                    if is_blended {
                        vec![(0, 1.0)]
                    } else {
                        apart.collect()
                    },
                )
            })
            .collect();
        let (mut cosines, mut blended) = (Vec::new(), Vec::new());
        for row in self.rows.clone() {
            let wanted = self.wanted(row);
            for &(output, ref recipe) in &recipes {
                let (sums, coefficient) = match recipe[..] {
                    [(plane, coefficient)] => {
                        (&*self.run_mut(plane, row, wanted.clone()), coefficient)
                    }
                    _ => {
                        blended.clear();
                        blended.resize(wanted.len(), 0.0);
                        for &(plane, coefficient) in recipe {
                            let sums = self.run_mut(plane, row, wanted.clone());
                            (blended.iter_mut().zip(sums))
                                .for_each(|(total, sum)| *total += coefficient * *sum);
                        }
                        (&blended[..], 1.0)
                    }
                };
                let matrix = outputs.index_axis_mut(Axis(0), output);
                let cells = matrix.index_axis_move(Axis(0), row - top);
                let cells = &mut cells.into_slice().unwrap_or_default()[wanted.start - left..];
                let raw = sums.iter().map(|sum| coefficient * sum);
                if !task.kernel.is_normalized() {
                    let [first, second] = blend.unit();
                    (cells.iter_mut().zip(raw))
                        .for_each(|(cell, raw)| *cell = raw * first * second);
                    if (cells.iter()).fold(false, |any, cell| any | cell.is_infinite()) {
                        return Err(Error::Overflow);
                    }
                    continue;
                }
                let norms = |output: usize| {
                    (
                        rows.norms[output][row],
                        &columns.norms[output][wanted.clone()],
                    )
                };
                let (own, others) = norms(0);
                let scaled = raw.zip(others).map(|(raw, other)| raw * (own * other));
                if output == 0 {
                    (cells.iter_mut().zip(scaled))
                        .for_each(|(cell, scaled)| *cell = scaled.min(1.0));
                    if recipes.len() > 1 {
                        cells[..].clone_into(&mut cosines);
                    }
                    continue;
                }
                let (own, others) = norms(output);
                for (((cell, scaled), &cosine), &other) in
                    cells.iter_mut().zip(scaled).zip(&cosines).zip(others)
                {
                    *cell = cosine_slope(scaled, cosine, [own, other]);
                }
            }
        }
        Ok(())
    }
}
