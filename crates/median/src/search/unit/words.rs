//! One word of a column of the forward and of the backward pass, in vectors of any width.
//!
//! As in Myers' paper, `pv` and `mv` mark the cells that are 1 more and 1 less than the cell
//! above, `ph` and `mh` the same for the cell to the left, and `d0` those equal to the cell above
//! and to the left. Row 0 has a bit like any other, under an imagined row that is always 1 more.
//!
//! The backward pass takes mirrored words, so that a carry runs towards row 0.

use fearless_simd::prelude::*;

/// The cells that are 1 more and 1 less than a neighbour.
#[derive(Clone, Copy, Default)]
pub(super) struct Deltas<V> {
    pub plus: V,
    pub minus: V,
}

/// Cells near an optimal path.
#[derive(Clone, Copy, Default)]
pub(super) struct Near<V> {
    /// On an optimal path.
    pub best: V,
    /// On a path at most 1 dearer.
    pub close: V,
}

/// What inserting a symbol, or putting it in another's place, does to the distance.
#[derive(Clone, Copy, Default)]
pub(super) struct Effect<V> {
    /// Not 0 if no symbol would raise it.
    pub any_keeps: V,
    /// The rows whose symbol would lower it.
    pub lowers: V,
    /// The rows whose symbol would not raise it.
    pub keeps: V,
}

/// The way back over one symbol of the candidate.
pub(super) struct Crossing<V> {
    /// The cells that lead straight to near cells of the next column.
    pub near: Near<V>,
    /// The near cells of the next column that a diagonal step reaches.
    pub diagonal: Near<V>,
    pub replacing: Effect<V>,
    /// Not 0 if deleting the symbol would not raise the distance, and if it would lower it.
    pub deleting: [V; 2],
}

/// The next column's vertical deltas, its horizontal ones and its `d0`. Bit 0 of `carry` is the
/// horizontal delta above the word.
#[inline(always)]
pub(super) fn advance<S: Simd, V: SimdInt<S>>(
    vertical: Deltas<V>,
    equal: V,
    carry: Deltas<V>,
) -> (Deltas<V>, Deltas<V>, V) {
    let equal = equal | carry.minus;
    let d0 = climb(equal, vertical.plus) | vertical.minus;
    let across = horizontal(vertical, d0);
    let ph_above = across.plus << 1 | carry.plus;
    let mh_above = across.minus << 1 | carry.minus;
    let next = Deltas {
        plus: mh_above | !(d0 | ph_above),
        minus: ph_above & d0,
    };
    (next, across, d0)
}

/// Goes back from the near cells of the `next` column, which has `d0` and `equal`, to a column with
/// `vertical` deltas.
#[inline(always)]
pub(super) fn cross<S: Simd, V: SimdInt<S>>(
    next: Near<V>,
    vertical: Deltas<V>,
    d0: V,
    equal: V,
) -> Crossing<V> {
    let Near { best, close } = next;
    let Deltas {
        plus: ph,
        minus: mh,
    } = horizontal(vertical, d0);
    let close_across = close & ph | best & !mh;
    let free_diagonal = equal | !d0;
    let diagonal = Near {
        best: best & free_diagonal,
        close: close & free_diagonal | best,
    };
    Crossing {
        near: Near {
            best: best & ph | diagonal.best << 1,
            close: close_across | diagonal.close << 1,
        },
        diagonal,
        replacing: Effect {
            any_keeps: best & (ph | !d0),
            lowers: best & !d0,
            keeps: best | close & !d0,
        },
        deleting: [close_across, best & ph],
    }
}

/// Completes a column's near cells by the steps within it, and scores inserting there.
#[inline(always)]
pub(super) fn ascend<S: Simd, V: SimdInt<S>>(
    near: Near<V>,
    vertical: Deltas<V>,
) -> (Near<V>, Effect<V>) {
    let best = climb(near.best, vertical.plus);
    let one_dearer = best & !vertical.minus;
    let close = climb(near.close | best | one_dearer << 1, vertical.plus);
    let inserting = Effect {
        any_keeps: best & vertical.plus,
        lowers: best & vertical.plus,
        keeps: one_dearer | close & vertical.plus,
    };
    (Near { best, close }, inserting)
}

/// `ph` and `mh` of a column, from its `d0` and the column before.
#[inline(always)]
fn horizontal<S: Simd, V: SimdInt<S>>(before: Deltas<V>, d0: V) -> Deltas<V> {
    Deltas {
        plus: before.minus | !(d0 | before.plus),
        minus: before.plus & d0,
    }
}

/// Adds to `cells` those that a carry reaches from them through `pv`.
#[inline(always)]
fn climb<S: Simd, V: SimdInt<S>>(cells: V, pv: V) -> V {
    cells | (((cells & pv) + pv) ^ pv)
}
