//! The forward and backward recurrences, with one read in each lane.
//!
//! F(i, j, s) is the probability that the first i source symbols give the first j symbols of the
//! read y and leave the channel in state s. With P the row of source symbol i, each cell adds
//!
//! ```text
//! F(i, j, s) · P(insert  | s) · P(y[j] is inserted)    to  F(i,     j + 1, ·)
//! F(i, j, s) · P(keep    | s) · [y[j] is the symbol]   to  F(i + 1, j + 1, ·)
//! F(i, j, s) · P(replace | s) · P(y[j] replaces it)    to  F(i + 1, j + 1, ·)
//! F(i, j, s) · P(delete  | s)                          to  F(i + 1, j,     ·)
//! ```
//!
//! in the state that the action leads to. B(i, j, s) is the probability of the rest of the read, by
//! the same steps in reverse. A stored column of F is without its own insertions, so the likelihood
//! is Σ F·B over any one column. Each column is scaled by a power of two, so no length underflows.
//! A column takes O([`WIDTH`]) time and space.
//!
//! Everything generic here must be inlined into a caller that has chosen the instruction set.
#![expect(
    clippy::needless_range_loop,
    reason = "the indices are those of the recurrence, and constant loops unroll"
)]

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

use fearless_simd::{Simd, i32x16, prelude::*};

use super::band::{LANES, MAX_LEAD, MAX_STEP, Strip, WIDTH};
use super::part::Part;
use super::row::{
    ACTIONS, CLASSES, DELETE, INSERT, KEEP, OTHER, OUTCOMES, REPLACE, Row, STATE_AFTER, STATES,
    action, insertion, replacement,
};
use super::tracks::{TRACKS, Tracks};

/// Added to every cell of a scaled column. It keeps products of cells clear of subnormal numbers,
/// and lets a read that the band has lost be found again.
const FLOOR: f32 = 1e-13;
/// What each symbol costs that a read skips with the band, about as an insertion would. Were the
/// floor the whole price, a noisy group would be cheapest with no source at all.
const SKIPPING_BITS: i32 = 10;

/// Runs `body` for each index below [`WIDTH`] + 2, in straight code. The compiler would keep a loop,
/// and shuffle the cells that it carries through memory.
macro_rules! unrolled {
    (|$index:ident| $body:block) => {
        const _: () = assert!(WIDTH == 8);
        unrolled!($index $body 0 1 2 3 4 5 6 7 8 9);
    };
    ($index:ident $body:block $($value:literal)*) => {
        $({
            let $index: usize = $value;
            $body
        })*
    };
}

/// One column of F or B.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Column {
    cells: [[[f32; LANES]; STATES]; WIDTH],
    /// About the largest cell, which the next column is scaled by.
    largest: [f32; LANES],
    /// The cells are to be multiplied by two to this power. Not kept for B, whose scale cancels.
    pub exponent: [i32; LANES],
}

impl Column {
    pub const EMPTY: Self = Self {
        cells: [[[0.0; LANES]; STATES]; WIDTH],
        largest: [1.0; LANES],
        exponent: [0; LANES],
    };

    /// As B, it leaves the rest of each read open.
    pub const ANYTHING: Self = Self {
        cells: [[[1.0; LANES]; STATES]; WIDTH],
        ..Self::EMPTY
    };

    /// Certainty that `written` symbols of each read are written, and that `action` came last.
    pub fn certain(strip: &Strip, written: &[i32; LANES], action: usize) -> Self {
        let mut column = Self::EMPTY;
        for (lane, (written, start)) in written.iter().zip(strip.start).enumerate() {
            column.cells[(written - start) as usize][STATE_AFTER[action]][lane] = 1.0;
        }
        column
    }

    /// Makes the part of each lane's step that is beyond [`MAX_STEP`], forwards (1) or backwards
    /// (-1). There is one only where a candidate skips symbols of the median.
    #[cold]
    pub fn overshoot(&self, steps: [i32; LANES], direction: i32) -> Self {
        let mut moved = *self;
        for (lane, step) in steps
            .into_iter()
            .enumerate()
            .filter(|&(_, step)| step > MAX_STEP)
        {
            moved.exponent[lane] -= SKIPPING_BITS * (step - MAX_LEAD).max(0);
            for (k, cell) in (0..).zip(&mut moved.cells) {
                let source = self.cells.get((k + direction * (step - MAX_STEP)) as usize);
                for state in 0..STATES {
                    cell[state][lane] = source.map_or(FLOOR, |source| source[state][lane]);
                }
            }
        }
        moved
    }

    #[inline(always)]
    pub fn cell<S: Simd>(&self, part: Part<S>, k: usize) -> Cell<S> {
        let mut cell = [part.splat(0.0); STATES];
        for state in 0..STATES {
            cell[state] = part.load(&self.cells[k][state]);
        }
        cell
    }

