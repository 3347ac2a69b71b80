//! `LambdaMetafactory`: reads a site's arguments, checks them as the factory would, and makes the objects.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering::Release;

use clinit_linker::{self as linker, Call};
use clinit_model::{ClassDef, Constant, ReferenceKind};
use clinit_reflect::mirror::PROTECTION_DOMAIN;
use clinit_vm::{
    CallTarget, Class, ClassId, FieldId, JavaType, Kind, Made, Mutator, Native, NewClass, Obj, Result, Signature,
    SiteNative, Thread,
};

use super::conversion::{Strictness, is_adaptable};
use super::{Site, lambda_class};
use crate::constant::{Handle, MethodType, def_of};
use crate::member::Member;

// The flags of `altMetafactory`.
const SERIALIZABLE: i32 = 1;
const MARKERS: i32 = 2;
const BRIDGES: i32 = 4;

/// What a lambda's class is to be.
pub(super) struct Lambda<'a> {
    pub host: &'a Class,
    pub captured: &'a [Rc<Class>],
    /// The functional interface first.
    pub interfaces: Vec<Rc<Class>>,
    pub method_name: &'a str,
    /// The interface method's erased type, and then those of its bridges.
    pub method_types: Vec<MethodType>,
    /// The types that arguments and results must really have.
    pub enforced: MethodType,
    pub target: Target<'a>,
    pub is_serializable: bool,
}

/// The method that does the lambda's work.
pub(super) struct Target<'a> {
    pub kind: ReferenceKind,
    /// The class through which it is called.
    pub class: Rc<Class>,
    /// As a `MemberName` has it: never an interface for a virtual call.
    pub declarer: Rc<Class>,
    pub name: &'a str,
    pub descriptor: &'a str,
    /// With the receiver, if it takes one. A constructor's result is its class.
    pub ty: MethodType,
}

pub(super) fn link_plain(t: &mut Thread, site: &Site) -> Result<Option<CallTarget>> {
    match site.arguments {
        [erased, target, enforced] => link(t, site, [*erased, *target, *enforced], Options::default()),
        _ => Ok(None),
    }
}

pub(super) fn link_with_options(t: &mut Thread, site: &Site) -> Result<Option<CallTarget>> {
    let [erased, target, enforced, options @ ..] = site.arguments else { return Ok(None) };
    Options::parse(options).map_or(Ok(None), |options| link(t, site, [*erased, *target, *enforced], options))
}

#[derive(Default)]
struct Options<'a> {
    is_serializable: bool,
    markers: &'a [Constant],
    bridges: &'a [Constant],
}

