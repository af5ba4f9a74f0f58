//! The error model, over numbered symbols.
//!
//! The probabilities at a position are a base table, times one table of factors for each of
//! several windows on the source around it, normalised. A window whose content was rarely seen
//! has no factors, so the model is as detailed as its data allow and no more.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use rustc_hash::FxHashMap;

use super::layers::Layers;
use super::row::{
    CLASSES, DELETE, KEEP, NO_SYMBOL, Numbers, OTHER, OUTCOMES, REPLACE, Row, STATE_AFTER, STATES,
    Table, action, insertion, normalise, replacement,
};

/// The source symbols around a position, one byte each; byte [`BEFORE`] is the position's own.
pub(super) type Context = u64;

/// How many symbols a context holds before and after its position.
pub(super) const BEFORE: usize = 4;
pub(super) const AFTER: usize = 3;

/// In a context, anything beyond either end of the source.
pub(super) const EDGE: u8 = 255;
/// In a context, any symbol but the most frequent ones, which go by their ids.
pub(super) const RARE: u8 = 254;

/// A larger alphabet is priced as one of this size. Were symbols any dearer, a read would skip them
/// for less through the floor under the kernel's cells, and learning would shrink the sources.
const MOST_SYMBOLS: usize = 64;

/// Classes are as one if an edit says less than about this many nats of which a copy is in.
const LEAST_DIVERGENCE: f32 = 0.01;

/// A stretch of the source around a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Window {
    pub before: usize,
    pub after: usize,
}

impl Window {
    /// The bytes of a context that the window sees.
    pub fn mask(self) -> Context {
        (Context::MAX << (8 * (BEFORE - self.before)))
            & (Context::MAX >> (8 * (AFTER - self.after)))
    }

    /// The least window that holds all of `windows`.
    pub fn around(windows: impl IntoIterator<Item = Self>) -> Self {
        let centre = Self {
            before: 0,
            after: 0,
        };
        windows.into_iter().fold(centre, |all, window| Self {
            before: all.before.max(window.before),
            after: all.after.max(window.after),
        })
    }
}

/// An error model. Symbols are numbered from the most frequent.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Channel {
    /// For each symbol, the symbols of ranks 1 and up.
    pub confusions: Vec<Vec<u32>>,
    /// The share of copies in each class.
    pub shares: [f32; CLASSES],
    /// The edits in a typical copy, for each symbol of its source.
    pub edit_rate: f32,
    pub base: Table,
    pub layers: Layers,
}

impl Channel {
    /// What is assumed before any data: every kind of edit is as likely as any other, at any
    /// symbol, and likelier after another edit.
    pub fn plain(confusions: Vec<Vec<u32>>, edit_rate: f32) -> Self {
        let mut class = [1.0; OUTCOMES];
        for state in 0..STATES {
            // Beside 1 for each kind of edit.
            class[action(state, KEEP)] = if state == STATE_AFTER[KEEP] {
                47.0
            } else {
                14.0
            };
        }
        class[replacement(OTHER)] = others(confusions.len(), OTHER);
        class[insertion(OTHER)] = others(confusions.len(), OTHER);
        let mut base = [class; CLASSES];
        normalise(&mut base);
        Self {
            confusions,
            shares: [1.0 / CLASSES as f32; CLASSES],
            edit_rate,
            base,
            layers: Layers::default(),
        }
    }

    /// Whether the classes differ enough to tell a copy's.
    pub fn has_classes(&self) -> bool {
        let [first, second] = &self.base;
        if !self.layers.all().is_empty() {
            return first != second;
        }
        let gap = |outcome: usize| {
            let (a, b) = (first[outcome], second[outcome]);
            let rarity = if outcome < action(1, 0) {
                1.0
            } else {
                self.edit_rate
            };
            rarity * (a - b).powi(2) / (a + b + f32::MIN_POSITIVE)
        };
        (0..OUTCOMES).map(gap).sum::<f32>() > LEAST_DIVERGENCE * self.edit_rate
    }

    /// The base table at a symbol, or at the end mark, where "deleting" takes the place of writing.
    #[inline(always)]
    pub fn base_at(&self, context: Context) -> Table {
        if is_end(context) {
            self.base_at_end()
        } else {
            self.base
        }
    }

    fn base_at_end(&self) -> Table {
        let mut table = self.base;
        for class in &mut table {
            for state in 0..STATES {
                for what in [KEEP, REPLACE] {
                    class[action(state, DELETE)] += std::mem::take(&mut class[action(state, what)]);
                }
            }
        }
        table
    }
}

/// The position's own symbol.
pub(super) fn centre(context: Context) -> u8 {
    context.to_le_bytes()[BEFORE]
}

/// Whether `context` is that of the end mark.
pub(super) fn is_end(context: Context) -> bool {
    centre(context) == EDGE
}

/// How many symbols of an alphabet of `size` share the rank [`OTHER`]. There is always room for one.
fn others(size: usize, ranked: usize) -> f32 {
    size.min(MOST_SYMBOLS).saturating_sub(ranked).max(1) as f32
}

/// The symbols that have a rank at one source symbol.
#[derive(Clone, Copy)]
struct Ranks {
    symbols: [u32; OTHER],
    count: usize,
}

impl Ranks {
    fn new(ranked: impl Iterator<Item = u32>) -> Self {
        let (mut symbols, mut count) = ([NO_SYMBOL; OTHER], 0);
        for symbol in ranked.take(OTHER) {
            symbols[count] = symbol;
            count += 1;
        }
        Self { symbols, count }
    }
}

