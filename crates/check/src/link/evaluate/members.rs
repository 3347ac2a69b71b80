//! Following the arguments of reflection, up to the calls that look a member up or make it accessible.

use std::sync::Arc;

use clinit_ir::{ArrayType, lower};
use clinit_linker::{Class, Host, load};
use clinit_loaders::Fault;
use clinit_model::descriptor::internal_name;
use clinit_model::{FieldRef, MethodRef};

use super::value::ClassName;
use super::{Ending, Evaluator, Value};
use crate::code::Catches;
use crate::limits;
use crate::link::lookup::{CONSTRUCTOR, Finder, Member, MemberKind, Query, make_accessible};

const CLASS: &str = "java/lang/Class";
const CLASS_ARRAY: &str = "[Ljava/lang/Class;";
/// JVMS §4.3.3.
const MOST_PARAMETERS: usize = 255;

/// The classes of `java.lang` whose field `TYPE` is a primitive type, with the letter of that type.
const BOXES: [(&str, u8); 9] = [
    ("Boolean", b'Z'),
    ("Byte", b'B'),
    ("Character", b'C'),
    ("Short", b'S'),
    ("Integer", b'I'),
    ("Long", b'J'),
    ("Float", b'F'),
    ("Double", b'D'),
    ("Void", b'V'),
];

/// A call of reflection whose outcome is known.
#[derive(Clone)]
pub(in crate::link) struct MemberUse {
    pub pc: u32,
    pub outcome: Result<Member, Arc<Fault>>,
    /// Whether its exception comes wrapped in an unchecked one.
    pub is_wrapped: bool,
    /// Whether it runs only after a `try` has failed, for no reason that is known.
    pub is_fallback: bool,
}

impl MemberUse {
    /// Which handlers stop its exception.
    pub fn exception(&self) -> Catches {
        match &self.outcome {
            Ok(_) => Catches::NONE,
            Err(_) if self.is_wrapped => Catches::REPLACEMENT,
            Err(fault) => Catches::only(fault.error),
        }
    }

    pub fn fails(&self) -> bool {
        self.outcome.as_ref().is_err_and(|fault| !fault.is_unjudged())
    }
}

