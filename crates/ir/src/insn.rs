//! The instruction set.
//!
//! An instruction reads all of its operands before it writes its result, and writes nothing if it throws: a
//! result may overlap an operand, and a handler may still need the old value.

use clinit_model::{
    CallSiteIndex, ClassIndex, DynamicIndex, FieldIndex, MethodHandleIndex, MethodIndex, MethodTypeIndex, StringIndex,
};

use crate::operator::{CompareOp, Condition, Element, FloatOp, IntOp, InvokeKind, Kind, Primitive, UnaryOp};

/// A 32-bit slot of a frame. A wide value has its low half here and its high half in the next slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

/// A position in [`Body::insns`](crate::Body::insns).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

/// A position in [`Body::switches`](crate::Body::switches).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SwitchIndex(pub u32);

/// A position in [`Body::array_data`](crate::Body::array_data).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayDataIndex(pub u32);

/// A run of [`Body::arg_pool`](crate::Body::arg_pool): one register per slot, so two for a wide value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Args {
    pub start: u32,
    pub len: u16,
}

impl Reg {
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl Label {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A constant that has to be resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    String(StringIndex),
    Class(ClassIndex),
    MethodType(MethodTypeIndex),
    MethodHandle(MethodHandleIndex),
    /// The only one that may be a primitive.
    Dynamic(DynamicIndex, Kind),
    /// The class that declares the method.
    OwnClass,
}

/// How a new array's class is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayType {
    OfPrimitive(Primitive),
    /// By the class of its elements, as `anewarray` does.
    OfClass(ClassIndex),
    /// By the array class itself, as dex does.
    Named(ClassIndex),
}

/// Where a call leaves what it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallResult {
    /// The frame's two scratch slots if there is no `kind`, so a return may always write here.
    pub dst: Reg,
    /// `None` if the method is void or nothing takes its result.
    pub kind: Option<Kind>,
}

/// One step of a method. A reference is 32 bits and null is 0, so moves, tests and returns treat it as an `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Insn {
    Move { dst: Reg, src: Reg },
    MoveWide { dst: Reg, src: Reg },
    Const { dst: Reg, value: i32 },
    ConstWide { dst: Reg, value: i64 },
    LoadConstant { dst: Reg, constant: Constant },

    Unary { op: UnaryOp, dst: Reg, src: Reg },
    /// Gives -1, 0 or 1.
    Compare { op: CompareOp, dst: Reg, a: Reg, b: Reg },
    Int { op: IntOp, dst: Reg, a: Reg, b: Reg },
    /// `b` is narrow in a shift.
    Long { op: IntOp, dst: Reg, a: Reg, b: Reg },
    Float { op: FloatOp, dst: Reg, a: Reg, b: Reg },
    Double { op: FloatOp, dst: Reg, a: Reg, b: Reg },
    /// Never divides by zero.
    IntLiteral { op: IntOp, dst: Reg, a: Reg, literal: i32 },
    /// The literal is sign-extended. Never divides by zero.
    LongLiteral { op: IntOp, dst: Reg, a: Reg, literal: i32 },
    /// `literal - a`
    SubtractFrom { dst: Reg, a: Reg, literal: i32 },

    Goto { target: Label },
    If { condition: Condition, a: Reg, b: Reg, target: Label },
    IfLiteral { condition: Condition, a: Reg, literal: i32, target: Label },
    Switch { src: Reg, table: SwitchIndex },
    ReturnVoid,
    Return { src: Reg },
    ReturnWide { src: Reg },
    ReturnLiteral { value: i32 },
    Throw { exception: Reg },

    New { dst: Reg, class: ClassIndex },
    NewArray { dst: Reg, length: Reg, ty: ArrayType },
    /// `class` is the array class.
    NewMultiArray { dst: Reg, class: ClassIndex, lengths: Args },
    /// `class` is the array class, whose elements should be `int`s or references.
    NewFilledArray { dst: Reg, class: ClassIndex, elements: Args },
    FillArray { array: Reg, data: ArrayDataIndex },
    ArrayLength { dst: Reg, array: Reg },
    ArrayLoad { element: Element, dst: Reg, array: Reg, index: Reg },
    ArrayStore { element: Element, src: Reg, array: Reg, index: Reg },

    GetField { kind: Kind, dst: Reg, object: Reg, field: FieldIndex },
    PutField { kind: Kind, src: Reg, object: Reg, field: FieldIndex },
    GetStatic { kind: Kind, dst: Reg, field: FieldIndex },
    PutStatic { kind: Kind, src: Reg, field: FieldIndex },

    /// Copies `src` to `dst` if the cast succeeds, which saves the move that usually follows.
    CheckCast { dst: Reg, src: Reg, class: ClassIndex },
    InstanceOf { dst: Reg, src: Reg, class: ClassIndex },
    /// Fails if `src` is an object of another class, which the dex verifier could not rule out. No handler of the method
    /// catches that, since the verifier followed no such edge.
    Assume { src: Reg, class: ClassIndex },
    MonitorEnter { object: Reg },
    MonitorExit { object: Reg },

    /// From a class file this also calls signature-polymorphic methods, as only resolution tells them apart.
    Invoke { kind: InvokeKind, method: MethodIndex, args: Args, result: CallResult },
    /// From dex only. `site_type` leaves out the receiver, which is the first of `args`.
    InvokePolymorphic { method: MethodIndex, site_type: MethodTypeIndex, args: Args, result: CallResult },
    /// In a class file each instruction is a call site of its own; in dex, each index is.
    InvokeDynamic { site: CallSiteIndex, args: Args, result: CallResult },
}
