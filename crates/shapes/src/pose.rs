//! Turning, reversing and restarting a string so that it fits another.
//!
//! An edit distance for every pose would cost a table for each angle, start and direction.
//! Instead, steps are paired off rigidly and read as complex numbers: for each start and
//! direction, Σ reference · conj(step) gives the best angle (its argument) and the fit there
//! (its modulus). Only the few best poses get a table, so the pose found may not be the best.

use std::array::from_fn;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use crate::{Model, Spacing, Step};

/// How many starts and directions get a table.
const SHORTLIST: usize = 4;
/// The most steps that are paired off.
const PAIRS: usize = 64;
/// The cosine and sine of 15°. With the start fixed, rigid pairs misjudge the angle by this much.
const NUDGE: [f32; 2] = [0.965_925_8, 0.258_819_04];

/// A way to lay a string down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub reversed: bool,
    /// The step to begin with, after any reversal.
    pub start: usize,
    /// The cosine and sine of the angle.
    pub turn: [f32; 2],
}

impl Pose {
    pub const AS_DRAWN: Self = Self {
        reversed: false,
        start: 0,
        turn: [1.0, 0.0],
    };

    pub fn apply(self, steps: &[Step]) -> Vec<Step> {
        self.ordered(steps).map(|step| self.turned(step)).collect()
    }

    /// The steps in the order that it takes them.
    #[inline(always)]
    pub fn ordered(self, steps: &[Step]) -> impl Iterator<Item = &Step> {
        (self.start..self.start + steps.len()).map(move |index| {
            let index = index.checked_sub(steps.len()).unwrap_or(index);
            &steps[if self.reversed {
                steps.len() - 1 - index
            } else {
                index
            }]
        })
    }

    /// The factor on each vector, beside the turn.
    pub fn sign(self) -> f32 {
        if self.reversed { -1.0 } else { 1.0 }
    }

    fn turned(self, step: &Step) -> Step {
        Step {
            vector: times(step.vector, self.turn).map(|x| self.sign() * x),
            position: times(step.position, self.turn),
            ..*step
        }
    }

    /// The poses of a string that `model` allows and that promise to fit `reference` best, given the
    /// string's [`Outline::all`].
    pub fn shortlist(
        level: Level,
        model: &Model,
        reference: &Outline,
        directions: &[Outline],
    ) -> Vec<Self> {
        if reference.steps == 0 || directions[0].steps == 0 {
            return vec![Self::AS_DRAWN];
        }
        let mut peaks = Vec::with_capacity(2 * SHORTLIST);
        for moving in directions {
            dispatch!(level, simd => add_peaks(simd, model, reference, moving, &mut peaks));
        }
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut poses: Vec<Self> = peaks.iter().take(SHORTLIST).map(|peak| peak.1).collect();
        if model.any_rotation && !model.closed {
            let nudges = [[1.0, 0.0], NUDGE, conjugate(NUDGE)];
            let nudged = |pose: Self| {
                nudges.map(|nudge| Self {
                    turn: times(pose.turn, nudge),
                    ..pose
                })
            };
            poses = poses.into_iter().flat_map(nudged).collect();
        }
        poses
    }
}

/// Evenly spread steps of a string, ready to be paired off.
pub(crate) struct Outline {
    pose: Pose,
    /// The length of the string, and how many steps are picked.
    steps: usize,
    count: usize,
    /// The vectors, in units of Δ, and the weighted positions, each for two laps.
    columns: [[f32; 2 * PAIRS]; 4],
}

impl Outline {
    /// An outline for each direction that `model` allows.
    pub fn all(model: &Model, steps: &[Step]) -> Vec<Self> {
        let directions = [false, true]
            .into_iter()
            .take(1 + usize::from(model.any_direction));
        let pose = |reversed| Pose {
            reversed,
            ..Pose::AS_DRAWN
        };
        directions
            .map(|reversed| Self::new(model, steps, pose(reversed)))
            .collect()
    }

    pub fn new(model: &Model, steps: &[Step], pose: Pose) -> Self {
        let count = match model.spacing {
            Spacing::Vectors(count) => count.min(PAIRS),
            _ => PAIRS,
        };
        let (vector, position) = (model.delta().recip() as f32, model.position as f32);
        let (posed, mut columns) = (pose.apply(steps), [[0.0; 2 * PAIRS]; 4]);
        for i in 0..count {
            let picked = posed.get((2 * i + 1) * posed.len() / (2 * count));
            let features = picked.map(Step::features).unwrap_or_default();
            for (k, weight) in [vector, vector, position, position].into_iter().enumerate() {
                columns[k][i] = features[k] * weight;
                columns[k][count + i] = columns[k][i];
            }
        }
        Self {
            pose,
            steps: steps.len(),
            count,
            columns,
        }
    }

    /// Σ self · conj(moving), as real and imaginary parts, from each of these many `starts`.
    #[inline(always)]
    fn correlate<S: Simd>(&self, simd: S, moving: &Self, starts: usize) -> [[f32; PAIRS]; 2] {
        const AT_ONCE: usize = 16;
        let mut sums = [[0.0; PAIRS]; 2];
        for first in (0..starts).step_by(AT_ONCE) {
            let [mut real, mut imaginary] = [f32x16::splat(simd, 0.0); 2];
            for axis in [0, 2] {
                let own = self.columns[axis][..self.count]
                    .iter()
                    .zip(&self.columns[axis + 1]);
                let [u, v] = [axis, axis + 1].map(|k| moving.columns[k][first..].array_windows());
                for ((&x, &y), (u, v)) in own.zip(u.zip(v)) {
                    let (u, v) = (
                        f32x16::load_array_ref(simd, u),
                        f32x16::load_array_ref(simd, v),
                    );
                    real += u * x + v * y;
                    imaginary += u * y - v * x;
                }
            }
            real.store_slice(&mut sums[0][first..][..AT_ONCE]);
            imaginary.store_slice(&mut sums[1][first..][..AT_ONCE]);
        }
        sums
    }
}

/// Adds the starts that fit no worse than their neighbours, each with its fit.
#[inline(always)]
fn add_peaks<S: Simd>(
    simd: S,
    model: &Model,
    reference: &Outline,
    moving: &Outline,
    peaks: &mut Vec<(f32, Pose)>,
) {
    let (count, steps) = (moving.count, moving.steps);
    let starts = if model.closed { count } else { 1 };
    let [real, imaginary] = reference.correlate(simd, moving, starts);
    let fits = match model.any_rotation {
        true => from_fn(|k| (real[k] * real[k] + imaginary[k] * imaginary[k]).sqrt()),
        false => real,
    };
    let (fits, mut before) = (&fits[..starts], fits[starts - 1]);
    for (index, &fit) in fits.iter().enumerate() {
        if before <= fit && *fits.get(index + 1).unwrap_or(&fits[0]) <= fit {
            let mut pose = moving.pose;
            pose.start = (index * steps + count / 2) / count % steps;
            if model.any_rotation && fit > 0.0 {
                pose.turn = [real[index] / fit, imaginary[index] / fit];
            }
            peaks.push((fit, pose));
        }
        before = fit;
    }
}

fn times([a, b]: [f32; 2], [c, d]: [f32; 2]) -> [f32; 2] {
    [a * c - b * d, a * d + b * c]
}

fn conjugate([a, b]: [f32; 2]) -> [f32; 2] {
    [a, -b]
}
