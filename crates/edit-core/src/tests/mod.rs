//! Every kernel against the oracle, at every SIMD level.
//!
//! These live in the crate because its test build shrinks the sizes at which traces recurse and
//! packed targets are dropped, so that short strings reach every path.

mod batches;
mod cutoffs;
mod pairs;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use seq_batch::SimdLevel;

use crate::{CostModel, CostTable, Run, Uniform};

/// Lengths around the edges of words and lanes.
const LENGTHS: [usize; 22] = [
    0, 1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 127, 128, 129, 193, 257,
];

/// Sizes on both sides of each change of table.
const ALPHABETS: [u32; 9] = [1, 2, 4, 20, 31, 64, 129, 256, 700];

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.0).unwrap()
    }

    fn string(&mut self, length: usize, alphabet: u32) -> Vec<u32> {
        (0..length)
            .map(|_| self.0.random_range(0..alphabet))
            .collect()
    }

    /// A copy with scattered edits, and now and then a long gap.
    fn copy(&mut self, source: &[u32], alphabet: u32) -> Vec<u32> {
        let rate = self.pick(&[0.0, 0.01, 0.05, 0.15, 0.4, 1.0]);
        let mut copy = Vec::new();
        for &symbol in source {
            let other = self.0.random_range(0..alphabet);
            match self.0.random_bool(rate).then(|| self.0.random_range(0..3)) {
                None => copy.push(symbol),
                Some(0) => copy.push(other),
                Some(1) => copy.extend([symbol, other]),
                Some(_) => {}
            }
        }
        for _ in 0..self.pick(&[0, 0, 0, 1, 2]) {
            let start = self.0.random_range(0..=copy.len());
            let length = self.0.random_range(0..=source.len() / 3);
            if self.0.random() {
                copy.splice(start..start, self.string(length, alphabet));
            } else {
                copy.drain(start..copy.len().min(start + length));
            }
        }
        copy
    }

    /// Costs under which no substitution is cheaper than a deletion and an insertion.
    fn gap_costs(&mut self) -> Uniform {
        let (insert, delete) = self.pick(&[(1.0, 1.0), (1.0, 2.0), (0.75, 0.25), (0.0, 3.0)]);
        Uniform::new(insert, delete, insert + delete + self.pick(&[0.0, 1.0])).unwrap()
    }

    /// Costs that an `f64` adds exactly, in ranges that call for each type of lane.
    fn costs(&mut self, alphabet: u32) -> Box<dyn CostModel<u32>> {
        let most = self.pick(&[2, 9, 127, 128, 3_000, 40_000, 1_u64 << 33]);
        let step = self.pick(&[1.0, 1.0, 0.25, 1.0 / 4096.0]);
        let cost = |random: &mut Self| random.0.random_range(0..=most) as f64 * step;
        let defaults = Uniform::new(cost(self), cost(self), cost(self)).unwrap();
        let mut table = CostTable::new(defaults);
        let symmetric = self.0.random_bool(0.3);
        if symmetric {
            table = CostTable::new(Uniform::new(step, step, cost(self)).unwrap());
        }
        let named = self.pick(&[3, alphabet]).min(alphabet);
        for _ in 0..self.pick(&[0, 3, 30, 300]) {
            let (x, y) = (
                self.0.random_range(0..named),
                self.0.random_range(0..alphabet),
            );
            let (gap, substitute) = (
                cost(self),
                if self.0.random_bool(0.1) {
                    1e30
                } else {
                    cost(self)
                },
            );
            table.set_insertion(x, gap).unwrap();
            table
                .set_deletion(if symmetric { x } else { y }, gap)
                .unwrap();
            if x != y {
                table.set_substitution(x, y, substitute).unwrap();
                if symmetric {
                    table.set_substitution(y, x, substitute).unwrap();
                }
            }
        }
        if self.0.random_bool(0.3) {
            Box::new(Bare(table))
        } else {
            Box::new(table)
        }
    }
}

/// A model that tells nothing but its costs.
struct Bare(CostTable<u32>);

impl CostModel<u32> for Bare {
    fn insert(&self, symbol: &u32) -> f64 {
        self.0.insert(symbol)
    }

    fn delete(&self, symbol: &u32) -> f64 {
        self.0.delete(symbol)
    }

    fn substitute(&self, from: &u32, to: &u32) -> f64 {
        self.0.substitute(from, to)
    }
}

fn runs() -> impl Iterator<Item = Run<'static>> {
    let levels = SimdLevel::available().into_iter();
    levels.map(|level| Run::new().simd(level).threads(1))
}

/// Characters of every width for ids. Many share their first bytes, or their last.
fn text(ids: &[u32]) -> String {
    let point = |id: u32| match id % 4 {
        _ if id < 2 => id,
        0 => 0x80 + id,
        1 => 0x4e00 + id / 4,
        2 => 0x5000 + 32 * id,
        _ => 0x1_0000 + 1024 * id,
    };
    ids.iter()
        .map(|&id| char::from_u32(point(id)).unwrap())
        .collect()
}
