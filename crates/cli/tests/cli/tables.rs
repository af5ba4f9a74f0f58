//! Tables that could be read in two ways are refused, with the line and the way to settle it.

use stringwise_cli::input::{Quotes, ReadOptions};

use crate::reading::{groups, groups_with, refused, utf16};
use crate::support::{Folder, column, stdout};

fn quotes(rule: Quotes) -> ReadOptions {
    let mut options = ReadOptions::default();
    options.text.quotes = Some(rule);
    options
}

#[test]
fn a_row_of_totals_is_not_taken_for_data() {
    for table in [
        "string,weight\nJon,1.5\nJohn,2\nTotal,3.5\n",
        "string,count,note\nJon,3,x\nJohn,1,\nTotal,4,\n",
        "weight;string\n1,26;Jon\n2;John\n3,3;Summe:\n\n",
        "group,string,weight\na,Jon,1\na,John,2\na Total,,3\nb,Ann,1\n",
    ] {
        let folder = Folder::with("t.csv", table);
        for command in ["median", "cluster -k 1", "distances"] {
            folder.fails(
                &format!("{command} t.csv"),
                "line 4: this looks like a row of totals",
            );
        }
    }
    let words = "string,weight\nTota1,1\nTotal,1\nT0tal,2\nTotal,5\n";
    assert_eq!(groups("t.csv", words), ["t: Tota1|Total|T0tal|Total"]);
}

#[test]
fn a_stray_quote_never_swallows_rows() {
    assert_eq!(
        groups("t.tsv", "group\tstring\n1\t\"a\n1\t\"b\"\n2\tc\"\n"),
        ["1: \"a|\"b\"", "2: c\""]
    );
    assert_eq!(
        groups("t.csv", "group,string\n1,5\" disk\n1,\"Hi\" there\n"),
        ["1: 5\" disk|\"Hi\" there"]
    );
    refused(
        "t.csv",
        "group,string\n1,\"a\n2,b\n",
        "line 2: a quote opens a cell and never closes",
    );
    refused(
        "t.csv",
        "group,string\n1,\"a\n2,\"b\"\n",
        "line 2: a quote opens",
    );

    refused(
        "t.csv",
        "id,string,note\n1,ab,\"x\n2,cd,y\n3,ef\"\n",
        "runs on to line 4",
    );
    for ragged in [
        "group,string\n1,\"a, b\n1,c\n1,5\"\n",
        "group,string,note\n1,\"a\n1,c\n1,5\"\n",
    ] {
        refused("t.csv", ragged, "line 2: a quoted cell runs on to line 4");
    }
    for two_strays in [
        "group,string\n1,\"a\n1,b\n1,c\"\n",
        "group,string,note\n1,\"a,\n1,b\n1,c\",\n",
    ] {
        refused(
            "t.csv",
            two_strays,
            "line 2: a quoted cell runs on to line 4",
        );
        let read = |rule| {
            groups_with("t.csv", two_strays, &quotes(rule))
                .unwrap()
                .remove(0)
                .strings
        };
        assert_eq!(read(Quotes::Text), ["\"a", "b", "c\""]);
        assert_eq!(read(Quotes::Csv).len(), 1);
    }
}

#[test]
fn quoted_cells_hold_anything() {
    let text = "group,string\r\n1,\"a,\"\"b\"\"\"\r\n1,\"two\r\n\r\nlines\"\r\n";
    assert_eq!(groups("t.csv", text), ["1: a,\"b\"|two\r\n\r\nlines"]);

    let from_pandas = "group\tstring\n1\t\"say \"\"hi\"\"\"\n";
    refused("t.tsv", from_pandas, "--quotes csv");
    assert_eq!(
        groups_with("t.tsv", from_pandas, &quotes(Quotes::Csv)).unwrap()[0].strings,
        ["say \"hi\""]
    );
}

#[test]
fn bad_tables_name_the_line() {
    refused("t.csv", "", "empty");
    refused("t.csv", "a,b\n", "--column");
    refused(
        "t.csv",
        b"Export\nf\xfcr mich\nstring\na\n",
        "line 2: invalid UTF-8",
    );
    refused("t.csv", "group,string\n", "there are no strings");
    refused(
        "t.csv",
        "name,text\na,b\n",
        "line 1: no column is called \"string\"",
    );
    refused("t.csv", "string,String\na,b\n", "two columns");
    refused(
        "t.csv",
        "group,string\n1,a\n1,b,c\n",
        "line 3: the header has 2 cells and this row 3",
    );
    refused(
        "t.csv",
        "group,string\n1\n1,b\n",
        "line 2: the row ends before the column \"string\"",
    );
    refused(
        "t.csv",
        "group,string\n1,a\n,b\n",
        "line 3: the group is empty",
    );
    for weight in ["-1", "NaN", "inf", "", "n/a", "\"1,234\""] {
        refused(
            "t.csv",
            format!("string,weight\na,1\nb,{weight}\n"),
            "line 3: the weight",
        );
    }
    refused(
        "t.csv",
        "string;weight\na;1.234\nb;0,5\n",
        "line 2: the weight 1.234 may be",
    );

    let folder = Folder::with("t.csv", "name,text\na,b\n");
    assert_eq!(
        column(
            &folder.ok("median t.csv --column Text --group-by name"),
            "group"
        ),
        ["a"]
    );
    folder.fails(
        "median t.csv --column text --group-by kind",
        "no column is called \"kind\"",
    );
    folder.fails(
        "median examples/amplicon.fasta --weight-by size",
        "no column is called \"size\"",
    );
}

#[test]
fn a_spreadsheet_quotes_commas_even_in_tsv() {
    let saved = utf16("\u{feff}group\tstring\r\n1\t\"Mill Lane, Oxford\"\r\n");
    refused("t.txt", &saved, "looks quoted by a spreadsheet");
    let read = groups_with("t.txt", saved, &quotes(Quotes::Csv)).unwrap();
    assert_eq!(read[0].strings, ["Mill Lane, Oxford"]);

    let typed = "group\tstring\r\n1\ta, b\r\n1\t\"c, d\"\r\n";
    assert_eq!(groups("t.tsv", typed), ["1: a, b|\"c, d\""]);
}

#[test]
fn a_row_that_holds_the_word_string_is_no_header() {
    refused(
        "t.csv",
        "id,text,type\n1,hi,string\n2,7,int\n",
        "line 2: \"string\" is here",
    );
    refused("t.csv", "word\nrope\ncord\nstring\ntwine\n", "--column");
    for title in ["Words\n2nd try\n", "Words\n2nd try\nby me\n\n"] {
        assert_eq!(groups("t.csv", format!("{title}string\na\n")), ["t: a"]);
    }
}

#[test]
fn a_lone_header_in_plain_text_brings_a_warning() {
    let folder = Folder::with("t.txt", "String\nNA\n");
    for (option, count, warns) in [
        ("", "2", true),
        ("--input-format text", "2", false),
        ("--input-format tsv", "1", false),
    ] {
        let output = folder
            .command(&format!("median t.txt {option}"))
            .output()
            .unwrap();
        assert_eq!(output.stderr.starts_with(b"warning: t.txt, line 1"), warns);
        assert_eq!(column(&stdout(output), "count"), [count]);
    }
}
