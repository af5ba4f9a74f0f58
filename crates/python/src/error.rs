//! Library errors as Python exceptions.

use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::{PyErr, import_exception};

import_exception!(stringwise._errors, LimitError);
import_exception!(stringwise._errors, MissingStringError);

/// An error of one of the libraries. All but a limit are the caller's bad values.
pub trait Failure: Display + Send {
    fn is_limit(&self) -> bool;

    fn with_message(&self, message: String) -> PyErr {
        if self.is_limit() {
            LimitError::new_err(message)
        } else {
            PyValueError::new_err(message)
        }
    }
}

/// The exception for an error that names no token.
pub fn raise(error: impl Failure) -> PyErr {
    error.with_message(error.to_string())
}

/// What either a library call or the Python code that it calls back has raised.
pub struct Raised(pub PyErr);

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl<E: Failure> From<E> for Raised {
    fn from(error: E) -> Self {
        Self(raise(error))
    }
}

impl Failure for edit_core::Error {
    fn is_limit(&self) -> bool {
        matches!(self, Self::Limit(_))
    }
}

impl Failure for median::Error {
    fn is_limit(&self) -> bool {
        match self {
            Self::Group { cause, .. } => cause.is_limit(),
            other => matches!(other, Self::Limit(_)),
        }
    }
}

impl Failure for shapes::Error {
    fn is_limit(&self) -> bool {
        match self {
            Self::Median(cause) => cause.is_limit(),
            other => matches!(other, Self::Limit(_)),
        }
    }
}

impl Failure for ssk::Error {
    fn is_limit(&self) -> bool {
        matches!(self, Self::Limit(_))
    }
}

impl Failure for serde_json::Error {
    fn is_limit(&self) -> bool {
        false
    }
}
