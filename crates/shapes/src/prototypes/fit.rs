//! Fitting prototypes: sample, vote out wrong labels, cluster each class, then tune.

use std::collections::BTreeMap;

use median::KMedians;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::landmarks::Landmarks;
use super::{Prototype, Prototypes, tune, vote};
use crate::compare::{Comparer, nearest, posed, slices};
use crate::model::check_search;
use crate::options::references;
use crate::{Drawing, Error, Method, Model, Options, Spacing, Step};

/// More vectors than this make classification slower and no better.
const VECTORS: usize = 32;
/// A class is clustered from this many of its drawings for each prototype,
const SAMPLE_PER_PROTOTYPE: usize = 30;
/// and this many more.
const SAMPLE_BASE: usize = 30;
const STARTS: usize = 3;
/// Over more clusters than this, luck evens out, and one start does about as well.
const MOST_FOR_STARTS: usize = 20;
/// So it does over more than this in all classes, if they are then tuned.
const MOST_TUNED_FOR_STARTS: usize = 100;
/// How often a cluster's drawings are posed afresh against its median.
const POSE_ROUNDS: usize = 2;
const MOST_PROTOTYPES: usize = 20_000;

/// A drawing's string, and the number of its class.
#[derive(Clone, Copy)]
pub(super) struct Labelled<'a> {
    pub steps: &'a [Step],
    pub class: usize,
}

pub(super) fn strings<'a>(drawings: &[Labelled<'a>]) -> Vec<&'a [Step]> {
    drawings.iter().map(|drawing| drawing.steps).collect()
}

/// A prototype in the making.
pub(super) struct Centre {
    pub steps: Vec<Step>,
    pub class: usize,
    share: f64,
}

