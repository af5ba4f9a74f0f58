//! What the lane scorers share: packs of strings, the band, and the two passes over a table.
//!
//! Column `i` of a table stands for the first `i` symbols of the candidate, and row `j` for the
//! first `j` of a string. Only cells near an optimal path matter, so the forward pass stays in a
//! band of diagonals that provably holds them. The backward pass needs the forward columns. When
//! they are too many to keep, it recomputes them from checkpoints, a block at a time, and those
//! from further checkpoints if need be, so memory stays near that of a few blocks.

use std::ops::Range;

use edit_core::Run;
use fearless_simd::{Simd, SimdFrom};
use seq_batch::longest_first;

use super::check_memory;
use super::tally::Tally;
use crate::Error;

/// Strings in a pack. It is the same at every SIMD level, so sums always add in one order.
pub(super) const LANES: usize = 8;
/// Strings up to this long share a pack with any shorter ones.
const SHORT: usize = 256;
/// The most threads that one group can use.
pub(super) const MOST_SHARES: usize = 8;
/// Past this many bytes of forward columns, computing them twice is quicker than keeping them.
const CACHED_BYTES: usize = 2 << 20;
/// The most bytes of forward columns that are kept at once.
pub(super) const BLOCK_BYTES: usize = if cfg!(test) { 1 << 14 } else { 1 << 24 };
/// A block has at least this many columns, however tall they are.
const FEWEST_COLUMNS: usize = if cfg!(test) { 4 } else { 24 };
/// How many diagonals past the unavoidable ones a band has when no distance is known yet.
const FIRST_REACH: f64 = 24.0;
/// How many diagonals a band allows for distances having grown since the last pass.
const SPARE_REACH: f64 = 4.0;

/// One value for each string of a pack.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Cell<E>(pub [E; LANES]);

impl<E: Copy> Cell<E> {
    #[inline(always)]
    pub fn load<S: Simd, V: SimdFrom<[E; LANES], S>>(&self, simd: S) -> V {
        V::simd_from(simd, self.0)
    }

    #[inline(always)]
    pub fn of(vector: impl Into<[E; LANES]>) -> Self {
        Self(vector.into())
    }
}

/// Up to [`LANES`] strings of similar length.
pub(super) struct Pack<'a, T> {
    pub strings: Vec<&'a [T]>,
    /// 0 in unused lanes.
    pub weights: [f64; LANES],
    /// The distances from the candidate that was swept last.
    distances: Option<[f64; LANES]>,
}

impl<'a, T> Pack<'a, T> {
    /// A pack has one band, which must reach the end of each string. So a fragment stays out of a
    /// pack of long strings, whose band it would widen to their whole table.
    pub fn all(strings: &[&'a [T]], weights: &[f64]) -> Vec<Self> {
        let pack = |members: &[usize]| Self {
            strings: members.iter().map(|&index| strings[index]).collect(),
            weights: std::array::from_fn(|lane| members.get(lane).map_or(0.0, |&i| weights[i])),
            distances: None,
        };
        let order = longest_first(strings);
        let mut rest = &order[..];
        let next = || {
            let longest = strings[*rest.first()?].len();
            let fits = |&&index: &&usize| longest <= SHORT || 2 * strings[index].len() >= longest;
            let count = rest.iter().take(LANES).take_while(fits).count();
            rest.split_off(..count).map(pack)
        };
        std::iter::from_fn(next).collect()
    }

    /// The length of the longest string.
    pub fn longest(&self) -> usize {
        self.strings[0].len()
    }

    /// Remembers the distances of a sweep, and returns their weighted sum.
    pub fn record(&mut self, distances: [f64; LANES]) -> f64 {
        self.distances = Some(distances);
        let used = &distances[..self.strings.len()];
        used.iter()
            .zip(self.weights)
            .map(|(value, weight)| value * weight)
            .sum()
    }
}

/// What limits how far a path that matters can stray from the diagonal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub cheapest_insert: f64,
    pub cheapest_delete: f64,
    /// Paths dearer than the best by more than this cannot become the best after one edit.
    pub slack: f64,
}

/// The diagonals from `above` rows over the main one to `below` rows under it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    above: usize,
    below: usize,
    last_row: usize,
}

