//! The kernel as a product of explicit feature vectors, one feature for each subsequence.
//!
//! A matrix needs O(n Σ^(p−1)) a string and O(Σ^p) a pair, so each symbol of the alphabet is
//! costly. Rare symbols are therefore left out of the vectors. That is exact for every pair of
//! strings with no rare symbol in common, and the dynamic programme redoes the few other pairs.

mod matrix;
mod product;
mod vector;

use seq_batch::{Aligned, Corpus};

pub use self::matrix::Features;
use self::product::Product;
pub(crate) use self::product::panel_width;
use self::vector::{Embedder, UNCODED, spans};
pub(crate) use self::vector::{dimension, state_len};
use crate::dp::Dp;
use crate::error::Result;
use crate::gram::Tile;
use crate::limits::{PAIR_STEPS, beyond_range, check_steps, reserve, threads_within};
use crate::pair::Pair;
use crate::task::Task;
use crate::wide::Wide;
use crate::{Algorithm, cost};

/// The symbols that features are made of.
#[derive(Clone, Debug)]
pub(crate) struct Basis {
    codes: Vec<u32>,
    len: usize,
}

impl Basis {
    /// The given symbols of an alphabet of `alphabet`.
    pub(crate) fn new(alphabet: usize, symbols: impl Iterator<Item = usize>) -> Self {
        let (mut codes, mut len) = (vec![UNCODED; alphabet], 0);
        for symbol in symbols {
            codes[symbol] = len as u32;
            len += 1;
        }
        Self { codes, len }
    }

    /// The memory of one string's vector.
    pub(crate) fn bytes(&self, task: Task<'_>) -> f64 {
        8.0 * dimension(task, self.len) * task.parts() as f64
    }

    /// The memory that one thread needs to make `vectors` vectors.
    fn working_bytes(&self, task: Task<'_>, vectors: usize) -> f64 {
        (vectors + 2) as f64 * self.bytes(task)
    }

    fn code(&self, id: u32) -> u32 {
        self.codes.get(id as usize).copied().unwrap_or(UNCODED)
    }

    fn encode(&self, string: &[u32]) -> Vec<u32> {
        string.iter().map(|&id| self.code(id)).collect()
    }
}

/// The symbols that matter to a pair: those in both strings, or all if it is to be normalised.
pub(crate) fn pair_symbols(pair: &Pair, with_own: bool) -> impl Iterator<Item = usize> {
    let counts = pair.counts();
    (0..counts.len()).filter(move |&id| with_own || counts[id][0].min(counts[id][1]) > 0)
}

/// The sums of each of a pair's tables in turn.
pub(crate) fn pair_sums(task: Task<'_>, pair: &Pair, with_own: bool) -> Result<Vec<Wide>> {
    let [n, m] = pair.table().map(<[u32]>::len);
    let basis = Basis::new(pair.counts().len(), pair_symbols(pair, with_own));
    let _held = reserve(task, Algorithm::Features, basis.working_bytes(task, 2))?;
    // If `auto` chose features, all else would take longer.
    if task.kernel.algorithm() == Algorithm::Features {
        let nanoseconds = cost::embedding(task, basis.len, [2.0; 2], (n + m) as f64);
        check_steps(Algorithm::Features, nanoseconds, PAIR_STEPS)?;
    }
    if !task.is_tame(n.max(m)) {
        return Err(beyond_range(Algorithm::Features));
    }
    let mut embedder = Embedder::new(task, basis.len);
    let mut vectors = [(); 2].map(|()| Aligned::filled(embedder.len(), 0.0));
    for (string, vector) in pair.table().iter().zip(&mut vectors) {
        embedder.embed(&basis.encode(string), vector)?;
    }
    let sides = Pair::sides(with_own).iter();
    let sums = sides.flat_map(|&[a, b]| embedder.sums(&vectors[a], &vectors[b]));
    Ok(sums.collect())
}

/// The symbols of one string that are not in the basis.
#[derive(Clone, Debug, Default)]
struct Rare {
    /// A bit for each symbol, modulo 64, to rule out most pairs at once.
    bits: u64,
    sorted: Vec<u32>,
}

impl Rare {
    fn new(basis: &Basis, string: &[u32]) -> Self {
        let rare = string.iter().filter(|&&id| basis.code(id) == UNCODED);
        let mut sorted: Vec<u32> = rare.copied().collect();
        sorted.sort_unstable();
        sorted.dedup();
        let bits = sorted.iter().fold(0, |bits, id| bits | 1 << (id % 64));
        Self { bits, sorted }
    }

