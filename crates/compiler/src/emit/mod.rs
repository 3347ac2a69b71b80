//! From the graph to machine code, through Cranelift.
//!
//! The graph has been optimised, so Cranelift only selects instructions and allocates registers.

mod arithmetic;
mod calls;
mod control;
mod homes;
mod memory;
mod sites;
mod values;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context, FinalizedMachExceptionHandler, FinalizedRelocTarget, binemit};
use rustc_hash::FxHashMap;

use self::homes::Homes;
use self::sites::Sites;
use crate::graph::{BlockId, Graph, Op, StateId, Value};
use crate::{Cause, Draft, Link, Target, Type, Unit, passes};

/// Compiled code checks each access for itself, so none traps.
const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();
/// Whether the processor keeps stores in their order with no fence.
const ORDERS_STORES: bool = cfg!(target_arch = "x86_64");

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cranelift has no code for this processor: {0}")]
    Processor(String),
    #[error("Cranelift refused the method: {0}")]
    Refused(String),
    #[error("the method is too large")]
    TooLarge,
}

/// Makes code for the processor that it runs on. It is kept from one method to the next, to reuse its memory.
pub struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
    target: Target,
}

impl Backend {
    pub fn new(target: Target) -> Result<Backend, Error> {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        let chosen = [
            ("opt_level", "none"),
            ("enable_verifier", verifies),
            ("enable_pinned_reg", "true"),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
        ];
        chosen.into_iter().for_each(|(name, value)| flags.set(name, value).expect("Cranelift has this setting"));
        let builder = cranelift_native::builder().map_err(|cause| Error::Processor(cause.into()))?;
        let isa = builder.finish(settings::Flags::new(flags)).map_err(|cause| Error::Processor(cause.to_string()))?;
        Ok(Backend { isa, context: Context::new(), target })
    }

    /// What tells this processor from one that could not run the same code.
    pub fn processor() -> String {
        let isa =
            cranelift_native::builder().ok().and_then(|isa| isa.finish(settings::Flags::new(settings::builder())).ok());
        let flags = isa.iter().flat_map(|isa| isa.isa_flags()).map(|flag| flag.to_string());
        flags.fold(std::env::consts::ARCH.to_owned(), |text, flag| text + " " + &flag)
    }

    pub fn compile(&mut self, Draft { mut graph, bets, options }: Draft) -> Result<Unit, Error> {
        passes::optimize(&mut graph, options);
        self.context.clear();
        let mut emitter = Emitter::new(&graph, &self.target, &mut self.context.func, self.isa.default_call_conv());
        emitter.emit_function();
        let Emitter { links, sites, homes_slot, .. } = emitter;
        let mut unit =
            Unit { bets, is_ahead_of_time: options.is_ahead_of_time, ..sites.finish().ok_or(Error::TooLarge)? };
        let compiled = self.context.compile(&*self.isa, &mut ControlPlane::default());
        let compiled = compiled.map_err(|error| Error::Refused(format!("{:?}", error.inner)))?;
        describe(compiled, &links, homes_slot, &mut unit)?;
        Ok(unit)
    }
}

/// Adds to the unit what only the machine code can tell.
fn describe(compiled: &CompiledCode, links: &[Link], homes: ir::StackSlot, unit: &mut Unit) -> Result<(), Error> {
    let buffer = &compiled.buffer;
    unit.code = buffer.data().to_vec();
    for relocation in buffer.relocs() {
        let (binemit::Reloc::Abs8, FinalizedRelocTarget::ExternalName(ir::ExternalName::User(name))) =
            (relocation.kind, &relocation.target)
        else {
            return Err(Error::Refused(format!("it needs {:?}", relocation.target)));
        };
        unit.links.push((relocation.offset, links[name.as_u32() as usize]));
    }
    for tagged in buffer.debug_tags() {
        if let [ir::DebugTag::User(site)] = *tagged.tags {
            unit.returns.push((tagged.offset, site));
        }
    }
    unit.landing = buffer.call_sites().flat_map(|call| call.exception_handlers).find_map(|handler| match *handler {
        FinalizedMachExceptionHandler::Default(offset) => Some(offset),
        _ => None,
    });
    let layout = buffer.frame_layout().expect("compiled code has a frame");
    unit.homes = layout.frame_to_fp_offset - layout.stackslots[homes].offset;
    Ok(())
}

struct Emitter<'a> {
    graph: &'a Graph,
    target: &'a Target,
    cursor: FuncCursor<'a>,
    convention: cranelift_codegen::isa::CallConv,
    /// By node. A constant has none, since it is made anew for each use.
    values: Vec<Option<ir::Value>>,
    /// By block, once something leads there.
    blocks: Vec<Option<(ir::Block, Homes)>>,
    /// The block that is being emitted, and what the frame's homes hold at this point of it.
    block: BlockId,
    homes: Homes,
    homes_slot: ir::StackSlot,
    /// By node: the home that it has last been given.
    last_homes: Vec<Option<u16>>,
    sites: Sites,
    exits: FxHashMap<(StateId, Cause), ir::Block>,
    /// Where all exits end. It takes the site.
    last_exit: Option<ir::Block>,
    /// By the number of its name in Cranelift's function.
    links: Vec<Link>,
    link_names: FxHashMap<Link, ir::GlobalValue>,
    signatures: FxHashMap<ir::Signature, ir::SigRef>,
    /// The function's own arguments, and what the last intrinsic gave.
    parameters: Vec<ir::Value>,
    intrinsic_result: Option<ir::Value>,
}

