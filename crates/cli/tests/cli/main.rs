//! Tests of the command and its files, as one binary.

mod cluster;
mod consensus;
mod distances;
#[cfg(unix)]
mod docs;
mod draw;
#[cfg(unix)]
mod failures;
mod fuzz;
mod kernel;
mod median;
#[cfg(target_os = "linux")]
mod memory;
mod reading;
mod shapes;
mod streaming;
mod support;
mod tables;
mod writing;
