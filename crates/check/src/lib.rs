//! Linkage findings over a loader graph.
