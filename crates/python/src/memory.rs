//! Asking for memory before taking it: where an allocation fails, Rust aborts and PyO3 panics.

use pyo3::prelude::*;

use crate::error::LimitError;

/// Raises `LimitError` unless the system would give `bytes` more for `what`.
#[pyfunction]
#[inline]
pub fn make_room(bytes: usize, what: &str) -> PyResult<()> {
    match seq_batch::fits_in_memory(bytes) {
        true => Ok(()),
        false => Err(LimitError::new_err(format!(
            "there is not enough memory for {what}"
        ))),
    }
}

/// The memory of lists whose final size is not known.
#[derive(Default)]
pub struct Tally {
    taken: usize,
    /// How much may be taken before the system is asked again.
    granted: usize,
}

impl Tally {
    /// Counts `bytes` that are about to be taken for `what`. Lists grow by doubling, so there must
    /// be room for twice what is held.
    #[inline]
    pub fn take(&mut self, bytes: usize, what: &str) -> PyResult<()> {
        self.taken += bytes;
        if self.taken > self.granted {
            self.granted = (self.taken + self.taken / 2).max(1 << 22);
            make_room(2 * self.taken, what)?;
        }
        Ok(())
    }
}
