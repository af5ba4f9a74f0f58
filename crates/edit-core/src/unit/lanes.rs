//! Many pairs under unit costs: Myers's algorithm with one target in each lane.
//!
//! A source runs along the columns, and a group of targets down the rows in blocks of one lane's
//! bits. Long targets are swept in a band, whose width is guessed from the distances so far. Any
//! band gives an upper bound, which is exact if it is within the band, and else sizes a second one.

use std::ops::Range;

use seq_batch::{Aligned, SimdLevel};

use super::masks::{Masks, Shape};
use super::sweep::{JOBS, Job, Sweep};
use super::words::Words;
use super::{Priced, Tariff, Task};
use crate::batch::{Group, Kernel, Sorted, Tile};
use crate::grid::check_overflow;
use crate::limits::keeper;
use crate::{Error, Run};

/// Longer strings do better alone, where the band follows the path.
const LONGEST: usize = 1 << 13;

/// The most memory for the masks of one group, and for those that are kept between calls.
const GROUP_BYTES: usize = 1 << 24;
const KEPT_BYTES: usize = if cfg!(test) { 1 << 16 } else { 1 << 28 };

/// Fewer blocks than this leave nothing for a band to save.
const BANDED_BLOCKS: usize = 3;

pub(crate) struct UnitLanes {
    groups: Vec<Group>,
    packed: Vec<(Shape, Option<Masks>)>,
    alphabet_size: usize,
    tariff: Tariff,
    simd: SimdLevel,
}

impl UnitLanes {
    /// Packs `targets`. A source may also hold the id `alphabet_size`, which matches nothing.
    pub fn new(
        targets: &Sorted<u32>,
        alphabet_size: usize,
        tariff: Tariff,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        let simd = run.simd_level();
        let vector_bytes = simd.lanes::<u8>();
        let lanes = |longest| 8 * vector_bytes / Shape::lane_bits(longest);
        let shape_of = |longest: usize| {
            let lane_bits = Shape::lane_bits(longest);
            let blocks = longest.div_ceil(lane_bits).max(1);
            Shape {
                lane_bits,
                blocks,
                vector_bytes,
            }
        };
        let groups = targets.groups(lanes, |count, longest| {
            longest <= 256
                || (longest <= LONGEST
                    && 4 * count > lanes(longest)
                    && shape_of(longest).bytes(alphabet_size, count * longest) <= GROUP_BYTES)
        });
        let mut packed: Vec<(Shape, _)> = Vec::with_capacity(groups.len());
        let mut may_keep = keeper(KEPT_BYTES);
        for group in &groups {
            run.check()?;
            // Only groups of one shape can be interleaved, so nearly equal ones are made equal.
            let own = shape_of(group.longest);
            let near = |shape: &Shape| own.blocks > 1 && 3 * shape.blocks <= 4 * own.blocks;
            let shape = packed.last().map(|last| last.0).filter(near).unwrap_or(own);
            let symbols = group.positions.len() * group.longest;
            let keep = !group.alone && may_keep(shape.bytes(alphabet_size, symbols));
            packed.push((
                shape,
                keep.then(|| masks(targets, group, shape, alphabet_size)),
            ));
        }
        Ok(Self {
            groups,
            packed,
            alphabet_size,
            tariff,
            simd,
        })
    }
}

fn masks(targets: &Sorted<u32>, group: &Group, shape: Shape, alphabet_size: usize) -> Masks {
    let strings = group
        .positions
        .clone()
        .map(|position| targets.get(position));
    Masks::new(strings, shape, alphabet_size)
}

impl Kernel<u32> for UnitLanes {
    fn groups(&self) -> &[Group] {
        &self.groups
    }

    fn cell_ns(&self) -> f64 {
        0.003
    }

    fn measure(&self, tile: &mut Tile<'_, u32>) -> Result<(), Error> {
        let cutoff = self.tariff.edits_within(tile.cutoff);
        let mut sweeper = Sweeper {
            lanes: self,
            cutoff,
            guess: None,
            state: Aligned::default(),
            places: Default::default(),
        };
        let mut waiting = Vec::with_capacity(JOBS);
        for index in tile.groups.clone() {
            let (group, (shape, kept)) = (&self.groups[index], &self.packed[index]);
            if group.alone {
                let (run, most) = (tile.run, tile.cutoff);
                tile.by_pairs(group, |a, b| {
                    Priced(self.tariff, most).on(a, b, self.alphabet_size + 1, run)
                })?;
            } else if let Some(masks) = kept {
                sweeper.enqueue(&mut waiting, group, *shape, masks, tile)?;
            } else if !tile.sources_for(group).is_empty() {
                let masks = masks(tile.targets, group, *shape, self.alphabet_size);
                let mut own = Vec::new();
                sweeper.enqueue(&mut own, group, *shape, &masks, tile)?;
                sweeper.flush(&mut own, tile)?;
            }
        }
        sweeper.flush(&mut waiting, tile)
    }
}

struct Sweeper<'a> {
    lanes: &'a UnitLanes,
    cutoff: usize,
    /// A bound that the next distances are likely to be within.
    guess: Option<usize>,
    state: Aligned<u8>,
    places: [Vec<u32>; JOBS],
}

