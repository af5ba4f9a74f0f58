//! Costs that do not depend on the symbols.

use super::{CostModel, checked};
use crate::{Error, Run};

/// Levenshtein's costs: every edit costs 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unit;

/// One cost for each kind of edit, whatever the symbols.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uniform {
    insert: f64,
    delete: f64,
    substitute: f64,
}

impl Default for Uniform {
    /// Every edit costs 1.
    fn default() -> Self {
        Self {
            insert: 1.0,
            delete: 1.0,
            substitute: 1.0,
        }
    }
}

impl Uniform {
    /// Checks the three costs.
    pub fn new(insert: f64, delete: f64, substitute: f64) -> Result<Self, Error> {
        Ok(Self {
            insert: checked(insert, || "an insertion".into())?,
            delete: checked(delete, || "a deletion".into())?,
            substitute: checked(substitute, || "a substitution".into())?,
        })
    }

    /// The cost of an insertion.
    #[inline]
    pub fn insertion(self) -> f64 {
        self.insert
    }

    /// The cost of a deletion.
    #[inline]
    pub fn deletion(self) -> f64 {
        self.delete
    }

    /// The cost of a substitution.
    #[inline]
    pub fn substitution(self) -> f64 {
        self.substitute
    }

    /// The costs of going from a target back to its source.
    pub(crate) fn reversed(self) -> Self {
        Self {
            insert: self.delete,
            delete: self.insert,
            ..self
        }
    }

    /// The cost of every edit, if all three are equal: unit costs, scaled.
    #[inline]
    pub fn unit_scale(self) -> Option<f64> {
        (self.insert == self.delete && self.delete == self.substitute).then_some(self.insert)
    }
}

impl<T: PartialEq> CostModel<T> for Uniform {
    fn insert(&self, _: &T) -> f64 {
        self.insert
    }

    fn delete(&self, _: &T) -> f64 {
        self.delete
    }

    fn substitute(&self, from: &T, to: &T) -> f64 {
        if from == to { 0.0 } else { self.substitute }
    }

    fn uniform(&self) -> Option<Uniform> {
        Some(*self)
    }

    fn check_triangle(&self, _: Run<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn check_symmetry(&self) -> Result<(), Error> {
        if self.insert == self.delete {
            return Ok(());
        }
        let Self { insert, delete, .. } = self;
        Err(Error::Asymmetric(format!(
            "an insertion costs {insert} and a deletion {delete}"
        )))
    }
}

impl<T: PartialEq> CostModel<T> for Unit {
    fn insert(&self, _: &T) -> f64 {
        1.0
    }

    fn delete(&self, _: &T) -> f64 {
        1.0
    }

    fn substitute(&self, from: &T, to: &T) -> f64 {
        f64::from(from != to)
    }

    fn uniform(&self) -> Option<Uniform> {
        Some(Uniform::default())
    }

    fn check_triangle(&self, _: Run<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn check_symmetry(&self) -> Result<(), Error> {
        Ok(())
    }
}
