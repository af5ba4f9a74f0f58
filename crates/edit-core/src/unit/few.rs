//! A few short sources against many targets, which are read in place.
//!
//! Numbering, sorting and packing a target costs more than measuring it once or twice. So each
//! target takes the next lanes as it comes, one for each source, with its symbols' masks as
//! columns. A lane stands still once its target has ended.

use std::ops::{BitAnd, BitOrAssign, Shl};

use fearless_simd::{Select, Simd, dispatch};
use seq_batch::SimdLevel;

use super::myers::{Deltas, Horizontal};
use super::numbering::Firsts;
use super::spelling::stored_bytes;
use super::sweep::{Bits, descend, rise};
use super::{BYTES, Priced};
use crate::limits::size;
use crate::{Cell, Error, Run, Sequence, Symbol};

/// The longest source.
pub(super) const ROWS: usize = 384;

/// The greatest size of a target. One long target keeps all lanes waiting.
pub(super) const COLUMNS: usize = 1536;

/// The most symbols in all sources, unless they are text or bytes.
pub(super) const SYMBOLS: usize = BYTES - 1;

/// One step waits for the last, so a column has at least this many vectors.
const VECTORS: usize = 4;

/// The vectors in each block of a column.
const fn vectors(blocks: usize) -> usize {
    VECTORS.div_ceil(blocks)
}

/// A word's last bytes are padded to this many: a loop as long as the word would end in a
/// mispredicted branch.
const PADDED: usize = 12;

/// How many sources one pass over the targets takes.
pub(super) fn sources_a_pass(longest: usize) -> usize {
    match longest {
        ..=16 => 16,
        17..=32 => 8,
        33..=128 => 4,
        _ => 1,
    }
}

/// Writes the distance from each source to each target.
pub(super) fn rectangle<A, B, D>(
    priced @ Priced(tariff, cutoff): Priced,
    (sources, targets): (&[A], &[B]),
    out: &mut [D],
    run: Run<'_>,
) -> Result<(), Error>
where
    A: Sequence<Symbol: Symbol>,
    B: Sequence<Symbol = A::Symbol>,
    D: Cell,
{
    let (edits, lengths) = (tariff.edits_within(cutoff), sources.iter().map(A::length));
    let (longest, shortest) = (lengths.clone().max(), lengths.min());
    let (longest, least) = (
        longest.unwrap_or(0),
        shortest.unwrap_or(0).saturating_sub(edits),
    );
    let (mut near, mut count) = (Vec::from_iter(0..targets.len()), targets.len());
    if edits < COLUMNS {
        out.fill(D::from_distance(f64::INFINITY));
        count = 0;
        for (index, target) in targets.iter().enumerate() {
            near[count] = index;
            count += usize::from(target.length().wrapping_sub(least) <= longest + edits - least);
        }
    }
    let near_targets = near[..count].iter().map(|&index| &targets[index]);
    let mut ids = Vec::new();
    let strings = stored(sources, near_targets.clone())
        .unwrap_or_else(|| numbered(sources, near_targets, &mut ids));
    let (strings, near_strings) = strings.split_at(sources.len());

    let (height, mut counts) = (sources_a_pass(longest), Vec::new());
    let passes = strings.chunks(height).zip(sources.chunks(height));
    for ((strings, sources), out) in passes.zip(out.chunks_mut(height * targets.len())) {
        let pass = Pass {
            sources: strings,
            targets: near_strings,
            replace: tariff.replaces(),
        };
        let width = pass.count(longest, run.simd_level(), &mut counts);
        for (lane, row) in out.chunks_exact_mut(targets.len()).enumerate() {
            let counts = near.iter().zip(counts.chunks_exact(width));
            if tariff.is_plain() {
                for (&index, counts) in counts {
                    let found = f64::from(counts[lane]);
                    row[index] =
                        D::from_distance(if found > cutoff { f64::INFINITY } else { found });
                }
                continue;
            }
            let own = sources[lane].length() as isize;
            for (&index, counts) in counts {
                let found =
                    priced.price(counts[lane].into(), targets[index].length() as isize - own)?;
                row[index] = D::from_distance(found.unwrap_or(f64::INFINITY));
            }
        }
    }
    run.add_work(out.len() as u64);
    Ok(run.advance(out.len() as u64)?)
}

/// A string as the kernel reads it.
#[derive(Clone, Copy)]
struct Letters<'a> {
    bytes: &'a [u8],
    /// Whether these are UTF-8 with more than one byte to some letter.
    is_wide: bool,
}

