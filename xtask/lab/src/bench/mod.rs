//! `cargo xtask bench`: jobs that each add rows to one table.
//!
//! A job checks its answers, then calls a method of [`Bench`] for each row. A missed target is
//! reported; only a wrong answer or an error fails the command. `jobs/medians.rs` is a model.

mod jobs;
mod table;

use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use seq_batch::Run;

pub use jobs::JOBS;
use table::Row;
pub use table::Target;

use crate::data::Data;
use crate::markdown::{duration, rounded};
use crate::timer::{Timer, race};

/// A name for the command line, and the function that adds the job's rows.
pub type Job = (&'static str, fn(&mut Bench) -> Result<()>);

/// The settings of a run, and its rows so far.
pub struct Bench {
    /// The inputs.
    pub data: Data,
    /// One thread at the chosen SIMD level. Every call of ours takes this.
    pub run: Run<'static>,
    seconds: f64,
    memory_of: Option<String>,
    job: &'static str,
    rows: Vec<Row>,
}

impl Bench {
    /// `seconds` bounds the repeats of one row. `memory_of` is set by [`memory`](Self::memory).
    pub fn new(data: Data, run: Run<'static>, seconds: f64, memory_of: Option<String>) -> Self {
        Self {
            data,
            run,
            seconds,
            memory_of,
            job: "",
            rows: Vec::new(),
        }
    }

    /// Runs one job.
    pub fn run_job(&mut self, name: &'static str, job: fn(&mut Self) -> Result<()>) -> Result<()> {
        self.job = name;
        job(self)
    }

    /// A row of our time against the fastest of `rivals`. The ratio is theirs over ours.
    pub fn speed<'a>(
        &mut self,
        work: &str,
        target: Target,
        ours: Timer<'a>,
        rivals: impl IntoIterator<Item = Timer<'a>>,
    ) -> Result<()> {
        self.timed(work, target, ours, rivals, |ours, theirs| theirs / ours)
    }

    /// A row of our time alone, with a target in seconds.
    pub fn time(&mut self, work: &str, target: Target, ours: Timer<'_>) -> Result<()> {
        let seconds = ours.best(self.seconds)?;
        self.push(Row {
            work: work.into(),
            ours: duration(seconds),
            target: target.show(" s"),
            met: target.met(seconds),
            ..Row::default()
        });
        Ok(())
    }

    /// A row for work that may take at most `most` times as long as `baseline`.
    pub fn overhead<'a>(
        &mut self,
        work: &str,
        most: f64,
        ours: Timer<'a>,
        baseline: Timer<'a>,
    ) -> Result<()> {
        let work = format!("{work} (time over the other's)");
        let ratio = |ours, baseline| ours / baseline;
        self.timed(&work, Target::AtMost(most), ours, [baseline], ratio)
    }

    /// A row of two threads against one, after checking that both give the same result.
    pub fn two_threads<T: PartialEq, E: Into<anyhow::Error>>(
        &mut self,
        work: &str,
        target: Target,
        call: impl Fn(Run<'static>) -> Result<T, E>,
    ) -> Result<()> {
        let (one, two) = (self.run, self.run.threads(2));
        let call = |run| call(run).map_err(Into::<anyhow::Error>::into);
        ensure!(
            call(one)? == call(two)?,
            "{work}: threads change the result"
        );
        let alone = Timer::new(|| call(one)).named("one thread");
        let work = format!("{work}, two threads");
        self.speed(&work, target, Timer::new(|| call(two)), [alone])
    }

    /// A row for a figure that is not a time, with a rival's name and figure if there is one.
    pub fn quality(&mut self, work: &str, target: Target, ours: f64, rival: Option<(&str, f64)>) {
        self.push(Row {
            work: work.into(),
            ours: format!("{ours:.2}"),
            rival: rival.map_or_else(String::new, |(name, value)| format!("{value:.2} ({name})")),
            ratio: None,
            target: target.show(""),
            met: target.met(ours),
        });
    }

    /// `target` on real data, and none on generated data, for a figure that depends on the data.
    pub fn on_real_data(&self, target: Target) -> Target {
        if self.data.is_real() {
            target
        } else {
            Target::None
        }
    }

    /// A row for the peak resident memory of a fresh process that makes `call`. That process
    /// reruns the job up to this row, so keep memory rows in a job of their own.
    pub fn memory<T>(
        &mut self,
        work: &str,
        most_megabytes: f64,
        call: impl FnOnce(Run<'static>) -> Result<T>,
    ) -> Result<()> {
        if let Some(wanted) = &self.memory_of {
            if wanted == work {
                std::hint::black_box(call(self.run)?);
                println!("{}", peak_megabytes("self")?);
                std::process::exit(0);
            }
            return Ok(());
        }
        let mut command = Command::new(env::current_exe()?);
        command.args(["bench", self.job, "--memory-of", work]);
        command.args(["--simd", self.run.simd_level().name()]);
        if let Some(folder) = self.data.path("") {
            command.arg("--data").arg(folder);
        }
        let output = command.stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "{work}: {}", output.status);
        let megabytes: f64 = String::from_utf8(output.stdout)?.trim().parse()?;
        let target = Target::AtMost(most_megabytes);
        self.push(Row {
            work: work.into(),
            ours: format!("{} MB", rounded(megabytes)),
            target: target.show(" MB"),
            met: target.met(megabytes),
            ..Row::default()
        });
        Ok(())
    }

    /// The table, under a line that names the machine and the data.
    pub fn report(&self) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let processor = proc_field("cpuinfo", "model name");
        format!(
            "{}, {}, {} data, one thread unless a row says otherwise.\n\n{}",
            processor.as_deref().unwrap_or(env::consts::ARCH),
            self.run.simd_level().name(),
            if self.data.is_real() {
                "real"
            } else {
                "generated"
            },
            table::markdown(&self.rows),
        )
    }

    fn timed<'a>(
        &mut self,
        work: &str,
        target: Target,
        ours: Timer<'a>,
        rivals: impl IntoIterator<Item = Timer<'a>>,
        ratio: fn(f64, f64) -> f64,
    ) -> Result<()> {
        let mut timers: Vec<_> = [ours].into_iter().chain(rivals).collect();
        let times = race(&mut timers, self.seconds)?;
        let ours = times[0].with_context(|| format!("{} is not installed", timers[0].name))?;
        let rivals = || timers.iter().zip(&times).skip(1);
        let fastest = rivals()
            .filter_map(|(timer, time)| Some(((*time)?, &timer.name)))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let missing: Vec<_> = rivals()
            .filter(|(_, time)| time.is_none())
            .map(|(timer, _)| format!("{} is not installed", timer.name))
            .collect();
        let shown = fastest.map(|(time, name)| format!("{} ({name})", duration(time)));
        let ratio = fastest.map(|(theirs, _)| ratio(ours, theirs));
        self.push(Row {
            work: work.into(),
            ours: duration(ours),
            ratio,
            target: target.show("x"),
            // A target against the fastest rival cannot be judged with one of them absent.
            met: ratio
                .filter(|_| missing.is_empty())
                .and_then(|ratio| target.met(ratio)),
            rival: Vec::from_iter(shown.into_iter().chain(missing)).join("; "),
        });
        Ok(())
    }

    fn push(&mut self, row: Row) {
        eprintln!("[{}] {}", self.job, row.cells().join(" | "));
        self.rows.push(row);
    }
}

/// The most memory that a `process`, as `/proc` names it, has held.
fn peak_megabytes(process: &str) -> Result<f64> {
    let peak = proc_field(&format!("{process}/status"), "VmHWM");
    let peak = peak.context("memory is measured on Linux only")?;
    Ok(peak.trim_end_matches(" kB").parse::<f64>()? * 1024.0 / 1e6)
}

/// The value on a `key: value` line of a file under `/proc`.
fn proc_field(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(format!("/proc/{file}")).ok()?;
    let line = text.lines().find(|line| line.starts_with(key))?;
    Some(line.split_once(':')?.1.trim().into())
}
