//! Compiled code in a running VM. `clinit-compiler` makes it; this folder decides when, and keeps it right.
//!
//! | Step | File |
//! |---|---|
//! | Notice that a method is hot, or that its code keeps failing | `policy.rs` |
//! | Answer the compiler's questions, without loading a class | `oracle/` |
//! | Check that the answers still hold, and load the code | `install.rs` |
//! | Call it, and be called by it | `enter.rs`, `gates/`, `serve.rs` |
//! | Turn its frames into the interpreter's | `leave.rs` |
//! | Drop it when an answer no longer holds | `invalidate.rs` |
//! | Compile for a later run | `ahead.rs` |
#![allow(unsafe_code)]

mod ahead;
mod enter;
mod gates;
mod install;
mod invalidate;
mod leave;
mod oracle;
mod policy;
mod serve;

use std::mem::offset_of;

use clinit_compiler::{Shape, Store, StringFields, Target, ThreadFields, Worker};
use clinit_heap::Buffer;

pub use self::ahead::Selection;
use crate::machine::{Code, Compiler, Implementation, Outlook, UnitMap};
use crate::tables::{Hierarchy, digest_of_hidden};
use crate::{CompileMode, CompilerSetup, Thread, Vm, limits};

impl Thread {
    /// Has this thread, and those that start later, run compiled code. The VM can then be neither forked nor saved.
    pub fn start_compiler(&mut self, setup: CompilerSetup) {
        let CompilerSetup { mode, space, stored, records, perf_map, logs, exits_at_random } = setup;
        let Some(target) = self.target().filter(|_| gates::ARE_THERE && mode != CompileMode::Never) else { return };
        let (worker, shared) = (Worker::new(target), self.stop_others());
        let (is_eager, backlog) = (mode == CompileMode::AtFirstCall, worker.backlog().clone());
        shared.outlook = Outlook { is_eager, has_stored_code: stored.is_some(), records, backlog };
        shared.unit_map = UnitMap::new(&space);
        self.compiler = Some(Box::new(Compiler {
            target,
            space,
            worker,
            store: Store::new(target, stored.as_ref()),
            perf_map,
            logs,
            exits_at_random,
            hierarchy: None,
            units: Default::default(),
            retired: 0,
            pending: Default::default(),
            jobs: 0,
            young_objects: Vec::new(),
            override_watchers: Default::default(),
            constant_watchers: Default::default(),
            is_busy: false,
        }));
        if is_eager {
            let methods =
                self.classes.iter().filter_map(|class| class.running_if_used()).flat_map(|running| &running.methods);
            methods
                .filter_map(|method| method.get())
                .flat_map(|method| method.codes())
                .for_each(|code| code.tier.ask_again_after(0));
        }
        self.fill_in_context();
    }

    /// The file for the next run's [`CompilerSetup::stored`]. `None` if no method has been hot, or nothing is new.
    pub fn code_to_store(&mut self) -> Option<Vec<u8>> {
        self.compiler.as_ref().filter(|compiler| compiler.jobs > 0)?;
        while let Some((job, unit)) = self.compiler_mut().worker.take_finished() {
            self.accept_finished(job, unit);
        }
        self.compiler().store.to_bytes()
    }

    fn target(&mut self) -> Option<Target> {
        let thread = ThreadFields {
            buffer: Buffer::OFFSETS.map(|offset| (offset_of!(Thread, buffer) + offset) as i32),
            lock_word: offset_of!(Thread, context.lock_word) as i32,
            stack_limit: offset_of!(Thread, context.stack_limit) as i32,
            object: offset_of!(Thread, context.thread_object) as i32,
            arguments: offset_of!(Thread, context.arguments) as i32,
            operands: offset_of!(Thread, context.operands) as i32,
            answer: offset_of!(Thread, context.answer) as i32,
        };
        let (layout, hash) =
            (self.well_known.offsets.string, self.class(self.well_known.string).slot_named("hash")?.offset);
        Some(Target {
            heap: self.context.heap as u64,
            thread,
            string: StringFields { value: layout.value, coder: layout.coder, hash },
        })
    }
}

impl Vm {
    /// Fills in what compiled code needs to call a method that has just been prepared.
    pub(crate) fn open_to_compiled_code(&self, mut code: Code) -> Box<Code> {
        let (declared, signature) = (self.method(code.method), self.signature(code.method));
        code.shape = Shape::new(&signature.parameters, !declared.access().is_static(), signature.result);
        code.entry = code.uncompiled_entry().into();
        code.tier.ask_again_after(if self.outlook.is_eager { 0 } else { limits::FIRST_LOOK });
        Box::new(code)
    }

    pub(crate) fn selectors_entry() -> usize {
        gates::dispatch as *const () as usize
    }

    /// For what runs only once [`Thread::start_compiler`] has.
    fn compiler(&self) -> &Compiler {
        self.compiler.as_ref().expect("the compiler has been started")
    }

    fn compiler_mut(&mut self) -> &mut Compiler {
        self.compiler.as_mut().expect("the compiler has been started")
    }

    /// Makes the tables that compiled code reads. `None` if there is no room for them.
    fn prepare_hierarchy(&mut self) -> Option<()> {
        if self.compiler().hierarchy.is_none() {
            let mut hierarchy = Hierarchy::new().ok()?;
            for class in self.classes.iter() {
                class
                    .mirror
                    .get()
                    .map_or(Some(()), |mirror| hierarchy.add(class.linked(), mirror, class.layout.has_finalizer))?;
            }
            self.compiler_mut().hierarchy = Some(hierarchy);
        }
        Some(())
    }

    /// What a method's stored code is filed under.
    fn key_of(&self, code: &Code, loop_at: Option<u32>) -> u64 {
        let (class, method) = (self.class(code.method.class).linked(), self.method(code.method));
        let hidden = class.is_hidden().then(|| digest_of_hidden(class).to_string());
        Store::key(hidden.as_deref().unwrap_or(class.name()), method.name(), method.descriptor(), loop_at)
    }

    /// `java.lang.String.indexOf(II)I`, and for an entry at a loop its offset in the bytecode.
    fn title_of(&self, code: &Code, loop_at: Option<u32>) -> String {
        let (class, method) = (self.class(code.method.class).binary_name(), self.method(code.method));
        let place = loop_at
            .zip(code.bytecode())
            .map(|(position, bytecode)| format!(" @{}", bytecode.body.pcs[position as usize]));
        format!("{class}.{}{}{}", method.name(), method.descriptor(), place.unwrap_or_default())
            .escape_debug()
            .to_string()
    }

    fn log(&self, event: impl std::fmt::Display, code: &Code, loop_at: Option<u32>) {
        if self.compiler().logs {
            eprintln!("clinit: {event}: {}", self.title_of(code, loop_at));
        }
    }
}

impl Code {
    /// What its entry cell holds while it has no machine code.
    fn uncompiled_entry(&self) -> usize {
        match self.implementation {
            Implementation::Intrinsic(_) => gates::call_intrinsic as *const () as usize,
            _ => gates::call_interpreted as *const () as usize,
        }
    }
}