impl<'p> Evaluator<'_, 'p> {
    /// `None` if the call is none of reflection's, or if too little is known of its arguments.
    pub(super) fn reflect(&mut self, at: usize, callee: MethodRef, arguments: &[Value<'p>]) -> Option<Ending<'p>> {
        // An earlier visit may have known more than all the ways here agree on.
        self.member_uses.remove(&at);
        let finder = Finder::of(callee);
        let outcome = match (callee.class, callee.name, arguments) {
            ("java/lang/invoke/MethodType", "methodType", _) => {
                let types = self.method_type(callee.descriptor, arguments)?;
                self.class_lists.insert(at, types);
                return Some(Ending::Returns(Value::ResultOf(at)));
            }
            (_, "getClass", &[Value::New(class)]) => {
                return Some(Ending::Returns(Value::of_type(self.def.type_ref(class)?)));
            }
            (_, "setAccessible", &[Value::ResultOf(lookup), Value::Int(1)]) => {
                let member = self.member_uses.get(&lookup)?.outcome.clone().ok()?;
                let caller = self.probe.class_of(self.copy)?;
                match make_accessible(self.probe, &caller, &member) {
                    Ok(()) => return Some(Ending::Returns(Value::Unknown)),
                    Err(fault) => Err(fault),
                }
            }
            _ => self.query(finder?, arguments)?.run(self.probe, self.probe.graph.loader_of(self.copy)),
        };
        let is_wrapped = finder == Some(Finder::Updater);
        let used = MemberUse { pc: self.body.pcs[at], outcome, is_wrapped, is_fallback: false };
        let ending = match used.outcome {
            // Making a handle or an updater also checks access and types, which may fail.
            Ok(_) if matches!(finder, Some(Finder::Handle(_) | Finder::Updater)) => Ending::MayThrow(Value::Object),
            Ok(_) => Ending::Returns(Value::ResultOf(at)),
            Err(_) if used.fails() && self.caught_at(used.pc).any.meets(used.exception()) => {
                self.has_failed_probe = true;
                Ending::Throws
            }
            Err(_) => Ending::MayThrow(Value::Object),
        };
        self.member_uses.insert(at, used);
        Some(ending)
    }

    fn query(&mut self, finder: Finder, arguments: &[Value<'p>]) -> Option<Query<'p>> {
        let is_handle = matches!(finder, Finder::Handle(_));
        // The receiver of `Lookup.find*` is the `Lookup`.
        let (&class, rest) = arguments.get(usize::from(is_handle)..)?.split_first()?;
        let (name, types) = match (finder.kind(), rest) {
            (MemberKind::Constructor, _) => (CONSTRUCTOR, rest),
            (_, &[.., Value::Text(name)]) if finder == Finder::Updater => (str::from_utf8(name).ok()?, &[][..]),
            (_, [Value::Text(name), types @ ..]) => (str::from_utf8(name).ok()?, types),
            _ => return None,
        };
        let types = match (finder.kind(), types.first()) {
            (MemberKind::Field, ty) => Vec::from_iter(ty.copied()),
            (_, list) => self.class_list(*list?)?,
        };
        // The methods of handles are found whatever their type.
        let has_plain_members = |class: &Arc<Class>| class.def().is_some() && class.package() != "java/lang/invoke";
        let class = self.load_class(class).filter(has_plain_members)?;
        let mut types = types.into_iter().map(|ty| self.load_class(ty)).collect::<Option<Vec<_>>>()?.into_iter();
        let result = if is_handle { Some(types.next()?) } else { None };
        Some(Query { finder, class, name, parameters: types.collect(), result })
    }

    /// The class, if the value is one and the method's loader gives it.
    pub(super) fn load_class(&mut self, value: Value) -> Option<Arc<Class>> {
        let loader = self.probe.graph.loader_of(self.copy);
        match value {
            Value::Class(ClassName::Literal(name)) => load(self.probe, loader, name).ok(),
            Value::Class(ClassName::Probed(name)) if !name.contains('/') => {
                load(self.probe, loader, &internal_name(name)).ok()
            }
            Value::Class(ClassName::Primitive(letter)) => Some(self.probe.primitive(letter)),
            _ => None,
        }
    }

    /// The elements of an array, or the result and then the parameters of a method type. Null is an empty array.
    fn class_list(&self, value: Value) -> Option<Vec<Value<'p>>> {
        match value {
            Value::Int(0) => Some(Vec::new()),
            Value::ResultOf(at) => self.class_lists.get(&at)?.iter().copied().collect(),
            _ => None,
        }
    }

    /// Of `MethodType.methodType`, for the overloads that take classes, and perhaps then an array of them.
    fn method_type(&self, descriptor: &str, arguments: &[Value<'p>]) -> Option<Vec<Option<Value<'p>>>> {
        let (&last, first) = arguments.split_last()?;
        let rest = if descriptor.contains(CLASS_ARRAY) { self.class_list(last)? } else { vec![last] };
        Some(first.iter().copied().chain(rest).map(Some).collect())
    }

    pub(super) fn new_array(&mut self, at: usize, ty: ArrayType, length: Value) -> Option<Value<'p>> {
        let holds_classes = match ty {
            ArrayType::OfClass(element) => self.def.class_ref(element)? == CLASS,
            ArrayType::Named(array) => self.def.type_ref(array)?.class_name()? == CLASS_ARRAY,
            ArrayType::OfPrimitive(_) => false,
        };
        let Value::Int(length) = length else { return None };
        let length = usize::try_from(length).ok().filter(|&length| holds_classes && length <= MOST_PARAMETERS)?;
        self.class_lists.entry(at).or_insert_with(|| vec![None; length]);
        Some(Value::ResultOf(at))
    }

    /// An element is known only as long as all the stores to it agree.
    pub(super) fn store_element(&mut self, array: Value, index: Value, value: Value<'p>) {
        let Value::ResultOf(at) = array else { return };
        let Some(elements) = self.class_lists.get_mut(&at) else { return };
        let Value::Int(index) = index else { return elements.fill(Some(Value::Unknown)) };
        if let Some(element) = elements.get_mut(index as usize) {
            *element = Some(element.map_or(value, |earlier| earlier.join(value)));
        }
    }

    /// The class that a static field holds: `Integer.TYPE`, or a constant of the method's own class.
    pub(super) fn read_class(&mut self, field: FieldRef) -> Option<Value<'p>> {
        let boxed = field.class.strip_prefix("java/lang/").filter(|_| field.name == "TYPE");
        if let Some(&(_, letter)) = BOXES.iter().find(|&&(class, _)| Some(class) == boxed) {
            return Some(Value::Class(ClassName::Primitive(letter)));
        }
        let is_own = field.class == self.def.name() && field.descriptor == "Ljava/lang/Class;" && self.depth == 0;
        if !is_own || !self.def.find_field(field.name, field.descriptor)?.access().is_final() {
            return None;
        }
        if self.own_statics.is_none() {
            self.own_statics = Some(self.run_initializer().unwrap_or_default());
        }
        self.own_statics.as_ref()?.iter().find(|(name, _)| *name == field.name).map(|(_, value)| value.outside_method())
    }

    fn run_initializer(&mut self) -> Option<Vec<(&'p str, Value<'p>)>> {
        let index = self.def.methods_named("<clinit>").next()?.index();
        let body = lower(self.def, index).ok().filter(|body| body.insns.len() <= limits::INITIALIZER_SIZE)?;
        let mut initializer = self.nested(self.calls.nodes.body(self.copy, index), &body);
        initializer.run(&[]);
        Some(initializer.summary.stores)
    }
}
