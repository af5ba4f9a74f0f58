//! Distances and scripts of one pair.

use edit_core::{Aligner, AllScripts, Edit, Error, Operation, Script, Sequence, Symbol, Uniform};
use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyInt, PyList, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use crate::codec::Codec;
use crate::control::{Control, guard, unwatched};
use crate::costs::Costs;
use crate::error::raise;
use crate::memory::make_room;
use crate::text::Text;
use crate::{Matrix, Object, plain};

const PAIR: [&str; 2] = ["a", "b"];

/// A pair with no more bytes than this is measured too soon for releasing the GIL to pay.
pub const SHORT_PAIR: usize = 1 << 10;
/// Nor does it pay under unit costs, up to this product of the bytes and the edits to look for.
const BRIEF_UNIT_WORK: f64 = (1 << 26) as f64;

#[inline]
fn is_brief_unit(size: usize, cutoff: f64) -> bool {
    // A step of a sweep takes 64 rows, however few of them a cutoff leaves.
    size <= SHORT_PAIR || size as f64 * (size as f64).min(cutoff + 64.0) <= BRIEF_UNIT_WORK
}

/// The cost of the cheapest alignment of `a` with `b`, or None if that is more than `cutoff`.
///
/// It is an int under unit costs, and a float under any `Costs`.
///
/// ```python
/// >>> sw.distance("kitten", "sitting")
/// 3
/// >>> sw.distance("5LOT", "SLOT", costs=sw.Costs(substitutions={("5", "S"): 0.25}))
/// 0.25
/// >>> sw.distance("a black cat".split(), "a white dog".split(), cutoff=1) is None
/// True
///
/// ```
#[pyfunction]
#[pyo3(signature = (a, b, *, costs = None, cutoff = None))]
pub fn distance<'py>(
    a: &Object<'py>,
    b: &Object<'py>,
    costs: Option<Costs>,
    cutoff: Option<Cutoff>,
) -> PyResult<Option<Object<'py>>> {
    let py = a.py();
    let cutoff = cutoff.map_or(f64::INFINITY, |cutoff| cutoff.0);
    // The commonest call, which counting in floats would make a fifth slower.
    if costs.is_none()
        && cutoff >= 0.0
        && let Some(a) = plain::text(a.as_borrowed())
        && let Some(b) = plain::text(b.as_borrowed())
        && is_brief_unit(a.text.len() + b.text.len(), cutoff)
    {
        let found = guard(|| edit_core::count_edits(&a, &b, cutoff as usize, unwatched()))?;
        let found = found.map_err(raise)?;
        return found.map(|found| found.into_bound_py_any(py)).transpose();
    }
    let costs = costs.unwrap_or_default();
    let convert = |found: f64| match costs.is_unit() {
        true => (found as i64).into_bound_py_any(py),
        false => Ok(PyFloat::new(py, found).into_any()),
    };
    ask(a, b, &costs, Within(cutoff))?.map(convert).transpose()
}

/// Any number. An `int` is read without making a `float` of it.
pub struct Cutoff(f64);

impl FromPyObject<'_, '_> for Cutoff {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if object.is_exact_instance_of::<PyInt>()
            && let Ok(whole) = object.extract::<i64>()
        {
            return Ok(Self(whole as f64));
        }
        object.extract().map(Self)
    }
}

/// What to find out about a pair, whatever its symbols.
trait Question: Copy + Send {
    type Answer: Send;

    /// As for a [`plain::Job`].
    const IGNORES_ENDS: bool = false;

    /// The greatest distance that is of interest.
    fn cutoff(self) -> f64 {
        f64::INFINITY
    }

    fn put<S: Sequence<Symbol: Symbol>>(
        self,
        aligner: Aligner<'_, S::Symbol>,
        a: &S,
        b: &S,
    ) -> Result<Self::Answer, Error>;
}

/// The distance, if it is at most this.
#[derive(Clone, Copy)]
struct Within(f64);

