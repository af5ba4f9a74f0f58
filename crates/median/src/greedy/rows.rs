//! The last row of the distance table from a growing prefix to each input, one input a lane.

use edit_core::{Numbered, Run};
use fearless_simd::{Select, Simd, SimdBase, SimdMask, dispatch};
use seq_batch::{Aligned, Lanes, longest_first};

use super::prices::Prices;
use crate::Error;
use crate::problem::Problem;

/// The minimum is noted for each stretch of this many positions, so that the search for cells near
/// the row's minimum can skip most of them.
const STRETCH: usize = 16;
/// The most memory for remembered substitution costs.
const PROFILE_BYTES: usize = 64 << 20;
/// About the memory of a summary, with its near cells.
const SUMMARY_BYTES: usize = 192;
/// About this many vector steps make one task for a thread.
const TASK_STEPS: usize = 1 << 15;

/// A number in a lane.
pub(super) trait Cell: Copy + Default + Send + Sync + Into<f64> {
    type Vector<S: Simd>: SimdBase<S, Element = Self>;
    /// The cost of every edit past the end of a string. It is above any real distance or id, and
    /// three times it does not overflow.
    const PADDING: Self;

    fn narrow(value: f64) -> Self;

    /// Whether this type holds every distance from a prefix to strings up to `longest`.
    fn holds(prices: &Prices<'_>, longest: usize) -> bool {
        let largest = (prices.dearest.insert + 2.0 * prices.dearest.delete) * (longest + 1) as f64;
        prices.are_whole() && largest.max(prices.deletions.len() as f64) < Self::PADDING.into()
    }
}

macro_rules! cell {
    ($type:ident, $vector:ident, $padding:expr) => {
        impl Cell for $type {
            type Vector<S: Simd> = S::$vector;
            const PADDING: Self = $padding;

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as Self
            }
        }
    };
}

cell!(u16, u16s, u16::MAX / 3);
cell!(u32, u32s, u32::MAX / 3);
cell!(f64, f64s, f64::INFINITY);

/// A cell that is less than one deletion above its row's minimum, and not the last.
#[derive(Clone, Copy)]
pub(super) struct Near {
    /// The input's symbol after the cell.
    pub next: u32,
    /// How far the cell is above the minimum.
    pub excess: f64,
}

/// What the greedy choice needs to know of one input's row.
pub(super) struct Summary {
    /// The input's position in the problem.
    pub string: usize,
    pub last: f64,
    pub least: f64,
    pub near: Vec<Near>,
}

pub(super) struct Rows<'a, C> {
    prices: &'a Prices<'a>,
    blocks: Vec<Block<C>>,
    /// The symbol whose costs each slot of the blocks' profiles holds.
    profiled: Vec<Option<u32>>,
    blocks_per_task: usize,
    run: Run<'a>,
}

/// As many inputs as a vector has lanes.
struct Block<C> {
    ids: Lanes<C>,
    cells: Aligned<C>,
    stretch_minima: Aligned<C>,
    /// The cost of inserting each symbol of the inputs. Uniform costs leave it empty.
    insertions: Aligned<C>,
    /// For a few symbols, the cost of replacing it with each symbol of the inputs.
    profiles: Vec<Aligned<C>>,
    summaries: Vec<Summary>,
}

impl<'a, C: Cell> Rows<'a, C> {
    /// About the memory that the rows take.
    pub fn bytes(problem: &Problem<'_, Numbered<'_>>, prices: &Prices<'_>) -> usize {
        let padding = problem.run.simd_level().lanes::<C>() * problem.longest();
        let table = (problem.size() + padding) * size_of::<C>();
        let profiles = match prices.uniform {
            Some(_) => 0,
            None => table + (table * prices.deletions.len()).min(PROFILE_BYTES.max(table)),
        };
        3 * table + profiles + problem.strings.len() * SUMMARY_BYTES
    }

