//! Under a cap on memory, large work is refused and never aborts.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::failures::shell;
use crate::support::Folder;

const TICK: &str = r#"{"word": "tick", "drawing": [[[0, 1, 5], [3, 5, 0]]]}"#;

/// Checks that a shell `script` fails on the memory limit, and leaves no file.
#[track_caller]
fn check_refused(folder: &Folder, script: &str) {
    let before = folder.files();
    let (code, message) = shell(folder, &format!("ulimit -v 150000; {script}"));
    assert!(
        code == Some(1) && message.contains("memory limit"),
        "{message}"
    );
    assert_eq!(folder.files(), before);
}

#[test]
fn a_cap_too_small_for_any_work() {
    check_refused(&Folder::new(), "ulimit -v 40000; \"$0\" distance a b");
}

#[cfg(target_env = "gnu")]
#[test]
fn the_command_starts_again_as_it_was_started() {
    for loader in ["", "$(ldd \"$0\" | grep -o '/[^ ]*/ld[^ ]*' | tail -1)"] {
        let script = format!("ulimit -v 400000; {loader} \"$0\" distance 'a b' '' >&2");
        let (code, output) = shell(&Folder::new(), &script);
        assert_eq!((code, &*output), (Some(0), "distance\n3\n"), "{loader}");
    }
}

#[test]
fn endless_strings() {
    for input in ["yes ACGTACGT", "cat /dev/zero"] {
        check_refused(&Folder::new(), &format!("{input} | \"$0\" median -"));
    }
}

#[test]
fn a_long_consensus() {
    // The shorter would fit, but for what threads take.
    for repeats in [3_000, 19_000] {
        let read = "ACGTTGCAAT".repeat(repeats);
        let folder = Folder::with("in.txt", format!("{read}\nA{read}\n{read}C\n"));
        check_refused(&folder, "\"$0\" consensus in.txt -o out.tsv");
    }
}

#[test]
fn a_consensus_of_many_strings() {
    let reads: String = (0..20_000).map(|read| format!("{read:0110b}\n")).collect();
    check_refused(&Folder::with("in.txt", reads), "\"$0\" consensus in.txt");
}

#[test]
fn a_long_median() {
    let reads = ["ACGTTGCAAT", "GGATC", "TCA"].map(|unit| unit.repeat(400_000 / unit.len()));
    let folder = Folder::with("in.txt", reads.join("\n"));
    check_refused(&folder, "\"$0\" median in.txt --threads 1 -o out.tsv");
}

#[test]
fn a_median_far_longer_than_its_strings() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut letter = |_| rng.random_range('\u{4e00}'..'\u{5200}');
    // The first shows at once, and the second only in the votes of its many tied alignments.
    for (count, length, median) in [(2_000, 3, 9_000), (40, 1_000, 5_000)] {
        let line = |_| String::from_iter((0..length).map(&mut letter)) + "\n";
        let folder = Folder::with("in.txt", (0..count).map(line).collect::<String>());
        check_refused(&folder, &format!("\"$0\" median in.txt --length {median}"));
    }
}

#[test]
fn an_exact_median() {
    // Long strings run short on the pairs' tables, and many on the points of the search.
    for (count, length) in [(4, 1_600), (7, 40)] {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut letter = |_| rng.random_range('a'..='d');
        let line = |_| {
            (0..length)
                .map(&mut letter)
                .chain(['\n'])
                .collect::<String>()
        };
        let folder = Folder::with("in.txt", (0..count).map(line).collect::<String>());
        check_refused(
            &folder,
            "ulimit -v 90000; \"$0\" median in.txt --method exact",
        );
    }
}

#[test]
fn a_large_closure() {
    let rows = ('\u{4e00}'..)
        .take(8_000)
        .map(|symbol| format!("{symbol},,0.5\n"));
    let folder = Folder::with(
        "costs.csv",
        format!("from,to,cost\n{}", rows.collect::<String>()),
    );
    check_refused(&folder, "\"$0\" costs costs.csv --closure -o out.json");
}

#[test]
fn many_vectors() {
    let folder = Folder::with("in.ndjson", format!("{TICK}\n").repeat(5_000));
    for command in [
        "median --vectors 2000",
        "median --delta 0.005",
        "prototypes --vectors 2000",
        "morph --vectors 2000 --frames 10000",
    ] {
        let script = format!("\"$0\" shapes {command} in.ndjson -o out.svg");
        check_refused(&folder, &script);
    }
}

