//! Many pairs under any costs: Wagner and Fischer's table with one target in each lane.
//!
//! In `f64` the recurrence is the textbook's. Whole lanes instead find the greatest gain over
//! deleting one string and inserting the other, where a substitution gains `w = delete + insert −
//! substitute`, or 0. Neighbouring cells of that table differ by at most the greatest `w`, so lanes
//! hold only differences, and stay narrow however long the strings are. With `u` the difference
//! down the previous column and `v` the one along the previous row:
//!
//! ```text
//! z = max(w, u, v)    u' = z − v    v' = z − u
//! ```
//!
//! Both take O(mn / lanes) time and O(n) memory a pair.

use fearless_simd::{Simd, SimdBase, dispatch};
use seq_batch::{Aligned, SimdLevel};

use super::rows::Rows;
use super::{Lane, Pricer, load, store};
use crate::batch::{Group, Kernel, Sorted, Tile};
use crate::grid::check_overflow;
use crate::limits::keeper;
use crate::{Error, Run, Space};

/// One cell waits for the last, so this many rows are swept together.
const DEPTH: usize = 4;

/// Longer targets would not fit the cache side by side.
const LONGEST: usize = 1 << 12;

/// The most memory for the targets that are kept packed between calls.
const KEPT_BYTES: usize = if cfg!(test) { 1 << 15 } else { 1 << 28 };

const MOST_LANES: usize = 64;

pub(crate) struct WeightedLanes<E: Lane, P: Pricer<E>> {
    pricer: P,
    groups: Vec<Group>,
    packed: Vec<Option<Packed<E, P::Columns>>>,
    simd: SimdLevel,
}

/// A group's symbols side by side.
struct Packed<E, C> {
    columns: C,
    insertions: Aligned<E>,
    /// The cost of inserting all of each target.
    totals: Vec<f64>,
}

impl<E: Lane, P: Pricer<E>> WeightedLanes<E, P> {
    /// Packs `targets`. A deletion plus an insertion must be less than [`Lane::NEVER`].
    pub fn new(pricer: P, targets: &Sorted<P::Symbol>, run: Run<'_>) -> Result<Self, Error> {
        let simd = run.simd_level();
        let lanes = simd.lanes::<E>();
        let groups = targets.groups(
            |_| lanes,
            |count, longest| {
                longest <= 64
                    || (longest <= LONGEST && 8 * count * (longest + 512) > lanes.max(16) * longest)
            },
        );
        let mut kernel = Self {
            pricer,
            groups,
            packed: Vec::new(),
            simd,
        };
        let mut may_keep = keeper(KEPT_BYTES);
        for group in &kernel.groups {
            run.check()?;
            // An insertion, and the symbol as the pricer holds it.
            let bytes = size_of::<E>() + size_of::<E>().max(size_of::<P::Symbol>());
            let keep = !group.alone && may_keep(lanes * group.longest * bytes);
            let packed = keep.then(|| kernel.pack(targets, group)).transpose()?;
            kernel.packed.push(packed);
        }
        Ok(kernel)
    }

    fn pack(
        &self,
        targets: &Sorted<P::Symbol>,
        group: &Group,
    ) -> Result<Packed<E, P::Columns>, Error> {
        let lanes = self.simd.lanes::<E>();
        let mut symbols = vec![None; group.longest * lanes];
        for (lane, position) in group.positions.clone().enumerate() {
            for (column, symbol) in symbols.chunks_exact_mut(lanes).zip(targets.get(position)) {
                column[lane] = Some(symbol);
            }
        }
        let insertions = self.pricer.insertions(&symbols)?;
        Ok(Packed {
            columns: self.pricer.columns(&symbols),
            totals: if E::WHOLE {
                sums(self.simd, &insertions)[..lanes].to_vec()
            } else {
                Vec::new()
            },
            insertions,
        })
    }

