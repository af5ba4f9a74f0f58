//! Costs for each symbol and pair.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use seq_batch::Alphabet;

use super::{CostModel, Graph, Uniform, checked};
use crate::limits::make_room;
use crate::{Error, Run, Symbol};

/// Three default costs, and exceptions for single symbols and for pairs. An entry holds one way.
///
/// With the `serde` feature a table is stored as below. Every field may be left out.
///
/// ```json
/// {
///   "version": 1,
///   "insert": 1, "delete": 1, "substitute": 1,
///   "insertions": {"-": 0.1},
///   "deletions": {",": 0.1},
///   "substitutions": {"0": {"O": 0.25}}
/// }
/// ```
///
/// ```
/// use edit_core::{Aligner, CostTable};
///
/// let mut costs = CostTable::default();
/// costs.set_substitution('0', 'O', 0.25)?.set_deletion(',', 0.5)?;
/// assert_eq!(Aligner::new(&costs).distance("B0X,", "BOX")?, 0.75);
/// assert_eq!(Aligner::new(&costs).distance("BOX", "B0X")?, 1.0);
/// # Ok::<(), edit_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CostTable<T> {
    defaults: Uniform,
    named: Alphabet<T>,
    /// One for each named symbol.
    entries: Vec<Entry<T>>,
    /// Where a pair of named symbols is in the first one's substitutions.
    pairs: FxHashMap<(u32, u32), usize>,
    triangle: OnceLock<Result<(), Error>>,
    symmetry: OnceLock<Result<(), Error>>,
    index: OnceLock<Index>,
}

/// Finds the named symbols that matter to a few others, without a pass over the table.
#[derive(Clone, Debug)]
struct Index {
    /// For each named symbol, those that list a substitution with it.
    sources: Vec<Vec<u32>>,
    /// The named symbols, from the cheapest to delete to the dearest.
    by_deletion: Vec<u32>,
}

#[derive(Clone, Debug)]
struct Entry<T> {
    insert: Option<f64>,
    delete: Option<f64>,
    substitutions: Vec<(T, f64)>,
}

impl<T> Default for CostTable<T> {
    /// Every edit costs 1.
    fn default() -> Self {
        Self::new(Uniform::default())
    }
}

impl<T> CostTable<T> {
    /// A table with no exceptions yet.
    pub fn new(defaults: Uniform) -> Self {
        Self {
            defaults,
            named: Alphabet::default(),
            entries: Vec::new(),
            pairs: FxHashMap::default(),
            triangle: OnceLock::new(),
            symmetry: OnceLock::new(),
            index: OnceLock::new(),
        }
    }

    /// The costs of the edits that are not listed.
    pub fn defaults(&self) -> Uniform {
        self.defaults
    }
}

impl<T: Symbol> CostTable<T> {
    /// Sets the costs of the edits that are not listed.
    pub fn set_defaults(&mut self, defaults: Uniform) -> &mut Self {
        self.forget();
        self.defaults = defaults;
        self
    }

    /// Sets the cost of inserting `symbol`.
    pub fn set_insertion(&mut self, symbol: T, cost: f64) -> Result<&mut Self, Error> {
        let cost = checked(cost, || format!("inserting {symbol:?}"))?;
        let id = self.name(&symbol);
        self.entries[id as usize].insert = Some(cost);
        Ok(self)
    }

    /// Sets the cost of deleting `symbol`.
    pub fn set_deletion(&mut self, symbol: T, cost: f64) -> Result<&mut Self, Error> {
        let cost = checked(cost, || format!("deleting {symbol:?}"))?;
        let id = self.name(&symbol);
        self.entries[id as usize].delete = Some(cost);
        Ok(self)
    }

    /// Sets the cost of replacing `from` with `to`, but not the reverse. Keeping a symbol is
    /// free, so for equal symbols any cost but 0 is an error.
    pub fn set_substitution(&mut self, from: T, to: T, cost: f64) -> Result<&mut Self, Error> {
        let cost = checked(cost, || format!("replacing {from:?} with {to:?}"))?;
        if from == to && cost != 0.0 {
            return Err(Error::BadTable(format!(
                "replacing {from:?} with itself is given the cost {cost}, but a kept symbol costs 0"
            )));
        }
        let pair = (self.name(&from), self.name(&to));
        if from != to {
            let row = &mut self.entries[pair.0 as usize].substitutions;
            let place = *self.pairs.entry(pair).or_insert(row.len());
            match row.get_mut(place) {
                Some(entry) => entry.1 = cost,
                None => row.push((to, cost)),
            }
        }
        Ok(self)
    }

