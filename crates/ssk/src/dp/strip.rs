//! The innermost loop of the dynamic programme: a row or two and a few levels, in registers.
//!
//! A *jet* is `N` vectors: values, and perhaps their derivatives by the gap decay.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::sweep::Rows;
use crate::scale::SHARED_LENGTHS;

/// The most rows that advance together.
pub(super) const ROWS: usize = 2;

/// What decides how much of a table fits the registers.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) lanes: usize,
    pub(super) parts: usize,
    /// Whether every level is summed, or only the last.
    pub(super) every: bool,
}

impl Registers {
    const fn of<S: Simd>(parts: usize, every: bool) -> Self {
        let lanes = S::f64s::LEN;
        Self {
            lanes,
            parts,
            every,
        }
    }

    /// Whether they hold `rows` rows of `levels` levels, of which the `last` of all keeps no state.
    const fn hold(self, rows: usize, levels: usize, last: bool) -> bool {
        let has_32 = self.lanes >= 8 || cfg!(target_arch = "aarch64");
        let totals = if self.every { levels } else { last as usize };
        let (running, totals) = (
            rows * (levels - last as usize) * self.parts,
            totals * self.parts,
        );
        // The other registers go to constants, masks and values on their way up the levels.
        let most = if has_32 { 20 } else { 9 };
        running + totals <= most && running + 3 <= most
    }

    /// The most levels in the only pass over a row, or else in each of several.
    const fn most(self, alone: bool) -> usize {
        let mut levels = SHARED_LENGTHS + 1;
        while levels > 2 && !self.hold(1, levels, alone) {
            levels -= 1;
        }
        levels
    }

    /// The passes over a row that `levels` need.
    #[inline(always)]
    pub(super) fn passes(self, levels: usize) -> usize {
        levels.div_ceil(self.most(levels <= self.most(true)))
    }
}

pub(super) struct Constants<S: Simd> {
    pub(super) gap: S::f64s,
    pub(super) unit: S::f64s,
    pub(super) negligible: S::f64s,
}

impl<S: Simd> Constants<S> {
    #[inline(always)]
    pub(super) fn flush(&self, values: S::f64s) -> S::f64s {
        let zero = S::f64s::splat(values.token(), 0.0);
        // Numbers that are not negative order as their bits do, and AVX2 selects by integers faster.
        let [bits, least]: [S::i64s; 2] = [values.bitcast(), self.negligible.bitcast()];
        bits.simd_lt(least).select(zero, values)
    }

    /// λ · old + new, and its derivative by λ.
    #[inline(always)]
    fn decay<const N: usize>(&self, old: [S::f64s; N], mut new: [S::f64s; N]) -> [S::f64s; N] {
        if N == 2 {
            new[N - 1] = old[N - 1].mul_add(self.gap, old[0] + new[N - 1]);
        }
        new[0] = old[0].mul_add(self.gap, new[0]);
        new
    }
}

/// Some rows of one strip, for one group of levels.
pub(super) struct Strip<'a> {
    pub(super) string: Rows<'a>,
    pub(super) rows: Range<usize>,
    pub(super) symbols: &'a [i64],
    /// For each column and kept level, the decayed sum of all matches above it and to its left.
    pub(super) stored: &'a mut [f64],
    /// For each row and kept level, the decayed sum of the row's matches left of the strip.
    pub(super) edge: &'a mut [f64],
    pub(super) sums: &'a mut [f64],
    /// For each column and row, the matches at the first level of the group, and then of the next.
    pub(super) carried: &'a mut [f64],
}