/// The sources and then the targets in place, if all are text or bytes.
fn stored<'a, A: Sequence, B: Sequence + 'a>(
    sources: &'a [A],
    targets: impl ExactSizeIterator<Item = &'a B>,
) -> Option<Vec<Letters<'a>>> {
    #[inline(always)]
    fn letters<'a, S: Sequence>(string: &'a S, all_stored: &mut bool) -> Letters<'a> {
        let bytes = stored_bytes(string);
        *all_stored &= bytes.is_some();
        let bytes = bytes.unwrap_or_default();
        let is_wide = string
            .as_text()
            .is_some_and(|text| match string.known_length() {
                Some(length) => length < text.len(),
                None => !text.is_ascii(),
            });
        Letters { bytes, is_wide }
    }
    let (mut strings, mut all_stored) = (Vec::with_capacity(sources.len() + targets.len()), true);
    strings.extend(
        sources
            .iter()
            .map(|source| letters(source, &mut all_stored)),
    );
    if all_stored {
        strings.extend(targets.map(|target| letters(target, &mut all_stored)));
    }
    all_stored.then_some(strings)
}

/// The sources and then the targets as `ids`, which are one and the same for what no source holds.
fn numbered<'a, 's, A: Sequence<Symbol: Symbol>, B: Sequence<Symbol = A::Symbol> + 's>(
    sources: &[A],
    targets: impl Iterator<Item = &'s B> + Clone,
    ids: &'a mut Vec<u8>,
) -> Vec<Letters<'a>> {
    let mut symbols = Vec::with_capacity(sources.iter().map(size).sum());
    for source in sources {
        source.for_each_symbol(|symbol| symbols.push(symbol.clone()));
    }
    // In so sparse a table, next to no search takes a second step.
    let mut slots = vec![0; (32 * symbols.len()).next_power_of_two()];
    let own_ids = &mut [0; SYMBOLS][..symbols.len()];
    let firsts = Firsts::new(&symbols, &mut slots, own_ids);
    ids.reserve(own_ids.len() + targets.clone().map(size).sum::<usize>());
    ids.extend(own_ids.iter().map(|&id| id as u8));
    for target in targets.clone() {
        ids.extend(
            target
                .symbols()
                .iter()
                .map(|symbol| firsts.of(symbol) as u8),
        );
    }
    let mut rest = &ids[..];
    let letters = |length| Letters {
        bytes: rest.split_off(..length).unwrap_or_default(),
        is_wide: false,
    };
    let lengths = sources.iter().map(A::length).chain(targets.map(B::length));
    lengths.map(letters).collect()
}

trait Lane:
    Copy + From<u16> + Into<u64> + BitAnd<Output = Self> + BitOrAssign + Shl<usize, Output = Self>
{
}

impl Lane for u16 {}
impl Lane for u32 {}
impl Lane for u64 {}

/// A slot for each first byte of a letter, and for each second, third and fourth. A letter's rows
/// are those that have all of its bytes, so nothing is decoded or hashed.
const SLOTS: usize = BYTES + 3 * 64;

/// Visits each letter of UTF-8 with its slots, of which the first is repeated to make four.
#[inline(always)]
fn for_each_wide(mut bytes: &[u8], mut visit: impl FnMut([usize; 4])) {
    let slot = |place: usize, byte: u8| BYTES + 64 * place + usize::from(byte & 63);
    // Letters of one width come in runs, each of which gets a tight loop.
    while !bytes.is_empty() {
        while let [a @ 0xe0..0xf0, b, c, ref rest @ ..] = *bytes {
            visit([a.into(), slot(0, b), slot(1, c), a.into()]);
            bytes = rest;
        }
        while let [a @ 0x80..0xe0, b, ref rest @ ..] = *bytes {
            visit([a.into(), slot(0, b), a.into(), a.into()]);
            bytes = rest;
        }
        while let [a @ ..0x80, ref rest @ ..] = *bytes {
            visit([a.into(); 4]);
            bytes = rest;
        }
        while let [a @ 0xf0..=0xff, b, c, d, ref rest @ ..] = *bytes {
            visit([a.into(), slot(0, b), slot(1, c), slot(2, d)]);
            bytes = rest;
        }
    }
}

/// As many sources as share a pass, against all targets.
struct Pass<'a> {
    sources: &'a [Letters<'a>],
    targets: &'a [Letters<'a>],
    replace: bool,
}

