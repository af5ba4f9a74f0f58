//! The lanes of a batch that one of the machine's vectors holds.
//!
//! Kernels take a batch a part at a time. Wider values would not stay in registers, and the parts
//! that hold no read are skipped.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::band::LANES;

#[derive(Clone, Copy)]
pub(super) struct Part<S: Simd> {
    pub simd: S,
    first: usize,
}

impl<S: Simd> Part<S> {
    /// The parts that hold `lanes`.
    #[inline(always)]
    pub fn all(simd: S, lanes: &Range<usize>) -> impl Iterator<Item = Self> + use<S> {
        // The remainder shows the compiler that no part is out of bounds.
        (lanes.start / S::f32s::LEN..lanes.end.div_ceil(S::f32s::LEN)).map(move |index| Self {
            simd,
            first: index * S::f32s::LEN % LANES,
        })
    }

    /// What the first and the last of its lanes hold.
    #[inline(always)]
    pub fn ends(self, lanes: &[u32; LANES]) -> (u32, u32) {
        (lanes[self.first], lanes[self.first + S::f32s::LEN - 1])
    }

    #[inline(always)]
    pub fn splat(self, value: f32) -> S::f32s {
        S::f32s::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn floats(self, lanes: &[f32; LANES]) -> S::f32s {
        self.load(lanes)
    }

    #[inline(always)]
    pub fn load<V: SimdBase<S>>(self, lanes: &[V::Element; LANES]) -> V {
        V::from_slice(self.simd, &lanes[self.first..][..V::LEN])
    }

    #[inline(always)]
    pub fn store<V: SimdBase<S>>(self, vector: V, lanes: &mut [V::Element; LANES]) {
        vector.store_slice(&mut lanes[self.first..][..V::LEN]);
    }

    /// A bit for each lane of the batch that `mask` marks.
    #[inline(always)]
    pub fn bits(self, mask: S::mask32s) -> u64 {
        mask.to_bitmask() << self.first
    }
}
