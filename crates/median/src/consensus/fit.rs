//! The maximisation step: a channel from expected counts.

use edit_core::Run;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::channel::{Channel, Context, Window, centre, is_end};
use super::layers::Layer;
use super::row::{
    ACTIONS, KEEP, OUTCOMES, STATES, Table, ZEROS, action, combine, for_each_choice, normalise,
};
use crate::Error;

/// Each factor is drawn towards 1 as if by this many events that were expected and did occur.
const PRIOR_EVENTS: f32 = 8.0;
/// The same for the base table, which no one position can sway.
const BASE_PRIOR_EVENTS: f32 = 2.0;
/// A window's content gets factors only if it was seen at this many source positions. With fewer,
/// a wrong estimate would teach the channel to repeat it.
const LEAST_SITES: usize = 12;
/// The counts of this many source positions or more are dealt into shares: a power of two of them.
const SHARED_POSITIONS: usize = 5_000;
const SHARES: usize = 4;

/// The counts at all source positions that share a context.
struct Tally {
    context: Context,
    sites: usize,
    counts: Table,
}

/// Counts by what one window shows of their context.
///
/// Every window shows a position's own symbol, so the tallies are dealt out by that, and threads
/// fill and fit the shares apart.
pub(super) struct Tallies(Vec<Share>);

struct Share {
    mask: Context,
    index: FxHashMap<Context, usize>,
    tallies: Vec<Tally>,
}

impl Tallies {
    /// For about so many source `positions`.
    pub fn new(window: Window, positions: usize) -> Self {
        let share = |_| Share {
            mask: window.mask(),
            index: FxHashMap::default(),
            tallies: Vec::new(),
        };
        let shares = if positions < SHARED_POSITIONS {
            1
        } else {
            SHARES
        };
        Self((0..shares).map(share).collect())
    }

    /// Adds the counts of source positions, in order, so that threads cannot change the rounding.
    pub fn add<'a>(
        &mut self,
        sites: impl Iterator<Item = (&'a Context, &'a Table)> + Clone + Sync,
        run: Run<'_>,
    ) -> Result<(), Error> {
        let last = self.0.len() - 1;
        let fill = |(number, share): (usize, &mut Share)| {
            let own = sites
                .clone()
                .filter(|(context, _)| usize::from(centre(**context)) & last == number);
            own.for_each(|(context, counts)| share.add(*context, counts));
            Ok(())
        };
        run.map(self.0.iter_mut().enumerate(), fill).map(drop)
    }

    /// Fits the base table of the plain `channel`, and then a layer for each of `windows` in turn,
    /// each to what those before it leave unexplained. If none shows more than chance would, the
    /// channel gets no layers.
    pub fn fit(
        &self,
        channel: &mut Channel,
        windows: &[Window],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let mut counts = ZEROS;
        let tallies = self.0.iter().flat_map(|share| &share.tallies);
        for tally in tallies.filter(|tally| !is_end(tally.context)) {
            combine(&mut counts, &tally.counts, |sum, count| sum + count);
        }
        let mut expected = ZEROS;
        expect(&mut expected, &counts, &channel.base);
        combine(
            &mut channel.base,
            &factors(counts, &expected, BASE_PRIOR_EVENTS),
            |chance, factor| chance * factor,
        );
        normalise(&mut channel.base);
        let totals = counts.map(|class| class[..STATES * ACTIONS].iter().sum::<f32>() + 1.0);
        channel.shares = totals.map(|total| total / totals.iter().sum::<f32>());

        let fitted = run.map(&self.0, |share| share.layers(channel, windows, run))?;
        let merged = fitted.into_iter().reduce(|mut all, some| {
            for (all, some) in all.iter_mut().zip(some) {
                all.0.factors.extend(some.0.factors);
                all.1.found += some.1.found;
                all.1.by_chance += some.1.by_chance;
            }
            all
        });
        let layers = merged.unwrap_or_default();
        if layers.iter().any(|(_, evidence)| evidence.is_clear()) {
            let layers = layers.into_iter().map(|(layer, _)| layer);
            for layer in layers.filter(|layer| !layer.factors.is_empty()) {
                channel.layers.push(layer);
            }
        }
        Ok(())
    }
}

impl Share {
    fn add(&mut self, context: Context, counts: &Table) {
        let context = context & self.mask;
        let index = *self.index.entry(context).or_insert_with(|| {
            self.tallies.push(Tally {
                context,
                sites: 0,
                counts: ZEROS,
            });
            self.tallies.len() - 1
        });
        let tally = &mut self.tallies[index];
        tally.sites += 1;
        combine(&mut tally.counts, counts, |sum, count| sum + count);
    }

