//! Dynamic programming on vector code (Lodhi et al. 2002): O(p n m) time, O(p m) memory.
//!
//! With D_0 = 1, for each length q:
//!
//! ```text
//! M_q(i, j) = [s_i = t_j] · D_q−1(i − 1, j − 1)     occurrences that end at i and j
//! R_q(i, j) = λ R_q(i, j − 1) + M_q(i, j)           their decayed sum along the row
//! D_q(i, j) = λ D_q(i − 1, j) + R_q(i, j)           and over all rows so far
//! G_q       = Σ M_q(i, j)
//! ```
//!
//! The usual recurrence gets D in one step by subtracting λ² D(i − 1, j − 1), which cancels; here
//! nothing is subtracted. Many pairs go one to a lane. A lone pair is cut into one band of columns
//! for each lane, and each band runs a few rows behind the one to its left.

mod strip;
mod sweep;

use seq_batch::Lanes;

use self::strip::ROWS;
use self::sweep::{BLOCK, Grid, PADDING, Rows, Sweeper};
use crate::Algorithm;
use crate::error::Result;
use crate::gram::Tile;
use crate::limits::reserve;
use crate::scale::Scale;
use crate::task::{Table, Task};
use crate::textbook;
use crate::wide::Wide;

/// What starting a row of a strip costs, in columns.
pub(crate) const ROW_COST: usize = 6;

/// The most that tables side by side may take. Larger ones lose nothing by going in bands.
const LANES_BYTES: f64 = (8 << 20) as f64;

/// The work of one sweep, in vectors of cells.
fn sweep_cost(rows: usize, columns: usize) -> f64 {
    rows as f64 * (columns + ROW_COST) as f64
}

/// The shape of a lone pair's table, cut into bands.
struct Bands {
    stagger: usize,
    rows: usize,
    columns: usize,
}

impl Bands {
    fn new([s, t]: Table<'_>, lanes: usize) -> Self {
        let (short, long) = (s.len().min(t.len()), s.len().max(t.len()));
        let stagger = (short / 128 * ROWS).clamp(ROWS, BLOCK);
        Self {
            stagger,
            rows: short + (lanes - 1) * stagger,
            columns: long.div_ceil(lanes),
        }
    }
}

/// The work of `tables`, at most one for each lane, in vectors of cells; and whether that is with
/// one table in each lane, or with one after another in bands.
pub(crate) fn cost<'t>(task: Task<'_>, tables: impl Iterator<Item = Table<'t>>) -> (f64, bool) {
    let lanes = task.run.simd_level().lanes::<f64>();
    let (mut rows, mut columns, mut apart) = (0, 0, 0.0);
    for table in tables {
        let bands = Bands::new(table, lanes);
        apart += sweep_cost(bands.rows, bands.columns);
        rows = rows.max(table[0].len());
        columns = columns.max(table[1].len());
    }
    let together = sweep_cost(rows, columns);
    let bytes = state_bytes(task, lanes * columns) + (8 * lanes * rows) as f64;
    match together <= apart && bytes < LANES_BYTES && task.is_tame(rows.max(columns)) {
        true => (together, true),
        false => (apart, false),
    }
}

/// The number of passes over a strip that the lengths need.
pub(crate) fn groups(task: Task<'_>) -> usize {
    sweep::registers(task).passes(task.levels())
}

fn state_bytes(task: Task<'_>, symbols: usize) -> f64 {
    8.0 * symbols as f64 * task.sums_len() as f64
}

pub(crate) struct Dp<'a> {
    task: Task<'a>,
    lanes: usize,
    sweeper: Sweeper<'a>,
}

impl<'a> Dp<'a> {
    pub(crate) fn new(task: Task<'a>) -> Self {
        Self {
            task,
            lanes: task.run.simd_level().lanes::<f64>(),
            sweeper: Sweeper::new(task),
        }
    }

