//! Distances from a few strings to many, with a string in each lane.
//!
//! This is Wagner and Fischer's table with Euclidean costs priced as it goes, in single precision.
//! That is several times as fast as the exact table, and good to about six digits, or four for the
//! longest strings. Every instruction set gives the same bits, and so does swapping the two strings.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use crate::columns::{Block, GAP, LANES, NUMBERS, SHARE, numbers};
use crate::pose::Pose;
use crate::{Costs, Error, Run, Step};

/// A string, and how it is laid down.
pub(crate) type Posed<'a> = (&'a [Step], Pose);

/// For each of `references` in turn, its distance to each of `strings`.
pub(crate) fn distances(
    costs: &Costs,
    references: &[&[Step]],
    strings: &[Posed<'_>],
    run: Run<'_>,
) -> Result<Vec<f32>, Error> {
    let mut distances = vec![0.0; references.len() * strings.len()];
    let numbered = |steps: &&[Step]| steps.iter().map(|step| numbers(costs, step)).collect();
    let references: Vec<Vec<_>> = references.iter().map(numbered).collect();
    let mut order: Vec<usize> = (0..strings.len()).collect();
    order.sort_by_key(|&index| strings[index].0.len());
    let mut pack = Pack::default();
    for indices in order.chunks(LANES) {
        let members = indices.iter().map(|&index| strings[index]);
        dispatch!(costs.simd.level(), simd => pack.fill(simd, costs, members));
        for (reference, row) in references.iter().zip(distances.chunks_mut(strings.len())) {
            run.check()?;
            let whole = pack.whole && reference.iter().all(|own| own[SHARE] == 1.0);
            dispatch!(costs.simd.level(), simd => pack.sweep(simd, reference, whole));
            for (lane, &index) in indices.iter().enumerate() {
                row[index] = pack.cells[strings[index].0.len()][lane];
            }
        }
    }
    Ok(distances)
}

/// Up to [`LANES`] strings side by side, and a row of their tables.
#[derive(Default)]
struct Pack {
    columns: Vec<Block>,
    /// Whether no step is a part.
    whole: bool,
    cells: Vec<[f32; LANES]>,
}

impl Pack {
    #[inline(always)]
    fn fill<'a, S: Simd>(
        &mut self,
        simd: S,
        costs: &Costs,
        members: impl Iterator<Item = Posed<'a>> + Clone,
    ) {
        let longest = members.clone().fold(0, |most, one| most.max(one.0.len()));
        self.columns.clear();
        self.columns.resize(longest, Block::WHOLE_DOTS);
        self.cells.resize(longest + 1, [0.0; LANES]);
        let [mut cos, mut sin, mut sign] = [[0.0; LANES]; 3];
        for (lane, (steps, pose)) in members.enumerate().take(LANES) {
            ([cos[lane], sin[lane]], sign[lane]) = (pose.turn, pose.sign());
            for (column, step) in self.columns.iter_mut().zip(pose.ordered(steps)) {
                column.put(lane, step);
            }
        }
        let (cos, sin) = (f32x16::simd_from(simd, cos), f32x16::simd_from(simd, sin));
        let (sign, one) = (f32x16::simd_from(simd, sign), f32x16::splat(simd, 1.0));
        self.whole = true;
        for column in &mut self.columns {
            for (axis, sign) in [(0, sign), (2, one)] {
                let (x, y) = (column.get(simd, axis), column.get(simd, axis + 1));
                column.0[axis] = ((x * cos - y * sin) * sign).into();
                column.0[axis + 1] = ((x * sin + y * cos) * sign).into();
            }
            self.whole &= column.weigh(simd, costs);
        }
    }

    /// Leaves in `cells` the last row of each lane's table.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, reference: &[[f32; NUMBERS]], whole: bool) {
        let (first, cells) = self.cells.split_at_mut(1);
        let mut left = f32x16::splat(simd, 0.0);
        for (cell, column) in cells.iter_mut().zip(&self.columns) {
            left += column.get(simd, SHARE) * column.get(simd, GAP);
            *cell = left.into();
        }
        let mut corner = f32x16::splat(simd, 0.0);
        for own in reference {
            let (own, deletion) = (*own, own[SHARE] * own[GAP]);
            let mut diagonal = corner;
            corner += deletion;
            let mut left = corner;
            for (cell, column) in cells.iter_mut().zip(&self.columns) {
                let mut insertion = column.get(simd, GAP);
                if !whole {
                    insertion *= column.get(simd, SHARE);
                }
                let above = f32x16::simd_from(simd, *cell);
                let down = (diagonal + column.price(simd, &own, whole)).min(above + deletion);
                (left, diagonal) = (down.min(left + insertion), above);
                *cell = left.into();
            }
        }
        first[0] = corner.into();
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use edit_core::oracle;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};
    use seq_batch::SimdLevel;

    use super::*;
    use crate::Model;
    use crate::compare::slices;

    #[test]
    fn distances_match_the_textbook_with_the_same_bits_at_every_level() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        let costs = Model::default().costs().unwrap();
        for (count, parts) in [(1, 0.0), (15, 0.3), (16, 0.0), (17, 0.01), (40, 0.0)] {
            let mut string = |index: usize| -> Vec<Step> {
                let step = |_| {
                    let share = if rng.random_bool(parts) { 0.4 } else { 1.0 };
                    Step::from_features([(); 5].map(|()| rng.random_range(-1.0..1.0)), share)
                };
                (0..(7 * index + 3) % 12).map(step).collect()
            };
            let strings: Vec<_> = (0..count).map(&mut string).collect();
            let references: Vec<_> = (0..4).map(&mut string).collect();
            let pose = |index: usize, steps: &[Step]| Pose {
                reversed: index % 3 == 1,
                start: index % steps.len().max(1),
                turn: (index as f32).sin_cos().into(),
            };
            let posed =
                (strings.iter().enumerate()).map(|(at, steps)| (&steps[..], pose(at, steps)));
            let (posed, references) = (Vec::from_iter(posed), slices(&references));
            let find = |costs: Costs| distances(&costs, &references, &posed, Run::new()).unwrap();
            let found = find(costs);
            for (reference, row) in references.iter().zip(found.chunks(count)) {
                for ((steps, pose), &found) in posed.iter().zip(row) {
                    let steps = pose.apply(steps);
                    let expected = oracle::distance(reference, &steps, &costs);
                    assert_relative_eq!(f64::from(found), expected, max_relative = 1e-6);
                    let swapped = [(*reference, Pose::AS_DRAWN)];
                    let swapped = distances(&costs, &[&steps], &swapped, Run::new());
                    assert_eq!(swapped.unwrap(), [found]);
                }
            }
            for level in SimdLevel::available() {
                assert_eq!(find(costs.simd(level)), found);
            }
        }
    }
}
