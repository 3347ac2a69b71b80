//! A JDK's classes, each with the built-in loader that defines it.

use std::path::Path;

use clinit_container::{BootClasses, Jar, Jdk};
use clinit_linker::{LoaderId, Modules};
use clinit_model::ClassDef;

use crate::{BootLayer, Error, FoundModule, ModuleOptions, PLATFORM_LOADER, Provision, Result};

pub struct JdkClasses {
    release: u16,
    classes: BootClasses,
    /// JDK 8's `lib/ext`.
    extensions: Vec<Jar>,
    /// `None` on JDK 8.
    layer: Option<BootLayer>,
}

/// A class file of the JDK cannot be read.
struct Damaged;

impl JdkClasses {
    pub fn open(home: Option<&Path>, options: &ModuleOptions) -> Result<JdkClasses> {
        let jdk = Jdk::find(home)?;
        if jdk.release() <= 8 && options.shape_the_graph() {
            return Err(Error::ModuleOption(format!("{}: JDK 8 has no modules", jdk.home().display())));
        }
        let classes = jdk.boot_classes()?;
        let extensions = jdk.extension_jars().into_iter().map(|jar| Jar::open(&jar, jdk.release()));
        Ok(JdkClasses {
            release: jdk.release(),
            extensions: extensions.collect::<Result<_, _>>()?,
            layer: classes.image().map(|image| BootLayer::new(image, jdk.release(), options)).transpose()?,
            classes,
        })
    }

    pub fn release(&self) -> u16 {
        self.release
    }

    pub(crate) fn modules(&self) -> Option<&Modules> {
        self.layer.as_ref().map(BootLayer::table)
    }

    /// `None` on JDK 8.
    pub fn layer(&self) -> Option<&BootLayer> {
        self.layer.as_ref()
    }

    /// The JDK's own module that has the package of `class`.
    pub fn module_for(&self, class: &str) -> Option<&FoundModule> {
        self.layer.as_ref()?.module_for(class).filter(|module| module.is_of_jdk)
    }

    pub(crate) fn contests(&self, name: &str) -> bool {
        match self.layer {
            Some(_) => self.module_for(name).is_some(),
            None => !matches!(self.find(name), Provision::Absent),
        }
    }

    pub(crate) fn find(&self, name: &str) -> Provision {
        let found = match self.layer {
            Some(_) => self.find_in_module(name),
            None => self.find_in_jars(name),
        };
        found.unwrap_or(Provision::Doubtful("its class file in the JDK is damaged"))
    }

    /// What patches or upgrades one of the JDK's modules counts as part of the JDK.
    fn find_in_module(&self, name: &str) -> Result<Provision, Damaged> {
        let Some(module) = self.module_for(name) else { return Ok(Provision::Absent) };
        let define =
            |bytes, location| Ok(Provision::class(ClassDef::parse(bytes).or(Err(Damaged))?, module.loader, location));
        for root in module.roots() {
            if let Some(bytes) = root.read(&format!("{name}.class")).or(Err(Damaged))? {
                return define(bytes, root.location());
            }
        }
        match self.classes.find(name).or(Err(Damaged))?.filter(|_| module.content.is_none()) {
            Some(class) => define(class.bytes, module.location.clone()),
            None => Ok(Provision::Absent),
        }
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
