//! Matrices of distances.

use edit_core::limits::MATRIX_CELLS;
use edit_core::{Aligner, Cell, Error, Sequence, Symbol, Uniform};
use numpy::{Element, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::control::Control;
use crate::costs::Costs;
use crate::distances::SHORT_PAIR;
use crate::error::{LimitError, raise};
use crate::kind::items;
use crate::{Object, plain};

#[pyfunction]
pub fn cdist<'py>(
    xs: &Object<'py>,
    ys: Option<&Object<'py>>,
    costs: Costs,
    cutoff: Option<f64>,
    out: Option<Object<'py>>,
    control: Control,
) -> PyResult<Object<'py>> {
    let request = Request {
        py: xs.py(),
        whole: costs.is_unit() && cutoff.is_none(),
        cutoff: cutoff.unwrap_or(f64::INFINITY),
        out,
        control,
    };
    let general = |xs, ys| {
        let mut codec = costs.codec(request.py);
        let (rows, columns) = codec.sides(xs, ys)?;
        let aligner = Aligner::new(costs.model(&codec)?);
        let matrix = request.matrix(aligner, &rows, columns.as_deref(), false)?;
        matrix.map_err(|error| codec.raise(error))
    };
    // What has no length may never end, so a codec reads it, and looks for Ctrl-C.
    let sized = xs.len().is_ok() && ys.is_none_or(|ys| ys.len().is_ok());
    let Some(costs) = costs.uniform().filter(|_| sized) else {
        return general(xs, ys);
    };
    let mut sides = vec![as_tuple(xs, "xs")?];
    sides.extend(ys.map(|ys| as_tuple(ys, "ys")).transpose()?);
    let mut job = Plainly {
        request: &request,
        costs,
        rows: ys.map(|_| sides[0].len()),
    };
    plain::many(&sides, &mut job)
        .unwrap_or_else(|| general(&sides[0], sides.get(1).map(Bound::as_any)))
}

fn as_tuple<'py>(strings: &Object<'py>, name: &str) -> PyResult<Bound<'py, PyTuple>> {
    if let Some(tuple) = plain::tuple(strings.as_borrowed()) {
        return Ok(tuple);
    }
    let class = strings.py().get_type::<PyTuple>();
    Ok(class.call1((items(strings, &name)?,))?.cast_into()?)
}

/// A request under costs that only compare symbols.
struct Plainly<'a, 'py> {
    request: &'a Request<'py>,
    costs: Uniform,
    /// How many of the strings are rows, if the others are columns.
    rows: Option<usize>,
}

impl<'py> plain::Job for Plainly<'_, 'py> {
    type Output = PyResult<Object<'py>>;

    fn on<S: Sequence<Symbol: Symbol>>(&mut self, strings: &[S], size: usize) -> Self::Output {
        let (rows, columns) = strings.split_at(self.rows.unwrap_or(strings.len()));
        let (aligner, columns) = (Aligner::new(&self.costs), self.rows.map(|_| columns));
        let is_brief = size + strings.len() <= SHORT_PAIR / 4;
        (self.request.matrix(aligner, rows, columns, is_brief)?).map_err(raise)
    }
}

/// All of a call but its strings and costs.
struct Request<'py> {
    py: Python<'py>,
    /// Whether the distances are integers. No string is long enough for one to reach the sign bit.
    whole: bool,
    cutoff: f64,
    out: Option<Object<'py>>,
    control: Control,
}

impl<'py> Request<'py> {
    fn matrix<S: Sequence<Symbol: Symbol>>(
        &self,
        aligner: Aligner<'_, S::Symbol>,
        rows: &[S],
        columns: Option<&[S]>,
        is_brief: bool,
    ) -> PyResult<Result<Object<'py>, Error>> {
        let shape = [rows.len(), columns.unwrap_or(rows).len()];
        let out = self.out.clone().map_or_else(|| self.allocate(shape), Ok)?;
        let filled = if self.whole && out.is_instance_of::<PyArray2<i32>>() {
            self.fill::<S, i32>(&out, aligner, rows, columns, is_brief)?
        } else {
            self.fill::<S, f64>(&out, aligner, rows, columns, is_brief)?
        };
        Ok(filled.map(|()| out))
    }

    /// NumPy allocates, since its huge pages are faster to fill.
    fn allocate(&self, [rows, columns]: [usize; 2]) -> PyResult<Object<'py>> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if rows.saturating_mul(columns) > MATRIX_CELLS {
            return Err(LimitError::new_err(format!(
                "a matrix of {rows} by {columns} distances has more than the limit of \
                 {MATRIX_CELLS} cells; pass a memory map as out, or use stringwise.dask"
            )));
        }
        let dtype = match self.whole {
            true => i32::get_dtype(self.py),
            false => f64::get_dtype(self.py),
        };
        (EMPTY.import(self.py, "numpy", "empty")?).call1(((rows, columns), dtype))
    }

    fn fill<S: Sequence<Symbol: Symbol>, D: Cell + Element>(
        &self,
        out: &Object<'py>,
        aligner: Aligner<'_, S::Symbol>,
        rows: &[S],
        columns: Option<&[S]>,
        is_brief: bool,
    ) -> PyResult<Result<(), Error>> {
        let (shape, cutoff) = ([rows.len(), columns.unwrap_or(rows).len()], self.cutoff);
        let out = out.cast::<PyArray2<D>>().ok();
        let out = out.filter(|out| out.shape() == shape && out.is_c_contiguous());
        let mut out = out.and_then(|out| out.try_readwrite().ok());
        let Some(cells) = out.as_mut().and_then(|out| out.as_slice_mut().ok()) else {
            let dtype = if self.whole { "int32" } else { "float64" };
            return Err(PyValueError::new_err(format!(
                "out must be a writable C-contiguous {dtype} array of shape ({}, {})",
                shape[0], shape[1]
            )));
        };
        (self.control).attempt_briefly(is_brief, self.py, |run| match columns {
            Some(columns) => aligner
                .run(run)
                .distances_into(rows, columns, cutoff, cells),
            None => aligner.run(run).pairwise_into(rows, cutoff, cells),
        })
    }
}
