//! The sweep of the dynamic programme, with one table in each lane of a vector.
//!
//! Rows go by in blocks and columns in strips, so that a strip's state stays in the first-level
//! cache. Levels go in groups that fit the registers.

use fearless_simd::{dispatch, prelude::*};
use seq_batch::{Aligned, Cancelled};

use super::strip::{Constants, ROWS, Registers, Strip};
use crate::blend::Order;
use crate::limits::Pace;
use crate::scale::Scale;
use crate::task::Task;

/// The symbols past the end of a string of rows and of columns. Each equals nothing on the other side.
pub(super) const PADDING: [i64; 2] = [-1, -2];

/// The most rows in a block, and how often negligible values are dropped.
pub(super) const BLOCK: usize = 32;
/// What a strip's state may take of the first-level cache.
const STRIP_BYTES: usize = 24 << 10;

/// The symbols of the rows.
#[derive(Clone, Copy)]
pub(super) enum Rows<'a> {
    /// One string for all lanes.
    Shared(&'a [u32]),
    /// A vector of symbols for each row.
    Packed(&'a [i64]),
}

/// The tables of one sweep.
pub(super) struct Grid<'a> {
    pub(super) rows: Rows<'a>,
    /// A vector of symbols for each column.
    pub(super) columns: &'a [i64],
    /// If set, the lanes are one table: each continues, a block of this many rows later, the rows
    /// that the lane before it has finished.
    pub(super) stagger: Option<usize>,
    pub(super) scale: &'a Scale,
}

/// Sweeps grids, and keeps its buffers from one to the next.
pub(super) struct Sweeper<'a> {
    task: Task<'a>,
    pace: Pace<'a>,
    buffer: Aligned<f64>,
    passes: usize,
    groups: Vec<Group>,
}

impl<'a> Sweeper<'a> {
    pub(super) fn new(task: Task<'a>) -> Self {
        Self {
            task,
            pace: Pace::new(task.run),
            buffer: Aligned::default(),
            passes: registers(task).passes(task.levels()),
            groups: Vec::new(),
        }
    }

    /// The scaled sums: a vector for each part of each level.
    pub(super) fn sweep(&mut self, grid: &Grid<'_>) -> Result<&[f64], Cancelled> {
        let level = self.task.run.simd_level().level();
        let len = match (self.task.order, registers(self.task).every) {
            (Order::Value, false) => dispatch!(level, s => self.sweep_with::<_, 1, false>(s, grid)),
            (Order::Value, true) => dispatch!(level, s => self.sweep_with::<_, 1, true>(s, grid)),
            (_, false) => dispatch!(level, s => self.sweep_with::<_, 2, false>(s, grid)),
            (_, true) => dispatch!(level, s => self.sweep_with::<_, 2, true>(s, grid)),
        }?;
        Ok(&self.buffer[..len])
    }

