//! Looking up what an index in a class's code refers to.
//!
//! Each lookup gives `None` if the index names nothing of that kind.

use clinit_classfile::{self as classfile, ClassFile, CpIndex, ReferenceKind};
use clinit_dex::{ProtoIdx, StringIdx, TypeIdx};

use super::{ClassDef, Storage};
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
            Storage::ClassFile(file) => file.pool().class(pool_index(index.0)?),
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
            Storage::ClassFile(file) => {
                let classfile::MemberRef { class_index, class, name, descriptor } =
                    file.pool().field_ref(pool_index(index.0)?)?;
                Some(FieldRef { class_index: class_index.into(), class, name, descriptor })
            }
            Storage::Dex(class) => class.field_ref(index.0),
        }
    }

    pub fn method_ref(&self, index: MethodIndex) -> Option<MethodRef<'_>> {
        match &self.storage {
            Storage::ClassFile(file) => {
                let (pool, index) = (file.pool(), pool_index(index.0)?);
                let classfile::MemberRef { class_index, class, name, descriptor } = pool.method_ref(index)?;
                let interface = Some(pool.is_interface_method_ref(index));
                Some(MethodRef { class_index: class_index.into(), class, name, descriptor, interface })
            }
            Storage::Dex(class) => class.method_ref(index.0),
        }
    }

    /// A string constant in modified UTF-8; see [`crate::mutf8::utf16`].
    pub fn string(&self, index: StringIndex) -> Option<&[u8]> {
        match &self.storage {
            Storage::ClassFile(file) => file.pool().string(pool_index(index.0)?),
            Storage::Dex(class) => class.file.string_bytes(StringIdx(index.0)).ok(),
        }
    }

    /// A method descriptor.
    pub fn method_type(&self, index: MethodTypeIndex) -> Option<&str> {
        match &self.storage {
            Storage::ClassFile(file) => file.pool().method_type(pool_index(index.0)?),
            Storage::Dex(class) => class.file.method_descriptor(ProtoIdx(index.0)).ok(),
        }
    }

    pub fn method_handle(&self, index: MethodHandleIndex) -> Option<MethodHandle> {
        let (kind, member) = match &self.storage {
            Storage::ClassFile(file) => match file.pool().get(pool_index(index.0)?)? {
                classfile::Constant::MethodHandle { kind, reference } => {
                    (ReferenceKind::from_number(kind)?, reference.0.into())
                }
                _ => return None,
            },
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
        match &self.storage {
            Storage::ClassFile(file) => match file.pool().get(pool_index(index.0)?)? {
                classfile::Constant::InvokeDynamic { bootstrap, name_and_type } => {
                    self.bootstrap(file, bootstrap, name_and_type)
                }
                _ => None,
            },
            Storage::Dex(class) => class.call_site(index.0),
        }
    }

    pub fn dynamic_constant(&self, index: DynamicIndex) -> Option<Bootstrap<'_>> {
        let file = self.class_file()?;
        match file.pool().get(pool_index(index.0)?)? {
            classfile::Constant::Dynamic { bootstrap, name_and_type } => self.bootstrap(file, bootstrap, name_and_type),
            _ => None,
        }
    }

    /// The operand of an `ldc`.
    pub fn constant(&self, index: CpIndex) -> Option<Constant> {
        use classfile::Constant as Stored;
        Some(match self.class_file()?.pool().get(index)? {
            Stored::Integer(value) => Constant::Int(value),
            Stored::Long(value) => Constant::Long(value),
            Stored::Float(value) => Constant::Float(value),
            Stored::Double(value) => Constant::Double(value),
            Stored::String(_) => Constant::String(index.into()),
            Stored::Class(_) => Constant::Class(index.into()),
            Stored::MethodType(_) => Constant::MethodType(index.into()),
            Stored::MethodHandle { .. } => Constant::MethodHandle(index.into()),
            Stored::Dynamic { .. } => Constant::Dynamic(index.into()),
            _ => return None,
        })
    }

    fn bootstrap<'a>(&self, file: &'a ClassFile, row: u16, name_and_type: CpIndex) -> Option<Bootstrap<'a>> {
        let (name, descriptor) = file.pool().name_and_type(name_and_type)?;
        let row = file.attributes().bootstrap_methods().nth(row.into())?;
        let arguments = row.arguments.map(|argument| self.constant(argument)).collect::<Option<_>>()?;
        Some(Bootstrap { method: row.handle.into(), name, descriptor, arguments })
    }
}

/// `None` if `index` is too large for a constant pool.
#[inline]
fn pool_index(index: u32) -> Option<CpIndex> {
    u16::try_from(index).ok().map(CpIndex)
}
