//! `stringwise shapes` and its files.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use stringwise_cli::drawings::{ReadOptions, read};

use crate::support::{Folder, column};

const CORNER: &str = r#"{"word":"a","key_id":"1","drawing":[[[0,0,4],[0,4,4]],[[9],[9]]]}"#;

/// The points that the command makes of one drawing, which is its own set median.
fn points(name: &str, contents: &str) -> String {
    let folder = Folder::with(name, contents);
    let tsv = folder.ok(&format!("shapes median {name} --method set --format tsv"));
    ["stroke", "x", "y"]
        .map(|name| column(&tsv, name).join(" "))
        .join("\n")
}

fn svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">{body}</svg>"#)
}

#[test]
fn every_format_gives_the_same_drawing() {
    let expected = points("a.ndjson", CORNER);
    let raw =
        r#"{"word":"a","drawing":[[[0,0,0,4],[0,0,4,4],[0,7,15,31]],[[],[],[]],[[9],[9],[80]]]}"#;
    let moved = r#"<rect width="20" height="20" fill="white"/>
        <g transform="translate(1 1)" stroke="red"><polyline points="-1,-1 -1,3 3,3"/><path d="M8 8h0"/></g>"#;
    for (name, contents) in [
        ("raw.ndjson", raw),
        ("no-extension", CORNER),
        ("a.csv", "stroke,x,y\n1,0,0\n1,0,4\n1,4,4\n2,9,9\n"),
        (
            "saved.csv",
            "\u{feff}Pen\r\n\r\nID;Stroke; Y ;X\r\n7;a;0,0;0\r\n7;a;4,0;0\r\n;;;\r\n7;a;4;4\r\n7;b;9;9\r\n",
        ),
        ("a.svg", &svg(r#"<path d="M0 0v4h4M9 9h0"/>"#)),
        ("moved.svg", &svg(moved)),
    ] {
        assert_eq!(points(name, contents), expected, "{name}");
    }
}

#[test]
fn svg_curves_are_followed() {
    let circle = points("a.svg", &svg(r#"<circle cx="10" cy="10" r="5"/>"#));
    let numbers = |row: &str| row.split(' ').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = circle.lines().map(numbers).collect();
    for (x, y) in rows[1].iter().zip(&rows[2]) {
        assert!(((x - 10.0).hypot(y - 10.0) - 5.0).abs() < 0.02, "{x} {y}");
    }
    let two = Folder::with("a.svg", svg(r#"<path d="M0 0h4v1"/><path d="M0 0v4h1"/>"#));
    assert_eq!(
        column(&two.ok("shapes median a.svg --each-path"), "count"),
        ["2"]
    );
}

#[test]
fn bad_drawings_are_named() {
    let line = |drawing: &str| format!("{CORNER}\n{{\"key_id\":\"b\",\"drawing\":{drawing}}}");
    for (name, contents, message) in [
        (
            "a.ndjson",
            line("[]"),
            r#"line 2: drawing "b": it has no points"#,
        ),
        (
            "a.ndjson",
            line("[[[0,NaN],[0,1]]]"),
            r#"drawing "b" holds NaN"#,
        ),
        (
            "a.ndjson",
            line("[[[0,null],[0,1]]]"),
            "lists of numbers: invalid type: null",
        ),
        (
            "a.ndjson",
            line("[[[0,1e300],[0,1]]]"),
            r#""b": point 2 of stroke 1"#,
        ),
        ("a.ndjson", line("[[[0,1],[0]]]"), "2 x and 1 y values"),
        (
            "a.ndjson",
            line("[[[0,1],[1,2],[2,3],[3,4]]]"),
            "it is not [[x, x",
        ),
        ("a.ndjson", CORNER[..50].into(), "truncated"),
        ("a.ndjson", String::new(), "there are no drawings"),
        ("a.csv", "id,x,y\nb,NaN,1\n".into(), r#"drawing "b""#),
        (
            "a.csv",
            "id,x,y\nb,0,1\n,2,3\n".into(),
            "line 3: the cell that names",
        ),
        (
            "a.csv",
            "id,label,x,y\nb,c,0,1\nb,,2,3\n".into(),
            "differ in their label",
        ),
        (
            "a.csv",
            "id,x,y\nb,0,1\nb,2,3\nTotal,2,4\n".into(),
            "line 4: this looks like a row of totals",
        ),
        ("a.csv", "id,x\nb,1\n".into(), r#"no column is called "y""#),
        ("a.svg", svg(""), r#"drawing "a": it has no points"#),
        (
            "a.csv",
            "id,label,x,y\nb,C,0,1\nb,c,2,3\nb,c,4,5\n".into(),
            r#""C" and "c""#,
        ),
        (
            "a.svg",
            svg(r#"<path d="M0 0L5 5LNaN 1"/>"#),
            r#"drawing "a" holds NaN"#,
        ),
        ("a.svg", svg("<path"), "a.svg"),
    ] {
        Folder::with(name, contents).fails(&format!("shapes median {name} -o out.svg"), message);
    }
}

#[test]
fn bad_options_are_named() {
    let folder = Folder::new();
    for (arguments, message) in [
        ("median examples/ticks.csv --gap 2", "the gap cost is 2.0"),
        (
            "median examples/ticks.csv --delta 0.001",
            "choose a larger Δ",
        ),
        ("median examples/ticks.csv -o a.png", "cannot write .png"),
        (
            "median examples/ticks.csv -o examples/ticks.csv",
            "is an input",
        ),
        (
            "median examples/ticks.csv --where label=heart",
            "no drawing meets",
        ),
        (
            "prototypes examples/heart.svg -o a.json",
            r#"drawing "heart" has no label"#,
        ),
        (
            "classify examples/ticks.csv examples/ticks.csv",
            "not a file of prototypes",
        ),
        ("morph examples/heart.svg", "no second drawing"),
        (
            "morph examples/ticks.csv --to heart",
            r#"id or label "heart""#,
        ),
        ("morph examples/ticks.csv --at 1.5", "the fraction is 1.5"),
    ] {
        folder.fails(&format!("shapes {arguments}"), message);
    }
}

#[test]
fn saved_prototypes_classify_other_drawings() {
    let folder = Folder::new();
    let fit = "shapes prototypes examples/gestures.ndjson --where split=train -k 2";
    let summary = folder.ok(&format!("{fit} -o p.json -o p.svg -o p.csv"));
    assert_eq!(column(&summary, "label")[..3], ["arrow", "arrow", "cross"]);
    assert_eq!(folder.read("p.svg").matches("of the class").count(), 8);
    for drawings in [
        "examples/gestures.ndjson --where split=test",
        "examples/ticks.csv",
        "p.csv",
    ] {
        let found = folder.ok(&format!("shapes classify p.json {drawings}"));
        assert_eq!(column(&found, "predicted"), column(&found, "label"));
    }
}

#[test]
fn folders_can_be_labels() {
    let medians =
        Folder::new().ok("shapes median examples/heart.svg examples/star.svg --label-by-folder");
    assert_eq!(column(&medians, "label"), ["examples"]);
    assert_eq!(column(&medians, "count"), ["2"]);
}

#[test]
fn morph_frames_read_back() {
    let folder = Folder::new();
    let summary =
        folder.ok("shapes morph examples/heart.svg examples/star.svg --frames 5 -o m.ndjson");
    assert_eq!(
        column(&summary, "fraction"),
        ["0", "0.25", "0.5", "0.75", "1"]
    );
    assert_eq!(column(&folder.ok("shapes median m.ndjson"), "count"), ["5"]);
}

#[test]
fn labels_stay_text() {
    let label = r#""</text><script>&\u0001""#;
    let folder = Folder::with("a.ndjson", CORNER.replace(r#""a""#, label));
    folder.ok("shapes median a.ndjson -o a.svg --format svg");
    let picture = folder.read("a.svg");
    assert!(picture.contains("&lt;/text&gt;&lt;script&gt;&amp;\u{fffd}"));
    // The picture is well-formed, since it can be read as a drawing.
    folder.ok("shapes median a.svg");
}

#[test]
fn damaged_files_give_an_error_or_finite_results() {
    let (folder, mut rng) = (Folder::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    let pieces = [
        "", "[", "]", ",", "\"", "\n", "-", ".", "0", "e14", "e38", "e-300", "Z", "M", "é",
    ];
    let (mut read_count, mut refused) = (0, 0);
    for name in ["gestures.ndjson", "ticks.csv", "heart.svg", "star.svg"] {
        let whole = folder.read(&format!("examples/{name}"));
        for _ in 0..200 {
            let mut bytes = whole
                .lines()
                .take(4)
                .collect::<Vec<_>>()
                .join("\n")
                .into_bytes();
            for _ in 0..rng.random_range(1..3) {
                let start = rng.random_range(..bytes.len());
                let end = bytes.len().min(start + rng.random_range(..3_usize));
                bytes.splice(start..end, pieces.choose(&mut rng).unwrap().bytes());
            }
            let Ok(records) = read(&folder.write(name, &bytes), &ReadOptions::default()) else {
                refused += 1;
                continue;
            };
            let median = shapes::Options::new().median(&records, None).unwrap();
            let points = median.drawing.strokes().concat();
            let mut numbers = points.as_flattened().iter().chain([&median.sod]);
            assert!(
                numbers.all(|x| x.is_finite()),
                "{}",
                String::from_utf8_lossy(&bytes)
            );
            read_count += 1;
        }
    }
    assert!(read_count > 100 && refused > 100, "{read_count} {refused}");
}
