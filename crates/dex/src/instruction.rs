//! Dalvik instructions, with the variants that differ only in their encoding folded together.
//!
//! A `target` or `payload` is an absolute pc, computed with wrapping: it may lie outside the code.

use crate::{CallSiteIdx, FieldIdx, MethodHandleIdx, MethodIdx, Opcode, ProtoIdx, StringIdx, TypeIdx};

/// A register number. A wide value takes that register and the next.
pub type Reg = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction<'a> {
    Nop,
    Move {
        kind: MoveKind,
        dst: Reg,
        src: Reg,
    },
    MoveResult {
        kind: MoveKind,
        dst: Reg,
    },
    MoveException {
        dst: Reg,
    },
    ReturnVoid,
    Return {
        kind: MoveKind,
        src: Reg,
    },
    Const {
        dst: Reg,
        value: i32,
    },
    ConstWide {
        dst: Reg,
        value: i64,
    },
    ConstString {
        dst: Reg,
        string: StringIdx,
    },
    ConstClass {
        dst: Reg,
        ty: TypeIdx,
    },
    ConstMethodHandle {
        dst: Reg,
        handle: MethodHandleIdx,
    },
    ConstMethodType {
        dst: Reg,
        proto: ProtoIdx,
    },
    MonitorEnter {
        object: Reg,
    },
    MonitorExit {
        object: Reg,
    },
    CheckCast {
        object: Reg,
        ty: TypeIdx,
    },
    InstanceOf {
        dst: Reg,
        object: Reg,
        ty: TypeIdx,
    },
    ArrayLength {
        dst: Reg,
        array: Reg,
    },
    NewInstance {
        dst: Reg,
        ty: TypeIdx,
    },
    NewArray {
        dst: Reg,
        length: Reg,
        ty: TypeIdx,
    },
    FilledNewArray {
        ty: TypeIdx,
        args: Args,
    },
    FillArrayData {
        array: Reg,
        payload: u32,
    },
    Throw {
        exception: Reg,
    },
    Goto {
        target: u32,
    },
    Switch {
        kind: SwitchKind,
        src: Reg,
        payload: u32,
    },
    Compare {
        kind: CompareKind,
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    If {
        condition: Condition,
        a: Reg,
        b: Reg,
        target: u32,
    },
    IfZero {
        condition: Condition,
        a: Reg,
        target: u32,
    },
    ArrayGet {
        kind: AccessKind,
        dst: Reg,
        array: Reg,
        index: Reg,
    },
    ArrayPut {
        kind: AccessKind,
        src: Reg,
        array: Reg,
        index: Reg,
    },
    InstanceGet {
        kind: AccessKind,
        dst: Reg,
        object: Reg,
        field: FieldIdx,
    },
    InstancePut {
        kind: AccessKind,
        src: Reg,
        object: Reg,
        field: FieldIdx,
    },
    StaticGet {
        kind: AccessKind,
        dst: Reg,
        field: FieldIdx,
    },
    StaticPut {
        kind: AccessKind,
        src: Reg,
        field: FieldIdx,
    },
    Invoke {
        kind: InvokeKind,
        method: MethodIdx,
        args: Args,
    },
    InvokePolymorphic {
        method: MethodIdx,
        proto: ProtoIdx,
        args: Args,
    },
    InvokeCustom {
        call_site: CallSiteIdx,
        args: Args,
    },
    Neg {
        ty: NumType,
        dst: Reg,
        src: Reg,
    },
    Not {
        ty: NumType,
        dst: Reg,
        src: Reg,
    },
    Convert {
        from: NumType,
        to: NumType,
        dst: Reg,
        src: Reg,
    },
    IntToByte {
        dst: Reg,
        src: Reg,
    },
    IntToChar {
        dst: Reg,
        src: Reg,
    },
    IntToShort {
        dst: Reg,
        src: Reg,
    },
    /// In the `/2addr` forms `a` is `dst`. The distance `b` of a long shift is an int.
    Binary {
        op: BinaryOp,
        ty: NumType,
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    /// On ints: `dst = src op literal`, except that `Sub` is `rsub-int`, `literal - src`.
    BinaryLiteral {
        op: BinaryOp,
        dst: Reg,
        src: Reg,
        literal: i32,
    },
    SwitchPayload(SwitchTable<'a>),
    ArrayPayload(ArrayData<'a>),
    /// An opcode that no dex version defines. It is one unit wide.
    Unused(Opcode),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MoveKind {
    Narrow,
    Wide,
    Object,
}

/// The suffix of a field or array instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    /// An int or a float.
    Narrow,
    /// A long or a double.
    Wide,
    Object,
    Boolean,
    Byte,
    Char,
    Short,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Super,
    Direct,
    Static,
    Interface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

/// `L` gives -1 for a NaN, and `G` gives 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareKind {
    FloatL,
    FloatG,
    DoubleL,
    DoubleG,
    Long,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumType {
    Int,
    Long,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SwitchKind {
    Packed,
    Sparse,
}

/// The registers that a call passes. A wide argument takes two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Args {
    /// `count` is as stored, so in bad code it may exceed five.
    List {
        count: u8,
        registers: [u8; 5],
    },
    Range {
        count: u8,
        first: Reg,
    },
}

impl Args {
    pub fn len(&self) -> usize {
        let (Args::List { count, .. } | Args::Range { count, .. }) = *self;
        count.into()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// `None` past the end, and for a register that the encoding cannot name.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Reg> {
        match *self {
            _ if index >= self.len() => None,
            Args::List { registers, .. } => registers.get(index).map(|&register| register.into()),
            Args::Range { first, .. } => first.checked_add(index as u16),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> + Clone + use<> {
        let args = *self;
        (0..).map_while(move |index| args.get(index))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SwitchTable<'a> {
    pub kind: SwitchKind,
    /// A packed table stores its first key alone.
    pub(crate) keys: &'a [[u8; 4]],
    pub(crate) offsets: &'a [[u8; 4]],
}

impl<'a> SwitchTable<'a> {
    /// Each key with its absolute target. Targets count from the switch instruction, not from the table.
    pub fn cases(&self, switch_pc: u32) -> impl ExactSizeIterator<Item = (i32, u32)> + Clone + use<'a> {
        let SwitchTable { kind, keys, offsets } = *self;
        offsets.iter().enumerate().map(move |(case, &offset)| {
            let key = match kind {
                SwitchKind::Packed => i32::from_le_bytes(keys[0]).wrapping_add(case as i32),
                SwitchKind::Sparse => i32::from_le_bytes(keys[case]),
            };
            (key, switch_pc.wrapping_add(u32::from_le_bytes(offset)))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayData<'a> {
    /// In bytes.
    pub element_width: u16,
    pub count: u32,
    /// `count` little-endian elements.
    pub data: &'a [u8],
}
