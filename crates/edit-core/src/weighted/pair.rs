//! One pair under any costs, in O(mn / lanes) time and linear memory.
//!
//! The table is swept in strips of columns that fit the cache. A script is traced in a table that
//! is kept whole if it is small. A larger one is cut into a grid whose lines are kept, and only
//! the tiles on the path are swept again, in the same way. Unlike Hirschberg's halving, this
//! keeps the tie rule and adds little to the work.
//!
//! Long strings are first swept near the main diagonal. That gives an upper bound, and only the
//! diagonals that a path can reach within the bound need a second sweep.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use seq_batch::Aligned;

use super::rows::Rows;
use super::scan::{Scan, stripe};
use super::{Lane, Pricer};
use crate::grid::within;
use crate::limits::{WEIGHTED_SCRIPT_SYMBOLS, make_room, refuse_above};
use crate::script::Trail;
use crate::table::{MOVES, ties};
use crate::{Error, Operation, Run, Script};

/// The bytes in a row of a strip, and the rows in a table that is kept whole.
const STRIP_BYTES: usize = if cfg!(test) { 128 } else { 4096 };
const KEPT_ROWS: usize = if cfg!(test) { 16 } else { 1024 };

/// The most tiles along a side of a grid.
const TILES: usize = if cfg!(test) { 3 } else { 16 };

pub(crate) struct Pair<'a, E: Lane, P: Pricer<E>> {
    pricer: &'a P,
    a: &'a [P::Symbol],
    b: &'a [P::Symbol],
    /// A cost above a deletion plus an insertion, which stands for any dearer substitution.
    dearest: E,
    /// The diagonals, as column minus row, that are swept.
    band: RangeInclusive<isize>,
    /// Stands for the cells outside the band. None is really more.
    ceiling: E,
    costs: Rows<E>,
    table: Aligned<E>,
    run: Run<'a>,
}

impl<'a, E: Lane, P: Pricer<E>> Pair<'a, E, P> {
    const STRIP: usize = STRIP_BYTES / size_of::<E>();

    /// Twice the sum of deleting `a`, inserting `b` and `dearest` must fit a lane.
    pub fn new(
        pricer: &'a P,
        a: &'a [P::Symbol],
        b: &'a [P::Symbol],
        dearest: E,
        run: Run<'a>,
    ) -> Self {
        Self {
            pricer,
            a,
            b,
            dearest,
            band: -(a.len() as isize)..=b.len() as isize,
            ceiling: E::NEVER,
            costs: Rows::default(),
            table: Aligned::default(),
            run,
        }
    }

    pub fn distance(mut self, cutoff: f64) -> Result<Option<f64>, Error> {
        make_room(self.a.len() + self.b.len(), 2 * size_of::<E>(), "symbols")?;
        let (top, side) = self.borders()?;
        let known = self.narrow(&top, &side, self.pricer.step().count(cutoff))?;
        let distance = known.map_or_else(|| self.last_cell(&top, &side), Ok)?;
        within(self.cost(distance), cutoff)
    }

    pub fn script(mut self) -> Result<Script, Error> {
        let symbols = self.a.len() + self.b.len();
        refuse_above(
            WEIGHTED_SCRIPT_SYMBOLS,
            symbols,
            "symbols in a weighted script",
        )?;
        make_room(
            symbols,
            (TILES + 4) * size_of::<E>() + Trail::BYTES,
            "symbols",
        )?;
        let (top, side) = self.borders()?;
        self.narrow(&top, &side, f64::INFINITY)?;
        let mut trail = Trail::new(self.a.len(), self.b.len());
        let cost = self.trace((0, 0), &top, &side, &mut trail)?;
        let cost = within(self.cost(cost), f64::INFINITY)?;
        Ok(Script {
            cost: cost.ok_or(Error::Overflow)?,
            edits: trail.finish(),
        })
    }

