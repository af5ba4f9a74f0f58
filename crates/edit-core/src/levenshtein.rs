//! Plain functions for unit costs. Where memory runs out, those for one pair panic.

use ndarray::Array2;

use crate::unit::{self, Count};
use crate::{Aligner, Error, Run, Script, Sequence, Symbol};

/// Unit costs are valid, and the default run cannot be cancelled.
const INFALLIBLE: &str = "a pair under unit costs fails only if memory runs out";

/// Levenshtein's distance: the fewest insertions, deletions and substitutions from `a` to `b`.
///
/// ```
/// assert_eq!(edit_core::distance("kitten", "sitting"), 3);
/// assert_eq!(edit_core::distance(&["to", "be"], &["not", "to", "be"]), 1);
/// ```
#[inline]
pub fn distance<A, B>(a: &A, b: &B) -> usize
where
    A: Sequence<Symbol: Symbol> + ?Sized,
    B: Sequence<Symbol = A::Symbol> + ?Sized,
{
    distance_within(a, b, usize::MAX).unwrap_or(usize::MAX)
}

/// Levenshtein's distance, or `None` if it is more than `cutoff`.
///
/// ```
/// assert_eq!(edit_core::distance_within("kitten", "sitting", 2), None);
/// ```
#[inline]
pub fn distance_within<A, B>(a: &A, b: &B, cutoff: usize) -> Option<usize>
where
    A: Sequence<Symbol: Symbol> + ?Sized,
    B: Sequence<Symbol = A::Symbol> + ?Sized,
{
    count_edits(a, b, cutoff, Run::new()).expect(INFALLIBLE)
}

/// As [`distance_within`], for a call that `run` controls. It fails where that would panic.
#[inline]
pub fn count_edits<A, B>(a: &A, b: &B, cutoff: usize, run: Run<'_>) -> Result<Option<usize>, Error>
where
    A: Sequence<Symbol: Symbol> + ?Sized,
    B: Sequence<Symbol = A::Symbol> + ?Sized,
{
    let count = Count {
        replace: true,
        cutoff,
    };
    unit::on_sequences(count, a, b, run)
}

/// One shortest script from `a` to `b`. [`Script`] says which.
///
/// ```
/// let script = edit_core::script("ring", "brink");
/// assert_eq!(script.edits.len(), 2);
/// assert_eq!(script.apply("ring", "brink")?, "brink");
/// # Ok::<(), edit_core::Error>(())
/// ```
pub fn script<A, B>(a: &A, b: &B) -> Script
where
    A: Sequence<Symbol: Symbol> + ?Sized,
    B: Sequence<Symbol = A::Symbol> + ?Sized,
{
    Aligner::default().script(a, b).expect(INFALLIBLE)
}

/// Levenshtein's distance between all of `strings`, on every core.
///
/// ```
/// let distances = edit_core::pairwise(&["cat", "cart", "dog"])?;
/// assert_eq!(distances.row(0).to_vec(), [0, 1, 3]);
/// # Ok::<(), edit_core::Error>(())
/// ```
pub fn pairwise<S: Sequence<Symbol: Symbol>>(strings: &[S]) -> Result<Array2<u32>, Error> {
    Aligner::default().pairwise_as(strings)
}
