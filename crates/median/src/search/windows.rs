//! A start for long strings, from the medians of their parts.
//!
//! A pass over long strings takes time in proportion to their length times their distance, and the
//! search goes on while any place still gains. Cut into windows, they need a narrow band, each
//! window ends as soon as it is done, and threads can share the windows.
//!
//! Every string is aligned with one of them, the guide, and cut where the fewest edits are
//! near. No window's median is worse than the guide's part, so the whole is no
//! worse than the guide.

use edit_core::{Numbered, Operation, Script, Space};

use crate::problem::{Found, Problem};

/// The most symbols of the guide in a window.
const WIDTH: usize = 160;
/// How far from a cut an edit casts doubt on it.
const FLANK: usize = 4;

/// The medians of the windows end to end, and the sum of their SODs, which is at least its SOD.
/// `guide` is one of the strings. `None` if they are too short to gain by it.
pub(super) fn joined_medians(
    problem: &Problem<'_, Numbered<'_>>,
    guide: &[u32],
) -> Option<Found<u32>> {
    // The more strings, the fewer passes they need, and so the less there is to gain.
    let shortest = WIDTH * problem.strings.len().max(2);
    (guide.len() >= shortest).then(|| join(problem, guide))
}

fn join(problem: &Problem<'_, Numbered<'_>>, guide: &[u32]) -> Found<u32> {
    let Problem { space, run, .. } = *problem;
    let run = run.for_work(100.0 * problem.size() as f64);
    let scripts = run.map(&problem.strings, |string| space.script(guide, string, run))?;
    let cuts = cuts(&doubts(&scripts, &problem.weights, guide.len()));
    let bounds: Vec<_> = scripts
        .iter()
        .zip(&problem.strings)
        .map(|(script, string)| bounds(script, &cuts, string.len()))
        .collect();
    let medians = run.map(0..=cuts.len(), |window| {
        let parts = problem.strings.iter().zip(&bounds);
        let mut part = Problem {
            strings: parts
                .map(|(string, bounds)| &string[bounds[window]..bounds[window + 1]])
                .collect(),
            weights: problem.weights.clone(),
            ..*problem
        };
        part.merge();
        super::median(&part, None)
    })?;
    let sod = medians.iter().map(|found| found.1).sum();
    Ok((medians.into_iter().flat_map(|found| found.0).collect(), sod))
}

/// For each gap of the guide, a weighted count of the edits near it, the nearest counting most.
fn doubts(scripts: &[Script], weights: &[f64], length: usize) -> Vec<f64> {
    let mut doubts = vec![0.0; length + 1];
    for (script, weight) in scripts.iter().zip(weights) {
        for edit in &script.edits {
            let after = edit.source + usize::from(edit.operation != Operation::Insert);
            let first = edit.source.saturating_sub(FLANK);
            for (gap, doubt) in (first..=after + FLANK).zip(&mut doubts[first..]) {
                let away = edit.source.saturating_sub(gap) + gap.saturating_sub(after);
                *doubt += weight * (FLANK + 1 - away).pow(2) as f64;
            }
        }
    }
    doubts
}

/// The least doubtful gaps that leave windows of half [`WIDTH`] to all of it.
fn cuts(doubts: &[f64]) -> Vec<usize> {
    let next = |&last: &usize| {
        let gaps = (last + WIDTH < doubts.len() - 1).then(|| last + WIDTH / 2..=last + WIDTH)?;
        gaps.rev().min_by(|&a, &b| doubts[a].total_cmp(&doubts[b]))
    };
    std::iter::successors(next(&0), next).collect()
}

/// Where each window starts in the target of `script`, which has `length`, and where the last ends.
fn bounds(script: &Script, cuts: &[usize], length: usize) -> Vec<usize> {
    let mut edits = script.edits.iter().peekable();
    let mut shift = 0_isize;
    let inner = cuts.iter().map(|&cut| {
        while let Some(edit) = edits.next_if(|edit| edit.source < cut) {
            shift += match edit.operation {
                Operation::Insert => 1,
                Operation::Delete => -1,
                Operation::Replace => 0,
            };
        }
        cut.saturating_add_signed(shift)
    });
    [0].into_iter().chain(inner).chain([length]).collect()
}
