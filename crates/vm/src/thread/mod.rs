//! Java threads: starting them, waiting, monitors, and walking their stacks. They are OS threads.

mod deadlock;
mod monitor;
mod start;
mod wait;
mod walk;

pub use self::start::Handle;
pub use self::walk::StackFrame;
