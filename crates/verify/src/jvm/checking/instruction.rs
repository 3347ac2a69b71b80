//! The type rule of each instruction (JVMS 4.10.1.9).

use clinit_classfile::{ArrayKind, CpIndex, Instruction, Kind, Switch};

use super::Checker;
use super::report::{Origin, Reason};
use crate::jvm::effect::{Shuffle, arithmetic, branch_target, has_ascending_keys, has_clean_padding, shuffle};
use crate::jvm::types::Type;
use crate::jvm::{Step, Stop};

const WIDE: u8 = 0xc4;

impl Checker<'_, '_> {
    #[inline(always)]
    pub(super) fn execute(&mut self, instruction: Instruction<'_>) -> Step {
        use Instruction::*;
        match instruction {
            Load(kind, slot) => {
                let found = self.local(slot, Type::of_kind(kind))?;
                self.push(found)
            }
            Store(kind, slot) => {
                let found = self.pop(Type::of_kind(kind))?;
                self.set_local(slot, found)
            }
            Increment { local, .. } => self.local(local, Type::INT).map(drop),
            ConstNull => self.push(Type::NULL),
            Ldc(index) => self.load_constant(index, false),
            Ldc2(index) => self.load_constant(index, true),
            GetStatic(index) => self.get_static(index),
            PutStatic(index) => self.put_static(index),
            GetField(index) => self.get_field(index),
            PutField(index) => self.put_field(index),
            Invoke(kind, index) => self.invoke(kind, index),
            InvokeDynamic(index) => self.invoke_dynamic(index),
            Return(kind) => self.leave(kind),
            Throw => self.pop(Type::THROWABLE).map(drop),
            Switch(switch) => self.switch(switch),
            IfNull(_, target) => {
                self.pop(Type::ANY_REFERENCE)?;
                self.check_jump(target)
            }
            IfCompareReference(_, target) => {
                self.pop(Type::ANY_REFERENCE)?;
                self.pop(Type::ANY_REFERENCE)?;
                self.check_jump(target)
            }
            MonitorEnter | MonitorExit => self.pop(Type::ANY_REFERENCE).map(drop),
            New(index) => self.new_instance(index),
            CheckCast(index) => {
                let class = self.class_at(index)?;
                self.replace(Type::OBJECT, class)
            }
            InstanceOf(index) => {
                self.class_at(index)?;
                self.replace(Type::OBJECT, Type::INT)
            }
            ArrayLoad(kind) => {
                let array = self.pop_element_of(kind)?;
                self.push(if kind == ArrayKind::Reference {
                    array.component()
                } else {
                    Type::of_kind(kind.stack_kind())
                })
            }
            ArrayStore(kind) => {
                self.pop(if kind == ArrayKind::Reference { Type::OBJECT } else { Type::of_kind(kind.stack_kind()) })?;
                self.pop_element_of(kind).map(drop)
            }
            ArrayLength => match self.pop(Type::ANY_REFERENCE)? {
                array if array.is_array() || array == Type::NULL => self.push(Type::INT),
                _ => Err(self.bad_operand_here(None)),
            },
            NewPrimitiveArray(element) => self.replace(Type::INT, Type::primitive(element).with_dimensions(1)),
            NewReferenceArray(index) => self.new_array(index),
            NewMultiArray { class, dimensions } => self.new_multi_array(class, dimensions),
            _ => self.execute_by_effect(instruction),
        }
    }

    #[inline(always)]
    fn execute_by_effect(&mut self, instruction: Instruction<'_>) -> Step {
        if let Some(shuffle) = shuffle(instruction) {
            return self.shuffle(shuffle);
        }
        // What is left is arithmetic, or else `jsr` or `ret`. Those two are rejected, since a stack map cannot describe
        // them.
        let effect = arithmetic(instruction).ok_or_else(|| self.subroutine())?;
        for operand in effect.operands.into_iter().flatten() {
            self.pop(Type::of_kind(operand))?;
        }
        if let Some(result) = effect.result {
            self.push(Type::of_kind(result))?;
        }
        branch_target(instruction).map_or(Ok(()), |target| self.check_jump(target))
    }

    #[cold]
    fn subroutine(&self) -> Stop {
        match self.operand(0) {
            WIDE => self.reject(Reason::Bytecode, "Bad wide instruction"),
            opcode => self.reject(Reason::Bytecode, format_args!("Bad instruction: {opcode:02x}")),
        }
    }

    /// The byte at this distance from the opcode.
    pub(super) fn operand(&self, distance: usize) -> u8 {
        self.code.bytecode[self.pc() as usize + distance]
    }

    fn replace(&mut self, operand: Type, result: Type) -> Step {
        self.pop(operand)?;
        self.push(result)
    }

