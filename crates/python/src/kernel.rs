//! The subsequence kernel.

use numpy::ndarray::{ArrayView2, Dimension};
use numpy::{IntoPyArray, PyArray, PyArray1, ToPyArray};
use pyo3::prelude::*;
use ssk::Gradient;

use crate::codec::Codec;
use crate::control::Control;
use crate::error::{Raised, raise};
use crate::text::Symbol;
use crate::vocabulary::Vocabulary;
use crate::{Matrix, Object};

const PAIR: [&str; 2] = ["s", "t"];

/// The value, the derivatives by the two decays, and those by the weights.
type Parts<T> = (T, T, T, Vec<T>);

#[pyclass(frozen, module = "stringwise._native")]
pub struct Kernel(ssk::Kernel);

#[pymethods]
impl Kernel {
    #[new]
    fn new(
        weights: Vec<(usize, f64)>,
        match_decay: f64,
        gap_decay: f64,
        normalize: bool,
        algorithm: &str,
        max_gaps: Option<usize>,
    ) -> PyResult<Self> {
        let mut builder = ssk::Kernel::builder()
            .weights(weights)
            .match_decay(match_decay)
            .gap_decay(gap_decay)
            .normalize(normalize)
            .algorithm(algorithm.parse().map_err(raise)?);
        if let Some(max_gaps) = max_gaps {
            builder = builder.max_gaps(max_gaps);
        }
        builder.build().map(Self).map_err(raise)
    }

    fn weights(&self) -> Vec<(usize, f64)> {
        self.0.weights().to_vec()
    }

    fn value(&self, s: &Object<'_>, t: &Object<'_>, control: Control) -> PyResult<f64> {
        let mut codec = Codec::new(s.py());
        let ([s, t], _) = codec.pair([s, t], PAIR)?;
        codec.run(&control, |run| self.0.value(&s, &t, run))
    }

    fn by_length(&self, s: &Object<'_>, t: &Object<'_>, control: Control) -> PyResult<Vec<f64>> {
        let mut codec = Codec::new(s.py());
        let ([s, t], _) = codec.pair([s, t], PAIR)?;
        codec.run(&control, |run| self.0.by_length(&s, &t, run))
    }

