//! Small changes to a candidate, and what they would do together.
//!
//! Changes that do not touch are taken to be independent. One dynamic program over them, whose
//! state is the net change in length, then finds the best set that gives a wanted length, or sums
//! the probability of all such sets.

use std::ops::Range;

use crate::search::{Change, Move};

/// The most that a set of splices may be asked to change the length by.
pub(super) const MAX_GROWTH: usize = 16;
/// How far the first part of a set may stray outside the change in length that the whole makes.
const MARGIN: isize = 3;

/// Puts up to two symbols in the place of up to two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Splice {
    pub start: usize,
    pub removed: usize,
    pub added: [Option<u32>; 2],
    /// The change in cost if it alone is made.
    pub delta: f64,
}

/// What a splice does, without its score.
pub(super) type Key = u128;

impl Splice {
    pub fn new(start: usize, change: Change<u32>) -> Self {
        let (removed, added) = match change {
            Change::Insert(symbol) => (0, Some(symbol)),
            Change::Replace(symbol) => (1, Some(symbol)),
            Change::Delete => (1, None),
        };
        Self {
            start,
            removed,
            added: [added, None],
            delta: 0.0,
        }
    }

    /// The same as a move of the search loop, if it is a single edit.
    pub fn as_move(&self) -> Option<Move<u32>> {
        let change = match (self.removed, self.added) {
            (0, [Some(symbol), None]) => Change::Insert(symbol),
            (1, [Some(symbol), None]) => Change::Replace(symbol),
            (1, [None, None]) => Change::Delete,
            _ => return None,
        };
        Some(Move {
            position: self.start,
            change,
            delta: self.delta,
        })
    }

    pub fn key(&self) -> Key {
        let [first, second] = self
            .added
            .map(|symbol| symbol.map_or(0, |id| Key::from(id) + 1));
        ((self.start << 2 | self.removed) as Key) << 66 | first << 33 | second
    }

    /// Both this single edit and `next`, which starts where this ends, unless one edit of `source`
    /// does the same.
    pub fn then(&self, next: &Self, source: &[u32]) -> Option<Self> {
        let mut symbols = self.symbols().chain(next.symbols());
        let both = Self {
            removed: self.removed + next.removed,
            added: [symbols.next(), symbols.next()],
            ..*self
        };
        let old = source.get(self.start..self.start + both.removed)?;
        let trimmable = both.symbols().next() == old.first().copied()
            || both.symbols().last() == old.last().copied();
        let single = both.removed < 2 && both.added[1].is_none();
        (!trimmable && !single).then(|| both.leftmost(source))
    }

    /// A pair inserted or deleted, moved as far left as gives the same string.
    fn leftmost(mut self, source: &[u32]) -> Self {
        while let Some(&before) = source[..self.start].last() {
            match (self.removed, self.added) {
                (0, [first, last]) if last == Some(before) => self.added = [last, first],
                (2, [None, None]) if source[self.start + 1] == before => {}
                _ => break,
            }
            self.start -= 1;
        }
        self
    }

    pub fn symbols(&self) -> impl Iterator<Item = u32> + use<> {
        self.added.into_iter().flatten()
    }

    pub fn growth(&self) -> isize {
        self.symbols().count() as isize - self.removed as isize
    }

    /// The positions of `source` that no other splice may touch. An insertion or deletion could
    /// be made anywhere along a repeat, so it claims all of it.
    pub fn claim(&self, source: &[u32]) -> Range<usize> {
        let rest = &source[self.start..];
        let repeated = match (self.removed, self.growth()) {
            (_, 0) => 0,
            (0, _) => {
                let symbols = [self.added[0], self.added[1].or(self.added[0])];
                let same = |&(index, &symbol): &(usize, &u32)| symbols[index % 2] == Some(symbol);
                rest.iter().enumerate().take_while(same).count()
            }
            (period, _) => rest
                .iter()
                .zip(&rest[period..])
                .take_while(|(a, b)| a == b)
                .count(),
        };
        self.start..self.start + (self.removed + repeated).max(1)
    }
}

/// A set of splices, the string they make, and the sum of their changes in cost.
pub(super) struct Choice {
    pub splices: Vec<Splice>,
    pub string: Vec<u32>,
    pub delta: f64,
}

/// The sets of splices that do not touch, and that change the length by a wanted amount, if any.
pub(super) struct Choices<'a> {
    source: &'a [u32],
    /// In order of position, each with the index of the first that may follow it.
    splices: Vec<(Splice, usize)>,
    /// The states are the changes in length still to be made, from the least.
    states: usize,
    first: usize,
    last: usize,
    fixed: bool,
}

