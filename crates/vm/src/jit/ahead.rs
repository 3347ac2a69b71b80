//! Compiling ahead of time, for `dexopt`. Classes are loaded and verified, but none is initialised, and no code of theirs runs.

use clinit_compiler::{Options, Store};

use crate::{ClassId, MethodId, Thread};

/// Which of a class's methods to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    All,
    /// Those that earlier runs have found warm.
    ByProfile,
}

impl Thread {
    /// Compiles what has no stored code yet, for [`code_to_store`](Self::code_to_store). Gives how many of the
    /// classes' methods then have some.
    pub fn compile_ahead(&mut self, classes: &[ClassId], selection: Selection) -> usize {
        let Some(warm) = self.compiler.as_ref().map(|compiler| compiler.store.warm_methods()) else { return 0 };
        let (mut done, options) = (0, Options { is_ahead_of_time: true, ..Options::default() });
        for &id in classes {
            let class = self.class(id).clone();
            for method in class.def().into_iter().flat_map(|def| def.methods()) {
                let key = Store::key(class.name(), method.name(), method.descriptor(), None);
                if self.compiler().store.versions(key) > 0 {
                    done += 1;
                } else if method.code().is_some()
                    && !method.is_class_initializer()
                    && (selection == Selection::All || warm.contains(&key))
                {
                    self.with_compiler(|t| {
                        done += t.submit_ahead(MethodId { class: id, index: method.index() }, options)
                    });
                }
            }
        }
        while !self.compiler().pending.is_empty() {
            let (job, unit) = self.compiler_mut().worker.wait_for_finished();
            done += usize::from(self.accept_finished(job, unit).is_some());
        }
        done
    }

    /// Gives how many methods have been finished meanwhile. This thread compiles too when the worker has enough to do.
    fn submit_ahead(&mut self, method: MethodId, options: Options) -> usize {
        // SAFETY: the caller's classes are alive.
        let code = self.code_of(method).ok().map(|code| unsafe { code.as_ref() });
        if let Some(code) = code.filter(|code| code.can_be_compiled()) {
            self.submit(code, options, !self.compiler().worker.backlog().has_room());
        }
        let mut done = 0;
        while let Some((job, unit)) = self.compiler_mut().worker.take_finished() {
            done += usize::from(self.accept_finished(job, unit).is_some());
        }
        done
    }
}
