//! Drawings in files: Quick, Draw! ndjson, tables of points, and SVG.
//!
//! ```
//! use stringwise_cli::drawings::{ReadOptions, read};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("ticks.csv");
//! std::fs::write(&path, "id,x,y\na,0,0\na,1,1\nb,0,0\nb,2,3\n")?;
//!
//! let records = read(&path, &ReadOptions::default())?;
//! assert_eq!(records[1].drawing.strokes(), [[[0.0, 0.0], [2.0, 3.0]]]);
//! # anyhow::Ok(())
//! ```

mod ndjson;
mod points;
mod svg;
mod write;

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;
use shapes::Drawing;

pub use write::{Format, OutputOptions, Outputs};

use crate::input::{Lines, TextOptions, extension, normalized, trimmed};
use crate::memory::{self, TooLarge};

/// What holding a drawing and each of its points takes, with room for the work's copies.
const BYTES_PER_DRAWING: u64 = 512;
const BYTES_PER_POINT: u64 = 64;

/// The fields or columns that name a drawing, and that give its class, in order of preference.
const ID_NAMES: [&str; 2] = ["id", "key_id"];
const LABEL_NAMES: [&str; 2] = ["label", "word"];

/// A drawing as a file holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Its name in the file, or else one made from the file's name.
    pub id: String,
    /// Its class, if the file gives one.
    pub label: Option<String>,
    /// Its strokes.
    pub drawing: Drawing,
}

impl AsRef<Drawing> for Record {
    fn as_ref(&self) -> &Drawing {
        &self.drawing
    }
}

/// The memory that the drawings read so far take.
#[derive(Default)]
struct Held(u64);

impl Held {
    /// Counts more `drawings` and `points`, and fails if they do not fit.
    fn add(&mut self, drawings: usize, points: usize) -> Result<(), TooLarge> {
        self.0 += drawings as u64 * BYTES_PER_DRAWING + points as u64 * BYTES_PER_POINT;
        memory::check("the drawings", self.0)
    }

    fn add_record(&mut self, record: &Record) -> Result<(), TooLarge> {
        self.add(1, record.drawing.strokes().iter().map(Vec::len).sum())
    }
}

/// How to find the drawings in a file.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Input")]
pub struct ReadOptions {
    /// Field or column that holds each drawing's class [default: label, or word]
    #[arg(long, value_name = "NAME", visible_alias = "group-by")]
    pub label_by: Option<String>,

    /// Take each drawing's class from the name of its file's folder
    #[arg(long, conflicts_with = "label_by")]
    pub label_by_folder: bool,

    /// Field or column that names each drawing [default: id, or key_id]
    #[arg(long, value_name = "NAME")]
    pub id_by: Option<String>,

    /// Read only the drawings that have this value, as in split=train; may be repeated
    #[arg(long = "where", value_name = "NAME=VALUE", value_parser = condition)]
    pub conditions: Vec<(String, String)>,

    /// Make each path of an SVG file a drawing, not a stroke of one
    #[arg(long)]
    pub each_path: bool,

    /// Encoding and quoting.
    #[command(flatten)]
    pub text: TextOptions,
}

fn condition(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("there is no = sign")?;
    Ok((name.trim().into(), normalized(value.trim()).into()))
}

/// The drawings of a file, or of standard input for `-`. There is at least one.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Vec<Record>> {
    let lines = Lines::open(path, options.text)?;
    let nothing = lines.file_error(match options.conditions.is_empty() {
        true => "there are no drawings",
        false => "no drawing meets the conditions of --where",
    });
    let first = lines.preview().trim_start().chars().next();
    let mut records = match (extension(path).as_str(), first) {
        (_, None) => Vec::new(),
        ("csv" | "tsv", _) => points::read(lines, path, options)?,
        ("svg", _) | (_, Some('<')) => svg::read(lines, path, options)?,
        ("ndjson" | "jsonl", _) | (_, Some('{' | '[')) => ndjson::read(lines, path, options)?,
        _ => points::read(lines, path, options)?,
    };
    if options.label_by_folder {
        let whole = std::path::absolute(path)?;
        let folder = whole.parent().and_then(Path::file_name);
        let folder = folder.with_context(|| format!("{} is in no named folder", path.display()))?;
        for record in &mut records {
            record.label = label(&folder.to_string_lossy()).map(Into::into);
        }
    }
    if records.is_empty() {
        return Err(nothing);
    }
    Ok(records)
}

/// The drawings of all the files, in order.
pub fn read_all(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Vec<Record>> {
    let (mut records, mut held) = (Vec::new(), Held::default());
    for path in paths {
        for record in read(path.as_ref(), options)? {
            held.add_record(&record)?;
            records.push(record);
        }
    }
    Ok(records)
}

/// A label as it is compared: trimmed and in normal form C. A blank one is none.
fn label(text: &str) -> Option<Cow<'_, str>> {
    Some(normalized(trimmed(text))).filter(|label| !label.is_empty())
}
