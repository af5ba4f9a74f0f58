//! The forward and backward passes over columns of many words, a string to a lane.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x8};
use seq_batch::SimdLevel;

use super::words::{Deltas, Near, advance, ascend, cross};
use super::{MOST_VOTES, MaskedPack};
use crate::search::sweep::{Band, Cell, LANES, Sweep, grow};
use crate::search::tally::Tally;

/// One word of the forward column.
#[derive(Clone, Copy, Default)]
pub(super) struct Vertical {
    pv: Cell<u64>,
    mv: Cell<u64>,
}

impl Vertical {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Deltas<u64x8<S>> {
        Deltas {
            plus: self.pv.load(simd),
            minus: self.mv.load(simd),
        }
    }

    #[inline(always)]
    fn of<S: Simd>(deltas: Deltas<u64x8<S>>) -> Self {
        Self {
            pv: Cell::of(deltas.plus),
            mv: Cell::of(deltas.minus),
        }
    }
}

/// One word of a kept column, with `d0` of the next.
#[derive(Clone, Copy, Default)]
struct Kept {
    vertical: Vertical,
    d0: Cell<u64>,
}

/// One word of the backward column, mirrored.
#[derive(Clone, Copy, Default)]
struct Backward {
    near: Near<Cell<u64>>,
    /// For an insertion and for a replacement: the rows whose symbol would lower the distance.
    lowers: [Cell<u64>; 2],
    /// Likewise, those whose symbol would not raise it.
    keeps: [Cell<u64>; 2],
}

#[derive(Default)]
struct Front {
    words: Vec<Vertical>,
    /// The first word that is still in the band.
    top: usize,
    /// The sum of the differences in the words before it.
    dropped: Cell<u64>,
}

/// Buffers that last from pass to pass.
#[derive(Default)]
pub(super) struct Workspace {
    pub tally: Tally,
    front: Front,
    kept: Vec<Kept>,
    backward: Vec<Backward>,
    /// The total weight of each subset of the lanes, and the weights it was made from.
    subset_weights: Vec<f64>,
    weights: [f64; LANES],
}

pub(super) struct Passes<'p> {
    masked: &'p MaskedPack<'p>,
    candidate: &'p [u32],
    workspace: &'p mut Workspace,
    level: SimdLevel,
    /// Words kept for each column.
    stride: usize,
    /// The words of the backward column that have any bit set.
    live: Range<usize>,
}

impl<'p> Passes<'p> {
    pub fn new(
        masked: &'p MaskedPack<'p>,
        candidate: &'p [u32],
        workspace: &'p mut Workspace,
        level: SimdLevel,
    ) -> Self {
        let weights = masked.pack.weights;
        if workspace.weights != weights {
            workspace.weights = weights;
            grow(&mut workspace.subset_weights, 1 << LANES);
            for (lane, weight) in weights.iter().enumerate().take(masked.pack.strings.len()) {
                let (without, with) = workspace.subset_weights.split_at_mut(1 << lane);
                with.iter_mut()
                    .zip(without)
                    .for_each(|(with, without)| *with = *without + weight);
            }
        }
        Self {
            masked,
            candidate,
            workspace,
            level,
            stride: 0,
            live: 0..0,
        }
    }

    #[inline(always)]
    fn forward_in<S: Simd>(&mut self, simd: S, band: Band, columns: Range<usize>) {
        let Workspace { front, kept, .. } = &mut *self.workspace;
        for (column, kept) in columns.zip(kept.chunks_exact_mut(self.stride)) {
            let words = words(band, column);
            if front.top < words.start {
                let Deltas { plus, minus } = front.words[front.top].load(simd);
                let dropped: u64x8<S> = front.dropped.load(simd);
                front.dropped = Cell::of(dropped + plus.count_ones() - minus.count_ones());
                front.top += 1;
            }
            let column_words = front.words[words.clone()].iter_mut().zip(kept);
            let Some(&symbol) = self.candidate.get(column) else {
                column_words.for_each(|(vertical, kept)| kept.vertical = *vertical);
                return;
            };
            let mut carry = Deltas {
                plus: u64x8::splat(simd, 1),
                minus: u64x8::splat(simd, 0),
            };
            for (word, (vertical, kept)) in words.zip(column_words) {
                let before = vertical.load(simd);
                let equal = self.masked.masks.equal(simd, word, symbol);
                let (next, across, d0) = advance(before, equal, carry);
                *kept = Kept {
                    vertical: Vertical::of(before),
                    d0: Cell::of(d0),
                };
                *vertical = Vertical::of(next);
                carry = Deltas {
                    plus: across.plus >> 63,
                    minus: across.minus >> 63,
                };
            }
        }
    }

