//! Medians with the strings nearest to each, and the round that improves both.

use edit_core::{Run, Space, Targets};
use ndarray::ArrayView1;
use rand::Rng;

use super::{Nearest, seeds};
use crate::grain::TOLERANCE;
use crate::options::Settings;
use crate::problem::Problem;
use crate::search::Searchable;
use crate::{Error, Method, search};

/// How many medians' distances to every string are held at once.
const ROWS_AT_ONCE: usize = 16;

/// Where a string stands before any median has been measured.
pub(super) const UNASSIGNED: Nearest = Nearest {
    index: usize::MAX,
    distance: f64::INFINITY,
};

/// Between calls, every string is assigned to its nearest median and no cluster is empty.
pub(super) struct Partition<'a, P: Space> {
    problem: &'a Problem<'a, P>,
    targets: &'a dyn Targets<P::Symbol>,
    k: usize,
    pub medians: Vec<Vec<P::Symbol>>,
    pub nearest: Vec<Nearest>,
    /// Whether each cluster's members have changed since its median was found.
    stale: Vec<bool>,
}

impl<'a, P: Searchable> Partition<'a, P> {
    /// A partition around `k` of the strings.
    pub fn seeded(
        problem: &'a Problem<'a, P>,
        targets: &'a dyn Targets<P::Symbol>,
        k: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        if k >= problem.strings.len() {
            let all = problem.strings.iter().map(|string| string.to_vec());
            return Self::around(problem, targets, all.collect(), k);
        }
        let (medians, nearest) = seeds::spread(problem, targets, k, rng)?;
        Self::new(problem, targets, k, medians, nearest)
    }

    /// A partition around `medians`, with more of them if there are fewer than `k`.
    pub fn around(
        problem: &'a Problem<'a, P>,
        targets: &'a dyn Targets<P::Symbol>,
        medians: Vec<Vec<P::Symbol>>,
        k: usize,
    ) -> Result<Self, Error> {
        let mut nearest = vec![UNASSIGNED; problem.strings.len()];
        let all: Vec<_> = medians.iter().map(Vec::as_slice).enumerate().collect();
        attract(targets, &all, &mut nearest, problem.run)?;
        Self::new(problem, targets, k, medians, nearest)
    }

    fn new(
        problem: &'a Problem<'a, P>,
        targets: &'a dyn Targets<P::Symbol>,
        k: usize,
        medians: Vec<Vec<P::Symbol>>,
        nearest: Vec<Nearest>,
    ) -> Result<Self, Error> {
        let mut partition = Self {
            problem,
            targets,
            k,
            stale: vec![true; medians.len()],
            medians,
            nearest,
        };
        partition.replace_empty()?;
        Ok(partition)
    }

    pub fn cost(&self) -> f64 {
        let distances = self.nearest.iter().map(|nearest| nearest.distance);
        self.problem.weighted_sum(distances)
    }

    /// Whether another round would change nothing.
    pub fn is_settled(&self) -> bool {
        !self.stale.contains(&true)
    }

    /// Improves the median of each cluster that changed, then reassigns the strings.
    pub fn round(&mut self, settings: &Settings<'_>) -> Result<(), Error> {
        let mut members = vec![Vec::new(); self.medians.len()];
        for (string, nearest) in self.nearest.iter().enumerate() {
            members[nearest.index].push(string);
        }
        let clusters = members.iter().enumerate();
        let improved = self.problem.run.map(clusters, |(cluster, members)| {
            if self.stale[cluster] {
                self.better_median(cluster, members, settings)
            } else {
                Ok(None)
            }
        })?;
        let moved: Vec<bool> = improved.iter().map(Option::is_some).collect();
        for (median, improved) in self.medians.iter_mut().zip(improved) {
            if let Some(improved) = improved {
                *median = improved;
            }
        }
        self.stale.fill(false);
        self.reassign(&moved)?;
        self.replace_empty()
    }

    fn better_median(
        &self,
        cluster: usize,
        members: &[usize],
        settings: &Settings<'_>,
    ) -> Result<Option<Vec<P::Symbol>>, Error> {
        let part = self.problem.part(members.iter().copied());
        let before = part.weighted_sum(members.iter().map(|&at| self.nearest[at].distance));
        if before == 0.0 {
            return Ok(None);
        }
        let (median, sod) = if settings.method == Method::Search {
            search::improve(&part, self.medians[cluster].clone(), None)?
        } else {
            let found = settings.solve(&part)?;
            (found.value, found.sod)
        };
        Ok((sod < before * (1.0 - TOLERANCE)).then_some(median))
    }

