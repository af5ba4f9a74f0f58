//! How drawings become strings, and which differences between them count.

use std::fmt;

use seq_batch::{SimdLevel, fits_in_memory};

use crate::drawing::LARGEST_COORDINATE;
use crate::path::{Frame, Path, Stop, between, difference, norm};
use crate::pose::Pose;
use crate::{Costs, Drawing, Error, Step};

/// The most vectors that one drawing may become.
pub const MOST_VECTORS: usize = 2_000;
/// Enough vectors for a smooth picture.
const PICTURE_VECTORS: usize = 64;
const SHORTEST_DELTA: f64 = 1e-12;
const LARGEST_WEIGHT: f64 = 100.0;
/// About what working on one vector takes, with its copies.
const BYTES_PER_VECTOR: usize = 128;
/// What the median search's tables take for each drawing: so much a cell, up to so much,
const TABLE_BYTES: (usize, usize) = (16, 2 << 20);
/// for up to this many drawings.
const MOST_TABLES: usize = 64;

/// How a curve is cut into vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Spacing {
    /// [`Vectors`](Self::Vectors): 32 for prototypes, and otherwise 64.
    #[default]
    Auto,
    /// This many arcs of equal length, with the drawing scaled so that Δ, the mean length of
    /// their chords, is 1. Size then makes no difference.
    Vectors(usize),
    /// Vectors of exactly this length Δ, in the drawing's units, and a part of one at the end.
    Delta(f64),
}

/// The encoding of drawings as strings of [`Step`]s, and the costs of editing those.
///
/// ```
/// use shapes::{Drawing, Model};
///
/// let model = Model::tutorial(1.0);
/// let corner = Drawing::new([[[0.0, 0.0], [2.0, 0.0], [2.0, 1.0]]])?;
/// let steps = model.encode(&corner)?;
/// let vectors: Vec<_> = steps.iter().map(|step| step.vector).collect();
/// assert_eq!(vectors, [[1.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
/// assert_eq!(model.decode(&steps).strokes()[0].last(), Some(&[2.0, 1.0]));
/// # Ok::<(), shapes::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Model {
    /// How a curve is cut into vectors.
    pub spacing: Spacing,
    /// The cost of inserting or deleting a vector, over its length: above 0, and at most 1.
    pub gap: f64,
    /// The cost, in Δ, of moving a step by the drawing's radius.
    pub position: f64,
    /// The cost, in Δ, of lifting the pen for a step.
    pub lift: f64,
    /// The exponent of the Minkowski distance, from 1 to 100; 2 is Euclid's.
    pub exponent: f64,
    /// Ignores how a drawing is turned.
    pub any_rotation: bool,
    /// Ignores from which end a drawing was drawn.
    pub any_direction: bool,
    /// Joins each drawing's end to its start, and ignores where on that outline it starts.
    pub closed: bool,
}

impl Default for Model {
    /// The settings that classified best: position and pen lifts count, and gaps are cheaper
    /// than the tutorial's.
    fn default() -> Self {
        Self {
            spacing: Spacing::Auto,
            gap: 0.75,
            position: 0.7,
            lift: 1.0,
            exponent: 2.0,
            any_rotation: false,
            any_direction: false,
            closed: false,
        }
    }
}

/// A drawing as a string, and the frame that the string leaves out.
pub(crate) struct Encoded {
    pub steps: Vec<Step>,
    pub frame: Frame,
}

impl AsRef<[Step]> for Encoded {
    fn as_ref(&self) -> &[Step] {
        &self.steps
    }
}

impl Model {
    /// The model of Audet's tutorial: vectors of length `delta`, where inserting or deleting `a`
    /// costs |a| and replacing it with `b` costs |a − b|.
    pub fn tutorial(delta: f64) -> Self {
        Self {
            spacing: Spacing::Delta(delta),
            gap: 1.0,
            position: 0.0,
            lift: 0.0,
            ..Self::default()
        }
    }

    /// The costs of editing this model's strings.
    pub fn costs(&self) -> Result<Costs, Error> {
        self.check()?;
        let unit = self.delta();
        let (position, lift) = (self.position * unit, self.lift * unit);
        Ok(Costs {
            gap: self.gap as f32,
            weights: [1.0, 1.0, position, position, lift].map(|weight| weight as f32),
            exponent: self.exponent as f32,
            unit: unit as f32,
            simd: SimdLevel::default(),
        })
    }

    /// The drawing as a string. A dot is the empty string.
    pub fn encode(&self, drawing: &Drawing) -> Result<Vec<Step>, Error> {
        self.check()?;
        Ok(self.encode_framed(drawing)?.steps)
    }

    /// The length Δ of a whole vector.
    pub(crate) fn delta(&self) -> f64 {
        match self.spacing {
            Spacing::Delta(delta) => delta,
            _ => 1.0,
        }
    }

    /// About how many vectors `drawing` becomes, without making them.
    pub(crate) fn vector_count(&self, drawing: &Drawing) -> usize {
        match self.spacing {
            Spacing::Auto => PICTURE_VECTORS,
            Spacing::Vectors(count) => count,
            Spacing::Delta(delta) => {
                let length = drawing.length(self.closed);
                ((length / delta) as usize).min(MOST_VECTORS)
            }
        }
    }

    /// Whether a drawing may be laid down in more than one way.
    pub(crate) fn has_poses(&self) -> bool {
        self.any_rotation || self.any_direction || self.closed
    }

