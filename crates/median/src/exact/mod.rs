//! The exact median, by best-first (A*) search through the table of all the strings at once.
//!
//! The table has one dimension for each string, and a point in it is a position in each. A move
//! either passes one input's symbol as an insertion, or emits a symbol of the median, which each
//! input matches with its next symbol or deletes. The cheapest path from corner to corner spells a
//! median. This holds for any costs.
//!
//! The local search's result is the string to beat. Points whose cost so far, plus a bound from aligning
//! the rest in pairs, cannot beat it are never stored. So of equally good strings that one is
//! returned, and close copies need few points or none.
//!
//! The problem is NP-hard, and time and memory can grow as the product of the lengths. Work is
//! counted, not timed, so the same input is always solved or always refused.

mod pairs;
mod points;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use edit_core::{CostModel, Numbered, Space};

use self::pairs::{Bounds, Pairs};
use self::points::Points;
use crate::grain::TOLERANCE;
use crate::problem::{Found, Problem, finite};
use crate::{Error, bound, memory, search};

/// The most distinct strings.
const MOST_STRINGS: usize = 200;
/// The most cells in the distance tables of all pairs.
const MOST_STORED_CELLS: f64 = 2e7;
/// Under equal costs, the search and the lower bound are quick enough to try on this many.
const MOST_UNIT_CELLS: f64 = 2e8;
/// The most steps of search. Looking at one pair of strings is one step.
const MOST_STEPS: usize = 200_000_000;
/// What a cell of the pairs' tables, choosing one string's edit, reaching a point and storing it
/// count as, in steps.
const STEPS_A_CELL: usize = 7;
const STEPS_TO_CHOOSE: usize = 4;
const STEPS_TO_REACH: usize = 20;
const STEPS_TO_STORE: usize = 160;
/// The memory of a stored point, but for its positions: its visit, its hash and its place in the queue.
const POINT_BYTES: usize = 96;
/// Memory is asked for each time that the stored points double, from this many on.
const FIRST_ROOM: usize = 1 << 13;
const WORK: &str = "the exact median";

/// A string with the least SOD, and that SOD.
pub(crate) fn median(problem: &Problem<'_, Numbered<'_>>) -> Found<u32> {
    if let [only] = problem.strings[..] {
        return Ok((only.to_vec(), 0.0));
    }
    let count = problem.strings.len();
    if count > MOST_STRINGS {
        return Err(too_large(&format!(
            "it has {count} distinct strings, over {MOST_STRINGS}"
        )));
    }
    let sizes = problem
        .strings
        .iter()
        .map(|string| string.len() as f64 + 1.0);
    let (_, cells) = sizes.fold((0.0, 0.0), |(before, cells), size| {
        (before + size, cells + before * size)
    });
    let is_unit = problem.unit_scale().is_some();
    check_cells(
        cells,
        if is_unit {
            MOST_UNIT_CELLS
        } else {
            MOST_STORED_CELLS
        },
    )?;
    let known = search::median(problem, None)?;
    let margin = finite(known.1)? * TOLERANCE;
    let is_metric = bound::check_metric(problem).is_ok();
    if is_metric && bound::lower_bound(problem)? >= known.1 - margin {
        return Ok(known);
    }
    check_cells(cells, MOST_STORED_CELLS)?;
    let bytes = size_of::<f64>() * (cells as usize + Pairs::symbol_cells(problem));
    let _memory = memory::reserve(WORK, bytes, problem.run)?;
    let pairs = Pairs::new(problem)?;
    // A better string is better by a whole grain, give or take the rounding of a long sum.
    let ceiling = known.1 - (bound::sod_grain(problem) - 1e3 * margin).max(margin);
    match cheapest_below(problem, &pairs, ceiling)? {
        Some(string) => {
            let sod = problem.sod(&string)?;
            Ok((string, sod))
        }
        None => Ok(known),
    }
}

fn check_cells(cells: f64, most: f64) -> Result<(), Error> {
    if cells > most {
        return Err(too_large(&format!(
            "its bounds need {cells} cells, over {most}"
        )));
    }
    Ok(())
}

fn too_large(reason: &str) -> Error {
    Error::Limit(format!(
        "the set is too large for the exact median: {reason}; the method `search` has no such limit"
    ))
}

/// The best string, if its SOD is below `ceiling`.
fn cheapest_below(
    problem: &Problem<'_, Numbered<'_>>,
    pairs: &Pairs,
    ceiling: f64,
) -> Result<Option<Vec<u32>>, Error> {
    let count = problem.strings.len();
    let mut search = Search {
        problem,
        pairs,
        ceiling,
        points: Points::new(count),
        visits: Vec::new(),
        queue: BinaryHeap::new(),
        room: FIRST_ROOM,
        steps: STEPS_A_CELL * pairs.cells(),
        from: 0,
        here: vec![0; count],
        next: vec![0; count],
        paid: vec![0.0; count],
    };
    search.reach(0.0, pairs.bounds(&search.next), None);
    search.run()
}

/// The cheapest known way to a point.
struct Visit {
    cost: f64,
    from: usize,
    emitted: Option<u32>,
    expanded: bool,
}

