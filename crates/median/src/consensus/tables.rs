//! Whole passes of the kernel over one candidate and one batch of reads.

use std::f64::consts::LN_2;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::band::{Band, LANES, Strip, WIDTH};
use super::copies::Read;
use super::kernel::{Column, LaneRow, Onward, Traits, backward, dot, forward, long_steps};
use super::part::Part;
use super::posterior::{Counts, Errors, Posterior, Report, Vote};
use super::row::{ACTIONS, DELETE, KEEP, Row, Table, ZEROS};

/// A stretch of a candidate, as the kernel sees it.
#[derive(Clone, Debug, Default)]
pub(super) struct Course {
    pub rows: Vec<Row>,
    /// The index of the strip before each row, and after the last.
    pub strips: Vec<usize>,
}

/// Changes to a candidate, each as a short course in the place of some rows.
#[derive(Default)]
pub(super) struct Detours {
    /// The courses, end to end.
    pub courses: Course,
    /// For each, the rows that it replaces and how many it has.
    pub spans: Vec<(Range<usize>, usize)>,
}

/// The band of one batch of reads, and its forward and backward columns.
#[derive(Debug, Default)]
pub(super) struct Tables {
    band: Band,
    forward: Vec<Column>,
    backward: Vec<Column>,
}

impl Tables {
    pub const BYTES_PER_SYMBOL: usize = size_of::<Strip>() + 2 * size_of::<Column>();

    pub fn lay(&mut self, level: Level, reads: &[Read], median_length: usize) {
        dispatch!(level, simd => self.band.lay(simd, reads, median_length));
    }

    /// How many symbols of a read the band holds. The rest were inserted in long stretches.
    pub fn kept(&self, lane: usize) -> usize {
        self.band.lengths[lane] as usize
    }

    /// Fills the forward columns, and returns the log-likelihood of each read.
    pub fn forward(&mut self, level: Level, course: &Course, traits: &Traits) -> [f64; LANES] {
        let end = course.rows.len();
        grow(&mut self.forward, end + 1);
        self.forward[0] = self.start();
        let columns = (&mut self.forward[..], usize::MAX);
        extend(
            level,
            &self.band,
            (&course.rows, &course.strips),
            traits,
            columns,
        );
        self.logs(level, &self.forward[end], &self.end(course))
    }

    /// The log-likelihood of what each read makes of the first `rows`. No column is kept.
    pub fn skim(
        &self,
        level: Level,
        course: &Course,
        rows: usize,
        traits: &Traits,
    ) -> [f64; LANES] {
        let mut columns = [self.start(); 2];
        let (rows, rest) = match course.rows.len() {
            all if all <= rows => (all, self.end(course)),
            _ => (rows, Column::ANYTHING),
        };
        extend(
            level,
            &self.band,
            (&course.rows[..rows], &course.strips),
            traits,
            (&mut columns, 1),
        );
        self.logs(level, &columns[rows % 2], &rest)
    }

    /// Fills the backward columns, and lists the likely errors. Follows [`forward`](Self::forward).
    pub fn errors(&mut self, level: Level, course: &Course, traits: &Traits) -> Vec<Vote> {
        let mut votes = Vec::with_capacity(4 * course.rows.len());
        grow(&mut self.backward, course.rows.len() + 1);
        dispatch!(level, simd => {
            self.retrace(simd, course, traits, usize::MAX, &mut Errors::new(&mut votes));
        });
        votes
    }

    /// The expected outcomes at each row. Follows [`forward`](Self::forward), and spoils the
    /// backward columns.
    pub fn counts(&mut self, level: Level, course: &Course, traits: &Traits) -> Vec<Table> {
        let mut counts = vec![ZEROS; course.rows.len()];
        grow(&mut self.backward, 2);
        dispatch!(level, simd => {
            self.retrace(simd, course, traits, 1, &mut Counts::new(simd, &mut counts));
        });
        counts
    }

    /// The change in the reads' weighted log-likelihood under each of `detours`. Follows
    /// [`errors`](Self::errors).
    pub fn gains(&self, level: Level, detours: &Detours, traits: &Traits) -> Vec<f64> {
        let mut columns = [Column::EMPTY; 2];
        let (courses, mut passed) = (&detours.courses, 0);
        let gain = |(index, &(ref rows, count)): (usize, &(Range<usize>, usize))| {
            let course = (
                &courses.rows[passed..][..count],
                &courses.strips[passed + index..],
            );
            passed += count;
            columns[0] = self.forward[rows.start];
            extend(level, &self.band, course, traits, (&mut columns, 1));
            let (old, new) = (&self.forward[rows.end], &columns[count % 2]);
            let [before, after] = [old, new].map(|f| self.dots(level, f, &self.backward[rows.end]));
            let gain = |lane: usize| {
                let ratio = f64::from(after[lane]) / f64::from(before[lane]);
                let doublings = f64::from(new.exponent[lane] - old.exponent[lane]);
                f64::from(traits.weights[lane]) * (ratio.ln() + doublings * LN_2)
            };
            (0..self.band.reads).map(gain).sum::<f64>()
        };
        detours.spans.iter().enumerate().map(gain).collect()
    }

