//! Labels as the numbers that LIBSVM needs.

use rustc_hash::FxHashMap;

use crate::input::parse_number;
use crate::texts::Texts;

/// The labels of a matrix's strings.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// A label for each row.
    pub rows: Texts,
    /// The labels of the columns, which are the training set; empty if they have none.
    pub columns: Texts,
}

impl Labels {
    /// A number for each row, and the classes in order of number if labels are not numbers already.
    ///
    /// The columns' classes are numbered first, from 1 in sorted order, so that a test matrix agrees
    /// with its training matrix. An empty label is 0.
    pub(super) fn targets(&self) -> (Vec<f64>, Vec<String>) {
        let number = |label: &str| match label {
            "" => Some(0.0),
            label => parse_number(label),
        };
        if self.columns.iter().all(|label| number(label).is_some())
            && let Some(targets) = self.rows.iter().map(number).collect()
        {
            return (targets, Vec::new());
        }
        let (mut numbers, mut classes) = (FxHashMap::from_iter([("", 0.0)]), Vec::new());
        for labels in [&self.columns, &self.rows] {
            let mut sorted: Vec<&str> = labels.iter().collect();
            sorted.sort_unstable();
            for label in sorted {
                numbers.entry(label).or_insert_with(|| {
                    classes.push(label.to_owned());
                    classes.len() as f64
                });
            }
        }
        (
            self.rows.iter().map(|label| numbers[label]).collect(),
            classes,
        )
    }
}
