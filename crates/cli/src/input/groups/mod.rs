//! Files as groups of strings, streamed.
//!
//! A first reading checks the whole input, so that a bad line is reported before any result, and
//! finds the groups whose strings do not lie together. Small input is kept from that reading. Large
//! input is read again, and each group is handed on as soon as its last string has been seen.

mod block;
mod early;
mod joiner;
mod pieces;
mod survey;

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::{iter, thread};

use anyhow::{Result, bail};

use self::block::Block;
pub use self::block::{Group, GroupView};
use self::survey::Survey;
use super::{Case, ReadOptions, Spaces, source};

/// Input that takes no more memory than this is read only once.
const KEPT_BYTES: u64 = 32 << 20;
/// A batch ends once it, and a result for each group, take this much memory.
const BATCH_BYTES: u64 = 8 << 20;
const RESULT_BYTES: u64 = 128;

/// Reads all the groups of a file, in order of first appearance.
pub fn read_groups(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Vec<Group>> {
    let mut groups = Vec::new();
    for batch in Groups::open(&[path], options)?.batches(false) {
        groups.extend(batch?.groups().map(GroupView::to_group));
    }
    Ok(groups)
}

type Stream<T = Block> = Box<dyn Iterator<Item = Result<T>> + Send>;

/// Enough groups for threads to share.
#[derive(Debug, Default)]
pub struct Batch(Vec<Block>);

impl Batch {
    /// The groups in order.
    pub fn groups(&self) -> impl Iterator<Item = GroupView<'_>> {
        self.0.iter().flat_map(Block::groups)
    }

    /// Adds the groups of `other`.
    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

/// The groups of some files, in order of first appearance.
///
/// Where each group's strings lie together, memory is bounded but for an index of the groups.
/// Groups never span files: if two files use one name, every name is prefixed with its file's path.
pub struct Groups {
    groups: Stream,
    total: usize,
    case: Case,
    scattered: bool,
    /// Whether a file will be read again.
    streamed: bool,
}

impl Groups {
    /// Checks the files from end to end. Input with no strings at all is an error.
    pub fn open(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self> {
        Self::open_keeping(paths, options, KEPT_BYTES)
    }

    /// As [`open`](Self::open), with `room` bytes in which to keep input from the first reading.
    pub fn open_keeping(
        paths: &[impl AsRef<Path>],
        options: &ReadOptions,
        room: u64,
    ) -> Result<Self> {
        Self::survey(paths, options, room, None)
    }

    /// The start of the first file goes to `early` as it is read.
    fn survey(
        paths: &[impl AsRef<Path>],
        options: &ReadOptions,
        room: u64,
        mut early: Option<Sender<Arc<Block>>>,
    ) -> Result<Self> {
        let (mut names, mut held) = (Vec::new(), 0);
        let files = paths.iter().map(|path| {
            Survey::new(
                path.as_ref(),
                options,
                room,
                &mut held,
                &mut names,
                early.take(),
            )
        });
        let files: Vec<Survey> = files.collect::<Result<_>>()?;
        if !files.iter().any(|file| file.has_strings) {
            let paths: Vec<String> = paths
                .iter()
                .map(|path| source::display_name(path.as_ref()))
                .collect();
            bail!("{}: there are no strings", paths.join(", "));
        }
        names.sort_unstable();
        let names_clash = names.windows(2).any(|pair| pair[0] == pair[1]);
        let case = files[0].case;
        let is_mixed = files.iter().any(|file| file.case != case);
        let scattered = files.iter().any(|file| file.links.is_some());
        let streamed = files.iter().any(|file| file.kept.is_none());
        // The first reading has given any warning.
        let mut options = options.clone();
        options.spaces.get_or_insert(Spaces::Keep);
        let groups = files
            .into_iter()
            .flat_map(move |file| file.into_groups(&options, names_clash));
        Ok(Self {
            groups: Box::new(groups),
            total: names.len(),
            case: if is_mixed { Case::Mixed } else { case },
            scattered,
            streamed,
        })
    }

    /// How many groups the files hold.
    pub fn total(&self) -> usize {
        self.total
    }

    /// How the strings' letters are read.
    pub fn case(&self) -> Case {
        self.case
    }

    /// The groups, a few megabytes at a time. With `read_ahead`, a thread reads the next
    /// batch while the caller works on this one.
    pub fn batches(mut self, read_ahead: bool) -> Stream<Batch> {
        let has_work = self.streamed || self.scattered;
        let mut batches = iter::from_fn(move || self.next_batch().transpose());
        if !(read_ahead && has_work) {
            return Box::new(batches);
        }
        let (sender, receiver) = mpsc::sync_channel(0);
        let reader = move || batches.try_for_each(|batch| sender.send(batch)).is_ok();
        match thread::Builder::new().spawn(reader) {
            Ok(_) => Box::new(receiver.into_iter()),
            Err(error) => Box::new(iter::once(Err(error.into()))),
        }
    }

    fn next_batch(&mut self) -> Result<Option<Batch>> {
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(block) = self.groups.next().transpose()?
        {
            bytes += block.bytes() + RESULT_BYTES * block.len() as u64;
            blocks.push(block);
        }
        Ok((bytes > 0).then_some(Batch(blocks)))
    }
}
