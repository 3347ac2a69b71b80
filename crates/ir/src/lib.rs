//! One register IR for both bytecodes.
