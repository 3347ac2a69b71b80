//! Constant propagation with the API level as one of the constants, to learn which instructions a level runs.
//!
//! A *probe*, which looks a class or a member up by name in a `try`, is treated alike: if it fails, what follows it does
//! not run, and if it succeeds, its handler does not.

mod calls;
mod exceptions;
mod members;
mod value;

use clinit_ir::{ArrayType, Body, Condition, Constant, Insn, IntOp, Label, Reg};
use clinit_linker::Invoke;
use clinit_loaders::{CopyId, Probe};
use clinit_model::{ClassDef, ClassIndex, FieldIndex, MethodIndex};
use clinit_platform::Levels;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CallGraph, Node};
use crate::code::Handlers;
use crate::limits;

pub(super) use self::members::MemberUse;
pub(super) use self::value::Value;

/// `Build.VERSION.CODENAME` on a device that runs no preview.
const RELEASED: Value = Value::Text(b"REL");

pub(super) const BUILD_VERSION: &str = "android/os/Build$VERSION";

/// How a call ends.
#[derive(Clone, Copy)]
enum Ending<'p> {
    Returns(Value<'p>),
    /// It gives this, unless it throws.
    MayThrow(Value<'p>),
    Throws,
}

/// What a method does for its callers, or an initialiser for the readers of its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Summary<'p> {
    /// `None` if it never returns.
    pub result: Option<Value<'p>>,
    /// The values stored in the class's own fields, by name.
    pub stores: Vec<(&'p str, Value<'p>)>,
}

/// For each method that is known to depend on the level, its summary at each. An initialiser goes by its class's node.
pub(super) type Summaries<'p> = FxHashMap<Node, Vec<(Summary<'p>, Levels)>>;

/// A constant name that is given to `Class.forName` or `loadClass`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NamedClass<'p> {
    pub pc: u32,
    pub name: &'p str,
    /// Whether the caller's own loader is asked, rather than one that the code picks.
    pub in_own_loader: bool,
    pub is_for_name: bool,
}

/// A call that is given an object which the caller has made.
#[derive(Clone, Copy, Debug)]
pub(super) struct Handover {
    pub pc: u32,
    pub method: MethodIndex,
    pub invoke: Invoke,
    /// Among the arguments, the receiver first.
    pub slot: usize,
    pub class: ClassIndex,
}

/// One evaluation of one method, at the level of its probe.
pub(super) struct Evaluator<'a, 'p> {
    probe: &'a mut Probe<'p>,
    calls: &'a CallGraph,
    summaries: &'a Summaries<'p>,
    copy: CopyId,
    def: &'p ClassDef,
    node: Node,
    body: &'a Body,
    depth: usize,
    /// Whether a probe has failed, and no flag has yet been set to say so.
    has_failed_probe: bool,
    /// Whether an instruction has been reached that may throw.
    may_throw: bool,
    handlers: Option<Handlers>,
    /// By instruction: the elements of the array of classes that it makes, or the classes of its method type.
    class_lists: FxHashMap<usize, Vec<Option<Value<'p>>>>,
    /// What the initialiser of the method's class stores, once that has been needed.
    own_statics: Option<Vec<(&'p str, Value<'p>)>>,
    /// If set, a handler is entered only from a call that is known to throw.
    pub expects_no_surprise: bool,
    /// Fields that are known to hold zero or null, each with the levels at which they do.
    pub unset_fields: &'a [(FieldIndex, Levels)],
    pub summary: Summary<'p>,
    /// By instruction.
    pub is_reached: Vec<bool>,
    /// The instructions that may store something other than zero or null in a field.
    pub setting_stores: FxHashSet<usize>,
    pub named: FxHashSet<NamedClass<'p>>,
    pub handovers: FxHashMap<(usize, usize), Handover>,
    /// By instruction.
    pub member_uses: FxHashMap<usize, MemberUse>,
}

type Frame<'p> = Vec<Value<'p>>;

impl<'a, 'p> Evaluator<'a, 'p> {
    /// `node` is a method's, and `body` is that method's code.
    pub fn new(
        probe: &'a mut Probe<'p>,
        calls: &'a CallGraph,
        summaries: &'a Summaries<'p>,
        node: Node,
        body: &'a Body,
    ) -> Self {
        let (copy, _) = calls.nodes.method_of(node);
        let def = probe.graph.def(copy).expect("only a readable class has methods");
        let (summary, is_reached) = (Summary::default(), vec![false; body.insns.len()]);
        Evaluator {
            probe,
            calls,
            summaries,
            copy,
            def,
            node,
            body,
            depth: 0,
            summary,
            is_reached,
            has_failed_probe: false,
            may_throw: false,
            handlers: None,
            class_lists: Default::default(),
            own_statics: None,
            expects_no_surprise: false,
            unset_fields: &[],
            setting_stores: Default::default(),
            named: Default::default(),
            handovers: Default::default(),
            member_uses: Default::default(),
        }
    }

