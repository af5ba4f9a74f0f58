//! Consensus, on simulated channels whose truth is known.

use std::sync::atomic::{AtomicUsize, Ordering};

use median::consensus::{Consensus, MAX_LENGTH, Options, consensus};
use median::{Error, Run};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use seq_batch::{Observer, SimdLevel};

/// Makes sources over `size` symbols, and copies of them.
struct Lab {
    rng: Xoshiro256PlusPlus,
    size: u16,
}

type Strings = Vec<Vec<u16>>;

impl Lab {
    fn new(size: u16) -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(size.into());
        Self { rng, size }
    }

    fn source(&mut self, length: usize) -> Vec<u16> {
        (0..length)
            .map(|_| self.rng.random_range(0..self.size))
            .collect()
    }

    /// Beside random errors, the third and later symbols of a run are often lost, and half of the
    /// copies often misread 0 after 1, while the others misread 2 before 3.
    fn copy(&mut self, source: &[u16]) -> Vec<u16> {
        let (flipped, mut copy) = (self.rng.random_bool(0.5), Vec::new());
        for (index, &symbol) in source.iter().enumerate() {
            let weak = match flipped {
                true => source[..=index].ends_with(&[1, 0]),
                false => source[index..].starts_with(&[2, 3]),
            };
            match self.rng.random_range(0..100) {
                0 => copy.extend(self.source(1)),
                1 => copy.extend(self.source(1).into_iter().chain([symbol])),
                2 => {}
                ..30 if source[..index].ends_with(&[symbol; 2]) => {}
                ..40 if weak => copy.push(symbol ^ 1),
                _ => copy.push(symbol),
            }
        }
        copy
    }

    /// Random errors, and the later symbols of a run are lost a little more often.
    fn even_copy(&mut self, source: &[u16]) -> Vec<u16> {
        let mut copy = Vec::new();
        for (index, &symbol) in source.iter().enumerate() {
            match self.rng.random_range(0..50) {
                0 => copy.extend(self.source(1)),
                1 => copy.extend(self.source(1).into_iter().chain([symbol])),
                2 => {}
                3..6 if source[..index].ends_with(&[symbol]) => {}
                _ => copy.push(symbol),
            }
        }
        copy
    }

    fn group(&mut self, length: usize, copies: usize) -> (Vec<u16>, Strings) {
        let source = self.source(length);
        let copies = (0..copies).map(|_| self.copy(&source)).collect();
        (source, copies)
    }

    fn groups(&mut self, count: usize, length: usize, copies: usize) -> (Strings, Vec<Strings>) {
        (0..count).map(|_| self.group(length, copies)).unzip()
    }
}

fn all(options: Options<'_, u16>, groups: &[Strings]) -> Vec<Consensus<Vec<u16>>> {
    options
        .consensuses(groups)
        .unwrap()
        .into_iter()
        .map(Option::unwrap)
        .collect()
}

fn right(values: impl IntoIterator<Item = Vec<u16>>, sources: &[Vec<u16>]) -> usize {
    values
        .into_iter()
        .zip(sources)
        .filter(|(value, source)| value == *source)
        .count()
}

#[test]
fn a_learned_channel_beats_the_median_and_knows_when_it_is_right() {
    let (sources, groups) = Lab::new(4).groups(300, 50, 5);
    for length in [None, Some(50)] {
        let medians = median::Options::new()
            .length(length)
            .medians(&groups)
            .unwrap();
        let by_median = right(medians.into_iter().map(|found| found.value), &sources);
        let found = all(Options::new().length(length), &groups);
        let by_consensus = right(found.iter().map(|found| found.value.clone()), &sources);
        assert!(
            by_consensus > by_median + 20,
            "{by_consensus} against {by_median}"
        );

        let sure = found
            .iter()
            .zip(&sources)
            .filter(|(found, _)| found.confidence >= 0.9);
        let (count, good) = (
            sure.clone().count(),
            sure.filter(|(found, source)| found.value == **source)
                .count(),
        );
        assert!(count >= 10 && 10 * good >= 9 * count, "{good} of {count}");
        for found in &found {
            assert_eq!(found.position_confidence.len(), found.value.len());
            assert!(length.is_none_or(|length| found.value.len() == length));
            assert!(
                found
                    .position_confidence
                    .iter()
                    .all(|chance| (found.confidence - 1e-9..=1.0).contains(chance))
            );
        }
    }
}

