//! Seeded fuzzing of the parsers and writers. Set `STRINGWISE_FUZZ_CASES` for a longer run.

use clap::ValueEnum;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use stringwise_cli::input::{
    Group, Groups, InputFormat, Quotes, ReadOptions, Spaces, normalized, read_groups, read_rows,
};
use stringwise_cli::output::{OutputOptions, RecordWriter};

use crate::streaming::all_groups;
use crate::support::Folder;

const SEEDS: [&str; 7] = [
    "group,string,weight\na,\"x,\"\"y\"\"\",1.5\nb,z,2\na,é,\"0,5\"\n",
    "Title\nid;String;group\r\n1;\"two\nlines\";g\r\n",
    "group\tstring\n1\t\"a\n2\tb\n",
    "===\nAC\n===\n===\nGT\n",
    ">a b\nAC\ngt\n>c\nT\n",
    "@a\nAC\n+\n@I\n@b\nG\n+\nI\n",
    "{\"group\":1,\"string\":\"a\",\"weight\":2}\n{\"group\":2,\"string\":null,\"weight\":0}\n",
];
const PIECES: [&str; 24] = [
    "\"", "\"\"", ",", ";", "\t", "|", "\n", "\r", "\r\n", " ", ">", "@", "+", "===", "\0",
    "\u{feff}", "\u{301}", "\u{a0}", "🦉", "A", "a", "1", "string", "group",
];

fn cases() -> u64 {
    std::env::var("STRINGWISE_FUZZ_CASES").map_or(1500, |cases| cases.parse().unwrap())
}

fn keeping_spaces() -> ReadOptions {
    ReadOptions {
        spaces: Some(Spaces::Keep),
        ..ReadOptions::default()
    }
}

fn mutated(rng: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    let mut bytes = SEEDS.choose(rng).unwrap().as_bytes().to_vec();
    for _ in 0..rng.random_range(1..5) {
        let start = rng.random_range(0..=bytes.len());
        let end = bytes
            .len()
            .min(start + [0, 0, 1, 5, 50].choose(rng).unwrap());
        let piece = match rng.random_range(0..20) {
            0 => vec![rng.random()],
            1..5 => Vec::new(),
            _ => PIECES.choose(rng).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(start..end, piece);
    }
    bytes
}

#[test]
fn a_damaged_file_is_read_consistently_or_refused_by_name() {
    let folder = Folder::new();
    for case in 0..cases() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(case);
        let bytes = mutated(rng);
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let path = folder.write("damaged", bytes);
        let mut options = keeping_spaces();
        options.input_format = InputFormat::value_variants()
            .choose(rng)
            .copied()
            .filter(|_| rng.random_bool(0.4));
        options.text.quotes = Quotes::value_variants()
            .choose(rng)
            .copied()
            .filter(|_| rng.random_bool(0.3));

        let read = |room| {
            let groups = Groups::open_keeping(&[&path], &options, room)
                .map_err(|error| error.to_string())?;
            let total = groups.total();
            let groups = all_groups(groups, false);
            assert_eq!(groups.len(), total, "{shown:?}");
            Ok::<_, String>(groups)
        };
        let kept = read(1 << 20);
        assert_eq!(kept, read(0), "{shown:?}");
        match kept {
            Ok(groups) => {
                let weighed = |group: &Group| {
                    group
                        .weights
                        .as_ref()
                        .is_none_or(|weights| weights.len() == group.strings.len())
                };
                assert!(groups.iter().all(weighed), "{shown:?}");
            }
            Err(message) => assert!(message.contains("damaged"), "{shown:?}: {message}"),
        }
        if let Ok(rows) = read_rows(&path, &options) {
            let mut columns = [&rows.labels, &rows.ids].into_iter().flatten();
            assert!(
                columns.all(|column| column.len() == rows.strings.len()),
                "{shown:?}"
            );
        }
        std::fs::remove_file(path).unwrap();
    }
}

#[test]
fn what_is_written_reads_back_or_is_refused() {
    let folder = Folder::new();
    for case in 0..cases() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(case);
        let mut string = || {
            let string: String = (0..rng.random_range(0..4))
                .map(|_| *PIECES.choose(rng).unwrap())
                .collect();
            normalized(&string).into_owned()
        };
        let strings = [string(), string()];
        let extension = ["tsv", "jsonl", "fasta", "fastq", "csv"][case as usize % 5];
        let path = folder.path(&format!("out.{extension}"));
        let options = OutputOptions {
            output: Some(path.clone()),
            format: None,
        };
        let mut writer = RecordWriter::create(&options, &["group", "string"]).unwrap();
        match strings
            .iter()
            .try_for_each(|string| writer.write(&["g".into(), string.into()]))
        {
            Ok(()) => writer.finish().unwrap(),
            Err(error) => {
                assert!(format!("{error:#}").contains(".jsonl") && extension != "jsonl");
                continue;
            }
        }
        let mut options = keeping_spaces();
        options.text.quotes = (extension == "csv").then_some(Quotes::Csv);
        let read = match extension {
            // A spreadsheet has no way to tell an empty string from none, nor to show a NUL.
            "csv" if strings.concat().contains('\0') => continue,
            "csv" => read_rows(&path, &options).map(|rows| rows.strings.to_vec()),
            _ => read_groups(&path, &options).map(|mut groups| groups.remove(0).strings),
        };
        let read = read.unwrap_or_else(|error| panic!("{strings:?}: {error}"));
        let unguarded = read.iter().map(|string| string.trim_start_matches('\''));
        assert_eq!(unguarded.collect::<Vec<_>>(), strings, "{extension}");
        std::fs::remove_file(path).unwrap();
    }
}
