//! Quick, Draw! files: a JSON object a line, whose `drawing` is a list of strokes. A stroke is
//! `[xs, ys]` in the simplified files, and `[xs, ys, times]` in the raw ones.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use shapes::{Drawing, Point};

use super::{Held, ID_NAMES, LABEL_NAMES, ReadOptions, Record, label};
use crate::input::{Lines, Object, stem};

pub(super) fn read(mut lines: Lines, path: &Path, options: &ReadOptions) -> Result<Vec<Record>> {
    let (mut records, file) = (Vec::new(), stem(path));
    let mut held = Held::default();
    while lines.advance_past_blanks()? {
        lines.check_parsed(lines.line().len())?;
        let unnamed = || format!("{file}:{}", lines.number());
        let found = record(lines.line(), unnamed, options);
        if let Some(record) = found.map_err(|error| lines.error(format!("{error:#}")))? {
            held.add_record(&record)
                .map_err(|error| lines.error(error))?;
            records.push(record);
        }
    }
    Ok(records)
}

/// The drawing on a line, unless it fails a condition.
fn record(
    line: &str,
    unnamed: impl FnOnce() -> String,
    options: &ReadOptions,
) -> Result<Option<Record>> {
    let object = parse(line)?;
    for (key, value) in &options.conditions {
        if name(&object, Some(key), &[])?.as_ref() != Some(value) {
            return Ok(None);
        }
    }
    let id = name(&object, options.id_by.as_deref(), &ID_NAMES)?.unwrap_or_else(unnamed);
    let label = name(&object, options.label_by.as_deref(), &LABEL_NAMES)?;
    let drawing = drawing(object.get("drawing")?.0);
    let drawing = drawing.with_context(|| format!("drawing {id:?}"))?;
    Ok(Some(Record { id, label, drawing }))
}

fn parse(line: &str) -> Result<Object<'_>> {
    Object::parse(line).or_else(|error| {
        // Python writes these words, which JSON lacks. As nulls they get an error with a name in it.
        let words = ["NaN", "-Infinity", "Infinity"];
        let mended = (words.iter()).fold(line.to_owned(), |line, word| line.replace(word, "null"));
        let object = Object::parse(&mended).or(Err(error))?;
        let id = name(&object, None, &ID_NAMES)?;
        let name = id.map_or("the drawing".into(), |id| format!("drawing {id:?}"));
        bail!("{name} holds NaN or Infinity")
    })
}

/// The id or label under the `chosen` key, or else under the first of the `usual` ones that has one.
fn name(object: &Object, chosen: Option<&str>, usual: &[&str]) -> Result<Option<String>> {
    let values = match chosen {
        Some(key) => vec![object.get(key)?],
        None => usual.iter().filter_map(|key| object.find(key)).collect(),
    };
    for value in values {
        if let Some(name) = label(&value.text()?) {
            return Ok(Some(name.into()));
        }
    }
    Ok(None)
}

fn drawing(json: &str) -> Result<Drawing> {
    let strokes: Vec<Vec<Vec<f64>>> = serde_json::from_str(json).map_err(|error| {
        // The error's position counts from the start of the value, not of the line.
        let error = error.to_string();
        let cause = error
            .rsplit_once(" at line ")
            .map_or(&*error, |parts| parts.0);
        anyhow!("it is not a list of strokes, each made of lists of numbers: {cause}")
    })?;
    let strokes = (1..)
        .zip(&strokes)
        .map(|(number, lists)| stroke(lists).with_context(|| format!("stroke {number}")));
    Ok(Drawing::new(strokes.collect::<Result<Vec<_>>>()?)?)
}

fn stroke(lists: &[Vec<f64>]) -> Result<Vec<Point>> {
    let (xs, ys) = match lists {
        [] => return Ok(Vec::new()),
        [xs, ys] | [xs, ys, _] => (xs, ys),
        _ => bail!("it is not [[x, x, ...], [y, y, ...]], with or without a third list of times"),
    };
    ensure!(
        xs.len() == ys.len(),
        "it has {} x and {} y values",
        xs.len(),
        ys.len()
    );
    Ok(xs.iter().zip(ys).map(|(&x, &y)| [x, y]).collect())
}
