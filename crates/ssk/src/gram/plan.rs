//! What is decided once for a whole matrix.

use rustc_hash::FxHashSet;
use seq_batch::SimdLevel;

use crate::cost::{Census, Workload};
use crate::error::Result;
use crate::features::Basis;
use crate::task::Task;
use crate::{Algorithm, work};

/// The fewest strings whose features must fit in memory together: a panel of rows, one of columns,
/// and the vectors on their way into a panel.
const FEWEST_STRINGS: f64 = 32.0;

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) algorithm: Algorithm,
    /// Set if the algorithm is features.
    pub(super) basis: Option<Basis>,
    /// Panels are laid out for this level.
    pub(super) simd: SimdLevel,
    /// The time for one entry of the matrix.
    pub(super) nanoseconds: f64,
}

impl Plan {
    /// Plans `rows` against `columns`, or against themselves.
    pub(super) fn new(
        task: Task<'_>,
        alphabet: usize,
        rows: &[&[u32]],
        columns: Option<&[&[u32]]>,
    ) -> Result<Self> {
        let plan = Self::within(task, alphabet, rows, columns, FEWEST_STRINGS)?;
        check_work(task, rows, columns)?;
        Ok(plan)
    }

    /// Plans for queries, which are taken to be like the `reference`, and as many.
    pub(super) fn for_reference(
        task: Task<'_>,
        alphabet: usize,
        reference: &[&[u32]],
    ) -> Result<Self> {
        let resident = FEWEST_STRINGS + reference.len() as f64;
        Self::within(task, alphabet, reference, None, resident)
    }

    fn within(
        task: Task<'_>,
        alphabet: usize,
        rows: &[&[u32]],
        columns: Option<&[&[u32]]>,
        resident: f64,
    ) -> Result<Self> {
        let census = |strings| Census::new(&distinct(strings), strings.len(), alphabet);
        let (algorithm, basis, time) = Workload {
            task,
            rows: &census(rows),
            columns: columns.map(census).as_ref(),
            resident,
        }
        .choose()?;
        let entries = rows.len() as f64 * columns.unwrap_or(rows).len() as f64;
        Ok(Self {
            algorithm,
            basis,
            simd: task.run.simd_level(),
            nanoseconds: 2.0 + time / entries.max(1.0),
        })
    }
}

/// Refuses a matrix on which an algorithm that is there for study would explode.
pub(super) fn check_work(
    task: Task<'_>,
    rows: &[&[u32]],
    columns: Option<&[&[u32]]>,
) -> Result<()> {
    if task.kernel.algorithm().is_tuned() {
        return Ok(());
    }
    let (rows, columns) = (distinct(rows), columns.map(distinct));
    let pairs = match &columns {
        Some(columns) => rows.len() as f64 * columns.len() as f64,
        None => rows.len() as f64 * (rows.len() + 1) as f64 / 2.0,
    };
    work::check_matrix(task, [&rows, columns.as_ref().unwrap_or(&rows)], pairs)
}

pub(super) fn distinct<'a>(strings: &[&'a [u32]]) -> Vec<&'a [u32]> {
    let mut seen = FxHashSet::with_capacity_and_hasher(strings.len(), Default::default());
    (strings
        .iter()
        .copied()
        .filter(|&string| seen.insert(string)))
    .collect()
}
