//! One pair at a time.

use approx::assert_relative_eq;
use ssk::{Algorithm, Error, Kernel, Run};

use crate::{Random, TUNED, assert_agrees, assert_gradient, each_level, with};

#[test]
fn every_algorithm_gives_the_published_values() {
    let run = Run::new();
    let lambda: f64 = 0.7;
    let power = |exponent| lambda.powi(exponent);
    for algorithm in Algorithm::ALL {
        let raw = with(&Kernel::builder().decay(lambda).normalize(false), algorithm);
        let expected = [
            6.0 * power(2),
            2.0 * power(4) + 2.0 * power(5) + power(7),
            2.0 * power(7),
        ];
        for (found, expected) in raw
            .by_length("gatta", "cata", run)
            .unwrap()
            .into_iter()
            .zip(expected)
        {
            assert_agrees(found, expected, algorithm);
        }

        let cosine = with(&Kernel::builder().length(2).decay(lambda), algorithm);
        assert_agrees(
            cosine.value("cat", "car", run).unwrap(),
            1.0 / (2.0 + power(2)),
            algorithm,
        );

        let blended = with(&Kernel::builder().lengths(1..=2).decay(1.0), algorithm);
        assert_agrees(
            blended.value("ABCDEFG", "EFGHIJK", run).unwrap(),
            3.0 / 14.0,
            algorithm,
        );

        // Six symbols of a 16-letter alphabet make more features than a test should hold.
        let p = if algorithm == Algorithm::Features {
            4
        } else {
            6
        };
        let (s, t) = ("science is organized knowledge", "wisdom is organized life");
        let found = with(&Kernel::builder().length(p), algorithm)
            .by_length(s, t, run)
            .unwrap();
        let expected = [0.848679, 0.579814, 0.478455, 0.438871, 0.405745, 0.369156];
        assert_relative_eq!(found[..], expected[..p], epsilon = 1e-6);
    }
}

#[test]
fn every_algorithm_and_the_oracle_agree_with_enumeration() {
    let (mut random, run) = (Random::new(1), Run::new());
    for _ in 0..300 {
        let kernel = random.kernel(5);
        let alphabet = random.pick(&[1, 2, 3, 6]);
        let strings = random.strings(2, 11, alphabet);
        let (s, t) = (&strings[0], &strings[1]);
        let naive = with(&kernel, Algorithm::Naive);
        let expected = naive.value(s, t, run).unwrap();
        assert_agrees(naive.oracle(s, t, run).unwrap(), expected, (&kernel, s, t));
        for algorithm in Algorithm::ALL {
            let found = with(&kernel, algorithm).value(s, t, run).unwrap();
            assert_agrees(found, expected, (algorithm, &kernel, s, t));
            assert_eq!(found == 0.0, expected == 0.0);
        }
    }
}

#[test]
fn vector_code_agrees_with_the_oracle_around_every_boundary() {
    let lengths = [
        0, 1, 2, 7, 8, 9, 31, 32, 33, 63, 64, 65, 127, 129, 257, 511, 513,
    ];
    let mut random = Random::new(2);
    for n in lengths {
        for m in lengths.into_iter().filter(|m| m * n < 70_000) {
            let (alphabet, longest) = random.pick(&[(2, 11), (4, 6), (40, 3)]);
            let kernel = random.kernel(longest).normalize(n.max(m) < 100);
            let (s, t) = (random.string(n, alphabet), random.string(m, alphabet));
            let expected = with(&kernel, Algorithm::Dp)
                .oracle_gradient(&s, &t, Run::new())
                .unwrap();
            for run in each_level() {
                for algorithm in TUNED {
                    let context = (algorithm, run, n, m, &kernel);
                    let kernel = with(&kernel, algorithm);
                    assert_agrees(kernel.value(&s, &t, run).unwrap(), expected.value, context);
                    assert_gradient(&kernel.gradient(&s, &t, run).unwrap(), &expected, context);
                }
            }
        }
    }
}

#[test]
fn the_dynamic_programme_is_right_however_its_lengths_are_grouped() {
    let mut random = Random::new(19);
    // Short strings share the lanes of one sweep, and a lone table goes in bands.
    for (p, n) in (1..=13).flat_map(|p| [(p, 15), (p, 101)]) {
        let (s, t) = (random.string(n, 2), random.string(n + 1, 2));
        for shortest in [1, p] {
            let parameters = Kernel::builder().lengths(shortest..=p).normalize(n < 100);
            let kernel = with(&parameters, Algorithm::Dp);
            let expected = kernel.oracle_gradient(&s, &t, Run::new()).unwrap();
            for run in each_level() {
                let context = (run, n, &parameters);
                assert_agrees(kernel.value(&s, &t, run).unwrap(), expected.value, context);
                assert_gradient(&kernel.gradient(&s, &t, run).unwrap(), &expected, context);
            }
        }
    }
}

#[test]
fn gradients_match_finite_differences() {
    let run = Run::new();
    for normalize in [true, false] {
        let kernel = |[matched, gap, first, second]: [f64; 4]| {
            let weights = Kernel::builder().weights([(2, first), (4, second)]);
            weights
                .match_decay(matched)
                .gap_decay(gap)
                .normalize(normalize)
                .build()
                .unwrap()
        };
        let (s, t, at) = ("abracadabra", "barbaric cadaver", [0.8, 0.6, 0.5, 2.0]);
        let found = kernel(at).gradient(s, t, run).unwrap();
        let slopes = [
            found.match_decay,
            found.gap_decay,
            found.weights[0],
            found.weights[1],
        ];
        for (parameter, slope) in slopes.into_iter().enumerate() {
            let [below, above] = [-1e-6, 1e-6].map(|step| {
                let mut moved = at;
                moved[parameter] += step;
                kernel(moved).value(s, t, run).unwrap()
            });
            assert_relative_eq!(slope, (above - below) / 2e-6, max_relative = 1e-6);
        }
    }
}

