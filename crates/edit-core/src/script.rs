//! Edit scripts.

use std::fmt::Display;

use crate::grid::{Step, within};
use crate::limits::{make_room, size};
use crate::{Alignment, Error, Sequence};

/// A kind of edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Puts a target symbol before a source position.
    Insert,
    /// Removes a source symbol.
    Delete,
    /// Replaces a source symbol with a target symbol.
    Replace,
}

impl Operation {
    /// `insert`, `delete` or `replace`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Insert => "insert",
            Self::Delete => "delete",
            Self::Replace => "replace",
        }
    }

    /// How many symbols of the source and of the target the edit passes.
    pub(crate) fn advance(self) -> (usize, usize) {
        match self {
            Self::Insert => (0, 1),
            Self::Delete => (1, 0),
            Self::Replace => (1, 1),
        }
    }
}

/// One edit, at positions in the unedited strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    /// The kind of edit.
    pub operation: Operation,
    /// The position in the source.
    pub source: usize,
    /// The position in the target.
    pub target: usize,
}

impl Edit {
    pub(crate) fn new(operation: Operation, source: usize, target: usize) -> Self {
        Self {
            operation,
            source,
            target,
        }
    }
}

/// The edits that turn a source into a target, from left to right. Kept symbols are not listed.
///
/// Of several cheapest scripts, the one returned is found by walking back from the ends of both
/// strings and preferring at each step to keep or replace a symbol, then to delete, then to
/// insert. So a gap in a run of equal symbols stands at the run's left end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// The edits.
    pub edits: Vec<Edit>,
    /// Their total cost.
    pub cost: f64,
}

impl Script {
    pub(crate) fn of_equal_edits(edits: Vec<Edit>, each: Step) -> Result<Self, Error> {
        let cost = within(each.cost(edits.len() as f64), f64::INFINITY)?;
        Ok(Self {
            edits,
            cost: cost.ok_or(Error::Overflow)?,
        })
    }

    /// Makes the edits in `source`, taking new symbols from `target`.
    pub fn apply<A, B>(&self, source: &A, target: &B) -> Result<A::Owned, Error>
    where
        A: Sequence + ?Sized,
        B: Sequence<Symbol = A::Symbol> + ?Sized,
    {
        apply(&self.edits, source, target)
    }

    /// The two strings side by side, for reading.
    pub fn alignment<A, B>(&self, source: &A, target: &B) -> Result<Alignment, Error>
    where
        A: Sequence<Symbol: Display> + ?Sized,
        B: Sequence<Symbol = A::Symbol> + ?Sized,
    {
        let columns = size(source) + self.edits.len();
        make_room(columns, Alignment::COLUMN_BYTES, "columns of an alignment")?;
        let (source, target) = (source.symbols(), target.symbols());
        let mut alignment = Alignment::default();
        walk(&self.edits, &source, &target, |operation, from, to| {
            let text = |symbol: Option<&A::Symbol>| symbol.map(ToString::to_string);
            alignment.push(operation, text(from), text(to));
        })?;
        Ok(alignment)
    }
}

/// Makes any subset of a script's edits in `source`. They must keep their order.
///
/// ```
/// let script = edit_core::script("kitten", "sitting");
/// assert_eq!(edit_core::apply(&script.edits[1..], "kitten", "sitting")?, "kitting");
/// # Ok::<(), edit_core::Error>(())
/// ```
pub fn apply<'e, A, B>(
    edits: impl IntoIterator<Item = &'e Edit>,
    source: &A,
    target: &B,
) -> Result<A::Owned, Error>
where
    A: Sequence + ?Sized,
    B: Sequence<Symbol = A::Symbol> + ?Sized,
{
    let symbols = size(source) + size(target);
    make_room(symbols, 4 * size_of::<A::Symbol>(), "symbols")?;
    let (source, target) = (source.symbols(), target.symbols());
    let mut edited = Vec::with_capacity(source.len());
    walk(edits, &source, &target, |_, _, to| {
        edited.extend(to.cloned())
    })?;
    Ok(edited.into_iter().collect())
}

/// Visits each edit and each kept symbol, with the symbol before and the symbol after.
fn walk<'e, T>(
    edits: impl IntoIterator<Item = &'e Edit>,
    source: &[T],
    target: &[T],
    mut visit: impl FnMut(Option<Operation>, Option<&T>, Option<&T>),
) -> Result<(), Error> {
    let mut position = 0;
    for (index, edit) in edits.into_iter().enumerate() {
        let refuse = |problem| Err(Error::BadScript { index, problem });
        let (takes, gives) = edit.operation.advance();
        if edit.source < position {
            return refuse("is out of order");
        } else if edit.source.saturating_add(takes) > source.len() {
            return refuse("is past the end of the source");
        } else if gives == 1 && edit.target >= target.len() {
            return refuse("is past the end of the target");
        }
        for kept in &source[position..edit.source] {
            visit(None, Some(kept), Some(kept));
        }
        let from = source.get(edit.source).filter(|_| takes == 1);
        let to = target.get(edit.target).filter(|_| gives == 1);
        visit(Some(edit.operation), from, to);
        position = edit.source + takes;
    }
    for kept in &source[position..] {
        visit(None, Some(kept), Some(kept));
    }
    Ok(())
}

/// A path through the table that is being walked back from its end.
pub(crate) struct Trail {
    source: usize,
    target: usize,
    edits: Vec<Edit>,
}

impl Trail {
    /// The most memory for each edit, while the list of them grows.
    pub const BYTES: usize = 2 * size_of::<Edit>();

    pub fn new(source: usize, target: usize) -> Self {
        Self {
            source,
            target,
            // Enough for a pair of words, which would spend much of their time regrowing it.
            edits: Vec::with_capacity(source.max(target).min(32)),
        }
    }

    /// How many symbols of the source and of the target are still ahead.
    #[inline]
    pub fn position(&self) -> (usize, usize) {
        (self.source, self.target)
    }

    /// The number of edits so far.
    pub fn edits(&self) -> usize {
        self.edits.len()
    }

    #[inline]
    pub fn keep(&mut self, symbols: usize) {
        self.source -= symbols;
        self.target -= symbols;
    }

    #[inline]
    pub fn edit(&mut self, operation: Operation) {
        let (takes, gives) = operation.advance();
        self.source -= takes;
        self.target -= gives;
        self.edits
            .push(Edit::new(operation, self.source, self.target));
    }

    /// The edits from left to right, once the path has reached the first row or column.
    pub fn finish(mut self) -> Vec<Edit> {
        (0..self.source).for_each(|_| self.edit(Operation::Delete));
        (0..self.target).for_each(|_| self.edit(Operation::Insert));
        self.edits.reverse();
        self.edits
    }
}
