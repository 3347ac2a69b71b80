//! Reflection's lists of members and interfaces, less what the JDK has and the device's API level lacks.

use std::sync::Arc;

use clinit_framework::is_helper;
use clinit_linker::Class;
use clinit_model::AccessFlags;
use clinit_platform::{MemberFilter, Presence};
use clinit_reflect::{field_of, method_of, mirror};
use clinit_vm::{FieldId, LoaderId, MethodId, Natives, Obj, Result, Thread};

use crate::callers::{CLASS, is_called_by_android, original};
use crate::state::{Member, current_run};
use crate::system::device;

const FIELD: &str = "java/lang/reflect/Field";
const METHOD: &str = "java/lang/reflect/Method";
const CONSTRUCTOR: &str = "java/lang/reflect/Constructor";

pub fn register(natives: &mut Natives) {
    natives.class(CLASS, |class| {
        let getters = [
            ("getFields", "getDeclaredFields", FIELD, "()[Ljava/lang/reflect/Field;"),
            ("getMethods", "getDeclaredMethods", METHOD, "()[Ljava/lang/reflect/Method;"),
            ("getConstructors", "getDeclaredConstructors", CONSTRUCTOR, "()[Ljava/lang/reflect/Constructor;"),
        ];
        for (public, declared, element, descriptor) in getters {
            for getter in [public, declared] {
                class.replace(getter, descriptor, move |t: &mut Thread, this| members(t, this, element));
            }
        }
        class.replace("getInterfaces", "()[Ljava/lang/Class;", interfaces);
    });
}

fn members(t: &mut Thread, this: Obj, element: &str) -> Result<Obj> {
    let all: Obj = original(t, (this,))?;
    if !is_called_by_android(t) {
        return Ok(all);
    }
    let class = t.class(t.mirrored(this)).linked().clone();
    let mut shown = Vec::new();
    for object in t.object_elements(all).into_iter().flatten() {
        let member =
            if element == FIELD { Member::Field(field_of(t, object)?) } else { Member::Method(method_of(t, object)?) };
        shown.extend((!is_hidden(t, &class, member)).then_some(object));
    }
    let element = t.boot_class(element)?;
    t.object_array_from(element, shown, |_, object| Ok(object))
}

/// Whether reflection on `class` must not show one of its members. The table knows nothing of those that are private
/// to a class or a package, so they stay.
pub fn is_hidden(t: &Thread, class: &Arc<Class>, member: Member) -> bool {
    if is_helper_of_built_in(t, member) {
        return true;
    }
    let (declarer, access, name, descriptor) = match member {
        Member::Field(id) => (id.class, t.field(id).access(), t.field(id).name(), t.field(id).descriptor()),
        Member::Method(id) => (id.class, t.method(id).access(), t.method(id).name(), t.method(id).descriptor()),
    };
    if t.class(declarer).linked().is_dex() || !access.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED) {
        return false;
    }
    let filter = MemberFilter::at(device(t).api);
    if name == "<init>" { filter.hides_constructor(class, descriptor) } else { filter.hides(class, name, descriptor) }
}

fn is_helper_of_built_in(t: &Thread, member: Member) -> bool {
    let (Member::Field(FieldId { class, .. }) | Member::Method(MethodId { class, .. })) = member;
    let (declarer, in_file) = match member {
        Member::Field(id) => (t.field(id).class(), t.field(id).class_file_member()),
        Member::Method(id) => (t.method(id).class(), t.method(id).class_file_member()),
    };
    t.class(class).loader() == LoaderId::BOOT && is_helper(declarer, in_file, device(t).api)
}

/// An interface that the level lacks gives way to those that it extends: before API 35, `List` extends `Collection`.
fn interfaces(t: &mut Thread, this: Obj) -> Result<Obj> {
    let class = t.class(t.mirrored(this)).linked().clone();
    if class.is_dex() || !is_called_by_android(t) {
        return original(t, (this,));
    }
    let run = current_run(t);
    let (mut shown, mut pending) = (Vec::new(), Vec::from_iter(class.interfaces().iter().rev()));
    while let Some(interface) = pending.pop() {
        if !interface.is_dex() && matches!(run.emulation.presence(interface.name()), Presence::Absent) {
            pending.extend(interface.interfaces().iter().rev());
        } else if !shown.contains(&interface.id) {
            shown.push(interface.id);
        }
    }
    mirror::array(t, &shown)
}
