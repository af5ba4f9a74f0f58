//! A matrix by the kernels for one pair, which suits a cutoff that rules most pairs out.

use super::sieve::{SOURCES, Sieve};
use super::spelling::{TRIED_EDITS, stored_bytes};
use super::{Count, Priced, on_sequences};
use crate::limits::size;
use crate::{Cell, Error, Run, Sequence, Symbol};

/// The targets that are sifted at once.
const BATCH: usize = 64;

/// The most targets by which to judge the rest.
const SAMPLE: usize = 24;

/// Counting the characters in more bytes than this takes longer than ruling them out otherwise.
const MOST_COUNTED: usize = 256;

/// A batch of strings of up to this size is too brief to be checked for cancelling.
const UNCHECKED: usize = 1 << 10;

/// After a batch in which the sieve ruled out next to nothing, it is left out of this many.
const REST: usize = 7;

/// Writes the distance from each source to each target, which takes about `pair_ns` each.
pub(crate) fn rectangle<A, B, D>(
    priced: Priced,
    (sources, targets): (&[A], &[B]),
    pair_ns: f64,
    out: &mut [D],
    run: Run<'_>,
) -> Result<(), Error>
where
    A: Sequence<Symbol: Symbol>,
    B: Sequence<Symbol = A::Symbol>,
    D: Cell,
{
    let (count, run) = (priced.count(), run.for_work(pair_ns * out.len() as f64));
    let tasks = 4 * run.thread_count() - 3;
    let height = sources
        .len()
        .div_ceil(tasks.div_ceil(targets.len()))
        .min(SOURCES);
    let width = (targets.len()).div_ceil(tasks.div_ceil(sources.len().div_ceil(height)));
    run.add_work(out.len() as u64);
    let blocks = sources
        .chunks(height)
        .zip(out.chunks_mut(height * targets.len()));
    let tiles = blocks.flat_map(|(sources, out)| {
        let rows = out.chunks_exact_mut(targets.len());
        let mut rows: Vec<_> = rows.map(|row| row.chunks_mut(width)).collect();
        targets.chunks(width).map(move |targets| {
            let rows = Vec::from_iter(rows.iter_mut().filter_map(Iterator::next));
            (sources, targets, rows)
        })
    });
    run.map(tiles, |(sources, targets, mut rows)| {
        let mut block = Block::new(count.cutoff, sources, targets.len());
        for (first, batch) in (0..).step_by(BATCH).zip(targets.chunks(BATCH)) {
            for row in &mut rows {
                row[first..][..batch.len()].fill(D::from_distance(f64::INFINITY));
            }
            block.for_near_pairs(batch, run, |source, target| {
                let (a, b) = (&sources[source], &batch[target]);
                if size(a).max(size(b)) > UNCHECKED {
                    run.check()?;
                }
                if let Some(edits) = on_sequences(count, a, b, run)? {
                    // With substitutions, the price does not depend on the lengths.
                    let growth = match count.replace {
                        true => 0,
                        false => b.length() as isize - a.length() as isize,
                    };
                    let found = priced.price(edits, growth)?.unwrap_or(f64::INFINITY);
                    rows[source][first + target] = D::from_distance(found);
                }
                Ok(())
            })?;
            run.advance((sources.len() * batch.len()) as u64)?;
        }
        Ok::<_, Error>(())
    })?;
    Ok(())
}

