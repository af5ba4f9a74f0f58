//! A few short strings whose median is one of them, settled before they are numbered.
//!
//! Numbering and checking such a group take longer than its distances do, and linked records come
//! as millions of them. The result is the one that the method itself would give.

use std::cmp::Ordering;

use edit_core::{Sequence, Symbol};

use crate::{Method, bound};

/// Past these, lanes are quicker than pairs, and an input is seldom the search's result.
const MOST_FOR_SET: usize = 8;
const MOST_FOR_SEARCH: usize = 5;
const MOST_SYMBOLS: usize = 160;

/// The median and its SOD under unit costs and weights, if they can be told from the pairs alone.
pub(crate) fn median<S>(strings: &[S], method: Method) -> Option<(&S, usize)>
where
    S: Sequence<Symbol: Symbol + Ord>,
{
    let (count, is_search) = (strings.len(), method == Method::Search);
    let most = match method {
        Method::Set => MOST_FOR_SET,
        Method::Search => MOST_FOR_SEARCH,
        _ => return None,
    };
    if count > most || strings.iter().map(S::length).sum::<usize>() > MOST_SYMBOLS {
        return None;
    }
    let (mut sods, mut copies) = ([0; MOST_FOR_SET], [1; MOST_FOR_SET]);
    for (i, a) in strings.iter().enumerate() {
        for (j, b) in strings[..i].iter().enumerate() {
            let distance = edit_core::distance(a, b);
            for string in [i, j] {
                sods[string] += distance;
                copies[string] += usize::from(distance == 0);
            }
        }
    }
    // Half of the strings are a median, and the search looks there first.
    let is_minority = |index: usize| !is_search || 2 * copies[index] < count;
    let rank = |index: usize| (sods[index], is_minority(index));
    let best = (0..count)
        .min_by(|&a, &b| (rank(a).cmp(&rank(b))).then_with(|| compare(&strings[a], &strings[b])))?;
    let floor = || bound::from_sods(&sods, &[1; MOST_FOR_SET][..count]);
    let is_settled = !is_search || !is_minority(best) || sods[best] <= floor();
    is_settled.then(|| (&strings[best], sods[best]))
}

/// The order of the symbols, which UTF-8 keeps.
fn compare<S: Sequence<Symbol: Ord>>(a: &S, b: &S) -> Ordering {
    match (a.as_text(), b.as_text()) {
        (Some(a), Some(b)) => a.cmp(b),
        _ => a.symbols().cmp(&b.symbols()),
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::Options;

    #[test]
    fn it_agrees_with_the_methods() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut settled = [0; 2];
        for case in 0..6_000 {
            let mut letter = || ['a', 'b', 'é', '中'][rng.random_range(0..2 + case % 3)];
            let source: Vec<char> = (0..[1, 3, 6, 12, 35][case % 5]).map(|_| letter()).collect();
            let mut copy = |_| {
                let mut copy = source.clone();
                for _ in 0..rng.random_range(0..3) {
                    let start = rng.random_range(0..=copy.len());
                    let end = copy.len().min(start + rng.random_range(0..2));
                    copy.splice(start..end, rng.random_bool(0.6).then_some('é'));
                }
                String::from_iter(copy)
            };
            let texts: Vec<String> = (0..1 + case % 8).map(&mut copy).collect();
            let slices: Vec<Vec<char>> = texts.iter().map(|text| text.chars().collect()).collect();
            for (method, settled) in [Method::Set, Method::Search].into_iter().zip(&mut settled) {
                let Some((string, sod)) = median(&texts, method) else {
                    continue;
                };
                // Weights keep a group off the shortcut.
                let weights = vec![1.0; texts.len()];
                let found = Options::new().method(method).median(&texts, Some(&weights));
                let found = found.unwrap();
                assert_eq!((string, sod as f64), (&found.value, found.sod), "{texts:?}");
                let letters = Vec::from_iter(string.chars());
                assert_eq!(median(&slices, method), Some((&letters, sod)));
                *settled += 1;
            }
        }
        assert!(settled.iter().all(|&count| count > 2_000), "{settled:?}");
    }
}
