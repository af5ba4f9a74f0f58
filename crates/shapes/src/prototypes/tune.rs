//! Tuning prototypes to tell classes apart: generalized learning vector quantization (Sato and
//! Yamada, 1996), along edit scripts.
//!
//! A drawing at distance d⁺ from the nearest prototype of its class and d⁻ from the nearest of
//! another has the margin (d⁻ − d⁺) / (d⁻ + d⁺). Drawings with a margin near 0 pull the steps of
//! the first towards those that they are aligned with, and push the steps of the second away.
//! Drawings far on the wrong side, as mislabelled ones are, have no say.

use std::array::from_fn;
use std::mem::take;

use edit_core::{Modelled, Operation, Space};
use rand::Rng;
use rand::seq::SliceRandom;

use super::fit::{Centre, Labelled, strings};
use super::landmarks::{Description, Landmarks, neighbours};
use crate::compare::{Comparer, Fit, nearest_among};
use crate::pose::Pose;
use crate::step::FEATURES;
use crate::{Error, Step};

pub(super) const ROUNDS: usize = 12;
/// The drawings in a round: this many for each prototype, within the bounds below.
const BATCH_PER_PROTOTYPE: usize = 10;
const BATCH_BOUNDS: (usize, usize) = (1000, 4000);
/// The margin at which a drawing's say has begun to fall.
const MARGIN: f64 = 0.05;
/// A drawing with less say is not worth an alignment.
const LEAST_SAY: f64 = 0.1;
/// The furthest, in Δ, that a step moves in the first round. It falls to 0 over the rounds.
const RATE: f32 = 0.6;
/// Added to a prototype's total say, so that a drawing or two cannot move it far.
const INERTIA: f32 = 3.0;
/// Steps nearer than this many Δ pull less, since the direction between them is mostly noise.
const SOFTENING: f32 = 0.03;

/// With more prototypes than this, each drawing is measured only to so many of its own class and of
/// others: those that seem nearest by their descriptions.
const MOST_COMPARED: usize = 100;
const OWN_COMPARED: usize = 3;
const RIVALS_COMPARED: usize = 24;
/// Prototypes move little, so from then on it is measured to so many rivals: those that were nearest.
const RIVALS_KEPT: usize = 6;

/// A drawing far from the boundary sits out a round for each multiple of this in its margin, but two.
const RESTING_MARGIN: f64 = 0.1;

/// A drawing to tune by.
pub(super) struct Pupil<'a> {
    drawing: Labelled<'a>,
    /// There is one while prototypes are yet to be shortlisted.
    description: Option<Box<Description>>,
    /// The prototypes that it is measured to, once they are chosen.
    shortlist: Vec<usize>,
    /// The first round in which it may be near enough to a boundary to have a say.
    due: usize,
}

/// A drawing's pull on a prototype; a negative `say` pushes.
struct Force<'a> {
    steps: &'a [Step],
    pose: Pose,
    say: f32,
}

/// The `drawings`, or as many as the rounds can take, ready for tuning so many `centres`.
pub(super) fn pupils<'a>(
    comparer: &Comparer<'_>,
    centres: usize,
    mut drawings: Vec<Labelled<'a>>,
    landmarks: &Landmarks<'_>,
    rng: &mut impl Rng,
) -> Result<Vec<Pupil<'a>>, Error> {
    let pupil = |drawing, description| Pupil {
        drawing,
        description,
        shortlist: Vec::new(),
        due: 0,
    };
    if centres <= MOST_COMPARED {
        return Ok(drawings
            .into_iter()
            .map(|drawing| pupil(drawing, None))
            .collect());
    }
    let (drawings, _) = drawings.partial_shuffle(rng, ROUNDS * BATCH_BOUNDS.1);
    let described = drawings
        .iter()
        .zip(landmarks.describe(comparer, &strings(drawings))?);
    Ok(described
        .map(|(&drawing, description)| pupil(drawing, Some(description.into())))
        .collect())
}

