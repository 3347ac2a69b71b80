//! Reads the `@clinit.Api` annotation (JVMS §4.7.17).

use std::ops::RangeInclusive;

use clinit_classfile::{Attributes, Constant, ConstantPool, Reader, Result};

/// What a class or member says about the levels that have it.
pub(crate) struct Api<'a> {
    pub levels: RangeInclusive<u32>,
    /// Its name at those levels, if that is not its name in the source.
    pub name: Option<&'a str>,
}

impl<'a> Api<'a> {
    pub fn of(attributes: Attributes<'a>, pool: &'a ConstantPool) -> Api<'a> {
        match attributes.get("RuntimeInvisibleAnnotations") {
            Some(annotations) => Api::read(annotations.reader(), pool).expect(crate::WELL_FORMED),
            None => Api { levels: 0..=u32::MAX, name: None },
        }
    }

    /// No other annotation of class retention is used in `java/`, and each element of this one is a constant.
    fn read(mut reader: Reader<'a>, pool: &'a ConstantPool) -> Result<Api<'a>> {
        let (_count, _type) = (reader.u16()?, reader.index()?);
        let (mut from, mut to, mut name) = (0, u32::MAX, None);
        for _ in 0..reader.u16()? {
            let (element, _tag, value) = (reader.index()?, reader.u8()?, reader.index()?);
            match (pool.utf8(element), pool.get(value)) {
                (Some("from"), Some(Constant::Integer(level))) => from = level as u32,
                (Some("to"), Some(Constant::Integer(level))) => to = level as u32,
                _ => name = pool.utf8(value),
            }
        }
        Ok(Api { levels: from..=to, name })
    }
}
