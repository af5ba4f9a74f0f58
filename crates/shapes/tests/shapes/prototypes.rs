//! Fitting, classifying and storing prototypes.

use rand::RngExt;
use seq_batch::{Observer, SimdLevel};
use shapes::{Drawing, Error, Options, Prototypes, Run};

use crate::support::{Rng, copy, curve, map, rng, scribble};

const LABELS: [&str; 4] = ["a", "b", "c", "d"];

/// Copies of the `styles`, which take turns among the labels.
fn copies(styles: &[Drawing], count: usize, rng: &mut Rng) -> (Vec<Drawing>, Vec<&'static str>) {
    let one = |index: usize| (copy(&styles[index % styles.len()], rng), LABELS[index % 4]);
    (0..count).map(one).unzip()
}

fn errors(prototypes: &Prototypes, (drawings, labels): &(Vec<Drawing>, Vec<&str>)) -> usize {
    let found = prototypes.classify(drawings, Run::new()).unwrap();
    found
        .iter()
        .zip(labels)
        .filter(|(found, label)| found.label != **label)
        .count()
}

#[test]
fn each_style_gets_a_prototype_in_spite_of_wrong_labels() {
    let rng = &mut rng();
    let styles = [(); 8].map(|()| scribble(rng));
    let (drawings, mut labels) = copies(&styles, 400, rng);
    for (index, label) in labels.iter_mut().enumerate() {
        if rng.random_bool(0.2) {
            *label = LABELS[(index + rng.random_range(1..4)) % 4];
        }
    }
    let fitted = Options::new()
        .plain(true)
        .prototypes(&drawings, &labels, 2)
        .unwrap();
    assert_eq!(fitted.all().len(), 8);
    assert_eq!(errors(&fitted, &copies(&styles, 80, rng)), 0);
}

#[test]
fn tuning_finds_the_boundary_between_a_wide_class_and_a_narrow_one() {
    let rng = &mut rng();
    let mut lines = |count: usize| -> (Vec<Drawing>, Vec<&str>) {
        let one = |index: usize| {
            let slope = rng.random_range([0.0..0.8, 0.85..1.0][index % 2].clone());
            (
                curve(&[[0.0, 0.0], [f64::cos(slope), f64::sin(slope)]]),
                LABELS[index % 2],
            )
        };
        (0..count).map(one).unzip()
    };
    let (mut train, test) = (lines(200), lines(400));
    let names: Vec<String> = (0..100).map(|class| class.to_string()).collect();
    // Among many classes, drawings are measured only to a shortlist.
    for others in [&[], &names[..]] {
        train.0.extend(others.iter().map(|_| scribble(rng)));
        train.1.extend(others.iter().map(String::as_str));
        let [plain, tuned] = [true, false].map(|plain| {
            let fitted = Options::new()
                .plain(plain)
                .prototypes(&train.0, &train.1, 1);
            errors(&fitted.unwrap(), &test)
        });
        assert!(tuned < plain / 2, "{tuned} and {plain}");
    }
}

#[test]
fn threads_and_instruction_sets_change_nothing() {
    let rng = &mut rng();
    let base = scribble(rng);
    let styles = [(); 4].map(|()| {
        map(&base, |point| {
            point.map(|x| x + rng.random_range(-4.0..4.0))
        })
    });
    let (drawings, labels) = copies(&styles, 60, rng);
    let fit = |run| {
        Options::new()
            .run(run)
            .prototypes(&drawings, &labels, 2)
            .unwrap()
    };
    let expected = fit(Run::new().threads(1));
    for level in SimdLevel::available() {
        assert!(
            fit(Run::new().threads(2).simd(level)) == expected,
            "{level:?}"
        );
    }
}

#[test]
fn bad_input_is_refused_and_a_fit_can_be_cancelled() {
    struct Stop;
    impl Observer for Stop {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let drawings = [scribble(&mut rng())];
    let fit = |labels: &[&str], per_class| Options::new().prototypes(&drawings, labels, per_class);
    assert!(matches!(fit(&[], 1), Err(Error::LabelCount { .. })));
    assert!(matches!(fit(&["a"], 0), Err(Error::BadOption(_))));
    assert_eq!(fit(&["a"], usize::MAX).unwrap().all().len(), 1);
    let stopped = Options::new().run(Run::new().observer(&Stop));
    assert!(matches!(
        stopped.prototypes(&drawings, &["a"], 1),
        Err(Error::Cancelled(_))
    ));
}

#[cfg(feature = "serde")]
mod stored {
    use super::*;

    const VERSION_1: &str = include_str!("prototypes-v1.json");

    #[test]
    fn prototypes_read_back() {
        let rng = &mut rng();
        let (drawings, labels) = copies(&[(); 4].map(|()| scribble(rng)), 20, rng);
        let fitted = Options::new().prototypes(&drawings, &labels, 2).unwrap();
        assert_eq!(Prototypes::from_json(&fitted.to_json()).unwrap(), fitted);
    }

    #[test]
    fn version_1_opens() {
        let stored = Prototypes::from_json(VERSION_1).unwrap();
        let lines = [[9.0, 0.0], [0.0, 9.0]].map(|end| curve(&[[0.0, 0.0], end]));
        let found = stored.classify(&lines, Run::new()).unwrap();
        assert_eq!((found[0].label, found[0].distance), ("across", 0.0));
        assert_eq!((found[1].label, found[1].distance), ("down", 0.0));
    }

    /// A change in how drawings are cut or posed would change what stored prototypes mean.
    #[test]
    fn version_1_keeps_its_distances() {
        let hook = [curve(&[[0.0, 0.0], [9.0, 1.0], [7.0, 6.0], [4.0, 3.0]])];
        for (option, expected) in [("", 3.3173), ("closed", 3.56975), ("any_rotation", 3.39335)] {
            let file = VERSION_1
                .replace(r#""vectors": 1"#, r#""vectors": 5"#)
                .replace(
                    &format!(r#""{option}": false"#),
                    &format!(r#""{option}": true"#),
                );
            let stored = Prototypes::from_json(&file).unwrap();
            let found = stored.classify(&hook, Run::new()).unwrap()[0].distance;
            assert!((found - expected).abs() < 1e-5, "{option}: {found}");
        }
    }

    #[test]
    fn faults_are_named() {
        for (from, to, message) in [
            (r#""version": 1"#, r#""version": 2"#, "its version is 2"),
            ("stringwise-prototypes", "other", "its format is"),
            (r#""gap": 0.75"#, r#""gap": -1"#, "the gap cost"),
            (
                r#""lifted": 0, "share": 1"#,
                r#""lifted": 0, "share": -1"#,
                "out of range",
            ),
            ("]\n}", "", "EOF"),
        ] {
            let error = Prototypes::from_json(&VERSION_1.replace(from, to)).unwrap_err();
            assert!(error.to_string().contains(message), "{error}");
        }
    }
}
