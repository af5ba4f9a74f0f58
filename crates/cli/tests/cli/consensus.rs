//! `stringwise consensus`.

use median::consensus::LEARNING_GROUPS;

use crate::support::{Folder, column};

const MODEL_V1: &str = include_str!("consensus-model-v1.json");

/// What the command says on standard error, where it must succeed.
fn report(folder: &Folder, arguments: &str) -> String {
    let output = folder.command(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn an_empty_cluster_keeps_its_place() {
    let folder = Folder::with("c.txt", "ACGT\nACGT\nACT\n=====\n=====\nGT\n");
    let output = folder.ok("consensus c.txt");
    assert_eq!(column(&output, "string"), ["ACGT", "", "GT"]);
    assert_eq!(output.lines().nth(2), Some("2\t\t\t0\t"));
}

#[test]
fn qualities_are_lowest_where_copies_disagree() {
    let folder = Folder::with("c.txt", "ACGTACGT\nACGAACGT\nACGTACGT\nACGAACGT\n");
    folder.ok("consensus c.txt -o out.fastq");
    let fastq = folder.read("out.fastq");
    for (position, quality) in fastq.lines().nth(3).unwrap().bytes().enumerate() {
        assert_eq!(quality - b'!' < 10, position == 3, "{fastq}");
    }
}

#[test]
fn a_saved_model_gives_the_same_results() {
    let folder = Folder::with("text.txt", "né là ici\nné la ici\nné là ici\nne là ici\n");
    for input in [
        "examples/reads.tsv",
        "text.txt --symbols words",
        "text.txt --symbols bytes",
    ] {
        let learned = folder.ok(&format!("consensus {input} --save-model m.json"));
        assert_eq!(
            folder.ok(&format!(
                "consensus {input} --model m.json --save-model n.json"
            )),
            learned
        );
        assert_eq!(folder.read("m.json"), folder.read("n.json"));
    }
}

#[test]
fn a_version_1_model_still_opens_and_is_obeyed() {
    // In this model `l` is often read as `1` after `a`, and `1` is hardly ever misread.
    let folder = Folder::with("m.json", MODEL_V1);
    folder.write("c.txt", "ball\nba1l\n=====\nlab\n1ab\n1ab\n");
    assert_eq!(
        column(&folder.ok("consensus c.txt --model m.json"), "string"),
        ["ball", "1ab"]
    );
    assert_eq!(
        column(&folder.ok("consensus c.txt"), "string"),
        ["ba1l", "1ab"]
    );
    folder.write("c.fasta", ">1\nball\n>2\nba1l\n");
    assert_eq!(
        column(&folder.ok("consensus c.fasta --model m.json"), "string"),
        ["BALL"]
    );
}

#[test]
fn a_damaged_model_is_refused() {
    let folder = Folder::with("c.txt", "ab\n");
    let damages = [
        (r#""version": 1"#, r#""version": 2"#, "format version 2"),
        ("consensus-model", "costs", "the format is"),
        (r#""b""#, r#""a""#, "twice"),
        (r#""b""#, r#""word""#, "not on --symbols chars"),
        ("[[3]", "[[9]", "`confusions`"),
        (r#""edit_rate": 0.05"#, r#""edit_rate": -1"#, "out of range"),
        (r#""before": 1"#, r#""before": 9"#, "the most is"),
        (r#""before": 1"#, r#""before": 2"#, "should have 3 symbols"),
        ("}", "", "cannot be read as a consensus model"),
    ];
    for (sound, damaged, message) in damages {
        folder.write("m.json", MODEL_V1.replace(sound, damaged));
        folder.fails("consensus c.txt --model m.json", message);
    }
}

#[test]
fn no_file_is_overwritten_or_left_behind() {
    let folder = Folder::with("w.csv", "group,string,weight\ny,a,1\nz,a,0\n");
    folder.fails(
        "consensus w.csv --save-model m.json -o out.tsv",
        "group \"z\": every weight is 0",
    );
    folder.fails("consensus w.csv --save-model w.csv", "w.csv");
    folder.fails(
        "consensus examples/reads.tsv --truth w.csv -o w.csv",
        "w.csv",
    );
    folder.fails(
        "consensus w.csv --save-model out.tsv -o ./out.tsv",
        "two outputs",
    );
    folder.fails("consensus w.csv --length 999999999", "up to 200000 symbols");
}

#[test]
fn the_truth_is_matched_by_name_or_by_order_and_changes_nothing() {
    let folder = Folder::with("c.txt", "ACGT\n=====\n=====\nGGCC\n");
    let expected = "exactly right: 1 of 3 (33.33%); mean distance to the truth: 1.000\n";
    folder.write("list.txt", "ACGT\nTT\nGGC\n");
    folder.write("table.csv", "group,string\n3,GGC\n2,TT\n1,ACGT\n");
    folder.write("records.fasta", ">3\nGGC\n>2\nTT\n>1\nacgt\n");
    for truth in ["list.txt", "table.csv", "records.fasta"] {
        let arguments = format!("consensus c.txt --truth {truth}");
        assert_eq!(report(&folder, &arguments), expected, "{truth}");
        assert_eq!(folder.ok(&arguments), folder.ok("consensus c.txt"));
    }
    folder.write("reads.fasta", ">a\nacgt\n");
    folder.write("lower.txt", "acgt\n");
    for files in [
        "reads.fasta --truth lower.txt",
        "lower.txt --truth reads.fasta",
    ] {
        assert!(report(&folder, &format!("consensus {files}")).contains("right: 1 of 1"));
    }
    folder.write("part.csv", "group,string\n1,ACGT\n");
    assert!(
        report(&folder, "consensus c.txt --truth part.csv").ends_with("groups with no truth: 2\n")
    );
    folder.write("short.txt", "ACGT\nTT\n");
    folder.fails(
        "consensus c.txt --truth short.txt",
        "2 true strings for 3 groups",
    );
}

#[test]
fn the_model_is_frozen_after_the_first_groups() {
    let first = "ACGT\nACGT\nACT\n=====\n".repeat(LEARNING_GROUPS);
    let folder = Folder::with("first.txt", &first);
    folder.write("more.txt", first + &"xyz\nxyz\nxz\n=====\n".repeat(50));
    folder.ok("consensus first.txt --save-model first.json");
    let output = folder.ok("consensus more.txt --save-model more.json");
    assert_eq!(folder.read("first.json"), folder.read("more.json"));
    assert_eq!(column(&output, "string")[LEARNING_GROUPS + 49], "xyz");
}
