//! The command from start to exit, with reading and writing included.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use benches::{DNA, Generator};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use median::Options;
use seq_batch::Run;
use stringwise_cli::input::{ReadOptions, read_rows};

use crate::bench::Target::{self, AtLeast, AtMost};
use crate::bench::{Bench, Job, peak_megabytes};
use crate::timer::Timer;

pub const JOBS: &[Job] = &[
    ("command-median", median),
    ("command-kernel", kernel),
    ("unusual-command", unusual),
];

const LIBRARY: &str = "the library alone";

fn median(bench: &mut Bench) -> Result<()> {
    let groups = bench.data.groups("cnr")?;
    let program = Program::build()?;
    program.write("input.tsv", table(&groups))?;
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
    let library = Timer::new(|| options.medians(&groups)).named(LIBRARY);
    bench.overhead(work, 1.15, command, library)?;
    bench.two_threads(work, AtLeast(1.8), |run| {
        program.run("median input.tsv", run)
    })
}

fn kernel(bench: &mut Bench) -> Result<()> {
    let strings = bench.data.sample("scop_1_1", 200)?;
    let program = Program::build()?;
    program.write("input.tsv", format!("string\n{}\n", strings.join("\n")))?;
    let work = "`stringwise kernel`, 200 of scop_1_1, p = 10";
    bench.two_threads(work, AtLeast(1.8), |run| {
        program.run("kernel input.tsv --length 10 --format npy", run)
    })
}

/// Inputs on which reading and writing weigh most, each against the library on strings in memory.
fn unusual(bench: &mut Bench) -> Result<()> {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";
    let (program, mut generator) = (Program::build()?, Generator::new(1));
    let (run, options) = (bench.run, Options::new().run(bench.run));
    let command = |arguments| Timer::new(program.task(arguments, run));
    let words = generator.words(100_000);

    program.write("three.txt", words[..3].join("\n"))?;
    let work = "`stringwise median`, 3 words, from start to exit";
    bench.time(work, Target::None, command("median three.txt"))?;

    let copies = |word: &String| generator.copies(word, LETTERS, 0.15, 3);
    let mut small: Vec<Vec<String>> = words.iter().map(copies).collect();
    // An empty cell is no member of its group.
    small.retain(|group| !group.iter().any(String::is_empty));
    let rows: Vec<String> = table(&small)
        .lines()
        .map(|row| format!("{row}\n"))
        .collect();
    let turns = (0..3).flat_map(|turn| rows[1 + turn..].iter().step_by(3));
    program.write("small.tsv", rows.concat())?;
    program.write(
        "scattered.tsv",
        rows[..1].iter().chain(turns).cloned().collect::<String>(),
    )?;
    ensure!(
        program.run("median small.tsv", run)? == program.run("median scattered.tsv", run)?,
        "scattering the groups changes their medians"
    );
    for (arguments, work) in [
        (
            "median small.tsv",
            "`stringwise median`, 100,000 groups of 3 words",
        ),
        ("median scattered.tsv", "the same, scattered"),
    ] {
        let library = Timer::new(|| options.medians(&small)).named(LIBRARY);
        bench.overhead(work, 1.5, command(arguments), library)?;
    }
    program.write(
        "many.tsv",
        table(small.iter().cycle().take(10 * small.len())),
    )?;
    for (file, work) in [("small.tsv", "100,000"), ("many.tsv", "1,000,000")] {
        let peak = program.peak_megabytes(&format!("median {file} --method set"), run)?;
        let work = format!("`stringwise median`, {work} groups of 3 words, peak MB");
        bench.quality(&work, AtMost(100.0), peak, None);
    }

    let source = generator.string(DNA, 50);
    let reads = generator.copies(&source, DNA, 0.05, 100_000);
    let mut fastq = GzEncoder::new(Vec::new(), Compression::fast());
    for (number, read) in reads.iter().enumerate() {
        let qualities = generator.string("#,:FFFFF", read.len());
        writeln!(fastq, "@read{number}\n{read}\n+\n{qualities}")?;
    }
    let fastq = fastq.finish()?;
    program.write("reads.fq.gz", &fastq)?;
    let library = Timer::new(|| {
        io::copy(&mut GzDecoder::new(&fastq[..]), &mut io::sink())?;
        anyhow::Ok(options.median(&reads, None)?)
    });
    let library = library.named("decompressing, and the library");
    let work = "`stringwise median`, 100,000 reads in gzipped FASTQ";
    bench.overhead(work, 1.5, command("median reads.fq.gz"), library)?;

    let sentences = |_| {
        let source = generator.text(&words[..5000], 30);
        generator.copies(&source, LETTERS, 0.02, 8)
    };
    let sentences: Vec<Vec<String>> = (0..1000).map(sentences).collect();
    program.write("sentences.tsv", table(&sentences))?;
    let tokens: Vec<Vec<Vec<&str>>> = (sentences.iter())
        .map(|group| {
            group
                .iter()
                .map(|text| text.split_whitespace().collect())
                .collect()
        })
        .collect();
    let library = Timer::new(|| Options::new().run(run).medians(&tokens)).named(LIBRARY);
    let work = "`stringwise median --symbols words`, 1,000 groups of 8 sentences";
    let arguments = "median sentences.tsv --symbols words --spaces keep";
    bench.overhead(work, 1.5, command(arguments), library)?;

    program.write("words.txt", words[..3000].join("\n"))?;
    for format in ["npy", "tsv"] {
        let arguments = format!("distances words.txt --format {format}");
        let work = format!("`stringwise distances`, 3,000 words, as {format} into a pipe");
        let task = Timer::new(program.task(&arguments, run));
        bench.time(
            &format!("{work}, a pair"),
            Target::None,
            task.per(3000 * 3000),
        )?;
        let peak = program.peak_megabytes(&arguments, run)?;
        bench.quality(&format!("{work}, peak MB"), AtMost(50.0), peak, None);
    }
    Ok(())
}

