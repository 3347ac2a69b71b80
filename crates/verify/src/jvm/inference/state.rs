//! What is known at one instruction, and how that is merged where paths meet (JVMS 4.10.2.2).

use super::merge::{fits, join};
use super::reject;
use crate::jvm::Step;
use crate::jvm::context::Context;
use crate::jvm::types::Type;

#[derive(Clone, Default)]
pub(super) struct State {
    /// The list may be shorter than `max_locals`. The locals beyond its end have never been set.
    pub locals: Vec<Type>,
    pub stack: Vec<Type>,
    /// On every path to here, this constructor has called `super(...)` or `this(...)`.
    pub is_constructed: bool,
    /// On some path to here, that call threw, so the method may not return normally.
    pub must_throw: bool,
    /// The subroutines that every path here is inside of, outermost first.
    pub subroutines: Vec<Subroutine>,
}

#[derive(Clone)]
pub(super) struct Subroutine {
    pub entry: u32,
    /// Which locals it has used so far.
    pub used: Vec<bool>,
}

impl State {
    /// Roughly how much memory the state takes, counted in types.
    pub fn size(&self) -> usize {
        self.locals.len()
            + self.stack.len()
            + self.subroutines.iter().map(|subroutine| 8 + subroutine.used.len()).sum::<usize>()
    }

    /// Makes this state a copy of `other`, reusing its buffers.
    pub fn assign(&mut self, other: &State) {
        self.locals.clone_from(&other.locals);
        self.stack.clone_from(&other.stack);
        self.subroutines.clone_from(&other.subroutines);
        (self.is_constructed, self.must_throw) = (other.is_constructed, other.must_throw);
    }

    pub fn note_use(&mut self, slot: usize) {
        for subroutine in &mut self.subroutines {
            subroutine.used[slot] = true;
        }
    }

    pub fn store(&mut self, slot: u16, stored: Type) {
        for (slot, half) in (usize::from(slot)..).zip(stored.slots()) {
            if slot >= self.locals.len() {
                self.locals.resize(slot + 1, Type::TOP);
            }
            self.locals[slot] = half;
            self.note_use(slot);
        }
    }

    pub fn replace_in_locals(&mut self, old: Type, new: Type) {
        for slot in 0..self.locals.len() {
            if self.locals[slot] == old {
                self.store(slot as u16, new);
            }
        }
    }

    pub fn replace(&mut self, old: Type, new: Type) {
        self.replace_in_locals(old, new);
        self.stack.iter_mut().filter(|slot| **slot == old).for_each(|slot| *slot = new);
    }

    /// Widens this state to cover `other` too, and says whether that changed it.
    pub fn merge(&mut self, other: &State, cx: &mut Context<'_>) -> Step<bool> {
        cx.spend(self.size())?;
        let changes = [
            self.merge_stack(other, cx)?,
            self.merge_locals(other, cx)?,
            self.merge_subroutines(other),
            self.is_constructed && !other.is_constructed,
            !self.must_throw && other.must_throw,
        ];
        self.is_constructed &= other.is_constructed;
        self.must_throw |= other.must_throw;
        Ok(changes.contains(&true))
    }

    fn merge_stack(&mut self, other: &State, cx: &mut Context<'_>) -> Step<bool> {
        let heights = (other.stack.len(), self.stack.len());
        if heights.0 != heights.1 {
            return Err(reject(cx, format_args!("Inconsistent stack height {} != {}", heights.0, heights.1)));
        }
        if first_misfit(cx, other.stack.iter().rev().zip(self.stack.iter().rev()))?.is_none() {
            return Ok(false);
        }
        for (known, &new) in self.stack.iter_mut().zip(&other.stack).rev() {
            *known = join(cx, *known, new)?;
            if *known == Type::TOP {
                return Err(reject(cx, "Mismatched stack types"));
            }
        }
        Ok(true)
    }

    fn merge_locals(&mut self, other: &State, cx: &mut Context<'_>) -> Step<bool> {
        let is_shorter = other.locals.len() < self.locals.len();
        self.locals.truncate(other.locals.len());
        let Some(first) = first_misfit(cx, other.locals.iter().zip(&self.locals))? else { return Ok(is_shorter) };
        for (known, &new) in self.locals.iter_mut().zip(&other.locals).skip(first) {
            // HotSpot gives the two in the opposite order to the stack's, which decides the class that it loads first.
            *known = join(cx, new, *known)?;
        }
        while self.locals.pop_if(|last| *last == Type::TOP).is_some() {}
        Ok(true)
    }

    fn merge_subroutines(&mut self, other: &State) -> bool {
        let (mut others, mut has_changed) = (other.subroutines.as_slice(), false);
        self.subroutines.retain_mut(|known| {
            let Some(position) = others.iter().position(|new| new.entry == known.entry) else {
                has_changed = true;
                return false;
            };
            for (known, &new) in known.used.iter_mut().zip(&others[position].used) {
                has_changed |= new && !*known;
                *known |= new;
            }
            others = &others[position + 1..];
            true
        });
        has_changed
    }
}

/// The position of the first pair whose first type does not fit its second.
fn first_misfit<'t>(cx: &mut Context<'_>, pairs: impl Iterator<Item = (&'t Type, &'t Type)>) -> Step<Option<usize>> {
    for (position, (&new, &known)) in pairs.enumerate() {
        if !fits(cx, new, known)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}
