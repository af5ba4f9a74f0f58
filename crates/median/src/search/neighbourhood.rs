//! The single edits of a candidate, and what each would do to its cost.

use crate::Error;

/// Scores a candidate together with all of its single edits. The search loop knows nothing else
/// about the objective, which may be a SOD or a negative log-likelihood.
pub(crate) trait Scorer<T> {
    /// Fills `scored.cost` and `scored.moves` for `scored.string`. `moves` arrives empty.
    ///
    /// Of each kind of edit, only the best at each position is wanted, and one that raises the
    /// cost only for a fixed length. Where several symbols are equally good, `tie_break` should
    /// vary the choice.
    fn score(&mut self, scored: &mut Scored<T>, tie_break: u32) -> Result<(), Error>;

    /// Changes no larger than this, to a cost of about `cost`, are not worth pursuing.
    fn tolerance(&self, cost: f64) -> f64;

    /// For symbols that vary continuously, and so improve without end: the share of the cost
    /// that a round must gain for the search to go on.
    fn negligible_gain(&self) -> Option<f64> {
        None
    }
}

/// One edit, at a position that is given beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Change<T> {
    /// Inserts before the position.
    Insert(T),
    Replace(T),
    Delete,
}

impl<T> Change<T> {
    /// Puts `symbol` in the place of another, or in a gap.
    pub fn putting(symbol: T, replaces: bool) -> Self {
        if replaces {
            Self::Replace(symbol)
        } else {
            Self::Insert(symbol)
        }
    }
}

/// An edit, and the change in cost if it alone is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Move<T> {
    pub position: usize,
    pub change: Change<T>,
    pub delta: f64,
}

impl<T> Move<T> {
    /// Orders edits along the string: gaps are even, symbols odd.
    pub fn slot(&self) -> usize {
        2 * self.position + usize::from(!matches!(self.change, Change::Insert(_)))
    }

    pub fn keeps_length(&self) -> bool {
        matches!(self.change, Change::Replace(_))
    }
}

/// A candidate with its cost and its neighbourhood.
#[derive(Clone, Debug)]
pub(crate) struct Scored<T> {
    pub string: Vec<T>,
    pub cost: f64,
    pub moves: Vec<Move<T>>,
}

impl<T> Scored<T> {
    pub fn new(scorer: &mut dyn Scorer<T>, string: Vec<T>, tie_break: u32) -> Result<Self, Error> {
        let moves = Vec::with_capacity(3 * string.len() + 1);
        let mut scored = Self {
            string,
            cost: 0.0,
            moves,
        };
        scorer.score(&mut scored, tie_break)?;
        Ok(scored)
    }
}

/// `string` after `moves`, no two of which share a slot.
pub(crate) fn apply<T: Clone>(string: &[T], moves: &mut [&Move<T>]) -> Vec<T> {
    moves.sort_unstable_by_key(|step| step.slot());
    let mut edited = Vec::with_capacity(string.len() + moves.len());
    let mut next = 0;
    for step in moves {
        edited.extend_from_slice(&string[next..step.position]);
        next = step.position + step.slot() % 2;
        if let Change::Insert(symbol) | Change::Replace(symbol) = &step.change {
            edited.push(symbol.clone());
        }
    }
    edited.extend_from_slice(&string[next..]);
    edited
}
