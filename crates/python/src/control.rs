//! Running a library call without the GIL, while Ctrl-C and progress still work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::Instant;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use seq_batch::{Observer, Run, SimdLevel};

use crate::error::{Failure, raise};

/// Taking the GIL can mean a wait of several milliseconds, so it is done rarely.
const POLL_MILLISECONDS: u64 = 100;

/// A kernel may ask after each row, which takes no longer than reading the clock. So when it asks
/// twice in a millisecond, this many more questions are answered without a look.
const SKIPS: u64 = 7;

static SIMD: OnceLock<SimdLevel> = OnceLock::new();

/// Reads `STRINGWISE_SIMD`, once, on import.
pub fn choose_simd_level() -> PyResult<SimdLevel> {
    let level = match std::env::var("STRINGWISE_SIMD") {
        Ok(name) if !name.is_empty() => name
            .parse()
            .map_err(|error| PyValueError::new_err(format!("STRINGWISE_SIMD: {error}")))?,
        _ => SimdLevel::default(),
    };
    Ok(*SIMD.get_or_init(|| level))
}

/// A run that nothing watches, for work too short to interrupt.
#[inline]
pub fn unwatched() -> Run<'static> {
    Run::new().simd(SIMD.get().copied().unwrap_or_default())
}

/// The `threads` and `progress` arguments, as `_arguments.control` packs them.
#[derive(Default, FromPyObject)]
pub struct Control(usize, Option<Py<PyAny>>);

impl Control {
    /// As [`attempt`](Self::attempt), but keeping the GIL if the call `is_brief` and reports to none.
    #[inline]
    pub fn attempt_briefly<T: Send, E: Send>(
        &self,
        is_brief: bool,
        py: Python<'_>,
        call: impl FnOnce(Run<'_>) -> Result<T, E> + Send,
    ) -> PyResult<Result<T, E>> {
        if is_brief && self.1.is_none() {
            return guard(|| call(unwatched().threads(1)));
        }
        self.attempt(py, call)
    }

    /// Makes `call` with the GIL released.
    pub fn run<T: Send, E: Failure>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(Run<'_>) -> Result<T, E> + Send,
    ) -> PyResult<T> {
        self.attempt(py, call)?.map_err(raise)
    }

    /// As [`run`](Self::run), leaving the library's own error for the caller to word.
    pub fn attempt<T: Send, E: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(Run<'_>) -> Result<T, E> + Send,
    ) -> PyResult<Result<T, E>> {
        let Self(threads, progress) = self;
        let watch = Watch {
            progress: progress.as_ref(),
            caller: thread::current().id(),
            start: Instant::now(),
            last_look: 0.into(),
            skips: 0.into(),
            next_poll: POLL_MILLISECONDS.into(),
            done: 0.into(),
            total: 0.into(),
            raised: OnceLock::new(),
        };
        let run = unwatched().threads(*threads).observer(&watch);
        let outcome = py.detach(|| guard(|| call(run)));
        if let Some(error) = watch.raised.get() {
            return Err(error.clone_ref(py));
        }
        if let Ok(Ok(_)) = outcome {
            watch.report(py)?;
        }
        outcome
    }
}

/// Turns a panic, which would be a bug of ours, into an exception that `except Exception` catches.
#[inline]
pub fn guard<T>(call: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let message = owned.or_else(|| panic.downcast_ref::<&str>().copied());
        let message = message.unwrap_or("no message");
        PyRuntimeError::new_err(format!("this is a bug in stringwise: {message}"))
    })
}

struct Watch<'a> {
    progress: Option<&'a Py<PyAny>>,
    caller: ThreadId,
    start: Instant,
    last_look: AtomicU64,
    skips: AtomicU64,
    next_poll: AtomicU64,
    done: AtomicU64,
    total: AtomicU64,
    /// What a signal handler or the progress callback raised.
    raised: OnceLock<PyErr>,
}

impl Watch<'_> {
    fn report(&self, py: Python<'_>) -> PyResult<()> {
        if let Some(progress) = self.progress {
            let (done, total) = (self.done.load(Relaxed), self.total.load(Relaxed));
            progress.call1(py, (done, total))?;
        }
        Ok(())
    }

    fn poll_if_due(&self) {
        let now = self.milliseconds();
        if now == self.last_look.load(Relaxed) {
            self.skips.store(SKIPS, Relaxed);
        }
        self.last_look.store(now, Relaxed);
        if now >= self.next_poll.load(Relaxed) {
            let poll = |py: Python<'_>| py.check_signals().and_then(|()| self.report(py));
            if let Some(Err(error)) = Python::try_attach(poll) {
                let _ = self.raised.set(error);
            }
            let next = self.milliseconds() + POLL_MILLISECONDS;
            self.next_poll.store(next, Relaxed);
        }
    }

    fn milliseconds(&self) -> u64 {
        self.start.elapsed().as_millis() as u64
    }
}

impl Observer for Watch<'_> {
    fn add_work(&self, units: u64) {
        self.total.fetch_add(units, Relaxed);
    }

    fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    fn cancelled(&self) -> bool {
        thread_local!(static THIS_THREAD: ThreadId = thread::current().id());
        // Python runs signal handlers on its main thread alone, and callbacks expect the caller's.
        if self.raised.get().is_none() && THIS_THREAD.with(|id| *id == self.caller) {
            match self.skips.load(Relaxed) {
                0 => self.poll_if_due(),
                skips => self.skips.store(skips - 1, Relaxed),
            }
        }
        self.raised.get().is_some()
    }
}
