//! What an edit costs.

mod graph;
#[cfg(feature = "serde")]
mod stored;
mod table;
mod uniform;

use std::ops::Range;

use fearless_simd::dispatch;
use seq_batch::SimdLevel;

pub(crate) use graph::Graph;
pub use table::CostTable;
pub use uniform::{Uniform, Unit};

use crate::{Error, Run};

/// Prices edits of symbols of type `T`. Costs are finite and not negative.
pub trait CostModel<T>: Sync {
    /// The cost of inserting `symbol`.
    fn insert(&self, symbol: &T) -> f64;

    /// The cost of deleting `symbol`.
    fn delete(&self, symbol: &T) -> f64;

    /// The cost of replacing `from` with `to`, which is 0 when they are equal.
    fn substitute(&self, from: &T, to: &T) -> f64;

    /// The three costs, if they are the same for all symbols.
    fn uniform(&self) -> Option<Uniform> {
        None
    }

    /// The symbols that have costs of their own. A median may use them.
    fn named_symbols(&self) -> Vec<T> {
        Vec::new()
    }

    /// The named symbols that a median of strings of `present` may need. A symbol can be left out
    /// if one that is kept costs no more to delete, or to replace with any of `present`.
    fn named_symbols_for(&self, _present: &[T]) -> Vec<T> {
        self.named_symbols()
    }

    /// The cost of replacing `from` with most other symbols, and the exceptions. A model that
    /// knows this is not asked about every pair of a large alphabet.
    fn sparse_row(&self, _from: &T) -> Option<(f64, &[(T, f64)])> {
        None
    }

    /// Succeeds if no edit is dearer than two that have the same effect. `run` may cancel it.
    fn check_triangle(&self, _run: Run<'_>) -> Result<(), Error> {
        Err(Error::Triangle("the model does not vouch for it".into()))
    }

    /// Succeeds if every edit costs the same as its reverse.
    fn check_symmetry(&self) -> Result<(), Error> {
        Err(Error::Asymmetric("the model does not vouch for it".into()))
    }

    /// A symbol that stands well for the weighted symbols that are aligned at one position, such
    /// as their geometric median. With `None`, a search tries the aligned symbols themselves.
    fn propose(&self, _aligned: &[(&T, f64)]) -> Option<T> {
        None
    }

    /// The symbol that lies `fraction` of the way along an edit, if edits can be split. `None`
    /// for `from` is an insertion, and for `to` a deletion.
    fn split(&self, _from: Option<&T>, _to: Option<&T>, _fraction: f64) -> Option<T> {
        None
    }

    /// Prepares `to` for pricing many substitutions at once. A model that overrides this with
    /// vector code speeds up every batch algorithm. `None` asks for one call a pair.
    fn substitution_rows<'a>(&'a self, _to: &[&T]) -> Option<Box<dyn SubstitutionRows<T> + 'a>> {
        None
    }
}

/// A prepared list of symbols; see [`CostModel::substitution_rows`].
pub trait SubstitutionRows<T>: Send + Sync {
    /// Writes the cost of replacing `from` with each symbol in `range` of the list.
    fn fill(&self, from: &T, range: Range<usize>, costs: &mut [f64]);
}

/// Passes a cost that is finite and not negative.
#[inline]
pub(crate) fn checked(cost: f64, edit: impl FnOnce() -> String) -> Result<f64, Error> {
    if (0.0..f64::INFINITY).contains(&cost) {
        // Turns -0 into 0.
        Ok(cost + 0.0)
    } else {
        Err(Error::BadCost { edit: edit(), cost })
    }
}

/// Passes a row of substitutions if [`checked`] would pass each.
pub(crate) fn checked_row(costs: &[f64], simd: SimdLevel) -> Result<(), Error> {
    // As bits, every bad cost is at least infinity, and of good ones only -0 is.
    #[inline(always)]
    fn greatest(costs: &[f64]) -> u64 {
        costs.iter().fold(0, |most, cost| most.max(cost.to_bits()))
    }
    if dispatch!(simd.level(), _ => greatest(costs)) >= f64::INFINITY.to_bits() {
        for &cost in costs {
            checked(cost, || "a substitution".into())?;
        }
    }
    Ok(())
}
