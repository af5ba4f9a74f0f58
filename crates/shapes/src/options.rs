//! The way in: options, distances and medians.

use std::ops::RangeInclusive;

use median::DynamicMedian;

use crate::compare::{Comparer, posed, slices, sod};
use crate::model::{Encoded, check_memory, check_search};
use crate::path::Frame;
use crate::pose::Pose;
use crate::{Drawing, Error, Method, Model, Run, Step};

/// The most times that drawings are posed afresh against their median.
const POSE_ROUNDS: usize = 4;
/// Fresh poses are worth a new median if they lower the SOD by this share.
const POSE_TOLERANCE: f64 = 0.005;

/// For so many drawings, the search would start by comparing all pairs, which is quicker done here.
const CENTRAL_START: RangeInclusive<usize> = 9..=300;

/// The median of some drawings.
#[derive(Clone, Debug, PartialEq)]
pub struct MedianShape {
    /// The median, at the drawings' typical place and size.
    pub drawing: Drawing,
    /// The median as a string.
    pub steps: Vec<Step>,
    /// The weighted sum of the distances from it to each drawing, in the pose of its sample.
    pub sod: f64,
    /// The position of the drawing that it is, if it is one, as a set median always is.
    pub member: Option<usize>,
    /// The drawings laid over the median: moved and, as far as the model allows, scaled and turned.
    pub samples: Vec<Drawing>,
}

/// How drawings are compared and averaged. Results do not depend on the number of threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub(crate) model: Model,
    pub(crate) method: Method,
    pub(crate) seed: u64,
    pub(crate) plain: bool,
    pub(crate) run: Run<'a>,
}

impl<'a> Options<'a> {
    /// The default [`Model`], [`Method::Search`], seed 0 and every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the encoding, the costs and the differences to ignore.
    #[must_use]
    pub fn model(self, model: Model) -> Self {
        Self { model, ..self }
    }

    /// Sets how medians are found.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Seeds the random choices.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Leaves [`prototypes`](Self::prototypes) as plain medians, not tuned to tell classes apart.
    #[must_use]
    pub fn plain(self, plain: bool) -> Self {
        Self { plain, ..self }
    }

    /// Sets threads, progress and cancelling.
    #[must_use]
    pub fn run(self, run: Run<'a>) -> Self {
        Self { run, ..self }
    }

    /// The edit distance from `a` to `b`. Where the model allows poses, it is the least over the
    /// few most promising poses of `b`.
    pub fn distance(&self, a: &Drawing, b: &Drawing) -> Result<f64, Error> {
        let comparer = self.comparer()?;
        let encoded = comparer.encode_all(&[a, b])?;
        let (a, b) = (&encoded[0].steps, &encoded[1].steps);
        let pose = match self.model.has_poses() {
            true => comparer.fits(a, &[b])?[0].pose,
            false => Pose::AS_DRAWN,
        };
        Ok(comparer.exact_fit(a, b, pose)?.distance)
    }