    /// An evaluator for a method whose outcome this one needs.
    fn nested<'b>(&'b mut self, node: Node, body: &'b Body) -> Evaluator<'b, 'p> {
        Evaluator { depth: self.depth + 1, ..Evaluator::new(self.probe, self.calls, self.summaries, node, body) }
    }

    pub fn run(&mut self, arguments: &[Value<'p>]) {
        let mut frame = vec![Value::Unknown; self.body.frame_size.into()];
        frame.iter_mut().skip(self.body.first_arg.index()).zip(arguments).for_each(|(slot, &value)| *slot = value);
        let mut entries = FxHashMap::from_iter([(0, frame)]);
        let (mut pending, mut work, mut next) = (vec![0], 0, Vec::new());
        let (is_join, handlers_of_probes) = (self.joins(), self.handlers_of_probes());
        while let Some(mut at) = pending.pop() {
            let mut frame = entries[&at].clone();
            loop {
                let mut enter = |target: usize, frame: &Frame<'p>| {
                    work += frame.len();
                    pending.extend(merge(&mut entries, target, frame).then_some(target));
                };
                self.is_reached[at] = true;
                let insn = self.body.insns[at];
                let ending = match insn {
                    Insn::Invoke { kind, method, args, .. } => Some(self.call(at, kind, method, args, &frame)),
                    _ => None,
                };
                if insn.can_throw() {
                    self.may_throw |= self.depth > 0 && !self.is_harmless(insn);
                    for handler in self.body.handlers_at(Label(at as u32)) {
                        if !self.can_enter(handler, handlers_of_probes.contains(&handler.target.index()), insn, ending)
                        {
                            continue;
                        }
                        let kept = std::mem::replace(&mut frame[handler.exception.index()], Value::Object);
                        enter(handler.target.index(), &frame);
                        frame[handler.exception.index()] = kept;
                    }
                }
                next.clear();
                self.step(at, ending, &mut frame, &mut next);
                let falls_through = next == [at + 1] && !is_join[at + 1];
                if !falls_through {
                    next.iter().for_each(|&target| enter(target, &frame));
                }
                work += 1 + self.body.handlers.len();
                if work > limits::GUARD_WORK {
                    return self.give_up();
                }
                if !falls_through {
                    break;
                }
                at += 1;
            }
        }
    }

    fn method(&self) -> clinit_model::Method<'p> {
        self.def.method(self.calls.nodes.method_of(self.node).1)
    }

    fn give_up(&mut self) {
        self.is_reached.fill(true);
        self.setting_stores.extend(0..self.body.insns.len());
        self.handovers.clear();
        self.member_uses.clear();
        self.may_throw = true;
        self.summary.result = Some(Value::Unknown);
        self.summary.stores = self.def.fields().map(|field| (field.name(), Value::Unknown)).collect();
    }

    /// The instructions that something other than the one before may lead to.
    fn joins(&self) -> Vec<bool> {
        let mut is_join = vec![false; self.body.insns.len()];
        for at in 0..is_join.len() {
            self.body.for_each_successor(at, |next| is_join[next] |= next != at + 1);
        }
        self.body.handlers.iter().for_each(|handler| is_join[handler.target.index()] = true);
        is_join
    }

    /// Runs one instruction, and lists those that can follow it.
    fn step(&mut self, at: usize, ending: Option<Ending<'p>>, frame: &mut Frame<'p>, next: &mut Vec<usize>) {
        let (insn, body) = (self.body.insns[at], self.body);
        let get = |register: Reg| frame[register.index()];
        let branch =
            |taken: Option<bool>, target: Label| taken.map(|is_taken| if is_taken { target.index() } else { at + 1 });
        let mut only = None;
        let mut value = Value::Unknown;
        match insn {
            Insn::CheckCast { src, .. } if matches!(get(src), Value::New(_)) => value = Value::Object,
            Insn::Move { src, .. } | Insn::CheckCast { src, .. } => value = get(src),
            Insn::Const { value: number, .. } => value = Value::Int(number),
            Insn::LoadConstant { constant: Constant::String(index), .. } => {
                value = self.def.string(index).map_or(Value::Unknown, Value::Text);
            }
            Insn::LoadConstant { constant: Constant::Class(index), .. } => {
                value = self.def.type_ref(index).map_or(Value::Unknown, Value::of_type);
            }
            Insn::InstanceOf { src, class, .. } if matches!(get(src), Value::Class(_)) => {
                let is_foreign = self.def.class_ref(class).is_some_and(|name| !name.starts_with("java/"));
                value = if is_foreign { Value::Int(0) } else { Value::Unknown };
            }
            Insn::New { class, .. } => value = Value::New(class),
            Insn::NewArray { ty, length, .. } => value = self.new_array(at, ty, get(length)).unwrap_or(Value::Object),
            Insn::NewFilledArray { class, elements, .. } => {
                let length = Value::Int(elements.len.into());
                value = self.new_array(at, ArrayType::Named(class), length).unwrap_or(Value::Object);
                for (&element, index) in body.args(elements).iter().zip(0..) {
                    self.store_element(value, Value::Int(index), get(element));
                }
            }
            Insn::ArrayStore { src, array, index, .. } => self.store_element(get(array), get(index), get(src)),
            Insn::Int { op, a, b, .. } => value = self.compute(op, get(a), get(b)),
            Insn::IntLiteral { op, a, literal, .. } => value = self.compute(op, get(a), Value::Int(literal)),
            Insn::GetStatic { field, .. } | Insn::GetField { field, .. } if self.is_unset(field) => {
                value = Value::Int(0);
            }
            Insn::GetStatic { field, .. } => value = self.read(at, field).unwrap_or(Value::Unknown),
            Insn::GetField { field, .. } => value = self.read_own(field).unwrap_or(Value::Unknown),
            Insn::PutStatic { src, field, .. } | Insn::PutField { src, field, .. } => {
                self.setting_stores.extend((get(src) != Value::Int(0)).then_some(at));
                self.store(field, get(src));
            }
            Insn::Invoke { .. } => match ending {
                Some(Ending::Returns(result) | Ending::MayThrow(result)) => value = result,
                _ => return,
            },
            Insn::If { condition, a, b, target } => only = branch(self.test(condition, get(a), get(b)), target),
            Insn::IfLiteral { condition, a, literal, target } => {
                only = branch(self.test(condition, get(a), Value::Int(literal)), target);
            }
            Insn::Switch { src, table } => {
                only = self.number(get(src)).map(|key| body.switches[table.0 as usize].target(key).index());
            }
            Insn::Return { src } => self.finish(get(src)),
            Insn::ReturnLiteral { value } => self.finish(Value::Int(value)),
            Insn::ReturnVoid | Insn::ReturnWide { .. } => self.finish(Value::Unknown),
            _ => {}
        }
        if let Some((register, kind)) = insn.result() {
            frame[register.index()..][..kind.slots().into()].fill(value);
        }
        match only {
            Some(target) => next.push(target),
            None => body.for_each_successor(at, |target| next.push(target)),
        }
    }

    fn finish(&mut self, value: Value<'p>) {
        let value = match value {
            Value::Unknown if self.has_failed_probe && self.method().descriptor() == "()Z" => Value::Int(0),
            other => other.outside_method(),
        };
        self.summary.result = Some(self.summary.result.map_or(value, |earlier| earlier.join(value)));
    }

    /// A value as a number, which for the level ties the evaluation to this one.
    fn number(&mut self, value: Value) -> Option<i32> {
        match value {
            Value::Int(number) => Some(number),
            Value::Level => Some(self.probe.exact_level() as i32),
            _ => None,
        }
    }

    fn compute(&mut self, op: IntOp, a: Value, b: Value) -> Value<'p> {
        match (op, self.number(a), self.number(b)) {
            (IntOp::And, Some(0), _) | (IntOp::And, _, Some(0)) => Value::Int(0),
            (IntOp::And, Some(a), Some(b)) => Value::Int(a & b),
            (IntOp::Or, Some(a), Some(b)) => Value::Int(a | b),
            (IntOp::Xor, Some(a), Some(b)) => Value::Int(a ^ b),
            (IntOp::Add, Some(a), Some(b)) => Value::Int(a.wrapping_add(b)),
            (IntOp::Sub, Some(a), Some(b)) => Value::Int(a.wrapping_sub(b)),
            _ => Value::Unknown,
        }
    }

    fn test(&mut self, condition: Condition, a: Value, b: Value) -> Option<bool> {
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => Some(holds(condition, a, b)),
            (Value::Level, Value::Int(b)) => {
                let passing = Levels::such_that(|level| holds(condition, level as i32, b));
                Some(self.probe.is_among(passing))
            }
            // A bound that is kept in a field, as androidx keeps some, is trusted to be the right one.
            (Value::Level, Value::Unknown) if !matches!(condition, Condition::Eq | Condition::Ne) => {
                (!self.probe.is_among(Levels::NEWEST)).then(|| holds(condition, 0, 1))
            }
            (_, Value::Int(0)) if a.is_object() => Some(holds(condition, 1, 0)),
            (Value::Int(0), _) if b.is_object() => Some(holds(condition, 0, 1)),
            (Value::Int(_) | Value::Unknown, Value::Level) => self.test(condition.swapped(), b, a),
            _ => None,
        }
    }

    fn is_unset(&self, field: FieldIndex) -> bool {
        self.unset_fields.iter().any(|&(unset, levels)| unset == field && self.probe.is_among(levels))
    }

    fn store(&mut self, field: FieldIndex, value: Value<'p>) {
        let Some(field) = self.def.field_ref(field).filter(|field| field.class == self.def.name()) else { return };
        // The flag that is set after a look-up has failed says so, by however long a way it was computed.
        let is_outcome = field.descriptor == "Z" && std::mem::take(&mut self.has_failed_probe);
        let value = if is_outcome && value == Value::Unknown { Value::Int(0) } else { value };
        match self.summary.stores.iter_mut().find(|(name, _)| *name == field.name) {
            Some((_, earlier)) => *earlier = earlier.join(value),
            None => self.summary.stores.push((field.name, value)),
        }
    }

    fn read(&mut self, at: usize, field: FieldIndex) -> Option<Value<'p>> {
        let field = self.def.field_ref(field)?;
        if field.class == BUILD_VERSION && self.probe.graph.is_android() {
            return match field.name {
                "SDK_INT" => Some(Value::Level),
                "SDK_INT_FULL" => Some(Value::Int(self.number(Value::Level)? * 100_000)),
                "PREVIEW_SDK_INT" => Some(Value::Int(0)),
                "CODENAME" => Some(RELEASED),
                _ => None,
            };
        }
        let stored = |summary: &Summary<'p>| {
            summary.stores.iter().find(|(name, _)| *name == field.name).map(|&(_, value)| value)
        };
        if field.class == self.def.name() && self.method().is_class_initializer() {
            return stored(&self.summary).filter(|_| {
                self.def.find_field(field.name, field.descriptor).is_some_and(|declared| declared.access().is_final())
            });
        }
        let initialization = self.calls.target_at(self.node, self.body.pcs[at]);
        initialization.and_then(|node| stored(self.summary_of(node)?)).or_else(|| self.read_class(field))
    }

    /// What a constructor has put in a field of the class's own instances.
    fn read_own(&mut self, field: FieldIndex) -> Option<Value<'p>> {
        let field = self.def.field_ref(field).filter(|field| field.class == self.def.name())?;
        self.def.methods_named("<init>").find_map(|constructor| {
            let node = self.calls.nodes.body(self.copy, constructor.index());
            self.summary_of(node)?.stores.iter().find(|(name, _)| *name == field.name).map(|&(_, value)| value)
        })
    }

    fn summary_of(&mut self, node: Node) -> Option<&'a Summary<'p>> {
        let (summary, _) = self.summaries.get(&node)?.iter().find(|(_, levels)| self.probe.is_among(*levels))?;
        Some(summary)
    }
}

/// Whether the frame on entry to `target` changes.
fn merge<'p>(entries: &mut FxHashMap<usize, Frame<'p>>, target: usize, frame: &Frame<'p>) -> bool {
    let Some(known) = entries.get_mut(&target) else { return entries.insert(target, frame.clone()).is_none() };
    let mut changes = false;
    for (known, &value) in known.iter_mut().zip(frame) {
        changes |= known.join(value) != *known;
        *known = known.join(value);
    }
    changes
}

fn holds(condition: Condition, a: i32, b: i32) -> bool {
    match condition {
        Condition::Eq => a == b,
        Condition::Ne => a != b,
        Condition::Lt => a < b,
        Condition::Ge => a >= b,
        Condition::Gt => a > b,
        Condition::Le => a <= b,
    }
}
