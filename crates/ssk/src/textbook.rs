//! The kernel by its definition and by its plain recurrences.
//!
//! These are the oracles of the tests. The plain dynamic programme also takes over from the
//! vector one where sums span more than the range of `f64`.

use ndarray::Array2;
use rustc_hash::FxHashMap;
use seq_batch::{Run, Sequence, Symbol};

use crate::blend::finite;
use crate::error::Result;
use crate::limits::{Pace, check_result, reserve};
use crate::pair::Pair;
use crate::task::{Table, Task};
use crate::wide::Wide;
use crate::{Algorithm, Gradient, Kernel};

/// The number of ways to choose 1, 2, … of `n` things.
pub(crate) fn binomials(n: usize) -> impl Iterator<Item = f64> {
    (0..n).scan(1.0, move |ways, chosen| {
        *ways *= (n - chosen) as f64 / (chosen + 1) as f64;
        Some(*ways)
    })
}

/// λ^0, λ^1, … up to λ^`most`.
fn powers(gap: f64, most: usize) -> Vec<Wide> {
    let next = |&power: &Wide| Some(power * gap.into());
    let powers = std::iter::successors(Some(Wide::ONE), next);
    powers.take(most + 1).collect()
}

/// Lists every occurrence of every subsequence in each string, and multiplies their weights.
pub(crate) fn enumeration(task: Task<'_>, [s, t]: Table<'_>) -> Result<Vec<Wide>> {
    let (in_s, in_t) = (occurrences(task, s)?, occurrences(task, t)?);
    let mut sums = vec![Wide::ZERO; task.levels()];
    for (subsequence, &weight) in &in_s {
        if let Some(&other) = in_t.get(subsequence) {
            sums[subsequence.len() - 1] += weight * other;
        }
    }
    Ok(sums)
}

/// Σ λ^(symbols skipped) over the occurrences of each subsequence of length 1 to p.
fn occurrences(task: Task<'_>, string: &[u32]) -> Result<FxHashMap<Vec<u32>, Wide>> {
    let powers = powers(task.gap(), string.len());
    let mut pace = Pace::new(task.run);
    let mut weights = FxHashMap::<Vec<u32>, Wide>::default();
    let (mut positions, mut subsequence) = (Vec::new(), Vec::new());
    let mut next = 0;
    loop {
        if next < string.len() && positions.len() < task.levels() {
            positions.push(next);
            subsequence.push(string[next]);
            next += 1;
            let weight = powers[next - positions[0] - positions.len()];
            match weights.get_mut(&subsequence) {
                Some(total) => *total += weight,
                None => drop(weights.insert(subsequence.clone(), weight)),
            }
            pace.step(16)?;
        } else if let Some(last) = positions.pop() {
            subsequence.pop();
            next = last + 1;
        } else {
            return Ok(weights);
        }
    }
}

/// Fills the table of each length by summing, for each match, over the whole table before it.
pub(crate) fn suffix_recursion(task: Task<'_>, [s, t]: Table<'_>) -> Result<Vec<Wide>> {
    let powers = powers(task.gap(), s.len() + t.len());
    let mut pace = Pace::new(task.run);
    let mut shorter = Array2::from_elem((s.len(), t.len()), Wide::ZERO);
    let mut sums = Vec::new();
    for level in 0..task.levels() {
        let mut table = Array2::from_elem(shorter.dim(), Wide::ZERO);
        for ((k, l), cell) in table.indexed_iter_mut() {
            if s[k] == t[l] && level == 0 {
                *cell = Wide::ONE;
            } else if s[k] == t[l] {
                for i in 0..k {
                    let terms = (0..l).map(|j| powers[k - i + l - j - 2] * shorter[[i, j]]);
                    *cell += total(terms);
                }
                pace.step(k * l)?;
            }
        }
        let rows = table.rows().into_iter();
        sums.push(total(rows.map(|row| total(row.iter().copied()))));
        shorter = table;
    }
    Ok(sums)
}

fn total(terms: impl Iterator<Item = Wide>) -> Wide {
    terms.fold(Wide::ZERO, |total, term| total + term)
}

