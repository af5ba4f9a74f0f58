//! The cost model behind `auto`.
//!
//! Each algorithm's time is estimated in nanoseconds from counts that take one pass over the
//! strings. The constants were fitted to the grid of `cargo xtask bench`. Only their ratios
//! matter, and the choice never depends on the number of threads.

use crate::error::Result;
use crate::features::{self, Basis, dimension, state_len};
use crate::gram::SPAN;
use crate::limits::{
    KEPT_BYTES, MATRIX_STEPS, WORKING_BYTES, affordable, beyond_memory, check_memory, check_steps,
    fits,
};
use crate::pair::Pair;
use crate::task::Task;
use crate::{Algorithm, dp, sparse_dp};

/// Work of this many nanoseconds ends before a better way to do it could be found.
const TRIFLE: f64 = 5_000.0;
/// The most of a matrix's cells that features may leave to the dynamic programme.
const RARE_SHARE: f64 = 0.1;

fn lanes(task: Task<'_>) -> f64 {
    task.run.simd_level().lanes::<f64>() as f64
}

/// The dynamic programme over this many vectors of cells, in this many sweeps.
fn dp_time(task: Task<'_>, vectors: f64, sweeps: f64) -> f64 {
    let kept = (task.sums_len() - task.parts()) as f64;
    let groups = dp::groups(task) as f64;
    let per_vector = if groups > 1.0 { 0.55 * groups } else { 0.4 } + 0.22 * kept;
    vectors * per_vector + sweeps * (20.0 + 4.0 * kept)
}

/// The sparse programme's queries and updates, on trees over this many columns.
fn match_time(task: Task<'_>, matches: f64, columns: usize) -> f64 {
    let tiers = sparse_dp::depth(columns) as f64;
    // Deep trees leave the first-level cache, and their loops are not unrolled.
    let per_tier = if tiers > 4.0 { 3.0 } else { 2.2 } + 1.6 / lanes(task);
    let forests = (sparse_dp::forests(task) * task.parts()) as f64;
    matches * (1.0 + forests * (0.5 + tiers * per_tier))
}

/// The sparse programme's work for each symbol of an index, and of the strings swept over it.
fn sparse_setup(task: Task<'_>, indexed: f64, swept: f64) -> f64 {
    12.0 * indexed + (8.0 + 4.0 * sparse_dp::forests(task) as f64) * swept
}

/// Finding the vectors of `strings` strings, `held` at a time, of `symbols` symbols in all, over
/// `basis` symbols.
pub(crate) fn embedding(
    task: Task<'_>,
    basis: usize,
    [strings, held]: [f64; 2],
    symbols: f64,
) -> f64 {
    let parts = task.parts() as f64;
    let state = state_len(task, basis) * parts;
    let features = dimension(task, basis) * parts;
    // Past the caches all is slower, at any width, and large buffers come fresh from the system.
    let per_value = match features {
        ..2e4 => 0.065 * (8.0 / lanes(task)).sqrt(),
        ..5e5 => 0.1,
        _ => 0.25,
    };
    let per_feature = match features * strings {
        ..1e5 => 0.3,
        ..2e6 => 0.8,
        _ => 1.0 + 3.0 * held / strings,
    };
    let per_symbol = 2.5 * task.sums_len() as f64 + per_value * state;
    symbols * per_symbol + strings * (100.0 + per_feature * features)
}

