//! The cells that matter: a few on either side of each read's own alignment to the median.
//!
//! Reads lie side by side, one in each lane. For each position of the median there is one
//! [`Strip`] of [`WIDTH`] consecutive positions in every read. A candidate borrows the strips of
//! the median positions that it aligns to, so the band is built once for a whole search. Where the
//! median is cut into [`Tracks`], each lane holds a piece of a read, and counts from the cut.

use std::borrow::Cow;
use std::ops::Range;

use edit_core::{Edit, Operation};
use fearless_simd::{Simd, i32x16, mask32x16, prelude::*, u32x16};

use super::copies::Read;
use super::tracks::Tracks;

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

impl Strip {
    const BLANK: Self = Self {
        start: [0; LANES],
        next: [[NOTHING; LANES]; WIDTH],
    };
}

/// The band for up to [`LANES`] reads.
#[derive(Debug, Default)]
pub(super) struct Band {
    /// One for each row of the longest track and one for after it, and then any blends.
    pub strips: Vec<Strip>,
    /// The length of each lane's piece of a read, less what was cut out.
    pub lengths: [i32; LANES],
    /// How many lanes each track has.
    pub reads: usize,
    pub tracks: Tracks,
    /// Room to work out the start of each strip.
    starts: Vec<[i32; LANES]>,
}

impl Band {
    /// The lanes in use.
    pub fn lanes(&self) -> Range<usize> {
        0..self.tracks.lanes(self.tracks.count - 1, self.reads).end
    }