impl<'a> Options<'a> {
    fn parse(arguments: &'a [Constant]) -> Option<Options<'a>> {
        let (&Constant::Int(flags), mut rest) = arguments.split_first()? else { return None };
        let mut list = |flag| {
            if flags & flag == 0 {
                return Some(&[][..]);
            }
            let &Constant::Int(count) = rest.split_off_first()? else { return None };
            rest.split_off(..usize::try_from(count).ok()?)
        };
        let (markers, bridges) = (list(MARKERS)?, list(BRIDGES)?);
        rest.is_empty().then_some(Options { is_serializable: flags & SERIALIZABLE != 0, markers, bridges })
    }
}

fn link(t: &mut Thread, site: &Site, arguments: [Constant; 3], options: Options) -> Result<Option<CallTarget>> {
    match resolve(t, site, arguments, options)?.filter(|lambda| lambda.is_sound(t)) {
        Some(lambda) => {
            let class = define(t, &lambda, site.lambdas)?;
            factory(t, class, Signature::new(&site.ty.descriptor(), true)).map(Some)
        }
        None => Ok(None),
    }
}

fn resolve<'a>(
    t: &mut Thread,
    site: &'a Site,
    arguments: [Constant; 3],
    options: Options,
) -> Result<Option<Lambda<'a>>> {
    let method_type = |t: &mut Thread, constant| {
        let Constant::MethodType(index) = constant else { return Ok(None) };
        let descriptor = def_of(site.from).method_type(index);
        descriptor.map(|descriptor| MethodType::resolve(t, site.from.id(), descriptor)).transpose()
    };
    let [erased, Constant::MethodHandle(target), enforced] = arguments else { return Ok(None) };
    let Some(erased) = method_type(t, erased)? else { return Ok(None) };
    let target = Handle::resolve(t, site.from, target)?;
    let Some(target) = Target::of(t, site.from, target) else { return Ok(None) };
    let Some(enforced) = method_type(t, enforced)? else { return Ok(None) };

    let mut interfaces = vec![site.ty.result.id()];
    for &marker in options.markers {
        let Constant::Class(marker) = marker else { return Ok(None) };
        let marker = site.class(t, marker)?;
        interfaces.extend((!interfaces.contains(&marker)).then_some(marker));
    }
    let serializable = t.well_known.serializable;
    if options.is_serializable && !interfaces.iter().any(|&interface| t.is_subtype(interface, serializable)) {
        interfaces.push(serializable);
    }
    let mut method_types = vec![erased];
    for &bridge in options.bridges {
        let Some(bridge) = method_type(t, bridge)? else { return Ok(None) };
        method_types.push(bridge);
    }
    Ok(Some(Lambda {
        host: site.from,
        captured: &site.ty.parameters,
        interfaces: interfaces.into_iter().map(|interface| t.class(interface).clone()).collect(),
        method_name: site.name,
        method_types,
        enforced,
        target,
        is_serializable: options.is_serializable,
    }))
}

impl<'a> Target<'a> {
    /// `None` unless a nestmate of `host` can call the handle's method by name, and to the same effect.
    fn of(t: &Thread, host: &Class, Handle { reference, member, mut ty }: Handle<'a>) -> Option<Target<'a>> {
        use ReferenceKind::*;
        let Member::Method(call) = member else { return None };
        let (access, declarer) = (call.method.access(), &call.method.class);
        let needs_handle = call.call == Call::Polymorphic
            || host.linked().is_hidden()
            || access.is_protected() && !host.linked().is_in_package_of(declarer)
            || access.is_private() && host.linked().is_dex() && declarer.id != host.id()
            || reference.kind == InvokeSpecial && !(access.is_private() && declarer.id == host.id())
            || (reference.kind == NewInvokeSpecial) != call.method.is_constructor();
        if needs_handle {
            return None;
        }
        let class = t.class(reference.class).clone();
        match reference.kind {
            InvokeStatic => {}
            NewInvokeSpecial => ty.result = class.clone(),
            _ => ty.parameters.insert(0, class.clone()),
        }
        let is_inherited_default = reference.kind == InvokeVirtual && declarer.is_interface();
        let declarer = if is_inherited_default { class.clone() } else { t.class(declarer.id).clone() };
        Some(Target {
            kind: reference.kind,
            class,
            declarer,
            name: reference.name,
            descriptor: reference.descriptor,
            ty,
        })
    }

    /// The kind that `Lookup.revealDirect` gives, which differs for a method of `Object` named through an interface.
    pub fn revealed_kind(&self) -> ReferenceKind {
        match self.kind {
            ReferenceKind::InvokeInterface if !self.declarer.linked().is_interface() => ReferenceKind::InvokeVirtual,
            kind => kind,
        }
    }

    fn takes_receiver(&self) -> bool {
        !matches!(self.kind, ReferenceKind::InvokeStatic | ReferenceKind::NewInvokeSpecial)
    }
}

impl Lambda<'_> {
    /// The linkage invariants that `LambdaMetafactory` documents.
    fn is_sound(&self, t: &Thread) -> bool {
        let (target, enforced) = (&self.target.ty, &self.enforced);
        let is_subtype = |a: &Class, b: &Class| t.is_subtype(a.id(), b.id());
        let is_void = |class: &Class| class.kind() == Kind::Void;
        let argument_fits = |(position, (given, taken)): (usize, (&Rc<Class>, &Rc<Class>))| match position {
            0 if self.target.takes_receiver() => is_subtype(given, taken),
            _ if position < self.captured.len() => given.id() == taken.id(),
            _ => is_adaptable(t, given, taken, Strictness::Proven),
        };
        let is_erasure = |erased: &MethodType| {
            erased.parameters.len() == enforced.parameters.len()
                && enforced.parameters.iter().zip(&erased.parameters).all(|(a, b)| is_subtype(a, b))
                && is_adaptable(t, &enforced.result, &erased.result, Strictness::Proven)
        };
        let descriptors: Vec<String> = self.method_types.iter().map(MethodType::descriptor).collect();
        self.interfaces.iter().all(|interface| interface.linked().is_interface())
            && !self.method_name.starts_with('<')
            && !lambda_class::SERIALIZATION_METHODS.contains(&self.method_name)
            && self.captured.len() + enforced.parameters.len() == target.parameters.len()
            && self.captured.iter().chain(&enforced.parameters).zip(&target.parameters).enumerate().all(argument_fits)
            && (is_void(&enforced.result) || is_adaptable(t, &target.result, &enforced.result, Strictness::CastAllowed))
            && self.method_types.iter().all(is_erasure)
            && descriptors
                .iter()
                .enumerate()
                .all(|(position, descriptor)| !descriptors[..position].contains(descriptor))
    }
}

