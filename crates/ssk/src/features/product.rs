//! The blocked product of feature vectors.
//!
//! A panel holds the vectors of a few strings, interleaved. One panel of rows meets a few of
//! columns in registers, over a run of features short enough for the columns to stay in cache.

use std::ops::Range;

use fearless_simd::{dispatch, f64x4, prelude::*};
use seq_batch::{Cancelled, Run};

use crate::gram::Tile;
use crate::limits::Pace;

/// Features in one run.
const DEPTH: usize = 256;
const WIDEST: usize = 8;

/// The number of strings in a panel.
pub(crate) fn panel_width(run: Run<'_>) -> usize {
    run.simd_level().lanes::<f64>().clamp(4, WIDEST)
}

/// One product to add to a tile.
pub(super) struct Product<'a> {
    /// Which of the task's wanted sums it is part of.
    pub(super) wanted: usize,
    /// The panels of the rows and of the columns.
    pub(super) panels: [&'a [f64]; 2],
    /// The numbers in one string's vector.
    pub(super) len: usize,
    /// The features to take from each; equally many.
    pub(super) features: [Range<usize>; 2],
}

impl Product<'_> {
    pub(super) fn add_to(&self, tile: &mut Tile<'_>, run: Run<'_>) -> Result<(), Cancelled> {
        let mut pace = Pace::new(run);
        dispatch!(run.simd_level().level(), simd => self.at_level(simd, tile, &mut pace))
    }

    #[inline(always)]
    fn at_level<S: Simd>(
        &self,
        simd: S,
        tile: &mut Tile<'_>,
        pace: &mut Pace<'_>,
    ) -> Result<(), Cancelled> {
        // Three panels of columns take all of 16 registers, and then some sums are spilled.
        if const { S::f64s::LEN >= WIDEST } {
            self.blocks::<S, S::f64s, 3>(simd, tile, pace)
        } else {
            self.blocks::<S, f64x4<S>, 2>(simd, tile, pace)
        }
    }

    #[inline(always)]
    fn blocks<S: Simd, V: SimdFloat<S, Element = f64>, const GROUP: usize>(
        &self,
        simd: S,
        tile: &mut Tile<'_>,
        pace: &mut Pace<'_>,
    ) -> Result<(), Cancelled> {
        let width = V::LEN;
        let features = self.features[0].len();
        for done in (0..features).step_by(DEPTH) {
            let depth = DEPTH.min(features - done);
            let panel = |side: usize, string: usize| {
                let (panels, size) = (self.panels[side], self.len * width);
                // Past the last panel any will do: those products land in the tile's margin.
                let start = (string / width * size).min(panels.len() - size);
                &panels[start + (self.features[side].start + done) * width..][..depth * width]
            };
            for left in tile.columns.clone().step_by(GROUP * width) {
                let right = left + GROUP * width;
                let columns = std::array::from_fn(|group| panel(1, left + group * width));
                for top in tile.rows.clone().step_by(width) {
                    if tile.first_column(top) >= right {
                        break;
                    }
                    let sums = multiply::<S, V, GROUP>(simd, panel(0, top), columns);
                    for (row, sums) in sums[..width].iter().enumerate() {
                        let (cells, factor) = tile.target(self.wanted, top + row, left..right);
                        for (cells, &sum) in cells.chunks_exact_mut(width).zip(sums) {
                            sum.mul_add(factor, V::from_slice(simd, cells))
                                .store_slice(cells);
                        }
                    }
                }
                pace.step(depth * tile.rows.len())?;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn multiply<S: Simd, V: SimdFloat<S, Element = f64>, const GROUP: usize>(
    simd: S,
    rows: &[f64],
    columns: [&[f64]; GROUP],
) -> [[V; GROUP]; WIDEST] {
    let mut sums = [[V::splat(simd, 0.0); GROUP]; WIDEST];
    // Zipped chunks need no bounds checks. Of a group of two, the third is never loaded.
    let [a, b, c] = [columns[0], columns[1], columns[GROUP - 1]];
    let columns = (a.chunks_exact(V::LEN).zip(b.chunks_exact(V::LEN))).zip(c.chunks_exact(V::LEN));
    for (rows, ((a, b), c)) in rows.chunks_exact(V::LEN).zip(columns) {
        let columns = [
            V::from_slice(simd, a),
            V::from_slice(simd, b),
            V::from_slice(simd, c),
        ];
        for row in 0..V::LEN {
            let value = V::splat(simd, rows[row]);
            for (sum, column) in sums[row].iter_mut().zip(columns) {
                *sum = value.mul_add(column, *sum);
            }
        }
    }
    sums
}