    /// The power of two just below the largest cell, and its inverse.
    #[inline(always)]
    fn scaling<S: Simd>(&self, part: Part<S>) -> (S::i32s, S::f32s) {
        let biased = part.floats(&self.largest).bitcast::<S::i32s>() >> 23;
        let inverse = (S::i32s::splat(part.simd, 254) - biased) << 23;
        (biased - 127, inverse.bitcast())
    }
}

/// A probability for each state.
type Cell<S> = [<S as Simd>::f32s; STATES];

/// What sets each read apart.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Traits {
    /// The probability that it is in each class.
    pub classes: [[f32; LANES]; CLASSES],
    /// A factor on the odds that a burst of errors starts.
    pub noise: [f32; LANES],
    /// How many copies it stands for: 0 for a stray, and in a lane without a read.
    pub weights: [f32; LANES],
    /// The track whose rows it follows, in rising order.
    pub tracks: [u32; LANES],
}

impl Traits {
    /// The same with its first `reads` lanes repeated for each of `tracks`.
    pub fn spread(&self, reads: usize, tracks: Tracks) -> Self {
        let mut spread = *self;
        for track in 1..tracks.count {
            let first = tracks.lanes(track, reads).start;
            spread.tracks[first..].fill(track as u32);
            for lanes in (spread.classes.iter_mut()).chain([&mut spread.noise, &mut spread.weights])
            {
                lanes.copy_within(..reads, first);
            }
        }
        spread
    }

    /// The probability of each class in the lanes of a part that follow `track`.
    #[inline(always)]
    pub fn shares<S: Simd>(&self, part: Part<S>, track: u32) -> [S::f32s; CLASSES] {
        let [first, second] = &self.classes;
        [
            self.only(part, track, part.floats(first)),
            self.only(part, track, part.floats(second)),
        ]
    }

    /// `values` in the lanes of a part that follow `track`, and 0 in the others.
    #[inline(always)]
    pub fn only<S: Simd>(&self, part: Part<S>, track: u32, values: S::f32s) -> S::f32s {
        let lanes = part.load::<S::u32s>(&self.tracks).simd_eq(track);
        lanes.select(values, part.splat(0.0))
    }

    pub fn set_classes(&mut self, lane: usize, chances: [f32; CLASSES]) {
        for (lanes, chance) in self.classes.iter_mut().zip(chances) {
            lanes[lane] = chance;
        }
    }
}

/// A [`Row`] for each lane of a part.
pub(super) struct LaneRow<S: Simd> {
    pub part: Part<S>,
    ranked: [S::u32s; OTHER],
    pub chances: [S::f32s; OUTCOMES],
}

/// What a row makes of the symbol that each lane would write next.
struct Writing<S: Simd> {
    /// Which lanes hold the source's own symbol.
    same: S::mask32s,
    /// Its probability as a replacement, were it not that, and as an insertion.
    replaced: S::f32s,
    inserted: S::f32s,
}

impl<S: Simd> LaneRow<S> {
    /// From the row that each track has at `step`. A track without one is idle.
    #[inline(always)]
    pub fn new(part: Part<S>, rows: &[&[Row]; TRACKS], step: usize, traits: &Traits) -> Self {
        let row = |track: u32| {
            rows[track as usize % TRACKS]
                .get(step)
                .unwrap_or(&Row::IDLE)
        };
        let (first, last) = part.ends(&traits.tracks);
        let mut chances = [part.splat(0.0); OUTCOMES];
        let mut ranked = [S::u32s::splat(part.simd, 0); OTHER];
        // The first track has code of its own, which keeps its numbers in registers.
        let (own, [a, b]) = (row(first), traits.shares(part, first));
        for outcome in 0..OUTCOMES {
            chances[outcome] = a.mul_add(own.chances[0][outcome], b * own.chances[1][outcome]);
        }
        for rank in 0..OTHER {
            ranked[rank] = S::u32s::splat(part.simd, own.ranked[rank]);
        }
        for track in first + 1..last + 1 {
            let (own, [a, b]) = (row(track), traits.shares(part, track));
            for outcome in 0..OUTCOMES {
                let sum = a.mul_add(own.chances[0][outcome], chances[outcome]);
                chances[outcome] = b.mul_add(own.chances[1][outcome], sum);
            }
            let lanes = part.load::<S::u32s>(&traits.tracks).simd_eq(track);
            for rank in 0..OTHER {
                ranked[rank] =
                    lanes.select(S::u32s::splat(part.simd, own.ranked[rank]), ranked[rank]);
            }
        }
        let calm = |what| action(STATE_AFTER[KEEP], what);
        let (noise, keep) = (part.floats(&traits.noise), chances[calm(KEEP)]);
        let scale = part.splat(1.0) / (keep + noise - noise * keep);
        chances[calm(KEEP)] *= scale;
        for error in [REPLACE, INSERT, DELETE] {
            chances[calm(error)] *= noise * scale;
        }
        Self {
            part,
            ranked,
            chances,
        }
    }

