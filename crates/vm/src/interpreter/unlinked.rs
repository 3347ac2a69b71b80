//! Running an instruction and leaving its op unlinked.
//!
//! A thread may use a class that it is still initialising, and every other must wait for that class (JVMS §5.5). A linked op
//! would let them pass. So unless the thread is alone, such a use is resolved each time.

use clinit_ir::{Insn, Reg};
use clinit_linker::FieldAccess as Access;

use super::link::Site;
use super::slow::Slots;
use crate::machine::Frame;
use crate::{ClassId, FieldId, Kind, MethodId, Obj, Result, Thread, Value};

/// An instruction that initialises a class, resolved.
#[derive(Clone, Copy)]
pub(super) enum ActiveUse {
    New { dst: Reg, class: ClassId },
    Static { field: FieldId, access: Access, value: Reg },
    Call { method: MethodId, appendix: Option<Obj> },
}

impl ActiveUse {
    pub fn class(self) -> ClassId {
        match self {
            ActiveUse::New { class, .. } => class,
            ActiveUse::Static { field, .. } => field.class,
            ActiveUse::Call { method, .. } => method.class,
        }
    }
}

impl Thread {
    /// Returns the frame to go on in.
    pub(super) fn run_unlinked(&mut self, site: Site, used: ActiveUse) -> Result<Frame> {
        let frame = site.frame;
        match used {
            ActiveUse::New { dst, class } => frame.set(dst, self.new_instance(class)?),
            ActiveUse::Static { field, access, value } => {
                self.access_field(frame, self.mirror(field.class), field, access, value)
            }
            ActiveUse::Call { method, appendix } => {
                let (Insn::Invoke { args, result, .. }
                | Insn::InvokePolymorphic { args, result, .. }
                | Insn::InvokeDynamic { args, result, .. }) = site.insn()
                else {
                    unreachable!("only a call names a method")
                };
                let arguments = site.body.args(args).iter().map(|&register| frame.get(register));
                let slots: Slots = arguments.chain(appendix.map(Obj::bits)).collect();
                return self.code_of(method).and_then(|code| self.enter(frame, code, &slots, result.dst));
            }
        }
        frame.advance();
        Ok(frame)
    }

    /// Moves a value between a field of `holder` and a register. Taking the lock and letting go of it order that as
    /// a `volatile` field needs.
    pub(super) fn access_field(&self, frame: Frame, holder: Obj, field: FieldId, access: Access, value: Reg) {
        let (offset, kind) = self.field_slot(field);
        let read = || Value::from_bits(kind, self.heap.read_bits(holder, offset, kind)).bits();
        let write = |bits| self.heap.write_bits(holder, offset, kind, bits);
        match (access.is_put(), kind) {
            (false, _) if kind.slots() == 2 => frame.set(value, read()),
            (false, _) => frame.set(value, read() as u32),
            (true, _) if kind.slots() == 2 => write(frame.get(value)),
            (true, Kind::Boolean) => write((frame.get::<u32>(value) & 1).into()),
            (true, _) => write(frame.get::<u32>(value).into()),
        }
    }
}
