//! The access flags that fields and methods may have.

use super::malformed;
use crate::access::*;
use crate::{ClassDefItem, DexFile, EncodedField, EncodedMethod, MethodId, Result, StringIdx, TypeIdx};

/// From this version on, ART enforces the rules that older files are only warned about.
pub(super) const STRICT_VERSION: u32 = 37;

fn has_one_visibility(flags: u32) -> bool {
    (flags & (PUBLIC | PROTECTED | PRIVATE)).count_ones() <= 1
}

fn describe(dex: &DexFile, class: TypeIdx, name: StringIdx) -> Result<String> {
    Ok(format!("{}.{}", dex.type_descriptor(class)?, dex.string(name)?))
}

pub(super) fn check_field(dex: &DexFile, class: &ClassDefItem, field: &EncodedField) -> Result<()> {
    const CONSTANT: u32 = PUBLIC | STATIC | FINAL;
    let (flags, at) = (field.access_flags, class.class_data_offset as usize);
    let name = || describe(dex, class.class, dex.field_id(field.field)?.name);
    let full = || name().map(|name| format!("{name}: {flags:x}({})", modifiers(flags)));
    ensure!(flags <= JAVA_MASK, at, "Bad field access_flags for {}", full()?);
    ensure!(has_one_visibility(flags), at, "Field may have only one of public/protected/private, {}", full()?);
    if class.access_flags & INTERFACE == 0 {
        ensure!(flags & VOLATILE == 0 || flags & FINAL == 0, at, "Fields may not be volatile and final: {}", name()?);
    } else if dex.version() >= STRICT_VERSION {
        ensure!(flags & CONSTANT == CONSTANT, at, "Interface field is not public final static, {}", full()?);
        ensure!(flags & (VOLATILE | TRANSIENT | ENUM) == 0, at, "Interface field has disallowed flag, {}", full()?);
    }
    Ok(())
}

fn modifiers(flags: u32) -> String {
    let access =
        [(PUBLIC, "public "), (PROTECTED, "protected "), (PRIVATE, "private "), (FINAL, "final "), (STATIC, "static ")];
    let others =
        [(ABSTRACT, "abstract "), (INTERFACE, "interface "), (TRANSIENT, "transient "), (VOLATILE, "volatile ")];
    access.into_iter().chain(others).filter(|(flag, _)| flags & flag != 0).map(|(_, word)| word).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Ordinary,
    Constructor,
    ClassInitialiser,
}

pub(super) fn check_method(
    dex: &DexFile,
    class: &ClassDefItem,
    method: &EncodedMethod,
    listed_direct: bool,
) -> Result<()> {
    let (id, flags, at) = (dex.method_id(method.method)?, method.access_flags, class.class_data_offset as usize);
    let role = match dex.string_bytes(id.name)? {
        b"<init>" => Role::Constructor,
        b"<clinit>" => Role::ClassInitialiser,
        [b'<', ..] => return Err(malformed(at, format_args!("Bad method name for method index {}", method.method.0))),
        _ => Role::Ordinary,
    };
    let name = || describe(dex, id.class, id.name);
    let full = || name().map(|name| format!("{}({name})", method.method.0));
    let (has, is_special, is_strict) =
        (|any| flags & any != 0, role != Role::Ordinary, dex.version() >= STRICT_VERSION);

    ensure!(
        !has(!(JAVA_MASK | CONSTRUCTOR | DECLARED_SYNCHRONIZED)),
        at,
        "Bad method access_flags for {}: {flags:x}",
        name()?
    );
    ensure!(
        has_one_visibility(flags),
        at,
        "Method may have only one of public/protected/private, {}: {flags:x}",
        name()?
    );
    ensure!(is_special || !has(CONSTRUCTOR), at, "Method {} is marked constructor, but doesn't match name", full()?);
    if is_special && is_strict {
        let is_right = has(STATIC) == (role == Role::ClassInitialiser);
        ensure!(is_right, at, "Constructor {} is not flagged correctly wrt/ static.", full()?);
    }
    let is_placed = listed_direct == (is_special || has(STATIC | PRIVATE));
    ensure!(is_placed, at, "Direct/virtual method {} not in expected list {}", full()?, u8::from(listed_direct));
    let in_interface = is_strict && class.access_flags & INTERFACE != 0;
    ensure!(!in_interface || has(PUBLIC | STATIC | PRIVATE), at, "Interface virtual method {} is not public", full()?);

    let java_flags = flags & JAVA_MASK;
    if method.code_offset == 0 {
        ensure!(has(NATIVE | ABSTRACT), at, "Method {} has no code, but is not marked native or abstract", full()?);
        ensure!(!(is_special && is_strict), at, "Constructor {} must not be abstract or native", full()?);
        let is_contradictory = has(ABSTRACT) && has(PRIVATE | STATIC | FINAL | NATIVE | STRICT | SYNCHRONIZED);
        ensure!(!is_contradictory, at, "Abstract method {} has disallowed access flags {java_flags:x}", full()?);
        ensure!(
            !in_interface || has(PUBLIC) && has(ABSTRACT),
            at,
            "Interface method {} is not public and abstract",
            full()?
        );
    } else {
        ensure!(!has(NATIVE | ABSTRACT), at, "Method {} has code, but is marked native or abstract", full()?);
        let is_odd = role == Role::Constructor && has(STATIC | FINAL | SYNCHRONIZED | BRIDGE);
        ensure!(!is_odd, at, "Constructor {} flagged inappropriately {java_flags:x}", full()?);
    }
    match role {
        Role::Ordinary => {}
        Role::Constructor => ensure!(shorty(dex, id)?[0] == b'V', at, "Constructor {} must be void", full()?),
        Role::ClassInitialiser => ensure!(shorty(dex, id)? == b"V", at, "<clinit> must have descriptor ()V"),
    }
    Ok(())
}

fn shorty(dex: &DexFile, method: MethodId) -> Result<&[u8]> {
    dex.string_bytes(dex.proto_id(method.proto)?.shorty)
}
