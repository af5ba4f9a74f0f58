//! Files as people save them give the same result as clean ones, or a message that names the cause.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use stringwise_cli::input::{Group, ReadOptions, Rows, read_groups, read_rows};

use crate::support::{Folder, column, stdout};

pub fn groups_with(
    name: &str,
    contents: impl AsRef<[u8]>,
    options: &ReadOptions,
) -> anyhow::Result<Vec<Group>> {
    read_groups(Folder::with(name, contents).path(name), options)
}

/// Each group as `name: string|string`.
#[track_caller]
pub fn groups(name: &str, contents: impl AsRef<[u8]>) -> Vec<String> {
    let groups = groups_with(name, contents, &ReadOptions::default()).unwrap();
    groups
        .iter()
        .map(|group| format!("{}: {}", group.name, group.strings.join("|")))
        .collect()
}

#[track_caller]
pub fn refused(name: &str, contents: impl AsRef<[u8]>, expected: &str) {
    let error = groups_with(name, contents, &ReadOptions::default()).unwrap_err();
    let message = format!("{error:#}");
    assert!(
        message.contains(name) && message.contains(expected),
        "{message}"
    );
}

fn rows(name: &str, contents: &str) -> anyhow::Result<Rows> {
    read_rows(
        Folder::with(name, contents).path(name),
        &ReadOptions::default(),
    )
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

const CLEAN: &str = "group,string,weight\na,café,1.5\na,NA,2\n007,null,1\n007,007,0.25\n";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let group = |name: &str, strings: [&str; 2], weights: [f64; 2]| Group {
        name: name.into(),
        strings: strings.map(String::from).into(),
        weights: Some(weights.into()),
    };
    let expected = [
        group("a", ["café", "NA"], [1.5, 2.0]),
        group("007", ["null", "007"], [1.0, 0.25]),
    ];
    let tabs = CLEAN.replace(',', "\t");
    let all_quoted = |text: &str, separator: &str| {
        let line = |line: &str| {
            format!(
                "\"{}\"\n",
                line.replace(separator, &format!("\"{separator}\""))
            )
        };
        text.lines().map(line).collect::<String>()
    };
    let (head, tail) = CLEAN.split_at(CLEAN.find("007").unwrap());
    let variants: Vec<(&str, Vec<u8>)> = vec![
        ("clean.csv", CLEAN.into()),
        ("tabs.tsv", tabs.clone().into()),
        ("misnamed.csv", tabs.clone().into()),
        ("unnamed.dat", CLEAN.into()),
        (
            "semicolons.csv",
            CLEAN.replace(',', ";").replace('.', ",").into(),
        ),
        ("crlf.csv", CLEAN.replace('\n', "\r\n").into()),
        ("cr.csv", CLEAN.replace('\n', "\r").into()),
        ("no-last-newline.csv", CLEAN.trim_end().into()),
        ("bom.CSV", format!("\u{feff}{CLEAN}").into()),
        (
            "excel-unicode.txt",
            utf16(&format!("\u{feff}{}", tabs.replace('\n', "\r\n"))),
        ),
        ("decomposed.csv", CLEAN.replace('é', "e\u{301}").into()),
        (
            "header.csv",
            CLEAN.replace("group,string", " Group , STRING ").into(),
        ),
        ("spaced.csv", CLEAN.replace(',', ", ").into()),
        (
            "title.csv",
            format!("sep=,\nMy strings, 2nd try\n,,\n\n{CLEAN}").into(),
        ),
        ("one-word-title.csv", format!("String\n{CLEAN}").into()),
        (
            "empty-rows.csv",
            format!("{head},,\n\n  \n{tail},,\n").into(),
        ),
        ("empty-cell.csv", format!("{CLEAN}a,,\n").into()),
        ("trailing-separator.csv", CLEAN.replace('\n', ",\n").into()),
        ("quoted.csv", all_quoted(CLEAN, ",").into()),
        ("from-r.tsv", all_quoted(&tabs, "\t").into()),
        (
            "joined.csv",
            format!("{head}\u{feff}group,string,weight\n{tail}").into(),
        ),
        ("members.csv.gz", [gzip(head), gzip(tail)].concat()),
        ("gzip-unnamed.csv", gzip(CLEAN)),
    ];
    for (name, contents) in variants {
        let found = groups_with(name, contents, &ReadOptions::default());
        assert_eq!(
            found.map_err(|error| error.to_string()),
            Ok(expected.to_vec()),
            "{name}"
        );
    }
}

