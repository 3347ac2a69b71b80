//! Which members of the JDK's and the framework's classes an app may see, when it runs as one API level.

use std::sync::Arc;

use clinit_framework::is_android_name;
use clinit_linker::Class;

use crate::api::{ApiClass, Table};

#[derive(Clone, Copy)]
pub struct MemberFilter {
    level: u32,
}

impl MemberFilter {
    pub fn at(level: u32) -> MemberFilter {
        MemberFilter { level }
    }

    /// Whether `class` has this member from the boot class path, though on a device it would not.
    pub fn hides(self, class: &Arc<Class>, name: &str, descriptor: &str) -> bool {
        let mut supertypes = class.lineage().chain(class.all_interfaces());
        supertypes.any(|supertype| !supertype.is_dex() && declares(supertype, name, descriptor))
            && !self.shows_member(class, name, descriptor)
    }

    /// Whether `class` is one of Java's that declares this constructor, though on a device it would not.
    pub fn hides_constructor(self, class: &Class, descriptor: &str) -> bool {
        self.as_core_class(class).is_some_and(|api| !api.declares("<init>", descriptor, self.level))
    }

    /// Goes up from `class`. From the first of Java's classes on, the level's hierarchy counts and not the JDK's.
    fn shows_member(self, class: &Arc<Class>, name: &str, descriptor: &str) -> bool {
        let (mut pending, mut seen) = (vec![class], Vec::new());
        while let Some(class) = pending.pop() {
            if seen.contains(&class.id) {
                continue;
            }
            seen.push(class.id);
            if let Some(api) = self.as_core_class(class) {
                if api.declarer_of(name, descriptor, self.level).is_some() {
                    return true;
                }
                continue;
            }
            if !class.is_dex() && declares(class, name, descriptor) && !self.is_of_other_levels(class, name, descriptor)
            {
                return true;
            }
            pending.extend(class.superclass().into_iter().chain(class.interfaces()));
        }
        false
    }

    /// The table's entry for a class that comes from the JDK and is in the level's API.
    fn as_core_class(self, class: &Class) -> Option<&'static ApiClass> {
        if class.is_dex() || is_android_name(class.name()) {
            return None;
        }
        Table::built_in().class(class.name()).filter(|api| api.header(self.level).is_some())
    }

    /// The framework has many members that the table does not list. Those that it lists for other levels are hidden.
    fn is_of_other_levels(self, class: &Class, name: &str, descriptor: &str) -> bool {
        Table::built_in().class(class.name()).is_some_and(|api| {
            api.rows(name, descriptor).next().is_some()
                && api.declarer_of(name, descriptor, self.level).is_none()
                && !api.non_sdk_levels(name, descriptor).contains(self.level)
        })
    }
}

fn declares(class: &Arc<Class>, name: &str, descriptor: &str) -> bool {
    if descriptor.starts_with('(') {
        class.method(name, descriptor).is_some()
    } else {
        class.field(name, descriptor).is_some()
    }
}
