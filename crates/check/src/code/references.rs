//! The symbolic references of a method's instructions and handlers.

use clinit_classfile as jvm;
use clinit_dex as dex;
use clinit_linker::{FieldAccess, Invoke};
use clinit_model::{
    CallSiteIndex, ClassDef, ClassIndex, Code, Constant, FieldIndex, Method, MethodHandleIndex, MethodIndex,
    MethodTypeIndex, StringIndex,
};

/// Indices are those of the method's own class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reference {
    Class(ClassIndex, Usage),
    Field(FieldIndex, FieldAccess),
    Method(MethodIndex, Invoke),
    String(StringIndex),
    MethodType(MethodTypeIndex),
    MethodHandle(MethodHandleIndex),
    CallSite(CallSiteIndex),
    Dynamic(clinit_model::DynamicIndex),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Usage {
    New,
    Literal,
    /// `instanceof`.
    Test,
    Catch,
    /// A cast or a new array.
    Other,
}

impl Reference {
    pub fn of_constant(constant: Constant) -> Option<Reference> {
        Some(match constant {
            Constant::String(index) => Reference::String(index),
            Constant::Class(index) => Reference::Class(index, Usage::Literal),
            Constant::MethodType(index) => Reference::MethodType(index),
            Constant::MethodHandle(index) => Reference::MethodHandle(index),
            Constant::Dynamic(index) => Reference::Dynamic(index),
            _ => return None,
        })
    }
}

/// Visits each reference with its pc: the instructions' in order, then the handlers'. Malformed code ends the walk,
/// and is the verifier's to report.
pub(crate) fn for_each_reference(method: Method, mut visit: impl FnMut(u32, Reference)) {
    match method.code() {
        Some(Code::Jvm(code)) => {
            for (pc, instruction) in code.instructions().map_while(Result::ok) {
                of_jvm(method.class(), instruction).into_iter().for_each(|reference| visit(pc, reference));
            }
        }
        Some(Code::Dex(code)) => {
            let mut pc = 0;
            while let Ok(units @ [first, ..]) = code.units_at(pc) {
                if dex::Opcode(first[0]).index_kind().is_some() {
                    of_dex(dex::decode(units, pc)).into_iter().for_each(|reference| visit(pc, reference));
                }
                pc += units.len() as u32;
            }
        }
        None => return,
    }
    for_each_catch_type(method, |pc, class| {
        class.into_iter().for_each(|class| visit(pc, Reference::Class(class, Usage::Catch)));
    });
}

/// Visits each handler's pc and class, which is `None` if it catches everything.
pub(super) fn for_each_catch_type(method: Method, mut visit: impl FnMut(u32, Option<ClassIndex>)) {
    match method.code() {
        Some(Code::Jvm(code)) => {
            code.handlers.for_each(|entry| visit(entry.handler.into(), entry.catch_type.map(Into::into)))
        }
        Some(Code::Dex(code)) => {
            let catches = code.tries().filter_map(|item| code.catches(&item).ok()).flatten();
            catches.for_each(|catch| visit(catch.handler, catch.ty.map(|ty| ClassIndex(ty.0))));
        }
        None => {}
    }
}

#[inline]
fn of_jvm(class: &ClassDef, instruction: jvm::Instruction) -> Option<Reference> {
    use jvm::Instruction::*;
    Some(match instruction {
        Ldc(index) | Ldc2(index) => Reference::of_constant(class.constant(index)?)?,
        GetStatic(index) => Reference::Field(index.into(), FieldAccess::GetStatic),
        PutStatic(index) => Reference::Field(index.into(), FieldAccess::PutStatic),
        GetField(index) => Reference::Field(index.into(), FieldAccess::Get),
        PutField(index) => Reference::Field(index.into(), FieldAccess::Put),
        Invoke(kind, index) => Reference::Method(index.into(), jvm_invoke(kind)),
        InvokeDynamic(index) => Reference::CallSite(index.into()),
        New(index) => Reference::Class(index.into(), Usage::New),
        InstanceOf(index) => Reference::Class(index.into(), Usage::Test),
        NewReferenceArray(index) | NewMultiArray { class: index, .. } | CheckCast(index) => {
            Reference::Class(index.into(), Usage::Other)
        }
        _ => return None,
    })
}

#[inline]
fn of_dex(instruction: dex::Instruction) -> Option<Reference> {
    use dex::Instruction::*;
    let class = |ty: dex::TypeIdx, usage| Reference::Class(ClassIndex(ty.0), usage);
    Some(match instruction {
        ConstString { string, .. } => Reference::String(StringIndex(string.0)),
        ConstClass { ty, .. } => class(ty, Usage::Literal),
        ConstMethodHandle { handle, .. } => Reference::MethodHandle(MethodHandleIndex(handle.0)),
        ConstMethodType { proto, .. } => Reference::MethodType(MethodTypeIndex(proto.0)),
        NewInstance { ty, .. } => class(ty, Usage::New),
        InstanceOf { ty, .. } => class(ty, Usage::Test),
        CheckCast { ty, .. } | NewArray { ty, .. } | FilledNewArray { ty, .. } => class(ty, Usage::Other),
        InstanceGet { field, .. } => Reference::Field(FieldIndex(field.0), FieldAccess::Get),
        InstancePut { field, .. } => Reference::Field(FieldIndex(field.0), FieldAccess::Put),
        StaticGet { field, .. } => Reference::Field(FieldIndex(field.0), FieldAccess::GetStatic),
        StaticPut { field, .. } => Reference::Field(FieldIndex(field.0), FieldAccess::PutStatic),
        Invoke { kind, method, .. } => Reference::Method(MethodIndex(method.0), dex_invoke(kind)),
        InvokePolymorphic { method, .. } => Reference::Method(MethodIndex(method.0), clinit_linker::Invoke::Virtual),
        InvokeCustom { call_site, .. } => Reference::CallSite(CallSiteIndex(call_site.0)),
        _ => return None,
    })
}

fn jvm_invoke(kind: jvm::InvokeKind) -> Invoke {
    match kind {
        jvm::InvokeKind::Virtual => Invoke::Virtual,
        jvm::InvokeKind::Special => Invoke::Special,
        jvm::InvokeKind::Static => Invoke::Static,
        jvm::InvokeKind::Interface => Invoke::Interface,
    }
}

fn dex_invoke(kind: dex::InvokeKind) -> Invoke {
    match kind {
        dex::InvokeKind::Virtual => Invoke::Virtual,
        dex::InvokeKind::Super => Invoke::Super,
        dex::InvokeKind::Direct => Invoke::Direct,
        dex::InvokeKind::Static => Invoke::Static,
        dex::InvokeKind::Interface => Invoke::Interface,
    }
}
