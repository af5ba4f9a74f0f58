//! Distances between encoded drawings, in the best pose that the model allows.

use edit_core::{Modelled, Space};

use crate::model::{Encoded, check_memory};
use crate::pose::{Outline, Pose};
use crate::{Costs, Drawing, Error, Model, Run, Step};

/// How many strings are one thread's task. Their columns fit the second-level cache.
const BLOCK: usize = 128;
/// With many references, blocks shrink to hold about this many fits.
const MOST_FITS: usize = 1 << 16;
/// A block is copied for each pose that is tried, so with poses it holds about this many steps.
const MOST_POSED: usize = 1 << 14;
/// How many strings are tried as the one that the others are posed against.
const REFERENCES_TRIED: usize = 8;

/// The pose in which a string is nearest to another, and the distance then.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    pub pose: Pose,
    pub distance: f64,
}

/// A checked model, ready for work. It reports no progress.
pub(crate) struct Comparer<'a> {
    pub model: Model,
    pub costs: Costs,
    pub run: Run<'a>,
}

impl<'a> Comparer<'a> {
    pub fn new(model: Model, run: Run<'a>) -> Result<Self, Error> {
        Ok(Self {
            model,
            costs: model.costs()?.simd(run.simd_level()),
            run: run.quiet(),
        })
    }

    pub fn medians(&self, seed: u64) -> median::Options<'_, Step> {
        let options = median::Options::new();
        options.costs(&self.costs).seed(seed).run(self.run)
    }

    pub fn encode_all(&self, drawings: &[&Drawing]) -> Result<Vec<Encoded>, Error> {
        let vectors = drawings
            .iter()
            .map(|drawing| self.model.vector_count(drawing));
        let longest = drawings.iter().map(|drawing| drawing.point_count()).max();
        check_memory(vectors.sum(), longest.unwrap_or(0))?;
        let blocks = self.run.map(drawings.chunks(BLOCK), |block| {
            let encoded = block
                .iter()
                .map(|drawing| self.model.encode_framed(drawing));
            encoded.collect::<Result<Vec<_>, _>>()
        })?;
        Ok(blocks.into_iter().flatten().collect())
    }

    /// For each of `strings`, what `summary` makes of its fits to all the `references`.
    pub fn summarise<R: Send>(
        &self,
        references: &[&[Step]],
        strings: &[&[Step]],
        summary: impl Fn(usize, &[Fit]) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        let mut size = MOST_FITS / references.len().max(1);
        if self.model.has_poses() {
            let longest = strings.iter().map(|steps| steps.len()).fold(1, usize::max);
            size = size.min(MOST_POSED / longest);
        }
        let size = size.clamp(1, BLOCK).next_multiple_of(8);
        let blocks = self
            .run
            .map(strings.chunks(size).enumerate(), |(number, block)| {
                let rows = self.fit_block(references, block)?;
                let summaries = (0..block.len()).map(|index| {
                    let fits: Vec<Fit> = rows.iter().map(|row| row[index]).collect();
                    summary(number * size + index, &fits)
                });
                Ok::<Vec<R>, Error>(summaries.collect())
            })?;
        Ok(blocks.into_iter().flatten().collect())
    }

    /// The fit of each of `strings` to `reference`.
    pub fn fits(&self, reference: &[Step], strings: &[&[Step]]) -> Result<Vec<Fit>, Error> {
        self.summarise(&[reference], strings, |_, fits| fits[0])
    }

    /// For each of `strings`, its fits to the `references` at the positions in its list.
    pub fn listed_fits(
        &self,
        references: &[&[Step]],
        strings: &[&[Step]],
        lists: &[Vec<usize>],
    ) -> Result<Vec<Vec<Fit>>, Error> {
        let mut wanted = vec![Vec::new(); references.len()];
        for (&string, list) in strings.iter().zip(lists) {
            list.iter().for_each(|&index| wanted[index].push(string));
        }
        let mut rows = self
            .run
            .map(references.iter().zip(wanted), |(reference, strings)| {
                self.fits(reference, &strings).map(Vec::into_iter)
            })?;
        let mut fits = |list: &[usize]| {
            list.iter()
                .filter_map(|&index| rows[index].next())
                .collect()
        };
        Ok(lists.iter().map(|list| fits(list)).collect())
    }

    /// Poses in which `strings` agree: those that fit the most central of a few of them.
    pub fn common_poses(
        &self,
        strings: &[&[Step]],
        weights: Option<&[f64]>,
    ) -> Result<Vec<Pose>, Error> {
        let mut best = (f64::INFINITY, vec![Pose::AS_DRAWN; strings.len()]);
        if self.model.has_poses() {
            let stride = strings.len().div_ceil(REFERENCES_TRIED);
            for reference in strings.iter().step_by(stride) {
                let fits = self.fits(reference, strings)?;
                let sod = sod(&fits, weights);
                if sod < best.0 {
                    best = (sod, fits.iter().map(|fit| fit.pose).collect());
                }
            }
        }
        Ok(best.1)
    }

    /// A row of fits for each reference.
    fn fit_block(&self, references: &[&[Step]], block: &[&[Step]]) -> Result<Vec<Vec<Fit>>, Error> {
        if self.model.has_poses() {
            let outlines = block.iter().map(|steps| Outline::all(&self.model, steps));
            let outlines: Vec<_> = outlines.collect();
            return self.run.map(references, |reference| {
                self.posed_row(reference, block, &outlines)
            });
        }
        let space = Modelled::new(&self.costs);
        let targets = space.targets(block, self.run)?;
        let distances = targets.distances(references, self.run)?;
        let pose = Pose::AS_DRAWN;
        let rows = distances.rows().into_iter();
        let rows = rows.map(|row| row.iter().map(|&distance| Fit { pose, distance }).collect());
        Ok(rows.collect())
    }

    fn posed_row(
        &self,
        reference: &[Step],
        block: &[&[Step]],
        outlines: &[Vec<Outline>],
    ) -> Result<Vec<Fit>, Error> {
        let fixed = Outline::new(&self.model, reference, Pose::AS_DRAWN);
        let shortlist = |moving: &Vec<Outline>| Pose::shortlist(&self.model, &fixed, moving);
        let shortlists: Vec<Vec<Pose>> = outlines.iter().map(shortlist).collect();
        let posed: Vec<Vec<Step>> = (shortlists.iter().zip(block))
            .flat_map(|(poses, steps)| poses.iter().map(|pose| pose.apply(steps)))
            .collect();
        let space = Modelled::new(&self.costs);
        let targets = space.targets(&slices(&posed), self.run)?;
        let mut distances = targets.distances_from(reference, self.run)?.into_iter();
        let best = |poses: Vec<Pose>| {
            let tried = poses.into_iter().zip(&mut distances);
            let fits: Vec<Fit> = tried
                .map(|(pose, distance)| Fit { pose, distance })
                .collect();
            fits[nearest(&fits)]
        };
        Ok(shortlists.into_iter().map(best).collect())
    }
}

