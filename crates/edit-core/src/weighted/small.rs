//! Pairs so short that numbering their symbols would cost more than the table.

use std::hint::select_unpredictable;

use crate::CostModel;
use crate::grid::{Step, count_finest, finest_cost};

/// The longest target.
const LONGEST: usize = 48;

/// The longest source, against a very short target.
pub(crate) const LONGEST_SOURCE: usize = 1 << 18;

/// A longer list of exceptions is slower to search than the model is to ask.
const SEARCHED: usize = 8;

/// The distance, exactly as the lanes would give it, unless they are the quicker way or a cost is
/// not a plain fraction.
pub(crate) fn distance<T: PartialEq>(a: &[T], b: &[T], costs: &dyn CostModel<T>) -> Option<f64> {
    // Against a few columns the lanes are mostly empty, however long the source is.
    let longest_source = if b.len() <= 12 {
        LONGEST_SOURCE
    } else {
        LONGEST
    };
    if b.len() > LONGEST || a.len() > longest_source {
        return None;
    }
    let row = &mut [0; LONGEST][..b.len()];
    if let Some(costs) = costs.uniform() {
        let insert = count_finest(costs.insertion())?;
        let delete = count_finest(costs.deletion())?;
        let substitute = count_finest(costs.substitution())?;
        let mut table = Table::new(row, |_| insert);
        for from in a {
            let substitute = |j| select_unpredictable(b[j] == *from, 0, substitute);
            table.descend(delete, substitute);
        }
        return finest_cost(table.last);
    }
    let [insertions, substitutions] = &mut [[0; LONGEST]; 2];
    for (insertion, to) in insertions.iter_mut().zip(b) {
        *insertion = count_finest(costs.insert(to))?;
    }
    let mut table = Table::new(row, |j| insertions[j]);
    for from in a {
        fill(from, b, costs, substitutions)?;
        table.descend(count_finest(costs.delete(from))?, |j| substitutions[j]);
    }
    finest_cost(table.last)
}

/// Whether a tiny pair has a substitution worth making whose cost is no plain fraction, so that
/// the lanes would add in `f64` too.
pub(crate) fn needs_floats<T>(a: &[T], b: &[T], costs: &dyn CostModel<T>) -> bool {
    let is_odd = |from, to| {
        let cost = costs.substitute(from, to);
        cost < costs.delete(from) + costs.insert(to) && Step::dividing([cost].into_iter()).is_none()
    };
    a.len().max(b.len()) <= 24 && a.iter().any(|from| b.iter().any(|to| is_odd(from, to)))
}

/// The latest row of Wagner and Fischer's table.
struct Table<'a, I> {
    first: u64,
    /// The cells after the first.
    row: &'a mut [u64],
    last: u64,
    /// The cost of inserting each column's symbol.
    insert: I,
}

impl<'a, I: Fn(usize) -> u64> Table<'a, I> {
    #[inline(always)]
    fn new(row: &'a mut [u64], insert: I) -> Self {
        let mut last = 0;
        for (j, cell) in row.iter_mut().enumerate() {
            last += insert(j);
            *cell = last;
        }
        Self {
            first: 0,
            row,
            last,
            insert,
        }
    }

    #[inline(always)]
    fn descend(&mut self, delete: u64, substitute: impl Fn(usize) -> u64) {
        let mut diagonal = self.first;
        self.first += delete;
        self.last = self.first;
        for (j, above) in self.row.iter_mut().enumerate() {
            let cell = (diagonal + substitute(j)).min(*above + delete);
            self.last = cell.min(self.last + (self.insert)(j));
            diagonal = std::mem::replace(above, self.last);
        }
    }
}

fn fill<T: PartialEq>(
    from: &T,
    targets: &[T],
    costs: &dyn CostModel<T>,
    row: &mut [u64],
) -> Option<()> {
    let sparse = costs.sparse_row(from).filter(|row| row.1.len() <= SEARCHED);
    if let Some((usual, _)) = sparse {
        let usual = count_finest(usual)?;
        for (cost, to) in row.iter_mut().zip(targets) {
            *cost = if to == from { 0 } else { usual };
        }
    }
    for (cost, to) in row.iter_mut().zip(targets) {
        if sparse.is_none_or(|row| row.1.iter().any(|listed| listed.0 == *to)) {
            *cost = count_finest(costs.substitute(from, to))?;
        }
    }
    Some(())
}