impl Question for Within {
    type Answer = Option<f64>;

    const IGNORES_ENDS: bool = true;

    fn cutoff(self) -> f64 {
        self.0
    }

    #[inline]
    fn put<S: Sequence<Symbol: Symbol>>(
        self,
        aligner: Aligner<'_, S::Symbol>,
        a: &S,
        b: &S,
    ) -> Result<Option<f64>, Error> {
        aligner.distance_within(a, b, self.0)
    }
}

#[derive(Clone, Copy)]
struct CheapestScript;

impl Question for CheapestScript {
    type Answer = Script;

    #[inline]
    fn put<S: Sequence<Symbol: Symbol>>(
        self,
        aligner: Aligner<'_, S::Symbol>,
        a: &S,
        b: &S,
    ) -> Result<Script, Error> {
        aligner.script(a, b)
    }
}

/// A question under costs that only compare symbols.
struct Plainly<'py, Q>(Python<'py>, Uniform, Q);

impl<Q: Question> plain::Job for Plainly<'_, Q> {
    type Output = PyResult<Q::Answer>;

    const IGNORES_ENDS: bool = Q::IGNORES_ENDS;

    #[inline]
    fn on<S: Sequence<Symbol: Symbol>>(&mut self, pair: &[S], size: usize) -> Self::Output {
        let Self(py, costs, question) = *self;
        let is_brief = size <= SHORT_PAIR
            || (costs == Uniform::default() && is_brief_unit(size, question.cutoff()));
        let answer = Control::default().attempt_briefly(is_brief, py, move |run| {
            question.put(Aligner::new(&costs).run(run), &pair[0], &pair[1])
        });
        answer?.map_err(raise)
    }
}

#[inline]
fn ask<'py, Q: Question>(
    a: &Object<'py>,
    b: &Object<'py>,
    costs: &Costs,
    question: Q,
) -> PyResult<Q::Answer> {
    let plainly = |costs| plain::pair(a, b, &mut Plainly(a.py(), costs, question));
    (costs.uniform().and_then(plainly)).unwrap_or_else(|| {
        align(a, b, costs, move |aligner, a, b| {
            question.put(aligner, a, b)
        })
    })
}

#[inline(never)]
fn align<'py, T: Send>(
    a: &Object<'py>,
    b: &Object<'py>,
    costs: &Costs,
    call: impl FnOnce(Aligner<'_, crate::text::Symbol>, &Text, &Text) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let mut codec = costs.codec(a.py());
    let ([a, b], _) = codec.pair([a, b], PAIR)?;
    let aligner = Aligner::new(costs.model(&codec)?);
    let is_brief = a.size() + b.size() <= SHORT_PAIR;
    codec.run_briefly(is_brief, &Control::default(), |run| {
        call(aligner.run(run), &a, &b)
    })
}

/// One cheapest script from `a` to `b`, as (operation, position in a, position in b).
///
/// Of equally cheap scripts, it is the one found by walking back from the ends and preferring to
/// keep or replace, then to delete, then to insert.
///
/// ```python
/// >>> sw.editops("ring", "brink")
/// [('insert', 0, 0), ('replace', 3, 4)]
///
/// ```
#[pyfunction]
#[pyo3(signature = (a, b, *, costs = None))]
pub fn editops<'py>(
    a: &Object<'py>,
    b: &Object<'py>,
    costs: Option<Costs>,
) -> PyResult<Bound<'py, PyList>> {
    let costs = costs.unwrap_or_default();
    let script = ask(a, b, &costs, CheapestScript)?;
    tuples(a.py(), &script)
}

#[pyfunction]
pub fn prefix_distances<'py>(
    a: &Object<'py>,
    b: &Object<'py>,
    costs: Costs,
) -> PyResult<Matrix<'py>> {
    let table = align(a, b, &costs, |aligner, a, b| aligner.matrix(a, b))?;
    Ok(table.into_pyarray(a.py()))
}

