//! Lowers class-file bytecode: the frame's layout, and the walk over the code.
//!
//! A frame holds the locals, the lock of a `synchronized` method, two scratch slots, and then the operand stack.

mod blocks;
mod control;
mod data;
mod stack;

use clinit_classfile::{Code, ConstantPool, Instruction, decode};
use clinit_model::{ClassIndex, Method};

use self::blocks::{Block, Blocks, Context};
use self::stack::Stack;
use crate::body::{Body, Handler};
use crate::builder::{Builder, within};
use crate::error::{LowerError, LowerErrorKind, Result};
use crate::insn::{Constant, Insn, Label, Reg};
use crate::limits;
use crate::signature::Signature;

pub(crate) fn lower(method: Method, code: &Code, pool: &ConstantPool) -> std::result::Result<Body, LowerError> {
    let mut lowerer = Lowerer::new(method, code, pool).map_err(|kind| LowerError { pc: 0, kind })?;
    lowerer.lower_method().map_err(|kind| lowerer.out.error(kind))?;
    let Lowerer { mut out, stack, blocks, .. } = lowerer;
    out.body.frame_size = stack.frame_size();
    out.finish(|_, id| blocks.start(id))
}

struct Lowerer<'a> {
    code: &'a Code<'a>,
    pool: &'a ConstantPool,
    signature: Signature<'a>,
    out: Builder,
    stack: Stack,
    blocks: Blocks,
    context: Context,
    /// Holds what a `synchronized` method locked, since the code may overwrite `this`.
    lock: Option<Reg>,
    scratch: Reg,
    /// The pieces of each exception-table entry, with the entry's position.
    handlers: Vec<(usize, Handler)>,
}

/// Whether control goes on to the next bytecode.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Continues,
    Ends,
}

impl<'a> Lowerer<'a> {
    fn new(method: Method<'a>, code: &'a Code, pool: &'a ConstantPool) -> Result<Self> {
        let signature = Signature::of(method)?;
        let is_synchronized = method.access().is_synchronized() && !method.is_class_initializer();
        let lock = is_synchronized.then_some(Reg(code.max_locals));
        let stack_base = code.max_locals.checked_add(u16::from(lock.is_some()) + 2).ok_or(LowerErrorKind::TooLarge)?;
        let arg_slots = signature.slots();
        if arg_slots > code.max_locals.into() {
            return Err(LowerErrorKind::BadRegister);
        }
        let mut out = Builder::new(code.bytecode.len() / 3 + 2);
        out.body.arg_slots = arg_slots as u16;
        out.body.locals_end = Reg(code.max_locals);
        Ok(Lowerer {
            code,
            pool,
            signature,
            out,
            stack: Stack::new(Reg(stack_base)),
            blocks: Blocks::new(code),
            context: Context::ROOT,
            lock,
            scratch: Reg(stack_base - 2),
            handlers: Vec::new(),
        })
    }

    fn lower_method(&mut self) -> Result<()> {
        if let Some(lock) = self.lock {
            self.acquire(lock);
        }
        let start = self.out.here();
        if self.blocks.is_target(0) {
            self.join(0)?;
        }
        self.lower_trace(0)?;
        while let Some(block) = self.blocks.next_pending() {
            self.enter(block)?;
            self.lower_trace(block.pc)?;
        }
        self.collect_handlers()?;
        self.lock.map_or(Ok(()), |lock| self.release_on_exceptions(lock, start))
    }

    /// Lowers consecutive bytecodes until control leaves them or meets code that is already lowered.
    fn lower_trace(&mut self, start_pc: u32) -> Result<()> {
        let start = self.out.here();
        let mut pc = start_pc;
        loop {
            let (instruction, next) = self.decode(pc)?;
            // A return is repeated rather than shared, which saves putting its value in place.
            let joins = pc != start_pc && self.blocks.is_target(pc) && !matches!(instruction, Instruction::Return(_));
            if joins && self.join(pc)? == Flow::Ends {
                break;
            }
            self.out.pc = pc;
            let flow = self.lower_instruction(instruction, next)?;
            pc = next;
            if flow == Flow::Ends {
                break;
            }
        }
        within(self.out.here().index(), limits::INSNS)?;
        self.cover(start)
    }

    #[inline(always)]
    fn decode(&self, pc: u32) -> Result<(Instruction<'a>, u32)> {
        let past_the_end = pc as usize >= self.code.bytecode.len();
        decode(self.code.bytecode, pc)
            .map_err(|_| if past_the_end { LowerErrorKind::BadTarget } else { LowerErrorKind::BadInstruction })
    }

    /// Falls into the block at `pc`.
    fn join(&mut self, pc: u32) -> Result<Flow> {
        let block = self.leave_for(pc)?;
        if block.start.is_some() || block.context != self.context {
            self.out.emit(Insn::Goto { target: block.id });
            return Ok(Flow::Ends);
        }
        self.enter(block).map(|()| Flow::Continues)
    }

    fn enter(&mut self, block: Block) -> Result<()> {
        self.context = block.context;
        self.blocks.place(block.id, self.out.here());
        self.stack.enter_block(&self.out, block.depth)
    }

    /// Readies the stack for a transfer to `pc`.
    fn leave_for(&mut self, pc: u32) -> Result<Block> {
        self.stack.flush(&mut self.out);
        self.blocks.reach(pc, self.context, self.stack.depth())
    }

    /// Notes which handlers cover the instructions of the trace that began at `start`, and queues their code.
    fn cover(&mut self, start: Label) -> Result<()> {
        let pcs = &self.out.body.pcs[start.index()..];
        let label = |bound: u16| Label(start.0 + pcs.partition_point(|&pc| pc < bound.into()) as u32);
        for (position, entry) in self.code.handlers.enumerate() {
            let range = label(entry.start)..label(entry.end);
            if !range.is_empty() {
                let target = self.blocks.reach(entry.handler.into(), self.context, 1)?.id;
                let class = entry.catch_type.map(|class| ClassIndex(class.0.into()));
                self.handlers.push((position, Handler { range, class, target, exception: self.stack.home(0) }));
            }
        }
        within(self.handlers.len(), limits::HANDLERS)
    }

    fn collect_handlers(&mut self) -> Result<()> {
        self.handlers.sort_by_key(|(position, _)| *position);
        self.handlers.dedup_by(|(position, piece), (last_position, last)| {
            let continues =
                position == last_position && last.range.end == piece.range.start && last.target == piece.target;
            if continues {
                last.range.end = piece.range.end;
            }
            continues
        });
        self.handlers.drain(..).try_for_each(|(_, handler)| self.out.add_handler(handler))
    }

    fn acquire(&mut self, lock: Reg) {
        self.out.emit(if self.signature.is_static {
            Insn::LoadConstant { dst: lock, constant: Constant::OwnClass }
        } else {
            Insn::Move { dst: lock, src: Reg(0) }
        });
        self.out.emit(Insn::MonitorEnter { object: lock });
    }

    fn release_on_exceptions(&mut self, lock: Reg, start: Label) -> Result<()> {
        let (end, exception) = (self.out.here(), self.scratch);
        let target = self.blocks.add_placed(end);
        self.out.emit(Insn::MonitorExit { object: lock });
        self.out.emit(Insn::Throw { exception });
        self.out.add_handler(Handler { range: start..end, class: None, target, exception })
    }
}
