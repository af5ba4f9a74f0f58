//! Python strings to [`Text`] and back.

use std::fmt::Display;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};
use seq_batch::Run;

use crate::Object;
use crate::control::Control;
use crate::error::Failure;
use crate::kind::{Kind, is_nan, items};
use crate::memory::{Tally, make_room};
use crate::text::{Symbol, Text};
use crate::vocabulary::{Hash, Vocabulary};

/// Tokens to read between looks for Ctrl-C.
const BATCH: usize = 1 << 16;

const STRINGS: &str = "the strings";

/// What a library takes for each symbol as it numbers and sorts strings, before its own checks.
const NUMBERED_BYTES: usize = 16;

/// Strings, and the type of a result made from them.
#[derive(Default)]
pub struct Strings {
    pub texts: Vec<Text>,
    pub kind: Kind,
}

/// Converts the strings of one call.
pub struct Codec<'a, 'py> {
    py: Python<'py>,
    /// The tokens that a lasting object, such as a cost table, has numbered.
    known: &'a Vocabulary,
    /// The others, whose numbers follow.
    new: Vocabulary,
    /// Whether the strings so far are bytes.
    bytes: Option<bool>,
    /// Whether any of them is not a `str`.
    sequences: bool,
    memory: Tally,
}

impl<'a, 'py> Codec<'a, 'py> {
    pub fn new(py: Python<'py>) -> Self {
        Self::extending(py, Vocabulary::empty())
    }

    /// A codec in which the tokens of `known` keep their numbers.
    pub fn extending(py: Python<'py>, known: &'a Vocabulary) -> Self {
        Self {
            py,
            known,
            new: Vocabulary::default(),
            bytes: None,
            sequences: false,
            memory: Tally::default(),
        }
    }

    /// Continues from earlier strings of which [`has_bytes`](Self::has_bytes) said this.
    pub fn after(self, bytes: Option<bool>) -> Self {
        Self { bytes, ..self }
    }

    /// Whether the strings are bytes, if there were any.
    pub fn has_bytes(&self) -> Option<bool> {
        self.bytes
    }

    /// Whether there were strings, and each was a `str`.
    pub fn has_only_text(&self) -> bool {
        self.bytes.is_some() && !self.sequences
    }

    /// Every token so far, for a lasting object to keep.
    pub fn vocabulary(&self) -> Vocabulary {
        let mut all = Vocabulary::default();
        all.extend(self.py, self.known);
        all.extend(self.py, &self.new);
        all
    }

    /// One string. Errors call it `name`.
    #[inline]
    pub fn string(&mut self, object: &Object<'py>, name: &dyn Display) -> PyResult<(Text, Kind)> {
        let (text, kind) = match self.plain_text(object).map(TryInto::try_into) {
            Some(Ok(text)) => (Text::Characters(text), Kind::Str),
            _ => self.any_string(object, name)?,
        };
        make_room(NUMBERED_BYTES * text.size(), STRINGS)?;
        Ok((text, kind))
    }

