//! A group's reads in batches, which take turns in a bounded number of tables and share threads.

use edit_core::Run;
use fearless_simd::Level;

use super::band::LANES;
use super::copies::{Copies, Read};
use super::kernel::Traits;
use super::posterior::Ballot;
use super::route::{Course, Detours};
use super::row::{CLASSES, Table};
use super::tables::Tables;
use super::tracks::Tracks;
use crate::Error;

/// Batches whose tables do not fit in this many bytes take turns, and are computed twice.
pub(super) const TABLE_BYTES: usize = 64 << 20;
/// About what a pass takes for one batch and one source symbol.
const NANOSECONDS_A_COLUMN: f64 = 50.0;

/// Memory that one thread reuses from group to group.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    slots: Vec<Slot>,
    course: Course,
    detours: Detours,
}

#[derive(Debug, Default)]
struct Slot {
    tables: Tables,
    /// The batch whose band the tables hold.
    batch: Option<usize>,
    /// Whether they follow the present course.
    routed: bool,
    /// The log-likelihoods, while the forward columns are up to date.
    logs: Option<[f64; LANES]>,
    /// Whether the backward columns are too.
    retraced: bool,
}

/// All the reads of a group, against one candidate.
pub(super) struct Batches<'a> {
    reads: &'a [Read],
    median_length: usize,
    tracks: Tracks,
    traits: Vec<Traits>,
    /// The first `count` are in use.
    slots: &'a mut Vec<Slot>,
    count: usize,
    course: &'a mut Course,
    detours: &'a mut Detours,
    run: Run<'a>,
}

impl<'a> Batches<'a> {
    /// `traits` has an entry for each batch of `reads`.
    pub fn new(
        Copies { reads, median, .. }: &'a Copies,
        traits: Vec<Traits>,
        Workspace {
            slots,
            course,
            detours,
        }: &'a mut Workspace,
        run: Run<'a>,
    ) -> Self {
        let median_length = median.len();
        let fitting = TABLE_BYTES / (Tables::BYTES_PER_SYMBOL * (median_length + 2));
        let count = fitting.clamp(1, traits.len());
        slots.resize_with(slots.len().min(fitting).max(count), Slot::default);
        slots.iter_mut().for_each(|slot| slot.batch = None);
        Self {
            reads,
            median_length,
            tracks: Tracks::new(reads, median),
            traits,
            slots,
            count,
            course,
            detours,
            run,
        }
    }

    pub fn course(&self) -> &Course {
        self.course
    }

    /// An empty course, which the batches follow once it is filled.
    pub fn new_course(&mut self) -> &mut Course {
        self.slots.iter_mut().for_each(|slot| slot.routed = false);
        self.course.clear();
        self.course
    }

    /// The course, and empty detours from it, which [`Batch::gains`] takes once they are filled.
    pub fn new_detours(&mut self) -> (&Course, &mut Detours) {
        self.detours.courses.clear();
        self.detours.spans.clear();
        (self.course, self.detours)
    }

    /// Says how likely one read is to be in each class.
    pub fn set_classes(&mut self, read: usize, chances: [f32; CLASSES]) {
        self.traits[read / LANES].set_classes(read % LANES, chances);
        self.slots[read / LANES % self.count].logs = None;
    }

    /// Makes one read count for nothing.
    pub fn set_aside(&mut self, read: usize) {
        self.traits[read / LANES].weights[read % LANES] = 0.0;
    }

    /// The weight of all reads.
    pub fn weight(&self) -> f64 {
        let weights = self.traits.iter().flat_map(|traits| traits.weights);
        weights.map(f64::from).sum()
    }

