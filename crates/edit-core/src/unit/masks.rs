//! Where each symbol occurs in a group of targets.

use rustc_hash::FxHashMap;
use seq_batch::Aligned;

/// Alphabets up to this size get a mask for every symbol, and so need no lookup.
const DENSE: usize = 128;

/// Up to this many ids for each symbol of a group, a table of them is no larger than the masks.
const TABLE_IDS: usize = 32;

/// How a group lies in vectors: one string a lane, and a lane's worth of symbols a block.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub lane_bits: usize,
    pub blocks: usize,
    pub vector_bytes: usize,
}

impl Shape {
    /// The narrowest lane for strings of a length.
    pub fn lane_bits(longest: usize) -> usize {
        longest.next_power_of_two().clamp(8, 64)
    }

    #[inline(always)]
    fn mask_bytes(self) -> usize {
        self.blocks * self.vector_bytes
    }

    /// The most memory that masks of this shape take.
    pub fn bytes(self, alphabet_size: usize, symbols: usize) -> usize {
        if alphabet_size <= DENSE {
            return (alphabet_size + 2) * self.mask_bytes();
        }
        let table = alphabet_size.min(TABLE_IDS * symbols) * size_of::<u16>();
        (alphabet_size.min(symbols) + 2) * self.mask_bytes() + table
    }
}

/// Which mask is a symbol's.
enum Places {
    /// Its id.
    Ids,
    /// By id, with `u16::MAX` for a symbol that the group lacks.
    Table(Vec<u16>),
    Hashed(FxHashMap<u32, u32>),
}

impl Places {
    /// The places for the symbols of `strings`, and how many there are.
    fn new<'a>(
        strings: impl Iterator<Item = &'a [u32]> + Clone,
        alphabet_size: usize,
    ) -> (Self, usize) {
        if alphabet_size <= DENSE {
            return (Self::Ids, alphabet_size);
        }
        let symbols: usize = strings.clone().map(<[u32]>::len).sum();
        if alphabet_size <= TABLE_IDS * symbols && symbols < u16::MAX.into() {
            let (mut table, mut count) = (vec![u16::MAX; alphabet_size + 1], 0);
            for &id in strings.flatten() {
                let place = &mut table[id as usize];
                *place = count.min(*place);
                count += u16::from(*place == count);
            }
            return (Self::Table(table), count.into());
        }
        let mut places = FxHashMap::default();
        for &id in strings.flatten() {
            let next = places.len() as u32;
            places.entry(id).or_insert(next);
        }
        let count = places.len();
        (Self::Hashed(places), count)
    }

    /// The place of each of `ids`, or `empty` if it has none.
    #[inline]
    fn of<'a>(&self, ids: &'a [u32], empty: usize, buffer: &'a mut Vec<u32>) -> &'a [u32] {
        let empty = empty as u32;
        buffer.clear();
        match self {
            Self::Ids => return ids,
            Self::Table(table) => {
                buffer.extend(ids.iter().map(|&id| empty.min(table[id as usize].into())));
            }
            Self::Hashed(places) => {
                buffer.extend(
                    ids.iter()
                        .map(|id| places.get(id).map_or(empty, |&place| place)),
                );
            }
        }
        buffer
    }
}

/// A mask for each symbol, then an empty one, then one of every position.
pub(super) struct Masks {
    bytes: Aligned<u8>,
    places: Places,
    empty: usize,
    shape: Shape,
}

impl Masks {
    pub fn new<'a>(
        strings: impl Iterator<Item = &'a [u32]> + Clone,
        shape: Shape,
        alphabet_size: usize,
    ) -> Self {
        let (places, empty) = Places::new(strings.clone(), alphabet_size);
        let size = shape.mask_bytes();
        let mut bytes = Aligned::filled((empty + 2) * size, 0);
        let cells = &mut bytes[..];
        let mut buffer = Vec::new();
        for (lane, string) in strings.enumerate() {
            let string = places.of(string, empty, &mut buffer);
            for (block, word) in string.chunks(shape.lane_bits).enumerate() {
                let first = block * shape.vector_bytes + lane * shape.lane_bits / 8;
                for (byte, eight) in (first..).zip(word.chunks(8)) {
                    for (bit, &place) in eight.iter().enumerate() {
                        cells[place as usize * size + byte] |= 1 << bit;
                    }
                    cells[(empty + 1) * size + byte] = u8::MAX >> (8 - eight.len());
                }
            }
        }
        Self {
            bytes,
            places,
            empty,
            shape,
        }
    }

    /// The mask of each symbol of `source`, whose ids are at most the size of the alphabet.
    #[inline]
    pub fn places<'a>(&self, source: &'a [u32], buffer: &'a mut Vec<u32>) -> &'a [u32] {
        self.places.of(source, self.empty, buffer)
    }

    /// All masks, end to end.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The mask of the positions that hold a symbol.
    #[inline(always)]
    pub fn occupied(&self) -> &[u8] {
        &self.bytes[(self.empty + 1) * self.shape.mask_bytes()..]
    }
}