/// A channel as it applies to one group, which numbers its symbols in its own way.
pub(super) struct View<'a> {
    pub channel: &'a Channel,
    /// How far the channel looks.
    pub reach: Window,
    codes: Vec<u8>,
    /// The ranked symbols for each symbol of the group, and last for the end mark.
    ranks: Vec<Ranks>,
    /// The base table at a symbol, and at the end mark.
    bases: [Table; 2],
    /// The [`sharing`] for each number of ranked symbols.
    sharing: [([f32; OUTCOMES], [f32; OUTCOMES]); OTHER + 1],
    size: usize,
}

impl<'a> View<'a> {
    /// `ids` holds the channel's id for each symbol of the group, if it has one.
    pub fn new(channel: &'a Channel, ids: &[Option<u32>]) -> Self {
        let own: FxHashMap<u32, u32> = (ids.iter().zip(0..))
            .filter_map(|(id, own)| Some(((*id)?, own)))
            .collect();
        let own = |id: u32| own.get(&id).copied().unwrap_or(NO_SYMBOL);
        let ranks = ids.iter().zip(0..).map(|(id, symbol)| {
            let confusions = id.map_or(&[][..], |id| &channel.confusions[id as usize]);
            Ranks::new(
                [symbol]
                    .into_iter()
                    .chain(confusions.iter().map(|&id| own(id))),
            )
        });
        let at_end = Ranks::new((0..channel.confusions.len() as u32).map(own));
        let code = |id: &Option<u32>| id.map_or(RARE, |id| id.min(RARE.into()) as u8);
        let size = channel.confusions.len().max(ids.len()).max(2);
        Self {
            channel,
            bases: [channel.base, channel.base_at_end()],
            sharing: std::array::from_fn(|ranked| sharing(size, ranked)),
            size,
            reach: Window::around(channel.layers.all().iter().map(|layer| layer.window)),
            codes: ids.iter().map(code).collect(),
            ranks: ranks.chain([at_end]).collect(),
        }
    }

    /// The cost, in nats, of naming one symbol at random.
    pub fn symbol_cost(&self) -> f64 {
        (self.size.min(MOST_SYMBOLS) as f64).ln()
    }

    /// The context of each of `positions`, the last of which may be that of the end mark.
    pub fn contexts(
        &self,
        source: &[u32],
        positions: Range<usize>,
    ) -> impl Iterator<Item = Context> {
        let code = move |at: usize| {
            Context::from(
                source
                    .get(at)
                    .map_or(EDGE, |&symbol| self.codes[symbol as usize]),
            )
        };
        let mut context = 0;
        let mut take = move |at: usize| {
            context = context >> 8 | code(at) << (8 * (BEFORE + AFTER));
            context
        };
        for at in positions.start..positions.start + BEFORE + AFTER {
            take(at.wrapping_sub(BEFORE));
        }
        positions.map(move |position| take(position + AFTER))
    }

    /// Adds to `rows` the channel at each of `positions`, the last of which may be the end mark's.
    pub fn add_rows(
        &self,
        level: Level,
        source: &[u32],
        positions: Range<usize>,
        rows: &mut Vec<Row>,
    ) {
        let first = rows.len();
        rows.reserve(positions.len());
        dispatch!(level, simd => {
            // In a loop of their own, the look-ups need not wait for each other.
            for context in self.contexts(source, positions.clone()) {
                let mut row = Row::IDLE;
                let base = &self.bases[usize::from(is_end(context))];
                let mut table = [Numbers::load(simd, &base[0]), Numbers::load(simd, &base[1])];
                self.channel.layers.apply(simd, context, &mut table);
                for (class, chances) in table.into_iter().zip(&mut row.chances) {
                    // However extreme the factors, nothing may be impossible or infinite.
                    class.within(1e-12, 1e12).store(chances);
                }
                rows.push(row);
            }
            for (row, at) in rows[first..].iter_mut().zip(positions) {
                let symbol = source.get(at).map_or(self.codes.len(), |&symbol| symbol as usize);
                self.finish(simd, row, &self.ranks[symbol]);
            }
        });
    }

    /// Turns a product of factors into the row of a symbol with these `ranks`.
    #[inline(always)]
    fn finish<S: Simd>(&self, simd: S, row: &mut Row, ranks: &Ranks) {
        let (unranked, each) = &self.sharing[ranks.count];
        let (unranked, each) = (Numbers::load(simd, unranked), Numbers::load(simd, each));
        for chances in &mut row.chances {
            let class = Numbers::load(simd, chances);
            let shared = class.times(unranked).totals().times(each);
            let ranked = class.times(Numbers::load(simd, &RANKED));
            shared.plus(ranked).over(class.totals()).store(chances);
        }
        row.ranked = ranks.symbols;
    }
}

/// 1 for each outcome but those of the rank [`OTHER`].
const RANKED: [f32; OUTCOMES] = {
    let mut ones = [1.0; OUTCOMES];
    (ones[replacement(OTHER)], ones[insertion(OTHER)]) = (0.0, 0.0);
    ones
};

/// Where `ranked` of `size` symbols have a rank: 1 for each outcome whose chance goes to the others,
/// and then the share of that for any one of them.
fn sharing(size: usize, ranked: usize) -> ([f32; OUTCOMES], [f32; OUTCOMES]) {
    let (mut unranked, mut each) = ([0.0; OUTCOMES], [0.0; OUTCOMES]);
    for outcome in [replacement, insertion] {
        unranked[outcome(ranked.max(1))..=outcome(OTHER)].fill(1.0);
        each[outcome(OTHER)] = 1.0 / others(size, ranked);
    }
    (unranked, each)
}