impl<'a> Choices<'a> {
    pub fn new(source: &'a [u32], splices: &[Splice], growth: Option<isize>) -> Self {
        let mut sorted = splices.to_vec();
        sorted.sort_by_key(|splice| splice.start);
        let with_next = |splice: &Splice| {
            let end = splice.claim(source).end;
            (*splice, sorted.partition_point(|other| other.start < end))
        };
        let (margin, wanted) = growth.map_or((0, 0), |growth| (MARGIN, growth));
        let least = wanted.min(0) - margin;
        Self {
            source,
            splices: sorted.iter().map(with_next).collect(),
            states: (wanted.abs() + 2 * margin + 1) as usize,
            first: (wanted - least) as usize,
            last: -least as usize,
            fixed: growth.is_some(),
        }
    }

    fn state_after(&self, state: usize, splice: &Splice) -> Option<usize> {
        let growth = if self.fixed { splice.growth() } else { 0 };
        state
            .checked_add_signed(-growth)
            .filter(|&state| state < self.states)
    }

    /// For each index and state, the cost of finishing with the splices from there on, where
    /// `either` gives the cost of having two ways.
    fn onward(&self, scale: f64, either: fn(f64, f64) -> f64) -> Vec<f64> {
        let (count, states) = (self.splices.len(), self.states);
        let mut costs = vec![f64::INFINITY; (count + 1) * states];
        costs[count * states + self.last] = 0.0;
        for (index, (splice, next)) in self.splices.iter().enumerate().rev() {
            for state in 0..states {
                let with = (self.state_after(state, splice)).map_or(f64::INFINITY, |after| {
                    scale * splice.delta + costs[next * states + after]
                });
                costs[index * states + state] = either(costs[(index + 1) * states + state], with);
            }
        }
        costs
    }

    /// The cheapest set, unless there is none.
    pub fn best(&self) -> Option<Choice> {
        let costs = self.onward(1.0, f64::min);
        let delta = Some(costs[self.first]).filter(|delta| delta.is_finite())?;
        let (mut index, mut state, mut copied) = (0, self.first, 0);
        let mut edited = Vec::with_capacity(self.source.len() + self.states);
        let mut splices = Vec::new();
        while let Some((splice, next)) = self.splices.get(index) {
            if costs[index * self.states + state] == costs[(index + 1) * self.states + state] {
                index += 1;
                continue;
            }
            edited.extend(&self.source[copied..splice.start]);
            edited.extend(splice.symbols());
            splices.push(*splice);
            copied = splice.start + splice.removed;
            (index, state) = (*next, self.state_after(state, splice)?);
        }
        edited.extend(&self.source[copied..]);
        Some(Choice {
            splices,
            string: edited,
            delta,
        })
    }

    /// The probability of the empty set, which must be a choice, and of the sets that hold each
    /// splice, with every cost divided by `temperature`.
    pub fn chances(&self, temperature: f64) -> (f64, Vec<(Splice, f64)>) {
        let (scale, states) = (temperature.recip(), self.states);
        let onward = self.onward(scale, soft_min);
        let total = onward[self.first];
        let mut reached = vec![f64::INFINITY; onward.len()];
        reached[self.first] = 0.0;
        let mut chances = Vec::with_capacity(self.splices.len());
        for (index, (splice, next)) in self.splices.iter().enumerate() {
            let mut chance = 0.0;
            for state in 0..states {
                let (here, without) = (
                    reached[index * states + state],
                    (index + 1) * states + state,
                );
                reached[without] = soft_min(reached[without], here);
                if let Some(after) = self.state_after(state, splice).filter(|_| here.is_finite()) {
                    let (cost, with) = (here + scale * splice.delta, next * states + after);
                    reached[with] = soft_min(reached[with], cost);
                    chance += f64::from(((total - cost - onward[with]) as f32).exp());
                }
            }
            chances.push((*splice, chance));
        }
        (total.exp(), chances)
    }
}

/// The cost whose probability is the sum of two costs' probabilities.
fn soft_min(a: f64, b: f64) -> f64 {
    let gap = (a - b).abs();
    // Also false if both are infinite.
    if gap < 16.0 {
        a.min(b) - f64::from((1.0 + (-gap as f32).exp()).ln())
    } else {
        a.min(b)
    }
}