impl Band {
    /// Holds every path that matters if the distances are at most `distances`, and `spare`
    /// diagonals more on either side.
    fn new<T>(
        pack: &Pack<'_, T>,
        length: usize,
        distances: Option<&[f64; LANES]>,
        limits: Limits,
        spare: f64,
    ) -> Self {
        let last_row = pack.longest();
        if length.max(last_row) as f64 <= FIRST_REACH {
            return Self {
                above: length,
                below: last_row,
                last_row,
            };
        }
        let detour = limits.cheapest_insert + limits.cheapest_delete;
        let (mut above, mut below) = (0.0_f64, 0.0_f64);
        for (lane, string) in pack.strings.iter().enumerate() {
            let inserts = string.len().saturating_sub(length) as f64;
            let deletes = length.saturating_sub(string.len()) as f64;
            let unavoidable = inserts * limits.cheapest_insert + deletes * limits.cheapest_delete;
            let reach = match distances {
                None => FIRST_REACH,
                Some(_) if detour == 0.0 => f64::INFINITY,
                Some(known) => {
                    ((known[lane] + limits.slack - unavoidable) / detour).max(0.0) + spare
                }
            };
            above = above.max(deletes + reach);
            below = below.max(inserts + reach);
        }
        Self {
            above: (above.ceil() as usize).min(length),
            below: (below.ceil() as usize).min(last_row),
            last_row,
        }
    }

    fn holds(self, other: Self) -> bool {
        self.above >= other.above && self.below >= other.below
    }

    /// The rows of a column, never none.
    #[inline(always)]
    pub fn rows(self, column: usize) -> Range<usize> {
        column.saturating_sub(self.above)..(column + self.below).min(self.last_row) + 1
    }

    /// The most rows that a column has.
    pub fn height(self) -> usize {
        (self.above + self.below).min(self.last_row) + 1
    }
}

/// The passes of one pack against one candidate.
pub(super) trait Sweep {
    /// One element of the front, the column that the forward pass has reached.
    type Element: Copy;
    /// What the front holds below the band.
    const UNREACHED: Self::Element;

    /// Sets the front to column 0, and returns the bytes that keeping one column takes.
    fn begin(&mut self, band: Band) -> usize;

    /// The front when it is on `column`, from the top of the band down, and how much of that is
    /// in the band.
    fn front(&mut self, band: Band, column: usize) -> (&mut [Self::Element], usize);

    /// Keeps `columns`, in place of those kept before. The front moves from the first of them to
    /// the one after the last, or stays on the table's last column.
    fn forward(&mut self, band: Band, columns: Range<usize>);

    /// The distances, when the front is on the last column.
    fn distances(&self) -> [f64; LANES];

    /// Scores the edits at the kept `columns`. Blocks come from last to first.
    fn backward(&mut self, band: Band, columns: Range<usize>, distances: &[f64; LANES]);
}

/// Runs both passes for a candidate of `length` symbols, and returns the distances.
pub(super) fn sweep<T>(
    passes: &mut impl Sweep,
    pack: &Pack<'_, T>,
    length: usize,
    limits: Limits,
    run: Run<'_>,
) -> Result<[f64; LANES], Error> {
    let mut band = Band::new(pack, length, pack.distances.as_ref(), limits, SPARE_REACH);
    loop {
        let column_bytes = passes.begin(band);
        // With blocks of the square root, one level of checkpoints is enough.
        let block = (CACHED_BYTES / column_bytes).max(length.isqrt() + 1);
        let block = block.min(BLOCK_BYTES / column_bytes).max(FEWEST_COLUMNS);
        // A block of columns, and checkpoints of about twice that.
        check_memory(column_bytes * (length + 1).min(3 * block))?;
        let mut walk = Walk {
            passes,
            band,
            block,
            checkpoints: Vec::new(),
            run,
        };
        let kept = walk.advance(0..length + 1)?;
        // A narrow band can only overstate a distance, so the second band is always wide enough.
        let distances = walk.passes.distances();
        let needed = Band::new(pack, length, Some(&distances), limits, 0.0);
        if band.holds(needed) {
            return walk.retreat(kept, &distances).map(|()| distances);
        }
        band.above = band.above.max(needed.above);
        band.below = band.below.max(needed.below);
    }
}

