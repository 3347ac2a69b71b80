//! Looking up what an index in a class's code refers to.
//!
//! Each lookup gives `None` if the index names nothing of that kind.

use clinit_classfile::{self as classfile, ClassFile, ConstantPool, CpIndex, ReferenceKind};
use clinit_dex::{ProtoIdx, StringIdx, TypeIdx};

use super::{ClassDef, Revision, Storage};
use crate::descriptor::FieldType;
use crate::symbols::{
    Bootstrap, CallSiteIndex, ClassIndex, Constant, DynamicIndex, FieldIndex, FieldRef, HandleTarget, MethodHandle,
    MethodHandleIndex, MethodIndex, MethodRef, MethodTypeIndex, PoolSizes, StringIndex,
};

impl ClassDef {
    pub fn pool_sizes(&self) -> PoolSizes {
        match &self.storage {
            Storage::ClassFile(file) => {
                let slots = file.pool().slot_count();
                PoolSizes {
                    classes: slots,
                    fields: slots,
                    methods: slots,
                    strings: slots,
                    method_types: slots,
                    method_handles: slots,
                    call_sites: slots,
                    dynamic_constants: slots,
                }
            }
            Storage::Dex(class) => class.pool_sizes(),
        }
    }

    /// A class name. Dex can also name a primitive type; see [`Self::type_ref`].
    pub fn class_ref(&self, index: ClassIndex) -> Option<&str> {
        match &self.storage {
            Storage::ClassFile(_) => self.entry(index.0).and_then(|entry| entry.pool().class(entry.index)),
            Storage::Dex(class) => class.file.type_name(TypeIdx(index.0)).ok(),
        }
    }

    /// The same as a type. In dex this tells `int` from a class called `I`, which [`Self::class_ref`] cannot. `void`
    /// gives `None`.
    pub fn type_ref(&self, index: ClassIndex) -> Option<FieldType<'_>> {
        match &self.storage {
            Storage::ClassFile(_) => self.class_ref(index).map(FieldType::Reference),
            Storage::Dex(class) => FieldType::parse(class.file.type_descriptor(TypeIdx(index.0)).ok()?),
        }
    }

    pub fn field_ref(&self, index: FieldIndex) -> Option<FieldRef<'_>> {
        match &self.storage {
            Storage::ClassFile(_) => {
                let entry = self.entry(index.0)?;
                let classfile::MemberRef { class_index, class, name, descriptor } =
                    entry.pool().field_ref(entry.index)?;
                Some(FieldRef { class_index: ClassIndex(entry.revision.mark(class_index.0)), class, name, descriptor })
            }
            Storage::Dex(class) => class.field_ref(index.0),
        }
    }

    pub fn method_ref(&self, index: MethodIndex) -> Option<MethodRef<'_>> {
        match &self.storage {
            Storage::ClassFile(_) => {
                let entry = self.entry(index.0)?;
                let classfile::MemberRef { class_index, class, name, descriptor } =
                    entry.pool().method_ref(entry.index)?;
                let interface = Some(entry.pool().is_interface_method_ref(entry.index));
                Some(MethodRef {
                    class_index: ClassIndex(entry.revision.mark(class_index.0)),
                    class,
                    name,
                    descriptor,
                    interface,
                })
            }
            Storage::Dex(class) => class.method_ref(index.0),
        }
    }

    /// A string constant in modified UTF-8; see [`crate::mutf8::utf16`].
    pub fn string(&self, index: StringIndex) -> Option<&[u8]> {
        match &self.storage {
            Storage::ClassFile(_) => self.entry(index.0).and_then(|entry| entry.pool().string(entry.index)),
            Storage::Dex(class) => class.file.string_bytes(StringIdx(index.0)).ok(),
        }
    }

    /// A method descriptor.
    pub fn method_type(&self, index: MethodTypeIndex) -> Option<&str> {
        match &self.storage {
            Storage::ClassFile(_) => self.entry(index.0).and_then(|entry| entry.pool().method_type(entry.index)),
            Storage::Dex(class) => class.file.method_descriptor(ProtoIdx(index.0)).ok(),
        }
    }

    pub fn method_handle(&self, index: MethodHandleIndex) -> Option<MethodHandle> {
        let (kind, member) = match &self.storage {
            Storage::ClassFile(_) => {
                let entry = self.entry(index.0)?;
                let classfile::Constant::MethodHandle { kind, reference } = entry.stored()? else { return None };
                (ReferenceKind::from_number(kind)?, entry.revision.mark(reference.0))
            }
            Storage::Dex(class) => class.method_handle(index.0)?,
        };
        let target = if kind.is_field() {
            HandleTarget::Field(FieldIndex(member))
        } else {
            HandleTarget::Method(MethodIndex(member))
        };
        Some(MethodHandle { kind, target })
    }

    pub fn call_site(&self, index: CallSiteIndex) -> Option<Bootstrap<'_>> {
        if let Storage::Dex(class) = &self.storage {
            return class.call_site(index.0);
        }
        let entry = self.entry(index.0)?;
        let classfile::Constant::InvokeDynamic { bootstrap, name_and_type } = entry.stored()? else { return None };
        entry.bootstrap(bootstrap, name_and_type)
    }

    pub fn dynamic_constant(&self, index: DynamicIndex) -> Option<Bootstrap<'_>> {
        let entry = self.entry(index.0)?;
        let classfile::Constant::Dynamic { bootstrap, name_and_type } = entry.stored()? else { return None };
        entry.bootstrap(bootstrap, name_and_type)
    }

    /// The operand of an `ldc`.
    pub fn constant(&self, index: CpIndex) -> Option<Constant> {
        self.entry(index.0.into())?.constant()
    }

    #[inline]
    fn entry(&self, index: u32) -> Option<PoolEntry<'_>> {
        let (revision, index) = Revision::split(index);
        Some(PoolEntry { file: self.revision(revision)?.class_file()?, index: CpIndex(index), revision })
    }
}

