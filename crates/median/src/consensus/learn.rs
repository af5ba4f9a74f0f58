//! Expectation-maximisation on the groups' own current estimates.

use std::sync::{Mutex, PoisonError};

use edit_core::Run;

use super::band::LANES;
use super::batch::Workspace;
use super::channel::{Channel, Context, View, Window};
use super::copies::Copies;
use super::fit::Tallies;
use super::likelihood::Likelihood;
use super::limits::check_memory;
use super::row::{CLASSES, Table};
use super::seed;
use super::solve::is_near;
use super::splice::{MAX_GROWTH, Splice};
use crate::Error;

/// The windows, in the order they are fitted.
const WINDOWS: [Window; 9] = {
    const fn window(before: usize, after: usize) -> Window {
        Window { before, after }
    }
    [
        window(0, 0),
        window(1, 1),
        window(2, 0),
        window(0, 2),
        window(2, 1),
        window(1, 2),
        window(2, 2),
        window(3, 1),
        window(1, 3),
    ]
};

/// One round of learning.
struct Round {
    /// It reads the first groups, up to about this many symbols.
    symbols: usize,
    /// It fits this many of the windows.
    windows: usize,
    /// Whether it first improves the estimates.
    search: bool,
}

/// Early rounds only have to find the classes and the rough rates, which takes little data.
#[rustfmt::skip]
const ROUNDS: [Round; 4] = [
    Round { symbols: 200_000, windows: 4, search: false },
    Round { symbols: 200_000, windows: 4, search: false },
    Round { symbols: 600_000, windows: WINDOWS.len(), search: true },
    Round { symbols: usize::MAX, windows: WINDOWS.len(), search: true },
];

/// Takes the place of the later rounds if context makes no difference, which leaves little to learn.
const WITHOUT_CONTEXT: Round = Round {
    symbols: 40_000,
    windows: 0,
    search: true,
};

/// Groups are read until their sources have this many symbols, which bounds the memory for counts.
const ENOUGH_POSITIONS: usize = 300_000;
/// Beyond about this many symbols, large groups are thinned.
const ENOUGH_SYMBOLS: usize = 1_000_000;
/// Sources with fewer symbols than this in all show little of what context does.
const FEW_POSITIONS: usize = 2_000;
/// The edit rate assumed before any data, and the number of symbols that the assumption is worth.
const PRIOR_RATE: f64 = 0.06;
const PRIOR_SYMBOLS: f64 = 30.0;
/// A group must weigh more than this, without its strays: two copies do not say which erred.
const FEWEST_COPIES: f64 = 2.5;
/// An estimate is not searched again if each change was taken or left by this many nats.
const SETTLED: f64 = 2.0;
/// No group counts as more copies than this.
const MOST_COPIES: f64 = 100.0;
/// The counts of about this many source positions are held at once: for a thread, and in all.
const POSITIONS_A_THREAD: usize = 2_000;
const POSITIONS_AT_ONCE: usize = 40_000;
/// About what fitting takes for each distinct context.
const BYTES_PER_CONTEXT: usize = 600;
const NANOSECONDS_A_SYMBOL: f64 = 30.0;

/// A group to learn from.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub copies: &'a Copies,
    /// The channel's id for each of its symbols.
    pub ids: &'a [Option<u32>],
}

