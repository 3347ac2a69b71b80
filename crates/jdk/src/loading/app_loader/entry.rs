//! One entry of the class path.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;

use bytes::Bytes;
use clinit_container::limits::CLASS_FILE;
use clinit_container::{Error, ErrorKind, Folder, Jar, Zip};
use clinit_vm::{ClassId, Field, GlobalRef, Obj, Result, Thread};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

pub enum Search<T> {
    Found(T),
    Absent,
    /// The JDK would inflate it whatever its size, or take it from a newer build of the jar.
    Refused(Error),
    /// Only the JDK's own code can tell.
    Unclear,
}

pub struct ClassPathEntry {
    url: GlobalRef,
    /// The URL's path, still encoded.
    file: String,
    content: Content,
    manifest: Cell<Option<GlobalRef>>,
    /// A class that the JDK has defined from here, for each package that has one.
    classes: RefCell<FxHashMap<String, ClassId>>,
}

enum Content {
    Folder(Folder),
    Jar {
        jar: Jar,
        is_signed: OnceCell<bool>,
    },
    Missing,
    /// Not local, damaged, or with an index that leads to other jars.
    Unusual,
}

impl ClassPathEntry {
    pub fn open(t: &mut Thread, url: GlobalRef) -> Result<ClassPathEntry> {
        let object = t.global(url).expect("the reference is strong");
        let mut part = |name| {
            let text = t.get::<Option<Obj>>(object, Field::new("java/net/URL", name))?;
            Ok(text.map(|text| t.string(text)).unwrap_or_default())
        };
        let (protocol, host, file) = (part("protocol")?, part("host")?, part("file")?);
        let content = match percent_decode_str(&file).decode_utf8() {
            Ok(path) if protocol == "file" && host.is_empty() => Content::open(&path, t.jdk_release()),
            _ => Content::Unusual,
        };
        Ok(ClassPathEntry { url, file, content, manifest: Cell::new(None), classes: RefCell::default() })
    }

    pub fn is_same_as(&self, other: &ClassPathEntry) -> bool {
        self.file == other.file
    }

    pub fn url(&self, t: &mut Thread) -> Obj {
        t.global(self.url).expect("the reference is strong")
    }

    /// The array of URLs in the manifest's `Class-Path`, if it has one.
    pub fn named_urls(&mut self, t: &mut Thread) -> Result<Option<Obj>> {
        let Content::Jar { jar, .. } = &self.content else { return Ok(None) };
        let Some(value) = jar.manifest().and_then(|manifest| manifest.main.get("Class-Path")) else { return Ok(None) };
        let arguments = (self.url(t), t.new_string(value)?);
        let descriptor = "(Ljava/net/URL;Ljava/lang/String;)[Ljava/net/URL;";
        match t.call_static("jdk/internal/loader/URLClassPath$JarLoader", "parseClassPath", descriptor, arguments) {
            Err(thrown) if t.is_exception(thrown, "java/lang/Exception") => {
                self.content = Content::Unusual;
                Ok(None)
            }
            outcome => outcome,
        }
    }

    pub fn read(&self, file: &str) -> Search<Bytes> {
        let found = match &self.content {
            Content::Folder(folder) => folder.read(file),
            Content::Jar { jar, is_signed } => match jar.find(file) {
                Some(entry) if entry.size() > CLASS_FILE => {
                    return entry.read_at_most(CLASS_FILE).map_or_else(Search::Refused, Search::Found);
                }
                Some(_) if *is_signed.get_or_init(|| has_signature(jar.zip())) => return Search::Unclear,
                entry => entry.map(|entry| entry.read()).transpose(),
            },
            Content::Missing => Ok(None),
            Content::Unusual => return Search::Unclear,
        };
        match found {
            Ok(bytes) => bytes.map_or(Search::Absent, Search::Found),
            Err(error) if matches!(error.kind, ErrorKind::Changed) => Search::Refused(error),
            Err(_) => Search::Unclear,
        }
    }

    /// The `java.util.jar.Manifest`, if there is one.
    pub fn manifest(&self, t: &mut Thread) -> Result<Option<Obj>> {
        if let Content::Jar { jar, .. } = &self.content
            && let Some(manifest) = jar.manifest().filter(|_| self.manifest.get().is_none())
        {
            let bytes = t.byte_array_from(manifest.bytes())?;
            let stream = t.construct("java/io/ByteArrayInputStream", "([B)V", (bytes,))?;
            let object = t.construct("java/util/jar/Manifest", "(Ljava/io/InputStream;)V", (stream,))?;
            self.manifest.set(Some(t.new_global(object)));
        }
        Ok(self.manifest.get().and_then(|manifest| t.global(manifest)))
    }

    pub fn class_in(&self, package: &str) -> Option<ClassId> {
        self.classes.borrow().get(package).copied()
    }

    pub fn note_class(&self, package: &str, class: ClassId) {
        self.classes.borrow_mut().insert(package.into(), class);
    }
}

impl Content {
    /// As for the JDK, a URL is a folder's if it ends with a slash.
    fn open(path: &str, release: u16) -> Content {
        if path.ends_with('/') {
            return Content::Folder(Folder::new(path));
        }
        // A pipe can be read only once.
        let jar = Path::new(path).is_file().then(|| Jar::open(path.as_ref(), release));
        match jar {
            Some(Ok(jar)) if jar.zip().find("META-INF/INDEX.LIST").is_none() => {
                Content::Jar { jar, is_signed: OnceCell::new() }
            }
            None if !Path::new(path).exists() => Content::Missing,
            _ => Content::Unusual,
        }
    }
}

fn has_signature(zip: &Zip) -> bool {
    let is_about_jar =
        |name: &&str| name.get(.."META-INF/".len()).is_some_and(|folder| folder.eq_ignore_ascii_case("META-INF/"));
    let mut extensions =
        zip.entries().map(|entry| entry.name()).filter(is_about_jar).filter_map(|name| name.rsplit('.').next());
    extensions.any(|extension| ["SF", "RSA", "DSA", "EC"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}
