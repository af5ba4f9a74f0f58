//! Distances between encoded drawings, in the best pose that the model allows.

use edit_core::{Modelled, Space};

use crate::columns::LANES;
use crate::lanes::{self, Posed};
use crate::model::{Encoded, check_memory};
use crate::pose::{Outline, Pose};
use crate::{Costs, Drawing, Error, Model, Run, Step};

/// How many strings are one thread's task. Their columns fit the second-level cache.
const BLOCK: usize = 128;
/// With many references, blocks shrink to hold about this many fits.
const MOST_FITS: usize = 1 << 16;
/// A block may be copied for each pose that is tried, so with poses it holds about this many steps.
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
        let size = size.clamp(1, BLOCK).next_multiple_of(LANES);
        let blocks = self
            .run
            .map(strings.chunks(size).enumerate(), |(number, block)| {
                let (fits, count) = (self.fit_block(references, block)?, references.len());
                let summaries = (0..block.len())
                    .map(|index| summary(number * size + index, &fits[index * count..][..count]));
                Ok::<Vec<R>, Error>(summaries.collect())
            })?;
        Ok(blocks.into_iter().flatten().collect())
    }

    /// The fit of each of `strings` to `reference`.
    pub fn fits(&self, reference: &[Step], strings: &[&[Step]]) -> Result<Vec<Fit>, Error> {
        self.summarise(&[reference], strings, |_, fits| fits[0])
    }

    /// The fit of `string` to `reference` in a given `pose`, summed in double precision.
    pub fn exact_fit(&self, reference: &[Step], string: &[Step], pose: Pose) -> Result<Fit, Error> {
        let distance =
            Modelled::new(&self.costs).distance(reference, &pose.apply(string), self.run)?;
        Ok(Fit { pose, distance })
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
            let references = Vec::from_iter(strings.iter().copied().step_by(stride));
            let all = self.summarise(&references, strings, |_, fits| fits.to_vec())?;
            for reference in 0..references.len() {
                let fits = Vec::from_iter(all.iter().map(|fits| fits[reference]));
                let sod = sod(&fits, weights);
                if sod < best.0 {
                    best = (sod, fits.iter().map(|fit| fit.pose).collect());
                }
            }
        }
        Ok(best.1)
    }

    /// The position of the string with the least weighted sum of distances to all of `strings`,
    /// of those that have weight.
    pub fn most_central(
        &self,
        strings: &[&[Step]],
        weights: Option<&[f64]>,
    ) -> Result<usize, Error> {
        let weight =
            |index: usize| weights.map_or(1.0, |weights| *weights.get(index).unwrap_or(&0.0));
        // Each part is measured to itself and to the strings after it.
        let firsts = (0..strings.len()).step_by(LANES);
        let parts = self.run.map(firsts.clone(), |first| {
            let part = &strings[first..strings.len().min(first + LANES)];
            self.distances(&strings[first..], &as_drawn(part))
        })?;
        let mut sods = vec![0.0; strings.len()];
        for (first, distances) in firsts.zip(parts) {
            let rows = distances.chunks(LANES.min(strings.len() - first));
            for (later, row) in (first..).zip(rows) {
                for (earlier, distance) in (first..later).zip(row) {
                    sods[earlier] += weight(later) * distance;
                    sods[later] += weight(earlier) * distance;
                }
            }
        }
        let weighty = (0..sods.len()).filter(|&index| weight(index) > 0.0);
        let central = weighty.min_by(|&a, &b| sods[a].total_cmp(&sods[b]));
        Ok(central.unwrap_or(0))
    }

    /// For each of `references` in turn, its distance to each of `strings`, perhaps summed in
    /// single precision.
    fn distances(&self, references: &[&[Step]], strings: &[Posed<'_>]) -> Result<Vec<f64>, Error> {
        if self.costs.is_euclidean() {
            let distances = lanes::distances(&self.costs, references, strings, self.run)?;
            // The exact table names the cause of an overflow.
            if distances.iter().all(|distance| distance.is_finite()) {
                return Ok(distances.into_iter().map(f64::from).collect());
            }
        }
        let posed: Vec<_> = strings
            .iter()
            .map(|(steps, pose)| pose.apply(steps))
            .collect();
        let space = Modelled::new(&self.costs);
        let targets = space.targets(&slices(&posed), self.run)?;
        Ok(targets
            .distances(references, self.run)?
            .into_iter()
            .collect())
    }

    /// For each string of `block` in turn, its fit to each of `references`.
    fn fit_block(&self, references: &[&[Step]], block: &[&[Step]]) -> Result<Vec<Fit>, Error> {
        let cells = (0..block.len())
            .flat_map(|string| (0..references.len()).map(move |reference| (string, reference)));
        let mut fits = Vec::with_capacity(block.len() * references.len());
        let as_fit = |distance| Fit {
            pose: Pose::AS_DRAWN,
            distance,
        };
        if self.model.has_poses() {
            let outlines = block.iter().map(|steps| Outline::all(&self.model, steps));
            let outlines: Vec<_> = outlines.collect();
            let rows = self.run.map(references, |reference| {
                self.posed_row(reference, block, &outlines)
            })?;
            fits.extend(cells.map(|(string, reference)| rows[reference][string]));
        } else if block.len() < references.len().min(LANES) {
            // The costs are symmetric, so the references may fill the lanes.
            fits.extend(
                self.distances(block, &as_drawn(references))?
                    .into_iter()
                    .map(as_fit),
            );
        } else {
            let rows = self.distances(references, &as_drawn(block))?;
            fits.extend(
                cells.map(|(string, reference)| as_fit(rows[reference * block.len() + string])),
            );
        }
        Ok(fits)
    }

    fn posed_row(
        &self,
        reference: &[Step],
        block: &[&[Step]],
        outlines: &[Vec<Outline>],
    ) -> Result<Vec<Fit>, Error> {
        let (level, model) = (self.costs.simd.level(), &self.model);
        let fixed = Outline::new(model, reference, Pose::AS_DRAWN);
        let shortlist = |moving: &Vec<Outline>| Pose::shortlist(level, model, &fixed, moving);
        let shortlists: Vec<Vec<Pose>> = outlines.iter().map(shortlist).collect();
        let posed: Vec<Posed> = (shortlists.iter().zip(block))
            .flat_map(|(poses, &steps)| poses.iter().map(move |&pose| (steps, pose)))
            .collect();
        let mut distances = self.distances(&[reference], &posed)?.into_iter();
        let best = |poses: Vec<Pose>| {
            let tried = poses.into_iter().zip(&mut distances);
            let fits = tried.map(|(pose, distance)| Fit { pose, distance });
            fits.min_by(|a, b| a.distance.total_cmp(&b.distance))
        };
        Ok(shortlists.into_iter().filter_map(best).collect())
    }
}

