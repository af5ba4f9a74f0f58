//! Strings in formats that have named columns: CSV, TSV and JSON Lines.

use anyhow::{Context, Result, anyhow, ensure};

use super::header::{NoHeader, fold};
use super::record::{Fields, Kind, Reader, Record};
use super::{Lines, Object, ReadOptions, Table, excerpt, is_blank, trimmed};

/// The most unused columns that are summed in search of a row of totals.
const MOST_WATCHED: usize = 4;

/// An optional column: its name, and whether the user named it, so that it must exist.
struct Column {
    name: String,
    required: bool,
}

/// The group, weight, label and id columns, each if it is wanted.
fn optional_columns(options: &ReadOptions, wanted: Fields) -> [Option<Column>; 4] {
    let columns = [
        (wanted.group, &options.group_by, "group"),
        (wanted.weight, &options.weight_by, "weight"),
        (wanted.names, &options.label_by, "label"),
        (wanted.names, &options.id_by, "id"),
    ];
    columns.map(|(wanted, given, default)| {
        // With `--column group`, that column holds the strings and not their groups too.
        let taken = given.is_none() && fold(options.string_column()) == default;
        (wanted && !taken).then(|| Column {
            name: fold(given.as_deref().unwrap_or(default)),
            required: given.is_some(),
        })
    })
}

/// Checks the group and the weight of a record.
#[inline]
fn check(record: &Record) -> Result<()> {
    ensure!(
        record.kind == Kind::Missing || record.group != Some(""),
        "the group is empty; every string needs one, even under a merged cell"
    );
    let weight = record.weight.unwrap_or_default();
    ensure!(weight >= 0.0, "the weight {weight} is negative");
    Ok(())
}

pub(super) struct TableReader {
    table: Table,
    string: usize,
    optional: [Option<usize>; 4],
    /// Columns that are not wanted, but whose numbers would show a row of totals.
    watched: Vec<usize>,
}

impl TableReader {
    pub(super) fn new(
        lines: Lines,
        tabs: bool,
        options: &ReadOptions,
        wanted: Fields,
    ) -> Result<Self> {
        let name = options.string_column();
        let table = Table::new(lines, &[name], tabs, options.text);
        let table = table.map_err(|error| match error.downcast::<NoHeader>() {
            Ok(error) => anyhow!(
                "{error}; name the strings' column with --column, or give --input-format text"
            ),
            Err(other) => other,
        })?;
        let mut optional = [None; 4];
        for (position, column) in optional.iter_mut().zip(optional_columns(options, wanted)) {
            *position = match column {
                Some(column) if column.required => Some(table.required_column(&column.name)?),
                Some(column) => table.column(&column.name)?,
                None => None,
            };
        }
        let string = table.required_column(name)?;
        let find = |name: &str| table.column(name).unwrap_or_default();
        let watched = match find(options.weight_by.as_deref().unwrap_or("weight")) {
            Some(_) if wanted.weight => Vec::new(),
            Some(weight) => vec![weight],
            None => {
                let names = ["group", "label", "id"].map(find);
                let is_free = |&column: &usize| {
                    column != string
                        && !names
                            .iter()
                            .chain(&optional)
                            .any(|&used| used == Some(column))
                };
                (0..table.width())
                    .filter(is_free)
                    .take(MOST_WATCHED)
                    .collect()
            }
        };
        Ok(Self {
            watched,
            string,
            table,
            optional,
        })
    }
}

impl Reader for TableReader {
    fn read(&mut self) -> Result<Option<Record<'_>>> {
        let table = &mut self.table;
        if !table.advance()? {
            return Ok(None);
        }
        let [group, weight, label, id] = self.optional;
        for &column in &self.watched {
            table.tally(column)?;
        }
        let weight = match weight {
            Some(column)
                if table.cell(self.string)?.is_empty() && is_blank(table.cell(column)?) =>
            {
                Some(0.0)
            }
            Some(column) => Some(table.number(column)?),
            None => None,
        };
        let table = &self.table;
        let mut record = Record::new(table.cell(self.string)?, table.lines());
        let name = |column| table.cell(column).map(trimmed);
        record.group = group.map(name).transpose()?;
        record.label = label.map(name).transpose()?;
        record.id = id.map(name).transpose()?;
        record.weight = weight;
        // Rows that carry their own labels or ids stay in step without the empty ones.
        record.blank_line = table.empty_row().filter(|_| label.or(id).is_none());
        check(&record).map_err(|error| table.error(error))?;
        Ok(Some(record))
    }

    fn has_groups(&self) -> bool {
        self.optional[0].is_some()
    }
}

/// The first object decides which optional keys the file has. A null string is a missing one, and
/// an empty one is a string.
pub(super) struct JsonLines {
    lines: Lines,
    keys: Keys,
}

struct Keys {
    string: String,
    optional: [Option<Column>; 4],
    started: bool,
    /// The text of the last object's string, and of each optional key.
    values: (String, [String; 4]),
}

impl JsonLines {
    pub(super) fn new(lines: Lines, options: &ReadOptions, wanted: Fields) -> Self {
        let keys = Keys {
            string: fold(options.string_column()),
            optional: optional_columns(options, wanted),
            started: false,
            values: Default::default(),
        };
        Self { lines, keys }
    }
}

impl Keys {
    fn read<'a>(&'a mut self, lines: &'a Lines) -> Result<Record<'a>> {
        let object = Object::parse(lines.line())?;
        let (string, others) = &mut self.values;
        let value = object.get(&self.string)?;
        ensure!(
            value.is_string() || value.0 == "null",
            "the value {} is not a string; put it in quotes",
            excerpt(value.0)
        );
        (*value.text()?).clone_into(string);

        let mut texts = [None; 4];
        for ((column, buffer), text) in self.optional.iter_mut().zip(others).zip(&mut texts) {
            let Some(Column { name, required }) = column else {
                continue;
            };
            if !*required && object.find(name).is_some() {
                ensure!(!self.started, "the key {name:?} is not in the first object");
                *required = true;
            }
            if *required {
                (*object.get(name)?.text()?).clone_into(buffer);
                *text = Some(trimmed(buffer));
            }
        }
        self.started = true;
        let [group, weight, label, id] = texts;
        let weight = weight.map(|text| {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            number.with_context(|| format!("the weight {} is not a finite number", excerpt(text)))
        });
        let record = Record {
            kind: if value.is_string() {
                Kind::String
            } else {
                Kind::Missing
            },
            group,
            weight: weight.transpose()?,
            label,
            id,
            // An escape may stand for any character.
            is_ascii: false,
            ..Record::new(string, lines)
        };
        check(&record)?;
        Ok(record)
    }
}

impl Reader for JsonLines {
    fn read(&mut self) -> Result<Option<Record<'_>>> {
        if !self.lines.advance_past_blanks()? {
            return Ok(None);
        }
        let lines = &self.lines;
        // A key and its value take five bytes or more.
        lines.check_parsed(lines.line().len() / 4)?;
        let record = self.keys.read(lines).map_err(|error| lines.error(error))?;
        Ok(Some(record))
    }

    fn has_groups(&self) -> bool {
        self.keys.optional[0]
            .as_ref()
            .is_some_and(|column| column.required)
    }
}
