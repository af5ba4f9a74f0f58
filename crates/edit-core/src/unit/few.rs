//! A few short sources against many targets, which are read in place.
//!
//! Numbering, sorting and packing a target costs more than measuring it once or twice. So up to
//! four sources lie side by side in the rows of one word, and each target takes the next lane as
//! it comes, with its symbols' masks as columns. A lane stands still once its target has ended.

use std::ops::Range;

use fearless_simd::{Bytes, Select, Simd, SimdBase, dispatch};
use rustc_hash::{FxHashMap, FxHashSet};

use super::myers::{Deltas, Horizontal, step};
use super::short::{LONGEST, Table, WIDE};
use super::spelling::{TRIED_EDITS, bytes};
use super::sweep::{Bits, rise};
use super::{BYTES, Priced, Tariff, on_sequences};
use crate::grid::within;
use crate::limits::size;
use crate::{Cell, Error, Run, Sequence, Symbol};

const LANES: usize = 16;

/// The greatest size of a target. One long target keeps all lanes waiting.
const COLUMNS: usize = 1024;

/// Reading this many targets, over all passes, takes as long as preparing to pack any.
const FEW_READS: usize = 200;

/// Past this many edits, a cutoff ends no pair early enough to beat packing.
const MOST_EDITS_BY_PAIRS: usize = 32;

/// Writes the distance from each source to each target, unless packing them is the quicker way.
/// Returns whether it did.
pub(crate) fn rectangle<A, B, D>(
    tariff: Tariff,
    sources: &[A],
    targets: &[B],
    cutoff: f64,
    out: &mut [D],
    run: Run<'_>,
) -> Result<bool, Error>
where
    A: Sequence<Symbol: Symbol>,
    B: Sequence<Symbol = A::Symbol>,
    D: Cell,
{
    let edits = tariff.edits_within(cutoff);
    let is_large = sources.len() > 8 && out.len() > 4 * FEW_READS;
    if out.is_empty() || (is_large && (edits > MOST_EDITS_BY_PAIRS || sources.len() > 64)) {
        return Ok(false);
    }
    let longest_source = sources.iter().map(A::length).max().unwrap_or(0);
    let longest_target = targets.iter().map(size).max().unwrap_or(0);
    let lane_bits = longest_source.next_power_of_two().max(16);
    let passes = (sources.len() * lane_bits).div_ceil(64);
    if !is_large
        && lane_bits <= 64
        && longest_target <= COLUMNS
        && (passes <= 2 || passes * targets.len() <= FEW_READS)
    {
        let mut pass = Pass {
            tariff,
            cutoff,
            lane_bits,
            lengths: Vec::with_capacity(64 / lane_bits),
            columns: vec![[0; LANES]; longest_target],
            run,
        };
        let rows = out.chunks_mut(64 / lane_bits * targets.len());
        for (sources, out) in sources.chunks(64 / lane_bits).zip(rows) {
            pass.measure(sources, targets, out)?;
        }
    } else if cutoff_beats_packing(sources.len(), longest_source, edits)
        || (out.len() <= 16 && longest_source.max(longest_target) <= LONGEST)
        || (sources.len() == 1 && are_costly_to_pack(targets))
    {
        let work = (out.len() * longest_source.min(edits.saturating_mul(8))) as f64;
        let run = run.for_work(work);
        let share = targets.len().div_ceil(4 * run.thread_count());
        for (source, row) in sources.iter().zip(out.chunks_exact_mut(targets.len())) {
            let shares = targets.chunks(share).zip(row.chunks_mut(share));
            run.map(shares, |(targets, row)| {
                by_pairs(Priced(tariff, cutoff), source, targets, row, run)
            })?;
        }
    } else {
        return Ok(false);
    }
    run.add_work(out.len() as u64);
    run.advance(out.len() as u64)?;
    Ok(true)
}

/// Writes the distance from `source` to each target, with the kernels for one pair.
fn by_pairs<A, B, D>(
    Priced(tariff, cutoff): Priced,
    source: &A,
    targets: &[B],
    row: &mut [D],
    run: Run<'_>,
) -> Result<(), Error>
where
    A: Sequence<Symbol: Symbol>,
    B: Sequence<Symbol = A::Symbol>,
    D: Cell,
{
    let (own, edits) = (source.length(), tariff.edits_within(cutoff));
    // Counting the characters in more bytes than this takes longer than trying their beginning.
    let most_counted = if edits <= TRIED_EDITS { 256 } else { 1 << 13 };
    for (target, cell) in targets.iter().zip(row) {
        if size(target) <= most_counted && target.length().abs_diff(own) > edits {
            *cell = D::from_distance(f64::INFINITY);
            continue;
        }
        run.check()?;
        let found = on_sequences(Priced(tariff, cutoff), source, target, run)?;
        *cell = D::from_distance(found.unwrap_or(f64::INFINITY));
    }
    Ok(())
}

