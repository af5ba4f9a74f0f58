//! `stringwise shapes morph`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use shapes::{Options, svg};
use stringwise_cli::drawings::{OutputOptions, Outputs, ReadOptions, Record, read};

use super::model::ModelOptions;

/// Turn one drawing into another, by weighted means
///
/// Give -o FILE.svg to see the frames as a strip, or -o FILE.ndjson for their points.
#[derive(Args)]
pub struct Morph {
    /// One file that holds both drawings, or a file for each
    #[arg(required = true, value_name = "FILE", num_args = 1..=2)]
    files: Vec<PathBuf>,

    /// Id or label of the drawing to start from [default: the first]
    #[arg(long, value_name = "NAME")]
    from: Option<String>,

    /// Id or label of the drawing to end at [default: the first other one]
    #[arg(long, value_name = "NAME")]
    to: Option<String>,

    /// How many frames, the two ends included
    #[arg(long, value_name = "N", default_value_t = 7)]
    frames: usize,

    /// Make only the frame at this fraction of the way; may be repeated
    #[arg(long, value_name = "FRACTION", conflicts_with = "frames")]
    at: Vec<f64>,

    #[command(flatten)]
    model: ModelOptions,

    #[command(flatten)]
    input: ReadOptions,

    #[command(flatten)]
    output: OutputOptions,
}

impl Morph {
    pub fn run(self) -> Result<()> {
        let options = Options::new().model(self.model.model()?);
        let columns = ["frame", "fraction", "alpha"];
        let outputs = Outputs::create(&self.output, &self.files, &columns, false)?;

        let mut records = read(&self.files[0], &self.input)?;
        let start = position(&records, self.from.as_deref())?;
        let from = records[start].drawing.clone();
        let mut first_other = usize::from(start == 0);
        if let Some(file) = self.files.get(1) {
            (records, first_other) = (read(file, &self.input)?, 0);
        }
        let end = match self.to.as_deref() {
            None => first_other,
            name => position(&records, name)?,
        };
        let to = records
            .get(end)
            .context("there is no second drawing to morph into")?;
        let frames = match self.at.as_slice() {
            [] => options.morph_frames(&from, &to.drawing, self.frames)?,
            fractions => options.morph(&from, &to.drawing, fractions)?,
        };

        let numbered = || (1_usize..).zip(&frames);
        let drawn = numbered().map(|(number, frame)| Record {
            id: number.to_string(),
            label: None,
            drawing: frame.drawing.clone(),
        });
        let summary = numbered()
            .map(|(number, frame)| [number.into(), frame.fraction.into(), frame.alpha.into()]);
        outputs.finish(&drawn.collect::<Vec<_>>(), || svg::morph(&frames), summary)
    }
}

/// The first drawing that has `name` for its id or, failing that, for its label.
fn position(records: &[Record], name: Option<&str>) -> Result<usize> {
    let Some(name) = name else {
        return Ok(0);
    };
    let by_id = records.iter().position(|record| record.id == name);
    let by_label = || {
        records
            .iter()
            .position(|record| record.label.as_deref() == Some(name))
    };
    match by_id.or_else(by_label) {
        Some(index) => Ok(index),
        None => bail!("no drawing has the id or label {name:?}"),
    }
}
