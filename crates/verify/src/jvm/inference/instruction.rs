//! What each instruction needs of the stack and the locals, and what it leaves on the stack.

use clinit_classfile::{ArrayKind, Instruction, Kind};

use super::merge::fits;
use super::{Change, Inference, reject};
use crate::jvm::Step;
use crate::jvm::effect::{Shuffle, arithmetic, shuffle};
use crate::jvm::types::Type;

const NOT_AN_OBJECT: &str = "Expecting to find object/array on stack";

impl Inference<'_, '_> {
    pub(super) fn execute(&mut self, instruction: Instruction<'_>) -> Step<Change> {
        use Instruction::*;
        let pushed = match instruction {
            Load(kind, slot) => self.local(slot, Type::of_kind(kind))?,
            Increment { local, .. } => return self.local(local, Type::INT).map(|_| Change::None),
            Ret(slot) => return self.local(slot, Type::return_address(0)).map(|_| Change::None),
            Store(Kind::Reference, slot) => {
                let is_storable = |ty: Type| ty.is_object() || ty.is_uninitialized() || ty.subroutine().is_some();
                return Ok(Change::Store(slot, self.pop_if(is_storable, NOT_AN_OBJECT)?));
            }
            Store(kind, slot) => return Ok(Change::Store(slot, self.pop_like(Type::of_kind(kind))?)),
            Invoke(kind, index) => return self.invoke(kind, index),
            New(_) => {
                let made = Type::uninitialized(self.cx.place.pc);
                self.require(!self.state.stack.contains(&made), "Uninitialized object on stack at creating point")?;
                self.push(made)?;
                return Ok(Change::Replace(made, Type::TOP));
            }
            ConstNull => Type::NULL,
            Jsr(entry) => Type::return_address(entry),
            Ldc(index) | Ldc2(index) => self.cx.constant_type(index).expect("the operand was checked"),
            GetStatic(index) => self.get_static(index)?,
            GetField(index) => self.get_field(index)?,
            CheckCast(index) => self.pop_like(Type::OBJECT).and_then(|_| self.class(index))?,
            InstanceOf(_) => self.pop_like(Type::OBJECT).map(|_| Type::INT)?,
            ArrayLoad(ArrayKind::Reference) => self.pop_element_of(ArrayKind::Reference)?.component(),
            ArrayLoad(kind) => self.pop_element_of(kind).map(|_| Type::of_kind(kind.stack_kind()))?,
            ArrayLength => {
                self.pop_if(|ty| ty.is_array() || ty == Type::NULL, "Expecting to find array on stack")?;
                Type::INT
            }
            NewPrimitiveArray(element) => {
                self.pop_like(Type::INT).map(|_| Type::primitive(element).with_dimensions(1))?
            }
            NewReferenceArray(index) => {
                self.pop_like(Type::INT)?;
                self.class(index)?.array().expect("the operand was checked")
            }
            NewMultiArray { class, dimensions } => {
                (0..dimensions).try_for_each(|_| self.pop_like(Type::INT).map(drop))?;
                self.class(class)?
            }
            _ => return self.execute_for_effect(instruction).map(|()| Change::None),
        };
        self.push(pushed).map(|()| Change::None)
    }

    fn execute_for_effect(&mut self, instruction: Instruction<'_>) -> Step {
        use Instruction::*;
        match instruction {
            PutStatic(index) => self.put_static(index),
            PutField(index) => self.put_field(index),
            ArrayStore(kind) => {
                self.pop_like(Type::of_kind(kind.stack_kind()))?;
                self.pop_element_of(kind).map(drop)
            }
            IfNull(..) => self.pop_if(|ty| ty.is_object() || ty.is_uninitialized(), NOT_AN_OBJECT).map(drop),
            IfCompareReference(..) => self.pop_like(Type::OBJECT).and_then(|_| self.pop_like(Type::OBJECT)).map(drop),
            MonitorEnter | MonitorExit => self.pop_like(Type::OBJECT).map(drop),
            Throw => {
                let thrown = self.pop_if(|ty| ty.is_object() && !ty.is_array(), "Expecting to find object on stack")?;
                self.require_fit(thrown, Type::THROWABLE, "Can only throw Throwable objects")
            }
            Return(kind) => self.leave(kind),
            _ => {
                if let Some(shuffle) = shuffle(instruction) {
                    return self.shuffle(shuffle);
                }
                let effect = arithmetic(instruction).expect("every other instruction is handled");
                effect
                    .operands
                    .into_iter()
                    .flatten()
                    .try_for_each(|kind| self.pop_like(Type::of_kind(kind)).map(drop))?;
                effect.result.map_or(Ok(()), |kind| self.push(Type::of_kind(kind)))
            }
        }
    }

    pub(super) fn push(&mut self, pushed: Type) -> Step {
        self.state.stack.extend(pushed.slots());
        self.check_depth()
    }

