//! The two forms in which the unit-cost kernels read symbols.

use std::borrow::Cow;
use std::slice::Iter;

use super::Count;
use super::corridor::{self, Found, Pair};
use crate::{Run, Symbol};

/// A run of matches is compared this many letters at a time, and a long one in blocks.
const STRIDE: usize = 32;
const BLOCKS: [usize; 2] = [4096, 256];

/// A byte or a symbol id.
pub(crate) trait Letter: Copy + Symbol + Into<u32> {
    /// How many letters [`matching`](Self::matching) compares at once.
    const CHUNK: usize;

    /// How many of the first [`CHUNK`](Self::CHUNK) letters match before one differs, if both
    /// strings have that many.
    fn matching(a: &[Self], b: &[Self]) -> Option<usize>;

    /// As [`matching`](Self::matching), from the ends backwards.
    fn matching_last(a: &[Self], b: &[Self]) -> Option<usize>;

    fn widen(letters: &[Self]) -> Cow<'_, [u32]>;

    /// The [`corridor`]'s kernel for these letters.
    fn in_corridor(count: &Count, pair: Pair<Iter<'_, Self>>, run: Run<'_>) -> Found;
}

impl Letter for u8 {
    const CHUNK: usize = 8;

    #[inline(always)]
    fn matching(a: &[u8], b: &[u8]) -> Option<usize> {
        let differences =
            u64::from_le_bytes(*a.first_chunk()?) ^ u64::from_le_bytes(*b.first_chunk()?);
        Some(differences.trailing_zeros() as usize / 8)
    }

    #[inline(always)]
    fn matching_last(a: &[u8], b: &[u8]) -> Option<usize> {
        let differences =
            u64::from_le_bytes(*a.last_chunk()?) ^ u64::from_le_bytes(*b.last_chunk()?);
        Some(differences.leading_zeros() as usize / 8)
    }

    fn widen(letters: &[u8]) -> Cow<'_, [u32]> {
        letters.iter().copied().map(u32::from).collect()
    }

    #[inline]
    fn in_corridor(count: &Count, pair: Pair<Iter<'_, u8>>, run: Run<'_>) -> Found {
        corridor::of_bytes(count, pair, run)
    }
}

impl Letter for u32 {
    const CHUNK: usize = 4;

    #[inline(always)]
    fn matching(a: &[u32], b: &[u32]) -> Option<usize> {
        let differences = pack(a.first_chunk()?) ^ pack(b.first_chunk()?);
        Some(differences.trailing_zeros() as usize / 32)
    }

    #[inline(always)]
    fn matching_last(a: &[u32], b: &[u32]) -> Option<usize> {
        let differences = pack(a.last_chunk()?) ^ pack(b.last_chunk()?);
        Some(differences.leading_zeros() as usize / 32)
    }

    fn widen(letters: &[u32]) -> Cow<'_, [u32]> {
        Cow::Borrowed(letters)
    }

    #[inline]
    fn in_corridor(count: &Count, pair: Pair<Iter<'_, u32>>, run: Run<'_>) -> Found {
        corridor::of_ids(count, pair, run)
    }
}

#[inline(always)]
fn pack(ids: &[u32; 4]) -> u128 {
    ids.iter().rfold(0, |word, &id| word << 32 | u128::from(id))
}

#[inline(always)]
pub(super) fn common_prefix<L: Letter>(a: &[L], b: &[L]) -> usize {
    let mut length = 0;
    while let Some(more) = L::matching(&a[length..], &b[length..]) {
        if more < L::CHUNK {
            return length + more;
        }
        length += L::CHUNK;
        if length == 16 {
            length += equal_start(&a[16..], &b[16..]);
        }
    }
    let rest = a[length..].iter().zip(&b[length..]);
    length + rest.take_while(|(x, y)| x == y).count()
}

/// Both strings without their common suffix.
#[inline(always)]
pub(super) fn strip_suffix<'a, L: Letter>(mut a: &'a [L], mut b: &'a [L]) -> (&'a [L], &'a [L]) {
    let whole = a.len();
    while let Some(more) = L::matching_last(a, b) {
        (a, b) = (&a[..a.len() - more], &b[..b.len() - more]);
        if more < L::CHUNK {
            return (a, b);
        } else if a.len() + 16 == whole {
            let more = equal_end(a, b);
            (a, b) = (&a[..a.len() - more], &b[..b.len() - more]);
        }
    }
    while let ([a_rest @ .., x], [b_rest @ .., y]) = (a, b)
        && x == y
    {
        (a, b) = (a_rest, b_rest);
    }
    (a, b)
}

/// Both strings without their common prefix and suffix, which uniform costs always keep.
#[inline(always)]
pub(crate) fn strip_ends<'a, L: Letter>(a: &'a [L], b: &'a [L]) -> (&'a [L], &'a [L]) {
    let prefix = common_prefix(a, b);
    strip_suffix(&a[prefix..], &b[prefix..])
}

/// The common prefix, less up to a [`STRIDE`].
#[inline(never)]
fn equal_start<L: Letter>(a: &[L], b: &[L]) -> usize {
    let blocks = BLOCKS.into_iter().fold(0, |done, size| {
        done + size * count_equal(a[done..].chunks_exact(size), b[done..].chunks_exact(size))
    });
    let [a, b] = [a, b].map(|string| string[blocks..].as_chunks::<STRIDE>().0.iter());
    blocks + STRIDE * count_equal(a, b)
}

/// The common suffix, less up to a [`STRIDE`].
#[inline(never)]
fn equal_end<L: Letter>(a: &[L], b: &[L]) -> usize {
    let blocks = BLOCKS.into_iter().fold(0, |done, size| {
        let (a, b) = (&a[..a.len() - done], &b[..b.len() - done]);
        done + size * count_equal(a.rchunks_exact(size), b.rchunks_exact(size))
    });
    let [a, b] = [a, b].map(|string| {
        string[..string.len() - blocks]
            .as_rchunks::<STRIDE>()
            .1
            .iter()
    });
    blocks + STRIDE * count_equal(a.rev(), b.rev())
}

#[inline(always)]
fn count_equal<I: Iterator<Item: PartialEq>>(a: I, b: I) -> usize {
    a.zip(b).take_while(|(x, y)| x == y).count()
}
