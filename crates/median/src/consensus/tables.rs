//! Whole passes of the kernel over one candidate and one batch of reads.

use std::f64::consts::LN_2;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::band::{Band, LANES, Strip, WIDTH};
use super::copies::Read;
use super::kernel::{Column, LaneRow, Onward, Traits, backward, forward, log_dot, long_steps};
use super::part::Part;
use super::posterior::{Ballot, Counts, Errors, Posterior, Report};
use super::route::{Course, Detours, Route};
use super::row::{ACTIONS, DELETE, KEEP, Row, Table, ZEROS};
use super::tracks::{TRACKS, Tracks};

/// Skimming leaves out this many cells at each edge of the band.
const SKIMMED_MARGIN: usize = 2;

/// The band of one batch of reads, and its forward and backward columns.
#[derive(Debug, Default)]
pub(super) struct Tables {
    band: Band,
    route: Route,
    forward: Vec<Column>,
    backward: Vec<Column>,
}

/// Some steps of some lanes.
struct Walk<'a> {
    band: &'a Band,
    lanes: Range<usize>,
    rows: [&'a [Row]; TRACKS],
    /// The strip before each step, and after the last.
    strips: &'a [usize],
    traits: &'a Traits,
}

impl Tables {
    pub const BYTES_PER_SYMBOL: usize =
        size_of::<Strip>() + size_of::<[i32; LANES]>() + 2 * size_of::<Column>();

    pub fn lay(&mut self, level: Level, reads: &[Read], tracks: Tracks) {
        dispatch!(level, simd => self.band.lay(simd, reads, tracks));
    }

    /// How many symbols of a read the band holds. The rest were inserted in long stretches.
    pub fn kept(&self, read: usize) -> usize {
        let lanes = self.route.legs.iter().map(|leg| leg.lanes.start + read);
        lanes.map(|lane| self.band.lengths[lane] as usize).sum()
    }

    /// Sets the course that the passes take.
    pub fn follow(&mut self, level: Level, course: &Course) {
        dispatch!(level, simd => self.route.plan(simd, &mut self.band, course));
    }

    /// Fills the forward columns, and returns the log-likelihood of each read.
    pub fn forward(&mut self, level: Level, course: &Course, traits: &Traits) -> [f64; LANES] {
        let (steps, traits) = (self.route.steps(), &self.spread(traits));
        grow(&mut self.forward, steps + 1);
        self.forward[0] = self.start();
        let (start, rest) = self.forward.split_at_mut(1);
        let walk = Walk::along(&self.band, &self.route, course, traits);
        walk.extend::<0>(level, &start[0], rest, usize::MAX);
        self.logs(level, &self.forward[steps], &self.end())
    }

    /// Roughly, the log-likelihood of what each read makes of so many `rows`. No column is kept.
    pub fn skim(
        &self,
        level: Level,
        course: &Course,
        rows: usize,
        traits: &Traits,
    ) -> [f64; LANES] {
        let traits = &self.spread(traits);
        let mut walk = Walk::along(&self.band, &self.route, course, traits);
        let rest = if rows < course.rows.len() {
            walk.strips = &walk.strips[..=rows / self.route.legs.len()];
            Column::ANYTHING
        } else {
            self.end()
        };
        let (start, mut columns) = (self.start(), [Column::EMPTY; 2]);
        let last = walk.extend::<SKIMMED_MARGIN>(level, &start, &mut columns, 1);
        self.logs(level, last, &rest)
    }

