//! Decodes bytecode into [`Instruction`]s.

use crate::{
    ArrayKind, BinaryOp, Condition, CpIndex, ErrorKind, Instruction, InvokeKind, Kind, NanBias, Primitive, Reader,
    Result, Switch,
};

/// The instructions of a method with their offsets. It ends after the first error.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    code: &'a [u8],
    pc: u32,
}

impl<'a> Instructions<'a> {
    pub fn new(code: &'a [u8]) -> Self {
        Instructions { code, pc: 0 }
    }

    /// The offset of the instruction that comes next.
    pub fn pc(&self) -> u32 {
        self.pc
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<(u32, Instruction<'a>)>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let pc = self.pc;
        self.code.get(pc as usize)?;
        self.pc = self.code.len() as u32;
        Some(decode(self.code, pc).map(|(instruction, next)| {
            self.pc = next;
            (pc, instruction)
        }))
    }
}

/// Decodes the instruction at `pc`, and gives the offset of the one after it.
#[inline(always)]
pub fn decode(code: &[u8], pc: u32) -> Result<(Instruction<'_>, u32)> {
    let mut operands = Operands { reader: Reader::new(code, pc as usize), pc };
    let opcode = operands.reader.u8()?;
    match operands.instruction(opcode) {
        Some(instruction) => Ok((instruction, operands.reader.offset() as u32)),
        None => Err(ErrorKind::BadInstruction(opcode).at(pc as usize)),
    }
}

/// The bytes that the instruction at `pc` takes, whether or not its operands make sense or lie within the code.
/// `None` for an unassigned opcode, and for a switch or a `wide` too broken to measure.
#[inline]
pub fn instruction_length(code: &[u8], pc: u32) -> Option<u32> {
    const LENGTHS: [u8; 256] = {
        let (mut lengths, mut opcode) = ([0; 256], 0);
        while opcode < 256 {
            lengths[opcode] = match opcode {
                0xaa | 0xab | 0xc4 | 0xca.. => 0,
                0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => 2,
                0x11 | 0x13 | 0x14 | 0x84 | 0x99..=0xa8 | 0xb2..=0xb8 | 0xbb | 0xbd | 0xc0 | 0xc1 | 0xc6 | 0xc7 => 3,
                0xc5 => 4,
                0xb9 | 0xba | 0xc8 | 0xc9 => 5,
                _ => 1,
            };
            opcode += 1;
        }
        lengths
    };
    match LENGTHS[usize::from(*code.get(pc as usize)?)] {
        0 => variable_length(code, pc),
        length => Some(length.into()),
    }
}

#[cold]
fn variable_length(code: &[u8], pc: u32) -> Option<u32> {
    let mut operands = Operands { reader: Reader::new(code, pc as usize), pc };
    let words = match operands.byte()? {
        0xaa => operands.table_header()?.2,
        0xab => operands.lookup_header()?.1,
        0xc4 => operands.wide().map(|_| 0)?,
        _ => return None,
    };
    let length = (operands.reader.offset() - pc as usize).checked_add(words.checked_mul(4)?)?;
    i32::try_from(length).ok().map(i32::cast_unsigned)
}

// Each family of opcodes runs through these lists in order.
const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference];
const ARRAY_KINDS: [ArrayKind; 8] = {
    use ArrayKind::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};
const ARITHMETIC: [BinaryOp; 5] = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Div, BinaryOp::Rem];
const BITWISE: [BinaryOp; 6] = {
    use BinaryOp::*;
    [Shl, Shr, Ushr, And, Or, Xor]
};
const CONVERSIONS: [Primitive; 15] = {
    use Primitive::*;
    [Long, Float, Double, Int, Float, Double, Int, Long, Double, Int, Long, Float, Byte, Char, Short]
};
const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};
const BIASES: [NanBias; 2] = [NanBias::Less, NanBias::Greater];
const INVOKES: [InvokeKind; 3] = [InvokeKind::Virtual, InvokeKind::Special, InvokeKind::Static];

struct Operands<'a> {
    reader: Reader<'a>,
    pc: u32,
}

