//! Which handlers an instruction can lead to.
//!
//! As a rule, that is any around it. But the handler around a probe holds the code for another version of a library or
//! of the platform, and that code does not run where the probe succeeds.

use clinit_ir::{Constant, Handler, Insn, Label};
use clinit_loaders::CLASS_NOT_FOUND;
use clinit_model::MethodRef;
use rustc_hash::FxHashSet;

use super::{Ending, Evaluator};
use crate::code::{Caught, Handlers};
use crate::link::lookup::{Finder, NO_SUCH_FIELD, NO_SUCH_METHOD};

impl Evaluator<'_, '_> {
    pub(super) fn caught_at(&mut self, pc: u32) -> Caught {
        self.handlers.get_or_insert_with(|| Handlers::of_body(self.def, self.body)).at(pc)
    }

    /// Where the handlers start that are around a look-up of a class or a member.
    pub(super) fn handlers_of_probes(&self) -> FxHashSet<usize> {
        let is_probe = |callee: MethodRef| callee.name == "forName" || Finder::of(callee).is_some();
        let covered = 0..if self.body.handlers.is_empty() { 0 } else { self.body.insns.len() };
        let probes = covered.filter(|&at| self.callee(self.body.insns[at]).is_some_and(is_probe));
        probes.flat_map(|at| self.body.handlers_at(Label(at as u32))).map(|handler| handler.target.index()).collect()
    }

    /// `ending` is that of the instruction, if it is a call.
    pub(super) fn can_enter(&self, handler: &Handler, is_of_probe: bool, insn: Insn, ending: Option<Ending>) -> bool {
        match ending {
            Some(Ending::Throws) => true,
            Some(Ending::Returns(_)) => false,
            _ if self.expects_no_surprise => false,
            _ if !is_of_probe => true,
            _ if self.catches_only_failed_probes(handler) => match self.callee(insn) {
                Some(callee) => !callee.class.starts_with("java/lang/reflect/"),
                None => matches!(insn, Insn::Throw { .. }),
            },
            _ => !self.is_harmless(insn),
        }
    }

    fn catches_only_failed_probes(&self, handler: &Handler) -> bool {
        let class = handler.class.and_then(|class| self.def.class_ref(class));
        class.is_some_and(|class| [CLASS_NOT_FOUND, NO_SUCH_FIELD, NO_SUCH_METHOD].contains(&class))
    }

    /// Whether the instruction only prepares a probe's arguments or keeps its result, with classes that are there.
    pub(super) fn is_harmless(&self, insn: Insn) -> bool {
        let is_there = |class: &str| {
            class.starts_with("java/lang/")
                || class.starts_with('[')
                || self.probe.graph.first_copy_for(self.copy, class).is_some()
        };
        match insn {
            Insn::LoadConstant { constant: Constant::Class(class), .. } | Insn::InstanceOf { class, .. } => {
                self.def.class_ref(class).is_some_and(is_there)
            }
            Insn::GetStatic { field, .. } | Insn::PutStatic { field, .. } | Insn::PutField { field, .. } => {
                self.def.field_ref(field).is_some_and(|field| is_there(field.class))
            }
            Insn::LoadConstant { constant: Constant::String(_), .. }
            | Insn::NewArray { .. }
            | Insn::NewFilledArray { .. }
            | Insn::ArrayStore { .. } => true,
            _ => !insn.can_throw(),
        }
    }

    fn callee(&self, insn: Insn) -> Option<MethodRef<'_>> {
        let Insn::Invoke { method, .. } = insn else { return None };
        self.def.method_ref(method)
    }
}