    /// Leaves the sums at the start of the buffer, and returns how many there are.
    #[inline(always)]
    fn sweep_with<S: Simd, const N: usize, const EVERY: bool>(
        &mut self,
        simd: S,
        grid: &Grid<'_>,
    ) -> Result<usize, Cancelled> {
        let lanes = S::f64s::LEN;
        let jet = N * lanes;
        let levels = self.task.levels();
        self.groups.clear();
        self.groups.extend(split(levels, self.passes, grid.scale));
        // The last level is only summed, so it keeps no state.
        let kept = levels - 1;
        let columns = grid.columns.len() / lanes;
        let rows = match grid.rows {
            Rows::Shared(symbols) => symbols.len(),
            Rows::Packed(symbols) => symbols.len() / lanes,
        };
        let width = (STRIP_BYTES / (8 * jet * levels)).clamp(32, 64);
        let height = grid.stagger.unwrap_or(BLOCK);

        let edge_len = height.min(rows.next_multiple_of(ROWS)) * kept * jet;
        let state_len = (2 * levels + columns * kept) * jet + edge_len;
        self.buffer.reuse(state_len + width * ROWS * jet);
        let (state, carried) = self.buffer.split_at_mut(state_len);
        state.fill(0.0);
        let (sums, state) = state.split_at_mut(levels * jet);
        let (block_sums, state) = state.split_at_mut(levels * jet);
        let (edges, stored) = state.split_at_mut(edge_len);

        // A vector that is kept in memory aligns the frame, and so the slots of spilled registers.
        std::hint::black_box(&S::f64s::splat(simd, 0.0));
        let constants = Constants::<S> {
            gap: S::f64s::splat(simd, self.task.gap()),
            unit: S::f64s::splat(simd, grid.scale.unit()),
            negligible: S::f64s::splat(simd, grid.scale.negligible(levels)),
        };
        for top in (0..rows).step_by(height) {
            let bottom = rows.min(top + height);
            for left in (0..columns).step_by(width) {
                let width = width.min(columns - left);
                let symbols = &grid.columns[left * lanes..][..width * lanes];
                let stored = &mut stored[left * kept * jet..][..width * kept * jet];
                // Groups hand on the matches of only a few rows at a time.
                let step = if self.passes == 1 { height } else { ROWS };
                for row in (top..bottom).step_by(step) {
                    for &Group {
                        first,
                        size,
                        factor,
                    } in &self.groups
                    {
                        // No occurrence of a length ends before that many symbols have gone by.
                        let skipped = match grid.stagger {
                            None => first.saturating_sub(left),
                            Some(_) => 0,
                        };
                        if row + ROWS <= first || skipped >= width {
                            break;
                        }
                        if factor != 1.0 {
                            carried.iter_mut().for_each(|value| *value *= factor);
                        }
                        let own = size.min(kept - first);
                        let strip = Strip {
                            string: grid.rows,
                            rows: row..bottom.next_multiple_of(ROWS).min(row + step),
                            symbols: &symbols[skipped * lanes..],
                            stored: &mut stored[(first * width + skipped * own) * jet..],
                            edge: &mut edges[((row - top) * kept + first * ROWS) * jet..],
                            sums: &mut block_sums[first * jet..],
                            carried: &mut carried[skipped * ROWS * jet..],
                        };
                        match (first == 0, own < size) {
                            (true, true) => {
                                strip.advance::<S, N, EVERY, true, true>(simd, size, &constants)
                            }
                            (true, false) => {
                                strip.advance::<S, N, EVERY, true, false>(simd, size, &constants)
                            }
                            (false, true) => {
                                strip.advance::<S, N, EVERY, false, true>(simd, size, &constants)
                            }
                            (false, false) => {
                                strip.advance::<S, N, EVERY, false, false>(simd, size, &constants)
                            }
                        }
                    }
                }
                if bottom / BLOCK != top / BLOCK {
                    for values in stored.chunks_exact_mut(lanes) {
                        let kept = constants.flush(S::f64s::from_slice(simd, values));
                        kept.store_slice(values);
                    }
                }
                self.pace.step(height * width * levels)?;
            }
            // Summing by blocks keeps rounding errors from growing with the area of the table.
            for (sum, block_sum) in sums.iter_mut().zip(&mut *block_sums) {
                *sum += std::mem::take(block_sum);
            }
            if grid.stagger.is_some() {
                for edge in edges.chunks_exact_mut(lanes) {
                    let passed_on = S::f64s::from_slice(simd, edge).shift_elements_right::<1>(0.0);
                    passed_on.store_slice(edge);
                }
            } else if bottom < rows {
                edges.fill(0.0);
            }
        }
        for &Group { first, size, .. } in &self.groups {
            for level in first + 1..first + size {
                let factor = grid.scale.factor(first, level);
                (sums[level * jet..][..jet].iter_mut()).for_each(|sum| *sum *= factor);
            }
        }
        Ok(levels * jet)
    }
}

impl Rows<'_> {
    #[inline(always)]
    pub(super) fn symbols<S: Simd>(self, simd: S, row: usize) -> S::i64s {
        let lanes = S::f64s::LEN;
        match self {
            Rows::Shared(ids) if row < ids.len() => S::i64s::splat(simd, i64::from(ids[row])),
            Rows::Packed(symbols) if row * lanes < symbols.len() => {
                S::i64s::from_slice(simd, &symbols[row * lanes..][..lanes])
            }
            _ => S::i64s::splat(simd, PADDING[0]),
        }
    }
}

/// Levels that go through a row in one pass, at the scale of the first.
struct Group {
    first: usize,
    size: usize,
    /// From the scale of the group below.
    factor: f64,
}

/// Splits levels evenly into `count` groups.
#[inline(always)]
fn split(levels: usize, count: usize, scale: &Scale) -> impl Iterator<Item = Group> {
    let start = move |group: usize| group * levels / count;
    (0..count).map(move |group| Group {
        first: start(group),
        size: start(group + 1) - start(group),
        factor: scale.factor(start(group.saturating_sub(1)), start(group)),
    })
}

pub(super) fn registers(task: Task<'_>) -> Registers {
    Registers {
        lanes: task.run.simd_level().lanes::<f64>(),
        parts: task.parts(),
        every: task.kernel.weights().len() > 1,
    }
}
