//! Exact scores for every symbol of an alphabet.

use std::ops::Range;

use edit_core::{Numbered, Run, Space};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use seq_batch::Aligned;

use super::passes::{Passes, Slot, Tables, Visitor};
use super::{PricedPack, deal, limits, span};
use crate::Error;
use crate::grain::TOLERANCE;
use crate::problem::Problem;
use crate::search::neighbourhood::{Scored, Scorer};
use crate::search::sweep::{Cell, LANES, Limits, Shares, sweep};
use crate::search::tally::{Gauge, Tally};

/// Up to this many symbols, all are tried however long the strings are.
const SMALL_ALPHABET: usize = 64;
/// The most substitution costs to store, with a small alphabet and with a large one.
const MOST_PRICES: [usize; 2] = [1 << 25, 1 << 20];

struct ProfiledPack<'a> {
    priced: PricedPack<'a, u32>,
    /// The cost of replacing each symbol of the alphabet with each symbol of the pack.
    profile: Aligned<f64>,
}

impl ProfiledPack<'_> {
    #[inline(always)]
    fn prices(&self, symbol: usize) -> &[f64] {
        let cells = self.priced.inserts.len() * LANES;
        &self.profile[symbol * cells..][..cells]
    }
}

#[derive(Default)]
struct Workspace {
    tally: Tally,
    tables: Tables,
    joins: Vec<Cell<f64>>,
}

pub(in crate::search) struct EverySymbolScorer<'a> {
    shares: Shares<ProfiledPack<'a>, Workspace>,
    /// The cost of deleting each symbol.
    deletes: Vec<f64>,
    /// The most that one edit can change a distance by.
    dearest: f64,
    limits: Limits,
    /// Whether edits that raise the cost are listed too.
    losing: bool,
    run: Run<'a>,
}

impl<'a> EverySymbolScorer<'a> {
    /// Whether the alphabet is small enough, for the size of the strings.
    pub fn suits(problem: &Problem<'_, Numbered<'_>>) -> bool {
        let symbols = problem.space.alphabet_size();
        let cells = problem.size() + LANES * problem.longest();
        symbols > 0
            && symbols.saturating_mul(cells) <= MOST_PRICES[usize::from(symbols > SMALL_ALPHABET)]
    }

    pub fn new(problem: &Problem<'a, Numbered<'_>>, losing: bool) -> Self {
        let symbols = 0..problem.space.alphabet_size() as u32;
        let (shares, inserts): (Shares<_, Workspace>, Range<f64>) = deal(problem, |priced| {
            let rows = priced.inserts.len();
            let mut profile = Aligned::filled(symbols.len() * rows * LANES, 0.0);
            for symbol in symbols.clone() {
                priced.price(
                    &symbol,
                    0..rows,
                    &mut profile[symbol as usize * rows * LANES..],
                );
            }
            ProfiledPack { priced, profile }
        });
        let deletes: Vec<f64> = symbols
            .map(|symbol| problem.space.costs().delete(&symbol))
            .collect();
        let delete_span = span(deletes.iter().copied());
        let substitute = span(shares.packs().flat_map(|pack| pack.profile.iter().copied())).end;
        let dearest = substitute
            .min(inserts.end + delete_span.end)
            .max(inserts.end)
            .max(delete_span.end);
        // The best path may get dearer by that much, and another cheaper by as much.
        let limits = limits(&inserts, &delete_span, 2.0 * dearest);
        Self {
            shares,
            deletes,
            dearest,
            limits,
            losing,
            run: problem.run,
        }
    }
}

