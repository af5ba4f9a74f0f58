//! Long pairs, in a band that widens until it holds the distance (Ukkonen 1985).
//!
//! The table is swept in [`Strip`]s. Between two strips, the columns are dropped from which no
//! path reaches the goal within a bound. Cells outside the band are overestimated, so a result
//! within the bound is exact. A distance d takes O(nd / 64) time. A script keeps the rows between
//! strips, or every so many of them if they would take too much memory, and sweeps again the few
//! columns around the path.

use std::ops::Range;

use super::letter::strip_suffix;
use super::myers::Deltas;
use super::strip::{RISING, Record, Strip, WORD};
use crate::limits::make_room;
use crate::script::Trail;
use crate::{Error, Operation, Run};

/// The words of rows that one level of a trace may keep, unless that is fewer than [`FEWEST_KEPT`].
const KEPT_WORDS: usize = if cfg!(test) { 1 << 4 } else { 1 << 20 };
const FEWEST_KEPT: usize = if cfg!(test) { 2 } else { 32 };

/// A band narrower than this saves little, as a strip is wider than it is high in any case.
const LEAST_SLACK: usize = 128;

/// The cell to reach, and the most that reaching it may cost.
#[derive(Clone, Copy)]
struct Goal {
    row: usize,
    column: usize,
    bound: usize,
}

/// A row of the table from column `start`, which is a multiple of [`WORD`].
#[derive(Clone, Default)]
struct Edge {
    row: usize,
    start: usize,
    /// The cell at `start`.
    value: usize,
    /// Past these the row rises by 1 at every column.
    words: Vec<Deltas<u64>>,
}

impl Edge {
    /// The sum of the first `count` deltas of a word.
    fn rise(&self, word: usize, count: usize) -> isize {
        let Deltas { plus, minus } = *self.words.get(word).unwrap_or(&RISING);
        let first = |bits: u64| bits.unbounded_shr((WORD - count) as u32).count_ones() as isize;
        first(plus) - first(minus)
    }

    fn at(&self, column: usize) -> usize {
        let (words, rest) = ((column - self.start) / WORD, (column - self.start) % WORD);
        let whole: isize = (0..words).map(|word| self.rise(word, WORD)).sum();
        self.value
            .wrapping_add_signed(whole + self.rise(words, rest))
    }

    /// Drops the columns on the left that are of no use for `goal`, and returns the columns that
    /// matter down to row `bottom`, unless none does.
    ///
    /// A cell plus its distance from the goal's diagonal is a lower bound on paths through it.
    /// Along a row that sum falls up to the diagonal, and rises after it.
    fn narrow(&mut self, goal: Goal, bottom: usize) -> Option<Range<usize>> {
        let diagonal = (goal.column + self.row) as isize - goal.row as isize;
        let hopeless =
            |column: usize, value: usize| value + diagonal.abs_diff(column as isize) > goal.bound;
        let mut dropped = 0;
        while (self.start + WORD) as isize <= diagonal {
            let value = self.value.wrapping_add_signed(self.rise(dropped, WORD));
            if !hopeless(self.start + WORD, value) {
                break;
            }
            (self.start, self.value, dropped) = (self.start + WORD, value, dropped + 1);
        }
        self.words.drain(..dropped.min(self.words.len()));
        let best = diagonal.max(self.start as isize) as usize;
        if best > goal.column || hopeless(best, self.at(best)) {
            return None;
        }

        let (mut column, mut value) = (self.start, self.value);
        for word in 0..self.words.len() {
            if column == goal.column || (column >= best && hopeless(column, value)) {
                break;
            }
            let count = WORD.min(goal.column - column);
            (column, value) = (
                column + count,
                value.wrapping_add_signed(self.rise(word, count)),
            );
        }
        // Going further right than this, and back to the goal's diagonal, would pass the bound.
        let furthest = ((goal.bound + column) as isize - value as isize + diagonal).max(0) / 2;
        let end = (furthest as usize + bottom - self.row).next_multiple_of(WORD);
        Some(self.start..end.clamp(self.start, goal.column))
    }
}

enum Pass {
    /// The goal's cell, which may be past the bound, and the rows that were kept.
    Reached(usize, Vec<Edge>),
    /// No path within the bound gets past this row.
    Stopped(usize),
}

/// A pair with its longer string down the rows.
pub(super) struct Band<'a> {
    rows: &'a [u32],
    columns: &'a [u32],
    /// Whether the rows are the target.
    swapped: bool,
    /// No distance is more than this.
    most: usize,
    strip: Strip,
    run: Run<'a>,
}

impl<'a> Band<'a> {
    /// `replace` allows substitutions, which a trace needs.
    pub fn new(
        a: &'a [u32],
        b: &'a [u32],
        alphabet_size: usize,
        replace: bool,
        run: Run<'a>,
    ) -> Self {
        let swapped = a.len() < b.len();
        let (rows, columns) = if swapped { (b, a) } else { (a, b) };
        Self {
            rows,
            columns,
            swapped,
            most: rows.len() + if replace { 0 } else { columns.len() },
            strip: Strip::new(alphabet_size, replace, run.simd_level()),
            run,
        }
    }

    /// The distance, which is thought to be about `estimate`, if it is at most `cutoff`.
    pub fn distance(&mut self, estimate: usize, cutoff: usize) -> Result<Option<usize>, Error> {
        Ok(self.widen(estimate, cutoff, false)?.map(|found| found.0))
    }

