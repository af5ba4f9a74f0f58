//! `--truth`: how close the results are to the true strings.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use stringwise_cli::input::{Case, Groups, ReadOptions, read_grouped_rows};
use stringwise_cli::symbols::{Symbols, Text};
use stringwise_cli::texts::Texts;

/// The true strings, and the score so far.
#[derive(Default)]
pub struct Truth {
    strings: Texts,
    places: FxHashMap<String, usize>,
    /// Whether the file is a plain list with one string for each group.
    in_order: bool,
    ignore_case: bool,
    groups: usize,
    compared: usize,
    right: usize,
    distance: usize,
}

impl Truth {
    /// Reads one string for each of the `groups`: named by a `group` column or a record's name, or
    /// else in their order.
    pub fn read(path: &Path, input: &ReadOptions, groups: &Groups) -> Result<Self> {
        let own_columns = ReadOptions {
            spaces: input.spaces,
            text: input.text,
            ..ReadOptions::default()
        };
        let input_columns = ReadOptions {
            column: input.column.clone(),
            group_by: input.group_by.clone(),
            ..own_columns.clone()
        };
        let rows = match read_grouped_rows(path, &input_columns) {
            Err(_) if input.column.is_some() || input.group_by.is_some() => {
                read_grouped_rows(path, &own_columns)?
            }
            rows => rows?,
        };
        let (path, count, total) = (path.display(), rows.strings.len(), groups.total());
        let in_order = count == total && (rows.groups.is_none() || total == 1);
        let names = rows.groups.as_ref().or(rows.ids.as_ref());
        ensure!(
            in_order || names.is_some(),
            "{path} lists {count} true strings for {total} groups; list one for each, or name them in a `group` column"
        );
        let mut places = FxHashMap::default();
        for (place, name) in names.into_iter().flat_map(Texts::iter).enumerate() {
            let is_new = places.insert(name.to_owned(), place).is_none();
            ensure!(
                is_new || in_order,
                "{path}: group {name:?} has more than one true string"
            );
        }
        Ok(Self {
            strings: rows.strings,
            places,
            in_order,
            ignore_case: rows.case != Case::Kept || groups.case() != Case::Kept,
            ..Self::default()
        })
    }

    /// Scores the next group. Having no result counts as an empty string, and as wrong.
    pub fn compare<T: Text>(&mut self, name: &str, found: Option<String>, symbols: Symbols) {
        let place = self.places.get(name).copied();
        let place = place.or(self.in_order.then_some(self.groups));
        self.groups += 1;
        let Some(place) = place else { return };
        let has_result = found.is_some();
        let mut pair = [found.unwrap_or_default(), self.strings[place].into()];
        if self.ignore_case {
            pair.iter_mut().for_each(|text| text.make_ascii_uppercase());
        }
        let [found, truth] = pair.each_ref().map(|text| T::split(text, symbols));
        let distance = edit_core::distance(&found, &truth);
        self.compared += 1;
        self.right += usize::from(has_result && distance == 0);
        self.distance += distance;
    }
}

impl fmt::Display for Truth {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (compared, right) = (self.compared, self.right);
        if compared == 0 {
            return formatter.write_str("the truth file names none of the groups");
        }
        write!(
            formatter,
            "exactly right: {right} of {compared} ({:.2}%); mean distance to the truth: {:.3}",
            100.0 * right as f64 / compared as f64,
            self.distance as f64 / compared as f64
        )?;
        match self.groups - compared {
            0 => Ok(()),
            unknown => write!(formatter, "; groups with no truth: {unknown}"),
        }
    }
}
