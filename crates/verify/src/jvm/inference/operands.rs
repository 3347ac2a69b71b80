//! The static constraints on code (JVMS 4.9.1), which are checked before any types are inferred.

use clinit_classfile::{
    Constant, CpIndex, ExceptionHandler, Instruction, InvokeKind, Switch, decode, instruction_length,
};
use clinit_linker::ErrorClass;

use super::subroutines::Call;
use super::{Inference, reject, reject_as};
use crate::jvm::context::{CONSTRUCTOR, Reference};
use crate::jvm::effect::{branch_target, has_ascending_keys, has_clean_padding};
use crate::jvm::types::Type;
use crate::jvm::{Step, Stop};

/// The version from which `ldc` may name a class.
const CLASS_CONSTANTS: u16 = 49;
const LOOKUP_SWITCH: u8 = 0xab;
const MAX_ARGUMENTS: usize = 255;

#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    starts_instruction: bool,
    pub starts_block: bool,
    /// The instruction names a member that may only be used on an instance of this class.
    pub is_protected: bool,
}

impl Inference<'_, '_> {
    pub(super) fn check_operands(&mut self) -> Step {
        self.find_instructions()?;
        let mut pc = 0;
        while (pc as usize) < self.marks.len() {
            self.cx.place.pc = pc;
            let (instruction, next) =
                decode(self.code.bytecode, pc).map_err(|_| reject(self.cx, "Bad type passed to newarray"))?;
            self.check_instruction(instruction, next)?;
            pc = next;
        }
        self.require(self.code.handlers.is_empty() || self.code.max_stack > 0, "Stack size too large")?;
        self.code.handlers.rev().try_for_each(|handler| self.check_handler(handler))
    }

    fn find_instructions(&mut self) -> Step {
        let mut pc = 0;
        while let Some(mark) = self.marks.get_mut(pc as usize) {
            mark.starts_instruction = true;
            let longest = if self.code.bytecode[pc as usize] == LOOKUP_SWITCH { 8 << 16 } else { 4 << 16 };
            let length = instruction_length(self.code.bytecode, pc)
                .filter(|&length| length <= longest)
                .ok_or_else(|| reject(self.cx, format_args!("Illegal instruction found at offset {pc}")))?;
            let cut_short = format_args!("Code stops in the middle of instruction  starting at offset {pc}");
            self.require((pc + length) as usize <= self.marks.len(), cut_short)?;
            pc += length;
        }
        Ok(())
    }

    fn is_instruction(&self, pc: u32) -> bool {
        self.marks.get(pc as usize).is_some_and(|mark| mark.starts_instruction)
    }

    fn start_block(&mut self, pc: u32) {
        if let Some(mark) = self.marks.get_mut(pc as usize) {
            mark.starts_block = true;
        }
    }

    fn target(&mut self, pc: u32, otherwise: &str) -> Step {
        self.start_block(pc);
        self.require(self.is_instruction(pc), otherwise)
    }

    fn check_instruction(&mut self, instruction: Instruction<'_>, next: u32) -> Step {
        use Instruction::*;
        let pc = self.cx.place.pc;
        if let Some(target) = branch_target(instruction) {
            self.start_block(next);
            self.target(target, "Illegal target of jump or branch")?;
        }
        // A state is kept at each `jsr` and each `ret`, because the state after a subroutine's return is made from
        // both.
        if matches!(instruction, Jsr(_) | Ret(_)) {
            self.start_block(pc);
        }
        match instruction {
            Jsr(entry) => self.calls.push(Call { pc, entry, next, returned_from: None }),
            Load(kind, slot) | Store(kind, slot) => self.check_local(slot.saturating_add(kind.is_wide().into()))?,
            Increment { local: slot, .. } | Ret(slot) => self.check_local(slot)?,
            Switch(switch) => self.check_switch(switch)?,
            Ldc(index) | Ldc2(index) => {
                let constant = self.cx.constant_type(index);
                let is_too_new = |constant| constant == Type::CLASS && self.cx.file.version().major < CLASS_CONSTANTS;
                if constant.is_none_or(|ty| ty.is_wide() != matches!(instruction, Ldc2(_)) || is_too_new(ty)) {
                    return Err(self.bad_constant(index));
                }
            }
            GetStatic(index) | PutStatic(index) => self.field(index).map(drop)?,
            GetField(index) | PutField(index) => {
                let field = self.field(index)?;
                self.marks[pc as usize].is_protected = self.cx.is_protected(field)?;
            }
            Invoke(kind, index) => self.check_call(kind, index)?,
            InvokeDynamic(_) => {
                return Err(reject(self.cx, "invokedynamic bytecode is not supported in this class file version"));
            }
            CheckCast(index) | InstanceOf(index) => self.class(index).map(drop)?,
            New(index) => {
                let class = self.class(index)?;
                self.require(!class.is_array(), "Illegal creation of multi-dimensional array")?;
            }
            NewReferenceArray(index) => {
                let component = self.class(index)?;
                self.require(component.array().is_some(), "Array with too many dimensions")?;
            }
            NewMultiArray { class, dimensions } => {
                let array = self.class(class)?;
                self.require((1..=array.dimensions()).contains(&dimensions), "Illegal dimension argument")?;
            }
            _ => {}
        }
        Ok(())
    }

