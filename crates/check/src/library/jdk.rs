//! A JDK's classes, each with the loader that defines it.

use std::path::Path;

use clinit_container::{BootClasses, Jar};
use clinit_linker::{LoaderId, Modules};
use clinit_model::ClassDef;
use clinit_model::descriptor::package_of;

use super::{Provided, Provision, modules};
use crate::Result;
use crate::program::{PLATFORM_LOADER, loader_id};

pub(crate) struct Jdk {
    pub release: u16,
    classes: BootClasses,
    /// JDK 8's `lib/ext`.
    extensions: Vec<Jar>,
    /// The modules that a program on the class path starts with; none on JDK 8.
    pub modules: Option<Modules>,
}

impl Jdk {
    pub(super) fn open<'a>(home: Option<&Path>, exports: impl Iterator<Item = &'a String>) -> Result<Jdk> {
        let jdk = clinit_container::Jdk::find(home)?;
        let classes = jdk.boot_classes()?;
        let extensions = jdk.extension_jars().into_iter().map(|jar| Jar::open(&jar, jdk.release()));
        Ok(Jdk {
            release: jdk.release(),
            extensions: extensions.collect::<Result<_, _>>()?,
            modules: classes.image().map(|image| modules::read(image, exports)).transpose()?,
            classes,
        })
    }

    /// The module that has the package of `class`. The application loader looks for the class nowhere else.
    pub fn module_for(&self, class: &str) -> Option<clinit_linker::Module> {
        let (modules, package) = (self.modules.as_ref()?, package_of(class));
        let loaders = [LoaderId::BOOT, PLATFORM_LOADER, loader_id(0)].into_iter();
        loaders.map(|loader| modules.module_of_package(loader, package)).find(|it| it.name.is_some())
    }

    pub(super) fn find(&self, name: &str) -> Provision {
        let found = match &self.modules {
            Some(_) => self.module_for(name).map_or(Ok(None), |module| self.find_boot(name, module.loader)),
            None => self.find_boot(name, LoaderId::BOOT).and_then(|it| Ok(it.or(self.find_extension(name)?))),
        };
        match found {
            Ok(Some(provided)) => Provision::Class(Box::new(provided)),
            Ok(None) => Provision::Absent,
            Err(Damaged) => Provision::Unknown("its class file in the JDK is damaged"),
        }
    }

    fn find_boot(&self, name: &str, loader: LoaderId) -> Result<Option<Provided>, Damaged> {
        let Some(class) = self.classes.find(name).map_err(|_| Damaged)? else { return Ok(None) };
        let location = if self.modules.is_some() { format!("jrt:/{}", class.source) } else { class.source.to_owned() };
        Ok(Some(Provided {
            def: ClassDef::parse(class.bytes).map_err(|_| Damaged)?,
            loader,
            location: location.into(),
        }))
    }

    fn find_extension(&self, name: &str) -> Result<Option<Provided>, Damaged> {
        let found = self.extensions.iter().find_map(|jar| Some((jar, jar.find_class(name)?)));
        let Some((jar, entry)) = found else { return Ok(None) };
        let def = entry.read().ok().and_then(|bytes| ClassDef::parse(bytes).ok()).ok_or(Damaged)?;
        Ok(Some(Provided { def, loader: PLATFORM_LOADER, location: jar.zip().location().into() }))
    }
}

struct Damaged;
