//! The `stringwise` command. Each subcommand is a module of [`commands`].

mod commands;

use std::io::{Write, stderr};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use stringwise_cli::memory;
use stringwise_cli::output::{abandoned_file, is_closed_pipe};

/// Average and compare strings: edit distances, medians, consensus and the subsequence kernel.
#[derive(Parser)]
#[command(name = "stringwise", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    // So that `--decay -1` is reported as a bad decay, and not as an unknown option.
    let command = Cli::command().mut_subcommands(|command| command.allow_negative_numbers(true));
    let cli = Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit());
    let error = match memory::fit_to_cap().and_then(|()| cli.command.run()) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => match abandoned_file() {
            Some(path) => error.context(format!("{} was not written", path.display())),
            None => return ExitCode::SUCCESS,
        },
        Err(error) => error,
    };
    let _ = writeln!(stderr(), "error: {error:#}");
    ExitCode::FAILURE
}
