//! A candidate as the kernel sees it: its rows, and the strips that they lie between.

use std::ops::Range;

use edit_core::{Edit, Operation};
use fearless_simd::Simd;

use super::band::Band;
use super::row::Row;
use super::tracks::TRACKS;

/// A stretch of a candidate.
#[derive(Clone, Debug, Default)]
pub(super) struct Course {
    pub rows: Vec<Row>,
    /// The position in the median before each row, and after the last.
    pub places: Vec<usize>,
}

impl Course {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.places.clear();
    }

    /// Fills the empty `places` for a whole candidate, given a script from the median to it.
    pub fn place(&mut self, edits: &[Edit], median_length: usize) {
        let places = &mut self.places;
        let mut next = 0;
        for edit in edits {
            places.extend(next..edit.source);
            next = edit.source;
            match edit.operation {
                Operation::Insert => places.push(next),
                Operation::Delete => next += 1,
                Operation::Replace => {}
            }
        }
        places.extend(next..median_length + 2);
        places[0] = 0;
    }
}

/// Changes to a candidate, each as a short course in the place of some rows.
#[derive(Debug, Default)]
pub(super) struct Detours {
    /// The courses, end to end.
    pub courses: Course,
    /// For each, the rows that it replaces and how many it has.
    pub spans: Vec<(Range<usize>, usize)>,
}

/// The share of a course that one track has.
#[derive(Clone, Debug)]
pub(super) struct Leg {
    pub lanes: Range<usize>,
    /// Its rows of the median, and of the course.
    pub stretch: Range<usize>,
    pub rows: Range<usize>,
}

impl Leg {
    /// The track's strip after so many steps along a course with these `places`.
    pub fn strip(&self, places: &[usize], step: usize) -> usize {
        match step.checked_sub(self.rows.len()) {
            _ if step == 0 => 0,
            None => places[self.rows.start + step] - self.stretch.start,
            Some(idle) => self.stretch.len() + idle,
        }
    }

    /// The row of the course that it takes at `step`, unless it has ended.
    #[inline(always)]
    pub fn position(&self, step: usize) -> Option<usize> {
        (step < self.rows.len()).then_some(self.rows.start + step)
    }
}

/// How the tracks of a band follow a course together.
#[derive(Debug, Default)]
pub(super) struct Route {
    pub legs: Vec<Leg>,
    /// The strip before each step, and after the last.
    pub strips: Vec<usize>,
}

impl Route {
    /// Where tracks are at different strips, `band` gets one that has the lanes of each.
    #[inline(always)]
    pub fn plan<S: Simd>(&mut self, simd: S, band: &mut Band, course: &Course) {
        let places = &course.places[..course.rows.len()];
        let row = |place: usize| places.partition_point(|&other| other < place);
        let legs = band
            .tracks
            .stretches()
            .enumerate()
            .map(|(track, stretch)| Leg {
                lanes: band.tracks.lanes(track, band.reads),
                rows: row(stretch.start)..row(stretch.end),
                stretch,
            });
        self.legs.clear();
        self.legs.extend(legs);
        self.strips.clear();
        if self.legs.len() == 1 {
            return self.strips.extend(&course.places);
        }
        let last = band.forget_blends();
        // An idle step leaves each track in the state that the end mark does.
        let steps = self
            .legs
            .iter()
            .fold(0, |most, leg| most.max(leg.rows.len()))
            + 1;
        for step in 0..=steps {
            let mut strips = [0; TRACKS];
            for (strip, leg) in strips.iter_mut().zip(&self.legs) {
                *strip = leg.strip(places, step).min(last);
            }
            self.strips
                .push(band.blend(simd, &strips[..self.legs.len()]));
        }
    }

    pub fn steps(&self) -> usize {
        self.strips.len() - 1
    }

    /// The rows of each track.
    pub fn rows<'c>(&self, course: &'c Course) -> [&'c [Row]; TRACKS] {
        let rows = |leg: &Leg| &course.rows[leg.rows.clone()];
        std::array::from_fn(|track| self.legs.get(track).map_or(&[][..], rows))
    }
}
