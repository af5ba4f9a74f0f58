//! The limits on time and memory, and the errors that name them.

use seq_batch::{Cancelled, Reservation, Run, Sequence, fits_in_memory};

use crate::Algorithm;
use crate::error::{Error, Result};
use crate::task::Task;

/// The greatest subsequence length.
pub const MAX_LENGTH: usize = 1_000;

const GIB: f64 = (1u64 << 30) as f64;
/// The most that a result held in memory may take.
const RESULT_BYTES: f64 = 16.0 * GIB;
/// The most that one algorithm's tables may take.
pub(crate) const WORKING_BYTES: f64 = 2.0 * GIB;
/// The most that the features of one side of a matrix may take, to be kept from block to block.
pub(crate) const KEPT_BYTES: f64 = GIB;
/// The most steps for one pair, in the algorithms whose time can explode.
pub(crate) const PAIR_STEPS: f64 = 1e10;
/// The most steps for a whole matrix, in the same algorithms.
pub(crate) const MATRIX_STEPS: f64 = 2e11;

/// What to do when `algorithm` refuses.
fn advice(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::Auto | Algorithm::Dp => "use shorter strings or a shorter subsequence length",
        // A limit on gaps leaves `auto` no other choice.
        Algorithm::Trie => "use the algorithm auto, with no limit on gaps",
        _ => "use the algorithm auto",
    }
}

pub(crate) fn check_steps(algorithm: Algorithm, steps: f64, limit: f64) -> Result<()> {
    if steps <= limit {
        return Ok(());
    }
    let steps = steps.min(f64::MAX);
    Err(Error::Limit(format!(
        "{algorithm} would take about {steps:.1e} steps, over its limit of {limit:.0e}; {}",
        advice(algorithm)
    )))
}

/// Checks that `algorithm` can have tables of this size.
pub(crate) fn check_memory(algorithm: Algorithm, bytes: f64) -> Result<()> {
    match fits(bytes) {
        true => Ok(()),
        false => Err(beyond_memory(algorithm, bytes)),
    }
}

pub(crate) fn fits(bytes: f64) -> bool {
    bytes <= WORKING_BYTES && fits_in_memory(bytes as usize)
}

/// [`check_memory`] for one of several jobs on threads, which take turns if they must.
pub(crate) fn reserve(task: Task<'_>, algorithm: Algorithm, bytes: f64) -> Result<Reservation> {
    let reservation = match bytes <= WORKING_BYTES {
        true => task.run.reserve(bytes as usize)?,
        false => None,
    };
    reservation.ok_or_else(|| beyond_memory(algorithm, bytes))
}

/// The task's run, on no more threads than can have `each` bytes beside the `shared` ones.
pub(crate) fn threads_within<'a>(
    task: Task<'a>,
    algorithm: Algorithm,
    shared: f64,
    each: f64,
) -> Result<Run<'a>> {
    check_memory(algorithm, shared + each)?;
    let mut threads = task.run.thread_count();
    while threads > 1 && !fits_in_memory((shared + threads as f64 * each) as usize) {
        threads /= 2;
    }
    Ok(task.run.threads(threads))
}

pub(crate) fn beyond_memory(algorithm: Algorithm, bytes: f64) -> Error {
    too_large(algorithm.name(), bytes, WORKING_BYTES, advice(algorithm))
}

pub(crate) fn beyond_range(algorithm: Algorithm) -> Error {
    Error::Limit(format!(
        "the sums that {algorithm} keeps would pass the limit of 64-bit floats; {}",
        advice(algorithm)
    ))
}

/// Checks that a result of this many numbers can be held.
pub(crate) fn check_result(what: &str, numbers: f64, advice: &str) -> Result<()> {
    check_bytes(what, 8.0 * numbers, RESULT_BYTES, advice)
}

/// Checks that these strings can be numbered or copied, merged and sorted, and their norms kept.
pub(crate) fn check_strings<S: Sequence>(task: Task<'_>, strings: &[S]) -> Result<()> {
    let symbols: usize = strings.iter().map(S::length).sum();
    let bytes = 8 * symbols + (80 + 56 * task.outputs()) * strings.len();
    check_bytes(
        "the strings",
        bytes as f64,
        f64::INFINITY,
        "use fewer at a time",
    )
}

/// `bytes`, or a smaller amount if the system would not grant that twice over.
pub(crate) fn affordable(mut bytes: f64) -> f64 {
    while !fits_in_memory((2.0 * bytes) as usize) {
        bytes /= 2.0;
    }
    bytes
}

pub(crate) fn check_bytes(what: &str, bytes: f64, limit: f64, advice: &str) -> Result<()> {
    match bytes <= limit && fits_in_memory(bytes as usize) {
        true => Ok(()),
        false => Err(too_large(what, bytes, limit, advice)),
    }
}

fn too_large(what: &str, bytes: f64, limit: f64, advice: &str) -> Error {
    let over = match bytes > limit {
        true => format!("the limit of {} GiB; {advice}", limit / GIB),
        false => format!("the system's limit for this process; allow it more, or {advice}"),
    };
    let size = match bytes.min(f64::MAX) / GIB {
        size if size < 1e4 => format!("{size:.2}"),
        size => format!("{size:.1e}"),
    };
    Error::Limit(format!(
        "{what} would take {size} GiB of memory, over {over}"
    ))
}

/// Asks a run whether to stop about once a million steps, however small the pieces of work.
pub(crate) struct Pace<'a> {
    run: Run<'a>,
    steps: usize,
}

impl<'a> Pace<'a> {
    pub(crate) fn new(run: Run<'a>) -> Self {
        Self { run, steps: 0 }
    }

    #[inline(always)]
    pub(crate) fn step(&mut self, steps: usize) -> Result<(), Cancelled> {
        self.steps += steps;
        if self.steps < 1 << 20 {
            return Ok(());
        }
        self.steps = 0;
        self.run.check()
    }
}
