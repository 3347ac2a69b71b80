//! Facts about each opcode: its name, its format and the kind of index that it holds.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(pub u8);

/// The first code unit of each kind of payload: a `nop` with a tag in its high byte.
pub mod payload {
    pub const PACKED_SWITCH: [u8; 2] = [0, 1];
    pub const SPARSE_SWITCH: [u8; 2] = [0, 2];
    pub const ARRAY_DATA: [u8; 2] = [0, 3];
}

/// The tables that an index can point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexKind {
    String,
    Type,
    Proto,
    Field,
    Method,
    Class,
    CallSite,
    MethodHandle,
}

impl fmt::Display for IndexKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            IndexKind::String => "string",
            IndexKind::Type => "type",
            IndexKind::Proto => "proto",
            IndexKind::Field => "field",
            IndexKind::Method => "method",
            IndexKind::Class => "class",
            IndexKind::CallSite => "call site",
            IndexKind::MethodHandle => "method handle",
        })
    }
}

/// An instruction format. The first digit is its width, the second its number of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Format {
    F10x, F12x, F11n, F11x, F10t,
    F20t, F22x, F21t, F21s, F21h, F21c, F23x, F22b, F22t, F22s, F22c,
    F30t, F32x, F31i, F31t, F31c, F35c, F3rc,
    F45cc, F4rcc,
    F51l,
}

impl Format {
    /// In code units.
    #[inline]
    pub const fn width(self) -> usize {
        use Format::*;
        match self {
            F10x | F12x | F11n | F11x | F10t => 1,
            F20t | F22x | F21t | F21s | F21h | F21c | F23x | F22b | F22t | F22s | F22c => 2,
            F30t | F32x | F31i | F31t | F31c | F35c | F3rc => 3,
            F45cc | F4rcc => 4,
            F51l => 5,
        }
    }
}

impl Opcode {
    pub const NOP: Opcode = Opcode(0x00);
    pub const CONST_STRING: Opcode = Opcode(0x1a);
    pub const CONST_STRING_JUMBO: Opcode = Opcode(0x1b);
    pub const CONST_CLASS: Opcode = Opcode(0x1c);
    pub const GOTO: Opcode = Opcode(0x28);
    pub const GOTO_16: Opcode = Opcode(0x29);
    pub const GOTO_32: Opcode = Opcode(0x2a);

