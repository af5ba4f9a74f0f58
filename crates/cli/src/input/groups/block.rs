//! Many groups in a few allocations.

use std::ops::Range;

use crate::memory;
use crate::texts::Texts;

/// A block is full once it takes this much memory.
const FULL_BYTES: u64 = 256 << 10;

/// Strings that belong together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    /// The value of the `group` column, the number of a cluster, or else the file's name.
    pub name: String,
    /// The strings in file order, without empty cells. A group may have none.
    pub strings: Vec<String>,
    /// A weight for each string, if the file has weights.
    pub weights: Option<Vec<f64>>,
}

/// Groups that lie end to end, so that the one thread that reads allocates little.
#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub(super) names: Texts,
    strings: Texts,
    weights: Vec<f64>,
    /// Where each group's strings and weights start.
    starts: Vec<(usize, usize)>,
}

/// A [`Group`] in a [`Batch`](super::Batch).
#[derive(Clone, Copy)]
pub struct GroupView<'a> {
    block: &'a Block,
    index: usize,
}

impl Block {
    pub(super) fn groups(&self) -> impl ExactSizeIterator<Item = GroupView<'_>> {
        (0..self.len()).map(|index| self.group(index))
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len()
    }

    pub(super) fn group(&self, index: usize) -> GroupView<'_> {
        GroupView { block: self, index }
    }

    /// Starts a group, to which strings are then added.
    pub(super) fn open(&mut self, name: &str) {
        self.names.push(name);
        self.starts.push((self.strings.len(), self.weights.len()));
    }

    #[inline]
    pub(super) fn push(&mut self, string: &str, weight: Option<f64>) {
        self.strings.push(string);
        self.weights.extend(weight);
    }

    pub(super) fn extend(&mut self, group: GroupView) {
        group.strings().for_each(|string| self.strings.push(string));
        self.weights.extend(group.weights().unwrap_or_default());
    }

    pub(super) fn has_strings(&self) -> bool {
        !self.strings.is_empty()
    }

    /// The memory that the block takes as it is.
    pub(super) fn bytes(&self) -> u64 {
        let numbers = size_of_val(&self.weights[..]) + size_of_val(&self.starts[..]);
        self.names.bytes() + self.strings.bytes() + numbers as u64
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes() >= FULL_BYTES
    }

    /// Fails if the last group is too large to work on.
    #[inline]
    pub(super) fn check_last(&self) -> Result<(), memory::TooLarge> {
        let (first, end) = (
            self.starts.last().map_or(0, |start| start.0),
            self.strings.len(),
        );
        let text = self.strings.offset(end) - self.strings.offset(first);
        memory::check("this group", memory::for_strings(end - first, text))
    }
}

impl<'a> GroupView<'a> {
    /// As in [`Group`].
    pub fn name(self) -> &'a str {
        &self.block.names[self.index]
    }

    /// The strings in file order.
    pub fn strings(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        self.block.strings.slice(self.places().0)
    }

    /// A weight for each string, if the file has weights.
    pub fn weights(self) -> Option<&'a [f64]> {
        Some(&self.block.weights[self.places().1]).filter(|weights| !weights.is_empty())
    }

    /// The group with a `String` for each string.
    pub fn to_group(self) -> Group {
        Group {
            name: self.name().into(),
            strings: self.strings().map(String::from).collect(),
            weights: self.weights().map(Vec::from),
        }
    }

    fn places(self) -> (Range<usize>, Range<usize>) {
        let Block {
            strings,
            weights,
            starts,
            ..
        } = self.block;
        let start = starts[self.index];
        let end = starts.get(self.index + 1).copied();
        let end = end.unwrap_or((strings.len(), weights.len()));
        (start.0..end.0, start.1..end.1)
    }
}
