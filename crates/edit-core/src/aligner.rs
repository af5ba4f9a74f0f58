//! Distances and scripts under chosen costs.

use std::iter::repeat_with;
use std::marker::PhantomData;

use ndarray::Array2;

use crate::kind::{Discrete, Kind, Opaque};
use crate::limits::{MATRIX_CELLS, make_room, size, zeros};
use crate::prepared::{PIECE, STRING_NS, check_size, is_thin};
use crate::{
    AllScripts, Cell, CostModel, Error, Prepared, Run, Script, Sequence, Symbol, Unit, table,
};

/// Measures and aligns strings under one cost model. Every result is exact.
///
/// ```
/// use edit_core::{Aligner, Uniform};
///
/// let costs = Uniform::new(5.0, 5.0, 2.0)?;
/// let aligner = Aligner::new(&costs);
/// assert_eq!(aligner.distance("tops", "stop")?, 8.0);
/// assert_eq!(aligner.distance_within("tops", "stop", 7.0)?, None);
/// assert_eq!(aligner.script("tops", "stop")?.edits.len(), 4);
/// assert_eq!(aligner.pairwise(&["tops", "stop", "top"])?[[0, 2]], 5.0);
/// # Ok::<(), edit_core::Error>(())
/// ```
pub struct Aligner<'a, T, K = Discrete> {
    costs: &'a dyn CostModel<T>,
    run: Run<'a>,
    kind: PhantomData<K>,
}

impl<T, K> Clone for Aligner<'_, T, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, K> Copy for Aligner<'_, T, K> {}

impl<T: Symbol> Default for Aligner<'_, T> {
    /// Unit costs.
    fn default() -> Self {
        Self::new(&Unit)
    }
}

impl<'a, T: Symbol> Aligner<'a, T> {
    /// For symbols that are `Eq + Hash`, such as characters, bytes and tokens.
    #[inline]
    pub fn new(costs: &'a dyn CostModel<T>) -> Self {
        Self::of(costs)
    }
}

impl<'a, T: Clone + PartialEq + Send + Sync> Aligner<'a, T, Opaque> {
    /// For symbols that only `costs` understands, such as vectors.
    pub fn modelled(costs: &'a dyn CostModel<T>) -> Self {
        Self::of(costs)
    }
}

impl<'a, T: Clone + PartialEq + Send + Sync, K: Kind<T>> Aligner<'a, T, K> {
    #[inline]
    fn of(costs: &'a dyn CostModel<T>) -> Self {
        Self {
            costs,
            run: Run::new(),
            kind: PhantomData,
        }
    }

    /// Sets threads, the instruction set, progress and cancelling. Calls on many strings report
    /// progress in pairs.
    #[must_use]
    #[inline]
    pub fn run(self, run: Run<'a>) -> Self {
        Self { run, ..self }
    }

    /// The cost of the cheapest alignment of `a` with `b`.
    #[inline]
    pub fn distance<A, B>(&self, a: &A, b: &B) -> Result<f64, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized,
    {
        K::distance(self.costs, a, b, f64::INFINITY, self.run)?.ok_or(Error::Overflow)
    }

    /// The distance, or `None` if it is more than `cutoff`.
    #[inline]
    pub fn distance_within<A, B>(&self, a: &A, b: &B, cutoff: f64) -> Result<Option<f64>, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized,
    {
        K::distance(self.costs, a, b, checked_cutoff(cutoff)?, self.run)
    }

    /// One cheapest script from `a` to `b`, found in linear memory. [`Script`] says which.
    pub fn script<A, B>(&self, a: &A, b: &B) -> Result<Script, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized,
    {
        K::script(self.costs, a, b, self.run)
    }

    /// Every cheapest script from `a` to `b`, lazily. This keeps a byte for each pair of positions.
    ///
    /// ```
    /// let scripts = edit_core::Aligner::default().all_scripts("ad", "abc")?;
    /// assert_eq!(scripts.count(), 2);
    /// # Ok::<(), edit_core::Error>(())
    /// ```
    pub fn all_scripts<A, B>(&self, a: &A, b: &B) -> Result<AllScripts, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized,
    {
        make_room(size(a) + size(b), table::SYMBOL_BYTES, "symbols")?;
        AllScripts::new(&a.symbols(), &b.symbols(), self.costs, self.run)
    }

    /// Wagner and Fischer's table: cell `[i, j]` is the distance from the first `i` symbols of
    /// `a` to the first `j` of `b`.
    pub fn matrix<A, B>(&self, a: &A, b: &B) -> Result<Array2<f64>, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized,
    {
        make_room(size(a) + size(b), table::SYMBOL_BYTES, "symbols")?;
        table::matrix(&a.symbols(), &b.symbols(), self.costs, self.run)
    }