    /// Finds each string's nearest median again, after those marked have moved.
    fn reassign(&mut self, moved: &[bool]) -> Result<(), Error> {
        let Problem { space, run, .. } = *self.problem;
        let medians = self.medians.iter().map(Vec::as_slice).enumerate();
        let (new, old): (Vec<_>, Vec<_>) = medians.partition(|&(index, _)| moved[index]);
        let before = self.nearest.clone();
        for nearest in self.nearest.iter_mut().filter(|near| moved[near.index]) {
            *nearest = UNASSIGNED;
        }
        attract(self.targets, &new, &mut self.nearest, run)?;

        // A median that stayed put can only win a string that is now worse off.
        let worse_off = (0..before.len()).filter(|&at| beats(before[at], self.nearest[at]));
        let worse_off: Vec<usize> = worse_off.collect();
        if !old.is_empty() && !worse_off.is_empty() {
            let strings = self.problem.part(worse_off.iter().copied()).strings;
            let mut nearest: Vec<_> = worse_off.iter().map(|&at| self.nearest[at]).collect();
            attract(&*space.targets(&strings, run)?, &old, &mut nearest, run)?;
            for (&at, nearest) in worse_off.iter().zip(nearest) {
                self.nearest[at] = nearest;
            }
        }
        for (before, now) in before.iter().zip(&self.nearest) {
            if before.index != now.index {
                self.stale[before.index] = true;
                self.stale[now.index] = true;
            }
        }
        Ok(())
    }

    /// Drops empty clusters, and makes up the number with the strings that cost the most.
    fn replace_empty(&mut self) -> Result<(), Error> {
        loop {
            self.drop_empty();
            let cost = |at: usize| self.nearest[at].distance * self.problem.weights[at];
            let dearest = (0..self.nearest.len())
                .max_by(|&a, &b| cost(a).total_cmp(&cost(b)))
                .filter(|&at| self.medians.len() < self.k && cost(at) > 0.0);
            let Some(dearest) = dearest else {
                return Ok(());
            };
            let before = self.cost();
            self.medians.push(self.problem.strings[dearest].to_vec());
            self.stale.push(true);
            let mut moved = vec![false; self.medians.len()];
            moved[self.medians.len() - 1] = true;
            self.reassign(&moved)?;
            // A model may charge for keeping a symbol, and then this would never end.
            if self.cost() >= before {
                self.drop_empty();
                return Ok(());
            }
        }
    }

    fn drop_empty(&mut self) {
        let mut used = vec![false; self.medians.len()];
        for nearest in &self.nearest {
            used[nearest.index] = true;
        }
        for empty in (0..used.len()).rev().filter(|&cluster| !used[cluster]) {
            self.medians.remove(empty);
            self.stale.remove(empty);
            for nearest in &mut self.nearest {
                nearest.index -= usize::from(nearest.index > empty);
            }
        }
    }
}

/// The nearest of `medians` to each of `strings`.
pub(super) fn nearest_of<P: Space>(
    space: &P,
    medians: &[&[P::Symbol]],
    strings: &[&[P::Symbol]],
    run: Run<'_>,
) -> Result<Vec<Nearest>, Error> {
    if medians.is_empty() {
        return Err(Error::BadOption("there are no medians".into()));
    }
    let mut nearest = vec![UNASSIGNED; strings.len()];
    if !strings.is_empty() {
        let medians: Vec<_> = medians.iter().copied().enumerate().collect();
        attract(&*space.targets(strings, run)?, &medians, &mut nearest, run)?;
    }
    Ok(nearest)
}

/// Moves each target to any of the numbered `medians` that is nearer than the one it has.
fn attract<T>(
    targets: &dyn Targets<T>,
    medians: &[(usize, &[T])],
    nearest: &mut [Nearest],
    run: Run<'_>,
) -> Result<(), Error> {
    for medians in medians.chunks(ROWS_AT_ONCE) {
        let (indices, medians): (Vec<_>, Vec<_>) = medians.iter().copied().unzip();
        let distances = targets.distances(&medians, run)?;
        for (index, row) in indices.into_iter().zip(distances.rows()) {
            offer(index, row, nearest);
        }
    }
    Ok(())
}

/// Moves each string to median `index` if `distances` says that it is nearer.
pub(super) fn offer(index: usize, distances: ArrayView1<'_, f64>, nearest: &mut [Nearest]) {
    for (nearest, &distance) in nearest.iter_mut().zip(distances) {
        let offered = Nearest { index, distance };
        if beats(offered, *nearest) {
            *nearest = offered;
        }
    }
}

fn beats(a: Nearest, b: Nearest) -> bool {
    (a.distance, a.index) < (b.distance, b.index)
}