struct Walk<'w, P: Sweep> {
    passes: &'w mut P,
    band: Band,
    /// The most columns to keep at once, and the most checkpoints to set in one stretch.
    block: usize,
    /// Stretches of columns that wait for the backward pass, each with the front at its start.
    checkpoints: Vec<(Range<usize>, Vec<P::Element>)>,
    run: Run<'w>,
}

impl<P: Sweep> Walk<'_, P> {
    /// Takes the front through `columns`, and returns those at their end that are kept.
    fn advance(&mut self, mut columns: Range<usize>) -> Result<Range<usize>, Error> {
        while columns.len() > self.block {
            let stretch = columns.len().div_ceil(self.block).max(self.block);
            while columns.len() > stretch {
                let end = columns.start + stretch;
                let (front, in_band) = self.passes.front(self.band, columns.start);
                self.checkpoints
                    .push((columns.start..end, front[..in_band].to_vec()));
                for start in (columns.start..end).step_by(self.block) {
                    self.run.check()?;
                    self.passes
                        .forward(self.band, start..end.min(start + self.block));
                }
                columns.start = end;
            }
        }
        self.run.check()?;
        self.passes.forward(self.band, columns.clone());
        Ok(columns)
    }

    /// Runs the backward pass from the `kept` columns to the first.
    fn retreat(&mut self, mut kept: Range<usize>, distances: &[f64; LANES]) -> Result<(), Error> {
        loop {
            self.passes.backward(self.band, kept, distances);
            let Some((columns, saved)) = self.checkpoints.pop() else {
                return Ok(());
            };
            let (front, in_band) = self.passes.front(self.band, columns.start);
            front[..in_band].copy_from_slice(&saved);
            front[in_band..].fill(P::UNREACHED);
            kept = self.advance(columns)?;
        }
    }
}

/// Packs that one thread sweeps, with the scratch space and the sums that go with them.
struct Share<K, W> {
    packs: Vec<K>,
    workspace: W,
}

/// The packs of a group, split for threads.
///
/// The split depends on the input alone, so that sums do not depend on the number of threads.
pub(super) struct Shares<K, W>(Vec<Share<K, W>>);

impl<K, W: Default> Shares<K, W> {
    const NANOSECONDS_EACH: f64 = 400_000.0;

    /// Deals out `packs`, a pass over all of which takes about `nanoseconds`.
    pub fn deal(packs: Vec<K>, nanoseconds: f64) -> Self {
        let count = ((nanoseconds / Self::NANOSECONDS_EACH) as usize)
            .clamp(1, MOST_SHARES.min(packs.len()));
        let mut shares: Vec<_> = (0..count)
            .map(|_| Share {
                packs: Vec::new(),
                workspace: W::default(),
            })
            .collect();
        for (index, pack) in packs.into_iter().enumerate() {
            shares[index % count].packs.push(pack);
        }
        Self(shares)
    }
}

impl<K: Send, W: Send> Shares<K, W> {
    /// Sums `sod` over the packs, across threads. `reset` readies each workspace first.
    pub fn sum(
        &mut self,
        run: Run<'_>,
        reset: impl Fn(&mut W) + Sync,
        sod: impl Fn(&mut K, &mut W) -> Result<f64, Error> + Sync,
    ) -> Result<f64, Error> {
        let share_sod = |Share { packs, workspace }: &mut Share<K, W>| {
            reset(workspace);
            packs
                .iter_mut()
                .map(|pack| sod(pack, workspace))
                .sum::<Result<f64, Error>>()
        };
        match &mut self.0[..] {
            [only] => share_sod(only),
            shares => Ok(run.map(shares, share_sod)?.iter().sum()),
        }
    }

    /// The sum of the workspaces' tallies.
    pub fn merged(&mut self, tally: fn(&mut W) -> &mut Tally) -> &mut Tally {
        let (first, rest) = self.0.split_at_mut(1);
        let sum = tally(&mut first[0].workspace);
        rest.iter_mut()
            .for_each(|share| sum.absorb(tally(&mut share.workspace)));
        sum
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn packs(&self) -> impl Iterator<Item = &K> {
        self.0.iter().flat_map(|share| &share.packs)
    }
}

/// Makes `buffer` at least `len` long.
pub(super) fn grow<E: Clone + Default>(buffer: &mut Vec<E>, len: usize) {
    if buffer.len() < len {
        buffer.resize(len, E::default());
    }
}