    /// Prepares `targets` for measuring the distance to each from many sources.
    pub fn prepare<S: Sequence<Symbol = T>>(
        &self,
        targets: &[S],
    ) -> Result<Prepared<'a, T, K>, Error> {
        Prepared::new(self.costs, targets, self.run)
    }

    /// The distance from each of `strings` (rows) to each (columns).
    pub fn pairwise<S: Sequence<Symbol = T>>(&self, strings: &[S]) -> Result<Array2<f64>, Error> {
        self.pairwise_as(strings)
    }

    pub(crate) fn pairwise_as<S: Sequence<Symbol = T>, D: Cell>(
        &self,
        strings: &[S],
    ) -> Result<Array2<D>, Error> {
        let mut cells = zeros(strings.len(), strings.len(), MATRIX_CELLS)?;
        self.pairwise_into(strings, f64::INFINITY, &mut cells)?;
        Ok(table::shaped(strings.len(), strings.len(), cells))
    }

    /// As [`pairwise`](Self::pairwise), row after row into the caller's memory. Distances of more
    /// than `cutoff` are reported as infinity.
    pub fn pairwise_into<S: Sequence<Symbol = T>, D: Cell>(
        &self,
        strings: &[S],
        cutoff: f64,
        out: &mut [D],
    ) -> Result<(), Error> {
        check_size(strings.len(), strings.len(), out.len())?;
        let cutoff = checked_cutoff(cutoff)?;
        if K::unpacked(self.costs, (strings, strings), cutoff, out, self.run)? {
            return Ok(());
        }
        self.prepare(strings)?.cutoff(cutoff)?.pairwise_into(out)
    }

    /// The distance from each of `sources` (rows) to each of `targets` (columns).
    pub fn distances<A, B>(&self, sources: &[A], targets: &[B]) -> Result<Array2<f64>, Error>
    where
        A: Sequence<Symbol = T>,
        B: Sequence<Symbol = T>,
    {
        let mut cells = zeros(sources.len(), targets.len(), MATRIX_CELLS)?;
        self.distances_into(sources, targets, f64::INFINITY, &mut cells)?;
        Ok(table::shaped(sources.len(), targets.len(), cells))
    }

    /// As [`distances`](Self::distances), row after row into the caller's memory. Distances of
    /// more than `cutoff` are reported as infinity.
    pub fn distances_into<A, B, D>(
        &self,
        sources: &[A],
        targets: &[B],
        cutoff: f64,
        out: &mut [D],
    ) -> Result<(), Error>
    where
        A: Sequence<Symbol = T>,
        B: Sequence<Symbol = T>,
        D: Cell,
    {
        check_size(sources.len(), targets.len(), out.len())?;
        let cutoff = checked_cutoff(cutoff)?;
        // A few targets would leave most lanes empty.
        let narrow = (1..=8).contains(&targets.len()) && sources.len() > 4 * targets.len();
        let Some(costs) = self.costs.uniform().filter(|_| narrow) else {
            return self.by_rows(sources, targets, cutoff, out);
        };
        let reversed = costs.reversed();
        let reversed = Aligner::<T, K>::of(&reversed).run(self.run);
        if targets.len() == 1 {
            return reversed.by_rows(targets, sources, cutoff, out);
        }
        let parts = out.chunks_mut(PIECE * targets.len());
        reversed.by_pieces(targets, sources, cutoff, parts, |rows, cells| {
            table::transpose(cells, cells.len() / targets.len(), rows, targets.len());
        })
    }

    fn by_rows<A: Sequence<Symbol = T>, B: Sequence<Symbol = T>, D: Cell>(
        &self,
        sources: &[A],
        targets: &[B],
        cutoff: f64,
        out: &mut [D],
    ) -> Result<(), Error> {
        if !is_thin(sources.len(), targets.len()) {
            return self.at_once(sources, targets, cutoff, out);
        }
        let rows = out.chunks_exact_mut(targets.len());
        let mut rows: Vec<_> = rows.map(|row| row.chunks_mut(PIECE)).collect();
        let part = move || Vec::from_iter(rows.iter_mut().filter_map(Iterator::next));
        self.by_pieces(
            sources,
            targets,
            cutoff,
            repeat_with(part),
            |rows, cells| {
                for (row, found) in rows
                    .into_iter()
                    .zip(cells.chunks(cells.len() / sources.len()))
                {
                    row.copy_from_slice(found);
                }
            },
        )
    }

    /// Measures a [`PIECE`] of the targets at a time, and has `copy` put the rows in its part of
    /// the result.
    fn by_pieces<A: Sequence<Symbol = T>, B: Sequence<Symbol = T>, D: Cell, P>(
        &self,
        sources: &[A],
        targets: &[B],
        cutoff: f64,
        parts: impl Iterator<Item = P> + Send,
        copy: impl Fn(P, &[D]) + Sync,
    ) -> Result<(), Error> {
        let (run, quiet) = (self.run, self.run(self.run.quiet()));
        run.add_work((sources.len() * targets.len()) as u64);
        run.for_work(STRING_NS * targets.len() as f64).map(
            targets.chunks(PIECE).zip(parts),
            |(piece, part)| {
                let mut cells = vec![D::default(); sources.len() * piece.len()];
                quiet.at_once(sources, piece, cutoff, &mut cells)?;
                copy(part, &cells);
                Ok::<_, Error>(run.advance(cells.len() as u64)?)
            },
        )?;
        Ok(())
    }

    fn at_once<A: Sequence<Symbol = T>, B: Sequence<Symbol = T>, D: Cell>(
        &self,
        sources: &[A],
        targets: &[B],
        cutoff: f64,
        out: &mut [D],
    ) -> Result<(), Error> {
        if K::unpacked(self.costs, (sources, targets), cutoff, out, self.run)? {
            return Ok(());
        }
        let targets = self.prepare(targets)?.cutoff(cutoff)?;
        targets.distances_into(sources, out)
    }
}

#[inline]
pub(crate) fn checked_cutoff(cutoff: f64) -> Result<f64, Error> {
    if cutoff >= 0.0 {
        Ok(cutoff)
    } else {
        Err(Error::BadCutoff(cutoff))
    }
}