/// The channel, over `size` symbols, that best explains `samples`.
pub(super) fn learn<'a>(
    samples: &[Sample<'a>],
    size: usize,
    length: Option<usize>,
    run: Run<'_>,
) -> Result<Channel, Error> {
    let useful = (samples.iter()).filter(|sample| sample.copies.weight() > FEWEST_COPIES);
    let mut samples: Vec<_> = useful.copied().collect();
    samples.truncate(leading(&samples, ENOUGH_POSITIONS, positions));
    // Many sources teach more than many copies of each.
    let total: usize = samples.iter().map(|sample| positions(sample.copies)).sum();
    let seen = Window::around(WINDOWS);
    let contexts = total.min((size + 1).saturating_pow((seen.before + 1 + seen.after) as u32));
    check_memory(contexts * BYTES_PER_CONTEXT, || {
        format!("learning from {total} source symbols")
    })?;
    let most = (ENOUGH_SYMBOLS / total.max(1))
        .clamp(1, MOST_COPIES as usize)
        .next_multiple_of(LANES);
    let thin = |sample: &Sample<'a>| Ok::<_, Error>(sample.copies.thinned(most));
    let thinned = run.for_work(total as f64).map(&samples, thin)?;
    let samples = (samples.iter().zip(&thinned)).map(|(sample, copies)| Sample {
        copies,
        ids: sample.ids,
    });
    let samples: Vec<_> = samples.collect();

    let plain = Channel::plain(seed::confusions(&samples, size), PRIOR_RATE as f32);
    let mut students: Vec<_> = samples
        .iter()
        .map(|&sample| Student::new(sample, length))
        .collect();
    let classes = seed::classes(first(&samples, ROUNDS[0].symbols), run)?;
    // With little to learn from, the last round alone does as well.
    let little = classes.is_empty() || total < FEW_POSITIONS;
    let mut rounds = &ROUNDS[if little { ROUNDS.len() - 1 } else { 0 }..];
    for (student, classes) in students.iter_mut().zip(classes) {
        student.classes = classes;
    }
    let mut channel = plain.clone();
    let at_once = (POSITIONS_A_THREAD * run.thread_count()).min(POSITIONS_AT_ONCE);
    let spaces = Mutex::new(Vec::new());
    let mut tallies = Tallies::new(seen, total);
    while let Some(round) = rounds.split_off_first() {
        let windows = &WINDOWS[..round.windows];
        tallies.restart(Window::around(windows.iter().copied()));
        let (mut edits, mut symbols) = (PRIOR_RATE * PRIOR_SYMBOLS, PRIOR_SYMBOLS);
        let samples = first(&samples, round.symbols);
        run.add_work(samples.len() as u64);
        let mut done = 0;
        while done < samples.len() {
            let count = leading(&samples[done..], at_once, positions);
            let chunk = done..samples.len().min(done + count.max(run.thread_count()));
            let size: usize = samples[chunk.clone()]
                .iter()
                .map(|sample| sample.copies.size())
                .sum();
            done = chunk.end;
            let study = |student: &mut Student<'_>| {
                let spare = || spaces.lock().unwrap_or_else(PoisonError::into_inner);
                let mut space = spare().pop().unwrap_or_default();
                let lesson = student.study(&channel, round.search, &mut space, run.quiet())?;
                spare().push(space);
                run.advance(1)?;
                Ok::<_, Error>(lesson)
            };
            let run = run.for_work(NANOSECONDS_A_SYMBOL * size as f64);
            let lessons = run.map(&mut students[chunk], study)?;
            // One by one, since threads change where the chunks end.
            for lesson in &lessons {
                edits += lesson.edits;
                symbols += lesson.symbols;
            }
            let sites = (lessons.iter()).map(|lesson| (&lesson.contexts[..], &lesson.counts[..]));
            tallies.add(&sites.collect::<Vec<_>>(), run)?;
        }
        channel = plain.clone();
        channel.edit_rate = (edits / symbols) as f32;
        tallies.fit(&mut channel, windows, run)?;
        if !rounds.is_empty() && channel.layers.all().is_empty() {
            rounds = &[WITHOUT_CONTEXT];
        }
    }
    Ok(channel)
}

fn positions(copies: &Copies) -> usize {
    copies.median.len() + 1
}

/// The first of `samples` that hold `symbols` between them, or all.
fn first<'s, 'a>(samples: &'s [Sample<'a>], symbols: usize) -> &'s [Sample<'a>] {
    &samples[..leading(samples, symbols, Copies::size)]
}