    /// The usual string: a `str`, in a call without bytes.
    #[inline(always)]
    fn plain_text(&mut self, object: &Object<'py>) -> Option<Bound<'py, PyString>> {
        let text = object.cast_exact::<PyString>().ok()?;
        (!*self.bytes.get_or_insert(false)).then(|| text.clone())
    }

    fn any_string(&mut self, object: &Object<'py>, name: &dyn Display) -> PyResult<(Text, Kind)> {
        let kind = Kind::of(object, name)?;
        let bytes = matches!(kind, Kind::Bytes);
        if *self.bytes.get_or_insert(bytes) != bytes {
            return Err(PyTypeError::new_err(format!(
                "{name} is {}, unlike the strings before it; bytes compare only with bytes",
                object.get_type().name()?
            )));
        }
        self.sequences |= !matches!(kind, Kind::Str);
        let text = match kind {
            // Text with lone surrogates has no UTF-8, and goes character by character.
            Kind::Str if let Ok(text) = object.extract() => Text::Characters(text),
            Kind::Bytes => {
                let text = PyString::from_encoded_object(object, Some(c"latin-1"), None)?;
                Text::Characters(text.try_into()?)
            }
            Kind::Array(_) => self.tokens(&object.call_method0("tolist")?, name)?,
            _ => self.tokens(object, name)?,
        };
        Ok((text, kind))
    }

    /// Two strings, which errors call `names`.
    #[inline]
    pub fn pair(
        &mut self,
        [a, b]: [&Object<'py>; 2],
        names: [&str; 2],
    ) -> PyResult<([Text; 2], Kind)> {
        let (a, kind) = self.string(a, &names[0])?;
        let (b, other) = self.string(b, &names[1])?;
        Ok(([a, b], kind.join(other, self.py)))
    }

    /// A collection of strings.
    pub fn strings(&mut self, object: &Object<'py>, name: &dyn Display) -> PyResult<Strings> {
        let mut strings = Strings::default();
        let known = object.cast::<PyList>().map_or(0, |list| list.len());
        strings.texts.reserve(known.min(BATCH));
        self.memory.take(size_of::<Strings>(), STRINGS)?;
        for (index, item) in items(object, name)?.enumerate() {
            let item = item?;
            self.memory.take(size_of::<Text>(), STRINGS)?;
            if let Kind::Str = strings.kind
                && let Some(text) = self.plain_text(&item)
                && let Ok(text) = text.try_into()
            {
                strings.texts.push(Text::Characters(text));
            } else {
                let (text, kind) = self.string(&item, &format_args!("{name}[{index}]"))?;
                strings.kind = match index {
                    0 => kind,
                    _ => strings.kind.join(kind, self.py),
                };
                strings.texts.push(text);
            }
            if index % 256 == 255 {
                self.py.check_signals()?;
            }
        }
        let symbols: usize = strings.texts.iter().map(Text::size).sum();
        make_room(NUMBERED_BYTES * symbols, STRINGS)?;
        Ok(strings)
    }

    /// The rows of a matrix, and its columns if they are other strings.
    pub fn sides(
        &mut self,
        xs: &Object<'py>,
        ys: Option<&Object<'py>>,
    ) -> PyResult<(Vec<Text>, Option<Vec<Text>>)> {
        let rows = self.strings(xs, &"xs")?.texts;
        let columns = ys.map(|ys| self.strings(ys, &"ys")).transpose()?;
        Ok((rows, columns.map(|columns| columns.texts)))
    }

    /// A collection of collections, with their tokens [sorted](Self::sort).
    pub fn groups(&mut self, object: &Object<'py>) -> PyResult<Vec<Strings>> {
        let mut groups = Vec::new();
        for (index, group) in items(object, &"groups")?.enumerate() {
            self.py.check_signals()?;
            groups.push(self.strings(&group?, &format_args!("groups[{index}]"))?);
        }
        self.sort(groups.iter_mut().flat_map(|group| &mut group.texts))?;
        Ok(groups)
    }

    /// The only collection of a call, with its tokens [sorted](Self::sort).
    pub fn group(&mut self, object: &Object<'py>) -> PyResult<Strings> {
        let mut group = self.strings(object, &"strings")?;
        self.sort(&mut group.texts)?;
        Ok(group)
    }

    /// Renumbers the new tokens of `texts`, which must be all that were read, in sorted order, so
    /// that ties do not break by the order of the strings. Tokens that cannot be sorted stay put.
    fn sort<'t>(&mut self, texts: impl IntoIterator<Item = &'t mut Text>) -> PyResult<()> {
        if self.new.len() < 2 {
            return Ok(());
        }
        let (old, sorted) = (self.new.list(self.py)?, self.new.list(self.py)?);
        match sorted.sort() {
            Err(error) if error.is_instance_of::<PyTypeError>(self.py) => return Ok(()),
            outcome => outcome?,
        }
        self.new = Vocabulary::of(sorted)?;
        let renumbered = old.iter().map(|token| self.symbol(&token, &"a token"));
        let renumbered = renumbered.collect::<PyResult<Vec<_>>>()?;
        for text in texts {
            let Text::Tokens(symbols) = text else {
                continue;
            };
            for symbol in symbols {
                if let Some(old) = symbol
                    .as_token()
                    .and_then(|n| n.checked_sub(self.known.len()))
                {
                    *symbol = renumbered[old];
                }
            }
        }
        Ok(())
    }

    fn tokens(&mut self, object: &Object<'py>, name: &dyn Display) -> PyResult<Text> {
        if let Ok(list) = object.cast_exact::<PyList>() {
            self.number(list.iter().map(Ok), name)
        } else if let Ok(tuple) = object.cast_exact::<PyTuple>() {
            self.number(tuple.iter().map(Ok), name)
        } else {
            self.number(object.try_iter()?, name)
        }
    }

    fn number(
        &mut self,
        tokens: impl Iterator<Item = PyResult<Object<'py>>>,
        name: &dyn Display,
    ) -> PyResult<Text> {
        let mut symbols = Vec::with_capacity(tokens.size_hint().0.min(BATCH));
        for (index, token) in tokens.enumerate() {
            self.memory.take(size_of::<Symbol>(), STRINGS)?;
            symbols.push(self.symbol(&token?, &format_args!("{name}[{index}]"))?);
            if index % BATCH == BATCH - 1 {
                self.py.check_signals()?;
            }
        }
        Ok(Text::Tokens(symbols))
    }

    /// One token. A `str` of one character is that character.
    #[inline]
    pub fn symbol(&mut self, token: &Object<'py>, name: &dyn Display) -> PyResult<Symbol> {
        let text = token.cast::<PyString>();
        if let Ok(text) = text
            && let Ok(Ok(character)) = text.to_str().map(str::parse::<char>)
        {
            return Ok(character.into());
        }
        let hash = Hash::of(token).map_err(|error| self.unhashable(error, name))?;
        if self.known.len() > 0
            && let Some(number) = self.known.find(token, hash)?
        {
            return Ok(Symbol::token(number));
        }
        let number = match self.new.find(token, hash)? {
            Some(number) => number,
            None if text.is_err() && is_nan(token) => {
                let message = format!("{name} is NaN, which equals no token, not even itself");
                return Err(PyValueError::new_err(message));
            }
            None => {
                self.memory.take(Vocabulary::TOKEN_BYTES, STRINGS)?;
                self.new.push(token, hash)
            }
        };
        Ok(Symbol::token(self.known.len() + number))
    }

    #[cold]
    fn unhashable(&self, error: PyErr, name: &dyn Display) -> PyErr {
        if !error.is_instance_of::<PyTypeError>(self.py) {
            return error;
        }
        PyTypeError::new_err(format!(
            "{name} cannot be a token: {}",
            error.value(self.py)
        ))
    }

    /// The token that a symbol stands for.
    pub fn token(&self, symbol: Symbol) -> PyResult<Object<'py>> {
        match symbol.as_token().and_then(|number| self.numbered(number)) {
            Some(token) => Ok(token.clone()),
            None => Ok(symbol.as_char().into_pyobject(self.py)?),
        }
    }

