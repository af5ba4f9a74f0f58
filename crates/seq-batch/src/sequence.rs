//! The kinds of string that the libraries accept.

use std::borrow::Cow;
use std::fmt::Debug;
use std::hash::Hash;

/// A symbol that can be numbered: anything `Eq + Hash`. `Debug` lets errors name it.
pub trait Symbol: Eq + Hash + Clone + Debug + Send + Sync {}

impl<T: Eq + Hash + Clone + Debug + Send + Sync> Symbol for T {}

/// A string: text, whose symbols are `char`s, or a slice of any other symbol.
pub trait Sequence: Sync {
    /// One element of the string.
    type Symbol: Clone + Send + Sync;
    /// A new string of the same kind: `String` for text, `Vec` for slices.
    type Owned: FromIterator<Self::Symbol> + Sequence<Symbol = Self::Symbol> + Send;

    /// The symbols, borrowed where they are already stored as a slice.
    fn symbols(&self) -> Cow<'_, [Self::Symbol]>;

    /// Visits the symbols in order, without allocating.
    fn for_each_symbol(&self, visit: impl FnMut(&Self::Symbol));

    /// The string as text, if it is text, so that fast paths can read its bytes. The symbols must
    /// then compare as its characters do.
    fn as_text(&self) -> Option<&str> {
        None
    }

    /// The number of symbols, if it is known without counting them.
    #[inline]
    fn known_length(&self) -> Option<usize> {
        None
    }

    /// The number of symbols, found without allocating.
    #[inline]
    fn length(&self) -> usize {
        if let Some(length) = self.known_length() {
            return length;
        }
        match self.as_text() {
            Some(text) if text.is_ascii() => text.len(),
            Some(text) => text.chars().count(),
            None => {
                let mut count = 0;
                self.for_each_symbol(|_| count += 1);
                count
            }
        }
    }
}

impl Sequence for str {
    type Symbol = char;
    type Owned = String;

    fn symbols(&self) -> Cow<'_, [char]> {
        if self.is_ascii() {
            self.bytes().map(char::from).collect()
        } else {
            self.chars().collect()
        }
    }

    #[inline]
    fn for_each_symbol(&self, mut visit: impl FnMut(&char)) {
        self.chars().for_each(|symbol| visit(&symbol));
    }

    #[inline]
    fn as_text(&self) -> Option<&str> {
        Some(self)
    }
}

impl<T: Clone + Send + Sync> Sequence for [T] {
    type Symbol = T;
    type Owned = Vec<T>;

    #[inline]
    fn symbols(&self) -> Cow<'_, [T]> {
        Cow::Borrowed(self)
    }

    #[inline]
    fn for_each_symbol(&self, visit: impl FnMut(&T)) {
        self.iter().for_each(visit);
    }

    #[inline]
    fn known_length(&self) -> Option<usize> {
        Some(self.len())
    }
}

/// Implements `Sequence` for a type that coerces to `$inner`.
macro_rules! forward {
    ([$($generics:tt)*] $outer:ty => $inner:ty) => {
        impl<$($generics)*> Sequence for $outer {
            type Symbol = <$inner as Sequence>::Symbol;
            type Owned = <$inner as Sequence>::Owned;

            #[inline]
            fn symbols(&self) -> Cow<'_, [Self::Symbol]> {
                <$inner as Sequence>::symbols(self)
            }

            #[inline]
            fn for_each_symbol(&self, visit: impl FnMut(&Self::Symbol)) {
                <$inner as Sequence>::for_each_symbol(self, visit);
            }

            #[inline]
            fn as_text(&self) -> Option<&str> {
                <$inner as Sequence>::as_text(self)
            }

            #[inline]
            fn known_length(&self) -> Option<usize> {
                <$inner as Sequence>::known_length(self)
            }
        }
    };
}

forward!([] String => str);
forward!([] Cow<'_, str> => str);
forward!([T: Clone + Send + Sync] Vec<T> => [T]);
forward!([T: Clone + Send + Sync, const N: usize] [T; N] => [T]);
forward!([S: Sequence + ?Sized] &S => S);
forward!([S: Sequence + ?Sized] Box<S> => S);
