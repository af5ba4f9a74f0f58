//! A few short sources against many targets, which are read in place.
//!
//! Numbering, sorting and packing a target costs more than measuring it once or twice. So each
//! target takes the next lanes as it comes, one for each source, with its symbols' masks as
//! columns. A lane stands still once its target has ended.

use std::ops::{BitAnd, BitOrAssign, ShlAssign};

use fearless_simd::{Select, Simd, dispatch};
use seq_batch::{Alphabet, SimdLevel};

use super::myers::{Deltas, Horizontal, step};
use super::spelling::stored_bytes;
use super::sweep::{Bits, rise};
use super::{BYTES, Priced};
use crate::limits::size;
use crate::{Cell, Error, Run, Sequence, Symbol};

/// The longest source.
pub(super) const ROWS: usize = 64;

/// The greatest size of a target. One long target keeps all lanes waiting.
pub(super) const COLUMNS: usize = 1024;

/// The most symbols in all sources, unless they are text or bytes.
pub(super) const SYMBOLS: usize = BYTES - 1;

/// One step waits for the last, so this many vectors are swept together.
const VECTORS: usize = 4;

/// A word's last bytes are padded to this many: a loop as long as the word would end in a
/// mispredicted branch.
const PADDED: usize = 12;

/// How many sources one pass over the targets takes.
pub(super) fn sources_a_pass(longest: usize) -> usize {
    256 / longest.next_power_of_two().clamp(16, ROWS)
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
        let width = pass.count(height, run.simd_level(), &mut counts);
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
        let is_wide = (string.known_length()).map_or_else(
            || string.as_text().is_some_and(|text| !text.is_ascii()),
            |length| length < bytes.len(),
        );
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
    let mut alphabet = Alphabet::default();
    ids.reserve(SYMBOLS + targets.clone().map(size).sum::<usize>());
    for source in sources {
        source.for_each_symbol(|symbol| ids.push(alphabet.intern(symbol) as u8));
    }
    for target in targets.clone() {
        target
            .for_each_symbol(|symbol| ids.push(alphabet.id(symbol).map_or(u8::MAX, |id| id as u8)));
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
    Copy + From<u16> + Into<u64> + BitAnd<Output = Self> + BitOrAssign + ShlAssign<usize>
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
    loop {
        match *bytes {
            [a @ ..0x80, ref rest @ ..] => (visit([a.into(); 4]), bytes = rest),
            [a @ ..0xe0, b, ref rest @ ..] => (
                visit([a.into(), slot(0, b), a.into(), a.into()]),
                bytes = rest,
            ),
            [a @ ..0xf0, b, c, ref rest @ ..] => (
                visit([a.into(), slot(0, b), slot(1, c), a.into()]),
                bytes = rest,
            ),
            [a, b, c, d, ref rest @ ..] => (
                visit([a.into(), slot(0, b), slot(1, c), slot(2, d)]),
                bytes = rest,
            ),
            _ => return,
        };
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
    /// it holds for a target. `height` is from [`sources_a_pass`].
    fn count(&self, height: usize, level: SimdLevel, counts: &mut Vec<u16>) -> usize {
        dispatch!(level.level(), simd => self.in_any_lanes(simd, height, counts))
    }

    #[inline(always)]
    fn in_any_lanes<S: Simd>(&self, simd: S, height: usize, counts: &mut Vec<u16>) -> usize {
        match (height, self.sources.len()) {
            (16, 1) => self.in_lanes::<S, S::u16s, 1>(simd, counts),
            (16, ..=4) => self.in_lanes::<S, S::u16s, 4>(simd, counts),
            (16, _) => self.in_lanes::<S, S::u16s, 16>(simd, counts),
            (8, ..=2) => self.in_lanes::<S, S::u32s, 2>(simd, counts),
            (8, _) => self.in_lanes::<S, S::u32s, 8>(simd, counts),
            (_, 1) => self.in_lanes::<S, S::u64s, 1>(simd, counts),
            _ => self.in_lanes::<S, S::u64s, 4>(simd, counts),
        }
    }

    /// Each target takes `WIDTH` lanes.
    #[inline(always)]
    fn in_lanes<S: Simd, V: Bits<S, Element: Lane>, const WIDTH: usize>(
        &self,
        simd: S,
        counts: &mut Vec<u16>,
    ) -> usize {
        let (none, at_once) = ([V::Element::from(0); WIDTH], VECTORS * V::LEN / WIDTH);
        let (mut table, mut occupied) = ([none; SLOTS], none);
        for (lane, source) in self.sources.iter().enumerate() {
            let mut row = V::Element::from(1);
            let mut mark = |slots: [usize; 4]| {
                for slot in slots {
                    table[slot][lane] |= row;
                }
                occupied[lane] |= row;
                row <<= 1;
            };
            match source.is_wide {
                true => for_each_wide(source.bytes, mark),
                false => source.bytes.iter().for_each(|&byte| mark([byte.into(); 4])),
            }
        }
        let longest = self.targets.iter().map(|target| target.bytes.len()).max();
        // Two rows come before the columns: each lane's rows, and its count of columns.
        let mut cells = vec![none; (2 + longest.unwrap_or(0).max(PADDED)) * at_once];
        let (occupied, (lengths, columns)) = {
            let (first, rest) = cells.split_at_mut(at_once);
            first.fill(occupied);
            (first.as_flattened(), rest.split_at_mut(at_once))
        };
        counts.resize(self.targets.len().next_multiple_of(at_once) * WIDTH, 0);
        let batches = self.targets.chunks(at_once);
        for (batch, counts) in batches.zip(counts.chunks_exact_mut(at_once * WIDTH)) {
            let mut longest = 0;
            for (place, target) in batch.iter().enumerate() {
                let length = spell(&table, *target, &mut columns[place..], at_once);
                (lengths[place], longest) = ([(length as u16).into(); WIDTH], longest.max(length));
            }
            let (columns, lengths) = (
                columns[..longest * at_once].as_flattened(),
                lengths.as_flattened(),
            );
            match self.replace {
                true => sweep::<S, V, true>(simd, columns, lengths, occupied, counts),
                false => sweep::<S, V, false>(simd, columns, lengths, occupied, counts),
            }
        }
        counts.truncate(self.targets.len() * WIDTH);
        WIDTH
    }
}

/// Writes the masks of each of a target's letters `stride` apart, and returns their number.
#[inline(always)]
fn spell<M: Lane, const WIDTH: usize>(
    table: &[[M; WIDTH]; SLOTS],
    Letters { bytes, is_wide }: Letters<'_>,
    columns: &mut [[M; WIDTH]],
    stride: usize,
) -> usize {
    if is_wide {
        let mut length = 0;
        for_each_wide(
            bytes,
            #[inline(always)]
            |[a, b, c, d]| {
                let mut rows = table[a];
                for (lane, rows) in rows.iter_mut().enumerate() {
                    *rows = *rows & table[b][lane] & table[c][lane] & table[d][lane];
                }
                columns[length * stride] = rows;
                length += 1;
            },
        );
        return length;
    }
    let (head, tail) = bytes.split_at(bytes.len().saturating_sub(PADDED));
    let (columns, last_columns) = columns.split_at_mut(head.len() * stride);
    for (column, &byte) in columns.chunks_exact_mut(stride).zip(head) {
        column[0] = table[usize::from(byte)];
    }
    if let Some(last) = tail.len().checked_sub(1) {
        let columns = &mut last_columns[..=(PADDED - 1) * stride];
        for index in 0..PADDED {
            columns[index * stride] = table[usize::from(tail[index.min(last)])];
        }
    }
    bytes.len()
}

/// Writes each lane's count of edits.
#[inline(always)]
fn sweep<S: Simd, V: Bits<S, Element: Lane>, const REPLACE: bool>(
    simd: S,
    columns: &[V::Element],
    lengths: &[V::Element],
    occupied: &[V::Element],
    counts: &mut [u16],
) {
    let zero = V::splat(simd, 0.into());
    let mut state = [Deltas::new(!zero, zero); VECTORS];
    for (column, masks) in (0_u16..).zip(columns.chunks_exact(VECTORS * V::LEN)) {
        for (index, old) in state.iter_mut().enumerate() {
            let matches = vector::<S, V>(simd, masks, index);
            let new = step::<REPLACE, V>(*old, matches, Horizontal::new(zero, zero)).vertical;
            let running =
                vector::<S, V>(simd, lengths, index).simd_gt(V::splat(simd, column.into()));
            *old = Deltas::new(
                running.select(new.plus, old.plus),
                running.select(new.minus, old.minus),
            );
        }
    }
    let bits = V::splat(simd, (8 * size_of::<V::Element>() as u16).into());
    for (index, deltas) in state.into_iter().enumerate() {
        let rise = rise::<S, V>(deltas, vector(simd, occupied, index));
        let edits = vector::<S, V>(simd, lengths, index) + rise - bits;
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