    /// The listed insertions.
    pub fn insertions(&self) -> impl Iterator<Item = (&T, f64)> {
        self.listed()
            .filter_map(|(symbol, entry)| Some((symbol, entry.insert?)))
    }

    /// The listed deletions.
    pub fn deletions(&self) -> impl Iterator<Item = (&T, f64)> {
        self.listed()
            .filter_map(|(symbol, entry)| Some((symbol, entry.delete?)))
    }

    /// The listed substitutions, as from, to and cost.
    pub fn substitutions(&self) -> impl Iterator<Item = (&T, &T, f64)> {
        self.listed().flat_map(|(from, entry)| {
            let row = entry.substitutions.iter();
            row.map(move |(to, cost)| (from, to, *cost))
        })
    }

    /// The same costs for another type of symbol. If two symbols become one, the later wins.
    pub fn map_symbols<U: Symbol, E: From<Error>>(
        &self,
        mut convert: impl FnMut(&T) -> Result<U, E>,
    ) -> Result<CostTable<U>, E> {
        let mut table = CostTable::new(self.defaults);
        for (symbol, cost) in self.insertions() {
            table.set_insertion(convert(symbol)?, cost)?;
        }
        for (symbol, cost) in self.deletions() {
            table.set_deletion(convert(symbol)?, cost)?;
        }
        for (from, to, cost) in self.substitutions() {
            table.set_substitution(convert(from)?, convert(to)?, cost)?;
        }
        Ok(table)
    }

    /// The table in which each edit costs as little as any chain of edits with the same effect.
    /// It obeys the triangle inequality.
    ///
    /// Chains may pass through a symbol that the table does not name, which can lower the
    /// default insertion and deletion. A substitution that is no cheaper than a deletion and an
    /// insertion is not added, as it changes no distance.
    pub fn closure(&self, run: Run<'_>) -> Result<Self, Error> {
        let closed = self.graph().closure(run)?;
        let symbols = self.named.symbols();
        let (unnamed, nothing) = (symbols.len(), symbols.len() + 1);
        let (insert, delete) = (closed[[nothing, unnamed]], closed[[unnamed, nothing]]);
        let substitute = self.defaults.substitution();
        let mut table = Self::new(Uniform::new(insert, delete, substitute)?);
        let is_listed = |x: usize, y: usize| {
            let unlisted = substitute.min(closed[[x, nothing]] + closed[[nothing, y]]);
            closed[[x, y]] < unlisted || self.pairs.contains_key(&(x as u32, y as u32))
        };
        let mut pairs = 0;
        for x in 0..unnamed {
            run.check()?;
            pairs += (0..unnamed).filter(|&y| is_listed(x, y)).count();
        }
        make_room(pairs, 80 + 2 * size_of::<T>(), "substitutions in a closure")?;
        for (x, (from, entry)) in self.listed().enumerate() {
            run.check()?;
            if entry.insert.is_some() || closed[[nothing, x]] != insert {
                table.set_insertion(from.clone(), closed[[nothing, x]])?;
            }
            if entry.delete.is_some() || closed[[x, nothing]] != delete {
                table.set_deletion(from.clone(), closed[[x, nothing]])?;
            }
            for (y, to) in symbols.iter().enumerate() {
                if is_listed(x, y) {
                    table.set_substitution(from.clone(), to.clone(), closed[[x, y]])?;
                }
            }
        }
        Ok(table)
    }

    /// Drops what was worked out from costs that are about to change.
    fn forget(&mut self) {
        self.triangle.take();
        self.symmetry.take();
        self.index.take();
    }

    fn index(&self) -> Index {
        let symbols = self.named.symbols();
        let mut sources = vec![Vec::new(); symbols.len()];
        for &(from, to) in self.pairs.keys() {
            sources[to as usize].push(from);
        }
        let mut by_deletion: Vec<u32> = (0..symbols.len() as u32).collect();
        // Ties go by name, so that the order in which the table was filled does not matter.
        by_deletion.sort_by_cached_key(|&id| {
            let id = id as usize;
            (self.delete(&symbols[id]).to_bits(), self.describe(id))
        });
        Index {
            sources,
            by_deletion,
        }
    }

    /// The id of a symbol whose costs are about to change.
    fn name(&mut self, symbol: &T) -> u32 {
        self.forget();
        let id = self.named.intern(symbol);
        self.entries.resize_with(self.named.len(), || Entry {
            insert: None,
            delete: None,
            substitutions: Vec::new(),
        });
        id
    }

