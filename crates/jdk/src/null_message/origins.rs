//! Which instruction pushed each slot of the operand stack.

use clinit_classfile::{Code, ConstantPool, Instruction, InvokeKind, Kind};
use clinit_model::{FieldType, MethodDescriptor};
use rustc_hash::FxHashMap;

/// The stack slots that one analysis may record.
const MAX_SLOTS: usize = 1_000_000;

/// The state before an instruction.
#[derive(Clone, Default)]
pub struct State {
    /// The pc that pushed each slot, if that is the same on every path.
    stack: Vec<Option<u32>>,
    /// A bit for each of the first locals that may have been stored to.
    written: u64,
}

impl State {
    /// For the slot that is `depth` below the top one.
    pub fn origin(&self, depth: usize) -> Option<u32> {
        *self.stack.iter().rev().nth(depth)?
    }

    pub fn may_have_written(&self, local: u16) -> bool {
        self.written.checked_shr(local.into()).is_none_or(|bits| bits & 1 == 1)
    }

    fn merge(&mut self, other: &State) {
        self.stack.iter_mut().zip(&other.stack).filter(|(a, b)| *a != *b).for_each(|(a, _)| *a = None);
        self.written |= other.written;
    }

    /// `None` if the code is not sound.
    fn apply(&mut self, pool: &ConstantPool, pc: u32, instruction: Instruction) -> Option<()> {
        use Instruction::*;
        let (copied, skipped) = match instruction {
            Dup => (1, 0),
            DupX1 | Swap => (1, 1),
            DupX2 => (1, 2),
            Dup2 => (2, 0),
            Dup2X1 => (2, 1),
            Dup2X2 => (2, 2),
            _ => (0, 0),
        };
        let bottom = self.stack.len().checked_sub(copied + skipped)?;
        self.stack.splice(bottom..bottom, self.stack[bottom + skipped..].to_vec());

        let (popped, pushed) = stack_effect(pool, instruction)?;
        self.stack.truncate(self.stack.len().checked_sub(popped)?);
        self.stack.extend(std::iter::repeat_n(Some(pc), pushed));
        if let Store(kind, local) = instruction {
            self.written |= (if kind.is_wide() { 0b11u64 } else { 1 }).checked_shl(local.into()).unwrap_or(0);
        }
        Some(())
    }
}

/// Sweeps the code in order until `goal` has a state. Like HotSpot, it does not wait for loops to settle.
pub fn trace(pool: &ConstantPool, code: &Code, goal: u32) -> FxHashMap<u32, State> {
    let caught = |pc| (pc, State { stack: vec![Some(pc)], written: 0 });
    let mut states: FxHashMap<u32, State> = code.handlers.map(|entry| caught(entry.handler.into())).collect();
    states.insert(0, State::default());
    let mut slots = 0;
    loop {
        let known = states.len();
        let mut pc = 0;
        while let Ok((instruction, next)) = clinit_classfile::decode(code.bytecode, pc) {
            if let Some(mut state) = states.get(&pc).cloned() {
                slots += state.stack.len();
                if pc == goal || slots > MAX_SLOTS || state.apply(pool, pc, instruction).is_none() {
                    return states;
                }
                for successor in successors(instruction, next) {
                    states.entry(successor).and_modify(|known| known.merge(&state)).or_insert_with(|| state.clone());
                }
            }
            pc = next;
        }
        if states.len() == known {
            return states;
        }
    }
}

fn successors(instruction: Instruction, next: u32) -> Vec<u32> {
    use Instruction::*;
    match instruction {
        If(_, target) | IfNull(_, target) | IfCompareInt(_, target) | IfCompareReference(_, target) => {
            vec![next, target]
        }
        Goto(target) | Jsr(target) => vec![target],
        Switch(switch) => switch.cases().map(|(_, target)| target).chain([switch.default]).collect(),
        Return(_) | Throw | Ret(_) => Vec::new(),
        _ => vec![next],
    }
}

/// The slots that an instruction pops and pushes, beyond any that it copies. A cast leaves its operand as it is.
pub fn stack_effect(pool: &ConstantPool, instruction: Instruction) -> Option<(usize, usize)> {
    use Instruction::*;
    let slots = |kind: Kind| 1 + usize::from(kind.is_wide());
    let field = |index| Some(FieldType::parse(pool.member_descriptor(index)?)?.slots());
    let call = |index, receiver| {
        let descriptor = MethodDescriptor::parse(pool.member_descriptor(index)?)?;
        Some((receiver + descriptor.parameter_slots(), descriptor.result().map_or(0, FieldType::slots)))
    };
    Some(match instruction {
        Nop | Increment { .. } | Goto(_) | Ret(_) | Return(_) | CheckCast(_) => (0, 0),
        Dup | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2 => (0, 0),
        ConstNull | ConstInt(_) | ConstFloat(_) | Ldc(_) | New(_) | Jsr(_) => (0, 1),
        ConstLong(_) | ConstDouble(_) | Ldc2(_) => (0, 2),
        Pop | Swap | If(..) | IfNull(..) | Switch(_) | Throw | MonitorEnter | MonitorExit => (1, 0),
        Pop2 | IfCompareInt(..) | IfCompareReference(..) => (2, 0),
        NewPrimitiveArray(_) | NewReferenceArray(_) | ArrayLength | InstanceOf(_) => (1, 1),
        CompareFloat(_) => (2, 1),
        CompareLong | CompareDouble(_) => (4, 1),
        Load(kind, _) => (0, slots(kind)),
        Store(kind, _) => (slots(kind), 0),
        ArrayLoad(element) => (2, slots(element.stack_kind())),
        ArrayStore(element) => (2 + slots(element.stack_kind()), 0),
        Binary(op, kind) => (slots(kind) + if op.is_shift() { 1 } else { slots(kind) }, slots(kind)),
        Negate(kind) => (slots(kind), slots(kind)),
        Convert { from, to } => (slots(from), slots(to.stack_kind())),
        NewMultiArray { dimensions, .. } => (dimensions.into(), 1),
        GetStatic(index) => (0, field(index)?),
        PutStatic(index) => (field(index)?, 0),
        GetField(index) => (1, field(index)?),
        PutField(index) => (1 + field(index)?, 0),
        Invoke(InvokeKind::Static, index) | InvokeDynamic(index) => call(index, 0)?,
        Invoke(_, index) => call(index, 1)?,
    })
}
