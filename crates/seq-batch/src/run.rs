//! How a call runs: threads, instruction set, progress and cancelling.

use std::fmt;

use crate::SimdLevel;

/// Work below this many nanoseconds ends before sleeping threads would have woken.
const WORTH_THREADS_NS: f64 = 200_000.0;

/// Follows a long call and may stop it. Any of the call's threads may call any method.
pub trait Observer: Sync {
    /// The call found `units` more work to do. A unit is whatever suits the call.
    fn add_work(&self, _units: u64) {}

    /// The call finished `units` of its work.
    fn advance(&self, _units: u64) {}

    /// Whether to stop. This is asked often, so it should be cheap. The calling thread keeps
    /// asking while it waits for others. Once true it must stay true.
    fn cancelled(&self) -> bool {
        false
    }
}

/// The [`Observer`] stopped the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// How a call runs. Threads never change a result.
///
/// The default uses every core (inside a rayon pool, that pool) and the best instruction set.
///
/// ```
/// use seq_batch::{Cancelled, Run};
///
/// let squares = Run::new().threads(2).map(0..4, |n| Ok::<_, Cancelled>(n * n))?;
/// assert_eq!(squares, [0, 1, 4, 9]);
/// # Ok::<(), Cancelled>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Run<'a> {
    threads: usize,
    simd: SimdLevel,
    observer: Option<&'a dyn Observer>,
    quiet: bool,
}

impl<'a> Run<'a> {
    /// The default run.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses at most this many threads, and never more than there are cores or than a cap on memory
    /// has room for; 0 means every core.
    #[must_use]
    #[inline]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Forces an instruction set.
    #[must_use]
    #[inline]
    pub fn simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    /// Reports to `observer`.
    #[must_use]
    #[inline]
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        let observer = Some(observer);
        Self { observer, ..self }
    }

    /// For a step inside a call that counts its own progress: still cancellable, but silent.
    #[must_use]
    #[inline]
    pub fn quiet(self) -> Self {
        let quiet = true;
        Self { quiet, ..self }
    }

    /// Stays on this thread if work of about `nanoseconds` is too little to share.
    #[must_use]
    #[inline]
    pub fn for_work(self, nanoseconds: f64) -> Self {
        if nanoseconds < WORTH_THREADS_NS {
            self.threads(1)
        } else {
            self
        }
    }

    /// The instruction set to use.
    #[inline]
    pub fn simd_level(self) -> SimdLevel {
        self.simd
    }

    /// How many threads [`map`](Self::map) would use.
    pub fn thread_count(self) -> usize {
        #[cfg(feature = "rayon")]
        if self.threads != 1 {
            return crate::threads::count(self.threads);
        }
        1
    }

    /// Announces work to the observer.
    #[inline]
    pub fn add_work(self, units: u64) {
        if let Some(observer) = self.observer.filter(|_| !self.quiet) {
            observer.add_work(units);
        }
    }

    /// Reports finished work, and fails if the call should stop.
    #[inline]
    pub fn advance(self, units: u64) -> Result<(), Cancelled> {
        if let Some(observer) = self.observer.filter(|_| !self.quiet) {
            observer.advance(units);
        }
        self.check()
    }

    /// Fails if the call should stop. Long loops call this every few milliseconds.
    #[inline]
    pub fn check(self) -> Result<(), Cancelled> {
        match self.observer {
            Some(observer) if observer.cancelled() => Err(Cancelled),
            _ => Ok(()),
        }
    }

    /// Runs `task` on every item, across threads, and returns the results in order.
    ///
    /// Items start in order, each on the next free thread, so put the largest first. Calls may
    /// nest: idle threads then help with the inner work. Of several errors, the earliest item's
    /// is returned.
    pub fn map<I, R, E>(
        self,
        items: I,
        task: impl Fn(I::Item) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E>
    where
        I: IntoIterator<IntoIter: Send>,
        R: Send,
        E: From<Cancelled> + Send,
    {
        self.map_with(items, || (), |(), item| task(item))
    }

    /// As [`map`](Self::map), with scratch space that each thread makes once and reuses.
    pub fn map_with<I, W, R, E>(
        self,
        items: I,
        scratch: impl Fn() -> W + Sync,
        task: impl Fn(&mut W, I::Item) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E>
    where
        I: IntoIterator<IntoIter: Send>,
        R: Send,
        E: From<Cancelled> + Send,
    {
        let items = items.into_iter();
        let checked = |scratch: &mut W, item| {
            self.check()?;
            task(scratch, item)
        };
        #[cfg(feature = "rayon")]
        if items.size_hint().1.is_none_or(|most| most > 1) && self.thread_count() > 1 {
            return crate::threads::map(self, items, scratch, checked);
        }
        let mut scratch = scratch();
        items.map(|item| checked(&mut scratch, item)).collect()
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Run")
            .field("threads", &self.threads)
            .field("simd", &self.simd)
            .finish_non_exhaustive()
    }
}
