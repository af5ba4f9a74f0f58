//! Other starts for a small problem that the swarm cannot take, such as one with weighted costs.
//!
//! A few short strings leave many local optima, since every edit hangs on one or two of them. But
//! a pass then takes about a microsecond, so the search can afford to start again: from each
//! input, and then from random edits of the best so far.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use super::neighbourhood::Scored;
use super::{Descent, PATIENCE};
use crate::Error;
use crate::grain::TOLERANCE;

/// A problem is small if its strings have at most this many symbols in all.
pub(super) const SMALL: usize = 120;
/// No new start is made after this many passes.
const MOST_PASSES: u32 = 100;
/// If the first this many starts all end at the same cost, there is no sign of another optimum.
const UNANIMOUS: usize = 10;
/// How many random edits make a new start.
const KICKS: usize = 3;

/// The best of `best` and the local optima from other starts. Stops on reaching `floor`.
pub(super) fn try_other_starts<T: Clone + PartialEq>(
    strings: &[&[T]],
    descent: &mut Descent<'_, T>,
    mut best: Scored<T>,
    floor: f64,
    rng: &mut Xoshiro256PlusPlus,
) -> Result<Scored<T>, Error> {
    if strings.iter().map(|string| string.len()).sum::<usize>() > SMALL {
        return Ok(best);
    }
    let mut inputs = strings.iter();
    // The optima that have been walked from.
    let mut visited = vec![best.string.clone()];
    // How many starts have ended at the first cost, while all have.
    let mut agreed = Some(0);
    while descent.passes() < MOST_PASSES && best.cost > floor && agreed != Some(UNANIMOUS) {
        let start = match inputs.next() {
            Some(string) => string.to_vec(),
            None => kicked(best.string.clone(), strings, rng),
        };
        let mut found = descent.descend(start)?;
        if !visited.contains(&found.string) {
            visited.push(found.string.clone());
            found = descent.wander(found, PATIENCE, floor, rng)?;
        }
        let agrees = (found.cost - best.cost).abs() <= TOLERANCE * best.cost;
        agreed = agreed.filter(|_| agrees).map(|count| count + 1);
        if found.cost < best.cost * (1.0 - TOLERANCE) {
            best = found;
        }
    }
    Ok(best)
}

/// `string` after a few random edits, with symbols from `strings`.
fn kicked<T: Clone>(mut string: Vec<T>, strings: &[&[T]], rng: &mut Xoshiro256PlusPlus) -> Vec<T> {
    for _ in 0..KICKS {
        let start = rng.random_range(0..=string.len());
        let symbol = strings.choose(rng).and_then(|string| string.choose(rng));
        let (removed, added) = [(0, symbol), (1, symbol), (1, None)][rng.random_range(0..3)];
        string.splice(start..string.len().min(start + removed), added.cloned());
    }
    string
}

#[cfg(test)]
mod tests {
    use edit_core::{Numbered, Run, Unit};

    use super::*;
    use crate::problem::Problem;
    use crate::search::Searchable;

    #[test]
    fn starts_that_all_agree_end_the_search() {
        let space = Numbered::new(&[0, 1, 2], &Unit).unwrap();
        let strings: Vec<&[u32]> = vec![&[0, 1, 2], &[0, 1, 1], &[1, 1, 2]];
        let problem = Problem::new(&space, strings, None, 0, Run::new()).unwrap();
        let mut scorer = Numbered::scorer(&problem, false);
        let mut descent = Descent::new(&mut *scorer, None);
        let first = descent.descend(vec![0, 1, 2]).unwrap();
        let best = try_other_starts(
            &problem.strings,
            &mut descent,
            first,
            0.0,
            &mut problem.rng(),
        );
        assert_eq!(best.unwrap().cost, 2.0);
        assert!((UNANIMOUS as u32..MOST_PASSES / 2).contains(&descent.passes()));
    }
}
