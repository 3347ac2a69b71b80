//! The class-file and dex verifiers.
