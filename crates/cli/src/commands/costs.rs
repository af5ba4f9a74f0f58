//! `stringwise costs`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use edit_core::{CostModel, Error};
use stringwise_cli::input::{CostOptions, DefaultCosts, TextOptions, extension};
use stringwise_cli::output::{OutputOptions, RecordWriter, protect_inputs, write_file};
use stringwise_cli::symbols::{Symbols, Text};

use super::OnText;

/// Check a cost table, or write its closure
///
/// `mean` needs the triangle inequality, and `median --certify` needs symmetry too.
#[derive(Args)]
pub struct Costs {
    /// The costs: JSON, or a table of from, to and cost
    file: PathBuf,

    /// Write, as JSON, the table in which each edit costs no more than any chain with its effect
    #[arg(long, conflicts_with = "format")]
    closure: bool,

    /// What counts as one symbol
    #[arg(long, value_enum, default_value_t)]
    symbols: Symbols,

    #[command(flatten)]
    defaults: DefaultCosts,

    #[command(flatten)]
    input: TextOptions,

    #[command(flatten)]
    output: OutputOptions,
}

impl OnText for Costs {
    fn symbols(&self) -> Symbols {
        self.symbols
    }

    fn run_on<T: Text>(self) -> Result<()> {
        protect_inputs(self.output.output.as_deref(), [&self.file])?;
        let options = CostOptions {
            costs: Some(self.file),
            defaults: self.defaults,
        };
        let costs = options.table::<T>(self.symbols, self.input)?;
        if self.closure {
            let path = self.output.output.unwrap_or("-".into());
            ensure!(
                matches!(&*extension(&path), "" | "json"),
                "a closure is written as .json"
            );
            let closure = costs
                .closure(edit_core::Run::new())?
                .map_symbols(|symbol| anyhow::Ok(T::show(symbol, self.symbols)))?;
            return write_file(&path, serde_json::to_string_pretty(&closure)? + "\n");
        }
        let mut writer = RecordWriter::create(&self.output, &["property", "holds", "because"])?;
        for (property, check) in [
            ("triangle", costs.check_triangle(edit_core::Run::new())),
            ("symmetry", costs.check_symmetry()),
        ] {
            let reason = match check {
                Ok(()) => None,
                Err(Error::Triangle(reason) | Error::Asymmetric(reason)) => Some(reason),
                Err(other) => return Err(other.into()),
            };
            writer.write(&[
                property.into(),
                reason.is_none().into(),
                reason.as_ref().into(),
            ])?;
        }
        writer.finish()
    }
}
