//! The VM as the compiler sees it.

use clinit_ir::{Body, ReferenceMaps};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Answer, Outline, Question, Symbol};

/// A method that has bytecode.
#[derive(Clone, Copy)]
pub struct Method<'vm> {
    pub body: &'vm Body,
    pub references: &'vm ReferenceMaps,
    pub outline: &'vm Outline,
}

/// How often a dispatched call has met each class of receiver.
#[derive(Default)]
pub struct Receivers {
    /// The most frequent first.
    pub counts: SmallVec<[u32; 3]>,
    /// The calls on classes that there was no room to list.
    pub others: u32,
}

/// None of these runs a loader or an initialiser.
pub trait Runtime<'vm> {
    /// `None` if there is no telling yet. Compiled code counts on every other answer.
    fn ask(&mut self, question: Question) -> Option<Answer>;

    /// The method, unless it is too large to compile. Compiled code counts on its [digest](Question::Body).
    fn method(&mut self, method: Symbol) -> Option<Method<'vm>>;

    /// The answers from now on are needed only by code that is behind [`Link::Ready`](super::Link::Ready) with this number.
    /// Those of group zero are needed by all.
    fn set_group(&mut self, group: u32);

    // The rest is the profile. It guides the compiler, and the code is right whatever it says.

    /// The same as [`method`](Self::method), for a look that nothing will depend on.
    fn peek(&self, method: Symbol) -> Option<Method<'vm>>;

    /// How often the interpreter has entered the method.
    fn calls(&self, method: Symbol) -> u32;

    /// The bytes of the method's own machine code, if it has any.
    fn code_size(&self, method: Symbol) -> Option<usize>;

    /// How often a branch has been taken, and how often not.
    fn branch(&self, method: Symbol, position: u32) -> [u32; 2];

    /// How often a switch has chosen this case.
    fn case(&self, method: Symbol, position: u32, case: usize) -> u32;

    fn receivers(&self, method: Symbol, position: u32) -> Receivers;

    /// The class that has this rank among the [`receivers`](Self::receivers).
    fn receiver(&mut self, method: Symbol, position: u32, rank: usize) -> Option<Symbol>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Compiles a way into the middle of the method, for a frame that is at this loop.
    pub loop_at: Option<u32>,
    /// Leaves out what the profile has never seen.
    pub speculates: bool,
    /// Makes a loop's checks before it starts, though it might have ended before one of them failed.
    pub hoists_checks: bool,
    /// Ahead of time: each stretch of code waits for its own answers to hold, and not for the whole method's.
    pub is_ahead_of_time: bool,
    /// For tests: leaves for the interpreter now and then, for no reason.
    pub exits_at_random: bool,
}

/// Something that the code leaves to the interpreter because it had never happened. If it now has, it is time to compile again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bet {
    pub method: Symbol,
    pub position: u32,
    pub wager: Wager,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wager {
    NeverTaken,
    AlwaysTaken,
    NeverCase(u32),
    /// The instruction never runs, and so is never linked.
    NeverLinked,
    OnlyReceivers([Option<Symbol>; 3]),
}
