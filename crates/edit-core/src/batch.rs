//! What the lane kernels share: sorting targets into groups, and tiling a matrix over threads.

use std::ops::Range;

use seq_batch::longest_first;

use crate::limits::{MATRIX_CELLS, zeros};
use crate::table::shaped;
use crate::{Cell, Error, Run, Targets};

/// Below this many nanoseconds a pair, moving distances about costs as much as finding them.
const LIGHT_PAIR_NS: f64 = 5.0;

/// Strings from longest to shortest, stored end to end.
pub(crate) struct Sorted<T> {
    symbols: Vec<T>,
    starts: Vec<usize>,
    /// The position of each string, in the order that they were given.
    positions: Vec<usize>,
}

impl<T: Clone> Sorted<T> {
    pub fn new(strings: &[&[T]]) -> Self {
        let mut symbols = Vec::with_capacity(strings.iter().map(|string| string.len()).sum());
        let mut starts = Vec::with_capacity(strings.len() + 1);
        let mut positions = vec![0; strings.len()];
        for (position, index) in longest_first(strings).into_iter().enumerate() {
            positions[index] = position;
            starts.push(symbols.len());
            symbols.extend_from_slice(strings[index]);
        }
        starts.push(symbols.len());
        Self {
            symbols,
            starts,
            positions,
        }
    }
}

impl<T> Sorted<T> {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub fn get(&self, position: usize) -> &[T] {
        &self.symbols[self.starts[position]..self.starts[position + 1]]
    }

    /// The strings in the order that they were given.
    pub fn as_given(&self) -> Vec<&[T]> {
        self.positions
            .iter()
            .map(|&position| self.get(position))
            .collect()
    }

    /// Cuts the strings into groups that share a vector. `lanes` says how many of a length fit,
    /// and `worthwhile` whether so many of that length are better off together than alone.
    pub fn groups(
        &self,
        lanes: impl Fn(usize) -> usize,
        worthwhile: impl Fn(usize, usize) -> bool,
    ) -> Vec<Group> {
        let mut groups = Vec::new();
        let mut start = 0;
        while start < self.len() {
            let longest = self.get(start).len();
            // A group that is not full comes first, where half a matrix asks least of it.
            let end = start + (self.len() - start - 1) % lanes(longest) + 1;
            let similar = (start..end).take_while(|&at| 4 * self.get(at).len() >= longest);
            let alone = !worthwhile(similar.count(), longest);
            let positions = start..if alone { start + 1 } else { end };
            start = positions.end;
            groups.push(Group {
                positions,
                longest,
                alone,
            });
        }
        groups
    }
}

/// Targets that are measured together, or one that is left to the kernel for pairs.
pub(crate) struct Group {
    pub positions: Range<usize>,
    pub longest: usize,
    pub alone: bool,
}

/// Sources against some groups of targets, and room for their distances.
pub(crate) struct Tile<'a, T> {
    /// From longest to shortest.
    pub sources: &'a [&'a [T]],
    pub targets: &'a Sorted<T>,
    pub groups: Range<usize>,
    /// A distance past this may be given as any value past it.
    pub cutoff: f64,
    pub run: Run<'a>,
    /// The first source's position, if the sources are targets that need only those after them.
    diagonal: Option<usize>,
    positions: Range<usize>,
    distances: &'a mut [f64],
}

impl<'a, T> Tile<'a, T> {
    /// The sources that need their distances to `group`.
    pub fn sources_for(&self, group: &Group) -> &'a [&'a [T]] {
        let wanted = self
            .diagonal
            .map(|first| group.positions.end.saturating_sub(first + 1));
        &self.sources[..wanted.unwrap_or(usize::MAX).min(self.sources.len())]
    }

    /// The distances from one source to `group`.
    #[inline]
    pub fn cells(&mut self, source: usize, group: &Group) -> &mut [f64] {
        let first = source * self.positions.len() + group.positions.start - self.positions.start;
        &mut self.distances[first..][..group.positions.len()]
    }

    /// Measures a target that is alone in its group.
    pub fn by_pairs(
        &mut self,
        group: &Group,
        distance: impl Fn(&[T], &[T]) -> Result<Option<f64>, Error>,
    ) -> Result<(), Error> {
        let target = self.targets.get(group.positions.start);
        for (index, source) in self.sources_for(group).iter().enumerate() {
            self.cells(index, group)[0] = distance(source, target)?.unwrap_or(f64::INFINITY);
        }
        Ok(())
    }
}

/// A way to measure sources against targets that it has packed.
pub(crate) trait Kernel<T>: Send + Sync {
    fn groups(&self) -> &[Group];

    /// Roughly the nanoseconds for one pair of symbols.
    fn cell_ns(&self) -> f64;

    fn measure(&self, tile: &mut Tile<'_, T>) -> Result<(), Error>;
}

/// Targets with their kernel.
pub struct Batch<'a, T> {
    pub(crate) targets: Sorted<T>,
    pub(crate) kernel: Box<dyn Kernel<T> + 'a>,
}

