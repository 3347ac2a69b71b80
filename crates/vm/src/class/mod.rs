//! The life of a class, in the order of JVMS §5.
//!
//! | Step | JVMS | File | Starts at |
//! |---|---|---|---|
//! | Ask a loader for a class | §5.3.1, §5.3.2 | `load.rs` | `Thread::find_class` |
//! | Derive it from its definition, and prepare it | §5.3.5, §5.4.2 | `define.rs` | `Thread::define_class` |
//! | Make an array class | §5.3.3 | `array.rs` | `Thread::array_class` |
//! | Link it, which verifies it | §5.4.1 | `link.rs` | `Thread::link` |
//! | Initialise it | §5.5 | `initialize.rs` | `Thread::initialize` |
//! | Resolve a constant, at its first use | §5.4.3 | `constant.rs` | `Thread::resolve_constant` |
//! | Give it new code, for an agent | | `redefine.rs` | `Thread::redefine` |
//!
//! The rules that `check` shares are in `clinit-linker`, which asks the VM for classes through `host.rs`. This folder
//! adds what only a running VM has: loaders that are Java code, threads, and a `java.lang.Class` for each class. That
//! object is called the class's mirror, and holds its static fields.

mod array;
mod circularity;
mod constant;
mod core;
mod define;
mod host;
mod initialize;
mod link;
mod load;
mod mirror;
mod redefine;
mod trace;

pub use self::define::NewClass;
