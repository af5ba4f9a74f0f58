//! The two kinds of symbol, and the route that each takes to the kernels.

use std::borrow::Cow;

use seq_batch::Alphabet;

use crate::batch::Batch;
use crate::grid::within;
use crate::limits::{make_room, make_room_for, size};
use crate::unit::{self, Edits, Letter, Priced, Tariff, Task, strip_ends, unpacked};
use crate::weighted::{antidiagonals, small};
use crate::{
    Aligner, Cell, CostModel, Error, Modelled, Numbered, Run, Script, Sequence, Space, Symbol,
    Uniform, table,
};

/// Marks an [`Aligner`](crate::Aligner) whose symbols are `Eq + Hash`, and so can be numbered.
#[derive(Clone, Copy, Debug)]
pub struct Discrete;

/// Marks an [`Aligner`](crate::Aligner) whose symbols only the cost model understands.
#[derive(Clone, Copy, Debug)]
pub struct Opaque;

/// [`Discrete`] or [`Opaque`]. The trait is not exported, so there are no others.
pub trait Kind<T>: Sync {
    type Packed<'a>: Send + Sync
    where
        T: 'a;

    fn distance<A, B>(
        costs: &dyn CostModel<T>,
        a: &A,
        b: &B,
        cutoff: f64,
        run: Run<'_>,
    ) -> Result<Option<f64>, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized;

    fn script<A, B>(costs: &dyn CostModel<T>, a: &A, b: &B, run: Run<'_>) -> Result<Script, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized;

    /// Fills a matrix without packing either side, if that is quicker. Returns whether it did.
    fn unpacked<A: Sequence<Symbol = T>, B: Sequence<Symbol = T>, D: Cell>(
        _costs: &dyn CostModel<T>,
        _sides: (&[A], &[B]),
        _cutoff: f64,
        _out: &mut [D],
        _run: Run<'_>,
    ) -> Result<bool, Error> {
        Ok(false)
    }

    fn pack<'a, S: Sequence<Symbol = T>>(
        costs: &'a dyn CostModel<T>,
        targets: &[S],
        run: Run<'_>,
    ) -> Result<Self::Packed<'a>, Error>;

    fn rectangle<S: Sequence<Symbol = T>, D: Cell>(
        packed: &Self::Packed<'_>,
        sources: &[S],
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<(), Error>;

    fn square<D: Cell>(
        packed: &Self::Packed<'_>,
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<(), Error>;
}

/// Targets of discrete symbols.
pub struct NumberedTargets<'a, T> {
    costs: &'a dyn CostModel<T>,
    alphabet: Alphabet<T>,
    space: Numbered<'a>,
    batch: Batch<'a, u32>,
}

impl<T: Symbol> Kind<T> for Discrete {
    type Packed<'a>
        = NumberedTargets<'a, T>
    where
        T: 'a;

    #[inline]
    fn distance<A, B>(
        costs: &dyn CostModel<T>,
        a: &A,
        b: &B,
        cutoff: f64,
        run: Run<'_>,
    ) -> Result<Option<f64>, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized,
    {
        let uniform = costs.uniform();
        if let Some(tariff) = uniform.and_then(Tariff::of) {
            return unit::on_sequences(Priced(tariff, cutoff), a, b, run);
        }
        match uniform {
            Some(costs) => unit::on_sequences(ThreeCosts(costs, cutoff), a, b, run),
            None => weighted(costs, a, b, cutoff, run),
        }
    }

