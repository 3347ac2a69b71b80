//! A mode for fuzzing, which checks before each op what the interpreter otherwise takes on the verifiers' word.
//!
//! It covers all code but the boot loader's. That code is trusted, so what is passed to it is checked instead. The mode
//! exists only in builds with debug assertions, where it has a copy of the dispatch loop to itself.

use clinit_heap::ARRAY_BASE;
use clinit_ir::{Body, Element, Insn, InvokeKind, Label, Reg};
use clinit_linker::{Call, FieldAccess as Access};
use clinit_model::descriptor::{FieldType, MethodDescriptor};
use clinit_model::{FieldIndex, MethodIndex};

use crate::machine::op::{FieldAccess, Op};
use crate::machine::{Audit, Frame};
use crate::{AuditStop, ClassId, Kind, LoaderId, Obj, Result, Thread, Thrown};

/// Whether this build has the mode.
pub(super) const IS_BUILT: bool = cfg!(debug_assertions);

type Check<T = ()> = std::result::Result<T, String>;

impl Thread {
    /// Runs `work`, and lets it execute at most `ops` ops outside the boot loader's classes.
    ///
    /// # Panics
    /// In a build without debug assertions.
    pub fn audited<T>(&mut self, ops: u32, work: impl FnOnce(&mut Thread) -> T) -> std::result::Result<T, AuditStop> {
        if !IS_BUILT {
            panic!("an audit needs a build with debug assertions");
        }
        self.audit = Some(Box::new(Audit { ops_left: ops, stopped: None }));
        let outcome = work(self);
        self.audit.take().and_then(|audit| audit.stopped).map_or(Ok(outcome), Err)
    }

    /// Checks the op that `frame` is at. To stop the code it unwinds as a halt does, which no handler can catch.
    pub(super) fn audit_op(&mut self, frame: Frame) -> Result<()> {
        if frame.is_exit() || self.class(frame.method().class).loader() == LoaderId::BOOT {
            return Ok(());
        }
        let Some(bytecode) = frame.code().bytecode() else { return Ok(()) };
        // A check may load a class, and so collect garbage.
        self.roots.top_frame = Some(frame);
        let verdict = Auditor { t: self, frame, body: &bytecode.body }.check().map_err(|fault| {
            let (method, insn) = (self.method(frame.method()), bytecode.body.insns[frame.position()]);
            AuditStop::Violation(format!("{method:?}, pc {}, {insn:?}: {fault}", bytecode.body.pcs[frame.position()]))
        });
        let audit = self.audit.as_mut().expect("only an audit gets here");
        audit.ops_left = audit.ops_left.saturating_sub(1);
        let stop = verdict.err().or((audit.ops_left == 0).then_some(AuditStop::OutOfOps));
        audit.stopped = audit.stopped.take().or(stop);
        if audit.stopped.is_some() { Err(Thrown::Halt) } else { Ok(()) }
    }
}

/// Checks one op.
struct Auditor<'a> {
    t: &'a mut Thread,
    frame: Frame,
    body: &'a Body,
}