    /// The rows of the empty prefix.
    pub fn new(strings: &[&[u32]], prices: &'a Prices<'a>, run: Run<'a>) -> Self {
        let level = run.simd_level();
        let width = level.lanes::<C>();
        let insertions = &prices.insertions;
        let order = longest_first(strings);
        let mut blocks: Vec<Block<C>> = order
            .chunks(width)
            .map(|members| Block::new(strings, members, width, insertions))
            .collect();
        let steps = blocks
            .iter()
            .map(|block| block.ids.rows() + 1)
            .sum::<usize>();
        let slots = match prices.uniform {
            Some(_) => 0,
            None => (PROFILE_BYTES / (steps * width * size_of::<C>()))
                .min(insertions.len())
                .max(1),
        };
        let narrow_insertions: Vec<C> = insertions.iter().map(|&cost| C::narrow(cost)).collect();
        for block in &mut blocks {
            if prices.uniform.is_none() {
                block.insertions = block.lookup(&narrow_insertions);
                block.profiles.resize_with(slots, Aligned::default);
            }
            dispatch!(level.level(), simd => block.summarise(simd, splat::<C, _>(simd, 0.0), prices));
        }
        Self {
            prices,
            blocks_per_task: (TASK_STEPS * blocks.len()).div_ceil(steps),
            blocks,
            profiled: vec![None; slots],
            run: run.for_work(2.0 * steps as f64),
        }
    }

    pub fn summaries(&self) -> impl Iterator<Item = &Summary> {
        self.blocks.iter().flat_map(|block| &block.summaries)
    }

    /// Moves on to the prefix with `symbol` at its end.
    pub fn append(&mut self, symbol: u32) -> Result<(), Error> {
        let prices = self.prices;
        let slot = symbol as usize % self.profiled.len().max(1);
        let missing = self.profiled.get_mut(slot);
        let missing = missing.is_some_and(|held| held.replace(symbol) != Some(symbol));
        let substitutions: Option<Vec<C>> = missing.then(|| {
            let alphabet = 0..prices.deletions.len() as u32;
            alphabet
                .map(|to| C::narrow(prices.substitution(symbol, to)))
                .collect()
        });
        let level = self.run.simd_level().level();
        let tasks = self.blocks.chunks_mut(self.blocks_per_task);
        self.run.map(tasks, |blocks| {
            for block in blocks {
                if let Some(costs) = &substitutions {
                    block.profiles[slot] = block.lookup(costs);
                }
                dispatch!(level, simd => block.append(simd, prices, symbol, slot));
            }
            Ok::<_, Error>(())
        })?;
        Ok(())
    }
}

impl<C: Cell> Block<C> {
    fn new(strings: &[&[u32]], members: &[usize], width: usize, insertions: &[f64]) -> Self {
        let inputs = || members.iter().map(|&member| strings[member]);
        let ids = Lanes::pack(inputs(), width, C::PADDING, |id| C::narrow(id.into()));
        let mut cells = Aligned::filled((ids.rows() + 1) * width, C::PADDING);
        for (lane, input) in inputs().enumerate() {
            let mut distance = 0.0;
            cells[lane] = C::default();
            for (position, &id) in input.iter().enumerate() {
                distance += insertions[id as usize];
                cells[(position + 1) * width + lane] = C::narrow(distance);
            }
        }
        let summaries = members.iter().map(|&string| Summary {
            string,
            last: 0.0,
            least: 0.0,
            near: Vec::new(),
        });
        Self {
            // With minima of 0, the first search skips nothing.
            stretch_minima: Aligned::filled(ids.rows().div_ceil(STRETCH) * width, C::default()),
            ids,
            cells,
            insertions: Aligned::default(),
            profiles: Vec::new(),
            summaries: summaries.collect(),
        }
    }

    /// The entry of `costs` for each symbol of the inputs.
    fn lookup(&self, costs: &[C]) -> Aligned<C> {
        let mut found = Aligned::filled(self.ids.cells().len(), C::PADDING);
        for (cost, &id) in found.iter_mut().zip(self.ids.cells()) {
            *cost = *costs.get(id.into() as usize).unwrap_or(&C::PADDING);
        }
        found
    }

