//! The dex reader.
