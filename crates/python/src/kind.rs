//! Which Python objects are strings and collections, and the type that a result takes.

use std::fmt::Display;

use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    PyByteArray, PyBytes, PyDictItems, PyFloat, PyIterator, PyList, PyMapping, PyString, PyTuple,
};

use crate::error::MissingStringError;

/// The Python type of a string.
#[derive(Default)]
pub enum Kind {
    #[default]
    Str,
    Bytes,
    List,
    Tuple,
    /// With the dtype, if all the inputs have the same one.
    Array(Option<Py<PyArrayDescr>>),
}

impl Kind {
    /// The kind of `object`, or an error that calls it `name`.
    pub fn of(object: &Bound<'_, PyAny>, name: &dyn Display) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            return Ok(Self::Str);
        } else if object.is_instance_of::<PyList>() {
            return Ok(Self::List);
        } else if object.is_instance_of::<PyTuple>() {
            return Ok(Self::Tuple);
        } else if is_bytes(object) {
            return Ok(Self::Bytes);
        } else if is_missing(object)? {
            let message = format!("{name} is {object}, not a string");
            return Err(MissingStringError::new_err(message));
        } else if let Ok(array) = object.cast::<PyUntypedArray>() {
            if array.ndim() == 1 {
                return Ok(Self::Array(Some(array.dtype().unbind())));
            }
        } else if is_sequence(object)? {
            return Ok(Self::List);
        }
        Err(PyTypeError::new_err(format!(
            "{name} must be a str, bytes or a flat sequence of tokens, not {}",
            object.get_type().name()?
        )))
    }

    /// The kind of a result made from strings of both kinds.
    #[inline]
    pub fn join(self, other: Self, py: Python<'_>) -> Self {
        match (self, other) {
            (Self::Array(Some(a)), Self::Array(Some(b))) if a.bind(py).is_equiv_to(b.bind(py)) => {
                Self::Array(Some(a))
            }
            (Self::Array(_), Self::Array(_)) => Self::Array(None),
            (Self::Str, Self::Str) => Self::Str,
            (Self::Bytes, Self::Bytes) => Self::Bytes,
            (Self::Tuple, Self::Tuple) => Self::Tuple,
            _ => Self::List,
        }
    }

    /// A string of this kind.
    pub fn build<'py>(&self, tokens: Bound<'py, PyList>) -> PyResult<Bound<'py, PyAny>> {
        let py = tokens.py();
        let joined = || intern!(py, "").call_method1(intern!(py, "join"), (&tokens,));
        match self {
            Self::Str => joined(),
            Self::Bytes => joined()?.call_method1("encode", ("latin-1",)),
            Self::List => Ok(tokens.into_any()),
            Self::Tuple => Ok(tokens.to_tuple().into_any()),
            Self::Array(Some(dtype)) => py
                .import("numpy")?
                .call_method1("fromiter", (tokens, dtype)),
            Self::Array(None) => py.import("numpy")?.call_method1("array", (tokens,)),
        }
    }
}

/// The items of a collection. Things that iterate, but not over what the caller meant, are refused.
pub fn items<'py>(
    object: &Bound<'py, PyAny>,
    name: &dyn Display,
) -> PyResult<Bound<'py, PyIterator>> {
    if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        return object.try_iter();
    }
    let refuse = |advice: &str| {
        let found = object.get_type().name()?;
        let message = format!("{name} must be a collection, not {found}{advice}");
        Err(PyTypeError::new_err(message))
    };
    if object.is_instance_of::<PyString>() || is_bytes(object) {
        return refuse("; put a single string in a list");
    } else if is_missing(object)? {
        let message = format!("{name} is {object}, not a collection");
        return Err(MissingStringError::new_err(message));
    } else if let Ok(array) = object.cast::<PyUntypedArray>() {
        match array.shape() {
            [_] => return object.call_method0("tolist")?.try_iter(),
            [_, 1] if b"OSTU".contains(&array.dtype().kind()) => {
                return refuse(" with one column; flatten it with .ravel()");
            }
            _ => {}
        }
    } else if is_table(object)? {
        return refuse("; select one column");
    } else if object.cast::<PyMapping>().is_ok() {
        return refuse("; use .values() or .keys()");
    } else if object.is_instance_of::<PyDictItems>() {
        return refuse("; use .values()");
    } else if object.get_type().name()?.to_str()?.ends_with("GroupBy") {
        return refuse("; select one column and use .agg(list)");
    }
    object.try_iter().or_else(|_| refuse(""))
}

/// Whether `object` is NaN, or another marker that tables use for an empty cell.
#[pyfunction]
pub fn is_missing(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    let marker = object.get_type().name()?;
    let markers = ["NoneType", "NAType", "NaTType", "MaskedConstant"];
    Ok(is_nan(object) || markers.contains(&marker.to_str()?))
}

pub fn is_nan(object: &Bound<'_, PyAny>) -> bool {
    object
        .cast::<PyFloat>()
        .is_ok_and(|number| number.value().is_nan())
}

fn is_bytes(object: &Bound<'_, PyAny>) -> bool {
    object.is_instance_of::<PyBytes>() || object.is_instance_of::<PyByteArray>()
}

fn is_table(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    object.get_type().hasattr(intern!(object.py(), "columns"))
}

/// Looser than `collections.abc.Sequence`, which a pandas Series or a Biopython `Seq` is not.
fn is_sequence(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    let indexed = object.hasattr("__getitem__")? && object.len().is_ok();
    Ok(indexed && object.cast::<PyMapping>().is_err() && !is_table(object)?)
}
