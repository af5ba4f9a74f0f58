//! Kernel algorithms against each other on random strings, without waiting for hopeless ones.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use benches::Generator;
use rand::RngExt;
use seq_batch::{Observer, Run};
use ssk::{Error, Kernel};

use crate::timer::Timer;

/// `count` seeded strings of `length` symbols, drawn evenly from `alphabet`.
pub fn strings(count: usize, length: usize, alphabet: usize) -> Vec<Vec<u32>> {
    let mut rng = Generator::new(1).rng;
    let mut symbol = || rng.random_range(0..alphabet as u32);
    (0..count)
        .map(|_| (0..length).map(|_| symbol()).collect())
        .collect()
}

/// Whether two kernel values agree, as the manual defines it for cosines.
pub fn agree(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 1e-12 * expected + 1e-250
}

struct Deadline(Instant);

impl Observer for Deadline {
    fn cancelled(&self) -> bool {
        Instant::now() > self.0
    }
}

/// The kernel of two strings, or the last entry of the first row of the matrix of more.
pub fn work(kernel: &Kernel, strings: &[Vec<u32>], run: Run<'_>) -> Result<f64, Error> {
    match strings {
        [s, t] => kernel.value(s, t, run),
        _ => Ok(kernel.gram(strings, run)?[[0, strings.len() - 1]]),
    }
}

/// The result of `call`, unless it is refused or needs over `patience` seconds.
pub fn patiently<T>(
    patience: f64,
    run: Run<'static>,
    call: impl FnOnce(Run<'_>) -> Result<T, Error>,
) -> Result<Option<T>> {
    // The first call also pays for fresh memory.
    let deadline = Deadline(Instant::now() + Duration::from_secs_f64(patience + 1e-3));
    match call(run.observer(&deadline)) {
        Err(Error::Limit(_) | Error::Cancelled) => Ok(None),
        found => Ok(Some(found?).filter(|_| !deadline.cancelled())),
    }
}

/// A timer for [`work`], once its answer is checked against `expected`, if that is known; or
/// `None` if the algorithm refuses the strings or needs over `patience` seconds.
pub fn entrant<'a>(
    kernel: Kernel,
    strings: &'a [Vec<u32>],
    expected: Option<f64>,
    patience: f64,
    run: Run<'static>,
) -> Result<Option<Timer<'a>>> {
    let Some(found) = patiently(patience, run, |run| work(&kernel, strings, run))? else {
        return Ok(None);
    };
    let is_right = expected.is_none_or(|expected| agree(found, expected));
    ensure!(
        is_right,
        "{} gave {found}, not {expected:?}",
        kernel.algorithm()
    );
    Ok(Some(Timer::new(move || work(&kernel, strings, run))))
}
