//! Any costs: what the kernels for one pair and for many share.

pub(crate) mod antidiagonals;
mod lanes;
mod pair;
mod rows;
mod scan;
pub(crate) mod small;

use fearless_simd::{Simd, SimdBase, SimdElement};

pub(crate) use lanes::WeightedLanes;
pub(crate) use pair::Pair;

use crate::grid::Step;
use crate::{Error, Run};

/// A number in which kernels add costs: a count of [`Step`]s, or an `f64`.
pub(crate) trait Lane: SimdElement + Send + Sync + 'static {
    type Vector<S: Simd>: SimdBase<S, Element = Self, ByteVector = S::u8s>;

    const WHOLE: bool;

    /// A cost that is never worth paying.
    const NEVER: Self;

    /// The nearest value, and [`NEVER`](Self::NEVER) for what is too large.
    fn nearest(count: f64) -> Self;

    fn to_f64(self) -> f64;

    /// The value of a whole lane.
    fn to_u64(self) -> u64;

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}

macro_rules! lane {
    ($type:ty, $vector:ident, $whole:literal, $never:expr) => {
        impl Lane for $type {
            type Vector<S: Simd> = S::$vector;

            const WHOLE: bool = $whole;
            const NEVER: Self = $never;

            #[inline(always)]
            fn nearest(count: f64) -> Self {
                (if $whole { count + 0.5 } else { count }) as Self
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn to_u64(self) -> u64 {
                self as u64
            }
        }
    };
}

lane!(u8, u8s, true, u8::MAX);
lane!(u16, u16s, true, u16::MAX);
lane!(u32, u32s, true, u32::MAX);
lane!(f64, f64s, false, f64::INFINITY);

/// Costs as the kernels read them: checked, and in lanes of type `E`.
pub(crate) trait Pricer<E: Lane>: Send + Sync {
    type Symbol: PartialEq + Send + Sync;
    /// A list of target symbols, ready for pricing.
    type Columns: Send + Sync;

    /// What 1 in a lane stands for.
    fn step(&self) -> Step;

    fn insert(&self, symbol: &Self::Symbol) -> Result<E, Error>;

    fn delete(&self, symbol: &Self::Symbol) -> Result<E, Error>;

    fn substitute(&self, from: &Self::Symbol, to: &Self::Symbol) -> Result<E, Error>;

    /// `None` is padding. Replacing a symbol with it costs [`Lane::NEVER`] in whole lanes, and
    /// may cost anything in `f64`.
    fn columns(&self, symbols: &[Option<&Self::Symbol>]) -> Self::Columns;

    /// Writes the cost of replacing `from` with each of `columns`.
    fn fill(
        &self,
        from: &Self::Symbol,
        columns: &Self::Columns,
        costs: &mut [E],
        run: Run<'_>,
    ) -> Result<(), Error>;

    /// How many symbols there are, if they have ids.
    fn id_count(&self) -> usize {
        0
    }

    /// The id by which a row of costs can be found again.
    fn id(&self, _symbol: &Self::Symbol) -> Option<u32> {
        None
    }

    /// The cost of inserting each of `symbols`, which for padding is 0.
    fn insertions(
        &self,
        symbols: &[Option<&Self::Symbol>],
    ) -> Result<seq_batch::Aligned<E>, Error> {
        let mut costs = seq_batch::Aligned::filled(symbols.len(), E::default());
        for (cost, symbol) in costs.iter_mut().zip(symbols) {
            if let Some(symbol) = symbol {
                *cost = self.insert(symbol)?;
            }
        }
        Ok(costs)
    }
}

#[inline(always)]
fn load<S: Simd, E: Lane>(simd: S, cells: &[E], index: usize) -> E::Vector<S> {
    let width = E::Vector::<S>::LEN;
    SimdBase::from_slice(simd, &cells[index * width..][..width])
}

#[inline(always)]
fn store<S: Simd, E: Lane>(vector: E::Vector<S>, cells: &mut [E], index: usize) {
    let width = E::Vector::<S>::LEN;
    vector.store_slice(&mut cells[index * width..][..width]);
}