    fn check_depth(&self) -> Step {
        self.require(self.state.stack.len() <= self.code.max_stack.into(), "Stack size too large")
    }

    /// Pops a value of one or two slots.
    fn pop_any(&mut self) -> Step<Type> {
        let stack = &mut self.state.stack;
        stack.pop_if(|top| top.is_high_half());
        stack.pop().ok_or_else(|| reject(self.cx, "Unable to pop operand off an empty stack"))
    }

    pub(super) fn pop_if(&mut self, is_wanted: impl FnOnce(Type) -> bool, otherwise: &str) -> Step<Type> {
        let found = self.pop_any()?;
        self.require(is_wanted(found), otherwise).map(|()| found)
    }

    /// Pops a value of the same primitive type as `wanted`, or else any object.
    pub(super) fn pop_like(&mut self, wanted: Type) -> Step<Type> {
        let otherwise = match wanted {
            Type::INT => "Expecting to find integer on stack",
            Type::LONG => "Expecting to find long on stack",
            Type::FLOAT => "Expecting to find float on stack",
            Type::DOUBLE => "Expecting to find double on stack",
            _ => return self.pop_if(Type::is_object, NOT_AN_OBJECT),
        };
        self.pop_if(|found| found == wanted, otherwise)
    }

    /// Pops an index and an array, and gives the array's type.
    fn pop_element_of(&mut self, kind: ArrayKind) -> Step<Type> {
        self.pop_like(Type::INT)?;
        let elements = match kind {
            ArrayKind::Int => "ints",
            ArrayKind::Long => "longs",
            ArrayKind::Float => "floats",
            ArrayKind::Double => "doubles",
            ArrayKind::Reference => "objects or arrays",
            ArrayKind::Byte => "bytes or Booleans",
            ArrayKind::Char => "chars",
            ArrayKind::Short => "shorts",
        };
        let array = self.pop_any()?;
        self.require(array.is_array_of(kind), format_args!("Expecting to find array of {elements} on stack"))?;
        Ok(array)
    }

    pub(super) fn require_fit(&mut self, found: Type, wanted: Type, otherwise: &str) -> Step {
        let does_fit = fits(self.cx, found, wanted)?;
        self.require(does_fit, otherwise)
    }

    /// Requires that a local fits `wanted`, and gives its actual type. If `wanted` is a return address, any return
    /// address fits.
    fn local(&mut self, slot: u16, wanted: Type) -> Step<Type> {
        let (slot, next) = (usize::from(slot), usize::from(slot) + 1);
        let found = self.state.locals.get(slot).copied();
        let complaint = match (found, wanted.high_half()) {
            (_, Some(high)) => match self.state.locals.get(next) {
                None => Some(format!("Accessing value from uninitialized register pair {slot}/{next}")),
                Some(&second) if (found, second) == (Some(wanted), high) => None,
                Some(_) => Some(format!("Register pair {slot}/{next} contains wrong type")),
            },
            (None, _) => Some(format!("Accessing value from uninitialized register {slot}")),
            (Some(found), _) if found.subroutine().is_some() => {
                wanted.subroutine().is_none().then(|| format!("Cannot load return address from register {slot}"))
            }
            (Some(found), _) if found == wanted => None,
            (Some(found), _) if wanted == Type::ANY_REFERENCE && (found.is_object() || found.is_uninitialized()) => {
                None
            }
            _ => Some(format!("Register {slot} contains wrong type")),
        };
        if let Some(complaint) = complaint {
            return Err(reject(self.cx, complaint));
        }
        if !self.state.subroutines.is_empty() {
            (slot..).zip(wanted.slots()).for_each(|(slot, _)| self.state.note_use(slot));
            self.handlers_hold_until = 0;
        }
        Ok(self.state.locals[slot])
    }

    fn shuffle(&mut self, Shuffle { top, under, result }: Shuffle) -> Step {
        let mut slots = [Type::TOP; 4];
        let mut end = top + under;
        for start in [under, 0] {
            while end > start {
                let popped = self.pop_any()?;
                let size = popped.slots().count();
                self.require(size <= end - start, "Attempt to split long or double on the stack")?;
                end -= size;
                slots[end..].iter_mut().zip(popped.slots()).for_each(|(slot, half)| *slot = half);
            }
        }
        self.state.stack.extend(result.iter().map(|&slot| slots[usize::from(slot)]));
        self.check_depth()
    }

    fn leave(&mut self, kind: Option<Kind>) -> Step {
        self.require(kind.is_some() || self.state.is_constructed, "Constructor must call super() or this()")?;
        self.require(!self.state.must_throw, "Cannot return normally")?;
        let returned = kind.map_or(Ok(Type::TOP), |kind| self.pop_like(Type::of_kind(kind)))?;
        let is_wanted = returned == self.result || self.result != Type::TOP && fits(self.cx, returned, self.result)?;
        self.require(is_wanted, "Wrong return type in function")
    }
}