    fn start(&self) -> Column {
        Column::certain(&self.band.strips[0], &[0; LANES], KEEP)
    }

    fn end(&self, course: &Course) -> Column {
        let strip = &self.band.strips[course.strips[course.rows.len()]];
        Column::certain(strip, &self.band.lengths, DELETE)
    }

    fn dots(&self, level: Level, forward: &Column, backward: &Column) -> [f32; LANES] {
        let mut sums = [1.0; LANES];
        dispatch!(level, simd => for part in Part::all(simd, self.band.reads) {
            part.store(dot(part, forward, backward), &mut sums);
        });
        sums
    }

    /// The logarithm of Σ F·B for each read.
    fn logs(&self, level: Level, forward: &Column, backward: &Column) -> [f64; LANES] {
        let (sums, mut logs) = (self.dots(level, forward, backward), [0.0; LANES]);
        for (lane, log) in logs[..self.band.reads].iter_mut().enumerate() {
            *log = f64::from(sums[lane].ln()) + f64::from(forward.exponent[lane]) * LN_2;
        }
        logs
    }

    /// The backward pass, which keeps its columns as [`neighbours`] says.
    #[inline(always)]
    fn retrace<S: Simd>(
        &mut self,
        simd: S,
        course: &Course,
        traits: &Traits,
        kept: usize,
        report: &mut impl Report<S>,
    ) {
        let zero = S::f32s::splat(simd, 0.0);
        let onward = &mut [Onward {
            rest: [zero; ACTIONS],
            inserted: zero,
        }; WIDTH];
        self.backward[course.rows.len() & kept] = self.end(course);
        for (position, row) in course.rows.iter().enumerate().rev() {
            let strip = &self.band.strips[course.strips[position]];
            let to = &self.band.strips[course.strips[position + 1]];
            let [before, after] = neighbours(&mut self.backward, position, kept);
            let (mut after, moved) = (&*after, long_steps(simd, strip, to));
            let shifted;
            if let Some(steps) = moved {
                shifted = after.overshoot(steps, -1);
                after = &shifted;
            }
            for part in Part::all(simd, self.band.reads) {
                let row = &LaneRow::new(part, row, traits);
                backward(row, (strip, before), (to, after), onward);
                report.add(&Posterior {
                    row,
                    strip,
                    forward: &self.forward[position],
                    backward: before,
                    onward,
                    traits,
                });
            }
            report.close(position);
        }
    }
}

fn grow(columns: &mut Vec<Column>, count: usize) {
    // Doubling the capacity for one more symbol would double the memory of a long group.
    if count > columns.capacity() {
        *columns = Vec::new();
        columns.reserve_exact(count + count / 16);
    }
    columns.resize(columns.len().max(count), Column::EMPTY);
}

/// The columns before and after a row. `kept` masks their indices: all bits keep every column,
/// and 1 makes two columns take turns, which stay in the cache.
#[inline(always)]
fn neighbours(columns: &mut [Column], row: usize, kept: usize) -> [&mut Column; 2] {
    let pair = columns.get_disjoint_mut([row & kept, (row + 1) & kept]);
    pair.expect("there is a column on each side of a row")
}

/// Carries `columns[0]` forward along `rows`, on the `strips` that are before and after each.
fn extend(
    level: Level,
    band: &Band,
    (rows, strips): (&[Row], &[usize]),
    traits: &Traits,
    (columns, kept): (&mut [Column], usize),
) {
    dispatch!(level, simd => for (position, row) in rows.iter().enumerate() {
        let from = &band.strips[strips[position]];
        let to = &band.strips[strips[position + 1]];
        let [before, after] = neighbours(columns, position, kept);
        for part in Part::all(simd, band.reads) {
            forward(LaneRow::new(part, row, traits), (from, before), (to, after));
        }
        if let Some(steps) = long_steps(simd, from, to) {
            *after = after.overshoot(steps, 1);
        }
    });
}
