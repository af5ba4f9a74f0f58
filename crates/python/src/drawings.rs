//! Drawings and their strings, as NumPy arrays.

use std::fmt::Display;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use shapes::{Drawing, Point, Step};

use crate::error::Failure;
use crate::kind::items;
use crate::memory::Tally;
use crate::{Matrix, Object};

pub type Strokes<'py> = Vec<Matrix<'py>>;
/// A row for each step: its vector, its position, its lifted part and its share.
pub type Steps<'py> = Bound<'py, PyArray2<f32>>;

const DRAWINGS: &str = "the drawings";

/// One drawing. Errors call it `name`.
pub fn drawing(object: &Object<'_>, name: &dyn Display) -> PyResult<Drawing> {
    counted_drawing(object, name, &mut Tally::default())
}

fn counted_drawing(
    object: &Object<'_>,
    name: &dyn Display,
    memory: &mut Tally,
) -> PyResult<Drawing> {
    memory.take(size_of::<Drawing>(), DRAWINGS)?;
    let strokes = items(object, name)?.enumerate();
    let strokes =
        strokes.map(|(index, item)| stroke(item?, &format_args!("{name}[{index}]"), memory));
    Drawing::new(strokes.collect::<PyResult<Vec<_>>>()?)
        .map_err(|error| error.with_message(format!("{name}: {error}")))
}

pub fn drawings(object: &Object<'_>) -> PyResult<Vec<Drawing>> {
    let mut memory = Tally::default();
    let read = |(index, item): (usize, PyResult<_>)| {
        object.py().check_signals()?;
        counted_drawing(&item?, &format_args!("drawings[{index}]"), &mut memory)
    };
    items(object, &"drawings")?.enumerate().map(read).collect()
}

fn stroke(object: Object<'_>, name: &dyn Display, memory: &mut Tally) -> PyResult<Vec<Point>> {
    let py = object.py();
    let array = match object.cast::<PyArrayDyn<f64>>() {
        Ok(array) if array.is_aligned() => array.clone(),
        _ => {
            let array = py
                .import("numpy")?
                .call_method1("array", (object, "float64"));
            let named = |error: PyErr| {
                PyErr::from_type(error.get_type(py), format!("{name}: {}", error.value(py)))
            };
            array.map_err(named)?.cast_into()?
        }
    };
    // A stroke is a list of its own, in a list that may be longer than it needs to be.
    memory.take(128 + size_of::<f64>() * array.len(), DRAWINGS)?;
    match array.shape() {
        [0] => Ok(Vec::new()),
        [_, 2] => {
            let array = array.try_readonly()?;
            let array = array.as_array();
            Ok(array
                .rows()
                .into_iter()
                .map(|row| [row[0], row[1]])
                .collect())
        }
        shape => Err(PyValueError::new_err(format!(
            "{name} has shape {shape:?}; a drawing is a list of strokes, each an (n, 2) array"
        ))),
    }
}

pub fn strokes<'py>(py: Python<'py>, drawing: &Drawing) -> Strokes<'py> {
    let array = |stroke: &Vec<Point>| Array2::from(stroke.clone()).into_pyarray(py);
    drawing.strokes().iter().map(array).collect()
}

pub fn rows<'py>(py: Python<'py>, steps: &[Step]) -> Steps<'py> {
    let row = |step: &Step| {
        let ([dx, dy], [x, y]) = (step.vector, step.position);
        [dx, dy, x, y, step.lifted, step.share]
    };
    Array2::from(steps.iter().map(row).collect::<Vec<_>>()).into_pyarray(py)
}

pub fn steps(rows: Vec<[f32; 6]>) -> PyResult<Vec<Step>> {
    if let Some(index) = rows
        .iter()
        .position(|row| !row.iter().all(|value| value.is_finite()))
    {
        return Err(PyValueError::new_err(format!(
            "steps[{index}] is not finite"
        )));
    }
    let step = |[dx, dy, x, y, lifted, share]: [f32; 6]| Step {
        vector: [dx, dy],
        position: [x, y],
        lifted,
        share,
    };
    Ok(rows.into_iter().map(step).collect())
}
