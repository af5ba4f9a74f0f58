//! Cutting a file into pieces: runs of strings that have one group and lie together.

use std::mem;
use std::path::Path;

use anyhow::Result;

use super::Batch;
use crate::input::record::{Fields, Kind, Records};
use crate::input::source::Bytes;
use crate::input::{ReadOptions, format};

pub(super) struct Pieces {
    pub(super) records: Records,
    /// The pieces not yet handed on, of which the last may not have ended.
    batch: Batch,
}

impl Pieces {
    pub(super) fn new(path: &Path, bytes: Bytes, options: &ReadOptions) -> Result<Self> {
        let wanted = Fields {
            group: true,
            weight: true,
            names: false,
        };
        Ok(Self {
            records: format::records(path, bytes, options, wanted)?,
            batch: Batch::default(),
        })
    }

    /// The next pieces, each as a group of the batch.
    pub(super) fn read(&mut self) -> Result<Option<Batch>> {
        let (batch, mut full) = (&mut self.batch, None);
        while full.is_none() {
            let Some(record) = self.records.read()? else {
                return Ok((batch.len() > 0).then(|| mem::take(batch)));
            };
            // A row with neither a group nor a string is as good as empty.
            if record.group == Some("") {
                continue;
            }
            let name = record.normal(record.group.unwrap_or_default());
            if batch.names.last() != Some(&name) {
                full = batch.is_full().then(|| mem::take(batch));
                batch.open(&name);
            }
            if record.kind == Kind::String {
                batch.push(&record.normal(record.string), record.weight);
                let fits = batch.check_last();
                fits.map_err(|error| record.lines.error(error))?;
            }
        }
        Ok(full)
    }
}