    /// Sets the band to hold every cheapest path that is within `bound`. If it comes to light,
    /// returns the distance or, for one past the bound, anything past it.
    fn narrow(&mut self, top: &[E], side: &[E], bound: f64) -> Result<Option<E>, Error> {
        let (m, n) = (self.a.len(), self.b.len());
        self.ceiling = top[n] + side[m];
        let cheapest = |sums: &[E]| {
            let costs = sums.array_windows().map(|[before, after]| *after - *before);
            // Differences of rounded sums may overstate a cost by this much.
            let error = sums[sums.len() - 1].to_f64() * f64::EPSILON;
            (costs.fold(E::NEVER, E::least).to_f64() - error).max(0.0)
        };
        if m == 0 || n == 0 {
            return Ok(None);
        }
        let (insert, delete) = (cheapest(top), cheapest(side));
        let gap = m.abs_diff(n) as f64 * if m < n { insert } else { delete };
        let spare = |bound: f64| bound * (1.0 + 1e-9) - gap;
        if spare(bound) < 0.0 {
            return Ok(Some(self.ceiling));
        } else if insert + delete == 0.0 {
            return Ok(None);
        }
        // Each diagonal beyond those of the two corners costs an insertion and a deletion.
        let reach = |bound: f64| ((spare(bound) / (insert + delete)) as usize).min(m + n);
        let growth = n as isize - m as isize;
        let band = |reach: usize| growth.min(0) - reach as isize..=growth.max(0) + reach as isize;
        let (mut needed, tried, mut known) = (reach(bound), Self::STRIP / 4, None);
        if needed > tried && m > 2 * (m.abs_diff(n) + 2 * Self::STRIP) {
            self.band = band(tried);
            let cell = self.last_cell(top, side)?;
            needed = needed.min(reach(cell.to_f64()));
            known = Some(cell).filter(|_| needed <= tried);
        }
        self.band = band(needed);
        Ok(known)
    }

    fn last_cell(&mut self, top: &[E], side: &[E]) -> Result<E, Error> {
        let mut side = side.to_vec();
        for columns in cut(0..self.b.len(), Self::STRIP) {
            let top = &top[columns.start..=columns.end];
            self.sweep_band(0..self.a.len(), columns, top, &mut side, |_, _, _| {})?;
        }
        Ok(side[self.a.len()])
    }

    /// As [`sweep`](Self::sweep), but only through the rows in which the strip meets the band.
    fn sweep_band(
        &mut self,
        rows: Range<usize>,
        columns: Range<usize>,
        top: &[E],
        side: &mut [E],
        mut visit: impl FnMut(usize, &Scan<E>, &[E]),
    ) -> Result<(), Error> {
        let row = |column: usize, diagonal: isize| {
            let row = column.saturating_add_signed(-diagonal);
            row.clamp(rows.start, rows.end)
        };
        let met = row(columns.start, *self.band.end())..row(columns.end, *self.band.start());
        let (first, last) = (met.start - rows.start, met.end - rows.start);
        let mut top = Cow::Borrowed(top);
        if first > 0 {
            top.to_mut().fill(self.ceiling);
            top.to_mut()[0] = side[first];
        }
        let visit = |done, scan: &Scan<E>, row: &[E]| visit(first + done, scan, row);
        self.sweep(met, columns, &top, &mut side[first..=last], false, visit)?;
        side[..first].fill(self.ceiling);
        side[last + 1..].fill(self.ceiling);
        Ok(())
    }

    fn cost(&self, cell: E) -> f64 {
        self.pricer.step().cost(cell.to_f64())
    }

    /// The first row and the first column.
    fn borders(&self) -> Result<(Vec<E>, Vec<E>), Error> {
        let sums = |symbols: &[P::Symbol], cost: fn(&P, &P::Symbol) -> Result<E, Error>| {
            let mut sums = vec![E::default(); symbols.len() + 1];
            for (index, symbol) in symbols.iter().enumerate() {
                sums[index + 1] = sums[index] + cost(self.pricer, symbol)?;
            }
            Ok::<_, Error>(sums)
        };
        Ok((sums(self.b, P::insert)?, sums(self.a, P::delete)?))
    }

    /// Sweeps one strip, moving `side` from the column before it to its last. `visit` sees how
    /// many rows are done and the latest. With `keep`, every row stays in `self.table`.
    fn sweep(
        &mut self,
        rows: Range<usize>,
        columns: Range<usize>,
        top: &[E],
        side: &mut [E],
        keep: bool,
        mut visit: impl FnMut(usize, &Scan<E>, &[E]),
    ) -> Result<Scan<E>, Error> {
        let (pricer, simd, dearest) = (self.pricer, self.run.simd_level(), self.dearest);
        let symbols = stripe(&self.b[columns.clone()], simd.lanes::<E>());
        let scan = Scan::new(pricer.insertions(&symbols)?, simd);
        let (priced, last) = (pricer.columns(&symbols), scan.locate(columns.len()));
        let size = scan.row_cells();
        self.costs.reset(scan.cost_cells(), pricer.id_count(), 1);
        self.table
            .reuse(size * if keep { rows.len() + 1 } else { 2 });
        let (mut above, mut rest) = self.table.split_at_mut(size);
        scan.write(top, above);
        side[0] = top[columns.len()];
        for (done, symbol) in (1..).zip(&self.a[rows]) {
            self.run.check()?;
            self.costs.reserve(1);
            let slot = self.costs.slot(pricer.id(symbol), |costs| {
                pricer.fill(symbol, &priced, costs, self.run)?;
                if E::WHOLE {
                    costs
                        .iter_mut()
                        .for_each(|cost| *cost = cost.least(dearest));
                }
                Ok(())
            })?;
            let (below, after) = rest.split_at_mut(size);
            scan.advance(
                above,
                below,
                self.costs.get(slot),
                pricer.delete(symbol)?,
                side[done],
            );
            side[done] = scan.read(below, last);
            visit(done, &scan, below);
            (above, rest) = (below, if keep { after } else { above });
        }
        Ok(scan)
    }

