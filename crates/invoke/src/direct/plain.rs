//! The objects whose `toString`, `equals` and `hashCode` are known without running any Java code.

use clinit_vm::{ClassId, Field, JavaString, Mutator, Obj, Result, Thread};

const INTEGER: &str = "java/lang/Integer";
const LONG: &str = "java/lang/Long";

#[derive(PartialEq)]
pub(super) enum Plain<'t> {
    Null,
    String(JavaString<'t>),
    Integer(i32),
    Long(i64),
    /// It equals only itself, but may have a `toString` of its own.
    EnumConstant(Obj),
}

/// Their classes, and the offsets of the fields that matter.
pub(super) struct PlainClasses {
    integer: (ClassId, u32),
    long: (ClassId, u32),
    enumeration: ClassId,
    string_hash: u32,
}

impl PlainClasses {
    pub fn new(t: &mut Thread) -> Result<PlainClasses> {
        Ok(PlainClasses {
            integer: (t.boot_class(INTEGER)?, t.offset_of(Field::<i32>::new(INTEGER, "value"))?),
            long: (t.boot_class(LONG)?, t.offset_of(Field::<i64>::new(LONG, "value"))?),
            enumeration: t.boot_class("java/lang/Enum")?,
            string_hash: t.offset_of(Field::<i32>::new("java/lang/String", "hash"))?,
        })
    }

    #[inline]
    pub fn view<'t>(&self, t: &'t Mutator, object: Option<Obj>) -> Option<Plain<'t>> {
        let Some(object) = object else { return Some(Plain::Null) };
        match t.class_of(object) {
            class if class == t.well_known().string => Some(Plain::String(t.chars(object))),
            class if class == self.integer.0 => Some(Plain::Integer(t.read(object, self.integer.1))),
            class if class == self.long.0 => Some(Plain::Long(t.read(object, self.long.1))),
            class => t.is_subtype(class, self.enumeration).then_some(Plain::EnumConstant(object)),
        }
    }

    /// `Objects.equals`.
    pub fn are_equal(&self, t: &Mutator, one: Option<Obj>, other: Option<Obj>) -> Option<bool> {
        Some(one == other || self.view(t, one)? == self.view(t, other)?)
    }

    /// `Objects.hashCode`.
    pub fn hash_code(&self, t: &mut Mutator, object: Option<Obj>) -> Option<i32> {
        Some(match self.view(t, object)? {
            Plain::Null => 0,
            Plain::String(_) => t.string_hash(object?, self.string_hash),
            Plain::Integer(value) => value,
            Plain::Long(value) => (value ^ value >> 32) as i32,
            Plain::EnumConstant(constant) => constant.identity_hash(),
        })
    }
}