    fn shuffle(&mut self, Shuffle { top, under, result }: Shuffle) -> Step {
        let mut slots = [Type::TOP; 4];
        let (lower, upper) = slots[..under + top].split_at_mut(under);
        self.pop_group(upper)?;
        self.pop_group(lower)?;
        result.iter().try_for_each(|&slot| self.push_slot(slots[usize::from(slot)]))
    }

    #[inline]
    fn pop_group(&mut self, group: &mut [Type]) -> Step {
        match group {
            [only] => *only = self.pop_slot(Type::ANY_NARROW)?,
            [lower, upper] => {
                *upper = self.pop_any()?;
                *lower = match *upper {
                    upper if upper.is_narrow() => self.pop_slot(Type::ANY_NARROW)?,
                    upper if upper.is_high_half() => self.pop_slot(Type::ANY_WIDE)?,
                    _ => return Err(self.bad_operand_here(None)),
                };
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    pub(super) fn class_at(&mut self, index: CpIndex) -> Step<Type> {
        self.cx.class_at(index).ok_or_else(|| self.bad_constant(index))
    }

    fn load_constant(&mut self, index: CpIndex, is_wide: bool) -> Step {
        let constant = self.cx.constant_type(index).filter(|constant| constant.is_wide() == is_wide);
        self.push(constant.ok_or_else(|| self.bad_constant(index))?)
    }

    fn switch(&mut self, switch: Switch<'_>) -> Step {
        if !has_clean_padding(self.code.bytecode, self.pc(), self.cx.file.version().major) {
            return Err(self.reject(Reason::Bytecode, "Nonzero padding byte in lookupswitch or tableswitch"));
        }
        self.pop(Type::INT)?;
        if !has_ascending_keys(switch) {
            return Err(self.reject(Reason::Bytecode, "Bad lookupswitch instruction"));
        }
        self.check_jump(switch.default)?;
        switch.cases().try_for_each(|(_, target)| self.check_jump(target))
    }

    fn leave(&mut self, kind: Option<Kind>) -> Step {
        const EXPECTS_VALUE: &str = "Method expects a return value";
        let Some(kind) = kind else {
            return match self.result {
                Type::TOP if !self.frame.this_uninitialized || !self.is_constructor() => Ok(()),
                Type::TOP => {
                    Err(self.reject(Reason::Bytecode, "Constructor must call super() or this() before return"))
                }
                _ => Err(self.reject(Reason::Bytecode, EXPECTS_VALUE)),
            };
        };
        let found = self.pop_declared(Type::of_kind(kind)).map(|()| self.frame.popped().0)?;
        let message = match self.result {
            Type::TOP if self.cx.release <= 8 => EXPECTS_VALUE,
            Type::TOP => "Method does not expect a return value",
            result if self.cx.is_assignable(found, result)? => return Ok(()),
            _ => "Bad return type",
        };
        Err(self.reject(Reason::mismatch(self.frame.popped(), (self.result, Origin::Signature)), message))
    }

    fn is_constructor(&self) -> bool {
        self.cx.method().name() == "<init>"
    }

    fn new_instance(&mut self, index: CpIndex) -> Step {
        match self.class_at(index)? {
            array if array.is_array() => Err(self.bad_class(index, array, "Illegal new instruction")),
            _ => self.push(Type::uninitialized(self.pc())),
        }
    }

    /// Pops an index and an array, and gives the array's type.
    fn pop_element_of(&mut self, kind: ArrayKind) -> Step<Type> {
        self.pop(Type::INT)?;
        match self.pop(Type::ANY_REFERENCE)? {
            array if array.is_array_of(kind) => Ok(array),
            _ if kind == ArrayKind::Byte => Err(self.bad_operand_here(None)),
            _ => Err(self.bad_operand_here(Some(Type::of_array_kind(kind).unwrap_or(Type::ANY_REFERENCE)))),
        }
    }

    fn new_array(&mut self, index: CpIndex) -> Step {
        let component = self.class_at(index)?;
        self.pop(Type::INT)?;
        let too_deep = "Illegal anewarray instruction, array has more than 255 dimensions";
        self.push(component.array().ok_or_else(|| self.reject(Reason::Bytecode, too_deep))?)
    }

    fn new_multi_array(&mut self, index: CpIndex, dimensions: u8) -> Step {
        let array = self.class_at(index)?;
        if !array.is_array() {
            return Err(self.bad_class(index, array, "Illegal constant pool index in multianewarray instruction"));
        }
        if !(1..=array.dimensions()).contains(&dimensions) {
            let message = format_args!("Illegal dimension in multianewarray instruction: {dimensions}");
            return Err(self.reject(Reason::Bytecode, message));
        }
        (0..dimensions).try_for_each(|_| self.pop(Type::INT).map(drop))?;
        self.push(array)
    }
}
