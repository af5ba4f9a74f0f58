//! The pen's path through a drawing, and where it lies.

use crate::{Drawing, Point};

/// A point of the path, and how far the pen has travelled to reach it.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub point: Point,
    pub travelled: f64,
    /// The part of `travelled` with the pen lifted.
    pub lifted: f64,
}

impl Stop {
    fn towards(self, other: Self, fraction: f64) -> Self {
        Self {
            point: between(self.point, other.point, fraction),
            travelled: mix(self.travelled, other.travelled, fraction),
            lifted: mix(self.lifted, other.lifted, fraction),
        }
    }
}

/// One curve through every stroke, with straight bridges where the pen was lifted. No two
/// neighbouring stops coincide, so a dot has one stop.
pub(crate) struct Path(Vec<Stop>);

impl Path {
    /// A `closed` path ends where it began.
    pub fn new(drawing: &Drawing, closed: bool) -> Self {
        let strokes = drawing.strokes();
        let start = Stop {
            point: strokes[0][0],
            travelled: 0.0,
            lifted: 0.0,
        };
        let mut stops = Vec::with_capacity(drawing.point_count() + 1);
        stops.push(start);
        let mut last = start;
        let mut go = |point: Point, lifted: bool| {
            let length = norm(difference(point, last.point));
            if last.travelled + length > last.travelled {
                last = Stop {
                    point,
                    travelled: last.travelled + length,
                    lifted: last.lifted + if lifted { length } else { 0.0 },
                };
                stops.push(last);
            }
        };
        for stroke in strokes {
            for (index, &point) in stroke.iter().enumerate() {
                go(point, index == 0);
            }
        }
        if closed {
            go(start.point, strokes.len() > 1);
        }
        Self(stops)
    }

    /// Starts a closed path at its furthest point from the centre of its `frame`, so that where it
    /// is cut does not depend on where it was begun. Of equally far points, one is chosen by its
    /// direction.
    pub fn restart(&mut self, frame: Frame) {
        let end = self.end();
        let corners = self.0.len() - 1;
        let reach = |stop: &Stop| {
            // The slight shift settles the ties of symmetric outlines, well above rounding error.
            let offset = difference(frame.relative(stop.point), [1e-7, 0.618e-7]);
            dot(offset, offset)
        };
        let reaches = self.0[..corners].iter().map(reach).enumerate();
        let Some((first, _)) = reaches.max_by(|a, b| a.1.total_cmp(&b.1)) else {
            return;
        };
        let start = self.0[first];
        self.0.pop();
        self.0.rotate_left(first);
        self.0.push(start);
        for (index, stop) in self.0.iter_mut().enumerate() {
            let laps = f64::from(first + index >= corners);
            stop.travelled += laps * end.travelled - start.travelled;
            stop.lifted += laps * end.lifted - start.lifted;
        }
        self.0
            .dedup_by(|next, stop| next.travelled <= stop.travelled);
    }

    pub fn length(&self) -> f64 {
        self.end().travelled
    }

    pub fn end(&self) -> Stop {
        self.0[self.0.len() - 1]
    }

    /// The ends of `count` arcs of equal length. A dot has no arcs.
    pub fn equal_arcs(&self, count: usize) -> Vec<Stop> {
        let mut cuts = Vec::with_capacity(count + 1);
        cuts.push(self.0[0]);
        let arc = self.length() / count as f64;
        for &[from, to] in self.0.array_windows() {
            while cuts.len() < count && arc * cuts.len() as f64 <= to.travelled {
                let along = arc * cuts.len() as f64 - from.travelled;
                cuts.push(from.towards(to, along / (to.travelled - from.travelled)));
            }
        }
        if self.0.len() > 1 {
            cuts.push(self.end());
        }
        cuts
    }

    /// The stops of a pair of dividers, opened to `span` and walked along the path.
    pub fn equal_chords(&self, span: f64) -> Vec<Stop> {
        let mut foot = self.0[0];
        let mut cuts = vec![foot];
        for &[mut from, to] in self.0.array_windows() {
            // Rounding must not lose a chord that ends exactly at a corner.
            while norm(difference(to.point, foot.point)) >= span * (1.0 - 1e-9) {
                let ahead = difference(to.point, from.point);
                let behind = difference(from.point, foot.point);
                let (a, b) = (dot(ahead, ahead), dot(ahead, behind));
                let c = dot(behind, behind) - span * span;
                let next = from.towards(to, (((b * b - a * c).sqrt() - b) / a).min(1.0));
                if next.travelled <= foot.travelled {
                    break;
                }
                (foot, from) = (next, next);
                cuts.push(foot);
            }
        }
        cuts
    }

    /// The centre of mass and the radius of gyration of the path, as if it were a wire.
    pub fn frame(&self) -> Frame {
        let origin = self.0[0].point;
        let (mut centre, mut square) = ([0.0; 2], 0.0);
        for &[from, to] in self.0.array_windows() {
            let length = to.travelled - from.travelled;
            let mass = length / self.length();
            let middle = difference(between(from.point, to.point, 0.5), origin);
            centre = [0, 1].map(|axis| centre[axis] + mass * middle[axis]);
            square += mass * (dot(middle, middle) + length * length / 12.0);
        }
        Frame {
            centre: [0, 1].map(|axis| origin[axis] + centre[axis]),
            radius: (square - dot(centre, centre)).max(0.0).sqrt(),
        }
    }
}

/// Where a drawing lies and how large it is. A dot has radius 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub centre: Point,
    pub radius: f64,
}

impl Frame {
    /// The middle value of each measure, so that a few strays move nothing.
    pub fn typical(frames: &[Self]) -> Self {
        let middle = |measure: fn(&Self) -> f64| {
            let mut values: Vec<f64> = frames.iter().map(measure).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2].midpoint(values[(values.len() - 1) / 2])
        };
        Self {
            centre: [middle(|f| f.centre[0]), middle(|f| f.centre[1])],
            radius: middle(|f| f.radius),
        }
    }

    pub fn towards(self, other: Self, fraction: f64) -> Self {
        Self {
            centre: between(self.centre, other.centre, fraction),
            radius: mix(self.radius, other.radius, fraction),
        }
    }

    /// `point` from the centre, in radii.
    pub fn relative(self, point: Point) -> Point {
        let scale = if self.radius > 0.0 { self.radius } else { 1.0 };
        difference(point, self.centre).map(|offset| offset / scale)
    }
}

fn mix(from: f64, to: f64, fraction: f64) -> f64 {
    from + (to - from) * fraction
}

pub(crate) fn between(from: Point, to: Point, fraction: f64) -> Point {
    [0, 1].map(|axis| mix(from[axis], to[axis], fraction))
}

pub(crate) fn difference(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub(crate) fn norm(vector: Point) -> f64 {
    dot(vector, vector).sqrt()
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}
