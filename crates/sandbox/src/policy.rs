//! What a worker may do, and how much of it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::limits;

/// What contained code may do. By default it can only compute and print.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    pub files: Files,
    /// The names of the environment variables that it sees.
    pub variables: Vec<String>,
    /// Whether it may open Internet sockets.
    pub network: bool,
    /// Whether it may start processes, which are contained in the same way.
    pub processes: bool,
    pub native_code: bool,
    pub caps: Caps,
}

impl Policy {
    /// A child process has to map its own code, so the kernel cannot then refuse the worker's.
    pub fn maps_code(&self) -> bool {
        self.native_code || self.processes
    }
}

/// Files, and folders with all that is in them. A path that does not exist gives no right.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Files {
    pub read: Vec<PathBuf>,
    /// These can be read too.
    pub write: Vec<PathBuf>,
}

impl Files {
    pub fn and(&self, more: &Files) -> Files {
        Files { read: [&self.read[..], &more.read].concat(), write: [&self.write[..], &more.write].concat() }
    }
}

/// The most that a worker and its children may use together. [`limits`] describes each, and has the defaults.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Caps {
    pub memory: u64,
    pub threads: u64,
    pub output: u64,
    pub disk: u64,
}

impl Default for Caps {
    fn default() -> Caps {
        Caps { memory: limits::MEMORY, threads: limits::THREADS, output: limits::OUTPUT, disk: limits::DISK }
    }
}

/// What a worker's VM needs for itself, which does not count against the caps.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The most that the heap may hold.
    pub heap: u64,
    /// The address space that is reserved for the heap, whatever it holds.
    pub reserved: u64,
    /// The address space that each thread reserves for its stacks.
    pub stacks: u64,
    /// The descriptors that its inputs keep open.
    pub descriptors: u64,
}
