//! Finding near strings without an edit distance for every pair.
//!
//! Each string is described by its distances to a few landmarks, and its neighbours are those with
//! like descriptions. Comparing two descriptions takes a few hundredths of the time of an edit
//! distance, and gives the same bits on every instruction set.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::compare::Comparer;
use crate::{Error, Run, Step};

const LANDMARKS: usize = 32;
const LANES: usize = 16;
/// How many descriptions are compared with a block while it is in the cache.
const QUERIES_AT_ONCE: usize = 64;

pub(super) type Description = [f32; LANDMARKS];

pub(super) struct Landmarks<'a>(Vec<&'a [Step]>);

impl<'a> Landmarks<'a> {
    pub fn among(strings: &[&'a [Step]], rng: &mut impl Rng) -> Self {
        Self(strings.sample(rng, LANDMARKS).copied().collect())
    }

    pub fn describe(
        &self,
        comparer: &Comparer<'_>,
        strings: &[&[Step]],
    ) -> Result<Vec<Description>, Error> {
        let delta = comparer.model.delta();
        comparer.summarise(&self.0, strings, |_, fits| {
            from_fn(|k| fits.get(k).map_or(0.0, |fit| (fit.distance / delta) as f32))
        })
    }
}

/// For each of `queries`, the positions of its `count` nearest `points`, nearest first.
///
/// `rank` is given the positions of a query and a point. It leaves the point out, or says whether it
/// stands behind equally near ones; further ties go to the first.
pub(super) fn neighbours(
    queries: &[Description],
    points: &[Description],
    count: usize,
    rank: impl Fn(usize, usize) -> Option<bool> + Sync,
    run: Run<'_>,
) -> Result<Vec<Vec<usize>>, Error> {
    let side_by_side = |points: &[Description]| -> [[f32; LANES]; LANDMARKS] {
        // Padding is never near: no comparison with it holds.
        from_fn(|k| from_fn(|lane| points.get(lane).map_or(f32::NAN, |point| point[k])))
    };
    let blocks: Vec<_> = points.chunks(LANES).map(side_by_side).collect();
    let found = run.map(queries.chunks(QUERIES_AT_ONCE).enumerate(), |(number, queries)| {
        let mut lists: Vec<Nearest> = queries.iter().map(|_| Nearest::new(count)).collect();
        dispatch!(run.simd_level().level(), simd => {
            for (first, block) in (0..).step_by(LANES).zip(&blocks) {
                for (index, (query, list)) in queries.iter().zip(&mut lists).enumerate() {
                    let gaps = squared_gaps(simd, query, block);
                    let mut near = gaps.simd_le(list.furthest).to_bitmask();
                    while near != 0 {
                        let lane = near.trailing_zeros() as usize;
                        near &= near - 1;
                        if let Some(rank) = rank(number * QUERIES_AT_ONCE + index, first + lane) {
                            list.enter(gaps[lane], rank, first + lane);
                        }
                    }
                }
            }
        });
        Ok::<Vec<_>, Error>(lists.into_iter().map(Nearest::positions).collect())
    })?;
    Ok(found.into_iter().flatten().collect())
}

#[inline(always)]
fn squared_gaps<S: Simd>(
    simd: S,
    query: &Description,
    block: &[[f32; LANES]; LANDMARKS],
) -> f32x16<S> {
    // Separate sums need not wait for each other.
    let mut sums = [f32x16::splat(simd, 0.0); 4];
    for (own, columns) in query
        .as_chunks::<4>()
        .0
        .iter()
        .zip(block.as_chunks::<4>().0)
    {
        for (sum, (&own, &column)) in sums.iter_mut().zip(own.iter().zip(columns)) {
            let gap = f32x16::simd_from(simd, column) - own;
            *sum += gap * gap;
        }
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// The points that may be among the `count` nearest to a query.
struct Nearest {
    count: usize,
    /// The bits of each one's gap, rank and position, which sort as those do.
    entries: Vec<u64>,
    /// A point with a greater gap is not among them.
    furthest: f32,
}

impl Nearest {
    const POSITION_BITS: u32 = 31;

    fn new(count: usize) -> Self {
        Self {
            count,
            entries: Vec::with_capacity(2 * count),
            furthest: f32::INFINITY,
        }
    }

    #[inline(always)]
    fn enter(&mut self, gap: f32, rank: bool, position: usize) {
        let rank = u64::from(rank) << Self::POSITION_BITS;
        (self.entries).push(u64::from(gap.to_bits()) << 32 | rank | position as u64);
        if self.entries.len() == 2 * self.count {
            let last = *self.entries.select_nth_unstable(self.count - 1).1;
            self.furthest = f32::from_bits((last >> 32) as u32);
            self.entries.truncate(self.count);
        }
    }

    fn positions(mut self) -> Vec<usize> {
        self.entries.sort_unstable();
        let position = |entry: &u64| (entry % (1 << Self::POSITION_BITS)) as usize;
        self.entries.iter().take(self.count).map(position).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};
    use seq_batch::SimdLevel;

    use super::*;

    #[test]
    fn neighbours_match_a_full_sort_at_every_level() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        let rank =
            |query: usize, point: usize| [None, Some(true), Some(false)][(query + point) % 3];
        for size in [1, 15, 16, 17, 70] {
            let point = |_| from_fn(|_| f32::from(rng.random::<bool>()));
            let points: Vec<Description> = (0..size).map(point).collect();
            let sorted = |query: usize| -> Vec<usize> {
                let gap = |point: usize| {
                    (0..LANDMARKS)
                        .filter(|&k| points[query][k] != points[point][k])
                        .count()
                };
                let mut all: Vec<_> = (0..size)
                    .filter(|&point| rank(query, point).is_some())
                    .collect();
                all.sort_by_key(|&point| (gap(point), rank(query, point)));
                all.into_iter().take(5).collect()
            };
            for level in SimdLevel::available() {
                let found = neighbours(&points, &points, 5, rank, Run::new().simd(level));
                assert_eq!(found.unwrap(), Vec::from_iter((0..size).map(sorted)));
            }
        }
    }
}
