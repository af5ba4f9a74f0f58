//! The one or two files whose strings are a matrix's rows and columns.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use stringwise_cli::input::{Case, ReadOptions, read_rows};
use stringwise_cli::output::{Axes, Labels};
use stringwise_cli::symbols::{Symbols, Text};
use stringwise_cli::texts::Texts;

#[derive(Args)]
pub struct Sides {
    /// File of strings, one for each row, or - for standard input
    #[arg(value_name = "FILE")]
    rows: PathBuf,

    /// File of strings, one for each column [default: the rows' file]
    #[arg(value_name = "COLUMNS")]
    columns: Option<PathBuf>,

    /// What counts as one symbol
    #[arg(long, value_enum, default_value_t)]
    pub symbols: Symbols,

    #[command(flatten)]
    pub input: ReadOptions,
}

/// The strings of a matrix. It is square if there are no `columns`.
pub struct Strings {
    rows: Texts,
    columns: Option<Texts>,
    pub case: Case,
}

impl Strings {
    pub fn rows<T: Text>(&self, symbols: Symbols) -> Result<Vec<T::Split<'_>>> {
        T::split_all(self.rows.iter(), symbols)
    }

    pub fn columns<T: Text>(&self, symbols: Symbols) -> Result<Option<Vec<T::Split<'_>>>> {
        let columns = self.columns.as_ref();
        columns
            .map(|columns| T::split_all(columns.iter(), symbols))
            .transpose()
    }
}

impl Sides {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [self.rows.as_path()]
            .into_iter()
            .chain(self.columns.as_deref())
    }

    pub fn read(&self) -> Result<(Strings, Axes)> {
        let mut rows = read_rows(&self.rows, &self.input)?;
        let columns = self
            .columns
            .as_ref()
            .map(|path| read_rows(path, &self.input));
        let mut columns = columns.transpose()?;
        if let Some(columns) = &mut columns {
            rows.match_case(columns);
        }
        let training = columns.as_ref().unwrap_or(&rows);
        let axes = Axes {
            rows: rows.names(),
            columns: training.names(),
            labels: rows.labels.clone().map(|rows| Labels {
                rows,
                columns: training.labels.clone().unwrap_or_default(),
            }),
            columns_are_features: false,
        };
        let strings = Strings {
            rows: rows.strings,
            columns: columns.map(|columns| columns.strings),
            case: rows.case,
        };
        Ok((strings, axes))
    }
}
