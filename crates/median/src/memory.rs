//! Refusing a method's work where memory cannot hold it.

use seq_batch::{Reservation, Run, fits_in_memory};

use crate::Error;

/// Fails unless `work` can have `bytes` more.
pub(crate) fn check(work: &str, bytes: usize) -> Result<(), Error> {
    if fits_in_memory(bytes) {
        Ok(())
    } else {
        Err(refusal(work, bytes))
    }
}

/// The same, and other groups leave them free until the reservation is dropped.
pub(crate) fn reserve(work: &str, bytes: usize, run: Run<'_>) -> Result<Reservation, Error> {
    run.reserve(bytes)?.ok_or_else(|| refusal(work, bytes))
}

fn refusal(work: &str, bytes: usize) -> Error {
    Error::Limit(format!(
        "{work} would pass the memory limit, at {} MiB more; give fewer or shorter strings",
        bytes >> 20
    ))
}