/// Roughly the nanoseconds that [`rectangle`] takes for a pair of strings of `length`, to judge by
/// a sample. It may stop at any figure above `enough`.
pub(super) fn pair_ns<A, B>(
    count: Count,
    (sources, targets): (&[A], &[B]),
    length: usize,
    enough: f64,
    run: Run<'_>,
) -> Result<f64, Error>
where
    A: Sequence<Symbol: Symbol>,
    B: Sequence<Symbol = A::Symbol>,
{
    let edits = count.cutoff.min(length);
    let sifting = (4 + edits) as f64 / sources.len().min(SOURCES) as f64;
    if sifting > enough {
        return Ok(sifting);
    }
    let (rows, columns) = (sample(sources, SOURCES / 4), sample(targets, SAMPLE));
    let (mut block, mut near) = (Block::new(count.cutoff, &rows, targets.len()), Vec::new());
    block.for_near_pairs(&columns, run, |source, target| {
        near.push((rows[source], columns[target]));
        Ok(())
    })?;
    // Unrelated strings are read for a little more than the cutoff, and related ones around each edit.
    let (mut total, mut tried, mut are_related) = (0, 0, false);
    for (source, target) in near.iter().step_by(near.len() / 4 + 1) {
        let found = match targets.len() {
            SAMPLE.. => on_sequences(count, source, target, run)?,
            _ => None,
        };
        (total, tried) = (total + found.unwrap_or(edits), tried + 1);
        are_related |= found.is_some();
    }
    let read = match are_related {
        true => total * (12 + edits) / tried,
        false => 2 * edits,
    };
    let column_ns = match edits {
        32..64 => 3.0,
        _ => 2.2 * (1 + edits / 64).pow(2) as f64,
    };
    let measuring = match edits {
        ..=TRIED_EDITS if are_related => (6 + 5 * edits * (edits + 1)) as f64,
        _ => 25.0 + column_ns * read.min(length) as f64,
    };
    Ok(sifting + measuring * near.len() as f64 / (rows.len() * columns.len()) as f64)
}

/// Up to `most` strings, evenly apart.
fn sample<S>(strings: &[S], most: usize) -> Vec<&S> {
    let step = strings.len().div_ceil(most);
    strings[step / 2..].iter().step_by(step).collect()
}

/// Up to [`SOURCES`] sources, ready to rule targets out.
struct Block {
    lengths: Vec<usize>,
    edits: usize,
    sieve: Option<Sieve>,
    resting: usize,
}

impl Block {
    fn new<A: Sequence>(edits: usize, sources: &[A], targets: usize) -> Self {
        let lengths: Vec<_> = sources.iter().map(A::length).collect();
        let bytes = sources.iter().map(stored_bytes).collect::<Option<Vec<_>>>();
        // A sieve takes as long to make as a few pairs take to measure.
        let sieve = bytes.filter(|_| targets > 8).and_then(|bytes| {
            let letters = sources[0].as_text().map(|_| lengths.iter().sum());
            Sieve::new(&bytes, letters, edits)
        });
        Self {
            lengths,
            edits,
            sieve,
            resting: 0,
        }
    }

    /// Visits each source with each of up to [`BATCH`] targets that may be within the cutoff of it.
    #[inline]
    fn for_near_pairs<B: Sequence>(
        &mut self,
        targets: &[B],
        run: Run<'_>,
        mut visit: impl FnMut(usize, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (least, most) = (self.lengths.iter().min(), self.lengths.iter().max());
        let least = least.map_or(0, |least| least.saturating_sub(self.edits));
        let spread = most.map_or(0, |most| most.saturating_add(self.edits)) - least;
        let (mut kept, mut bytes, mut count) = ([(0, None); BATCH], [&[][..]; BATCH], 0);
        for (index, target) in targets.iter().enumerate() {
            let counted = || (size(target) <= MOST_COUNTED).then(|| target.length());
            let length = target.known_length().or_else(counted);
            (kept[count], bytes[count]) = ((index, length), stored_bytes(target).unwrap_or(&[]));
            count += usize::from(length.is_none_or(|length| length.wrapping_sub(least) <= spread));
        }
        let mut near = [u32::MAX >> (SOURCES - self.lengths.len()); BATCH];
        if self.resting > 0 {
            self.resting -= 1;
        } else if let Some(sieve) = &self.sieve {
            let all = near[0];
            sieve.sift(&bytes[..count], &mut near, run.simd_level());
            let thinned = near[..count].iter().filter(|&&near| near != all).count();
            if thinned < count / 8 {
                self.resting = REST;
            }
        }
        for (&(target, length), mut near) in kept[..count].iter().zip(near) {
            while near != 0 {
                let source = near.trailing_zeros() as usize;
                if length.is_none_or(|length| length.abs_diff(self.lengths[source]) <= self.edits) {
                    visit(source, target)?;
                }
                near &= near - 1;
            }
        }
        Ok(())
    }
}
