//! The form in which instructions run: one op for each IR instruction, with its operator and operands decided.
//!
//! An instruction that names a symbol starts as [`Op::Unlinked`], and is linked when it first runs. `op_cell.rs` has how.

use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;

use clinit_ir::{Reg, Switch};

use super::intrinsic::UntypedIntrinsic;
use super::native::UntypedNative;
use super::{Code, Computed, Dispatch, Intrinsic, SiteNative, Tally};
use crate::{ClassId, Kind, Obj};

#[derive(Clone, Copy)]
pub(crate) struct Unary {
    pub dst: Reg,
    pub src: Reg,
}

#[derive(Clone, Copy)]
pub(crate) struct Binary {
    pub dst: Reg,
    pub a: Reg,
    pub b: Reg,
}

#[derive(Clone, Copy)]
pub(crate) struct WithLiteral {
    pub dst: Reg,
    pub a: Reg,
    pub literal: i32,
}

/// The bytes from an op to another.
#[derive(Clone, Copy)]
pub(crate) struct Jump(pub i32);

impl Jump {
    #[inline(always)]
    pub fn between(from: u32, to: u32) -> Jump {
        Jump((to as i32 - from as i32) * size_of::<Op>() as i32)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub a: Reg,
    pub b: Reg,
    pub jump: Jump,
}

#[derive(Clone, Copy)]
pub(crate) struct LiteralTest {
    pub a: Reg,
    pub literal: i32,
    pub jump: Jump,
}

#[derive(Clone, Copy)]
pub(crate) struct ElementAccess {
    pub value: Reg,
    pub array: Reg,
    pub index: Reg,
}

#[derive(Clone, Copy)]
pub(crate) struct FieldAccess {
    pub value: Reg,
    pub object: Reg,
    pub offset: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct StaticAccess {
    pub value: Reg,
    /// The bits of the mirror that holds the field.
    pub mirror: u32,
    pub offset: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct TypeTest {
    pub dst: Reg,
    pub src: Reg,
    pub class: ClassId,
}

/// The argument registers of a call that has no more than these. All are copied, since that beats counting them.
pub(crate) type FewArgs = [Reg; 4];
/// Those of any other call, in its method's body.
pub(crate) type ManyArgs = NonNull<Reg>;

#[derive(Clone, Copy)]
#[repr(u8)]
#[rustfmt::skip]
#[expect(dead_code, reason = "a tally is read by its address")]
pub(crate) enum Op {
    Unlinked = 0,
    /// Has no fast form. `class` is the one that the instruction names, if any.
    Slow { class: Option<ClassId> },

    Move(Unary), MoveWide(Unary),
    Const { dst: Reg, value: u32 },
    ConstWide { dst: Reg, value: u64 },

    NegInt(Unary), NegLong(Unary), NegFloat(Unary), NegDouble(Unary),
    IntToByte(Unary), IntToChar(Unary), IntToShort(Unary),
    IntToLong(Unary), IntToFloat(Unary), IntToDouble(Unary),
    LongToFloat(Unary), LongToDouble(Unary),
    FloatToInt(Unary), FloatToLong(Unary), FloatToDouble(Unary),
    DoubleToInt(Unary), DoubleToLong(Unary), DoubleToFloat(Unary),
    CompareLong(Binary), CompareFloatLess(Binary), CompareFloatGreater(Binary),
    CompareDoubleLess(Binary), CompareDoubleGreater(Binary),

    AddInt(Binary), SubInt(Binary), MulInt(Binary), DivInt(Binary), RemInt(Binary),
    AndInt(Binary), OrInt(Binary), XorInt(Binary), ShlInt(Binary), ShrInt(Binary), UshrInt(Binary),
    AddLong(Binary), SubLong(Binary), MulLong(Binary), DivLong(Binary), RemLong(Binary),
    AndLong(Binary), OrLong(Binary), XorLong(Binary), ShlLong(Binary), ShrLong(Binary), UshrLong(Binary),
    AddFloat(Binary), SubFloat(Binary), MulFloat(Binary), DivFloat(Binary), RemFloat(Binary),
    AddDouble(Binary), SubDouble(Binary), MulDouble(Binary), DivDouble(Binary), RemDouble(Binary),

    AddIntLiteral(WithLiteral), SubIntLiteral(WithLiteral), MulIntLiteral(WithLiteral),
    DivIntLiteral(WithLiteral), RemIntLiteral(WithLiteral),
    AndIntLiteral(WithLiteral), OrIntLiteral(WithLiteral), XorIntLiteral(WithLiteral),
    ShlIntLiteral(WithLiteral), ShrIntLiteral(WithLiteral), UshrIntLiteral(WithLiteral),
    AddLongLiteral(WithLiteral), SubLongLiteral(WithLiteral), MulLongLiteral(WithLiteral),
    DivLongLiteral(WithLiteral), RemLongLiteral(WithLiteral),
    AndLongLiteral(WithLiteral), OrLongLiteral(WithLiteral), XorLongLiteral(WithLiteral),
    ShlLongLiteral(WithLiteral), ShrLongLiteral(WithLiteral), UshrLongLiteral(WithLiteral),
    SubtractFrom(WithLiteral),

    Goto(Test, Tally),
    IfEq(Test, Tally), IfNe(Test, Tally), IfLt(Test, Tally), IfGe(Test, Tally), IfGt(Test, Tally), IfLe(Test, Tally),
    IfEqLiteral(LiteralTest, Tally), IfNeLiteral(LiteralTest, Tally), IfLtLiteral(LiteralTest, Tally),
    IfGeLiteral(LiteralTest, Tally), IfGtLiteral(LiteralTest, Tally), IfLeLiteral(LiteralTest, Tally),
    /// `position` is the op's own. `counts` has one for each case.
    Switch { src: Reg, position: u32, table: NonNull<Switch>, counts: NonNull<AtomicU32> },
    ReturnVoid, Return { src: Reg }, ReturnWide { src: Reg }, ReturnLiteral { value: i32 },

    /// A size of `u32::MAX` sends every allocation the slow way.
    New { dst: Reg, class: ClassId, size: u32 },
    NewArray { dst: Reg, length: Reg, class: ClassId, element_size: u32 },
    ArrayLength(Unary),
    LoadByte(ElementAccess), LoadChar(ElementAccess), LoadShort(ElementAccess),
    Load32(ElementAccess), Load64(ElementAccess),
    Store8(ElementAccess), Store16(ElementAccess), Store32(ElementAccess), Store64(ElementAccess),
    StoreReference(ElementAccess),

    GetByte(FieldAccess), GetChar(FieldAccess), GetShort(FieldAccess), Get32(FieldAccess), Get64(FieldAccess),
    PutBoolean(FieldAccess), Put8(FieldAccess), Put16(FieldAccess), Put32(FieldAccess), Put64(FieldAccess),
    PutReference(FieldAccess),
    GetStaticByte(StaticAccess), GetStaticChar(StaticAccess), GetStaticShort(StaticAccess),
    GetStatic32(StaticAccess), GetStatic64(StaticAccess),
    PutStaticBoolean(StaticAccess), PutStatic8(StaticAccess), PutStatic16(StaticAccess),
    PutStatic32(StaticAccess), PutStatic64(StaticAccess), PutStaticReference(StaticAccess),
    GetVolatile(Kind, FieldAccess), PutVolatile(Kind, FieldAccess),
    GetStaticVolatile(Kind, StaticAccess), PutStaticVolatile(Kind, StaticAccess),

    CheckCast(TypeTest), InstanceOf(TypeTest),
    MonitorEnter { object: Reg }, MonitorExit { object: Reg },

    CallStatic { result: Reg, args: FewArgs, target: NonNull<Code> },
    /// The appendix, if any, follows the arguments.
    CallStaticMany { count: u8, result: Reg, appendix: Option<Obj>, args: ManyArgs, target: NonNull<Code> },
    CallFixed { result: Reg, args: FewArgs, target: NonNull<Code> },
    CallFixedMany { count: u8, result: Reg, args: ManyArgs, target: NonNull<Code> },
    /// A dispatched call that has seen one class of receiver.
    CallCached { result: Reg, receiver: ClassId, args: FewArgs, target: NonNull<Code> },
    CallSelected { result: Reg, args: FewArgs, dispatch: NonNull<Dispatch> },
    CallSelectedMany { count: u8, result: Reg, args: ManyArgs, dispatch: NonNull<Dispatch> },
    /// `intrinsic` belongs to the method that is called.
    CallIntrinsic { is_wide: bool, result: Reg, args: FewArgs, intrinsic: NonNull<Intrinsic> },
    CallIntrinsicCached { is_wide: bool, result: Reg, receiver: ClassId, args: FewArgs, intrinsic: NonNull<Intrinsic> },
    /// These five are calls of trivial methods. The first, of constructors that only lead to `Object`'s.
    Construct { object: Reg },
    NullCheck { object: Reg },
    ConstCached { dst: Reg, object: Reg, receiver: ClassId, value: i32 },
    GetByteCached(FieldAccess, ClassId), Get32Cached(FieldAccess, ClassId),
    CallComputed { computed: NonNull<Computed> },
    /// An `invokespecial` whose receiver must be checked.
    CallChecked,
    CallSite { native: NonNull<SiteNative> },
    /// A method that the platform adds to a class of the JDK. It runs with no frame.
    CallAdded { native: NonNull<UntypedNative> },

    /// The body of a native method. It leaves its result in the first register.
    Native { slots: u16, native: NonNull<UntypedNative> },
    /// The body of a method that has an intrinsic, for the calls that push a frame.
    Intrinsic { slots: u16, function: NonNull<UntypedIntrinsic> },
    /// Returns to Rust.
    Exit,
}

const _: () = assert!(size_of::<Op>() == 24);