    fn script<A, B>(costs: &dyn CostModel<T>, a: &A, b: &B, run: Run<'_>) -> Result<Script, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized,
    {
        if let Some(tariff) = costs.uniform().and_then(Tariff::of)
            && tariff.replaces()
        {
            return Script::of_equal_edits(unit::on_sequences(Edits, a, b, run)?, tariff.step);
        }
        on_numbered(costs, a, b, |space, a, b| space.script(a, b, run))
    }

    fn unpacked<A: Sequence<Symbol = T>, B: Sequence<Symbol = T>, D: Cell>(
        costs: &dyn CostModel<T>,
        (sources, targets): (&[A], &[B]),
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<bool, Error> {
        let Some((uniform, tariff)) = costs
            .uniform()
            .and_then(|own| Some((own, Tariff::of(own)?)))
        else {
            return Ok(false);
        };
        if unpacked::rectangle(tariff, sources, targets, cutoff, out, run)? {
            return Ok(true);
        }
        let is_wide = (1..=targets.len() / 2).contains(&sources.len());
        if !(is_wide && unpacked::are_costly_to_pack(targets)) {
            return Ok(false);
        }
        by_columns(uniform, sources, targets, cutoff, out, run).map(|()| true)
    }

    fn pack<'a, S: Sequence<Symbol = T>>(
        costs: &'a dyn CostModel<T>,
        targets: &[S],
        run: Run<'_>,
    ) -> Result<Self::Packed<'a>, Error> {
        make_room_for(targets)?;
        let mut alphabet = Alphabet::default();
        let corpus = alphabet.encode_all(targets);
        let space = Numbered::holding(Cow::Owned(alphabet.symbols().to_vec()), costs)?;
        let batch = space.batch(&corpus.slices(), run)?;
        Ok(NumberedTargets {
            costs,
            alphabet,
            space,
            batch,
        })
    }

    fn rectangle<S: Sequence<Symbol = T>, D: Cell>(
        packed: &Self::Packed<'_>,
        sources: &[S],
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let NumberedTargets {
            costs,
            alphabet,
            space,
            batch,
        } = packed;
        make_room_for(sources)?;
        let (mut own, mut unseen) = (Alphabet::default(), Alphabet::default());
        let mut corpus = own.encode_all(sources);
        // Where edits are only counted, all symbols that no target has can share one id.
        let mut new_id = |symbol| {
            if space.counts_edits() {
                0
            } else {
                unseen.intern(symbol)
            }
        };
        let id = |symbol| {
            alphabet
                .id(symbol)
                .unwrap_or_else(|| alphabet.len() as u32 + new_id(symbol))
        };
        corpus.renumber(&own.symbols().iter().map(id).collect::<Vec<_>>());
        if unseen.is_empty() {
            return batch.rectangle(&corpus.slices(), cutoff, out, run);
        }
        // The costs of new symbols may need wider lanes.
        let symbols = [alphabet.symbols(), unseen.symbols()].concat();
        let batch = Numbered::new(&symbols, *costs)?.batch(&batch.targets.as_given(), run)?;
        batch.rectangle(&corpus.slices(), cutoff, out, run)
    }

    fn square<D: Cell>(
        packed: &Self::Packed<'_>,
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<(), Error> {
        packed
            .batch
            .square(packed.space.check_symmetry().is_ok(), cutoff, out, run)
    }
}

/// The distance under uniform costs that no tariff covers, if it is at most a cutoff.
struct ThreeCosts(Uniform, f64);

impl Task for ThreeCosts {
    type Output = Option<f64>;

    fn most_edits(&self) -> Option<usize> {
        let Self(costs, cutoff) = *self;
        let cheapest = (costs.insertion().min(costs.deletion())).min(costs.substitution());
        Some(match cheapest > 0.0 {
            true => (cutoff / cheapest + 1.0) as usize,
            false => usize::MAX,
        })
    }

