//! The message of a `VerifyError`, with the "Exception Details" that HotSpot gives it.

use std::fmt::{self, Display, Write};

use clinit_classfile::{CpIndex, FrameChange, FrameItem, StackMapFault, StackMapReader, mnemonic};
use clinit_linker::ErrorClass;
use clinit_model::descriptor::java_method;

use super::Checker;
use super::frame::View;
use crate::jvm::Stop;
use crate::jvm::types::Type;
use crate::limits::MAX_LISTING_BYTES;

/// Where a type was found.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Local(usize),
    Stack(usize),
    MapLocal(usize),
    MapStack(usize),
    Pool(CpIndex),
    Signature,
    Implicit,
}

#[derive(Clone, Copy)]
pub(super) enum Reason {
    Bytecode,
    /// The type found, and the one wanted if there is just one.
    WrongType((Type, Origin), Option<(Type, Origin)>),
    Flags,
    PoolIndex(CpIndex),
    LocalIndex(u16),
    StackSize,
    Overflow,
    Underflow,
    MissingFrame,
    BadFrame,
}

impl Reason {
    pub fn mismatch(found: (Type, Origin), wanted: (Type, Origin)) -> Reason {
        Reason::WrongType(found, Some(wanted))
    }
}

/// The current frame and the stack map's, each with its offset, as far as they are shown.
type Frames<'f> = [Option<(u32, View<'f>)>; 2];

impl Checker<'_, '_> {
    /// Rejects the current instruction.
    #[cold]
    #[inline(never)]
    pub(super) fn reject(&self, reason: Reason, message: impl Display) -> Stop {
        let is_about_frame =
            matches!(reason, Reason::Underflow | Reason::WrongType((_, Origin::Local(_) | Origin::Stack(_)), _));
        let frame = is_about_frame.then(|| (self.pc(), self.frame.marked_view()));
        self.reject_with(self.pc(), reason, [frame, None], message)
    }

    /// Rejects the step from `frame` to the stack map's frame at `index`.
    #[cold]
    pub(super) fn reject_at_frame(&self, index: usize, frame: View<'_>, reason: Reason, message: impl Display) -> Stop {
        let target = self.map.pc(index).unwrap_or_default();
        let pc = if matches!(reason, Reason::StackSize) { self.pc() } else { target };
        self.reject_with(pc, reason, [Some((self.pc(), frame)), Some((target, self.map.view(index)))], message)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn reject_with(&self, pc: u32, reason: Reason, frames: Frames<'_>, message: impl Display) -> Stop {
        let mut text = format!("{message}\nException Details:\n");
        self.write_details(&mut text, pc, reason, frames).expect("writing to a string can't fail");
        Stop::rejected(ErrorClass::Verify, text)
    }

    /// Rejects the slot that was popped last, naming the instruction.
    #[cold]
    pub(super) fn bad_operand_here(&self, wanted: Option<Type>) -> Stop {
        let reason = Reason::WrongType(self.frame.popped(), wanted.map(|wanted| (wanted, Origin::Implicit)));
        self.reject(reason, format_args!("Bad type on operand stack in {}", self.mnemonic(self.pc())))
    }

    #[cold]
    pub(super) fn bad_class(&self, index: CpIndex, class: Type, message: impl Display) -> Stop {
        self.reject(Reason::WrongType((class, Origin::Pool(index)), None), message)
    }

    /// Rejects an operand that names no constant, or one of the wrong kind.
    #[cold]
    pub(super) fn bad_constant(&self, index: CpIndex) -> Stop {
        let what = if self.cx.is_in_pool(index) { "type at constant pool entry" } else { "constant pool index" };
        self.reject(
            Reason::PoolIndex(index),
            format_args!("Illegal {what} {index} in class {}", self.cx.class.java_name()),
        )
    }

    /// A `ClassFormatError` that only the verifier can find.
    #[cold]
    pub(super) fn malformed(&self, message: fmt::Arguments<'_>) -> Stop {
        let (class, method) = (self.cx.class, self.cx.method());
        let method = match self.cx.release {
            ..=8 => format!("{}.{}{}", class.java_name(), method.name(), method.descriptor()),
            _ => format!("'{}'", java_method(class.name(), method.name(), method.descriptor())),
        };
        Stop::rejected(ErrorClass::ClassFormat, format!("{message} in method {method}"))
    }

    pub(super) fn mnemonic(&self, pc: u32) -> &'static str {
        self.code.bytecode.get(pc as usize).map_or("<invalid>", |&opcode| mnemonic(opcode).unwrap_or("<illegal>"))
    }

    fn write_details(&self, out: &mut String, pc: u32, reason: Reason, frames: Frames<'_>) -> fmt::Result {
        let (class, method) = (self.cx.class.name(), self.cx.method());
        writeln!(
            out,
            "  Location:\n    {class}.{}{} @{pc}: {}",
            method.name(),
            method.descriptor(),
            self.mnemonic(pc)
        )?;
        writeln!(out, "  Reason:\n    {}", self.explain(reason))?;
        for (title, frame) in ["Current", "Stackmap"].into_iter().zip(frames) {
            let Some((pc, frame)) = frame else { continue };
            let flags = if frame.this_uninitialized { " flagThisUninit" } else { "" };
            writeln!(out, "  {title} Frame:\n    bci: @{pc}\n    flags: {{{flags} }}")?;
            writeln!(out, "    locals: {{{} }}\n    stack: {{{} }}", self.list(frame.locals), self.list(frame.stack))?;
        }
        self.write_bytecode(out)?;
        if !self.code.handlers.is_empty() {
            writeln!(out, "  Exception Handler Table:")?;
        }
        for entry in self.code.handlers {
            writeln!(out, "    bci [{}, {}] => handler: {}", entry.start, entry.end, entry.handler)?;
        }
        if let Some(mut reader) = self.code.stack_map() {
            writeln!(out, "  Stackmap Table:")?;
            for frame in (0..reader.count().unwrap_or(0)).map_while(|_| describe_frame(&mut reader).ok()) {
                writeln!(out, "    {frame}")?;
            }
        }
        Ok(())
    }

