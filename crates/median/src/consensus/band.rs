//! The cells that matter: a few on either side of each read's own alignment to the median.
//!
//! Reads lie side by side, one in each lane. For each position of the median there is one
//! [`Strip`] of [`WIDTH`] consecutive positions in every read. A candidate borrows the strips of
//! the median positions that it aligns to, so the band is built once for a whole search.

use std::borrow::Cow;

use edit_core::{Edit, Operation};
use fearless_simd::{Simd, i32x16, prelude::*, u32x16};

use super::copies::Read;

pub(super) const LANES: usize = 16;
pub(super) const WIDTH: usize = 8;

/// The most that a strip starts after the one before it.
pub(super) const MAX_STEP: i32 = 2;
/// The cell that the alignment passes through.
const CENTRE: i32 = WIDTH as i32 / 2 - 1;
/// How far insertions may take a read ahead of the band. More than that could not be aligned, and
/// says nothing about the source, so it is cut out of the read.
pub(super) const MAX_LEAD: i32 = WIDTH as i32 - 3;
/// What lies beyond the ends of a read.
pub(super) const NOTHING: u32 = u32::MAX - 1;

/// Cell `k` of a lane stands for having written the first `start + k` symbols of its read.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Strip {
    pub start: [i32; LANES],
    /// The symbol that each cell would write next.
    pub next: [[u32; LANES]; WIDTH],
}

/// The band for up to [`LANES`] reads.
#[derive(Debug, Default)]
pub(super) struct Band {
    /// One for each symbol of the median, one for the end mark and one for after it.
    pub strips: Vec<Strip>,
    /// The length of each read, less what was cut out.
    pub lengths: [i32; LANES],
    /// How many lanes hold a read.
    pub reads: usize,
}

impl Band {
    #[inline(always)]
    pub fn lay<S: Simd>(&mut self, simd: S, reads: &[Read], median_length: usize) {
        // Until the centres are known, a strip holds the step to it from the one before.
        let blank = |step: i32| Strip {
            start: std::array::from_fn(|lane| if lane < reads.len() { step } else { 0 }),
            next: [[NOTHING; LANES]; WIDTH],
        };
        self.strips.clear();
        self.strips.reserve_exact(median_length + 2);
        self.strips.push(blank(0));
        self.strips.resize(median_length + 1, blank(1));
        self.strips.push(blank(0));
        let kept = (reads.iter().enumerate()).map(|(lane, read)| self.follow(read, lane));
        let kept: Vec<_> = kept.collect();
        self.centre(simd);
        (self.lengths, self.reads) = ([0; LANES], reads.len());
        for (lane, symbols) in kept.iter().enumerate().take(LANES) {
            self.lengths[lane] = symbols.len() as i32;
            let symbols = &symbols[..];
            let fill = |strip: &mut Strip, k: usize| {
                let at = (strip.start[lane] + k as i32) as usize;
                strip.next[k][lane] = symbols.get(at).copied().unwrap_or(NOTHING);
            };
            (0..WIDTH).for_each(|k| fill(&mut self.strips[0], k));
            for strip in &mut self.strips {
                fill(strip, WIDTH - 2);
                fill(strip, WIDTH - 1);
            }
        }
        // All but the last two cells of a strip are cells of the one before.
        for index in 1..self.strips.len() {
            let (done, rest) = self.strips.split_at_mut(index);
            let (before, strip) = (&done[index - 1], &mut rest[0]);
            let step =
                i32x16::load_array(simd, strip.start) - i32x16::load_array(simd, before.start);
            let (still, double) = (step.simd_eq(0), step.simd_eq(2));
            for k in 0..WIDTH - 2 {
                let same = u32x16::load_array(simd, before.next[k]);
                let one_on = u32x16::load_array(simd, before.next[k + 1]);
                let two_on = u32x16::load_array(simd, before.next[k + 2]);
                strip.next[k] = still.select(same, double.select(two_on, one_on)).to_array();
            }
        }
    }

    /// Enters a read's insertions and deletions in the steps, and returns what is kept of it.
    fn follow<'r>(&mut self, read: &'r Read, lane: usize) -> Cow<'r, [u32]> {
        let (mut kept, mut copied, mut passed, mut lead) = (Vec::new(), 0, 0, 0);
        for edit in read.edits.iter() {
            lead = 0.max(lead - (edit.source - passed) as i32);
            let [inserts, deletes] = [Operation::Insert, Operation::Delete]
                .map(|kind| i32::from(edit.operation == kind));
            passed = edit.source + deletes as usize;
            if lead + inserts > MAX_LEAD {
                kept.extend(&read.symbols[copied..edit.target]);
                copied = edit.target + 1;
            } else {
                lead += inserts;
                self.strips[edit.source + 1].start[lane] += inserts - deletes;
            }
        }
        if copied == 0 {
            return Cow::Borrowed(&read.symbols);
        }
        kept.extend(&read.symbols[copied..]);
        Cow::Owned(kept)
    }

    /// Turns the steps into starts, spreading each above [`MAX_STEP`] over those on both sides.
    #[inline(always)]
    fn centre<S: Simd>(&mut self, simd: S) {
        let zero = i32x16::splat(simd, 0);
        let (mut written, mut late) = (zero, zero);
        let mut lates = Vec::with_capacity(self.strips.len());
        for strip in &mut self.strips {
            written += i32x16::load_array(simd, strip.start);
            late = (late + MAX_STEP).min(written);
            strip.start = written.to_array();
            lates.push(late.to_array());
        }
        let mut early = zero;
        for (strip, late) in self.strips.iter_mut().zip(lates).rev() {
            early = (early - MAX_STEP).max(i32x16::load_array(simd, strip.start));
            let centre = (early + i32x16::load_array(simd, late)) >> 1;
            strip.start = (centre - CENTRE).to_array();
        }
    }
}

/// The strip for each symbol of a candidate, for its end mark and for after that, given a script
/// from the median to it.
pub(super) fn strips_for(edits: &[Edit], median_length: usize) -> Vec<usize> {
    let mut strips = Vec::with_capacity(median_length + edits.len() + 2);
    let mut next = 0;
    for edit in edits {
        strips.extend(next..edit.source);
        next = edit.source;
        match edit.operation {
            Operation::Insert => strips.push(next),
            Operation::Delete => next += 1,
            Operation::Replace => {}
        }
    }
    strips.extend(next..median_length + 2);
    strips[0] = 0;
    strips
}
