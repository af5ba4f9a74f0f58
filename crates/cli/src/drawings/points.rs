//! CSV and TSV files with a row for each point, in the order drawn.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;
use shapes::{Drawing, Point};

use super::{Held, ID_NAMES, LABEL_NAMES, ReadOptions, Record, label};
use crate::input::{Lines, Table, extension, stem};

/// Other names that tables give these columns.
const MORE_ID_NAMES: [&str; 3] = ["drawing", "drawing_id", "sample"];
const MORE_LABEL_NAMES: [&str; 2] = ["class", "group"];
const STROKE_NAMES: [&str; 2] = ["stroke", "stroke_id"];

/// A drawing whose rows are still being read.
struct Unfinished {
    id: String,
    label: Option<String>,
    last_stroke: Option<String>,
    strokes: Vec<Vec<Point>>,
}

pub(super) fn read(lines: Lines, path: &Path, options: &ReadOptions) -> Result<Vec<Record>> {
    let mut table = Table::new(lines, &["x", "y"], extension(path) == "tsv", options.text)?;
    let [x, y] = [table.required_column("x")?, table.required_column("y")?];
    let ids = [&ID_NAMES[..], &MORE_ID_NAMES].concat();
    let ids = column(&table, options.id_by.as_deref(), &ids)?;
    let labels = [&LABEL_NAMES[..], &MORE_LABEL_NAMES].concat();
    let labels = column(&table, options.label_by.as_deref(), &labels)?;
    let strokes = column(&table, None, &STROKE_NAMES)?;
    let conditions = (options.conditions.iter())
        .map(|(name, value)| Ok((table.required_column(name)?, value)))
        .collect::<Result<Vec<_>>>()?;

    let file = stem(path);
    let (mut drawings, mut places) = (Vec::<Unfinished>::new(), FxHashMap::default());
    let (mut held, mut place) = (Held::default(), 0);
    'rows: while table.advance()? {
        for &(column, value) in &conditions {
            if label(table.cell(column)?).unwrap_or_default() != **value {
                continue 'rows;
            }
        }
        let point = (table.number(x)).and_then(|x| Ok([x, table.number(y)?]));
        let id = filled(&table, ids, "drawing")?.unwrap_or(file.as_str().into());
        let point = point.with_context(|| format!("drawing {id:?}"))?;
        let stroke = filled(&table, strokes, "stroke")?;
        let label = labels.map(|column| table.cell(column)).transpose()?;
        let label = label.and_then(super::label);

        let is_same =
            |last: &Unfinished| last.id == id && last.label.as_deref() == label.as_deref();
        let known = drawings.len();
        if !drawings.get(place).is_some_and(is_same) {
            let key = (id.into_owned(), label.map(Cow::into_owned));
            place = *places.entry(key).or_insert_with_key(|(id, label)| {
                drawings.push(Unfinished {
                    id: id.clone(),
                    label: label.clone(),
                    last_stroke: None,
                    strokes: Vec::new(),
                });
                known
            });
        }
        held.add(drawings.len() - known, 1)
            .map_err(|error| table.error(error))?;
        let drawing = &mut drawings[place];
        match drawing.strokes.last_mut() {
            Some(points) if drawing.last_stroke.as_deref() == stroke.as_deref() => {
                points.push(point);
            }
            _ => {
                drawing.strokes.push(vec![point]);
                drawing.last_stroke = stroke.map(Into::into);
            }
        }
    }

    check_labels(&drawings).with_context(|| path.display().to_string())?;

    let finish = |Unfinished {
                      id, label, strokes, ..
                  }| {
        let place = || format!("{}: drawing {id:?}", path.display());
        let drawing = Drawing::new(strokes).with_context(place)?;
        Ok(Record { id, label, drawing })
    };
    drawings.into_iter().map(finish).collect()
}

/// Ids may start again in each class. But where an id has a second label for one row only, or is
/// also found with none, one drawing has been labelled unevenly.
fn check_labels(drawings: &[Unfinished]) -> Result<()> {
    let is_stray = |drawing: &Unfinished| {
        drawing.label.is_none() || matches!(&drawing.strokes[..], [points] if points.len() == 1)
    };
    let mut seen = FxHashMap::default();
    for drawing in drawings {
        if let Some(other) = seen.insert(&drawing.id, drawing)
            && (is_stray(drawing) || is_stray(other))
        {
            let [a, b] = [other, drawing].map(|one| one.label.as_deref().unwrap_or_default());
            bail!(
                "the rows of drawing {:?} differ in their label: {a:?} and {b:?}",
                drawing.id
            );
        }
    }
    Ok(())
}

/// The `chosen` column, or else the first of the `usual` ones that there is.
fn column(table: &Table, chosen: Option<&str>, usual: &[&str]) -> Result<Option<usize>> {
    match chosen {
        Some(name) => table.required_column(name).map(Some),
        None => (usual.iter().find_map(|name| table.column(name).transpose())).transpose(),
    }
}

/// The cell that says which drawing or stroke a point is part of, if there is such a column.
fn filled<'a>(table: &'a Table, column: Option<usize>, part: &str) -> Result<Option<Cow<'a, str>>> {
    let Some(column) = column else {
        return Ok(None);
    };
    let missing = || table.error(format!("the cell that names this point's {part} is empty"));
    label(table.cell(column)?).ok_or_else(missing).map(Some)
}
