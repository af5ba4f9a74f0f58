//! How a command runs: its threads, its instruction set and its progress bar.

use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use seq_batch::{Observer, Run, SimdLevel};

/// Shorter work shows no bar.
const DELAY: Duration = Duration::from_millis(400);
const REDRAW: Duration = Duration::from_millis(100);
const TEMPLATE: &str = "{msg} {wide_bar} {percent:>3}%  {elapsed} gone, {eta} left";

/// The options of every command that can take long.
#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Running")]
pub struct RunOptions {
    /// Most threads to use; 0 uses every core
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub threads: usize,

    /// Show no progress bar and no notes
    #[arg(short, long)]
    pub quiet: bool,
}

impl RunOptions {
    /// A run with these threads, and the SIMD level that `STRINGWISE_SIMD` names, if it is set.
    pub fn run(self) -> Result<Run<'static>> {
        let level = match std::env::var("STRINGWISE_SIMD") {
            Ok(name) if !name.is_empty() => name.parse().context("STRINGWISE_SIMD")?,
            _ => SimdLevel::default(),
        };
        Ok(Run::new().threads(self.threads).simd(level))
    }

    /// A bar to give to [`Run::observer`]. It shows on a terminal only, until it is dropped.
    pub fn progress(self, message: &'static str) -> Progress {
        let counts = Arc::new(Counts::default());
        let shown = !self.quiet && stderr().is_terminal();
        let painter = shown.then(|| Painter::start(message, Arc::clone(&counts)));
        Progress {
            counts,
            painter: painter.flatten(),
        }
    }

    /// Tells the user something on standard error, unless they asked for quiet.
    pub fn note(self, message: impl std::fmt::Display) {
        if !self.quiet {
            let _ = writeln!(stderr(), "{message}");
        }
    }
}

/// A progress bar. Workers only count; a thread of its own draws.
///
/// For work that takes many library calls, announce it all with [`Observer::add_work`] and hand
/// each call a [`part`](Self::part).
pub struct Progress {
    counts: Arc<Counts>,
    painter: Option<Painter>,
}

#[derive(Default)]
struct Counts {
    total: AtomicU64,
    done: AtomicU64,
    /// How much of `total` the current part stands for, and the part's count in its own units.
    part_share: AtomicU64,
    part_total: AtomicU64,
    part_done: AtomicU64,
}

impl Counts {
    fn fraction(&self) -> f64 {
        let read = |count: &AtomicU64| count.load(Relaxed) as f64;
        let of_part = (read(&self.part_done) / read(&self.part_total).max(1.0)).min(1.0);
        (read(&self.done) + of_part * read(&self.part_share)) / read(&self.total).max(1.0)
    }
}

impl Progress {
    /// An observer for one call, whose work, in whatever units, counts as `share` of this bar's.
    pub fn part(&self, share: u64) -> Part<'_> {
        self.counts.part_share.store(share, Relaxed);
        Part(self)
    }

    /// An observer for calls whose work has been announced already, in their own units.
    pub fn announced(&self) -> impl Observer {
        struct Announced<'a>(&'a Progress);
        impl Observer for Announced<'_> {
            fn advance(&self, units: u64) {
                self.0.advance(units);
            }
        }
        Announced(self)
    }

    /// Runs `write` with the bar off the screen, so that output does not run into it.
    pub fn suspend<R>(&self, write: impl FnOnce() -> R) -> R {
        match &self.painter {
            Some(painter) => painter.bar.suspend(write),
            None => write(),
        }
    }

    fn count(&self, counter: &AtomicU64, units: u64) {
        if self.painter.is_some() {
            counter.fetch_add(units, Relaxed);
        }
    }
}

impl Observer for Progress {
    fn add_work(&self, units: u64) {
        self.count(&self.counts.total, units);
    }

    fn advance(&self, units: u64) {
        self.count(&self.counts.done, units);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(Painter { bar, stop, thread }) = self.painter.take() {
            drop(stop);
            let _ = thread.join();
            bar.finish_and_clear();
        }
    }
}

/// One call's share of a [`Progress`] bar, which is done when this is dropped.
pub struct Part<'a>(&'a Progress);

impl Observer for Part<'_> {
    fn add_work(&self, units: u64) {
        self.0.count(&self.0.counts.part_total, units);
    }

    fn advance(&self, units: u64) {
        self.0.count(&self.0.counts.part_done, units);
    }
}

impl Drop for Part<'_> {
    fn drop(&mut self) {
        let counts = &self.0.counts;
        self.0.advance(counts.part_share.swap(0, Relaxed));
        counts.part_total.store(0, Relaxed);
        counts.part_done.store(0, Relaxed);
    }
}

struct Painter {
    bar: ProgressBar,
    stop: Sender<()>,
    thread: JoinHandle<()>,
}

impl Painter {
    fn start(message: &'static str, counts: Arc<Counts>) -> Option<Self> {
        const STEPS: u64 = 1 << 20;
        let style = ProgressStyle::with_template(TEMPLATE).ok()?;
        let bar = ProgressBar::hidden()
            .with_style(style)
            .with_message(message);
        bar.set_length(STEPS);
        let (stop, stopped) = mpsc::channel();
        let painted = bar.clone();
        let paint = move || {
            let mut wait = DELAY;
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                if std::mem::replace(&mut wait, REDRAW) == DELAY {
                    painted.set_draw_target(indicatif::ProgressDrawTarget::stderr());
                }
                painted.set_position((counts.fraction() * STEPS as f64) as u64);
            }
        };
        let thread = thread::Builder::new().spawn(paint).ok()?;
        Some(Self { bar, stop, thread })
    }
}
