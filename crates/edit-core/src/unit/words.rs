//! Many sources against one group of targets that each fit a lane.
//!
//! A pair of words takes a few cycles, so all of a tile's sources are swept in one call, with none
//! of the bookkeeping of a [`Sweep`](super::sweep::Sweep).

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use seq_batch::SimdLevel;

use super::masks::{Masks, Shape};
use super::myers::{Deltas, Horizontal, step};
use super::sweep::{Bits, JOBS, report, rise};
use crate::Error;
use crate::batch::{Group, Tile};

/// Sources longer than this are worth a check for cancelling each.
const LONG: usize = 1 << 10;

pub(super) struct Words<'a> {
    pub sources: Range<usize>,
    pub group: &'a Group,
    pub shape: Shape,
    pub masks: &'a Masks,
    pub places: &'a mut [Vec<u32>; JOBS],
}

impl Words<'_> {
    /// Writes each source's counts of edits.
    pub fn run<const REPLACE: bool>(
        self,
        level: SimdLevel,
        tile: &mut Tile<'_, u32>,
    ) -> Result<(), Error> {
        dispatch!(level.level(), simd => self.in_any_lanes::<_, REPLACE>(simd, tile))
    }

    #[inline(always)]
    fn in_any_lanes<S: Simd, const REPLACE: bool>(
        self,
        simd: S,
        tile: &mut Tile<'_, u32>,
    ) -> Result<(), Error> {
        match self.shape.lane_bits {
            8 => self.in_lanes::<S, S::u8s, REPLACE>(simd, tile),
            16 => self.in_lanes::<S, S::u16s, REPLACE>(simd, tile),
            32 => self.in_lanes::<S, S::u32s, REPLACE>(simd, tile),
            _ => self.in_lanes::<S, S::u64s, REPLACE>(simd, tile),
        }
    }

    #[inline(always)]
    fn in_lanes<S: Simd, V: Bits<S>, const REPLACE: bool>(
        self,
        simd: S,
        tile: &mut Tile<'_, u32>,
    ) -> Result<(), Error> {
        let (masks, occupied) = (self.masks.bytes(), V::load(simd, self.masks.occupied(), 0));
        let zero = V::splat(simd, false.into());
        let (sources, mut first) = (&tile.sources[..self.sources.end], self.sources.start);
        while first < sources.len() {
            let mut columns: [&[u32]; JOBS] = [&[]; JOBS];
            for (slot, buffer) in self.places.iter_mut().enumerate() {
                if let Some(source) = sources.get(first + slot) {
                    columns[slot] = self.masks.places(source, buffer);
                }
            }
            // Sources come from longest to shortest, so nearly all columns are common to the jobs.
            let common = columns[JOBS - 1].len();
            let (mut state, mut heads) = ([Deltas::new(!zero, zero); JOBS], columns);
            for head in &mut heads {
                *head = &head[..common];
            }
            for column in 0..common {
                for (deltas, head) in state.iter_mut().zip(heads) {
                    advance::<S, V, REPLACE>(simd, deltas, masks, head[column]);
                }
            }
            for slot in 0..JOBS {
                if first + slot < sources.len() {
                    for &place in &columns[slot][common..] {
                        advance::<S, V, REPLACE>(simd, &mut state[slot], masks, place);
                    }
                    let cells = tile.cells(first + slot, self.group);
                    report(
                        columns[slot].len(),
                        self.shape,
                        rise(state[slot], occupied),
                        cells,
                    );
                }
            }
            if columns[0].len() > LONG {
                tile.run.check()?;
            }
            first += JOBS;
        }
        Ok(())
    }
}

#[inline(always)]
fn advance<S: Simd, V: Bits<S>, const REPLACE: bool>(
    simd: S,
    deltas: &mut Deltas<V>,
    masks: &[u8],
    place: u32,
) {
    let (zero, matches) = (
        V::splat(simd, false.into()),
        V::load(simd, masks, place as usize),
    );
    *deltas = step::<REPLACE, V>(*deltas, matches, Horizontal::new(zero, zero)).vertical;
}
