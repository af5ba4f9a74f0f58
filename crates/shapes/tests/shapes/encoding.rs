//! From drawings to strings and back.

use approx::assert_abs_diff_eq;
use shapes::{Drawing, Error, Model, Options, Spacing};

use crate::support::{curve, gap, map, rng, scribble, turned};

#[test]
fn the_tutorials_vectors_have_length_delta_and_reach_the_end() {
    let (rng, model) = (&mut rng(), Model::tutorial(7.0));
    for _ in 0..50 {
        let drawing = scribble(rng);
        let steps = model.encode(&drawing).unwrap();
        for (index, step) in steps.iter().enumerate() {
            assert_abs_diff_eq!(step.vector[0].hypot(step.vector[1]), 7.0, epsilon = 1e-5);
            assert!(step.share == 1.0 || index + 1 == steps.len());
        }
        let (points, decoded) = (&drawing.strokes()[0], model.decode(&steps));
        let end = decoded.strokes()[0].last().unwrap();
        assert!(gap([0, 1].map(|axis| points[0][axis] + end[axis]), points[5]) < 1e-3);
    }
}

#[test]
fn the_tutorials_distance_is_in_the_drawings_units() {
    let options = Options::new().model(Model::tutorial(2.0));
    let line = |x, y| curve(&[[0.0, 0.0], [x, y]]);
    let distance = |other| options.distance(&line(10.0, 0.0), &other).unwrap();
    assert_abs_diff_eq!(distance(line(13.0, 0.0)), 3.0, epsilon = 1e-6);
    assert_abs_diff_eq!(
        distance(line(0.0, 10.0)),
        5.0 * 8_f64.sqrt(),
        epsilon = 1e-6
    );
    assert_abs_diff_eq!(distance(line(0.0, 0.0)), 10.0, epsilon = 1e-6);
}

#[test]
fn strokes_come_back() {
    let model = Model {
        spacing: Spacing::Vectors(6),
        ..Model::default()
    };
    let strokes = [[[0.0, 0.0], [2.0, 0.0]], [[2.0, 2.0], [0.0, 2.0]]];
    let decoded = model.decode(&model.encode(&Drawing::new(strokes).unwrap()).unwrap());
    let expected = [
        [0.0, 0.0],
        [1.0, 0.0],
        [2.0, 0.0],
        [2.0, 2.0],
        [1.0, 2.0],
        [0.0, 2.0],
    ];
    assert_eq!(
        decoded.strokes().iter().map(Vec::len).collect::<Vec<_>>(),
        [3, 3]
    );
    for (point, expected) in decoded.strokes().concat().into_iter().zip(expected) {
        assert!(gap(point, expected) < 1e-5, "{decoded:?}");
    }
}

#[test]
fn place_size_and_repeated_points_make_no_difference() {
    let drawing = scribble(&mut rng());
    let twice: Vec<_> = drawing.strokes()[0]
        .iter()
        .flat_map(|&point| [point; 2])
        .collect();
    let scaled = |scale: f64, offset: f64| map(&drawing, |point| point.map(|x| x * scale + offset));
    for other in [
        curve(&twice),
        scaled(1e-9, 0.0),
        scaled(1e12, 0.0),
        scaled(3.0, 1e9),
    ] {
        assert!(Options::new().distance(&drawing, &other).unwrap() < 1e-3);
    }
}

#[test]
fn each_option_ignores_its_own_difference() {
    let rng = &mut rng();
    for _ in 0..10 {
        let drawing = scribble(rng);
        let (mut reversed, mut restarted) =
            (drawing.strokes().concat(), drawing.strokes().concat());
        reversed.reverse();
        restarted.rotate_left(3);
        let others = [turned(&drawing, 2.0), curve(&reversed), curve(&restarted)];
        for chosen in 0..3 {
            let options = Options::new().model(Model {
                any_rotation: chosen == 0,
                any_direction: chosen == 1,
                closed: chosen == 2,
                ..Model::default()
            });
            for (index, other) in others.iter().enumerate() {
                let distance = options.distance(&drawing, other).unwrap();
                assert_eq!(
                    distance < 1e-3,
                    index == chosen,
                    "{chosen} {index} {distance}"
                );
            }
        }
    }
}

#[test]
fn an_outline_is_the_same_from_any_start() {
    let rectangle = [[0.0, 0.0], [1.0, 0.0], [7.0, 0.0], [7.0, 3.0], [0.0, 3.0]];
    let scribble = scribble(&mut rng()).strokes().concat();
    for spacing in [
        Spacing::Auto,
        Spacing::Vectors(7),
        Spacing::Vectors(150),
        Spacing::Delta(0.9),
    ] {
        let options = Options::new().model(Model {
            spacing,
            closed: true,
            ..Model::default()
        });
        for points in [&rectangle[..], &scribble] {
            for start in 0..points.len() {
                let restarted = curve(&[&points[start..], &points[..=start]].concat());
                let distance = options.distance(&curve(points), &restarted).unwrap();
                assert!(distance < 1e-3, "{spacing:?} {start} {distance}");
            }
        }
    }
}

#[test]
fn bad_input_is_refused() {
    for value in [f64::NAN, f64::INFINITY, -1e16] {
        let error = Drawing::new([vec![[0.0; 2]], vec![[1.0; 2], [2.0, value]]]).unwrap_err();
        assert!(
            error.to_string().starts_with("point 2 of stroke 2"),
            "{error}"
        );
    }
    let encode = |spacing| {
        let model = Model {
            spacing,
            ..Model::default()
        };
        model.encode(&scribble(&mut rng()))
    };
    for spacing in [
        Spacing::Vectors(0),
        Spacing::Delta(0.0),
        Spacing::Delta(f64::NAN),
    ] {
        assert!(matches!(encode(spacing), Err(Error::BadOption(_))));
    }
    for spacing in [Spacing::Vectors(usize::MAX), Spacing::Delta(1e-6)] {
        assert!(matches!(encode(spacing), Err(Error::Limit(_))));
    }
}
