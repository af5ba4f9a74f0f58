//! Medians and morphs.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use edit_core::oracle;
use rand::RngExt;
use shapes::{Drawing, Error, Method, Model, Options, svg};

use crate::support::{copy, curve, gap, rng, scribble, turned};

const METHODS: [Method; 3] = [Method::Set, Method::Jiang, Method::Search];

fn outlines() -> Model {
    Model {
        closed: true,
        any_rotation: true,
        any_direction: true,
        ..Model::default()
    }
}

#[test]
fn six_of_ten_decide_the_median_and_the_sod_is_exact() {
    let rng = &mut rng();
    let character = scribble(rng);
    let mut drawings: Vec<_> = (0..6).map(|_| copy(&character, rng)).collect();
    drawings.extend((0..4).map(|_| scribble(rng)));
    for model in [Model::default(), Model::tutorial(8.0)] {
        let (options, costs) = (Options::new().model(model), model.costs().unwrap());
        let [set, jiang, search] = METHODS.map(|method| {
            let median = options.method(method).median(&drawings, None).unwrap();
            let distance = |to| oracle::distance(&median.steps, &model.encode(to).unwrap(), &costs);
            assert_relative_eq!(
                median.sod,
                drawings.iter().map(distance).sum(),
                max_relative = 1e-9
            );
            assert!(
                drawings[6..]
                    .iter()
                    .all(|other| 2.0 * distance(&character) < distance(other))
            );
            median
        });
        assert!(set.member.unwrap() < 6 && search.member.is_none());
        assert!(search.sod < set.sod);
        let dynamic = options.dynamic_medians(&drawings).unwrap();
        assert_eq!((dynamic.len(), dynamic[0].1), (10, 0.0));
        assert_eq!(dynamic[9], (jiang.drawing, jiang.sod));
    }
}

#[test]
fn the_sod_is_exact_after_fresh_poses() {
    let rng = &mut rng();
    let model = Model {
        any_direction: true,
        ..Model::default()
    };
    let (options, costs) = (Options::new().model(model), model.costs().unwrap());
    let mut checked = 0;
    for method in METHODS.into_iter().cycle().take(30) {
        let drawings = [(); 10].map(|()| scribble(rng));
        let median = options.method(method).median(&drawings, None).unwrap();
        let least = |drawing| {
            let mut steps = model.encode(drawing).unwrap();
            let forward = oracle::distance(&median.steps, &steps, &costs);
            steps.reverse();
            steps
                .iter_mut()
                .for_each(|step| step.vector = step.vector.map(|x| -x));
            forward.min(oracle::distance(&median.steps, &steps, &costs))
        };
        // A gap wider than rounding is that of a pose which was not worth changing.
        let gap = (median.sod / drawings.iter().map(least).sum::<f64>() - 1.0).abs();
        assert!(!(1e-12..1e-6).contains(&gap), "{gap}");
        checked += usize::from(gap < 1e-12);
    }
    assert!(checked > 10);
}

#[test]
fn weights_count() {
    let rng = &mut rng();
    let drawings = [(); 3].map(|()| scribble(rng));
    let median = Options::new().median(&drawings, Some(&[1.0, 5.0, 1.0]));
    assert_eq!(median.unwrap().member, Some(1));
    assert_eq!(
        Options::new().median(&drawings[..0], None),
        Err(Error::NoDrawings)
    );
}

#[test]
fn outlines_are_aligned_and_their_median_closes() {
    let rng = &mut rng();
    let outline = scribble(rng);
    let scrambled = |index: usize| {
        let mut points = copy(&outline, rng).strokes().concat();
        points.rotate_left(index % 6);
        if index.is_multiple_of(2) {
            points.reverse();
        }
        turned(&curve(&points), rng.random_range(0.0..6.3))
    };
    let drawings: Vec<_> = (0..9).map(scrambled).collect();
    let options = Options::new().model(outlines());
    let median = options.median(&drawings, None).unwrap();
    let distance = options.distance(&outline, &median.drawing).unwrap();
    assert!(distance < 10.0, "{distance}");
    let points = median.drawing.strokes().concat();
    assert!(gap(points[0], points[points.len() - 1]) < 1e-9);
}

#[test]
fn a_morph_meets_any_alpha_and_never_jumps() {
    let rng = &mut rng();
    for model in [Model::default(), Model::tutorial(8.0), outlines()] {
        let (options, costs) = (Options::new().model(model), model.costs().unwrap());
        let (from, to) = (scribble(rng), scribble(rng));
        let whole = options.distance(&from, &to).unwrap();
        let frames = options.morph_frames(&from, &to, 101).unwrap();
        let (first, last) = (&frames[0].steps, &frames[100].steps);
        assert_eq!(*first, model.encode(&from).unwrap());
        for frame in frames.iter().step_by(9) {
            let alpha = frame.fraction * whole;
            assert_relative_eq!(frame.alpha, alpha, max_relative = 1e-9);
            assert_abs_diff_eq!(
                oracle::distance(first, &frame.steps, &costs),
                alpha,
                epsilon = 1e-3
            );
            let rest = oracle::distance(&frame.steps, last, &costs);
            assert_abs_diff_eq!(rest, whole - alpha, epsilon = 1e-3);
        }
        for [before, after] in frames.array_windows() {
            let earlier = before.drawing.strokes().concat();
            for point in after.drawing.strokes().concat() {
                assert!(
                    earlier.iter().any(|&other| gap(point, other) < 6.0),
                    "{}",
                    after.fraction
                );
            }
        }
    }
}

#[test]
fn dots_are_ordinary() {
    let dot = curve(&[[3.0, 4.0]; 2]);
    let colon = Drawing::new([[[0.0, 0.0]], [[0.0, 5.0]]]).unwrap();
    let drawings = [dot.clone(), colon, scribble(&mut rng()), dot.clone()];
    for model in [Model::default(), Model::tutorial(8.0), outlines()] {
        let options = Options::new().model(model);
        let alone = options.median(&[&dot, &dot], None).unwrap();
        assert_eq!((alone.drawing, alone.sod), (curve(&[[3.0, 4.0]]), 0.0));
        let mut pictures = Vec::new();
        for method in METHODS {
            let median = options.method(method).median(&drawings, None).unwrap();
            pictures.push(svg::medians([("dots", &median)]));
        }
        for other in &drawings {
            pictures.push(svg::morph(&options.morph_frames(&dot, other, 4).unwrap()));
        }
        let fitted = options
            .prototypes(&drawings, &["dot", "colon", "other", "dot"], 2)
            .unwrap();
        assert_eq!(
            fitted.classify(&[&dot], shapes::Run::new()).unwrap()[0].label,
            "dot"
        );
        pictures.push(svg::prototypes(&fitted));
        assert!(
            pictures
                .iter()
                .all(|svg| !svg.contains("NaN") && !svg.contains("inf"))
        );
    }
}