/// Whether a target is sooner tried against each of so many `sources` than packed. Trying takes time in
/// proportion to the `edits` within the cutoff, and packing to the `length`.
fn cutoff_beats_packing(sources: usize, length: usize, edits: usize) -> bool {
    edits <= MOST_EDITS_BY_PAIRS
        && ((sources <= 2 && sources * edits <= 16) || sources * (edits + 8) <= length / 3)
}

/// Whether the masks of these strings would take longer to clear than to use a few times, as they
/// do for long strings over a large alphabet. It judges by the first of them.
pub(crate) fn are_costly_to_pack<S: Sequence<Symbol: Symbol>>(strings: &[S]) -> bool {
    const SAMPLE: usize = 512;
    let (mut seen, mut read) = (FxHashSet::default(), 0);
    for string in strings.iter().take(SAMPLE / 32) {
        if bytes(string).is_none() && !string.as_text().is_some_and(str::is_ascii) {
            string.for_each_symbol(|symbol| {
                if read < SAMPLE {
                    seen.insert(symbol.clone());
                    read += 1;
                }
            });
        }
    }
    read == SAMPLE && seen.len() > SAMPLE / 3
}

#[inline]
fn has_letters<S: Sequence>(string: &S) -> bool {
    string.as_text().is_some() || bytes(string).is_some()
}

/// Visits the code points or bytes of a string that [`has_letters`].
#[inline(always)]
fn for_each_letter<S: Sequence>(string: &S, visit: impl FnMut(u32)) {
    match string.as_text() {
        Some(text) => text.chars().map(u32::from).for_each(visit),
        None => (bytes(string).into_iter().flatten())
            .map(|&byte| byte.into())
            .for_each(visit),
    }
}

/// The sources of one word against all targets.
struct Pass<'a> {
    tariff: Tariff,
    cutoff: f64,
    lane_bits: usize,
    /// Of the sources.
    lengths: Vec<usize>,
    columns: Vec<[u64; LANES]>,
    run: Run<'a>,
}

