//! The objective: minus the logarithm of a candidate's probability, given all reads.
//!
//! One forward and one backward pass show which errors the reads would need to have made. Those
//! that many reads share are proposed as edits, and each is scored exactly, by recomputing the few
//! columns whose context it changes. The next candidate keeps the scores of those that lie far from
//! where it differs.

use std::f64::consts::LN_2;
use std::ops::Range;

use edit_core::Run;
use rustc_hash::FxHashMap;
use seq_batch::Reservation;

use super::band::LANES;
use super::batch::{Batch, Batches, Workspace};
use super::channel::{Channel, View};
use super::copies::{Copies, Read};
use super::kernel::Traits;
use super::limits::reserve;
use super::proposals::Votes;
use super::route::Course;
use super::row::{CLASSES, DELETE, INSERT, KEEP, STATE_AFTER, Table, action, combine};
use super::splice::{Choices, Key, Splice};
use crate::Error;

use crate::search::{Scored, Scorer};

/// The share of strings that are taken to belong to another group, before looking at them.
pub(super) const STRAY_SHARE: f64 = 0.01;
/// A read's own count of edits and the typical count weigh equally at this many.
const NOISE_PRIOR: f32 = 60.0;
/// No read is taken to be more than this many times as noisy as is typical.
const MOST_NOISE: f32 = 4.0;
/// A read's class is plain from a stretch that typically holds this many edits.
const TELLING_EDITS: f32 = 20.0;

/// A smaller gain than this, in nats, is a tie, which the median wins.
const LEAST_GAIN: f64 = 0.3;
/// How many splices are scored together, which bounds their memory.
const DETOURS_AT_ONCE: usize = 4096;
/// With a fixed length, an insertion or deletion that costs less than this needs partners.
const CLOSE: f64 = 6.0;
/// A symbol further than this from a splice is taken not to sway its score.
const SWAY: usize = 8;

/// A string, its cost, and the changes to it that were scored.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub string: Vec<u32>,
    pub cost: f64,
    pub splices: Vec<Splice>,
}

impl Candidate {
    /// The ways to change it that give `length`, if there is one.
    pub fn choices(&self, length: Option<usize>) -> Choices<'_> {
        let growth = length.map(|length| length as isize - self.string.len() as isize);
        Choices::new(&self.string, &self.splices, growth)
    }
}

/// The splices that were scored for one candidate. Most are the same for the next.
#[derive(Default)]
struct Known {
    string: Vec<u32>,
    /// The start and delta of each, by its key with its place in the median for a start.
    splices: FxHashMap<Key, (usize, f64)>,
}

impl Known {
    fn new(
        Candidate {
            string, splices, ..
        }: Candidate,
        places: &[usize],
    ) -> Self {
        let entry = |splice: &Splice| (Self::key(splice, places), (splice.start, splice.delta));
        let splices = splices.iter().map(entry).collect();
        Self { string, splices }
    }

    fn key(splice: &Splice, places: &[usize]) -> Key {
        let start = places[splice.start];
        Splice { start, ..*splice }.key()
    }

    /// The delta of `splice` on `source`, if it was scored in the same surroundings.
    fn delta(&self, source: &[u32], places: &[usize], splice: &Splice) -> Option<f64> {
        let &(start, delta) = self.splices.get(&Self::key(splice, places))?;
        let claimed = splice.claim(source).len();
        let around = |string: &[u32], start: usize| {
            start.saturating_sub(SWAY)..string.len().min(start + claimed + SWAY)
        };
        let same = self.string[around(&self.string, start)] == source[around(source, splice.start)];
        same.then_some(delta)
    }
}

/// Scores candidates against one group.
pub(super) struct Likelihood<'a> {
    copies: &'a Copies,
    view: &'a View<'a>,
    length: Option<usize>,
    run: Run<'a>,
    batches: Batches<'a>,
    /// The string whose course the batches follow.
    source: Option<Vec<u32>>,
    last: Option<Candidate>,
    _memory: Reservation,
}