    pub(crate) fn encode_framed(&self, drawing: &Drawing) -> Result<Encoded, Error> {
        let mut path = Path::new(drawing, self.closed);
        let frame = path.frame();
        if self.closed {
            path.restart(frame);
        }
        let steps = match self.spacing {
            Spacing::Auto => scaled_steps(&path.equal_arcs(PICTURE_VECTORS), frame),
            Spacing::Vectors(count) => scaled_steps(&path.equal_arcs(count), frame),
            Spacing::Delta(delta) => delta_steps(&path, delta, frame)?,
        };
        Ok(Encoded { steps, frame })
    }

    /// The curve of `steps`, moved into `frame`.
    pub(crate) fn decode_into(&self, steps: &[Step], frame: Frame) -> Drawing {
        self.place(&self.decode(steps), Pose::AS_DRAWN.turn, frame)
    }

    /// `drawing`, turned about its centre by the unit complex number `turn` and moved into
    /// `frame`. It keeps its size if size counts in this model.
    pub(crate) fn place(&self, drawing: &Drawing, turn: [f32; 2], frame: Frame) -> Drawing {
        let own = Path::new(drawing, self.closed).frame();
        let radius = match self.spacing {
            Spacing::Delta(_) => own.radius,
            _ => frame.radius,
        };
        let [cos, sin] = turn.map(|part| f64::from(part) * radius);
        drawing.map(|point| {
            let [x, y] = own.relative(point);
            let [left, top] = frame.centre;
            [left + cos * x - sin * y, top + sin * x + cos * y]
        })
    }

    fn check(&self) -> Result<(), Error> {
        let within = |name: &str, value: f64, least: f64, most: f64| {
            if (least..=most).contains(&value) {
                return Ok(());
            }
            Err(Error::BadOption(format!(
                "{name} is {value:?}; it must be from {least:?} to {most:?}"
            )))
        };
        within("the gap cost", self.gap, 1e-3, 1.0)?;
        within("the weight of position", self.position, 0.0, LARGEST_WEIGHT)?;
        within("the weight of a pen lift", self.lift, 0.0, LARGEST_WEIGHT)?;
        within("the Minkowski exponent", self.exponent, 1.0, 100.0)?;
        match self.spacing {
            Spacing::Delta(delta) => within("Δ", delta, SHORTEST_DELTA, LARGEST_COORDINATE),
            Spacing::Vectors(0) => Err(Error::BadOption(
                "the number of vectors is 0; it must be at least 1".into(),
            )),
            Spacing::Vectors(count) if count > MOST_VECTORS => Err(Error::Limit(format!(
                "{count} vectors a drawing are past the limit of {MOST_VECTORS}"
            ))),
            _ => Ok(()),
        }
    }
}

/// Fails if work on so many `vectors` and `points` would not fit in memory.
pub(crate) fn check_memory(vectors: usize, points: usize) -> Result<(), Error> {
    let bytes =
        (vectors.saturating_mul(BYTES_PER_VECTOR)).saturating_add(points * size_of::<Stop>());
    check_bytes(format_args!("{vectors} vectors and {points} points"), bytes)
}

/// Fails if a search for the median of `strings` would, so that no time goes into posing them.
pub(crate) fn check_search(strings: &[&[Step]]) -> Result<(), Error> {
    let lengths = strings.iter().map(|steps| steps.len());
    let (count, longest) = (strings.len(), lengths.clone().max().unwrap_or(0));
    let table = (TABLE_BYTES.0 * longest * longest).min(TABLE_BYTES.1);
    let tables = table * count.next_multiple_of(8).min(MOST_TABLES);
    check_bytes(
        format_args!("the median of {count} drawings of up to {longest} vectors"),
        tables + lengths.sum::<usize>() * BYTES_PER_VECTOR,
    )
}

fn check_bytes(what: fmt::Arguments<'_>, bytes: usize) -> Result<(), Error> {
    if fits_in_memory(bytes) {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "{what} would pass the memory limit, at {} MiB",
        bytes >> 20
    )))
}

/// The whole step along the chord from `from` to `to`, times `scale`.
fn step(from: Stop, to: Stop, scale: f64, frame: Frame) -> Step {
    let middle = frame.relative(between(from.point, to.point, 0.5));
    let arc = (to.travelled - from.travelled).max(f64::MIN_POSITIVE);
    Step {
        vector: difference(to.point, from.point).map(|x| (x * scale) as f32),
        position: middle.map(|x| x as f32),
        lifted: ((to.lifted - from.lifted) / arc).clamp(0.0, 1.0) as f32,
        share: 1.0,
    }
}

/// The chords between `cuts`, scaled to a mean length of 1.
fn scaled_steps(cuts: &[Stop], frame: Frame) -> Vec<Step> {
    let chords = || cuts.array_windows();
    let length: f64 = chords()
        .map(|[a, b]| norm(difference(b.point, a.point)))
        .sum();
    if length == 0.0 {
        return Vec::new();
    }
    let scale = chords().len() as f64 / length;
    chords().map(|&[a, b]| step(a, b, scale, frame)).collect()
}

fn delta_steps(path: &Path, delta: f64, frame: Frame) -> Result<Vec<Step>, Error> {
    let length = path.length();
    if length / delta > MOST_VECTORS as f64 {
        return Err(Error::Limit(format!(
            "Δ = {delta} cuts a drawing of length {length:.1} into more than the limit of \
             {MOST_VECTORS} vectors; choose a larger Δ"
        )));
    }
    let cuts = path.equal_chords(delta);
    let chords = cuts.array_windows();
    let mut steps: Vec<_> = chords.map(|&[a, b]| step(a, b, 1.0, frame)).collect();
    let (last, end) = (cuts[cuts.len() - 1], path.end());
    let share = norm(difference(end.point, last.point)) / delta;
    if share > 1e-6 {
        steps.push(Step {
            share: share as f32,
            ..step(last, end, share.recip(), frame)
        });
    }
    Ok(steps)
}
