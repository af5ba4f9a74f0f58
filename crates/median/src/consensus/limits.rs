//! What consensus refuses: strings past a limit, and work that memory cannot hold.

use edit_core::Run;
use seq_batch::{Reservation, fits_in_memory};

use super::band::LANES;
use super::batch::TABLE_BYTES;
use super::tables::Tables;
use crate::Error;

/// The longest string, and the greatest length that may be asked for.
pub const MAX_LENGTH: usize = 200_000;

/// Beside the tables, about what solving or learning takes for each symbol of a source.
const BYTES_PER_POSITION: usize = 2_000;
/// What a distinct string takes with its script: for itself, and for each symbol.
const BYTES_PER_READ: usize = 200;
const BYTES_PER_READ_SYMBOL: usize = 24;

pub(super) fn check_length(length: usize) -> Result<(), Error> {
    if length <= MAX_LENGTH {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "a consensus takes strings of up to {MAX_LENGTH} symbols, not {length}; cut them into windows"
    )))
}

/// Reserves what it takes to solve for a source of this `length` from so many `reads`, and to align
/// `symbols` of theirs.
pub(super) fn reserve(
    run: Run<'_>,
    reads: usize,
    length: usize,
    symbols: usize,
) -> Result<Reservation, Error> {
    let batch = length * Tables::BYTES_PER_SYMBOL;
    let tables = (reads.div_ceil(LANES).saturating_mul(batch)).min(TABLE_BYTES.max(batch));
    let solving = tables + tables / 4 + length * BYTES_PER_POSITION;
    let bytes = solving + aligned_bytes(reads, symbols);
    reserve_for(run, bytes, || {
        format!("{reads} strings of {length} symbols")
    })
}

/// About what so many `reads`, with so many `symbols`, take once they are aligned.
pub(super) fn aligned_bytes(reads: usize, symbols: usize) -> usize {
    reads * BYTES_PER_READ + symbols * BYTES_PER_READ_SYMBOL
}

/// Fails if `bytes` that many groups share would not fit; `work` says what for.
pub(super) fn check_memory(bytes: usize, work: impl FnOnce() -> String) -> Result<(), Error> {
    if fits_in_memory(bytes) {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "{} would pass the memory limit, at {} MiB",
        work(),
        bytes >> 20
    )))
}

/// Reserves `bytes` for the consensus of what `input` describes.
pub(super) fn reserve_for(
    run: Run<'_>,
    bytes: usize,
    input: impl FnOnce() -> String,
) -> Result<Reservation, Error> {
    run.reserve(bytes)?.ok_or_else(|| {
        Error::Limit(format!(
            "a consensus of {} would pass the memory limit, at {} MiB; give fewer, or cut them into windows",
            input(),
            bytes >> 20
        ))
    })
}
