//! The vector loops that sweep sources across groups of targets.

use fearless_simd::{Simd, SimdBase, SimdInt, dispatch};
use seq_batch::SimdLevel;

use super::masks::{Masks, Shape};
use super::myers::{Column, Deltas, Horizontal, step};
use crate::Error;
use crate::batch::{Group, Tile};

/// One step waits for the last, so this many independent sweeps are interleaved.
pub(super) const JOBS: usize = 4;

/// The columns between two checks for cancelling.
const STRETCH: usize = 1 << 14;

/// One source against one group.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub source: usize,
    pub length: usize,
    pub group: &'a Group,
    pub shortest: usize,
    pub shape: Shape,
    pub masks: &'a Masks,
}

/// Up to [`JOBS`] jobs of one shape, in lanes of 64 bits.
pub(super) struct Sweep<'a> {
    pub jobs: &'a [Job<'a>],
    /// The place of each column's mask.
    pub columns: [&'a [u32]; JOBS],
    pub masks: [&'a [u8]; JOBS],
    /// The least and greatest row minus column in the band.
    pub diagonals: (isize, isize),
    /// The sweep may stop once it is clear that every count is past this.
    pub cutoff: usize,
}

/// The same number of columns for every job, and the masks that they refer to.
struct Stretch<'a> {
    count: usize,
    columns: [&'a [u32]; JOBS],
    masks: [&'a [u8]; JOBS],
}

/// A vector of unsigned lanes.
pub(super) trait Bits<S: Simd>: SimdInt<S, Element: Into<u64>, ByteVector = S::u8s> {
    #[inline(always)]
    fn load(simd: S, bytes: &[u8], index: usize) -> Self {
        Self::from_bytes(S::u8s::from_slice(
            simd,
            &bytes[index * S::u8s::LEN..][..S::u8s::LEN],
        ))
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8], index: usize) {
        self.to_bytes()
            .store_slice(&mut bytes[index * S::u8s::LEN..][..S::u8s::LEN]);
    }
}

impl<S: Simd, V: SimdInt<S, Element: Into<u64>, ByteVector = S::u8s>> Bits<S> for V {}

impl<'a> Sweep<'a> {
    /// The first column after `column` at which it is worth asking if the jobs are hopeless.
    #[inline(always)]
    fn next_look(&self, column: usize) -> usize {
        let soonest = self.cutoff.saturating_mul(4).max(32).max(column + 1);
        soonest.checked_next_power_of_two().unwrap_or(usize::MAX)
    }

    /// Writes the counts of the jobs that end after `done` columns, and returns the next columns to
    /// sweep. `deltas` reads one of a job's `blocks`.
    #[inline(always)]
    fn resume<S: Simd>(
        &self,
        simd: S,
        (done, blocks): (usize, usize),
        deltas: impl Fn(usize, usize) -> Deltas<S::u64s>,
        tile: &mut Tile<'_, u32>,
    ) -> Option<Stretch<'a>> {
        for (slot, job) in (0..JOBS).zip(self.jobs) {
            if job.length == done {
                let mut sum = S::u64s::splat(simd, 0);
                for block in 0..blocks {
                    sum += rise(
                        deltas(slot, block),
                        S::u64s::load(simd, job.masks.occupied(), block),
                    );
                }
                report(
                    job.length,
                    job.shape,
                    sum,
                    tile.cells(job.source, job.group),
                );
            }
        }
        if self.abandon(simd, done, deltas, tile) {
            return None;
        }
        self.stretch(done)
    }

    /// Gives up on the jobs that are still running after `done` columns, if all are past the
    /// cutoff. `deltas` reads a job's block.
    ///
    /// A path within the cutoff stays within as many rows of the main diagonal, so the cell on
    /// that diagonal would be at most twice the cutoff.
    #[inline(always)]
    fn abandon<S: Simd>(
        &self,
        simd: S,
        done: usize,
        deltas: impl Fn(usize, usize) -> Deltas<S::u64s>,
        tile: &mut Tile<'_, u32>,
    ) -> bool {
        let blocks = self.jobs[0].shape.blocks;
        if done == 0 || done != self.next_look(done - 1) || done > 64 * blocks {
            return false;
        }
        let running = || {
            self.jobs
                .iter()
                .enumerate()
                .filter(|(_, job)| job.length > done)
        };
        let rows = S::u64s::splat(simd, !0 >> 64_usize.saturating_sub(done));
        for (slot, _) in running() {
            let mut sum = S::u64s::splat(simd, done as u64);
            for block in 0..done.div_ceil(64) {
                sum += rise(deltas(slot, block), rows) - 64;
            }
            if sum.reduce_min() <= 2 * self.cutoff as u64 {
                return false;
            }
        }
        for (_, job) in running() {
            tile.cells(job.source, job.group).fill(f64::INFINITY);
        }
        true
    }

    /// The columns from `start` until the next job ends. A job that has ended follows another.
    #[inline(always)]
    fn stretch(&self, start: usize) -> Option<Stretch<'a>> {
        let (mut end, mut running) = (self.next_look(start).min(start + STRETCH), None);
        for slot in 0..JOBS {
            if self.columns[slot].len() > start {
                (end, running) = (end.min(self.columns[slot].len()), Some(slot));
            }
        }
        let (running, mut columns, mut masks) = (running?, self.columns, self.masks);
        for slot in 0..JOBS {
            let followed = if columns[slot].len() > start {
                slot
            } else {
                running
            };
            (columns[slot], masks[slot]) =
                (&self.columns[followed][start..end], self.masks[followed]);
        }
        Some(Stretch {
            count: end - start,
            columns,
            masks,
        })
    }

    /// Writes each job's count of edits. `state` has room for two vectors a block and job.
    pub fn run<const REPLACE: bool>(
        &self,
        level: SimdLevel,
        state: &mut [u8],
        tile: &mut Tile<'_, u32>,
    ) -> Result<(), Error> {
        if self.jobs[0].shape.blocks > 2 {
            return dispatch!(level.level(), simd => self.blocks::<_, REPLACE>(simd, state, tile));
        }
        dispatch!(level.level(), simd => match self.jobs[0].shape.blocks {
            1 => self.in_registers::<_, 1, REPLACE>(simd, tile),
            _ => self.in_registers::<_, 2, REPLACE>(simd, tile),
        })
    }

    #[inline(always)]
    fn in_registers<S: Simd, const BLOCKS: usize, const REPLACE: bool>(
        &self,
        simd: S,
        tile: &mut Tile<'_, u32>,
    ) -> Result<(), Error> {
        let zero = S::u64s::splat(simd, 0);
        let mut state = [[Deltas::new(!zero, zero); BLOCKS]; JOBS];
        let mut done = 0;
        loop {
            let now = state;
            let Some(Stretch {
                count,
                columns,
                masks,
            }) = self.resume(
                simd,
                (done, BLOCKS),
                #[inline(always)]
                |slot, block| now[slot][block],
                tile,
            )
            else {
                return Ok(());
            };
            for column in 0..count {
                for slot in 0..JOBS {
                    let size = BLOCKS * S::u8s::LEN;
                    let mask = &masks[slot][columns[slot][column] as usize * size..][..size];
                    let mut carry = Horizontal::new(zero, zero);
                    for (block, deltas) in state[slot].iter_mut().enumerate() {
                        let matches = S::u64s::load(simd, mask, block);
                        *deltas = descend::<S, _, REPLACE>(*deltas, matches, &mut carry);
                    }
                }
            }
            done += count;
            tile.run.check()?;
        }
    }

    /// A block that the band has left keeps its deltas, and one that it has not reached rises at
    /// every row. Both stand for real paths, so the sum down all blocks is an upper bound.
    #[inline(always)]
    fn blocks<S: Simd, const REPLACE: bool>(
        &self,
        simd: S,
        state: &mut [u8],
        tile: &mut Tile<'_, u32>,
    ) -> Result<(), Error> {
        let (blocks, bytes) = (self.jobs[0].shape.blocks, S::u8s::LEN);
        let zero = S::u64s::splat(simd, 0);
        for deltas in state.chunks_exact_mut(2 * bytes) {
            (!zero).store(deltas, 0);
            zero.store(deltas, 1);
        }
        let mut done = 0;
        loop {
            let Some(Stretch {
                count,
                columns,
                masks,
            }) = self.resume(
                simd,
                (done, blocks),
                #[inline(always)]
                |slot, block| load_deltas(simd, state, block * JOBS + slot),
                tile,
            )
            else {
                return Ok(());
            };
            #[expect(clippy::needless_range_loop, reason = "the jobs advance in step")]
            for column in 0..count {
                let block_at =
                    |diagonal: isize| ((done + column) as isize + diagonal).max(0) as usize / 64;
                let first = block_at(self.diagonals.0).min(blocks);
                let width = (block_at(self.diagonals.1) + 1).min(blocks) - first;
                let mut matches = masks;
                for slot in 0..JOBS {
                    let start = columns[slot][column] as usize * blocks + first;
                    matches[slot] = &masks[slot][start * bytes..][..width * bytes];
                }
                let mut carries = [Horizontal::new(zero, zero); JOBS];
                let band = &mut state[first * JOBS * 2 * bytes..][..width * JOBS * 2 * bytes];
                for (block, state) in band.chunks_exact_mut(JOBS * 2 * bytes).enumerate() {
                    for slot in 0..JOBS {
                        let matches = S::u64s::load(simd, matches[slot], block);
                        let deltas = load_deltas::<S>(simd, state, slot);
                        let deltas = descend::<S, _, REPLACE>(deltas, matches, &mut carries[slot]);
                        deltas.plus.store(state, 2 * slot);
                        deltas.minus.store(state, 2 * slot + 1);
                    }
                }
            }
            done += count;
            tile.run.check()?;
        }
    }
}

