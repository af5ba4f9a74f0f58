//! One strip of rows of a long pair, on vector code.
//!
//! Each 64-bit lane holds 64 rows, and runs one column behind the lane above it, whose carry is
//! then ready. Two vectors make a strip, since one would leave the processor waiting. They take
//! its words of rows in turns, so that only every other carry has to cross lanes.

use fearless_simd::{Select, Simd, SimdBase, SimdMask, dispatch};
use seq_batch::{Aligned, SimdLevel};

use super::myers::{Column, Deltas, Horizontal, step};

/// The rows of a lane, and the columns of a word of an edge.
pub(super) const WORD: usize = 64;

const VECTORS: usize = 2;

/// The horizontal deltas of a row that rises by 1 at every column.
pub(super) const RISING: Deltas<u64> = Deltas { plus: !0, minus: 0 };

/// What a sweep stores for tracing a path, beside the cells that equal their diagonal neighbour.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Record {
    Nothing,
    /// The cells that are one more than the cell above.
    Vertical,
    /// The cells that are one more than the cell to the left.
    Horizontal,
}

/// Up to [`height`](Self::height) rows, and what the last sweep over them found.
pub(super) struct Strip {
    simd: SimdLevel,
    /// Whether substitutions are allowed.
    replace: bool,
    lanes: usize,
    /// For each symbol, where its mask is in `masks`. The first mask is empty.
    places: Vec<u16>,
    masks: Aligned<u64>,
    recorded: Aligned<u64>,
    /// The horizontal deltas of the bottom row, with each word's first column in its top bit.
    pub bottom: Vec<Deltas<u64>>,
    /// The vertical deltas of the last column.
    pub last: Vec<Deltas<u64>>,
}

impl Strip {
    pub fn new(alphabet_size: usize, replace: bool, simd: SimdLevel) -> Self {
        let lanes = VECTORS * simd.lanes::<u64>();
        let masks = alphabet_size.min(lanes * WORD) + 1;
        Self {
            simd,
            replace,
            lanes,
            places: vec![0; alphabet_size],
            masks: Aligned::filled(masks * lanes, 0),
            recorded: Aligned::default(),
            bottom: Vec::new(),
            last: Vec::new(),
        }
    }

    pub fn height(&self) -> usize {
        self.lanes * WORD
    }

    /// Sweeps `rows` across `columns`, below a row with the deltas `top` and then [`RISING`].
    /// The column before the first is taken to rise by 1 at every row.
    pub fn sweep(&mut self, rows: &[u32], columns: &[u32], top: &[Deltas<u64>], record: Record) {
        let used = self.mark(rows);
        if record != Record::Nothing {
            let steps = columns.len() + self.lanes;
            self.recorded.reuse(steps * 2 * self.lanes);
        }
        let level = self.simd.level();
        if record != Record::Nothing {
            dispatch!(level, simd => self.run::<_, true, true>(simd, columns, top, record));
        } else if self.replace {
            dispatch!(level, simd => self.run::<_, true, false>(simd, columns, top, record));
        } else {
            dispatch!(level, simd => self.run::<_, false, false>(simd, columns, top, record));
        }
        self.masks[..used].fill(0);
        for &symbol in rows {
            self.places[symbol as usize] = 0;
        }
    }

    /// For a cell of the last sweep, whether it equals its diagonal neighbour, and the recorded bit.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> (bool, bool) {
        let lane = lane_of(row / WORD, self.lanes);
        let step = &self.recorded[(column + row / WORD) * 2 * self.lanes..];
        let bit = |word: u64| word >> (row % WORD) & 1 == 1;
        (bit(step[lane]), bit(step[self.lanes + lane]))
    }

    /// Sets each row's bit in the mask of its symbol, and returns how much of `masks` that took.
    fn mark(&mut self, rows: &[u32]) -> usize {
        let (places, masks) = (&mut self.places[..], &mut self.masks[..]);
        let mut used = self.lanes;
        for (index, word) in rows.chunks(WORD).enumerate() {
            let lane = lane_of(index, self.lanes);
            for (bit, &symbol) in word.iter().enumerate() {
                let place = &mut places[symbol as usize];
                if *place == 0 {
                    *place = used as u16;
                    used += self.lanes;
                }
                masks[usize::from(*place) + lane] |= 1 << bit;
            }
        }
        used
    }

    #[inline(always)]
    fn run<S: Simd, const REPLACE: bool, const RECORD: bool>(
        &mut self,
        simd: S,
        columns: &[u32],
        top: &[Deltas<u64>],
        record: Record,
    ) {
        let lag = VECTORS * S::u64s::LEN - 1;
        let zero = S::u64s::splat(simd, 0);
        let none = Horizontal::new(zero, zero);
        let mut ring = [[zero; 16]; VECTORS];
        let mut wave = Wave::<S, REPLACE, RECORD> {
            columns,
            places: &self.places,
            masks: &self.masks,
            record,
            recorded: &mut self.recorded,
            // Kept in memory at every level, it also aligns the frame in which registers spill.
            ring: std::hint::black_box(&mut ring),
            vertical: [Deltas::new(!zero, zero); VECTORS],
            carries: [none; VECTORS],
            edge: none,
        };
        self.bottom.clear();
        let steps = columns.len() + lag;
        for start in (0..steps).step_by(WORD) {
            let word = top.get(start / WORD).unwrap_or(&RISING);
            wave.edge = Horizontal::new(zero + !word.plus, zero + word.minus);
            let end = steps.min(start + WORD);
            let mut time = start;
            while time < end {
                if (lag..columns.len()).contains(&time) {
                    let stop = end.min(columns.len());
                    for time in time..stop {
                        wave.advance::<false>(simd, time);
                    }
                    time = stop;
                } else {
                    wave.advance::<true>(simd, time);
                    time += 1;
                }
            }
            let (lane, unused) = (S::u64s::LEN - 1, start + WORD - end);
            let Horizontal { not_plus, minus } = wave.edge;
            self.bottom.push(Deltas::new(
                !not_plus[lane] << unused,
                minus[lane] << unused,
            ));
        }
        self.last.clear();
        let last = wave.vertical;
        for word in 0..self.lanes {
            let Deltas { plus, minus } = last[word % VECTORS];
            (self.last).push(Deltas::new(plus[word / VECTORS], minus[word / VECTORS]));
        }

        // The last lane ran `lag` columns late.
        for index in 0..self.bottom.len() {
            let next = self.bottom.get(index + 1).copied().unwrap_or_default();
            let word = &mut self.bottom[index];
            word.plus = word.plus << lag | next.plus >> (WORD - lag);
            word.minus = word.minus << lag | next.minus >> (WORD - lag);
        }
        self.bottom.truncate(columns.len().div_ceil(WORD));
    }
}

