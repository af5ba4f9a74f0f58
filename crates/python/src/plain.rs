//! The usual strings, read in place for a call that only compares their symbols.
//!
//! A [`Codec`](crate::codec::Codec) takes any string and can give its tokens back, but reading with
//! one takes longer than most distances do. Whatever is not plain is left to it, errors included.

use std::borrow::Cow;
use std::ops::Range;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyList, PyString, PyTuple};
use seq_batch::{Sequence, Symbol};

use crate::Object;
use crate::vocabulary::{Hash, Vocabulary};

/// A codec holds more tokens than this in a quarter of the memory, and looks for Ctrl-C.
const MOST_TOKENS: usize = 1 << 21;

/// Something to compute on strings of any one type.
pub trait Job {
    type Output;

    /// Whether a pair gives the same without its common prefix and suffix.
    const IGNORES_ENDS: bool = false;

    /// The strings have at most `size` symbols in all.
    fn on<S: Sequence<Symbol: Symbol>>(&mut self, strings: &[S], size: usize) -> Self::Output;
}

type Item<'a, 'py> = Borrowed<'a, 'py, PyAny>;

/// Runs `job` on two strings, if they are plain and of one type.
#[inline]
pub fn pair<J: Job>(a: &Object<'_>, b: &Object<'_>, job: &mut J) -> Option<J::Output> {
    let (a, b) = (a.as_borrowed(), b.as_borrowed());
    if let Some(a) = text(a) {
        let b = text(b)?;
        return Some(job.on(&[a, b], a.text.len() + b.text.len()));
    } else if let Some(a) = bytes(a) {
        let b = bytes(b)?;
        return Some(job.on(&[a, b], a.len() + b.len()));
    }
    let (a, b) = (tuple(a)?, tuple(b)?);
    let (mut prefix, mut suffix) = (0, 0);
    let [a_length, b_length] = [a.len(), b.len()];
    if J::IGNORES_ENDS {
        // An edited copy of a list holds the very same tokens, which need not be read.
        let are_same = |(x, y): &(Item<'_, '_>, Item<'_, '_>)| {
            x.is(y) && (x.is_exact_instance_of::<PyString>() || x.is_exact_instance_of::<PyInt>())
        };
        let (mut xs, mut ys) = (a.iter_borrowed(), b.iter_borrowed());
        prefix = xs.by_ref().zip(&mut ys).take_while(are_same).count();
        suffix = xs.rev().zip(ys.rev()).take_while(are_same).count();
    }
    let (mut keys, split) = (Keys::default(), a_length - prefix - suffix);
    keys.reserve(a_length + b_length)?;
    keys.read(&a, prefix..a_length - suffix)?;
    keys.read(&b, prefix..b_length - suffix)?;
    let (a, b) = keys.all.split_at(split);
    Some(job.on(&[a, b], keys.all.len()))
}

/// Runs `job` on the strings of all `sides`, end to end, if they are plain and of one type.
pub fn many<J: Job>(sides: &[Bound<'_, PyTuple>], job: &mut J) -> Option<J::Output> {
    if let Some(strings) = read_all(sides, text) {
        return Some(job.on(
            &strings,
            strings.iter().map(|string| string.text.len()).sum(),
        ));
    } else if let Some(strings) = read_all(sides, bytes) {
        return Some(job.on(&strings, strings.iter().map(|bytes| bytes.len()).sum()));
    }
    let mut keys = Keys::default();
    keys.reserve(read_all(sides, count)?.into_iter().sum())?;
    let lengths = read_all(sides, |item| {
        let tuple = tuple(item)?;
        let length = tuple.len();
        keys.read(&tuple, 0..length).map(|()| length)
    })?;
    let mut rest = &keys.all[..];
    let strings = lengths.into_iter().map(|length| rest.split_off(..length));
    Some(job.on(&strings.collect::<Option<Vec<_>>>()?, keys.all.len()))
}

/// What `read` makes of every item, unless it refuses one or memory is short.
#[inline]
fn read_all<'a, 'py, T>(
    tuples: &'a [Bound<'py, PyTuple>],
    mut read: impl FnMut(Item<'a, 'py>) -> Option<T>,
) -> Option<Vec<T>> {
    let mut all = Vec::new();
    all.try_reserve_exact(tuples.iter().map(|tuple| tuple.len()).sum())
        .ok()?;
    for tuple in tuples {
        for item in tuple.iter_borrowed() {
            all.push(read(item)?);
        }
    }
    Some(all)
}

