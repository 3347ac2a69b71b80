//! What Android's compilers take for granted about other classes, at each API level. Files are in AOSP's `platform/art`.

use clinit_dex::Opcode;
use clinit_platform::Levels;

use crate::tree::Code;

/// dex2oat makes machine code.
pub const COMPILED: Levels = Levels::since(21);

/// A call of an interface's method goes to the slot that the method's index in its dex file gives. A patch's dex has
/// other indices. Later levels hash the method's name.
///
/// Source: `runtime/class_linker.cc`, `GetDexMethodIndex() % kImtSize` at API 21 to 23 and `GetIMTIndex` at 25.
pub const INTERFACE_SLOTS_BY_INDEX: Levels = Levels::between(21, 25);

/// A virtual call is inlined for the classes that the app's profile saw there, whatever the code says of the receiver.
///
/// Source: `compiler/optimizing/inliner.cc`, `kUseAOTInlineCaches`.
pub const INLINE_CACHES: Levels = Levels::since(26);

/// Quick inlines a method that only returns an argument or a constant, or gets or sets a field.
///
/// Source: `runtime/quick/inline_method_analyser.cc`, `AnalyseMethodCode`, at API 22.
const QUICK: Levels = Levels::between(21, 22);
const QUICK_MAX_INSTRUCTIONS: usize = 2;

/// The most code units that the optimising compiler inlines.
///
/// Source: `compiler/driver/compiler_options.h`, `kDefaultInlineMaxCodeUnits`.
const MAX_CODE_UNITS: [(Levels, usize); 2] = [(Levels::only(23), 100), (Levels::since(24), 32)];

/// A method with a handler is not inlined up to API 32 (`IsInliningSupported`). Android 14 lifts that, and a device
/// can update its ART from API 31.
const INLINES_HANDLERS: Levels = Levels::since(31);

/// The code after a call of a method that never returns is dropped, however long that method is.
///
/// Source: `compiler/optimizing/inliner.cc`, `AlwaysThrows`.
const KNOWS_WHAT_THROWS: Levels = Levels::since(28);

/// From `return-void` to `return-object`.
const RETURNS: std::ops::RangeInclusive<u8> = 0x0e..=0x11;

/// The levels at which the compiled code of a caller may depend on what this code does.
pub fn inlined_at(code: &Code) -> Levels {
    // A debug build is padded with these, and its release build is not.
    let ops = || code.ops.iter().map(|op| op.opcode()).filter(|&opcode| opcode != Opcode::NOP);
    let size: usize = ops().map(|opcode| opcode.format().width()).sum();
    let mut levels: Levels =
        MAX_CODE_UNITS.into_iter().filter(|&(_, most)| size <= most).map(|(levels, _)| levels).collect();
    if !code.tries.is_empty() {
        levels &= INLINES_HANDLERS;
    }
    if ops().count() <= QUICK_MAX_INSTRUCTIONS {
        levels |= QUICK;
    }
    if !ops().any(|opcode| RETURNS.contains(&opcode.0)) {
        levels |= KNOWS_WHAT_THROWS;
    }
    levels
}