    #[inline(always)]
    fn backward_in<S: Simd>(&mut self, simd: S, band: Band, columns: Range<usize>) {
        let Workspace {
            kept,
            backward,
            tally,
            subset_weights,
            ..
        } = &mut *self.workspace;
        let Some(subset_weights) = subset_weights.first_chunk() else {
            return;
        };
        let zero = u64x8::splat(simd, 0);
        let mut live = self.live.clone();
        for column in columns.clone().rev() {
            let words = words(band, column);
            let kept = &kept[(column - columns.start) * self.stride..][..self.stride];
            let symbol = self.candidate.get(column);
            // Per lane: whether inserting, replacing or deleting can avoid raising the distance,
            // whatever the symbol, and whether deleting lowers it.
            let [
                mut any_insert,
                mut any_replace,
                mut delete_keeps,
                mut delete_lowers,
            ] = [zero; 4];
            let [mut best_in, mut close_in] = [zero; 2];
            let end = live.end.min(words.end);
            let (mut word, mut still_live) = (end, end..0);
            while word > words.start && (word > live.start || any(close_in)) {
                word -= 1;
                let (here, backward) = (&kept[word - words.start], &mut backward[word]);
                let Deltas { plus, minus } = here.vertical.load(simd);
                let vertical = Deltas {
                    plus: plus.reverse_bits(),
                    minus: minus.reverse_bits(),
                };
                let mut near = Near {
                    best: backward.near.best.load(simd),
                    close: backward.near.close.load(simd),
                };
                let mut diagonal = Near {
                    best: zero,
                    close: zero,
                };
                if let Some(&symbol) = symbol {
                    let d0 = here.d0.load::<S, u64x8<S>>(simd).reverse_bits();
                    let equal = self.masked.mirrored.equal(simd, word, symbol);
                    let crossing = cross(near, vertical, d0, equal);
                    backward.lowers[1] = Cell::of(crossing.replacing.lowers);
                    backward.keeps[1] = Cell::of(crossing.replacing.keeps);
                    any_replace |= crossing.replacing.any_keeps;
                    delete_keeps |= crossing.deleting[0];
                    delete_lowers |= crossing.deleting[1];
                    (near, diagonal) = (crossing.near, crossing.diagonal);
                }
                near.best |= best_in;
                near.close |= close_in;
                let (near, inserting) = ascend(near, vertical);
                best_in = (diagonal.best | inserting.lowers) >> 63;
                close_in = (diagonal.close | inserting.keeps) >> 63;
                any_insert |= inserting.any_keeps;
                backward.lowers[0] = Cell::of(inserting.lowers);
                backward.keeps[0] = Cell::of(inserting.keeps);
                backward.near = Near {
                    best: Cell::of(near.best),
                    close: Cell::of(near.close),
                };
                if any(near.close) {
                    still_live = word..still_live.end.max(word + 1);
                }
            }
            live = still_live;
            let mut visited = Visited {
                words: &mut backward[word..end],
                first: word,
                masked: self.masked,
                subset_weights,
            };
            visited.count(simd, 0, any_insert, 2 * column, tally);
            if symbol.is_some() {
                visited.count(simd, 1, any_replace, 2 * column + 1, tally);
                *tally.slot(2 * column + 1).deletion +=
                    visited.weight(delete_keeps) + visited.weight(delete_lowers);
            }
        }
        self.live = live;
    }
}

/// The words of one column that the backward pass has just visited.
struct Visited<'v> {
    words: &'v mut [Backward],
    first: usize,
    masked: &'v MaskedPack<'v>,
    subset_weights: &'v [f64; 1 << LANES],
}