    /// Runs `task` on every batch, and gives `gather` each result with the index of the batch's
    /// first read, in an order that threads do not change.
    pub fn each<R: Send>(
        &mut self,
        task: impl Fn(&mut Batch<'_>) -> R + Sync,
        mut gather: impl FnMut(usize, R),
    ) -> Result<(), Error> {
        let (count, level) = (self.count, self.run.simd_level().level());
        let (course, detours) = (&*self.course, &*self.detours);
        let run_batch = |(index, (slot, traits)): (usize, (&mut Slot, &mut Traits))| {
            let reads = &self.reads[index * LANES..];
            let reads = &reads[..reads.len().min(LANES)];
            if slot.batch.replace(index) != Some(index) {
                slot.tables.lay(level, reads, self.tracks);
                slot.routed = false;
            }
            if !std::mem::replace(&mut slot.routed, true) {
                slot.tables.follow(level, course);
                slot.logs = None;
            }
            let mut batch = Batch {
                reads,
                traits,
                slot,
                course,
                detours,
                level,
            };
            (index * LANES, task(&mut batch))
        };
        if let [traits] = &mut self.traits[..] {
            self.run.check()?;
            gather(0, run_batch((0, (&mut self.slots[0], traits))).1);
            return Ok(());
        }
        let mut turns: Vec<_> = self.traits.chunks_mut(count).enumerate().collect();
        // The batches that are still in their slots go first.
        if self.slots[0].batch.is_some_and(|batch| batch > 0) {
            turns.reverse();
        }
        for (turn, traits) in turns {
            let work = NANOSECONDS_A_COLUMN * (traits.len() * self.median_length) as f64;
            let batches = (turn * count..).zip(self.slots.iter_mut().zip(traits));
            let run = self.run.for_work(work);
            let results = run.map(batches, |batch| Ok::<_, Error>(run_batch(batch)))?;
            for (first, result) in results {
                gather(first, result);
            }
        }
        Ok(())
    }
}

impl Drop for Batches<'_> {
    /// The memory of a long group is not kept, as another thread may be waiting for it.
    fn drop(&mut self) {
        if self.count * self.median_length * Tables::BYTES_PER_SYMBOL > TABLE_BYTES / 2 {
            self.slots.clear();
            (*self.course, *self.detours) = Default::default();
        }
    }
}

/// One batch in its tables. Each pass is made only if a result needs it.
pub(super) struct Batch<'a> {
    pub reads: &'a [Read],
    traits: &'a mut Traits,
    slot: &'a mut Slot,
    course: &'a Course,
    detours: &'a Detours,
    level: Level,
}

impl Batch<'_> {
    /// Finds each read's class from the first `rows`, where the classes have these `shares`.
    pub fn classify(&mut self, rows: usize, shares: [f32; CLASSES]) {
        let logs: [_; CLASSES] = std::array::from_fn(|class| {
            let mut certain = *self.traits;
            certain.classes = std::array::from_fn(|other| [f32::from(other == class); LANES]);
            (self.slot.tables).skim(self.level, self.course, rows, &certain)
        });
        for lane in 0..self.reads.len() {
            let best = logs.iter().map(|logs| logs[lane]).fold(f64::MIN, f64::max);
            let joint: [f32; CLASSES] = std::array::from_fn(|class| {
                shares[class] * ((logs[class][lane] - best) as f32).exp()
            });
            let total: f32 = joint.iter().sum();
            (self.traits).set_classes(lane, joint.map(|chance| chance / total));
        }
        self.slot.logs = None;
    }

    /// How many symbols of a read the band holds.
    pub fn kept(&self, lane: usize) -> usize {
        self.slot.tables.kept(lane)
    }

    /// The log-likelihood of each read.
    pub fn logs(&mut self) -> [f64; LANES] {
        *self.slot.logs.get_or_insert_with(|| {
            self.slot.retraced = false;
            (self.slot.tables).forward(self.level, self.course, self.traits)
        })
    }

    /// The weighted log-likelihood, and the errors that the reads probably made.
    pub fn errors(&mut self) -> (f64, Ballot) {
        let logs = self.logs().into_iter().zip(self.traits.weights);
        let total = logs.map(|(log, weight)| log * f64::from(weight)).sum();
        self.slot.retraced = true;
        let votes = (self.slot.tables).errors(self.level, self.course, self.traits);
        (total, votes)
    }

    /// `scale` times the expected outcomes at each position.
    pub fn counts(&mut self, scale: f32) -> Vec<Table> {
        self.logs();
        self.slot.retraced = false;
        let mut traits = *self.traits;
        traits.weights = traits.weights.map(|weight| scale * weight);
        (self.slot.tables).counts(self.level, self.course, &traits)
    }

    /// The change in the weighted log-likelihood under each of the detours.
    pub fn gains(&mut self) -> Vec<f64> {
        if self.slot.logs.is_none() || !self.slot.retraced {
            self.errors();
        }
        self.slot
            .tables
            .gains(self.level, self.course, self.detours, self.traits)
    }
}
