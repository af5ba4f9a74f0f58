//! Many sources against many targets.

use ndarray::Array2;

use crate::aligner::checked_cutoff;
use crate::kind::{Discrete, Kind};
use crate::limits::{MATRIX_CELLS, zeros};
use crate::table::shaped;
use crate::{Cell, CostModel, Error, Run, Sequence};

/// The strings in one piece of the long side of a thin matrix.
pub(crate) const PIECE: usize = 2048;

/// Roughly the least time that it takes to pack a string.
pub(crate) const STRING_NS: f64 = 30.0;

/// Whether packing one side is most of the work. That is done in pieces, which stay in the cache
/// and share out among threads.
pub(crate) fn is_thin(short_side: usize, long_side: usize) -> bool {
    (1..=32).contains(&short_side) && long_side > PIECE
}

/// Targets that are packed once for many sources; see [`Aligner::prepare`](crate::Aligner::prepare).
///
/// A matrix too large for memory can be made a block of rows at a time:
///
/// ```
/// use edit_core::Aligner;
///
/// let words = ["cat", "cart", "dog"];
/// let targets = Aligner::default().prepare(&words)?.cutoff(2.0)?;
/// assert_eq!(targets.distances_from("car")?, [1.0, 1.0, f64::INFINITY]);
/// for block in words.chunks(2) {
///     assert_eq!(targets.distances(block)?.dim(), (block.len(), 3));
/// }
/// # Ok::<(), edit_core::Error>(())
/// ```
pub struct Prepared<'a, T: 'a, K: Kind<T> = Discrete> {
    packed: K::Packed<'a>,
    len: usize,
    cutoff: f64,
    run: Run<'a>,
}

impl<'a, T, K: Kind<T>> Prepared<'a, T, K> {
    pub(crate) fn new<S: Sequence<Symbol = T>>(
        costs: &'a dyn CostModel<T>,
        targets: &[S],
        run: Run<'a>,
    ) -> Result<Self, Error> {
        Ok(Self {
            packed: K::pack(costs, targets, run)?,
            len: targets.len(),
            cutoff: f64::INFINITY,
            run,
        })
    }

    /// Reports distances of more than `cutoff` as infinity, which can be much faster.
    pub fn cutoff(self, cutoff: f64) -> Result<Self, Error> {
        let cutoff = checked_cutoff(cutoff)?;
        Ok(Self { cutoff, ..self })
    }

    /// The number of targets.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no targets.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The distance from `source` to each target.
    pub fn distances_from<S>(&self, source: &S) -> Result<Vec<f64>, Error>
    where
        S: Sequence<Symbol = T> + ?Sized,
    {
        let mut row = vec![0.0; self.len];
        self.distances_into(&[source], &mut row)?;
        Ok(row)
    }

    /// The distance from each of `sources` (rows) to each target (columns).
    pub fn distances<S: Sequence<Symbol = T>>(&self, sources: &[S]) -> Result<Array2<f64>, Error> {
        let mut cells = zeros(sources.len(), self.len, MATRIX_CELLS)?;
        self.distances_into(sources, &mut cells)?;
        Ok(shaped(sources.len(), self.len, cells))
    }

    /// The distance from each target (rows) to each (columns). Symmetric costs halve the work.
    pub fn pairwise(&self) -> Result<Array2<f64>, Error> {
        let mut cells = zeros(self.len, self.len, MATRIX_CELLS)?;
        self.pairwise_into(&mut cells)?;
        Ok(shaped(self.len, self.len, cells))
    }

    /// As [`distances`](Self::distances), row after row into the caller's memory.
    pub fn distances_into<S, D>(&self, sources: &[S], out: &mut [D]) -> Result<(), Error>
    where
        S: Sequence<Symbol = T>,
        D: Cell,
    {
        check_size(sources.len(), self.len, out.len())?;
        let (packed, cutoff, run) = (&self.packed, self.cutoff, self.run);
        if !is_thin(self.len, sources.len()) {
            return K::rectangle(packed, sources, cutoff, out, run);
        }
        run.add_work(out.len() as u64);
        let pieces = sources.chunks(PIECE).zip(out.chunks_mut(PIECE * self.len));
        run.for_work(STRING_NS * sources.len() as f64)
            .map(pieces, |(piece, out)| {
                K::rectangle(packed, piece, cutoff, out, run.quiet())?;
                Ok::<_, Error>(run.advance(out.len() as u64)?)
            })?;
        Ok(())
    }

    /// As [`pairwise`](Self::pairwise), row after row into the caller's memory.
    pub fn pairwise_into<D: Cell>(&self, out: &mut [D]) -> Result<(), Error> {
        check_size(self.len, self.len, out.len())?;
        K::square(&self.packed, self.cutoff, out, self.run)
    }
}

pub(crate) fn check_size(rows: usize, columns: usize, cells: usize) -> Result<(), Error> {
    if rows.checked_mul(columns) == Some(cells) {
        return Ok(());
    }
    Err(Error::OutputSize {
        cells,
        rows,
        columns,
    })
}