impl Auditor<'_> {
    fn check(&mut self) -> Check {
        self.check_roots()?;
        let (insn, op) = (self.body.insns[self.frame.position()], self.frame.op().get());
        self.check_operands(insn)?;
        self.check_field_op(op)?;
        // An op that is not linked touches nothing, and one that is slow checks for itself.
        if matches!(op, Op::Unlinked | Op::Slow { class: None }) { Ok(()) } else { self.check_symbol(insn, op) }
    }

    /// All that the collector would follow must be objects.
    fn check_roots(&self) -> Check {
        let mut roots = Vec::new();
        self.frame.for_each_reference(self.t, |object| roots.push(object));
        roots.into_iter().try_for_each(|object| self.require_object(object))
    }

    /// The checks that need no symbol to be resolved.
    fn check_operands(&mut self, insn: Insn) -> Check {
        match insn {
            Insn::ArrayLength { array, .. } => self.require_array(array, |_| true),
            Insn::ArrayLoad { element, array, .. } => self.require_array(array, |kind| holds(kind, element)),
            Insn::ArrayStore { element, src, array, .. } => {
                if element == Element::Reference {
                    self.reference(src)?;
                }
                self.require_array(array, |kind| holds(kind, element))
            }
            Insn::FillArray { array, data } => {
                let size = self.body.array_data[data.0 as usize].element_size.into();
                self.require_array(array, |kind| kind != Kind::Reference && kind.size() == size)
            }
            // Android's `throw` checks the class itself.
            Insn::Throw { exception } if self.t.platform.is_android() => self.reference(exception).map(drop),
            Insn::Throw { exception } => self.require_type(exception, "java/lang/Throwable", LoaderId::BOOT),
            Insn::GetField { object, .. } | Insn::PutField { object, .. } => self.reference(object).map(drop),
            Insn::MonitorEnter { object } | Insn::MonitorExit { object } => self.reference(object).map(drop),
            Insn::CheckCast { src, .. } | Insn::InstanceOf { src, .. } | Insn::Assume { src, .. } => {
                self.reference(src).map(drop)
            }
            Insn::Invoke { kind, args, .. } if kind != InvokeKind::Static => {
                self.reference(*self.body.args(args).first().ok_or("there is no receiver")?).map(drop)
            }
            Insn::Return { .. } | Insn::ReturnWide { .. } | Insn::ReturnVoid | Insn::ReturnLiteral { .. } => {
                self.check_return(insn)
            }
            _ => Ok(()),
        }
    }

    fn check_return(&mut self, insn: Insn) -> Check {
        let method = self.t.linked_method(self.frame.method());
        let result = MethodDescriptor::parse(method.descriptor()).and_then(MethodDescriptor::result);
        match (insn, result.map_or(0, FieldType::slots), result.and_then(FieldType::class_name)) {
            (Insn::Return { src }, _, Some(class)) => self.require_type(src, class, method.class.loader),
            (Insn::ReturnLiteral { value: 0 }, _, Some(_)) => Ok(()),
            (Insn::Return { .. } | Insn::ReturnLiteral { .. }, 1, None) => Ok(()),
            (Insn::ReturnWide { .. }, 2, _) | (Insn::ReturnVoid, 0, _) => Ok(()),
            _ => Err("the method returns another kind of value".into()),
        }
    }

    /// The object's class must have a field of the op's size at the op's offset. This covers calls that were inlined.
    fn check_field_op(&self, op: Op) -> Check {
        let (FieldAccess { value, object, offset }, size) = match op {
            Op::GetByte(access) | Op::PutBoolean(access) | Op::Put8(access) => (access, 1),
            Op::GetChar(access) | Op::GetShort(access) | Op::Put16(access) => (access, 2),
            Op::Get32(access) | Op::Put32(access) | Op::PutReference(access) => (access, 4),
            Op::GetVolatile(kind, access) | Op::PutVolatile(kind, access) => (access, kind.size()),
            Op::Get64(access) | Op::Put64(access) => (access, 8),
            _ => return Ok(()),
        };
        let Some(object) = self.reference(object)? else { return Ok(()) };
        let class = self.t.class_of(object);
        let mut slots = self.t.superclasses(class.id()).flat_map(|owner| &owner.layout.slots);
        match slots.find(|slot| !slot.is_static && slot.offset == offset && slot.kind.size() == size) {
            Some(slot) if slot.kind == Kind::Reference && matches!(op, Op::Put32(_)) => {
                Err("a reference is stored with no barrier".into())
            }
            Some(_) if matches!(op, Op::PutReference(_) | Op::PutVolatile(Kind::Reference, _)) => {
                self.reference(value).map(drop)
            }
            Some(_) => Ok(()),
            None => Err(format!("a {} has no field of {size} bytes at offset {offset}", class.source_name())),
        }
    }

    /// The checks against the class or the member that a linked instruction names.
    fn check_symbol(&mut self, insn: Insn, op: Op) -> Check {
        match (insn, op) {
            (Insn::GetField { object, field, .. }, _) => self.check_field(field, Access::Get, Some(object), None),
            (Insn::PutField { src, object, field, .. }, _) => {
                self.check_field(field, Access::Put, Some(object), Some(src))
            }
            (Insn::PutStatic { src, field, .. }, _) => self.check_field(field, Access::PutStatic, None, Some(src)),
            (Insn::Invoke { kind, method, args, .. }, _) => self.check_call(kind, method, self.body.args(args)),
            (Insn::NewFilledArray { elements, .. }, Op::Slow { class: Some(class) })
                if self.t.class(class).element_kind() == Some(Kind::Reference) =>
            {
                self.body.args(elements).iter().try_for_each(|&element| self.reference(element).map(drop))
            }
            _ => Ok(()),
        }
    }

    fn check_field(&mut self, index: FieldIndex, access: Access, object: Option<Reg>, stored: Option<Reg>) -> Check {
        let Ok(field) = self.t.resolve_field(self.frame.method(), index, access) else { return Ok(()) };
        if let Some(object) = object {
            self.require_instance(object, field.class)?;
        }
        let descriptor = self.t.field(field).descriptor().to_owned();
        match stored.zip(FieldType::parse(&descriptor).and_then(FieldType::class_name)) {
            Some((value, class)) => self.require_type(value, class, self.t.class(field.class).loader()),
            None => Ok(()),
        }
    }

    fn check_call(&mut self, kind: InvokeKind, index: MethodIndex, mut args: &[Reg]) -> Check {
        let Ok(resolved) = self.t.resolve_method(self.frame.method().class, index, kind) else { return Ok(()) };
        // A method handle checks its arguments against its own type.
        if matches!(resolved.call, Call::Polymorphic) {
            return Ok(());
        }
        let method = resolved.method;
        if kind != InvokeKind::Static {
            // Any object passes for an interface. The call finds out whether it is one.
            if kind != InvokeKind::Interface {
                self.require_instance(args[0], method.class.id)?;
            }
            args = &args[1..];
        }
        let descriptor = MethodDescriptor::parse(method.descriptor()).ok_or("the descriptor is malformed")?;
        if args.len() != descriptor.parameter_slots() {
            return Err(format!("{} argument slots are passed to {}", args.len(), method.descriptor()));
        }
        for parameter in descriptor.parameters() {
            if let Some(class) = parameter.class_name() {
                self.require_type(args[0], class, method.class.loader)?;
            }
            args = &args[parameter.slots()..];
        }
        Ok(())
    }

    fn require_array(&self, register: Reg, is_right: impl Fn(Kind) -> bool) -> Check {
        match self.reference(register)?.map(|array| self.t.class_of(array)) {
            Some(class) if !class.element_kind().is_some_and(is_right) => {
                Err(format!("a {} is used as another kind of array", class.source_name()))
            }
            _ => Ok(()),
        }
    }

    /// A class that cannot be loaded has no member to misuse, so anything passes for it.
    fn require_type(&mut self, register: Reg, class: &str, loader: LoaderId) -> Check {
        if self.reference(register)?.is_none() {
            return Ok(());
        }
        self.t.load_class(loader, class).map_or(Ok(()), |class| self.require_instance(register, class))
    }

    /// The verifiers let any object pass for an interface, and so any array of objects for an array of one.
    fn require_instance(&self, register: Reg, class: ClassId) -> Check {
        let Some(object) = self.reference(register)? else { return Ok(()) };
        let wanted = self.t.class(class);
        if self.t.is_instance(object, class) || wanted.linked().element().is_interface() {
            return Ok(());
        }
        Err(format!("a {} is used as a {}", self.t.class_of(object).source_name(), wanted.source_name()))
    }

    /// What a register that is used as a reference holds. If the collector did not know of it, it could be stale.
    fn reference(&self, register: Reg) -> Check<Option<Obj>> {
        let Some(object) = self.frame.get::<Option<Obj>>(register) else { return Ok(None) };
        let maps = self.frame.code().bytecode().and_then(|bytecode| bytecode.maps.get());
        let mut roots = maps.expect("the roots have been checked").before(Label(self.frame.position() as u32));
        if !roots.any(|root| root == register) {
            return Err(format!("{register:?} is used as a reference, but is no root"));
        }
        Ok(Some(object))
    }

    fn require_object(&self, object: Obj) -> Check {
        let is_in_heap = (ARRAY_BASE as usize..self.t.heap.extent()).contains(&object.offset());
        if is_in_heap && self.t.classes.get(self.t.heap.class_of(object)).is_some() {
            return Ok(());
        }
        Err(format!("{:#x} is taken for an object", object.bits()))
    }
}

/// Whether an array of `kind` may be accessed as `element`.
fn holds(kind: Kind, element: Element) -> bool {
    match element {
        Element::Byte => matches!(kind, Kind::Byte | Kind::Boolean),
        Element::Char => kind == Kind::Char,
        Element::Short => kind == Kind::Short,
        Element::Narrow => matches!(kind, Kind::Int | Kind::Float),
        Element::Wide => matches!(kind, Kind::Long | Kind::Double),
        Element::Reference => kind == Kind::Reference,
    }
}
