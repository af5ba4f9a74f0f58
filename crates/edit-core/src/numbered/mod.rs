//! Costs over symbol ids.

mod pricer;
mod prices;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use ndarray::Array2;

use pricer::IdRows;
use prices::Prices;

use crate::batch::{Batch, Kernel, Sorted};
use crate::costs::Graph;
use crate::grid::Step;
use crate::limits::CHECKED_SYMBOLS;
use crate::unit::{Edits, Priced, Tariff, Task, UnitLanes};
use crate::weighted::{Lane, Pair, WeightedLanes};
use crate::{CostModel, Error, Run, Script, Space, SubstitutionRows, Symbol, Targets, Uniform};

/// The space of strings of ids, from 0 up to the size of an alphabet. It is also their cost model.
///
/// Costs are read from the model once, and sparse ones stay sparse. Calls panic on an id that is
/// outside the alphabet.
#[derive(Clone)]
pub struct Numbered<'a> {
    shared: Arc<Shared<dyn Model + 'a>>,
    alphabet_size: usize,
    uniform: Option<Uniform>,
    tariff: Option<Tariff>,
}

struct Shared<M: ?Sized> {
    /// Empty under a tariff, whose kernels need none, until someone asks.
    prices: OnceLock<Prices>,
    model: M,
}

impl<'a> Numbered<'a> {
    /// The space in which id `n` stands for `symbols[n]`. It fails on a bad cost.
    pub fn new<T: Symbol>(symbols: &'a [T], costs: &'a dyn CostModel<T>) -> Result<Self, Error> {
        Self::holding(Cow::Borrowed(symbols), costs)
    }

    pub(crate) fn holding<T: Symbol>(
        symbols: Cow<'a, [T]>,
        costs: &'a dyn CostModel<T>,
    ) -> Result<Self, Error> {
        let (alphabet_size, uniform) = (symbols.len(), costs.uniform());
        let tariff = uniform.and_then(Tariff::of);
        let prices = match tariff {
            Some(_) => OnceLock::new(),
            None => Prices::new(&symbols, costs)?.into(),
        };
        let shared = Arc::new(Shared {
            prices,
            model: ById { symbols, costs },
        });
        Ok(Self {
            shared,
            alphabet_size,
            uniform,
            tariff,
        })
    }

    /// The number of ids.
    pub fn alphabet_size(&self) -> usize {
        self.alphabet_size
    }

    /// The cost of inserting each id.
    pub fn insertions(&self) -> &[f64] {
        &self.prices().graph.insert
    }

    /// The cost of deleting each id.
    pub fn deletions(&self) -> &[f64] {
        &self.prices().graph.delete
    }

    /// A step of which every distance is a whole multiple, such as 0.05 for costs of 0.1 and
    /// 0.25, if the costs are plain fractions. Every cost is a multiple too, but for substitutions
    /// that are dearer than any deletion plus any insertion.
    pub fn step(&self) -> Option<f64> {
        let step = self.unit().or_else(|| self.prices().step)?;
        Some(step.cost(1.0))
    }

    pub(crate) fn counts_edits(&self) -> bool {
        self.tariff.is_some()
    }

    /// The cost of every edit, if it is the same for all.
    fn unit(&self) -> Option<Step> {
        self.tariff
            .filter(|tariff| tariff.replaces())
            .map(|tariff| tariff.step)
    }

    #[inline]
    fn prices(&self) -> &Prices {
        self.shared
            .prices
            .get_or_init(|| self.shared.model.uniform_prices())
    }

    fn name(&self, id: u32) -> String {
        self.shared.model.name(id)
    }

    /// Trusts a model that vouches for a property, and otherwise checks it over the alphabet.
    fn verify(
        &self,
        vouched: Result<(), Error>,
        check: impl FnOnce(&Graph, &dyn Fn(usize) -> String) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if vouched.is_ok() || self.alphabet_size > CHECKED_SYMBOLS || !self.prices().complete {
            return vouched;
        }
        check(&self.prices().graph, &|id| self.name(id as u32))
    }

    /// The most steps in a deletion plus an insertion, or infinity if costs are not in steps.
    fn detour_steps(&self) -> f64 {
        let prices = self.prices();
        prices
            .step
            .map_or(f64::INFINITY, |step| step.count(prices.detour).round())
    }

    pub(crate) fn batch(&self, strings: &[&[u32]], run: Run<'_>) -> Result<Batch<'a, u32>, Error> {
        let targets = Sorted::new(strings);
        let space = self.clone();
        let kernel: Box<dyn Kernel<u32>> = match self.tariff {
            Some(tariff) => Box::new(UnitLanes::new(&targets, self.alphabet_size, tariff, run)?),
            None => match self.detour_steps() {
                most if fits::<u8>(most) => {
                    Box::new(WeightedLanes::<u8, _>::new(space, &targets, run)?)
                }
                most if fits::<u16>(most) => {
                    Box::new(WeightedLanes::<u16, _>::new(space, &targets, run)?)
                }
                most if fits::<u32>(most) => {
                    Box::new(WeightedLanes::<u32, _>::new(space, &targets, run)?)
                }
                _ => Box::new(WeightedLanes::<f64, _>::new(space, &targets, run)?),
            },
        };
        Ok(Batch { targets, kernel })
    }

    /// The most steps that any sum in the table of a pair reaches.
    fn pair_steps(&self, a: &[u32], b: &[u32]) -> f64 {
        let total =
            |costs: &[f64], ids: &[u32]| ids.iter().map(|&id| costs[id as usize]).sum::<f64>();
        let total = total(self.deletions(), a) + total(self.insertions(), b);
        let total = self
            .prices()
            .step
            .map_or(f64::INFINITY, |step| step.count(total));
        2.0 * (total + self.detour_steps() + 1.0)
    }

    fn pair<'p, E: Lane>(&'p self, a: &'p [u32], b: &'p [u32], run: Run<'p>) -> Pair<'p, E, Self> {
        let dearest = if E::WHOLE {
            E::nearest(self.detour_steps() + 1.0)
        } else {
            E::NEVER
        };
        Pair::new(self, a, b, dearest, run)
    }
}

fn fits<E: Lane>(steps: f64) -> bool {
    steps < E::NEVER.to_f64()
}

impl Space for Numbered<'_> {
    type Symbol = u32;

