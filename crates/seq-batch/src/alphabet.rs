//! Dense numbers for symbols.

use rustc_hash::FxHashMap;

use crate::{Corpus, Sequence, Symbol};

const UNSEEN: u32 = u32::MAX;
/// Room for this many symbols is made at once, since growing takes longer than numbering a word.
const FIRST_ROOM: usize = 28;

/// Numbers symbols from 0. Symbols are told apart by equality, never by hash alone.
#[derive(Clone, Debug)]
pub struct Alphabet<T> {
    symbols: Vec<T>,
    ids: FxHashMap<T, u32>,
}

impl<T> Default for Alphabet<T> {
    fn default() -> Self {
        Self {
            symbols: Vec::new(),
            ids: FxHashMap::default(),
        }
    }
}

impl<T: Symbol> Alphabet<T> {
    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.symbols.len()
    }

    /// Whether there are no symbols.
    pub fn is_empty(&self) -> bool {
        self.symbols.is_empty()
    }

    /// The symbols, indexed by id.
    pub fn symbols(&self) -> &[T] {
        &self.symbols
    }

    /// The id of a symbol that has been seen.
    #[inline]
    pub fn id(&self, symbol: &T) -> Option<u32> {
        self.ids.get(symbol).copied()
    }

    /// The id of a symbol, which gets the next free one if it is new.
    #[inline]
    pub fn intern(&mut self, symbol: &T) -> u32 {
        self.id(symbol).unwrap_or_else(|| self.add(symbol))
    }

    #[cold]
    fn add(&mut self, symbol: &T) -> u32 {
        let id = self.symbols.len() as u32;
        if id == 0 {
            self.symbols.reserve(FIRST_ROOM);
            self.ids.reserve(FIRST_ROOM);
        }
        self.symbols.push(symbol.clone());
        self.ids.insert(symbol.clone(), id);
        id
    }

    /// The ids of one string, adding new symbols.
    pub fn encode<S: Sequence<Symbol = T> + ?Sized>(&mut self, string: &S) -> Vec<u32> {
        self.encode_all([string]).ids
    }

    /// The ids of many strings, adding new symbols in order of appearance.
    pub fn encode_all<S: Sequence<Symbol = T>>(
        &mut self,
        strings: impl IntoIterator<Item = S>,
    ) -> Corpus {
        let strings = strings.into_iter();
        let mut corpus = Corpus {
            ids: Vec::with_capacity(4 * FIRST_ROOM),
            ends: Vec::with_capacity(strings.size_hint().0),
        };
        let mut ascii = [UNSEEN; 256];
        for string in strings {
            let start = corpus.ids.len();
            // ASCII text whose symbols have all been seen needs no hashing.
            let text = string.as_text();
            let text = text.filter(|text| text.bytes().next().is_none_or(|byte| byte.is_ascii()));
            match text {
                Some(text) if look_up(text.as_bytes(), &ascii, &mut corpus.ids) => {}
                Some(text) if text.is_ascii() => {
                    let mut slots = text.bytes().zip(&mut corpus.ids[start..]);
                    string.for_each_symbol(|symbol| {
                        let Some((byte, id)) = slots.next() else {
                            return;
                        };
                        let known = &mut ascii[usize::from(byte)];
                        if *known == UNSEEN {
                            *known = self.intern(symbol);
                        }
                        *id = *known;
                    });
                }
                _ => {
                    corpus.ids.truncate(start);
                    string.for_each_symbol(|symbol| corpus.ids.push(self.intern(symbol)));
                }
            }
            corpus.ends.push(corpus.ids.len());
        }
        corpus
    }

    /// The string that `ids` stand for.
    ///
    /// # Panics
    /// If an id is not from this alphabet.
    pub fn decode<O: FromIterator<T>>(&self, ids: &[u32]) -> O {
        ids.iter()
            .map(|&id| self.symbols[id as usize].clone())
            .collect()
    }
}

/// Appends the id of each byte, and returns whether none was [`UNSEEN`].
#[inline]
fn look_up(bytes: &[u8], known: &[u32; 256], ids: &mut Vec<u32>) -> bool {
    const BLOCK: usize = 16;
    let (end, mut all_bits) = (ids.len() + bytes.len(), 0);
    let mut id = |byte: u8| {
        all_bits |= known[usize::from(byte)];
        known[usize::from(byte)]
    };
    let (whole, rest) = bytes.split_at(bytes.len() / BLOCK * BLOCK);
    ids.extend(whole.iter().map(|&byte| id(byte)));
    // The rest is padded to a block: a loop as long as a word would end in a mispredicted branch.
    if let Some(last) = rest.len().checked_sub(1) {
        ids.extend((0..BLOCK).map(|index| id(rest[index.min(last)])));
        ids.truncate(end);
    }
    all_bits != UNSEEN
}

impl<T: Symbol + Ord> Alphabet<T> {
    /// Numbers the symbols of `strings` in sorted order, so that ids do not depend on the order
    /// of the strings.
    pub fn sorted<S: Sequence<Symbol = T>>(strings: impl IntoIterator<Item = S>) -> (Self, Corpus) {
        let mut alphabet = Self::default();
        let mut corpus = alphabet.encode_all(strings);
        alphabet.sort(&mut corpus);
        (alphabet, corpus)
    }

    /// Renumbers the symbols in sorted order, and `corpus` with them.
    pub fn sort(&mut self, corpus: &mut Corpus) {
        self.symbols.sort_unstable();
        let mut renumbered = vec![0; self.len()];
        for (new, symbol) in (0..).zip(&self.symbols) {
            if let Some(id) = self.ids.get_mut(symbol) {
                renumbered[*id as usize] = new;
                *id = new;
            }
        }
        corpus.renumber(&renumbered);
    }
}
