//! Seeded strings, cost models and the textbook's measurements.

use edit_core::{CostModel, CostTable, Error, Uniform, oracle};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

pub struct Inputs {
    pub rng: Xoshiro256PlusPlus,
    alphabet: Vec<char>,
}

impl Inputs {
    pub fn new(seed: u64, alphabet: &str) -> Self {
        Self {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            alphabet: alphabet.chars().collect(),
        }
    }

    pub fn string(&mut self, length: usize) -> String {
        let symbol = |_| self.alphabet.choose(&mut self.rng).unwrap();
        (0..length).map(symbol).collect()
    }

    pub fn string_up_to(&mut self, longest: usize) -> String {
        let length = self.rng.random_range(0..=longest);
        self.string(length)
    }

    pub fn copies(&mut self, source: &str, noise: f64, count: usize) -> Vec<String> {
        let mut edit = |symbol: char| {
            let kind = self
                .rng
                .random_bool(noise)
                .then(|| self.rng.random_range(0..3));
            match kind {
                None => symbol.to_string(),
                Some(0) => String::new(),
                Some(1) => self.string(1),
                Some(_) => self.string(1) + &symbol.to_string(),
            }
        };
        let copy = |_| source.chars().map(&mut edit).collect();
        (0..count).map(copy).collect()
    }

    /// Halves from 0 to 3, not all 0.
    pub fn weights(&mut self, count: usize) -> Vec<f64> {
        let weight = |index| f64::from(self.rng.random_range(u8::from(index == 0)..7)) / 2.0;
        (0..count).map(weight).collect()
    }

    /// A table in quarters, which seldom obeys the triangle inequality.
    pub fn table(&mut self, symmetric: bool) -> CostTable<char> {
        let mut table = CostTable::new(Uniform::new(2.0, 2.0, 2.0).unwrap());
        let mut both_ways = || {
            let [there, back] = [(); 2].map(|()| f64::from(self.rng.random_range(1..9)) / 4.0);
            (there, if symmetric { there } else { back })
        };
        for (index, &a) in self.alphabet.iter().enumerate() {
            let (insert, delete) = both_ways();
            table.set_insertion(a, insert).unwrap();
            table.set_deletion(a, delete).unwrap();
            for &b in &self.alphabet[..index] {
                let (there, back) = both_ways();
                table.set_substitution(a, b, there).unwrap();
                table.set_substitution(b, a, back).unwrap();
            }
        }
        table
    }
}

pub fn distance(a: &str, b: &str, costs: &dyn CostModel<char>) -> f64 {
    oracle::distance(
        &Vec::from_iter(a.chars()),
        &Vec::from_iter(b.chars()),
        costs,
    )
}

pub fn sod(median: &str, strings: &[String], weights: &[f64], costs: &dyn CostModel<char>) -> f64 {
    let terms = strings.iter().zip(weights);
    terms
        .map(|(string, weight)| weight * distance(median, string, costs))
        .sum()
}

/// Numbers as symbols, priced as the tutorial prices vectors. With a `gap`, insertions and
/// deletions cost that much instead, and cannot be split.
pub struct Numbers {
    pub gap: Option<f64>,
}

impl CostModel<f64> for Numbers {
    fn insert(&self, symbol: &f64) -> f64 {
        self.gap.unwrap_or(symbol.abs())
    }

    fn delete(&self, symbol: &f64) -> f64 {
        self.insert(symbol)
    }

    fn substitute(&self, from: &f64, to: &f64) -> f64 {
        (from - to).abs()
    }

    fn check_triangle(&self, _: edit_core::Run<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn check_symmetry(&self) -> Result<(), Error> {
        Ok(())
    }

    fn split(&self, from: Option<&f64>, to: Option<&f64>, fraction: f64) -> Option<f64> {
        let whole = self.gap.is_some() && from.zip(to).is_none();
        let (from, to) = (from.unwrap_or(&0.0), to.unwrap_or(&0.0));
        (!whole).then(|| from + fraction * (to - from))
    }
}

/// From 3 to 11 numbers within 1 of `centre`.
pub fn numbers(centre: f64, rng: &mut Xoshiro256PlusPlus) -> Vec<f64> {
    let length = rng.random_range(3..12);
    (0..length)
        .map(|_| centre + rng.random_range(-1.0..1.0))
        .collect()
}