    #[inline(always)]
    pub fn lay<S: Simd>(&mut self, simd: S, reads: &[Read], tracks: Tracks) {
        (self.reads, self.tracks) = (reads.len(), tracks);
        let pieces = self.steps(reads);
        // What an earlier band left in the lanes without a read counts for nothing.
        self.strips
            .reserve_exact(self.starts.len().saturating_sub(self.strips.len()));
        self.strips.resize(self.starts.len(), Strip::BLANK);
        self.centre(simd);
        let pieces = pieces.each_ref().map(|piece| &piece[..]);
        self.lengths = pieces.map(|piece| piece.len() as i32);
        let pieces = &pieces[..self.lanes().end];
        for (index, strip) in self.strips.iter_mut().enumerate() {
            for (lane, symbols) in pieces.iter().enumerate() {
                let at = |k: usize| (strip.start[lane] + k as i32) as usize;
                let inside = symbols.get(at(WIDTH - 2)..).and_then(<[u32]>::first_chunk);
                if let Some(&[first, second]) = inside.filter(|_| index > 0) {
                    (strip.next[WIDTH - 2][lane], strip.next[WIDTH - 1][lane]) = (first, second);
                    continue;
                }
                for k in if index > 0 { WIDTH - 2 } else { 0 }..WIDTH {
                    strip.next[k][lane] = symbols.get(at(k)).copied().unwrap_or(NOTHING);
                }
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

    /// Drops the blends, and returns the last of the other strips.
    pub fn forget_blends(&mut self) -> usize {
        self.strips.truncate(self.starts.len());
        self.starts.len() - 1
    }

    /// A strip that has each track's lanes from its one of `strips`.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, simd: S, strips: &[usize]) -> usize {
        if strips.iter().all(|&strip| strip == strips[0]) {
            return strips[0];
        }
        let mut blend = self.strips[strips[0]];
        for (track, &strip) in strips.iter().enumerate().skip(1) {
            let lanes = mask32x16::from_bitmask(
                simd,
                u64::MAX << self.tracks.lanes(track, self.reads).start,
            );
            let own = &self.strips[strip];
            let [new, old] = [
                i32x16::load_array(simd, own.start),
                i32x16::load_array(simd, blend.start),
            ];
            blend.start = lanes.select(new, old).to_array();
            for (next, own) in blend.next.iter_mut().zip(&own.next) {
                let [new, old] = [
                    u32x16::load_array_ref(simd, own),
                    u32x16::load_array_ref(simd, next),
                ];
                *next = lanes.select(new, old).to_array();
            }
        }
        self.strips.push(blend);
        self.strips.len() - 1
    }

    /// Puts in `starts` the step to each strip from the one before, and returns each lane's piece.
    #[inline(always)]
    fn steps<'r>(&mut self, reads: &'r [Read]) -> [Cow<'r, [u32]>; LANES] {
        let tracks = self.tracks;
        let longest = tracks
            .stretches()
            .fold(0, |most, rows| most.max(rows.len()));
        self.starts.clear();
        self.starts.resize(longest + 1, [0; LANES]);
        for (track, stretch) in tracks.stretches().enumerate() {
            let lanes = tracks.lanes(track, reads.len());
            let own: [i32; LANES] = std::array::from_fn(|lane| lanes.contains(&lane).into());
            // The end mark writes nothing.
            let symbols = stretch.len() - usize::from(track + 1 == tracks.count);
            for steps in &mut self.starts[1..=symbols] {
                *steps = std::array::from_fn(|lane| steps[lane] | own[lane]);
            }
        }
        let mut pieces = <[Cow<[u32]>; LANES]>::default();
        for (index, read) in reads.iter().enumerate() {
            let (mut edits, mut written) = (&read.edits[..], 0);
            for (track, stretch) in tracks.stretches().enumerate() {
                let (own, rest) =
                    edits.split_at(edits.partition_point(|edit| edit.source < stretch.end));
                let lane = tracks.lanes(track, reads.len()).start + index;
                (pieces[lane], written) = self.follow(&read.symbols, own, (stretch, written), lane);
                edits = rest;
            }
        }
        pieces
    }

    /// Enters in the steps the insertions and deletions of the piece of a read that starts at
    /// `first`, and belongs to a `stretch`. Returns what is kept of it, and where it ends.
    fn follow<'r>(
        &mut self,
        symbols: &'r [u32],
        edits: &[Edit],
        (stretch, first): (Range<usize>, usize),
        lane: usize,
    ) -> (Cow<'r, [u32]>, usize) {
        let (mut kept, mut copied, mut passed, mut lead) = (Vec::new(), first, stretch.start, 0);
        let mut end = first + stretch.len();
        for edit in edits {
            lead = 0.max(lead - (edit.source - passed) as i32);
            let [inserts, deletes] = [Operation::Insert, Operation::Delete]
                .map(|kind| i32::from(edit.operation == kind));
            passed = edit.source + deletes as usize;
            end = end + inserts as usize - deletes as usize;
            if lead + inserts > MAX_LEAD {
                kept.extend(&symbols[copied..edit.target]);
                copied = edit.target + 1;
            } else {
                lead += inserts;
                self.starts[edit.source - stretch.start + 1][lane] += inserts - deletes;
            }
        }
        let rest = &symbols[copied..end.min(symbols.len())];
        if copied == first {
            return (Cow::Borrowed(rest), end);
        }
        kept.extend(rest);
        (Cow::Owned(kept), end)
    }

    /// Turns the steps into starts, spreading each above [`MAX_STEP`] over those on both sides.
    #[inline(always)]
    fn centre<S: Simd>(&mut self, simd: S) {
        let zero = i32x16::splat(simd, 0);
        let (mut written, mut late) = (zero, zero);
        for (strip, step) in self.strips.iter_mut().zip(&mut self.starts) {
            written += i32x16::load_array(simd, *step);
            late = (late + MAX_STEP).min(written);
            (*step, strip.start) = (written.to_array(), late.to_array());
        }
        let mut early = zero;
        for (strip, written) in self.strips.iter_mut().zip(&self.starts).rev() {
            early = (early - MAX_STEP).max(i32x16::load_array(simd, *written));
            let centre = (early + i32x16::load_array(simd, strip.start)) >> 1;
            strip.start = (centre - CENTRE).to_array();
        }
    }
}
