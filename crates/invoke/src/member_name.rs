//! `MemberName`: the JDK's view of a field or a method, to which the VM adds what it resolved to.

use clinit_linker::{Invoke, ResolvedMethod};
use clinit_model::{AccessFlags, ReferenceKind};
use clinit_vm::{ClassId, Field, FieldId, InjectedField, Kind, MethodId, Obj, Result, Thread};

use super::member::{Member, dispatches};
use super::polymorphic::Intrinsic;

const MEMBER_NAME: &str = "java/lang/invoke/MemberName";

pub(super) const CLASS: Field<Option<Obj>> = Field::new(MEMBER_NAME, "clazz");
pub(super) const NAME: Field<Option<Obj>> = Field::new(MEMBER_NAME, "name");
/// A `MethodType`, a `Class` or a descriptor.
pub(super) const TYPE: Field<Option<Obj>> = Field::new(MEMBER_NAME, "type");
const FLAGS: Field<i32> = Field::new(MEMBER_NAME, "flags");
/// The declaring class's id above the member's index, or zero. `clazz` keeps that class alive.
pub(super) const TARGET: Field<i64> = Field::new(MEMBER_NAME, "vmTarget");

// From `MethodHandleNatives.Constants`.
const IS_METHOD: i32 = 1 << 16;
const IS_CONSTRUCTOR: i32 = 1 << 17;
const IS_FIELD: i32 = 1 << 18;
const CALLER_SENSITIVE: i32 = 1 << 20;
const TRUSTED_FINAL: i32 = 1 << 21;
const KIND_SHIFT: u32 = 24;

pub fn injected_fields(class: &str) -> &'static [InjectedField] {
    match class {
        MEMBER_NAME => &[InjectedField { name: "vmTarget", kind: Kind::Long }],
        _ => &[],
    }
}

/// Makes `member_name` stand for `method`. Its name and type are filled in when they are asked for.
pub fn init_member_name(t: &mut Thread, member_name: Obj, method: MethodId) -> Result<()> {
    init_method(t, member_name, &ResolvedMethod::of(t.linked_method(method)))
}

pub fn method_of_member(t: &mut Thread, member_name: Obj) -> Result<MethodId> {
    let target = t.get(member_name, TARGET)?;
    unpack(target).ok_or_else(|| t.throw("java/lang/InternalError", "MemberName not resolved"))
}

pub(super) fn field_of_member(t: &mut Thread, member_name: Obj) -> Result<FieldId> {
    method_of_member(t, member_name).map(|MethodId { class, index }| FieldId { class, index })
}

#[inline]
pub(super) fn unpack(target: i64) -> Option<MethodId> {
    (target != 0).then_some(MethodId { class: ClassId((target >> 32) as u32), index: target as u32 })
}

pub(super) fn reference_kind(t: &mut Thread, member_name: Obj) -> Result<ReferenceKind> {
    let number = t.get(member_name, FLAGS)? >> KIND_SHIFT & 0xf;
    ReferenceKind::from_number(number as u8)
        .ok_or_else(|| t.throw("java/lang/InternalError", "obsolete MemberName format"))
}

/// Records what a reference of the given kind resolved to.
pub(super) fn init(t: &mut Thread, member_name: Obj, member: &Member, kind: ReferenceKind) -> Result<()> {
    match member {
        Member::Method(call) => init_method(t, member_name, call),
        Member::Field(field) => {
            init_field(t, member_name, *field, matches!(kind, ReferenceKind::PutField | ReferenceKind::PutStatic))
        }
    }
}

