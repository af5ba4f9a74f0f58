//! Many strings in one allocation.

use std::ops::{Index, Range};

/// A list of strings that lie end to end, which is quick to fill and to free.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    /// The numbers from 1 to `count`.
    pub fn numbers(count: usize) -> Self {
        let (mut texts, mut digits) = (Self::default(), itoa::Buffer::new());
        (1..=count).for_each(|number| texts.push(digits.format(number)));
        texts
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Adds a string at the end.
    #[inline]
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.slice(0..self.len())
    }

    /// A `String` for each string.
    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(String::from).collect()
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = &str> + Clone {
        range.map(|index| &self[index])
    }

    #[inline]
    pub(crate) fn last(&self) -> Option<&str> {
        Some(&self[self.len().checked_sub(1)?])
    }

    /// Where string `index` starts, in bytes; that may be one past the last.
    #[inline]
    pub(crate) fn offset(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    /// The memory that the list takes.
    pub(crate) fn bytes(&self) -> u64 {
        (self.text.len() + size_of_val(&self.ends[..])) as u64
    }

    pub(crate) fn make_ascii_uppercase(&mut self) {
        self.text.make_ascii_uppercase();
    }
}

impl Index<usize> for Texts {
    type Output = str;

    #[inline]
    fn index(&self, index: usize) -> &str {
        &self.text[self.offset(index)..self.ends[index]]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut texts = Self::default();
        for string in strings {
            texts.push(string.as_ref());
        }
        texts
    }
}
