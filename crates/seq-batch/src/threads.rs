//! Sharing a queue of tasks among rayon's threads.

use std::num::NonZero;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Run;
use crate::memory::{Awaited, threads_with_room};

const POLL: Duration = Duration::from_millis(20);
/// A thread takes several items at once only while it has this many such shares left.
const SHARES_A_THREAD: usize = 128;
const MOST_AT_ONCE: usize = 32;

/// The threads that a request comes to, where 0 asks for all.
pub(crate) fn count(requested: usize) -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    let most = if rayon::current_thread_index().is_some() {
        rayon::current_num_threads()
    } else {
        *CORES.get_or_init(|| {
            threads_with_room(std::thread::available_parallelism().map_or(1, NonZero::get))
        })
    };
    if requested == 0 {
        most
    } else {
        requested.min(most)
    }
}

pub(crate) fn map<T, W, R: Send, E: Send>(
    run: Run<'_>,
    items: impl Iterator<Item = T> + Send,
    scratch: impl Fn() -> W + Sync,
    task: impl Fn(&mut W, T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let queue = Mutex::new(Some(items.fuse().enumerate()));
    let finished = Mutex::new(Vec::new());
    let shares = SHARES_A_THREAD * run.thread_count();
    // Of very many items, each may be less work than taking the lock.
    let take = |taken: &mut Vec<_>| {
        if let Some(items) = &mut *lock(&queue) {
            let count = (items.size_hint().0 / shares).clamp(1, MOST_AT_ONCE);
            taken.extend(items.take(count));
        }
        !taken.is_empty()
    };
    broadcast(run, &|| {
        let (mut own_scratch, mut taken, mut results) = (None, Vec::new(), Vec::new());
        while take(&mut taken) {
            for (index, item) in taken.drain(..) {
                let result = task(own_scratch.get_or_insert_with(&scratch), item);
                let failed = result.is_err();
                results.push((index, result));
                if failed {
                    *lock(&queue) = None;
                    break;
                }
            }
        }
        lock(&finished).append(&mut results);
    });
    let mut results = std::mem::take(&mut *lock(&finished));
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs `worker` once for each of the run's threads.
fn broadcast(run: Run<'_>, worker: &(dyn Fn() + Sync)) {
    let threads = run.thread_count();
    // A caller that others may be waiting for passes that on to the threads that it waits for.
    let is_awaited = Awaited::is_marked();
    let worker = &|| {
        let _awaited = is_awaited.then(Awaited::new);
        worker();
    };
    if rayon::current_thread_index().is_some() {
        let _waiting = rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| worker()));
            worker();
            // Until the scope ends, this thread may take up any other task.
            Awaited::new()
        });
        return;
    }
    let Some(pool) = pool(threads) else {
        return worker();
    };
    pool.in_place_scope(|scope| {
        let (alive, ended) = mpsc::channel::<()>();
        for alive in vec![alive; threads] {
            scope.spawn(move |_| {
                worker();
                drop(alive);
            });
        }
        // Some observers, such as Python's signal handlers, work on the calling thread alone.
        // The workers act on the answer.
        while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            let _ = run.check();
        }
    });
}

/// A pool of this size, or `None` if the system will not start threads.
///
/// Pools are kept by process id because a forked child has none of its parent's threads, which
/// also rules out rayon's global pool.
fn pool(threads: usize) -> Option<Arc<ThreadPool>> {
    type Key = (u32, usize);
    static POOLS: Mutex<Vec<(Key, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let key = (std::process::id(), threads);
    if let Some((_, pool)) = lock(&POOLS).iter().find(|(known, _)| *known == key) {
        return Some(Arc::clone(pool));
    }
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(threads).build().ok()?);
    lock(&POOLS).push((key, Arc::clone(&pool)));
    Some(pool)
}

/// A task's panic is rethrown by its scope, so a poisoned lock needs no second report.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