/// The groups as TSV, numbered in order.
fn table<'a>(groups: impl IntoIterator<Item = &'a Vec<String>>) -> String {
    let mut text = String::from("group\tstring\n");
    for (group, strings) in groups.into_iter().enumerate() {
        text.extend(strings.iter().map(|string| format!("{group}\t{string}\n")));
    }
    text
}

/// The release build of the command, and a folder for its files.
struct Program {
    path: PathBuf,
    folder: tempfile::TempDir,
}

impl Program {
    fn build() -> Result<Self> {
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--release", "--package", "stringwise-cli"]);
        let status = build
            .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))
            .status()?;
        ensure!(status.success(), "the command did not build");
        let folder = tempfile::tempdir()?;
        let name = format!("stringwise{}", env::consts::EXE_SUFFIX);
        let path = env::current_exe()?.with_file_name(name);
        Ok(Self { path, folder })
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        Ok(fs::write(self.folder.path().join(name), contents)?)
    }

    /// The standard output of the command.
    fn run(&self, arguments: &str, run: Run) -> Result<Vec<u8>> {
        let mut output = Vec::new();
        self.follow(arguments, run, |_, bytes| output.extend_from_slice(bytes))?;
        Ok(output)
    }

    /// Work for a timer, which keeps none of the output.
    fn task(&self, arguments: &str, run: Run) -> impl FnMut() -> Result<()> {
        move || self.follow(arguments, run, |_, _| ())
    }

    /// The most memory that the command has held by the time that it writes its last output, of
    /// which there must be more than a pipe holds.
    fn peak_megabytes(&self, arguments: &str, run: Run) -> Result<f64> {
        let mut peak = None;
        self.follow(arguments, run, |process, _| {
            peak = peak_megabytes(&process.to_string()).ok().or(peak);
        })?;
        peak.context("memory is measured on Linux only")
    }

    /// Runs the command on the threads and instruction set of `run`, and shows `watch` its process
    /// id with each piece of its output.
    fn follow(&self, arguments: &str, run: Run, mut watch: impl FnMut(u32, &[u8])) -> Result<()> {
        let mut child = Command::new(&self.path)
            .args(arguments.split(' '))
            .arg(format!("--threads={}", run.thread_count()))
            .env("STRINGWISE_SIMD", run.simd_level().name())
            .current_dir(&self.folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {}", self.path.display()))?;
        let mut stdout = child.stdout.take().context("the command has no output")?;
        let mut bytes = [0; 64 << 10];
        while let count @ 1.. = stdout.read(&mut bytes)? {
            watch(child.id(), &bytes[..count]);
        }
        let Output { status, stderr, .. } = child.wait_with_output()?;
        ensure!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        Ok(())
    }
}