    /// Which lanes of `symbols` have this rank.
    #[inline(always)]
    pub fn having(&self, rank: usize, symbols: &[u32; LANES]) -> S::mask32s {
        self.ranked[rank].simd_eq(self.part.load::<S::u32s>(symbols))
    }

    #[inline(always)]
    fn writing(&self, symbols: &[u32; LANES]) -> Writing<S> {
        let same = self.having(0, symbols);
        let mut replaced = self.chances[replacement(OTHER)];
        let mut inserted = same.select(self.chances[insertion(0)], self.chances[insertion(OTHER)]);
        for rank in 1..OTHER {
            let lanes = self.having(rank, symbols);
            replaced = lanes.select(self.chances[replacement(rank)], replaced);
            inserted = lanes.select(self.chances[insertion(rank)], inserted);
        }
        Writing {
            same,
            replaced,
            inserted,
        }
    }

    /// The probability of being in a cell and taking an action, whatever it writes.
    #[inline(always)]
    pub fn taking(&self, cell: &Cell<S>, what: usize) -> S::f32s {
        let mut sum = cell[0] * self.chances[action(0, what)];
        for state in 1..STATES {
            sum = cell[state].mul_add(self.chances[action(state, what)], sum);
        }
        sum
    }
}

/// How far each lane's strip moves on from one column to the next.
struct Steps<S: Simd> {
    none: S::mask32s,
    one: S::mask32s,
}

impl<S: Simd> Steps<S> {
    #[inline(always)]
    fn new(part: Part<S>, from: &Strip, to: &Strip) -> Self {
        let steps = part.load::<S::i32s>(&to.start) - part.load::<S::i32s>(&from.start);
        Self {
            none: steps.simd_eq(0),
            one: steps.simd_eq(1),
        }
    }

    /// In each lane, the value for a step of 0, 1 or more.
    #[inline(always)]
    fn pick(&self, none: S::f32s, one: S::f32s, more: S::f32s) -> S::f32s {
        self.none.select(none, self.one.select(one, more))
    }
}

/// The step of each lane, if any is beyond [`MAX_STEP`] and so needs [`Column::overshoot`].
#[inline(always)]
pub(super) fn long_steps<S: Simd>(simd: S, from: &Strip, to: &Strip) -> Option<[i32; LANES]> {
    let steps = i32x16::load_array_ref(simd, &to.start) - i32x16::load_array_ref(simd, &from.start);
    let any = steps.simd_gt(MAX_STEP).any_true();
    any.then_some(steps.to_array())
}

/// Computes a part of `after`, on the strip `to`, from `before`, on the strip `from`. `MARGIN` cells
/// at each edge of the band are left alone, and taken for 0.
#[inline(always)]
pub(super) fn forward<S: Simd, const MARGIN: usize>(
    mut row: LaneRow<S>,
    (from, before): (&Strip, &Column),
    (to, after): (&Strip, &mut Column),
) {
    let part = row.part;
    let (zero, floor) = (part.splat(0.0), part.splat(FLOOR));
    let steps = Steps::new(part, from, to);
    let (exponent, scale) = before.scaling(part);
    for state in 0..STATES {
        for what in [KEEP, REPLACE, DELETE] {
            row.chances[action(state, what)] *= scale;
        }
    }
    let (mut inserted, mut largest) = (zero, floor);
    // The new column on the old strip, at cells k - 2, k - 1 and k.
    let mut recent = [[zero; STATES]; 3];
    unrolled!(|k| {
        let mut next = [zero; STATES];
        if (MARGIN..WIDTH - MARGIN).contains(&k) {
            let writing = row.writing(&from.next[k]);
            let mut cell = before.cell(part, k);
            cell[STATE_AFTER[INSERT]] += inserted;
            inserted = row.taking(&cell, INSERT) * writing.inserted;
            let replaced = row.taking(&cell, REPLACE) * writing.replaced;
            next[STATE_AFTER[KEEP]] = writing.same.select(row.taking(&cell, KEEP), zero);
            next[STATE_AFTER[REPLACE]] = writing.same.select(zero, replaced);
            let deleted = &mut recent[2][STATE_AFTER[DELETE]];
            *deleted += floor;
            for state in 0..STATES {
                *deleted = cell[state].mul_add(row.chances[action(state, DELETE)], *deleted);
            }
            largest = largest.max(next[STATE_AFTER[KEEP]] + *deleted);
        }
        if (MARGIN + 2..WIDTH - MARGIN + 2).contains(&k) {
            for state in 0..STATES {
                let cell = steps.pick(recent[0][state], recent[1][state], recent[2][state]);
                part.store(cell, &mut after.cells[k - 2][state]);
            }
        }
        recent = [recent[1], recent[2], next];
    });
    let _ = (recent, inserted);
    part.store(largest, &mut after.largest);
    let exponent = part.load::<S::i32s>(&before.exponent) + exponent;
    part.store(exponent, &mut after.exponent);
}

