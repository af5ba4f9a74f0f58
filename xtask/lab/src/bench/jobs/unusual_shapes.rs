//! Drawings far from those of the targets. Both sides start from points, and cut a drawing into as
//! many pieces.

use anyhow::{Result, ensure};
use benches::Generator;
use serde::de::IgnoredAny;
use shapes::{DEFAULT_PER_CLASS, Drawing, Model, Options, Point, Spacing};

use super::shapes::rows;
use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Job};
use crate::drawings::Labelled;
use crate::python;
use crate::timer::Timer;

pub const JOBS: &[Job] = &[
    ("unusual-shapes-medians", medians),
    ("unusual-shapes-classes", classes),
];

fn model(closed: bool) -> Model {
    Model {
        spacing: Spacing::Vectors(32),
        closed,
        ..Model::default()
    }
}

/// `count` wobbly copies of each of some curves.
fn drawings(classes: usize, count: usize, closed: bool) -> Result<Labelled> {
    let (mut generator, mut set) = (Generator::new(41), Labelled::default());
    for class in 0..classes {
        let curve = generator.curve();
        for _ in 0..count {
            let points = generator.wobble(&curve, 0.3).points(closed);
            set.drawings.push(Drawing::new([points])?);
            set.labels.push(class.to_string());
        }
    }
    Ok(set)
}

fn strokes(drawings: &[Drawing]) -> Vec<&[Vec<Point>]> {
    drawings.iter().map(Drawing::strokes).collect()
}

fn spiral(points: usize, turns: f64) -> Result<Drawing> {
    let point = |index: usize| {
        let angle = turns * index as f64 / points as f64;
        [angle * angle.cos(), angle * angle.sin()]
    };
    Ok(Drawing::new([Vec::from_iter((0..points).map(point))])?)
}

fn medians(bench: &mut Bench) -> Result<()> {
    let options = Options::new().model(model(false)).run(bench.run);
    for (work, points) in [("3", 3), ("100,000", 100_000)] {
        let pair = [spiral(points, 5.0)?, spiral(points, 6.0)?];
        let theirs = python::rival("shapes.distance", &strokes(&pair), |_: f64| Ok(()))?;
        let ours = Timer::new(|| options.distance(&pair[0], &pair[1]));
        let work = format!("distance, two drawings of {work} points");
        bench.speed(&work, AtLeast(1.0), ours, [theirs])?;
    }
    let copies = |count, closed| anyhow::Ok(drawings(1, count, closed)?.drawings);
    let giant = [copies(30, false)?, vec![spiral(100_000, 5.0)?]].concat();
    for (work, drawings, closed) in [
        ("3 drawings", copies(3, false)?, false),
        ("100 drawings", copies(100, false)?, false),
        ("10,000 drawings", copies(10_000, false)?, false),
        (
            "2,000 drawings, 10 of them distinct",
            vec![copies(10, false)?; 200].concat(),
            false,
        ),
        ("30 drawings and one of 100,000 points", giant, false),
        (
            "100 closed outlines, whose starts only we seek",
            copies(100, true)?,
            true,
        ),
    ] {
        let theirs = python::rival("shapes.barycentre", &strokes(&drawings), |_: IgnoredAny| {
            Ok(())
        })?;
        let options = options.model(model(closed));
        let ours = Timer::new(|| options.median(&drawings, None));
        bench.speed(
            &format!("median drawing, {work}"),
            AtLeast(1.0),
            ours,
            [theirs],
        )?;
    }
    let [usual, large] = [copies(10_000, false)?, copies(100_000, false)?];
    let usual = Timer::new(|| options.median(&usual, None)).named("a tenth of that");
    let ours = Timer::new(|| options.median(&large, None));
    bench.overhead("median drawing, 100,000 drawings", 20.0, ours, usual)
}

fn classes(bench: &mut Bench) -> Result<()> {
    let (set, run) = (drawings(100, 30, false)?, bench.run);
    let options = Options::new().run(run);
    let fit = || options.prototypes(&set.drawings, &set.labels, DEFAULT_PER_CLASS);
    let fitted = fit()?;
    ensure!(
        set.accuracy(&fitted, run)? > 90.0,
        "the prototypes do not fit"
    );
    let input = (rows(&set), &rows(&set)[..1], DEFAULT_PER_CLASS);
    let theirs = python::rival("shapes.barycentres", &input, |_: f64| Ok(()))?;
    let work = "prototypes, 100 classes of 30, encode and fit";
    bench.speed(work, AtLeast(1.0), Timer::new(fit), [theirs])?;

    let prototypes = strokes(&set.drawings[..fitted.all().len()]);
    for (work, count) in [("one drawing", 1), ("300 drawings", 300)] {
        let drawings = &set.drawings[..count];
        let input = (&prototypes, strokes(drawings));
        let theirs = python::rival("shapes.nearest", &input, |_: IgnoredAny| Ok(()))?;
        let ours = Timer::new(|| fitted.classify(drawings, run));
        let work = format!("classification by 300 prototypes, {work}");
        bench.speed(&work, AtLeast(1.0), ours, [theirs])?;
    }
    Ok(())
}
