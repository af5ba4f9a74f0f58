//! Numbers for the symbols of one string, by which others can be matched with it.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use rustc_hash::FxBuildHasher;
use seq_batch::Alphabet;

use super::BYTES;
use crate::Symbol;

/// Calls `task` with ids that match where the symbols of `a` match those of `b`, and their number.
pub(super) fn numbered<T: Symbol, R>(
    a: &[T],
    b: &[T],
    task: impl FnOnce(&[u32], &[u32], usize) -> R,
) -> R {
    // Past this, a table for as many symbols as positions would leave the cache.
    if a.len() > 1 << 13 {
        let mut alphabet = Alphabet::default();
        let (a, b) = (alphabet.encode(a), alphabet.encode(b));
        return task(&a, &b, alphabet.len());
    }
    let slots = (6 * a.len()).next_power_of_two();
    with_zeros(slots + a.len() + b.len(), |zeros| {
        let (slots, ids) = zeros.split_at_mut(slots);
        let (a_ids, b_ids) = ids.split_at_mut(a.len());
        let firsts = Firsts::new(a, slots, a_ids);
        for (id, symbol) in b_ids.iter_mut().zip(b) {
            *id = firsts.slots[firsts.slot(symbol)];
        }
        // A smaller alphabet than that of bytes would save nothing.
        let greatest = match a.len() {
            ..BYTES => a.len(),
            _ => a_ids.iter().copied().max().unwrap_or(0) as usize,
        };
        task(a_ids, b_ids, greatest + 1)
    })
}

/// A hash table of where each symbol first occurs in a string, counted from 1.
pub(super) struct Firsts<'a, T> {
    string: &'a [T],
    slots: &'a mut [u32],
}

impl<'a, T: Symbol> Firsts<'a, T> {
    /// Writes the string's own `ids`. `slots` are zeros: a power of two, and more than the symbols.
    #[inline]
    pub fn new(string: &'a [T], slots: &'a mut [u32], ids: &mut [u32]) -> Self {
        let firsts = Self { string, slots };
        for ((position, id), symbol) in (1..).zip(ids).zip(string) {
            let first = &mut firsts.slots[firsts.slot(symbol)];
            if *first == 0 {
                *first = position;
            }
            *id = *first;
        }
        firsts
    }

    /// The slot that has `symbol`, or else the empty one that would.
    #[inline(always)]
    fn slot(&self, symbol: &T) -> usize {
        let last = self.slots.len() - 1;
        let mut slot = FxBuildHasher.hash_one(symbol) as usize & last;
        while let first @ 1.. = self.slots[slot]
            && self.string[first as usize - 1] != *symbol
        {
            slot = (slot + 1) & last;
        }
        slot
    }

    /// The position, or 0 for a symbol that the string lacks. In a sparse table, this takes no
    /// branch that is hard to predict.
    #[inline(always)]
    pub fn of(&self, symbol: &T) -> u32 {
        let mut slot = FxBuildHasher.hash_one(symbol) as usize;
        loop {
            let first = self.slots[slot & (self.slots.len() - 1)];
            // An empty slot passes for the symbol's own.
            let known = self
                .string
                .get(first.saturating_sub(1) as usize)
                .unwrap_or(symbol);
            if select_unpredictable(first == 0, symbol, known) == symbol {
                return first;
            }
            slot = slot.wrapping_add(1);
        }
    }
}

/// Lends `count` zeros, from the stack if they are few.
#[inline]
pub(super) fn with_zeros<R>(count: usize, task: impl FnOnce(&mut [u32]) -> R) -> R {
    let (mut few, mut more, mut many);
    task(if count <= 64 {
        few = [0; 64];
        &mut few[..count]
    } else if count <= 640 {
        more = [0; 640];
        &mut more[..count]
    } else {
        many = vec![0; count];
        &mut many
    })
}
