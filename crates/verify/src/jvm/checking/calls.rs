//! The type rules of the instructions that call methods.

use clinit_classfile::{Constant, CpIndex, InvokeKind};

use super::Checker;
use super::report::{Origin, Reason};
use crate::jvm::Step;
use crate::jvm::context::{CONSTRUCTOR, Reference, Signature};
use crate::jvm::types::Type;

/// The version from which `invokestatic` and `invokespecial` may name an interface's method.
const DEFAULT_METHODS: u16 = 52;

impl Checker<'_, '_> {
    pub(super) fn invoke(&mut self, kind: InvokeKind, index: CpIndex) -> Step {
        let allows_interface = match kind {
            InvokeKind::Interface => true,
            InvokeKind::Virtual => false,
            InvokeKind::Static | InvokeKind::Special => self.cx.file.version().major >= DEFAULT_METHODS,
        };
        let method = match self.cx.pool.get(index) {
            Some(Constant::MethodRef { class, name_and_type }) if kind != InvokeKind::Interface => {
                self.cx.reference(Some(class), name_and_type)
            }
            Some(Constant::InterfaceMethodRef { class, name_and_type }) if allows_interface => {
                self.cx.reference(Some(class), name_and_type)
            }
            _ => return Err(self.bad_constant(index)),
        };
        let signature = self.cx.signature(method.descriptor)?;
        if kind == InvokeKind::Interface {
            let count = self.cx.parameter_slots(signature) + 1;
            self.require(usize::from(self.operand(3)) == count, "Inconsistent args count operand in invokeinterface")?;
            self.require(self.operand(4) == 0, "Fourth operand byte of invokeinterface must be zero")?;
        }
        let is_constructor = kind == InvokeKind::Special && self.cx.bytes(method.name) == CONSTRUCTOR;
        if !is_constructor {
            self.require_ordinary_name(method)?;
            if kind == InvokeKind::Special {
                self.check_special_owner(method.owner, index)?;
            }
        }
        self.pop_arguments(signature)?;
        match kind {
            InvokeKind::Static => {}
            InvokeKind::Special if is_constructor => self.construct(method, index)?,
            InvokeKind::Special => self.pop_slot(self.cx.this).map(drop)?,
            InvokeKind::Interface => self.pop_slot(method.owner).map(drop)?,
            InvokeKind::Virtual => {
                let receiver = self.pop_slot(method.owner)?;
                self.check_protected(method, receiver)?;
            }
        }
        self.push_result(signature)
    }

    pub(super) fn invoke_dynamic(&mut self, index: CpIndex) -> Step {
        let Some(Constant::InvokeDynamic { name_and_type, .. }) = self.cx.pool.get(index) else {
            return Err(self.bad_constant(index));
        };
        let site = self.cx.reference(None, name_and_type);
        let signature = self.cx.signature(site.descriptor)?;
        let is_padded = [self.operand(3), self.operand(4)] == [0, 0];
        self.require(is_padded, "Third and fourth operand bytes of invokedynamic must be zero")?;
        self.require_ordinary_name(site)?;
        self.pop_arguments(signature)?;
        self.push_result(signature)
    }

    #[inline]
    fn require(&self, condition: bool, message: &str) -> Step {
        if condition { Ok(()) } else { Err(self.reject(Reason::Bytecode, message)) }
    }

    #[inline]
    fn require_ordinary_name(&self, method: Reference) -> Step {
        self.require(self.cx.bytes(method.name).first() != Some(&b'<'), "Illegal call to internal method")
    }

    /// JVMS 4.9.2: `invokespecial` names this class, a superclass or a direct superinterface.
    fn check_special_owner(&mut self, owner: Type, index: CpIndex) -> Step {
        let mut interfaces = self.cx.file.interfaces();
        self.cx.spend(interfaces.len())?;
        if self.cx.is_this_or_superclass(owner) || interfaces.any(|index| self.cx.class_at(index) == Some(owner)) {
            return Ok(());
        }
        let is_supertype = self.cx.is_assignable(self.cx.this, owner)?;
        self.require(
            is_supertype,
            "Bad invokespecial instruction: current class isn't assignable to reference class.",
        )?;
        let indirect = match self.cx.release {
            ..25 => "Bad invokespecial instruction: interface method reference is in an indirect superinterface.",
            25.. => "Bad invokespecial instruction: interface method to invoke is not in a direct superinterface.",
        };
        self.require(!self.cx.pool.is_interface_method_ref(index), indirect)
    }

    #[inline]
    fn pop_arguments(&mut self, signature: Signature) -> Step {
        signature.parameters().rev().try_for_each(|position| self.pop_declared(self.cx.parameter(position)))
    }

    #[inline]
    fn push_result(&mut self, signature: Signature) -> Step {
        if signature.result == Type::TOP { Ok(()) } else { self.push(signature.result) }
    }

    fn construct(&mut self, constructor: Reference, index: CpIndex) -> Step {
        let (owner, this) = (constructor.owner, self.cx.this);
        let receiver = self.pop_slot(Type::ANY_REFERENCE)?;
        if receiver == Type::UNINITIALIZED_THIS {
            if !self.cx.is_this_or_superclass(owner) {
                let reason = Reason::mismatch((owner, Origin::Implicit), (this, Origin::Implicit));
                return Err(self.reject(reason, "Bad <init> method call"));
            }
            // If the constructor throws, the object may or may not be initialised. So the handlers are checked against
            // both states, and may not return normally.
            self.check_handlers_with(true)?;
            self.initialize(receiver, this)?;
            self.check_handlers_with(true)?;
            return Ok(());
        }
        let Some(made_index) = receiver.made_at().and_then(|pc| self.class_made_at(pc)) else {
            return Err(
                self.reject(Reason::WrongType(self.frame.popped(), None), "Bad operand type when invoking <init>")
            );
        };
        let made = (self.class_at(made_index)?, Origin::Pool(made_index));
        if made.0 != owner {
            return Err(
                self.reject(Reason::mismatch(made, (owner, Origin::Pool(index))), "Call to wrong <init> method")
            );
        }
        if self.cx.is_protected(constructor)? && !self.cx.is_own_instance(owner)? {
            let reason = Reason::mismatch(made, (this, Origin::Implicit));
            return Err(self.reject(reason, "Bad access to protected <init> method"));
        }
        self.check_handlers()?;
        self.initialize(receiver, owner)
    }
}