impl<'a> Operands<'a> {
    #[inline(always)]
    fn instruction(&mut self, opcode: u8) -> Option<Instruction<'a>> {
        use Instruction::*;
        let after = |first: u8| usize::from(opcode - first);
        Some(match opcode {
            0x00 => Nop,
            0x01 => ConstNull,
            0x02..=0x08 => ConstInt(i32::from(opcode) - 0x03),
            0x09..=0x0a => ConstLong((opcode - 0x09).into()),
            0x0b..=0x0d => ConstFloat((opcode - 0x0b).into()),
            0x0e..=0x0f => ConstDouble((opcode - 0x0e).into()),
            0x10 => ConstInt((self.byte()? as i8).into()),
            0x11 => ConstInt((self.short()? as i16).into()),
            0x12 => Ldc(CpIndex(self.byte()?.into())),
            0x13 => Ldc(self.index()?),
            0x14 => Ldc2(self.index()?),
            0x15..=0x19 => Load(KINDS[after(0x15)], self.byte()?.into()),
            0x1a..=0x2d => Load(KINDS[after(0x1a) / 4], after(0x1a) as u16 % 4),
            0x2e..=0x35 => ArrayLoad(ARRAY_KINDS[after(0x2e)]),
            0x36..=0x3a => Store(KINDS[after(0x36)], self.byte()?.into()),
            0x3b..=0x4e => Store(KINDS[after(0x3b) / 4], after(0x3b) as u16 % 4),
            0x4f..=0x56 => ArrayStore(ARRAY_KINDS[after(0x4f)]),
            0x57 => Pop,
            0x58 => Pop2,
            0x59 => Dup,
            0x5a => DupX1,
            0x5b => DupX2,
            0x5c => Dup2,
            0x5d => Dup2X1,
            0x5e => Dup2X2,
            0x5f => Swap,
            0x60..=0x73 => Binary(ARITHMETIC[after(0x60) / 4], KINDS[after(0x60) % 4]),
            0x74..=0x77 => Negate(KINDS[after(0x74)]),
            0x78..=0x83 => Binary(BITWISE[after(0x78) / 2], KINDS[after(0x78) % 2]),
            0x84 => Increment { local: self.byte()?.into(), delta: (self.byte()? as i8).into() },
            0x85..=0x93 => Convert { from: KINDS[after(0x85) / 3 % 4], to: CONVERSIONS[after(0x85)] },
            0x94 => CompareLong,
            0x95..=0x96 => CompareFloat(BIASES[after(0x95)]),
            0x97..=0x98 => CompareDouble(BIASES[after(0x97)]),
            0x99..=0x9e => If(CONDITIONS[after(0x99)], self.target()?),
            0x9f..=0xa4 => IfCompareInt(CONDITIONS[after(0x9f)], self.target()?),
            0xa5..=0xa6 => IfCompareReference(CONDITIONS[after(0xa5)], self.target()?),
            0xa7 => Goto(self.target()?),
            0xa8 => Jsr(self.target()?),
            0xa9 => Ret(self.byte()?.into()),
            0xaa => Switch(self.table_switch()?),
            0xab => Switch(self.lookup_switch()?),
            0xac..=0xb0 => Return(Some(KINDS[after(0xac)])),
            0xb1 => Return(None),
            0xb2 => GetStatic(self.index()?),
            0xb3 => PutStatic(self.index()?),
            0xb4 => GetField(self.index()?),
            0xb5 => PutField(self.index()?),
            0xb6..=0xb8 => Invoke(INVOKES[after(0xb6)], self.index()?),
            0xb9 => Invoke(InvokeKind::Interface, self.padded_index()?),
            0xba => InvokeDynamic(self.padded_index()?),
            0xbb => New(self.index()?),
            0xbc => NewPrimitiveArray(*Primitive::ALL.get(usize::from(self.byte()?.checked_sub(4)?))?),
            0xbd => NewReferenceArray(self.index()?),
            0xbe => ArrayLength,
            0xbf => Throw,
            0xc0 => CheckCast(self.index()?),
            0xc1 => InstanceOf(self.index()?),
            0xc2 => MonitorEnter,
            0xc3 => MonitorExit,
            0xc4 => self.wide()?,
            0xc5 => NewMultiArray { class: self.index()?, dimensions: self.byte()? },
            0xc6..=0xc7 => IfNull(CONDITIONS[after(0xc6)], self.target()?),
            0xc8 => Goto(self.far_target()?),
            0xc9 => Jsr(self.far_target()?),
            _ => return None,
        })
    }

    fn wide(&mut self) -> Option<Instruction<'a>> {
        let (opcode, local) = (self.byte()?, self.short()?);
        Some(match opcode {
            0x15..=0x19 => Instruction::Load(KINDS[usize::from(opcode - 0x15)], local),
            0x36..=0x3a => Instruction::Store(KINDS[usize::from(opcode - 0x36)], local),
            0x84 => Instruction::Increment { local, delta: self.short()? as i16 },
            0xa9 => Instruction::Ret(local),
            _ => return None,
        })
    }

    fn table_switch(&mut self) -> Option<Switch<'a>> {
        let (default, low, words) = self.table_header()?;
        Some(Switch { pc: self.pc, default, low: Some(low), words: self.reader.records(words).ok()? })
    }

    /// The default target, the first key, and the count of words that follow.
    fn table_header(&mut self) -> Option<(u32, i32, usize)> {
        let (default, low, high) = (self.switch_default()?, self.int()?, self.int()?);
        Some((default, low, usize::try_from(high.checked_sub(low)?).ok()? + 1))
    }

    fn lookup_switch(&mut self) -> Option<Switch<'a>> {
        let (default, words) = self.lookup_header()?;
        Some(Switch { pc: self.pc, default, low: None, words: self.reader.records(words).ok()? })
    }

    /// The default target, and the count of words that follow.
    fn lookup_header(&mut self) -> Option<(u32, usize)> {
        Some((self.switch_default()?, 2 * usize::try_from(self.int()?).ok()?))
    }

    /// A switch's operands are aligned to four bytes from the start of the code.
    fn switch_default(&mut self) -> Option<u32> {
        self.reader.bytes(3 - self.pc as usize % 4).ok()?;
        self.far_target()
    }

    #[inline]
    fn byte(&mut self) -> Option<u8> {
        self.reader.u8().ok()
    }

    #[inline]
    fn short(&mut self) -> Option<u16> {
        self.reader.u16().ok()
    }

    #[inline]
    fn int(&mut self) -> Option<i32> {
        self.reader.u32().ok().map(|word| word as i32)
    }

    #[inline]
    fn index(&mut self) -> Option<CpIndex> {
        self.short().map(CpIndex)
    }

    /// An index followed by two bytes that only the verifier looks at.
    #[inline]
    fn padded_index(&mut self) -> Option<CpIndex> {
        self.int().map(|word| CpIndex((word >> 16) as u16))
    }

    #[inline]
    fn target(&mut self) -> Option<u32> {
        self.short().map(|jump| self.pc.wrapping_add_signed((jump as i16).into()))
    }

    #[inline]
    fn far_target(&mut self) -> Option<u32> {
        self.int().map(|jump| self.pc.wrapping_add_signed(jump))
    }
}

/// The name that the JVMS gives an opcode.
pub fn mnemonic(opcode: u8) -> Option<&'static str> {
    MNEMONICS.split(' ').nth(opcode.into())
}

const MNEMONICS: &str = "\
    nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 lconst_1 fconst_0 \
    fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload lload fload dload aload iload_0 iload_1 \
    iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 dload_2 dload_3 \
    aload_0 aload_1 aload_2 aload_3 iaload laload faload daload aaload baload caload saload istore lstore fstore \
    dstore astore istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 fstore_0 fstore_1 fstore_2 \
    fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 astore_3 iastore lastore fastore dastore \
    aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub \
    lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr \
    lshr iushr lushr iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s \
    lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt \
    if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch ireturn lreturn freturn dreturn areturn \
    return getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface \
    invokedynamic new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit wide \
    multianewarray ifnull ifnonnull goto_w jsr_w";
