//! Groups are the same whether they are kept from the first reading or streamed from a second.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use stringwise_cli::input::{Group, GroupView, Groups, ReadOptions};

use crate::support::{Folder, column};

pub fn all_groups(groups: Groups, read_ahead: bool) -> Vec<Group> {
    let mut all = Vec::new();
    for batch in groups.batches(read_ahead) {
        all.extend(batch.unwrap().groups().map(GroupView::to_group));
    }
    all
}

#[test]
fn groups_are_joined_across_batches() {
    const GROUPS: usize = 100_000;
    // Each group's second string comes 60,000 groups later, which is further than a batch holds.
    let mut rows: Vec<_> = (0..GROUPS)
        .flat_map(|group| [(group, group, 'a'), (group + 60_000, group, 'b')])
        .collect();
    rows.sort_unstable();
    let rows = rows
        .iter()
        .map(|(_, group, letter)| format!("{group},{letter}{group}\n"));
    let folder = Folder::with(
        "t.csv",
        format!("group,string\n{}", rows.collect::<String>()),
    );
    let groups = Groups::open_keeping(&[folder.path("t.csv")], &ReadOptions::default(), 0);
    let groups = all_groups(groups.unwrap(), true);
    assert_eq!(groups.len(), GROUPS);
    for (number, group) in groups.iter().enumerate() {
        assert_eq!(group.name, number.to_string());
        assert_eq!(group.strings, [format!("a{number}"), format!("b{number}")]);
    }
}

#[test]
fn scattered_groups_are_joined_in_order_of_first_appearance() {
    let folder = Folder::new();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..100 {
        let (mut text, mut expected) = (String::from("group,string,weight\n"), Vec::<Group>::new());
        let (scatter, mut number) = (rng.random_range(0.0..1.0), 0);
        for row in 0..rng.random_range(1..60) {
            number += u32::from(rng.random_bool(0.3));
            let name = if rng.random_bool(scatter) {
                rng.random_range(0..=number)
            } else {
                number
            }
            .to_string();
            text += &format!("{name},s{row},{row}\n");
            let place = expected
                .iter()
                .position(|group| group.name == name)
                .unwrap_or(expected.len());
            expected.resize(
                expected.len().max(place + 1),
                Group {
                    name,
                    ..Group::default()
                },
            );
            expected[place].strings.push(format!("s{row}"));
            expected[place]
                .weights
                .get_or_insert_default()
                .push(f64::from(row));
        }
        let path = folder.write("t.csv", text);
        for (room, read_ahead) in [(0, false), (0, true), (500, true), (1 << 20, true)] {
            let groups = Groups::open_keeping(&[&path], &ReadOptions::default(), room).unwrap();
            assert_eq!(groups.total(), expected.len());
            assert_eq!(all_groups(groups, read_ahead), expected);
        }
    }
}

#[test]
fn an_empty_file_among_others_is_a_group_with_no_strings() {
    let folder = Folder::new();
    let paths = [
        folder.write("a.txt", "x\n"),
        folder.write("b.txt", ""),
        folder.write("c.txt", "y\n"),
    ];
    for room in [0, 1 << 20] {
        let groups = Groups::open_keeping(&paths, &ReadOptions::default(), room).unwrap();
        let sizes: Vec<_> = all_groups(groups, false)
            .into_iter()
            .map(|group| (group.name, group.strings.len()))
            .collect();
        assert_eq!(sizes, [("a".into(), 1), ("b".into(), 0), ("c".into(), 1)]);
    }
}

#[test]
fn groups_never_span_files() {
    let folder = Folder::with("a.csv", "group,string\n1,x\n2,y\n");
    folder.write("b.csv", "group,string\n3,z\n");
    folder.write("c.csv", "group,string\n2,z\n");
    assert_eq!(
        column(&folder.ok("median a.csv b.csv"), "group"),
        ["1", "2", "3"]
    );
    assert_eq!(
        column(&folder.ok("median a.csv c.csv"), "group"),
        ["a.csv:1", "a.csv:2", "c.csv:2"]
    );
}

#[test]
fn a_pipe_too_large_to_keep_is_read_again_from_its_copy() {
    let padding = " ".repeat(1 << 20);
    let rows: String = (0..50)
        .map(|row| format!("{}\tw{}{padding}\n", row % 49, row % 49))
        .collect();
    let output = Folder::new().piped(
        "median - --symbols words --spaces keep",
        format!("group\tstring\n{rows}"),
    );
    assert_eq!(column(&output, "string")[..2], ["w0", "w1"]);
    assert_eq!(column(&output, "count")[..2], ["2", "1"]);
    assert_eq!(output.lines().count(), 50);
}

#[test]
fn a_file_that_shrinks_between_the_readings_is_an_error() {
    let folder = Folder::with("t.csv", "group,string\n1,a\n2,b\n");
    let groups = Groups::open_keeping(&[folder.path("t.csv")], &ReadOptions::default(), 0).unwrap();
    folder.write("t.csv", "group,string\n1,a\n");
    let error = groups.batches(false).find_map(Result::err).unwrap();
    assert!(error.to_string().contains("changed"), "{error}");
}
