//! Which scorer and which shortcuts each kind of space has.

use edit_core::{Modelled, Numbered};

use super::limits::{bytes_for, offer_bytes};
use super::unit::{SmallProblem, UnitScorer};
use super::weighted::{EverySymbolScorer, ProposalScorer};
use super::{Scorer, windows};
use crate::kind::Kind;
use crate::problem::{Found, Problem};
use crate::set;

/// A cell has a lane for each string of a pack: three bits each, or a cost and a price.
const UNIT_CELL_BYTES: usize = 3;
const WEIGHTED_CELL_BYTES: usize = 128;
/// What the scorer by proposals takes for a string, and for each of its offers.
const PROPOSAL_BYTES: [usize; 2] = [256, 72];

/// A space that has a scorer.
pub(crate) trait Searchable: Kind {
    /// The fastest scorer for `problem`. With `fixed_length`, it lists losing edits too.
    fn scorer<'a>(
        problem: &Problem<'a, Self>,
        fixed_length: bool,
    ) -> Box<dyn Scorer<Self::Symbol> + 'a>;

    /// About the memory that the scorer takes, but for its tables, if candidates reach `length`.
    fn scorer_bytes(problem: &Problem<'_, Self>, length: usize) -> usize {
        offer_bytes(problem, length, PROPOSAL_BYTES)
    }

    /// The most memory that one cell of a pack's table takes.
    fn bytes_per_cell(_problem: &Problem<'_, Self>) -> usize {
        WEIGHTED_CELL_BYTES
    }

    /// The result of a search made for small problems, if one suits.
    fn search_small(_problem: &Problem<'_, Self>) -> Option<Found<Self::Symbol>> {
        None
    }

    /// A string that is no worse than `guide`, found window by window, if the strings are long.
    fn by_windows(
        _problem: &Problem<'_, Self>,
        _guide: &[Self::Symbol],
    ) -> Option<Found<Self::Symbol>> {
        None
    }

    /// For each of `strings`, a value that its SOD is not below, if that is quick to find.
    fn sod_bounds(&self, _strings: &[&[Self::Symbol]], _weights: &[f64]) -> Option<Vec<f64>> {
        None
    }
}

impl Searchable for Numbered<'_> {
    fn scorer<'a>(problem: &Problem<'a, Self>, fixed_length: bool) -> Box<dyn Scorer<u32> + 'a> {
        match problem.unit_scale() {
            Some(scale) => Box::new(UnitScorer::new(problem, scale, fixed_length)),
            None if EverySymbolScorer::suits(problem) => {
                Box::new(EverySymbolScorer::new(problem, fixed_length))
            }
            None => Box::new(ProposalScorer::new(problem, fixed_length)),
        }
    }

    fn scorer_bytes(problem: &Problem<'_, Self>, length: usize) -> usize {
        let symbols = problem.space.alphabet_size();
        match problem.unit_scale() {
            Some(_) if UnitScorer::tests_each_symbol(problem) => bytes_for(
                problem,
                length,
                [96 + 16 * symbols, 1 + symbols / 4, 16 * (symbols + 4)],
            ),
            Some(_) => offer_bytes(problem, length, [512, 96]),
            None if EverySymbolScorer::suits(problem) => bytes_for(
                problem,
                length,
                [128, 8 * (symbols + 3), 16 * (symbols + 16)],
            ),
            None => offer_bytes(problem, length, PROPOSAL_BYTES),
        }
    }

    fn bytes_per_cell(problem: &Problem<'_, Self>) -> usize {
        problem
            .unit_scale()
            .map_or(WEIGHTED_CELL_BYTES, |_| UNIT_CELL_BYTES)
    }

    fn search_small(problem: &Problem<'_, Self>) -> Option<Found<u32>> {
        Some(SmallProblem::new(problem, problem.unit_scale()?)?.search())
    }

    fn by_windows(problem: &Problem<'_, Self>, guide: &[u32]) -> Option<Found<u32>> {
        windows::joined_medians(problem, guide)
    }

    fn sod_bounds(&self, strings: &[&[u32]], weights: &[f64]) -> Option<Vec<f64>> {
        set::grams::sod_bounds(self, strings, weights)
    }
}

impl<T: Clone + PartialEq + Send + Sync> Searchable for Modelled<'_, T> {
    fn scorer<'a>(problem: &Problem<'a, Self>, fixed_length: bool) -> Box<dyn Scorer<T> + 'a> {
        Box::new(ProposalScorer::new(problem, fixed_length))
    }
}
