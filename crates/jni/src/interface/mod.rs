//! What a library sees of the VM: `JavaVM`, `JNIEnv` and the functions in their tables.

mod convert;
mod env;
mod functions;
mod invocation;
mod native;
mod table;

pub use self::env::Env;
pub use self::functions::arrays::contents as array_contents;
pub use self::invocation::{JavaVm, ThreadHooks, is_supported};
pub use self::native::native_over;
