//! The native part of the `stringwise` Python package. It converts, calls and reports.
//!
//! Users see the typed and documented functions in `python/stringwise`, which check simple
//! arguments and call this module by position. Only `distance` and `editops` are public as they
//! stand, because a Python frame would cost as much as the work.

mod codec;
mod consensus;
mod control;
mod costs;
mod distances;
mod drawings;
mod error;
mod kernel;
mod kind;
mod matrix;
mod medians;
mod memory;
mod plain;
mod shapes;
mod text;
mod vocabulary;

use pyo3::prelude::*;

type Object<'py> = Bound<'py, PyAny>;
type Matrix<'py> = Bound<'py, numpy::PyArray2<f64>>;

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use pyo3::types::PyList;

    use crate::Object;
    use crate::codec::Codec;
    #[pymodule_export]
    use crate::consensus::{Channel, consensus, consensuses};
    #[pymodule_export]
    use crate::costs::{CostTable, read_costs};
    #[pymodule_export]
    use crate::distances::{
        Scripts, alignment, apply_editops, distance, editops, prefix_distances,
    };
    #[pymodule_export]
    use crate::kernel::{Kernel, Reference};
    #[pymodule_export]
    use crate::kind::is_missing;
    #[pymodule_export]
    use crate::matrix::cdist;
    #[pymodule_export]
    use crate::medians::{DynamicMedian, Medians};
    #[pymodule_export]
    use crate::memory::make_room;
    #[pymodule_export]
    use crate::shapes::{Prototypes, Shapes, medians_svg, morph_svg, shape_model};

    /// The items of a collection, refusing what only looks like one.
    #[pyfunction]
    fn items<'py>(collection: &Object<'py>, name: &str) -> PyResult<Object<'py>> {
        let list = collection.py().get_type::<PyList>();
        list.call1((crate::kind::items(collection, &name)?,))
    }

    /// Raises what any call would raise for these strings.
    #[pyfunction]
    fn check_strings(strings: &Object<'_>, name: &str) -> PyResult<()> {
        Codec::new(strings.py()).strings(strings, &name).map(drop)
    }

    #[pymodule_init]
    fn constants(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let methods = median::Method::ALL.iter().map(|method| method.name());
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("SIMD_LEVEL", crate::control::choose_simd_level()?.name())?;
        module.add("METHODS", methods.collect::<Vec<_>>())?;
        module.add("ALGORITHMS", ssk::Algorithm::ALL.map(ssk::Algorithm::name))?;
        module.add("DEFAULT_LENGTH", ssk::DEFAULT_LENGTH)?;
        module.add("DEFAULT_DECAY", ssk::DEFAULT_DECAY)?;
        module.add("DEFAULT_PER_CLASS", ::shapes::DEFAULT_PER_CLASS)?;
        module.add("LEARNING_GROUPS", median::consensus::LEARNING_GROUPS)?;
        module.add("MAX_LENGTH", ssk::MAX_LENGTH)
    }
}
