//! The ways out of compiled code, and the tables that say where each state's values are.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, types};
use rustc_hash::FxHashMap;

use super::Emitter;
use super::homes::Homes;
use super::values::machine_type;
use crate::graph::{Graph, Op, StateId, Value};
use crate::{Cause, FrameLayout, Gate, Link, Location, Place, Site, SiteKind, Unit};

#[derive(Default)]
pub(super) struct Sites {
    unit: Unit,
    /// For each state, the frame that it was last described as. Most sites in an inlined method can share its caller's.
    frames: FxHashMap<StateId, u32>,
    constants: FxHashMap<i64, usize>,
    last_home: usize,
    is_too_large: bool,
}

impl Sites {
    pub fn note_home(&mut self, home: usize) {
        self.last_home = self.last_home.max(home);
    }

    pub fn bytes_of_homes(&self) -> u32 {
        8 * (self.last_home as u32 + 1)
    }

    /// A unit with the tables filled in.
    pub fn finish(self) -> Option<Unit> {
        (!self.is_too_large && self.last_home < u16::MAX.into()).then_some(self.unit)
    }

    fn add_frame(&mut self, graph: &Graph, homes: &Homes, id: StateId, kept_alive: &[Value]) -> u32 {
        let state = &graph[id];
        let caller = state.caller.map(|caller| self.add_frame(graph, homes, caller, &[]));
        let start = self.unit.locations.len();
        for (register, value) in
            state.values.iter().copied().chain(kept_alive.iter().map(|&object| (Location::KEPT_ALIVE, object)))
        {
            let place = self.place_of(graph, homes, value);
            // A register that has no location is zero.
            if graph.constant_in(value) != Some(0) {
                self.unit.locations.push(Location { register, ty: graph[value].ty, place });
            }
        }
        if let Some(&earlier) = self.frames.get(&id) {
            let frame = &self.unit.frames[earlier as usize];
            if frame.caller == caller && *self.unit.locations_in(frame) == self.unit.locations[start..] {
                self.unit.locations.truncate(start);
                return earlier;
            }
        }
        let locations = start as u32..self.unit.locations.len() as u32;
        self.unit.frames.push(FrameLayout { caller, method: state.method, position: state.position, locations });
        *self.frames.entry(id).insert_entry(self.unit.frames.len() as u32 - 1).get()
    }

    fn place_of(&mut self, graph: &Graph, homes: &Homes, value: Value) -> Place {
        let (place, index): (fn(u16) -> Place, usize) = match graph[value].op {
            Op::Constant(bits) => {
                let add = || {
                    self.unit.constants.push(bits);
                    self.unit.constants.len() - 1
                };
                (Place::Constant, *self.constants.entry(bits).or_insert_with(add))
            }
            Op::Link(Link::Object(object)) => (Place::Object, object.0 as usize),
            _ => return Place::Home(homes.of(value).expect("the state's values have been housed")),
        };
        self.is_too_large |= index > u16::MAX.into();
        place(index as u16)
    }
}

impl Emitter<'_> {
    /// Stores what the state needs, and gives the index of a new site.
    pub(super) fn site(&mut self, kind: SiteKind, state: StateId, kept_alive: &[Value]) -> u32 {
        let values = Vec::from_iter(self.graph.values_in(state).chain(kept_alive.iter().copied()));
        self.house(&values);
        let frame = self.sites.add_frame(self.graph, &self.homes, state, kept_alive);
        self.sites.unit.sites.push(Site { kind, frame });
        self.sites.unit.sites.len() as u32 - 1
    }

    /// Has the VM find this site by where the call returns to.
    pub(super) fn tag(&mut self, call: ir::Inst, site: u32) {
        self.cursor.func.debug_tags.set(call, [ir::DebugTag::User(site)]);
    }

    /// Emits a block that rarely runs, and comes back to where it was. What the block stores in homes is forgotten.
    pub(super) fn aside(&mut self, emit: impl FnOnce(&mut Self)) -> ir::Block {
        let (position, homes, block) = (self.cursor.position(), self.homes.clone(), self.new_block());
        self.go_to_block(block, true);
        emit(self);
        self.cursor.set_position(position);
        self.homes = homes;
        block
    }

    /// The block that leaves for the interpreter in this state.
    ///
    /// Between a state and the checks that fail to it there is no call, so all of them find the homes alike.
    pub(super) fn exit(&mut self, state: StateId, cause: Cause) -> ir::Block {
        if let Some(&block) = self.exits.get(&(state, cause)) {
            return block;
        }
        let last_exit = self.last_exit.unwrap_or_else(|| self.new_block());
        self.last_exit = Some(last_exit);
        let block = self.aside(|emitter| {
            let site = emitter.site(SiteKind::Exit(cause), state, &[]);
            let site = emitter.ins().iconst(types::I64, i64::from(site));
            emitter.ins().jump(last_exit, &[site.into()]);
        });
        self.exits.insert((state, cause), block);
        block
    }

    /// The call that all exits end in, and the landing.
    ///
    /// The landing is that call's handler for exceptions, which is how Cranelift lets us know of an address that gets a value
    /// in the register of a result. It uses nothing else, so any call in the function can be made to return to it.
    pub(super) fn emit_last_exit(&mut self) {
        let Some(last_exit) = self.last_exit else { return };
        let site = self.cursor.func.dfg.append_block_param(last_exit, types::I64);
        let [landing, done] = [(); 2].map(|()| self.new_block());
        let [returned, result] =
            [landing, done].map(|block| self.cursor.func.dfg.append_block_param(block, types::I64));

        self.go_to_block(last_exit, true);
        let (gate, signature) = (self.link(Link::Gate(Gate::Exit)), self.signature(&[types::I64], &[types::I64]));
        let dfg = &mut self.cursor.func.dfg;
        let normally = ir::BlockCall::new(done, [BlockArg::TryCallRet(0)], &mut dfg.value_lists);
        let otherwise = ir::BlockCall::new(landing, [BlockArg::TryCallExn(0)], &mut dfg.value_lists);
        let table = ir::ExceptionTableData::new(signature, normally, [ir::ExceptionTableItem::Default(otherwise)]);
        let table = dfg.exception_tables.push(table);
        self.ins().try_call_indirect(gate, &[site], table);

        self.go_to_block(landing, true);
        let call = self.call_gate(Gate::Landing, &[returned], &[types::I64]);
        let finished = self.cursor.func.dfg.first_result(call);
        self.ins().jump(done, &[finished.into()]);

        self.go_to_block(done, true);
        let is_narrow = self.graph.shape.result.is_some_and(|ty| machine_type(ty) == types::I32);
        let result = if is_narrow { self.ins().ireduce(types::I32, result) } else { result };
        let results = [result];
        let count = usize::from(self.graph.shape.result.is_some());
        self.ins().return_(&results[..count]);
    }
}