#[test]
fn long_runs_that_copies_seldom_shorten_do_not_lead_learning_astray() {
    let mut lab = Lab::new(4);
    let group = |_| {
        let mut source = Vec::new();
        while source.len() < 100 {
            let length = [1, 1, 1, 1, 2, 3, 5, 9, 14][lab.rng.random_range(0..9)];
            source.extend(lab.source(1).repeat(length));
        }
        let copies = (0..5).map(|_| lab.even_copy(&source)).collect();
        (source, copies)
    };
    let (sources, groups): (Strings, Vec<Strings>) = (0..300).map(group).unzip();
    let found = all(Options::new(), &groups);
    let distance = |(found, source): (&Consensus<Vec<u16>>, &Vec<u16>)| {
        edit_core::distance(&found.value, source)
    };
    let errors: usize = found.iter().zip(&sources).map(distance).sum();
    assert!(errors < 2_750, "{errors}");
}

#[test]
fn a_few_copies_outvote_the_loss_of_units_of_a_tandem_repeat() {
    let copies = [
        "GGTGTGGTGGTGGTGGTGGGTACAACAGTAGTAG",
        "GGTGGTGGTGTGGTGGTGGTTTACAACAGTAGAG",
        "GGTGGTGGTGGTGGTGGTGGTGTACAACAGTAGTA",
        "GGTGGTGGTGGTTGGTGGTGTACAACAGTAGTAG",
        "GGTGGTGGTGGTGGTGTACAACAGTAGAG",
    ];
    assert_eq!(
        consensus(&copies).unwrap().value,
        "GGT".repeat(7) + "GTACAACAGTAGTAG"
    );
}

#[test]
fn a_group_alone_does_no_worse_than_its_median() {
    for (size, copies) in [(4, 4), (40, 2), (40, 3), (3000, 4)] {
        let (sources, groups) = Lab::new(size).groups(150, 30, copies);
        let by_median = right(
            groups
                .iter()
                .map(|group| median::median(group).unwrap().value),
            &sources,
        );
        let alone = right(
            groups.iter().map(|group| consensus(group).unwrap().value),
            &sources,
        );
        assert!(
            alone >= by_median,
            "{alone} against {by_median}, on {size} symbols"
        );
    }
}

#[test]
fn doubt_falls_on_the_disputed_position() {
    let found = consensus(&["the cat sat", "the cot sat", "the cat sat", "the cot sat"]).unwrap();
    for (position, chance) in found.position_confidence.into_iter().enumerate() {
        let expected = if position == 5 { 0.35..0.65 } else { 0.99..1.0 };
        assert!(expected.contains(&chance), "{chance} at {position}");
    }
}

#[test]
fn threads_order_and_freezing_change_nothing() {
    let mut lab = Lab::new(4);
    let (_, mut groups) = lab.groups(60, 50, 20);
    let (model, found) = Options::new()
        .run(Run::new().threads(1))
        .learn_and_apply(&groups)
        .unwrap();
    groups
        .iter_mut()
        .for_each(|group| group.shuffle(&mut lab.rng));
    assert_eq!(Options::new().learn(&groups).unwrap(), model);
    let frozen = Options::new().model(&model);
    assert_eq!(frozen.consensuses(&groups).unwrap(), found);
    assert_eq!(frozen.consensus(&groups[7], None).ok(), found[7]);
    for level in SimdLevel::available() {
        let again = all(Options::new().run(Run::new().simd(level)), &groups);
        for (again, found) in again.iter().zip(found.iter().flatten()) {
            assert_eq!(again.value, found.value);
        }
    }
}

#[test]
fn strays_do_not_pull_the_result() {
    for size in [4, 40] {
        let mut lab = Lab::new(size);
        let (_, groups) = lab.groups(30, 80, 4);
        let model = Options::new().learn(&groups).unwrap();
        let options = Options::new().model(&model);
        for mut group in groups {
            let clean = options.consensus(&group, None).unwrap();
            group.extend(lab.group(80, 2).1);
            group.push(lab.source(2000));
            let found = options.consensus(&group, None).unwrap();
            assert_eq!((found.value, found.strays), (clean.value, vec![4, 5, 6]));
        }
    }
}

