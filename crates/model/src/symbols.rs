//! The symbolic references that code makes, by index: into a class file's pool, or into a dex file's id tables.

use clinit_classfile::{CpIndex, ReferenceKind};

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
    /// For [`crate::ClassDef::class_ref`].
    ClassIndex,
    /// For [`crate::ClassDef::field_ref`].
    FieldIndex,
    /// For [`crate::ClassDef::method_ref`].
    MethodIndex,
    /// For [`crate::ClassDef::string`].
    StringIndex,
    /// For [`crate::ClassDef::method_type`].
    MethodTypeIndex,
    /// For [`crate::ClassDef::method_handle`].
    MethodHandleIndex,
    /// For [`crate::ClassDef::call_site`].
    CallSiteIndex,
    /// For [`crate::ClassDef::dynamic_constant`].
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

/// A loadable constant (JVMS §4.4), a bootstrap argument or a static field's first value.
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
