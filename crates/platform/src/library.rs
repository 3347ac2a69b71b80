//! The classes beneath every loader.

use clinit_linker::Modules;

use crate::api::{ApiClass, Table};
use crate::{AndroidApi, BootLayer, Emulation, JdkClasses, Levels, Presence, Provision};

pub enum ClassLibrary {
    /// A JDK, for a program that runs on the JVM.
    Jdk(Box<JdkClasses>),
    /// What devices have, for predicting what happens on them.
    Android(Box<AndroidApi>),
    /// The classes that an app really runs on here, for verifying its code.
    Emulated(Emulation),
}

impl ClassLibrary {
    /// What `level` has, and the levels at which the same is found, save for its members and supertypes.
    pub fn find(&self, name: &str, level: u32) -> (Provision, Levels) {
        match self {
            ClassLibrary::Jdk(jdk) => (jdk.find(name), Levels::ALL),
            ClassLibrary::Android(android) => android.find(name, level),
            ClassLibrary::Emulated(emulation) => (emulation.find(name), Levels::ALL),
        }
    }

    /// What an app is told in place of a class that [`Self::find`] gives, if only the platform's own code may use it.
    pub fn screen(&self, name: &str) -> Option<Provision> {
        let ClassLibrary::Emulated(emulation) = self else { return None };
        match emulation.presence(name) {
            Presence::Listed(..) | Presence::Internal => None,
            Presence::Doubtful(reason) => Some(Provision::Doubtful(reason)),
            Presence::Absent => Some(Provision::Absent),
        }
    }

    /// Whether the platform may keep a loader from giving its own class of this name, at any level.
    pub fn contests(&self, name: &str) -> bool {
        match self {
            ClassLibrary::Jdk(jdk) => jdk.contests(name),
            ClassLibrary::Android(android) => android.may_hide(name),
            ClassLibrary::Emulated(_) => true,
        }
    }

    pub fn jdk(&self) -> Option<&JdkClasses> {
        match self {
            ClassLibrary::Jdk(jdk) => Some(jdk),
            _ => None,
        }
    }

    /// `None` on Android.
    pub fn jdk_release(&self) -> Option<u16> {
        self.jdk().map(JdkClasses::release)
    }

    /// `None` on Android and on JDK 8.
    pub fn layer(&self) -> Option<&BootLayer> {
        self.jdk()?.layer()
    }

    pub fn modules(&self) -> Option<&Modules> {
        self.jdk()?.modules()
    }

    pub fn android(&self) -> Option<&AndroidApi> {
        match self {
            ClassLibrary::Android(android) => Some(android),
            _ => None,
        }
    }

    /// What the table says of a class at every level, if it is from the table that the class comes.
    pub fn history(&self, name: &str) -> Option<&'static ApiClass> {
        self.android()?.history(name)
    }

    /// Whether D8 rewrites calls of the method, so that they work at every level.
    pub fn is_backported(&self, class: &str, name: &str, descriptor: &str) -> bool {
        self.android().is_some()
            && Table::built_in().class(class).is_some_and(|api| api.is_backported(name, descriptor))
    }
}
