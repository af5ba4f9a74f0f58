//! What the search refuses: strings and lengths past a limit, and work that memory cannot hold.

use edit_core::Space;
use seq_batch::{Reservation, fits_in_memory};

use super::Searchable;
use super::sweep::{BLOCK_BYTES, LANES, MOST_SHARES};
use crate::Error;
use crate::problem::Problem;

/// The longest string that the search takes.
const MOST_SYMBOLS: usize = 1_000_000;
/// The longest length that can be asked for, unless the strings are more than half as long.
const MOST_FIXED_LENGTH: usize = 10_000;

pub(super) fn check_limits<P: Space>(
    problem: &Problem<'_, P>,
    length: Option<usize>,
) -> Result<(), Error> {
    let longest = problem.longest();
    if longest > MOST_SYMBOLS {
        return Err(Error::Limit(format!(
            "a string has {longest} symbols; the search takes at most {MOST_SYMBOLS}"
        )));
    }
    let most = MOST_FIXED_LENGTH.max(2 * longest);
    match length {
        Some(length) if length > most => Err(Error::Limit(format!(
            "the length {length} is past the limit of {most}; the longest string has {longest} symbols"
        ))),
        _ => Ok(()),
    }
}

pub(super) fn check_memory(bytes: usize) -> Result<(), Error> {
    if fits_in_memory(bytes) {
        Ok(())
    } else {
        Err(Error::no_memory("the search", bytes))
    }
}

pub(super) fn reserve<P: Searchable>(problem: &Problem<'_, P>) -> Result<Reservation, Error> {
    let bytes = search_bytes(problem);
    let reservation = problem.run.reserve(bytes)?;
    reservation.ok_or_else(|| Error::no_memory("the search", bytes))
}

/// The memory of a scorer and its tables.
pub(super) fn search_bytes<P: Searchable>(problem: &Problem<'_, P>) -> usize {
    let cells = problem.longest().saturating_pow(2);
    let tables = cells.saturating_mul(P::bytes_per_cell(problem));
    P::scorer_bytes(problem) + shares(problem) * tables.min(BLOCK_BYTES)
}

fn shares<P: Space>(problem: &Problem<'_, P>) -> usize {
    problem.strings.len().div_ceil(LANES).min(MOST_SHARES)
}

/// The memory of a scorer that takes so many bytes for `each_string` and `each_symbol` in its packs,
/// and, in each thread's share, `each_position` for each position of the candidate.
pub(super) fn bytes_for<P: Space>(
    problem: &Problem<'_, P>,
    each_string: usize,
    each_symbol: usize,
    each_position: usize,
) -> usize {
    let longest = problem.longest();
    let packs = (problem.size() + LANES * longest) * each_symbol;
    packs + problem.strings.len() * each_string + shares(problem) * longest * each_position
}

/// The memory of the scorer that keeps each string's offer at each slot.
pub(super) fn proposal_bytes<P: Space>(problem: &Problem<'_, P>) -> usize {
    bytes_for(problem, 256, 72, 256)
}