    fn listed(&self) -> impl Iterator<Item = (&T, &Entry<T>)> {
        self.named.symbols().iter().zip(&self.entries)
    }

    fn entry(&self, symbol: &T) -> Option<&Entry<T>> {
        Some(&self.entries[self.named.id(symbol)? as usize])
    }

    /// The named symbols by id, and then one that is not named.
    fn graph(&self) -> Graph {
        let mut graph = Graph::default();
        let substitute = self.defaults.substitution();
        for (symbol, entry) in self.listed() {
            let row = entry.substitutions.iter();
            let row = row.filter_map(|(to, cost)| Some((self.named.id(to)?, *cost)));
            graph.push(self.insert(symbol), self.delete(symbol), substitute, row);
        }
        let defaults = self.defaults;
        graph.push(defaults.insertion(), defaults.deletion(), substitute, []);
        graph
    }

    fn describe(&self, id: usize) -> String {
        let symbol = self.named.symbols().get(id);
        symbol.map_or("an unlisted symbol".into(), |symbol| format!("{symbol:?}"))
    }
}

impl<T: Symbol> PartialEq for CostTable<T> {
    /// Whether both list the same costs, in any order.
    fn eq(&self, other: &Self) -> bool {
        let within = |a: &Self, b: &Self| {
            a.insertions().all(|(x, cost)| b.insert(x) == cost)
                && a.deletions().all(|(x, cost)| b.delete(x) == cost)
                && (a.substitutions()).all(|(x, y, cost)| b.substitute(x, y) == cost)
        };
        self.defaults == other.defaults && within(self, other) && within(other, self)
    }
}

impl<T: Symbol> CostModel<T> for CostTable<T> {
    fn insert(&self, symbol: &T) -> f64 {
        let listed = self.entry(symbol).and_then(|entry| entry.insert);
        listed.unwrap_or(self.defaults.insertion())
    }

    fn delete(&self, symbol: &T) -> f64 {
        let listed = self.entry(symbol).and_then(|entry| entry.delete);
        listed.unwrap_or(self.defaults.deletion())
    }

    fn substitute(&self, from: &T, to: &T) -> f64 {
        let listed = || {
            let pair = (self.named.id(from)?, self.named.id(to)?);
            Some(self.entries[pair.0 as usize].substitutions[*self.pairs.get(&pair)?].1)
        };
        listed().unwrap_or_else(|| self.defaults.substitute(from, to))
    }

    fn uniform(&self) -> Option<Uniform> {
        self.entries.is_empty().then_some(self.defaults)
    }

    fn named_symbols(&self) -> Vec<T> {
        self.named.symbols().to_vec()
    }

    /// Those that list a substitution with one of `present`, and one more. The rest differ only in
    /// the cost of their deletion, so the cheapest stands for them all.
    fn named_symbols_for(&self, present: &[T]) -> Vec<T> {
        let index = self.index.get_or_init(|| self.index());
        let mut needed: FxHashSet<u32> = FxHashSet::default();
        for id in present.iter().filter_map(|symbol| self.named.id(symbol)) {
            needed.insert(id);
            needed.extend(&index.sources[id as usize]);
        }
        let stand_in = index.by_deletion.iter().find(|id| !needed.contains(id));
        let ids = needed.iter().chain(stand_in);
        ids.map(|&id| self.named.symbols()[id as usize].clone())
            .collect()
    }

    fn sparse_row(&self, from: &T) -> Option<(f64, &[(T, f64)])> {
        let listed = self.entry(from).map(|entry| &entry.substitutions[..]);
        Some((self.defaults.substitution(), listed.unwrap_or_default()))
    }

    /// Caps each substitution at a deletion plus an insertion, and counts one symbol that the
    /// table does not name. The error gives a triple that breaks the inequality.
    fn check_triangle(&self, run: Run<'_>) -> Result<(), Error> {
        if let Some(known) = self.triangle.get() {
            return known.clone();
        }
        match self.graph().check_triangle(&|id| self.describe(id), run) {
            cancelled @ Err(Error::Cancelled(_)) => cancelled,
            verdict => self.triangle.get_or_init(|| verdict).clone(),
        }
    }

    fn check_symmetry(&self) -> Result<(), Error> {
        let check = || self.graph().check_symmetry(&|id| self.describe(id));
        self.symmetry.get_or_init(check).clone()
    }
}
