//! Sums, over the strings, of what each edit would gain.

use super::neighbourhood::{Change, Move, Scored};

/// The gain of every edit of a candidate, by slot (see [`Move::slot`]) and symbol.
#[derive(Default)]
pub(super) struct Tally {
    symbols: usize,
    /// For each slot: a gain for each symbol, one that all symbols share, and that of a deletion.
    gains: Vec<f64>,
    /// Gains by slot and symbol, where the alphabet is too large for a column each.
    votes: Vec<Vec<(u32, f64)>>,
}

/// One slot's part of a [`Tally`].
pub(super) struct Gains<'a> {
    pub by_symbol: &'a mut [f64],
    pub any_symbol: &'a mut f64,
    pub deletion: &'a mut f64,
}

impl Tally {
    /// Starts on a candidate of `length`, with columns for `symbols`, or with votes if that is 0.
    pub fn reset(&mut self, length: usize, symbols: usize) {
        let slots = 2 * length + 1;
        self.symbols = symbols;
        self.gains.clear();
        self.gains.resize(slots * (symbols + 2), 0.0);
        if symbols == 0 {
            self.votes.iter_mut().for_each(Vec::clear);
            self.votes.resize(slots, Vec::new());
        }
    }

    #[inline(always)]
    pub fn slot(&mut self, slot: usize) -> Gains<'_> {
        let row = &mut self.gains[slot * (self.symbols + 2)..][..self.symbols + 2];
        let (by_symbol, rest) = row.split_at_mut(self.symbols);
        let (any_symbol, deletion) = rest.split_at_mut(1);
        Gains {
            by_symbol,
            any_symbol: &mut any_symbol[0],
            deletion: &mut deletion[0],
        }
    }

    #[inline(always)]
    pub fn votes(&mut self, slot: usize) -> &mut Vec<(u32, f64)> {
        &mut self.votes[slot]
    }

    /// The memory that the votes so far take.
    pub fn vote_bytes(&self) -> usize {
        self.votes.iter().map(|votes| size_of_val(&votes[..])).sum()
    }

    /// Adds in another tally of the same candidate.
    pub fn absorb(&mut self, other: &mut Self) {
        for (sum, gain) in self.gains.iter_mut().zip(&other.gains) {
            *sum += gain;
        }
        for (all, votes) in self.votes.iter_mut().zip(&mut other.votes) {
            all.append(votes);
        }
    }

    /// Lists the best edit of each kind at each position, if its delta is at most `most_delta`.
    pub fn list_moves(
        &mut self,
        scored: &mut Scored<u32>,
        gauge: Gauge,
        most_delta: f64,
        tie_break: u32,
    ) {
        let Gauge {
            alphabet_size,
            base,
            scale,
        } = gauge;
        let least_gain = base - most_delta / scale;
        let mut sums = vec![0.0; if self.symbols == 0 { alphabet_size } else { 0 }];
        for (slot, row) in self.gains.chunks_exact_mut(self.symbols + 2).enumerate() {
            let position = slot / 2;
            let present = (slot % 2 == 1).then(|| scored.string[position]);
            let (any_symbol, deletion) = (row[self.symbols], row[self.symbols + 1]);
            // Of equally good symbols, the first after a point that moves with slot and pass wins.
            let first = || {
                let turn = (tie_break ^ slot as u32).wrapping_mul(0x9E37_79B9);
                ((u64::from(turn) * alphabet_size as u64) >> 32) as u32
            };
            let best = if self.symbols == 0 {
                best_voted(&self.votes[slot], &mut sums, present, first())
            } else {
                let gains = (0..).zip(row[..self.symbols].iter().copied());
                let absent = present.unwrap_or(u32::MAX);
                let others = gains.map(|(symbol, gain)| {
                    (
                        symbol,
                        if symbol == absent {
                            f64::NEG_INFINITY
                        } else {
                            gain
                        },
                    )
                });
                let is_enough = |any, (_, gain)| any | (gain + any_symbol >= least_gain);
                if others.clone().fold(false, is_enough) {
                    best_of(others, first())
                } else {
                    None
                }
            };
            let mut push = |change, gain: f64| {
                if gain >= least_gain {
                    let delta = scale * (base - gain);
                    scored.moves.push(Move {
                        position,
                        change,
                        delta,
                    });
                }
            };
            if let Some((symbol, gain)) = best {
                push(
                    Change::putting(symbol, present.is_some()),
                    gain + any_symbol,
                );
            }
            if present.is_some() {
                push(Change::Delete, deletion);
            }
        }
    }
}

/// The best symbol but `present`, by its `votes`. `sums` has a 0 for each symbol, and keeps it.
fn best_voted(
    votes: &[(u32, f64)],
    sums: &mut [f64],
    present: Option<u32>,
    first: u32,
) -> Option<(u32, f64)> {
    for &(symbol, gain) in votes {
        sums[symbol as usize] += gain;
    }
    let voted = votes.iter().map(|vote| vote.0);
    let tried = voted.clone().chain((!sums.is_empty()).then_some(first));
    let others = tried.filter(|&symbol| Some(symbol) != present);
    let best = best_of(others.map(|symbol| (symbol, sums[symbol as usize])), first);
    voted.for_each(|symbol| sums[symbol as usize] = 0.0);
    best
}

/// How gains become moves: a move's delta is `scale * (base - gain)`.
#[derive(Clone, Copy)]
pub(super) struct Gauge {
    pub alphabet_size: usize,
    pub base: f64,
    /// Positive.
    pub scale: f64,
}

/// The symbol with the highest gain, counting round from `first` in a tie.
#[inline]
fn best_of(gains: impl Iterator<Item = (u32, f64)> + Clone, first: u32) -> Option<(u32, f64)> {
    let higher = |most: f64, (_, gain)| if gain > most { gain } else { most };
    let highest = gains.clone().fold(f64::NEG_INFINITY, higher);
    let places = gains.map(|(symbol, gain)| {
        if gain == highest {
            symbol.wrapping_sub(first)
        } else {
            u32::MAX
        }
    });
    let place = places.fold(u32::MAX, u32::min);
    (highest > f64::NEG_INFINITY).then_some((place.wrapping_add(first), highest))
}
