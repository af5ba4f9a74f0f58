//! Cost tables.

use edit_core::{CostModel, Uniform, Unit};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::Object;
use crate::codec::Codec;
use crate::control::Control;
use crate::error::{Raised, raise};
use crate::memory::make_room;
use crate::text::Symbol;
use crate::vocabulary::Vocabulary;

/// The three defaults, the insertions, the deletions and the substitutions.
type Entries<T> = ([f64; 3], Vec<(T, f64)>, Vec<(T, f64)>, Vec<((T, T), f64)>);

#[pyclass(frozen, module = "stringwise._native")]
pub struct CostTable {
    table: edit_core::CostTable<Symbol>,
    vocabulary: Vocabulary,
    /// The `repr` of a named symbol that no `str` can hold.
    not_a_character: Option<String>,
    /// The table with `97`, `b"a"` and `"a"` as one symbol, or why there is none.
    for_bytes: Result<edit_core::CostTable<Symbol>, String>,
}

#[pymethods]
impl CostTable {
    #[new]
    fn new(py: Python<'_>, entries: Entries<Object<'_>>) -> PyResult<Self> {
        let ([insert, delete, substitute], insertions, deletions, substitutions) = entries;
        let defaults = Uniform::new(insert, delete, substitute).map_err(raise)?;
        let mut table = edit_core::CostTable::new(defaults);
        let mut codec = Codec::new(py);
        let key = &"a key of the costs";
        for (token, cost) in insertions {
            let set = table.set_insertion(codec.symbol(&token, key)?, cost);
            set.map_err(|error| codec.raise(error))?;
        }
        for (token, cost) in deletions {
            let set = table.set_deletion(codec.symbol(&token, key)?, cost);
            set.map_err(|error| codec.raise(error))?;
        }
        for ((from, to), cost) in substitutions {
            let set =
                table.set_substitution(codec.symbol(&from, key)?, codec.symbol(&to, key)?, cost);
            set.map_err(|error| codec.raise(error))?;
        }
        let vocabulary = codec.vocabulary();
        let for_bytes = table.map_symbols(|&symbol| Ok(as_byte(&codec.token(symbol)?)?));
        let other = vocabulary.list(py)?.iter().find(|token| {
            !(token.is_instance_of::<PyString>() && token.len().is_ok_and(|length| length == 1))
        });
        Ok(Self {
            table,
            vocabulary,
            not_a_character: other.map(|token| format!("{token:?}")),
            for_bytes: for_bytes.map_err(|Raised(error)| error.value(py).to_string()),
        })
    }

    fn check_triangle(&self, py: Python<'_>) -> PyResult<()> {
        self.codec(py)
            .run(&Control::default(), |run| self.table.check_triangle(run))
    }

    fn check_symmetry(&self, py: Python<'_>) -> PyResult<()> {
        self.codec(py)
            .run(&Control::default(), |_| self.table.check_symmetry())
    }

    fn closure<'py>(&self, py: Python<'py>) -> PyResult<Entries<Object<'py>>> {
        let codec = self.codec(py);
        let closed = codec.run(&Control::default(), |run| self.table.closure(run))?;
        entries(&closed, |&symbol| codec.token(symbol))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        let codec = self.codec(py);
        let table = self
            .table
            .map_symbols(|&symbol| Ok(codec.stored_token(symbol)?));
        let table = table.map_err(|Raised(error)| error)?;
        serde_json::to_string_pretty(&table).map_err(raise)
    }
}

impl CostTable {
    fn codec<'py>(&self, py: Python<'py>) -> Codec<'_, 'py> {
        Codec::extending(py, &self.vocabulary)
    }
}

#[pyfunction]
pub fn read_costs(json: &str) -> PyResult<Entries<String>> {
    let table: edit_core::CostTable<String> = serde_json::from_str(json).map_err(raise)?;
    entries(&table, |name| Ok(name.clone()))
}

/// The `costs` argument: a `stringwise.Costs`, or `None` for unit costs.
#[derive(Default)]
pub struct Costs(Option<Py<CostTable>>);

impl FromPyObject<'_, '_> for Costs {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if object.is_none() {
            return Ok(Self(None));
        }
        match object
            .getattr(intern!(object.py(), "_table"))
            .map(|table| table.cast_into())
        {
            Ok(Ok(table)) => Ok(Self(Some(table.unbind()))),
            _ => Err(PyTypeError::new_err(format!(
                "costs must be a stringwise.Costs or None, not {}",
                object.get_type().name()?
            ))),
        }
    }
}

impl Costs {
    pub fn is_unit(&self) -> bool {
        self.0.is_none()
    }

    /// The three costs, if no symbol has costs of its own.
    #[inline]
    pub fn uniform(&self) -> Option<Uniform> {
        let Some(costs) = self.0.as_ref().map(Py::get) else {
            return Some(Uniform::default());
        };
        costs.table.uniform()
    }

    /// A codec that numbers tokens as the table does.
    pub fn codec<'py>(&self, py: Python<'py>) -> Codec<'_, 'py> {
        self.0
            .as_ref()
            .map_or(Codec::new(py), |costs| costs.get().codec(py))
    }

    /// The model for the strings that `codec` has read. An entry that could never apply to them
    /// is refused, not silently ignored.
    pub fn model(&self, codec: &Codec<'_, '_>) -> PyResult<&dyn CostModel<Symbol>> {
        let Some(costs) = self.0.as_ref().map(Py::get) else {
            return Ok(&Unit);
        };
        if codec.has_bytes() == Some(true) {
            return match &costs.for_bytes {
                Ok(table) => Ok(table),
                Err(message) => Err(PyValueError::new_err(message.clone())),
            };
        }
        match &costs.not_a_character {
            Some(symbol) if codec.has_only_text() => Err(PyValueError::new_err(format!(
                "the costs name {symbol}, which is not one character; \
                 to edit other units, pass lists of tokens"
            ))),
            _ => Ok(&costs.table),
        }
    }
}

fn as_byte(token: &Object<'_>) -> PyResult<Symbol> {
    let byte: Option<u8> = match token.cast::<PyBytes>().map(PyBytesMethods::as_bytes) {
        Ok(&[byte]) => Some(byte),
        _ if let Ok(character) = token.extract::<char>() => character.try_into().ok(),
        _ => token.extract().ok(),
    };
    byte.map(|byte| char::from(byte).into()).ok_or_else(|| {
        PyValueError::new_err(format!("the costs name {token:?}, which is not one byte"))
    })
}

fn entries<T: seq_batch::Symbol, U>(
    table: &edit_core::CostTable<T>,
    convert: impl Fn(&T) -> PyResult<U>,
) -> PyResult<Entries<U>> {
    make_room(256 * table.substitutions().count(), "the cost table")?;
    let defaults = table.defaults();
    let single = |(symbol, cost)| Ok((convert(symbol)?, cost));
    let pair = |(from, to, cost)| Ok(((convert(from)?, convert(to)?), cost));
    Ok((
        [
            defaults.insertion(),
            defaults.deletion(),
            defaults.substitution(),
        ],
        table.insertions().map(single).collect::<PyResult<_>>()?,
        table.deletions().map(single).collect::<PyResult<_>>()?,
        table.substitutions().map(pair).collect::<PyResult<_>>()?,
    ))
}
