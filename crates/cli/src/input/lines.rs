//! Bytes to numbered lines of text.

use std::fmt::Display;
use std::io::{self, ErrorKind, Read};
use std::mem;
use std::ops::Range;
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr2, memmem, memrchr2};

use super::TextOptions;
use super::source::{self, Bytes};
use crate::memory;

const CHUNK_BYTES: usize = 64 << 10;
/// The longest line, and the longest string that several lines make up.
const MAX_STRING_BYTES: usize = 128 << 20;
/// The most memory that a cell, or a byte of JSON or XML, takes once it is parsed.
const PARSED_BYTES: u64 = 64;

/// The lines of a file or of standard input (`-`), decompressed and decoded.
///
/// A line ends at LF, CRLF or CR. Call [`advance`](Self::advance), then look at
/// [`line`](Self::line).
pub struct Lines {
    name: String,
    /// The decoded bytes, until they end.
    source: Option<Bytes>,
    encoding: Option<&'static Encoding>,
    preview: String,
    /// Whole lines, checked together, and the bytes that have been read after them.
    chunk: String,
    rest: Vec<u8>,
    /// Whether the line after the chunk is not text.
    damaged: bool,
    is_ascii: bool,
    /// The current line's place in the chunk.
    line: Range<usize>,
    ending: &'static str,
    number: u64,
}

impl Lines {
    /// Opens `path`, where `-` is standard input.
    pub fn open(path: impl AsRef<Path>, options: TextOptions) -> Result<Self> {
        let path = path.as_ref();
        Self::new(path, source::open(path)?, options)
    }

    /// Reads `bytes`, which messages will call `path`.
    pub(super) fn new(path: &Path, bytes: Bytes, options: TextOptions) -> Result<Self> {
        let name = source::display_name(path);
        let bytes = source::decompress(bytes).map_err(|error| read_error(&name, error))?;
        let mut text = DecodeReaderBytesBuilder::new()
            .encoding(options.encoding.filter(|&encoding| encoding != UTF_8))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        let mut start = Vec::new();
        let read = (&mut text).take(CHUNK_BYTES as u64).read_to_end(&mut start);
        read.map_err(|error| read_error(&name, error))?;
        Ok(Self {
            name,
            encoding: options.encoding,
            preview: String::from_utf8_lossy(&start).into_owned(),
            source: (start.len() == CHUNK_BYTES).then(|| Box::new(text) as Bytes),
            chunk: String::new(),
            rest: start,
            damaged: false,
            is_ascii: true,
            line: 0..0,
            ending: "",
            number: 0,
        })
    }

