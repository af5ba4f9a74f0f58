//! `stringwise distance`, `distances`, `mean` and `costs`, and cost files.

use crate::support::{Folder, column};

#[track_caller]
fn distance(folder: &Folder, arguments: &str) -> String {
    column(&folder.ok(&format!("distance {arguments}")), "distance").concat()
}

#[test]
fn symbols_decide_what_one_edit_is() {
    let folder = Folder::new();
    for (symbols, expected) in [
        ("words", "1"),
        ("graphemes", "2"),
        ("chars", "3"),
        ("bytes", "9"),
    ] {
        assert_eq!(
            distance(&folder, &format!("'go x🇩🇪' 'go y' --symbols {symbols}")),
            expected
        );
    }
    assert_eq!(distance(&folder, "caf\u{e9} cafe\u{301}"), "0");
    assert_eq!(distance(&folder, "'' abc"), "3");
    for space in ["\t", " \x0b", "\u{3000}"] {
        assert_eq!(
            distance(&folder, &format!("'a{space}b' 'a b' --symbols words")),
            "0"
        );
    }
    assert_eq!(distance(&folder, "'a\r\n' a --symbols graphemes"), "1");
}

#[test]
fn a_distance_past_the_cutoff_is_infinite() {
    let folder = Folder::with("w.txt", "cat\ncart\ndog\n");
    assert_eq!(distance(&folder, "kitten sitting --cutoff 3"), "3");
    assert_eq!(distance(&folder, "kitten sitting --cutoff 2"), "inf");
    assert_eq!(
        folder.ok("distance kitten sitting --cutoff 2 --format jsonl"),
        "{\"distance\":null}\n"
    );
    assert_eq!(
        column(&folder.ok("distances w.txt --cutoff 2"), "1"),
        ["0", "1", "inf"]
    );
    folder.fails("distance a b --cutoff -1", "the cutoff is -1");
}

#[test]
fn long_strings_come_from_files() {
    let folder = Folder::with("a.fa", ">a\nacgt\nACGT\n");
    folder.write("b.txt", "ACGTACG\n");
    assert_eq!(distance(&folder, "--files a.fa b.txt"), "1");
    folder.fails(
        "distance --files a.fa examples/names.txt",
        "there are 12 strings",
    );
}

#[test]
fn scripts_are_records_when_a_format_is_given() {
    let folder = Folder::new();
    assert_eq!(
        folder.ok("distance ring brink --script --substitute 1.5 --format tsv"),
        "operation\tsource\ttarget\tfrom\tto\tcost\ninsert\t0\t0\t\tb\t1\nreplace\t3\t4\tg\tk\t1.5\n"
    );
    assert_eq!(
        column(
            &folder.ok("distance ad abc --all-scripts --format tsv"),
            "script"
        ),
        ["1", "1", "2", "2"]
    );
    assert_eq!(
        column(
            &folder.ok("distance ad abc --all-scripts=1 --format tsv"),
            "script"
        ),
        ["1", "1"]
    );
    folder.fails("distance ad abc --all-scripts=1000001", "past the limit");
    assert_eq!(
        folder.ok("distance a ab --matrix -"),
        "id\tε\ta\tb\nε\t0\t1\t2\na\t1\t0\t1\n"
    );
}

#[test]
fn every_form_of_a_cost_table_gives_one_distance() {
    let json = r#"{"version": 1, "insertions": {" ": 0.125}, "deletions": {",": 0.5}, "substitutions": {"e\u0301": {"e": 0.25}}}"#;
    let forms = [
        ("c.json", json.to_owned()),
        ("bare.csv", "é,e,0.25\n\",\",,0.5\n, ,0.125\n".into()),
        ("c.txt", format!("\u{feff}{json}")),
        (
            "c.csv",
            "from,to,cost\né,e,0.25\n\",\",,0.5\n, ,0.125\n".into(),
        ),
        (
            "excel.csv",
            "Costs;;\r\nTo;From;Cost\r\ne;é;0,25\r\n;,;0,5\r\n ;;0,125\r\n".into(),
        ),
        (
            "c.tsv",
            "from\tto\tcost\né \t e\t0.25\n,\t\t0.5\n\t \t0.125\n".into(),
        ),
    ];
    let folder = Folder::new();
    for (name, contents) in forms {
        folder.write(name, contents);
        assert_eq!(
            distance(&folder, &format!(",xéxx 'xex x' --costs {name}")),
            "0.875",
            "{name}"
        );
        assert_eq!(
            distance(&folder, &format!("e é --costs {name} --substitute 1.75")),
            "1.75",
            "{name}"
        );
    }
}

#[test]
fn cost_tables_may_name_words_and_bytes() {
    let folder = Folder::with("w.csv", "from,to,cost\nSt,Street,0.1\n");
    assert_eq!(
        distance(
            &folder,
            "'High St' 'High Street' --costs w.csv --symbols words"
        ),
        "0.1"
    );
    folder.fails(
        "distance a b --costs w.csv",
        "w.csv, line 2: \"St\" is not one symbol under --symbols chars",
    );
    folder.write("b.csv", "from,to,cost\n\\xa9,\\xa8,0.5\n");
    assert_eq!(
        distance(&folder, "é è --costs b.csv --symbols bytes"),
        "0.5"
    );
}

