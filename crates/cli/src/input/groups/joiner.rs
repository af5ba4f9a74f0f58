//! Joining the pieces of groups that do not lie together.

use std::collections::VecDeque;
use std::iter;

use anyhow::{Context, Result, anyhow};

use super::{Batch, GroupView, Stream};
use crate::memory;

/// In place of a link: the piece is the last with its name's hash.
pub(super) const LAST: usize = usize::MAX;

/// Hands on each group, in order of first appearance, as soon as it is whole.
pub(super) struct Joiner {
    /// For each piece, the next one whose name has the same hash.
    links: Vec<usize>,
    taken: Vec<bool>,
    /// The first piece that has not been taken.
    first: usize,
    window: Window,
}

/// The batches from the first piece not taken to the furthest that has been asked for.
struct Window {
    pieces: Stream,
    /// Each batch, with the number of pieces up to its end.
    held: VecDeque<(usize, Batch)>,
    held_bytes: u64,
    read: usize,
}

impl Joiner {
    pub(super) fn stream(pieces: Stream, links: Vec<usize>) -> Stream {
        let mut joiner = Self {
            taken: vec![false; links.len()],
            links,
            first: 0,
            window: Window {
                pieces,
                held: VecDeque::new(),
                held_bytes: 0,
                read: 0,
            },
        };
        Box::new(iter::from_fn(move || joiner.join().transpose()))
    }

    fn join(&mut self) -> Result<Option<Batch>> {
        let mut batch = Batch::default();
        while self.first < self.links.len() && !batch.is_full() {
            let mut index = self.first;
            batch.open(self.window.piece(index)?.name());
            while index != LAST {
                let piece = self.window.piece(index)?;
                if Some(piece.name()) == batch.names.last() {
                    batch.extend(piece);
                    batch
                        .check_last()
                        .with_context(|| format!("group {:?}", piece.name()))?;
                    self.taken[index] = true;
                }
                index = self.links[index];
            }
            self.first += self.taken[self.first..]
                .iter()
                .take_while(|&&taken| taken)
                .count();
        }
        self.window.release(self.first);
        Ok((batch.len() > 0).then_some(batch))
    }
}

impl Window {
    fn piece(&mut self, index: usize) -> Result<GroupView<'_>> {
        while self.read <= index {
            let batch = self.pieces.next().context("the file ends early")??;
            self.read += batch.len();
            self.held_bytes += batch.bytes();
            self.held.push_back((self.read, batch));
            // Buffers that have grown take up to twice their length.
            memory::check("holding the scattered groups", 3 * self.held_bytes).map_err(
                |error| anyhow!("{error}; sort the file by group, so that it can be streamed"),
            )?;
        }
        let (end, batch) = &self.held[self.held.partition_point(|(end, _)| *end <= index)];
        Ok(batch.group(index - (end - batch.len())))
    }

    /// Drops the batches that end before piece `first`.
    fn release(&mut self, first: usize) {
        while let Some((_, batch)) = self.held.pop_front_if(|(end, _)| *end <= first) {
            self.held_bytes -= batch.bytes();
        }
    }
}
