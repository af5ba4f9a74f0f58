//! Medians, means and clusters.

use median::{DynamicState, Error, Group, KMedians, Mean, Median, Method, Nearest, Options};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use seq_batch::Sequence;

use crate::Object;
use crate::codec::{Codec, Strings};
use crate::control::Control;
use crate::costs::Costs;
use crate::error::raise;
use crate::kind::Kind;
use crate::text::{Symbol, Text};
use crate::vocabulary::Vocabulary;

/// A group of no more bytes than this is solved too soon for releasing the GIL to pay.
const BRIEF_GROUP: usize = 128;

/// The value, the SOD, the lower bound, and whether it is proved optimal.
type Found<'py> = (Object<'py>, f64, Option<f64>, bool);
/// For each string, the position of its median and the distance from it.
type Assignments = (Vec<usize>, Vec<f64>);
pub type Weights = Option<Vec<f64>>;

/// The options of a call.
#[pyclass(frozen, module = "stringwise._native")]
pub struct Medians {
    costs: Costs,
    method: Method,
    length: Option<usize>,
    certify: bool,
    seed: u64,
    control: Control,
}

#[pymethods]
impl Medians {
    #[new]
    #[pyo3(signature = (costs, control, method = None, length = None, certify = false, seed = 0))]
    fn new(
        costs: Costs,
        control: Control,
        method: Option<&str>,
        length: Option<usize>,
        certify: bool,
        seed: u64,
    ) -> PyResult<Self> {
        let method = method.map(str::parse).transpose().map_err(raise)?;
        let method = method.unwrap_or_default();
        Ok(Self {
            costs,
            method,
            length,
            certify,
            seed,
            control,
        })
    }

    fn median<'py>(&self, strings: &Object<'py>, weights: Weights) -> PyResult<Found<'py>> {
        let mut codec = self.costs.codec(strings.py());
        let group = codec.group(strings)?;
        let size: usize = group.texts.iter().map(|text| text.size() + 1).sum();
        let is_brief = size <= BRIEF_GROUP
            && self.costs.uniform().is_some()
            && self.length.is_none()
            && matches!(self.method, Method::Search | Method::Set | Method::Greedy);
        let options = self.options(&codec)?;
        let found = codec.run_briefly(is_brief, &self.control, |run| {
            options.run(run).median(&group.texts, weights.as_deref())
        })?;
        decode(&codec, found, &group.kind)
    }

    fn medians<'py>(
        &self,
        groups: &Object<'py>,
        weights: Option<Vec<Weights>>,
    ) -> PyResult<Vec<Found<'py>>> {
        let mut codec = self.costs.codec(groups.py());
        let groups = codec.groups(groups)?;
        let weighted = weigh(&groups, weights.as_deref())?;
        let found = self.run(&codec, |options| options.medians(weighted))?;
        let found = found.into_iter().zip(&groups);
        found
            .map(|(found, group)| decode(&codec, found, &group.kind))
            .collect()
    }

    fn sod(&self, candidate: &Object<'_>, strings: &Object<'_>, weights: Weights) -> PyResult<f64> {
        let mut codec = self.costs.codec(strings.py());
        let (candidate, _) = codec.string(candidate, &"candidate")?;
        let texts = codec.strings(strings, &"strings")?.texts;
        self.run(&codec, |options| {
            options.sod(&candidate, &texts, weights.as_deref())
        })
    }

    fn lower_bound(&self, strings: &Object<'_>, weights: Weights) -> PyResult<f64> {
        let mut codec = self.costs.codec(strings.py());
        let texts = codec.group(strings)?.texts;
        self.run(&codec, |options| {
            options.lower_bound(&texts, weights.as_deref())
        })
    }

    /// The mean at `alpha`, or else at `fraction`, or else after each edit.
    fn means<'py>(
        &self,
        a: &Object<'py>,
        b: &Object<'py>,
        fraction: Option<f64>,
        alpha: Option<f64>,
    ) -> PyResult<Vec<(Object<'py>, f64, f64)>> {
        let mut codec = self.costs.codec(a.py());
        let ([a, b], kind) = codec.pair([a, b], ["a", "b"])?;
        let means = self.run(&codec, |options| {
            let path = options.mean_path(&a, &b)?;
            Ok(match (alpha, fraction) {
                (Some(alpha), _) => vec![path.at_alpha(alpha)?],
                (_, Some(fraction)) => vec![path.at_fraction(fraction)?],
                _ => {
                    let steps = path.steps();
                    refuse_long_path(steps.len(), a.size().max(b.size()))?;
                    steps.collect()
                }
            })
        })?;
        let decode = |mean: &Mean<Vec<_>>| {
            Ok((codec.decode(&mean.value, &kind)?, mean.alpha, mean.distance))
        };
        means.iter().map(decode).collect()
    }

    /// The medians, the assignments, the cost and its history.
    fn k_medians<'py>(
        &self,
        strings: &Object<'py>,
        weights: Weights,
        k: usize,
        starts: Option<usize>,
        sample: Option<usize>,
        rounds: Option<usize>,
    ) -> PyResult<(Vec<Object<'py>>, Assignments, f64, Vec<f64>)> {
        let mut effort = KMedians::new(k);
        effort = starts.map_or(effort, |starts| effort.starts(starts));
        effort = sample.map_or(effort, |sample| effort.sample(sample));
        effort = rounds.map_or(effort, |rounds| effort.rounds(rounds));
        let mut codec = self.costs.codec(strings.py());
        let Strings { texts, kind } = codec.group(strings)?;
        let found = self.run(&codec, |options| {
            options.k_medians(&texts, weights.as_deref(), effort)
        })?;
        let medians = found
            .medians
            .iter()
            .map(|median| codec.decode(median, &kind));
        let medians = medians.collect::<PyResult<_>>()?;
        Ok((
            medians,
            unzip(&found.assignments),
            found.cost,
            found.history,
        ))
    }

    fn nearest(&self, medians: &Object<'_>, strings: &Object<'_>) -> PyResult<Assignments> {
        let mut codec = self.costs.codec(strings.py());
        let medians = codec.strings(medians, &"medians")?.texts;
        let texts = codec.strings(strings, &"strings")?.texts;
        Ok(unzip(&self.run(&codec, |options| {
            options.nearest(&medians, &texts)
        })?))
    }
}

