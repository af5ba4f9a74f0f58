//! What numbered symbols allow and modelled ones do not.

use edit_core::{Modelled, Numbered, Space};

use crate::problem::{Found, Problem};
use crate::{Error, Method, grain};

/// A space that may have a finite alphabet.
pub(crate) trait Kind: Space + Sized {
    /// A number of which every distance is a multiple, or 0.
    fn cost_grain(&self) -> f64 {
        let uniform = self.costs().uniform();
        uniform.map_or(0.0, |costs| {
            grain::common_divisor([costs.insertion(), costs.deletion(), costs.substitution()])
        })
    }

    /// Runs `solve`, the code of a `method` that tries every symbol.
    fn over_alphabet(
        _problem: &Problem<'_, Self>,
        method: Method,
        _solve: impl FnOnce(&Problem<'_, Numbered<'_>>) -> Found<u32>,
    ) -> Found<Self::Symbol> {
        Err(Error::BadOption(format!(
            "the method `{method}` tries every symbol, so it needs a finite alphabet"
        )))
    }
}

impl<T: Clone + PartialEq + Send + Sync> Kind for Modelled<'_, T> {}

impl Kind for Numbered<'_> {
    fn cost_grain(&self) -> f64 {
        self.step().unwrap_or(0.0)
    }

    fn over_alphabet(
        problem: &Problem<'_, Self>,
        _: Method,
        solve: impl FnOnce(&Problem<'_, Numbered<'_>>) -> Found<u32>,
    ) -> Found<u32> {
        solve(problem)
    }
}