    fn gram<'py>(
        &self,
        xs: &Object<'py>,
        ys: Option<&Object<'py>>,
        control: Control,
    ) -> PyResult<Matrix<'py>> {
        let mut codec = Codec::new(xs.py());
        let (rows, columns) = codec.sides(xs, ys)?;
        let matrix = codec.run(&control, |run| match &columns {
            Some(columns) => self.0.cross(&rows, columns, run),
            None => self.0.gram(&rows, run),
        })?;
        Ok(matrix.into_pyarray(xs.py()))
    }

    fn gram_blocks(
        &self,
        xs: &Object<'_>,
        ys: Option<&Object<'_>>,
        write: Py<PyAny>,
        control: Control,
    ) -> PyResult<()> {
        let mut codec = Codec::new(xs.py());
        let (rows, columns) = codec.sides(xs, ys)?;
        let write = |block: ArrayView2<'_, f64>| {
            let written = Python::attach(|py| write.call1(py, (block.to_pyarray(py),)).map(drop));
            written.map_err(Raised)
        };
        let outcome = control.attempt(xs.py(), |run| {
            self.0
                .gram_blocks(&rows, columns.as_deref(), ssk::BLOCK_BYTES, run, write)
        })?;
        outcome.map_err(|Raised(error)| error)
    }

    fn diagonal<'py>(
        &self,
        xs: &Object<'py>,
        control: Control,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let mut codec = Codec::new(xs.py());
        let rows = codec.strings(xs, &"xs")?.texts;
        let diagonal = codec.run(&control, |run| self.0.diagonal(&rows, run))?;
        Ok(diagonal.into_pyarray(xs.py()))
    }

    fn prepare(&self, xs: &Object<'_>, control: Control) -> PyResult<Reference> {
        let mut codec = Codec::new(xs.py());
        let rows = codec.strings(xs, &"xs")?.texts;
        Ok(Reference {
            prepared: codec.run(&control, |run| self.0.prepare(&rows, run))?,
            vocabulary: codec.vocabulary(),
            bytes: codec.has_bytes(),
        })
    }

    fn gradient(&self, s: &Object<'_>, t: &Object<'_>, control: Control) -> PyResult<Parts<f64>> {
        let mut codec = Codec::new(s.py());
        let ([s, t], _) = codec.pair([s, t], PAIR)?;
        let found = codec.run(&control, |run| self.0.gradient(&s, &t, run))?;
        Ok((
            found.value,
            found.match_decay,
            found.gap_decay,
            found.weights,
        ))
    }

    fn gram_gradient<'py>(
        &self,
        xs: &Object<'py>,
        ys: Option<&Object<'py>>,
        control: Control,
    ) -> PyResult<Parts<Matrix<'py>>> {
        let mut codec = Codec::new(xs.py());
        let (rows, columns) = codec.sides(xs, ys)?;
        let found = codec.run(&control, |run| {
            self.0.gram_gradient(&rows, columns.as_deref(), run)
        })?;
        Ok(arrays(xs.py(), found))
    }

    fn diagonal_gradient<'py>(
        &self,
        xs: &Object<'py>,
        control: Control,
    ) -> PyResult<Parts<Bound<'py, PyArray1<f64>>>> {
        let mut codec = Codec::new(xs.py());
        let rows = codec.strings(xs, &"xs")?.texts;
        let found = codec.run(&control, |run| self.0.diagonal_gradient(&rows, run))?;
        Ok(arrays(xs.py(), found))
    }

    fn choice(
        &self,
        xs: &Object<'_>,
        ys: Option<&Object<'_>>,
        control: Control,
    ) -> PyResult<&'static str> {
        let mut codec = Codec::new(xs.py());
        let (rows, columns) = codec.sides(xs, ys)?;
        let chosen = codec.run(&control, |run| {
            self.0.choice(&rows, columns.as_deref(), run)
        })?;
        Ok(chosen.name())
    }

    fn pair_choice(
        &self,
        s: &Object<'_>,
        t: &Object<'_>,
        control: Control,
    ) -> PyResult<&'static str> {
        let mut codec = Codec::new(s.py());
        let ([s, t], _) = codec.pair([s, t], PAIR)?;
        let chosen = codec.run(&control, |run| {
            Ok::<_, ssk::Error>(self.0.pair_choice(&s, &t, run))
        })?;
        Ok(chosen.name())
    }

    fn features<'py>(
        &self,
        xs: &Object<'py>,
        control: Control,
    ) -> PyResult<(Matrix<'py>, Vec<Object<'py>>)> {
        let mut codec = Codec::new(xs.py());
        let rows = codec.strings(xs, &"xs")?;
        let found = codec.run(&control, |run| self.0.features(&rows.texts, run))?;
        let names = found
            .subsequences
            .iter()
            .map(|name| codec.decode(name, &rows.kind));
        Ok((
            found.matrix.into_pyarray(xs.py()),
            names.collect::<PyResult<_>>()?,
        ))
    }

    fn features_for<'py>(
        &self,
        xs: &Object<'py>,
        subsequences: &Object<'py>,
        control: Control,
    ) -> PyResult<Matrix<'py>> {
        let mut codec = Codec::new(xs.py());
        let columns = codec.strings(subsequences, &"subsequences")?.texts;
        let rows = codec.strings(xs, &"xs")?.texts;
        let matrix = codec.run(&control, |run| self.0.features_for(&rows, &columns, run))?;
        Ok(matrix.into_pyarray(xs.py()))
    }

    fn explain<'py>(
        &self,
        s: &Object<'py>,
        t: &Object<'py>,
        top: usize,
        control: Control,
    ) -> PyResult<Vec<(Object<'py>, f64)>> {
        let mut codec = Codec::new(s.py());
        let ([s, t], kind) = codec.pair([s, t], PAIR)?;
        let parts = codec.run(&control, |run| self.0.explain(&s, &t, top, run))?;
        let parts = parts.iter();
        parts
            .map(|part| Ok((codec.decode(&part.subsequence, &kind)?, part.value)))
            .collect()
    }

    fn suffix_table<'py>(
        &self,
        s: &Object<'py>,
        t: &Object<'py>,
        control: Control,
    ) -> PyResult<Matrix<'py>> {
        let py = s.py();
        let mut codec = Codec::new(py);
        let ([s, t], _) = codec.pair([s, t], PAIR)?;
        let table = codec.run(&control, |run| self.0.suffix_table(&s, &t, run))?;
        Ok(table.into_pyarray(py))
    }
}

#[pyclass(frozen, module = "stringwise._native")]
pub struct Reference {
    prepared: ssk::Reference<Symbol>,
    vocabulary: Vocabulary,
    bytes: Option<bool>,
}

#[pymethods]
impl Reference {
    fn cross<'py>(&self, xs: &Object<'py>, control: Control) -> PyResult<Matrix<'py>> {
        let mut codec = Codec::extending(xs.py(), &self.vocabulary).after(self.bytes);
        let rows = codec.strings(xs, &"xs")?.texts;
        let matrix = codec.run(&control, |run| self.prepared.cross(&rows, run))?;
        Ok(matrix.into_pyarray(xs.py()))
    }

    fn algorithm(&self) -> &'static str {
        self.prepared.algorithm().name()
    }
}

fn arrays<D: Dimension>(
    py: Python<'_>,
    found: Gradient<numpy::ndarray::Array<f64, D>>,
) -> Parts<Bound<'_, PyArray<f64, D>>> {
    let weights = found.weights.into_iter().map(|part| part.into_pyarray(py));
    (
        found.value.into_pyarray(py),
        found.match_decay.into_pyarray(py),
        found.gap_decay.into_pyarray(py),
        weights.collect(),
    )
}
