//! Consensus, and its learned model.

use median::consensus::{Consensus, Model, Options};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use seq_batch::Sequence;

use crate::Object;
use crate::codec::Codec;
use crate::control::Control;
use crate::error::raise;
use crate::kind::Kind;
use crate::medians::{Weights, weigh};
use crate::text::Symbol;
use crate::vocabulary::Vocabulary;

/// The value, its confidence, that of each position, and the strays.
type Found<'py> = (Object<'py>, f64, Vec<f64>, Vec<usize>);

#[pyclass(frozen, module = "stringwise._native")]
pub struct Channel {
    model: Model<Symbol>,
    vocabulary: Vocabulary,
}

#[pymethods]
impl Channel {
    /// Reads what [`to_json`](Self::to_json) wrote, with `symbols` in place of its own if given.
    #[new]
    fn new(py: Python<'_>, json: &str, symbols: Option<Bound<'_, PyList>>) -> PyResult<Self> {
        let model: Model<String> = serde_json::from_str(json).map_err(raise)?;
        let tokens = symbols.map_or_else(|| PyList::new(py, model.symbols()), Ok)?;
        let mut codec = Codec::new(py);
        // Tokens are numbered in sorted order, as they were in learning, since ties break by it.
        let group = codec.group(PyList::new(py, [tokens])?.as_any())?;
        let symbols = group.texts[0].symbols().into_owned();
        Ok(Self {
            model: rename(model, symbols)?,
            vocabulary: codec.vocabulary(),
        })
    }

    #[staticmethod]
    fn learn(
        groups: &Object<'_>,
        weights: Option<Vec<Weights>>,
        length: Option<usize>,
        control: Control,
    ) -> PyResult<Self> {
        let mut codec = Codec::new(groups.py());
        let groups = codec.groups(groups)?;
        let weighted = weigh(&groups, weights.as_deref())?;
        let options = Options::new().length(length);
        Ok(Self {
            model: codec.run(&control, |run| options.run(run).learn(weighted))?,
            vocabulary: codec.vocabulary(),
        })
    }

    /// With `numbered`, the symbols are written as their positions, so any tokens will do.
    fn to_json(&self, py: Python<'_>, numbered: bool) -> PyResult<String> {
        let codec = Codec::extending(py, &self.vocabulary);
        let name = |(position, &symbol): (usize, _)| match numbered {
            true => Ok(position.to_string()),
            false => codec.stored_token(symbol),
        };
        let names = self.model.symbols().iter().enumerate().map(name);
        let model = rename(self.model.clone(), names.collect::<PyResult<_>>()?)?;
        serde_json::to_string(&model).map_err(raise)
    }

    fn symbols<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        let codec = Codec::extending(py, &self.vocabulary);
        let symbols = self.model.symbols().iter();
        symbols.map(|&symbol| codec.token(symbol)).collect()
    }

    fn edit_rate(&self) -> f64 {
        self.model.edit_rate()
    }
}

#[pyfunction]
pub fn consensus<'py>(
    strings: &Object<'py>,
    weights: Weights,
    length: Option<usize>,
    channel: Option<&Channel>,
    control: Control,
) -> PyResult<Found<'py>> {
    let (mut codec, options) = prepare(strings.py(), length, channel);
    let group = codec.group(strings)?;
    let found = codec.run(&control, |run| {
        options.run(run).consensus(&group.texts, weights.as_deref())
    })?;
    decode(&codec, found, &group.kind)
}

#[pyfunction]
pub fn consensuses<'py>(
    groups: &Object<'py>,
    weights: Option<Vec<Weights>>,
    length: Option<usize>,
    channel: Option<&Channel>,
    control: Control,
) -> PyResult<Vec<Option<Found<'py>>>> {
    let (mut codec, options) = prepare(groups.py(), length, channel);
    let groups = codec.groups(groups)?;
    let weighted = weigh(&groups, weights.as_deref())?;
    let found = codec.run(&control, |run| options.run(run).consensuses(weighted))?;
    let found = found.into_iter().zip(&groups);
    found
        .map(|(found, group)| {
            found
                .map(|found| decode(&codec, found, &group.kind))
                .transpose()
        })
        .collect()
}

fn prepare<'a, 'py>(
    py: Python<'py>,
    length: Option<usize>,
    channel: Option<&'a Channel>,
) -> (Codec<'a, 'py>, Options<'a, Symbol>) {
    let known = channel.map_or(Vocabulary::empty(), |channel| &channel.vocabulary);
    let model = channel.map(|channel| &channel.model);
    (
        Codec::extending(py, known),
        Options::new().length(length).model(model),
    )
}

fn decode<'py>(
    codec: &Codec<'_, 'py>,
    found: Consensus<Vec<Symbol>>,
    kind: &Kind,
) -> PyResult<Found<'py>> {
    let value = codec.decode(&found.value, kind)?;
    Ok((
        value,
        found.confidence,
        found.position_confidence,
        found.strays,
    ))
}

/// The model with `symbols` in place of its own, in order.
fn rename<T: seq_batch::Symbol, U: seq_batch::Symbol>(
    model: Model<T>,
    symbols: Vec<U>,
) -> PyResult<Model<U>> {
    if symbols.len() != model.symbols().len() {
        return Err(PyValueError::new_err(
            "the model has another number of symbols",
        ));
    }
    let mut positions = 0..;
    let renamed = model.map_symbols(|_| symbols[positions.next().unwrap_or_default()].clone());
    renamed.map_err(raise)
}