impl Pass<'_> {
    fn measure<A, B, D>(&mut self, sources: &[A], targets: &[B], out: &mut [D]) -> Result<(), Error>
    where
        A: Sequence<Symbol: Symbol>,
        B: Sequence<Symbol = A::Symbol>,
        D: Cell,
    {
        self.lengths.clear();
        self.lengths.extend(sources.iter().map(A::length));
        let sources_at = (0..).step_by(self.lane_bits).zip(sources);
        if sources.iter().all(has_letters) && targets.iter().all(has_letters) {
            let (mut table, mut narrow) = (Table::<u64, 1, WIDE>::new(), [0; BYTES]);
            for (mut row, source) in sources_at {
                for_each_letter(source, |letter| {
                    match narrow.get_mut(letter as usize) {
                        Some(rows) => *rows |= 1 << row,
                        None => table.mark(letter, 0, 1 << row),
                    }
                    row += 1;
                });
            }
            return self.read(targets, out, |target, lane| {
                for_each_letter(target, |letter| match narrow.get(letter as usize) {
                    Some(&rows) => lane.push(rows),
                    None => lane.push(table.rows(letter, 0)),
                });
            });
        }
        let mut table = FxHashMap::<_, u64>::default();
        table.reserve(self.lengths.iter().sum());
        for (mut row, source) in sources_at {
            source.for_each_symbol(|symbol| {
                *table.entry(symbol.clone()).or_default() |= 1 << row;
                row += 1;
            });
        }
        self.read(targets, out, |target, lane| {
            target.for_each_symbol(|symbol| lane.push(table.get(symbol).copied().unwrap_or(0)));
        })
    }

    /// `fill` pushes the mask of each symbol of a target.
    #[inline(always)]
    fn read<B: Sequence, D: Cell>(
        &mut self,
        targets: &[B],
        out: &mut [D],
        fill: impl Fn(&B, &mut Lane<'_>),
    ) -> Result<(), Error> {
        let near = self.near_lengths();
        let (mut indices, mut lengths, mut used) = ([0; LANES], [0; LANES], 0);
        for (index, target) in targets.iter().enumerate() {
            if near
                .as_ref()
                .is_none_or(|near| near.contains(&target.length()))
            {
                let mut lane = Lane {
                    columns: &mut self.columns,
                    index: used % LANES,
                    length: 0,
                };
                fill(target, &mut lane);
                (indices[used], lengths[used]) = (index, lane.length as i64);
                used += 1;
            } else {
                for source in 0..self.lengths.len() {
                    out[source * targets.len() + index] = D::from_distance(f64::INFINITY);
                }
            }
            if used == LANES || index + 1 == targets.len() {
                let rises = self.sweep(&std::mem::take(&mut lengths), used);
                for (row, distances) in out.chunks_exact_mut(targets.len()).zip(&rises) {
                    for (&index, &distance) in indices[..used].iter().zip(distances) {
                        let distance = within(distance, self.cutoff)?;
                        row[index] = D::from_distance(distance.unwrap_or(f64::INFINITY));
                    }
                }
                used = 0;
            }
        }
        Ok(())
    }

    /// The lengths of targets that may be within the cutoff of a source, if that rules any out.
    fn near_lengths(&self) -> Option<Range<usize>> {
        let edits = Some(self.tariff.edits_within(self.cutoff)).filter(|&edits| edits < COLUMNS)?;
        let (least, most) = (self.lengths.iter().min()?, self.lengths.iter().max()?);
        Some(least.saturating_sub(edits)..most + edits + 1)
    }

    /// For each source, its distances to the first `used` lanes, whose targets have `lengths`.
    fn sweep(&self, lengths: &[i64; LANES], used: usize) -> [[f64; LANES]; 4] {
        let longest = lengths[..used].iter().copied().max().unwrap_or(0);
        let columns = &self.columns[..longest as usize];
        dispatch!(self.run.simd_level().level(), simd => match self.tariff.replaces() {
            true => self.distances::<_, true>(simd, columns, lengths),
            false => self.distances::<_, false>(simd, columns, lengths),
        })
    }

    #[inline(always)]
    fn distances<S: Simd, const REPLACE: bool>(
        &self,
        simd: S,
        columns: &[[u64; LANES]],
        lengths: &[i64; LANES],
    ) -> [[f64; LANES]; 4] {
        let bits = self.lane_bits;
        let mut occupied = 0;
        for (source, &length) in self.lengths.iter().enumerate() {
            occupied |= !u64::MAX.unbounded_shl(length as u32) << (source * bits);
        }
        let rises = match bits {
            16 => rises::<S, S::u16s, REPLACE>(simd, columns, lengths, occupied),
            32 => rises::<S, S::u32s, REPLACE>(simd, columns, lengths, occupied),
            _ => rises::<S, S::u64s, REPLACE>(simd, columns, lengths, occupied),
        };
        let mut distances = [[0.0; LANES]; 4];
        for (source, (row, &own)) in distances.iter_mut().zip(&self.lengths).enumerate() {
            for ((cell, rise), &length) in row.iter_mut().zip(rises).zip(lengths) {
                let edits =
                    length as i32 + i32::from((rise >> (source * bits)) as u8) - bits as i32;
                *cell = edits.into();
            }
            if !self.tariff.is_plain() {
                for (cell, &length) in row.iter_mut().zip(lengths) {
                    *cell = self.tariff.cost(*cell, length as f64 - own as f64);
                }
            }
        }
        distances
    }
}

/// The columns of one target.
struct Lane<'a> {
    columns: &'a mut [[u64; LANES]],
    index: usize,
    length: usize,
}

impl Lane<'_> {
    #[inline(always)]
    fn push(&mut self, mask: u64) {
        self.columns[self.length][self.index] = mask;
        self.length += 1;
    }
}

/// For each lane, the [`rise`] of every source, in that source's bits.
#[inline(always)]
fn rises<S: Simd, V: Bits<S>, const REPLACE: bool>(
    simd: S,
    columns: &[[u64; LANES]],
    lengths: &[i64; LANES],
    occupied: u64,
) -> [u64; LANES] {
    let (width, zero) = (S::u64s::LEN, V::splat(simd, false.into()));
    let mut state = [Deltas::new(!zero, zero); LANES / 2];
    for (column, masks) in (0..).zip(columns) {
        for (vector, old) in state[..LANES / width].iter_mut().enumerate() {
            let matches = S::u64s::from_slice(simd, &masks[vector * width..][..width]).bitcast();
            let new = step::<REPLACE, V>(*old, matches, Horizontal::new(zero, zero)).vertical;
            let lengths = S::i64s::from_slice(simd, &lengths[vector * width..][..width]);
            let running = lengths.simd_gt(S::i64s::splat(simd, column));
            let plus: S::u64s = running.select(new.plus.bitcast(), old.plus.bitcast());
            let minus: S::u64s = running.select(new.minus.bitcast(), old.minus.bitcast());
            *old = Deltas::new(plus.bitcast(), minus.bitcast());
        }
    }
    let mut rises = [0; LANES];
    for (rises, deltas) in rises.chunks_exact_mut(width).zip(state) {
        let rise = rise::<S, V>(deltas, S::u64s::splat(simd, occupied).bitcast());
        rise.bitcast::<S::u64s>().store_slice(rises);
    }
    rises
}
