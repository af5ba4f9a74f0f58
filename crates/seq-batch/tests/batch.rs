//! Interning, lanes and runs, through the public interface.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{self, ThreadId};

use seq_batch::{Aligned, Alphabet, Cancelled, Lanes, Observer, Run, SimdLevel, longest_first};

#[test]
fn text_survives_interning() {
    let strings = ["gatta", "", "tag", "ñu\0🦉a", "zag", "ñ"];
    let (alphabet, corpus) = Alphabet::sorted(strings);
    assert!(alphabet.symbols().is_sorted());
    let decoded: Vec<String> = corpus.iter().map(|ids| alphabet.decode(ids)).collect();
    assert_eq!(decoded, strings);
    assert_eq!(alphabet.id(&'\0'), Some(0));
}

#[test]
fn symbols_with_one_hash_stay_apart() {
    #[derive(Clone, Debug, PartialEq, Eq)]
    struct Colliding(u8);
    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }
    let ids = Alphabet::default().encode(&[Colliding(7), Colliding(9), Colliding(7)]);
    assert_eq!(ids, [0, 1, 0]);
}

#[test]
fn text_of_any_length_is_numbered_as_its_characters_are() {
    let texts: Vec<String> = (0..40)
        .flat_map(|length| ["", "b", "é"].map(|end| "ac".repeat(20)[..length].to_owned() + end))
        .collect();
    let lists = texts.iter().map(|text| text.chars().collect::<Vec<_>>());
    let expected = Alphabet::default().encode_all(lists);
    assert_eq!(Alphabet::default().encode_all(&texts), expected);
}

#[test]
fn strings_of_one_length_keep_their_order() {
    let strings: [&[u32]; 6] = [&[5], &[], &[1, 2, 3], &[4], &[7, 8, 9], &[]];
    assert_eq!(longest_first(&strings), [2, 4, 0, 3, 1, 5]);
}

#[test]
fn lanes_are_transposed_and_padded() {
    let strings: [&[u32]; 3] = [&[5], &[1, 2, 3], &[]];
    let order = longest_first(&strings);
    assert_eq!(order, [1, 0, 2]);
    let lanes = Lanes::pack(order.iter().map(|&i| strings[i]), 4, 9, |id| id as u8);
    assert_eq!(lanes.cells(), [1, 5, 9, 9, 2, 9, 9, 9, 3, 9, 9, 9]);
    assert_eq!((lanes.rows(), lanes.lengths()), (3, &[3, 1, 0][..]));
}

#[test]
fn buffers_stay_aligned_as_they_grow() {
    let mut buffer = Aligned::<u16>::default();
    for len in [1, 100, 50, 10_000] {
        buffer.reuse(len);
        assert_eq!((buffer.len(), buffer.as_ptr() as usize % 64), (len, 0));
    }
}

#[test]
fn levels_are_found_by_name() {
    for level in SimdLevel::available() {
        let parsed: SimdLevel = level.name().parse().unwrap();
        assert_eq!(parsed.name(), level.name());
        assert!(level.lanes::<u8>() >= 16);
    }
    assert!("mmx".parse::<SimdLevel>().is_err());
}

#[test]
fn nested_maps_keep_their_order() {
    for threads in [0, 1, 2, 1000] {
        let run = Run::new().threads(threads);
        let table = run.map(0..50, |i| run.map(0..i, |j| Ok::<_, Cancelled>(i * j)));
        let expected: Vec<Vec<_>> = (0..50).map(|i| (0..i).map(|j| i * j).collect()).collect();
        assert_eq!(table, Ok(expected));
        let many = run.map(0..100_000, Ok::<_, Cancelled>);
        assert_eq!(many, Ok(Vec::from_iter(0..100_000)));
    }
}

#[test]
fn the_earliest_error_wins() {
    #[derive(Debug, PartialEq)]
    struct Failed(Option<usize>);
    impl From<Cancelled> for Failed {
        fn from(_: Cancelled) -> Self {
            Self(None)
        }
    }
    let task = |i| if i >= 40 { Err(Failed(Some(i))) } else { Ok(i) };
    for count in [100, 100_000] {
        assert_eq!(Run::new().map(0..count, task), Err(Failed(Some(40))));
    }
}

#[test]
fn the_calling_thread_can_stop_busy_workers() {
    struct CallerOnly(ThreadId, AtomicU64, AtomicBool);
    impl Observer for CallerOnly {
        fn advance(&self, units: u64) {
            self.1.fetch_add(units, Relaxed);
        }
        fn cancelled(&self) -> bool {
            if thread::current().id() == self.0 && self.1.load(Relaxed) > 0 {
                self.2.store(true, Relaxed);
            }
            self.2.load(Relaxed)
        }
    }
    let observer = CallerOnly(thread::current().id(), 0.into(), false.into());
    let run = Run::new().observer(&observer);
    run.quiet().advance(1).unwrap();
    assert_eq!(observer.1.load(Relaxed), 0);
    let endless = |_| -> Result<(), Cancelled> {
        loop {
            run.advance(1)?;
        }
    };
    assert_eq!(run.map(0..4, endless), Err(Cancelled));
}
