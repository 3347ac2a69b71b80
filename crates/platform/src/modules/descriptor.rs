//! What a module declares, from its `module-info.class` (JVMS §4.7.25 to §4.7.27).

use std::collections::BTreeSet;

use bytes::Bytes;
use clinit_classfile::{ClassFile, Constant, ConstantPool, Reader, Version};
use clinit_model::descriptor::{binary_name, package_of};

use super::ModuleContent;

const OPEN: u16 = 0x20;
const TRANSITIVE: u16 = 0x20;
const STATIC: u16 = 0x40;

// In the JDK's own `ModuleResolution` attribute.
const DO_NOT_RESOLVE_BY_DEFAULT: u16 = 1;
const WARN_INCUBATING: u16 = 8;

/// A class file's major version, less this, is its release.
const VERSION_OF_RELEASE_ZERO: u16 = 44;

#[derive(Clone, Debug, Default)]
pub struct ModuleDescriptor {
    pub name: String,
    pub version: Option<String>,
    pub is_open: bool,
    /// It is a plain jar on the module path, which reads every module and opens every package.
    pub is_automatic: bool,
    pub requires: Vec<Requirement>,
    pub exports: Vec<Exposure>,
    pub opens: Vec<Exposure>,
    pub uses: Vec<String>,
    /// Each service, with its providers.
    pub provides: Vec<(String, Vec<String>)>,
    pub packages: BTreeSet<String>,
    pub main_class: Option<String>,
    /// It is no root unless an option names it.
    pub(super) is_opt_in: bool,
    pub(super) is_incubating: bool,
    /// The SHA-256 of each module that it was tied to when it was built.
    pub(super) hashes: Vec<(String, Vec<u8>)>,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub module: String,
    pub is_transitive: bool,
    pub is_static: bool,
}

/// A package that is exported or opened.
#[derive(Clone, Debug)]
pub struct Exposure {
    pub package: String,
    /// Empty if it is to every module.
    pub targets: Vec<String>,
}

impl Exposure {
    pub fn includes(&self, module: Option<&str>) -> bool {
        self.targets.is_empty() || self.targets.iter().any(|target| Some(&**target) == module)
    }
}

impl ModuleDescriptor {
    /// An error says what is wrong with the file.
    ///
    /// If the file does not list the packages, they are those of `content`. The JDK's own modules have none to give, and
    /// leave the list out only if they name every package elsewhere.
    pub(super) fn parse(
        bytes: Bytes,
        release: u16,
        content: Option<&ModuleContent>,
    ) -> Result<ModuleDescriptor, String> {
        let damaged = || "its module-info.class is damaged".to_owned();
        let needed = Version::of(&bytes).map_err(|_| damaged())?.major.saturating_sub(VERSION_OF_RELEASE_ZERO);
        if needed > release {
            return Err(format!("its module-info.class is for Java {needed}, and this is JDK {release}"));
        }
        let file = ClassFile::parse(bytes).map_err(|_| damaged())?;
        let table = |name| {
            let reader = file.attributes().get(name)?.reader();
            Some(Table { pool: file.pool(), reader, room: crate::limits::MODULE_NAME_BYTES })
        };
        let mut descriptor = table("Module").and_then(|mut table| table.module()).ok_or_else(damaged)?;
        descriptor.main_class = table("ModuleMainClass").and_then(|mut table| table.name());
        descriptor.hashes = table("ModuleHashes").and_then(|mut table| table.hashes()).unwrap_or_default();
        let resolution = table("ModuleResolution").and_then(|mut table| table.number()).unwrap_or_default();
        descriptor.is_opt_in = resolution & DO_NOT_RESOLVE_BY_DEFAULT != 0;
        descriptor.is_incubating = resolution & WARN_INCUBATING != 0;
        descriptor.packages = match (table("ModulePackages"), content) {
            (Some(mut table), _) => table.list(Table::name).ok_or_else(damaged)?.into_iter().collect(),
            (None, Some(content)) => content.find_packages(false)?,
            (None, None) => descriptor.named_packages().map(str::to_owned).collect(),
        };
        if let Some(absent) = descriptor.named_packages().find(|&package| !descriptor.packages.contains(package)) {
            return Err(format!("it declares the package {}, but does not have it", binary_name(absent)));
        }
        Ok(descriptor)
    }

    fn named_packages(&self) -> impl Iterator<Item = &str> {
        let classes = self.provides.iter().flat_map(|(_, providers)| providers).chain(&self.main_class);
        let exposed = self.exports.iter().chain(&self.opens).map(|exposure| &*exposure.package);
        exposed.chain(classes.map(|class| package_of(class)))
    }

    /// The packages that `reader` gets from this module, if it reads it.
    pub(super) fn packages_for<'a>(&'a self, reader: &'a str) -> impl Iterator<Item = &'a str> {
        let exported = self.exports.iter().filter(move |export| export.includes(Some(reader)));
        let all = self.is_automatic.then_some(&self.packages).into_iter().flatten();
        exported.map(|export| &export.package).chain(all).map(String::as_str)
    }
}

/// The body of one attribute.
struct Table<'a> {
    pool: &'a ConstantPool,
    reader: Reader<'a>,
    /// How many more bytes its names may take. Two bytes of a table can repeat a name of 64 KiB.
    room: usize,
}

impl Table<'_> {
    fn number(&mut self) -> Option<u16> {
        self.reader.u16().ok()
    }

    /// That of a module, a package or a class.
    fn name(&mut self) -> Option<String> {
        let index = self.reader.index().ok()?;
        let name = match self.pool.get(index)? {
            Constant::Module(name) | Constant::Package(name) => self.pool.utf8(name)?,
            _ => self.pool.class(index)?,
        };
        self.room = self.room.checked_sub(size_of::<String>() + name.len())?;
        Some(name.to_owned())
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn module(&mut self) -> Option<ModuleDescriptor> {
        Some(ModuleDescriptor {
            name: self.name()?,
            is_open: self.number()? & OPEN != 0,
            version: self.pool.utf8(self.reader.index().ok()?).map(str::to_owned),
            requires: self.list(Table::requirement)?,
            exports: self.list(Table::exposure)?,
            opens: self.list(Table::exposure)?,
            uses: self.list(Table::name)?,
            provides: self.list(|table| Some((table.name()?, table.list(Table::name)?)))?,
            ..ModuleDescriptor::default()
        })
    }

    fn requirement(&mut self) -> Option<Requirement> {
        let (module, flags, _version) = (self.name()?, self.number()?, self.number()?);
        Some(Requirement { module, is_transitive: flags & TRANSITIVE != 0, is_static: flags & STATIC != 0 })
    }

    fn exposure(&mut self) -> Option<Exposure> {
        let (package, _flags) = (self.name()?, self.number()?);
        Some(Exposure { package, targets: self.list(Table::name)? })
    }

    /// The JDK's tools write no other algorithm.
    fn hashes(&mut self) -> Option<Vec<(String, Vec<u8>)>> {
        self.pool.utf8(self.reader.index().ok()?).filter(|&algorithm| algorithm == "SHA-256")?;
        self.list(|table| {
            let (module, length) = (table.name()?, table.number()?);
            Some((module, table.reader.bytes(length.into()).ok()?.to_vec()))
        })
    }
}
