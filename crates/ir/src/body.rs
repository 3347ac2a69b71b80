//! A lowered method.

use std::ops::Range;

use clinit_model::ClassIndex;

use crate::insn::{Args, Insn, Label, Reg};

/// A method's code as register instructions.
///
/// [`lower`](crate::lower) guarantees that every register named lies within the frame (both halves, if wide), that
/// every label and table index is in range, and that control never runs off the end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Body {
    pub insns: Vec<Insn>,
    /// Where each instruction came from: a byte offset in a class file, a code-unit offset in dex.
    pub pcs: Vec<u32>,
    /// In slots.
    pub frame_size: u16,
    /// The arguments, receiver first, arrive in the `arg_slots` registers from this one on.
    pub first_arg: Reg,
    pub arg_slots: u16,
    /// The registers below this one are a class file's local variables, which keep their objects alive until
    /// they are overwritten.
    pub locals_end: Reg,
    pub arg_pool: Vec<Reg>,
    pub switches: Vec<Switch>,
    pub array_data: Vec<ArrayData>,
    /// In the order in which they are tried.
    pub handlers: Vec<Handler>,
}

impl Body {
    pub fn args(&self, args: Args) -> &[Reg] {
        &self.arg_pool[args.start as usize..][..args.len.into()]
    }

    /// The handlers that may catch what the instruction at `at` throws, in the order in which they are tried.
    pub fn handlers_at(&self, at: Label) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().filter(move |handler| handler.range.contains(&at))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handler {
    pub range: Range<Label>,
    /// `None` catches everything.
    pub class: Option<ClassIndex>,
    pub target: Label,
    /// Receives the exception.
    pub exception: Reg,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Switch {
    pub keys: SwitchKeys,
    /// One for each key.
    pub targets: Box<[Label]>,
    pub default: Label,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SwitchKeys {
    /// Consecutive keys, from this one on.
    From(i32),
    Sorted(Box<[i32]>),
}

impl Switch {
    #[inline]
    pub fn target(&self, value: i32) -> Label {
        self.target_of(self.case(value))
    }

    /// The position of `value` among the keys. The default comes after the last.
    #[inline]
    pub fn case(&self, value: i32) -> usize {
        match &self.keys {
            SwitchKeys::From(first) => (value.wrapping_sub(*first) as u32 as usize).min(self.targets.len()),
            SwitchKeys::Sorted(keys) => keys.binary_search(&value).unwrap_or(keys.len()),
        }
    }

    #[inline]
    pub fn target_of(&self, case: usize) -> Label {
        self.targets.get(case).copied().unwrap_or(self.default)
    }
}

/// The first elements of a primitive array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayData {
    /// 1, 2, 4 or 8 bytes.
    pub element_size: u8,
    /// Little-endian.
    pub bytes: Box<[u8]>,
}
