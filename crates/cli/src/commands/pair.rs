//! The two strings that `distance`, `mean` and `explain` take.

use anyhow::{Result, ensure};
use clap::Args;
use stringwise_cli::input::{Case, ReadOptions, Rows, normalized, read_rows};
use stringwise_cli::symbols::{Symbols, Text};

#[derive(Args)]
pub struct Pair {
    /// The first string; put -- before strings that start with a hyphen
    a: String,

    /// The second string
    b: String,

    /// Take A and B as files that hold one string each
    #[arg(long)]
    files: bool,

    /// What counts as one symbol
    #[arg(long, value_enum, default_value_t)]
    pub symbols: Symbols,

    #[command(flatten)]
    pub input: ReadOptions,
}

impl Pair {
    /// The two strings, and how their letters were read.
    pub fn read<T: Text>(&self) -> Result<([T; 2], Case)> {
        let (mut a, mut b) = (self.rows(&self.a)?, self.rows(&self.b)?);
        a.match_case(&mut b);
        let split = T::split_all([&a.strings[0], &b.strings[0]].into_iter(), self.symbols)?;
        let mut split = split.into_iter().map(Into::into);
        Ok(([(); 2].map(|()| split.next().unwrap_or_default()), a.case))
    }

    /// The files that will be read.
    pub fn paths(&self) -> impl Iterator<Item = &std::path::Path> {
        let paths = [&self.a, &self.b].map(AsRef::as_ref);
        paths.into_iter().filter(|_| self.files)
    }

    fn rows(&self, argument: &str) -> Result<Rows> {
        if !self.files {
            let strings = [normalized(argument)].into_iter().collect();
            return Ok(Rows {
                strings,
                ..Rows::default()
            });
        }
        let rows = read_rows(argument, &self.input)?;
        let count = rows.strings.len();
        ensure!(
            count == 1,
            "{argument}: there are {count} strings, but --files takes one from each file"
        );
        Ok(rows)
    }
}