    /// Strings for the rows (side 0) or the columns.
    fn pack<'s>(
        &self,
        side: usize,
        strings: impl Iterator<Item = &'s [u32]> + Clone,
    ) -> Lanes<i64> {
        Lanes::pack(strings, self.lanes, PADDING[side], i64::from)
    }

    /// The sums of each table in turn. Neighbours should be of like size.
    pub(crate) fn sums(&mut self, tables: &[Table<'_>]) -> Result<Vec<Wide>> {
        let lanes = self.lanes;
        let mut sums = Vec::with_capacity(tables.len() * self.task.sums_len());
        for batch in tables.chunks(lanes) {
            if !cost(self.task, batch.iter().copied()).1 {
                for &table in batch {
                    self.in_bands(table, &mut sums)?;
                }
                continue;
            }
            let [rows, columns] = [0, 1].map(|side| self.pack(side, batch.iter().map(|t| t[side])));
            let found = self.sweeper.sweep(&Grid {
                rows: Rows::Packed(rows.cells()),
                columns: columns.cells(),
                stagger: None,
                scale: &Scale::TAME,
            })?;
            for lane in 0..batch.len() {
                let own = found[lane..].iter().step_by(lanes);
                sums.extend(own.map(|&sum| Scale::TAME.unscale(0, sum)));
            }
        }
        Ok(sums)
    }

    /// Appends the sums of one table.
    fn in_bands(&mut self, table: Table<'_>, sums: &mut Vec<Wide>) -> Result<()> {
        let (task, lanes, start) = (self.task, self.lanes, sums.len());
        if task.is_void(table) {
            sums.resize(start + task.sums_len(), Wide::ZERO);
            return Ok(());
        }
        let [s, t] = table;
        let (short, long) = if s.len() <= t.len() { (s, t) } else { (t, s) };
        let bands = Bands::new(table, lanes);
        let bytes = state_bytes(task, long.len()) + (8 * bands.rows * lanes) as f64;
        let _held = reserve(task, Algorithm::Dp, bytes)?;
        let mut rows = vec![PADDING[0]; bands.rows * lanes];
        for lane in 0..lanes {
            let delayed = rows.chunks_exact_mut(lanes).skip(lane * bands.stagger);
            (delayed.zip(short)).for_each(|(row, &id)| row[lane] = i64::from(id));
        }
        let columns = self.pack(1, long.chunks(bands.columns));
        let scale = task.scale(table);
        let found = self.sweeper.sweep(&Grid {
            rows: Rows::Packed(&rows),
            columns: columns.cells(),
            stagger: Some(bands.stagger),
            scale: &scale,
        })?;
        let totals = found.chunks_exact(lanes).map(|bands| bands.iter().sum());
        sums.extend((totals.enumerate()).map(|(at, sum)| scale.unscale(at / task.parts(), sum)));
        if !task.is_sound(table, &scale, &sums[start..]) {
            sums.truncate(start);
            sums.extend(textbook::plain_dp(task, table, |_, _, _| ())?);
        }
        Ok(())
    }

    /// Fills a tile of tame strings.
    pub(crate) fn fill(&mut self, tile: &mut Tile<'_>) -> Result<()> {
        let (task, lanes) = (self.task, self.lanes);
        let mut next = tile.columns.start;
        while next < tile.columns.end {
            let first = next;
            next = tile.columns.end.min(first + lanes);
            let columns: Vec<_> = (first..next).map(|column| tile.column(column)).collect();
            // Lanes are plainly best for a full batch of like and modest lengths.
            let longest = columns[0].len();
            let is_even = state_bytes(task, lanes * longest) < LANES_BYTES
                && columns.iter().all(|t| 2 * t.len() >= longest);
            let mut packed = None;
            for row in tile.rows.clone() {
                let wanted = tile.first_column(row).max(first)..next;
                let s = tile.row(row);
                if wanted.is_empty() || task.is_void([s, tile.column(wanted.start)]) {
                    continue;
                }
                let tables = wanted.clone().map(|column| [s, tile.column(column)]);
                let in_lanes = is_even && wanted.len() == lanes || cost(task, tables).1;
                if !in_lanes {
                    for column in wanted {
                        let sums = self.sums(&[[s, tile.column(column)]])?;
                        tile.set(task, row, column, &sums);
                    }
                    continue;
                }
                let packed = packed.get_or_insert_with(|| self.pack(1, columns.iter().copied()));
                let found = self.sweeper.sweep(&Grid {
                    rows: Rows::Shared(s),
                    columns: &packed.cells()[..tile.column(wanted.start).len() * lanes],
                    stagger: None,
                    scale: &Scale::TAME,
                })?;
                for (wanted, sum) in task.wanted_sums().enumerate() {
                    tile.add(
                        wanted,
                        row,
                        first..next,
                        found[sum * lanes..].iter().copied(),
                    );
                }
            }
        }
        Ok(())
    }
}