    fn check_local(&self, slot: u16) -> Step {
        self.require(slot < self.code.max_locals, "Illegal local variable number")
    }

    fn check_switch(&mut self, switch: Switch<'_>) -> Step {
        let is_clean = has_clean_padding(self.code.bytecode, self.cx.place.pc, self.cx.file.version().major);
        self.require(is_clean, "Non zero padding bytes in switch")?;
        self.require(has_ascending_keys(switch), "Unsorted lookup switch")?;
        self.target(switch.default, "Illegal default target in switch")?;
        switch.cases().try_for_each(|(_, target)| self.target(target, "Illegal branch in tableswitch"))
    }

    fn check_call(&mut self, kind: InvokeKind, index: CpIndex) -> Step {
        let pc = self.cx.place.pc as usize;
        let method = self.method(kind, index)?;
        let name = self.cx.bytes(method.name);
        if name == CONSTRUCTOR {
            self.require(kind == InvokeKind::Special, "Must call initializers using invokespecial")?;
        } else {
            self.require(!name.starts_with(b"<"), "Illegal call to internal method")?;
            let is_inherited = method.owner == self.cx.this || self.cx.superclasses.contains(&method.owner);
            self.require(kind != InvokeKind::Special || is_inherited, "Illegal use of nonvirtual function call")?;
        }
        let signature = self.cx.signature(method.descriptor)?;
        match kind {
            InvokeKind::Special | InvokeKind::Virtual => self.marks[pc].is_protected = self.cx.is_protected(method)?,
            InvokeKind::Interface => {
                let is_counted = usize::from(self.code.bytecode[pc + 3]) == self.cx.parameter_slots(signature) + 1;
                self.require(is_counted, "Inconsistent args_size for invokeinterface")?;
                self.require(self.code.bytecode[pc + 4] == 0, "Fourth operand byte of invokeinterface must be zero")?;
            }
            InvokeKind::Static => {}
        }
        if signature.parameters().len() > MAX_ARGUMENTS {
            return Err(reject(
                self.cx,
                format_args!("Signature {} has too many arguments", self.cx.text(method.descriptor)),
            ));
        }
        Ok(())
    }

    fn check_handler(&mut self, ExceptionHandler { start, end, handler, catch_type }: ExceptionHandler) -> Step {
        let ends_well = self.is_instruction(end.into()) || usize::from(end) == self.marks.len();
        if !self.is_instruction(start.into()) || !ends_well {
            return Err(reject_as(ErrorClass::ClassFormat, self.cx, "Illegal exception table range"));
        }
        if handler == 0 || !self.is_instruction(handler.into()) {
            return Err(reject_as(ErrorClass::ClassFormat, self.cx, "Illegal exception table handler"));
        }
        self.start_block(handler.into());
        self.cx.place.pc = handler.into();
        let caught = catch_type.map_or(Ok(Type::THROWABLE), |index| self.class(index))?;
        self.require_fit(caught, Type::THROWABLE, "catch_type not a subclass of Throwable")
    }

    pub(super) fn class(&mut self, index: CpIndex) -> Step<Type> {
        self.cx.class_at(index).ok_or_else(|| self.bad_constant(index))
    }

    pub(super) fn field(&mut self, index: CpIndex) -> Step<Reference> {
        match self.cx.pool.get(index) {
            Some(Constant::FieldRef { class, name_and_type }) => Ok(self.cx.reference(Some(class), name_and_type)),
            _ => Err(self.bad_constant(index)),
        }
    }

    pub(super) fn method(&mut self, kind: InvokeKind, index: CpIndex) -> Step<Reference> {
        match (self.cx.pool.get(index), kind == InvokeKind::Interface) {
            (Some(Constant::MethodRef { class, name_and_type }), false)
            | (Some(Constant::InterfaceMethodRef { class, name_and_type }), true) => {
                Ok(self.cx.reference(Some(class), name_and_type))
            }
            _ => Err(self.bad_constant(index)),
        }
    }

    fn bad_constant(&self, index: CpIndex) -> Stop {
        reject(
            self.cx,
            if self.cx.is_in_pool(index) { "Illegal type in constant pool" } else { "Illegal constant pool index" },
        )
    }
}
