//! Candidates side by side, and the step that scores and edits them all.

use fearless_simd::prelude::*;

use super::LONGEST;
use crate::search::FEW;
use crate::search::unit::words::{Deltas, Near, advance, ascend, cross};

/// No candidate grows past this. One that is twice as long as every input is worse than any of them.
const ROOM: usize = 2 * LONGEST + 1;

/// An edit's code is four times its position plus one of these.
const INSERT: usize = 0;
const REPLACE: usize = 1;
const DELETE: usize = 2;

/// A lane's number.
pub(super) trait Element: Copy + Into<u32> {
    fn wrapping(value: usize) -> Self;
}

impl Element for u16 {
    #[inline(always)]
    fn wrapping(value: usize) -> Self {
        value as Self
    }
}

impl Element for u32 {
    #[inline(always)]
    fn wrapping(value: usize) -> Self {
        value as Self
    }
}

#[inline(always)]
fn all<S: Simd, V: SimdInt<S, Element: Element>>(simd: S, value: usize) -> V {
    V::splat(simd, Element::wrapping(value))
}

/// The rows of one input that hold one symbol.
#[derive(Clone, Copy)]
struct Occurrence<E> {
    symbol: u32,
    string: u32,
    rows: E,
    mirrored: E,
    weight: E,
}

/// One input's part of a column, mirrored, with `d0` and `equal` of the next.
#[derive(Clone, Copy)]
struct Kept<V> {
    vertical: Deltas<V>,
    d0: V,
    equal: V,
}

/// An edit for each lane.
#[derive(Clone, Copy)]
pub(super) struct Edits<V> {
    /// How much lower the SOD would be than if every distance rose by 1.
    gains: V,
    codes: V,
    symbols: V,
}

pub(super) struct Swarm<'a, S: Simd, V: SimdInt<S>> {
    simd: S,
    strings: &'a [&'a [u32]],
    weights: &'a [usize],
    /// In order of symbol.
    occurrences: Vec<Occurrence<V::Element>>,
    /// The candidates, by position, up to one past the end of the longest.
    symbols: Vec<V>,
    /// For each position and input, the rows that hold the candidate's symbol.
    equal: Vec<V>,
    lengths: V,
    sods: V,
    /// The position that each lane must leave alone.
    barred: V,
    kept: Vec<Kept<V>>,
}