    /// Follows `trail` until it meets the row or the column of `corner`, whose cells are `top`
    /// and `side`. Returns the cell that it started from.
    fn trace(
        &mut self,
        corner: (usize, usize),
        top: &[E],
        side: &[E],
        trail: &mut Trail,
    ) -> Result<E, Error> {
        let (rows, columns) = (corner.0..trail.position().0, corner.1..trail.position().1);
        let (top, mut side) = (&top[..=columns.len()], side[..=rows.len()].to_vec());
        if rows.is_empty() || columns.is_empty() {
            return Ok(if rows.is_empty() {
                top[columns.len()]
            } else {
                side[rows.len()]
            });
        } else if rows.len() <= KEPT_ROWS && columns.len() <= Self::STRIP {
            let scan = self.sweep(rows.clone(), columns, top, &mut side, true, |_, _, _| {})?;
            self.walk(corner, &scan, trail)?;
            return Ok(side[rows.len()]);
        }

        let height = rows.len().div_ceil(TILES).max(KEPT_ROWS / 4);
        let width = columns.len().div_ceil(TILES).next_multiple_of(Self::STRIP);
        let mut tops = vec![top.to_vec()];
        for row in (0..rows.len()).step_by(height).skip(1) {
            let mut line = vec![self.ceiling; top.len()];
            line[0] = side[row];
            tops.push(line);
        }
        let mut sides = Vec::new();
        for strip in cut(0..columns.len(), Self::STRIP) {
            if strip.start % width == 0 {
                sides.push(side.clone());
            }
            let inside = strip.start + columns.start..strip.end + columns.start;
            let line = strip.start..=strip.end;
            self.sweep_band(
                rows.clone(),
                inside,
                &top[line.clone()],
                &mut side,
                |done, scan, row| {
                    if let Some(kept) = tops.get_mut(done / height).filter(|_| done % height == 0) {
                        for (column, cell) in kept[line.clone()].iter_mut().enumerate() {
                            *cell = scan.read(row, scan.locate(column));
                        }
                    }
                },
            )?;
        }
        while let (i, j) = trail.position()
            && i > rows.start
            && j > columns.start
        {
            let (down, across) = (
                (i - rows.start - 1) / height,
                (j - columns.start - 1) / width,
            );
            let (row, column) = (down * height, across * width);
            let corner = (rows.start + row, columns.start + column);
            self.trace(corner, &tops[down][column..], &sides[across][row..], trail)?;
        }
        Ok(side[rows.len()])
    }

    /// Follows `trail` through the rows in `self.table`.
    fn walk(&self, corner: (usize, usize), scan: &Scan<E>, trail: &mut Trail) -> Result<(), Error> {
        let (pricer, table) = (self.pricer, &self.table[..]);
        while let (i, j) = trail.position()
            && i > corner.0
            && j > corner.1
        {
            let (from, to) = (&self.a[i - 1], &self.b[j - 1]);
            let (above, row) =
                table[(i - 1 - corner.0) * scan.row_cells()..].split_at(scan.row_cells());
            let (before, here) = (scan.locate(j - 1 - corner.1), scan.locate(j - corner.1));
            let costs = [
                scan.read(above, before) + pricer.substitute(from, to)?.least(self.dearest),
                scan.read(above, here) + pricer.delete(from)?,
                scan.read(row, before) + pricer.insert(to)?,
            ];
            let least = costs[0].least(costs[1]).least(costs[2]).to_f64();
            let index = costs.iter().position(|cost| ties(cost.to_f64(), least));
            match MOVES[index.unwrap_or(0)] {
                Operation::Replace if from == to => trail.keep(1),
                operation => trail.edit(operation),
            }
        }
        Ok(())
    }
}

/// `range` in pieces of at most `size`.
fn cut(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range
        .step_by(size)
        .map(move |start| start..end.min(start + size))
}