    /// Moves to the next line; false at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        self.number += 1;
        let mut start = self.line.end + self.ending.len();
        if start == self.chunk.len() {
            (start, self.line, self.ending) = (0, 0..0, "");
            self.read_chunk()?;
        }
        let bytes = &self.chunk.as_bytes()[start..];
        let length = memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
        self.line = start..start + length;
        self.ending = match bytes[length..] {
            [b'\n', ..] => "\n",
            [b'\r', b'\n', ..] => "\r\n",
            [_, ..] => "\r",
            [] => "",
        };
        Ok(!bytes.is_empty())
    }

    /// Moves to the next line that is not blank; false at the end of the file.
    pub fn advance_past_blanks(&mut self) -> Result<bool> {
        while self.advance()? {
            if !super::is_blank(self.line()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The current line, without its ending.
    #[inline]
    pub fn line(&self) -> &str {
        // Files joined with `cat` keep their byte-order marks.
        let line = self.whole_line();
        line.strip_prefix('\u{feff}').unwrap_or(line)
    }

    #[inline]
    pub(super) fn whole_line(&self) -> &str {
        &self.chunk[self.line.clone()]
    }

    /// The current line's ending, which is empty if the file stops short of one.
    pub fn ending(&self) -> &'static str {
        self.ending
    }

    /// The current line's number, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// True only if all the text so far is ASCII.
    pub(super) fn is_ascii(&self) -> bool {
        self.is_ascii
    }

    /// The first 64 KiB of the text.
    pub fn preview(&self) -> &str {
        &self.preview
    }

    /// All the remaining text, for JSON and XML. There is room to parse it.
    pub fn into_text(mut self) -> Result<String> {
        let mut text = String::new();
        while self.advance()? {
            text.extend([self.line(), self.ending()]);
            self.check_length(text.len())?;
            self.check_parsed(text.len())?;
        }
        Ok(text)
    }

    /// An error about the current line.
    pub fn error(&self, message: impl Display) -> Error {
        self.error_at(self.number, message)
    }

    /// An error about line `number`.
    pub fn error_at(&self, number: u64, message: impl Display) -> Error {
        anyhow!("{}, line {number}: {message}", self.name)
    }

    /// An error about the file as a whole.
    pub fn file_error(&self, message: impl Display) -> Error {
        anyhow!("{}: {message}", self.name)
    }

    pub(super) fn check_length(&self, bytes: usize) -> Result<()> {
        if bytes > MAX_STRING_BYTES {
            let limit = MAX_STRING_BYTES >> 20;
            return Err(self.error(format!(
                "the text is past the limit of {limit} MiB in one piece"
            )));
        }
        self.check_memory(4 * bytes as u64)
    }

    /// Fails unless there is room for what a parser makes of so many `pieces`, such as cells.
    pub(crate) fn check_parsed(&self, pieces: usize) -> Result<()> {
        self.check_memory(PARSED_BYTES * pieces as u64)
    }

    fn check_memory(&self, bytes: u64) -> Result<()> {
        memory::check("this text", bytes).map_err(|error| self.error(error))
    }

    /// Replaces the chunk with the next whole lines, of which there are none at the end.
    #[cold]
    fn read_chunk(&mut self) -> Result<()> {
        let mut bytes = mem::take(&mut self.chunk).into_bytes();
        bytes.clear();
        if !self.damaged {
            bytes.append(&mut self.rest);
            let end = self.read_to_line_end(&mut bytes)?;
            self.rest.extend_from_slice(&bytes[end..]);
            bytes.truncate(end);
        }
        let (mut chunk, invalid) = match String::from_utf8(bytes) {
            Ok(chunk) => (chunk, None),
            Err(error) => {
                let valid = error.utf8_error().valid_up_to();
                let text = String::from_utf8_lossy(&error.as_bytes()[..valid]);
                (text.into_owned(), Some(valid))
            }
        };
        if let Some(fault) = self.find_fault(&chunk).or(invalid) {
            let before = memrchr2(b'\n', b'\r', &chunk.as_bytes()[..fault]);
            chunk.truncate(before.map_or(0, |ending| ending + 1));
            self.damaged = true;
        }
        if self.damaged && chunk.is_empty() {
            return Err(self.error(match self.encoding {
                Some(encoding) => format!("invalid {}", encoding.name()),
                None => "invalid UTF-8 or UTF-16, or a NUL; if the file is text and whole, name its encoding, as in --encoding windows-1252, utf-16be or utf-8".into(),
            }));
        }
        self.is_ascii = self.is_ascii && chunk.is_ascii();
        self.chunk = chunk;
        Ok(())
    }

    /// Reads on until `bytes` hold a whole line, and says where their last whole line ends.
    fn read_to_line_end(&mut self, bytes: &mut Vec<u8>) -> Result<usize> {
        while let Some(source) = &mut self.source {
            let held = bytes.len();
            bytes.resize(held + CHUNK_BYTES, 0);
            let count = source.read(&mut bytes[held..]);
            let count = count.map_err(|error| read_error(&self.name, error))?;
            bytes.truncate(held + count);
            if count == 0 {
                self.source = None;
                break;
            }
            // The last byte is left out, since a CR there may be half of a CRLF.
            let start = held.saturating_sub(1);
            if let Some(last) = memrchr2(b'\n', b'\r', &bytes[start..bytes.len() - 1]) {
                let ending = &bytes[start + last..];
                return Ok(start + last + 1 + usize::from(ending.starts_with(b"\r\n")));
            }
            self.check_length(bytes.len())?;
        }
        Ok(bytes.len())
    }

    /// The decoder puts U+FFFD for bytes that are not in the named encoding, and for a character
    /// that the file's end cuts. A NUL is text only to a user who has named the encoding.
    fn find_fault(&self, chunk: &str) -> Option<usize> {
        const REPLACED: &str = "\u{fffd}";
        match self.encoding {
            Some(encoding) if encoding == UTF_8 => None,
            Some(_) => memmem::find(chunk.as_bytes(), REPLACED.as_bytes()),
            None => memchr(0, chunk.as_bytes()).or(chunk.strip_suffix(REPLACED).map(str::len)),
        }
    }
}

fn read_error(name: &str, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => {
            anyhow!("{name}: the gzip data is truncated, or has stray bytes after it")
        }
        _ => anyhow!("cannot read {name}: {error}"),
    }
}
