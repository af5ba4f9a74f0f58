//! One pair of middling length under three costs, by antidiagonals, in O(mn / lanes) time.
//!
//! A cell holds the greatest gain over deleting one prefix and inserting the other, so the borders
//! are 0. The cells of an antidiagonal depend only on the two before it, and a substitution's gain
//! is a comparison of letters. So, unlike a row scan, this prepares no costs.

use fearless_simd::{Select, Simd, SimdBase, dispatch};

use crate::grid::Step;
use crate::{Run, Uniform};

/// Past this many letters a side, a row scan in narrower lanes is quicker.
pub(crate) const LONGEST: usize = 512;

/// Room for the last vector of an antidiagonal to overshoot.
const PADDING: usize = 17;

/// The distance between strings of 1 to [`LONGEST`] letters, if the costs are plain fractions.
pub(crate) fn distance(a: &[u32], b: &[u32], costs: Uniform, run: Run<'_>) -> Option<f64> {
    let costs = [costs.insertion(), costs.deletion(), costs.substitution()];
    let step = Step::dividing(costs.into_iter())?;
    let [insert, delete, substitute] = costs.map(|cost| (step.count(cost) + 0.5) as u64);
    let kept = u32::try_from(insert + delete).ok()?;
    kept.checked_mul(2 * (LONGEST + PADDING) as u32)?;
    let gains = [kept, u64::from(kept).saturating_sub(substitute) as u32];
    let gain = dispatch!(run.simd_level().level(), simd => greatest_gain(simd, a, b, gains));
    let steps = delete * a.len() as u64 + insert * b.len() as u64 - u64::from(gain);
    Some(step.cost(steps as f64))
}

#[inline(always)]
fn greatest_gain<S: Simd>(simd: S, a: &[u32], b: &[u32], [kept, replaced]: [u32; 2]) -> u32 {
    let (m, n, lanes) = (a.len(), b.len(), S::u32s::LEN);
    let mut cells = vec![0; 4 * (m + PADDING) + n + PADDING];
    let (rows, rest) = cells.split_at_mut(m + PADDING);
    let (backwards, rest) = rest.split_at_mut(n + PADDING);
    rows[..m].copy_from_slice(a);
    backwards[..n].copy_from_slice(b);
    backwards[..n].reverse();
    // Antidiagonals are indexed by row.
    let (mut older, rest) = rest.split_at_mut(m + PADDING);
    let (mut old, mut new) = rest.split_at_mut(m + PADDING);
    let (kept, replaced) = (S::u32s::splat(simd, kept), S::u32s::splat(simd, replaced));
    for sum in 2..=m + n {
        let mut row = sum.saturating_sub(n).max(1);
        while row <= m.min(sum - 1) {
            let equal = load(simd, rows, row - 1).simd_eq(load(simd, backwards, n + row - sum));
            let diagonal = load(simd, older, row - 1) + equal.select(kept, replaced);
            let gap = load(simd, old, row - 1).max(load(simd, old, row));
            diagonal.max(gap).store_slice(&mut new[row..][..lanes]);
            row += lanes;
        }
        if sum <= m {
            new[sum] = 0;
        }
        (older, old, new) = (old, new, older);
    }
    old[m]
}

#[inline(always)]
fn load<S: Simd>(simd: S, cells: &[u32], start: usize) -> S::u32s {
    S::u32s::from_slice(simd, &cells[start..][..S::u32s::LEN])
}
