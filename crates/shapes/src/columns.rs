//! Euclidean substitution costs on vector code.
//!
//! The operations are those of [`Costs`], in the same order and with no fused multiply-add, so
//! every instruction set gives the same bits.

use std::array::from_fn;
use std::ops::Range;

use edit_core::SubstitutionRows;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use crate::step::FEATURES;
use crate::{Costs, Step};

pub(crate) const LANES: usize = 16;
/// After its weighted features, a step has its share and the cost of deleting the whole of it.
pub(crate) const SHARE: usize = FEATURES;
pub(crate) const GAP: usize = FEATURES + 1;
pub(crate) const NUMBERS: usize = FEATURES + 2;

/// Steps in blocks, each of which holds a vector for each number.
pub(crate) struct Columns<'a> {
    costs: &'a Costs,
    blocks: Vec<Block>,
    all_whole: bool,
}

#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Block(pub [[f32; LANES]; NUMBERS]);

impl<'a> Columns<'a> {
    pub fn new(costs: &'a Costs, steps: &[&Step]) -> Self {
        let mut blocks = vec![Block::WHOLE_DOTS; steps.len().div_ceil(LANES)];
        for (block, steps) in blocks.iter_mut().zip(steps.chunks(LANES)) {
            for (lane, step) in steps.iter().enumerate() {
                block.put(lane, step);
            }
        }
        let mut all_whole = true;
        dispatch!(costs.simd.level(), simd => for block in &mut blocks {
            all_whole &= block.weigh(simd, costs);
        });
        Self {
            costs,
            blocks,
            all_whole,
        }
    }

    #[inline(always)]
    fn price<S: Simd>(&self, simd: S, from: &Step, start: usize, costs: &mut [f64]) {
        let (own, whole) = (
            numbers(self.costs, from),
            self.all_whole && from.share == 1.0,
        );
        let mut blocks = self.blocks[start / LANES..].iter();
        let skipped = start % LANES;
        let (head, rest) = costs.split_at_mut(((LANES - skipped) % LANES).min(costs.len()));
        let (middle, tail) = rest.as_chunks_mut::<LANES>();
        if !head.is_empty()
            && let Some(block) = blocks.next()
        {
            head.copy_from_slice(&widened(block.price(simd, &own, whole))[skipped..][..head.len()]);
        }
        for (costs, block) in middle.iter_mut().zip(&mut blocks) {
            *costs = widened(block.price(simd, &own, whole));
        }
        if !tail.is_empty()
            && let Some(block) = blocks.next()
        {
            tail.copy_from_slice(&widened(block.price(simd, &own, whole))[..tail.len()]);
        }
    }
}

impl SubstitutionRows<Step> for Columns<'_> {
    fn fill(&self, from: &Step, range: Range<usize>, costs: &mut [f64]) {
        let costs = &mut costs[..range.len()];
        dispatch!(self.costs.simd.level(), simd => self.price(simd, from, range.start, costs));
    }
}

impl Block {
    /// Whole steps that go nowhere.
    pub const WHOLE_DOTS: Self = {
        let mut numbers = [[0.0; LANES]; NUMBERS];
        numbers[SHARE] = [1.0; LANES];
        Self(numbers)
    };

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, number: usize) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0[number])
    }

    /// Puts a step in a lane, as it is. [`weigh`](Self::weigh) follows.
    #[inline(always)]
    pub fn put(&mut self, lane: usize, step: &Step) {
        for (column, feature) in self.0.iter_mut().zip(step.features()) {
            column[lane] = feature;
        }
        self.0[SHARE][lane] = step.share;
    }

    /// Turns steps into their [`numbers`]. Returns whether all are whole.
    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, simd: S, costs: &Costs) -> bool {
        let (x, y) = (self.get(simd, 0), self.get(simd, 1));
        self.0[GAP] = ((x * x + y * y).sqrt() * costs.gap).into();
        for (feature, weight) in costs.weights.into_iter().enumerate() {
            self.0[feature] = (self.get(simd, feature) * weight).into();
        }
        self.get(simd, SHARE).simd_eq(1.0).all_true()
    }

    /// The cost of replacing the step `own` with each of these. `whole` says that no step is a part.
    #[inline(always)]
    pub fn price<S: Simd>(&self, simd: S, own: &[f32; NUMBERS], whole: bool) -> f32x16<S> {
        let first = self.get(simd, 0) - own[0];
        let mut squares = first * first;
        for (feature, &own) in own[..FEATURES].iter().enumerate().skip(1) {
            let difference = self.get(simd, feature) - own;
            squares += difference * difference;
        }
        if whole {
            return squares.sqrt();
        }
        let (shares, own_share) = (self.get(simd, SHARE), f32x16::splat(simd, own[SHARE]));
        let (gaps, own_gap) = (self.get(simd, GAP), f32x16::splat(simd, own[GAP]));
        let gaps = own_share.simd_lt(shares).select(gaps, own_gap);
        shares.min(own_share) * squares.sqrt() + (shares - own_share).abs() * gaps
    }
}

#[inline(always)]
fn widened<S: Simd>(costs: f32x16<S>) -> [f64; LANES] {
    let mut wide = [0.0; LANES];
    for (wide, cost) in wide.iter_mut().zip(<[f32; LANES]>::from(costs)) {
        *wide = cost.into();
    }
    wide
}

#[inline(always)]
pub(crate) fn numbers(costs: &Costs, step: &Step) -> [f32; NUMBERS] {
    let features = costs.weighted(step);
    from_fn(|k| match k {
        SHARE => step.share,
        GAP => costs.whole_gap(step),
        _ => features[k],
    })
}
