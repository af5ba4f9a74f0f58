//! `stringwise distances`.

use anyhow::Result;
use clap::Args;
use edit_core::Aligner;
use ndarray::ArrayView2;
use seq_batch::{Observer, Sequence};
use stringwise_cli::input::CostOptions;
use stringwise_cli::memory;
use stringwise_cli::output::{MatrixOptions, MatrixWriter, protect_inputs};
use stringwise_cli::progress::RunOptions;
use stringwise_cli::symbols::{Symbols, Text};

use super::OnText;
use super::sides::Sides;

/// A block of rows holds about this many distances, so that it is written from the cache,
const BLOCK_CELLS: usize = 1 << 19;
/// but has at least this many rows, so that threads and vector lanes have work,
const BLOCK_ROWS: u64 = 64;
/// unless they would take more memory than this.
const MOST_BLOCK_BYTES: u64 = 128 << 20;
/// Strings this long on average cost more to compare twice than their whole matrix costs to hold.
const LONG_STRING: usize = 24;

/// Measure the edit distance between every pair of strings
///
/// Row i, column j is the distance from string i of FILE to string j of COLUMNS. The matrix may be
/// larger than memory.
#[derive(Args)]
pub struct Distances {
    /// Write distances above this as infinity, which can be much faster
    #[arg(long, value_name = "DISTANCE")]
    cutoff: Option<f64>,

    #[command(flatten)]
    sides: Sides,

    #[command(flatten)]
    costs: CostOptions,

    #[command(flatten)]
    output: MatrixOptions,

    #[command(flatten)]
    run: RunOptions,
}

impl OnText for Distances {
    fn symbols(&self) -> Symbols {
        self.sides.symbols
    }

    fn run_on<T: Text>(self) -> Result<()> {
        let inputs = self.sides.paths().chain(self.costs.costs.as_deref());
        protect_inputs(self.output.output.as_deref(), inputs)?;
        let costs = self
            .costs
            .table::<T>(self.symbols(), self.sides.input.text)?;
        let (strings, axes) = self.sides.read()?;
        let costs = strings.case.costs::<T>(costs, self.symbols())?;
        let rows = strings.rows::<T>(self.symbols())?;
        let columns = strings.columns::<T>(self.symbols())?;
        let mut writer = MatrixWriter::create(&self.output, axes)?;

        let (run, progress) = (self.run.run()?, self.run.progress("distances"));
        let targets = columns.as_ref().unwrap_or(&rows);
        let width = targets.len();
        let cutoff = self.cutoff.unwrap_or(f64::INFINITY);
        let height = match columns {
            None if is_worth_holding(&rows) => rows.len(),
            _ => block_height(width).min(rows.len()),
        };
        let aligner = Aligner::new(&costs);
        let mut cells = vec![0.0; height * width];
        let mut write = |cells: &[f64]| {
            let block = ArrayView2::from_shape((cells.len() / width, width), cells)?;
            progress.suspend(|| writer.write(block, run))
        };
        if height == rows.len() {
            let aligner = aligner.run(run.observer(&progress));
            match &columns {
                Some(columns) => aligner.distances_into(&rows, columns, cutoff, &mut cells)?,
                None => aligner.pairwise_into(&rows, cutoff, &mut cells)?,
            }
            write(&cells)?;
        } else {
            progress.add_work(rows.len() as u64 * width as u64);
            let announced = progress.announced();
            let aligner = aligner.run(run.observer(&announced));
            let prepared = aligner.prepare(targets)?.cutoff(cutoff)?;
            for block in rows.chunks(height) {
                let cells = &mut cells[..block.len() * width];
                prepared.distances_into(block, cells)?;
                write(cells)?;
            }
        }
        drop(progress);
        super::finish_matrix(writer, self.run)
    }
}

/// How many rows of `width` distances to find at a time.
fn block_height(width: usize) -> usize {
    let row_bytes = (width * size_of::<f64>()) as u64;
    let bytes = memory::share(MOST_BLOCK_BYTES.min(BLOCK_ROWS * row_bytes));
    (BLOCK_CELLS / width)
        .max((bytes / row_bytes) as usize)
        .max(1)
}

/// Whether to hold the whole square matrix, so that symmetry can halve the work.
fn is_worth_holding(strings: &[impl Sequence]) -> bool {
    let cells = strings.len().saturating_mul(strings.len());
    let bytes = (cells as u64).saturating_mul(8);
    let symbols: usize = strings.iter().map(|string| string.length()).sum();
    symbols >= LONG_STRING * strings.len()
        && cells <= edit_core::limits::MATRIX_CELLS
        && memory::share(bytes) == bytes
}
