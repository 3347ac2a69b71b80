//! Resolution, access, overriding and error texts.
