//! Wagner and Fischer's whole table, and every optimal path through it.
//!
//! Both take O(mn) time and memory.

use ndarray::Array2;

use crate::costs::checked;
use crate::limits::{TABLE_CELLS, zeros};
use crate::{CostModel, Edit, Error, Operation, Run, Script};

/// Sums of fractional costs that differ by less than this share are a tie.
const TIE: f64 = 1e-13;

/// The most memory for each symbol of both strings beside the table: rows, a path and its edits.
pub(crate) const SYMBOL_BYTES: usize = 128;

/// The moves into a cell, in the order that the tie rule prefers. A kept symbol is a `Replace`.
pub(crate) const MOVES: [Operation; 3] = [Operation::Replace, Operation::Delete, Operation::Insert];

/// Marks a cell whose two symbols are equal. The lower bits mark its cheapest moves.
const KEPT: u8 = 1 << MOVES.len();

/// Whether `cost` is as cheap as `least`. Whole numbers are exact, and so are compared exactly.
#[inline]
pub(crate) fn ties(cost: f64, least: f64) -> bool {
    cost <= least || (cost <= least * (1.0 + TIE) && cost - least < 0.5)
}

/// Visits the cells row by row, with the cost of arriving by each of the [`MOVES`] and the least.
fn sweep<T>(
    a: &[T],
    b: &[T],
    costs: &dyn CostModel<T>,
    run: Run<'_>,
    mut visit: impl FnMut(usize, usize, [f64; 3], f64),
) -> Result<f64, Error> {
    const NEVER: f64 = f64::INFINITY;
    let insertions = b
        .iter()
        .map(|y| checked(costs.insert(y), || "an insertion".into()));
    let insertions = insertions.collect::<Result<Vec<_>, _>>()?;
    let mut row = vec![0.0];
    for (j, insert) in insertions.iter().enumerate() {
        row.push(row[j] + insert);
        visit(0, j + 1, [NEVER, NEVER, row[j + 1]], row[j + 1]);
    }
    for (i, x) in a.iter().enumerate() {
        run.check()?;
        let delete = checked(costs.delete(x), || "a deletion".into())?;
        let mut diagonal = row[0];
        row[0] += delete;
        visit(i + 1, 0, [NEVER, row[0], NEVER], row[0]);
        for (j, y) in b.iter().enumerate() {
            let substitute = checked(costs.substitute(x, y), || "a substitution".into())?;
            let above = row[j + 1];
            let moves = [
                diagonal + substitute,
                above + delete,
                row[j] + insertions[j],
            ];
            diagonal = above;
            row[j + 1] = moves[0].min(moves[1]).min(moves[2]);
            visit(i + 1, j + 1, moves, row[j + 1]);
        }
    }
    Ok(row[b.len()])
}

fn finite(distance: f64) -> Result<f64, Error> {
    (distance.is_finite().then_some(distance)).ok_or(Error::Overflow)
}

/// The last cell alone, which may be infinite.
pub(crate) fn distance<T>(
    a: &[T],
    b: &[T],
    costs: &dyn CostModel<T>,
    run: Run<'_>,
) -> Result<f64, Error> {
    sweep(a, b, costs, run, |_, _, _, _| {})
}

/// The distance between every prefix of `a` and every prefix of `b`.
pub(crate) fn matrix<T>(
    a: &[T],
    b: &[T],
    costs: &dyn CostModel<T>,
    run: Run<'_>,
) -> Result<Array2<f64>, Error> {
    let (rows, columns) = (a.len() + 1, b.len() + 1);
    let mut cells = zeros(rows, columns, TABLE_CELLS)?;
    finite(sweep(a, b, costs, run, |i, j, _, least| {
        cells[i * columns + j] = least
    })?)?;
    Ok(shaped(rows, columns, cells))
}

pub(crate) fn shaped<D>(rows: usize, columns: usize, cells: Vec<D>) -> Array2<D> {
    Array2::from_shape_vec((rows, columns), cells).expect("there is one cell for each pair")
}

/// Every cheapest script, made one at a time. There can be exponentially many.
///
/// The first is the one that the tie rule of [`Script`] picks.
#[derive(Clone, Debug)]
pub struct AllScripts {
    cheapest: Array2<u8>,
    cost: f64,
    /// The cells of the last path from its end backwards, each with the index of its move.
    path: Vec<(usize, usize, usize)>,
    started: bool,
}

impl AllScripts {
    pub(crate) fn new<T: PartialEq>(
        a: &[T],
        b: &[T],
        costs: &dyn CostModel<T>,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        let (rows, columns) = (a.len() + 1, b.len() + 1);
        let mut cells = zeros(rows, columns, TABLE_CELLS)?;
        let cost = sweep(a, b, costs, run, |i, j, moves, least| {
            let kept = i > 0 && j > 0 && a[i - 1] == b[j - 1];
            let marks = (0..).zip(moves);
            let marks = marks.map(|(bit, cost)| u8::from(ties(cost, least)) << bit);
            cells[i * columns + j] = marks.sum::<u8>() | if kept { KEPT } else { 0 };
        })?;
        Ok(Self {
            cheapest: shaped(rows, columns, cells),
            cost: finite(cost)?,
            path: Vec::new(),
            started: false,
        })
    }

    /// The cost of each script: the distance.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// Takes the first cheapest move into a cell, from move `first` on, and returns its origin.
    fn step(&mut self, i: usize, j: usize, first: usize) -> Option<(usize, usize)> {
        let index = (first..MOVES.len()).find(|index| self.cheapest[[i, j]] >> index & 1 == 1)?;
        self.path.push((i, j, index));
        let (down, across) = MOVES[index].advance();
        Some((i - down, j - across))
    }
}

impl Iterator for AllScripts {
    type Item = Script;

    fn next(&mut self) -> Option<Script> {
        let (rows, columns) = self.cheapest.dim();
        let mut cell = (!self.started).then_some((rows - 1, columns - 1));
        self.started = true;
        while cell.is_none() {
            let (i, j, taken) = self.path.pop()?;
            cell = self.step(i, j, taken + 1);
        }
        while let Some((i, j)) = cell {
            cell = self.step(i, j, 0);
        }
        let edits = self.path.iter().rev().filter_map(|&(i, j, index)| {
            let operation = MOVES[index];
            let (down, across) = operation.advance();
            let kept = operation == Operation::Replace && self.cheapest[[i, j]] & KEPT != 0;
            (!kept).then(|| Edit::new(operation, i - down, j - across))
        });
        Some(Script {
            edits: edits.collect(),
            cost: self.cost,
        })
    }
}

/// Copies the rows of `cells`, which are `width` long, to the first columns of `out`.
pub(crate) fn transpose<D: Copy>(cells: &[D], width: usize, out: &mut [D], out_width: usize) {
    for (column, cells) in cells.chunks_exact(width).enumerate() {
        for (row, &cell) in out[column..].chunks_mut(out_width).zip(cells) {
            row[0] = cell;
        }
    }
}
