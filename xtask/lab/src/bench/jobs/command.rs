//! The command from start to exit, with reading and writing included.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use median::Options;
use seq_batch::Run;
use stringwise_cli::input::{ReadOptions, read_rows};

use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Job};
use crate::timer::Timer;

pub const JOBS: &[Job] = &[("command-median", median), ("command-kernel", kernel)];

fn median(bench: &mut Bench) -> Result<()> {
    let groups = bench.data.groups("cnr")?;
    let rows = groups.iter().enumerate().flat_map(|(group, strings)| {
        strings
            .iter()
            .map(move |string| format!("{group}\t{string}\n"))
    });
    let program = Program::with_input(format!("group\tstring\n{}", rows.collect::<String>()))?;
    let (run, options) = (bench.run, Options::new().run(bench.run));

    program.run("median input.tsv -o output.tsv", run)?;
    let written = read_rows(
        program.folder.path().join("output.tsv"),
        &ReadOptions::default(),
    )?;
    let medians = options
        .medians(&groups)?
        .into_iter()
        .map(|median| median.value);
    ensure!(
        medians.eq(written.strings.iter()),
        "the command and the library give different medians"
    );

    let work = "`stringwise median`, cnr";
    let command = Timer::new(|| program.run("median input.tsv", run));
    let library = Timer::new(|| options.medians(&groups)).named("the library alone");
    bench.overhead(work, 1.15, command, library)?;
    bench.two_threads(work, AtLeast(1.8), |run| {
        program.run("median input.tsv", run)
    })
}

fn kernel(bench: &mut Bench) -> Result<()> {
    let strings = bench.data.sample("scop_1_1", 200)?;
    let program = Program::with_input(format!("string\n{}\n", strings.join("\n")))?;
    let work = "`stringwise kernel`, 200 of scop_1_1, p = 10";
    bench.two_threads(work, AtLeast(1.8), |run| {
        program.run("kernel input.tsv --length 10 --format npy", run)
    })
}

/// The release build of the command, and a folder that holds `input.tsv`.
struct Program {
    path: PathBuf,
    folder: tempfile::TempDir,
}

impl Program {
    fn with_input(input: String) -> Result<Self> {
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--release", "--package", "stringwise-cli"]);
        let status = build
            .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))
            .status()?;
        ensure!(status.success(), "the command did not build");
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("input.tsv"), input)?;
        let name = format!("stringwise{}", env::consts::EXE_SUFFIX);
        let path = env::current_exe()?.with_file_name(name);
        Ok(Self { path, folder })
    }

    /// The standard output of the command, on the threads and instruction set of `run`.
    fn run(&self, arguments: &str, run: Run) -> Result<Vec<u8>> {
        let output = Command::new(&self.path)
            .args(arguments.split(' '))
            .arg(format!("--threads={}", run.thread_count()))
            .env("STRINGWISE_SIMD", run.simd_level().name())
            .current_dir(&self.folder)
            .output()
            .with_context(|| format!("cannot run {}", self.path.display()))?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(output.stdout)
    }
}
