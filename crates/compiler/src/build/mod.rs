//! Building the graph: running a method's instructions on values that are not known yet.
//!
//! Calls are inlined on the way, and each node is folded or found among the earlier ones before it is made. So what one
//! check has shown serves the code after it, in the methods that it calls too.

mod arithmetic;
mod builtins;
mod calls;
mod checks;
mod control;
mod flow;
mod inlining;
mod instructions;
mod memory;
mod registers;
mod states;
mod types;

use std::borrow::Cow;

use clinit_ir::{Label, Reg};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::control::Scope;
use self::flow::Flow;
use crate::graph::{BlockId, Comparison, Condition, End, Graph, Inputs, Op, Value};
use crate::{Answer, Bet, Link, Method, Options, Question, Runtime, Symbol, Target, Type, Wager, limits};

/// A method's graph. The rest of its compilation needs no VM, and can go to another thread.
pub struct Draft {
    pub(crate) graph: Graph,
    pub(crate) bets: Vec<Bet>,
    pub(crate) options: Options,
}

/// Control does not go on from here: it has left for the interpreter, or for another block.
struct Ended;

type Step<T = ()> = Result<T, Ended>;

/// What is known to hold in the blocks that one dominates.
#[derive(PartialEq, Eq, Hash)]
enum Known {
    /// A node's value.
    Node(Op, Type, Inputs),
    /// That a condition holds.
    Holds(Condition),
    /// That an object is null or an instance of a class.
    Cast(Value, Symbol),
}

struct Builder<'r, 'vm> {
    runtime: &'r mut dyn Runtime<'vm>,
    target: &'r Target,
    options: Options,
    graph: Graph,
    bets: Vec<Bet>,
    /// The method that is compiled, and then those that are being inlined.
    scopes: Vec<Scope<'vm>>,
    /// What holds at the instruction that is being parsed.
    flow: Flow,
    known: FxHashMap<Known, SmallVec<[(BlockId, Value); 1]>>,
    constants: FxHashMap<(Op, Type), Value>,
    stable_arrays: FxHashSet<Value>,
    /// The sizes of methods, less what the profile has never seen run.
    live_sizes: FxHashMap<Symbol, usize>,
    /// How many instructions have been parsed.
    size: usize,
    groups: u32,
}

/// `None` if the method cannot be compiled.
pub fn build<'vm>(runtime: &mut dyn Runtime<'vm>, target: &Target, root: Symbol, options: Options) -> Option<Draft> {
    let Answer::Method { shape, .. } = runtime.ask(Question::Method(root))? else { return None };
    let method = runtime.method(root)?;
    let (nodes, blocks, states, loops) = Default::default();
    let starts_at_loop = options.loop_at.is_some();
    let mut graph = Graph { shape, starts_at_loop, nodes, blocks, states, loops, is_irreducible: false };
    graph.add_block(Graph::ENTRY, 1.0);
    let order = match options.loop_at {
        Some(_) => Cow::Owned(method.outline.order(method.body, options.loop_at)),
        None => Cow::Borrowed(&method.outline.from_start),
    };
    let mut builder = Builder {
        runtime,
        target,
        options,
        graph,
        bets: Vec::new(),
        scopes: vec![Scope::new(root, method, order, None, Graph::ENTRY, shape.result)],
        flow: Flow::at_entry(method.body.frame_size),
        known: FxHashMap::default(),
        constants: FxHashMap::default(),
        stable_arrays: FxHashSet::default(),
        live_sizes: FxHashMap::default(),
        size: 0,
        groups: 0,
    };
    match options.loop_at {
        Some(position) => builder.take_over_frame(position),
        None => builder.take_arguments(),
    }
    builder.check_entry();
    builder.parse_scope();
    debug_assert!(builder.graph.blocks.iter().all(|block| !matches!(block.end, End::Open)));
    Some(Draft { graph: builder.graph, bets: builder.bets, options })
}

