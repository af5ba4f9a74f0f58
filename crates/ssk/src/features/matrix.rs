//! Feature vectors for callers, with the subsequence that each column stands for.
//!
//! Strings go in batches. A batch over few symbols is embedded densely, and any other by a walk
//! over the trie of its subsequences, which meets only those that occur, whatever the alphabet.

use std::sync::{Mutex, OnceLock, PoisonError};

use ndarray::{Array2, ArrayViewMut2, Axis};
use rustc_hash::{FxHashMap, FxHashSet};
use seq_batch::{Aligned, Alphabet, Corpus, Run, Sequence, Symbol};

use super::Basis;
use super::vector::{Embedder, UNCODED, dimension, spans};
use crate::blend::finite;
use crate::error::{Error, Result};
use crate::limits::{
    MATRIX_STEPS, WORKING_BYTES, check_bytes, check_result, check_strings, reserve,
};
use crate::pair::Pair;
use crate::scale::HALF_UNIT;
use crate::task::Task;
use crate::textbook::binomials;
use crate::wide::Wide;
use crate::{Algorithm, Kernel, cost, trie};

const ADVICE: &str = "use fewer or shorter strings, a shorter length, or a Gram matrix";
const BATCH: usize = 64;
/// The largest dense vector that is worth making.
const DENSE_BYTES: f64 = (4 << 20) as f64;

/// The feature vectors of some strings.
#[derive(Clone, Debug, PartialEq)]
pub struct Features<S> {
    /// A row for each string. Weights, decays and normalisation are
    /// applied, so its product with its transpose is the Gram matrix.
    pub matrix: Array2<f64>,
    /// What each column stands for: the subsequences that occur, in dictionary order, with the
    /// symbols ranked by where they first appear.
    pub subsequences: Vec<S>,
}