/// A `str`, whose length Python knows.
#[derive(Clone, Copy)]
pub struct Counted<'a> {
    pub text: &'a str,
    length: usize,
}

impl Sequence for Counted<'_> {
    type Symbol = char;
    type Owned = String;

    #[inline]
    fn symbols(&self) -> Cow<'_, [char]> {
        self.text.symbols()
    }

    #[inline]
    fn for_each_symbol(&self, visit: impl FnMut(&char)) {
        self.text.for_each_symbol(visit);
    }

    #[inline]
    fn as_text(&self) -> Option<&str> {
        Some(self.text)
    }

    #[inline]
    fn known_length(&self) -> Option<usize> {
        Some(self.length)
    }
}

#[inline(always)]
pub fn text<'a>(item: Item<'a, '_>) -> Option<Counted<'a>> {
    let length = item.cast_exact::<PyString>().ok()?.code_point_len().ok()?;
    let text = item.extract().ok()?;
    Some(Counted { text, length })
}

#[inline]
fn bytes<'a>(item: Item<'a, '_>) -> Option<&'a [u8]> {
    (item
        .is_exact_instance_of::<PyBytes>()
        .then(|| item.extract().ok()))?
}

/// The items of a list or tuple. Nothing can change a tuple, so its items can be borrowed.
#[inline]
pub fn tuple<'py>(item: Item<'_, 'py>) -> Option<Bound<'py, PyTuple>> {
    match item.cast_exact::<PyList>() {
        Ok(list) => list.as_sequence().to_tuple().ok(),
        Err(_) => Some(item.cast_exact::<PyTuple>().ok()?.to_owned()),
    }
}

/// The length of a list or tuple.
#[inline]
fn count(item: Item<'_, '_>) -> Option<usize> {
    match item.cast_exact::<PyList>() {
        Ok(list) => Some(list.len()),
        Err(_) => Some(item.cast_exact::<PyTuple>().ok()?.len()),
    }
}

/// A number for each token, such that equal tokens and no others have equal numbers. The top byte
/// tells the length of a short `str`.
#[derive(Default)]
struct Keys {
    all: Vec<u128>,
    long: Vocabulary,
}

impl Keys {
    #[inline]
    fn reserve(&mut self, count: usize) -> Option<()> {
        let fits =
            count <= MOST_TOKENS && seq_batch::fits_in_memory(Vocabulary::TOKEN_BYTES * count);
        fits.then(|| self.all = Vec::with_capacity(count))
    }

    /// Adds some tokens of a string, if each is exactly a `str` or an `int` of 64 bits.
    #[inline]
    fn read(&mut self, string: &Bound<'_, PyTuple>, positions: Range<usize>) -> Option<()> {
        const INTEGER: u128 = 17 << 120;
        for (position, token) in (0..positions.end).zip(string.iter_borrowed()) {
            if position < positions.start {
                continue;
            }
            let key = if token.is_exact_instance_of::<PyInt>() {
                INTEGER | u128::from(token.extract::<i64>().ok()?.cast_unsigned())
            } else {
                match token
                    .cast_exact::<PyString>()
                    .ok()?
                    .to_str()
                    .ok()?
                    .as_bytes()
                {
                    bytes if bytes.len() < 16 => short_key(bytes),
                    _ => self.long_key(&token)?,
                }
            };
            self.all.push(key);
        }
        Some(())
    }

    #[inline(never)]
    fn long_key(&mut self, token: &Object<'_>) -> Option<u128> {
        const LONG: u128 = 16 << 120;
        let hash = Hash::of(token).ok()?;
        let known = self.long.find(token, hash).ok()?;
        Some(LONG | known.unwrap_or_else(|| self.long.push(token, hash)) as u128)
    }
}

/// Up to 15 bytes, in pieces that overlap, since a branch on the length would be mispredicted.
#[inline]
fn short_key(bytes: &[u8]) -> u128 {
    let Some(last) = bytes.len().checked_sub(1) else {
        return 0;
    };
    let wide = std::hint::select_unpredictable(last >= 3, bytes, &[0; 4]);
    let four = |start: usize| {
        let piece = wide[start.min(wide.len() - 4)..].first_chunk();
        piece.map_or(0, |piece| u128::from(u32::from_le_bytes(*piece)))
    };
    let one = |offset: usize| u128::from(bytes[((last & 8) + offset).min(last)]) << (8 * offset);
    let rest = one(0) | one(1) | one(2) | (bytes.len() as u128) << 24;
    four(0) | four(4) << 32 | four(11) << 64 | rest << 96
}
