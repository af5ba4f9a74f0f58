//! `stringwise kernel`.

use std::str::FromStr;

use anyhow::{Context, Result};
use clap::Args;
use ndarray::Array2;
use seq_batch::{Run, Sequence, Symbol};
use stringwise_cli::memory;
use stringwise_cli::output::{Axes, MatrixOptions, MatrixWriter, protect_inputs, visible};
use stringwise_cli::progress::RunOptions;
use stringwise_cli::symbols::{Symbols, Text};

use super::OnText;
use super::kernel_options::KernelOptions;
use super::sides::Sides;

/// Compute the string subsequence kernel between every pair of strings
///
/// Row i, column j is the kernel of string i of FILE and string j of COLUMNS. For prediction, give
/// the test set and then the training set. The matrix may be larger than memory.
#[derive(Args)]
pub struct Kernel {
    /// Write the derivative by one parameter: decay, match-decay, gap-decay or weight:LENGTH
    #[arg(long, value_name = "PARAMETER")]
    gradient: Option<Parameter>,

    /// Write each string's feature vector, with a column for each subsequence
    #[arg(long, conflicts_with_all = ["columns", "gradient"])]
    features: bool,

    /// Say on standard error which algorithm computes the matrix
    #[arg(short, long, conflicts_with_all = ["features", "gradient", "quiet"])]
    verbose: bool,

    #[command(flatten)]
    kernel: KernelOptions,

    #[command(flatten)]
    sides: Sides,

    #[command(flatten)]
    output: MatrixOptions,

    #[command(flatten)]
    run: RunOptions,
}

impl OnText for Kernel {
    fn symbols(&self) -> Symbols {
        self.sides.symbols
    }

    fn run_on<T: Text>(self) -> Result<()> {
        protect_inputs(self.output.output.as_deref(), self.sides.paths())?;
        let (kernel, run) = (self.kernel.build()?, self.run.run()?);
        let (strings, axes) = self.sides.read()?;
        let rows = strings.rows::<T>(self.symbols())?;
        let columns = strings.columns::<T>(self.symbols())?;
        if self.features {
            return self.write_features::<T>(&kernel, &rows, axes, run);
        }
        let columns = columns.as_deref();
        let mut writer = MatrixWriter::create(&self.output, axes)?;
        if self.verbose {
            self.run.note(format!(
                "algorithm: {}",
                kernel.choice(&rows, columns, run)?
            ));
        }

        let progress = self.run.progress("kernel");
        let watched = run.observer(&progress);
        let whole = rows.len() as u64 * columns.unwrap_or(&rows).len() as u64 * 8;
        if let Some(parameter) = self.gradient {
            // The value and all its derivatives come together.
            let matrices = 3 + kernel.weights().len() as u64;
            memory::check("the gradient", whole.saturating_mul(matrices))?;
            let matrix = parameter.derivative(&kernel, &rows, columns, watched)?;
            progress.suspend(|| writer.write(matrix.view(), run))?;
        } else {
            let block_bytes = memory::share(whole.min(ssk::BLOCK_BYTES as u64)) as usize;
            kernel.gram_blocks(&rows, columns, block_bytes, watched, |block| {
                progress.suspend(|| writer.write(block, run))
            })?;
        }
        drop(progress);
        super::finish_matrix(writer, self.run)
    }
}

impl Kernel {
    fn write_features<T: Text>(
        &self,
        kernel: &ssk::Kernel,
        strings: &[T::Split<'_>],
        axes: Axes,
        run: Run,
    ) -> Result<()> {
        let features = kernel.features(strings, run)?;
        let name = |subsequence: &T| visible(&subsequence.shown(self.symbols()));
        let axes = Axes {
            columns: features.subsequences.iter().map(name).collect(),
            columns_are_features: true,
            ..axes
        };
        let mut writer = MatrixWriter::create(&self.output, axes)?;
        writer.write(features.matrix.view(), run)?;
        super::finish_matrix(writer, self.run)
    }
}

#[derive(Clone, Copy)]
enum Parameter {
    /// Both decays together.
    Decay,
    MatchDecay,
    GapDecay,
    Weight {
        length: usize,
    },
}

impl Parameter {
    fn derivative<T: Sequence<Symbol: Symbol>>(
        self,
        kernel: &ssk::Kernel,
        rows: &[T],
        columns: Option<&[T]>,
        run: Run,
    ) -> Result<Array2<f64>> {
        let gradient = || kernel.gram_gradient(rows, columns, run);
        Ok(match self {
            Self::Decay => gradient().map(|both| both.match_decay + both.gap_decay)?,
            Self::MatchDecay => gradient()?.match_decay,
            Self::GapDecay => gradient()?.gap_decay,
            Self::Weight { length } => {
                let place = kernel
                    .weights()
                    .iter()
                    .position(|&(other, _)| other == length);
                let place = place.with_context(|| format!("--length does not include {length}"))?;
                gradient()?.weights.swap_remove(place)
            }
        })
    }
}

impl FromStr for Parameter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text, text.strip_prefix("weight:").map(str::parse)) {
            ("decay", _) => Ok(Self::Decay),
            ("match-decay", _) => Ok(Self::MatchDecay),
            ("gap-decay", _) => Ok(Self::GapDecay),
            (_, Some(Ok(length))) => Ok(Self::Weight { length }),
            _ => Err("expected decay, match-decay, gap-decay or weight:LENGTH"),
        }
    }
}