/// Gives each of `batch` its shortlist, if it has a description and so far no list.
fn shortlist(
    comparer: &Comparer<'_>,
    centres: &[Centre],
    batch: &mut [&mut Pupil<'_>],
    landmarks: &Landmarks<'_>,
) -> Result<(), Error> {
    let described =
        (batch.iter_mut()).filter_map(|pupil| Some((*pupil.description.take()?, pupil)));
    let (mut queries, batch): (Vec<_>, Vec<_>) = described.unzip();
    if batch.is_empty() {
        return Ok(());
    }
    let mut points = landmarks.describe(comparer, &references(centres))?;
    // A prototype is smoother than a drawing, and so nearer to every landmark.
    for description in queries.iter_mut().chain(&mut points) {
        let mean = description.iter().sum::<f32>() / description.len() as f32;
        description
            .iter_mut()
            .for_each(|distance| *distance -= mean);
    }
    let nearest = |count: usize, own: bool| {
        let rank = |pupil: usize, centre: usize| {
            (own == (batch[pupil].drawing.class == centres[centre].class)).then_some(false)
        };
        neighbours(&queries, &points, count, rank, comparer.run)
    };
    let both = (nearest(OWN_COMPARED, true)?.into_iter()).zip(nearest(RIVALS_COMPARED, false)?);
    for (pupil, (own, rivals)) in batch.into_iter().zip(both) {
        pupil.shortlist = [own, rivals].concat();
    }
    Ok(())
}

fn references(centres: &[Centre]) -> Vec<&[Step]> {
    centres.iter().map(|centre| &centre.steps[..]).collect()
}

/// Moves the `centres` once, by a random batch of the `pupils`.
pub(super) fn round(
    comparer: &Comparer<'_>,
    centres: &mut [Centre],
    pupils: &mut [Pupil<'_>],
    landmarks: &Landmarks<'_>,
    number: usize,
    rng: &mut impl Rng,
) -> Result<(), Error> {
    let size = (BATCH_PER_PROTOTYPE * centres.len()).clamp(BATCH_BOUNDS.0, BATCH_BOUNDS.1);
    let (batch, _) = pupils.partial_shuffle(rng, size);
    let batch = &mut Vec::from_iter(batch.iter_mut().filter(|pupil| pupil.due <= number));
    if batch.is_empty() {
        return Ok(());
    }
    shortlist(comparer, centres, batch, landmarks)?;
    let forces = forces(comparer, centres, batch, number)?;
    let rate = RATE * (1.0 - number as f32 / ROUNDS as f32);
    comparer
        .run
        .map(centres.iter_mut().zip(forces), |(centre, forces)| {
            shift(comparer, &mut centre.steps, &forces, rate)
        })?;
    Ok(())
}

/// The forces on each centre.
fn forces<'a>(
    comparer: &Comparer<'_>,
    centres: &[Centre],
    batch: &mut [&mut Pupil<'a>],
    number: usize,
) -> Result<Vec<Vec<Force<'a>>>, Error> {
    let references = references(centres);
    let strings: Vec<&[Step]> = batch.iter().map(|pupil| pupil.drawing.steps).collect();
    let lists: Vec<_> = batch
        .iter_mut()
        .map(|pupil| take(&mut pupil.shortlist))
        .collect();
    let shortlists = (centres.len() > MOST_COMPARED).then_some(&lists);
    let pair = |index: usize, fits: &[Fit]| {
        let Labelled { steps, class } = batch[index].drawing;
        let centre = |fit: usize| shortlists.map_or(fit, |lists| lists[index][fit]);
        let own = nearest_among(fits, |fit| centres[centre(fit)].class == class)?;
        let rival = nearest_among(fits, |fit| centres[centre(fit)].class != class)?;
        let (near, far) = (fits[own].distance, fits[rival].distance);
        let margin = (far - near) / (far + near);
        // The slope of the logistic function, scaled to 1 at margin 0.
        let say = (margin / (2.0 * MARGIN)).cosh().powi(-2);
        let force = |(fit, say): (usize, f64)| {
            let (pose, say) = (fits[fit].pose, say as f32);
            (centre(fit), Force { steps, pose, say })
        };
        Some((
            margin,
            (say > LEAST_SAY).then(|| [(own, say), (rival, -say)].map(force)),
        ))
    };
    let pairs = match shortlists {
        Some(lists) => {
            let fits = comparer.listed_fits(&references, &strings, lists)?;
            let pairs = (0..)
                .zip(&fits)
                .map(|(index, fits)| pair(index, fits))
                .collect();
            for ((pupil, list), fits) in batch.iter_mut().zip(lists).zip(fits) {
                let mut measured: Vec<_> = list.iter().copied().zip(fits).collect();
                measured.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
                let mut rivals = 0;
                let is_kept = |&centre: &usize| {
                    let is_own = centres[centre].class == pupil.drawing.class;
                    rivals += usize::from(!is_own);
                    is_own || rivals <= RIVALS_KEPT
                };
                pupil.shortlist = measured.iter().map(|one| one.0).filter(is_kept).collect();
            }
            pairs
        }
        None => comparer.summarise(&references, &strings, pair)?,
    };
    let mut forces: Vec<Vec<Force>> = centres.iter().map(|_| Vec::new()).collect();
    for (pupil, found) in batch.iter_mut().zip(pairs) {
        let (margin, pair) = found.unwrap_or_default();
        pupil.due = number + ((margin / RESTING_MARGIN) as usize).saturating_sub(1);
        for (centre, force) in pair.into_iter().flatten() {
            forces[centre].push(force);
        }
    }
    Ok(forces)
}

/// Moves each step of a `prototype` by the mean of the forces on it.
fn shift(
    comparer: &Comparer<'_>,
    prototype: &mut [Step],
    forces: &[Force<'_>],
    rate: f32,
) -> Result<(), Error> {
    let (costs, space) = (&comparer.costs, Modelled::new(&comparer.costs));
    let mut sums = vec![[0.0; FEATURES]; prototype.len()];
    for force in forces {
        let steps = force.pose.apply(force.steps);
        let edits = space.script(prototype, &steps, comparer.run)?.edits;
        for edit in edits
            .iter()
            .filter(|edit| edit.operation == Operation::Replace)
        {
            let (own, other) = (&prototype[edit.source], &steps[edit.target]);
            let pull = force.say / (costs.apart(own, other) / costs.unit + SOFTENING);
            let (sum, own, other) = (&mut sums[edit.source], own.features(), other.features());
            *sum = from_fn(|k| sum[k] + pull * (other[k] - own[k]));
        }
    }
    let total: f32 = forces.iter().map(|force| force.say.abs()).sum();
    let scale = rate / (total + INERTIA);
    for (step, sum) in prototype.iter_mut().zip(sums) {
        // A feature that costs nothing is no reason to move, and could drift without bound.
        let moved = |k: usize| {
            if costs.weights[k] > 0.0 {
                scale * sum[k]
            } else {
                0.0
            }
        };
        let features = step.features();
        *step = Step::from_features(from_fn(|k| features[k] + moved(k)), step.share);
        step.lifted = step.lifted.clamp(0.0, 1.0);
    }
    Ok(())
}