#[test]
fn bad_costs_name_their_place() {
    let folder = Folder::new();
    for (rows, expected) in [
        (
            "a,b,-1",
            "c.csv, line 2: the cost of replacing 'a' with 'b' is -1",
        ),
        ("a,b,NaN", "line 2: the cost \"NaN\" is not a finite number"),
        ("a,b,1\na,b,2", "line 3: this edit already has the cost 1"),
        ("a,a,1", "line 2: replacing 'a' with itself"),
        (",,1", "--insert"),
        ("", "there are no costs"),
    ] {
        folder.write("c.csv", format!("from,to,cost\n{rows}\n"));
        folder.fails("distance a b --costs c.csv", expected);
    }
    folder.write("c.json", "{\n\"insrt\": 2}");
    folder.fails(
        "distance a b --costs c.json",
        "c.json: unknown field `insrt`",
    );
    for other_form in ["[1, 2, 3, 4]", r#"{"substitutions": [["a", "b", 0.5]]}"#] {
        folder.write("c.json", other_form);
        folder.fails("distance a b --costs c.json", "is an object like {");
    }
    folder.fails("distance a b --insert -1", "the cost of an insertion is -1");
}

#[test]
fn the_closure_mends_a_table_for_means() {
    let folder = Folder::with("c.csv", "from,to,cost\nk,,9\n");
    assert_eq!(
        column(&folder.ok("costs c.csv"), "holds"),
        ["false", "false"]
    );
    folder.fails("mean ak a --costs c.csv", "triangle inequality");
    folder.ok("costs c.csv --closure -o closed.json");
    assert_eq!(
        column(&folder.ok("costs closed.json"), "holds"),
        ["true", "false"]
    );
    assert_eq!(
        column(&folder.ok("mean ak a --costs closed.json --at 1"), "alpha"),
        ["2"]
    );
}

#[test]
fn means_go_by_fraction_by_distance_or_step_by_step() {
    let folder = Folder::new();
    assert_eq!(
        folder.ok("mean a abc"),
        "string\talpha\tdistance\nab\t1\t2\n"
    );
    assert_eq!(
        column(&folder.ok("mean a abc --alpha 2"), "string"),
        ["abc"]
    );
    assert_eq!(
        column(
            &folder.ok("mean 'x y' 'x z w' --path --symbols words"),
            "alpha"
        ),
        ["0", "1", "2"]
    );
    folder.fails("mean a b --at 1.5", "from 0 to 1");
}

#[test]
fn rows_are_sources_and_columns_are_targets() {
    let folder = Folder::with("a.csv", "id,string\nshort,a\nempty,\n");
    folder.write("b.txt", "abc\na\n\n");
    assert_eq!(
        folder.ok("distances a.csv b.txt --insert 2"),
        "id\t1\t2\nshort\t4\t0\nempty\t6\t2\n"
    );
}

#[test]
fn a_matrix_is_the_same_by_blocks_and_whole() {
    let string = |n: u32| format!("{n:b}{:o}{}\n", n * n, "x".repeat(12));
    let folder = Folder::with("s.txt", (0..800).map(string).collect::<String>());
    assert!(folder.ok("distances s.txt") == folder.ok("distances s.txt s.txt --threads 1"));
}

#[test]
fn spaces_that_lay_out_a_cost_table_are_no_symbols() {
    let folder = Folder::new();
    for header in ["from,to,cost", "from, to, cost"] {
        let rows = "a, , 0.25\n , b, 0.125\n\" \",, 0.5";
        folder.write("c.csv", format!("{header}\n{rows}\n"));
        assert_eq!(distance(&folder, "'axx x' xxxb --costs c.csv"), "0.875");
    }
}

#[test]
fn a_lower_case_table_applies_to_fasta() {
    let fasta = ">x\nac\n>y\ngc\n";
    let folder = Folder::with("t.fa", fasta);
    for rows in [
        "a,g,0.5",
        "A,G,0.5",
        "a,A,0.25\na,g,0.5",
        "A,G,0.5\na,g,0.25",
    ] {
        folder.write("c.csv", format!("from,to,cost\n{rows}\n"));
        let matrix = folder.ok("distances t.fa --costs c.csv");
        assert_eq!(column(&matrix, "y"), ["0.5", "0"]);
        assert_eq!(folder.piped("distances - --costs c.csv", fasta), matrix);
        let median = folder.piped("median - --costs c.csv", fasta);
        assert_eq!(column(&median, "sod"), ["0.5"]);
    }
    folder.write("t.txt", "ac\n");
    folder.fails("median t.fa t.txt --costs c.csv", "only some of the files");
}

#[test]
fn what_is_compared_with_fasta_is_read_as_upper_case_too() {
    let folder = Folder::with("t.fa", ">x\nacgt\n");
    folder.write("t.txt", "acgt\n");
    for [a, b] in [["t.fa", "t.txt"], ["t.txt", "t.fa"]] {
        assert_eq!(distance(&folder, &format!("--files {a} {b}")), "0");
        assert!(folder.ok(&format!("distances {a} {b}")).ends_with("\t0\n"));
        let nearest = folder.ok(&format!("cluster {a} --nearest {b}"));
        assert_eq!(column(&nearest, "distance"), ["0"]);
    }
}

#[test]
fn json_costs_do_not_take_the_encoding_of_the_strings() {
    let folder = Folder::with("c.json", r#"{"deletions": {"é": 0.5}}"#);
    assert_eq!(
        distance(&folder, "aé a --costs c.json --encoding latin1"),
        "0.5"
    );
}
