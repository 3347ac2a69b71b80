//! A JDK's classes, each with the built-in loader that defines it.

mod modules;

use std::path::Path;

use clinit_container::{BootClasses, Jar, Jdk};
use clinit_linker::{LoaderId, Module, Modules};
use clinit_model::ClassDef;
use clinit_model::descriptor::package_of;

use crate::{Provision, Result};

/// The JDK's platform loader, or on JDK 8 its extension loader.
pub const PLATFORM_LOADER: LoaderId = LoaderId(1);
/// The loader of the class path. It defines the modules of the JDK's tools too.
pub const APP_LOADER: LoaderId = LoaderId(2);

pub struct JdkClasses {
    release: u16,
    classes: BootClasses,
    /// JDK 8's `lib/ext`.
    extensions: Vec<Jar>,
    /// The modules that a program on the class path starts with; none on JDK 8.
    modules: Option<Modules>,
}

/// A class file of the JDK cannot be read.
struct Damaged;

impl JdkClasses {
    /// `exports` are the packages that the class path may use though they are not exported, each as `module/package`.
    pub fn open(home: Option<&Path>, exports: &[String]) -> Result<JdkClasses> {
        let jdk = Jdk::find(home)?;
        let classes = jdk.boot_classes()?;
        let extensions = jdk.extension_jars().into_iter().map(|jar| Jar::open(&jar, jdk.release()));
        Ok(JdkClasses {
            release: jdk.release(),
            extensions: extensions.collect::<Result<_, _>>()?,
            modules: classes.image().map(|image| modules::read(image, exports)).transpose()?,
            classes,
        })
    }

    pub fn release(&self) -> u16 {
        self.release
    }

    pub(crate) fn modules(&self) -> Option<&Modules> {
        self.modules.as_ref()
    }

    /// The module that has the package of `class`. The application loader looks for the class nowhere else.
    pub fn module_for(&self, class: &str) -> Option<Module> {
        let (modules, package) = (self.modules.as_ref()?, package_of(class));
        let built_in = [LoaderId::BOOT, PLATFORM_LOADER, APP_LOADER].into_iter();
        built_in.map(|loader| modules.module_of_package(loader, package)).find(|module| module.name.is_some())
    }

    pub(crate) fn contests(&self, name: &str) -> bool {
        match self.modules {
            Some(_) => self.module_for(name).is_some(),
            None => !matches!(self.find(name), Provision::Absent),
        }
    }

    pub(crate) fn find(&self, name: &str) -> Provision {
        let found = match self.modules {
            Some(_) => self.find_in_module(name),
            None => self.find_in_jars(name),
        };
        found.unwrap_or(Provision::Doubtful("its class file in the JDK is damaged"))
    }

    fn find_in_module(&self, name: &str) -> Result<Provision, Damaged> {
        let Some(module) = self.module_for(name) else { return Ok(Provision::Absent) };
        let Some(class) = self.classes.find(name).or(Err(Damaged))? else { return Ok(Provision::Absent) };
        let def = ClassDef::parse(class.bytes).or(Err(Damaged))?;
        Ok(Provision::class(def, module.loader, format!("jrt:/{}", class.source)))
    }

    /// JDK 8: the boot loader's jars, and then the extension loader's.
    fn find_in_jars(&self, name: &str) -> Result<Provision, Damaged> {
        if let Some(class) = self.classes.find(name).or(Err(Damaged))? {
            return Ok(Provision::class(ClassDef::parse(class.bytes).or(Err(Damaged))?, LoaderId::BOOT, class.source));
        }
        let extension = self.extensions.iter().find_map(|jar| Some((jar, jar.find_class(name)?)));
        let Some((jar, entry)) = extension else { return Ok(Provision::Absent) };
        let def = ClassDef::parse(entry.read().or(Err(Damaged))?).or(Err(Damaged))?;
        Ok(Provision::class(def, PLATFORM_LOADER, jar.zip().location()))
    }
}