    /// The median of `drawings`, each with a weight or all with weight 1.
    pub fn median<D: AsRef<Drawing>>(
        &self,
        drawings: &[D],
        weights: Option<&[f64]>,
    ) -> Result<MedianShape, Error> {
        let group = Group::new(self.comparer()?, references(drawings))?;
        let (comparer, strings) = (&group.comparer, slices(&group.encoded));
        // Of two drawings, the heavier is a median.
        if self.method == Method::Search && strings.len() > 2 {
            check_search(&strings)?;
        }
        let solve = |poses: &[Pose]| {
            let medians = comparer.medians(self.seed).method(self.method);
            let posed = posed(&strings, poses);
            let found = if self.method == Method::Search && CENTRAL_START.contains(&posed.len()) {
                let start = &posed[comparer.most_central(&slices(&posed), weights)?];
                medians.modelled_median_from(start, &posed, weights)?
            } else {
                medians.modelled_median(&posed, weights)?
            };
            let member = posed.iter().position(|steps| *steps == found.value);
            Ok::<_, Error>((found, member))
        };
        let mut poses = comparer.common_poses(&strings, weights)?;
        let (mut best, mut member) = solve(&poses)?;
        let rounds = if self.model.has_poses() {
            POSE_ROUNDS
        } else {
            0
        };
        for _ in 0..rounds {
            let fits = comparer.fits(&best.value, &strings)?;
            let reposed = sod(&fits, weights);
            if reposed >= best.sod * (1.0 - POSE_TOLERANCE) {
                break;
            }
            poses = fits.iter().map(|fit| fit.pose).collect();
            let (next, next_member) = solve(&poses)?;
            if next.sod >= reposed {
                let exact = comparer
                    .run
                    .map(strings.iter().zip(&poses), |(string, &pose)| {
                        comparer.exact_fit(&best.value, string, pose)
                    })?;
                best.sod = sod(&exact, weights);
                break;
            }
            (best, member) = (next, next_member);
        }
        Ok(group.shape(best.value, best.sod, member, &poses))
    }

    /// Jiang's dynamic median after each drawing is added, with its SOD over the drawings so far.
    pub fn dynamic_medians<D: AsRef<Drawing>>(
        &self,
        drawings: &[D],
    ) -> Result<Vec<(Drawing, f64)>, Error> {
        let group = Group::new(self.comparer()?, references(drawings))?;
        let (comparer, strings) = (&group.comparer, slices(&group.encoded));
        let (medians, frame) = (comparer.medians(self.seed), group.frame());
        let mut dynamic = DynamicMedian::new();
        let add = |steps: &Vec<Step>| {
            dynamic.add_modelled(steps, 1.0, &medians)?;
            let steps = dynamic.value().unwrap_or_default();
            Ok((self.model.decode_into(steps, frame), dynamic.sod()))
        };
        let poses = comparer.common_poses(&strings, None)?;
        posed(&strings, &poses).iter().map(add).collect()
    }

    pub(crate) fn comparer(&self) -> Result<Comparer<'a>, Error> {
        Comparer::new(self.model, self.run)
    }
}

pub(crate) fn references<D: AsRef<Drawing>>(drawings: &[D]) -> Vec<&Drawing> {
    drawings.iter().map(AsRef::as_ref).collect()
}

/// At least one drawing, and their strings.
struct Group<'a> {
    comparer: Comparer<'a>,
    drawings: Vec<&'a Drawing>,
    encoded: Vec<Encoded>,
}

impl<'a> Group<'a> {
    fn new(comparer: Comparer<'a>, drawings: Vec<&'a Drawing>) -> Result<Self, Error> {
        if drawings.is_empty() {
            return Err(Error::NoDrawings);
        }
        // A median comes with a copy of each drawing.
        let vectors = drawings
            .iter()
            .map(|drawing| comparer.model.vector_count(drawing));
        check_memory(
            vectors.sum(),
            drawings.iter().map(|drawing| drawing.point_count()).sum(),
        )?;
        Ok(Self {
            encoded: comparer.encode_all(&drawings)?,
            comparer,
            drawings,
        })
    }

    fn frame(&self) -> Frame {
        let frames: Vec<Frame> = self.encoded.iter().map(|string| string.frame).collect();
        Frame::typical(&frames)
    }

    fn shape(
        &self,
        steps: Vec<Step>,
        sod: f64,
        member: Option<usize>,
        poses: &[Pose],
    ) -> MedianShape {
        let (model, frame) = (self.comparer.model, self.frame());
        let samples = self.drawings.iter().zip(poses);
        let samples = samples.map(|(drawing, pose)| model.place(drawing, pose.turn, frame));
        MedianShape {
            drawing: model.decode_into(&steps, frame),
            samples: samples.collect(),
            steps,
            sod,
            member,
        }
    }
}