/// The algorithm for a pair, and its time if it is one that `auto` might choose.
pub(crate) fn choose_for_pair(task: Task<'_>, pair: &Pair, with_own: bool) -> (Algorithm, f64) {
    let forced = task.kernel.algorithm();
    let [n, m] = pair.table().map(<[u32]>::len);
    let sides = Pair::sides(with_own);
    let basis = features::pair_symbols(pair, with_own).count();
    let feature_bytes = || 8.0 * dimension(task, basis) * task.parts() as f64;
    let time = |algorithm| match algorithm {
        Algorithm::Dp => {
            let vectors = dp::cost(task, pair.tables(with_own)).0;
            300.0 + 3.0 * (n + m) as f64 + dp_time(task, vectors, sides.len() as f64)
        }
        Algorithm::SparseDp => {
            let table = |&sides| {
                let [n, m] = pair.table_of(sides).map(<[u32]>::len);
                let setup = 500.0 + sparse_setup(task, n.min(m) as f64, n.max(m) as f64);
                setup + match_time(task, pair.matches(sides), n.min(m))
            };
            let indexed = if with_own { n.max(m) } else { n.min(m) };
            match fits(sparse_dp::bytes(task, indexed as f64, indexed)) {
                true => sides.iter().map(table).sum(),
                false => f64::INFINITY,
            }
        }
        Algorithm::Features => {
            // Under `auto`, memory stays in proportion to the strings.
            let allowance = (n + m).saturating_mul(256).clamp(8 << 20, 256 << 20);
            match feature_bytes() <= allowance as f64 && task.is_tame(n.max(m)) {
                true => 600.0 + embedding(task, basis, [2.0; 2], (n + m) as f64),
                false => f64::INFINITY,
            }
        }
        // A time of 0 keeps the tables of the memory-hungry algorithms on one thread.
        _ => 0.0,
    };
    match forced {
        // Asking for memory takes longer than a short pair does, so it comes last.
        Algorithm::Auto => match fastest(&[Algorithm::SparseDp, Algorithm::Features], time) {
            (Algorithm::Features, _) if !fits(4.0 * feature_bytes()) => {
                fastest(&[Algorithm::SparseDp], time)
            }
            best => best,
        },
        forced => (forced, time(forced)),
    }
}

/// The fastest of the dynamic programme and `others`.
fn fastest(others: &[Algorithm], time: impl Fn(Algorithm) -> f64) -> (Algorithm, f64) {
    let mut best = (Algorithm::Dp, time(Algorithm::Dp));
    for &algorithm in others {
        let time = time(algorithm);
        if time < best.1 {
            best = (algorithm, time);
        }
    }
    best
}

/// Counts over the distinct strings of one side of a matrix.
pub(crate) struct Census {
    strings: f64,
    /// How often each occurs, on average.
    copies: f64,
    symbols: f64,
    longest: usize,
    /// The cells and the matches of each string against itself, summed.
    own_cells: f64,
    own_matches: f64,
    by_symbol: Vec<SymbolCensus>,
}

#[derive(Clone, Copy, Default)]
struct SymbolCensus {
    occurrences: f64,
    /// The lengths of the strings that hold it, summed, and their squares.
    reach: f64,
    own_cells: f64,
}

impl Census {
    pub(crate) fn new(strings: &[&[u32]], with_copies: usize, alphabet: usize) -> Self {
        let mut census = Self {
            strings: strings.len() as f64,
            copies: with_copies as f64 / strings.len().max(1) as f64,
            symbols: 0.0,
            longest: 0,
            own_cells: 0.0,
            own_matches: 0.0,
            by_symbol: vec![SymbolCensus::default(); alphabet],
        };
        let mut counts = vec![0usize; alphabet];
        for &string in strings {
            let length = string.len() as f64;
            census.symbols += length;
            census.longest = census.longest.max(string.len());
            census.own_cells += length * length;
            string.iter().for_each(|&id| counts[id as usize] += 1);
            let mut record = |id: usize| {
                let count = std::mem::take(&mut counts[id]) as f64;
                let holds = count.min(1.0);
                let symbol = &mut census.by_symbol[id];
                symbol.occurrences += count;
                symbol.reach += holds * length;
                symbol.own_cells += holds * length * length;
                census.own_matches += count * count;
            };
            match alphabet < string.len() {
                true => (0..alphabet).for_each(record),
                false => string.iter().for_each(|&id| record(id as usize)),
            }
        }
        census
    }

    /// The length of the string that a typical symbol is in.
    fn typical_length(&self) -> usize {
        (self.own_cells / self.symbols.max(1.0)) as usize
    }
}

