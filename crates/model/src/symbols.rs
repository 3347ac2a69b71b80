//! The symbolic references that code makes, by index: into a class file's pool, or into a dex file's id tables.
//!
//! Each lookup gives `None` if the index names nothing of that kind.

use clinit_classfile::{self as classfile, ClassFile, CpIndex};
use clinit_dex::{ProtoIdx, StringIdx, TypeIdx};

use crate::class::Source;
use crate::{ClassDef, FieldType, ReferenceKind};

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl From<CpIndex> for $name {
            #[inline]
            fn from(index: CpIndex) -> Self {
                Self(index.0.into())
            }
        }
    )*};
}

indices! {
    /// For [`ClassDef::class_ref`].
    ClassIndex,
    /// For [`ClassDef::field_ref`].
    FieldIndex,
    /// For [`ClassDef::method_ref`].
    MethodIndex,
    /// For [`ClassDef::string`].
    StringIndex,
    /// For [`ClassDef::method_type`].
    MethodTypeIndex,
    /// For [`ClassDef::method_handle`].
    MethodHandleIndex,
    /// For [`ClassDef::call_site`].
    CallSiteIndex,
    /// For [`ClassDef::dynamic_constant`].
    DynamicIndex,
}

/// One more than the largest index of each kind. In a class file they all share one pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolSizes {
    pub classes: usize,
    pub fields: usize,
    pub methods: usize,
    pub strings: usize,
    pub method_types: usize,
    pub method_handles: usize,
    pub call_sites: usize,
    pub dynamic_constants: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldRef<'a> {
    pub class_index: ClassIndex,
    pub class: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodRef<'a> {
    pub class_index: ClassIndex,
    pub class: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
    /// Whether the reference says that `class` is an interface. Dex references don't say.
    pub interface: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodHandle {
    pub kind: ReferenceKind,
    pub target: HandleTarget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleTarget {
    Field(FieldIndex),
    Method(MethodIndex),
}

/// A loadable constant (JVMS 4.4), a bootstrap argument or a static field's first value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// Dex only.
    Null,
    /// Also a `boolean`, `byte`, `char` or `short`.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(StringIndex),
    Class(ClassIndex),
    MethodType(MethodTypeIndex),
    MethodHandle(MethodHandleIndex),
    /// Class files only.
    Dynamic(DynamicIndex),
}

/// A call site or a dynamic constant: what to ask of which bootstrap method.
#[derive(Clone, Debug, PartialEq)]
pub struct Bootstrap<'a> {
    pub method: MethodHandleIndex,
    pub name: &'a str,
    /// A method descriptor for a call site, a field descriptor for a constant.
    pub descriptor: &'a str,
    pub arguments: Vec<Constant>,
}

impl ClassDef {
    pub fn pool_sizes(&self) -> PoolSizes {
        match &self.source {
            Source::ClassFile(file) => {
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
            Source::Dex(class) => class.pool_sizes(),
        }
    }

    /// A class name. Dex can also name a primitive type; see [`Self::type_ref`].
    pub fn class_ref(&self, index: ClassIndex) -> Option<&str> {
        match &self.source {
            Source::ClassFile(file) => file.pool().class(slot(index.0)?),
            Source::Dex(class) => class.file.type_name(TypeIdx(index.0)).ok(),
        }
    }

    /// Like [`Self::class_ref`], but tells dex's `int` from a class called `I`. `None` also for `void`.
    pub fn type_ref(&self, index: ClassIndex) -> Option<FieldType<'_>> {
        match &self.source {
            Source::ClassFile(_) => self.class_ref(index).map(FieldType::Reference),
            Source::Dex(class) => FieldType::parse(class.file.type_descriptor(TypeIdx(index.0)).ok()?),
        }
    }

    pub fn field_ref(&self, index: FieldIndex) -> Option<FieldRef<'_>> {
        match &self.source {
            Source::ClassFile(file) => {
                let classfile::MemberRef { class_index, class, name, descriptor } =
                    file.pool().field_ref(slot(index.0)?)?;
                Some(FieldRef { class_index: class_index.into(), class, name, descriptor })
            }
            Source::Dex(class) => class.field_ref(index.0),
        }
    }

    pub fn method_ref(&self, index: MethodIndex) -> Option<MethodRef<'_>> {
        match &self.source {
            Source::ClassFile(file) => {
                let (pool, index) = (file.pool(), slot(index.0)?);
                let classfile::MemberRef { class_index, class, name, descriptor } = pool.method_ref(index)?;
                let interface = Some(pool.is_interface_method_ref(index));
                Some(MethodRef { class_index: class_index.into(), class, name, descriptor, interface })
            }
            Source::Dex(class) => class.method_ref(index.0),
        }
    }

    /// A string constant in modified UTF-8; see [`crate::mutf8::utf16`].
    pub fn string(&self, index: StringIndex) -> Option<&[u8]> {
        match &self.source {
            Source::ClassFile(file) => file.pool().string(slot(index.0)?),
            Source::Dex(class) => class.file.string_bytes(StringIdx(index.0)).ok(),
        }
    }

    /// A method descriptor.
    pub fn method_type(&self, index: MethodTypeIndex) -> Option<&str> {
        match &self.source {
            Source::ClassFile(file) => file.pool().method_type(slot(index.0)?),
            Source::Dex(class) => class.file.method_descriptor(ProtoIdx(index.0)).ok(),
        }
    }

    pub fn method_handle(&self, index: MethodHandleIndex) -> Option<MethodHandle> {
        let (kind, member) = match &self.source {
            Source::ClassFile(file) => match file.pool().get(slot(index.0)?)? {
                classfile::Constant::MethodHandle { kind, reference } => {
                    (ReferenceKind::from_number(kind)?, reference.0.into())
                }
                _ => return None,
            },
            Source::Dex(class) => class.method_handle(index.0)?,
        };
        let target = if kind.is_field() {
            HandleTarget::Field(FieldIndex(member))
        } else {
            HandleTarget::Method(MethodIndex(member))
        };
        Some(MethodHandle { kind, target })
    }

    pub fn call_site(&self, index: CallSiteIndex) -> Option<Bootstrap<'_>> {
        match &self.source {
            Source::ClassFile(file) => match file.pool().get(slot(index.0)?)? {
                classfile::Constant::InvokeDynamic { bootstrap, name_and_type } => {
                    self.bootstrap(file, bootstrap, name_and_type)
                }
                _ => None,
            },
            Source::Dex(class) => class.call_site(index.0),
        }
    }

    pub fn dynamic_constant(&self, index: DynamicIndex) -> Option<Bootstrap<'_>> {
        let file = self.class_file()?;
        match file.pool().get(slot(index.0)?)? {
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

#[inline]
fn slot(index: u32) -> Option<CpIndex> {
    u16::try_from(index).ok().map(CpIndex)
}
