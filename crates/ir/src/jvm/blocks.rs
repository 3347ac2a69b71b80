//! The blocks of a method, found as control reaches them, with a copy of each subroutine for each `jsr`.
//!
//! Inlining turns `jsr` and `ret` into gotos, and keeps exact the kinds of the locals that a subroutine leaves alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use clinit_classfile::{Code, Instruction};

use crate::builder::within;
use crate::error::{LowerErrorKind, Result};
use crate::insn::{Label, Reg};
use crate::limits;

/// A chain of subroutine calls. Callers are numbered before their callees.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Context(u32);

impl Context {
    /// The method itself.
    pub const ROOT: Context = Context(0);
}

struct SubroutineCall {
    caller: Context,
    entry: u32,
    return_pc: u32,
    /// Where the subroutine keeps its return address, if it starts by storing it.
    address_local: Option<Reg>,
}

#[derive(Clone, Copy)]
pub(super) struct Block {
    /// What branches name until the body is finished.
    pub id: Label,
    pub pc: u32,
    pub context: Context,
    /// The stack's height on entry.
    pub depth: usize,
    /// Where it starts, once it has been lowered.
    pub start: Option<Label>,
    /// The next block at the same pc.
    sibling: Option<Label>,
}

#[derive(Clone, Copy)]
enum Entry {
    /// No branch or handler leads here.
    None,
    Unreached,
    Blocks(Label),
}

pub(super) struct Blocks {
    /// By pc.
    entries: Vec<Entry>,
    blocks: Vec<Block>,
    /// By context, less one.
    calls: Vec<SubroutineCall>,
    /// Outer contexts come first, so that code which a subroutine jumps out to is shared rather than copied.
    pending: BinaryHeap<Reverse<(Context, u32, Label)>>,
}

impl Blocks {
    pub fn new(code: &Code) -> Blocks {
        let mut entries = Vec::new();
        for_each_target(code, |pc| {
            // Most methods have no branch, and need no table.
            entries.resize(code.bytecode.len(), Entry::None);
            if let Some(entry) = entries.get_mut(pc as usize) {
                *entry = Entry::Unreached;
            }
        });
        Blocks { entries, blocks: Vec::new(), calls: Vec::new(), pending: BinaryHeap::new() }
    }

    pub fn is_target(&self, pc: u32) -> bool {
        !matches!(self.entries.get(pc as usize), None | Some(Entry::None))
    }

    /// The block that control enters at `pc`, which is queued if it is new.
    pub fn reach(&mut self, pc: u32, context: Context, depth: usize) -> Result<Block> {
        let first = match self.entries.get(pc as usize) {
            Some(Entry::Blocks(first)) => Some(*first),
            Some(Entry::Unreached) => None,
            Some(Entry::None) | None => return Err(LowerErrorKind::BadTarget),
        };
        let mut siblings = std::iter::successors(first, |id| self.blocks[id.index()].sibling);
        if let Some(id) = siblings.find(|id| self.encloses(self.blocks[id.index()].context, context)) {
            let block = self.blocks[id.index()];
            return if block.depth == depth { Ok(block) } else { Err(LowerErrorKind::StackMismatch) };
        }
        within(self.blocks.len(), limits::INSNS)?;
        let id = Label(self.blocks.len() as u32);
        let block = Block { id, pc, context, depth, start: None, sibling: first };
        self.blocks.push(block);
        self.entries[pc as usize] = Entry::Blocks(id);
        self.pending.push(Reverse((context, pc, id)));
        Ok(block)
    }

    pub fn next_pending(&mut self) -> Option<Block> {
        let ids = std::iter::from_fn(|| self.pending.pop()).map(|Reverse((.., id))| id);
        ids.map(|id| self.blocks[id.index()]).find(|block| block.start.is_none())
    }

    pub fn place(&mut self, id: Label, start: Label) {
        self.blocks[id.index()].start = Some(start);
    }

    /// Names code that has no bytecode behind it.
    pub fn add_placed(&mut self, start: Label) -> Label {
        let id = Label(self.blocks.len() as u32);
        self.blocks.push(Block { id, pc: 0, context: Context::ROOT, depth: 0, start: Some(start), sibling: None });
        id
    }

    pub fn start(&self, id: Label) -> Option<Label> {
        self.blocks[id.index()].start
    }

    /// The context in which a `jsr` runs the subroutine at `entry`.
    pub fn call(&mut self, from: Context, entry: u32, return_pc: u32, address_local: Option<Reg>) -> Result<Context> {
        within(self.calls.len(), limits::SUBROUTINE_CALLS)?;
        // Subroutines can't recurse (JVMS 4.9.2), so an earlier call of this one was left by a jump.
        let caller = self.chain(from).find(|call| call.entry == entry).map_or(from, |call| call.caller);
        within(self.chain(caller).count(), limits::SUBROUTINE_DEPTH)?;
        self.calls.push(SubroutineCall { caller, entry, return_pc, address_local });
        Ok(Context(self.calls.len() as u32))
    }

    /// Where `ret local` leads. It may leave several subroutines at once.
    pub fn return_point(&self, from: Context, local: Reg) -> Result<(u32, Context)> {
        let call = self.chain(from).find(|call| call.address_local == Some(local)).or(self.innermost(from));
        call.map(|call| (call.return_pc, call.caller)).ok_or(LowerErrorKind::StrayRet)
    }

    fn innermost(&self, context: Context) -> Option<&SubroutineCall> {
        self.calls.get(context.0.checked_sub(1)? as usize)
    }

    fn chain(&self, context: Context) -> impl Iterator<Item = &SubroutineCall> {
        std::iter::successors(self.innermost(context), |call| self.innermost(call.caller))
    }

    fn encloses(&self, outer: Context, inner: Context) -> bool {
        outer == inner || self.chain(inner).any(|call| call.caller == outer)
    }
}

/// Visits the pcs that branches and handlers name. A bad instruction ends the search, and is reported if reached.
fn for_each_target(code: &Code, mut visit: impl FnMut(u32)) {
    use Instruction::*;
    code.handlers.for_each(|entry| visit(entry.handler.into()));
    let mut pc = 0;
    while let Ok((instruction, next)) = clinit_classfile::decode(code.bytecode, pc) {
        match instruction {
            If(_, target) | IfNull(_, target) | IfCompareInt(_, target) | IfCompareReference(_, target) => {
                visit(target)
            }
            Goto(target) => visit(target),
            Jsr(entry) => [entry, next].into_iter().for_each(&mut visit),
            Switch(switch) => switch.cases().map(|(_, target)| target).chain([switch.default]).for_each(&mut visit),
            _ => {}
        }
        pc = next;
    }
}
