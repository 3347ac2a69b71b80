//! The format check (JVMS 4.8). It reads the file from front to back as HotSpot does, so that it meets the same fault
//! first, and uses HotSpot's words for it.

/// Returns a `ClassFormatError` unless the condition holds. " in class file NAME" is appended to the message.
macro_rules! ensure {
    ($checker:expr, $condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($checker.malformed(format_args!($($message)+)));
        }
    };
}

mod attributes;
mod class_attributes;
mod code;
mod members;
mod modifiers;
mod names;
mod pool;
mod version;

use std::fmt;

use bytes::Bytes;

use crate::{ClassFile, ConstantPool, CpIndex, Error, ErrorKind, Reader, Result, Version};

const OBJECT: &[u8] = b"java/lang/Object";

/// Which class files a JVM takes from one of its loaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acceptance {
    /// The feature release: 8, 17, 21...
    pub release: u32,
    /// Whether `--enable-preview` was given.
    pub preview: bool,
    /// Whether the loader is the boot or the platform loader, for which HotSpot lets a class or a member have any name.
    pub built_in_loader: bool,
}

impl ClassFile {
    /// Like [`ClassFile::parse`], with the format check. `name` is the internal name that was asked for, if one was;
    /// it goes into the messages, and is not compared with the name inside.
    pub fn parse_checked(bytes: Bytes, name: Option<&str>, acceptance: Acceptance) -> Result<ClassFile> {
        let version = Version::of(&bytes)?;
        version::check(version, name, acceptance)?;
        let name = name.unwrap_or("<Unknown>");
        let (mut pool, header) = ConstantPool::parse(bytes, |tag, body| pool::check_entry(tag, body, version, name))?;
        pool.test_for_ascii();
        let mut checker = Checker {
            pool: &pool,
            reader: Reader::new(pool.file(), header),
            major: version.major,
            acceptance,
            name,
            access: 0,
            approvals: vec![names::Approval::default(); pool.slot_count()],
            bootstraps_needed: 0,
            module_tag: None,
        };
        checker.class()?;
        ClassFile::after_pool(version, pool, header)
    }
}

struct Checker<'a> {
    pool: &'a ConstantPool,
    reader: Reader<'a>,
    major: u16,
    acceptance: Acceptance,
    name: &'a str,
    access: u16,
    /// For each slot of the pool, what its text has been found fit to be.
    approvals: Vec<names::Approval>,
    /// The rows that the pool needs `BootstrapMethods` to have.
    bootstraps_needed: u32,
    /// The first constant that only a module may have.
    module_tag: Option<u8>,
}

impl<'a> Checker<'a> {
    fn class(&mut self) -> Result<()> {
        self.pool_references()?;
        self.pool_names()?;
        self.access = self.class_modifiers()?;
        if let Some(tag) = self.module_tag {
            return Err(self.error(ErrorKind::UnknownConstantTag(tag)));
        }
        let this = self.reader.index()?;
        let name = self.class_name(this).ok_or_else(|| self.error(ErrorKind::BadThisClass(this.0)))?;
        ensure!(self, !name.starts_with(b"["), "Bad class name");
        self.name = self.pool.class(this).unwrap_or_default();

        let superclass = self.superclass(name)?;
        let interfaces = self.interfaces()?;
        self.fields()?;
        self.methods()?;
        self.class_attributes()?;
        if !self.reader.rest().is_empty() {
            return Err(self.error(ErrorKind::ExtraBytes));
        }
        ensure!(self, name != OBJECT || interfaces == 0, "java.lang.Object cannot implement an interface");
        let may_extend = !self.is_interface() || superclass.is_none_or(|superclass| superclass == OBJECT);
        ensure!(self, may_extend, "Interfaces must have java.lang.Object as superclass");
        Ok(())
    }

    fn superclass(&mut self, own_name: &[u8]) -> Result<Option<&'a [u8]>> {
        let index = self.reader.index()?;
        if index.0 == 0 && own_name == OBJECT {
            return Ok(None);
        }
        let name = self.class_name(index).ok_or_else(|| self.error(ErrorKind::BadSuperclass(index.0)))?;
        ensure!(self, !name.starts_with(b"["), "Bad superclass name");
        Ok(Some(name))
    }

    /// Gives their count.
    fn interfaces(&mut self) -> Result<usize> {
        let mut names = Vec::new();
        for _ in 0..self.reader.u16()? {
            let index = self.reader.index()?;
            let name = self.class_name(index).ok_or_else(|| self.error(ErrorKind::BadInterface(index.0)))?;
            ensure!(self, !name.starts_with(b"["), "Bad interface name");
            names.push(name);
        }
        match find_duplicate(&mut names) {
            Some(name) => Err(self.malformed(format_args!("Duplicate interface name \"{}\"", text(name)))),
            None => Ok(names.len()),
        }
    }

    fn is_interface(&self) -> bool {
        self.access & modifiers::INTERFACE != 0
    }

    fn class_name(&self, index: CpIndex) -> Option<&'a [u8]> {
        self.pool.utf8_bytes(self.pool.class_name_index(index)?)
    }

    fn is_class(&self, index: CpIndex) -> bool {
        self.pool.tag(index) == Some(crate::pool::tag::CLASS)
    }

    #[inline]
    fn is_utf8(&self, index: CpIndex) -> bool {
        self.pool.tag(index) == Some(crate::pool::tag::UTF8)
    }

    /// The text in a slot that is known to hold one.
    #[inline]
    fn utf8(&self, index: CpIndex) -> &'a [u8] {
        self.pool.utf8_bytes(index).unwrap_or_default()
    }

    #[cold]
    fn error(&self, kind: ErrorKind) -> Error {
        self.refusal(format_args!("{}", kind.at(0).java_message(self.name)))
    }

    #[cold]
    fn malformed(&self, what: fmt::Arguments<'_>) -> Error {
        self.refusal(format_args!("{what} in class file {}", self.name))
    }

    #[cold]
    fn refusal(&self, message: fmt::Arguments<'_>) -> Error {
        ErrorKind::Malformed(message.to_string().into()).at(self.reader.offset())
    }
}

/// Sorts `items`, and gives one that occurs twice.
fn find_duplicate<T: Ord + Copy>(items: &mut [T]) -> Option<T> {
    items.sort_unstable();
    items.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}

fn text(bytes: &[u8]) -> impl fmt::Display {
    crate::mutf8::to_str(bytes)
}
