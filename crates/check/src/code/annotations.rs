//! The annotations that reflection can see (JVMS §4.7.16), with just the values that can name a class.

use clinit_classfile::{Attributes, ConstantPool, Mention};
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
        let mut start = reader;
        let class = class_name_of(pool.utf8(start.index().ok()?)?);
        let (mut classes, mut strings) = (Vec::new(), Vec::new());
        reader.walk_annotation(limits::ANNOTATION_NESTING, &mut |Mention { index, tag, .. }| match tag {
            Some(b'c') => classes.extend(pool.utf8(index).filter(|name| name.starts_with('L')).map(class_name_of)),
            Some(b's') => strings.extend(pool.utf8(index)),
            _ => {}
        })?;
        Some(Annotation { class, classes, strings })
    };
    (0..count).map_while(read_one).collect()
}
