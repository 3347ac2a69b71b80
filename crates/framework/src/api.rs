//! What `@clinit.Api` says of a built-in class or member.

use std::ops::RangeInclusive;

use clinit_classfile::{Attributes, ConstantPool, Member};
use clinit_model::ClassDef;

use crate::annotation::Annotation;

pub(crate) struct Api<'a> {
    /// The levels that have it.
    pub levels: RangeInclusive<u32>,
    /// Its name at those levels, if that is not its name in the source.
    pub name: Option<&'a str>,
}

impl<'a> Api<'a> {
    pub fn of(attributes: Attributes<'a>, pool: &'a ConstantPool) -> Api<'a> {
        match Annotation::of(attributes, pool) {
            Some(annotation) => Api { levels: annotation.levels(), name: annotation.strings("as").next() },
            None => Api { levels: 0..=u32::MAX, name: None },
        }
    }
}

/// Whether a member of a built-in class is one that the real class lacks, so that reflection must not show it.
pub fn is_helper(class: &ClassDef, member: Option<Member>, level: u32) -> bool {
    let Some((member, file)) = member.zip(class.class_file()) else { return false };
    let annotation = Annotation::named("Lclinit/Api;", member.attributes(), file.pool());
    annotation.is_some_and(|annotation| {
        annotation.number("helper") == Some(1) || annotation.number("helperTo") >= Some(level)
    })
}
