//! What an instruction's symbol resolves to. The answer is the same whichever op the interpreter has chosen for it.

use std::hash::BuildHasher;
use std::ptr::NonNull;

use clinit_compiler::{Answer, Literal};
use clinit_ir::{self as ir, ArrayType, Insn, InvokeKind, Reg};
use clinit_linker::{self as linker, Call, ClassUse, FieldAccess as Access, Host, ResolvedMethod};
use clinit_model::{ClassIndex, Constant, FieldIndex, FieldType, MethodIndex};
use rustc_hash::FxBuildHasher;

use super::Oracle;
use super::quiet::Quiet;
use crate::interpreter::invoke_of;
use crate::machine::op::Op;
use crate::machine::{Code, Entity};
use crate::{ClassId, FieldId, Kind, Made, MethodId, Obj, Shared};

impl Oracle<'_> {
    fn quiet(&mut self) -> Quiet<'_> {
        Quiet { t: self.t, may_load: self.is_ahead_of_time }
    }

    pub(super) fn site(&mut self, code: &Code, position: usize) -> Option<Answer> {
        let (body, from) = (&code.bytecode()?.body, code.method.class);
        let class = match *body.insns.get(position)? {
            Insn::LoadConstant { dst, constant } => {
                return self.constant(code, position, dst, constant).map(Answer::Constant);
            }
            Insn::GetField { field, .. } => return self.field(code.method, field, Access::Get),
            Insn::PutField { field, .. } => return self.field(code.method, field, Access::Put),
            Insn::GetStatic { field, .. } => return self.field(code.method, field, Access::GetStatic),
            Insn::PutStatic { field, .. } => return self.field(code.method, field, Access::PutStatic),
            Insn::Invoke { kind, method, args, .. } => return self.call(code, position, kind, method, body.args(args)),

            Insn::New { class, .. } => self.class(from, class, ClassUse::New)?,
            Insn::NewArray { ty: ArrayType::OfPrimitive(primitive), .. } => {
                self.t.well_known.array_of(primitive.into())
            }
            Insn::NewArray { ty: ArrayType::Named(class), .. } | Insn::NewFilledArray { class, .. } => {
                self.class(from, class, ClassUse::Other)?
            }
            Insn::NewArray { ty: ArrayType::OfClass(class), .. } => {
                let component = self.class(from, class, ClassUse::Other).map(|class| Host::class(self.t, class))?;
                self.quiet().array_of(&component).ok()?.id
            }
            insn @ (Insn::CheckCast { class, .. } | Insn::InstanceOf { class, .. }) => {
                let usage = if matches!(insn, Insn::CheckCast { .. }) { ClassUse::Other } else { ClassUse::Constant };
                match self.class(from, class, usage) {
                    None if !Shared::class(self.t, from).linked().is_dex() && !self.is_ahead_of_time => {
                        return Some(Answer::OnlyNull);
                    }
                    class => class?,
                }
            }
            Insn::Assume { class, .. } => match self.assumed_class(from, class) {
                Some(class) => class,
                None => return Some(Answer::OnlyNull),
            },
            _ => return None,
        };
        Some(Answer::Is(self.class_symbol(class)))
    }

    fn class(&mut self, from: ClassId, index: ClassIndex, usage: ClassUse) -> Option<ClassId> {
        let linked = Host::class(self.t, from);
        let (def, name) = linked.def().and_then(|def| Some((def, def.class_ref(index)?)))?;
        if name.len() == 1 && !matches!(def.type_ref(index), Some(FieldType::Reference(_))) {
            return Some(self.t.well_known.primitive(Kind::of(name)));
        }
        linker::resolve_class(&mut self.quiet(), &linked, name, usage).ok().map(|class| class.id)
    }

    /// Any object will do for an interface.
    fn assumed_class(&mut self, from: ClassId, index: ClassIndex) -> Option<ClassId> {
        let from = Host::class(self.t, from);
        let class = linker::load(&mut self.quiet(), from.loader, from.def()?.class_ref(index)?).ok()?;
        Some(if class.is_interface() { self.t.well_known.object } else { class.id })
    }

    fn constant(&mut self, code: &Code, position: usize, dst: Reg, constant: ir::Constant) -> Option<Literal> {
        let (from, op) = (code.method.class, &code.ops[position]);
        let object = match (constant, op.get()) {
            (_, Op::ConstWide { value, .. }) => return Some(Literal::Wide(value as i64)),
            (ir::Constant::Dynamic(_, ir::Kind::Narrow), Op::Const { value, .. })
            | (_, Op::Const { value: value @ 0, .. }) => {
                return Some(Literal::Narrow(value as i32));
            }
            (_, Op::Const { value, .. }) => Obj::from_bits(value)?,
            (ir::Constant::OwnClass, _) => self.t.mirror(from),
            (ir::Constant::Class(index), _) => {
                self.class(from, index, ClassUse::Constant).map(|class| self.t.mirror(class))?
            }
            // Near the heap's limit, making the string could wait for finalizers, or throw.
            (ir::Constant::String(index), _) if self.t.heap.used() < self.t.heap.limit() / 2 => {
                let string = self.t.resolve_constant(from, Constant::String(index)).ok()?.object()?;
                Shared::class(self.t, from).retain(string);
                self.t.set_op(op, Op::Const { dst, value: string.bits() });
                string
            }
            _ => return None,
        };
        Some(Literal::Object(self.object_symbol(object)))
    }

    fn field(&mut self, from: MethodId, index: FieldIndex, access: Access) -> Option<Answer> {
        let known = Shared::class(self.t, from.class).running().resolved_fields.borrow().get(&(index, access)).copied();
        let field = known.or_else(|| {
            let (method, mut quiet) = (self.t.linked_method(from), self.quiet());
            let reference = method.class.def()?.field_ref(index)?;
            let field = linker::resolve_field(&mut quiet, &method, reference, access).ok()?;
            quiet.needs_no_constraint(&method.class, &field.class, reference.descriptor).then_some(())?;
            self.t.note_resolved_field(from, index, access, field.id());
            Some(field.id())
        })?;
        Some(if self.t.has_rival(field.class) && !self.t.field(field).access().is_static() {
            Answer::Interpret
        } else {
            self.describe_field(field)
        })
    }

    fn describe_field(&mut self, field: FieldId) -> Answer {
        let ((offset, kind), declared) = (self.t.field_slot(field), self.t.field(field));
        let (name, access) = (FxBuildHasher.hash_one(declared.name()) as u16, declared.access());
        let static_in = access.is_static().then(|| self.class_symbol(field.class));
        Answer::Field { offset, kind, is_volatile: access.is_volatile(), name, static_in }
    }

    pub(super) fn captured(&mut self, class: ClassId, index: u32) -> Option<Answer> {
        let count = Shared::class(self.t, class).def()?.fields().len();
        ((index as usize) < count).then(|| self.describe_field(FieldId { class, index }))
    }

    fn resolved_method(&mut self, from: ClassId, index: MethodIndex, kind: InvokeKind) -> Option<ResolvedMethod> {
        let class = Shared::class(self.t, from).clone();
        let pool = &class.running().resolved_methods;
        if let Some(resolved) = pool.borrow().get(&(index, kind)) {
            return Some(resolved.clone());
        }
        let (reference, mut quiet) = (class.def()?.method_ref(index)?, self.quiet());
        let resolved = linker::resolve_method(&mut quiet, class.linked(), reference, invoke_of(kind)).ok()?;
        let is_settled =
            quiet.needs_no_constraint(class.linked(), &resolved.method.class, resolved.method.descriptor());
        is_settled.then(|| pool.borrow_mut().entry((index, kind)).or_insert(resolved).clone())
    }

    fn call(
        &mut self,
        code: &Code,
        position: usize,
        kind: InvokeKind,
        index: MethodIndex,
        args: &[Reg],
    ) -> Option<Answer> {
        let Some(resolved) = self.resolved_method(code.method.class, index, kind) else {
            // The platform has added the method.
            return matches!(code.ops[position].get(), Op::CallAdded { .. }).then_some(Answer::Interpret);
        };
        let (method, body) = (resolved.method.id(), &code.bytecode()?.body);
        Some(match resolved.call {
            Call::Polymorphic => Answer::Polymorphic,
            Call::Fixed
                if kind == InvokeKind::Special
                    && self.t.has_unproven_receiver(code.method, body, &resolved, args[0]) =>
            {
                Answer::Interpret
            }
            Call::Fixed => self.fixed_call(method, kind == InvokeKind::Static, None)?,
            Call::Select => {
                let (named, selector) = (resolved.named.id, self.t.selector(resolved));
                let Some(shape) = selector.shape() else { return Some(Answer::Interpret) };
                Answer::Dispatch { selector: self.symbol(Entity::Selector(NonNull::from(&*selector), named)), shape }
            }
        })
    }

    fn fixed_call(&mut self, method: MethodId, is_static: bool, appendix: Option<Obj>) -> Option<Answer> {
        let target = self.code_symbol(method)?;
        let initializes = is_static.then(|| self.class_symbol(method.class));
        Some(Answer::Call { target, initializes, appendix: appendix.map(|appendix| self.object_symbol(appendix)) })
    }

    /// Linking one runs Java code, so there is an answer only once the interpreter has.
    pub(super) fn call_site(&mut self, code: &Code, position: usize) -> Option<Answer> {
        // SAFETY: the method's class keeps alive what its ops point to.
        unsafe {
            match code.ops.get(position)?.get() {
                Op::CallStatic { target, .. } => self.fixed_call(target.as_ref().method, true, None),
                Op::CallStaticMany { target, appendix, .. } => self.fixed_call(target.as_ref().method, true, appendix),
                Op::CallComputed { computed } => Some(Answer::Computed(computed.as_ref().chosen_by)),
                Op::CallSite { native } => Some(match native.as_ref().made {
                    Some(Made::Always(object)) => Answer::Constant(Literal::Object(self.object_symbol(object))),
                    Some(Made::Instance(class)) => Answer::Lambda(self.class_symbol(class)),
                    None => Answer::Service,
                }),
                _ => None,
            }
        }
    }

    pub(super) fn chosen(&mut self, code: &Code, position: usize, by: Obj) -> Option<Answer> {
        let Op::CallComputed { computed } = code.ops.get(position)?.get() else { return None };
        // SAFETY: as above. The object serves as the first argument and as the last, and the choice reads no other.
        let method = (unsafe { computed.as_ref() }.choose_quickly)(self.t.mutator(), &[by.bits()])?;
        self.code_symbol(method).map(Answer::Is)
    }
}
