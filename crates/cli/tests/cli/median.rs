//! `stringwise median`.

use crate::support::{Folder, column};

#[test]
fn an_empty_cluster_keeps_its_place() {
    let folder = Folder::with("c.txt", "AC\nAC\n=====\n=====\nGT\n");
    assert_eq!(
        folder.ok("median c.txt"),
        "group\tstring\tsod\tcount\n1\tAC\t0\t2\n2\t\t\t0\n3\tGT\t0\t1\n"
    );
    let json = folder.ok("median c.txt --format jsonl");
    assert_eq!(
        json.lines().nth(1),
        Some(r#"{"group":"2","string":null,"sod":null,"count":0}"#)
    );
}

#[test]
fn standard_input_is_one_group() {
    let output = Folder::new().piped("median -", "abc\n\nabc\nabd\n");
    assert_eq!(output, "group\tstring\tsod\tcount\nstdin\tabc\t1\t3\n");
}

#[test]
fn weights_decide_the_median() {
    let folder = Folder::with("w.csv", "string,weight,votes\naa,1,5\nbb,2.5,1\n");
    assert_eq!(column(&folder.ok("median w.csv"), "string"), ["bb"]);
    assert_eq!(
        column(&folder.ok("median w.csv --weight-by votes"), "string"),
        ["aa"]
    );
}

#[test]
fn an_error_names_its_group_and_leaves_no_file() {
    let folder = Folder::with("w.csv", "group,string,weight\nx,,\ny,a,1\nz,a,0\n");
    folder.fails("median w.csv -o out.tsv", "group \"z\": every weight is 0");
    assert_eq!(folder.read("w.csv").lines().count(), 4);
}

#[test]
fn every_method_finds_the_word_in_its_noisy_copies() {
    let folder = Folder::with("t.txt", "median\nmedian\nmedan\nmediann\nnedian\n");
    for method in median::Method::ALL {
        let output = folder.ok(&format!("median t.txt --method {method} --certify"));
        assert_eq!(
            output.lines().nth(1),
            Some("t\tmedian\t3\t5\t3\ttrue"),
            "{method}"
        );
    }
    assert_eq!(
        column(&folder.ok("median t.txt --length 5"), "string"),
        ["medan"]
    );
    folder.fails(
        "median t.txt --length 5 --method set",
        "only the method `search`",
    );
}

#[test]
fn costs_decide_the_median() {
    let folder = Folder::with("t.txt", "a\nb\nb\n");
    folder.write("c.csv", "from,to,cost\na,b,0.25\n");
    assert_eq!(
        column(&folder.ok("median t.txt --costs c.csv"), "string"),
        ["a"]
    );
    folder.fails("median t.txt --costs c.csv --certify", "not symmetric");
}

#[test]
fn threads_change_nothing() {
    let row = |n: u32| format!("{}\t{:b}\n", n / 3, n * n);
    let folder = Folder::with(
        "t.tsv",
        format!("group\tstring\n{}", (0..4000).map(row).collect::<String>()),
    );
    assert!(folder.ok("median t.tsv --threads 1") == folder.ok("median t.tsv --threads 2"));
}

#[test]
fn work_begun_during_the_check_does_not_outlive_what_it_finds() {
    let row = |n: u32| format!("{}\t{:b}\n", n / 2, n % 16);
    let rows = format!(
        "group\tstring\n{}",
        (0..60_000).map(row).collect::<String>()
    );
    let folder = Folder::with("t.tsv", &rows);
    let median = |threads| folder.ok(&format!("median t.tsv --method set --threads {threads}"));
    assert!(median(1) == median(2));
    folder.write("t.tsv", format!("{rows}{}", "0\tlate\n".repeat(3)));
    assert_eq!(column(&median(2), "string")[0], "late");
    folder.write("t.tsv", rows + "one\ttoo\tmany\n");
    folder.fails("median t.tsv --method set --threads 2", "line 60002");
}

#[test]
fn bytes_that_make_no_text_are_an_error() {
    let folder = Folder::with("t.txt", "é\n");
    assert_eq!(
        column(&folder.ok("median t.txt --symbols bytes"), "string"),
        ["é"]
    );
    folder.fails("median t.txt --symbols bytes --length 1", "not valid UTF-8");
}