impl Options<'_> {
    /// Up to `per_class` prototypes for each label; fewer where few drawings differ or are trusted.
    ///
    /// Drawings whose neighbours outvote their label are set aside. The rest of each class are
    /// split by k-medians. Unless [`plain`](Self::plain) is set, the medians are then tuned to
    /// tell the classes apart. Large classes are sampled, by the seed.
    pub fn prototypes<D: AsRef<Drawing>, L: AsRef<str>>(
        &self,
        drawings: &[D],
        labels: &[L],
        per_class: usize,
    ) -> Result<Prototypes, Error> {
        let labels: Vec<&str> = labels.iter().map(AsRef::as_ref).collect();
        self.fit(&references(drawings), &labels, per_class)
    }

    fn fit(
        &self,
        drawings: &[&Drawing],
        labels: &[&str],
        per_class: usize,
    ) -> Result<Prototypes, Error> {
        let classes = classes(drawings.len(), labels, per_class)?;
        let spacing = match self.model.spacing {
            Spacing::Auto => Spacing::Vectors(VECTORS),
            chosen => chosen,
        };
        let model = Model {
            spacing,
            ..self.model
        };
        let comparer = Comparer::new(model, self.run)?;
        let rounds = if self.plain { 0 } else { tune::ROUNDS };
        self.run.add_work((1 + classes.len() + rounds) as u64);

        let encoded = comparer.encode_all(drawings)?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let sample_size = per_class
            .saturating_mul(SAMPLE_PER_PROTOTYPE)
            .saturating_add(SAMPLE_BASE);
        let (mut all, mut sample) = (Vec::new(), Vec::new());
        for (class, members) in classes.values().enumerate() {
            let start = all.len();
            all.extend(members.iter().map(|&index| Labelled {
                steps: &encoded[index].steps,
                class,
            }));
            all[start..].shuffle(&mut rng);
            let sampled = &all[start..][..sample_size.min(members.len())];
            // Nearly all of a class may fall in one cluster.
            if self.method == Method::Search && sampled.len() > per_class {
                check_search(&strings(sampled))?;
            }
            sample.extend_from_slice(sampled);
        }
        let landmarks = Landmarks::among(&strings(&sample), &mut rng);
        let trusted = vote::trusted(&comparer, &sample, &landmarks)?;
        self.run.advance(1)?;

        let groups: Vec<_> = trusted.chunk_by(|a, b| a.class == b.class).collect();
        let many = per_class > MOST_FOR_STARTS
            || !self.plain && per_class * groups.len() > MOST_TUNED_FOR_STARTS;
        let starts = if many { 1 } else { STARTS };
        let centres = self.run.map(groups, |members| {
            let centres = self.cluster(&comparer, members, per_class, starts)?;
            self.run.advance(1)?;
            Ok::<_, Error>(centres)
        })?;
        let mut centres: Vec<Centre> = centres.into_iter().flatten().collect();
        if !self.plain {
            let mut pupils = tune::pupils(&comparer, centres.len(), all, &landmarks, &mut rng)?;
            for round in 0..rounds {
                tune::round(
                    &comparer,
                    &mut centres,
                    &mut pupils,
                    &landmarks,
                    round,
                    &mut rng,
                )?;
                self.run.advance(1)?;
            }
        }

        let names: Vec<&str> = classes.into_keys().collect();
        let prototypes = centres.into_iter().map(|centre| Prototype {
            label: names[centre.class].into(),
            share: centre.share,
            steps: centre.steps,
        });
        let prototypes = prototypes.collect();
        Ok(Prototypes { model, prototypes })
    }

    /// The medians of up to `count` clusters of one class, the largest first.
    fn cluster(
        &self,
        comparer: &Comparer<'_>,
        members: &[Labelled<'_>],
        count: usize,
        starts: usize,
    ) -> Result<Vec<Centre>, Error> {
        let strings = strings(members);
        let options = comparer.medians(self.seed).method(self.method);
        let plan = KMedians::new(count.min(strings.len()))
            .starts(starts)
            .rounds(0);
        let aligned = posed(&strings, &comparer.common_poses(&strings, None)?);
        let found = options.modelled_k_medians(&aligned, None, plan)?;
        let mut medians = found.medians;
        let mut sizes = vec![0; medians.len()];
        for nearest in found.assignments {
            sizes[nearest.index] += 1;
        }

        let rounds = if comparer.model.has_poses() {
            POSE_ROUNDS
        } else {
            0
        };
        for _ in 0..rounds {
            let mut clusters = vec![Vec::new(); medians.len()];
            let places = comparer.summarise(&slices(&medians), &strings, |index, fits| {
                let cluster = nearest(fits);
                (cluster, fits[cluster].pose.apply(strings[index]))
            })?;
            for (cluster, steps) in places {
                clusters[cluster].push(steps);
            }
            for (index, cluster) in clusters.iter().enumerate() {
                sizes[index] = cluster.len();
                if !cluster.is_empty() {
                    medians[index] = options.modelled_median(cluster, None)?.value;
                }
            }
        }

        let centres = medians.into_iter().zip(sizes).map(|(steps, size)| Centre {
            steps,
            class: members[0].class,
            share: size as f64 / members.len() as f64,
        });
        let mut centres: Vec<Centre> = centres.collect();
        centres.sort_by(|a, b| b.share.total_cmp(&a.share));
        Ok(centres)
    }
}

/// The positions of each label's drawings, once the numbers are checked.
fn classes<'a>(
    drawings: usize,
    labels: &[&'a str],
    per_class: usize,
) -> Result<BTreeMap<&'a str, Vec<usize>>, Error> {
    if labels.len() != drawings {
        let labels = labels.len();
        return Err(Error::LabelCount { labels, drawings });
    }
    if drawings == 0 {
        return Err(Error::NoDrawings);
    }
    if per_class == 0 {
        return Err(Error::BadOption(
            "the number of prototypes a class is 0; it must be at least 1".into(),
        ));
    }
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for (index, &label) in labels.iter().enumerate() {
        classes.entry(label).or_default().push(index);
    }
    let count: usize = classes
        .values()
        .map(|class| class.len().min(per_class))
        .sum();
    if count > MOST_PROTOTYPES {
        return Err(Error::Limit(format!(
            "{count} prototypes for {} classes are past the limit of {MOST_PROTOTYPES}",
            classes.len()
        )));
    }
    Ok(classes)
}
