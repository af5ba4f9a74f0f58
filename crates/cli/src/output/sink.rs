//! Standard output, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempPath;

const BUFFER_BYTES: usize = 128 << 10;

/// The files begun and not finished, for the signal handler to remove if they are still there.
static UNFINISHED: Mutex<Vec<Unfinished>> = Mutex::new(Vec::new());

struct Unfinished {
    temporary: PathBuf,
    path: PathBuf,
}

/// Buffered output that counts for nothing until [`finish`](Self::finish).
///
/// A file is written under a temporary name beside its own, which is removed on an error, Ctrl-C
/// or a request to terminate. A name that ends in `.gz` is compressed.
pub struct Sink {
    name: String,
    buffer: Vec<u8>,
    target: Target,
    rename: Option<(TempPath, PathBuf)>,
}

enum Target {
    Stdout(io::Stdout),
    File(File),
    Gzip(Box<GzEncoder<File>>),
}

impl Sink {
    /// Opens `path`; `None` and `-` are standard output.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let mut sink = Self {
            name: "standard output".into(),
            buffer: Vec::new(),
            target: Target::Stdout(io::stdout()),
            rename: None,
        };
        if let Some(path) = super::file(path) {
            sink.name = path.display().to_string();
            let file = sink
                .open(path)
                .with_context(|| format!("cannot write {}", path.display()))?;
            sink.target = match path.extension() {
                Some(last) if last.eq_ignore_ascii_case("gz") => {
                    Target::Gzip(Box::new(GzEncoder::new(file, Compression::new(3))))
                }
                _ => Target::File(file),
            };
        }
        Ok(sink)
    }

    fn open(&mut self, path: &Path) -> io::Result<File> {
        let existing = fs::metadata(path).ok();
        // A device or a pipe can only be written in place.
        let is_stream = path.starts_with("/dev/fd") || path == Path::new("/dev/stdout");
        if is_stream
            || existing
                .as_ref()
                .is_some_and(|existing| !existing.is_file())
        {
            return File::options().append(true).open(path);
        }
        // Write through a symbolic link, and never replace a file that may not be written.
        let path = match existing {
            Some(_) => File::options()
                .append(true)
                .open(path)
                .and_then(|_| path.canonicalize())?,
            None => std::path::absolute(path)?,
        };
        #[cfg(unix)]
        clean_up_on_signals()?;
        let mut unfinished = unfinished();
        if unfinished
            .iter()
            .any(|other| other.path == path && other.temporary.exists())
        {
            return Err(io::Error::other("it is named for two outputs"));
        }
        let create = |path: &Path| File::create_new(path);
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".stringwise-")
            .make_in(path.parent().unwrap_or(&path), create)?
            .into_parts();
        unfinished.push(Unfinished {
            temporary: temporary.to_path_buf(),
            path: path.clone(),
        });
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        self.rename = Some((temporary, path));
        Ok(file)
    }

    /// Whether a person is watching this output.
    pub fn is_terminal(&self) -> bool {
        matches!(&self.target, Target::Stdout(stdout) if stdout.is_terminal())
    }

    /// Fails at once if `bytes` more would not fit on the file's disk.
    pub fn reserve(&self, bytes: u64) -> Result<()> {
        #[cfg(unix)]
        if let (Target::File(file), Some(_)) = (&self.target, &self.rename)
            && let Ok(disk) = rustix::fs::fstatvfs(file)
            && let free = disk.f_bavail.saturating_mul(disk.f_frsize)
            && disk.f_blocks > 0
            && free < bytes
        {
            let (name, needed, free) = (&self.name, bytes >> 20, free >> 20);
            bail!(
                "{name} would pass the limit of its disk: it needs {needed} MiB, and {free} MiB are free"
            );
        }
        Ok(())
    }

    /// Writes what is left, and gives a file its name.
    pub fn finish(self) -> Result<()> {
        Self::finish_all([self])
    }

    /// Finishes several outputs. No file gets its name unless all could be written.
    pub fn finish_all(sinks: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut written = Vec::new();
        for mut sink in sinks {
            sink.flush()?;
            let failure = format!("cannot write {}", sink.name);
            if let Target::Gzip(encoder) = &mut sink.target {
                encoder.try_finish().context(failure.clone())?;
            }
            written.extend(sink.rename.map(|rename| (rename, failure)));
        }
        for ((temporary, path), failure) in written {
            temporary
                .persist(&path)
                .map_err(io::Error::from)
                .context(failure)?;
            unfinished().retain(|file| file.path != path);
        }
        Ok(())
    }

    /// Writes the buffer and then `bytes`. An error names the file.
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let writer: &mut dyn Write = match &mut self.target {
            Target::Stdout(stdout) => stdout,
            Target::File(file) => file,
            Target::Gzip(encoder) => encoder,
        };
        let mut sent = writer
            .write_all(&self.buffer)
            .and_then(|()| writer.write_all(bytes));
        if let Target::Stdout(stdout) = &mut self.target {
            sent = sent.and_then(|()| stdout.flush());
        }
        self.buffer.clear();
        sent.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
        })
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() + bytes.len() > BUFFER_BYTES {
            self.send(bytes)?;
        } else {
            self.buffer.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send(&[])
    }
}

/// Writes a whole file, or standard output for `-`.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut sink = Sink::create(Some(path))?;
    sink.write_all(contents.as_ref())?;
    sink.finish()
}

/// Fails if writing `output` would replace one of the `inputs`.
pub fn protect_inputs(
    output: Option<&Path>,
    inputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<()> {
    if let Some(output) = super::file(output).filter(|output| output.is_file()) {
        let target = output.canonicalize()?;
        let is_target = |input: &Path| input.canonicalize().is_ok_and(|input| input == target);
        if inputs.into_iter().any(|input| is_target(input.as_ref())) {
            bail!(
                "{} is an input, so it cannot be the output too",
                output.display()
            );
        }
    }
    Ok(())
}

/// As [`protect_inputs`], for the `results` and an `extra` file, of which only one may go to
/// standard output.
pub fn protect_inputs_from_both(
    results: Option<&Path>,
    extra: Option<&Path>,
    inputs: impl Iterator<Item: AsRef<Path>> + Clone,
) -> Result<()> {
    if extra.is_some() && super::file(extra).or(super::file(results)).is_none() {
        bail!("standard output is named for two outputs; give -o FILE");
    }
    protect_inputs(results, inputs.clone())?;
    protect_inputs(extra, inputs)
}

/// Whether `error` only means that the reader of our output has gone, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

/// A file that was begun and never finished, if there is one.
pub fn abandoned_file() -> Option<PathBuf> {
    unfinished().first().map(|file| file.path.clone())
}

fn unfinished() -> MutexGuard<'static, Vec<Unfinished>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts, once, a thread that removes unfinished files and then lets a signal end the process.
#[cfg(unix)]
fn clean_up_on_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use std::sync::atomic::{AtomicBool, Ordering};

    static STARTED: AtomicBool = AtomicBool::new(false);
    if STARTED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    // Under `nohup`, which takes standard error off the terminal, a hang-up must stay ignored.
    if io::stderr().is_terminal() {
        signals.add_signal(SIGHUP)?;
    }
    std::thread::Builder::new().spawn(move || {
        // With SIGXFSZ caught, a write past `ulimit -f` fails like any other.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let unfinished = unfinished();
            for file in unfinished.iter() {
                let _ = fs::remove_file(&file.temporary);
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
