//! The choice of a kernel for a matrix whose strings are not worth packing.

use rustc_hash::FxHashSet;

use super::short::LONGEST;
use super::spelling::{bytes, stored_bytes};
use super::{Priced, Tariff, few, pairs, sieve};
use crate::limits::size;
use crate::{Cell, Error, Run, Sequence, Symbol};

/// Reading this many targets, over all passes, takes as long as preparing to pack any.
const FEW_READS: usize = 200;

/// Writes the distance from each source to each target, unless packing them is the quicker way.
/// Returns whether it did.
pub(crate) fn rectangle<A, B, D>(
    tariff: Tariff,
    sources: &[A],
    targets: &[B],
    cutoff: f64,
    out: &mut [D],
    run: Run<'_>,
) -> Result<bool, Error>
where
    A: Sequence<Symbol: Symbol>,
    B: Sequence<Symbol = A::Symbol>,
    D: Cell,
{
    let (priced, sides) = (Priced(tariff, cutoff), (sources, targets));
    let has_cutoff = tariff.edits_within(cutoff) <= sieve::MOST_EDITS;
    let is_large = sources.len() > 32 && out.len() > 4 * FEW_READS;
    if out.is_empty() || (is_large && !has_cutoff) {
        return Ok(false);
    }
    let lengths = sources.iter().map(A::length);
    let (longest, total) = lengths.fold((0, 0), |(most, sum), one| (one.max(most), sum + one));
    let (length, longest_target) = (total / sources.len(), targets.iter().map(size).max());
    let passes = sources.len().div_ceil(few::sources_a_pass(longest));
    let bytes = sources.iter().map(size).sum::<usize>() / sources.len();
    // Packing sorts the targets, which pays on long ones unless their letters need hashing.
    let most_passes = match (longest, bytes > length + length / 2) {
        (..=64, _) | (_, true) => 2,
        (..=128, false) => 1,
        _ => 0,
    };
    let are_few = !is_large
        && longest <= few::ROWS
        && longest_target <= Some(few::COLUMNS)
        && (passes <= most_passes || (longest <= 64 && passes * targets.len() <= FEW_READS))
        && (total <= few::SYMBOLS || (are_stored(sources) && are_stored(targets)));
    if has_cutoff && out.len() * length > 1 << 10 {
        // Roughly the nanoseconds for a target, and for a pair.
        let letter_ns = if bytes > length { 1.1 } else { 0.35 } + 0.3 * (longest / 128) as f64;
        let reading = match are_few {
            true => passes as f64 * (2.0 + letter_ns * length as f64),
            // Masks take a bit for each position and distinct symbol.
            false if length > 512 && sources.len() > 8 && are_costly_to_pack(targets) => {
                length as f64 * (6.0 + length as f64 / 64.0)
            }
            // A letter takes about 1 ns in memory that has been used, and 5 ns in fresh pages.
            false => 30.0 + 2.25 * length as f64 + 2.5 * (bytes - length) as f64,
        };
        let sweeping = 0.002 * (length * longest.next_power_of_two().min(128)) as f64;
        let otherwise = reading / sources.len() as f64 + sweeping;
        let pair_ns = pairs::pair_ns(priced.count(), sides, length, otherwise, run)?;
        if pair_ns < otherwise {
            return pairs::rectangle(priced, sides, pair_ns, out, run).map(|()| true);
        }
    }
    if are_few {
        few::rectangle(priced, sides, out, run)?;
    } else if (out.len() <= 16 && longest_target.max(Some(longest)) <= Some(LONGEST))
        || (sources.len() == 1 && are_costly_to_pack(targets))
    {
        pairs::rectangle(priced, sides, 5.0 * length as f64, out, run)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn are_stored<S: Sequence>(strings: &[S]) -> bool {
    strings.iter().all(|string| stored_bytes(string).is_some())
}

/// Whether the masks of these strings would take longer to clear than to use a few times, as they
/// do for long strings over a large alphabet. It judges by the first of them.
pub(crate) fn are_costly_to_pack<S: Sequence<Symbol: Symbol>>(strings: &[S]) -> bool {
    const SAMPLE: usize = 512;
    let (mut seen, mut read) = (FxHashSet::default(), 0);
    for string in strings.iter().take(SAMPLE / 32) {
        if read < SAMPLE && bytes(string).is_none() && !string.as_text().is_some_and(str::is_ascii)
        {
            string.for_each_symbol(|symbol| {
                if read < SAMPLE {
                    seen.insert(symbol.clone());
                    read += 1;
                }
            });
        }
    }
    read == SAMPLE && seen.len() > SAMPLE / 3
}
