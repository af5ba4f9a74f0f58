//! A model's costs over one alphabet, asked for once and checked.

use rustc_hash::FxHashMap;

use crate::costs::{Graph, checked};
use crate::grid::Step;
use crate::{CostModel, Error, Symbol};

/// A model without sparse rows is asked for all pairs of an alphabet up to this size.
const TABULATED: usize = 512;

/// Alphabets up to this size also get a square table.
const SQUARE: usize = 64;

pub(super) struct Prices {
    pub graph: Graph,
    /// Whether the graph has the substitutions. If not, the model is asked each time.
    pub complete: bool,
    /// All substitutions row by row, or nothing.
    pub square: Vec<f64>,
    /// A step that divides every cost that is worth paying.
    pub step: Option<Step>,
    /// The inverse of the step.
    pub steps_per_cost: f64,
    /// The dearest deletion plus the dearest insertion. No dearer substitution is worth paying.
    pub detour: f64,
}

impl Prices {
    pub fn new<T: Symbol>(symbols: &[T], costs: &dyn CostModel<T>) -> Result<Self, Error> {
        let uniform = costs
            .uniform()
            .map(|uniform| (uniform.substitution(), &[][..]));
        let mut graph = Graph::with_capacity(symbols.len());
        let (mut complete, mut tabulated) = (true, false);
        let mut ids = FxHashMap::default();
        let mut row = Vec::new();
        for from in symbols {
            let replacing = |to: &T| format!("replacing {from:?} with {to:?}");
            let mut usual = 0.0;
            if let Some((cost, exceptions)) = uniform.or_else(|| costs.sparse_row(from)) {
                usual = checked(cost, || format!("replacing {from:?}"))?;
                if ids.is_empty() && !exceptions.is_empty() {
                    ids = symbols.iter().zip(0..).collect();
                }
                for (to, cost) in exceptions.iter().filter(|(to, _)| to != from) {
                    let cost = checked(*cost, || replacing(to))?;
                    row.extend(ids.get(to).map(|&id| (id, cost)));
                }
            } else if symbols.len() <= TABULATED {
                tabulated = true;
                for (id, to) in (0..).zip(symbols).filter(|(_, to)| *to != from) {
                    row.push((id, checked(costs.substitute(from, to), || replacing(to))?));
                }
            } else {
                complete = false;
            }
            let insert = checked(costs.insert(from), || format!("inserting {from:?}"))?;
            let delete = checked(costs.delete(from), || format!("deleting {from:?}"))?;
            graph.push(insert, delete, usual, row.drain(..));
        }

        let mut square = Vec::new();
        if complete && !graph.exceptions.is_empty() && (tabulated || symbols.len() <= SQUARE) {
            square.resize(symbols.len().pow(2), 0.0);
            for (from, row) in square.chunks_exact_mut(symbols.len()).enumerate() {
                graph.fill_row(from, row);
            }
        }
        let dearest = |costs: &[f64]| costs.iter().copied().fold(0.0, f64::max);

        let detour = dearest(&graph.insert) + dearest(&graph.delete);
        let exceptions = graph.exceptions.iter().map(|(_, cost)| cost);
        let substitutions = graph.usual.iter().chain(exceptions);
        let all = graph.insert.iter().chain(&graph.delete);
        let all = all.chain(substitutions.filter(|&&cost| cost <= 2.0 * detour));
        let step = Step::dividing(all.copied()).filter(|_| complete);
        Ok(Self {
            step,
            steps_per_cost: step.unwrap_or(Step::ONE).count(1.0),
            graph,
            complete,
            square,
            detour,
        })
    }
}
