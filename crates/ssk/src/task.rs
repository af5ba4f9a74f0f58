//! What every algorithm is told.

use seq_batch::Run;

use crate::Kernel;
use crate::blend::{Order, finish};
use crate::error::{Error, Result};
use crate::scale::{self, Scale};
use crate::wide::Wide;

/// Two strings of symbol ids.
pub(crate) type Table<'a> = [&'a [u32]; 2];

/// A kernel, how much of it is wanted, and how to run.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) kernel: &'a Kernel,
    pub(crate) order: Order,
    pub(crate) run: Run<'a>,
}

impl<'a> Task<'a> {
    pub(crate) fn value(kernel: &'a Kernel, run: Run<'a>) -> Self {
        let order = Order::Value;
        Self { kernel, order, run }
    }

    pub(crate) fn gradient(kernel: &'a Kernel, run: Run<'a>) -> Result<Self> {
        if !kernel.algorithm().is_tuned() {
            return Err(Error::NoGradient(kernel.algorithm()));
        }
        let order = Order::Gradient;
        Ok(Self { kernel, order, run })
    }

    pub(crate) fn with_run(self, run: Run<'a>) -> Self {
        Self { run, ..self }
    }

    pub(crate) fn gap(self) -> f64 {
        self.kernel.gap_decay()
    }

    /// The greatest length. Level `q` holds the sums of length `q + 1`.
    pub(crate) fn levels(self) -> usize {
        self.kernel.max_length()
    }

    pub(crate) fn parts(self) -> usize {
        self.order.parts()
    }

    /// How many numbers the sums of one pair take: every part of every level.
    pub(crate) fn sums_len(self) -> usize {
        self.levels() * self.parts()
    }

    /// Where the sums of the kernel's own lengths are among those. The others may be left at 0.
    pub(crate) fn wanted_sums(self) -> impl Iterator<Item = usize> + Clone {
        let lengths = self.kernel.weights().iter();
        lengths.flat_map(move |&(length, _)| (length - 1) * self.parts()..length * self.parts())
    }

    pub(crate) fn outputs(self) -> usize {
        self.kernel.blend.outputs(self.order)
    }

    /// Whether an output can differ from 0. The cosine of one length depends on neither its weight
    /// nor the match decay.
    pub(crate) fn varies(self, output: usize) -> bool {
        !(self.kernel.is_normalized()
            && self.kernel.weights().len() == 1
            && matches!(output, 1 | 3))
    }

    /// The final outputs, from the sums of K(s, t) and, if they follow, of K(s, s) and K(t, t).
    pub(crate) fn finish(self, sums: &[Wide]) -> Result<Vec<f64>> {
        let raw = self.raw(sums);
        let (both, own) = raw.split_at(self.outputs());
        finish(self, both, own.split_at_checked(both.len()).map(Into::into))
    }

    /// The raw outputs of each table in turn, from their sums.
    pub(crate) fn raw(self, sums: &[Wide]) -> Vec<Wide> {
        self.kernel
            .blend
            .raw(sums.chunks(self.sums_len()), self.order)
    }

    pub(crate) fn is_tame(self, symbols: usize) -> bool {
        scale::is_tame(symbols, self.levels(), self.gap())
    }

    pub(crate) fn scale(self, [s, t]: Table<'_>) -> Scale {
        Scale::new(s.len(), t.len(), self.levels(), self.gap())
    }

    /// Whether nothing that matters underflowed on the way to `sums`.
    pub(crate) fn is_sound(self, [s, t]: Table<'_>, scale: &Scale, sums: &[Wide]) -> bool {
        let levels = self.kernel.weights().iter().map(|&(length, _)| length - 1);
        levels
            .filter(|&level| level < s.len().min(t.len()))
            .all(|level| scale.vouches_for(level, sums[level * self.parts()], self.gap()))
    }

    /// Whether a string is too short to hold a subsequence of any wanted length.
    pub(crate) fn is_void(self, [s, t]: Table<'_>) -> bool {
        s.len().min(t.len()) < self.kernel.weights()[0].0
    }
}
