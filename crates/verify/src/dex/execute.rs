//! What each instruction requires of the registers, and what it leaves in them.

use clinit_dex::{BinaryOp, CompareKind, Condition, Instruction, MoveKind, Reg, TypeIdx};

use super::Check;
use super::hierarchy::{Fit, Name};
use super::layout::second_operand;
use super::method::MethodVerifier;
use super::types::Type;

impl MethodVerifier<'_, '_> {
    #[inline]
    pub fn execute(&mut self, instruction: &Instruction) -> Check {
        use Instruction::*;
        let result = std::mem::replace(&mut self.result, Type::Undefined);
        match *instruction {
            Nop | Goto { .. } | Unused(_) => {}
            SwitchPayload(_) | ArrayPayload(_) => reject!("encountered data table in instruction stream"),

            Move { kind, dst, src } => self.copy(kind, dst, src)?,
            MoveResult { kind, dst } if is_of_kind(result, kind) => self.set(dst, result),
            MoveResult { kind, dst } => {
                let width = if kind == MoveKind::Wide { 2 } else { 1 };
                reject!("copyRes{width} v{dst}<- result0 type={}", self.show(result))
            }
            MoveException { .. } if self.pc == 0 => reject!("move-exception at pc 0x0"),
            MoveException { dst } => self.set(dst, self.caught),
            ReturnVoid => self.leave(None)?,
            Return { kind, src } => self.leave(Some((kind, src)))?,

            Const { dst, value } => self.set(dst, Type::of_constant(value)),
            ConstWide { dst, value } => {
                let low = Type::ConstantLow { value: value as i32, precise: true };
                self.set_pair(dst, [low, Type::ConstantHigh { value: (value >> 32) as i32, precise: true }])
            }
            ConstString { dst, .. } => self.set(dst, Type::of(Name::STRING)),
            ConstClass { dst, .. } => self.set(dst, Type::of(Name::CLASS)),
            ConstMethodHandle { dst, .. } => self.set(dst, Type::of(Name::METHOD_HANDLE)),
            ConstMethodType { dst, .. } => self.set(dst, Type::of(Name::METHOD_TYPE)),

            MonitorEnter { object } => self.count_lock("enter", object, 1)?,
            MonitorExit { object } => self.count_lock("exit", object, -1)?,
            CheckCast { object, ty } => {
                self.test_type("check-cast", object, ty)?;
                self.set(object, Type::of(ty.into()));
            }
            InstanceOf { dst, object, ty } => {
                self.test_type("instance-of", object, ty)?;
                self.set(dst, Type::Boolean);
            }
            NewInstance { dst, ty } => {
                // In a loop, a register may still hold the uninitialised object that this instruction made last time.
                // It becomes unusable, or else constructing the new object would mark the old one as constructed too.
                let fresh = Type::Uninitialized { class: ty.0 as u16, pc: self.pc };
                self.replace(fresh, Type::Conflict);
                self.set(dst, fresh);
            }
            Throw { exception } => self.throw(self.get(exception))?,

            Switch { src, .. } => self.expect(src, Type::Integer)?,
            If { condition, a, b, .. } => self.compare(condition, self.get(a), self.get(b))?,
            IfZero { condition, a, .. } => self.compare_with_zero(condition, self.get(a))?,

            ArrayLength { dst, array } => self.array_length(dst, array)?,
            NewArray { dst, length, ty } => self.compute(dst, Type::exactly(ty.into()), &[(length, Type::Integer)])?,
            FilledNewArray { ty, args } => self.filled_new_array(ty, args)?,
            FillArrayData { array, payload } => self.fill_array(array, payload)?,
            ArrayGet { kind, dst, array, index } => self.array_get(kind, dst, array, index)?,
            ArrayPut { kind, src, array, index } => self.array_put(kind, src, array, index)?,

            InstanceGet { kind, dst, object, field } => self.field_get(kind, dst, Some(object), field)?,
            InstancePut { kind, src, object, field } => self.field_put(kind, src, Some(object), field)?,
            StaticGet { kind, dst, field } => self.field_get(kind, dst, None, field)?,
            StaticPut { kind, src, field } => self.field_put(kind, src, None, field)?,

            Invoke { kind, method, args } => self.invoke(kind, method, args)?,
            InvokePolymorphic { method, proto, args } => self.invoke_polymorphic(method, proto, args)?,
            InvokeCustom { call_site, args } => self.invoke_custom(call_site, args)?,

            Compare { kind, dst, a, b } => {
                let ty = match kind {
                    CompareKind::FloatL | CompareKind::FloatG => Type::Float,
                    CompareKind::DoubleL | CompareKind::DoubleG => Type::DoubleLow,
                    CompareKind::Long => Type::LongLow,
                };
                self.compute(dst, Type::Integer, &[(a, ty), (b, ty)])?
            }
            Neg { ty, dst, src } | Not { ty, dst, src } => self.compute(dst, ty.into(), &[(src, ty.into())])?,
            Convert { from, to, dst, src } => self.compute(dst, to.into(), &[(src, from.into())])?,
            IntToByte { dst, src } => self.compute(dst, Type::Byte, &[(src, Type::Integer)])?,
            IntToChar { dst, src } => self.compute(dst, Type::Char, &[(src, Type::Integer)])?,
            IntToShort { dst, src } => self.compute(dst, Type::Short, &[(src, Type::Integer)])?,
            Binary { op, ty, dst, a, b } => {
                let result = if is_logical(op, self.get(a), self.get(b)) { Type::Boolean } else { ty.into() };
                self.compute(dst, result, &[(a, ty.into()), (b, second_operand(op, ty).into())])?
            }
            BinaryLiteral { op, dst, src, literal } => {
                let is_logical = is_logical(op, self.get(src), Type::of_constant(literal));
                self.compute(dst, if is_logical { Type::Boolean } else { Type::Integer }, &[(src, Type::Integer)])?
            }
        }
        Ok(())
    }