#[pyfunction]
pub fn alignment(a: &Object<'_>, b: &Object<'_>, costs: Costs, width: usize) -> PyResult<String> {
    let mut codec = costs.codec(a.py());
    let ([a, b], _) = codec.pair([a, b], PAIR)?;
    let aligner = Aligner::new(costs.model(&codec)?);
    let script = codec.run(&Control::default(), |run| aligner.run(run).script(&a, &b))?;
    make_room(64 * (a.size() + b.size()), "the alignment")?;
    let shown = |text: &Text| -> PyResult<Vec<String>> {
        let show = |&symbol| Ok(codec.token(symbol)?.to_string());
        text.symbols().iter().map(show).collect()
    };
    let alignment = script.alignment(&shown(&a)?, &shown(&b)?).map_err(raise)?;
    // Rust's formatting takes no wider a line.
    Ok(format!("{alignment:0$}", width.min(u16::MAX.into())))
}

#[pyfunction]
pub fn apply_editops<'py>(
    edits: Vec<(String, usize, usize)>,
    a: &Object<'py>,
    b: &Object<'py>,
) -> PyResult<Object<'py>> {
    let edit = |(name, source, target): (String, _, _)| {
        let operations = [Operation::Insert, Operation::Delete, Operation::Replace];
        let Some(operation) = operations.into_iter().find(|known| known.name() == name) else {
            let message = format!("{name:?} is not insert, delete or replace");
            return Err(PyValueError::new_err(message));
        };
        Ok(Edit {
            operation,
            source,
            target,
        })
    };
    let edits = edits.into_iter().map(edit).collect::<PyResult<Vec<_>>>()?;
    let mut codec = Codec::new(a.py());
    let ([a, b], kind) = codec.pair([a, b], PAIR)?;
    let edited = edit_core::apply(&edits, &a, &b).map_err(raise)?;
    codec.decode(&edited, &kind)
}

#[pyclass(module = "stringwise._native")]
pub struct Scripts(AllScripts);

#[pymethods]
impl Scripts {
    #[new]
    fn new(a: &Object<'_>, b: &Object<'_>, costs: Costs) -> PyResult<Self> {
        let scripts = align(a, b, &costs, |aligner, a, b| aligner.all_scripts(a, b))?;
        Ok(Self(scripts))
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyList>>> {
        self.0.next().map(|script| tuples(py, &script)).transpose()
    }
}

fn tuples<'py>(py: Python<'py>, script: &Script) -> PyResult<Bound<'py, PyList>> {
    /// Edits this near the start are made once and shared. New tuples, and the garbage collector's
    /// visits to them, would be most of the time for a short pair.
    const NEAR: usize = 32;
    static SHARED: [[[PyOnceLock<Py<PyTuple>>; NEAR]; NEAR]; 3] =
        [const { [const { [const { PyOnceLock::new() }; NEAR] }; NEAR] }; 3];

    let tuple = |edit: &Edit| {
        let (name, shared) = match edit.operation {
            Operation::Insert => (intern!(py, "insert"), &SHARED[0]),
            Operation::Delete => (intern!(py, "delete"), &SHARED[1]),
            Operation::Replace => (intern!(py, "replace"), &SHARED[2]),
        };
        let new = || {
            (name, edit.source, edit.target)
                .into_pyobject(py)
                .map(Bound::unbind)
        };
        let Some(shared) = shared.get(edit.source).and_then(|row| row.get(edit.target)) else {
            return new();
        };
        if let Some(known) = shared.get(py) {
            return Ok(known.clone_ref(py));
        }
        // Made outside the lock, since allocating can run a finalizer that comes back here.
        let new = new()?;
        Ok(shared.get_or_init(py, || new).clone_ref(py))
    };
    make_room(144 * script.edits.len(), "the list of edits")?;
    let mut tuples = Vec::with_capacity(script.edits.len());
    for edit in &script.edits {
        tuples.push(tuple(edit)?);
    }
    PyList::new(py, tuples)
}