#[test]
fn text_is_kept_as_it_stands() {
    assert_eq!(
        groups("t.txt", "a  a\n\"b\n=\n🦉\nstring\n"),
        ["t: a  a|\"b|=|🦉|string"]
    );
    assert_eq!(
        groups("t.txt", "> quoted mail\nand a reply\n"),
        ["t: > quoted mail|and a reply"]
    );
    assert_eq!(
        groups("t.txt", "rope, string, twine\nb\n"),
        ["t: rope, string, twine|b"]
    );
    assert_eq!(
        groups("t.csv", "string\na, b\n\"c, d\"\n"),
        ["t: a, b|c, d"]
    );
}

#[test]
fn lines_may_end_on_any_byte_of_a_chunk() {
    for padding in (65_530..65_540).chain(131_060..131_075) {
        let long = "x".repeat(padding);
        let found = rows("t.txt", &format!("{long}\r\né🦉\r\nz")).unwrap();
        assert_eq!(found.strings.to_vec(), [&long, "é🦉", "z"]);
    }
}

#[test]
fn a_fault_far_into_a_file_names_its_line() {
    let lines = "ACGT\r\n".repeat(50_000);
    let damaged = [lines.as_bytes(), b"AC\xff\n", lines.as_bytes()].concat();
    refused("t.txt", damaged, "line 50001: invalid UTF-8");
}

