//! The Java classes that clinit brings to Android. `cargo xtask framework` builds the two jars that are embedded here.
//!
//! | Sources | Type | Is |
//! |---|---|---|
//! | `java/built-in/` | [`Framework`] | A small framework that needs no download. It has one copy of each class, in which `@clinit.Api` marks what only some levels have. |
//! | `java/system/` | [`SystemClasses`] | What lies below the real framework: its natives and system services. |

mod annotation;
mod api;
mod namespace;
mod system;

use std::ops::RangeInclusive;

use bytes::Bytes;
use clinit_classfile::{ClassFile, Member};
use clinit_container::{Entry, Rules, Zip};
use clinit_model::ClassDef;

use crate::api::Api;
pub use crate::api::is_helper;
pub use crate::namespace::{is_android_name, is_essential, is_of_framework, is_of_runtime, location};
pub use crate::system::{Implementation, SystemClasses};

const JAR: &[u8] = include_bytes!("../framework.jar");
const WELL_FORMED: &str = "the embedded jar is javac's output";

/// The built-in classes. Names are in internal form.
#[derive(Clone, Debug)]
pub struct Framework {
    jar: Zip,
}

impl Default for Framework {
    fn default() -> Framework {
        Framework {
            jar: Zip::parse(Bytes::from_static(JAR), "framework.jar".to_owned(), Rules::Java).expect(WELL_FORMED),
        }
    }
}

impl Framework {
    /// Every class that some level has.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.jar.entries().filter_map(|entry| entry.name().strip_suffix(".class"))
    }

    /// The levels that have the class, or `None` if clinit does not provide it.
    pub fn levels(&self, name: &str) -> Option<RangeInclusive<u32>> {
        let file = parse(self.entry(name)?.read().expect(WELL_FORMED));
        Some(Api::of(file.attributes(), file.pool()).levels)
    }

    /// The class as `level` has it, if it has it.
    pub fn class(&self, name: &str, level: u32) -> Option<ClassDef> {
        let file = parse(self.entry(name)?.read().expect(WELL_FORMED));
        if !Api::of(file.attributes(), file.pool()).levels.contains(&level) {
            return None;
        }
        let mut class = ClassDef::from(with_names_of(level, file));
        let pool = class.class_file()?.pool();
        let is_present = |member: Member| Api::of(member.attributes(), pool).levels.contains(&level);
        let fields: Vec<bool> = class.class_file()?.fields().map(is_present).collect();
        let methods: Vec<bool> = class.class_file()?.methods().map(is_present).collect();
        class.retain_fields(|field| fields[field.index() as usize]);
        class.retain_methods(|method| methods[method.index() as usize]);
        Some(class)
    }

    fn entry(&self, name: &str) -> Option<Entry<'_>> {
        self.jar.find(&format!("{name}.class"))
    }
}

fn parse(bytes: Bytes) -> ClassFile {
    ClassFile::parse(bytes).expect(WELL_FORMED)
}

/// Gives each member the name that it has at `level`. The name's constant is rewritten, so the code that uses the
/// member follows.
fn with_names_of(level: u32, file: ClassFile) -> ClassFile {
    let pool = file.pool();
    let mut renames: Vec<_> = (file.fields().chain(file.methods()))
        .filter_map(|member| {
            let api = Api::of(member.attributes(), pool);
            let name = api.name.filter(|_| api.levels.contains(&level))?;
            let length_at = pool.offset(member.name_index())? + 1;
            Some((length_at..length_at + 2 + member.name().len(), name))
        })
        .collect();
    if renames.is_empty() {
        return file;
    }
    renames.sort_by_key(|(old, _)| old.start);
    let mut bytes = file.bytes().to_vec();
    for (old, name) in renames.into_iter().rev() {
        bytes.splice(old, (name.len() as u16).to_be_bytes().into_iter().chain(name.bytes()));
    }
    parse(bytes.into())
}

#[cfg(test)]
mod tests;
