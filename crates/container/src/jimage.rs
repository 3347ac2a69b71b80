//! The JDK's `lib/modules`: resources behind a perfect hash of their names.
//!
//! After the header come the redirect table, the offsets of the locations, the locations, the strings and the content.

use std::ffi::CStr;
use std::path::Path;

use bytes::Bytes;

use crate::raw::{self, Framing, u32_at, u64_at};
use crate::{Error, ErrorKind, Result, limits, map_file};

const MAGIC: u32 = 0xCAFE_DADA;
const VERSION: u32 = 1 << 16;
const HEADER_SIZE: usize = 28;
const COMPRESSED_MAGIC: u32 = 0xCAFE_FAFA;
const COMPRESSED_HEADER_SIZE: usize = 29;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

#[derive(Debug)]
pub struct Jimage {
    location: String,
    bytes: Bytes,
    /// The number of slots in each of the two tables.
    slots: usize,
    locations: usize,
    strings: usize,
    content: usize,
}

/// The resource `/module/parent/base.extension`.
#[derive(Clone, Copy, Debug)]
pub struct Resource<'a> {
    image: &'a Jimage,
    pub module: &'a str,
    pub parent: &'a str,
    pub base: &'a str,
    pub extension: &'a str,
    offset: usize,
    packed_size: usize,
    size: usize,
}

impl Jimage {
    pub fn open(path: &Path) -> Result<Jimage> {
        let (bytes, location) = (map_file(path)?, path.display().to_string());
        let field = |index: usize| u32_at(&bytes, 4 * index).unwrap_or(0);
        if field(0) != MAGIC || field(1) != VERSION {
            return Err(Error::new(location, ErrorKind::Jimage("not a little-endian jimage of version 1.0")));
        }
        let [slots, locations_size, strings_size] = [4, 5, 6].map(|index| field(index) as usize);
        let locations = slots.saturating_mul(8).saturating_add(HEADER_SIZE);
        let strings = locations.saturating_add(locations_size);
        let content = strings.saturating_add(strings_size);
        if slots == 0 || content > bytes.len() {
            return Err(Error::new(location, ErrorKind::Jimage("the index is cut short")));
        }
        Ok(Jimage { location, bytes, slots, locations, strings, content })
    }