#[test]
fn other_encodings_must_be_named() {
    let folder = Folder::with("t.txt", b"plain\ncaf\xe9\ncaf\xe9\n");
    folder.fails("median t.txt", "t.txt, line 2: invalid UTF-8");
    assert_eq!(
        column(&folder.ok("median t.txt --encoding latin1"), "string"),
        ["café"]
    );
    folder.fails("median t.txt --encoding klingon", "unknown encoding");

    folder.fails(
        "median t.txt --encoding shift_jis",
        "line 2: invalid Shift_JIS",
    );
    assert_eq!(groups("t.txt", "a\u{fffd}\n"), ["t: a\u{fffd}"]);
    folder.write("nul.txt", "a\nb\0\nb\0\n");
    folder.fails(
        "median nul.txt",
        "line 2: invalid UTF-8 or UTF-16, or a NUL",
    );
    let named = folder.ok("median nul.txt --encoding utf-8 --format jsonl");
    assert!(named.contains(r#""b\u0000""#), "{named}");
    folder.write("be.txt", "\0a\0b\0\n\0a\0b\0\n");
    folder.fails("median be.txt", "utf-16be");
    assert_eq!(
        column(&folder.ok("median be.txt --encoding utf-16be"), "string"),
        ["ab"]
    );
    folder.write("u.txt", utf16("ab\nab\n"));
    folder.fails("median u.txt", "name its encoding");
    assert_eq!(
        column(&folder.ok("median u.txt --encoding utf-16le"), "string"),
        ["ab"]
    );
}

#[test]
fn sequences_may_be_wrapped_and_in_lower_case() {
    let expected = ["reads: ACGTAC|GGT"];
    assert_eq!(
        groups("reads.fa", ";note\n>a first\r\nacg\r\nT AC \r\n\r\n>b\nGGT"),
        expected
    );
    assert_eq!(
        groups("reads.txt", ">a\nACGTAC\n>empty\n>b\nGGT\n"),
        expected
    );
    assert_eq!(
        groups(
            "reads.fq.gz",
            gzip("@a\nacg\nTAC\n+a\n@II\n+II\n\n@b\nGGT\n+\n@@@\n")
        ),
        expected
    );
    assert_eq!(
        groups("reads", "@a\nACGTAC\n+\nIIIIII\n@e\n\n+\n\n@b\nGGT\n+\nIII"),
        expected
    );

    assert_eq!(groups("reads", "# run 7\n>a\nACGTAC\n>b\nGGT\n"), expected);
    refused(
        "reads",
        "Run 7\n>a\nACGTAC\n>b\nGGT\n",
        "line 1: expected a name",
    );

    let found = rows("t.fa", ">a first\nAC\n>empty\n>b\nG\n").unwrap();
    assert_eq!(
        (found.names().to_vec(), &found.strings[1][..]),
        (["a", "empty", "b"].map(String::from).into(), "")
    );
    refused(
        "t.fa",
        "ACGT\n",
        "line 1: expected a name that starts with >",
    );
    refused("t.fa", ">a\nACGT>b\nAC\n", "line 2: a > inside a sequence");
    refused(
        "t.fq",
        "@a\nACGT\n+\nIII\n@b\nACGT\n+\nIIII\n",
        "line 1: the record's 4 symbols",
    );
}

#[test]
fn a_truncated_file_is_an_error() {
    let fastq = "@a\nACGT\n+\nIIII\n@b\nACGT\n+\nIIII";
    for end in fastq.find("@b").unwrap() + 1..fastq.len() {
        refused("t.fq", &fastq[..end], "line 5: the file is truncated");
    }
    let zipped = gzip(CLEAN);
    for end in 1..zipped.len() {
        refused("t.csv.gz", &zipped[..end], "");
    }
    let wide = utf16("\u{feff}ab\ncd\n");
    refused(
        "t.txt",
        &wide[..wide.len() - 1],
        "line 2: invalid UTF-8 or UTF-16",
    );
    refused("t.txt", &"aé".as_bytes()[..2], "invalid UTF-8");
    refused("t.txt", "ab\n\0\0\0\0", "line 2: invalid");
    refused("t.fa", ">a\nACGT\n>b\n", "line 3: the file is truncated");
    refused(
        "t.csv",
        "string,label\nab,x\na",
        "line 3: the header has 2 cells",
    );
    refused("t.csv", "group,string\n1,\"a, b", "never closes");
    refused(
        "t.jsonl",
        "{\"string\":\"a\"}\n{\"string\":\"b",
        "line 2: the JSON object is truncated",
    );
}

#[test]
fn cluster_separators_may_open_close_or_divide() {
    let expected = ["1: AC|AG", "2: ", "3: T"];
    assert_eq!(groups("c.txt", "AC\nAG\n===\n===\nT\n"), expected);
    assert_eq!(groups("c.txt", "AC\nAG\n=\n==\nT\n"), expected);
    assert_eq!(groups("c.txt", "===\nAC \nAG\n\n===\n===\nT\n"), expected);
    assert_eq!(
        groups("c.txt", "AC\r\nAG\r\n=== \r\n===\r\nT\r\n===\r\n"),
        expected
    );
    assert_eq!(
        groups("c.txt", "===\n===\nT\n===\n"),
        ["1: ", "2: T", "3: "]
    );
}

#[test]
fn json_lines_tell_an_empty_string_from_none() {
    let text = "{\"Group\":7,\"string\":\"\"}\n\n{\"group\":7,\"string\":\"a\"}\n{\"group\":\"x\",\"string\":null}\n";
    assert_eq!(groups("t.jsonl", text), ["7: |a", "x: "]);
    refused("t.jsonl", "{\"string\":7}\n", "not a string");
    refused(
        "t.jsonl",
        "{\"string\":\"a\"}\n{\"string\":\"a\",\"weight\":2}\n",
        "line 2: the key \"weight\"",
    );
    refused(
        "t.jsonl",
        "{\"string\":\"a\",\"weight\":2}\n{\"string\":\"a\"}\n",
        "line 2: no key is called \"weight\"",
    );
}

#[test]
fn rows_stay_in_step_with_their_labels() {
    let found = rows("t.csv", "label,string,weight\nx,a,heavy\ny,,\n,,\nz,c,\n").unwrap();
    assert_eq!(found.strings.to_vec(), ["a", "", "c"]);
    assert_eq!(found.labels.unwrap().to_vec(), ["x", "y", "z"]);
    assert_eq!(
        rows("t.csv", "string\na\n\"\"\nc\n\n")
            .unwrap()
            .strings
            .to_vec(),
        ["a", "", "c"]
    );
    assert_eq!(
        rows("t.txt", "\na\nb\n\n\n").unwrap().strings.to_vec(),
        ["a", "b"]
    );
    for (name, text) in [
        ("t.txt", "a\nb\n\nc\n"),
        ("t.csv", "string\nb\n\nc\n"),
        ("t.csv", "Title\nstring\n\nc\n"),
        ("t.csv", "string,note\nb,\n,\nc,\n"),
    ] {
        let message = rows(name, text).unwrap_err().to_string();
        assert!(message.contains("line 3: a blank line"), "{message}");
    }
}

#[test]
fn spaces_at_the_ends_are_kept_with_a_warning_or_trimmed() {
    let folder = Folder::with("t.txt", "ab\nab \nab \n");
    for (option, median, warnings) in [
        ("", "ab ", 1),
        ("--spaces keep", "ab ", 0),
        ("--spaces trim", "ab", 0),
    ] {
        let output = folder
            .command(&format!("median t.txt {option}"))
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(message.matches("warning: t.txt, line 2").count(), warnings);
        assert_eq!(message.lines().count(), warnings);
        assert_eq!(column(&stdout(output), "string"), [median]);
    }
}

#[test]
fn first_lines_may_be_longer_than_the_text_that_shows_the_format() {
    let read = "A".repeat(200_000);
    assert_eq!(
        rows("reads", &format!("@a\n{read}\n+\n{read}\n"))
            .unwrap()
            .strings
            .to_vec(),
        [&*read]
    );
    let others = ",other".repeat(40_000);
    assert_eq!(
        rows("t.csv", &format!("string{others}\na{others}\n"))
            .unwrap()
            .strings
            .to_vec(),
        ["a"]
    );
}

#[test]
fn other_formats_are_refused_by_name() {
    refused("t.xlsx", "PK", "cannot read .xlsx files");
    refused("t.json", "[\"a\",\n\"b\"]", "each line must hold one");
}