/// A place in the constant pool of one revision of a class.
#[derive(Clone, Copy)]
struct PoolEntry<'a> {
    file: &'a ClassFile,
    index: CpIndex,
    revision: Revision,
}

impl<'a> PoolEntry<'a> {
    #[inline]
    fn pool(self) -> &'a ConstantPool {
        self.file.pool()
    }

    fn stored(self) -> Option<classfile::Constant<'a>> {
        self.pool().get(self.index)
    }

    fn constant(self) -> Option<Constant> {
        use classfile::Constant as Stored;
        let index = self.revision.mark(self.index.0);
        Some(match self.stored()? {
            Stored::Integer(value) => Constant::Int(value),
            Stored::Long(value) => Constant::Long(value),
            Stored::Float(value) => Constant::Float(value),
            Stored::Double(value) => Constant::Double(value),
            Stored::String(_) => Constant::String(StringIndex(index)),
            Stored::Class(_) => Constant::Class(ClassIndex(index)),
            Stored::MethodType(_) => Constant::MethodType(MethodTypeIndex(index)),
            Stored::MethodHandle { .. } => Constant::MethodHandle(MethodHandleIndex(index)),
            Stored::Dynamic { .. } => Constant::Dynamic(DynamicIndex(index)),
            _ => return None,
        })
    }

    fn bootstrap(self, row: u16, name_and_type: CpIndex) -> Option<Bootstrap<'a>> {
        let (name, descriptor) = self.pool().name_and_type(name_and_type)?;
        let row = self.file.attributes().bootstrap_methods().nth(row.into())?;
        let arguments = row.arguments.map(|index| PoolEntry { index, ..self }.constant()).collect::<Option<_>>()?;
        Some(Bootstrap { method: MethodHandleIndex(self.revision.mark(row.handle.0)), name, descriptor, arguments })
    }
}
