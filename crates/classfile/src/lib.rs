//! The class-file reader.
