//! Linkage findings over a loader graph.

pub mod api;
mod levels;

pub use levels::Levels;
