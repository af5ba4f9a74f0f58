//! Estimates of the work of the algorithms that can explode, made before they start.
//!
//! A step is about a nanosecond.

use crate::error::Result;
use crate::limits::{MATRIX_STEPS, PAIR_STEPS, check_memory, check_steps};
use crate::match_list::count_preceding;
use crate::pair::Pair;
use crate::task::Task;
use crate::textbook::binomials;
use crate::{Algorithm, trie};

/// Pairs from which the work of a matrix is estimated.
const SAMPLE: usize = 24;

/// The steps and the bytes for one of a pair's tables, unless they are too many. Both are 0 for an
/// algorithm that has no limit on steps.
pub(crate) fn estimate(task: Task<'_>, pair: &Pair, sides: [usize; 2]) -> Result<(f64, f64)> {
    let algorithm = task.kernel.algorithm();
    let table = pair.table_of(sides);
    if algorithm.is_tuned() || task.is_void(table) {
        return Ok((0.0, 0.0));
    }
    let [n, m] = table.map(<[u32]>::len);
    let (p, cells, matches) = (task.levels(), n as f64 * m as f64, pair.matches(sides));
    let rounds = (p - 1) as f64;
    let (steps, bytes) = match algorithm {
        Algorithm::Naive => {
            let (mut occurrences, mut distinct) = (0.0, 0.0);
            for length in [n, m] {
                for (q, ways) in (1..).zip(binomials(length).take(p)) {
                    occurrences += ways;
                    distinct += ways.min((pair.counts().len() as f64).powi(q));
                }
            }
            (16.0 * occurrences, distinct * (128 + 4 * p) as f64)
        }
        Algorithm::SuffixRecursion => ((rounds * matches + 4.0 * p as f64) * cells, 32.0 * cells),
        Algorithm::Trie => {
            let shared = |count: &&[usize; 2]| sides.iter().all(|&side| count[side] > 0);
            let symbols = pair.counts().iter().filter(shared).count();
            (
                trie::steps(task, symbols, n.min(m), n + m, p),
                trie::bytes(task, n + m),
            )
        }
        Algorithm::ListScan => (rounds * matches * matches / 2.0, 32.0 * matches),
        _ => {
            let depth = matches.max(2.0).log2();
            let bytes = matches * (80.0 + 8.0 * depth);
            // Counting takes time in proportion to the matches.
            check_memory(algorithm, bytes)?;
            let reported = if p > 1 { count_preceding(table) } else { 0.0 };
            let search = 8.0 * matches * depth;
            let query = match algorithm {
                Algorithm::KdTree => 8.0 * matches.powf(1.5),
                Algorithm::RangeTree => search * depth / 4.0,
                _ => search,
            };
            match algorithm {
                Algorithm::ListOfLists => {
                    (2.0 * search + p as f64 * reported, bytes + 4.0 * reported)
                }
                _ => (search + rounds * (query + reported), bytes),
            }
        }
    };
    check_steps(algorithm, steps, PAIR_STEPS)?;
    check_memory(algorithm, bytes)?;
    Ok((steps, bytes))
}

/// Refuses a matrix whose longest strings, or whose `pairs` in all, would take too long.
pub(crate) fn check_matrix(task: Task<'_>, sides: [&[&[u32]]; 2], pairs: f64) -> Result<()> {
    let algorithm = task.kernel.algorithm();
    let [Some(s), Some(t)] = sides.map(|side| side.iter().max_by_key(|string| string.len())) else {
        return Ok(());
    };
    let longest = Pair::new(s, t).0;
    for &sides in Pair::sides(task.kernel.is_normalized()) {
        estimate(task, &longest, sides)?;
    }
    let samples = SAMPLE.min(pairs as usize);
    // The trie walks a string once for a whole tile of pairs.
    let sharing = match algorithm {
        Algorithm::Trie => sides[0].len().min(sides[1].len()).min(32) as f64,
        _ => 1.0,
    };
    let mut total = 0.0;
    for sample in 0..samples {
        let row = sample * sides[0].len() / samples;
        let column = (7 * sample + 1) % samples * sides[1].len() / samples;
        let pair = Pair::new(sides[0][row], sides[1][column]).0;
        total += estimate(task, &pair, [0, 1])?.0 * pairs / sharing / samples as f64;
        let so_far = total * samples as f64 / (sample + 1) as f64;
        if total > MATRIX_STEPS {
            return check_steps(algorithm, so_far, MATRIX_STEPS);
        }
    }
    Ok(())
}
