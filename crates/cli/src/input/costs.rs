//! Cost tables: JSON in the form that `edit-core` stores, or a table of `from`, `to` and `cost`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use edit_core::{CostTable, Uniform};
use rustc_hash::FxHashMap;

use super::header::Header;
use super::{Lines, Table, TextOptions, excerpt, extension, is_blank, normalized};
use crate::memory;
use crate::symbols::{Symbols, Text};

const COLUMNS: [&str; 3] = ["from", "to", "cost"];
/// What an entry takes, with a symbol of its own, in the table and its copies.
const BYTES_PER_ENTRY: u64 = 1024;

/// What edits cost.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Costs")]
pub struct CostOptions {
    /// Costs for symbols and pairs: JSON, or a table of from, to and cost
    #[arg(long, value_name = "FILE")]
    pub costs: Option<PathBuf>,

    /// The costs of the edits that the file does not list.
    #[command(flatten)]
    pub defaults: DefaultCosts,
}

/// The costs of edits that a table does not list. Each overrides a JSON table's own.
#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Costs")]
pub struct DefaultCosts {
    /// Cost of an insertion that is not listed [default: 1]
    #[arg(long, value_name = "COST")]
    pub insert: Option<f64>,

    /// Cost of a deletion that is not listed [default: 1]
    #[arg(long, value_name = "COST")]
    pub delete: Option<f64>,

    /// Cost of a substitution that is not listed [default: 1]
    #[arg(long, value_name = "COST")]
    pub substitute: Option<f64>,
}

impl CostOptions {
    /// The costs as they are written, for strings of type `T`. [`Case`](super::Case) fits them to
    /// the input.
    pub fn table<T: Text>(
        &self,
        symbols: Symbols,
        options: TextOptions,
    ) -> Result<CostTable<T::Symbol>> {
        let mut table = match &self.costs {
            Some(path) => read::<T>(path, symbols, options)?,
            None => CostTable::default(),
        };
        let (given, stored) = (self.defaults, table.defaults());
        table.set_defaults(Uniform::new(
            given.insert.unwrap_or(stored.insertion()),
            given.delete.unwrap_or(stored.deletion()),
            given.substitute.unwrap_or(stored.substitution()),
        )?);
        Ok(table)
    }
}

fn read<T: Text>(
    path: &Path,
    symbols: Symbols,
    options: TextOptions,
) -> Result<CostTable<T::Symbol>> {
    // JSON is UTF-8, whatever the strings' files are.
    let is_json = extension(path) == "json";
    let options = if is_json {
        TextOptions::default()
    } else {
        options
    };
    let lines = Lines::open(path, options)?;
    let parse = |text: &str| {
        T::parse_symbol(&normalized(text), symbols).ok_or_else(|| {
            let text = excerpt(text);
            anyhow!("{text} is not one symbol under --symbols {symbols}")
        })
    };
    if !is_json && !lines.preview().trim_start().starts_with('{') {
        let headed = Header::find(lines.preview(), &COLUMNS).is_some();
        let table = match Header::implied(lines.preview(), &COLUMNS) {
            Some(header) if !headed => Table::with_header(lines, header, options),
            _ => Table::new(lines, &COLUMNS, false, options)?,
        };
        return read_table(table, parse);
    }
    let name = super::source::display_name(path);
    let table =
        read_json(&lines.into_text()?).and_then(|table| table.map_symbols(|text| parse(text)));
    table.map_err(|error| anyhow!("{name}: {error}"))
}

fn read_json(text: &str) -> Result<CostTable<String>> {
    const FORM: &str = r#"a cost table is an object like {"insert": 1, "deletions": {",": 0.5}, "substitutions": {"0": {"O": 0.25}}}"#;
    // Serde would take a list for the object's values in order.
    ensure!(text.trim_start().starts_with('{'), "{FORM}");
    serde_json::from_str(text).map_err(|error| match error.line() {
        // A bad cost is found after parsing, and so has no position.
        0 => error.into(),
        _ => anyhow!("{error}; {FORM}"),
    })
}

/// An empty `from` is an insertion, and an empty `to` a deletion.
fn read_table<S: edit_core::Symbol>(
    mut table: Table,
    parse: impl Fn(&str) -> Result<S>,
) -> Result<CostTable<S>> {
    let [from, to, cost] = COLUMNS.map(|name| table.required_column(name));
    let (from, to, cost) = (from?, to?, cost?);
    let (mut costs, mut seen) = (CostTable::default(), FxHashMap::default());
    while table.advance()? {
        // A space on its own is a symbol, unless it is bare in a row typed with spaces.
        let spaces_are_symbols = !table.is_padded() || table.lines().line().contains("\" \"");
        let symbol = |column| {
            let cell = table.cell(column)?;
            let keep = spaces_are_symbols && is_blank(cell);
            let cell = if keep { cell } else { cell.trim() };
            let symbol = (!cell.is_empty()).then(|| parse(cell));
            symbol.transpose().map_err(|error| table.error(error))
        };
        let edit = (symbol(from)?, symbol(to)?);
        let cost = table.number(cost)?;
        if let Some(earlier) = seen
            .insert(edit.clone(), cost)
            .filter(|&earlier| earlier != cost)
        {
            return Err(table.error(format!("this edit already has the cost {earlier}")));
        }
        let set = match edit {
            (Some(from), Some(to)) => costs.set_substitution(from, to, cost),
            (Some(from), None) => costs.set_deletion(from, cost),
            (None, Some(to)) => costs.set_insertion(to, cost),
            (None, None) => {
                return Err(table.error("from and to are both empty; give the costs of unlisted edits as --insert, --delete and --substitute"));
            }
        };
        set.map_err(|error| table.error(error))?;
        let fits = memory::check("the costs", seen.len() as u64 * BYTES_PER_ENTRY);
        fits.map_err(|error| table.error(error))?;
    }
    if seen.is_empty() {
        return Err(table.lines().file_error("there are no costs"));
    }
    Ok(costs)
}