/// How many classes a VM has made for lambdas. Before JDK 21, each has its number in its name.
#[derive(Default)]
pub struct LambdaCount(Cell<u32>);

fn define(t: &mut Thread, lambda: &Lambda, LambdaCount(count): &LambdaCount) -> Result<ClassId> {
    let host = lambda.host;
    let mut name = format!("{}$$Lambda", host.name());
    if t.jdk_release() < 21 {
        count.set(count.get() + 1);
        name += &format!("${}", count.get());
    }
    let bytes =
        lambda_class::write(t, &name, lambda).ok_or_else(|| t.throw("java/lang/InternalError", "lambda too large"))?;
    let def = ClassDef::parse(bytes.into()).expect("the class was just written");
    let nest_host = t.linking(|t| linker::nest_host(t, host.linked()))?.id;
    let new = NewClass::new(host.loader(), def, host.binary_name().into());
    let domain = t.get(host.mirror(), PROTECTION_DOMAIN)?;
    let class = t.define_class(NewClass { is_hidden: true, nest_host: Some(nest_host), ..new })?;
    t.set(t.mirror(class), PROTECTION_DOMAIN, domain)?;
    t.trust(class)?;
    t.initialize(class)?;
    Ok(class)
}

/// A lambda that captures nothing is one object. Any other is a new one each time, with the site's arguments as fields.
fn factory(t: &mut Thread, class: ClassId, captured: Signature) -> Result<CallTarget> {
    if captured.parameters.is_empty() {
        let instance = t.new_instance(class)?;
        let native = SiteNative {
            run: Native::untyped(move |_, _| Ok(instance.into_bits())),
            run_quickly: Box::new(move |_, _| Some(instance.into_bits())),
            made: Some(Made::Always(instance)),
        };
        return Ok(CallTarget::Native { native: Rc::new(native), keep: Some(instance) });
    }
    let fields: Vec<_> =
        (0..captured.parameters.len() as u32).map(|index| t.field_slot(FieldId { class, index })).collect();
    let capture = move |t: &mut Mutator, instance: Obj, arguments: &[u32]| {
        for (&(offset, kind), value) in fields.iter().zip(captured.decode(arguments)) {
            t.write_ordered(instance, offset, kind, value.bits(), Release);
        }
        instance.into_bits()
    };
    let capture_quickly = capture.clone();
    let native = SiteNative {
        run: Native::untyped(move |t, arguments| t.new_instance(class).map(|new| capture(t.mutator(), new, arguments))),
        run_quickly: Box::new(move |t, arguments| t.new_instance(class).map(|new| capture_quickly(t, new, arguments))),
        made: Some(Made::Instance(class)),
    };
    Ok(CallTarget::Native { native: Rc::new(native), keep: Some(t.mirror(class)) })
}
