//! Android's classes as they are declared, without code: from the table, an installed platform or the user's own
//! `android.jar`.

use std::path::Path;
use std::sync::Arc;

use clinit_container::Jar;
use clinit_device::{BootPath, RealFramework, Release};
use clinit_framework::{is_android_name, location};
use clinit_linker::LoaderId;
use clinit_model::ClassDef;

use crate::api::{ApiClass, Table};
use crate::{Error, Levels, NON_SDK, Presence, Provision, Result};

const DAMAGED: &str = "its class file in the platform's jar is damaged";
const ADDED: &str = "it is on the user's boot class path";

/// By default, the built-in table alone.
#[derive(Default)]
pub struct AndroidApi {
    own: Option<OwnPlatform>,
    /// The boot class path of a run, to which the user may have added classes.
    boot: Option<Arc<BootPath>>,
    /// Each has the last word on the framework's classes at its own level, those outside the API included.
    real: Vec<RealFramework>,
}

/// An `android.jar` that takes the table's place, at every level.
struct OwnPlatform {
    jar: Jar,
    /// A jar of the framework alone leaves `java.*` to the table.
    has_core: bool,
}

impl AndroidApi {
    pub fn from_jar(path: &Path) -> Result<AndroidApi> {
        let jar = Jar::open(path, 8)?;
        if jar.classes().next().is_none() {
            return Err(Error::EmptyPlatformJar(path.to_owned()));
        }
        let own = OwnPlatform { has_core: jar.find_class("java/lang/Object").is_some(), jar };
        Ok(AndroidApi { own: Some(own), ..AndroidApi::default() })
    }

    /// The table, and the platforms that the user has installed for these levels.
    pub fn with_installed_platforms(levels: Levels) -> Result<AndroidApi> {
        let releases = levels.iter().filter_map(Release::installable);
        let real = releases.filter_map(|release| Some(RealFramework::open_installed(release, &release.installed()?)));
        Ok(AndroidApi { real: real.collect::<Result<_, _>>()?, ..AndroidApi::default() })
    }

    /// The levels for which an installed platform is used.
    pub fn real_levels(&self) -> Levels {
        self.real.iter().map(|real| Levels::only(real.release.level)).collect()
    }

    /// Whether, at this level, the class comes with all its members from an installed platform.
    pub fn is_real(&self, name: &str, level: u32) -> bool {
        self.real_for(name, level).is_some_and(|real| real.has_class(name))
    }

    fn real_for(&self, name: &str, level: u32) -> Option<&RealFramework> {
        self.real.iter().find(|real| real.release.level == level && is_android_name(name))
    }

    /// The table, on a device that has this boot class path.
    pub fn of_device(boot: Arc<BootPath>) -> AndroidApi {
        AndroidApi { own: None, real: Vec::from_iter(boot.real.clone()), boot: Some(boot) }
    }

    /// Where the user's own platform is, if there is one.
    pub fn own_location(&self) -> Option<&str> {
        self.own.as_ref().map(|own| own.jar.zip().location())
    }

    pub(crate) fn history(&self, name: &str) -> Option<&'static ApiClass> {
        Table::built_in().class(name).filter(|_| self.own_platform_for(name).is_none())
    }

    pub(crate) fn may_hide(&self, name: &str) -> bool {
        Presence::is_known_at_any_level(name) || self.own.as_ref().is_some_and(|own| own.jar.find_class(name).is_some())
    }

    pub(crate) fn find(&self, name: &str, level: u32) -> (Provision, Levels) {
        if let Some(own) = self.own_platform_for(name) {
            return (own.find(name), Levels::ALL);
        }
        let (presence, mut levels) = Presence::of(name, level);
        let real = self.real_for(name, level);
        if is_android_name(name) {
            levels = if real.is_some() { Levels::only(level) } else { levels - self.real_levels() };
        }
        match real.map(|real| real.class(name)).filter(|_| !matches!(presence, Presence::Absent)) {
            Some(Ok(Some(def))) => return (Provision::class(def, LoaderId::BOOT, location(name)), levels),
            Some(Err(_)) => return (Provision::Doubtful(DAMAGED), levels),
            // The jar lacks some classes of the API, such as those of the updatable modules.
            Some(Ok(None)) | None => {}
        }
        let provision = match presence {
            Presence::Listed(class, header) => {
                Provision::class(class.definition(header, level), LoaderId::BOOT, location(name))
            }
            Presence::Internal => Provision::Opaque(NON_SDK),
            _ if self.boot.as_ref().is_some_and(|boot| boot.has_added(name)) => Provision::Opaque(ADDED),
            Presence::Doubtful(_) if real.is_some() => Provision::Absent,
            Presence::Doubtful(reason) => Provision::Doubtful(reason),
            Presence::Absent => Provision::Absent,
        };
        (provision, levels)
    }

    fn own_platform_for(&self, name: &str) -> Option<&OwnPlatform> {
        self.own.as_ref().filter(|own| own.has_core || own.jar.find_class(name).is_some())
    }
}

impl OwnPlatform {
    fn find(&self, name: &str) -> Provision {
        let Some(entry) = self.jar.find_class(name) else {
            return if Table::built_in().is_non_sdk(name) { Provision::Doubtful(NON_SDK) } else { Provision::Absent };
        };
        let def = entry.read().ok().and_then(|bytes| ClassDef::parse(bytes).ok());
        match def.filter(|def| def.name() == name) {
            Some(def) => Provision::class(def, LoaderId::BOOT, self.jar.zip().location()),
            None => Provision::Doubtful(DAMAGED),
        }
    }
}