    fn measure_group(
        &self,
        group: &Group,
        packed: &Packed<E, P::Columns>,
        (rows, state): &mut (Rows<E>, Aligned<E>),
        tile: &mut Tile<'_, P::Symbol>,
    ) -> Result<(), Error> {
        let (pricer, simd, run) = (&self.pricer, self.simd, tile.run.simd(self.simd));
        let (lanes, insertions) = (simd.lanes::<E>(), &packed.insertions[..]);
        let sources = tile.sources_for(group);
        rows.reset(insertions.len(), pricer.id_count(), DEPTH);
        state.reuse(insertions.len());
        for (index, source) in sources.iter().enumerate() {
            start(simd, insertions, state);
            let mut deleted = 0.0;
            for symbols in source.chunks(DEPTH) {
                run.check()?;
                rows.reserve(DEPTH);
                let (mut slots, mut deletions, mut firsts) =
                    ([0; DEPTH], [E::default(); DEPTH], [E::default(); DEPTH]);
                let corner = E::nearest(deleted);
                for (row, symbol) in symbols.iter().enumerate() {
                    deletions[row] = pricer.delete(symbol)?;
                    deleted += deletions[row].to_f64();
                    firsts[row] = E::nearest(deleted);
                    slots[row] = rows.slot(pricer.id(symbol), |costs| {
                        pricer.fill(symbol, &packed.columns, costs, run)?;
                        if E::WHOLE {
                            to_gains(simd, costs, insertions, deletions[row]);
                        }
                        Ok(())
                    })?;
                }
                let costs = slots.map(|slot| rows.get(slot));
                let band = Band {
                    height: symbols.len(),
                    costs,
                    insertions,
                    deletions,
                    corner,
                    firsts,
                };
                band.sweep(simd, state);
            }
            let (targets, cutoff) = (tile.targets, tile.cutoff);
            let cells = tile.cells(index, group);
            if E::WHOLE {
                let gains = sums(simd, state);
                for ((cell, inserted), gain) in cells.iter_mut().zip(&packed.totals).zip(gains) {
                    *cell = deleted + inserted - gain;
                }
                let step = pricer.step();
                cells.iter_mut().for_each(|cell| *cell = step.cost(*cell));
            } else {
                for (lane, (cell, position)) in
                    cells.iter_mut().zip(group.positions.clone()).enumerate()
                {
                    let last = targets.get(position).len().checked_sub(1);
                    *cell = last.map_or(deleted, |last| state[last * lanes + lane].to_f64());
                }
                check_overflow(cells, cutoff)?;
            }
        }
        Ok(())
    }
}

impl<E: Lane, T, P: Pricer<E, Symbol = T> + Space<Symbol = T>> Kernel<T> for WeightedLanes<E, P> {
    fn groups(&self) -> &[Group] {
        &self.groups
    }

    fn cell_ns(&self) -> f64 {
        if self.pricer.id_count() == 0 {
            0.3
        } else {
            0.008 * size_of::<E>() as f64
        }
    }

    fn measure(&self, tile: &mut Tile<'_, T>) -> Result<(), Error> {
        let mut scratch = Default::default();
        for index in tile.groups.clone() {
            let (group, cutoff, run) = (&self.groups[index], tile.cutoff, tile.run);
            if group.alone {
                tile.by_pairs(group, |a, b| self.pricer.distance_within(a, b, cutoff, run))?;
            } else if tile.sources_for(group).is_empty() {
            } else if let Some(packed) = &self.packed[index] {
                self.measure_group(group, packed, &mut scratch, tile)?;
            } else {
                self.measure_group(group, &self.pack(tile.targets, group)?, &mut scratch, tile)?;
            }
        }
        Ok(())
    }
}

/// Sets `state` to the first row of the table.
fn start<E: Lane>(level: SimdLevel, insertions: &[E], state: &mut [E]) {
    #[inline(always)]
    fn run<S: Simd, E: Lane>(simd: S, insertions: &[E], state: &mut [E]) {
        let mut sum = E::Vector::<S>::splat(simd, E::default());
        for column in 0..state.len() / E::Vector::<S>::LEN {
            if !E::WHOLE {
                sum += load(simd, insertions, column);
            }
            store::<S, E>(sum, state, column);
        }
    }
    dispatch!(level.level(), simd => run(simd, insertions, state));
}