fn init_method(t: &mut Thread, member_name: Obj, call: &ResolvedMethod) -> Result<()> {
    let method = &call.method;
    let (kind, class) = match (dispatches(call), method.class.is_interface()) {
        (false, _) if method.access().is_static() => (ReferenceKind::InvokeStatic, &method.class),
        (false, _) => (ReferenceKind::InvokeSpecial, &method.class),
        (true, false) => (ReferenceKind::InvokeVirtual, &method.class),
        (true, true) if call.invoke == Invoke::Interface => (ReferenceKind::InvokeInterface, &method.class),
        // A virtual call must name a class, even for a method that the class has from an interface.
        (true, true) => (ReferenceKind::InvokeVirtual, &call.named),
    };
    // `invokeBasic` and its like are resolved to one type, and so take no variable arguments.
    let dropped = if Intrinsic::of(t, method.id()).is_some() { AccessFlags::VARARGS } else { AccessFlags::empty() };
    let mut flags = i32::from((method.access() - dropped).modifiers());
    flags |= if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD };
    if clinit_reflect::frames::is_caller_sensitive(t, method.id()) {
        flags |= CALLER_SENSITIVE;
    }
    store(t, member_name, class.id, flags, kind, (method.class.id, method.index))
}

pub(super) fn init_field(t: &mut Thread, member_name: Obj, field: FieldId, writes: bool) -> Result<()> {
    let access = t.field(field).access();
    let kind = match (access.is_static(), writes) {
        (false, false) => ReferenceKind::GetField,
        (false, true) => ReferenceKind::PutField,
        (true, false) => ReferenceKind::GetStatic,
        (true, true) => ReferenceKind::PutStatic,
    };
    let mut flags = i32::from(access.modifiers()) | IS_FIELD;
    if clinit_reflect::is_trusted_final(t, field) {
        flags |= TRUSTED_FINAL;
    }
    store(t, member_name, field.class, flags, kind, (field.class, field.index))
}

fn store(
    t: &mut Thread,
    member_name: Obj,
    class: ClassId,
    flags: i32,
    kind: ReferenceKind,
    (declarer, index): (ClassId, u32),
) -> Result<()> {
    t.set(member_name, CLASS, Some(t.mirror(class)))?;
    t.set(member_name, FLAGS, flags | (kind as i32) << KIND_SHIFT)?;
    t.set(member_name, TARGET, i64::from(declarer.0) << 32 | i64::from(index))
}

/// Fills `results` with the methods that a class declares, less the first `skipped`, and says how many there are.
/// Only JDK 8 asks, and for nothing but the methods of `LambdaForm`.
#[expect(clippy::too_many_arguments, reason = "the native's signature")]
pub(super) fn list(
    t: &mut Thread,
    class: Obj,
    name: Option<Obj>,
    descriptor: Option<Obj>,
    flags: i32,
    _caller: Option<Obj>,
    skipped: i32,
    results: Obj,
) -> Result<i32> {
    if name.is_some() || descriptor.is_some() || flags != IS_METHOD {
        return Err(t.throw("java/lang/UnsupportedOperationException", "clinit lists only all of a class's methods"));
    }
    let class = t.mirrored(class);
    let methods = t.class(class).def().into_iter().flat_map(|def| def.methods());
    let methods = methods.filter(|method| !method.name().starts_with('<')).skip(skipped as usize);
    let methods: Vec<_> = methods.map(|method| MethodId { class, index: method.index() }).collect();
    for (result, &method) in t.object_elements(results).into_iter().flatten().zip(&methods) {
        init_member_name(t, result, method)?;
    }
    Ok(methods.len() as i32)
}

/// Fills in whichever of the class, the name and the type are missing.
pub(super) fn expand(t: &mut Thread, member_name: Obj) -> Result<()> {
    let is_field = reference_kind(t, member_name)?.is_field();
    let MethodId { class, index } = method_of_member(t, member_name)?;
    let class = t.class(class).clone();
    let def = class.def().expect("only a defined class has members");
    let (name, descriptor) = if is_field {
        (def.field(index).name(), def.field(index).descriptor())
    } else {
        (def.method(index).name(), def.method(index).descriptor())
    };
    if t.get(member_name, CLASS)?.is_none() {
        t.set(member_name, CLASS, Some(class.mirror()))?;
    }
    for (field, text) in [(NAME, name), (TYPE, descriptor)] {
        if t.get(member_name, field)?.is_none() {
            let text = t.interned(text)?;
            t.set(member_name, field, Some(text))?;
        }
    }
    Ok(())
}
