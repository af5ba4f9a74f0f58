//! The two forms in which the unit-cost kernels read symbols.

use std::borrow::Cow;

use crate::Symbol;

/// A long run of matches is compared this many letters at a time.
const BLOCK: usize = 256;

/// A byte or a symbol id.
pub(crate) trait Letter: Copy + Symbol + Into<u32> {
    /// How many letters [`matching`](Self::matching) compares at once.
    const CHUNK: usize;

    /// How many of the first [`CHUNK`](Self::CHUNK) letters match before one differs, if both
    /// strings have that many.
    fn matching(a: &[Self], b: &[Self]) -> Option<usize>;

    fn widen(letters: &[Self]) -> Cow<'_, [u32]>;
}

impl Letter for u8 {
    const CHUNK: usize = 8;

    #[inline(always)]
    fn matching(a: &[u8], b: &[u8]) -> Option<usize> {
        let differences =
            u64::from_le_bytes(*a.first_chunk()?) ^ u64::from_le_bytes(*b.first_chunk()?);
        Some(differences.trailing_zeros() as usize / 8)
    }

    fn widen(letters: &[u8]) -> Cow<'_, [u32]> {
        letters.iter().copied().map(u32::from).collect()
    }
}

impl Letter for u32 {
    const CHUNK: usize = 4;

    #[inline(always)]
    fn matching(a: &[u32], b: &[u32]) -> Option<usize> {
        let pack = |ids: &[u32; 4]| ids.iter().rfold(0, |word, &id| word << 32 | u128::from(id));
        let differences = pack(a.first_chunk()?) ^ pack(b.first_chunk()?);
        Some(differences.trailing_zeros() as usize / 32)
    }

    fn widen(letters: &[u32]) -> Cow<'_, [u32]> {
        Cow::Borrowed(letters)
    }
}

#[inline(always)]
pub(super) fn common_prefix<L: Letter>(a: &[L], b: &[L]) -> usize {
    let mut length = 0;
    while let Some(more) = L::matching(&a[length..], &b[length..]) {
        if more < L::CHUNK {
            return length + more;
        }
        length += L::CHUNK;
        if length == 64 {
            length +=
                BLOCK * equal_blocks(a[64..].chunks_exact(BLOCK), b[64..].chunks_exact(BLOCK));
        }
    }
    let rest = a[length..].iter().zip(&b[length..]);
    length + rest.take_while(|(x, y)| x == y).count()
}

/// Both strings without their common suffix.
#[inline(always)]
pub(super) fn strip_suffix<'a, L: Letter>(mut a: &'a [L], mut b: &'a [L]) -> (&'a [L], &'a [L]) {
    let whole = a.len();
    while let (Some((a_rest, x)), Some((b_rest, y))) =
        (a.split_last_chunk::<8>(), b.split_last_chunk::<8>())
        && x == y
    {
        (a, b) = (a_rest, b_rest);
        if a.len() + 64 == whole {
            let more = BLOCK * equal_blocks(a.rchunks_exact(BLOCK), b.rchunks_exact(BLOCK));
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

#[inline(never)]
fn equal_blocks<'a, L: Letter + 'a, I: Iterator<Item = &'a [L]>>(a: I, b: I) -> usize {
    a.zip(b).take_while(|(x, y)| x == y).count()
}
