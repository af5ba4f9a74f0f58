//! The maximisation step: a channel from expected counts.

use edit_core::Run;
use fearless_simd::{Level, Simd, dispatch};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::channel::{Channel, Context, Window, centre, is_end};
use super::layers::Layer;
use super::row::{
    ACTIONS, CLASSES, KEEP, Numbers, OUTCOMES, STATES, Table, ZEROS, action, combine, normalise,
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
/// Most windows lie within this one.
const NARROW: Window = Window {
    before: 2,
    after: 2,
};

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
        let shares = if positions < SHARED_POSITIONS {
            1
        } else {
            SHARES
        };
        Self((0..shares).map(|_| Share::new(window)).collect())
    }

    /// Forgets the counts, and the contexts too unless `window` is the same.
    pub fn restart(&mut self, window: Window) {
        for share in &mut self.0 {
            if share.mask != window.mask() {
                *share = Share::new(window);
            }
            (share.tallies.iter_mut()).for_each(|tally| (tally.sites, tally.counts) = (0, ZEROS));
        }
    }

    /// Adds the counts of source positions, in order, so that threads cannot change the rounding.
    pub fn add(&mut self, sites: &[(&[Context], &[Table])], run: Run<'_>) -> Result<(), Error> {
        let (last, level) = (self.0.len() - 1, run.simd_level().level());
        let fill = |(number, share): (usize, &mut Share)| {
            let mut own = Vec::new();
            for (contexts, counts) in sites {
                // Whose a position is cannot be predicted, so that is no branch.
                own.resize(contexts.len(), (0, 0));
                let mut count = 0;
                for (position, &context) in contexts.iter().enumerate() {
                    own[count].0 = position;
                    count += usize::from(usize::from(centre(context)) & last == number);
                }
                // In loops of their own, the look-ups need not wait for each other.
                for (position, tally) in &mut own[..count] {
                    *tally = share.find(contexts[*position]);
                }
                dispatch!(level, simd => for &(position, tally) in &own[..count] {
                    share.tallies[tally].sites += 1;
                    add(simd, &mut share.tallies[tally].counts, &counts[position]);
                });
            }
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
        let level = run.simd_level().level();
        dispatch!(level, simd => expect(simd, &mut expected, &counts, &channel.base));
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
    fn new(window: Window) -> Self {
        Self {
            mask: window.mask(),
            index: FxHashMap::default(),
            tallies: Vec::new(),
        }
    }

    /// The index of the tally for `context`, which is made if there is none.
    fn find(&mut self, context: Context) -> usize {
        let context = context & self.mask;
        *self.index.entry(context).or_insert_with(|| {
            self.tallies.push(Tally {
                context,
                sites: 0,
                counts: ZEROS,
            });
            self.tallies.len() - 1
        })
    }

    /// A layer for each of `windows`, on the base table of `channel`.
    fn layers(
        &self,
        channel: &Channel,
        windows: &[Window],
        run: Run<'_>,
    ) -> Result<Vec<(Layer, Evidence)>, Error> {
        // The narrow windows cannot tell most tallies apart, so they are fitted on sums of those.
        let is_narrow = |window: &&Window| window.mask() & !NARROW.mask() == 0;
        let (narrow, wide) = windows.split_at(windows.iter().take_while(is_narrow).count());
        let level = run.simd_level().level();
        let mut coarse = Self::new(NARROW);
        let sum = |tally: &Tally| {
            let index = coarse.find(tally.context);
            let sum = &mut coarse.tallies[index];
            sum.sites += tally.sites;
            combine(&mut sum.counts, &tally.counts, |sum, count| sum + count);
            index
        };
        let sums: Vec<usize> = self.tallies.iter().map(sum).collect();
        let base = |tally: &Tally| channel.base_at(tally.context);
        let mut chances: Vec<Table> = coarse.tallies.iter().map(base).collect();
        let mut layers = Vec::new();
        for &window in narrow {
            run.check()?;
            layers.push(coarse.layer(level, window, &mut chances));
        }
        let mut chances: Vec<Table> = sums.into_iter().map(|sum| chances[sum]).collect();
        for &window in wide {
            run.check()?;
            layers.push(self.layer(level, window, &mut chances));
        }
        Ok(layers)
    }

    /// Fits one layer, and applies it to the `chances` of each tally.
    fn layer(&self, level: Level, window: Window, chances: &mut [Table]) -> (Layer, Evidence) {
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

        let tallies = self.tallies.iter().zip(&*chances).zip(numbers());
        dispatch!(level, simd => for ((tally, chances), number) in tallies {
            if let Some(number) = number {
                let (_, counts, expected) = &mut sums[number];
                add(simd, counts, &tally.counts);
                expect(simd, expected, &tally.counts, chances);
            }
        });
        let fitted = (sums.iter()).map(|(context, counts, expected)| {
            (*context, factors(*counts, expected, PRIOR_EVENTS))
        });
        let fitted: Vec<(Context, Table)> = fitted.collect();
        dispatch!(level, simd => for (chances, number) in chances.iter_mut().zip(numbers()) {
            if let Some(number) = number {
                for (class, factors) in chances.iter_mut().zip(&fitted[number].1) {
                    let product = Numbers::load(simd, class).times(Numbers::load(simd, factors));
                    product.normalised().store(class);
                }
            }
        });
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
fn expect<S: Simd>(simd: S, expected: &mut Table, counts: &Table, chances: &Table) {
    for class in 0..CLASSES {
        let visits = Numbers::load(simd, &counts[class]).totals();
        let more = visits.times(Numbers::load(simd, &chances[class]));
        (Numbers::load(simd, &expected[class]).plus(more)).store(&mut expected[class]);
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, sums: &mut Table, counts: &Table) {
    for (sums, counts) in sums.iter_mut().zip(counts) {
        (Numbers::load(simd, sums).plus(Numbers::load(simd, counts))).store(sums);
    }
}

fn factors(mut counts: Table, expected: &Table, prior: f32) -> Table {
    combine(&mut counts, expected, |count, expected| {
        (count + prior) / (expected + prior)
    });
    counts
}
