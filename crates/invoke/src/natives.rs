//! The natives of `MethodHandleNatives`.

use clinit_linker::Call;
use clinit_model::ReferenceKind;
use clinit_vm::{Field, Kind, Natives, Obj, Result, Thread, Value};

use super::constant::{self, UPCALLS};
use super::member::{Member, Reference};
use super::member_name::{self, field_of_member, init_member_name, reference_kind};
use super::polymorphic::{Intrinsic, is_polymorphic};

const CALL_SITE_TARGET: Field<Option<Obj>> = Field::new("java/lang/invoke/CallSite", "target");

/// `Lookup.UNCONDITIONAL`, the mode of the public lookup.
const UNCONDITIONAL: i32 = 0x20;

pub fn register(natives: &mut Natives) {
    natives.class(UPCALLS, |class| {
        class
            .nothing_to_do("registerNatives")
            .add("init", init)
            .add("expand", member_name::expand)
            .add("getMembers", member_name::list)
            .add("resolve", resolve)
            .add("resolve", |t: &mut Thread, member: Obj, caller: Option<Obj>| resolve(t, member, caller, 0, false))
            .add("resolve", |t: &mut Thread, member: Obj, caller: Option<Obj>, is_speculative: bool| {
                resolve(t, member, caller, 0, is_speculative)
            })
            .add("objectFieldOffset", field_offset)
            .add("staticFieldOffset", field_offset)
            .add("staticFieldBase", |t: &mut Thread, member: Obj| {
                field_of_member(t, member).map(|field| t.mirror(field.class))
            })
            .add("getMemberVMInfo", member_info)
            .add("setCallSiteTargetNormal", set_call_site_target)
            .add("setCallSiteTargetVolatile", set_call_site_target)
            // The rest serve HotSpot's compilers and its debug builds.
            .nothing_to_do("clearCallSiteContext")
            .nothing_to_do("getConstant")
            .nothing_to_do("getNamedCon");
    });
    // Gives each much-used handle a class of its own, which costs more to make than our compiler gains by it.
    natives.class("java/lang/invoke/Invokers", |class| {
        class.replace("checkCustomized", "(Ljava/lang/invoke/MethodHandle;)V", |_: &mut Thread, _: Obj| Ok(()));
    });
}

/// From a `Field`, a `Method` or a `Constructor`.
fn init(t: &mut Thread, member: Obj, reflected: Obj) -> Result<()> {
    if t.class_of(reflected).name() == "java/lang/reflect/Field" {
        let field = clinit_reflect::field_of(t, reflected)?;
        return member_name::init_field(t, member, field, false);
    }
    let method = clinit_reflect::method_of(t, reflected)?;
    // Left unresolved, a signature-polymorphic method gets a handle that refuses to be called.
    if is_polymorphic(t, method) { Ok(()) } else { init_member_name(t, member, method) }
}

fn resolve(t: &mut Thread, member: Obj, caller: Option<Obj>, mode: i32, is_speculative: bool) -> Result<Option<Obj>> {
    if t.get(member, member_name::TARGET)? != 0 {
        return Ok(Some(member));
    }
    match link(t, member, caller, mode) {
        Ok(()) => Ok(Some(member)),
        Err(thrown) if is_speculative && t.is_exception(thrown, "java/lang/LinkageError") => Ok(None),
        Err(thrown) => Err(thrown),
    }
}

fn link(t: &mut Thread, member: Obj, caller: Option<Obj>, mode: i32) -> Result<()> {
    let kind = reference_kind(t, member)?;
    let parts = [member_name::CLASS, member_name::NAME, member_name::TYPE].map(|field| t.get(member, field));
    let [Ok(Some(class)), Ok(Some(name)), Ok(Some(ty))] = parts else {
        return Err(t.throw("java/lang/IllegalArgumentException", "nothing to resolve"));
    };
    let (name, descriptor) = (t.string(name), constant::descriptor_of(t, ty)?);
    let class = t.class(t.mirrored(class));
    if class.linked().is_primitive() || name == "<clinit>" {
        return Err(unresolvable(t, kind));
    }
    let class = if class.linked().is_array() { t.well_known.object } else { class.id() };
    let reference = Reference { kind, class, name: &name, descriptor: &descriptor };
    let caller = caller.map(|caller| t.mirrored(caller));

    // The public lookup speaks for no class, so it must put no constraint on the loader of the one that stands in.
    let mut resolved = reference.resolve(t, caller.filter(|_| mode != UNCONDITIONAL))?;
    if let Member::Method(call) = &resolved {
        if call.call == Call::Polymorphic && Intrinsic::of(t, call.method.id()).is_none() {
            return Err(unresolvable(t, kind));
        }
        if mode == UNCONDITIONAL && !call.method.access().is_public() {
            resolved = reference.resolve(t, caller)?;
        }
    }
    member_name::init(t, member, &resolved, kind)
}

fn unresolvable(t: &mut Thread, kind: ReferenceKind) -> clinit_vm::Thrown {
    if kind.is_field() {
        t.throw("java/lang/NoSuchFieldError", "field resolution failed")
    } else {
        t.throw("java/lang/NoSuchMethodError", "method resolution failed")
    }
}

fn field_offset(t: &mut Thread, member: Obj) -> Result<i64> {
    let field = field_of_member(t, member)?;
    t.expect_writes(field);
    Ok(t.field_slot(field).0.into())
}

/// What the JDK's assertions check: an index, which is negative for a call that is not dispatched, and a target.
fn member_info(t: &mut Thread, member: Obj) -> Result<Obj> {
    let (index, target) = match reference_kind(t, member)? {
        kind if kind.is_field() => (field_offset(t, member)?, t.get(member, member_name::CLASS)?),
        ReferenceKind::InvokeVirtual | ReferenceKind::InvokeInterface => {
            (member_name::method_of_member(t, member)?.index.into(), Some(member))
        }
        _ => (-1, Some(member)),
    };
    let index = clinit_reflect::box_value(t, Kind::Long, Value::Long(index))?;
    t.object_array_from(t.well_known.object, [index, target], |_, element| Ok(element))
}

fn set_call_site_target(t: &mut Thread, site: Obj, target: Option<Obj>) -> Result<()> {
    t.set(site, CALL_SITE_TARGET, target)
}
