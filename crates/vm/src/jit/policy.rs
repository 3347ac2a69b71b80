//! When to compile a method, and when to compile it again.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use clinit_compiler::{Cause, Options, Symbol, limits as compiler_limits};

use super::oracle::Oracle;
use crate::machine::{Code, Frame, Outlook, Pending, Standing, Stop, native_stack_position};
use crate::{Thread, limits};

impl Code {
    fn machine_code(&self) -> Option<usize> {
        Some(self.entry.load(Acquire)).filter(|&entry| entry != self.uncompiled_entry())
    }

    pub(super) fn can_be_compiled(&self) -> bool {
        let fits = |body: &clinit_ir::Body| {
            body.insns.len() <= compiler_limits::MAX_METHOD_SIZE && body.frame_size <= compiler_limits::MAX_REGISTERS
        };
        self.shape.is_some()
            && self.bytecode().is_some_and(|bytecode| fits(&bytecode.body))
            && self.tier.recall(|history| Some(history.is_uncompilable)) != Some(true)
    }

    fn heat(&self) -> u32 {
        self.tier.calls().saturating_add(self.tier.laps.load(Relaxed) / limits::LAPS_PER_CALL)
    }

    fn entry_at_loop(&self, position: u32) -> Option<usize> {
        self.tier.recall_entry(Some(position), |entry| Some(entry.current.as_ref()?.addresses.start))
    }
}

impl Thread {
    /// For a frame that has just been pushed, when its method's countdown is at zero.
    #[inline]
    pub(crate) fn start_call(&mut self, frame: Frame) -> (Frame, Option<Stop>) {
        let code = frame.code();
        if code.machine_code().is_none() {
            self.consider_method(frame);
        }
        match code.machine_code().zip(code.shape) {
            Some((entry, shape)) if self.has_room_to_enter(frame) => self.enter_at_start(frame, entry, shape),
            _ => (frame, None),
        }
    }

    #[inline(never)]
    fn consider_method(&mut self, frame: Frame) {
        let (code, calls) = (frame.code(), frame.code().tier.calls());
        if !code.can_be_compiled() {
            return code.tier.ask_again_after(1 << 30);
        }
        let Outlook { is_eager, records, .. } = self.shared().outlook;
        code.tier.ask_again_after(if is_eager { 0 } else { calls.clamp(limits::FIRST_LOOK, limits::CALLS_PER_LOOK) });
        if records && calls == limits::WARM {
            self.lock_vm(frame);
            let key = self.key_of(code, None);
            self.compiler_mut().store.note_warm(key);
        }
        self.seek_code(frame, None, is_eager || code.heat() >= limits::HOT);
    }

    /// For a frame that is at a loop which has run so many more laps.
    pub(crate) fn count_laps(&mut self, frame: Frame) -> (Frame, Option<Stop>) {
        let (code, position) = (frame.code(), frame.position() as u32);
        if code.entry_at_loop(position).is_none() && code.can_be_compiled() {
            self.consider_loop(frame);
        }
        match code.entry_at_loop(position).zip(code.shape) {
            Some((entry, shape)) if self.has_room_to_enter(frame) => self.enter_at_loop(frame, entry, shape),
            _ => (frame, None),
        }
    }

    fn consider_loop(&mut self, frame: Frame) {
        let (code, tier) = (frame.code(), &frame.code().tier);
        let is_same_call = tier.calls_at_last_lap.swap(tier.calls(), Relaxed) == tier.calls();
        let laps = if is_same_call { tier.laps_in_call.load(Relaxed) } else { 0 }.saturating_add(limits::LAPS_PER_LOOK);
        tier.laps_in_call.store(laps, Relaxed);
        tier.laps.store(tier.laps.load(Relaxed).saturating_add(limits::LAPS_PER_LOOK), Relaxed);
        let is_long = self.shared().outlook.is_eager || laps >= limits::HOT_LAPS;
        if is_long || laps.is_power_of_two() {
            self.seek_code(frame, Some(frame.position() as u32), is_long);
        }
        if tier.calls() > 1 && code.machine_code().is_none() && code.heat() >= limits::HOT {
            self.seek_code(frame, None, true);
        }
    }