impl Strip<'_> {
    /// `FIRST` and `LAST` say where the group is among the levels, and `EVERY` that every level is
    /// to be summed. The last level of all is only summed, so it keeps no state.
    #[inline(always)]
    pub(super) fn advance<
        S: Simd,
        const N: usize,
        const EVERY: bool,
        const FIRST: bool,
        const LAST: bool,
    >(
        self,
        simd: S,
        levels: usize,
        constants: &Constants<S>,
    ) {
        match levels {
            1 => self.unrolled::<S, N, 1, EVERY, FIRST, LAST>(simd, constants),
            2 => self.unrolled::<S, N, 2, EVERY, FIRST, LAST>(simd, constants),
            3 => self.unrolled::<S, N, 3, EVERY, FIRST, LAST>(simd, constants),
            4 => self.unrolled::<S, N, 4, EVERY, FIRST, LAST>(simd, constants),
            _ => self.unrolled::<S, N, 5, EVERY, FIRST, LAST>(simd, constants),
        }
    }

    /// Only the passes that an even split of the levels can ask for are compiled.
    #[inline(always)]
    fn unrolled<
        S: Simd,
        const N: usize,
        const LEVELS: usize,
        const EVERY: bool,
        const FIRST: bool,
        const LAST: bool,
    >(
        mut self,
        simd: S,
        constants: &Constants<S>,
    ) {
        if const {
            let most = Registers::of::<S>(N, EVERY).most(FIRST && LAST);
            LEVELS > most || 2 * LEVELS < most && !(FIRST && LAST)
        } {
            unreachable!("no group has {LEVELS} levels");
        } else if const { Registers::of::<S>(N, EVERY).hold(ROWS, LEVELS, LAST) } {
            for top in (0..self.rows.len()).step_by(ROWS) {
                self.pass::<S, N, LEVELS, ROWS, EVERY, FIRST, LAST>(simd, top, constants);
            }
        } else {
            for top in 0..self.rows.len() {
                self.pass::<S, N, LEVELS, 1, EVERY, FIRST, LAST>(simd, top, constants);
            }
        }
    }

    /// Takes `HEIGHT` rows, from the strip's `top`-th on, across the strip.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "the arrays stand for registers")]
    fn pass<
        S: Simd,
        const N: usize,
        const LEVELS: usize,
        const HEIGHT: usize,
        const EVERY: bool,
        const FIRST: bool,
        const LAST: bool,
    >(
        &mut self,
        simd: S,
        top: usize,
        constants: &Constants<S>,
    ) {
        let lanes = S::f64s::LEN;
        let jet = N * lanes;
        let own = LEVELS - usize::from(LAST);
        let zero = [S::f64s::splat(simd, 0.0); N];
        let mut unit = zero;
        unit[0] = constants.unit;

        let edge = &mut self.edge[top * own * jet..][..HEIGHT * own * jet];
        let mut running = [[zero; LEVELS]; HEIGHT];
        for row in 0..HEIGHT {
            for level in 0..own {
                running[row][level] = load(simd, edge, row * own + level);
            }
        }
        let mut sums = [zero; LEVELS];
        let mut rows = [S::i64s::splat(simd, 0); HEIGHT];
        for row in 0..HEIGHT {
            rows[row] = self.string.symbols(simd, self.rows.start + top + row);
        }

        let mut unswept = &mut *self.stored;
        let carried = self.carried.chunks_exact_mut(ROWS * jet);
        for (symbols, carried) in self.symbols.chunks_exact(lanes).zip(carried) {
            let stored;
            (stored, unswept) = unswept.split_at_mut(own * jet);
            let symbols = S::i64s::from_slice(simd, symbols);
            let mut equal = [S::mask64s::splat(simd, false); HEIGHT];
            let mut next = [unit; HEIGHT];
            for row in 0..HEIGHT {
                equal[row] = symbols.simd_eq(rows[row]);
                if FIRST {
                    next[row][0] = equal[row].select(unit[0], zero[0]);
                } else {
                    next[row] = load(simd, carried, (top + row) % ROWS);
                }
            }
            for level in 0..LEVELS {
                let mut above = if level < own {
                    load(simd, stored, level)
                } else {
                    zero
                };
                for row in 0..HEIGHT {
                    let matched = next[row];
                    for part in 0..N {
                        if EVERY || LAST && level == own {
                            sums[level][part] += matched[part];
                        }
                        next[row][part] = equal[row].select(above[part], zero[part]);
                    }
                    above = constants.decay(above, running[row][level]);
                    running[row][level] = constants.decay(running[row][level], matched);
                }
                if level < own {
                    store::<S, N>(above, stored, level);
                }
            }
            for row in 0..if LAST { 0 } else { HEIGHT } {
                store::<S, N>(next[row], carried, (top + row) % ROWS);
            }
        }

        for row in 0..HEIGHT {
            for level in 0..own {
                for part in 0..N {
                    running[row][level][part] = constants.flush(running[row][level][part]);
                }
                store::<S, N>(running[row][level], edge, row * own + level);
            }
        }
        let totals = &mut self.sums[..LEVELS * jet];
        for level in if EVERY { 0 } else { own }..LEVELS {
            let mut total = load::<S, N>(simd, totals, level);
            for part in 0..N {
                total[part] += sums[level][part];
            }
            store::<S, N>(total, totals, level);
        }
    }
}

#[inline(always)]
fn load<S: Simd, const N: usize>(simd: S, jets: &[f64], index: usize) -> [S::f64s; N] {
    let lanes = S::f64s::LEN;
    let mut jet = [S::f64s::splat(simd, 0.0); N];
    for (part, vector) in jet.iter_mut().enumerate() {
        *vector = S::f64s::from_slice(simd, &jets[(index * N + part) * lanes..][..lanes]);
    }
    jet
}

#[inline(always)]
fn store<S: Simd, const N: usize>(jet: [S::f64s; N], jets: &mut [f64], index: usize) {
    let lanes = S::f64s::LEN;
    for (part, vector) in jet.iter().enumerate() {
        vector.store_slice(&mut jets[(index * N + part) * lanes..][..lanes]);
    }
}
