//! What every format's reader produces.

use std::borrow::Cow;
use std::io::{Write, stderr};

use anyhow::Result;

use super::{Case, Lines, Spaces, normalized, trimmed};

/// Which of the optional columns a caller wants.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fields {
    pub(super) group: bool,
    pub(super) weight: bool,
    /// The label and the id.
    pub(super) names: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    String,
    /// An empty cell or sequence: it keeps its row in a matrix, but is no member of its group.
    Missing,
    /// No string, only word that a group exists.
    GroupMark,
}

/// One entry of a file, in its reader's buffers. Names are trimmed; nothing is yet normalised.
pub(super) struct Record<'a> {
    pub(super) kind: Kind,
    pub(super) string: &'a str,
    pub(super) group: Option<&'a str>,
    pub(super) weight: Option<f64>,
    pub(super) label: Option<&'a str>,
    pub(super) id: Option<&'a str>,
    /// A blank line or empty row just above, where it might stand for an empty string.
    pub(super) blank_line: Option<u64>,
    /// Whether its text is known to be ASCII, which is quicker to learn for many lines at once.
    pub(super) is_ascii: bool,
    /// Where it was read, for messages.
    pub(super) lines: &'a Lines,
}

impl<'a> Record<'a> {
    #[inline]
    pub(super) fn new(string: &'a str, lines: &'a Lines) -> Self {
        Self {
            kind: if string.is_empty() {
                Kind::Missing
            } else {
                Kind::String
            },
            string,
            group: None,
            weight: None,
            label: None,
            id: None,
            blank_line: None,
            is_ascii: lines.is_ascii(),
            lines,
        }
    }

    /// One of its fields in normal form C.
    #[inline]
    pub(super) fn normal(&self, field: &'a str) -> Cow<'a, str> {
        if self.is_ascii {
            field.into()
        } else {
            normalized(field)
        }
    }
}

/// A reader of one format.
pub(super) trait Reader: Send {
    /// The next record, with the fields that the format has and the caller wants.
    fn read(&mut self) -> Result<Option<Record<'_>>>;

    /// Whether the file names or separates groups, judging by what has been read.
    fn has_groups(&self) -> bool {
        false
    }

    fn case(&self) -> Case {
        Case::Kept
    }
}

/// The records of a file of any format.
pub(super) struct Records {
    pub(super) reader: Box<dyn Reader>,
    /// White space at the ends of a string is data to some users, and a slip to others. With no
    /// rule, the first string that has any brings a warning.
    pub(super) spaces: Option<Spaces>,
}

impl Records {
    #[inline]
    pub(super) fn read(&mut self) -> Result<Option<Record<'_>>> {
        let Some(mut record) = self.reader.read()? else {
            return Ok(None);
        };
        if self.spaces != Some(Spaces::Keep) && trimmed(record.string).len() < record.string.len() {
            if self.spaces.is_some() {
                let bare = Record::new(record.string.trim(), record.lines);
                (record.kind, record.string) = (bare.kind, bare.string);
            } else {
                self.spaces = Some(Spaces::Keep);
                let warning = record.lines.error(
                    "the string starts or ends with white space, which is kept; give --spaces trim or --spaces keep",
                );
                let _ = writeln!(stderr(), "warning: {warning}");
            }
        }
        Ok(Some(record))
    }
}
