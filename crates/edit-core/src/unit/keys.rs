//! Short strings of `u128`, which can stand for words. Comparing a symbol with every row at once
//! is quicker than numbering it.

use fearless_simd::{Simd, SimdBase, SimdMask, dispatch, u64x8};
use seq_batch::SimdLevel;

use super::myers::OneWord;

/// The count of edits, unless the strings are too long.
pub(super) fn distance(a: &[u128], b: &[u128], replace: bool, level: SimdLevel) -> Option<usize> {
    let (rows, columns) = if a.len() < b.len() { (a, b) } else { (b, a) };
    (rows.len() <= 64 && columns.len() <= 1 << 10).then(|| {
        dispatch!(level.level(), simd => match rows.len() {
            ..=16 => sweep::<_, 2>(simd, rows, columns, replace),
            17..=32 => sweep::<_, 4>(simd, rows, columns, replace),
            _ => sweep::<_, 8>(simd, rows, columns, replace),
        })
    })
}

#[inline(always)]
fn sweep<S: Simd, const VECTORS: usize>(
    simd: S,
    rows: &[u128],
    columns: &[u128],
    replace: bool,
) -> usize {
    let (mut lows, mut highs) = ([[0; 8]; VECTORS], [[0; 8]; VECTORS]);
    for ((low, high), &key) in (lows.as_flattened_mut().iter_mut())
        .zip(highs.as_flattened_mut())
        .zip(rows)
    {
        (*low, *high) = (key as u64, (key >> 64) as u64);
    }
    let mut word = OneWord::new(!u64::MAX.unbounded_shl(rows.len() as u32), replace);
    for &key in columns {
        let (low, high) = (
            u64x8::splat(simd, key as u64),
            u64x8::splat(simd, (key >> 64) as u64),
        );
        let mut matches = 0;
        for (index, (lows, highs)) in lows.iter().zip(&highs).enumerate() {
            let differences =
                (u64x8::from_slice(simd, lows) ^ low) | (u64x8::from_slice(simd, highs) ^ high);
            matches |= differences.simd_eq(u64x8::splat(simd, 0)).to_bitmask() << (8 * index);
        }
        word.advance(matches);
    }
    word.edits()
}
