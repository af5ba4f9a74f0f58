//! Bad parameters, work past a limit, and cancelling.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use seq_batch::Observer;
use ssk::{Algorithm, Error, Kernel, Run};

use crate::{Random, with};

#[test]
fn bad_parameters_are_named() {
    let builder = Kernel::builder;
    for (parameters, cause) in [
        (builder().length(0), "at least 1"),
        (builder().lengths([]), "at least one"),
        (builder().weights([(2, 0.0)]), "at least one"),
        (builder().lengths([2, 3, 2]), "length 2 is given twice"),
        (builder().lengths(1..=usize::MAX), "limit of 1000"),
        (
            builder().weights([(2, -1.0)]),
            "length 2 must be finite and not negative, not -1",
        ),
        (builder().weights([(2, f64::NAN)]), "not NaN"),
        (
            builder().decay(0.0),
            "the decay must be above 0 and at most 1, not 0",
        ),
        (builder().decay(f64::NAN), "the decay"),
        (builder().gap_decay(1.5), "the gap decay"),
        (builder().match_decay(-0.5), "the match decay"),
        (
            builder().max_gaps(2).algorithm(Algorithm::Dp),
            "only the trie",
        ),
    ] {
        let message = parameters.build().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let trie = with(&builder(), Algorithm::Trie);
    assert_eq!(
        trie.gradient("a", "b", Run::new()),
        Err(Error::NoGradient(Algorithm::Trie))
    );
}

#[test]
fn algorithm_names_read_back() {
    for algorithm in Algorithm::ALL {
        assert_eq!(algorithm.to_string().parse(), Ok(algorithm));
    }
    assert_eq!("Sparse_DP".parse(), Ok(Algorithm::SparseDp));
    let message = "fast".parse::<Algorithm>().unwrap_err().to_string();
    assert!(
        message.contains("\"fast\"") && message.contains("list-of-lists"),
        "{message}"
    );
}

#[track_caller]
fn assert_limit<T>(result: Result<T, Error>, advice: &str) {
    match result.err() {
        Some(Error::Limit(message)) => assert!(
            message.contains("limit") && message.contains(advice),
            "{message}"
        ),
        other => panic!("{other:?} is not a limit"),
    }
}

#[test]
fn work_that_would_explode_is_refused() {
    let (mut random, run) = (Random::new(11), Run::new());
    let long = [(); 2].map(|()| random.string(10_000, 20));
    let many = random.strings(20_000, 60, 20);
    for algorithm in Algorithm::ALL {
        if !matches!(
            algorithm,
            Algorithm::Auto | Algorithm::Dp | Algorithm::SparseDp
        ) {
            let kernel = with(&Kernel::builder().length(10), algorithm);
            assert_limit(kernel.value(&long[0], &long[1], run), "auto");
            assert_limit(kernel.gram(&long, run), "auto");
            assert_limit(kernel.prepare(&long, run), "auto");
            assert_limit(kernel.gram(&many, run), "auto");
        }
    }
    let gapped = with(&Kernel::builder().length(10).max_gaps(40), Algorithm::Auto);
    assert_limit(gapped.value(&long[0], &long[1], run), "no limit on gaps");
    let kernel = Kernel::new(10, 0.5).unwrap();
    assert_limit(kernel.features(&long, run), "Gram matrix");
    assert_limit(kernel.gram(&vec!["a"; 50_000], run), "blocks");
    assert_limit(
        kernel.suffix_table(&"a".repeat(50_000), &"a".repeat(50_000), run),
        "shorter",
    );
}

/// Runs itself again under a cap of 300 MB.
#[test]
#[cfg(target_os = "linux")]
fn auto_and_blocks_keep_within_a_memory_cap() {
    const CAPPED: &str = "SSK_TEST_IS_CAPPED";
    let (mut random, run) = (Random::new(17), Run::new().threads(1));
    let strings = [(); 8].map(|()| random.string(50_000, 30));
    let choice = Kernel::new(4, 0.5).unwrap().choice(&strings, None, run);
    if std::env::var_os(CAPPED).is_none() {
        assert_eq!(choice, Ok(Algorithm::Features));
        let script = r#"ulimit -v 300000 && exec "$0" within_a_memory_cap"#;
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", script])
            .arg(std::env::current_exe().unwrap());
        let output = shell.env(CAPPED, "").output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stdout).contains("1 passed"),
            "{output:?}"
        );
        return;
    }
    assert!(
        matches!(choice, Ok(Algorithm::Dp | Algorithm::SparseDp)),
        "{choice:?}"
    );
    let (kernel, many) = (Kernel::default(), vec!["abc"; 6_500]);
    assert_limit(kernel.gram(&many, run), "blocks");
    // The first block shows that they fit.
    let first = kernel.gram_blocks(&many, None, ssk::BLOCK_BYTES, run, |block| {
        assert_eq!(block[[0, 6_499]], 1.0);
        Err(Error::Cancelled)
    });
    assert_eq!(first, Err(Error::Cancelled));
}

/// Stops a call the tenth time it asks.
struct Impatient(AtomicUsize);

impl Observer for Impatient {
    fn cancelled(&self) -> bool {
        self.0.fetch_add(1, Relaxed) >= 10
    }
}

#[test]
fn auto_is_not_refused_where_features_are_slow_but_the_fastest() {
    let mut random = Random::new(15);
    let [s, t] = [(); 2].map(|()| random.string(400_000, 20));
    let (kernel, observer) = (Kernel::new(5, 0.5).unwrap(), Impatient(AtomicUsize::new(0)));
    let run = Run::new().observer(&observer);
    assert_eq!(kernel.pair_choice(&s, &t, run), Algorithm::Features);
    assert_eq!(kernel.value(&s, &t, run), Err(Error::Cancelled));
}

#[test]
fn every_algorithm_can_be_stopped_in_the_middle_of_a_pair() {
    let mut random = Random::new(12);
    for algorithm in Algorithm::ALL {
        let (length, p) = match algorithm {
            Algorithm::Auto | Algorithm::Dp | Algorithm::SparseDp | Algorithm::Features => {
                (20_000, 7)
            }
            Algorithm::Trie => (2_000, 8),
            _ => (200, 4),
        };
        let [s, t] = [(); 2].map(|()| random.string(length, 4));
        let observer = Impatient(AtomicUsize::new(0));
        let kernel = with(&Kernel::builder().length(p), algorithm);
        let found = kernel.value(&s, &t, Run::new().threads(1).observer(&observer));
        assert_eq!(found, Err(Error::Cancelled), "{algorithm}");
    }
}
