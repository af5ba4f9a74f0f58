//! One file of jobs for each feature.

mod command;
mod consensus;
mod distances;
mod growth;
mod kernel;
mod medians;
mod optimality;
mod package;
mod shapes;
mod unusual_consensus;
mod unusual_distances;
mod unusual_kernel;
mod unusual_medians;
mod unusual_shapes;

use super::Job;

/// Every job, in the order of the table.
#[rustfmt::skip]
pub const JOBS: &[&[Job]] = &[
    distances::JOBS,
    medians::JOBS,
    consensus::JOBS,
    kernel::JOBS,
    optimality::JOBS,
    shapes::JOBS,
    command::JOBS,
    package::JOBS,
    unusual_distances::JOBS,
    unusual_medians::JOBS,
    unusual_consensus::JOBS,
    unusual_shapes::JOBS,
    growth::JOBS,
    unusual_kernel::JOBS,
];
