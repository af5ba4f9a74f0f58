//! Text with one string a line, and cluster files, which add a line of `=` between groups.

use anyhow::Result;

use super::record::{Kind, Reader, Record};
use super::{Lines, trimmed};

/// Groups are numbered from 1. Where a file starts with a separator, each separator opens a group;
/// otherwise each closes one, and the last may be left out.
pub(super) struct TextReader {
    lines: Lines,
    /// The fewest equals signs that make a separator, if the file may have any.
    separator_length: Option<usize>,
    has_separator: bool,
    separators_open_groups: bool,
    /// The number of the current group; 0 before the first line.
    group: u64,
    group_name: String,
    group_is_closed: bool,
    /// Reads have no spaces of their own, so in a cluster file any are dropped from their ends.
    trim: bool,
}

impl TextReader {
    pub(super) fn new(lines: Lines, separator_length: Option<usize>) -> Self {
        let mut ahead = lines.preview().split(['\n', '\r']);
        Self {
            trim: ahead.any(|line| is_separator(line, separator_length)),
            lines,
            separator_length,
            has_separator: false,
            separators_open_groups: false,
            group: 0,
            group_name: String::new(),
            group_is_closed: true,
        }
    }
}

fn is_separator(line: &str, length: Option<usize>) -> bool {
    let line = trimmed(line);
    length.is_some_and(|length| line.len() >= length) && line.bytes().all(|byte| byte == b'=')
}

impl Reader for TextReader {
    fn read(&mut self) -> Result<Option<Record<'_>>> {
        let next_line = self.lines.number() + 1;
        if !self.lines.advance_past_blanks()? {
            return Ok(None);
        }
        let line = self.lines.line();
        let separator = is_separator(line, self.separator_length);
        let is_first = self.group == 0;
        self.separators_open_groups |= separator && is_first;
        if self.group_is_closed || separator && self.separators_open_groups {
            self.group += 1;
            (itoa::Buffer::new().format(self.group)).clone_into(&mut self.group_name);
        }
        self.group_is_closed = separator && !self.separators_open_groups;
        self.has_separator |= separator;
        self.trim |= separator;
        let skipped = self.lines.number() > next_line && !self.trim && !is_first;
        Ok(Some(Record {
            kind: if separator {
                Kind::GroupMark
            } else {
                Kind::String
            },
            group: Some(&self.group_name),
            blank_line: skipped.then_some(next_line),
            ..Record::new(if self.trim { trimmed(line) } else { line }, &self.lines)
        }))
    }

    fn has_groups(&self) -> bool {
        self.has_separator
    }
}