impl<'a, S: Simd, V: SimdInt<S, Element: Element>> Swarm<'a, S, V> {
    /// Lane `n` holds string `n`, counting round.
    #[inline(always)]
    pub fn new(
        simd: S,
        strings: &'a [&'a [u32]],
        weights: &'a [usize],
        alphabet_size: usize,
    ) -> Self {
        let count = strings.len();
        let mut rows = vec![[0_u32; FEW]; alphabet_size];
        let mut longest = 0;
        for (index, string) in strings.iter().enumerate() {
            longest = longest.max(string.len());
            for (row, &symbol) in (1..).zip(*string) {
                rows[symbol as usize][index] |= 1 << row;
            }
        }
        let mut occurrences = Vec::with_capacity(count * longest);
        for (symbol, rows) in (0..).zip(&rows) {
            for (string, &rows) in rows[..count].iter().enumerate() {
                let mirrored = rows.reverse_bits() >> (32 - V::Element::BITS);
                let len = occurrences.len() + usize::from(rows != 0);
                occurrences.push(Occurrence {
                    symbol,
                    string: string as u32,
                    rows: Element::wrapping(rows as usize),
                    mirrored: Element::wrapping(mirrored as usize),
                    weight: Element::wrapping(weights[string] << 8),
                });
                occurrences.truncate(len);
            }
        }
        let zero = all(simd, 0);
        let columns = longest + 4;
        let mut swarm = Self {
            simd,
            strings,
            weights,
            occurrences,
            symbols: Vec::with_capacity(columns),
            equal: Vec::with_capacity(columns * count),
            lengths: zero,
            sods: zero,
            barred: !zero,
            kept: Vec::with_capacity(columns * count),
        };
        swarm.fit(longest);
        let mut lanes = 0_u64;
        (0..V::LEN)
            .step_by(count)
            .for_each(|lane| lanes |= 1 << lane);
        for (index, string) in strings.iter().enumerate() {
            let own = V::Mask::from_bitmask(simd, lanes << index);
            swarm.lengths = own.select(all(simd, string.len()), swarm.lengths);
            let columns = swarm
                .symbols
                .iter_mut()
                .zip(swarm.equal.chunks_exact_mut(count));
            for ((symbols, equal), &symbol) in columns.zip(*string) {
                *symbols = own.select(all(simd, symbol as usize), *symbols);
                for (equal, &rows) in equal.iter_mut().zip(&rows[symbol as usize]) {
                    *equal = own.select(all(simd, rows as usize), *equal);
                }
            }
        }
        swarm
    }

    /// Runs the first forward pass, and reads from it the SOD of each input.
    #[inline(always)]
    pub fn start(&mut self) -> [usize; FEW] {
        self.forward();
        let count = self.strings.len();
        let mut sods = [0; FEW];
        for (lane, from) in self.strings.iter().enumerate() {
            for (index, to) in self.strings[..lane].iter().enumerate() {
                let Deltas { plus, minus } = &self.kept[from.len() * count + index].vertical;
                let below_end = V::Element::BITS - 1 - to.len();
                let rows = |bits: &V| (bits[lane].into() >> below_end).count_ones() as usize;
                let distance = from.len() + 1 + rows(plus) - rows(minus);
                sods[lane] += self.weights[index] * distance;
                sods[index] += self.weights[lane] * distance;
            }
        }
        for (lane, &sod) in self
            .sods
            .as_mut_slice()
            .iter_mut()
            .zip(sods[..count].iter().cycle())
        {
            *lane = Element::wrapping(sod);
        }
        sods
    }

    /// The first of the lanes with the least SOD, and that SOD, if it is below `limit`.
    #[inline(always)]
    pub fn best_below(&self, limit: usize) -> Option<(usize, usize)> {
        let least = self.sods.reduce_min();
        let lane = self.sods.simd_eq(least).to_bitmask().trailing_zeros();
        Some((lane as usize, least.into() as usize)).filter(|best| best.1 < limit)
    }

    /// Writes a lane's candidate over `string`.
    #[inline(always)]
    pub fn spell(&self, lane: usize, string: &mut Vec<u32>) {
        let symbols = &self.symbols[..self.lengths[lane].into() as usize];
        string.clear();
        string.extend(symbols.iter().map(|symbols| symbols[lane].into()));
    }

    /// Sizes the columns for candidates of up to `length`.
    #[inline(always)]
    fn fit(&mut self, length: usize) {
        let zero = all(self.simd, 0);
        self.symbols.resize(length + 1, zero);
        self.equal.resize((length + 1) * self.strings.len(), zero);
    }

    #[inline(always)]
    pub fn forward(&mut self) {
        let count = self.strings.len();
        let (zero, one): (V, V) = (all(self.simd, 0), all(self.simd, 1));
        let carry = Deltas {
            plus: one,
            minus: zero,
        };
        let mut front = [Deltas {
            plus: !one,
            minus: one,
        }; FEW];
        let blank = Kept {
            vertical: carry,
            d0: zero,
            equal: zero,
        };
        self.kept
            .resize(self.kept.len().max(self.equal.len()), blank);
        for (kept, equal) in self
            .kept
            .chunks_exact_mut(count)
            .zip(self.equal.chunks_exact(count))
        {
            for ((vertical, kept), &equal) in front.iter_mut().zip(kept).zip(equal) {
                let (next, _, d0) = advance(*vertical, equal, carry);
                *kept = Kept {
                    vertical: Deltas {
                        plus: vertical.plus.reverse_bits(),
                        minus: vertical.minus.reverse_bits(),
                    },
                    d0: d0.reverse_bits(),
                    equal: equal.reverse_bits(),
                };
                *vertical = next;
            }
        }
    }

    /// The backward pass. An edit's rank has its gain in the high byte, and in the low one its code
    /// or symbol, scrambled by `random`. So the highest rank breaks ties at random.
    #[inline(always)]
    pub fn best_edits(&self, random: V) -> Edits<V> {
        let Self {
            simd,
            strings,
            weights,
            ..
        } = *self;
        let (zero, byte): (V, V) = (all(simd, 0), all(simd, 0xFF));
        let (code_noise, symbol_noise) = (random & byte, random >> 8 & byte);
        let (mut best_rank, mut best_symbol) = (zero, zero);
        let mut near = [Near {
            best: zero,
            close: zero,
        }; FEW];
        let mut deciding = [[zero; 2]; FEW];
        let can_grow = self.lengths.simd_lt(all::<S, V>(simd, ROOM));
        let columns = self.kept.chunks_exact(strings.len()).zip(&self.symbols);
        for (position, (kept, &present)) in columns.enumerate().rev() {
            let here: V = all(simd, position);
            let at_end = self.lengths.simd_eq(here);
            let mut gains = [zero; 3];
            for (index, (kept, near)) in kept.iter().zip(&mut near).enumerate() {
                let weight: V = all(simd, weights[index] << 8);
                let end = all(simd, 1 << (V::Element::BITS - 1 - strings[index].len()));
                let mut crossing = cross(*near, kept.vertical, kept.d0, kept.equal);
                crossing.near.best = at_end.select(end, crossing.near.best);
                let inserting;
                (*near, inserting) = ascend(crossing.near, kept.vertical);
                for (kind, effect) in [(INSERT, inserting), (REPLACE, crossing.replacing)] {
                    let may_raise = effect.any_keeps.simd_eq(zero);
                    gains[kind] += may_raise.select(zero, weight);
                    deciding[index][kind] = may_raise.select(effect.keeps, effect.lowers);
                }
                for bits in crossing.deleting {
                    gains[DELETE] += bits.simd_eq(zero).select(zero, weight);
                }
            }
            let mut symbols = [zero; 3];
            for same in self.occurrences.chunk_by(|a, b| a.symbol == b.symbol) {
                let mut ranks = [symbol_noise ^ all::<S, V>(simd, same[0].symbol as usize); 2];
                for occurrence in same {
                    let weight = V::splat(simd, occurrence.weight);
                    for (rank, &rows) in ranks
                        .iter_mut()
                        .zip(&deciding[occurrence.string as usize % FEW])
                    {
                        *rank += (rows & occurrence.mirrored)
                            .simd_eq(zero)
                            .select(zero, weight);
                    }
                }
                for (best, rank) in symbols.iter_mut().zip(ranks) {
                    *best = best.max(rank);
                }
            }
            let free = !self.barred.simd_eq(here);
            let has_symbol = free & self.lengths.simd_gt(here);
            let changes = !((symbols[REPLACE] ^ symbol_noise) & byte).simd_eq(present);
            let allowed = [
                (has_symbol | free & at_end) & can_grow,
                has_symbol & changes,
                has_symbol,
            ];
            for kind in [INSERT, REPLACE, DELETE] {
                let code = code_noise ^ all::<S, V>(simd, 4 * position + kind);
                let rank = gains[kind] + (symbols[kind] & !byte | code);
                let better = allowed[kind] & rank.simd_gt(best_rank);
                best_rank = better.select(rank, best_rank);
                best_symbol = better.select(symbols[kind], best_symbol);
            }
        }
        // A lane with no edit to make gets one past its end, which changes nothing.
        let stuck = best_rank.simd_eq(zero);
        Edits {
            gains: stuck.select(all(simd, weights.iter().sum()), best_rank >> 8),
            codes: stuck.select(
                all(simd, 4 * ROOM + REPLACE),
                (best_rank ^ code_noise) & byte,
            ),
            symbols: (best_symbol ^ symbol_noise) & byte,
        }
    }

    #[inline(always)]
    pub fn make(&mut self, edits: Edits<V>) {
        let (simd, count) = (self.simd, self.strings.len());
        let (zero, one): (V, V) = (all(simd, 0), all(simd, 1));
        let total: V = all(simd, self.weights.iter().sum());
        let (positions, kinds) = (edits.codes >> 2, edits.codes & all::<S, V>(simd, 3));
        let inserts = kinds.simd_eq(all::<S, V>(simd, INSERT));
        let deletes = kinds.simd_eq(all::<S, V>(simd, DELETE));
        self.sods = self.sods + total - edits.gains;
        self.lengths = self.lengths + inserts.select(one, zero) - deletes.select(one, zero);
        self.barred = edits.gains.simd_gt(total).select(!zero, positions);

        let mut new = [zero; FEW + 1];
        new[count] = edits.symbols;
        for occurrence in &self.occurrences {
            let chosen = edits
                .symbols
                .simd_eq(all::<S, V>(simd, occurrence.symbol as usize));
            let rows = &mut new[occurrence.string as usize];
            *rows = chosen.select(V::splat(simd, occurrence.rows), *rows);
        }
        let mut before = [zero; FEW + 1];
        for position in 0..self.symbols.len() {
            let here: V = all(simd, position);
            let (at, past) = (positions.simd_eq(here), positions.simd_lt(here));
            let (from_after, from_before) = (deletes & (at | past), inserts & past);
            for index in 0..=count {
                let (cells, stride) = if index == count {
                    (&mut self.symbols[position..], 1)
                } else {
                    (&mut self.equal[position * count + index..], count)
                };
                let (old, after) = (cells[0], *cells.get(stride).unwrap_or(&zero));
                let kept = from_before.select(before[index], at.select(new[index], old));
                cells[0] = from_after.select(after, kept);
                before[index] = old;
            }
        }
        self.fit(self.lengths.reduce_max().into() as usize);
    }
}