impl Visited<'_> {
    /// The weight of the lanes that have any bit set.
    #[inline(always)]
    fn weight<S: Simd>(&self, bits: u64x8<S>) -> f64 {
        self.subset_weights[usize::from(bits.simd_ne(0).to_bitmask() as u8)]
    }

    /// Tallies insertions (`kind` 0) or replacements (1). A string gains 1 from any symbol if it
    /// has a bit in `any_symbol`, and 1 more from the symbols in its deciding rows.
    #[inline(always)]
    fn count<S: Simd>(
        &mut self,
        simd: S,
        kind: usize,
        any_symbol: u64x8<S>,
        slot: usize,
        tally: &mut Tally,
    ) {
        let never_raised = any_symbol.simd_ne(0);
        for word in self.words.iter_mut() {
            let (lowers, keeps): (u64x8<S>, u64x8<S>) =
                (word.lowers[kind].load(simd), word.keeps[kind].load(simd));
            word.lowers[kind] = Cell::of(never_raised.select(lowers, keeps));
        }
        let gains = tally.slot(slot);
        *gains.any_symbol += self.weight(any_symbol);
        if gains.by_symbol.is_empty() {
            return self.vote(kind, tally.votes(slot));
        }
        let masks = &self.masked.mirrored;
        let (fours, rest) = gains.by_symbol.as_chunks_mut::<4>();
        let done = 4 * fours.len();
        for (index, four) in fours.iter_mut().enumerate() {
            self.test(simd, kind, |word| &masks.word(word)[4 * index..], four);
        }
        for (index, one) in rest.iter_mut().enumerate() {
            self.test(
                simd,
                kind,
                |word| &masks.word(word)[done + index..],
                std::array::from_mut(one),
            );
        }
    }

    /// Adds the gains of `N` symbols, given their masks in each word.
    #[inline(always)]
    fn test<'m, S: Simd, const N: usize>(
        &self,
        simd: S,
        kind: usize,
        masks: impl Fn(usize) -> &'m [Cell<u64>],
        gains: &mut [f64; N],
    ) {
        let mut hits = [u64x8::splat(simd, 0); N];
        for (word, backward) in (self.first..).zip(self.words.iter()) {
            let deciding: u64x8<S> = backward.lowers[kind].load(simd);
            for (hit, mask) in hits.iter_mut().zip(&masks(word)[..N]) {
                *hit |= deciding & mask.load::<S, u64x8<S>>(simd);
            }
        }
        for (gain, hit) in gains.iter_mut().zip(hits) {
            *gain += self.weight(hit);
        }
    }

    /// Reads the symbols of each string's deciding rows, and votes once for each.
    fn vote(&self, kind: usize, votes: &mut Vec<(u32, f64)>) {
        let pack = &self.masked.pack;
        for (lane, string) in pack.strings.iter().enumerate() {
            let own = votes.len();
            let mut left = MOST_VOTES;
            for (word, backward) in (self.first..).zip(self.words.iter()) {
                let mut bits = backward.lowers[kind].0[lane];
                while bits != 0 && left > 0 {
                    let row = 64 * word + 63 - bits.trailing_zeros() as usize;
                    (bits, left) = (bits & (bits - 1), left - 1);
                    if let Some(&symbol) = string.get(row.wrapping_sub(1))
                        && votes[own..].iter().all(|vote| vote.0 != symbol)
                    {
                        votes.push((symbol, pack.weights[lane]));
                    }
                }
            }
        }
    }
}

impl Sweep for Passes<'_> {
    type Element = Vertical;
    const UNREACHED: Vertical = Vertical {
        pv: Cell([!0; LANES]),
        mv: Cell([0; LANES]),
    };

    fn begin(&mut self, band: Band) -> usize {
        let words = self.masked.pack.longest() / 64 + 1;
        self.stride = words.min(band.height() / 64 + 2);
        let front = &mut self.workspace.front;
        front.words.clear();
        front.words.resize(words, Self::UNREACHED);
        front.words[0] = Vertical {
            pv: Cell([!1; LANES]),
            mv: Cell([1; LANES]),
        };
        (front.top, front.dropped) = (0, Cell::default());
        self.stride * size_of::<Kept>()
    }

    fn front(&mut self, band: Band, column: usize) -> (&mut [Vertical], usize) {
        let words = words(band, column);
        (&mut self.workspace.front.words[words.start..], words.len())
    }

    fn forward(&mut self, band: Band, columns: Range<usize>) {
        grow(&mut self.workspace.kept, columns.len() * self.stride);
        dispatch!(self.level.level(), simd => self.forward_in(simd, band, columns));
    }

    fn distances(&self) -> [f64; LANES] {
        let front = &self.workspace.front;
        let mut distances = [0.0; LANES];
        for (lane, string) in self.masked.pack.strings.iter().enumerate() {
            let mut distance = self.candidate.len() as i64 + 1 + front.dropped.0[lane] as i64;
            for word in front.top..=string.len() / 64 {
                let rows = !0_u64 >> (64 * word + 63).saturating_sub(string.len());
                let Vertical { pv, mv } = &front.words[word];
                distance += i64::from((pv.0[lane] & rows).count_ones())
                    - i64::from((mv.0[lane] & rows).count_ones());
            }
            distances[lane] = distance as f64;
        }
        distances
    }

    fn backward(&mut self, band: Band, columns: Range<usize>, _: &[f64; LANES]) {
        if columns.contains(&self.candidate.len()) {
            let (words, strings) = (&mut self.workspace.backward, &self.masked.pack.strings);
            self.live = strings[strings.len() - 1].len() / 64..strings[0].len() / 64 + 1;
            words.clear();
            words.resize(self.live.end, Backward::default());
            for (lane, string) in strings.iter().enumerate() {
                words[string.len() / 64].near.best.0[lane] = 1 << (63 - string.len() % 64);
            }
        }
        dispatch!(self.level.level(), simd => self.backward_in(simd, band, columns));
    }
}

/// The words that hold the band's rows in `column` and the next.
#[inline(always)]
fn words(band: Band, column: usize) -> Range<usize> {
    band.rows(column).start / 64..(band.rows(column + 1).end - 1) / 64 + 1
}

#[inline(always)]
fn any<S: Simd>(bits: u64x8<S>) -> bool {
    bits.simd_ne(0).any_true()
}