/// The recurrences of [`crate::dp`], one cell at a time. `visit` sees each M_p(i, j) of a match.
pub(crate) fn plain_dp(
    task: Task<'_>,
    [s, t]: Table<'_>,
    mut visit: impl FnMut(usize, usize, Wide),
) -> Result<Vec<Wide>> {
    let (levels, parts, len) = (task.levels(), task.parts(), task.sums_len());
    let gap = Wide::from(task.gap());
    // Multiplies by λ; a slope also gains the old value, by the product rule.
    let decay = |jet: &mut [Wide]| {
        if let [value, slope] = jet {
            *slope = gap * *slope + *value;
        }
        jet[0] = gap * jet[0];
    };
    let _held = reserve(
        task,
        Algorithm::Dp,
        (size_of::<Wide>() * len * t.len()) as f64,
    )?;
    let mut pace = Pace::new(task.run);
    let mut sums = vec![Wide::ZERO; len];
    // D(i − 1, j − 1) for each column j.
    let mut stored = vec![Wide::ZERO; len * t.len()];
    for (i, a) in s.iter().enumerate() {
        let mut running = vec![Wide::ZERO; len];
        let mut row_sums = vec![Wide::ZERO; len];
        for (j, (b, stored)) in t.iter().zip(stored.chunks_exact_mut(len)).enumerate() {
            let mut shorter = [Wide::ONE, Wide::ZERO];
            for level in 0..levels {
                let jet = level * parts..(level + 1) * parts;
                let matched = if a == b { shorter } else { [Wide::ZERO; 2] };
                shorter[..parts].copy_from_slice(&stored[jet.clone()]);
                decay(&mut stored[jet.clone()]);
                jet.clone().for_each(|at| stored[at] += running[at]);
                decay(&mut running[jet.clone()]);
                if a == b {
                    for (at, matched) in jet.zip(matched) {
                        running[at] += matched;
                        row_sums[at] += matched;
                    }
                    if level + 1 == levels {
                        visit(i, j, matched[0]);
                    }
                }
            }
            pace.step(len)?;
        }
        (sums.iter_mut().zip(row_sums)).for_each(|(sum, row)| *sum += row);
    }
    Ok(sums)
}

impl Kernel {
    /// The table of the suffix kernel at the greatest length p, for study.
    ///
    /// Entry `[i, j]` is the part of the raw K_p(s, t) that comes from occurrences ending at
    /// `s[i]` and `t[j]`, so the table sums to K_p. Weights and normalisation play no part.
    ///
    /// ```
    /// let table = ssk::Kernel::new(1, 0.5)?.suffix_table("gatta", "cata", ssk::Run::new())?;
    /// assert_eq!(table.row(1).to_vec(), [0.0, 0.25, 0.0, 0.25]);
    /// # Ok::<(), ssk::Error>(())
    /// ```
    pub fn suffix_table<S, T>(&self, s: &S, t: &T, run: Run<'_>) -> Result<Array2<f64>>
    where
        S: Sequence<Symbol: Symbol> + ?Sized,
        T: Sequence<Symbol = S::Symbol> + ?Sized,
    {
        self.require_all_gaps(Algorithm::Dp)?;
        let pair = Pair::new(s, t).0;
        let [n, m] = pair.table().map(<[u32]>::len);
        let numbers = (n + 2 * self.max_length()) as f64 * m as f64;
        check_result("the suffix table", numbers, "use shorter strings")?;
        let matches = Wide::from(self.match_decay()).pow(2 * self.max_length());
        let mut table = Array2::zeros((n, m));
        plain_dp(Task::value(self, run), pair.table(), |i, j, sum| {
            table[[i, j]] = (sum * matches).to_f64();
        })?;
        table.iter().try_for_each(|&cell| finite(cell).map(drop))?;
        Ok(table)
    }

    /// [`gradient`](Self::gradient) by the plain scalar dynamic programme, in arithmetic that
    /// neither overflows nor underflows. It is slow, and is what the tests trust.
    pub fn oracle_gradient<S, T>(&self, s: &S, t: &T, run: Run<'_>) -> Result<Gradient<f64>>
    where
        S: Sequence<Symbol: Symbol> + ?Sized,
        T: Sequence<Symbol = S::Symbol> + ?Sized,
    {
        let outputs = plain_outputs(Task::gradient(self, run)?, &Pair::new(s, t).0)?;
        Ok(Gradient::from_outputs(outputs))
    }

    /// [`value`](Self::value) by the plain scalar dynamic programme, in arithmetic that neither
    /// overflows nor underflows. It is slow, and is what the tests trust.
    pub fn oracle<S, T>(&self, s: &S, t: &T, run: Run<'_>) -> Result<f64>
    where
        S: Sequence<Symbol: Symbol> + ?Sized,
        T: Sequence<Symbol = S::Symbol> + ?Sized,
    {
        Ok(plain_outputs(Task::value(self, run), &Pair::new(s, t).0)?[0])
    }
}

fn plain_outputs(task: Task<'_>, pair: &Pair) -> Result<Vec<f64>> {
    task.kernel.require_all_gaps(Algorithm::Dp)?;
    let mut sums = Vec::new();
    for table in pair.tables(task.kernel.is_normalized()) {
        sums.extend(plain_dp(task, table, |_, _, _| ())?);
    }
    task.finish(&sums)
}
