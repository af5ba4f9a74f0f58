//! The genetic median of Jiang, Bunke and Csirik (2004), in which a chromosome is a string and its
//! fitness is its SOD.
//!
//! The first population is the inputs, filled up with their mutants. Each generation draws parents
//! by roulette, crosses them at one point, and mutates each position of a child with a small
//! probability, by an insertion, deletion or substitution.
//!
//! The sources leave these choices open:
//! - The population is 100, and each generation replaces the worse half. A child that is already
//!   in the population is dropped. Of more than 200 inputs, a sample of 200 starts it.
//! - A parent's share of the wheel is how far its SOD is below the worst.
//! - Both parents are cut at the same fraction of their lengths.
//! - A child has one mutation on average. New symbols are drawn from the inputs.
//! - Evolution ends after 300 generations, after 50 without a better string, or when the
//!   population is homogeneous, which here means that all its SODs are equal.
//!
//! A generation takes up to 50 distances to each input.

use edit_core::{Space, Targets};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use crate::Error;
use crate::problem::{Found, Problem};
use crate::roulette::{self, Roulette};

const POPULATION: usize = 100;
const SURVIVORS: usize = POPULATION / 2;
const MOST_FOUNDERS: usize = 200;
const MOST_GENERATIONS: usize = 300;
const PATIENCE: usize = 50;

/// The fittest string that evolved, and its SOD.
pub(crate) fn median<P: Space>(problem: &Problem<'_, P>) -> Found<P::Symbol> {
    let mut rng = problem.rng();
    let sample = roulette::sample(problem, MOST_FOUNDERS, &mut rng);
    let founders = &sample.as_ref().unwrap_or(problem).strings;
    let mut breeder = Breeder { founders, rng };
    let mut population = Population {
        problem,
        targets: problem.space.targets(&problem.strings, problem.run)?,
        members: Vec::new(),
    };
    let mut first: Vec<_> = founders.iter().map(|string| string.to_vec()).collect();
    first.extend((founders.len()..POPULATION).map(|_| breeder.mutant()));
    population.admit(first)?;

    let mut last_gain = 0;
    for generation in 0..MOST_GENERATIONS {
        let members = &population.members;
        let (best, worst) = (members[0].1, members[members.len() - 1].1);
        if best == 0.0 || best == worst || generation - last_gain >= PATIENCE {
            break;
        }
        let wheel = Roulette::new(members.iter().map(|member| worst - member.1));
        let children = (0..(POPULATION - SURVIVORS) / 2).flat_map(|_| {
            let [a, b] = [(); 2].map(|()| members[wheel.spin(&mut breeder.rng)].0.as_slice());
            breeder.children(a, b)
        });
        let children = children.collect();
        population.members.truncate(SURVIVORS);
        population.admit(children)?;
        if population.members[0].1 < best {
            last_gain = generation + 1;
        }
    }
    Ok(population.members.swap_remove(0))
}

struct Population<'a, P: Space> {
    problem: &'a Problem<'a, P>,
    targets: Box<dyn Targets<P::Symbol> + 'a>,
    /// Distinct strings with their SODs, fittest first.
    members: Vec<(Vec<P::Symbol>, f64)>,
}

impl<P: Space> Population<'_, P> {
    fn admit(&mut self, strings: Vec<Vec<P::Symbol>>) -> Result<(), Error> {
        let mut new = Vec::new();
        for string in strings {
            if !new.contains(&string) && self.members.iter().all(|member| member.0 != string) {
                new.push(string);
            }
        }
        self.members
            .extend(self.problem.with_sods(new, &*self.targets)?);
        self.members.sort_by(|a, b| a.1.total_cmp(&b.1));
        self.members.truncate(POPULATION);
        Ok(())
    }
}

struct Breeder<'a, T> {
    founders: &'a [&'a [T]],
    rng: Xoshiro256PlusPlus,
}

impl<T: Clone> Breeder<'_, T> {
    fn mutant(&mut self) -> Vec<T> {
        let founder = self.founders[self.rng.random_range(0..self.founders.len())];
        self.mutate(founder, &[])
    }

    fn children(&mut self, a: &[T], b: &[T]) -> [Vec<T>; 2] {
        let fraction: f64 = self.rng.random();
        let [a, b] =
            [a, b].map(|parent| parent.split_at((fraction * parent.len() as f64).round() as usize));
        [self.mutate(a.0, b.1), self.mutate(b.0, a.1)]
    }

    /// `head` followed by `tail`, with each position edited by chance. The end is a position too.
    fn mutate(&mut self, head: &[T], tail: &[T]) -> Vec<T> {
        let positions = head.len() + tail.len() + 1;
        let mut child = Vec::with_capacity(positions);
        for symbol in head.iter().chain(tail).map(Some).chain([None]) {
            // Of the draws, one inserts, one substitutes and one deletes.
            let draw = self.rng.random_range(0..3 * positions);
            if draw < 2 {
                let founder = self.founders.choose(&mut self.rng);
                child.extend(
                    founder
                        .and_then(|string| string.choose(&mut self.rng))
                        .cloned(),
                );
            }
            if draw == 0 || draw > 2 {
                child.extend(symbol.cloned());
            }
        }
        child
    }
}
