//! Filling the lanes when a group has few reads.
//!
//! Where all reads agree with the median, and no repeat lets an edit slide past, every likely
//! alignment passes through one cell. The likelihood is then the product of those on each side. So
//! the median is cut at such anchors, and each stretch gets a track: lanes of its own, with a piece
//! of one read in each. The tracks advance together, each by its own rows.

use std::ops::Range;

use super::band::LANES;
use super::copies::{PERIODS, Read};

/// Each track adds to the cost of a step, so more than this gain little.
pub(super) const TRACKS: usize = 4;
/// A stretch is about this long at least.
const SHORTEST: usize = 20;
/// An anchor has at least, and ideally, this many symbols on each side that no read edits.
const LEAST_CLEAR: usize = 2;
const MOST_CLEAR: usize = 4;
/// Each such symbol is worth this much of the distance from an even cut.
const CLEARANCE_WORTH: usize = 3;
/// The furthest that an anchor is sought from an even cut.
const FURTHEST: usize = 200;

/// Where the median is cut.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tracks {
    /// The first row of each track, and then the number of rows with the end mark's.
    cuts: [usize; TRACKS + 1],
    pub count: usize,
}

impl Tracks {
    pub fn new(reads: &[Read], median: &[u32]) -> Self {
        let mut tracks = Self {
            cuts: [0; TRACKS + 1],
            count: 1,
        };
        let wanted = (LANES / reads.len())
            .min(median.len() / SHORTEST)
            .min(TRACKS);
        if wanted > 1 {
            let mut edited = vec![false; median.len() + 1];
            for edit in reads.iter().flat_map(|read| &*read.edits) {
                edited[edit.source] = true;
            }
            let reach = (median.len() / wanted / 3).min(FURTHEST);
            for even in (1..wanted).map(|cut| cut * median.len() / wanted) {
                let merit = |at: usize| {
                    let clear = clearance(median, &edited, at);
                    let merit = CLEARANCE_WORTH * clear + reach - at.abs_diff(even);
                    (clear >= LEAST_CLEAR && !recurs(median, at)).then_some((merit, at))
                };
                if let Some((_, at)) = (even - reach..=even + reach).filter_map(merit).max() {
                    tracks.cuts[tracks.count] = at;
                    tracks.count += 1;
                }
            }
        }
        tracks.cuts[tracks.count] = median.len() + 1;
        tracks
    }

    /// The lanes that a track has for so many `reads`.
    #[inline(always)]
    pub fn lanes(&self, track: usize, reads: usize) -> Range<usize> {
        // Spread out, fewer tracks lie across the halves that narrower vectors take.
        let is_narrow = self.count * reads <= LANES / 2;
        let first = track * if is_narrow { reads } else { LANES / self.count };
        first..first + reads
    }

    /// The rows of the median that each track has.
    pub fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).map(|track| self.cuts[track]..self.cuts[track + 1])
    }
}

/// How many symbols on each side of the cut before `at` are not `edited`; 0 in a repeat of one or
/// two symbols.
#[inline]
fn clearance(median: &[u32], edited: &[bool], at: usize) -> usize {
    // Nothing here can be predicted, so there is no branch.
    let [a, b, c, d] = [at - 2, at - 1, at, at + 1].map(|index| median[index]);
    let mut is_clear = (a != b) & (b != c) & (c != d) & ((a != c) | (b != d));
    let clear = (0..MOST_CLEAR).map(|step| {
        is_clear &= !edited[at - 1 - step] & !edited[at + step];
        usize::from(is_clear)
    });
    clear.sum()
}

/// Whether the two symbols on each side of the cut before `at` are also a period away.
fn recurs(median: &[u32], at: usize) -> bool {
    let around = |at: usize| median[at - 2..].first_chunk::<4>();
    (PERIODS.into_iter())
        .any(|period| around(at - period) == around(at) || around(at + period) == around(at))
}
