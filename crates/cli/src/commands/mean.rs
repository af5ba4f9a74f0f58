//! `stringwise mean`.

use anyhow::Result;
use clap::Args;
use median::Options;
use stringwise_cli::input::CostOptions;
use stringwise_cli::output::{OutputOptions, RecordWriter, protect_inputs};
use stringwise_cli::progress::RunOptions;
use stringwise_cli::symbols::{Symbols, Text};

use super::OnText;
use super::pair::Pair;

/// Find a string part of the way from one string to another
///
/// The result lies on a cheapest way from A to B, at distance alpha from A. Where no set of whole
/// edits costs what was asked, alpha is the nearest that was found.
#[derive(Args)]
pub struct Mean {
    /// How far to go, from 0 for A to 1 for B
    #[arg(long, value_name = "FRACTION", default_value_t = 0.5)]
    at: f64,

    /// How far to go, as a distance from A
    #[arg(long, value_name = "DISTANCE", conflicts_with = "at")]
    alpha: Option<f64>,

    /// Give every step from A to B, one edit at a time
    #[arg(long, conflicts_with_all = ["at", "alpha"])]
    path: bool,

    #[command(flatten)]
    pair: Pair,

    #[command(flatten)]
    costs: CostOptions,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    run: RunOptions,
}

impl OnText for Mean {
    fn symbols(&self) -> Symbols {
        self.pair.symbols
    }

    fn run_on<T: Text>(self) -> Result<()> {
        let inputs = self.pair.paths().chain(self.costs.costs.as_deref());
        protect_inputs(self.output.output.as_deref(), inputs)?;
        let costs = self
            .costs
            .table::<T>(self.symbols(), self.pair.input.text)?;
        let ([a, b], case) = self.pair.read::<T>()?;
        let costs = case.costs::<T>(costs, self.symbols())?;
        let mut writer = RecordWriter::create(&self.output, &["string", "alpha", "distance"])?;

        let path = Options::new()
            .costs(&costs)
            .run(self.run.run()?)
            .mean_path(&a, &b)?;
        let mut write = |mean: median::Mean<T>| {
            let string = mean.value.into_text(self.symbols())?;
            writer.write(&[(&string).into(), mean.alpha.into(), mean.distance.into()])
        };
        match self.alpha {
            Some(alpha) => write(path.at_alpha(alpha)?)?,
            None if self.path => path.steps().try_for_each(write)?,
            None => write(path.at_fraction(self.at)?)?,
        }
        writer.finish()
    }
}
