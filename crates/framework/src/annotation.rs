//! Reads the annotations of our own Java classes (JVMS §4.7.17).

use clinit_classfile::{Attributes, Constant, ConstantPool, CpIndex, Reader, Result};

/// No class or member in `java/` has more than one annotation of class retention, so its type need not be looked at.
pub(crate) struct Annotation<'a> {
    pool: &'a ConstantPool,
    /// Each element's name with one of its values. An array has an entry for each.
    values: Vec<(&'a str, CpIndex)>,
}

impl<'a> Annotation<'a> {
    pub fn of(attributes: Attributes<'a>, pool: &'a ConstantPool) -> Option<Annotation<'a>> {
        let attribute = attributes.get("RuntimeInvisibleAnnotations")?;
        Some(Annotation::read(attribute.reader(), pool).expect(crate::WELL_FORMED))
    }

    /// For a class that may not be ours.
    pub fn named(descriptor: &str, attributes: Attributes<'a>, pool: &'a ConstantPool) -> Option<Annotation<'a>> {
        let mut reader = attributes.get("RuntimeInvisibleAnnotations")?.reader();
        let (_count, first) = (reader.u16().ok()?, reader.index().ok()?);
        (pool.utf8(first)? == descriptor).then(|| Annotation::of(attributes, pool))?
    }

    fn read(mut reader: Reader<'a>, pool: &'a ConstantPool) -> Result<Annotation<'a>> {
        let (_count, _type) = (reader.u16()?, reader.index()?);
        let mut values = Vec::new();
        for _ in 0..reader.u16()? {
            let name = pool.utf8(reader.index()?).unwrap_or_default();
            if reader.u8()? != b'[' {
                values.push((name, reader.index()?));
                continue;
            }
            for _ in 0..reader.u16()? {
                let _tag = reader.u8()?;
                values.push((name, reader.index()?));
            }
        }
        Ok(Annotation { pool, values })
    }

    pub fn strings(&self, element: &str) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(move |(name, _)| *name == element).filter_map(|&(_, value)| self.pool.utf8(value))
    }

    pub fn number(&self, element: &str) -> Option<u32> {
        match self.pool.get(self.values.iter().find(|(name, _)| *name == element)?.1)? {
            Constant::Integer(number) => Some(number as u32),
            _ => None,
        }
    }

    /// From its elements `from` and `to`.
    pub fn levels(&self) -> std::ops::RangeInclusive<u32> {
        self.number("from").unwrap_or(0)..=self.number("to").unwrap_or(u32::MAX)
    }
}
