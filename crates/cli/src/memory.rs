//! Refusing input that would not fit in memory, before the system kills the process.

use std::sync::OnceLock;

use sysinfo::System;

/// What working on a string takes beyond its text: its own fields, the allocator's and a library's.
const PER_STRING: u64 = 144;
/// Any machine has this much, so smaller jobs never ask the system.
const ALWAYS_FITS: u64 = 16 << 20;
/// Each byte of text becomes a four-byte id, which the libraries copy once or twice.
const PER_TEXT_BYTE: u64 = 12;

/// Work that needs more memory than there is.
#[derive(Debug, thiserror::Error)]
#[error("{what} would pass the memory limit: {} MiB of the {} MiB available", needed >> 20, available() >> 20)]
pub struct TooLarge {
    what: &'static str,
    needed: u64,
}

/// Fails if `what`, which takes `needed` bytes, would not fit in memory.
#[inline]
pub fn check(what: &'static str, needed: u64) -> Result<(), TooLarge> {
    if needed > ALWAYS_FITS && needed > available() {
        return Err(TooLarge { what, needed });
    }
    Ok(())
}

/// About the bytes that working on so many `strings`, of so many bytes of `text`, takes.
pub(crate) fn for_strings(strings: usize, text: usize) -> u64 {
    strings as u64 * PER_STRING + text as u64 * PER_TEXT_BYTE
}

/// As much of `wanted` bytes as one buffer should take, to leave room for the work that fills it.
pub fn share(wanted: u64) -> u64 {
    if wanted <= ALWAYS_FITS {
        return wanted;
    }
    wanted.min(available() / 4)
}

/// Fits the command to `ulimit -v`, or fails if that is too small for any work to be sure of room.
/// Call it before any input is read or any thread is started, since it may start the command again.
///
/// glibc reserves 64 MiB of addresses for each thread's allocator arena. Under a tight cap a thread
/// gets them only by chance, and then takes what the work was promised; until then it spends a page
/// on every allocation. Safe code can bound the arenas only in the environment at the start.
pub fn fit_to_cap() -> anyhow::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        use std::env;
        use std::ffi::OsStr;
        use std::os::unix::ffi::OsStrExt;
        use std::os::unix::process::CommandExt;

        /// The program, and the amounts that are too small to be asked for.
        const LEAST_CAP: u64 = 48 << 20;
        const CAP_PER_ARENA: u64 = 256 << 20;
        const ARENAS: &str = "MALLOC_ARENA_MAX";
        let Some(cap) = getrlimit(Resource::As).current else {
            return Ok(());
        };
        anyhow::ensure!(
            cap >= LEAST_CAP,
            "the memory limit of `ulimit -v` is {} MiB, and the command needs at least {} MiB",
            cap >> 20,
            LEAST_CAP >> 20
        );
        let most = (cap / CAP_PER_ARENA).max(1);
        let arenas = env::var(ARENAS).ok().and_then(|count| count.parse().ok());
        if !arenas.is_some_and(|count| (1..=most).contains(&count))
            && let Ok(program) = env::current_exe()
            // If the loader was run by name it is the program, and `args` lacks its arguments.
            && let Ok(line) = std::fs::read("/proc/self/cmdline")
            && let Some(line) = line.strip_suffix(b"\0")
        {
            // This returns only if it fails, and most work fits all the same.
            let _ = std::process::Command::new(program)
                .args(line.split(|&byte| byte == 0).skip(1).map(OsStr::from_bytes))
                .env(ARENAS, most.to_string())
                .exec();
        }
    }
    Ok(())
}

/// The bytes that this process may use: the least of what is free, its container's limit and its
/// own `ulimit`.
fn available() -> u64 {
    static AVAILABLE: OnceLock<u64> = OnceLock::new();
    *AVAILABLE.get_or_init(|| {
        let mut system = System::new().ok();
        system.iter_mut().for_each(System::refresh_memory);
        let free = system
            .as_ref()
            .map(System::available_memory)
            .filter(|&bytes| bytes > 0);
        let container = system.and_then(|system| system.cgroup_limits());
        let container = container.map(|limits| limits.total_memory);
        let limits = [free, container, process_limit()];
        limits.into_iter().flatten().min().unwrap_or(u64::MAX)
    })
}

/// What a `ulimit` leaves, since it also counts the program and its threads.
#[cfg(target_os = "linux")]
fn process_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    /// The addresses that a thread's stack and allocator arena take.
    const PER_THREAD: u64 = 66 << 20;
    let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    let limit = limits.into_iter().flatten().min()?;
    // Beside those that work, one reads and one waits for signals.
    let threads = seq_batch::Run::new().thread_count() as u64 + 2;
    Some(limit - (threads * PER_THREAD).min(limit / 2))
}

#[cfg(not(target_os = "linux"))]
fn process_limit() -> Option<u64> {
    None
}
