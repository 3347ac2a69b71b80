//! Call sites and constants that a bootstrap method computes (JVMS §5.4.3.6).

use clinit_linker::Platform;
use clinit_model::{Bootstrap, CallSiteIndex, Constant, DynamicIndex, FieldType};
use clinit_vm::{CallTarget, ClassId, Kind, MethodId, Obj, Result, Thread, Thrown, Value};

use super::constant::{UPCALLS, def_of, jdk_resolves_first, method_type, resolve_type};
use super::direct::{self, LambdaCount};
use super::member_name::method_of_member;

const BOOTSTRAP_ERROR: &str = "java/lang/BootstrapMethodError";
const MEMBER_ERROR: &str = "java/lang/IncompatibleClassChangeError";

/// Without `lambdas`, no site is linked [directly](direct).
pub fn link_call_site(
    t: &mut Thread,
    caller: MethodId,
    site: CallSiteIndex,
    lambdas: Option<&LambdaCount>,
) -> Result<CallTarget> {
    let from = t.class(caller.class).clone();
    let bootstrap = def_of(&from).call_site(site).ok_or_else(|| t.bad_constant(from.id()))?;
    let link = |t: &mut Thread| {
        match lambdas.map_or(Ok(None), |lambdas| direct::link(t, &from, &bootstrap, lambdas)) {
            Ok(Some(target)) => return Ok(target),
            Err(thrown) if !(jdk_resolves_first(t) && t.is_exception(thrown, MEMBER_ERROR)) => return Err(thrown),
            Ok(None) | Err(_) => {}
        }
        let ty = |t: &mut Thread| method_type(t, from.id(), bootstrap.descriptor);
        let arguments = upcall_arguments(t, from.id(), site.0, &bootstrap, ty)?;
        ask_for_adapter(t, "linkCallSite", arguments)
    };
    link(t).map_err(|thrown| as_linkage_failure(t, thrown))
}

pub fn dynamic_constant(t: &mut Thread, from: ClassId, index: DynamicIndex) -> Result<Value> {
    let class = t.class(from).clone();
    let bootstrap = def_of(&class).dynamic_constant(index).ok_or_else(|| t.bad_constant(from))?;
    let compute = |t: &mut Thread| {
        let ty = |t: &mut Thread| Ok(resolve_type(t, from, FieldType::parse(bootstrap.descriptor))?.mirror());
        let arguments = upcall_arguments(t, from, index.0, &bootstrap, ty)?;
        call_up(t, "linkDynamicConstant", arguments)
    };
    let value = compute(t).map_err(|thrown| as_linkage_failure(t, thrown))?;
    if Kind::of(bootstrap.descriptor) == Kind::Reference {
        return Ok(value.into());
    }
    let unboxed = value.and_then(|value| clinit_reflect::unbox(t, value));
    unboxed.map(|(_, value)| value).ok_or_else(|| t.throw("java/lang/InternalError", "primitive is not properly boxed"))
}

/// Resolves a bootstrap's parts, in the order that the specification gives.
fn upcall_arguments(
    t: &mut Thread,
    from: ClassId,
    index: u32,
    bootstrap: &Bootstrap,
    ty: impl FnOnce(&mut Thread) -> Result<Obj>,
) -> Result<Vec<Value>> {
    let method = t.resolve_constant(from, Constant::MethodHandle(bootstrap.method))?;
    let (name, ty) = (t.interned(bootstrap.name)?, ty(t)?);
    let arguments = t.object_array_from(t.well_known.object, &bootstrap.arguments, |t, &argument| {
        let value = t.resolve_constant(from, argument)?;
        let kind = match argument {
            Constant::Dynamic(index) => {
                def_of(t.class(from)).dynamic_constant(index).map(|constant| Kind::of(constant.descriptor))
            }
            _ => None,
        };
        clinit_reflect::box_value(t, kind.unwrap_or(value.kind()), value)
    })?;
    let arguments = Some(arguments).filter(|_| !bootstrap.arguments.is_empty());
    Ok(vec![t.mirror(from).into(), (index as i32).into(), method, name.into(), ty.into(), arguments.into()])
}

/// Calls an upcall that answers with a method, and leaves that method's extra argument in an array.
pub(super) fn ask_for_adapter(t: &mut Thread, upcall: &str, mut arguments: Vec<Value>) -> Result<CallTarget> {
    let appendix = t.new_object_array(t.well_known.object, 1)?;
    arguments.push(appendix.into());
    let adapter = call_up(t, upcall, arguments)?.ok_or_else(|| t.null_pointer())?;
    Ok(CallTarget::Method { method: method_of_member(t, adapter)?, appendix: t.get_element(appendix, 0)? })
}

/// The second argument is an `int`, which is left out for the JDKs that don't take it.
fn call_up(t: &mut Thread, name: &str, mut arguments: Vec<Value>) -> Result<Option<Obj>> {
    let class = t.boot_class(UPCALLS)?;
    t.initialize(class)?;
    let index = def_of(t.class(class)).methods_named(name).next().map(|method| method.index());
    let method = MethodId { class, index: index.ok_or_else(|| t.throw("java/lang/NoSuchMethodError", name))? };
    if t.signature(method).parameters.len() < arguments.len() {
        arguments.remove(1);
    }
    t.call(method, &arguments[..])
}

/// Since JDK 9 an `Error` passes and all else is wrapped. Before, it was a `LinkageError` that was wrapped.
fn as_linkage_failure(t: &mut Thread, thrown: Thrown) -> Thrown {
    let is_wrapped = match t.platform {
        Platform::Jvm { release: ..=8 } => {
            t.is_exception(thrown, "java/lang/LinkageError") && !t.is_exception(thrown, BOOTSTRAP_ERROR)
        }
        _ => !t.is_exception(thrown, "java/lang/Error"),
    };
    let Some(cause) = thrown.exception().filter(|_| is_wrapped) else { return thrown };
    t.construct(BOOTSTRAP_ERROR, "(Ljava/lang/Throwable;)V", (cause,)).map_or_else(|failure| failure, Thrown::Exception)
}