impl Pass<'_> {
    /// Fills `counts` with the edits from each source, target after target, and returns how many
    /// it holds for a target. No source is longer than `longest`.
    fn count(&self, longest: usize, level: SimdLevel, counts: &mut Vec<u16>) -> usize {
        dispatch!(level.level(), simd => self.in_any_lanes(simd, longest, counts))
    }

    #[inline(always)]
    fn in_any_lanes<S: Simd>(&self, simd: S, longest: usize, counts: &mut Vec<u16>) -> usize {
        match (longest, self.sources.len()) {
            (..=16, 1) => self.in_lanes::<S, S::u16s, 1, 1>(simd, counts),
            (..=16, ..=4) => self.in_lanes::<S, S::u16s, 4, 1>(simd, counts),
            (..=16, _) => self.in_lanes::<S, S::u16s, 16, 1>(simd, counts),
            (..=32, ..=2) => self.in_lanes::<S, S::u32s, 2, 1>(simd, counts),
            (..=32, _) => self.in_lanes::<S, S::u32s, 8, 1>(simd, counts),
            (..=64, 1) => self.in_lanes::<S, S::u64s, 1, 1>(simd, counts),
            (..=64, _) => self.in_lanes::<S, S::u64s, 4, 1>(simd, counts),
            (..=128, 1) => self.in_lanes::<S, S::u64s, 1, 2>(simd, counts),
            (..=128, _) => self.in_lanes::<S, S::u64s, 4, 2>(simd, counts),
            (..=256, _) => self.in_lanes::<S, S::u64s, 1, 4>(simd, counts),
            _ => self.in_lanes::<S, S::u64s, 1, 6>(simd, counts),
        }
    }

    /// Each target takes `WIDTH` lanes, and each source `BLOCKS` words of a lane.
    #[inline(always)]
    fn in_lanes<S: Simd, V: Bits<S, Element: Lane>, const WIDTH: usize, const BLOCKS: usize>(
        &self,
        simd: S,
        counts: &mut Vec<u16>,
    ) -> usize {
        let (none, at_once) = (
            [V::Element::from(0); WIDTH],
            vectors(BLOCKS) * V::LEN / WIDTH,
        );
        let mut table = [[none; BLOCKS]; SLOTS];
        let longest = self.targets.iter().map(|target| target.bytes.len()).max();
        let mut cells =
            vec![none; (1 + BLOCKS + BLOCKS * longest.unwrap_or(0).max(PADDED)) * at_once];
        let (lengths, cells) = cells.split_at_mut(at_once);
        let (occupied, columns) = cells.split_at_mut(BLOCKS * at_once);
        for (block, rows) in occupied
            .chunks_exact_mut(at_once)
            .zip(mark(self.sources, &mut table))
        {
            block.fill(rows);
        }
        counts.resize(self.targets.len().next_multiple_of(at_once) * WIDTH, 0);
        let batches = self.targets.chunks(at_once);
        for (batch, counts) in batches.zip(counts.chunks_exact_mut(at_once * WIDTH)) {
            let mut longest = 0;
            for (place, target) in batch.iter().enumerate() {
                let length = spell(&table, *target, columns, place % at_once, at_once);
                (lengths[place], longest) = ([(length as u16).into(); WIDTH], longest.max(length));
            }
            let columns = columns[..longest * BLOCKS * at_once].as_flattened();
            let (lengths, occupied) = (lengths.as_flattened(), occupied.as_flattened());
            match self.replace {
                true => sweep::<S, V, BLOCKS, true>(simd, columns, lengths, occupied, counts),
                false => sweep::<S, V, BLOCKS, false>(simd, columns, lengths, occupied, counts),
            }
        }
        counts.truncate(self.targets.len() * WIDTH);
        WIDTH
    }
}

/// Some rows of each source, by block and then by source.
type Rows<M, const WIDTH: usize, const BLOCKS: usize> = [[M; WIDTH]; BLOCKS];