#[test]
fn strays_are_found_while_learning_on_a_large_alphabet() {
    for size in [300, 3000] {
        let mut lab = Lab::new(size);
        let (_, mut groups) = lab.groups(30, 20, 3);
        for group in &mut groups {
            group.push(lab.source(20));
        }
        let (_, all) = Options::new().learn_and_apply(&groups).unwrap();
        for found in all {
            assert_eq!(found.unwrap().strays, [3]);
        }
    }
}

/// 100 sources over `size` symbols, each with the consensus of `copies` with `percent` errors.
fn from_noise(size: u16, copies: usize, percent: u32) -> Vec<(Vec<u16>, Consensus<Vec<u16>>)> {
    let mut lab = Lab::new(size);
    let sources: Strings = (0..100).map(|_| lab.source(30)).collect();
    let mut copy = |source: &[u16]| {
        let mut copy = Vec::new();
        for &symbol in source {
            match lab.rng.random_range(0..300) / percent {
                0 => copy.extend(lab.source(1)),
                1 => copy.extend([symbol].into_iter().chain(lab.source(1))),
                2 => {}
                _ => copy.push(symbol),
            }
        }
        copy
    };
    let groups: Vec<Strings> = (sources.iter())
        .map(|source| (0..copies).map(|_| copy(source)).collect())
        .collect();
    let found = all(Options::new(), &groups);
    sources.into_iter().zip(found).collect()
}

#[test]
fn heavy_noise_is_survived_and_confidence_allows_for_it() {
    for (size, percent, least) in [(3000, 35, 75), (27, 45, 60)] {
        let results = from_noise(size, 10, percent);
        let right = results
            .iter()
            .filter(|(source, found)| found.value == *source)
            .count();
        let expected: f64 = results.iter().map(|(_, found)| found.confidence).sum();
        assert!(
            right >= least && expected < right as f64 + 5.0,
            "{right} and {expected}"
        );
    }
}

#[test]
fn noise_does_not_wear_a_result_away() {
    for (_, found) in from_noise(3000, 6, 45) {
        assert!(found.value.len() > 20, "{found:?}");
    }
}

#[test]
fn a_heavy_string_keeps_its_say_in_a_thinned_group() {
    let (source, mut group) = Lab::new(4).group(60, 1000);
    let rate = |group: &Strings| Options::new().learn([group]).unwrap().edit_rate();
    let noisy = rate(&group);
    group.extend(vec![source; 3000]);
    assert!((0.15..0.35).contains(&(rate(&group) / noisy)));
}

#[test]
fn threads_do_not_change_a_huge_group() {
    let mut lab = Lab::new(4);
    // So many are also sorted across threads.
    let (source, mut group) = lab.group(300, 2100);
    group.insert(700, lab.source(300));
    let [one, two] = [1, 2].map(|threads| {
        let options = Options::new().run(Run::new().threads(threads));
        options.consensus(&group, None).unwrap()
    });
    assert_eq!(one, two);
    assert!(edit_core::distance(&one.value, &source) < 10 && one.strays == [700]);
}

#[test]
fn a_stray_does_not_make_two_copies_enough_to_learn_from() {
    let mut lab = Lab::new(4);
    let (_, mut groups) = lab.groups(30, 80, 2);
    let rate = |groups: &[Strings]| Options::new().learn(groups).unwrap().edit_rate();
    let untaught = rate(&groups);
    for group in &mut groups {
        group.push(lab.source(80));
    }
    assert_eq!(rate(&groups), untaught);
}

#[test]
fn a_model_serves_symbols_that_it_has_not_seen() {
    let model = Options::new()
        .learn(&Lab::new(4).groups(30, 80, 4).1)
        .unwrap();
    let copies = [
        [9, 8, 7, 6, 5, 10],
        [9, 11, 7, 6, 5, 10],
        [9, 8, 7, 6, 12, 10],
        [13, 8, 7, 6, 5, 10],
    ];
    let found = Options::new()
        .model(&model)
        .consensus(&copies, None)
        .unwrap();
    assert_eq!((found.value, found.strays), (copies[0].to_vec(), vec![]));
}