    fn write_bytecode(&self, out: &mut String) -> fmt::Result {
        writeln!(out, "  Bytecode:")?;
        let prefix = if self.cx.release <= 8 { "0x" } else { "" };
        // HotSpot prints an empty row after a last row that is full, so the range includes its end.
        for start in (0..=self.code.bytecode.len()).step_by(16) {
            let mut digits = String::new();
            for (column, byte) in self.code.bytecode[start..].iter().take(16).enumerate() {
                write!(digits, "{}{byte:02x}", if column % 2 == 0 { " " } else { "" })?;
            }
            writeln!(out, "    {prefix}{start:07x}:{digits:40}")?;
        }
        Ok(())
    }

    fn explain(&self, reason: Reason) -> String {
        match reason {
            Reason::Bytecode => "Error exists in the bytecode".into(),
            Reason::WrongType(found, None) => format!("Invalid type: {}", self.trace(found)),
            Reason::WrongType(found, Some(wanted)) => {
                format!("Type {} is not assignable to {}", self.trace(found), self.trace(wanted))
            }
            Reason::Flags => "Current frame's flags are not assignable to stack map frame's.".into(),
            Reason::PoolIndex(index) => format!("Constant pool index {index} is invalid"),
            Reason::LocalIndex(slot) => format!("Local index {slot} is invalid"),
            Reason::StackSize => "Current frame's stack size doesn't match stackmap.".into(),
            Reason::Overflow => "Exceeded max stack size.".into(),
            Reason::Underflow => "Attempt to pop empty stack.".into(),
            Reason::MissingFrame => "Expected stackmap frame at this location.".into(),
            Reason::BadFrame => "Invalid stackmap specification.".into(),
        }
    }

    fn trace(&self, (found, origin): (Type, Origin)) -> String {
        let name = self.describe(found);
        match origin {
            Origin::Local(slot) => format!("{name} (current frame, locals[{slot}])"),
            Origin::Stack(slot) => format!("{name} (current frame, stack[{slot}])"),
            Origin::MapLocal(slot) => format!("{name} (stack map, locals[{slot}])"),
            Origin::MapStack(slot) => format!("{name} (stack map, stack[{slot}])"),
            Origin::Pool(index) => format!("{name} (constant pool {index})"),
            Origin::Signature => format!("{name} (from method signature)"),
            Origin::Implicit => name,
        }
    }

    fn list(&self, types: &[Type]) -> String {
        let mut text = String::new();
        for &listed in types {
            if text.len() > MAX_LISTING_BYTES {
                return text + ", ...";
            }
            text += if text.is_empty() { " " } else { ", " };
            text += &self.describe(listed);
        }
        text
    }

    fn describe(&self, described: Type) -> String {
        let word = match described {
            Type::TOP => "top",
            Type::INT => "integer",
            Type::FLOAT => "float",
            Type::LONG => "long",
            Type::DOUBLE => "double",
            Type::LONG_HIGH => "long_2nd",
            Type::DOUBLE_HIGH => "double_2nd",
            Type::NULL => "null",
            Type::UNINITIALIZED_THIS => "uninitializedThis",
            Type::ANY_REFERENCE => "reference type",
            Type::ANY_NARROW => "category1 type",
            Type::ANY_WIDE => "category2 type",
            _ => {
                let object = || format!("'{}'", self.cx.name_of(described));
                return described.made_at().map_or_else(object, |pc| format!("uninitialized {pc}"));
            }
        };
        word.into()
    }
}

fn describe_frame(reader: &mut StackMapReader<'_>) -> Result<String, StackMapFault> {
    let (pc, change) = reader.frame()?;
    Ok(match change {
        FrameChange::Same { stack_items: 0, extended: false } => format!("same_frame(@{pc})"),
        FrameChange::Same { stack_items: 0, extended: true } => format!("same_frame_extended(@{pc})"),
        FrameChange::Same { extended, .. } => {
            let form = if extended { "extended" } else { "frame" };
            format!("same_locals_1_stack_item_{form}(@{pc},{})", describe_items(reader, 1)?)
        }
        FrameChange::Chop(count) => format!("chop_frame(@{pc},{count})"),
        FrameChange::Append(count) => format!("append_frame(@{pc},{})", describe_items(reader, count.into())?),
        FrameChange::Full => {
            let mut counted = || reader.count().and_then(|count| describe_items(reader, count));
            format!("full_frame(@{pc},{{{}}},{{{}}})", counted()?, counted()?)
        }
    })
}

fn describe_items(reader: &mut StackMapReader<'_>, count: u16) -> Result<String, StackMapFault> {
    let describe = |item| match item {
        FrameItem::Object(index) => format!("Object[#{index}]"),
        FrameItem::Uninitialized(pc) => format!("Uninitialized[#{pc}]"),
        simple => format!("{simple:?}"),
    };
    Ok((0..count).map(|_| reader.item().map(describe)).collect::<Result<Vec<_>, _>>()?.join(","))
}
