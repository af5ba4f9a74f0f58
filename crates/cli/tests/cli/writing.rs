//! The formats of records and matrices.

use std::fs::{self, File};
use std::io::BufReader;

use stringwise_cli::output::{OutputOptions, RecordWriter};

use crate::support::{Folder, column};

#[test]
fn records_read_back_from_every_format() {
    let folder = Folder::new();
    let medians = folder.ok("median examples/reads.tsv");
    for name in [
        "m.tsv", "m.csv", "m.jsonl", "m.fasta", "m.fastq", "m.fq.gz", "m",
    ] {
        assert_eq!(
            folder.ok(&format!("median examples/reads.tsv -o {name}")),
            ""
        );
        let again = folder.ok(&format!("cluster {name} -k 1"));
        assert_eq!(
            column(&again, "string"),
            column(&medians, "string"),
            "{name}"
        );
    }
    assert!(folder.read("m.fasta").starts_with(">strand1 sod="));
    folder.fails("median examples/reads.tsv -o m.xlsx", "cannot write .xlsx");
}

#[test]
fn a_string_that_would_not_read_back_is_refused() {
    let folder = Folder::with("t.txt", "a\tb\n");
    for output in ["", "-o m.tsv", "-o m.fasta", "-o m.fastq"] {
        folder.fails(&format!("median t.txt {output}"), ".jsonl");
    }
    assert!(
        folder
            .ok("median t.txt --format jsonl")
            .contains(r#""string":"a\tb""#)
    );
}

#[test]
fn an_empty_median_is_not_written_as_no_result() {
    let folder = Folder::with("t.txt", "A\nB\n");
    for output in ["", "-o m.tsv", "-o m.fasta", "-o m.fastq"] {
        folder.fails(
            &format!("median t.txt --length 0 {output}"),
            "is empty; write .jsonl",
        );
    }
    folder.ok("median t.txt --length 0 -o m.jsonl");
    assert!(
        folder
            .ok("median m.jsonl --format jsonl")
            .contains(r#""string":"","sod":0,"count":1"#)
    );
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_on_a_terminal() {
    let folder = Folder::with(
        "t.tsv",
        "id\tgroup\tstring\n+x\t@g\t=1+1\ny\t-1\t\u{1b}[2J\n",
    );
    let csv = folder.ok("median t.tsv --format csv");
    assert!(csv.contains("\n\"'@g\",\"'=1+1\",0,1\n-1,"), "{csv}");
    assert!(
        folder
            .ok("distances t.tsv --format csv")
            .starts_with("id,\"'+x\",y\n\"'+x\",0,")
    );
    assert!(
        folder
            .ok("median t.tsv --format table")
            .contains(r"\u{1b}[2J")
    );
}

#[test]
fn confidences_become_phred_qualities() {
    let folder = Folder::new();
    let options = OutputOptions {
        output: Some(folder.path("c.fastq")),
        format: None,
    };
    let mut writer = RecordWriter::create(&options, &["group", "string"]).unwrap();
    writer
        .write_with_confidences(&["g".into(), "ACGT".into()], &[0.0, 0.9, 0.999, 1.0])
        .unwrap();
    writer
        .write(&["empty".into(), None::<&str>.into()])
        .unwrap();
    writer.finish().unwrap();
    assert_eq!(
        folder.read("c.fastq"),
        "@g\nACGT\n+\n!+?~\n@empty no_result\n\n+\n\n"
    );
}

#[test]
fn npy_has_a_padded_header_and_rows_of_floats() {
    let folder = Folder::with("a.txt", "a\nabc\n");
    folder.write("b.txt", "a\nab\nabcde\n");
    folder.ok("distances a.txt b.txt -o d.npy");
    let bytes = fs::read(folder.path("d.npy")).unwrap();
    let (header, data) = bytes.split_at(128);
    assert!(header.starts_with(
        b"\x93NUMPY\x01\x00\x76\x00{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), } "
    ));
    assert_eq!(header[127], b'\n');
    assert_eq!(
        data,
        [0.0, 1.0, 4.0, 2.0, 1.0, 2.0]
            .map(f64::to_le_bytes)
            .concat()
    );
}

#[test]
fn libsvm_classes_are_numbered_as_in_the_training_set() {
    let folder = Folder::with("train.csv", "label,string\nspam,a\nham,ab\n");
    folder.write("test.csv", "label,string\nspam,abc\neggs,a\n,a\n");
    folder.write("numbers.csv", "label,string\n-1,a\n2.5,ab\n");
    let libsvm = |files: &str| folder.ok(&format!("distances {files} --format libsvm"));
    assert_eq!(libsvm("train.csv"), "2 0:1 1:0 2:1\n1 0:2 1:1 2:0\n");
    assert_eq!(
        libsvm("test.csv train.csv"),
        "2 0:1 1:2 2:1\n3 0:2 1:0 2:1\n0 0:3 1:0 2:1\n"
    );
    assert_eq!(libsvm("numbers.csv"), "-1 0:1 1:0 2:1\n2.5 0:2 1:1 2:0\n");
}

#[test]
fn a_heat_map_runs_from_the_least_value_to_the_greatest() {
    let folder = Folder::with("a.txt", "a\nabc\n");
    folder.ok("distances a.txt -o d.png");
    let file = BufReader::new(File::open(folder.path("d.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut shades = vec![0; 512 * 512];
    assert_eq!(reader.next_frame(&mut shades).unwrap().width, 512);
    assert_eq!(
        [0, 511, 511 * 512, 512 * 512 - 1].map(|pixel| shades[pixel]),
        [0, 255, 255, 0]
    );
}

#[test]
fn csv_files_tell_a_spreadsheet_their_encoding() {
    let folder = Folder::with("t.csv", "id,string\né,a\n");
    for command in ["median", "distances"] {
        folder.ok(&format!("{command} t.csv -o out.csv"));
        assert!(folder.read("out.csv").starts_with('\u{feff}'), "{command}");
    }
}