/// Enters the sources' letters in `table`, and returns all their rows.
fn mark<M: Lane, const WIDTH: usize, const BLOCKS: usize>(
    sources: &[Letters<'_>],
    table: &mut [Rows<M, WIDTH, BLOCKS>; SLOTS],
) -> Rows<M, WIDTH, BLOCKS> {
    let (mut occupied, bits) = ([[M::from(0); WIDTH]; BLOCKS], 8 * size_of::<M>());
    for (lane, source) in (0..WIDTH).zip(sources) {
        let mut row = 0;
        let mut mark = |slots: &[usize]| {
            let (block, bit) = (row / bits % BLOCKS, M::from(1) << (row % bits));
            for &slot in slots {
                table[slot][block][lane] |= bit;
            }
            occupied[block][lane] |= bit;
            row += 1;
        };
        match source.is_wide {
            true => for_each_wide(source.bytes, |slots| mark(&slots)),
            false => source.bytes.iter().for_each(|&byte| mark(&[byte.into()])),
        }
    }
    occupied
}

/// Writes the rows of each of a target's letters at its `place` of the `at_once` in a block of
/// `columns`, and returns their number.
#[inline(always)]
fn spell<M: Lane, const WIDTH: usize, const BLOCKS: usize>(
    table: &[Rows<M, WIDTH, BLOCKS>; SLOTS],
    Letters { bytes, is_wide }: Letters<'_>,
    columns: &mut [[M; WIDTH]],
    place: usize,
    at_once: usize,
) -> usize {
    let size = BLOCKS * at_once;
    let write = |column: &mut [[M; WIDTH]], rows: Rows<M, WIDTH, BLOCKS>| {
        for (block, rows) in rows.into_iter().enumerate() {
            column[block * at_once + place] = rows;
        }
    };
    if is_wide {
        let mut length = 0;
        for_each_wide(
            bytes,
            #[inline(always)]
            |[a, b, c, d]| {
                let mut rows = table[a];
                for (index, rows) in rows.as_flattened_mut().iter_mut().enumerate() {
                    let with = |slot: usize| table[slot].as_flattened()[index];
                    *rows = *rows & with(b) & with(c) & with(d);
                }
                write(&mut columns[length * size..][..size], rows);
                length += 1;
            },
        );
        return length;
    }
    let (head, tail) = bytes.split_at(bytes.len().saturating_sub(PADDED));
    let (columns, last_columns) = columns.split_at_mut(head.len() * size);
    for (column, &byte) in columns.chunks_exact_mut(size).zip(head) {
        write(column, table[usize::from(byte)]);
    }
    if let Some(last) = tail.len().checked_sub(1) {
        for (index, column) in last_columns[..PADDED * size]
            .chunks_exact_mut(size)
            .enumerate()
        {
            write(column, table[usize::from(tail[index.min(last)])]);
        }
    }
    bytes.len()
}

/// Writes each lane's count of edits.
#[inline(always)]
fn sweep<S: Simd, V: Bits<S, Element: Lane>, const BLOCKS: usize, const REPLACE: bool>(
    simd: S,
    columns: &[V::Element],
    lengths: &[V::Element],
    occupied: &[V::Element],
    counts: &mut [u16],
) {
    let (zero, bits) = (V::splat(simd, 0.into()), 8 * size_of::<V::Element>() as u32);
    let mut state = [[Deltas::new(!zero, zero); BLOCKS]; VECTORS];
    for (column, masks) in (0_u16..).zip(columns.chunks_exact(BLOCKS * vectors(BLOCKS) * V::LEN)) {
        for (index, blocks) in state[..vectors(BLOCKS)].iter_mut().enumerate() {
            let running =
                vector::<S, V>(simd, lengths, index).simd_gt(V::splat(simd, column.into()));
            let mut carry = Horizontal::new(zero, zero);
            for (block, old) in blocks.iter_mut().enumerate() {
                let matches = vector::<S, V>(simd, masks, block * vectors(BLOCKS) + index);
                let new = descend::<S, V, REPLACE>(*old, matches, &mut carry);
                *old = Deltas::new(
                    running.select(new.plus, old.plus),
                    running.select(new.minus, old.minus),
                );
            }
        }
    }
    for (index, blocks) in state.into_iter().take(vectors(BLOCKS)).enumerate() {
        let mut edits = vector::<S, V>(simd, lengths, index);
        for (block, deltas) in blocks.into_iter().enumerate() {
            let rise = rise::<S, V>(
                deltas,
                vector(simd, occupied, block * vectors(BLOCKS) + index),
            );
            edits = edits + rise - V::splat(simd, (bits as u16).into());
        }
        for (count, &edits) in counts[index * V::LEN..][..V::LEN]
            .iter_mut()
            .zip(edits.as_slice())
        {
            *count = Into::<u64>::into(edits) as u16;
        }
    }
}

#[inline(always)]
fn vector<S: Simd, V: Bits<S>>(simd: S, lanes: &[V::Element], index: usize) -> V {
    V::from_slice(simd, &lanes[index * V::LEN..][..V::LEN])
}
