use super::{ALPHABETS, LENGTHS, Random, runs, text};
use crate::{Aligner, CostModel, Modelled, Numbered, Script, Space, Uniform, Unit, oracle};

/// The distance, the cutoff on both sides of it, and the very script that the tie rule picks.
fn check(space: &impl Space<Symbol = u32>, a: &[u32], b: &[u32], expected: &Script) {
    for run in runs() {
        let case = format!("{} by {} symbols, {run:?}", a.len(), b.len());
        let cost = expected.cost;
        assert_eq!(space.distance(a, b, run), Ok(cost), "{case}");
        assert_eq!(
            space.distance_within(a, b, cost, run),
            Ok(Some(cost)),
            "{case}"
        );
        for cutoff in [cost * 0.9999, cost / 3.0]
            .into_iter()
            .filter(|_| cost > 0.0)
        {
            assert_eq!(space.distance_within(a, b, cutoff, run), Ok(None), "{case}");
        }
        assert!(space.script(a, b, run).unwrap() == *expected, "{case}");
    }
}

fn check_numbered(costs: &dyn CostModel<u32>, alphabet: u32, a: &[u32], b: &[u32]) -> Script {
    let symbols: Vec<u32> = (0..alphabet).collect();
    let expected = oracle::script(a, b, costs);
    check(&Numbered::new(&symbols, costs).unwrap(), a, b, &expected);
    expected
}

fn pair(random: &mut Random, lengths: &[usize], alphabet: u32) -> (Vec<u32>, Vec<u32>) {
    let [m, n] = [(); 2].map(|()| random.pick(lengths));
    let a = random.string(m, alphabet);
    let b = if random.pick(&[true, true, false]) {
        random.copy(&a, alphabet)
    } else {
        random.string(n, alphabet)
    };
    if random.pick(&[true, false]) {
        (a, b)
    } else {
        (b, a)
    }
}

/// Bytes, text and other symbols each have their own way in.
fn check_unit(alphabet: u32, a: &[u32], b: &[u32]) {
    let expected = check_numbered(&Unit, alphabet, a, b);
    let distance = expected.edits.len();
    assert_eq!(
        (crate::distance(a, b), &crate::script(a, b)),
        (distance, &expected)
    );
    let [x, y] = [a, b].map(text);
    for cutoff in [0, 1, 2, 3, 5, distance.saturating_sub(1), distance] {
        let expected = (distance <= cutoff).then_some(distance);
        assert_eq!(crate::distance_within(&x, &y, cutoff), expected);
        assert_eq!(crate::distance_within(a, b, cutoff), expected);
    }
    assert_eq!(
        (crate::distance(&x, &y), &crate::script(&x, &y)),
        (distance, &expected)
    );
    if alphabet <= 256 {
        let [x, y] = [a, b].map(|ids| ids.iter().map(|&id| id as u8).collect::<Vec<_>>());
        assert_eq!(
            (crate::distance(&x, &y), &crate::script(&x, &y)),
            (distance, &expected)
        );
        assert_eq!(
            crate::distance_within(&x, &y, 3),
            (distance <= 3).then_some(distance)
        );
    }
}

#[test]
fn short_pairs_under_unit_costs() {
    let mut random = Random::new(1);
    for _ in 0..1500 {
        let alphabet = random.pick(&ALPHABETS);
        let (a, b) = pair(&mut random, &LENGTHS, alphabet);
        check_unit(alphabet, &a, &b);
    }
}

#[test]
fn long_pairs_under_unit_costs() {
    let mut random = Random::new(2);
    for _ in 0..80 {
        let alphabet = random.pick(&ALPHABETS);
        let (a, b) = pair(
            &mut random,
            &[
                5, 256, 320, 384, 385, 511, 513, 1023, 1024, 1025, 1500, 2049,
            ],
            alphabet,
        );
        check_unit(alphabet, &a, &b);
    }
}

#[test]
fn pairs_under_any_costs() {
    let mut random = Random::new(3);
    for _ in 0..400 {
        let alphabet = random.pick(&ALPHABETS);
        let (costs, (a, b)) = (
            random.costs(alphabet),
            pair(&mut random, &LENGTHS, alphabet),
        );
        let expected = check_numbered(&*costs, alphabet, &a, &b);
        if a.len() <= 65 {
            check(&Modelled::new(&*costs), &a, &b, &expected);
            let aligner = Aligner::new(&*costs);
            assert_eq!(aligner.distance(&a, &b), Ok(expected.cost));
            assert_eq!(
                aligner.matrix(&a, &b).unwrap(),
                oracle::matrix(&a, &b, &*costs)
            );
            assert_eq!(aligner.all_scripts(&a, &b).unwrap().next(), Some(expected));
        }
    }
}

#[test]
fn pairs_in_which_substitutions_save_nothing() {
    let mut random = Random::new(7);
    for index in 0..330 {
        let lengths: &[usize] = if index < 300 {
            &LENGTHS
        } else {
            &[511, 1025, 1500]
        };
        let alphabet = random.pick(&ALPHABETS);
        let (costs, (a, b)) = (random.gap_costs(), pair(&mut random, lengths, alphabet));
        let expected = check_numbered(&costs, alphabet, &a, &b);
        assert_eq!(Aligner::new(&costs).distance(&a, &b), Ok(expected.cost));
    }
}

#[test]
fn pairs_under_three_costs() {
    let mut random = Random::new(12);
    for _ in 0..300 {
        let alphabet = random.pick(&ALPHABETS);
        let [insert, delete, substitute] =
            [(); 3].map(|()| random.pick(&[0.0, 0.25, 2.0, 3.0, 3e6]));
        let costs = Uniform::new(insert, delete, substitute).unwrap();
        let (a, b) = pair(&mut random, &LENGTHS, alphabet);
        let expected = oracle::distance(&a, &b, &costs);
        for run in runs() {
            let found =
                Aligner::new(&costs)
                    .run(run)
                    .distance_within(&text(&a), &text(&b), expected);
            assert_eq!(found, Ok(Some(expected)), "{costs:?}, {run:?}");
        }
    }
}

#[test]
fn long_pairs_in_a_band_under_any_costs() {
    let mut random = Random::new(8);
    for _ in 0..60 {
        let alphabet = random.pick(&ALPHABETS);
        let (costs, (a, b)) = (
            random.costs(alphabet),
            pair(&mut random, &[300, 500], alphabet),
        );
        check_numbered(&*costs, alphabet, &a, &b);
    }
}
