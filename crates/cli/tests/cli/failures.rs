//! Signals, full disks, closed pipes and limits leave no partial file and print no panic.

use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};
use std::time::Duration;
use std::{fs, thread};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, terminal};

/// Runs a shell script in `folder`, with the command as `$0`.
pub fn shell(folder: &Folder, script: &str) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_stringwise")]);
    let Output { status, stderr, .. } = shell.current_dir(folder.path("")).output().unwrap();
    (status.code(), String::from_utf8(stderr).unwrap())
}

fn many_groups() -> Folder {
    let rows: String = (0..20_000)
        .map(|group| format!("{group}\tACGTACGT\n"))
        .collect();
    Folder::with("in.tsv", format!("group\tstring\n{rows}"))
}

#[test]
fn a_signal_leaves_the_old_file_as_it_was() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = Folder::with("out.tsv", "old");
        let mut child = folder
            .command("median - -o out.tsv")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(b"abc\n").unwrap();
        while folder.files().len() == 1 {
            assert_eq!(child.try_wait().unwrap(), None);
            thread::sleep(Duration::from_millis(5));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.signal(), output.stderr),
            (Some(signal.as_raw()), Vec::new())
        );
        assert_eq!(
            (folder.files(), folder.read("out.tsv")),
            (vec!["out.tsv".into()], "old".into())
        );
    }
}

#[test]
fn a_failed_write_leaves_no_file() {
    let folder = many_groups();
    let (code, message) = shell(&folder, "ulimit -f 8; \"$0\" median in.tsv -o out.tsv");
    assert!(
        code == Some(1) && message.starts_with("error: cannot write out.tsv"),
        "{message}"
    );
    assert_eq!(folder.files(), ["in.tsv"]);
    // The medians alone would fit.
    let two = "ulimit -f 1; \"$0\" cluster examples/reads.tsv -k 1 -o out.tsv --save-medians m.tsv";
    assert_eq!(shell(&folder, two).0, Some(1));
    assert_eq!(folder.files(), ["in.tsv"]);
    folder.fails(
        "median in.tsv -o missing/out.tsv",
        "cannot write missing/out.tsv",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_on_standard_output_too() {
    let (code, message) = shell(
        &Folder::new(),
        "\"$0\" median examples/reads.tsv >/dev/full",
    );
    assert!(
        code == Some(1) && message.contains("No space left"),
        "{message}"
    );
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = many_groups();
    let mut child = folder.command("median in.tsv").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn an_input_is_never_replaced() {
    let folder = Folder::with("in.tsv", "string\na\n");
    symlink("in.tsv", folder.path("link.tsv")).unwrap();
    folder.fails("median in.tsv -o ./in.tsv", "is an input");
    folder.fails("median in.tsv -o link.tsv", "is an input");
    assert_eq!(folder.read("in.tsv"), "string\na\n");
}

#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    let folder = Folder::with("private.tsv", "old");
    fs::set_permissions(
        folder.path("private.tsv"),
        fs::Permissions::from_mode(0o600),
    )
    .unwrap();
    symlink("private.tsv", folder.path("link.tsv")).unwrap();
    folder.ok("median examples/reads.tsv -o link.tsv");
    assert!(folder.read("private.tsv").starts_with("group\t"));
    assert_eq!(
        fs::metadata(folder.path("private.tsv"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn an_endless_line_is_refused() {
    Folder::new().fails("median /dev/zero", "line 1: the text is past the limit");
}

#[test]
fn progress_shows_on_a_terminal_only() {
    let noise = |seed: u64| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        (0..20_000)
            .map(|_| rng.random_range('a'..='z'))
            .chain(['\n'])
            .collect::<String>()
    };
    let folder = Folder::with("long.txt", (0..100).map(noise).collect::<String>());
    let slow = "kernel long.txt --length 10 --algorithm dp --threads 1 -o k.npy";
    let piped = folder.command(slow).spawn().unwrap();
    let (mut screen, terminal) = terminal();
    let watched = folder
        .command(slow)
        .env("TERM", "xterm")
        .stderr(terminal)
        .spawn()
        .unwrap();
    let mut shown = String::new();
    while shown.matches('%').count() < 3 {
        let mut bytes = [0; 4096];
        let count = screen.read(&mut bytes).unwrap();
        shown += &String::from_utf8_lossy(&bytes[..count]);
    }
    for child in [piped, watched] {
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        assert_eq!(child.wait_with_output().unwrap().stderr, b"");
    }
    assert!(shown.contains("kernel"), "{shown}");
    assert_eq!(folder.files(), ["long.txt"]);
}

#[test]
fn a_closed_pipe_that_loses_a_file_is_an_error() {
    let folder = many_groups();
    let mut command = folder.command("cluster in.tsv -k 1 --save-medians m.tsv");
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("m.tsv was not written"));
    assert_eq!(folder.files(), ["in.tsv"]);
}