/// Where a word of rows is among the `lanes` of both vectors, end to end.
#[inline]
fn lane_of(word: usize, lanes: usize) -> usize {
    word % VECTORS * (lanes / VECTORS) + word / VECTORS
}

/// The lanes of a strip in motion. At time `t`, word `w` is at column `t − w`.
struct Wave<'a, S: Simd, const REPLACE: bool, const RECORD: bool> {
    columns: &'a [u32],
    places: &'a [u16],
    masks: &'a [u64],
    record: Record,
    recorded: &'a mut [u64],
    /// What [`stagger`] holds back. It is borrowed so that it does not compete for registers.
    ring: &'a mut [[S::u64s; 16]; VECTORS],
    vertical: [Deltas<S::u64s>; VECTORS],
    /// The horizontal delta at the foot of each lane, one step ago.
    carries: [Horizontal<S::u64s>; VECTORS],
    /// In the last lane, the deltas of the row above the strip leave by the top bit as those of
    /// its bottom row come in.
    edge: Horizontal<S::u64s>,
}

impl<S: Simd, const REPLACE: bool, const RECORD: bool> Wave<'_, S, REPLACE, RECORD> {
    /// `RAGGED` says that some lanes are before the first column or past the last, and must wait.
    #[inline(always)]
    fn advance<const RAGGED: bool>(&mut self, simd: S, time: usize) {
        let (edge, [even, odd]) = (self.edge, self.carries);
        let above = Horizontal::new(
            shift_in::<S>(edge.not_plus >> 63, odd.not_plus),
            shift_in::<S>(edge.minus >> 63, odd.minus),
        );
        self.advance_vector::<RAGGED, 1>(simd, time, even);
        self.advance_vector::<RAGGED, 0>(simd, time, above);
        let bottom = self.carries[1];
        self.edge = Horizontal::new(
            (edge.not_plus + edge.not_plus) | bottom.not_plus,
            (edge.minus + edge.minus) | bottom.minus,
        );
    }

    #[inline(always)]
    fn advance_vector<const RAGGED: bool, const V: usize>(
        &mut self,
        simd: S,
        time: usize,
        carry: Horizontal<S::u64s>,
    ) {
        let (width, first) = (S::u64s::LEN, time.wrapping_sub(V));
        let place = match RAGGED && first >= self.columns.len() {
            true => 0,
            false => self.places[self.columns[first] as usize],
        };
        let mask = &self.masks[usize::from(place) + V * width..][..width];
        let matches = stagger(
            simd,
            S::u64s::from_slice(simd, mask),
            &mut self.ring[V],
            time,
        );
        let before = self.vertical[V];
        let Column {
            vertical,
            horizontal,
            level,
        } = step::<REPLACE, _>(before, matches, carry);
        self.carries[V] = Horizontal::new(horizontal.not_plus >> 63, horizontal.minus >> 63);
        self.vertical[V] = vertical;
        if RAGGED {
            let lags = S::u64s::from_slice(simd, &[0, 2, 4, 6, 8, 10, 12, 14][..width]);
            let inside =
                (S::u64s::splat(simd, first as u64) - lags).simd_lt(self.columns.len() as u64);
            self.vertical[V] = Deltas::new(
                inside.select(vertical.plus, before.plus),
                inside.select(vertical.minus, before.minus),
            );
        }
        if RECORD {
            let rising = if self.record == Record::Vertical {
                vertical.plus
            } else {
                !horizontal.not_plus
            };
            let step = &mut self.recorded[time * 2 * VECTORS * width..][..2 * VECTORS * width];
            level.store_slice(&mut step[V * width..][..width]);
            rising.store_slice(&mut step[(VECTORS + V) * width..][..width]);
        }
    }
}

/// Delays lane `l` of a stream of vectors by `2l` steps, in stages of 2, 4 and 8. This replaces a
/// gather of each lane's own symbol.
#[inline(always)]
fn stagger<S: Simd>(simd: S, mut new: S::u64s, ring: &mut [S::u64s; 16], time: usize) -> S::u64s {
    for (delay, lanes) in [(2, 0b1010_1010), (4, 0b1100_1100), (8, 0b1111_0000)] {
        if delay <= S::u64s::LEN {
            let old = std::mem::replace(&mut ring[delay + time % delay], new);
            new = S::mask64s::from_bitmask(simd, lanes).select(old, new);
        }
    }
    new
}

/// The last lane of `above`, and then all but the last of `own`.
#[inline(always)]
fn shift_in<S: Simd>(above: S::u64s, own: S::u64s) -> S::u64s {
    match S::u64s::LEN {
        2 => above.slide::<1>(own),
        4 => above.slide::<3>(own),
        _ => above.slide::<7>(own),
    }
}
