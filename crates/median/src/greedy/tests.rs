//! The votes and lanes against the published algorithm, which tries every symbol.

use edit_core::{CostModel, Numbered, Run, Space, Uniform, Unit, oracle};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use seq_batch::SimdLevel;

use super::{Ending, median};
use crate::problem::Problem;
use crate::samples::{copies, table};

/// The last row of `row`'s table after `symbol`.
fn next_row(row: &[f64], symbol: u32, string: &[u32], costs: &dyn CostModel<u32>) -> Vec<f64> {
    let mut next = vec![row[0] + costs.delete(&symbol)];
    for (j, other) in string.iter().enumerate() {
        let replaced = row[j] + costs.substitute(&symbol, other);
        let deleted = row[j + 1] + costs.delete(&symbol);
        next.push(replaced.min(deleted).min(next[j] + costs.insert(other)));
    }
    next
}

fn textbook(problem: &Problem<'_, Numbered<'_>>, ending: Ending) -> (Vec<u32>, f64) {
    let (strings, costs) = (&problem.strings, problem.space.costs());
    let longest = strings.iter().map(|string| string.len()).max().unwrap();
    let first_row = |string: &&[u32]| Vec::from_iter(oracle::matrix(&[], string, costs));
    let mut rows: Vec<_> = strings.iter().map(first_row).collect();
    let sod = |rows: &[Vec<f64>]| problem.weighted_sum(rows.iter().map(|row| row[row.len() - 1]));
    let mut string = Vec::new();
    let mut best = (Vec::new(), sod(&rows));
    while string.len() < 2 * longest {
        let tried = (0..problem.space.alphabet_size() as u32).map(|symbol| {
            let pairs = rows.iter().zip(strings);
            let next: Vec<_> = pairs
                .map(|(row, string)| next_row(row, symbol, string, costs))
                .collect();
            let least = |row: &Vec<f64>| row.iter().copied().fold(f64::INFINITY, f64::min);
            (problem.weighted_sum(next.iter().map(least)), symbol, next)
        });
        let (_, symbol, next) = tried.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        string.push(symbol);
        rows = next;
        let now = sod(&rows);
        match ending {
            Ending::FirstRise if now > best.1 => break,
            Ending::BestPrefix if now >= best.1 && string.len() >= longest => break,
            Ending::BestPrefix if now >= best.1 => {}
            _ => best = (string.clone(), now),
        }
    }
    best
}

fn check(strings: &[Vec<u32>], alphabet_size: u32, costs: &dyn CostModel<u32>) {
    let symbols: Vec<u32> = (0..alphabet_size).collect();
    let space = Numbered::new(&symbols, costs).unwrap();
    let weights: Vec<f64> = (0..strings.len())
        .map(|at| 1.0 + (at % 3) as f64 / 2.0)
        .collect();
    let problem = |run| {
        let slices = strings.iter().map(Vec::as_slice).collect();
        Problem::new(&space, slices, Some(&weights), 0, run).unwrap()
    };
    for ending in [Ending::FirstRise, Ending::BestPrefix] {
        let expected = textbook(&problem(Run::new()), ending);
        for level in SimdLevel::available() {
            let found = median(&problem(Run::new().simd(level)), ending).unwrap();
            assert_eq!(found, expected, "{ending:?} at {level:?} on {strings:?}");
        }
    }
}

#[test]
fn every_lane_type_and_level_follows_the_textbook() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let sizes = [
        (1, 0),
        (1, 16),
        (2, 1),
        (3, 33),
        (5, 15),
        (8, 17),
        (9, 32),
        (17, 9),
        (33, 5),
    ];
    for (count, length) in sizes {
        // With insertions 1 dearer, the units need 16-bit, 32-bit and floating-point lanes.
        // The last unit is too fine to count in steps.
        for unit in [0.125, 4096.0, 2e12, 0.5_f64.powi(35)] {
            let uniform = |costs: [f64; 3]| {
                Uniform::new(unit * costs[0] + 1.0, unit * costs[1], unit * costs[2]).unwrap()
            };
            let models: [&dyn CostModel<u32>; 5] = [
                &uniform([1.0, 1.0, 1.0]),
                &uniform([2.0, 5.0, 1.0]),
                &uniform([3.0, 1.0, 9.0]),
                &uniform([1.0, 0.0, 1.0]),
                &table(unit, &mut rng),
            ];
            for costs in models {
                check(&copies(count, length, 5, &mut rng), 5, costs);
            }
        }
    }
}

#[test]
fn unit_costs_and_large_alphabets_follow_the_textbook() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    check(&copies(35, 40, 4, &mut rng), 4, &Unit);
    let with_giant = [copies(6, 8, 4, &mut rng), copies(1, 200, 4, &mut rng)];
    check(&with_giant.concat(), 4, &Unit);
    let table = table(1.0, &mut rng);
    check(&copies(4, 6, 600, &mut rng), 600, &table);
    check(&copies(3, 3, 70_000, &mut rng), 70_000, &Unit);
}
