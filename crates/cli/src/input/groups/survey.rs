//! The first reading of a file.

use std::hash::{DefaultHasher, Hasher};
use std::iter;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::{Result, ensure};

use super::joiner::{Joiner, LAST};
use super::pieces::Pieces;
use super::{Block, Stream};
use crate::input::source::{self, Replayable};
use crate::input::{Case, ReadOptions};
use crate::memory;

/// The most that the index takes for each piece, while it grows and is sorted.
const INDEX_BYTES: u64 = 64;

/// What the first reading learned.
pub(super) struct Survey {
    source: Replayable,
    has_groups: bool,
    pub(super) has_strings: bool,
    pub(super) case: Case,
    /// The pieces, if there was room for them.
    pub(super) kept: Option<Vec<Arc<Block>>>,
    /// How many pieces there are.
    pieces: usize,
    /// The links of a [`Joiner`], if any group has several pieces.
    pub(super) links: Option<Vec<usize>>,
}

impl Survey {
    /// Reads `path`, keeping it if it fits in `room` with the bytes `held` already, and adds its
    /// groups' hashes to `names`. What is kept also goes to `early`, as it is read.
    pub(super) fn new(
        path: &Path,
        options: &ReadOptions,
        room: u64,
        held: &mut u64,
        names: &mut Vec<u64>,
        early: Option<Sender<Arc<Block>>>,
    ) -> Result<Self> {
        let (source, bytes) = Replayable::open(path)?;
        let mut pieces = Pieces::new(path, bytes, options)?;
        let (mut kept, mut index, mut has_strings) = (Some(Vec::new()), Vec::new(), false);
        while let Some(block) = pieces.read()? {
            let count = names.len() + index.len() + block.len();
            memory::check("the index of groups", INDEX_BYTES * count as u64)?;
            index.extend(block.names.iter().map(hash).zip(index.len()..));
            has_strings |= block.has_strings();
            // The block that overflows is kept too: a file of one group must fit in memory anyway.
            kept.take_if(|_| *held >= room || memory::share(*held) < *held);
            *held += block.bytes();
            if let Some(kept) = &mut kept {
                let block = Arc::new(block);
                if let Some(early) = &early {
                    let _ = early.send(Arc::clone(&block));
                }
                kept.push(block);
            }
        }
        let (reader, pieces) = (pieces.records.reader, index.len());
        if !reader.has_groups() {
            if pieces == 0 {
                let mut empty = Block::default();
                empty.open("");
                kept = Some(vec![Arc::new(empty)]);
            }
            index = vec![(hash(&source::stem(path)), 0)];
        }
        index.sort_unstable_by_key(|&(hash, piece)| u128::from(hash) << 64 | piece as u128);
        let mut links = None;
        for pair in index.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            links.get_or_insert_with(|| vec![LAST; pieces])[pair[0].1] = pair[1].1;
        }
        names.extend(index.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0));
        Ok(Self {
            source,
            has_groups: reader.has_groups(),
            has_strings,
            case: reader.case(),
            kept,
            pieces,
            links,
        })
    }

    /// The file's whole groups, under their final names.
    pub(super) fn into_groups(self, options: &ReadOptions, names_clash: bool) -> Stream {
        let path = self.source.path.clone();
        let mut groups: Stream = match self.kept {
            Some(kept) => Box::new(kept.into_iter().map(Arc::unwrap_or_clone).map(Ok)),
            None => read_again(&self.source, options, self.pieces)
                .unwrap_or_else(|error| Box::new(iter::once(Err(error)))),
        };
        if let Some(links) = self.links {
            groups = Joiner::stream(groups, links);
        }
        let has_groups = self.has_groups;
        if has_groups && !names_clash {
            return groups;
        }
        let rename = move |name: &str| match (has_groups, names_clash) {
            (true, _) => format!("{}:{name}", path.display()),
            (false, false) => source::stem(&path),
            (false, true) => path.display().to_string(),
        };
        Box::new(groups.map(move |block| {
            let mut block = block?;
            block.names = block.names.iter().map(&rename).collect();
            Ok(block)
        }))
    }
}

/// Two names with one hash only make a group wait longer, or add a needless prefix.
fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(name.as_bytes());
    hasher.finish()
}

/// The pieces of `source`, of which the first reading found `left`.
fn read_again(source: &Replayable, options: &ReadOptions, mut left: usize) -> Result<Stream> {
    let mut pieces = Pieces::new(&source.path, source.replay()?, options)?;
    let name = source::display_name(&source.path);
    let mut read = move || {
        let block = pieces.read()?;
        let is_as_before = block
            .as_ref()
            .map_or(left == 0, |block| block.len() <= left);
        ensure!(
            is_as_before,
            "{name}: the file changed while it was being read"
        );
        left -= block.as_ref().map_or(0, Block::len);
        Ok(block)
    };
    Ok(Box::new(iter::from_fn(move || read().transpose())))
}