fn as_drawn<'a>(strings: &[&'a [Step]]) -> Vec<Posed<'a>> {
    strings
        .iter()
        .map(|&steps| (steps, Pose::AS_DRAWN))
        .collect()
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

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_string_without_weight_is_not_the_most_central() {
        let comparer = Comparer::new(Model::default(), Run::new()).unwrap();
        let strings = [[1.0, 1.0], [1.1, 1.0], [0.95, 1.1], [0.95, 0.9]].map(|to| [Step::new(to)]);
        let central = |weights| comparer.most_central(&slices(&strings), weights).unwrap();
        assert_eq!(central(None), 0);
        assert_eq!(central(Some(&[0.0, 1.1, 1.0, 1.0])), 1);
    }

    #[test]
    fn the_most_central_string_is_the_set_median() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        for (count, exponent) in [(9, 2.0), (16, 2.0), (17, 1.0), (50, 2.0)] {
            let comparer = Comparer::new(
                Model {
                    exponent,
                    ..Model::default()
                },
                Run::new(),
            )
            .unwrap();
            let string = |index| {
                (0..5 + index % 3)
                    .map(|_| Step::new(rng.random()))
                    .collect()
            };
            let strings: Vec<Vec<Step>> = (0..count).map(string).collect();
            let weights: Vec<f64> = (0..count).map(|_| rng.random()).collect();
            for weights in [None, Some(&weights[..])] {
                let central = comparer.most_central(&slices(&strings), weights).unwrap();
                let medians = comparer.medians(0).method(crate::Method::Set);
                assert_eq!(
                    strings[central],
                    medians.modelled_median(&strings, weights).unwrap().value
                );
            }
        }
    }
}