impl<'a> Emitter<'a> {
    fn new(
        graph: &'a Graph,
        target: &'a Target,
        function: &'a mut ir::Function,
        convention: cranelift_codegen::isa::CallConv,
    ) -> Emitter<'a> {
        let homes_slot =
            function.create_sized_stack_slot(ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, 0, 3));
        Emitter {
            graph,
            target,
            cursor: FuncCursor::new(function),
            convention,
            values: vec![None; graph.nodes.len()],
            blocks: vec![None; graph.blocks.len()],
            block: Graph::ENTRY,
            homes: Homes::default(),
            homes_slot,
            last_homes: vec![None; graph.nodes.len()],
            sites: Sites::default(),
            exits: FxHashMap::default(),
            last_exit: None,
            links: Vec::new(),
            link_names: FxHashMap::default(),
            signatures: FxHashMap::default(),
            parameters: Vec::new(),
            intrinsic_result: None,
        }
    }

    fn emit_function(&mut self) {
        self.emit_entry();
        for block in self.graph.block_ids() {
            if self.start_block(block) {
                for &value in &self.graph[block].nodes {
                    self.values[value.0 as usize] = self.emit_node(value);
                }
                self.emit_end();
            }
        }
        self.emit_last_exit();
        self.cursor.func.sized_stack_slots[self.homes_slot].size = self.sites.bytes_of_homes();
    }

    fn emit_node(&mut self, value: Value) -> Option<ir::Value> {
        let node = &self.graph[value];
        let (inputs, ty) = (&node.inputs[..], node.ty);
        Some(match node.op {
            Op::Constant(_) | Op::Link(_) | Op::Phi => unreachable!("it is in no block's list"),
            Op::Parameter(index) => self.parameter(index.into(), ty),
            Op::Register(register) => {
                let registers = self.parameters[0];
                self.load_as(ty, registers, 4 * i32::from(register))
            }

            Op::Integer(op) => self.integer(op, ty, inputs[0], inputs[1]),
            Op::Floating(op) => self.floating(op, ty, inputs[0], inputs[1]),
            Op::Unary(op) => self.unary(op, ty, inputs[0]),
            Op::Compare(op) => self.compare(op, inputs[0], inputs[1]),
            Op::Compute(computation) => self.compute(computation, ty, inputs),
            Op::Test(test) => self.truth_of(test, inputs[0], inputs[1]),
            Op::IdentityHash => self.identity_hash(inputs[0]),

            Op::ClassOf => self.header_word(inputs[0], 0),
            Op::Length => self.header_word(inputs[0], clinit_heap::ARRAY_LENGTH),
            Op::Column(column) => self.column(inputs[0], column, ty),
            Op::Search => self.search(inputs[0], inputs[1]),
            Op::CurrentThread => self.thread_field(Type::Reference, self.target.thread.object),
            Op::Address => self.raw_address(inputs[0], inputs[1], inputs[2]),
            Op::Load(access) => self.load(access, ty, inputs[0], inputs.get(1).copied()),
            Op::Store { access, dirties } => {
                self.store(access, dirties, inputs[0], inputs[1], inputs.get(2).copied());
                return None;
            }
            Op::Exchange(kind) => self.exchange(kind, inputs[0], inputs[1], inputs[2]),
            Op::Fence(order) => {
                self.fence(order);
                return None;
            }
            Op::New { size, state } => self.new_instance(inputs[0], size, state),
            Op::NewArray { element_size, state } => self.new_array(inputs[0], inputs[1], element_size, state),
            Op::Monitor { enters, state } => {
                self.monitor(inputs[0], enters, state);
                return None;
            }

            Op::Check { test, state, cause } => {
                self.check(test, inputs, state, cause);
                return None;
            }
            Op::CheckEntry(state) => {
                self.check_entry(state);
                return None;
            }
            Op::IsOpen => self.is_open(inputs[0]),
            Op::CountDown => self.count_down(inputs[0]),
            Op::Poll(state) => {
                self.poll(state, inputs);
                return None;
            }

            Op::Lookup => self.lookup(inputs[0], inputs[1]),
            Op::Call(shape, state) => self.call(shape, state, ty, inputs),
            Op::Service(state) => self.service(state, ty, inputs),
            Op::Intrinsic => self.intrinsic(inputs),
            Op::IntrinsicResult => {
                let bits = self.intrinsic_result.expect("it follows its intrinsic");
                self.value_of_register_bits(bits, ty)
            }
        })
    }

    fn ins(&mut self) -> impl InstBuilder<'_> {
        self.cursor.ins()
    }

    fn thread(&mut self) -> ir::Value {
        self.ins().get_pinned_reg(types::I64)
    }

    fn thread_field(&mut self, ty: Type, offset: i32) -> ir::Value {
        let thread = self.thread();
        self.load_as(ty, thread, offset)
    }
}
