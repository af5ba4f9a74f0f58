//! The consensus of one group under a given channel.

use std::borrow::Cow;

use edit_core::Run;

use super::batch::Workspace;
use super::channel::View;
use super::confidence::confidence;
use super::copies::Copies;
use super::likelihood::{Candidate, Likelihood, STRAY_SHARE};
use super::splice::MAX_GROWTH;
use crate::Error;
use crate::search::{Descent, Scorer};

/// How often strays are set aside and the median found again without them.
const STRAY_ROUNDS: usize = 3;
/// A search ends once this many sets of splices have gained less together than apart.
const DISAPPOINTMENTS: usize = 3;
/// Or after this many sets. Each mends the whole string at once, so a real source takes a few.
const MOST_STEPS: usize = 24;
/// The odds that a given length is wrong start at about this, and grow with what it costs each copy.
const WRONG_LENGTH: f64 = 1e-3;

/// A result, in the group's own numbering.
pub(super) struct Found<'c> {
    pub string: Vec<u32>,
    pub confidence: f64,
    pub position_confidence: Vec<f64>,
    /// The group without its strays.
    pub members: Cow<'c, Copies>,
}

pub(super) fn solve<'c>(
    copies: &'c Copies,
    view: &View<'_>,
    length: Option<usize>,
    space: &mut Workspace,
    run: Run<'_>,
) -> Result<Found<'c>, Error> {
    let mut members = Cow::Borrowed(copies);
    let mut rounds = 0;
    let (found, strain, related) = loop {
        let mut likelihood = Likelihood::new(&members, view, length, space, run)?;
        let belong = likelihood.classify(&members.median)?;
        let related = belong.contains(&true);
        if related && belong.contains(&false) && rounds < STRAY_ROUNDS {
            drop(likelihood);
            members = Cow::Owned(members.only(&belong, run)?);
            rounds += 1;
        } else if let Some(length) = length.filter(|&length| !is_near(&members, length)) {
            drop(likelihood);
            return Ok(Found {
                string: stretch(&members, length)?,
                confidence: 0.0,
                position_confidence: vec![0.0; length],
                members,
            });
        } else {
            let (found, strain) = search(&mut likelihood, &members.median, length)?;
            break (found, strain, related);
        }
    };
    let (inside, outside) = (members.weight(), copies.weight() - members.weight());
    let (whole, positions) = confidence(&found, length, inside, view.channel.edit_rate.into());
    let right_length = 1.0 / (1.0 + WRONG_LENGTH * (2.0 * strain / inside).exp_m1());
    // The strays might be the real group.
    let right_group = match (related, members.reads.len() == copies.reads.len()) {
        (false, _) => 0.0,
        (true, true) => 1.0,
        (true, false) => 1.0 / (1.0 + STRAY_SHARE.powf(inside - outside)),
    };
    let premises = right_group * right_length;
    Ok(Found {
        string: found.string,
        confidence: premises * whole,
        position_confidence: positions.iter().map(|chance| premises * chance).collect(),
        members,
    })
}

/// A local optimum near `start`, and how much of its cost is due to `length`.
fn search(
    likelihood: &mut Likelihood<'_>,
    start: &[u32],
    length: Option<usize>,
) -> Result<(Candidate, f64), Error> {
    let free = Descent::new(likelihood, None).descend(start.to_vec())?;
    let free_cost = free.cost;
    let mut current = likelihood.candidate(&free.string)?;
    if let Some(length) = length.filter(|&length| length != free.string.len()) {
        let near = length.abs_diff(free.string.len()) <= MAX_GROWTH;
        let resized = match near.then(|| current.choices(Some(length)).best()).flatten() {
            Some(resized) => resized.string,
            None => Descent::new(likelihood, None).resize(free, length)?.string,
        };
        current = likelihood.candidate(&resized)?;
    }
    // The loop knows single edits. These steps may also take pairs, and trade length between them.
    let tolerance = likelihood.tolerance(current.cost);
    let mut disappointments = 0;
    for _ in 0..MOST_STEPS {
        if current.splices.iter().all(|splice| splice.delta >= 0.0) {
            break;
        }
        let best = current.choices(length).best();
        let Some(best) =
            best.filter(|best| best.delta < -tolerance && disappointments < DISAPPOINTMENTS)
        else {
            break;
        };
        let next = likelihood.candidate(&best.string)?;
        if next.cost < current.cost - tolerance {
            current = next;
        } else {
            disappointments += 1;
            let dearest = best
                .splices
                .iter()
                .max_by(|a, b| a.delta.total_cmp(&b.delta));
            current.splices.retain(|splice| Some(splice) != dearest);
        }
    }
    let strain = (current.cost - free_cost).max(0.0);
    Ok((current, strain))
}

/// Whether the reads could plausibly come from a source of this length.
pub(super) fn is_near(copies: &Copies, length: usize) -> bool {
    let median = copies.median.len();
    copies.alphabet_size > 0 && median.abs_diff(length) <= MAX_GROWTH + median / 2
}

/// The median, cut or repeated to `length`: all that can be said when no read is near it.
fn stretch(copies: &Copies, length: usize) -> Result<Vec<u32>, Error> {
    if copies.alphabet_size == 0 && length > 0 {
        return Err(Error::BadOption(format!(
            "there are no symbols to make a string of length {length} from"
        )));
    }
    let symbols = copies.median.iter().copied().cycle();
    Ok(symbols.chain(std::iter::repeat(0)).take(length).collect())
}
