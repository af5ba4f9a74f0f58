//! The greedy median of Casacuberta and de Antonio (1997), built one symbol at a time.
//!
//! The original stops when the SOD of the prefix first rises. A later variant runs on to the length
//! of the longest input, and keeps the prefix with the least SOD.
//!
//! The account followed, in Jiang, Bunke and Csirik's review (2004), leaves these choices open:
//! - How a prefix is compared with whole inputs. Here each input counts at its best-matching prefix:
//!   the minimum of the last row of their distance table. The next symbol is the one that gives the
//!   least weighted sum of those minima.
//! - Of equally good symbols, the first in sorted order wins; of equally good prefixes, the variant
//!   keeps the shortest.
//! - The variant runs past the longest input while the SOD still falls. Neither goes past twice
//!   that length.
//!
//! The published algorithm computes a new row for every symbol of the alphabet. But a new row's
//! minimum comes from the few cells near the old minimum, so here those cells vote, and only the
//! winner's row is computed. And no longer prefix has a SOD below the sum of the minima, so the
//! variant ends once that reaches its best. It also ends once the differences in length alone cost
//! more than its best, since from there they only grow. The results are the same.
//!
//! For n strings of length m it takes O(nm²) time, with one string in each vector lane, and O(nm)
//! memory.

mod ballot;
mod prices;
mod rows;
#[cfg(test)]
mod tests;

use edit_core::Numbered;

use self::ballot::Ballot;
use self::prices::Prices;
use self::rows::{Cell, Rows};
use crate::grain::TOLERANCE;
use crate::problem::{Found, Problem};
use crate::{Error, memory};

/// The most cells: the length of the longest string times the total length.
const MOST_CELLS: f64 = 1e12;

/// When the string stops growing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    FirstRise,
    BestPrefix,
}

/// The greedy median and its SOD.
pub(crate) fn median(problem: &Problem<'_, Numbered<'_>>, ending: Ending) -> Found<u32> {
    let longest = problem.longest();
    let cells = longest as f64 * problem.size() as f64;
    if cells > MOST_CELLS {
        return Err(Error::Limit(format!(
            "the greedy median needs {cells:.1e} cells (the longest length times the total \
             length), and the limit is {MOST_CELLS:.0e}"
        )));
    }
    let prices = Prices::new(problem.space);
    let string = if u16::holds(&prices, longest) {
        grow::<u16>(problem, &prices, longest, ending)?
    } else if u32::holds(&prices, longest) {
        grow::<u32>(problem, &prices, longest, ending)?
    } else {
        grow::<f64>(problem, &prices, longest, ending)?
    };
    let sod = problem.sod(&string)?;
    Ok((string, sod))
}

fn grow<C: Cell>(
    problem: &Problem<'_, Numbered<'_>>,
    prices: &Prices<'_>,
    longest: usize,
    ending: Ending,
) -> Result<Vec<u32>, Error> {
    let bytes = Rows::<C>::bytes(problem, prices);
    let _memory = memory::reserve("the greedy median", bytes, problem.run)?;
    let mut rows = Rows::<C>::new(&problem.strings, prices, problem.run);
    let mut ballot = Ballot::new(prices);
    let [cheapest_insert, cheapest_delete] = [&prices.insertions, &prices.deletions]
        .map(|costs| costs.iter().copied().reduce(f64::min).unwrap_or(0.0));
    let mut string = Vec::new();
    let (mut kept, mut kept_sod) = (0, f64::INFINITY);
    loop {
        let (mut sod, mut floor, mut by_length) = (0.0, 0.0, 0.0);
        for row in rows.summaries() {
            let weight = problem.weights[row.string];
            sod += weight * row.last;
            floor += weight * row.least;
            let length = problem.strings[row.string].len();
            let surplus = string.len().saturating_sub(length);
            let lack = length.saturating_sub(string.len());
            by_length +=
                weight * (surplus as f64 * cheapest_delete + lack as f64 * cheapest_insert);
            ballot.cast(weight, &row.near);
        }
        let keep = sod < kept_sod || (ending == Ending::FirstRise && sod == kept_sod);
        if keep {
            (kept, kept_sod) = (string.len(), sod);
        }
        let go_on = match ending {
            Ending::FirstRise => keep,
            Ending::BestPrefix => {
                let hopeless = floor >= kept_sod || by_length > kept_sod * (1.0 + TOLERANCE);
                !hopeless && (keep || string.len() < longest)
            }
        };
        if !go_on || string.len() == 2 * longest {
            string.truncate(kept);
            return Ok(string);
        }
        let symbol = ballot.winner();
        string.push(symbol);
        rows.append(symbol)?;
    }
}