#[test]
fn long_strings_agree_wherever_the_limits_admit_them() {
    let (mut random, run) = (Random::new(3), Run::new());
    for (alphabet, p, decay) in [(4, 3, 0.5), (20_000, 3, 0.999), (20_000, 2, 0.01)] {
        let (s, t) = (
            random.string(10_000, alphabet),
            random.string(10_000, alphabet),
        );
        let kernel = Kernel::builder().length(p).decay(decay).normalize(false);
        let expected = with(&kernel, Algorithm::Dp).value(&s, &t, run).unwrap();
        let mut admitted = 0;
        for algorithm in Algorithm::ALL {
            // These are admitted, but too slow for a test.
            if matches!(
                (algorithm, alphabet),
                (Algorithm::SparseDp, 4) | (Algorithm::Naive, _)
            ) {
                continue;
            }
            match with(&kernel, algorithm).value(&s, &t, run) {
                Err(Error::Limit(message)) => assert!(message.contains("auto"), "{message}"),
                found => {
                    assert_agrees(found.unwrap(), expected, (algorithm, alphabet));
                    admitted += 1;
                }
            }
        }
        assert!(admitted >= if alphabet == 4 { 4 } else { 8 }, "{admitted}");
    }
}

#[test]
fn rounding_errors_do_not_add_up_on_one_repeated_symbol() {
    let (n, lambda) = (10_000, 0.3f64);
    // "aa" occurs n − 1 − g times with g gaps.
    let terms = (0..60)
        .rev()
        .map(|g| f64::from(n - 1 - g) * lambda.powi(g + 2));
    let expected = terms.sum::<f64>().powi(2);
    let (s, kernel) = (
        "a".repeat(n as usize),
        Kernel::builder().length(2).decay(lambda).normalize(false),
    );
    for algorithm in [Algorithm::Dp, Algorithm::Features, Algorithm::Trie] {
        assert_agrees(
            with(&kernel, algorithm).value(&s, &s, Run::new()).unwrap(),
            expected,
            algorithm,
        );
    }
}

/// Two related strings, by a rule that any language can follow.
fn related(length: usize) -> [Vec<bool>; 2] {
    let symbol = |i: usize| (i * i + i / 3).is_multiple_of(41);
    let changed = |i: usize| symbol(i) != (i % 150 == 140);
    [
        (0..length).map(symbol).collect(),
        (3..length).map(changed).collect(),
    ]
}

#[test]
fn cosines_are_right_where_raw_values_leave_the_range_of_f64() {
    // The expected values are from Lodhi's recurrence in 128-bit and 80-bit floating point. The raw
    // values are 7.16097e-398 and 1.3061e313.
    let run = Run::new();
    for (length, decay, cosine, raw) in [
        (300, 0.01, 0.6172093383123715, Ok(0.0)),
        (1_500, 1.0, 0.9935493552874451, Err(Error::Overflow)),
    ] {
        let [s, t] = related(length);
        let kernel = Kernel::builder().length(100).decay(decay);
        let gram = with(&kernel, Algorithm::Auto).gram(&[&s, &t], run).unwrap();
        assert_agrees(gram[[1, 0]], cosine, decay);
        assert_eq!(
            with(&kernel.normalize(false), Algorithm::Auto).value(&s, &t, run),
            raw
        );
    }
}

#[test]
fn scaled_sums_agree_with_the_oracle() {
    let (mut random, run) = (Random::new(4), Run::new());
    for (n, p, decay) in [(260, 130, 1.0), (300, 90, 0.95)] {
        let (s, t) = (random.string(n, 2), random.string(n + 9, 2));
        let kernel = Kernel::builder()
            .weights([(7, 1.0), (p, 1.0)])
            .decay(decay)
            .normalize(false);
        let expected = with(&kernel, Algorithm::Dp)
            .oracle_gradient(&s, &t, run)
            .unwrap();
        for run in each_level() {
            for algorithm in [Algorithm::Dp, Algorithm::SparseDp] {
                assert_gradient(
                    &with(&kernel, algorithm).gradient(&s, &t, run).unwrap(),
                    &expected,
                    algorithm,
                );
            }
        }
    }
}

#[test]
fn a_small_sum_survives_beside_a_huge_bound() {
    // The only common subsequence is the short tail, but lengths alone allow sums near 2^1100.
    let string = |filler| [vec![filler; 300], (2..272).collect()].concat();
    let kernel = Kernel::builder()
        .length(270)
        .match_decay(1.0)
        .gap_decay(0.999)
        .normalize(false);
    let (s, t) = (string(0), string(1));
    assert_eq!(
        with(&kernel, Algorithm::Auto).value(&s, &t, Run::new()),
        Ok(1.0)
    );
}

#[test]
fn odd_strings_are_ordinary() {
    let run = Run::new();
    for algorithm in Algorithm::ALL {
        let kernel = with(&Kernel::builder().length(2), algorithm);
        assert_eq!(kernel.value("", "", run), Ok(0.0));
        assert_eq!(kernel.value("a", "aa", run), Ok(0.0));
        assert_eq!(kernel.value("\0😀", "\0😀", run), Ok(1.0));
        assert_eq!(kernel.by_length("", "ab", run), Ok(vec![0.0; 2]));
        assert_agrees(
            kernel.value("\0😀猫", "\0😀犬", run).unwrap(),
            1.0 / 2.25,
            algorithm,
        );
        let tiny = with(&Kernel::builder().length(2).decay(5e-324), algorithm);
        assert_agrees(tiny.value("cat", "car", run).unwrap(), 0.5, algorithm);
    }
}