/// A matrix to be planned.
pub(crate) struct Workload<'a> {
    pub(crate) task: Task<'a>,
    pub(crate) rows: &'a Census,
    /// `None` if the matrix is symmetric.
    pub(crate) columns: Option<&'a Census>,
    /// How many strings' features must fit in memory together.
    pub(crate) resident: f64,
}

impl Workload<'_> {
    fn columns(&self) -> &Census {
        self.columns.unwrap_or(self.rows)
    }

    fn each_side(&self, count: impl Fn(&Census) -> f64) -> f64 {
        count(self.rows) + self.columns.map_or(0.0, count)
    }

    /// A count over the pairs of different strings, from that over all rows and columns.
    fn between(&self, all: f64, own: f64) -> f64 {
        self.columns.map_or((all - own).max(0.0) / 2.0, |_| all)
    }

    /// A count over each string against itself, if that is needed.
    fn own(&self, count: impl Fn(&Census) -> f64) -> f64 {
        match self.columns.is_none() || self.task.kernel.is_normalized() {
            true => self.each_side(count),
            false => 0.0,
        }
    }

    fn pairs(&self) -> f64 {
        let rows = self.rows.strings;
        self.between(rows * self.columns().strings, rows)
    }

    /// The strings of the smaller side, whose features are held while the other's pass.
    fn held(&self) -> f64 {
        self.rows.strings.min(self.columns().strings)
    }

    fn cells(&self) -> f64 {
        self.between(
            self.rows.symbols * self.columns().symbols,
            self.rows.own_cells,
        )
    }

    fn dp(&self) -> f64 {
        let (task, lanes) = (self.task, lanes(self.task));
        let row_starts =
            dp::ROW_COST as f64 * self.between(self.rows.symbols * self.columns().strings, 0.0);
        let cells = self.cells() + row_starts + self.own(|side| side.own_cells);
        dp_time(task, cells / lanes, self.pairs() / lanes)
    }

    fn sparse_dp(&self) -> Result<f64> {
        let (task, rows, columns) = (self.task, self.rows, self.columns());
        let longest = rows.longest.max(columns.longest);
        let bytes = sparse_dp::bytes(task, self.each_side(|side| side.symbols), longest);
        check_memory(Algorithm::SparseDp, bytes)?;
        let symbols = rows.by_symbol.iter().zip(&columns.by_symbol);
        let all = symbols.map(|(row, column)| row.occurrences * column.occurrences);
        let matches = self.between(all.sum(), rows.own_matches) + self.own(|side| side.own_matches);
        let length = columns.typical_length();
        let indexes = columns.strings / sparse_dp::index_capacity(task, length).min(SPAN) as f64;
        let lookups = self.between(rows.symbols * indexes.ceil(), 0.0);
        let setup = sparse_setup(task, self.each_side(|side| side.symbols), lookups)
            + self.own(|side| sparse_setup(task, 2.0 * side.symbols, side.symbols));
        let per_pair = 0.3 * task.sums_len() as f64;
        Ok(setup + per_pair * self.pairs() + match_time(task, matches, length))
    }

    /// The basis that makes features fastest, and that time.
    fn features(&self, memory: f64) -> Result<(Basis, f64)> {
        let (task, lanes) = (self.task, lanes(self.task));
        // The cells that are left to the dynamic programme if a symbol is left out.
        let left_over = |id: usize| {
            let [row, column] = [self.rows, self.columns()].map(|side| side.by_symbol[id]);
            self.between(row.reach * column.reach, row.own_cells)
                + self.own(|side| side.by_symbol[id].own_cells)
        };
        let alphabet = self.rows.by_symbol.len();
        let all_cells = self.cells() + self.own(|side| side.own_cells);
        let mut rare: Vec<(f64, usize)> = (0..alphabet).map(|id| (left_over(id), id)).collect();
        rare.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let width = features::panel_width(task.run) as f64;
        let padded = |side: &Census, unit: f64| (side.strings / unit).ceil() * unit;
        let (rows, columns) = (padded(self.rows, width), padded(self.columns(), width));
        let products = self
            .between(rows * (columns + 4.0 * width), 0.0)
            .min(rows.min(columns) * (rows.max(columns) + 2.0 * width));
        let strings = self.each_side(|side| padded(side, width));
        let symbols = self.each_side(|side| side.symbols);
        let per_feature = (2 * task.parts() - 1) as f64 * 0.15 / lanes;
        let bytes = |basis| 8.0 * dimension(task, basis) * task.parts() as f64;

        let held = self.held().max(width);
        let (mut best, mut smallest, mut cells) = (None, alphabet, 0.0);
        for dropped in 0..=alphabet {
            smallest = alphabet - dropped;
            if bytes(smallest) * self.resident <= memory {
                // Vectors that cannot all be kept are made again for each block.
                let room = memory.min(KEPT_BYTES) / bytes(smallest);
                let passes = (held / room).max(1.0);
                // Nor do equal strings in different blocks merge.
                let copies = |side: &Census| {
                    if side.strings > room {
                        side.copies
                    } else {
                        1.0
                    }
                };
                let once = passes * embedding(task, smallest, [strings, held], symbols)
                    + products * (dimension(task, smallest) + 20.0) * per_feature
                    + 2.0 * dp_time(task, cells / lanes, 0.0);
                let time = once * copies(self.rows) * copies(self.columns());
                if best.is_none_or(|(_, least)| time < least) {
                    best = Some((dropped, time));
                }
            }
            cells += rare.get(dropped).map_or(f64::INFINITY, |symbol| symbol.0);
            if cells > RARE_SHARE * all_cells {
                break;
            }
        }
        let need = bytes(smallest) * self.resident;
        let (dropped, time) = best.ok_or_else(|| beyond_memory(Algorithm::Features, need))?;
        let kept = rare[dropped..].iter().map(|symbol| symbol.1);
        Ok((Basis::new(alphabet, kept), time))
    }

    /// The algorithm, with its basis if it is features, and its time.
    pub(crate) fn choose(&self) -> Result<(Algorithm, Option<Basis>, f64)> {
        let choice = self.choose_within(WORKING_BYTES)?;
        let each = choice
            .1
            .as_ref()
            .map_or(0.0, |basis| basis.bytes(self.task));
        let wanted = WORKING_BYTES.min(each * self.resident.max(self.held()));
        match affordable(wanted) {
            memory if memory < wanted => self.choose_within(memory),
            _ => Ok(choice),
        }
    }

    /// The same, if features may take this much memory.
    fn choose_within(&self, memory: f64) -> Result<(Algorithm, Option<Basis>, f64)> {
        let is_tame = self
            .task
            .is_tame(self.rows.longest.max(self.columns().longest));
        match self.task.kernel.algorithm() {
            Algorithm::Auto if self.dp() < TRIFLE => Ok((Algorithm::Dp, None, self.dp())),
            Algorithm::Auto => {
                let features = self.features(memory).ok().filter(|_| is_tame);
                let (algorithm, time) = fastest(
                    &[Algorithm::SparseDp, Algorithm::Features],
                    |algorithm| match algorithm {
                        Algorithm::Dp => self.dp(),
                        Algorithm::SparseDp => self.sparse_dp().unwrap_or(f64::INFINITY),
                        _ => features.as_ref().map_or(f64::INFINITY, |found| found.1),
                    },
                );
                let basis = features.filter(|_| algorithm == Algorithm::Features);
                Ok((algorithm, basis.map(|found| found.0), time))
            }
            Algorithm::Features => {
                let (basis, time) = self.features(memory)?;
                // A large matrix is slow by any method, and that is no reason to refuse it.
                let limit = MATRIX_STEPS.max(10.0 * self.dp());
                check_steps(Algorithm::Features, time, limit)?;
                Ok((Algorithm::Features, Some(basis), time))
            }
            Algorithm::SparseDp => Ok((Algorithm::SparseDp, None, self.sparse_dp()?)),
            Algorithm::Dp => Ok((Algorithm::Dp, None, self.dp())),
            other => Ok((other, None, f64::INFINITY)),
        }
    }
}