/// Advances one block by a column, and leaves in `carry` what the block below needs.
#[inline(always)]
pub(super) fn descend<S: Simd, V: Bits<S>, const REPLACE: bool>(
    vertical: Deltas<V>,
    matches: V,
    carry: &mut Horizontal<V>,
) -> Deltas<V> {
    let top = 8 * size_of::<V::Element>() as u32 - 1;
    let Column {
        vertical,
        horizontal,
        ..
    } = step::<REPLACE, _>(vertical, matches, *carry);
    *carry = Horizontal::new(horizontal.not_plus >> top, horizontal.minus >> top);
    vertical
}

#[inline(always)]
fn load_deltas<S: Simd>(simd: S, state: &[u8], index: usize) -> Deltas<S::u64s> {
    Deltas::new(
        S::u64s::load(simd, state, 2 * index),
        S::u64s::load(simd, state, 2 * index + 1),
    )
}

/// The sum of a block's deltas, plus the bits of a lane so that it is not negative.
#[inline(always)]
pub(super) fn rise<S: Simd, V: Bits<S>>(deltas: Deltas<V>, occupied: V) -> V {
    (deltas.plus & occupied).count_ones() + (!(deltas.minus & occupied)).count_ones()
}

/// Writes the counts of edits from a source of `length`.
#[inline(always)]
pub(super) fn report<S: Simd, V: Bits<S>>(
    length: usize,
    shape: Shape,
    rises: V,
    cells: &mut [f64],
) {
    let top = (length as i64 - (shape.blocks * shape.lane_bits) as i64) as f64;
    let write = |cells: &mut [f64]| {
        for (cell, &rise) in cells.iter_mut().zip(rises.as_slice()) {
            *cell = top + f64::from(Into::<u64>::into(rise) as i32);
        }
    };
    // A full group has a length that is known when compiling, and so becomes vector code.
    match cells.get_mut(..V::LEN) {
        Some(full) => write(full),
        None => write(cells),
    }
}