/// What a backward step finds out about one cell.
#[derive(Clone, Copy)]
pub(super) struct Onward<S: Simd> {
    /// The probability of the rest of the read once each action is chosen.
    pub rest: [S::f32s; ACTIONS],
    /// The probability that an inserted symbol is the read's next.
    pub inserted: S::f32s,
}

/// Computes a part of `before`, on the strip `from`, from `after`, on the strip `to`.
#[inline(always)]
pub(super) fn backward<S: Simd>(
    row: &LaneRow<S>,
    (from, before): (&Strip, &mut Column),
    (to, after): (&Strip, &Column),
    onward: &mut [Onward<S>; WIDTH],
) {
    let part = row.part;
    let (zero, floor) = (part.splat(0.0), part.splat(FLOOR));
    let steps = Steps::new(part, from, to);
    let (_, scale) = after.scaling(part);
    let (mut inserted, mut largest) = (zero, floor);
    // The next column on this strip, at cell k + 1.
    let mut written = [zero; STATES];
    // The next column on its own strip, at cells k, k - 1 and k - 2.
    let mut recent = [
        [zero; STATES],
        after.cell(part, WIDTH - 1),
        after.cell(part, WIDTH - 2),
    ];
    unrolled!(|done| {
        if let Some(k) = WIDTH.checked_sub(done) {
            let mut level = [zero; STATES];
            for state in 0..STATES {
                level[state] = steps
                    .pick(recent[0][state], recent[1][state], recent[2][state])
                    .mul_add(scale, floor);
            }
            if k < WIDTH {
                let writing = row.writing(&from.next[k]);
                let replaced = written[STATE_AFTER[REPLACE]] * writing.replaced;
                let mut rest = [zero; ACTIONS];
                rest[KEEP] = writing.same.select(written[STATE_AFTER[KEEP]], zero);
                rest[REPLACE] = writing.same.select(zero, replaced);
                rest[INSERT] = inserted * writing.inserted;
                rest[DELETE] = level[STATE_AFTER[DELETE]];
                for state in 0..STATES {
                    let mut sum = rest[DELETE] * row.chances[action(state, DELETE)];
                    for what in [KEEP, REPLACE, INSERT] {
                        sum = rest[what].mul_add(row.chances[action(state, what)], sum);
                    }
                    part.store(sum, &mut before.cells[k][state]);
                    if state == STATE_AFTER[INSERT] {
                        inserted = sum;
                    }
                }
                largest = largest.max(inserted);
                onward[k] = Onward {
                    rest,
                    inserted: writing.inserted,
                };
            }
            written = level;
            let earlier = if k > 2 {
                after.cell(part, k - 3)
            } else {
                [zero; STATES]
            };
            recent = [recent[1], recent[2], earlier];
        }
    });
    let _ = (recent, inserted, written);
    part.store(largest, &mut before.largest);
}

/// Σ F·B in each lane, without F's exponent.
#[inline(always)]
pub(super) fn dot<S: Simd>(part: Part<S>, forward: &Column, backward: &Column) -> S::f32s {
    let mut sum = part.splat(f32::MIN_POSITIVE);
    for state in 0..STATES {
        let mut some = part.splat(0.0);
        for k in 0..WIDTH {
            some = (part.floats(&forward.cells[k][state]))
                .mul_add(part.floats(&backward.cells[k][state]), some);
        }
        sum += some;
    }
    sum
}

/// The logarithm of [`dot`], to about six decimals.
#[inline(always)]
pub(super) fn log_dot<S: Simd>(part: Part<S>, forward: &Column, backward: &Column) -> S::f32s {
    let bits = dot(part, forward, backward).bitcast::<S::i32s>();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one: S::f32s = (bits - (exponent << 23)).bitcast();
    // ln x = 2 artanh((x - 1) / (x + 1))
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    let series = ((square * (2.0 / 7.0) + 2.0 / 5.0) * square + 2.0 / 3.0) * square + 2.0;
    series * ratio + exponent.to_float::<S::f32s>() * LN_2
}
