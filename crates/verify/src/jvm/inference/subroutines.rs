//! `jsr` and `ret` (JVMS 4.10.2.5): after a call, the locals that the subroutine left alone are the caller's again.

use super::Inference;
use super::reject;
use super::state::{State, Subroutine};
use crate::jvm::Step;
use crate::jvm::types::Type;

/// A `jsr`.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub pc: u32,
    pub entry: u32,
    /// The offset of the next instruction, to which the subroutine returns.
    pub next: u32,
    /// The one `ret` that returns there, once it has been reached.
    pub returned_from: Option<u32>,
}

impl Inference<'_, '_> {
    pub(super) fn call_subroutine(&mut self, entry: u32, mut state: State) -> Step {
        self.require(
            state.subroutines.iter().all(|subroutine| subroutine.entry != entry),
            "Recursive call to jsr entry",
        )?;
        state.subroutines.push(Subroutine { entry, used: vec![false; self.code.max_locals.into()] });
        forget_new_objects(&mut state);
        let call = self.calls.binary_search_by_key(&self.cx.place.pc, |call| call.pc).expect("every jsr is listed");
        self.pending.extend(self.calls[call].returned_from);
        self.flow_to(entry, &state)
    }

    pub(super) fn leave_subroutine(&mut self, slot: u16, mut state: State) -> Step {
        let pc = self.cx.place.pc;
        let entry = state.locals[usize::from(slot)].subroutine().expect("the local was checked");
        forget_new_objects(&mut state);
        self.cx.spend(self.calls.len())?;
        for index in (0..self.calls.len()).rev() {
            let call = self.calls[index];
            if call.entry != entry {
                continue;
            }
            self.require((call.next as usize) < self.marks.len(), "Falling off the end of the code")?;
            self.require(call.returned_from.is_none_or(|ret| ret == pc), "Multiple returns to single jsr")?;
            self.calls[index].returned_from = Some(pc);
            if let Some(caller) = self.states.get(&call.pc) {
                let returned = returned_to(caller, &state, entry);
                self.flow_to(call.next, &returned.ok_or_else(|| reject(self.cx, "Illegal return from subroutine"))?)?;
            }
        }
        Ok(())
    }
}

/// The state after the call; `None` unless every path to the `ret` is inside the subroutine.
fn returned_to(caller: &State, callee: &State, entry: u32) -> Option<State> {
    let depth = callee.subroutines.iter().position(|subroutine| subroutine.entry == entry)?;
    let used = callee.subroutines[depth].used.iter().take(caller.locals.len().max(callee.locals.len()));
    let local = |(slot, &is_used)| {
        if is_used { callee } else { caller }.locals.get::<usize>(slot).copied().unwrap_or(Type::TOP)
    };
    let (locals, subroutines) = (used.enumerate().map(local).collect(), callee.subroutines[..depth].to_vec());
    Some(State { locals, subroutines, stack: callee.stack.clone(), ..*callee })
}

/// An object that is not yet initialised can't be carried into a subroutine or out of one.
fn forget_new_objects(state: &mut State) {
    let slots = state.locals.iter_mut().chain(&mut state.stack);
    slots.filter(|slot| slot.made_at().is_some()).for_each(|slot| *slot = Type::TOP);
}