impl Scorer<u32> for EverySymbolScorer<'_> {
    fn score(&mut self, scored: &mut Scored<u32>, tie_break: u32) -> Result<(), Error> {
        let (candidate, run) = (&scored.string[..], self.run);
        let deletes: Vec<f64> = candidate
            .iter()
            .map(|&symbol| self.deletes[symbol as usize])
            .collect();
        let reset =
            |workspace: &mut Workspace| workspace.tally.reset(candidate.len(), self.deletes.len());
        scored.cost = self.shares.sum(
            run,
            reset,
            |profiled,
             Workspace {
                 tally,
                 tables,
                 joins,
             }| {
                let shared = &*profiled;
                let mut passes = Passes {
                    priced: &shared.priced,
                    candidate,
                    deletes: &deletes,
                    profile: Some(&|&symbol| shared.prices(symbol as usize)),
                    slack: self.limits.slack,
                    tables,
                    visitor: EverySymbol {
                        profiled: shared,
                        deletes: &self.deletes,
                        dearest: self.dearest,
                        tally,
                        joins,
                    },
                    level: run.simd_level(),
                    live: 0..0,
                };
                let distances = sweep(
                    &mut passes,
                    &shared.priced.pack,
                    candidate.len(),
                    self.limits,
                    run,
                )?;
                Ok(profiled.priced.pack.record(distances))
            },
        )?;
        let most_delta = if self.losing {
            f64::INFINITY
        } else {
            self.tolerance(scored.cost)
        };
        let gauge = Gauge {
            alphabet_size: self.deletes.len(),
            base: 0.0,
            scale: 1.0,
        };
        let tally = self.shares.merged(|workspace| &mut workspace.tally);
        tally.list_moves(scored, gauge, most_delta, tie_break);
        Ok(())
    }

    fn tolerance(&self, cost: f64) -> f64 {
        TOLERANCE * cost
    }
}

struct EverySymbol<'v> {
    profiled: &'v ProfiledPack<'v>,
    deletes: &'v [f64],
    dearest: f64,
    tally: &'v mut Tally,
    joins: &'v mut Vec<Cell<f64>>,
}

impl Visitor for EverySymbol<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, slot: Slot<'_>) {
        let far = f64x8::splat(simd, f64::INFINITY);
        // The cheapest way past the slot without a row's symbol, and with one but for its price.
        let (mut skipping, mut joining) = (far, far);
        self.joins.clear();
        for (before, after) in slot.before.iter().zip(slot.after.windows(2)) {
            let before: f64x8<S> = before.load(simd);
            skipping = skipping.min(before + after[0].load::<S, f64x8<S>>(simd));
            let join = before + after[1].load::<S, f64x8<S>>(simd);
            joining = joining.min(join);
            self.joins.push(Cell::of(join));
        }
        let bound = joining.min(skipping) + self.dearest;
        let mut joins = &self.joins[..];
        let mut first = slot.first_row;
        while let [join, rest @ ..] = joins
            && join.load::<S, f64x8<S>>(simd).simd_ge(bound).all_true()
        {
            (joins, first) = (rest, first + 1);
        }
        while let [rest @ .., join] = joins
            && join.load::<S, f64x8<S>>(simd).simd_ge(bound).all_true()
        {
            joins = rest;
        }
        let weights = f64x8::simd_from(simd, self.profiled.priced.pack.weights);
        let distances = f64x8::simd_from(simd, *slot.distances);
        let gains = self.tally.slot(slot.slot);
        *gains.deletion += weighted_gain(distances, skipping, weights);
        for (symbol, (gain, &delete)) in gains.by_symbol.iter_mut().zip(self.deletes).enumerate() {
            let prices = self
                .profiled
                .prices(symbol)
                .as_chunks::<LANES>()
                .0
                .iter()
                .skip(first);
            // Two minima at once, since each step waits for the one before.
            let (mut least, mut other) = (skipping + delete, far);
            for (join, price) in joins.iter().zip(prices) {
                (least, other) = (
                    other,
                    least.min(join.load::<S, f64x8<S>>(simd) + f64x8::simd_from(simd, *price)),
                );
            }
            *gain += weighted_gain(distances, least.min(other), weights);
        }
    }
}

#[inline(always)]
fn weighted_gain<S: Simd>(before: f64x8<S>, after: f64x8<S>, weights: f64x8<S>) -> f64 {
    let unused = weights.simd_eq(0.0);
    unused
        .select(weights, (before - after) * weights)
        .reduce_sum()
}