    fn meets(&self, other: &Self) -> bool {
        self.bits & other.bits != 0
            && (self.sorted.iter()).any(|id| other.sorted.binary_search(id).is_ok())
    }
}

/// The feature vectors of some tame strings.
#[derive(Clone, Debug)]
pub(crate) struct Panels {
    panels: Aligned<f64>,
    rare: Vec<Rare>,
    symbols: usize,
}

impl Panels {
    /// Also gives the sums of each string with itself, in turn, which lack its rare symbols.
    pub(crate) fn new(
        task: Task<'_>,
        basis: &Basis,
        strings: &Corpus,
    ) -> Result<(Self, Vec<Wide>)> {
        let width = panel_width(task.run);
        let (held, bytes) = (strings.len().next_multiple_of(width), basis.bytes(task));
        let working = basis.working_bytes(task, width);
        let run = threads_within(task, Algorithm::Features, held as f64 * bytes, working)?;
        let len = bytes as usize / size_of::<f64>();
        // One allocation is likelier than many to be used again by the next block.
        let mut panels = Aligned::filled(held * len.max(1), 0.0);
        // Each vector starts on a cache line.
        let stride = len.next_multiple_of(8);
        let scratch = || {
            (
                Embedder::new(task, basis.len),
                Aligned::filled(stride * width, 0.0),
            )
        };
        let firsts = (0..)
            .step_by(width)
            .zip(panels.chunks_mut(len.max(1) * width));
        let own = run.map_with(firsts, scratch, |(embedder, vectors), (first, panel)| {
            let mut own = Vec::with_capacity(width * task.sums_len());
            for (lane, index) in (first..strings.len()).take(width).enumerate() {
                let vector = &mut vectors[lane * stride..][..len];
                embedder.embed(&basis.encode(&strings[index]), vector)?;
                own.extend(embedder.sums(vector, vector));
            }
            interleave(vectors, &mut panel[..len * width], width);
            Ok::<_, crate::Error>(own)
        })?;
        let panels = Self {
            panels,
            rare: strings.iter().map(|s| Rare::new(basis, s)).collect(),
            symbols: basis.len,
        };
        Ok((panels, own.concat()))
    }

    pub(crate) fn has_rare_symbol(&self, string: usize) -> bool {
        self.rare[string].bits != 0
    }
}

/// Moves `width` vectors into a panel, and leaves zeros.
fn interleave(vectors: &mut [f64], panel: &mut [f64], width: usize) {
    const RUN: usize = 256;
    let stride = vectors.len() / width;
    for (run, cells) in panel.chunks_mut(RUN * width).enumerate() {
        for lane in 0..width {
            let features = &mut vectors[lane * stride + run * RUN..][..cells.len() / width];
            for (cells, feature) in cells.chunks_exact_mut(width).zip(features) {
                cells[lane] = std::mem::take(feature);
            }
        }
    }
}

/// Fills a tile from the vectors of its rows and of its columns.
pub(crate) fn fill(task: Task<'_>, sides: [&Panels; 2], tile: &mut Tile<'_>) -> Result<()> {
    let spans = spans(task, sides[0].symbols);
    let dimension = spans[0].end;
    for (channel, values) in spans.into_iter().enumerate() {
        let slopes = dimension + values.start..dimension + values.end;
        let products = [
            (0, [values.clone(), values.clone()]),
            (1, [slopes.clone(), values.clone()]),
            (1, [values, slopes]),
        ];
        for (part, features) in products.into_iter().filter(|p| p.0 < task.parts()) {
            let product = Product {
                wanted: channel * task.parts() + part,
                panels: sides.map(|side| &*side.panels),
                len: dimension * task.parts(),
                features,
            };
            product.add_to(tile, task.run)?;
        }
    }
    let mut dp = Dp::new(task);
    for row in tile
        .rows
        .clone()
        .filter(|&row| sides[0].has_rare_symbol(row))
    {
        let wanted = tile.first_column(row).max(tile.columns.start)..tile.columns.end;
        let meets = |&column: &usize| sides[0].rare[row].meets(&sides[1].rare[column]);
        let columns: Vec<usize> = wanted.filter(meets).collect();
        let tables: Vec<_> = (columns.iter().map(|&c| [tile.row(row), tile.column(c)])).collect();
        for (&column, sums) in columns
            .iter()
            .zip(dp.sums(&tables)?.chunks(task.sums_len()))
        {
            tile.set(task, row, column, sums);
        }
    }
    Ok(())
}
