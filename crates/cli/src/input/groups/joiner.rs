//! Joining the pieces of groups that do not lie together.

use std::collections::VecDeque;
use std::iter;

use anyhow::{Context, Result, anyhow};

use super::{Block, GroupView, Stream};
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

/// The blocks from the first piece not taken to the furthest that has been asked for.
struct Window {
    pieces: Stream,
    /// Each block, with the number of pieces up to its end.
    held: VecDeque<(usize, Block)>,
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

    fn join(&mut self) -> Result<Option<Block>> {
        let mut block = Block::default();
        while self.first < self.links.len() && !block.is_full() {
            let mut index = self.first;
            block.open(self.window.piece(index)?.name());
            while index != LAST {
                let piece = self.window.piece(index)?;
                if Some(piece.name()) == block.names.last() {
                    block.extend(piece);
                    block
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
        Ok((block.len() > 0).then_some(block))
    }
}

impl Window {
    fn piece(&mut self, index: usize) -> Result<GroupView<'_>> {
        while self.read <= index {
            let block = self.pieces.next().context("the file ends early")??;
            self.read += block.len();
            self.held_bytes += block.bytes();
            self.held.push_back((self.read, block));
            // Buffers that have grown take up to twice their length.
            memory::check("holding the scattered groups", 3 * self.held_bytes).map_err(
                |error| anyhow!("{error}; sort the file by group, so that it can be streamed"),
            )?;
        }
        let (end, block) = &self.held[self.held.partition_point(|(end, _)| *end <= index)];
        Ok(block.group(index - (end - block.len())))
    }

    /// Drops the blocks that end before piece `first`.
    fn release(&mut self, first: usize) {
        while let Some((_, block)) = self.held.pop_front_if(|(end, _)| *end <= first) {
            self.held_bytes -= block.bytes();
        }
    }
}
