//! Typed indices, and the records of the id tables that they select.

use crate::EncodedValue;

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);
    )*};
}

indices! {
    /// An index into `string_ids`.
    StringIdx;
    /// An index into `type_ids`.
    TypeIdx;
    /// An index into `proto_ids`.
    ProtoIdx;
    /// An index into `field_ids`.
    FieldIdx;
    /// An index into `method_ids`.
    MethodIdx;
    /// An index into `class_defs`.
    ClassIdx;
    /// An index into `call_site_ids`.
    CallSiteIdx;
    /// An index into `method_handles`.
    MethodHandleIdx;
}

/// What an optional 32-bit index holds when it is absent.
pub const NO_INDEX: u32 = u32::MAX;

/// A `type_list`: a class's interfaces or a method's parameters.
#[derive(Clone, Copy, Debug, Default)]
pub struct TypeList<'a>(pub(crate) &'a [[u8; 2]]);

impl<'a> TypeList<'a> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = TypeIdx> + Clone + use<'a> {
        self.0.iter().map(|&index| TypeIdx(u16::from_le_bytes(index).into()))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ProtoId<'a> {
    pub shorty: StringIdx,
    pub return_type: TypeIdx,
    pub parameters: TypeList<'a>,
}

/// Ordered as `field_ids` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId {
    pub class: TypeIdx,
    pub name: StringIdx,
    pub ty: TypeIdx,
}

/// Ordered as `method_ids` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodId {
    pub class: TypeIdx,
    pub name: StringIdx,
    pub proto: ProtoIdx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MethodHandleKind {
    StaticPut,
    StaticGet,
    InstancePut,
    InstanceGet,
    InvokeStatic,
    InvokeInstance,
    InvokeConstructor,
    InvokeDirect,
    InvokeInterface,
}

impl MethodHandleKind {
    pub(crate) fn from_code(code: u16) -> Option<Self> {
        use MethodHandleKind::*;
        let fields = [StaticPut, StaticGet, InstancePut, InstanceGet];
        let methods = [InvokeStatic, InvokeInstance, InvokeConstructor, InvokeDirect, InvokeInterface];
        fields.into_iter().chain(methods).nth(code.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MemberIdx {
    Field(FieldIdx),
    Method(MethodIdx),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodHandle {
    pub kind: MethodHandleKind,
    pub member: MemberIdx,
}

/// What an `invoke-custom` instruction links.
#[derive(Clone, Debug, PartialEq)]
pub struct CallSite {
    pub bootstrap: MethodHandleIdx,
    pub name: StringIdx,
    pub proto: ProtoIdx,
    pub arguments: Vec<EncodedValue>,
}