    /// As smali spells it.
    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }

    #[inline]
    pub fn format(self) -> Format {
        FACTS[usize::from(self.0)].0
    }

    /// The kind of the index that starts at the second code unit. Formats 45cc and 4rcc have a proto in the fourth.
    #[inline]
    pub fn index_kind(self) -> Option<IndexKind> {
        FACTS[usize::from(self.0)].1
    }

    /// The first dex version that has this opcode.
    pub fn since_version(self) -> u32 {
        match self.0 {
            0xfa..=0xfd => 38,
            0xfe..=0xff => 39,
            _ => 35,
        }
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Looked up in a table. With a `match`, a walk over code would mispredict a branch at nearly every instruction.
static FACTS: [(Format, Option<IndexKind>); 256] = {
    let mut facts = [(Format::F10x, None); 256];
    let mut opcode = 0;
    while opcode < facts.len() {
        facts[opcode] = (format(opcode as u8), index_kind(opcode as u8));
        opcode += 1;
    }
    facts
};

const fn format(opcode: u8) -> Format {
    use Format::*;
    match opcode {
        0x00 | 0x0e | 0x3e..=0x43 | 0x73 | 0x79 | 0x7a | 0xe3..=0xf9 => F10x,
        0x01 | 0x04 | 0x07 | 0x21 | 0x7b..=0x8f | 0xb0..=0xcf => F12x,
        0x02 | 0x05 | 0x08 => F22x,
        0x03 | 0x06 | 0x09 => F32x,
        0x0a..=0x0d | 0x0f..=0x11 | 0x1d | 0x1e | 0x27 => F11x,
        0x12 => F11n,
        0x13 | 0x16 => F21s,
        0x14 | 0x17 => F31i,
        0x15 | 0x19 => F21h,
        0x18 => F51l,
        0x1a | 0x1c | 0x1f | 0x22 | 0x60..=0x6d | 0xfe | 0xff => F21c,
        0x1b => F31c,
        0x20 | 0x23 | 0x52..=0x5f => F22c,
        0x24 | 0x6e..=0x72 | 0xfc => F35c,
        0x25 | 0x74..=0x78 | 0xfd => F3rc,
        0x26 | 0x2b | 0x2c => F31t,
        0x28 => F10t,
        0x29 => F20t,
        0x2a => F30t,
        0x2d..=0x31 | 0x44..=0x51 | 0x90..=0xaf => F23x,
        0x32..=0x37 => F22t,
        0x38..=0x3d => F21t,
        0xd0..=0xd7 => F22s,
        0xd8..=0xe2 => F22b,
        0xfa => F45cc,
        0xfb => F4rcc,
    }
}

const fn index_kind(opcode: u8) -> Option<IndexKind> {
    Some(match opcode {
        0x1a | 0x1b => IndexKind::String,
        0x1c | 0x1f | 0x20 | 0x22..=0x25 => IndexKind::Type,
        0x52..=0x6d => IndexKind::Field,
        0x6e..=0x72 | 0x74..=0x78 | 0xfa | 0xfb => IndexKind::Method,
        0xfc | 0xfd => IndexKind::CallSite,
        0xfe => IndexKind::MethodHandle,
        0xff => IndexKind::Proto,
        _ => return None,
    })
}

#[rustfmt::skip]
static NAMES: [&str; 256] = [
    "nop", "move", "move/from16", "move/16", "move-wide", "move-wide/from16", "move-wide/16", "move-object",
    "move-object/from16", "move-object/16", "move-result", "move-result-wide", "move-result-object", "move-exception",
    "return-void", "return", "return-wide", "return-object", "const/4", "const/16", "const", "const/high16",
    "const-wide/16", "const-wide/32", "const-wide", "const-wide/high16", "const-string", "const-string/jumbo",
    "const-class", "monitor-enter", "monitor-exit", "check-cast", "instance-of", "array-length", "new-instance",
    "new-array", "filled-new-array", "filled-new-array/range", "fill-array-data", "throw", "goto", "goto/16", "goto/32",
    "packed-switch", "sparse-switch", "cmpl-float", "cmpg-float", "cmpl-double", "cmpg-double", "cmp-long", "if-eq",
    "if-ne", "if-lt", "if-ge", "if-gt", "if-le", "if-eqz", "if-nez", "if-ltz", "if-gez", "if-gtz", "if-lez",
    "unused-3e", "unused-3f", "unused-40", "unused-41", "unused-42", "unused-43", "aget", "aget-wide", "aget-object",
    "aget-boolean", "aget-byte", "aget-char", "aget-short", "aput", "aput-wide", "aput-object", "aput-boolean",
    "aput-byte", "aput-char", "aput-short", "iget", "iget-wide", "iget-object", "iget-boolean", "iget-byte",
    "iget-char", "iget-short", "iput", "iput-wide", "iput-object", "iput-boolean", "iput-byte", "iput-char",
    "iput-short", "sget", "sget-wide", "sget-object", "sget-boolean", "sget-byte", "sget-char", "sget-short", "sput",
    "sput-wide", "sput-object", "sput-boolean", "sput-byte", "sput-char", "sput-short", "invoke-virtual",
    "invoke-super", "invoke-direct", "invoke-static", "invoke-interface", "unused-73", "invoke-virtual/range",
    "invoke-super/range", "invoke-direct/range", "invoke-static/range", "invoke-interface/range", "unused-79",
    "unused-7a", "neg-int", "not-int", "neg-long", "not-long", "neg-float", "neg-double", "int-to-long", "int-to-float",
    "int-to-double", "long-to-int", "long-to-float", "long-to-double", "float-to-int", "float-to-long",
    "float-to-double", "double-to-int", "double-to-long", "double-to-float", "int-to-byte", "int-to-char",
    "int-to-short", "add-int", "sub-int", "mul-int", "div-int", "rem-int", "and-int", "or-int", "xor-int", "shl-int",
    "shr-int", "ushr-int", "add-long", "sub-long", "mul-long", "div-long", "rem-long", "and-long", "or-long",
    "xor-long", "shl-long", "shr-long", "ushr-long", "add-float", "sub-float", "mul-float", "div-float", "rem-float",
    "add-double", "sub-double", "mul-double", "div-double", "rem-double", "add-int/2addr", "sub-int/2addr",
    "mul-int/2addr", "div-int/2addr", "rem-int/2addr", "and-int/2addr", "or-int/2addr", "xor-int/2addr",
    "shl-int/2addr", "shr-int/2addr", "ushr-int/2addr", "add-long/2addr", "sub-long/2addr", "mul-long/2addr",
    "div-long/2addr", "rem-long/2addr", "and-long/2addr", "or-long/2addr", "xor-long/2addr", "shl-long/2addr",
    "shr-long/2addr", "ushr-long/2addr", "add-float/2addr", "sub-float/2addr", "mul-float/2addr", "div-float/2addr",
    "rem-float/2addr", "add-double/2addr", "sub-double/2addr", "mul-double/2addr", "div-double/2addr",
    "rem-double/2addr", "add-int/lit16", "rsub-int", "mul-int/lit16", "div-int/lit16", "rem-int/lit16", "and-int/lit16",
    "or-int/lit16", "xor-int/lit16", "add-int/lit8", "rsub-int/lit8", "mul-int/lit8", "div-int/lit8", "rem-int/lit8",
    "and-int/lit8", "or-int/lit8", "xor-int/lit8", "shl-int/lit8", "shr-int/lit8", "ushr-int/lit8", "unused-e3",
    "unused-e4", "unused-e5", "unused-e6", "unused-e7", "unused-e8", "unused-e9", "unused-ea", "unused-eb", "unused-ec",
    "unused-ed", "unused-ee", "unused-ef", "unused-f0", "unused-f1", "unused-f2", "unused-f3", "unused-f4", "unused-f5",
    "unused-f6", "unused-f7", "unused-f8", "unused-f9", "invoke-polymorphic", "invoke-polymorphic/range",
    "invoke-custom", "invoke-custom/range", "const-method-handle", "const-method-type",
];