#[test]
fn a_search_is_refused_before_the_drawings_are_posed() {
    let folder = Folder::with("in.ndjson", format!("{TICK}\n").repeat(100));
    for command in ["median", "prototypes"] {
        let script =
            format!("ulimit -v 150000; \"$0\" shapes {command} in.ndjson --closed --vectors 1000");
        let (_, message) = shell(&folder, &script);
        assert!(message.contains("the median of 100 drawings"), "{message}");
    }
}

#[test]
fn long_drawings_are_posed_a_few_at_a_time() {
    let folder = Folder::with("in.ndjson", format!("{TICK}\n").repeat(128));
    let script = "head -1 in.ndjson | \"$0\" shapes prototypes - --plain --vectors 1000 \
        --any-rotation --any-direction -o p.json && ulimit -v 55000 && \
        \"$0\" shapes classify p.json in.ndjson --quiet";
    assert_eq!(shell(&folder, script), (Some(0), String::new()));
}

#[test]
fn endless_drawings() {
    for input in [format!("yes '{TICK}'"), "(echo x,y; yes 1,2)".into()] {
        check_refused(&Folder::new(), &format!("{input} | \"$0\" shapes median -"));
    }
}

#[test]
fn drawings_that_leave_no_room_for_the_program() {
    let points: Vec<u32> = (0..200).collect();
    let line = format!("{{\"drawing\": [[{points:?}, {points:?}]]}}\n");
    let folder = Folder::with("in.ndjson", line.repeat(11_000));
    check_refused(&folder, "\"$0\" shapes median in.ndjson --vectors 8");
}

#[test]
fn a_large_heat_map() {
    let folder = Folder::with("in.txt", "word\n".repeat(3_000));
    check_refused(&folder, "ulimit -v 50000; \"$0\" kernel in.txt -o out.png");
}

#[test]
fn a_long_script() {
    let folder = Folder::with("in.txt", "ACGT".repeat(500_000));
    check_refused(&folder, "\"$0\" distance --files in.txt in.txt --script");
}

#[test]
fn a_row_of_very_many_cells() {
    let folder = Folder::with("in.csv", format!("group,string\n{}", ",".repeat(8 << 20)));
    check_refused(&folder, "\"$0\" median in.csv");
}

#[test]
fn a_line_of_very_many_graphemes() {
    let folder = Folder::with("in.txt", "ACGT".repeat(1 << 20));
    check_refused(&folder, "\"$0\" distances in.txt --symbols graphemes");
}

#[test]
fn a_picture_that_repeats_its_parts() {
    let level = |n: u32| {
        let uses = format!(r##"<use href="#a{n}"/>"##).repeat(10);
        format!(r#"<g id="a{}">{uses}</g>"#, n + 1)
    };
    let (path, levels) = ("h1v1".repeat(50), (0..5).map(level).collect::<String>());
    let picture = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg"><path id="a0" d="M0 0{path}"/>{levels}</svg>"#
    );
    check_refused(
        &Folder::with("in.svg", picture),
        "\"$0\" shapes median in.svg",
    );
}

#[test]
fn the_medians_of_very_many_labels() {
    let line = |label: u32| TICK.replace("tick", &label.to_string()) + "\n";
    let folder = Folder::with("in.ndjson", (0..20_000).map(line).collect::<String>());
    check_refused(
        &folder,
        "\"$0\" shapes median in.ndjson --method set -o out.svg",
    );
}

#[test]
fn threads_that_have_no_room_are_not_started() {
    let rows: String = (0..40_000)
        .map(|group| format!("{group}\tACGT\n"))
        .collect();
    let folder = Folder::with("in.tsv", format!("group\tstring\n{rows}"));
    let script = "ulimit -v 100000; \"$0\" consensus in.tsv --threads 2 -o out.tsv";
    assert_eq!(shell(&folder, script), (Some(0), String::new()));
}

#[cfg(target_env = "gnu")]
#[test]
fn an_idle_thread_takes_no_arena_from_the_cap() {
    // The thread that waits for signals starts with the output file, and this cap would grant it an
    // arena. The input is more than a pipe holds, so the command is under way when it has gone in.
    let script = "mkfifo in; ulimit -v 400000; \"$0\" median - --threads 1 -o out.tsv <in & \
        { yes ACGT | head -c 1000000; grep VmSize /proc/$!/status >&2; } >in; wait $!";
    let (code, size) = shell(&Folder::new(), script);
    let kilobytes: u64 = size.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(code == Some(0) && kilobytes < 64 << 10, "{size}");
}