/// How many of `samples` it takes for their `size` to reach `enough`.
fn leading(samples: &[Sample<'_>], enough: usize, size: impl Fn(&Copies) -> usize) -> usize {
    let mut total = 0;
    let needed = samples.iter().take_while(|sample| {
        let short = total < enough;
        total += size(sample.copies);
        short
    });
    needed.count()
}

/// What one group says about the channel.
#[derive(Default)]
struct Lesson {
    contexts: Vec<Context>,
    counts: Vec<Table>,
    edits: f64,
    symbols: f64,
}

/// One group through the rounds of learning.
struct Student<'a> {
    sample: Sample<'a>,
    length: Option<usize>,
    estimate: Vec<u32>,
    /// Whether the last search left no doubt about the estimate.
    settled: bool,
    /// A guess at the class of each read, for the first round, when the channel cannot tell.
    classes: Vec<[f32; CLASSES]>,
}

impl<'a> Student<'a> {
    fn new(sample: Sample<'a>, length: Option<usize>) -> Self {
        let median = &sample.copies.median;
        let usable = |&length: &usize| {
            is_near(sample.copies, length) && length.abs_diff(median.len()) <= MAX_GROWTH
        };
        Self {
            sample,
            length: length.filter(usable),
            estimate: median.clone(),
            settled: false,
            classes: Vec::new(),
        }
    }

    /// The expectation step.
    fn study(
        &mut self,
        channel: &Channel,
        search: bool,
        space: &mut Workspace,
        run: Run<'_>,
    ) -> Result<Lesson, Error> {
        let Sample { copies, ids } = self.sample;
        let view = View::new(channel, ids);
        let mut likelihood = Likelihood::new(copies, &view, self.length, space, run)?;
        for (read, classes) in self.classes.drain(..).enumerate() {
            likelihood.set_classes(read, classes);
        }
        let members = likelihood.classify(&self.estimate)?;
        let mut lesson = Lesson::default();
        let members = || (copies.reads.iter().zip(&members)).filter(|(_, member)| **member);
        if members().map(|(read, _)| read.weight).sum::<f64>() <= FEWEST_COPIES {
            return Ok(lesson);
        }
        if search && !self.settled {
            self.improve(&mut likelihood)?;
        }
        let scale = (MOST_COPIES / copies.weight()).min(1.0);
        for (read, _) in members() {
            lesson.edits += scale * read.weight * read.edits.len() as f64;
            lesson.symbols += scale * read.weight * copies.median.len() as f64;
        }
        lesson.counts = likelihood.count(&self.estimate, scale as f32)?;
        lesson.contexts = view
            .contexts(&self.estimate, 0..lesson.counts.len())
            .collect();
        Ok(lesson)
    }

    /// Takes one step from the estimate, which is nearly always all that a search would.
    ///
    /// Where copies tend to shrink, as in long runs, the estimates are too short, and so the
    /// shrinking is underrated, which keeps them short. To break that circle, the step leans
    /// against the drift that the channel already shows, whichever way that goes. Leaning any
    /// further feeds on itself where the copies have no such habit.
    fn improve(&mut self, likelihood: &mut Likelihood<'_>) -> Result<(), Error> {
        let mut candidate = likelihood.candidate(&self.estimate)?;
        let copies = self.sample.copies.weight();
        for splice in &mut candidate.splices {
            let drift = likelihood.drift(splice.claim(&self.estimate));
            splice.delta += copies * drift * splice.growth().signum() as f64;
        }
        if let Some(best) = candidate.choices(self.length).best() {
            let is_clear = |splice: &Splice| {
                let is_taken = best.splices.contains(splice);
                SETTLED
                    < if is_taken {
                        -splice.delta
                    } else {
                        splice.delta
                    }
            };
            self.settled = candidate.splices.iter().all(is_clear);
            self.estimate = best.string;
        }
        Ok(())
    }
}
