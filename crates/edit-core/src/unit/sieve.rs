//! Ruling out distant pairs without measuring them, or even decoding their text.
//!
//! An edit spoils at most one of the separate pieces of a target. So a source that lacks more than
//! k of them is more than k edits away (Wu and Manber 1992). A table of hashes tells which sources
//! may hold a piece, so a target takes O(k) steps for all of them.

use fearless_simd::{Select, Simd, SimdBase, SimdInt, SimdMask, dispatch, mask8x32, u8x32};
use seq_batch::SimdLevel;

/// The most sources in a sieve.
pub(super) const SOURCES: usize = 32;

/// The greatest cutoff.
pub(super) const MOST_EDITS: usize = u8::MAX as usize - 1;

/// The bytes that are read for a piece.
const WORD: usize = 8;

pub(super) struct Sieve {
    /// For each hash of a piece, the sources that lack it. There is one more entry, with none.
    lacking: Vec<u32>,
    hash_bits: u32,
    sources: u32,
    edits: usize,
    /// The bytes from one piece to the next.
    stride: usize,
    /// The bits of a word that are the piece.
    piece: u64,
    /// The word's bits that show a character to reach from this piece into the next, and their
    /// values if it does.
    straddle: (u64, u64),
}

impl Sieve {
    /// `None` if the sources are too short to have more than `edits` telling pieces. They are
    /// UTF-8 of so many `characters` in all, or else plain bytes.
    pub fn new(sources: &[&[u8]], characters: Option<usize>, edits: usize) -> Option<Self> {
        let total: usize = sources.iter().map(|source| source.len()).sum();
        let size =
            Some(total / sources.len()).filter(|&size| size >= WORD && edits <= MOST_EDITS)?;
        // Pieces lie far enough apart that the usual character cannot touch two.
        let gap = characters.map_or(0, |count| (total + count / 2) / count - 1);
        let stride = (size / (edits + edits / 4 + 1)).min(WORD - 1);
        let width = stride.checked_sub(gap).filter(|&width| width >= 2)?;
        let between = !(u64::MAX << (8 * (gap + 1))) << (8 * width);
        // Edits move a piece by at most this many bytes.
        let reach = Self::most_pieces(edits) * stride + char::MAX_LEN_UTF8 * edits;
        let hash_bits = (16 * reach.min(size)).ilog2().clamp(10, 13);
        let mut sieve = Self {
            lacking: vec![u32::MAX; (1 << hash_bits) + 1],
            hash_bits,
            sources: u32::MAX >> (SOURCES - sources.len()),
            edits,
            stride,
            piece: !(u64::MAX << (8 * width)),
            straddle: match characters {
                Some(_) => (between & each_byte(0xc0), between & each_byte(0x80)),
                None => (0, 1),
            },
        };
        sieve.lacking[1 << hash_bits] = 0;
        for (index, source) in sources.iter().enumerate() {
            let mut word = 0;
            for &byte in source[..source.len().min(reach)].iter().rev() {
                word = word << 8 | u64::from(byte);
                let slot = sieve.slot(word);
                sieve.lacking[slot] &= !(1 << index);
            }
        }
        Some(sieve)
    }

    #[inline(always)]
    fn most_pieces(edits: usize) -> usize {
        2 * edits + 6
    }

    #[inline(always)]
    fn slot(&self, word: u64) -> usize {
        ((word & self.piece).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.hash_bits)) as usize
    }

    /// For each target, a bit for each source that may be within the cutoff.
    pub fn sift(&self, targets: &[&[u8]], near: &mut [u32], level: SimdLevel) {
        dispatch!(level.level(), simd => for (target, near) in targets.iter().zip(near) {
            *near = self.near(simd, target);
        });
    }

    #[inline(always)]
    fn near<S: Simd>(&self, simd: S, target: &[u8]) -> u32 {
        let Some(last) = target.len().checked_sub(WORD) else {
            return self.sources;
        };
        let width = self.piece.trailing_ones() as usize / 8;
        let end = (target.len() - width + 1).min(Self::most_pieces(self.edits) * self.stride);
        let (mut lacked, one) = (u8x32::splat(simd, 0), u8x32::splat(simd, 1));
        let (mut start, mut look) = (0, (self.edits + self.edits / 8 + 2) * self.stride);
        loop {
            while start < look.min(end) {
                let from = start.min(last);
                let word = target[from..].first_chunk().copied().unwrap_or_default();
                let word = u64::from_le_bytes(word) >> (8 * (start - from));
                let straddles = word & self.straddle.0 == self.straddle.1;
                let none = self.lacking.len() - 1;
                let slot = std::hint::select_unpredictable(straddles, none, self.slot(word));
                let lacking = mask8x32::from_bitmask(simd, self.lacking[slot].into());
                lacked = lacking.select(lacked.saturating_add(one), lacked);
                start += self.stride;
            }
            let near = lacked
                .simd_le(u8x32::splat(simd, self.edits as u8))
                .to_bitmask() as u32;
            if near & self.sources == 0 || start >= end {
                return near & self.sources;
            }
            look += (self.edits / 4 + 2) * self.stride;
        }
    }
}

const fn each_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; WORD])
}
