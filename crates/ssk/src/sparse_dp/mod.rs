//! Sparse dynamic programming (Rousu and Shawe-Taylor 2005): O(p |L| log m) time, O(p m) memory.
//!
//! Only the matches are visited, row by row. A range-sum tree over the columns stands in for the
//! table D: each match asks it for the decayed sum of the earlier matches to its left, and once
//! the row is done, adds its own value.
//!
//! A node has eight children and holds their prefix sums in one vector, so a query reads one
//! number and an update writes one vector at each depth. Every sum is relative to its own column
//! and to the row in which its node last changed, so no power of λ is ever divided out. One index
//! serves many target strings, each with a tree of its own.

mod index;
mod trees;

use self::index::{FAN, HEADER};
pub(crate) use self::index::{Index, depth};
use self::trees::Trees;
pub(crate) use self::trees::forests;
use crate::Algorithm;
use crate::dp::Dp;
use crate::error::Result;
use crate::gram::Tile;
use crate::limits::{beyond_range, reserve};
use crate::scale::Scale;
use crate::task::{Table, Task};
use crate::wide::Wide;

/// What the trees of one index may take, so that they stay in the second-level cache.
const INDEX_BYTES: usize = 384 << 10;

/// How many of the strings that follow one of `longest` symbols may share an index with it.
pub(crate) fn index_capacity(task: Task<'_>, longest: usize) -> usize {
    (INDEX_BYTES / (8 * task.sums_len() * (longest + FAN))).max(1)
}

/// The memory of indexes of `symbols` symbols in all, and of trees over `longest`.
pub(crate) fn bytes(task: Task<'_>, symbols: f64, longest: usize) -> f64 {
    let indexes = symbols * (4 * (HEADER + depth(longest)) + 16) as f64;
    // A row may match every symbol, and each match holds three levels.
    indexes + (longest * (10 * task.sums_len() + 56 * task.parts())) as f64
}

/// The sums of one table.
pub(crate) fn sums(task: Task<'_>, [s, t]: Table<'_>) -> Result<Vec<Wide>> {
    let (short, long) = if s.len() <= t.len() { (s, t) } else { (t, s) };
    let _held = reserve(
        task,
        Algorithm::SparseDp,
        bytes(task, short.len() as f64, short.len()),
    )?;
    let index = Index::new(0..1, |_| short);
    let scale = task.scale([s, t]);
    let mut trees = Trees::new(task, &index, &scale, long.len());
    trees.sweep(long, 0)?;
    let found = trees.sums().flatten().enumerate();
    let unscale = |(at, &sum)| scale.unscale(at / task.parts(), sum);
    let sums: Vec<Wide> = found.map(unscale).collect();
    match task.is_sound([s, t], &scale, &sums) {
        true => Ok(sums),
        false if task.kernel.algorithm() == Algorithm::Auto => Dp::new(task).sums(&[[s, t]]),
        false => Err(beyond_range(Algorithm::SparseDp)),
    }
}

/// Fills a tile of tame strings from the indexes of its columns, which do not straddle tiles.
pub(crate) fn fill(task: Task<'_>, indexes: &[Index], tile: &mut Tile<'_>) -> Result<()> {
    let first = indexes.partition_point(|index| index.targets.end <= tile.columns.start);
    for index in &indexes[first..] {
        if index.targets.start >= tile.columns.end {
            break;
        }
        let longest_row = tile.row(tile.rows.start).len();
        let _held = reserve(task, Algorithm::SparseDp, bytes(task, 0.0, index.longest))?;
        let scale = Scale::TAME;
        let mut trees = Trees::new(task, index, &scale, longest_row);
        for row in tile.rows.clone() {
            let wanted = tile.first_column(row).max(index.targets.start)..index.targets.end;
            if wanted.is_empty() || task.is_void([tile.row(row), tile.column(wanted.start)]) {
                break;
            }
            let skipped = wanted.start - index.targets.start;
            trees.sweep(tile.row(row), skipped as u32)?;
            for (at, sum) in task.wanted_sums().enumerate() {
                let found = trees.sums().skip(skipped).map(|sums| sums[sum]);
                tile.add(at, row, wanted.clone(), found);
            }
        }
    }
    Ok(())
}