    /// The whole image.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// A module's resource, such as `java/lang/Object.class`.
    pub fn find(&self, module: &str, name: &str) -> Option<Resource<'_>> {
        self.find_joined(&["/", module, "/", name])
    }

    /// A class by its name in internal form, in whichever module has its package.
    pub fn find_class(&self, name: &str) -> Option<Resource<'_>> {
        let in_module = |module| self.find_joined(&["/", module, "/", name, ".class"]);
        in_module("java.base").or_else(|| in_module(self.module_of(name.rsplit_once('/')?.0)?))
    }

    /// The module that has the classes of a package, given in internal form.
    pub fn module_of(&self, package: &str) -> Option<&str> {
        let table = self.find("packages", &package.replace('/', "."))?.stored()?;
        // Each pair says whether the package is empty in a module, and names that module.
        let pair = table.chunks_exact(8).find(|pair| u32_at(pair, 0) == Some(0))?;
        self.string(u32_at(pair, 4)? as usize)
    }

    /// The resources of all modules, in no particular order.
    pub fn resources(&self) -> impl Iterator<Item = Resource<'_>> {
        let all = (0..self.slots).filter_map(|slot| self.resource(slot));
        all.filter(|resource| !matches!(resource.module, "" | "modules" | "packages"))
    }

    /// The `module-info.class` of each module, sorted by module.
    pub fn module_infos(&self) -> Vec<Resource<'_>> {
        // The folder `/modules` lists where the location of each module's own folder is.
        let children = self.find_joined(&["/modules"]).and_then(|folder| folder.stored()).unwrap_or_default();
        let folders = children.chunks_exact(4).filter_map(|child| self.location_at(u32_at(child, 0)?));
        let mut infos: Vec<_> = folders.filter_map(|folder| self.find(folder.base, "module-info.class")).collect();
        infos.sort_by_key(|info| info.module);
        infos
    }

    fn find_joined(&self, parts: &[&str]) -> Option<Resource<'_>> {
        let name = || parts.iter().flat_map(|part| part.bytes());
        let slot = |seed| {
            let hash = name().fold(seed, |hash: u32, byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte));
            (hash & 0x7FFF_FFFF) as usize % self.slots
        };
        let slot = match u32_at(&self.bytes, HEADER_SIZE + 4 * slot(HASH_MULTIPLIER))? as i32 {
            0 => return None,
            direct @ ..0 => !direct as usize,
            seed => slot(seed as u32),
        };
        self.resource(slot).filter(|resource| resource.name_parts().iter().flat_map(|part| part.bytes()).eq(name()))
    }

    fn resource(&self, slot: usize) -> Option<Resource<'_>> {
        self.location_at(u32_at(&self.bytes, HEADER_SIZE + 4 * (self.slots + slot))?)
    }

    /// A location is a run of attributes: a byte with a kind and a length, then a big-endian value.
    fn location_at(&self, offset: u32) -> Option<Resource<'_>> {
        let mut stream = self.bytes[self.locations..self.strings].get(offset as usize..)?;
        let mut values = [0; 7];
        while let (&head @ 8.., rest) = stream.split_first()? {
            let value;
            (value, stream) = rest.split_at_checked(usize::from(head & 7) + 1)?;
            *values.get_mut(usize::from(head >> 3) - 1)? = value.iter().fold(0, |sum, &b| sum << 8 | usize::from(b));
        }
        let [module, parent, base, extension, offset, packed_size, size] = values;
        let [module, parent, base, extension] = [module, parent, base, extension].map(|offset| self.string(offset));
        let (module, parent, base, extension) = (module?, parent?, base?, extension?);
        Some(Resource { image: self, module, parent, base, extension, offset, packed_size, size })
    }

    fn string(&self, offset: usize) -> Option<&str> {
        CStr::from_bytes_until_nul(self.bytes[self.strings..self.content].get(offset..)?).ok()?.to_str().ok()
    }
}

impl<'a> Resource<'a> {
    /// The name within the module, such as `java/lang/Object.class`.
    pub fn name(&self) -> String {
        self.name_parts()[3..].concat()
    }

    fn name_parts(&self) -> [&'a str; 8] {
        let Resource { module, parent, base, extension, .. } = *self;
        let mark = |part: &str, mark| if part.is_empty() { "" } else { mark };
        [mark(module, "/"), module, mark(module, "/"), parent, mark(parent, "/"), base, mark(extension, "."), extension]
    }

    fn stored(&self) -> Option<&'a [u8]> {
        let length = if self.packed_size == 0 { self.size } else { self.packed_size };
        raw::slice(&self.image.bytes[self.image.content..], self.offset, length)
    }

    /// The content, which is not copied unless the image is compressed.
    pub fn read(&self) -> Result<Bytes> {
        let content = match self.stored() {
            None => Err(ErrorKind::Jimage("the content is cut short")),
            Some(stored) if self.packed_size == 0 => Ok(self.image.bytes.slice_ref(stored)),
            Some(stored) => self.decompress(stored),
        };
        content.map_err(|kind| Error::new(format!("{}!{}", self.image.location, self.name()), kind))
    }

    fn decompress(&self, stored: &[u8]) -> Result<Bytes, ErrorKind> {
        let header = || {
            let size = u64_at(stored, 12).filter(|&size| size <= limits::INFLATED_ENTRY)?;
            let method = self.image.string(u32_at(stored, 20)? as usize)?;
            (u32_at(stored, 0)? == COMPRESSED_MAGIC).then_some((method, size, stored.get(COMPRESSED_HEADER_SIZE..)?))
        };
        let damaged = || ErrorKind::Jimage("bad compressed content");
        match header().ok_or_else(damaged)? {
            ("zip", size, data) => raw::inflate(data, size as usize, Framing::Zlib).ok_or_else(damaged),
            (method, ..) => Err(ErrorKind::JimageCompression(method.to_owned())),
        }
    }
}
