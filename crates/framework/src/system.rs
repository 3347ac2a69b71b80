//! The classes of `java/system/`: the natives and services that lie below Android's real framework.

use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use bytes::Bytes;
use clinit_container::{Rules, Zip};
use clinit_model::{ClassDef, Method};
use rustc_hash::FxHashMap;

use crate::annotation::Annotation;
use crate::{WELL_FORMED, parse};

const JAR: &[u8] = include_bytes!("../system.jar");

pub struct SystemClasses {
    jar: Zip,
    /// By the name of the class that is implemented.
    implementations: OnceLock<FxHashMap<String, Vec<Implementation>>>,
}

/// A class that is marked `@Implements`. That annotation's source has the rules by which methods are bound.
#[derive(Clone)]
pub struct Implementation {
    pub class: String,
    /// The methods for which there is nothing to do.
    pub ignored: Vec<String>,
    levels: RangeInclusive<u32>,
}

impl SystemClasses {
    pub fn get() -> &'static SystemClasses {
        static CLASSES: LazyLock<SystemClasses> = LazyLock::new(|| SystemClasses {
            jar: Zip::parse(Bytes::from_static(JAR), "system.jar".to_owned(), Rules::Java).expect(WELL_FORMED),
            implementations: OnceLock::new(),
        });
        &CLASSES
    }

    pub fn class(&self, name: &str) -> Option<ClassDef> {
        Some(parse(self.jar.read(&format!("{name}.class")).expect(WELL_FORMED)?).into())
    }

    pub fn implementation_of(&self, class: &str, level: u32) -> Option<&Implementation> {
        let all = self.implementations.get_or_init(|| self.read_implementations());
        all.get(class)?.iter().find(|implementation| implementation.levels.contains(&level))
    }

    /// Whether a method is marked `@Replaces`.
    pub fn replaces_bytecode(method: Method) -> bool {
        let member = method.class_file_member().zip(method.class().class_file());
        member.is_some_and(|(member, file)| Annotation::of(member.attributes(), file.pool()).is_some())
    }

    fn read_implementations(&self) -> FxHashMap<String, Vec<Implementation>> {
        let mut all = FxHashMap::<_, Vec<_>>::default();
        for entry in self.jar.entries() {
            let Some(class) = entry.name().strip_suffix(".class") else { continue };
            let file = parse(entry.read().expect(WELL_FORMED));
            let Some(annotation) = Annotation::of(file.attributes(), file.pool()) else { continue };
            let ignored = annotation.strings("ignoring").map(str::to_owned).collect();
            let implementation = Implementation { class: class.to_owned(), ignored, levels: annotation.levels() };
            for implemented in annotation.strings("value") {
                all.entry(implemented.replace('.', "/")).or_default().push(implementation.clone());
            }
        }
        all
    }
}
