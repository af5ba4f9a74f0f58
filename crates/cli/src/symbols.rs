//! Splitting text into the symbols that `--symbols` names.
//!
//! A command is written once, generic over [`Text`], and picks the type from
//! [`Symbols::are_tokens`]:
//!
//! ```
//! use seq_batch::Sequence;
//! use stringwise_cli::symbols::{Symbols, Text, Tokens};
//!
//! fn length<T: Text>(text: &str, symbols: Symbols) -> usize {
//!     T::split(text, symbols).symbols().len()
//! }
//! assert_eq!(length::<String>("né là", Symbols::Chars), 5);
//! assert_eq!(length::<String>("né là", Symbols::Bytes), 7);
//! assert_eq!(length::<Tokens>("né là", Symbols::Words), 2);
//! ```

use std::borrow::Cow;
use std::fmt;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use compact_str::CompactString;
use seq_batch::{Sequence, Symbol};
use unicode_segmentation::UnicodeSegmentation;

use crate::memory;

/// What a token takes, in a list that has grown.
const BYTES_PER_TOKEN: u64 = 2 * size_of::<CompactString>() as u64;

/// What counts as one symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Symbols {
    /// Unicode characters
    #[default]
    Chars,
    /// What a reader sees as one character, such as a flag or a letter with its marks
    Graphemes,
    /// Runs of characters between white space
    Words,
    /// The bytes of the text in UTF-8
    Bytes,
}

impl Symbols {
    /// Whether the [`Text`] for these symbols is [`Tokens`]; otherwise it is `String`.
    pub fn are_tokens(self) -> bool {
        matches!(self, Self::Graphemes | Self::Words)
    }

    fn separator(self) -> &'static str {
        if self == Self::Words { " " } else { "" }
    }
}

impl fmt::Display for Symbols {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A string of graphemes or words, which are nearly all short enough to be held in place.
pub type Tokens = Vec<CompactString>;

/// A string as the libraries take it.
pub trait Text:
    Sequence<Owned = Self, Symbol: Symbol + Ord + 'static> + FromIterator<Self::Symbol> + Default + Send
{
    /// Such a string, made from text that it may borrow.
    type Split<'a>: Sequence<Symbol = Self::Symbol, Owned = Self> + Into<Self> + Send;

    /// Splits `text` into symbols.
    fn split(text: &str, symbols: Symbols) -> Self::Split<'_>;

    /// The text that the symbols make up. Bytes may make up none.
    fn into_text(self, symbols: Symbols) -> Result<String>;

    /// One symbol, for people to read.
    fn show(symbol: &Self::Symbol, symbols: Symbols) -> String;

    /// The symbol that [`show`](Self::show) gives as `text`, if there is one.
    fn parse_symbol(text: &str, symbols: Symbols) -> Option<Self::Symbol>;

    /// All the symbols, for people to read.
    fn shown(&self, symbols: Symbols) -> String {
        let shown: Vec<String> = self
            .symbols()
            .iter()
            .map(|symbol| Self::show(symbol, symbols))
            .collect();
        shown.join(symbols.separator())
    }

    /// Splits each of `texts`, if their symbols fit in memory.
    fn split_all<'a>(
        texts: impl ExactSizeIterator<Item = &'a str> + Clone,
        symbols: Symbols,
    ) -> Result<Vec<Self::Split<'a>>> {
        // The readers have allowed for characters and bytes.
        if symbols.are_tokens() {
            let bytes: usize = texts.clone().map(str::len).sum();
            let tokens = if symbols == Symbols::Words {
                bytes / 2
            } else {
                bytes
            };
            let needed = memory::for_strings(texts.len(), bytes) + tokens as u64 * BYTES_PER_TOKEN;
            memory::check("the symbols", needed)?;
        }
        Ok(texts.map(|text| Self::split(text, symbols)).collect())
    }
}

/// A byte is held as the character with its number, so that bytes share the fast paths of text.
impl Text for String {
    type Split<'a> = Cow<'a, str>;

    fn split(text: &str, symbols: Symbols) -> Cow<'_, str> {
        if symbols == Symbols::Bytes && !text.is_ascii() {
            return text.bytes().map(char::from).collect();
        }
        text.into()
    }

    fn into_text(self, symbols: Symbols) -> Result<String> {
        if symbols != Symbols::Bytes || self.is_ascii() {
            return Ok(self);
        }
        let bytes: Result<Vec<u8>, _> = self.chars().map(u8::try_from).collect();
        let text = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
        text.ok_or_else(|| anyhow!("the result's bytes are not valid UTF-8; use --symbols chars"))
    }

    fn show(&symbol: &char, symbols: Symbols) -> String {
        if symbols == Symbols::Bytes && !symbol.is_ascii() {
            return format!("\\x{:02x}", u32::from(symbol));
        }
        symbol.into()
    }

    fn parse_symbol(text: &str, symbols: Symbols) -> Option<char> {
        match text
            .strip_prefix("\\x")
            .filter(|_| symbols == Symbols::Bytes)
        {
            Some(digits) => u8::from_str_radix(digits, 16).ok().map(char::from),
            None => Self::split(text, symbols).parse().ok(),
        }
    }
}

impl Text for Tokens {
    type Split<'a> = Self;

    fn split(text: &str, symbols: Symbols) -> Self {
        match symbols {
            // The vertical tab is the only ASCII white space that the quicker way misses.
            Symbols::Words if text.is_ascii() && !text.contains('\x0b') => {
                text.split_ascii_whitespace().map(Into::into).collect()
            }
            Symbols::Words => text.split_whitespace().map(Into::into).collect(),
            // CRLF is the only grapheme of several ASCII characters.
            _ if text.is_ascii() && !text.contains('\r') => {
                (0..text.len()).map(|at| text[at..=at].into()).collect()
            }
            _ => text.graphemes(true).map(Into::into).collect(),
        }
    }

    fn into_text(self, symbols: Symbols) -> Result<String> {
        Ok(self.join(symbols.separator()))
    }

    fn show(symbol: &CompactString, _: Symbols) -> String {
        symbol.to_string()
    }

    fn parse_symbol(text: &str, symbols: Symbols) -> Option<CompactString> {
        let [symbol] = Self::split(text, symbols).try_into().ok()?;
        Some(symbol)
    }
}