impl<'a> Likelihood<'a> {
    /// Until [`classify`](Self::classify), every read has the average class and none is a stray.
    pub fn new(
        copies: &'a Copies,
        view: &'a View<'a>,
        length: Option<usize>,
        space: &'a mut Workspace,
        run: Run<'a>,
    ) -> Result<Self, Error> {
        let _memory = reserve(run, copies.reads.len(), copies.median.len(), 0)?;
        let traits = |reads: &[Read]| {
            let mut traits = Traits {
                classes: view.channel.shares.map(|share| [share; LANES]),
                noise: [1.0; LANES],
                weights: [0.0; LANES],
                tracks: [0; LANES],
            };
            for (lane, read) in reads.iter().enumerate() {
                traits.noise[lane] = noise(read, copies, view.channel);
                traits.weights[lane] = read.weight as f32;
            }
            traits
        };
        let traits = copies.reads.chunks(LANES).map(traits).collect();
        Ok(Self {
            copies,
            view,
            length,
            run,
            batches: Batches::new(copies, traits, space, run),
            source: None,
            last: None,
            _memory,
        })
    }

    /// Says how likely one read is to be in each class.
    pub fn set_classes(&mut self, read: usize, chances: [f32; CLASSES]) {
        self.batches.set_classes(read, chances);
    }

