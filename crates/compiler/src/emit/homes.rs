//! A frame's homes: the words in which it keeps values for the collector and the interpreter to find.
//!
//! Objects never move, so a home is only written, and only once for as long as it keeps its value. The code goes on using
//! the value from wherever Cranelift has put it.

use cranelift_codegen::ir::{InstBuilder, types};
use smallvec::SmallVec;

use super::Emitter;
use crate::graph::{BlockId, Op, Value};

/// The first word is the VM's.
const FIRST: usize = 1;

/// What each home is known to hold at one point of the code.
#[derive(Clone, Default)]
pub(super) struct Homes(SmallVec<[Option<Tenant>; 8]>);

#[derive(Clone, Copy, PartialEq, Eq)]
struct Tenant {
    value: Value,
    /// The loop that counts on the value's staying there.
    kept_for: Option<u32>,
}

impl Homes {
    pub fn of(&self, value: Value) -> Option<u16> {
        let index = self.0.iter().position(|tenant| tenant.is_some_and(|tenant| tenant.value == value))?;
        Some((FIRST + index) as u16)
    }

    /// Keeps what another path to the same point agrees on.
    pub fn meet(&mut self, other: &Homes) {
        self.0.truncate(other.0.len());
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own = own.filter(|own| other.is_some_and(|other| other.value == own.value));
        }
    }
}

impl Emitter<'_> {
    fn is_kept(&self, tenant: Tenant, block: BlockId) -> bool {
        tenant.kept_for.is_some_and(|number| self.graph.is_in_loop(block, number as usize))
    }

    /// Sees to it that each of these values is in a home, unless it is a constant.
    pub(super) fn house(&mut self, values: &[Value]) {
        for &value in values {
            if self.graph[value].op.is_constant() || self.homes.of(value).is_some() {
                continue;
            }
            let is_free = |index: &usize| match self.homes.0.get(*index) {
                Some(&Some(tenant)) => !self.is_kept(tenant, self.block) && !values.contains(&tenant.value),
                _ => true,
            };
            // Paths that each store a value agree on it afterwards if they choose the same home.
            let last = self.last_homes[value.0 as usize].map(usize::from);
            let index = last.into_iter().chain(0..).find(is_free).expect("there are ever more homes");
            self.homes.0.resize(self.homes.0.len().max(index + 1), None);
            self.homes.0[index] = Some(Tenant { value, kept_for: None });
            self.last_homes[value.0 as usize] = Some(index as u16);
            self.sites.note_home(FIRST + index);
            let (stored, slot) = (self.value(value, self.graph[value].ty), self.homes_slot);
            self.ins().stack_store(types::I64, stored, slot, 8 * (FIRST + index) as i32);
        }
    }

    /// Before a loop. Its laps have not been emitted yet, so it can count only on homes that they will leave alone.
    pub(super) fn settle_for_loop(&mut self, number: usize) {
        let (graph, found) = (self.graph, &self.graph.loops[number]);
        if graph.is_irreducible {
            self.homes = Homes::default();
            return;
        }
        // What a lap's last state has from outside the loop, all its states have.
        let last_state = found.latches.first().and_then(|&latch| graph[*graph[latch].nodes.last()?].op.state());
        let mut lasting = Vec::from_iter(graph.values_in(found.entry_state));
        lasting.retain(|&value| last_state.is_none_or(|state| graph.values_in(state).any(|other| other == value)));
        if last_state.is_some() && graph.ops_in_loop(number).any(Op::is_call) {
            self.house(&lasting);
        }
        for index in 0..self.homes.0.len() {
            self.homes.0[index] = self.homes.0[index].and_then(|tenant| match self.is_kept(tenant, self.block) {
                true => Some(tenant),
                false => lasting.contains(&tenant.value).then_some(Tenant { kept_for: Some(number as u32), ..tenant }),
            });
        }
    }
}