impl<'vm> Builder<'_, 'vm> {
    fn take_arguments(&mut self) {
        let shape = self.graph.shape;
        let parameter = |(index, ty)| self.append(Op::Parameter(index), ty, &[]);
        let arguments: Inputs = (0..).zip(shape.parameters()).map(parameter).collect();
        self.set_arguments(&arguments, shape);
        if shape.has_receiver {
            let is_object = self.is_object(arguments[0]);
            self.learn(is_object);
        }
    }

    fn take_over_frame(&mut self, position: u32) {
        self.scope_mut().position = position;
        let Method { body, references, outline } = self.scope().method;
        let is_live = |slot| slot < body.frame_size && outline.liveness.before(Label(position), Reg(slot));
        let is_reference = |slot| references.holds_reference(Label(position), Reg(slot));
        let mut slots = (0..body.frame_size).filter(|&slot| is_live(slot));
        while let Some(slot) = slots.next() {
            let ty = if is_reference(slot) {
                Type::Reference
            } else if is_live(slot + 1) && !is_reference(slot + 1) && self.is_likely_wide(Reg(slot), position) {
                slots.next();
                Type::Long
            } else {
                Type::Int
            };
            let value = self.append(Op::Register(slot), ty, &[]);
            self.write(Reg(slot), value);
        }
    }

    /// A wrong guess only makes slower code, which takes values apart or puts them together.
    fn is_likely_wide(&self, register: Reg, position: u32) -> bool {
        let body = self.scope().method.body;
        let mut results = body.insns[..position as usize].iter().rev().filter_map(|insn| insn.result());
        if let Some((_, kind)) = results.find(|&(dst, _)| dst == register) {
            return kind == clinit_ir::Kind::Wide;
        }
        let mut next = body.first_arg.0;
        self.graph.shape.parameters().any(|ty| {
            let slot = next;
            next += 1 + u16::from(ty.is_wide());
            slot == register.0 && ty.is_wide()
        })
    }

    fn check_entry(&mut self) {
        let state = self.anchor();
        self.append(Op::CheckEntry(state), Type::Int, &[]);
        if self.options.is_ahead_of_time {
            let (counter, zero) = (self.link(Link::Countdown), self.int(0));
            let left = self.append(Op::CountDown, Type::Int, &[counter]);
            self.add_check(Condition::new(left, Comparison::Gt, zero, Type::Int), None);
        }
    }

    fn scope(&self) -> &Scope<'vm> {
        self.scopes.last().expect("the compiled method's own scope stays")
    }

    fn scope_mut(&mut self) -> &mut Scope<'vm> {
        self.scopes.last_mut().expect("the compiled method's own scope stays")
    }

    fn append(&mut self, op: Op, ty: Type, inputs: &[Value]) -> Value {
        if op.unsettles_memory() {
            self.flow.memory.clear();
        }
        self.graph.append(op, ty, inputs, self.flow.block)
    }

    /// A node that has no effect, or an earlier one like it.
    fn pure(&mut self, op: Op, ty: Type, inputs: &[Value]) -> Value {
        let key = Known::Node(op, ty, Inputs::from_slice(inputs));
        self.recall(&key).unwrap_or_else(|| {
            let value = self.append(op, ty, inputs);
            self.remember(key, value);
            value
        })
    }

    fn recall(&self, key: &Known) -> Option<Value> {
        let mut earlier = self.known.get(key)?.iter().rev();
        earlier.find(|&&(block, _)| self.graph.dominates(block, self.flow.block)).map(|&(_, value)| value)
    }

    fn remember(&mut self, key: Known, value: Value) {
        self.known.entry(key).or_default().push((self.flow.block, value));
    }

    fn constant(&mut self, op: Op, ty: Type) -> Value {
        *self.constants.entry((op, ty)).or_insert_with(|| self.graph.add_node(op, ty, &[], Graph::ENTRY))
    }

    /// Also null, which is zero.
    fn int(&mut self, value: i32) -> Value {
        self.constant(Op::Constant(value.into()), Type::Int)
    }

    fn number(&mut self, bits: i64, ty: Type) -> Value {
        if ty.is_wide() { self.constant(Op::Constant(bits), Type::Long) } else { self.int(bits as i32) }
    }

    fn link(&mut self, link: Link) -> Value {
        let ty = match link {
            Link::Object(_) => Type::Reference,
            Link::Class(_) | Link::Ready(_) => Type::Int,
            _ => Type::Long,
        };
        self.constant(Op::Link(link), ty)
    }

    fn object_in(&self, value: Value) -> Option<Symbol> {
        if let Op::Link(Link::Object(object)) = self.graph[value].op { Some(object) } else { None }
    }

    fn class_in(&self, value: Value) -> Option<Symbol> {
        if let Op::Link(Link::Class(class)) = self.graph[value].op { Some(class) } else { None }
    }

    /// The instruction that is being parsed must have had no effect yet.
    fn ask(&mut self, question: Question) -> Option<Answer> {
        self.open_group();
        self.runtime.ask(question)
    }

    fn ask_for_symbol(&mut self, question: Question) -> Option<Symbol> {
        if let Answer::Is(symbol) = self.ask(question)? { Some(symbol) } else { None }
    }

    fn ask_whether(&mut self, question: Question) -> Option<bool> {
        if let Answer::Holds(holds) = self.ask(question)? { Some(holds) } else { None }
    }

    /// Ahead of time, sees to it that the code from here to the next branch runs only once its answers hold.
    fn open_group(&mut self) {
        if !self.options.is_ahead_of_time {
            return;
        }
        if self.flow.group.is_none() {
            self.groups += 1;
            self.flow.group = Some(self.groups);
            let (is_ready, zero) = (self.link(Link::Ready(self.groups)), self.int(0));
            self.add_check(Condition::new(is_ready, Comparison::Ne, zero, Type::Int), None);
        }
        self.runtime.set_group(self.flow.group.unwrap_or_default());
    }

    /// Notes what the code assumes of the instruction that is being parsed.
    fn bet(&mut self, wager: Wager) {
        self.bets.push(Bet { method: self.scope().symbol, position: self.scope().position, wager });
    }

    fn is_too_large(&self) -> bool {
        self.graph.nodes.len() > limits::MAX_NODES
    }
}
