//! From a string of steps back to a curve.
//!
//! The vectors are laid head to tail. In a median their errors add up along the way, so where the
//! model has positions the curve is then eased back to them. That leaves an encoded drawing as it
//! is, since its vectors and positions agree.

use crate::path::{between, difference, norm};
use crate::{Drawing, Model, Point, Step};

/// The part of a curve's length over which a pull towards the positions is spread.
const EASING: f64 = 0.05;
/// The pull is that smooth, so the steps of a long string pull together, in this many stretches.
const MOST_STRETCHES: usize = 128;

impl Model {
    /// The curve that `steps` trace from the origin, broken where the pen is lifted. A closed
    /// model spreads the gap between the ends along the curve.
    pub fn decode(&self, steps: &[Step]) -> Drawing {
        let (mut points, mut along) = (vec![[0.0; 2]], vec![0.0]);
        for (index, step) in steps.iter().enumerate() {
            let vector = step.vector.map(|x| f64::from(x) * f64::from(step.share));
            points.push([0, 1].map(|axis| points[index][axis] + vector[axis]));
            along.push(along[index] + norm(vector));
        }
        let length = along[steps.len()];
        if length > 0.0 {
            along.iter_mut().for_each(|distance| *distance /= length);
            if self.position > 0.0 {
                ease_to_positions(&mut points, &along, steps);
            }
            let start = points[0];
            let end = if self.closed {
                points[steps.len()]
            } else {
                start
            };
            for (point, &part) in points.iter_mut().zip(&along) {
                *point = difference(*point, between(start, end, part));
            }
        }
        strokes(&points, steps)
    }
}

/// Moves each point by a local mean of the offsets from the steps' middles to their positions.
/// `along` says what part of the length lies before each point.
fn ease_to_positions(points: &mut [Point], along: &[f64], steps: &[Step]) {
    let middles: Vec<Point> = (points.array_windows())
        .map(|&[from, to]| between(from, to, 0.5))
        .collect();
    let positions: Vec<Point> = steps
        .iter()
        .map(|step| step.position.map(f64::from))
        .collect();
    let travel = |places: &[Point]| -> f64 {
        let hops = places.array_windows().zip(steps.array_windows());
        hops.map(|(&[from, to], [a, b])| f64::from(a.share * b.share) * norm(difference(to, from)))
            .sum()
    };
    // Positions are in radii, and this is the radius in the units of the vectors.
    let radius = travel(&middles) / travel(&positions);
    if !radius.is_normal() {
        return;
    }
    // For each stretch of steps: where its middle is, its length, and its mean offset times that.
    let stride = steps.len().div_ceil(MOST_STRETCHES);
    let stretch = |first: usize| {
        let (end, mut sum) = (steps.len().min(first + stride), [0.0; 2]);
        for index in first..end {
            let offset = difference(positions[index].map(|x| x * radius), middles[index]);
            sum = [0, 1].map(|axis| sum[axis] + (along[index + 1] - along[index]) * offset[axis]);
        }
        (
            along[first].midpoint(along[end]),
            along[end] - along[first],
            sum,
        )
    };
    let stretches: Vec<_> = (0..steps.len()).step_by(stride).map(stretch).collect();
    for (point, &here) in points.iter_mut().zip(along) {
        let (mut sum, mut total) = ([0.0; 2], 0.0);
        for &(middle, length, offset) in &stretches {
            let weight = (-((middle - here) / EASING).powi(2)).exp();
            sum = [0, 1].map(|axis| sum[axis] + weight * offset[axis]);
            total += weight * length;
        }
        *point = [0, 1].map(|axis| point[axis] + sum[axis] / total);
    }
}

/// Breaks the curve through `points` at the steps that are mostly bridges.
fn strokes(points: &[Point], steps: &[Step]) -> Drawing {
    let (mut strokes, mut stroke) = (Vec::new(), vec![points[0]]);
    for (index, (step, &head)) in steps.iter().zip(&points[1..]).enumerate() {
        if step.lifted > 0.5 {
            // The points in the middle of a bridge are no dots.
            if index == 0 || stroke.len() > 1 {
                strokes.push(stroke);
            }
            stroke = Vec::new();
        }
        stroke.push(head);
    }
    strokes.push(stroke);
    Drawing::from_valid(strokes)
}
