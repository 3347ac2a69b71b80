//! The `StackMapTable` attribute (JVMS 4.7.4), read into whole frames.

use std::ops::Range;

use clinit_classfile::{CpIndex, FrameChange, FrameItem, StackMapFault, StackMapReader};
use clinit_linker::ErrorClass;

use super::Checker;
use super::frame::View;
use super::report::Reason;
use crate::jvm::types::Type;
use crate::jvm::{Step, Stop};

const NEW: u8 = 0xbb;

#[derive(Default)]
pub(super) struct StackMap {
    frames: Vec<Frame>,
    /// A frame that only keeps, drops or adds locals shares them with the one before it where it can.
    locals: Vec<Type>,
    stacks: Vec<Type>,
}

#[derive(Clone)]
struct Frame {
    pc: u32,
    locals: Range<usize>,
    stack: Range<usize>,
    this_uninitialized: bool,
}

impl StackMap {
    #[inline]
    pub fn pc(&self, index: usize) -> Option<u32> {
        self.frames.get(index).map(|frame| frame.pc)
    }

    #[inline]
    pub fn index_of(&self, pc: u32) -> Option<usize> {
        self.frames.binary_search_by_key(&pc, |frame| frame.pc).ok()
    }

    #[inline]
    pub fn view(&self, index: usize) -> View<'_> {
        let Frame { locals, stack, this_uninitialized, .. } = self.frames[index].clone();
        View { locals: &self.locals[locals], stack: &self.stacks[stack], this_uninitialized }
    }
}

impl From<StackMapFault> for Stop {
    fn from(fault: StackMapFault) -> Stop {
        unreadable(match fault {
            StackMapFault::Truncated => "access beyond the end of attribute",
            StackMapFault::ReservedFrameType => "reserved frame type",
            StackMapFault::UnknownItem => "bad verification type",
        })
    }
}

fn unreadable(why: &str) -> Stop {
    Stop::rejected_for_good(ErrorClass::ClassFormat, format!("StackMapTable format error: {why}"))
}

impl Checker<'_, '_> {
    pub(super) fn read_stack_map(&mut self) -> Step {
        self.map.frames.clear();
        let Some(mut reader) = self.code.stack_map() else { return Ok(()) };
        let first = self.frame.view();
        first.locals.clone_into(&mut self.map.locals);
        self.map.stacks.clear();
        let mut frame =
            Frame { pc: 0, locals: 0..first.locals.len(), stack: 0..0, this_uninitialized: first.this_uninitialized };
        for index in 0..reader.count()?.into() {
            self.read_frame(&mut reader, &mut frame)?;
            self.map.frames.push(frame.clone());
            if !self.is_start(frame.pc) {
                let shown = [Some((frame.pc, self.map.view(index))), None];
                return Err(self.reject_with(0, Reason::BadFrame, shown, "StackMapTable error: bad offset"));
            }
        }
        if reader.is_at_end() { Ok(()) } else { Err(unreadable("wrong attribute size")) }
    }

    /// Turns `frame` into the next one.
    fn read_frame(&mut self, reader: &mut StackMapReader<'_>, frame: &mut Frame) -> Step {
        let change;
        (frame.pc, change) = reader.frame()?;
        let stack_items = match change {
            FrameChange::Same { stack_items, .. } => stack_items.into(),
            FrameChange::Chop(count) => {
                for _ in 0..count {
                    let last = self.map.locals[frame.locals.clone()].last().ok_or_else(|| self.bad_size())?;
                    frame.locals.end -= 1 + usize::from(last.is_high_half());
                }
                self.cx.spend(frame.locals.len())?;
                frame.this_uninitialized = self.map.locals[frame.locals.clone()].contains(&Type::UNINITIALIZED_THIS);
                0
            }
            FrameChange::Append(count) => {
                self.append_locals(reader, frame, count.into())?;
                0
            }
            FrameChange::Full => {
                (frame.locals, frame.this_uninitialized) = (0..0, false);
                let count = reader.count()?;
                self.append_locals(reader, frame, count)?;
                reader.count()?
            }
        };
        let start = self.map.stacks.len();
        self.read_items(reader, stack_items, |map| &mut map.stacks)?;
        frame.stack = start..self.map.stacks.len();
        if frame.stack.len() > self.code.max_stack.into() {
            return Err(self.bad_size());
        }
        self.cx.keep(frame.stack.len())
    }

    fn append_locals(&mut self, reader: &mut StackMapReader<'_>, frame: &mut Frame, count: u16) -> Step {
        let known = self.map.locals.len();
        if frame.locals.end != known {
            self.map.locals.extend_from_within(frame.locals.clone());
            frame.locals.start = known;
        }
        self.read_items(reader, count, |map| &mut map.locals)?;
        frame.locals.end = self.map.locals.len();
        frame.this_uninitialized |= self.map.locals[known..].contains(&Type::UNINITIALIZED_THIS);
        if frame.locals.len() > self.code.max_locals.into() {
            return Err(self.bad_size());
        }
        self.cx.keep(frame.locals.end - known)
    }

    #[inline]
    fn read_items(
        &mut self,
        reader: &mut StackMapReader<'_>,
        count: u16,
        list: fn(&mut StackMap) -> &mut Vec<Type>,
    ) -> Step {
        let mut names_every_new = true;
        for _ in 0..count {
            let item = match reader.item()? {
                FrameItem::Top => Type::TOP,
                FrameItem::Integer => Type::INT,
                FrameItem::Float => Type::FLOAT,
                FrameItem::Double => Type::DOUBLE,
                FrameItem::Long => Type::LONG,
                FrameItem::Null => Type::NULL,
                FrameItem::UninitializedThis => Type::UNINITIALIZED_THIS,
                FrameItem::Object(index) => self.cx.class_at(index).ok_or_else(|| unreadable("bad class index"))?,
                FrameItem::Uninitialized(pc) => {
                    names_every_new &= self.class_made_at(pc.into()).is_some();
                    Type::uninitialized(pc.into())
                }
            };
            list(&mut self.map).extend(item.slots());
        }
        if names_every_new {
            return Ok(());
        }
        Err(self.malformed(format_args!("StackMapTable format error: bad offset for Uninitialized")))
    }

    /// The operand of the `new` at `pc`, if one is there.
    pub(super) fn class_made_at(&self, pc: u32) -> Option<CpIndex> {
        match self.code.bytecode.get(pc as usize..)? {
            &[NEW, high, low, ..] if self.is_start(pc) => Some(CpIndex(u16::from_be_bytes([high, low]))),
            _ => None,
        }
    }

    fn bad_size(&self) -> Stop {
        self.malformed(format_args!("StackMapTable format error: bad type array size"))
    }
}