#[test]
fn unrelated_strings_get_low_confidence() {
    let mut lab = Lab::new(4);
    for count in [2, 3, 20] {
        let strings: Strings = (0..count).map(|_| lab.source(100)).collect();
        assert!(consensus(&strings).unwrap().confidence < 0.1);
    }
    assert!(consensus(&["cat", "dog"]).unwrap().confidence <= 0.5);
}

#[test]
fn a_length_that_no_string_is_near_gets_low_confidence() {
    let (_, group) = Lab::new(4).group(100, 10);
    for length in [0, 1, 40, 88, 115, 160, 1000, MAX_LENGTH] {
        let found = Options::new()
            .length(length)
            .consensus(&group, None)
            .unwrap();
        assert_eq!(
            (found.value.len(), found.position_confidence.len()),
            (length, length)
        );
        assert!(found.confidence < 0.05, "{} at {length}", found.confidence);
    }
}

/// Also too large for the tables of all its reads to be held at once.
#[test]
fn long_strings_do_not_underflow() {
    let (source, group) = Lab::new(40).group(12_000, 17);
    let found = consensus(&group).unwrap();
    assert!(edit_core::distance(&found.value, &source) <= 2);
    assert!(found.position_confidence.iter().sum::<f64>() > 11_990.0);
}

#[test]
fn weights_count_copies() {
    let (strings, options) = (["abcdef", "abcxef", "zzz"], Options::new());
    let repeated = options.consensus(&["abcdef", "abcxef", "abcxef", "abcxef"], None);
    assert_eq!(
        options.consensus(&strings, Some(&[1.0, 3.0, 0.0])),
        repeated
    );
    for scale in [1e-300, 0.25, 1e300] {
        let found = options
            .consensus(&strings, Some(&[scale, 3.0 * scale, 0.0]))
            .unwrap();
        assert_eq!(found.value, "abcxef");
        assert!((0.5..=1.0).contains(&found.confidence));
    }
}

#[test]
fn tiny_groups_always_have_a_result() {
    let mut lab = Lab::new(3);
    for round in 0..1500 {
        let string = |_| {
            let length = lab.rng.random_range(0..if round % 8 == 0 { 30 } else { 4 });
            lab.source(length)
        };
        let mut group: Strings = (0..round % 5).map(string).collect();
        group.push(vec![0]);
        let length = (round % 3 > 0).then_some(round % 23);
        let found = Options::new()
            .length(length)
            .consensus(&group, None)
            .unwrap();
        assert!(length.is_none_or(|length| found.value.len() == length));
        assert!((0.0..=1.0).contains(&found.confidence), "{group:?}");
    }
    assert_eq!(consensus(&["", "", ""]).unwrap().value, "");
}

#[test]
fn bad_input_is_named() {
    let options = Options::new();
    assert_eq!(consensus::<&str>(&[]), Err(Error::NoStrings));
    assert_eq!(
        options.consensus(&["a"], Some(&[0.0])),
        Err(Error::ZeroWeights)
    );
    assert!(matches!(
        options.length(1).consensus(&[""], None),
        Err(Error::BadOption(_))
    ));
    assert!(matches!(
        options.length(usize::MAX).consensus(&["a"], None),
        Err(Error::Limit(_))
    ));
    let many = vec![vec!["a"]; 1000];
    assert!(matches!(
        options.length(MAX_LENGTH).consensuses(&many),
        Err(Error::Limit(_))
    ));
    let groups = [vec![], vec!["a".repeat(MAX_LENGTH + 1)]];
    assert!(matches!(
        options.consensuses(&groups),
        Err(Error::Group { index: 1, .. })
    ));
}

#[test]
fn it_can_be_cancelled_at_any_stage() {
    struct After(AtomicUsize);
    impl Observer for After {
        fn cancelled(&self) -> bool {
            let count_down = |left: usize| left.checked_sub(1);
            self.0
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, count_down)
                .is_err()
        }
    }
    let (_, groups) = Lab::new(4).groups(3, 20, 4);
    let attempt = |checks: usize| {
        let observer = After(checks.into());
        Options::new()
            .run(Run::new().threads(1).observer(&observer))
            .consensuses(&groups)
    };
    let errors: Vec<_> = (0..)
        .step_by(7)
        .map_while(|checks| attempt(checks).err())
        .collect();
    assert!(
        errors.len() > 10
            && errors
                .iter()
                .all(|error| matches!(error, Error::Cancelled(_)))
    );
}