impl Kernel {
    /// The exact feature vectors of `strings`.
    ///
    /// ```
    /// let raw = ssk::Kernel::builder().length(2).decay(0.5).normalize(false).build()?;
    /// let features = raw.features(&["cat", "car"], ssk::Run::new())?;
    /// assert_eq!(features.subsequences, ["ca", "ct", "cr", "at", "ar"]);
    /// assert_eq!(features.matrix.row(0).to_vec(), [0.25, 0.125, 0.0, 0.25, 0.0]);
    /// # Ok::<(), ssk::Error>(())
    /// ```
    pub fn features<S>(&self, strings: &[S], run: Run<'_>) -> Result<Features<S::Owned>>
    where
        S: Sequence<Symbol: Symbol>,
    {
        let mut alphabet = Alphabet::default();
        let task = Task::value(self, run);
        check_strings(task, strings)?;
        let corpus = alphabet.encode_all(strings);
        let subsequences = occurring(task, &corpus, alphabet.len())?;
        let matrix = matrix(task, &corpus, &subsequences, alphabet.len())?;
        Ok(Features {
            matrix,
            subsequences: subsequences.iter().map(|u| alphabet.decode(u)).collect(),
        })
    }

    /// The features of `strings` for the given `subsequences` alone, such as a training set's: a
    /// row for each string and a column for each subsequence. Other subsequences take no time or
    /// memory, but still count towards a string's norm.
    ///
    /// ```
    /// let raw = ssk::Kernel::builder().length(2).decay(0.5).normalize(false).build()?;
    /// let features = raw.features_for(&["scat"], &["ct", "cr"], ssk::Run::new())?;
    /// assert_eq!(features.row(0).to_vec(), [0.125, 0.0]);
    /// # Ok::<(), ssk::Error>(())
    /// ```
    pub fn features_for<S, T>(
        &self,
        strings: &[S],
        subsequences: &[T],
        run: Run<'_>,
    ) -> Result<Array2<f64>>
    where
        S: Sequence<Symbol: Symbol>,
        T: Sequence<Symbol = S::Symbol>,
    {
        let mut alphabet = Alphabet::default();
        let task = Task::value(self, run);
        check_strings(task, strings)?;
        let (strings, wanted) = (
            alphabet.encode_all(strings),
            alphabet.encode_all(subsequences),
        );
        matrix(task, &strings, &wanted, alphabet.len())
    }
}

/// Refuses strings whose features might be too many, or take too long.
fn check(task: Task<'_>, strings: &Corpus, alphabet: usize) -> Result<()> {
    let mut columns = vec![0.0; task.levels()];
    let mut steps = 0.0;
    let mut last_seen = vec![usize::MAX; alphabet];
    for (index, string) in strings.iter().enumerate() {
        let is_new = |&&id: &&u32| std::mem::replace(&mut last_seen[id as usize], index) != index;
        let (own, n) = (string.iter().filter(is_new).count(), string.len());
        for ((q, ways), columns) in (1..).zip(binomials(n)).zip(&mut columns) {
            *columns += ways.min((own as f64).powi(q));
        }
        steps += trie::steps(task, own, n, n, task.levels());
        check_range(task, n)?;
    }
    let bound = |&(q, _): &(usize, f64)| columns[q - 1].min((alphabet as f64).powi(q as i32));
    let columns: f64 = task.kernel.weights().iter().map(bound).sum();
    // A column's label takes as much room as some more rows would.
    let rows = strings.len() + 16 + task.levels();
    check_result("the features", columns * rows as f64, ADVICE)?;
    if steps > MATRIX_STEPS {
        let limit = format!("about {steps:.1e} steps, over the limit of {MATRIX_STEPS:.0e}");
        return Err(Error::Limit(format!(
            "the features would take {limit}; {ADVICE}"
        )));
    }
    Ok(())
}

fn check_range(task: Task<'_>, symbols: usize) -> Result<()> {
    let limit = "the features would pass the limit of 64-bit floats";
    match task.is_tame(symbols) {
        true => Ok(()),
        false => Err(Error::Limit(format!("{limit}; {ADVICE}"))),
    }
}

/// For each length, what turns a weight into a raw feature; 0 if it has no columns.
fn factors(task: Task<'_>) -> Vec<Wide> {
    let mut factors = vec![Wide::ZERO; task.levels()];
    for &(length, weight) in task.kernel.weights() {
        let matches = Wide::from(task.kernel.match_decay()).pow(length);
        factors[length - 1] = Wide::from(weight).sqrt() * matches / HALF_UNIT.into();
    }
    factors
}

/// The subsequences that are features of some string, in dictionary order.
fn occurring(task: Task<'_>, strings: &Corpus, alphabet: usize) -> Result<Corpus> {
    check(task, strings, alphabet)?;
    let (factors, found) = (factors(task), Mutex::new(FxHashSet::<Vec<u32>>::default()));
    task.run.map(strings.slices().chunks(BATCH), |strings| {
        let mut own = Corpus::default();
        Batch::new(task, strings, alphabet).list(|u| {
            if !factors[u.len() - 1].is_zero() {
                own.push(u.iter().copied());
            }
        })?;
        let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
        for u in own.iter() {
            if !found.contains(u) {
                found.insert(u.to_vec());
            }
        }
        Ok::<_, Error>(())
    })?;
    let mut found = Vec::from_iter(found.into_inner().unwrap_or_else(PoisonError::into_inner));
    found.sort_unstable();
    Ok(found.into_iter().collect())
}

fn matrix(
    task: Task<'_>,
    strings: &Corpus,
    wanted: &Corpus,
    alphabet: usize,
) -> Result<Array2<f64>> {
    check_result(
        "the features",
        strings.len() as f64 * wanted.len() as f64,
        ADVICE,
    )?;
    (strings.iter()).try_for_each(|string| check_range(task, string.len()))?;
    // The algorithm asked for has no bearing on features, so it must not refuse their norms.
    let kernel = task
        .kernel
        .to_builder()
        .algorithm(Algorithm::Auto)
        .build()?;
    let (task, strings) = (Task::value(&kernel, task.run), strings.slices());
    let columns = Columns {
        subsequences: wanted,
        nodes: OnceLock::new(),
    };
    let mut matrix = Array2::zeros((strings.len(), wanted.len()));
    let batches = (strings.chunks(BATCH)).zip(matrix.axis_chunks_iter_mut(Axis(0), BATCH));
    task.run.add_work(strings.len() as u64);
    task.run.map(batches, |(strings, rows)| {
        Batch::new(task, strings, alphabet).fill(&columns, rows)?;
        Ok::<_, Error>(task.run.advance(strings.len() as u64)?)
    })?;
    Ok(matrix)
}

struct Columns<'a> {
    subsequences: &'a Corpus,
    nodes: OnceLock<FxHashMap<&'a [u32], Vec<usize>>>,
}

impl Columns<'_> {
    /// The columns of a node of the trie, if it is or leads to a wanted subsequence.
    fn at(&self, node: &[u32]) -> Option<&[usize]> {
        let nodes = self.nodes.get_or_init(|| {
            let mut nodes = FxHashMap::<&[u32], Vec<usize>>::default();
            for (column, u) in self.subsequences.iter().enumerate() {
                nodes.entry(u).or_default().push(column);
                (1..u.len()).for_each(|end| _ = nodes.entry(&u[..end]).or_default());
            }
            nodes
        });
        nodes.get(node).map(Vec::as_slice)
    }
}

struct Batch<'a> {
    task: Task<'a>,
    strings: &'a [&'a [u32]],
    /// The symbols of the strings, and a basis of those if dense vectors are the faster way.
    symbols: Vec<u32>,
    basis: Option<Basis>,
}

