//! An API level as `run` imitates it. The JDK and clinit's framework supply the code, and the table of the API decides
//! how much of that an app may see.

use std::fmt;
use std::sync::Arc;

use clinit_device::{BootPath, Release};
use clinit_framework::is_android_name;
use clinit_linker::{Class, LoaderId};

use crate::api::Table;
use crate::api::format::JDK_RELEASES;
use crate::{Presence, Provision};

#[derive(Clone)]
pub struct Emulation {
    boot: Arc<BootPath>,
}

/// Something that a device has, and that the boot class path lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// Other JDKs than the one that runs have it.
    OtherJdk { level: u32, running: u16, having: Vec<u16> },
    /// It is a member that Android has added to a class of Java's.
    NoJdk { level: u32 },
    /// It is a class of the framework. If the level's real framework can be installed, this has the level.
    Framework { installable: Option<u32> },
    /// It is a member of this class of the framework, of which clinit has only a part.
    PartialClass { class: String, installable: Option<u32> },
}

impl Emulation {
    pub fn new(boot: Arc<BootPath>) -> Emulation {
        Emulation { boot }
    }

    fn level(&self) -> u32 {
        self.boot.device.api
    }

    fn installable(&self) -> Option<u32> {
        Release::installable(self.level()).filter(|_| self.boot.real.is_none()).map(|release| release.level)
    }

    /// Whether app code may see the boot class of this name. It sees all that the user has added with `--boot`.
    pub fn presence(&self, name: &str) -> Presence {
        match Presence::of(name, self.level()).0 {
            Presence::Absent | Presence::Doubtful(_) if self.boot.has_added(name) => Presence::Internal,
            presence => presence,
        }
    }

    /// The code of a boot class, whether or not an app may see it.
    pub(crate) fn find(&self, name: &str) -> Provision {
        match self.boot.find(name) {
            Some((def, location)) => Provision::class(def, LoaderId::BOOT, location),
            None => Provision::Absent,
        }
    }

    /// For a class that the boot class path lacks: why, if a device has it or may have it.
    pub fn class_gap(&self, name: &str) -> Option<Gap> {
        let of_framework = Gap::Framework { installable: self.installable().filter(|_| !name.starts_with("java/")) };
        match Presence::of(name, self.level()).0 {
            Presence::Listed(..) => self.other_jdks(&[name]).or(Some(of_framework)),
            Presence::Doubtful(_) if self.boot.is_unprovided(name) => Some(of_framework),
            _ => None,
        }
    }

    /// For a member that `class` lacks here: why, if on a device it has the member from one of the platform's classes.
    pub fn member_gap(&self, class: &Arc<Class>, name: &str, descriptor: &str) -> Option<Gap> {
        let level = self.level();
        let searched = if name == "<init>" { 1 } else { usize::MAX };
        let mut supertypes = class.lineage().chain(class.all_interfaces()).take(searched);
        supertypes.find_map(|supertype| {
            let api = Table::built_in().class(supertype.name()).filter(|_| !supertype.is_dex());
            let declarer = api.and_then(|api| api.declarer_of(name, descriptor, level));
            let declarer = declarer.filter(|declarer| name != "<init>" || declarer.name == class.name());
            if self.boot.is_partial(supertype) {
                let may_have =
                    declarer.is_some() || api.is_none_or(|api| api.non_sdk_levels(name, descriptor).contains(level));
                return may_have
                    .then(|| Gap::PartialClass { class: supertype.java_name(), installable: self.installable() });
            }
            let declarer = declarer.filter(|declarer| !is_android_name(declarer.name))?;
            self.other_jdks(&[declarer.name, name, descriptor]).or(Some(Gap::NoJdk { level }))
        })
    }

    fn other_jdks(&self, symbol: &[&str]) -> Option<Gap> {
        let bits = Table::built_in().jdks_having(symbol).filter(|&bits| bits != 0)?;
        let having = JDK_RELEASES.into_iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 != 0);
        let having = having.map(|(release, _)| release).collect();
        Some(Gap::OtherJdk { level: self.level(), running: self.boot.jdk_release(), having })
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Gap::OtherJdk { level, running, having } => {
                let having: Vec<String> = having.iter().map(u16::to_string).collect();
                let having = having.join(" or ");
                write!(f, "API {level} has it, but JDK {running} does not; run on JDK {having} with --jdk HOME")
            }
            Gap::NoJdk { level } => write!(f, "API {level} has it, but no JDK does, so clinit doesn't provide it"),
            Gap::PartialClass { class, installable } => {
                write!(f, "clinit doesn't provide all of {class}, so a device may have the missing member")?;
                installable
                    .map_or(Ok(()), |level| write!(f, "; run `clinit platform install {level}` for the real class"))
            }
            Gap::Framework { installable: Some(level) } => {
                write!(f, "clinit doesn't provide this class of Android's; run `clinit platform install {level}`")
            }
            Gap::Framework { installable: None } => {
                f.write_str("clinit doesn't provide this class of Android's; add your own with --boot PATH")
            }
        }
    }
}