impl<T: Send + Sync> Batch<'_, T> {
    /// Writes the distance from each source to each target.
    pub(crate) fn rectangle<D: Cell>(
        &self,
        sources: &[&[T]],
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<(), Error> {
        self.fill(sources, false, cutoff, out, run)
    }

    /// Writes the distance from each target to each.
    pub(crate) fn square<D: Cell>(
        &self,
        symmetric: bool,
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let sources = self.targets.as_given();
        let half = symmetric && self.pair_ns(&sources) > LIGHT_PAIR_NS;
        self.fill(&sources, half, cutoff, out, run)?;
        if half {
            mirror(out, &self.targets.positions, run)?;
        }
        Ok(())
    }

    /// The distance from each target to each, without progress.
    pub(crate) fn pairwise(
        &self,
        symmetric: bool,
        run: Run<'_>,
    ) -> Result<ndarray::Array2<f64>, Error> {
        let count = self.targets.len();
        let mut cells = zeros(count, count, MATRIX_CELLS)?;
        self.square(symmetric, f64::INFINITY, &mut cells, run.quiet())?;
        Ok(shaped(count, count, cells))
    }

    fn pair_ns(&self, sources: &[&[T]]) -> f64 {
        let source: usize = sources.iter().map(|source| source.len()).sum();
        let cells = source as f64 * self.targets.symbols.len() as f64;
        1.0 + self.kernel.cell_ns() * cells / (sources.len() * self.targets.len()) as f64
    }

    /// With `half`, the sources are the targets, and only pairs in sorted order are measured.
    fn fill<D: Cell>(
        &self,
        sources: &[&[T]],
        half: bool,
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<(), Error> {
        if out.is_empty() {
            return Ok(());
        }
        let (width, pair_ns) = (self.targets.len(), self.pair_ns(sources));
        let run = run.for_work(pair_ns * out.len() as f64);
        let threads = run.thread_count();
        // Light work must stay in the cache. Heavy work gains from many sources a group.
        let cells = if pair_ns > LIGHT_PAIR_NS {
            1 << 20
        } else {
            1 << 15
        };
        let shares = if threads > 1 { 8 * threads } else { 1 };
        let reports = (2e8 / (pair_ns * width as f64)) as usize;
        let height = (cells / width)
            .min(sources.len().div_ceil(shares))
            .min(reports);
        let height = height.clamp(1, 256).next_multiple_of(4);
        let parts = shares / sources.len().div_ceil(height);

        // Stable, as is the order of the targets, so that with `half` the two agree.
        let mut rows: Vec<_> = sources
            .iter()
            .copied()
            .zip(out.chunks_exact_mut(width))
            .collect();
        rows.sort_by_key(|(source, _)| std::cmp::Reverse(source.len()));
        run.add_work((sources.len() * width) as u64);
        let blocks = rows.chunks_mut(height).enumerate();
        run.map_with(blocks, Vec::new, |distances, (index, rows)| {
            let sources: Vec<_> = rows.iter().map(|row| row.0).collect();
            let diagonal = half.then_some(index * height);
            distances.resize(sources.len() * width, 0.0);
            self.measure(&sources, diagonal, cutoff, parts, distances, run)?;
            for ((_, row), distances) in rows.iter_mut().zip(distances.chunks_exact_mut(width)) {
                if cutoff < f64::INFINITY {
                    for distance in distances.iter_mut() {
                        *distance = if *distance > cutoff {
                            f64::INFINITY
                        } else {
                            *distance
                        };
                    }
                }
                for (cell, &position) in row.iter_mut().zip(&self.targets.positions) {
                    *cell = D::from_distance(distances[position]);
                }
            }
            // Under `half`, a row also stands for its mirror image.
            let pairs = |row| diagonal.map_or(width, |first| 2 * (width - first - row) - 1) as u64;
            Ok::<_, Error>(run.advance((0..rows.len()).map(pairs).sum())?)
        })?;
        Ok(())
    }

    /// Fills rows of `distances` in sorted order, sharing the targets among up to `parts` tasks.
    fn measure(
        &self,
        sources: &[&[T]],
        diagonal: Option<usize>,
        cutoff: f64,
        parts: usize,
        distances: &mut [f64],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let all = self.kernel.groups();
        let positions = |groups: &Range<usize>| {
            all[groups.start].positions.start..all[groups.end - 1].positions.end
        };
        let measure = |groups: Range<usize>, distances: &mut [f64]| {
            self.kernel.measure(&mut Tile {
                sources,
                targets: &self.targets,
                positions: positions(&groups),
                groups,
                cutoff,
                run,
                diagonal,
                distances,
            })
        };
        if parts <= 1 {
            return measure(0..all.len(), distances);
        }
        let size = all.len().div_ceil(parts);
        let tiles = run.map((0..all.len()).step_by(size), |first| {
            let groups = first..all.len().min(first + size);
            let positions = positions(&groups);
            let mut tile = vec![0.0; sources.len() * positions.len()];
            measure(groups, &mut tile).map(|()| (positions, tile))
        })?;
        for (positions, tile) in tiles {
            let rows = distances.chunks_exact_mut(self.targets.len());
            for (row, part) in rows.zip(tile.chunks_exact(positions.len())) {
                row[positions.clone()].copy_from_slice(part);
            }
        }
        Ok(())
    }
}

/// Completes a symmetric matrix in which a pair was measured from its earlier position.
fn mirror<D: Cell>(out: &mut [D], positions: &[usize], run: Run<'_>) -> Result<(), Error> {
    const TILE: usize = 32;
    let width = positions.len();
    for top in (0..width).step_by(TILE) {
        run.check()?;
        for left in (0..=top).step_by(TILE) {
            for i in top..width.min(top + TILE) {
                for j in left..i.min(left + TILE) {
                    let cells = [i * width + j, j * width + i];
                    let known = usize::from(positions[i] > positions[j]);
                    out[cells[1 - known]] = out[cells[known]];
                }
                out[i * width + i] = D::default();
            }
        }
    }
    Ok(())
}

impl<T: Send + Sync> Targets<T> for Batch<'_, T> {
    fn distances(&self, sources: &[&[T]], run: Run<'_>) -> Result<ndarray::Array2<f64>, Error> {
        let mut cells = zeros(sources.len(), self.targets.len(), MATRIX_CELLS)?;
        self.rectangle(sources, f64::INFINITY, &mut cells, run.quiet())?;
        Ok(shaped(sources.len(), self.targets.len(), cells))
    }
}
