//! The lattice of inferred types (JVMS 4.10.2.2), in which an interface counts as `Object`.

use crate::jvm::Step;
use crate::jvm::context::Context;
use crate::jvm::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The merge tests an assignment, which is legal if the result is the target type. Any object may be assigned to an
    /// interface.
    Assignment,
    Join,
}

/// Whether a value of type `from` may be used where `to` is wanted.
#[inline]
pub(super) fn fits(cx: &mut Context<'_>, from: Type, to: Type) -> Step<bool> {
    Ok(from == to || merge(cx, from, to, Purpose::Assignment)? == to)
}

/// The most specific type that covers both; [`Type::TOP`] if there is none. If the second is an interface, the first is
/// not loaded.
pub(super) fn join(cx: &mut Context<'_>, first: Type, second: Type) -> Step<Type> {
    merge(cx, first, second, Purpose::Join)
}

fn merge(cx: &mut Context<'_>, from: Type, to: Type, purpose: Purpose) -> Step<Type> {
    Ok(match (from, to) {
        _ if from == to => to,
        _ if !from.is_object() || !to.is_object() => Type::TOP,
        (Type::NULL, other) | (other, Type::NULL) => other,
        (_, Type::OBJECT) => Type::OBJECT,
        (Type::OBJECT, _) if purpose == Purpose::Join || to.is_array() => Type::OBJECT,
        _ if from.is_array() || to.is_array() => merge_arrays(cx, from, to, purpose)?,
        _ => merge_classes(cx, from, to, purpose)?,
    })
}

/// At least one of the two is an array.
fn merge_arrays(cx: &mut Context<'_>, from: Type, to: Type, purpose: Purpose) -> Step<Type> {
    let holds_arrays = |ty: Type| matches!(ty, Type::CLONEABLE | Type::SERIALIZABLE);
    if let Some(interface) = [to, from].into_iter().find(|&ty| holds_arrays(ty)) {
        return Ok(interface);
    }
    // An array of primitives merges as `Object` with one dimension fewer: `int[]` as `Object`, and `int[][]` as
    // `Object[]`.
    let [from, to] = [from, to].map(|array| match array.element_name() {
        Some(_) => array,
        None => Type::OBJECT.with_dimensions(array.dimensions() - 1),
    });
    if from.dimensions() == to.dimensions() {
        let element = merge(cx, from.with_dimensions(0), to.with_dimensions(0), purpose)?;
        return Ok(if element == Type::NULL { element } else { element.with_dimensions(to.dimensions()) });
    }
    let shallower = if from.dimensions() < to.dimensions() { from } else { to };
    let stays = holds_arrays(shallower.with_dimensions(0));
    Ok(if stays { shallower } else { Type::OBJECT.with_dimensions(shallower.dimensions()) })
}

fn merge_classes(cx: &mut Context<'_>, from: Type, to: Type, purpose: Purpose) -> Step<Type> {
    // `fitting` is the result if one type is an interface. `unknown` is the result if a class cannot be loaded, chosen
    // so that no further fault is reported.
    let (fitting, unknown) = if purpose == Purpose::Assignment { (to, to) } else { (Type::OBJECT, Type::NULL) };
    let Some(target) = cx.load(to)? else { return Ok(unknown) };
    if target.is_interface() {
        return Ok(fitting);
    }
    if from == Type::OBJECT {
        return Ok(from);
    }
    let Some(class) = cx.load(from)? else { return Ok(unknown) };
    if class.is_subclass_of(&target) {
        return Ok(to);
    }
    cx.spend(class.lineage().count())?;
    let common = class.lineage().find(|ancestor| target.is_subclass_of(ancestor)).filter(|_| purpose == Purpose::Join);
    common.map_or(Ok(Type::OBJECT), |common| cx.type_of(common))
}
