//! Runs the commands in the `console` blocks of the README and the manual.
//!
//! Each page gets a scratch folder with a copy of `examples/`. Below a `$` line stands what the
//! command prints on a terminal: standard output, then standard error. It is compared word by word,
//! and a line of `...` stands for any lines. Commands that must not run go in `sh` blocks.

use std::fs;
use std::io::Read;
use std::path::Path;

use approx::relative_eq;

use crate::support::{Folder, root, terminal};

/// Each command on a page, with the lines below it.
fn commands(page: &str) -> Vec<(&str, Vec<&str>)> {
    let (mut commands, mut in_block) = (Vec::<(&str, Vec<&str>)>::new(), false);
    for line in page.lines().map(str::trim_start) {
        if line.starts_with("```") {
            in_block = line == "```console";
        } else if let (true, Some(command)) = (in_block, line.strip_prefix("$ ")) {
            commands.push((command, Vec::new()));
        } else if in_block {
            commands
                .last_mut()
                .expect("a console block starts with a command")
                .1
                .push(line);
        }
    }
    commands
}

/// What `command` prints, and whether it succeeds.
fn run(folder: &Folder, command: &str) -> (String, bool) {
    if let Some(file) = command.strip_prefix("cat ") {
        return (folder.read(file), true);
    }
    let mut starts = ["stringwise ", "cargo run --release -- "].into_iter();
    let arguments = starts.find_map(|start| command.strip_prefix(start));
    let arguments =
        arguments.unwrap_or_else(|| panic!("cannot run `{command}`; put it in an sh block"));
    let (mut screen, terminal) = terminal();
    let child = folder.command(arguments).stdout(terminal).spawn().unwrap();
    let mut shown = Vec::new();
    // Reading a terminal fails once the command has closed it.
    let _ = screen.read_to_end(&mut shown);
    let output = child.wait_with_output().unwrap();
    (
        String::from_utf8([shown, output.stderr].concat()).unwrap(),
        output.status.success(),
    )
}

/// Instruction sets round differently, which can change the last of a fraction's six digits.
fn agrees(wanted: &str, word: &str) -> bool {
    let fraction = |word: &str| word.parse::<f64>().ok().filter(|_| word.contains('.'));
    match (fraction(wanted), fraction(word)) {
        (Some(wanted), Some(found)) => relative_eq!(wanted, found, max_relative = 2e-5),
        _ => wanted == word,
    }
}

fn matches(expected: &[&str], found: &[&str]) -> bool {
    match (expected, found) {
        (["...", rest @ ..], _) => {
            (0..=found.len()).any(|skipped| matches(rest, &found[skipped..]))
        }
        ([wanted, rest @ ..], [line, more @ ..]) => {
            let [wanted, words] =
                [wanted, line].map(|line| Vec::from_iter(line.split_whitespace()));
            wanted.len() == words.len()
                && wanted
                    .iter()
                    .zip(words)
                    .all(|(wanted, word)| agrees(wanted, word))
                && matches(rest, more)
        }
        _ => expected.is_empty() && found.is_empty(),
    }
}

/// How many commands the page has, and what is wrong with them.
fn check(page: &Path) -> (usize, Vec<String>) {
    let (text, folder) = (fs::read_to_string(page).unwrap(), Folder::new());
    let commands = commands(&text);
    let problems = commands.iter().filter_map(|(command, expected)| {
        let (output, succeeded) = run(&folder, command);
        let filled = |line: &&str| !line.trim().is_empty();
        let expected: Vec<&str> = expected.iter().copied().filter(filled).collect();
        let found: Vec<&str> = output.lines().filter(filled).collect();
        let should_fail = expected.iter().any(|line| line.starts_with("error:"));
        let right = succeeded != should_fail && matches(&expected, &found);
        (!right).then(|| format!("{}\n$ {command}\n{output}", page.display()))
    });
    (commands.len(), problems.collect())
}

#[test]
fn the_manual_shows_what_the_command_prints() {
    let manual = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = manual.chain([root().join("README.md")]);
    let pages = pages.filter(|page| {
        page.is_file() && page.extension().is_some_and(|extension| extension == "md")
    });
    let (counts, problems): (Vec<_>, Vec<_>) = pages.map(|page| check(&page)).unzip();
    let problems = problems.concat();
    assert!(
        problems.is_empty(),
        "these print something else:\n\n{}",
        problems.join("\n")
    );
    assert!(counts.iter().sum::<usize>() > 0);
}
