//! Finding wrong labels by the votes of neighbours, after Wilson (1972).
//!
//! One median shrugs off a minority of wrong labels, but several would give them a cluster of
//! their own.

use super::fit::{Labelled, strings};
use super::landmarks::{Landmarks, neighbours};
use crate::Error;
use crate::compare::Comparer;

/// How many drawings vote on a label, the drawing itself among them.
const VOTERS: usize = 13;
/// A label is wrong if another gets this many times its votes.
const OUTVOTED: usize = 3;

/// The drawings whose labels stand, in order. A class that would lose them all keeps them all.
pub(super) fn trusted<'a>(
    comparer: &Comparer<'_>,
    sample: &[Labelled<'a>],
    landmarks: &Landmarks<'_>,
) -> Result<Vec<Labelled<'a>>, Error> {
    if sample.len() <= VOTERS {
        return Ok(sample.to_vec());
    }
    let described = landmarks.describe(comparer, &strings(sample))?;
    // Of equally near drawings, those of its own class vote.
    let rank = |drawing: usize, voter: usize| Some(sample[voter].class != sample[drawing].class);
    let voters = neighbours(&described, &described, VOTERS, rank, comparer.run)?;
    let verdict = |(drawing, voters): (&Labelled<'a>, Vec<usize>)| {
        let ballots = || voters.iter().map(|&voter| sample[voter].class);
        let votes = |class: usize| ballots().filter(|&ballot| ballot == class).count();
        let needed = OUTVOTED * votes(drawing.class);
        (*drawing, ballots().all(|ballot| votes(ballot) < needed))
    };
    let verdicts: Vec<_> = sample.iter().zip(voters).map(verdict).collect();
    let classes = verdicts.chunk_by(|a, b| a.0.class == b.0.class);
    let kept = classes.flat_map(|class| {
        let none_stands = class.iter().all(|verdict| !verdict.1);
        class.iter().filter(move |verdict| verdict.1 || none_stands)
    });
    Ok(kept.map(|verdict| verdict.0).collect())
}