    fn on<L: Letter>(self, a: &[L], b: &[L], _: usize, run: Run<'_>) -> Result<Option<f64>, Error> {
        let (Self(costs, cutoff), (a, b)) = (self, strip_ends(a, b));
        if a.len().min(b.len()) > 16
            && a.len().max(b.len()) <= antidiagonals::LONGEST
            && let Some(distance) = antidiagonals::distance(&L::widen(a), &L::widen(b), costs, run)
        {
            return within(distance, cutoff);
        }
        weighted(&costs, a, b, cutoff, run)
    }
}

#[inline]
fn weighted<T: Symbol, A, B>(
    costs: &dyn CostModel<T>,
    a: &A,
    b: &B,
    cutoff: f64,
    run: Run<'_>,
) -> Result<Option<f64>, Error>
where
    A: Sequence<Symbol = T> + ?Sized,
    B: Sequence<Symbol = T> + ?Sized,
{
    if size(a).max(size(b)) <= small::LONGEST_SOURCE {
        let (a, b) = (a.symbols(), b.symbols());
        if let Some(distance) = small::distance(&a, &b, costs) {
            return within(distance, cutoff);
        } else if small::needs_floats(&a, &b, costs) {
            return within(table::distance(&a, &b, costs, run)?, cutoff);
        }
    }
    on_numbered(costs, a, b, |space, a, b| {
        space.distance_within(a, b, cutoff, run)
    })
}

fn on_numbered<T: Symbol, A, B, R>(
    costs: &dyn CostModel<T>,
    a: &A,
    b: &B,
    task: impl FnOnce(&Numbered<'_>, &[u32], &[u32]) -> Result<R, Error>,
) -> Result<R, Error>
where
    A: Sequence<Symbol = T> + ?Sized,
    B: Sequence<Symbol = T> + ?Sized,
{
    make_room(size(a) + size(b), 8, "symbols")?;
    let mut alphabet = Alphabet::default();
    let (a, b) = (alphabet.encode(a), alphabet.encode(b));
    task(&Numbered::new(alphabet.symbols(), costs)?, &a, &b)
}

impl<T: Clone + PartialEq + Send + Sync> Kind<T> for Opaque {
    type Packed<'a>
        = (&'a dyn CostModel<T>, Batch<'a, T>)
    where
        T: 'a;

    fn distance<A, B>(
        costs: &dyn CostModel<T>,
        a: &A,
        b: &B,
        cutoff: f64,
        run: Run<'_>,
    ) -> Result<Option<f64>, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized,
    {
        Modelled::new(costs).distance_within(&a.symbols(), &b.symbols(), cutoff, run)
    }

    fn script<A, B>(costs: &dyn CostModel<T>, a: &A, b: &B, run: Run<'_>) -> Result<Script, Error>
    where
        A: Sequence<Symbol = T> + ?Sized,
        B: Sequence<Symbol = T> + ?Sized,
    {
        Modelled::new(costs).script(&a.symbols(), &b.symbols(), run)
    }

    fn pack<'a, S: Sequence<Symbol = T>>(
        costs: &'a dyn CostModel<T>,
        targets: &[S],
        run: Run<'_>,
    ) -> Result<Self::Packed<'a>, Error> {
        Ok((
            costs,
            on_slices(targets, |targets| Modelled::new(costs).batch(targets, run))?,
        ))
    }

    fn rectangle<S: Sequence<Symbol = T>, D: Cell>(
        (_, batch): &Self::Packed<'_>,
        sources: &[S],
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<(), Error> {
        on_slices(sources, |sources| {
            batch.rectangle(sources, cutoff, out, run)
        })
    }

    fn square<D: Cell>(
        (costs, batch): &Self::Packed<'_>,
        cutoff: f64,
        out: &mut [D],
        run: Run<'_>,
    ) -> Result<(), Error> {
        batch.square(costs.check_symmetry().is_ok(), cutoff, out, run)
    }
}

fn on_slices<S: Sequence, R>(strings: &[S], task: impl FnOnce(&[&[S::Symbol]]) -> R) -> R {
    let symbols: Vec<_> = strings.iter().map(Sequence::symbols).collect();
    task(&symbols.iter().map(AsRef::as_ref).collect::<Vec<_>>())
}

/// Packs the sources in place of the targets, and measures the other way round.
fn by_columns<A, B, D>(
    costs: Uniform,
    sources: &[A],
    targets: &[B],
    cutoff: f64,
    out: &mut [D],
    run: Run<'_>,
) -> Result<(), Error>
where
    A: Sequence<Symbol: Symbol>,
    B: Sequence<Symbol = A::Symbol>,
    D: Cell,
{
    const CELLS: usize = 1 << 18;
    let reversed = costs.reversed();
    let packed = Aligner::new(&reversed).run(run).prepare(sources)?;
    let packed = packed.cutoff(cutoff)?;
    let (width, mut cells) = (CELLS.div_ceil(sources.len()), Vec::new());
    for (first, piece) in (0..).step_by(width).zip(targets.chunks(width)) {
        cells.resize(piece.len() * sources.len(), D::default());
        packed.distances_into(piece, &mut cells)?;
        table::transpose(&cells, sources.len(), &mut out[first..], targets.len());
    }
    Ok(())
}
