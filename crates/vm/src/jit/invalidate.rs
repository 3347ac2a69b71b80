//! Dropping code when what it assumes ceases to hold, and freeing it once no frame runs it.

use std::mem;
use std::rc::{Rc, Weak};
use std::sync::atomic::Ordering::Release;

use clinit_compiler::Symbol;
use clinit_heap::Marks;
use rustc_hash::FxHashSet;

use crate::machine::{Bindings, Compiled, CompiledFrame, Entity, Standing};
use crate::{ClassId, FieldId, Thread, limits};

impl Thread {
    /// For a class that has just got its mirror, and has no instances yet.
    pub(crate) fn show_class_to_compiler(&mut self, id: ClassId) {
        let class = self.class(id).clone();
        let Some(compiler) = self.compiler.as_deref_mut() else { return };
        let Some(hierarchy) = &mut compiler.hierarchy else { return };
        if hierarchy.add(class.linked(), class.mirror(), class.layout.has_finalizer).is_none() {
            self.invalidate_all_code();
            self.compiler_mut().hierarchy = None;
            return;
        }
        let mut overridden = Vec::new();
        for ancestor in class.linked().lineage().skip(1) {
            let watched =
                self.compiler().override_watchers.get(&ancestor.id).into_iter().flat_map(|methods| methods.keys());
            overridden
                .extend(watched.filter(|&&method| self.may_override(id, method)).map(|&method| (ancestor.id, method)));
        }
        for (ancestor, method) in overridden {
            let watchers =
                self.compiler_mut().override_watchers.get_mut(&ancestor).and_then(|methods| methods.remove(&method));
            self.invalidate(watchers.iter().flatten().filter_map(Weak::upgrade).collect());
        }
    }

    /// Says that a field may be written though it is final, as `Unsafe`, reflection and JNI can.
    pub fn expect_writes(&mut self, field: FieldId) {
        let access = self.field(field).access();
        if access.is_static() && access.is_final() {
            self.expect_write_at(field.class, self.field_slot(field).0);
        }
    }

    pub(crate) fn expect_write_at(&mut self, class: ClassId, offset: u32) {
        let mirror = self.mirror(class);
        if self.caveats.written_finals.insert((class, offset))
            && let Some(watchers) =
                self.compiler.as_mut().and_then(|compiler| compiler.constant_watchers.remove(&(mirror, offset)))
        {
            self.invalidate(watchers.iter().filter_map(Weak::upgrade).collect());
        }
    }

    pub(crate) fn invalidate_all_code(&mut self) {
        self.invalidate_where(|_, _| true);
    }

    /// Drops the code that is of, calls or has inlined a method of this class.
    pub(crate) fn invalidate_methods_of(&mut self, id: ClassId) {
        self.invalidate_where(|_, bindings| {
            bindings.entities().any(|entity| matches!(entity, Entity::Method(_, class) if class == id))
        });
    }

    fn invalidate_where(&mut self, is_doomed: impl Fn(&Thread, &Bindings) -> bool) {
        let Some(compiler) = self.compiler.as_deref() else { return };
        let valid = compiler.units.values().filter(|compiled| compiled.standing.get() != Standing::Invalid);
        let units = valid.filter(|compiled| is_doomed(self, &compiled.bindings)).cloned().collect();
        let jobs = compiler.pending.iter().filter(|(_, pending)| is_doomed(self, &pending.bindings));
        for job in Vec::from_iter(jobs.map(|(&job, _)| job)) {
            let pending = self.compiler_mut().pending.remove(&job).expect("it was just found");
            pending
                .bindings
                .code(Symbol(0))
                .inspect(|code| code.tier.change_entry(pending.loop_at, |entry| entry.is_pending = false));
        }
        self.invalidate(units);
    }

    /// Nothing enters these any more, and their frames leave for the interpreter when they are returned to.
    fn invalidate(&mut self, units: Vec<Rc<Compiled>>) {
        if !units.is_empty() {
            self.stop_others();
            units.iter().for_each(|compiled| self.retire(compiled, Standing::Invalid));
            self.all_compiled_frames()
                .filter(|frame| frame.code.standing.get() == Standing::Invalid)
                .for_each(CompiledFrame::divert);
        }
    }

    pub(super) fn retire(&mut self, compiled: &Compiled, standing: Standing) {
        let before = compiled.standing.get();
        compiled.standing.set(if before == Standing::Invalid { before } else { standing });
        let Some(code) = compiled.bindings.code(Symbol(0)).filter(|_| before == Standing::Current) else { return };
        self.log(if standing == Standing::Invalid { "invalidated" } else { "replaced" }, code, compiled.loop_at);
        self.compiler_mut().retired += 1;
        code.tier.change_entry(compiled.loop_at, |entry| entry.current = None);
        if compiled.loop_at.is_none() {
            code.entry.store(code.uncompiled_entry(), Release);
            code.tier.ask_again_after(if self.outlook.is_eager { 0 } else { limits::CALLS_PER_LOOK });
        }
    }

    fn all_compiled_frames(&self) -> impl Iterator<Item = CompiledFrame<'_>> {
        let tops = self.threads.iter().map(|(_, thread)| thread.roots.get().top_frame).chain([self.roots.top_frame]);
        tops.flat_map(|top| self.compiled_frames(top))
    }

    /// For the end of a collection's marking. `marks` are those of a whole one, before it unloads any class.
    pub(crate) fn sweep_code(&mut self, marks: Option<&Marks>) {
        let Some(compiler) = self.compiler.as_deref_mut() else { return };
        compiler.young_objects.clear();
        if let Some(marks) = marks {
            compiler.constant_watchers.retain(|&(mirror, _), _| marks.contains(mirror));
            self.invalidate_where(|t, bindings| {
                bindings.entities().any(|entity| match entity {
                    Entity::Object(object) => !marks.contains(object),
                    Entity::Class(class) | Entity::Method(_, class) | Entity::Selector(_, class) => {
                        !marks.contains(t.mirror(class))
                    }
                })
            });
        }
        if self.compiler().retired > 0 && marks.is_some() {
            self.free_retired_code();
        }
    }

    fn free_retired_code(&mut self) {
        let running: FxHashSet<usize> = self.all_compiled_frames().map(|frame| frame.code.addresses.start).collect();
        let is_done = |address: &usize, compiled: &mut Rc<Compiled>| {
            compiled.standing.get() != Standing::Current && !running.contains(address)
        };
        for (_, compiled) in Vec::from_iter(self.compiler_mut().units.extract_if(.., is_done)) {
            self.stop_others().unit_map.remove(&compiled);
            let compiler = self.compiler_mut();
            compiler.space.free(compiled.addresses.clone());
            compiler.retired -= 1;
        }
    }

    pub(crate) fn forget_unloaded_in_compiler(&mut self) {
        let (mut caveats, mut compiler) = (mem::take(&mut self.caveats), self.compiler.take());
        let is_alive = |class| self.classes.get(class).is_some();
        caveats.written_finals.retain(|&(class, _)| is_alive(class));
        if let Some(compiler) = &mut compiler {
            compiler.hierarchy.iter_mut().for_each(|hierarchy| hierarchy.retain(is_alive));
            compiler.override_watchers.retain(|&class, _| is_alive(class));
        }
        (self.caveats, self.compiler) = (caveats, compiler);
    }
}
