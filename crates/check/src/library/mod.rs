//! The platform's own classes: a JDK's, or Android's.

mod android;
mod jdk;
mod modules;

use std::sync::Arc;

use clinit_linker::LoaderId;
use clinit_model::ClassDef;

pub(crate) use self::android::{Android, NON_SDK};
use self::jdk::Jdk;
use crate::api::{ApiClass, Table};
use crate::input::Contents;
use crate::{Levels, Options, Result};

pub(crate) enum Library {
    Jdk(Box<Jdk>),
    Android(Box<Android>),
}

/// What the platform has under a name, at one level.
pub(crate) enum Provision {
    Class(Box<Provided>),
    Absent,
    /// A device may have it, for this reason.
    Unknown(&'static str),
}

pub(crate) struct Provided {
    pub def: ClassDef,
    pub loader: LoaderId,
    pub location: Arc<str>,
}

impl Library {
    pub fn open(contents: &[Contents], options: &Options) -> Result<Library> {
        if options.levels.is_some() || options.platform.is_some() || contents.iter().any(|it| it.is_android) {
            return Ok(Library::Android(Box::new(Android::open(options.platform.as_deref())?)));
        }
        let exports = contents.iter().take(1).flat_map(|app| &app.exports).chain(&options.exports);
        Ok(Library::Jdk(Box::new(Jdk::open(options.jdk.as_deref(), exports)?)))
    }

    /// What `level` has, and the levels at which the same is found, save for its members and supertypes.
    pub fn find(&self, name: &str, level: u32) -> (Provision, Levels) {
        match self {
            Library::Jdk(jdk) => (jdk.find(name), Levels::ALL),
            Library::Android(android) => android.find(name, level),
        }
    }

    /// Whether the platform has a say in what `name` means, at any level.
    pub fn contests(&self, name: &str) -> bool {
        match self {
            Library::Jdk(jdk) if jdk.modules.is_some() => jdk.module_for(name).is_some(),
            Library::Jdk(jdk) => !matches!(jdk.find(name), Provision::Absent),
            Library::Android(android) => android.may_have(name),
        }
    }

    pub fn jdk(&self) -> Option<&Jdk> {
        match self {
            Library::Jdk(jdk) => Some(jdk),
            Library::Android(_) => None,
        }
    }

    pub fn jdk_release(&self) -> Option<u16> {
        self.jdk().map(|jdk| jdk.release)
    }

    pub fn android(&self) -> Option<&Android> {
        match self {
            Library::Jdk(_) => None,
            Library::Android(android) => Some(android),
        }
    }

    fn table(&self) -> Option<&Table> {
        self.android().map(|android| &android.table)
    }

    /// What the table says of a class at every level, if it is from the table that the class comes.
    pub fn history(&self, name: &str) -> Option<&ApiClass> {
        self.android().filter(|android| android.uses_table_for(name))?.table.class(name)
    }

    pub fn is_backported(&self, class: &str, name: &str, descriptor: &str) -> bool {
        self.table().and_then(|table| table.class(class)).is_some_and(|class| class.is_backported(name, descriptor))
    }
}