    fn numbered(&self, number: usize) -> Option<&Object<'py>> {
        match number.checked_sub(self.known.len()) {
            Some(new) => self.new.get(self.py, new),
            None => self.known.get(self.py, number),
        }
    }

    /// A token as files hold it.
    pub fn stored_token(&self, symbol: Symbol) -> PyResult<String> {
        let token = self.token(symbol)?;
        token.extract().map_err(|_| {
            let message = format!("JSON holds only str symbols, not {token:?}; use pickle");
            PyTypeError::new_err(message)
        })
    }

    /// The string that symbols stand for.
    pub fn decode(&self, symbols: &[Symbol], kind: &Kind) -> PyResult<Object<'py>> {
        make_room(24 * symbols.len(), "the result")?;
        let characters = symbols.iter().map(|symbol| symbol.as_char());
        if let Kind::Str = kind
            && let Some(text) = characters.collect::<Option<String>>()
        {
            return Ok(PyString::new(self.py, &text).into_any());
        }
        let tokens: PyResult<Vec<_>> = symbols.iter().map(|&symbol| self.token(symbol)).collect();
        kind.build(PyList::new(self.py, tokens?)?)
    }

    /// As [`Control::run`], with errors that name tokens as Python shows them.
    pub fn run<T: Send, E: Failure>(
        &self,
        control: &Control,
        call: impl FnOnce(Run<'_>) -> Result<T, E> + Send,
    ) -> PyResult<T> {
        self.run_briefly(false, control, call)
    }

    /// As [`run`](Self::run), through [`Control::attempt_briefly`].
    pub fn run_briefly<T: Send, E: Failure>(
        &self,
        is_brief: bool,
        control: &Control,
        call: impl FnOnce(Run<'_>) -> Result<T, E> + Send,
    ) -> PyResult<T> {
        control
            .attempt_briefly(is_brief, self.py, call)?
            .map_err(|error| self.raise(error))
    }

    /// The exception for an error that may name tokens.
    pub fn raise(&self, error: impl Failure) -> PyErr {
        let named = |piece: &str| {
            let (number, rest) = piece.split_once('>')?;
            Some(format!("{:?}{rest}", self.numbered(number.parse().ok()?)?))
        };
        let message = error.to_string();
        let mut pieces = message.split(Symbol::TOKEN_MARK);
        let mut worded = pieces.next().unwrap_or_default().to_owned();
        worded.extend(pieces.map(|piece| named(piece).unwrap_or_else(|| piece.into())));
        error.with_message(worded)
    }
}
