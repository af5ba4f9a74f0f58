//! One line of JSON Lines.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::header::fold;
use super::{excerpt, trimmed};

/// An object whose values are parsed only when they are asked for.
pub(crate) struct Object<'a>(BTreeMap<Text<'a>, &'a RawValue>);

/// A string, which is copied only if it has escapes.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A value of an [`Object`], as it is written.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a>(pub(crate) &'a str);

impl<'a> Object<'a> {
    pub(crate) fn parse(line: &'a str) -> Result<Self> {
        serde_json::from_str(line).map(Self).map_err(|error| {
            let problem = match error.classify() {
                Category::Eof => "truncated".into(),
                Category::Data => "missing".into(),
                _ => format!("invalid at column {}", error.column()),
            };
            let line = excerpt(line);
            anyhow!("the JSON object is {problem}; each line must hold one, and this is {line}")
        })
    }

    /// The value of the key `name`, or else of one that differs as a column's name may.
    pub(crate) fn find(&self, name: &str) -> Option<Value<'a>> {
        let is_like = |key: &str| {
            trimmed(key).eq_ignore_ascii_case(name) || !key.is_ascii() && fold(key) == fold(name)
        };
        let exact = self.0.iter().find(|(key, _)| key.0 == name);
        let found = exact.or_else(|| self.0.iter().find(|(key, _)| is_like(&key.0)));
        found.map(|(_, value)| Value(value.get()))
    }

    /// As [`find`](Self::find), for a key that must exist.
    pub(crate) fn get(&self, name: &str) -> Result<Value<'a>> {
        self.find(name).with_context(|| {
            let keys: Vec<_> = self.0.keys().map(|key| &key.0).collect();
            format!("no key is called {name:?}; there are {keys:?}")
        })
    }
}

impl<'a> Value<'a> {
    pub(crate) fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// A string's text, nothing for `null`, and any other value as it is written.
    pub(crate) fn text(self) -> Result<Cow<'a, str>> {
        Ok(match self.0 {
            "null" => "".into(),
            string if self.is_string() => {
                let text = serde_json::from_str::<Text>(string);
                text.with_context(|| format!("{} is not valid Unicode", excerpt(string)))?
                    .0
            }
            other => other.into(),
        })
    }
}