    /// Fills the backward columns, and lists the likely errors. Follows [`forward`](Self::forward).
    pub fn errors(&mut self, level: Level, course: &Course, traits: &Traits) -> Ballot {
        let mut votes = Ballot {
            deletions: vec![0.0; course.rows.len()],
            others: Vec::with_capacity(self.band.reads * course.rows.len() / 4),
        };
        grow(&mut self.backward, self.route.steps() + 1);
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

    /// The change in the reads' weighted log-likelihood under each of `detours` from `course`.
    /// Follows [`errors`](Self::errors).
    pub fn gains(
        &self,
        level: Level,
        course: &Course,
        detours: &Detours,
        traits: &Traits,
    ) -> Vec<f64> {
        let mut gains = vec![0.0; detours.spans.len()];
        let (mut columns, mut strips) = ([Column::EMPTY; 2], Vec::with_capacity(2 * WIDTH));
        let spread = self.spread(traits);
        // A detour across a cut gains what it does on each side.
        for leg in &self.route.legs {
            let mut traits = Traits {
                weights: [0.0; LANES],
                tracks: [0; LANES],
                ..spread
            };
            traits.weights[leg.lanes.clone()].copy_from_slice(&spread.weights[leg.lanes.clone()]);
            let step = |row: usize| row.clamp(leg.rows.start, leg.rows.end) - leg.rows.start;
            let mut passed = 0;
            for (index, (gain, (old, count))) in gains.iter_mut().zip(&detours.spans).enumerate() {
                let rows = &detours.courses.rows[passed..][..*count];
                let places = &detours.courses.places[passed + index..][..*count];
                passed += count;
                let (from, to) = (step(old.start), step(old.end));
                if from == to
                    && !places
                        .first()
                        .is_some_and(|place| leg.stretch.contains(place))
                {
                    continue;
                }
                let row = |place: usize| places.iter().filter(|&&other| other < place).count();
                let own = row(leg.stretch.start)..row(leg.stretch.end);
                let within = places[own.clone()].iter().skip(1);
                strips.clear();
                strips.push(leg.strip(&course.places, from));
                strips.extend(within.map(|place| place - leg.stretch.start));
                strips.push(leg.strip(&course.places, to));
                let walk = Walk {
                    band: &self.band,
                    lanes: leg.lanes.clone(),
                    rows: [&rows[own]; TRACKS],
                    strips: &strips,
                    traits: &traits,
                };
                let new = walk.extend::<0>(level, &self.forward[from], &mut columns, 1);
                let (old, rest) = (&self.forward[to], &self.backward[to]);
                dispatch!(level, simd => for part in Part::all(simd, &leg.lanes) {
                    *gain += f64::from(gained(part, [old, new], rest, &traits));
                });
            }
        }
        gains
    }

    fn spread(&self, traits: &Traits) -> Traits {
        traits.spread(self.band.reads, self.band.tracks)
    }

    fn start(&self) -> Column {
        Column::certain(&self.band.strips[0], &[0; LANES], KEEP)
    }

    fn end(&self) -> Column {
        let strip = &self.band.strips[self.route.strips[self.route.steps()]];
        Column::certain(strip, &self.band.lengths, DELETE)
    }

    /// The logarithm of Σ F·B for each read.
    fn logs(&self, level: Level, forward: &Column, backward: &Column) -> [f64; LANES] {
        let (mut pieces, mut logs) = ([0.0; LANES], [0.0; LANES]);
        dispatch!(level, simd => for part in Part::all(simd, &self.band.lanes()) {
            part.store(log_dot(part, forward, backward), &mut pieces);
        });
        for leg in &self.route.legs {
            for (log, lane) in logs.iter_mut().zip(leg.lanes.clone()) {
                *log += f64::from(pieces[lane]) + f64::from(forward.exponent[lane]) * LN_2;
            }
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
        self.backward[self.route.steps() & kept] = self.end();
        let traits = &self.spread(traits);
        let walk = Walk::along(&self.band, &self.route, course, traits);
        for step in (0..self.route.steps()).rev() {
            let [strip, to] = walk.around(step);
            let [before, after] = neighbours(&mut self.backward, step, kept);
            let (mut after, moved) = (&*after, long_steps(simd, strip, to));
            let shifted;
            if let Some(steps) = moved {
                shifted = after.overshoot(steps, -1);
                after = &shifted;
            }
            for part in Part::all(simd, &walk.lanes) {
                let row = &LaneRow::new(part, &walk.rows, step, traits);
                backward(row, (strip, before), (to, after), onward);
                report.add(&Posterior {
                    row,
                    strip,
                    forward: &self.forward[step],
                    backward: before,
                    onward,
                    traits,
                });
            }
            report.close(step, &self.route.legs, traits);
        }
    }
}

impl<'a> Walk<'a> {
    /// All steps of all lanes.
    fn along(band: &'a Band, route: &'a Route, course: &'a Course, traits: &'a Traits) -> Self {
        Self {
            band,
            lanes: band.lanes(),
            rows: route.rows(course),
            strips: &route.strips,
            traits,
        }
    }

    #[inline(always)]
    fn around(&self, step: usize) -> [&'a Strip; 2] {
        let strips = &self.band.strips;
        [&strips[self.strips[step]], &strips[self.strips[step + 1]]]
    }

    /// Carries `start` forward. Keeps the column after each step as [`neighbours`] says, and returns
    /// the last.
    fn extend<'c, const MARGIN: usize>(
        &self,
        level: Level,
        start: &'c Column,
        columns: &'c mut [Column],
        kept: usize,
    ) -> &'c Column {
        let steps = self.strips.len() - 1;
        dispatch!(level, simd => for step in 0..steps {
            let [from, to] = self.around(step);
            let (before, after) = if step == 0 {
                (start, &mut columns[0])
            } else {
                let [before, after] = neighbours(columns, step - 1, kept);
                (&*before, after)
            };
            for part in Part::all(simd, &self.lanes) {
                let row = LaneRow::new(part, &self.rows, step, self.traits);
                forward::<_, MARGIN>(row, (from, before), (to, after));
            }
            if let Some(steps) = long_steps(simd, from, to) {
                *after = after.overshoot(steps, 1);
            }
        });
        steps
            .checked_sub(1)
            .map_or(start, |last| &columns[last & kept])
    }
}

/// How much likelier the reads of a part are, by weight, after the `new` column than after the `old`.
#[inline(always)]
fn gained<S: Simd>(part: Part<S>, [old, new]: [&Column; 2], rest: &Column, traits: &Traits) -> f32 {
    let doublings = part.load::<S::i32s>(&new.exponent) - part.load::<S::i32s>(&old.exponent);
    let change = log_dot(part, new, rest) - log_dot(part, old, rest);
    let gains = doublings.to_float::<S::f32s>().mul_add(LN_2 as f32, change);
    (gains * part.floats(&traits.weights)).reduce_sum()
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
