//! Numbers for Python tokens.

use hashbrown::HashTable;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::Object;

/// Enough for a pair of sentences, which then need no regrowing.
const FIRST_CAPACITY: usize = 56;

/// Distinct tokens in order. As in a dict, but several times faster to fill, two tokens are one if
/// their hashes are equal and they are the same object or `==`.
#[derive(Default)]
pub struct Vocabulary {
    tokens: Vec<(Py<PyAny>, Hash)>,
    numbers: HashTable<u32>,
}

/// A Python hash, spread over all the bits: that of a small integer is the integer.
#[derive(Clone, Copy, PartialEq)]
pub struct Hash(u64);

impl Hash {
    #[inline]
    pub fn of(token: &Object<'_>) -> PyResult<Self> {
        let mixed = (token.hash()? as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Ok(Self(mixed ^ (mixed >> 32)))
    }
}

impl Vocabulary {
    /// About the memory for a token, with what a library needs for a symbol of its alphabet.
    pub const TOKEN_BYTES: usize = 96;

    pub fn empty() -> &'static Self {
        static EMPTY: Vocabulary = Vocabulary {
            tokens: Vec::new(),
            numbers: HashTable::new(),
        };
        &EMPTY
    }

    /// Numbers tokens that are known to be distinct.
    pub fn of<'py>(tokens: impl IntoIterator<Item = Object<'py>>) -> PyResult<Self> {
        let mut vocabulary = Self::default();
        for token in tokens {
            vocabulary.push(&token, Hash::of(&token)?);
        }
        Ok(vocabulary)
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn get<'py>(&self, py: Python<'py>, number: usize) -> Option<&Object<'py>> {
        self.tokens.get(number).map(|(token, _)| token.bind(py))
    }

    pub fn list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, self.tokens.iter().map(|(token, _)| token))
    }

    #[inline]
    pub fn find(&self, token: &Object<'_>, hash: Hash) -> PyResult<Option<usize>> {
        for &number in self.numbers.iter_hash(hash.0) {
            let (known, known_hash) = &self.tokens[number as usize];
            if *known_hash == hash && (token.is(known) || token.eq(known)?) {
                return Ok(Some(number as usize));
            }
        }
        Ok(None)
    }

    /// Adds a token that [`find`](Self::find) did not, and returns its number.
    #[inline]
    pub fn push(&mut self, token: &Object<'_>, hash: Hash) -> usize {
        let Self { tokens, numbers } = self;
        let number = tokens.len();
        if number == 0 {
            tokens.reserve(FIRST_CAPACITY);
            *numbers = HashTable::with_capacity(FIRST_CAPACITY);
        }
        tokens.push((token.clone().unbind(), hash));
        numbers.insert_unique(hash.0, number as u32, |&old| tokens[old as usize].1.0);
        number
    }

    /// Adds the tokens of `other`, none of which is here yet.
    pub fn extend(&mut self, py: Python<'_>, other: &Self) {
        for (token, hash) in &other.tokens {
            self.push(token.bind(py), *hash);
        }
    }
}