    fn costs(&self) -> &dyn CostModel<u32> {
        self
    }

    fn distance_within(
        &self,
        a: &[u32],
        b: &[u32],
        cutoff: f64,
        run: Run<'_>,
    ) -> Result<Option<f64>, Error> {
        run.check()?;
        if let Some(tariff) = self.tariff {
            return Priced(tariff, cutoff).on(a, b, self.alphabet_size, run);
        }
        match self.pair_steps(a, b) {
            most if fits::<u16>(most) => self.pair::<u16>(a, b, run).distance(cutoff),
            most if fits::<u32>(most) => self.pair::<u32>(a, b, run).distance(cutoff),
            _ => self.pair::<f64>(a, b, run).distance(cutoff),
        }
    }

    fn script(&self, a: &[u32], b: &[u32], run: Run<'_>) -> Result<Script, Error> {
        run.check()?;
        if let Some(step) = self.unit() {
            return Script::of_equal_edits(Edits.on(a, b, self.alphabet_size, run)?, step);
        }
        match self.pair_steps(a, b) {
            most if fits::<u16>(most) => self.pair::<u16>(a, b, run).script(),
            most if fits::<u32>(most) => self.pair::<u32>(a, b, run).script(),
            _ => self.pair::<f64>(a, b, run).script(),
        }
    }

    fn targets<'a>(
        &'a self,
        strings: &[&[u32]],
        run: Run<'_>,
    ) -> Result<Box<dyn Targets<u32> + 'a>, Error> {
        Ok(Box::new(self.batch(strings, run)?))
    }

    fn pairwise(&self, strings: &[&[u32]], run: Run<'_>) -> Result<Array2<f64>, Error> {
        self.batch(strings, run)?
            .pairwise(self.check_symmetry().is_ok(), run)
    }
}

impl CostModel<u32> for Numbered<'_> {
    #[inline]
    fn insert(&self, &id: &u32) -> f64 {
        self.uniform
            .map_or_else(|| self.insertions()[id as usize], Uniform::insertion)
    }

    #[inline]
    fn delete(&self, &id: &u32) -> f64 {
        self.uniform
            .map_or_else(|| self.deletions()[id as usize], Uniform::deletion)
    }

    #[inline]
    fn substitute(&self, from: &u32, to: &u32) -> f64 {
        if let Some(uniform) = self.uniform {
            return uniform.substitute(from, to);
        }
        let (prices, (x, y)) = (self.prices(), (*from as usize, *to as usize));
        match prices.square.get(x * self.alphabet_size + y) {
            Some(&cost) => cost,
            None if prices.complete || x == y => prices.graph.substitute(x, y),
            None => self.shared.model.substitute(*from, *to),
        }
    }

    fn uniform(&self) -> Option<Uniform> {
        self.uniform
    }

    fn substitution_rows<'a>(&'a self, to: &[&u32]) -> Option<Box<dyn SubstitutionRows<u32> + 'a>> {
        let ids = to.iter().map(|&&id| id).collect();
        Some(Box::new(IdRows { space: self, ids }))
    }

    fn check_triangle(&self, run: Run<'_>) -> Result<(), Error> {
        self.verify(self.shared.model.check_triangle(run), |graph, name| {
            graph.check_triangle(name, run)
        })
    }

    fn check_symmetry(&self) -> Result<(), Error> {
        self.verify(self.shared.model.check_symmetry(), Graph::check_symmetry)
    }
}

/// The caller's model and symbols, with their type hidden.
trait Model: Send + Sync {
    fn substitute(&self, from: u32, to: u32) -> f64;
    fn name(&self, id: u32) -> String;
    fn uniform_prices(&self) -> Prices;
    fn check_triangle(&self, run: Run<'_>) -> Result<(), Error>;
    fn check_symmetry(&self) -> Result<(), Error>;
}

struct ById<'a, T: Clone> {
    symbols: Cow<'a, [T]>,
    costs: &'a dyn CostModel<T>,
}

impl<T: Symbol> Model for ById<'_, T> {
    fn substitute(&self, from: u32, to: u32) -> f64 {
        self.costs
            .substitute(&self.symbols[from as usize], &self.symbols[to as usize])
    }

    fn name(&self, id: u32) -> String {
        format!("{:?}", self.symbols[id as usize])
    }

    fn uniform_prices(&self) -> Prices {
        let uniform = self.costs.uniform().unwrap_or_default();
        Prices::new(&self.symbols, &uniform)
            .expect("uniform costs were checked when they were made")
    }

    fn check_triangle(&self, run: Run<'_>) -> Result<(), Error> {
        self.costs.check_triangle(run)
    }

    fn check_symmetry(&self) -> Result<(), Error> {
        self.costs.check_symmetry()
    }
}
