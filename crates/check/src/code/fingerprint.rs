//! Whether two copies of a class differ in anything that a run could tell, however their files are laid out.

use std::hash::{DefaultHasher, Hash, Hasher};

use clinit_dex::Opcode;
use clinit_model::{ClassDef, Code, Constant, HandleTarget, Method};

use super::{Reference, for_each_reference};

pub(crate) fn differ(a: &ClassDef, b: &ClassDef) -> bool {
    let same_bytes = a.class_file().zip(b.class_file()).is_some_and(|(a, b)| a.bytes() == b.bytes());
    !same_bytes && fingerprint(a) != fingerprint(b)
}

fn hash_with(fill: impl FnOnce(&mut DefaultHasher)) -> u64 {
    let mut hasher = DefaultHasher::new();
    fill(&mut hasher);
    hasher.finish()
}

/// The members' hashes are added up, so their order does not count.
fn fingerprint(class: &ClassDef) -> u64 {
    let header =
        hash_with(|h| (class.access(), class.super_name(), class.interface_names().collect::<Vec<_>>()).hash(h));
    let fields = class.fields().map(|field| hash_with(|h| (field.name(), field.descriptor(), field.access()).hash(h)));
    let values = class.static_values().into_iter().map(|(field, value)| {
        hash_with(|h| {
            field.name().hash(h);
            hash_constant(class, value, h);
        })
    });
    let methods = class.methods().map(|method| hash_with(|h| hash_method(method, h)));
    fields.chain(values).chain(methods).fold(header, u64::wrapping_add)
}

fn hash_method(method: Method, h: &mut DefaultHasher) {
    let class = method.class();
    (method.name(), method.descriptor(), method.access()).hash(h);
    let mut references = Vec::new();
    for_each_reference(method, |pc, reference| {
        references.push(pc);
        hash_reference(class, reference, h);
    });
    references.sort_unstable();
    match method.code() {
        Some(Code::Jvm(code)) => {
            for (pc, instruction) in code.instructions().map_while(Result::ok) {
                use clinit_classfile::Instruction::{Ldc, Ldc2};
                match instruction {
                    Ldc(index) | Ldc2(index) => {
                        class.constant(index).into_iter().for_each(|constant| hash_constant(class, constant, h))
                    }
                    _ if references.binary_search(&pc).is_ok() => code.bytecode[pc as usize].hash(h),
                    _ => format!("{instruction:?}").hash(h),
                }
            }
        }
        Some(Code::Dex(code)) => {
            let mut pc = 0;
            while let Ok(units @ [first, rest @ ..]) = code.units_at(pc) {
                // An index is in the second unit, and the file's layout decides it.
                let has_index = Opcode(first[0]).index_kind().is_some();
                (first, &rest[usize::from(has_index).min(rest.len())..]).hash(h);
                pc += units.len() as u32;
            }
        }
        None => {}
    }
}

fn hash_constant(class: &ClassDef, constant: Constant, h: &mut DefaultHasher) {
    match Reference::of_constant(constant) {
        Some(reference) => hash_reference(class, reference, h),
        None => format!("{constant:?}").hash(h),
    }
}

fn hash_reference(class: &ClassDef, reference: Reference, h: &mut DefaultHasher) {
    let field = |index| class.field_ref(index).map(|field| (field.class, field.name, field.descriptor));
    let method = |index| class.method_ref(index).map(|method| (method.class, method.name, method.descriptor));
    match reference {
        Reference::Class(index, _) => class.class_ref(index).hash(h),
        Reference::Field(index, _) => field(index).hash(h),
        Reference::Method(index, _) => method(index).hash(h),
        Reference::String(index) => class.string(index).hash(h),
        Reference::MethodType(index) => class.method_type(index).hash(h),
        Reference::MethodHandle(index) => match class.method_handle(index).map(|handle| handle.target) {
            Some(HandleTarget::Field(index)) => field(index).hash(h),
            Some(HandleTarget::Method(index)) => method(index).hash(h),
            None => {}
        },
        Reference::CallSite(index) => {
            let Some(site) = class.call_site(index) else { return };
            (site.name, site.descriptor).hash(h);
            site.arguments.into_iter().for_each(|argument| hash_constant(class, argument, h));
        }
        // Its arguments may lead back to itself.
        Reference::Dynamic(index) => {
            class.dynamic_constant(index).map(|constant| (constant.name, constant.descriptor)).hash(h)
        }
    }
}