impl Sweeper<'_> {
    fn enqueue<'j>(
        &mut self,
        waiting: &mut Vec<Job<'j>>,
        group: &'j Group,
        shape: Shape,
        masks: &'j Masks,
        tile: &mut Tile<'_, u32>,
    ) -> Result<(), Error> {
        let shortest = tile.targets.get(group.positions.end - 1).len();
        let (sources, cutoff) = (tile.sources_for(group), self.cutoff);
        let mut near = 0..sources.len();
        if cutoff < usize::MAX {
            near.start =
                sources.partition_point(|x| x.len().saturating_sub(cutoff) > group.longest);
            near.end = sources.partition_point(|x| x.len().saturating_add(cutoff) >= shortest);
            for source in (0..near.start).chain(near.end..sources.len()) {
                tile.cells(source, group).fill(f64::INFINITY);
            }
        }
        // In wide lanes, a few sources do better interleaved with those of other groups.
        if shape.lane_bits < 64 || (shape.blocks == 1 && near.len() >= 2 * JOBS) {
            let words = Words {
                sources: near.clone(),
                group,
                shape,
                masks,
                places: &mut self.places,
            };
            match self.lanes.tariff.replaces() {
                true => words.run::<true>(self.lanes.simd, tile)?,
                false => words.run::<false>(self.lanes.simd, tile)?,
            }
            return self.price(near, group, tile);
        }
        if waiting.first().is_some_and(|job| job.shape != shape) {
            self.flush(waiting, tile)?;
        }
        for source in near {
            let length = sources[source].len();
            waiting.push(Job {
                source,
                length,
                group,
                shortest,
                shape,
                masks,
            });
            if waiting.len() == JOBS {
                self.flush(waiting, tile)?;
            }
        }
        Ok(())
    }

    fn flush(&mut self, waiting: &mut Vec<Job<'_>>, tile: &mut Tile<'_, u32>) -> Result<(), Error> {
        let Some(&first) = waiting.first() else {
            return Ok(());
        };
        if first.shape.blocks < BANDED_BLOCKS {
            self.sweep(waiting, None, tile)?;
        } else {
            let most = |job: &Job<'_>| match self.lanes.tariff.replaces() {
                true => job.length.max(job.group.longest),
                false => job.length + job.group.longest,
            };
            let most = waiting.iter().map(most).max().unwrap_or(0).min(self.cutoff);
            let gap = |job: &Job<'_>| {
                job.length
                    .abs_diff(job.shortest)
                    .max(job.length.abs_diff(job.group.longest))
            };
            let least = waiting.iter().map(gap).max().unwrap_or(0);
            let bound = self
                .guess
                .unwrap_or(least + first.group.longest / 3)
                .max(least)
                .min(most);
            self.sweep(waiting, Some(bound), tile)?;
            let mut farthest = 0.0_f64;
            for job in waiting.iter() {
                farthest = tile
                    .cells(job.source, job.group)
                    .iter()
                    .fold(farthest, |a, &b| a.max(b));
            }
            let farthest = most.min(farthest as usize);
            if farthest > bound {
                self.sweep(waiting, Some(farthest), tile)?;
            }
            self.guess = Some((farthest + farthest / 8).max(bound - bound / 8));
        }
        for job in waiting.drain(..) {
            self.price(job.source..job.source + 1, job.group, tile)?;
        }
        Ok(())
    }

    /// Turns counts of edits into distances.
    #[inline]
    fn price(
        &self,
        sources: Range<usize>,
        group: &Group,
        tile: &mut Tile<'_, u32>,
    ) -> Result<(), Error> {
        let (tariff, targets, cutoff) = (self.lanes.tariff, tile.targets, tile.cutoff);
        if tariff.is_plain() {
            return Ok(());
        }
        for source in sources {
            let (length, cells) = (tile.sources[source].len(), tile.cells(source, group));
            for (cell, position) in cells.iter_mut().zip(group.positions.clone()) {
                *cell = tariff.cost(*cell, targets.get(position).len() as f64 - length as f64);
            }
            check_overflow(cells, cutoff)?;
        }
        Ok(())
    }

    /// Writes each job's distances in edits. Those past `bound` may be too large.
    fn sweep(
        &mut self,
        jobs: &[Job<'_>],
        bound: Option<usize>,
        tile: &mut Tile<'_, u32>,
    ) -> Result<(), Error> {
        let shape = jobs[0].shape;
        let mut sweep = Sweep {
            jobs,
            columns: [&[]; JOBS],
            masks: [&[]; JOBS],
            diagonals: (isize::MIN / 2, isize::MAX / 2),
            // A band narrower than the cutoff may overestimate.
            cutoff: if bound.is_none_or(|bound| bound == self.cutoff) {
                self.cutoff
            } else {
                usize::MAX
            },
        };
        for (slot, buffer) in self.places.iter_mut().enumerate() {
            // A spare slot repeats the first job, which costs no more than waiting would.
            (sweep.columns[slot], sweep.masks[slot]) = match jobs.get(slot) {
                Some(job) => (
                    job.masks.places(tile.sources[job.source], buffer),
                    job.masks.bytes(),
                ),
                None => (sweep.columns[0], sweep.masks[0]),
            };
        }
        if let Some(bound) = bound {
            let reach = |job: &Job<'_>, target: usize, bound: isize| {
                (target as isize - job.length as isize + bound) / 2
            };
            let low = jobs
                .iter()
                .map(|job| reach(job, job.shortest, -(bound as isize)));
            let high = jobs
                .iter()
                .map(|job| reach(job, job.group.longest, bound as isize));
            sweep.diagonals = (low.fold(0, isize::min), high.fold(0, isize::max));
        }
        self.state
            .reuse(shape.blocks * JOBS * 2 * shape.vector_bytes);
        if self.lanes.tariff.replaces() {
            sweep.run::<true>(self.lanes.simd, &mut self.state, tile)
        } else {
            sweep.run::<false>(self.lanes.simd, &mut self.state, tile)
        }
    }
}