    fn compute(&mut self, dst: Reg, result: Type, operands: &[(Reg, Type)]) -> Check {
        operands.iter().try_for_each(|&(register, ty)| self.expect(register, ty))?;
        self.set(dst, result);
        Ok(())
    }

    fn copy(&mut self, kind: MoveKind, dst: Reg, src: Reg) -> Check {
        let (ty, high) = (self.get(src), self.get_high(src));
        match kind {
            MoveKind::Wide if ty.pairs_with(high) => self.set_pair(dst, [ty, high]),
            MoveKind::Wide => reject!("copy2 v{dst}<-v{src} type={}/{}", self.show(ty), self.show(high)),
            // Copying a register of conflicting types is harmless, because any use of the copy is rejected.
            _ if is_of_kind(ty, kind) || ty == Type::Conflict => self.set(dst, ty),
            _ if ty.is_low_half() || ty.is_high_half() => {
                reject!("Expected category1 register type not '{}'", self.show(ty))
            }
            _ => {
                let category = if kind == MoveKind::Object { 3 } else { 1 };
                reject!("copy1 v{dst}<-v{src} type={} cat={category}", self.show(ty))
            }
        }
        Ok(())
    }

    fn leave(&mut self, value: Option<(MoveKind, Reg)>) -> Check {
        if !self.state.is_constructed {
            reject!("Constructor returning without calling superclass constructor");
        }
        let declared = self.hierarchy.declared(self.proto.return_type);
        match (value, declared) {
            (None, Type::Conflict) => Ok(()),
            (None, _) => reject!("return-void not expected"),
            (Some((MoveKind::Object, src)), Type::Reference { name, .. }) => self.return_object(src, name),
            (Some((MoveKind::Object, _)), _) => reject!("return-object not expected"),
            (Some((MoveKind::Wide, src)), _) if declared.is_low_half() => self
                .expect(src, declared)
                .map_err(|reason| reason.and(format_args!(" return-wide on invalid register v{src}"))),
            (Some((MoveKind::Wide, _)), _) => reject!("return-wide not expected"),
            (Some((MoveKind::Narrow, src)), _) if declared.is_narrow() => {
                // ART lets a method return an `int` for any smaller type, and a `byte` for a `boolean`, because
                // compilers emit both.
                let ty = self.get(src);
                if ty == Type::Integer && declared.is_integral() || (ty, declared) == (Type::Byte, Type::Boolean) {
                    return Ok(());
                }
                self.expect(src, declared)
                    .map_err(|reason| reason.and(format_args!(" return-1nr on invalid register v{src}")))
            }
            (Some((MoveKind::Narrow, _)), _) => {
                reject!("unexpected non-category 1 return type {}", self.show(declared))
            }
        }
    }

