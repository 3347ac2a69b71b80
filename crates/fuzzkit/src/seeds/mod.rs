//! Well-formed inputs to start from. They are built, not stored.

mod archives;
mod code;
mod texts;

pub use self::archives::*;
pub use self::code::*;
pub use self::texts::*;

/// Inputs for the targets that read their bytes as [choices](crate::programs). They are the same on every call.
pub fn random_choices(count: usize) -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(1);
    let choices = |_| {
        let mut bytes = vec![0; random.usize(8..200)];
        random.fill(&mut bytes);
        bytes
    };
    (0..count).map(choices).collect()
}
