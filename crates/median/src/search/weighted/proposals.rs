//! Scores for symbols drawn from the alignments, where there are too many to try them all.
//!
//! Each string offers one symbol at each slot: the one that it aligns there. The cost model turns
//! those into a proposal, or else the commonest few are tried. A symbol is priced against the
//! offered one alone, which can only understate its gain.

use std::ops::Range;

use edit_core::{CostModel, Run, Space};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::passes::{Passes, Slot, Tables, Visitor};
use super::{PricedPack, deal, limits, span};
use crate::Error;
use crate::grain::TOLERANCE;
use crate::problem::Problem;
use crate::search::neighbourhood::{Change, Move, Scored, Scorer};
use crate::search::sweep::{Cell, LANES, Shares, grow, sweep};

/// How many distinct symbols are counted at a slot, and how many of those are tried.
const COUNTED: usize = 16;
const TRIED: usize = 3;
/// Proposals such as a mean improve for ever, by less and less. This share of the SOD is too little.
const NEGLIGIBLE: f64 = 1e-3;

/// What a pack's strings offer at one slot. Costs are changes to the distance.
#[derive(Clone, Copy, Default)]
struct Offers {
    /// The position of the offered symbol.
    row: Cell<f64>,
    /// The cost of aligning a new symbol with it, but for the substitution.
    joining: Cell<f64>,
    /// The cost of aligning nothing with the slot.
    skipping: Cell<f64>,
}

struct OfferingPack<'a, T> {
    priced: PricedPack<'a, T>,
    offers: Vec<Offers>,
}

/// One string's offer.
struct Offer<T> {
    /// A copy, since it is read many times and the strings lie far apart in memory.
    symbol: Option<T>,
    weight: f64,
    joining: f64,
    skipping: f64,
}

pub(in crate::search) struct ProposalScorer<'a, T> {
    shares: Shares<OfferingPack<'a, T>, Tables>,
    costs: &'a dyn CostModel<T>,
    inserts: Range<f64>,
    /// Whether insertions that cannot gain are wanted too, as for a fixed length.
    every_insert: bool,
    model_proposes: bool,
    run: Run<'a>,
}

impl<'a, T: Clone + PartialEq + Send + Sync> ProposalScorer<'a, T> {
    pub fn new<P: Space<Symbol = T>>(problem: &Problem<'a, P>, every_insert: bool) -> Self {
        let (shares, inserts) = deal(problem, |priced| OfferingPack {
            priced,
            offers: Vec::new(),
        });
        let costs = problem.space.costs();
        let any_symbol = problem.strings.iter().find_map(|string| string.first());
        let model_proposes =
            any_symbol.is_some_and(|symbol| costs.propose(&[(symbol, 1.0)]).is_some());
        Self {
            shares,
            costs,
            inserts,
            every_insert,
            model_proposes,
            run: problem.run,
        }
    }

    fn offers(&self, slot: usize, all: &mut Vec<Offer<T>>) {
        all.clear();
        for OfferingPack { priced, offers } in self.shares.packs() {
            let Offers {
                row,
                joining,
                skipping,
            } = &offers[slot];
            all.extend(
                priced
                    .pack
                    .strings
                    .iter()
                    .enumerate()
                    .map(|(lane, string)| Offer {
                        symbol: string.get(row.0[lane] as usize).cloned(),
                        weight: priced.pack.weights[lane],
                        joining: joining.0[lane],
                        skipping: skipping.0[lane],
                    }),
            );
        }
    }