    /// A layer for each of `windows`, on the base table of `channel`.
    fn layers(
        &self,
        channel: &Channel,
        windows: &[Window],
        run: Run<'_>,
    ) -> Result<Vec<(Layer, Evidence)>, Error> {
        let base = |tally: &Tally| channel.base_at(tally.context);
        let mut chances: Vec<Table> = self.tallies.iter().map(base).collect();
        let layer = |&window: &Window| {
            run.check()?;
            Ok(self.layer(window, &mut chances))
        };
        windows.iter().map(layer).collect()
    }

    /// Fits one layer, and applies it to the `chances` of each tally.
    fn layer(&self, window: Window, chances: &mut [Table]) -> (Layer, Evidence) {
        // The contents of the window, with their sites, and which of them each tally has.
        let mut contents: Vec<(Context, usize)> = Vec::new();
        let mut index =
            FxHashMap::with_capacity_and_hasher(self.tallies.len().min(1024), FxBuildHasher);
        let content_of = |tally: &Tally| {
            let context = tally.context & window.mask();
            let content = *index.entry(context).or_insert_with(|| {
                contents.push((context, 0));
                contents.len() - 1
            });
            contents[content].1 += tally.sites;
            content
        };
        let content_of: Vec<usize> = self.tallies.iter().map(content_of).collect();
        let mut sums = Vec::new();
        let numbers = contents.iter().map(|&(context, sites)| {
            (sites >= LEAST_SITES).then(|| {
                sums.push((context, ZEROS, ZEROS));
                sums.len() - 1
            })
        });
        let numbers: Vec<Option<usize>> = numbers.collect();
        let numbers = || content_of.iter().map(|&content| numbers[content]);

        for ((tally, chances), number) in self.tallies.iter().zip(&*chances).zip(numbers()) {
            if let Some((_, counts, expected)) = number.map(|number| &mut sums[number]) {
                combine(counts, &tally.counts, |sum, count| sum + count);
                expect(expected, &tally.counts, chances);
            }
        }
        let fitted = (sums.iter()).map(|(context, counts, expected)| {
            (*context, factors(*counts, expected, PRIOR_EVENTS))
        });
        let fitted: Vec<(Context, Table)> = fitted.collect();
        for (chances, number) in chances.iter_mut().zip(numbers()) {
            if let Some(number) = number {
                combine(chances, &fitted[number].1, |chance, factor| chance * factor);
                normalise(chances);
            }
        }
        let mut evidence = Evidence::default();
        sums.iter()
            .for_each(|(_, counts, expected)| evidence.add(counts, expected));
        let factors = fitted.into_iter().collect();
        (Layer { window, factors }, evidence)
    }
}

/// Pearson's χ² for the errors in a window's contents, damped as the factors are, and about what it
/// would be if the window made no difference.
#[derive(Default)]
struct Evidence {
    found: f32,
    by_chance: f32,
}

impl Evidence {
    fn add(&mut self, counts: &Table, expected: &Table) {
        let is_error = |&outcome: &usize| (0..STATES).all(|state| outcome != action(state, KEEP));
        for outcome in (0..OUTCOMES).filter(is_error) {
            let [count, expected] = [counts, expected]
                .map(|table| table.iter().map(|class| class[outcome]).sum::<f32>());
            self.found += (count - expected).powi(2) / (expected + PRIOR_EVENTS);
            self.by_chance += expected / (expected + PRIOR_EVENTS);
        }
    }

    /// Whether it is more than two standard deviations above chance.
    fn is_clear(&self) -> bool {
        self.found > self.by_chance + 2.0 * (2.0 * self.by_chance).sqrt()
    }
}

/// Adds to `expected` what `chances` would make of the visits to each choice in `counts`.
#[inline(always)]
fn expect(expected: &mut Table, counts: &Table, chances: &Table) {
    for_each_choice(
        #[inline(always)]
        |class, outcomes| {
            let visits: f32 = counts[class][outcomes.clone()].iter().sum();
            for outcome in outcomes {
                expected[class][outcome] += visits * chances[class][outcome];
            }
        },
    );
}

fn factors(mut counts: Table, expected: &Table, prior: f32) -> Table {
    combine(&mut counts, expected, |count, expected| {
        (count + prior) / (expected + prior)
    });
    counts
}
