//! What the search refuses: strings and lengths past a limit, and work that memory cannot hold.

use edit_core::Space;
use seq_batch::Reservation;

use super::Searchable;
use super::sweep::{BLOCK_BYTES, LANES, MOST_SHARES};
use crate::problem::Problem;
use crate::{Error, memory};

const WORK: &str = "the search";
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
    memory::check(WORK, bytes)
}

pub(super) fn reserve<P: Searchable>(
    problem: &Problem<'_, P>,
    length: Option<usize>,
) -> Result<Reservation, Error> {
    memory::reserve(WORK, search_bytes(problem, length), problem.run)
}

/// The memory of a scorer and its tables.
pub(super) fn search_bytes<P: Searchable>(
    problem: &Problem<'_, P>,
    length: Option<usize>,
) -> usize {
    let length = length.unwrap_or(0);
    let cells = problem
        .longest()
        .saturating_mul(problem.longest().max(length));
    let tables = cells.saturating_mul(P::bytes_per_cell(problem));
    P::scorer_bytes(problem, length) + shares(problem) * tables.min(BLOCK_BYTES)
}

fn shares<P: Space>(problem: &Problem<'_, P>) -> usize {
    problem.strings.len().div_ceil(LANES).min(MOST_SHARES)
}

/// The memory of a scorer that takes so many bytes for `each_string` and `each_symbol` in its packs,
/// and, in each thread's share, `each_position` for each position of a candidate of at least `length`.
pub(super) fn bytes_for<P: Space>(
    problem: &Problem<'_, P>,
    length: usize,
    [each_string, each_symbol, each_position]: [usize; 3],
) -> usize {
    let longest = problem.longest();
    let packs = (problem.size() + LANES * longest) * each_symbol;
    let positions = shares(problem) * longest.max(length);
    packs + problem.strings.len() * each_string + positions * each_position
}

/// The same for a scorer that keeps what each string offers at each position, as one must for a large
/// alphabet. A string that is shorter than the candidate makes no fewer offers.
pub(super) fn offer_bytes<P: Space>(
    problem: &Problem<'_, P>,
    length: usize,
    [each_string, each_offer]: [usize; 2],
) -> usize {
    let lacking = |string: &&[P::Symbol]| length.saturating_sub(string.len());
    let offers: usize = problem.strings.iter().map(lacking).sum();
    bytes_for(problem, length, [each_string, each_offer, 256]) + offers * each_offer
}