impl Medians {
    fn run<T: Send>(
        &self,
        codec: &Codec<'_, '_>,
        call: impl FnOnce(Options<'_, Symbol>) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let options = self.options(codec)?;
        codec.run(&self.control, |run| call(options.run(run)))
    }

    fn options(&self, codec: &Codec<'_, '_>) -> PyResult<Options<'_, Symbol>> {
        Ok(Options::new()
            .costs(self.costs.model(codec)?)
            .method(self.method)
            .length(self.length)
            .certify(self.certify)
            .seed(self.seed))
    }
}

/// The tokens, then the strings, weights, count, value and SOD of a [`DynamicState`].
type Stored<'py> = (
    Bound<'py, PyList>,
    Vec<Object<'py>>,
    Vec<f64>,
    u64,
    Object<'py>,
    f64,
);

#[pyclass(module = "stringwise._native")]
pub struct DynamicMedian {
    options: Py<Medians>,
    median: median::DynamicMedian<Symbol>,
    vocabulary: Vocabulary,
    /// `None` before the first string.
    kind: Option<Kind>,
}

#[pymethods]
impl DynamicMedian {
    #[new]
    fn new(py: Python<'_>, options: Py<Medians>) -> Self {
        Self {
            vocabulary: options.get().costs.codec(py).vocabulary(),
            options,
            median: median::DynamicMedian::new(),
            kind: None,
        }
    }

    fn add(&mut self, string: &Object<'_>, weight: f64) -> PyResult<()> {
        let py = string.py();
        let bytes = self.kind.as_ref().map(|kind| matches!(kind, Kind::Bytes));
        let mut codec = Codec::extending(py, &self.vocabulary).after(bytes);
        let (text, kind) = codec.string(string, &"string")?;
        let median = &mut self.median;
        let added = self
            .options
            .get()
            .run(&codec, |options| median.add(&text, weight, &options));
        // A Ctrl-C can arrive after the string went in, so its tokens are kept in any case.
        self.vocabulary = codec.vocabulary();
        if self.median.value().is_some() {
            self.kind = Some(match self.kind.take() {
                Some(known) => known.join(kind, py),
                None => kind,
            });
        }
        added
    }