/// The position of the least distance; of equal ones, the first.
pub(crate) fn nearest(fits: &[Fit]) -> usize {
    nearest_among(fits, |_| true).unwrap_or(0)
}

/// As [`nearest`], among the positions that are `allowed`.
pub(crate) fn nearest_among(fits: &[Fit], allowed: impl Fn(usize) -> bool) -> Option<usize> {
    let candidates = (0..fits.len()).filter(|&index| allowed(index));
    candidates.min_by(|&a, &b| fits[a].distance.total_cmp(&fits[b].distance))
}

/// The weighted sum of the distances.
pub(crate) fn sod(fits: &[Fit], weights: Option<&[f64]>) -> f64 {
    let distances = fits.iter().map(|fit| fit.distance);
    match weights {
        Some(weights) => distances.zip(weights).map(|(d, weight)| d * weight).sum(),
        None => distances.sum(),
    }
}

/// Each string in its pose.
pub(crate) fn posed(strings: &[&[Step]], poses: &[Pose]) -> Vec<Vec<Step>> {
    let pairs = strings.iter().zip(poses);
    pairs.map(|(steps, pose)| pose.apply(steps)).collect()
}

pub(crate) fn slices<S: AsRef<[Step]>>(strings: &[S]) -> Vec<&[Step]> {
    strings.iter().map(AsRef::as_ref).collect()
}
