//! Giving a class that is loaded new code, as JVMTI's `RedefineClasses` does.
//!
//! Later calls run the new code, and frames that are running keep the old. Nothing else about the class may change.

use std::sync::Arc;

use clinit_ir::Insn;
use clinit_linker::{self as linker, Definition};
use clinit_model::ClassDef;
use rustc_hash::FxHashSet;

use crate::machine::Code;
use crate::machine::op::Op;
use crate::{Class, ClassId, Result, Thread, Vm};

impl Thread {
    /// Whether [`redefine`](Self::redefine) can take the class at all.
    pub fn is_modifiable(&self, id: ClassId) -> bool {
        let class = self.class(id);
        !class.linked().is_hidden() && class.def().is_some_and(ClassDef::can_be_revised)
    }

    /// Throws unless `def` can be the next version of a modifiable class. The messages are `libinstrument`'s.
    pub fn check_redefinition(&mut self, id: ClassId, def: &ClassDef, verifies: bool) -> Result<()> {
        let class = self.class(id).linked().clone();
        let old = class.def().expect("a modifiable class is defined");
        if def.name() != old.name() {
            return Err(self.throw("java/lang/NoClassDefFoundError", "class names don't match"));
        }
        if let Some(change) = forbidden_change(old, def, self.jdk_release()) {
            let message = format!("class redefinition failed: attempted to {change}");
            return Err(self.throw("java/lang/UnsupportedOperationException", message));
        }
        self.link(id)?;
        if !verifies {
            return Ok(());
        }
        let definition = Definition::new(id, class.loader, class.location.clone(), def.clone());
        let next = linker::Class::assemble(definition, class.superclass().cloned(), class.interfaces().to_vec());
        let next = Arc::new(next);
        self.linking(|t| clinit_verify::verify(t, &next))
    }

    /// Each version must have passed [`check_redefinition`](Self::check_redefinition).
    pub fn redefine(&mut self, versions: Vec<(ClassId, ClassDef)>) {
        self.stop_others();
        let mut method_names = FxHashSet::default();
        for (id, def) in versions {
            let class = self.class(id).clone();
            let old = class.def().expect("a modifiable class is defined");
            old.revise(def);
            for (declared, method) in old.methods().zip(&class.running().methods) {
                method_names.insert(declared.name().to_owned());
                method.get().filter(|_| !declared.access().is_native()).inspect(|method| method.supersede());
            }
            self.invalidate_methods_of(id);
        }
        if !method_names.is_empty() {
            self.classes.iter().for_each(|caller| unlink_calls(self, caller, &method_names));
        }
    }
}

fn forbidden_change(old: &ClassDef, new: &ClassDef, release: u16) -> Option<&'static str> {
    let fields = |def| ClassDef::fields(def).map(|field| (field.name(), field.descriptor(), field.access()));
    let in_old = |method: clinit_model::Method| old.find_method(method.name(), method.descriptor());
    let changes = [
        (
            old.super_name() != new.super_name() || !old.interface_names().eq(new.interface_names()),
            "change superclass or interfaces",
        ),
        (old.access() != new.access(), "change the class modifiers"),
        (
            !have_same_relations(old, new),
            if release <= 11 {
                "change the class NestHost or NestMembers attribute"
            } else {
                "change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute"
            },
        ),
        (!fields(old).eq(fields(new)), "change the schema (add/remove fields)"),
        (new.methods().any(|method| in_old(method).is_none()), "add a method"),
        (new.methods().len() < old.methods().len(), "delete a method"),
        (
            new.methods().any(|method| in_old(method).is_some_and(|old| old.access() != method.access())),
            "change method modifiers",
        ),
    ];
    changes.into_iter().find_map(|(is_made, change)| is_made.then_some(change))
}

/// The order of a list of classes does not count.
fn have_same_relations(old: &ClassDef, new: &ClassDef) -> bool {
    fn sorted(mut names: Vec<&str>) -> Vec<&str> {
        names.sort_unstable();
        names
    }
    old.nest_host() == new.nest_host()
        && sorted(old.nest_members()) == sorted(new.nest_members())
        && old.permitted_subclasses().map(sorted) == new.permitted_subclasses().map(sorted)
        && old.record_components() == new.record_components()
}

/// Makes `caller` look again for the target of each call that may have reached a method with one of these names.
fn unlink_calls(vm: &Vm, caller: &Class, method_names: &FxHashSet<String>) {
    let Some((running, def)) = caller.running_if_used().zip(caller.def()) else { return };
    let is_redefined = |name: &str| method_names.contains(name);
    for selector in running.selectors.borrow().values().filter(|selector| is_redefined(selector.call.method.name())) {
        selector.retain(vm, |_| false);
    }
    let may_reach = |insn: &Insn| match *insn {
        // A call of a method handle has the name of its type's method, and not of its target.
        Insn::Invoke { method, .. } => def
            .method_ref(method)
            .is_some_and(|call| is_redefined(call.name) || call.class.starts_with("java/lang/invoke/")),
        Insn::InvokeDynamic { .. } | Insn::InvokePolymorphic { .. } => true,
        _ => false,
    };
    let codes = running.methods.iter().filter_map(|method| method.get()).flat_map(|method| method.codes());
    for (insn, op) in codes.filter_map(|code| Some(Code::bytecode(code)?.body.insns.iter().zip(&code.ops))).flatten() {
        if may_reach(insn) {
            vm.set_op(op, Op::Unlinked);
        }
    }
}
