//! `stringwise explain`.

use anyhow::Result;
use clap::Args;
use stringwise_cli::output::{OutputOptions, RecordWriter, protect_inputs, rounded};
use stringwise_cli::progress::RunOptions;
use stringwise_cli::symbols::{Symbols, Text};

use super::OnText;
use super::kernel_options::KernelOptions;
use super::pair::Pair;

/// List the subsequences that add most to the kernel of two strings
///
/// The kernel's value follows on standard error.
#[derive(Args)]
pub struct Explain {
    /// How many subsequences to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,

    #[command(flatten)]
    kernel: KernelOptions,

    #[command(flatten)]
    pair: Pair,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    run: RunOptions,
}

impl OnText for Explain {
    fn symbols(&self) -> Symbols {
        self.pair.symbols
    }

    fn run_on<T: Text>(self) -> Result<()> {
        protect_inputs(self.output.output.as_deref(), self.pair.paths())?;
        let (kernel, run) = (self.kernel.build()?, self.run.run()?);
        let ([a, b], _) = self.pair.read::<T>()?;
        let mut writer = RecordWriter::create(&self.output, &["subsequence", "value", "share"])?;

        let contributions = kernel.explain(&a, &b, self.top, run)?;
        let total = kernel.value(&a, &b, run)?;
        for contribution in contributions {
            let subsequence = contribution.subsequence.shown(self.symbols());
            let share = (total > 0.0).then(|| contribution.value / total);
            writer.write(&[
                (&subsequence).into(),
                contribution.value.into(),
                share.into(),
            ])?;
        }
        writer.finish()?;
        self.run.note(format!("kernel: {}", rounded(total)));
        Ok(())
    }
}