    /// The best of the symbols that the offers suggest, other than `present`, and its delta.
    fn best_symbol(&self, offers: &[Offer<T>], present: Option<&T>) -> Option<(T, f64)> {
        let costs = self.costs;
        let offered = || {
            offers
                .iter()
                .filter_map(|offer| Some((offer.symbol.as_ref()?, offer)))
        };
        // A string has a say if it has a symbol for this slot that nothing else takes up.
        let has_say = |(symbol, offer): &(&T, &Offer<T>)| match present {
            Some(present) => {
                offer.joining + costs.substitute(present, symbol)
                    <= offer.skipping + costs.delete(present)
            }
            None => offer.joining < -0.5 * costs.insert(symbol),
        };
        if present.is_none() && !self.every_insert {
            let hope = |offer: &Offer<T>| {
                offer
                    .symbol
                    .as_ref()
                    .map_or(0.0, |symbol| offer.joining.min(costs.delete(symbol)))
            };
            if offers
                .iter()
                .map(|offer| offer.weight * hope(offer))
                .sum::<f64>()
                > 0.0
            {
                return None;
            }
        }
        let mut aligned: Vec<(&T, f64)> = Vec::with_capacity(offers.len());
        aligned.extend(
            offered()
                .filter(has_say)
                .map(|(symbol, offer)| (symbol, offer.weight)),
        );
        if aligned.is_empty() {
            aligned.extend(offered().map(|(symbol, offer)| (symbol, offer.weight)));
        }
        if aligned.is_empty() {
            return None;
        }
        let tried = costs
            .propose(&aligned)
            .map_or_else(|| commonest(&aligned, present), |symbol| vec![symbol]);
        let delta = |new: &T| {
            let delete = costs.delete(new);
            let join = |offer: &Offer<T>| {
                offer.symbol.as_ref().map_or(f64::INFINITY, |symbol| {
                    offer.joining + costs.substitute(new, symbol)
                })
            };
            offers
                .iter()
                .map(|offer| offer.weight * join(offer).min(offer.skipping + delete))
                .sum::<f64>()
        };
        let scored = tried
            .into_iter()
            .filter(|symbol| Some(symbol) != present)
            .map(|symbol| {
                let delta = delta(&symbol);
                (symbol, delta)
            });
        scored.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl<T: Clone + PartialEq + Send + Sync> Scorer<T> for ProposalScorer<'_, T> {
    fn score(&mut self, scored: &mut Scored<T>, _: u32) -> Result<(), Error> {
        let (candidate, run) = (&scored.string[..], self.run);
        let slots = 2 * candidate.len() + 1;
        let deletes: Vec<f64> = candidate
            .iter()
            .map(|symbol| self.costs.delete(symbol))
            .collect();
        let delete_span = span(deletes.iter().copied());
        let limits = limits(
            &self.inserts,
            &delete_span,
            self.inserts.end + delete_span.end,
        );
        scored.cost = self.shares.sum(
            run,
            |_| (),
            |OfferingPack { priced, offers }, tables| {
                grow(offers, slots);
                let mut passes = Passes {
                    priced,
                    candidate,
                    deletes: &deletes,
                    profile: None,
                    slack: limits.slack,
                    tables,
                    visitor: &mut offers[..],
                    level: run.simd_level(),
                    live: 0..0,
                };
                let distances = sweep(&mut passes, &priced.pack, candidate.len(), limits, run)?;
                Ok(priced.pack.record(distances))
            },
        )?;
        let mut offers = Vec::new();
        for slot in 0..slots {
            run.check()?;
            self.offers(slot, &mut offers);
            let position = slot / 2;
            let present = (slot % 2 == 1).then(|| &candidate[position]);
            if let Some((symbol, delta)) = self.best_symbol(&offers, present) {
                let change = Change::putting(symbol, present.is_some());
                scored.moves.push(Move {
                    position,
                    change,
                    delta,
                });
            }
            if present.is_some() {
                let delta = offers
                    .iter()
                    .map(|offer| offer.weight * offer.skipping)
                    .sum();
                scored.moves.push(Move {
                    position,
                    change: Change::Delete,
                    delta,
                });
            }
        }
        Ok(())
    }

    fn tolerance(&self, cost: f64) -> f64 {
        TOLERANCE * cost
    }

    fn negligible_gain(&self) -> Option<f64> {
        self.model_proposes.then_some(NEGLIGIBLE)
    }
}

impl Visitor for &mut [Offers] {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, slot: Slot<'_>) {
        let far = f64x8::splat(simd, f64::INFINITY);
        let [mut skipping, mut joining, mut least, mut offered] = [far; 4];
        let prices = if slot.slot % 2 == 1 { slot.prices } else { &[] };
        let mut row = f64x8::splat(simd, slot.first_row as f64);
        for (index, (before, after)) in slot.before.iter().zip(slot.after.windows(2)).enumerate() {
            let before: f64x8<S> = before.load(simd);
            skipping = skipping.min(before + after[0].load::<S, f64x8<S>>(simd));
            let join = before + after[1].load::<S, f64x8<S>>(simd);
            let priced = join + f64x8::simd_from(simd, *prices.get(index).unwrap_or(&[0.0; LANES]));
            let better = priced.simd_lt(least);
            least = least.min(priced);
            joining = better.select(join, joining);
            offered = better.select(row, offered);
            row += 1.0;
        }
        let distances = f64x8::simd_from(simd, *slot.distances);
        self[slot.slot] = Offers {
            row: Cell::of(offered),
            joining: Cell::of(joining - distances),
            skipping: Cell::of(skipping - distances),
        };
    }
}

/// The symbols with the most weight, other than `present`.
///
/// Symbols can only be compared for equality, so this keeps a bounded number of counts, and a new
/// symbol takes over the smallest (Metwally's space-saving count). No heavy symbol is missed.
fn commonest<T: Clone + PartialEq>(aligned: &[(&T, f64)], present: Option<&T>) -> Vec<T> {
    let mut counts: Vec<(&T, f64)> = Vec::with_capacity(COUNTED);
    for &(symbol, weight) in aligned.iter().filter(|pair| Some(pair.0) != present) {
        if let Some(count) = counts.iter_mut().find(|count| count.0 == symbol) {
            count.1 += weight;
        } else if counts.len() < COUNTED {
            counts.push((symbol, weight));
        } else if let Some(least) = counts.iter_mut().min_by(|a, b| a.1.total_cmp(&b.1)) {
            *least = (symbol, least.1 + weight);
        }
    }
    counts.sort_by(|a, b| b.1.total_cmp(&a.1));
    counts
        .iter()
        .take(TRIED)
        .map(|count| count.0.clone())
        .collect()
}
