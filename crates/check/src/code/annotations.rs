//! The annotations that reflection can see (JVMS §4.7.16), with just the values that can name a class.

use clinit_classfile::{Attributes, ConstantPool, Reader};
use clinit_model::descriptor::class_name_of;

use crate::limits;

pub(crate) struct Annotation<'a> {
    /// Its type, in internal form.
    pub class: &'a str,
    /// The class literals among its values, those of nested annotations included, in internal form.
    pub classes: Vec<&'a str>,
    pub strings: Vec<&'a str>,
}

/// A damaged attribute gives the annotations before the damage. The JVM does not check it either.
pub(crate) fn annotations<'a>(pool: &'a ConstantPool, attributes: Attributes) -> Vec<Annotation<'a>> {
    let Some(mut reader) = attributes.get("RuntimeVisibleAnnotations").map(|attribute| attribute.reader()) else {
        return Vec::new();
    };
    let count = reader.u16().unwrap_or(0);
    let read_one = |_| {
        let class = class_name_of(pool.utf8(reader.index().ok()?)?);
        let mut annotation = Annotation { class, classes: Vec::new(), strings: Vec::new() };
        annotation.read_pairs(pool, &mut reader, 0).map(|()| annotation)
    };
    (0..count).map_while(read_one).collect()
}

impl<'a> Annotation<'a> {
    fn read_pairs(&mut self, pool: &'a ConstantPool, reader: &mut Reader, depth: usize) -> Option<()> {
        (0..reader.u16().ok()?).try_for_each(|_| {
            let _name = reader.index().ok()?;
            self.read_value(pool, reader, depth)
        })
    }

    fn read_value(&mut self, pool: &'a ConstantPool, reader: &mut Reader, depth: usize) -> Option<()> {
        if depth > limits::ANNOTATION_NESTING {
            return None;
        }
        // Every kind of value starts with a tag and two bytes: an index, or for an array its length.
        let (tag, first) = (reader.u8().ok()?, reader.index().ok()?);
        match tag {
            b'c' => self.classes.extend(pool.utf8(first).filter(|name| name.starts_with('L')).map(class_name_of)),
            b's' => self.strings.extend(pool.utf8(first)),
            b'e' => _ = reader.index().ok()?,
            b'@' => self.read_pairs(pool, reader, depth + 1)?,
            b'[' => (0..first.0).try_for_each(|_| self.read_value(pool, reader, depth + 1))?,
            _ => {}
        }
        Some(())
    }
}
