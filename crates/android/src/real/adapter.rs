//! Calling a method of `java/system/` in place of one of the framework's, whose signature differs from level to level.

use clinit_model::descriptor::{FieldType, MethodDescriptor, binary_name, class_name_of};
use clinit_reflect::{box_value, unbox, widen};
use clinit_vm::{Kind, MethodId, Native, Obj, Result, Signature, Thread, Value};
use smallvec::SmallVec;

const CALL: &str = "clinit/system/Call";
const OBJECT: &str = "java/lang/Object";

/// The framework's method that needs code.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub owner: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
    pub has_receiver: bool,
}

pub(super) struct Adapter {
    owner: Box<str>,
    name: Box<str>,
    has_receiver: bool,
    signature: Signature,
    target: MethodId,
    /// One for each of the target's parameters.
    sources: Vec<Source>,
    /// The class of the result, if the target does not promise one of it.
    checked_result: Option<Box<str>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Argument(usize),
    /// An `int` for a `long`. Before API 21, the framework keeps pointers in `int`s.
    Widened(usize),
    /// A `Call` that describes the whole request.
    Call,
}

impl Adapter {
    /// `None` unless each of the target's parameters, in order, finds an argument of its type.
    pub fn new(request: Request, target: MethodId, target_descriptor: &str) -> Option<Adapter> {
        let (given, wanted) =
            (MethodDescriptor::parse(request.descriptor)?, MethodDescriptor::parse(target_descriptor)?);
        let receiver = request.has_receiver.then(|| format!("L{};", request.owner));
        let mut arguments = receiver.into_iter().chain(given.parameters().map(FieldType::descriptor)).enumerate();
        let sources = wanted.parameters().map(|parameter| match parameter.class_name() {
            Some(CALL) => Some(Source::Call),
            _ => arguments.find_map(|(position, argument)| source_for(parameter, &argument, position)),
        });
        let result = given.result().filter(|&result| Some(result) != wanted.result());
        Some(Adapter {
            sources: sources.collect::<Option<_>>()?,
            owner: request.owner.into(),
            name: request.name.into(),
            has_receiver: request.has_receiver,
            signature: Signature::new(request.descriptor, !request.has_receiver),
            target,
            checked_result: result.and_then(FieldType::class_name).map(Into::into),
        })
    }

    pub fn closeness(&self) -> (usize, usize) {
        let exact = self.sources.iter().filter(|source| matches!(source, Source::Argument(_)));
        (self.sources.len(), exact.count())
    }

    pub fn into_native(self) -> Native {
        Native::untyped(move |t, slots| {
            let given: SmallVec<[Value; 8]> = self.signature.decode(slots).collect();
            let mut arguments = SmallVec::<[Value; 8]>::new();
            for &source in &self.sources {
                arguments.push(match source {
                    Source::Argument(position) => given[position],
                    Source::Widened(position) => Value::Long((given[position].bits() as i32).into()),
                    Source::Call => self.describe(t, &given)?.into(),
                });
            }
            t.initialize(self.target.class)?;
            let result = t.invoke(self.target, &arguments)?;
            self.convert(t, result)
        })
    }

    fn describe(&self, t: &mut Thread, given: &[Value]) -> Result<Obj> {
        let skipped = usize::from(self.has_receiver);
        let receiver = given[..skipped].first().and_then(|receiver| receiver.object());
        let typed = Vec::from_iter(self.signature.parameters.iter().zip(given).skip(skipped));
        let arguments =
            t.object_array_from(t.well_known.object, typed, |t, (&kind, &value)| box_value(t, kind, value))?;
        let (owner, name) = (t.interned(&binary_name(&self.owner))?, t.interned(&self.name)?);
        let descriptor = "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;C)V";
        t.construct(CALL, descriptor, (owner, name, receiver, arguments, self.signature.result.letter() as u16))
    }

    /// From the target's result to the bits of the framework's.
    fn convert(&self, t: &mut Thread, result: Value) -> Result<u64> {
        let (from, to) = (t.signature(self.target).result, self.signature.result);
        let typed = match (from, to, result.object()) {
            (_, Kind::Void, _) => return Ok(0),
            // Some levels' natives report success, where others' return nothing.
            (Kind::Void, _, _) => return Ok((to == Kind::Boolean).into()),
            (Kind::Reference, _, None) => return Ok(0),
            (_, Kind::Reference, Some(object)) => return Ok(self.checked(t, object)?.bits().into()),
            (_, _, Some(object)) => unbox(t, object),
            _ => Some((from, result)),
        };
        let converted = typed.and_then(|typed| convert_primitive(typed, to));
        let misfit = || format!("{}.{} has a result of another type at this level", self.owner, self.name);
        converted.map(Value::bits).ok_or_else(|| t.throw("java/lang/ClassCastException", misfit()))
    }

    fn checked(&self, t: &mut Thread, object: Obj) -> Result<Obj> {
        let Some(name) = &self.checked_result else { return Ok(object) };
        let class = t.boot_class(name)?;
        if t.is_instance(object, class) {
            return Ok(object);
        }
        let descriptor = "(Ljava/lang/Object;Ljava/lang/Class;)Ljava/lang/Object;";
        let wrapped = t.call_static(CALL, "wrapResult", descriptor, (object, t.mirror(class)))?;
        t.check_cast(wrapped, class).map(|()| wrapped)
    }
}

fn source_for(parameter: FieldType, argument: &str, position: usize) -> Option<Source> {
    let takes_any_object = parameter.class_name() == Some(OBJECT) && Kind::of(argument) == Kind::Reference;
    match (&*parameter.descriptor(), argument) {
        ("J", "I") => Some(Source::Widened(position)),
        (wanted, _) if wanted == argument || takes_any_object => Some(Source::Argument(position)),
        _ => None,
    }
}

/// A widening conversion, or a handle's narrowing to an `int`.
pub(super) fn convert_primitive(typed: (Kind, Value), to: Kind) -> Option<Value> {
    match typed {
        (_, Value::Long(handle)) if to == Kind::Int => Some(Value::Int(handle as i32)),
        _ => widen(typed, to),
    }
}

/// The value of `object` as a parameter or a field of this type, if it can be one. It loads no class.
pub(super) fn value_as(t: &Thread, object: Option<Obj>, descriptor: &str) -> Option<Value> {
    let kind = Kind::of(descriptor);
    if kind != Kind::Reference {
        return convert_primitive(unbox(t, object?)?, kind);
    }
    let Some(object) = object else { return Some(Value::NULL) };
    let class = t.class_of(object).linked();
    let mut supertypes = class.lineage().chain(class.all_interfaces());
    let is_named = |supertype: &std::sync::Arc<clinit_linker::Class>| {
        supertype.loader == clinit_vm::LoaderId::BOOT && supertype.name() == class_name_of(descriptor)
    };
    supertypes.any(is_named).then_some(object.into())
}
