//! Two strings side by side.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::Operation;

/// A script laid out for reading; see [`Script::alignment`](crate::Script::alignment).
///
/// It prints as the source, a line of marks and the target. The marks are `|` for a kept symbol,
/// `*` for a replaced one, `-` for a deletion and `+` for an insertion. A gap is blank, and a
/// control character is escaped. Tokens of several characters are set apart by spaces. A width,
/// as in `{:80}`, wraps the lines.
///
/// ```
/// let alignment = edit_core::script("ring", "brink").alignment("ring", "brink")?;
/// assert_eq!(alignment.to_string(), " ring\n+|||*\nbrink");
/// # Ok::<(), edit_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Alignment {
    /// The source's symbol, the mark and the target's symbol.
    columns: Vec<[String; 3]>,
    spaced: bool,
}

impl Alignment {
    /// About the most memory that a column takes, with the text that it prints as.
    pub(crate) const COLUMN_BYTES: usize = 256;

    pub(crate) fn push(
        &mut self,
        operation: Option<Operation>,
        from: Option<String>,
        to: Option<String>,
    ) {
        let mark = match operation {
            None => "|",
            Some(Operation::Replace) => "*",
            Some(Operation::Delete) => "-",
            Some(Operation::Insert) => "+",
        };
        let [from, to] = [from, to].map(Option::unwrap_or_default);
        let is_token = |text: &str| text.chars().filter(char::is_ascii).count() > 1;
        self.spaced |= is_token(&from) || is_token(&to);
        self.columns
            .push([visible(&from), mark.into(), visible(&to)]);
    }
}

fn visible(symbol: &str) -> String {
    let mut text = String::new();
    for character in symbol.chars() {
        if character.is_control() || (text.is_empty() && symbol.width() == 0) {
            text.extend(character.escape_default());
        } else {
            text.push(character);
        }
    }
    text
}

impl fmt::Display for Alignment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = formatter.width().unwrap_or(usize::MAX);
        let mut blocks = Vec::new();
        let mut lines = <[String; 3]>::default();
        let mut used = 0;
        for column in &self.columns {
            let width = column.iter().map(|text| text.width()).max().unwrap_or(1);
            if used > 0 && used + width > limit {
                blocks.push(std::mem::take(&mut lines));
                used = 0;
            }
            let width = width + usize::from(self.spaced);
            for (line, text) in lines.iter_mut().zip(column) {
                line.push_str(text);
                line.extend(std::iter::repeat_n(' ', width - text.width()));
            }
            used += width;
        }
        blocks.push(lines);
        for (index, [source, marks, target]) in blocks.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n\n" };
            let [source, marks, target] = [source, marks, target].map(|line| line.trim_end());
            write!(formatter, "{gap}{source}\n{marks}\n{target}")?;
        }
        Ok(())
    }
}