struct Search<'a, 'c> {
    problem: &'a Problem<'a, Numbered<'c>>,
    pairs: &'a Pairs,
    ceiling: f64,
    points: Points,
    /// One for each of `points`.
    visits: Vec<Visit>,
    /// Points, the least estimate first, then the newest. The bits of floats that are not negative
    /// are in the same order as their values.
    queue: BinaryHeap<(Reverse<u64>, usize)>,
    /// The points that there is known to be memory for.
    room: usize,
    steps: usize,
    /// The point being expanded, and its positions.
    from: usize,
    here: Vec<u32>,
    /// The move being built: where each string ends up, and the cost of its edit.
    next: Vec<u32>,
    paid: Vec<f64>,
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<Option<Vec<u32>>, Error> {
        let strings = self.problem.strings.iter();
        let goal: Vec<u32> = strings.map(|string| string.len() as u32).collect();
        while let Some((_, point)) = self.queue.pop() {
            if self.points.get(point) == goal {
                return Ok(Some(self.spell(point)));
            }
            if !std::mem::replace(&mut self.visits[point].expanded, true) {
                self.expand(point)?;
            }
        }
        Ok(None)
    }

    fn expand(&mut self, point: usize) -> Result<(), Error> {
        let Problem {
            space,
            strings,
            weights,
            run,
            ..
        } = self.problem;
        run.check()?;
        self.from = point;
        self.here.copy_from_slice(self.points.get(point));
        self.steps += 3 * self.pairs.len();
        let cost = self.visits[point].cost;
        let estimate = self.pairs.bounds(&self.here) + Bounds::both(cost);
        let mut symbols = Vec::with_capacity(strings.len());
        for (index, string) in strings.iter().enumerate() {
            if let Some(symbol) = string.get(self.here[index] as usize) {
                symbols.push(*symbol);
                self.next.copy_from_slice(&self.here);
                self.next[index] += 1;
                let paid = weights[index] * space.costs().insert(symbol);
                let change = self.pairs.change_alone(index, &self.here, &self.next);
                self.reach(cost + paid, estimate + change + Bounds::both(paid), None);
            }
        }
        // Under uniform costs, a symbol that matches no input is never the best.
        if space.costs().uniform().is_none() {
            symbols = (0..space.alphabet_size() as u32).collect();
        }
        symbols.sort_unstable();
        symbols.dedup();
        for symbol in symbols {
            self.emit(symbol, 0, cost, estimate)?;
        }
        Ok(())
    }

    /// Tries each way for the strings from `index` on to meet an emitted `symbol`. No choice lowers
    /// the `estimate` of the whole path, so most of the 2ⁿ ways are cut off early.
    fn emit(
        &mut self,
        symbol: u32,
        index: usize,
        cost: f64,
        estimate: Bounds,
    ) -> Result<(), Error> {
        self.check_limits()?;
        let Some(string) = self.problem.strings.get(index) else {
            if self.next != self.here {
                self.reach(cost, estimate, Some(symbol));
            }
            return Ok(());
        };
        let costs = self.problem.space;
        let position = self.here[index];
        let matched = string.get(position as usize);
        let matched = matched.map(|next| (position + 1, costs.substitute(&symbol, next)));
        for (next, paid) in matched
            .into_iter()
            .chain([(position, costs.delete(&symbol))])
        {
            (self.next[index], self.paid[index]) = (next, paid);
            self.steps += index + STEPS_TO_CHOOSE;
            let estimate = estimate + self.pairs.rise(index, &self.here, &self.next, &self.paid);
            if estimate.higher() < self.ceiling {
                let cost = cost + self.problem.weights[index] * paid;
                self.emit(symbol, index + 1, cost, estimate)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn check_limits(&mut self) -> Result<(), Error> {
        if self.steps > MOST_STEPS {
            return Err(too_large(&format!("it needs over {MOST_STEPS} steps")));
        }
        // Ahead of the lists' own doubling.
        if 2 * self.visits.len().max(self.queue.len()) > self.room {
            self.room *= 2;
            let bytes = self.room * (POINT_BYTES + size_of_val(&self.here[..]));
            memory::check(WORK, bytes)?;
        }
        Ok(())
    }

    /// Notes that `next` can be reached for `cost`, on a path whose whole cost is at least
    /// `estimate`.
    fn reach(&mut self, cost: f64, estimate: Bounds, emitted: Option<u32>) {
        if estimate.higher() >= self.ceiling {
            return;
        }
        self.steps += STEPS_TO_REACH;
        let visit = Visit {
            cost,
            from: self.from,
            emitted,
            expanded: false,
        };
        let point = self.points.number(&self.next);
        match self.visits.get_mut(point) {
            Some(known) if known.cost <= cost => return,
            Some(known) => *known = visit,
            None => self.visits.push(visit),
        }
        self.steps += STEPS_TO_STORE + 2 * self.next.len();
        let key = estimate.higher().abs().to_bits();
        self.queue.push((Reverse(key), point));
    }

    /// The symbols emitted on the way to `point`.
    fn spell(&self, mut point: usize) -> Vec<u32> {
        let mut string = Vec::new();
        while point != 0 {
            string.extend(self.visits[point].emitted);
            point = self.visits[point].from;
        }
        string.reverse();
        string
    }
}
