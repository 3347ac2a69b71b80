//! The oracle as the compiler's runtime, and what the interpreter has counted.

use std::sync::atomic::Ordering::Relaxed;

use clinit_compiler::{Answer, Bet, Method, Question, Receivers, Runtime, Symbol, Wager};
use smallvec::SmallVec;

use super::Oracle;
use crate::machine::op::Op;
use crate::machine::{Code, Compiled, Dispatch, Tally};
use crate::{ClassId, limits};

impl<'vm> Runtime<'vm> for Oracle<'_> {
    fn ask(&mut self, question: Question) -> Option<Answer> {
        let key = (question, self.group);
        if let Some(&answer) = self.answers.get(&key) {
            return answer;
        }
        self.mentions.clear();
        let answer = self.answer(&key.0);
        self.record(key.0, answer)
    }

    fn method(&mut self, method: Symbol) -> Option<Method<'vm>> {
        self.method_of(method).filter(|_| Runtime::ask(self, Question::Body(method)).is_some())
    }

    fn set_group(&mut self, group: u32) {
        self.group = group;
    }

    fn peek(&self, method: Symbol) -> Option<Method<'vm>> {
        self.method_of(method)
    }

    fn calls(&self, method: Symbol) -> u32 {
        self.bindings.code(method).map_or(0, |code| code.tier.calls())
    }

    fn code_size(&self, method: Symbol) -> Option<usize> {
        self.bindings.code(method)?.tier.recall_entry(None, |entry| Some(entry.current.as_ref()?.addresses.len()))
    }

    fn branch(&self, method: Symbol, position: u32) -> [u32; 2] {
        self.bindings.code(method).map_or([0; 2], |code| code.branch_counts(position))
    }

    fn case(&self, method: Symbol, position: u32, case: usize) -> u32 {
        self.bindings.code(method).map_or(0, |code| code.case_count(position, case))
    }

    fn receivers(&self, method: Symbol, position: u32) -> Receivers {
        let (seen, others) = self.bindings.code(method).map(|code| code.receivers(position)).unwrap_or_default();
        Receivers { counts: seen.iter().map(|&(_, calls)| calls).collect(), others }
    }

    fn receiver(&mut self, method: Symbol, position: u32, rank: usize) -> Option<Symbol> {
        let &(class, _) = self.bindings.code(method)?.receivers(position).0.get(rank)?;
        let is_new = !self.symbols.contains_key(&crate::machine::Entity::Class(class));
        self.mentions.clear();
        let symbol = self.class_symbol(class);
        if is_new {
            let name = self.t.compiler().hierarchy.as_ref()?.name_of(self.t.class(class).linked());
            self.record(Question::Named(name), Some(Answer::Is(symbol)));
        }
        Some(symbol)
    }
}

impl Code {
    fn branch_counts(&self, position: u32) -> [u32; 2] {
        let is_branch = |insn| matches!(insn, clinit_ir::Insn::If { .. } | clinit_ir::Insn::IfLiteral { .. });
        if !self.bytecode().is_some_and(|bytecode| is_branch(bytecode.body.insns[position as usize])) {
            return [0; 2];
        }
        // SAFETY: it is a branch.
        unsafe { Tally::of(self.ops[position as usize].as_ptr()) }.each_ref().map(|count| count.load(Relaxed))
    }

    fn case_count(&self, position: u32, case: usize) -> u32 {
        match self.bytecode().map(|bytecode| (bytecode.body.insns[position as usize], &bytecode.cases)) {
            Some((clinit_ir::Insn::Switch { table, .. }, cases)) => cases[table.0 as usize][case].load(Relaxed),
            _ => 0,
        }
    }

    fn receivers(&self, position: u32) -> (SmallVec<[(ClassId, u32); 3]>, u32) {
        match self.ops[position as usize].get() {
            Op::CallSelected { dispatch, .. } | Op::CallSelectedMany { dispatch, .. } => {
                // SAFETY: it belongs to this code.
                unsafe { dispatch.as_ref() }.receivers()
            }
            op => {
                let Some(cached) = op.cached_receiver() else { return Default::default() };
                // Its calls are not counted. Were they few beside those on other classes, the op would have been replaced.
                let missed = self.bytecode().and_then(|bytecode| bytecode.dispatches.at(position as usize));
                let (mut seen, others) = missed.map(Dispatch::receivers).unwrap_or_default();
                seen.retain(|&mut (class, _)| class != cached);
                seen.insert(0, (cached, if missed.is_some() { limits::MISSES_BEFORE_RELINKING } else { 1 }));
                (seen, others)
            }
        }
    }
}

impl Compiled {
    /// Whether the interpreter has since seen something that the code leaves to it. The code is valid.
    pub(in crate::jit) fn has_lost_a_bet(&self) -> bool {
        self.unit.bets.iter().any(|&Bet { method, position, wager }| {
            self.bindings.code(method).is_some_and(|code| match wager {
                Wager::NeverTaken => code.branch_counts(position)[0] > 0,
                Wager::AlwaysTaken => code.branch_counts(position)[1] > 0,
                Wager::NeverCase(case) => code.case_count(position, case as usize) > 0,
                Wager::NeverLinked => !code.ops[position as usize].is_unlinked(),
                Wager::OnlyReceivers(tested) => {
                    let ((seen, others), tested) =
                        (code.receivers(position), tested.map(|class| self.bindings.class(class?)));
                    others > 0 || seen.iter().any(|&(class, _)| !tested.contains(&Some(class)))
                }
            })
        })
    }
}
