//! Verifying and compiling a program's classes without running it, for `dexopt`.

use anyhow::Context;
use clinit_jdk::describe;
use clinit_vm::{ClassId, LoaderId, Selection, Thread};

use crate::{Compilation, Startup};

/// A VM that has a program's class path, and that runs none of its code.
pub struct Workshop {
    t: Thread,
    startup: Startup,
    loader: LoaderId,
    /// Set once a class has not fitted. Each further try would collect the whole heap in vain.
    is_full: bool,
}

/// How the classes of one input fared.
#[derive(Default)]
pub struct Linked {
    pub classes: Vec<ClassId>,
    /// Those that need a class that is missing, or that another copy hides, or that there was no room for.
    pub deferred: usize,
    /// What using each of the others will throw.
    pub rejected: Vec<String>,
}

impl Workshop {
    /// The calling thread needs a VM's stack.
    pub fn open(startup: Startup) -> anyhow::Result<Workshop> {
        let mut t = startup.boot()?;
        startup.prepare(&mut t)?;
        let loader = t.call_static("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;", ());
        let loader = loader.map_err(|thrown| anyhow::anyhow!(describe(&mut t, thrown)))?;
        Ok(Workshop { loader: t.loader_id(loader), t, startup, is_full: false })
    }

    /// Loads and verifies the classes that have these internal names.
    pub fn link(&mut self, names: &[String]) -> Linked {
        let (t, mut linked) = (&mut self.t, Linked::default());
        for name in names {
            if self.is_full {
                linked.deferred += 1;
                continue;
            }
            let mark = t.root_count();
            match t.load_class(self.loader, name).and_then(|class| t.link(class).map(|()| class)) {
                Ok(class) if t.class(class).loader() == self.loader => linked.classes.push(class),
                Err(thrown) if t.is_exception(thrown, "java/lang/OutOfMemoryError") => {
                    (self.is_full, linked.deferred) = (true, linked.deferred + 1);
                }
                Err(thrown) if !t.is_exception(thrown, "java/lang/NoClassDefFoundError") => {
                    linked.rejected.extend(describe(t, thrown).lines().next().map(str::to_owned));
                }
                _ => linked.deferred += 1,
            }
            t.release_roots(mark);
        }
        linked
    }

    /// Compiles for later runs, and gives how many methods of each list of classes have code then.
    pub fn compile(mut self, inputs: &[Linked], selection: Selection) -> anyhow::Result<Vec<usize>> {
        let compilation = Compilation::open(&self.startup).context("the system gives no memory for machine code")?;
        let store = compilation.start_for_store(&mut self.t).context("there is no cache to keep the code in")?;
        let counts = inputs.iter().map(|input| self.t.compile_ahead(&input.classes, selection)).collect();
        store(&mut self.t)?;
        Ok(counts)
    }
}
