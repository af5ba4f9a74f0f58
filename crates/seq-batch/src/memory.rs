//! Asking for memory ahead of the work, since a failed allocation aborts the process.

use std::cell::Cell;
use std::hint::black_box;
use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::{Cancelled, Run};

/// Any process has this much, so smaller jobs never ask.
const ALWAYS_FITS: usize = 16 << 20;
/// The most that is asked for on top, since threads yet to start take stacks and allocator arenas.
const HEADROOM: usize = 192 << 20;
/// Less than this for each thread is not worth counting.
const UNCOUNTED: usize = 1 << 20;
const RETRY: Duration = Duration::from_millis(5);

thread_local! {
    /// How many [`Awaited`] this thread holds.
    static AWAITED: Cell<usize> = const { Cell::new(0) };
}

/// Whether the system would now grant this process `bytes` more, with room to spare for threads.
/// Nothing is touched or kept.
///
/// ```
/// assert!(seq_batch::fits_in_memory(1000));
/// assert!(!seq_batch::fits_in_memory(usize::MAX));
/// ```
pub fn fits_in_memory(bytes: usize) -> bool {
    let asked = bytes.saturating_add(bytes.saturating_mul(2).min(HEADROOM));
    // The compiler may drop an allocation that is never used.
    bytes <= ALWAYS_FITS || black_box(&mut Vec::<u8>::new()).try_reserve(asked).is_ok()
}

/// How many of `threads` the process's address space has room for, and at least 1. A thread that
/// gets no allocator arena takes a page for every allocation, and soon runs out.
#[cfg(feature = "rayon")]
pub(crate) fn threads_with_room(threads: usize) -> usize {
    /// Twice what a stack and an arena take while the arena is set up.
    const EACH: usize = 264 << 20;
    let room = (0..threads).map_while(|_| {
        let mut room = Vec::<u8>::new();
        room.try_reserve(EACH).ok().map(|()| room)
    });
    black_box(Vec::from_iter(room)).len().max(1)
}

/// Memory that other threads' reservations leave free, until this is dropped.
#[derive(Debug)]
#[must_use]
pub struct Reservation(Option<(usize, Awaited)>);

impl Run<'_> {
    /// Reserves `bytes` for one of several jobs that may run side by side. If they fit only once
    /// other threads' reservations have ended, this waits for that. `None` means that they do not
    /// fit at all.
    ///
    /// Work that the holder hands to [`map`](Self::map) never waits.
    ///
    /// ```
    /// let run = seq_batch::Run::new();
    /// assert!(run.reserve(20 << 20)?.is_some());
    /// assert!(run.reserve(usize::MAX)?.is_none());
    /// # Ok::<(), seq_batch::Cancelled>(())
    /// ```
    #[inline]
    pub fn reserve(self, bytes: usize) -> Result<Option<Reservation>, Cancelled> {
        if bytes < UNCOUNTED {
            return Ok(Some(Reservation(None)));
        }
        self.reserve_if(bytes, fits_in_memory)
    }

    fn reserve_if(
        self,
        bytes: usize,
        fits: fn(usize) -> bool,
    ) -> Result<Option<Reservation>, Cancelled> {
        loop {
            let mut reserved = reserved();
            let others = if !Awaited::is_marked() {
                reserved.bytes
            } else {
                0
            };
            if fits(bytes.saturating_add(others)) {
                reserved.bytes += bytes;
                return Ok(Some(Reservation(Some((bytes, Awaited::new())))));
            }
            if others == 0 {
                return Ok(None);
            }
            drop(reserved);
            self.check()?;
            // The holders may have queued work for this thread's pool.
            #[cfg(feature = "rayon")]
            rayon::yield_now();
            std::thread::sleep(RETRY);
        }
    }
}

impl Drop for Reservation {
    #[inline]
    fn drop(&mut self) {
        if let Some((bytes, _)) = self.0 {
            let mut reserved = reserved();
            reserved.bytes = reserved.bytes.saturating_sub(bytes);
        }
    }
}

/// Marks a thread that the holder of a reservation may be waiting for, so it must not wait itself.
#[derive(Debug)]
pub(crate) struct Awaited(PhantomData<*const ()>);

impl Awaited {
    pub(crate) fn new() -> Self {
        AWAITED.set(AWAITED.get() + 1);
        Self(PhantomData)
    }

    pub(crate) fn is_marked() -> bool {
        AWAITED.get() > 0
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        AWAITED.set(AWAITED.get() - 1);
    }
}

struct Reserved {
    process: u32,
    bytes: usize,
}

/// The sum of this process's reservations. A forked child starts from 0.
fn reserved() -> MutexGuard<'static, Reserved> {
    static RESERVED: Mutex<Reserved> = Mutex::new(Reserved {
        process: 0,
        bytes: 0,
    });
    let mut reserved = RESERVED.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if reserved.process != process {
        *reserved = Reserved { process, bytes: 0 };
    }
    reserved
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[test]
    fn jobs_that_fit_only_alone_take_turns() {
        let fits = |bytes| bytes <= 100;
        let (run, running) = (Run::new(), AtomicUsize::new(0));
        let job = |threads| {
            let held = run.reserve_if(60, fits)?.expect("it fits alone");
            let others = running.fetch_add(1, SeqCst);
            // Nested work does not wait for the reservation that it is part of.
            let nested = |_| run.reserve_if(60, fits).map(|again| again.is_some());
            assert_eq!(run.threads(threads).map(0..4, nested)?, [true; 4]);
            std::thread::sleep(RETRY);
            running.fetch_sub(1, SeqCst);
            drop(held);
            Ok::<_, Cancelled>(others)
        };
        std::thread::scope(|scope| {
            let outside_the_pool = scope.spawn(|| job(0));
            assert_eq!(run.map([1; 4], job), Ok(vec![0; 4]));
            assert_eq!(outside_the_pool.join().unwrap(), Ok(0));
        });
        assert!(run.reserve_if(101, fits).unwrap().is_none());
    }
}