    #[inline(always)]
    fn append<S: Simd>(&mut self, simd: S, prices: &Prices<'_>, symbol: u32, slot: usize) {
        let width = C::Vector::<S>::LEN;
        let delete = splat::<C, S>(simd, prices.deletions[symbol as usize]);
        let (cells, minima) = (&mut *self.cells, &mut *self.stretch_minima);
        let least = if let Some(uniform) = prices.uniform {
            let symbol = splat::<C, S>(simd, symbol.into());
            let (free, padding) = (
                splat::<C, S>(simd, 0.0),
                splat::<C, S>(simd, C::PADDING.into()),
            );
            let insert = splat::<C, S>(simd, uniform.insert);
            let substitute = splat::<C, S>(simd, uniform.substitute);
            let ids = self.ids.cells();
            next_row(
                simd,
                cells,
                minima,
                delete,
                #[inline(always)]
                |at| {
                    let id = C::Vector::<S>::from_slice(simd, &ids[at..at + width]);
                    let past_end = id.simd_eq(padding);
                    let mismatch = past_end.select(padding, substitute);
                    (
                        past_end.select(padding, insert),
                        id.simd_eq(symbol).select(free, mismatch),
                    )
                },
            )
        } else {
            let (insertions, profile) = (&*self.insertions, &*self.profiles[slot]);
            next_row(
                simd,
                cells,
                minima,
                delete,
                #[inline(always)]
                |at| {
                    (
                        C::Vector::<S>::from_slice(simd, &insertions[at..at + width]),
                        C::Vector::<S>::from_slice(simd, &profile[at..at + width]),
                    )
                },
            )
        };
        self.summarise(simd, least, prices);
    }

    /// Reads the rows, whose minima are `least`, into the summaries.
    #[inline(always)]
    fn summarise<S: Simd>(&mut self, simd: S, least: C::Vector<S>, prices: &Prices<'_>) {
        let width = C::Vector::<S>::LEN;
        let lengths = self.ids.lengths();
        for (lane, summary) in self.summaries.iter_mut().enumerate() {
            summary.last = self.cells[lengths[lane] * width + lane].into();
            summary.least = least.as_slice()[lane].into();
            summary.near.clear();
        }
        let used_lanes = u64::MAX >> (64 - lengths.len());
        let limit = least + splat::<C, S>(simd, prices.dearest.delete);
        for (stretch, minima) in self.stretch_minima.chunks_exact(width).enumerate() {
            if C::Vector::<S>::from_slice(simd, minima)
                .simd_lt(limit)
                .to_bitmask()
                & used_lanes
                == 0
            {
                continue;
            }
            for position in stretch * STRETCH..self.ids.rows().min((stretch + 1) * STRETCH) {
                let cells = &self.cells[position * width..][..width];
                let near = C::Vector::<S>::from_slice(simd, cells).simd_lt(limit);
                let mut lanes = near.to_bitmask() & used_lanes;
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize;
                    lanes &= lanes - 1;
                    if position < lengths[lane] {
                        let summary = &mut self.summaries[lane];
                        summary.near.push(Near {
                            next: self.ids.row(position)[lane].into() as u32,
                            excess: cells[lane].into() - summary.least,
                        });
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn splat<C: Cell, S: Simd>(simd: S, value: f64) -> C::Vector<S> {
    C::Vector::<S>::splat(simd, C::narrow(value))
}

/// Overwrites a row of the distance table with the next, and returns its minimum. `edits` gives the
/// costs of the insertion and the substitution at an offset into the inputs.
#[inline(always)]
fn next_row<S: Simd, V: SimdBase<S>>(
    simd: S,
    cells: &mut [V::Element],
    stretch_minima: &mut [V::Element],
    delete: V,
    edits: impl Fn(usize) -> (V, V),
) -> V {
    let (first, rest) = cells.split_at_mut(V::LEN);
    let mut diagonal = V::from_slice(simd, first);
    let mut left = diagonal + delete;
    left.store_slice(first);
    let (mut least, mut offset) = (left, 0);
    let minima = stretch_minima.chunks_exact_mut(V::LEN);
    for (stretch, minimum) in rest.chunks_mut(STRETCH * V::LEN).zip(minima) {
        let mut stretch_least = left;
        for cell in stretch.chunks_exact_mut(V::LEN) {
            let (insert, substitute) = edits(offset);
            let above = V::from_slice(simd, cell);
            left = (above + delete)
                .min(diagonal + substitute)
                .min(left + insert);
            left.store_slice(cell);
            stretch_least = stretch_least.min(left);
            diagonal = above;
            offset += V::LEN;
        }
        stretch_least.store_slice(minimum);
        least = least.min(stretch_least);
    }
    least
}