impl<'a> Batch<'a> {
    fn new(task: Task<'a>, strings: &'a [&'a [u32]], alphabet: usize) -> Self {
        let symbols = Vec::from_iter(FxHashSet::from_iter(
            strings.iter().copied().flatten().copied(),
        ));
        let lengths = strings.iter().map(|string| string.len());
        let walk = lengths
            .clone()
            .map(|n| trie::steps(task, symbols.len(), n, n, task.levels()));
        let counts = [strings.len() as f64, 1.0];
        let is_dense = task.kernel.max_gaps().is_none()
            && 8.0 * dimension(task, symbols.len()) <= DENSE_BYTES
            && cost::embedding(task, symbols.len(), counts, lengths.sum::<usize>() as f64)
                < walk.sum();
        let basis = is_dense.then(|| Basis::new(alphabet, symbols.iter().map(|&id| id as usize)));
        Self {
            task,
            strings,
            symbols,
            basis,
        }
    }

    fn walk(&self, visit: impl FnMut(&[u32], &[(usize, f64)]) -> bool) -> Result<()> {
        let symbols = self.strings.iter().map(|string| string.len()).sum();
        let bytes = trie::bytes(self.task, symbols);
        check_bytes("the features", bytes, WORKING_BYTES, ADVICE)?;
        let _held = reserve(self.task, Algorithm::Trie, bytes)?;
        trie::joint::walk(self.task, self.strings.iter().copied(), visit)
    }

    /// Shows `visit` every subsequence of the kernel's lengths that occurs, and perhaps shorter ones.
    fn list(&self, mut visit: impl FnMut(&[u32])) -> Result<()> {
        let Some(basis) = &self.basis else {
            return self.walk(|u, _| {
                visit(u);
                true
            });
        };
        let mut embedder = Embedder::new(self.task, basis.len);
        let mut total = Aligned::filled(embedder.len(), 0.0);
        for string in self.strings {
            embedder.embed(&basis.encode(string), &mut total)?;
        }
        for (span, &(length, _)) in spans(self.task, basis.len)
            .into_iter()
            .zip(self.task.kernel.weights())
        {
            let mut u = vec![0; length];
            for (mut index, _) in total[span]
                .iter()
                .enumerate()
                .filter(|(_, sum)| **sum > 0.0)
            {
                for symbol in &mut u {
                    (*symbol, index) = (self.symbols[index % basis.len], index / basis.len);
                }
                visit(&u);
            }
        }
        Ok(())
    }

    /// Fills a row of zeros for each string.
    fn fill(&self, columns: &Columns<'_>, mut rows: ArrayViewMut2<'_, f64>) -> Result<()> {
        let (task, factors) = (self.task, factors(self.task));
        let norm = |sums: Vec<Wide>| task.raw(&sums)[0].sqrt();
        let mut largest = 0.0;
        let mut set = |at: [usize; 2], level: usize, weight: f64, scale: Wide| {
            rows[at] = (factors[level] * scale * weight.into()).to_f64();
            largest = rows[at].max(largest);
        };
        let mut scales = vec![Wide::ONE; self.strings.len()];
        if let Some(basis) = &self.basis {
            let places = self.places(basis, columns.subsequences);
            let mut embedder = Embedder::new(task, basis.len);
            let mut vector = Aligned::filled(embedder.len(), 0.0);
            for (row, string) in self.strings.iter().enumerate() {
                embedder.embed(&basis.encode(string), &mut vector)?;
                if task.kernel.is_normalized() {
                    scales[row] = Wide::ONE / norm(embedder.sums(&vector, &vector));
                }
                for &[column, level, index] in places.iter().filter(|place| vector[place[2]] > 0.0)
                {
                    set([row, column], level, vector[index], scales[row]);
                }
                vector.fill(0.0);
            }
        } else {
            for (scale, string) in scales.iter_mut().zip(self.strings) {
                if task.kernel.is_normalized() {
                    *scale = Wide::ONE / norm(Pair::new(string, string).0.sums(task, false)?);
                }
            }
            self.walk(|u, weights| {
                let found = columns.at(u);
                for &column in found.unwrap_or_default() {
                    (weights.iter()).for_each(|&(row, weight)| {
                        set([row, column], u.len() - 1, weight, scales[row])
                    });
                }
                found.is_some()
            })?;
        }
        finite(largest).map(drop)
    }

    /// The column, level and index in a dense vector of each subsequence that has one.
    fn places(&self, basis: &Basis, subsequences: &Corpus) -> Vec<[usize; 3]> {
        let (weights, spans) = (self.task.kernel.weights(), spans(self.task, basis.len));
        let place = |(column, u): (usize, &[u32])| {
            let channel = weights.iter().position(|&(length, _)| length == u.len())?;
            let index = u.iter().rev().try_fold(0, |index, &id| {
                (basis.code(id) != UNCODED).then(|| index * basis.len + basis.code(id) as usize)
            })?;
            Some([column, u.len() - 1, spans[channel].start + index])
        };
        subsequences.iter().enumerate().filter_map(place).collect()
    }
}