    /// Finds each read's class if the classes differ, taking `source` as the truth. Returns whether
    /// each belongs to the group: whether it is likelier as a copy than as a random string. If none
    /// does, all count.
    pub fn classify(&mut self, source: &[u32]) -> Result<Vec<bool>, Error> {
        self.set_course(source)?;
        let (channel, symbol_cost) = (self.view.channel, self.view.symbol_cost());
        let judge = |batch: &mut Batch<'_>| -> Vec<bool> {
            if channel.has_classes() {
                batch.classify((TELLING_EDITS / channel.edit_rate) as usize, channel.shares);
            }
            let logs = batch.logs();
            let belongs = |(lane, read): (usize, &Read)| {
                let kept = batch.kept(lane) as f64;
                let as_copy = logs[lane] - (read.symbols.len() as f64 - kept) * LN_2;
                as_copy > STRAY_SHARE.ln() - kept * symbol_cost - kept.ln_1p()
            };
            batch.reads.iter().enumerate().map(belongs).collect()
        };
        let mut members = vec![false; self.copies.reads.len()];
        self.batches.each(judge, |first, belong| {
            members[first..][..belong.len()].copy_from_slice(&belong);
        })?;
        if members.contains(&true) {
            let strays = (0..members.len()).filter(|&read| !members[read]);
            strays.for_each(|read| self.batches.set_aside(read));
        }
        Ok(members)
    }

    /// `scale` times the expected number of each outcome at each position of `source`, and at its
    /// end mark.
    pub fn count(&mut self, source: &[u32], scale: f32) -> Result<Vec<Table>, Error> {
        self.set_course(source)?;
        let mut sums = Vec::new();
        let add = |_, counts: Vec<Table>| {
            if sums.is_empty() {
                return sums = counts;
            }
            for (sums, counts) in sums.iter_mut().zip(&counts) {
                combine(sums, counts, |sum, count| sum + count);
            }
        };
        self.batches.each(|batch| batch.counts(scale), add)?;
        Ok(sums)
    }

    fn set_course(&mut self, source: &[u32]) -> Result<(), Error> {
        if self.source.as_deref() == Some(source) {
            return Ok(());
        }
        self.source = Some(source.to_vec());
        let edits = self.copies.edits_to(source, self.run)?;
        let (level, course) = (self.run.simd_level().level(), self.batches.new_course());
        (self.view).add_rows(level, source, 0..source.len() + 1, &mut course.rows);
        course.place(&edits, self.copies.median.len());
        Ok(())
    }

    /// The cost of `source`, and of the changes to it that are worth considering.
    pub fn candidate(&mut self, source: &[u32]) -> Result<Candidate, Error> {
        if let Some(last) = self.last.as_ref().filter(|last| last.string == source) {
            return Ok(last.clone());
        }
        let last = self
            .last
            .take()
            .filter(|last| self.source.as_ref() == Some(&last.string));
        let known = last.map_or_else(Known::default, |last| {
            Known::new(last, &self.batches.course().places)
        });
        self.set_course(source)?;
        let mut cost = source.len() as f64 * self.view.symbol_cost();
        let mut votes = Votes::new(
            source,
            self.batches.weight(),
            self.view.channel.edit_rate,
            self.copies.alphabet_size,
        );
        self.batches.each(
            |batch| batch.errors(),
            |_, (log, errors)| {
                cost -= log;
                votes.add(&errors);
            },
        )?;
        let mut splices = votes.supported();
        self.rescore(source, &mut splices, &known)?;
        if let Some(length) = self.length {
            let growth = length as isize - source.len() as isize;
            let is_needed = |sign: isize| {
                let close = |splice: &Splice| splice.growth() * sign < 0 && splice.delta < CLOSE;
                growth * sign > 0 || splices.iter().any(close)
            };
            let signs: Vec<_> = [1, -1]
                .into_iter()
                .filter(|&sign| is_needed(sign))
                .collect();
            if !signs.is_empty() {
                let mut spare = votes.spare(&signs, growth, &splices);
                self.rescore(source, &mut spare, &known)?;
                splices.append(&mut spare);
            }
        }
        let candidate = Candidate {
            string: source.to_vec(),
            cost,
            splices,
        };
        Ok(self.last.insert(candidate).clone())
    }

    /// About how much longer a copy of these positions of the last candidate is expected to be.
    pub fn drift(&self, positions: Range<usize>) -> f64 {
        let rows = self.batches.course().rows[positions].iter();
        let classes = rows.flat_map(|row| row.chances.iter().zip(self.view.channel.shares));
        let chance = |class: &[f32], what| class[action(STATE_AFTER[KEEP], what)];
        classes
            .map(|(class, share)| {
                f64::from(share * (chance(class, INSERT) - chance(class, DELETE)))
            })
            .sum()
    }

    /// Sets the `delta` of each of `splices` on `source`, whose tables were the last to be filled.
    fn rescore(
        &mut self,
        source: &[u32],
        splices: &mut [Splice],
        known: &Known,
    ) -> Result<(), Error> {
        let (places, symbol_cost) = (&self.batches.course().places, self.view.symbol_cost());
        let mut unknown = Vec::with_capacity(splices.len());
        for splice in splices {
            if let Some(delta) = known.delta(source, places, splice) {
                splice.delta = delta;
            } else {
                splice.delta = splice.growth() as f64 * symbol_cost;
                unknown.push(splice);
            }
        }
        for splices in unknown.chunks_mut(DETOURS_AT_ONCE) {
            self.set_detours(source, splices);
            let subtract = |_, gains: Vec<f64>| {
                for (splice, gain) in splices.iter_mut().zip(gains) {
                    splice.delta -= gain;
                }
            };
            self.batches.each(|batch| batch.gains(), subtract)?;
        }
        Ok(())
    }

    /// Works out the rows that each splice changes, and what takes their place.
    fn set_detours(&mut self, source: &[u32], splices: &[&mut Splice]) {
        let (reach, level) = (self.view.reach, self.run.simd_level().level());
        let (Course { places: known, .. }, detours) = self.batches.new_detours();
        let Course { rows, places } = &mut detours.courses;
        let mut symbols = Vec::with_capacity(2 * (reach.before + reach.after + 2));
        for splice in splices {
            let (start, end) = (splice.start, splice.start + splice.removed);
            let old = start.saturating_sub(reach.after)
                ..(end + reach.before.max(1)).min(source.len() + 1);
            let first = old.start.saturating_sub(reach.before);
            symbols.clear();
            symbols.extend(&source[first..start]);
            symbols.extend(splice.symbols());
            symbols.extend(&source[end..source.len().min(old.end + reach.after)]);
            let [more, fewer] = [1, -1].map(|sign| (sign * splice.growth()).max(0) as usize);
            places.extend(&known[old.start..=start]);
            places.extend(std::iter::repeat_n(known[start], more));
            places.extend(&known[start + 1 + fewer..=old.end]);
            let (from, count) = (old.start - first, old.len() + more - fewer);
            self.view
                .add_rows(level, &symbols, from..from + count, rows);
            detours.spans.push((old, count));
        }
    }
}

/// How many times likelier errors are in `read` than in a typical copy.
pub(super) fn noise(read: &Read, copies: &Copies, channel: &Channel) -> f32 {
    let typical = channel.edit_rate * copies.median.len() as f32;
    ((read.edits.len() as f32 + NOISE_PRIOR) / (typical + NOISE_PRIOR)).min(MOST_NOISE)
}

impl Scorer<u32> for Likelihood<'_> {
    fn score(&mut self, scored: &mut Scored<u32>, _tie_break: u32) -> Result<(), Error> {
        let candidate = self.candidate(&scored.string)?;
        scored.cost = candidate.cost;
        scored
            .moves
            .extend(candidate.splices.iter().filter_map(Splice::as_move));
        Ok(())
    }

    fn tolerance(&self, cost: f64) -> f64 {
        LEAST_GAIN + 1e-7 * cost.abs()
    }
}
