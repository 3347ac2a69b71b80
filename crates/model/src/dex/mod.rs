//! A class inside a dex file, put into the terms that class files use.

mod annotations;
mod system;

use std::sync::{Arc, OnceLock};

use clinit_classfile::ReferenceKind;
use clinit_dex::{
    CallSiteIdx, ClassDefItem, DexFile, EncodedValue, FieldIdx, IndexKind, MemberIdx, MethodHandleIdx,
    MethodHandleKind, MethodIdx,
};

pub(crate) use self::annotations::EncodedAnnotations;
use crate::symbols::{
    Bootstrap, ClassIndex, Constant, FieldRef, MethodHandleIndex, MethodRef, MethodTypeIndex, PoolSizes, StringIndex,
};

#[derive(Clone, Debug)]
pub(crate) struct DexClass {
    pub file: Arc<DexFile>,
    pub index: clinit_dex::ClassIdx,
    pub item: ClassDefItem,
    pub encoded_annotations: OnceLock<Box<EncodedAnnotations>>,
}

impl DexClass {
    pub fn interface(&self, position: usize) -> Option<&str> {
        self.file.type_name(self.file.interfaces(&self.item).ok()?.iter().nth(position)?).ok()
    }

    pub fn field_name(&self, id: u32) -> Option<&str> {
        self.file.string(self.file.field_id(FieldIdx(id)).ok()?.name).ok()
    }

    pub fn field_descriptor(&self, id: u32) -> Option<&str> {
        self.file.type_descriptor(self.file.field_id(FieldIdx(id)).ok()?.ty).ok()
    }

    pub fn method_name(&self, id: u32) -> Option<&str> {
        self.file.string(self.file.method_id(MethodIdx(id)).ok()?.name).ok()
    }

    pub fn method_descriptor(&self, id: u32) -> Option<&str> {
        self.file.method_descriptor(self.file.method_id(MethodIdx(id)).ok()?.proto).ok()
    }

    pub fn field_ref(&self, id: u32) -> Option<FieldRef<'_>> {
        let class = self.file.field_id(FieldIdx(id)).ok()?.class;
        Some(FieldRef {
            class_index: ClassIndex(class.0),
            class: self.file.type_name(class).ok()?,
            name: self.field_name(id)?,
            descriptor: self.field_descriptor(id)?,
        })
    }

    pub fn method_ref(&self, id: u32) -> Option<MethodRef<'_>> {
        let class = self.file.method_id(MethodIdx(id)).ok()?.class;
        Some(MethodRef {
            class_index: ClassIndex(class.0),
            class: self.file.type_name(class).ok()?,
            name: self.method_name(id)?,
            descriptor: self.method_descriptor(id)?,
            interface: None,
        })
    }

    /// The handle's kind, and the id of its field or method.
    pub fn method_handle(&self, id: u32) -> Option<(ReferenceKind, u32)> {
        let handle = self.file.method_handle(MethodHandleIdx(id)).ok()?;
        let kind = match handle.kind {
            MethodHandleKind::StaticPut => ReferenceKind::PutStatic,
            MethodHandleKind::StaticGet => ReferenceKind::GetStatic,
            MethodHandleKind::InstancePut => ReferenceKind::PutField,
            MethodHandleKind::InstanceGet => ReferenceKind::GetField,
            MethodHandleKind::InvokeStatic => ReferenceKind::InvokeStatic,
            MethodHandleKind::InvokeInstance => ReferenceKind::InvokeVirtual,
            MethodHandleKind::InvokeConstructor => ReferenceKind::NewInvokeSpecial,
            MethodHandleKind::InvokeDirect => ReferenceKind::InvokeSpecial,
            MethodHandleKind::InvokeInterface => ReferenceKind::InvokeInterface,
        };
        let (MemberIdx::Field(FieldIdx(member)) | MemberIdx::Method(MethodIdx(member))) = handle.member;
        Some((kind, member))
    }

    pub fn call_site(&self, id: u32) -> Option<Bootstrap<'_>> {
        let site = self.file.call_site(CallSiteIdx(id)).ok()?;
        Some(Bootstrap {
            method: MethodHandleIndex(site.bootstrap.0),
            name: self.file.string(site.name).ok()?,
            descriptor: self.file.method_descriptor(site.proto).ok()?,
            arguments: site.arguments.iter().map(constant).collect::<Option<_>>()?,
        })
    }

    pub fn pool_sizes(&self) -> PoolSizes {
        // Callers allocate for these, so a damaged header must not claim more than the file could hold.
        let count = |kind| (self.file.count(kind) as usize).min(self.file.bytes().len() / 4);
        PoolSizes {
            classes: count(IndexKind::Type),
            fields: count(IndexKind::Field),
            methods: count(IndexKind::Method),
            strings: count(IndexKind::String),
            method_types: count(IndexKind::Proto),
            method_handles: count(IndexKind::MethodHandle),
            call_sites: count(IndexKind::CallSite),
            dynamic_constants: 0,
        }
    }

    /// The initial values of the static fields, in order. The list may stop short of the last ones.
    pub fn static_values(&self) -> Vec<EncodedValue> {
        self.file.static_values(&self.item).unwrap_or_default()
    }
}

/// `None` for a value that only an annotation can hold, such as an array.
pub(crate) fn constant(value: &EncodedValue) -> Option<Constant> {
    Some(match *value {
        EncodedValue::Null => Constant::Null,
        EncodedValue::Boolean(value) => Constant::Int(value.into()),
        EncodedValue::Byte(value) => Constant::Int(value.into()),
        EncodedValue::Short(value) => Constant::Int(value.into()),
        EncodedValue::Char(value) => Constant::Int(value.into()),
        EncodedValue::Int(value) => Constant::Int(value),
        EncodedValue::Long(value) => Constant::Long(value),
        EncodedValue::Float(value) => Constant::Float(value),
        EncodedValue::Double(value) => Constant::Double(value),
        EncodedValue::String(index) => Constant::String(StringIndex(index.0)),
        EncodedValue::Type(index) => Constant::Class(ClassIndex(index.0)),
        EncodedValue::MethodType(index) => Constant::MethodType(MethodTypeIndex(index.0)),
        EncodedValue::MethodHandle(index) => Constant::MethodHandle(MethodHandleIndex(index.0)),
        _ => return None,
    })
}
