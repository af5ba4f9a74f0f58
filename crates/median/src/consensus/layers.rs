//! Factors on the error rates, by what several windows show of the source around a position.

use rustc_hash::FxHashMap;

use super::channel::{Context, Window};
use super::row::{Table, combine};

/// The factors for each content of one window.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Layer {
    pub window: Window,
    pub factors: FxHashMap<Context, Table>,
}

/// All the layers of a channel.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Layers {
    all: Vec<Layer>,
    /// The same in chains of ever wider windows, each multiplied by those before it. A position
    /// then needs only the widest match in each chain.
    chains: Vec<Vec<Layer>>,
}

impl Layers {
    pub fn all(&self) -> &[Layer] {
        &self.all
    }

    /// Multiplies `table` by every layer's factors for `context`.
    #[inline(always)]
    pub fn apply(&self, context: Context, table: &mut Table) {
        for chain in &self.chains {
            multiply(table, chain, context);
        }
    }

    pub fn push(&mut self, layer: Layer) {
        let mut folded = layer.clone();
        let within = |inner: &Layer| inner.window.mask() & !layer.window.mask() == 0;
        match self
            .chains
            .iter_mut()
            .find(|chain| chain.iter().all(within))
        {
            Some(chain) => {
                for (&context, factors) in &mut folded.factors {
                    multiply(factors, chain, context);
                }
                chain.push(folded);
            }
            None => self.chains.push(vec![folded]),
        }
        self.all.push(layer);
    }
}

#[inline(always)]
fn multiply(table: &mut Table, chain: &[Layer], context: Context) {
    for layer in chain.iter().rev() {
        if let Some(factors) = layer.factors.get(&(context & layer.window.mask())) {
            return combine(table, factors, |number, factor| number * factor);
        }
    }
}
