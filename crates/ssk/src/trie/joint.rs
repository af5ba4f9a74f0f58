//! One walk over the trie of many strings, so that each string is walked once and not once a pair.

use super::{End, Walker, bytes, children, weight};
use crate::Algorithm;
use crate::error::Result;
use crate::gram::Tile;
use crate::limits::{Pace, reserve};
use crate::task::Task;

/// Shows `visit` each subsequence of up to p symbols, in dictionary order, with the index and
/// weight of each tame string that holds it. `visit` says whether to go on to its extensions.
pub(crate) fn walk<'s>(
    task: Task<'_>,
    strings: impl Iterator<Item = &'s [u32]>,
    visit: impl FnMut(&[u32], &[(usize, f64)]) -> bool,
) -> Result<()> {
    let walkers: Vec<Walker<'_>> = strings.map(|string| Walker::new(task, string)).collect();
    let mut walk = Walk {
        walkers: &walkers,
        depth: task.levels(),
        prefix: Vec::new(),
        weights: Vec::new(),
        pace: Pace::new(task.run),
        visit,
    };
    walk.below((0..).zip(walkers.iter().map(Walker::roots)))
}

struct Walk<'a, V> {
    walkers: &'a [Walker<'a>],
    depth: usize,
    prefix: Vec<u32>,
    weights: Vec<(usize, f64)>,
    pace: Pace<'a>,
    visit: V,
}

impl<V: FnMut(&[u32], &[(usize, f64)]) -> bool> Walk<'_, V> {
    /// Visits all below a node, given the ends of its children in each string.
    fn below<'e>(&mut self, ends: impl Iterator<Item = (usize, &'e [End])>) -> Result<()> {
        let mut found = Vec::new();
        for (string, ends) in ends {
            found.extend(children(ends).map(|child| (child[0].symbol, string, child)));
        }
        found.sort_by_key(|&(symbol, ..)| symbol);
        for child in found.chunk_by(|a, b| a.0 == b.0) {
            self.prefix.push(child[0].0);
            self.weights.clear();
            (self.weights).extend(
                child
                    .iter()
                    .map(|&(_, string, ends)| (string, weight(ends))),
            );
            self.pace.step(child.len() * self.walkers.len())?;
            if (self.visit)(&self.prefix, &self.weights) && self.prefix.len() < self.depth {
                let mut extended = Vec::with_capacity(child.len());
                for &(_, string, ends) in child {
                    extended.push((string, self.walkers[string].extend(ends)));
                    self.pace.step(self.walkers[string].roots().len())?;
                }
                self.below(extended.iter().map(view))?;
            }
            self.prefix.pop();
        }
        Ok(())
    }
}

fn view((string, ends): &(usize, Vec<End>)) -> (usize, &[End]) {
    (*string, ends)
}

/// Fills a tile of tame strings: each node adds the outer product of its weights.
pub(crate) fn fill(task: Task<'_>, tile: &mut Tile<'_>) -> Result<()> {
    let (rows, columns) = (tile.rows.clone(), tile.columns.clone());
    let strings = (rows.clone().map(|row| tile.row(row)))
        .chain(columns.clone().map(|column| tile.column(column)));
    let strings: Vec<&[u32]> = strings.collect();
    let symbols = strings.iter().map(|string| string.len()).sum();
    let _held = reserve(task, Algorithm::Trie, bytes(task, symbols))?;
    walk(task, strings.into_iter(), |subsequence, weights| {
        let (down, across) = weights.split_at(weights.partition_point(|w| w.0 < rows.len()));
        let mut lengths = task.kernel.weights().iter();
        if let Some(wanted) = lengths.position(|&(length, _)| length == subsequence.len()) {
            for &(row, own) in down {
                let (cells, factor) = tile.target(wanted, rows.start + row, columns.clone());
                (across.iter())
                    .for_each(|&(at, other)| cells[at - rows.len()] += own * other * factor);
            }
        }
        !down.is_empty() && !across.is_empty()
    })
}