    fn return_object(&mut self, src: Reg, declared: Name) -> Check {
        match self.get(src) {
            _ if self.admits(src, declared) => Ok(()),
            Type::Undefined => reject!("returning undefined register"),
            Type::Conflict => reject!("returning register with conflict"),
            ty if ty.is_uninitialized() => reject!("returning uninitialized object '{}'", self.show(ty)),
            ty if !ty.is_reference() => reject!("return-object returns a non-reference type {}", self.show(ty)),
            ty => {
                let declared = self.show(Type::of(declared));
                reject!("returning '{}', but expected from declaration '{declared}'", self.show(ty))
            }
        }
    }

    fn count_lock(&mut self, verb: &str, object: Reg, change: i8) -> Check {
        if !self.get(object).is_reference() {
            reject!("monitor-{verb} on non-object ({})", self.show(self.get(object)));
        }
        self.state.locks = self.state.locks.and_then(|locks| locks.checked_add_signed(change));
        Ok(())
    }

    fn test_type(&mut self, instruction: &str, object: Reg, class: TypeIdx) -> Check {
        let (ty, class) = (self.get(object), self.hierarchy.declared(class));
        if !class.is_reference() {
            reject!("{instruction} on unexpected class {}", self.show(class));
        }
        if !ty.is_reference() {
            reject!("{instruction} on non-reference in v{object}");
        }
        if ty.is_uninitialized() {
            reject!("{instruction} on uninitialized reference in v{object}");
        }
        Ok(())
    }

    fn throw(&mut self, ty: Type) -> Check {
        match self.hierarchy.fit(ty, Name::THROWABLE) {
            Fit::Yes | Fit::Unproven => Ok(()),
            Fit::No if ty.is_uninitialized() => reject!("thrown exception not initialized"),
            Fit::No if ty.is_reference() => reject!("thrown class {} not instanceof Throwable", self.show(ty)),
            Fit::No => reject!("thrown value of non-reference type {}", self.show(ty)),
        }
    }

    fn compare(&mut self, condition: Condition, a: Type, b: Type) -> Check {
        match condition {
            _ if a.is_integral() && b.is_integral() => Ok(()),
            Condition::Eq | Condition::Ne if a.is_reference() && b.is_reference() => Ok(()),
            Condition::Eq | Condition::Ne => {
                reject!("args to if-eq/if-ne ({},{}) must both be references or integral", self.show(a), self.show(b))
            }
            _ => reject!("args to 'if' ({},{}) must be integral", self.show(a), self.show(b)),
        }
    }

    fn compare_with_zero(&mut self, condition: Condition, ty: Type) -> Check {
        match condition {
            _ if ty.is_integral() => Ok(()),
            Condition::Eq | Condition::Ne if ty.is_reference() => Ok(()),
            Condition::Eq | Condition::Ne => reject!("type {} unexpected as arg to if-eqz/if-nez", self.show(ty)),
            _ => reject!("type {} unexpected as arg to if-ltz/if-gez/if-gtz/if-lez", self.show(ty)),
        }
    }
}

fn is_of_kind(ty: Type, kind: MoveKind) -> bool {
    match kind {
        MoveKind::Narrow => ty.is_narrow(),
        MoveKind::Wide => ty.is_low_half(),
        MoveKind::Object => ty.is_reference(),
    }
}

/// Whether the operation makes a boolean of two booleans.
fn is_logical(op: BinaryOp, a: Type, b: Type) -> bool {
    matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) && a.fits(Type::Boolean) && b.fits(Type::Boolean)
}