    /// Follows `trail` from the ends of both strings.
    pub fn trace(&mut self, estimate: usize, trail: &mut Trail) -> Result<(), Error> {
        let mut found = (self.rows.len(), vec![Edge::default()]);
        if self.rows.len() > self.strip.height() {
            found = self.widen(estimate, usize::MAX, true)?.unwrap_or(found);
        }
        make_room(found.0, Trail::BYTES, "edits")?;
        self.trace_edges(found.1, found.0, trail)
    }

    fn widen(
        &mut self,
        estimate: usize,
        cutoff: usize,
        keep: bool,
    ) -> Result<Option<(usize, Vec<Edge>)>, Error> {
        let (row, column) = (self.rows.len(), self.columns.len());
        let gap = row - column;
        let mut most = cutoff.min(self.most);
        let mut slack = (estimate + estimate / 4).saturating_sub(gap) + LEAST_SLACK;
        if row <= self.strip.height() {
            slack = most;
        }
        loop {
            let bound = most.min(gap + slack);
            match self.pass(Edge::default(), Goal { row, column, bound }, keep)? {
                Pass::Reached(distance, kept) if distance <= bound => {
                    return Ok(Some((distance, kept)));
                }
                _ if bound == most => return Ok(None),
                Pass::Reached(overestimate, _) => {
                    most = most.min(overestimate);
                    slack *= 4;
                }
                Pass::Stopped(reached) => {
                    let growth = 1.15 * row as f64 / reached as f64;
                    slack = (slack as f64 * growth.clamp(1.5, 16.0)) as usize;
                }
            }
        }
    }

    /// Sweeps from `edge` down to the goal's row.
    fn pass(&mut self, mut edge: Edge, goal: Goal, keep: bool) -> Result<Pass, Error> {
        let height = self.strip.height();
        let strips = (goal.row - edge.row).div_ceil(height);
        let words = (goal.bound.saturating_sub(edge.value) + height).min(goal.column) / WORD + 2;
        let stride = strips.div_ceil((KEPT_WORDS / words).max(FEWEST_KEPT));
        let mut kept = Vec::new();
        for index in 0.. {
            let bottom = goal.row.min(edge.row + height);
            let Some(span) = edge.narrow(goal, bottom) else {
                break;
            };
            if keep && index % stride == 0 {
                kept.push(edge.clone());
            }
            self.sweep(&edge, bottom, span, Record::Nothing)?;
            if bottom == goal.row {
                let rows = bottom - edge.row;
                let lanes = self.strip.last.iter().zip((0..rows).step_by(WORD));
                let rises = lanes.map(|(word, first)| {
                    let count = |bits: u64| {
                        (bits << (first + WORD).saturating_sub(rows)).count_ones() as isize
                    };
                    count(word.plus) - count(word.minus)
                });
                let distance = edge.at(goal.column).wrapping_add_signed(rises.sum());
                return Ok(Pass::Reached(distance, kept));
            }
            std::mem::swap(&mut edge.words, &mut self.strip.bottom);
            (edge.row, edge.value) = (bottom, edge.value + height);
        }
        Ok(Pass::Stopped(edge.row))
    }

    fn sweep(
        &mut self,
        top: &Edge,
        bottom: usize,
        span: Range<usize>,
        record: Record,
    ) -> Result<(), Error> {
        let rows = &self.rows[top.row..bottom];
        self.strip
            .sweep(rows, &self.columns[span], &top.words, record);
        Ok(self.run.check()?)
    }

    /// The trail's cell, as a row and a column.
    fn cell(&self, trail: &Trail) -> (usize, usize) {
        let (i, j) = trail.position();
        if self.swapped { (j, i) } else { (i, j) }
    }

    /// Follows `trail`, whose cell is at most `bound`, up to the first of `edges`.
    fn trace_edges(
        &mut self,
        edges: Vec<Edge>,
        mut bound: usize,
        trail: &mut Trail,
    ) -> Result<(), Error> {
        for mut edge in edges.into_iter().rev() {
            let (row, column) = self.cell(trail);
            let (goal, edits) = (Goal { row, column, bound }, trail.edits());
            if row - edge.row > self.strip.height() {
                if let Pass::Reached(_, kept) = self.pass(edge, goal, true)? {
                    self.trace_edges(kept, bound, trail)?;
                }
            } else if let Some(span) = edge.narrow(goal, row) {
                self.trace_strip(&edge, span, trail)?;
            }
            bound -= trail.edits() - edits;
        }
        Ok(())
    }

    fn trace_strip(
        &mut self,
        top: &Edge,
        span: Range<usize>,
        trail: &mut Trail,
    ) -> Result<(), Error> {
        // The tie rule prefers a deletion, whichever way the table lies.
        let (record, up) = if self.swapped {
            (Record::Horizontal, Operation::Insert)
        } else {
            (Record::Vertical, Operation::Delete)
        };
        self.sweep(top, self.cell(trail).0, span, record)?;
        loop {
            let (row, column) = self.cell(trail);
            let (rows, columns) = (&self.rows[top.row..row], &self.columns[top.start..column]);
            let (rows, columns) = strip_suffix(rows, columns);
            trail.keep(row - top.row - rows.len());
            if rows.is_empty() {
                return Ok(());
            } else if columns.is_empty() {
                trail.edit(up);
                continue;
            }
            trail.edit(match self.strip.cell(rows.len() - 1, columns.len() - 1) {
                (false, _) => Operation::Replace,
                (true, true) => Operation::Delete,
                (true, false) => Operation::Insert,
            });
        }
    }
}
