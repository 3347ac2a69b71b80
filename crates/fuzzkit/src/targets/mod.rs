//! What each target does with its bytes.

pub mod archives;
pub mod code;
pub mod dex;
// The VM runs only on Linux, and has its audit only with debug assertions.
#[cfg(all(target_os = "linux", debug_assertions))]
pub mod execution;
pub mod texts;
mod views;

use std::path::Path;

use bytes::Bytes;
use tempfile::NamedTempFile;

fn owned(data: &[u8]) -> Bytes {
    Bytes::copy_from_slice(data)
}

/// Evaluates something for the panic that it must not raise.
fn touch<T>(value: T) {
    std::hint::black_box(value);
}

/// For the readers that take a path.
fn in_file<T>(data: &[u8], read: impl FnOnce(&Path) -> T) -> T {
    let mut file = NamedTempFile::new().unwrap();
    std::io::Write::write_all(&mut file, data).unwrap();
    read(file.path())
}
