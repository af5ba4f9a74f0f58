//! Cutting a file into pieces: runs of strings that have one group and lie together.

use std::mem;
use std::path::Path;

use anyhow::Result;

use super::Block;
use crate::input::record::{Fields, Kind, Records};
use crate::input::source::Bytes;
use crate::input::{ReadOptions, format};

pub(super) struct Pieces {
    pub(super) records: Records,
    /// The pieces not yet handed on, of which the last may not have ended.
    block: Block,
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
            block: Block::default(),
        })
    }

    /// The next pieces, each as a group of the block.
    pub(super) fn read(&mut self) -> Result<Option<Block>> {
        let (block, mut full) = (&mut self.block, None);
        while full.is_none() {
            let Some(record) = self.records.read()? else {
                return Ok((block.len() > 0).then(|| mem::take(block)));
            };
            // A row with neither a group nor a string is as good as empty.
            if record.group == Some("") {
                continue;
            }
            let name = record.normal(record.group.unwrap_or_default());
            if block.names.last() != Some(&name) {
                full = block.is_full().then(|| mem::take(block));
                block.open(&name);
            }
            if record.kind == Kind::String {
                block.push(&record.normal(record.string), record.weight);
                let fits = block.check_last();
                fits.map_err(|error| record.lines.error(error))?;
            }
        }
        Ok(full)
    }
}
