//! Android's classes: from the table, or from the user's own `android.jar`.

use std::path::Path;

use clinit_container::Jar;
use clinit_framework::{is_android_name, location};
use clinit_linker::LoaderId;
use clinit_model::ClassDef;

use super::{Provided, Provision};
use crate::api::Table;
use crate::{Error, Levels, Result};

pub(crate) const NON_SDK: &str = "devices may have it, but it is not in the public API";
const UNLISTED: &str = "it is named like a class of the platform, but is in no level's public API";
const DAMAGED: &str = "its class file in the platform's jar is damaged";

/// More packages in which a device has classes that the table does not list.
const INTERNAL_PACKAGES: [&str; 4] = ["sun/", "com/android/org/", "com/android/okhttp/", "org/apache/harmony/"];

pub(crate) struct Android {
    pub(super) table: Table,
    own: Option<OwnPlatform>,
}

struct OwnPlatform {
    jar: Jar,
    /// A jar of the framework alone leaves `java.*` to the table.
    has_core: bool,
}

impl Android {
    pub(super) fn open(platform: Option<&Path>) -> Result<Android> {
        let own = platform.map(|path| {
            let jar = Jar::open(path, 8)?;
            if jar.classes().next().is_none() {
                return Err(Error::new(
                    path.display(),
                    "no class files; give an SDK's platforms/android-N/android.jar",
                ));
            }
            Ok(OwnPlatform { has_core: jar.find_class("java/lang/Object").is_some(), jar })
        });
        Ok(Android { table: Table::new(), own: own.transpose()? })
    }

    /// Where the user's own platform is, if there is one.
    pub fn own_location(&self) -> Option<&str> {
        self.own.as_ref().map(|own| own.jar.zip().location())
    }

    pub(super) fn uses_table_for(&self, name: &str) -> bool {
        self.own.as_ref().is_none_or(|own| !own.has_core && own.jar.find_class(name).is_none())
    }

    pub(super) fn may_have(&self, name: &str) -> bool {
        self.table.class(name).is_some() || self.own.as_ref().is_some_and(|own| own.jar.find_class(name).is_some())
    }

    pub(super) fn find(&self, name: &str, level: u32) -> (Provision, Levels) {
        if let Some(own) = self.own.as_ref().filter(|_| !self.uses_table_for(name)) {
            return (self.find_own(own, name), Levels::ALL);
        }
        let Some(class) = self.table.class(name) else { return (self.unlisted(name), Levels::ALL) };
        let Some(header) = class.header(level) else {
            let provision = if class.non_sdk.contains(level) { Provision::Unknown(NON_SDK) } else { Provision::Absent };
            return (provision, class.non_sdk.side_of(level) - class.levels());
        };
        let def = class.definition(header, level);
        let provided = Provided { def, loader: LoaderId::BOOT, location: location(name).into() };
        (Provision::Class(Box::new(provided)), class.levels_where(|other| other.access == header.access))
    }

    fn find_own(&self, own: &OwnPlatform, name: &str) -> Provision {
        let Some(entry) = own.jar.find_class(name) else {
            return if self.table.is_non_sdk(name) { Provision::Unknown(NON_SDK) } else { Provision::Absent };
        };
        match entry.read().ok().and_then(|bytes| ClassDef::parse(bytes).ok()).filter(|def| def.name() == name) {
            Some(def) => {
                let location = own.jar.zip().location().into();
                Provision::Class(Box::new(Provided { def, loader: LoaderId::BOOT, location }))
            }
            None => Provision::Unknown(DAMAGED),
        }
    }

    fn unlisted(&self, name: &str) -> Provision {
        if !is_android_name(name) && !INTERNAL_PACKAGES.iter().any(|package| name.starts_with(package)) {
            Provision::Absent
        } else if self.table.is_non_sdk(name) {
            Provision::Unknown(NON_SDK)
        } else {
            Provision::Unknown(UNLISTED)
        }
    }
}