fn to_gains<E: Lane>(level: SimdLevel, costs: &mut [E], insertions: &[E], deletion: E) {
    #[inline(always)]
    fn run<S: Simd, E: Lane>(simd: S, costs: &mut [E], insertions: &[E], deletion: E) {
        for column in 0..costs.len() / E::Vector::<S>::LEN {
            let detour = load(simd, insertions, column) + deletion;
            store::<S, E>(
                detour - detour.min(load(simd, costs, column)),
                costs,
                column,
            );
        }
    }
    dispatch!(level.level(), simd => run(simd, costs, insertions, deletion));
}

/// The sum of each whole lane over all columns.
fn sums<E: Lane>(level: SimdLevel, cells: &[E]) -> [f64; MOST_LANES] {
    #[inline(always)]
    fn run<S: Simd, E: Lane>(_: S, cells: &[E]) -> [f64; MOST_LANES] {
        let mut sums = [0; MOST_LANES];
        for column in cells.chunks_exact(E::Vector::<S>::LEN) {
            for (sum, cell) in sums.iter_mut().zip(column) {
                *sum += cell.to_u64();
            }
        }
        let mut floats = [0.0; MOST_LANES];
        for (float, sum) in floats.iter_mut().zip(sums) {
            *float = sum as i64 as f64;
        }
        floats
    }
    dispatch!(level.level(), simd => run(simd, cells))
}

/// Up to [`DEPTH`] rows of the table.
struct Band<'a, E> {
    height: usize,
    /// Gains in whole lanes, and otherwise the costs of substitutions.
    costs: [&'a [E]; DEPTH],
    insertions: &'a [E],
    deletions: [E; DEPTH],
    /// The first cell of the row above, and of each row.
    corner: E,
    firsts: [E; DEPTH],
}

impl<E: Lane> Band<'_, E> {
    /// Moves `state` from the row above to the last row.
    fn sweep(&self, level: SimdLevel, state: &mut [E]) {
        dispatch!(level.level(), simd => match self.height {
            1 => self.rows::<_, 1>(simd, state),
            2 => self.rows::<_, 2>(simd, state),
            3 => self.rows::<_, 3>(simd, state),
            _ => self.rows::<_, DEPTH>(simd, state),
        });
    }

    #[inline(always)]
    fn rows<S: Simd, const HEIGHT: usize>(&self, simd: S, state: &mut [E]) {
        let columns = state.len() / E::Vector::<S>::LEN;
        let zero = E::Vector::<S>::splat(simd, E::default());
        let (mut left, mut deletions, mut costs) = ([zero; HEIGHT], [zero; HEIGHT], self.costs);
        for row in 0..HEIGHT {
            costs[row] = &costs[row][..state.len()];
            if !E::WHOLE {
                left[row] = SimdBase::splat(simd, self.firsts[row]);
                deletions[row] = SimdBase::splat(simd, self.deletions[row]);
            }
        }
        let mut corner = E::Vector::<S>::splat(simd, self.corner);
        for column in 0..columns {
            let mut above = load(simd, state, column);
            let mut diagonal = std::mem::replace(&mut corner, above);
            for row in 0..HEIGHT {
                let cost = load(simd, costs[row], column);
                if E::WHOLE {
                    let gain = cost.max(left[row]).max(above);
                    (left[row], above) = (gain - above, gain - left[row]);
                } else {
                    let inserted = left[row] + load(simd, self.insertions, column);
                    above = (diagonal + cost).min(inserted).min(above + deletions[row]);
                    diagonal = std::mem::replace(&mut left[row], above);
                }
            }
            store::<S, E>(above, state, column);
        }
    }
}
