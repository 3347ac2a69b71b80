//! Telling the user when a failure may be a gap in clinit's framework, which a device's own words would not.

use clinit_model::descriptor::internal_name;
use clinit_vm::{Obj, Thread, Thrown};

use crate::start::running;

/// Causes can form a cycle.
const MAX_CAUSES: usize = 16;

/// A note, if `exception` or a cause of it is about a missing member of a provided class, or of a subclass of one.
pub fn explain_gap(t: &mut Thread, exception: Obj) -> Option<String> {
    if !t.platform.is_android() {
        return None;
    }
    running(t)?;
    let causes: Vec<_> = std::iter::successors(Some(exception), |&it| t.cause_of(it).ok()?).take(MAX_CAUSES).collect();
    let kinds = ["java/lang/NoSuchMethodError", "java/lang/NoSuchFieldError"];
    let error =
        causes.into_iter().find(|&cause| kinds.iter().any(|kind| t.is_exception(Thrown::Exception(cause), kind)))?;
    let name = searched_class(&t.message_of(error).ok()??)?;
    let searched = t.all_classes().find(|class| class.name() == name)?.id();
    let partial = t.superclasses(searched).find(|class| clinit_device::is_partial(class.linked()))?;
    Some(format!("clinit doesn't provide all of {}, so a device may have the missing member", partial.binary_name()))
}

/// ART says "... in class Lp/C; or ...", and Dalvik "p.C.member".
fn searched_class(message: &str) -> Option<String> {
    match message.split_once(" in class L") {
        Some((_, rest)) => Some(rest.split_once(';')?.0.to_owned()),
        None => Some(internal_name(message.rsplit_once('.')?.0)),
    }
}