    /// The value, the SOD and the number of strings.
    fn current<'py>(&self, py: Python<'py>) -> PyResult<(Option<Object<'py>>, f64, u64)> {
        let codec = Codec::extending(py, &self.vocabulary);
        let value = self.median.value().zip(self.kind.as_ref());
        let value = value
            .map(|(value, kind)| codec.decode(value, kind))
            .transpose()?;
        Ok((value, self.median.sod(), self.median.state().count))
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Option<Stored<'py>>> {
        let Some(kind) = &self.kind else {
            return Ok(None);
        };
        let codec = Codec::extending(py, &self.vocabulary);
        let state = self.median.state();
        let strings = state
            .strings
            .iter()
            .map(|string| codec.decode(string, kind));
        Ok(Some((
            self.vocabulary.list(py)?,
            strings.collect::<PyResult<_>>()?,
            state.weights.clone(),
            state.count,
            codec.decode(&state.value, kind)?,
            state.sod,
        )))
    }

    fn resume(&mut self, stored: Stored<'_>) -> PyResult<()> {
        let (tokens, strings, weights, count, value, sod) = stored;
        let known = Vocabulary::of(&tokens)?;
        let mut codec = Codec::extending(tokens.py(), &known);
        let mut read = |string| {
            let (text, kind) = codec.string(string, &"a stored string")?;
            PyResult::Ok((text.symbols().into_owned(), kind))
        };
        let (value, kind) = read(&value)?;
        let strings = strings.iter().map(|string| Ok(read(string)?.0));
        let strings = strings.collect::<PyResult<_>>()?;
        let state = DynamicState {
            strings,
            weights,
            count,
            value,
            sod,
        };
        self.median = median::DynamicMedian::resume(state).map_err(raise)?;
        (self.vocabulary, self.kind) = (codec.vocabulary(), Some(kind));
        Ok(())
    }
}

/// Pairs each group with its weights.
pub fn weigh<'a>(
    groups: &'a [Strings],
    weights: Option<&'a [Weights]>,
) -> PyResult<Vec<Group<'a, Text>>> {
    if let Some(weights) = weights.filter(|weights| weights.len() != groups.len()) {
        let (lists, groups) = (weights.len(), groups.len());
        let message = format!("there are {lists} lists of weights for {groups} groups");
        return Err(PyValueError::new_err(message));
    }
    let group = |(index, group): (usize, &'a Strings)| Group {
        strings: &group.texts,
        weights: weights.and_then(|weights| weights[index].as_deref()),
    };
    Ok(groups.iter().enumerate().map(group).collect())
}

/// The library yields a path lazily; a list of it grows as the square of the strings' length.
fn refuse_long_path(steps: usize, length: usize) -> Result<(), Error> {
    const MOST_SYMBOLS: usize = 1 << 28;
    let symbols = steps.saturating_mul(length);
    let past = if symbols > MOST_SYMBOLS {
        format!("the limit of {MOST_SYMBOLS} symbols")
    } else if !seq_batch::fits_in_memory(2 * size_of::<Symbol>() * symbols) {
        "there is memory for".into()
    } else {
        return Ok(());
    };
    Err(Error::Limit(format!(
        "{steps} means of about {length} symbols are more than {past}; \
         ask weighted_mean for those you need"
    )))
}

fn decode<'py>(
    codec: &Codec<'_, 'py>,
    found: Median<Vec<Symbol>>,
    kind: &Kind,
) -> PyResult<Found<'py>> {
    let value = codec.decode(&found.value, kind)?;
    Ok((value, found.sod, found.lower_bound, found.optimal))
}

fn unzip(assignments: &[Nearest]) -> Assignments {
    assignments
        .iter()
        .map(|near| (near.index, near.distance))
        .unzip()
}
