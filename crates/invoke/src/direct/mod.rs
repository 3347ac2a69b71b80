//! Links the call sites of the JDK's own bootstrap methods without running them.
//!
//! Each path takes the sites that compilers emit. It declines any other, and above all any that the bootstrap method
//! would refuse, so that the errors are the JDK's own.

mod class_writer;
mod concat;
mod conversion;
mod lambda;
mod lambda_class;
mod plain;
mod record;
mod switch;
mod text;

use std::rc::Rc;
use std::sync::Arc;

use clinit_linker::ClassUse;
use clinit_model::{Bootstrap, ClassIndex, Constant, HandleTarget, ReferenceKind, mutf8};
use clinit_vm::{CallTarget, Class, ClassId, Mutator, Native, Result, SiteNative, Thread};

pub use self::lambda::LambdaCount;
use super::constant::{Handle, MethodType, def_of};

/// A call site whose bootstrap method and type have been resolved.
struct Site<'a> {
    from: &'a Class,
    name: &'a str,
    ty: MethodType,
    arguments: &'a [Constant],
    lambdas: &'a LambdaCount,
}

/// `None` if the site needs its real bootstrap method.
pub(super) fn link(
    t: &mut Thread,
    from: &Class,
    bootstrap: &Bootstrap,
    lambdas: &LambdaCount,
) -> Result<Option<CallTarget>> {
    let def = def_of(from);
    let method = def.method_handle(bootstrap.method).and_then(|handle| match (handle.kind, handle.target) {
        (ReferenceKind::InvokeStatic, HandleTarget::Method(method)) => def.method_ref(method),
        _ => None,
    });
    let link = match method.map(|method| (method.class, method.name)) {
        Some(("java/lang/invoke/LambdaMetafactory", "metafactory")) => lambda::link_plain,
        Some(("java/lang/invoke/LambdaMetafactory", "altMetafactory")) => lambda::link_with_options,
        Some(("java/lang/invoke/StringConcatFactory", "makeConcat")) => concat::link_plain,
        Some(("java/lang/invoke/StringConcatFactory", "makeConcatWithConstants")) => concat::link_with_recipe,
        Some(("java/lang/runtime/ObjectMethods", "bootstrap")) => record::link,
        Some(("java/lang/runtime/SwitchBootstraps", "typeSwitch")) => switch::link_on_types,
        Some(("java/lang/runtime/SwitchBootstraps", "enumSwitch")) => switch::link_on_enum,
        _ => return Ok(None),
    };
    // Loaders see the same requests as they would, and a JDK that lacks the method says so.
    Handle::resolve(t, from, bootstrap.method)?;
    let ty = MethodType::resolve(t, from.id(), bootstrap.descriptor)?;
    link(t, &Site { from, name: bootstrap.name, ty, arguments: &bootstrap.arguments, lambdas })
}

impl Site<'_> {
    fn class(&self, t: &mut Thread, index: ClassIndex) -> Result<ClassId> {
        t.resolve_class(self.from.id(), index, ClassUse::Constant)
    }

    /// The text of a string constant.
    fn string(&self, constant: Constant) -> Option<Vec<u16>> {
        let Constant::String(index) = constant else { return None };
        def_of(self.from).string(index).map(|bytes| mutf8::utf16(bytes).collect())
    }

    fn has_type(&self, parameters: &[ClassId], result: ClassId) -> bool {
        self.ty.result.id() == result
            && self.ty.parameters.iter().map(|class| class.id()).eq(parameters.iter().copied())
    }
}

/// Links a site to two functions of its argument registers, which both read `state`. The first covers the common cases,
/// as an intrinsic does, and the second all.
fn linked_to<S: Send + Sync + 'static>(
    state: S,
    quickly: impl Fn(&S, &mut Mutator, &[u32]) -> Option<u64> + Sync + 'static,
    slowly: impl Fn(&S, &mut Thread, &[u32]) -> Result<u64> + 'static,
) -> Result<Option<CallTarget>> {
    let state = Arc::new(state);
    let shared = state.clone();
    let native = SiteNative {
        run: Native::untyped(move |t, arguments| slowly(&state, t, arguments)),
        run_quickly: Box::new(move |t, arguments| quickly(&shared, t, arguments)),
        made: None,
    };
    Ok(Some(CallTarget::Native { native: Rc::new(native), keep: None }))
}