    /// Loads code for the frame's method if some is ready or stored, or else has it compiled if it is hot.
    fn seek_code(&mut self, frame: Frame, loop_at: Option<u32>, is_hot: bool) {
        let (code, outlook) = (frame.code(), &self.shared().outlook);
        let is_pending = code.tier.recall_entry(loop_at, |entry| Some(entry.is_pending)) == Some(true);
        let is_due = is_hot && !is_pending && outlook.backlog.has_room();
        let (may_be_stored, has_finished) = (outlook.has_stored_code && !is_pending, outlook.backlog.has_finished());
        if !is_due && !may_be_stored && !has_finished {
            return;
        }
        // Unless the method must be compiled now, it is better interpreted a little longer than kept waiting.
        if outlook.is_eager {
            self.lock_vm(frame);
        } else if !self.try_lock_vm(frame) {
            return;
        }
        let is_stored = may_be_stored && self.compiler().store.versions(self.key_of(code, loop_at)) > 0;
        if !is_due && !is_stored && !has_finished {
            return;
        }
        self.with_compiler(|t| {
            t.install_finished();
            let has_code = code.tier.change_entry(loop_at, |entry| entry.current.is_some() || entry.is_pending);
            let has_code = has_code || is_stored && t.install_stored(code, loop_at);
            if is_due && !has_code {
                t.compile(code, loop_at);
            }
        });
    }

    /// Does `work`, unless this is Java code that such work has come to run, or the Rust stack is low.
    pub(super) fn with_compiler(&mut self, work: impl FnOnce(&mut Thread)) {
        if self.compiler().is_busy
            || native_stack_position() < self.native_stack_limit
            || self.prepare_hierarchy().is_none()
        {
            return;
        }
        let mark = self.root_count();
        self.compiler_mut().is_busy = true;
        work(self);
        self.compiler_mut().is_busy = false;
        self.release_roots(mark);
    }

    fn compile(&mut self, code: &Code, loop_at: Option<u32>) {
        let attempts = code.tier.change_entry(loop_at, |entry| {
            entry.attempts = entry.attempts.saturating_add(1);
            entry.attempts
        });
        let options = Options {
            loop_at,
            speculates: attempts <= limits::MAX_SPECULATIONS,
            hoists_checks: !code.tier.change(|history| history.has_failed_hoisted_check),
            is_ahead_of_time: false,
            exits_at_random: self.compiler().exits_at_random,
        };
        if self.submit(code, options, self.outlook.is_eager) {
            code.tier.change_entry(loop_at, |entry| entry.is_pending = true);
            self.install_finished();
        } else {
            code.tier.change(|history| history.is_uncompilable = true);
        }
    }

    /// Builds the method's graph, and gives it to the worker. With `waits`, it has been finished when this returns.
    pub(super) fn submit(&mut self, code: &Code, options: Options, waits: bool) -> bool {
        let (target, mut oracle) = (self.compiler().target, Oracle::recording(self, code, options.is_ahead_of_time));
        let Some(draft) = clinit_compiler::build(&mut oracle, &target, Symbol(0), options) else { return false };
        let (bindings, assumptions) = oracle.finish();
        let compiler = self.compiler_mut();
        compiler.jobs += 1;
        compiler.pending.insert(compiler.jobs, Pending { loop_at: options.loop_at, bindings, assumptions });
        if waits {
            compiler.worker.compile_now(compiler.jobs, draft)
        } else {
            compiler.worker.submit(compiler.jobs, draft)
        }
        true
    }

    /// Looks into why the code at this address has failed a check. It goes on being used until there is better.
    pub(super) fn review(&mut self, address: usize, cause: Cause) {
        let Some(compiled) = self.compiler().units.get(&address).cloned() else { return };
        let Some(code) = compiled.bindings.code(Symbol(0)).filter(|_| compiled.standing.get() == Standing::Current)
        else {
            return;
        };
        code.tier.laps_in_call.store(0, Relaxed);
        self.with_compiler(|t| {
            if compiled.unit.is_ahead_of_time && compiled.countdown.load(Relaxed) <= 0 {
                return t.retire(&compiled, Standing::Replaced);
            }
            if compiled.unit.is_ahead_of_time {
                return t.open_ready_groups(&compiled);
            }
            t.install_finished();
            let (is_pending, attempts) =
                code.tier.change_entry(compiled.loop_at, |entry| (entry.is_pending, entry.attempts));
            if is_pending || attempts >= limits::MAX_COMPILATIONS || compiled.standing.get() != Standing::Current {
                return;
            }
            let has_lost_bet = compiled.has_lost_a_bet();
            if !has_lost_bet && cause != Cause::HoistedCheck || t.install_stored(code, compiled.loop_at) {
                return;
            }
            if compiled.exits.load(Relaxed) >= limits::EXITS_BEFORE_RECOMPILING || t.outlook.is_eager {
                code.tier.change(|history| history.has_failed_hoisted_check |= !has_lost_bet);
                t.compile(code, compiled.loop_at);
            }
        });
    }
}
