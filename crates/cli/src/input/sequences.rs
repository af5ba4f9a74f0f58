//! FASTA and FASTQ. Lines may be wrapped, and letters are read as upper case.

use anyhow::Result;

use super::record::{Reader, Record};
use super::{Case, Lines, excerpt, trimmed};

/// The record being read.
#[derive(Default)]
struct Sequence {
    name: String,
    residues: String,
}

pub(super) struct Fasta {
    lines: Lines,
    sequence: Sequence,
    /// Whether the current line is the header of a record not yet read.
    at_header: bool,
}

impl Fasta {
    pub(super) fn new(mut lines: Lines) -> Result<Self> {
        let mut at_header = lines.advance_past_blanks()?;
        while at_header && lines.line().starts_with([';', '#']) {
            at_header = lines.advance_past_blanks()?;
        }
        Ok(Self {
            lines,
            sequence: Sequence::default(),
            at_header,
        })
    }
}

impl Reader for Fasta {
    fn read(&mut self) -> Result<Option<Record<'_>>> {
        if !self.at_header {
            return Ok(None);
        }
        let lines = &mut self.lines;
        self.sequence.start(lines, '>')?;
        let header_line = lines.number();
        self.at_header = false;
        while !self.at_header && lines.advance()? {
            match trimmed(lines.line()).bytes().next() {
                Some(b'>') => self.at_header = true,
                Some(b';') => {}
                _ if memchr::memchr(b'>', lines.line().as_bytes()).is_some() => {
                    return Err(lines.error("a > inside a sequence; was a file with no final line break joined to another?"));
                }
                _ => self.sequence.extend(lines)?,
            }
        }
        if !self.at_header && lines.number() == header_line + 1 {
            return Err(lines.error_at(
                header_line,
                "the file is truncated: no sequence follows this name",
            ));
        }
        Ok(Some(self.sequence.record(lines)))
    }

    fn case(&self) -> Case {
        Case::Upper
    }
}

pub(super) struct Fastq {
    lines: Lines,
    sequence: Sequence,
}

impl Fastq {
    pub(super) fn new(lines: Lines) -> Self {
        let sequence = Sequence::default();
        Self { lines, sequence }
    }
}

impl Reader for Fastq {
    fn read(&mut self) -> Result<Option<Record<'_>>> {
        let lines = &mut self.lines;
        if !lines.advance_past_blanks()? {
            return Ok(None);
        }
        self.sequence.start(lines, '@')?;
        let header_line = lines.number();
        let advance = |lines: &mut Lines| match lines.advance()? {
            true => Ok(()),
            false => Err(lines.error_at(header_line, "the file is truncated inside this record")),
        };
        advance(lines)?;
        while !lines.line().starts_with('+') {
            if lines.line().starts_with('@') {
                return Err(
                    lines.error_at(header_line, "the record has no + line and no qualities")
                );
            }
            self.sequence.extend(lines)?;
            advance(lines)?;
        }
        // A line of qualities may start with any character, so only their number shows their end.
        let length = self.sequence.residues.chars().count();
        let mut qualities = 0;
        while qualities < length {
            advance(lines)?;
            qualities += trimmed(lines.line()).len();
        }
        if qualities > length {
            return Err(lines.error_at(
                header_line,
                format!("the record's {length} symbols do not have one quality each"),
            ));
        }
        Ok(Some(self.sequence.record(lines)))
    }

    fn case(&self) -> Case {
        Case::Upper
    }
}

impl Sequence {
    /// Reads the current line as a header that starts with `mark`.
    fn start(&mut self, lines: &Lines, mark: char) -> Result<()> {
        let Some(header) = trimmed(lines.line()).strip_prefix(mark) else {
            let found = excerpt(lines.line());
            return Err(lines.error(format!(
                "expected a name that starts with {mark}, but found {found}"
            )));
        };
        let name = header.split_whitespace().next().unwrap_or_default();
        name.clone_into(&mut self.name);
        self.residues.clear();
        Ok(())
    }

    /// Adds the residues of the current line.
    fn extend(&mut self, lines: &Lines) -> Result<()> {
        let (line, start) = (lines.line(), self.residues.len());
        // Folding, unlike `all`, does not stop early, and so compiles to vector code.
        let is_plain = |plain, byte: u8| plain & byte.is_ascii_graphic();
        if line.bytes().fold(true, is_plain) {
            self.residues.push_str(line);
        } else {
            self.residues.extend(line.split_whitespace());
        }
        self.residues[start..].make_ascii_uppercase();
        lines.check_length(self.residues.len())
    }

    fn record<'a>(&'a self, lines: &'a Lines) -> Record<'a> {
        Record {
            id: Some(&self.name),
            ..Record::new(&self.residues, lines)
        }
    }
}
