//! The first steps of every JDK's boot.

use clinit_vm::{Result, Thread};

use crate::lang::thread;

pub fn initialize_all(t: &mut Thread, classes: &[&str]) -> Result<()> {
    classes.iter().try_for_each(|name| {
        let class = t.boot_class(name)?;
        t.initialize(class)
    })
}

/// Makes the groups `system` and `main`, and the `java.lang.Thread` of the thread that is running.
pub fn start_main_thread(t: &mut Thread) -> Result<()> {
    const GROUP: &str = "java/lang/ThreadGroup";
    initialize_all(t, &["java/lang/String", "java/lang/System", "java/lang/Class"])?;
    let (system, name) = (t.construct(GROUP, "()V", ())?, t.new_string("main")?);
    let group = t.construct(GROUP, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", (system, name))?;
    thread::adopt(t, group, name).map(drop)
}
