//! JDK 8's `ZipFile`, which reads archives in natives. Later JDKs do so in Java.

use std::fs::{self, File};
use std::rc::Rc;

use clinit_container::{self as container, Entry, Rules, Zip, ZipFault};
use clinit_os::{Buffer, Handles, describe, errno_of, platform_path};
use clinit_vm::{ClassNatives, Field, JavaType, Natives, Obj, Result, Thread, Thrown};

const ZIP_EXCEPTION: &str = "java/util/zip/ZipException";

/// An entry that Java code holds. It keeps its archive, which Java may close first.
#[derive(Clone)]
struct OpenEntry {
    archive: Zip,
    record: usize,
}

/// What Java code holds by handle.
#[derive(Default)]
struct Open {
    archives: Handles<Zip>,
    entries: Handles<OpenEntry>,
}

pub fn register(natives: &mut Natives) {
    let for_zips = Rc::new(Open::default());
    let for_jars = for_zips.clone();
    natives
        .class("java/util/zip/ZipFile", move |class| zip_file(class, &for_zips))
        .class("java/util/jar/JarFile", move |class| jar_file(class, &for_jars));
}

fn zip_file(class: &mut ClassNatives, open: &Rc<Open>) {
    class
        .nothing_to_do("initIDs")
        .add_with("open", open, open_archive)
        .add_with("close", open, |open: &Open, t: &mut Thread, zip: i64| open.archives.free(t, zip))
        .add_with("getTotal", open, |open: &Open, t: &mut Thread, zip: i64| {
            Ok(archive(open, t, zip)?.entry_count() as i32)
        })
        .add_with("startsWithLOC", open, |open: &Open, t: &mut Thread, zip: i64| {
            let magic = archive(open, t, zip)?.file().head(4);
            Ok(magic.is_ok_and(|magic| magic == b"PK\x03\x04"[..]))
        })
        .add_with("getManifestNum", open, |open: &Open, t: &mut Thread, zip: i64| {
            let is_manifest = |entry: &Entry| entry.name().eq_ignore_ascii_case("META-INF/MANIFEST.MF");
            Ok(archive(open, t, zip)?.entries().filter(is_manifest).count() as i32)
        })
        .add_with("getCommentBytes", open, |open: &Open, t: &mut Thread, zip: i64| {
            let archive = archive(open, t, zip)?;
            bytes_or_null(t, archive.comment())
        })
        .add_with("getCentralDirectoryBytes", open, |open: &Open, t: &mut Thread, zip: i64| {
            let archive = archive(open, t, zip)?;
            t.byte_array_from(archive.directory_bytes())
        })
        // Every failure is thrown where it happens, so none is left to report.
        .add("getZipMessage", |_: &mut Thread, _zip: i64| Ok(None::<Obj>))
        .add_with("getEntry", open, find_entry)
        .add_with("getNextEntry", open, |open: &Open, t: &mut Thread, zip: i64, index: i32| {
            let archive = archive(open, t, zip)?;
            Ok(hold(open, &archive, archive.entry_at(index as usize)))
        })
        .add_with("freeEntry", open, |open: &Open, t: &mut Thread, _zip: i64, entry: i64| open.entries.free(t, entry))
        .add_with("getEntryTime", open, property(|entry| i64::from(entry.dos_time())))
        .add_with("getEntryCrc", open, property(|entry| i64::from(entry.crc())))
        .add_with("getEntryCSize", open, property(|entry| entry.packed_size() as i64))
        .add_with("getEntrySize", open, property(|entry| entry.size() as i64))
        .add_with("getEntryMethod", open, property(|entry| if entry.is_stored() { 0 } else { 8 }))
        .add_with("getEntryFlag", open, property(|entry| i32::from(entry.flags())))
        .add_with("getEntryBytes", open, entry_bytes)
        .add_with("read", open, read);
}

fn jar_file(class: &mut ClassNatives, open: &Rc<Open>) {
    class.add_with("getMetaInfEntryNames", open, |open: &Open, t: &mut Thread, this: Obj| {
        let zip = t.get(this, Field::new("java/util/zip/ZipFile", "jzfile"))?;
        if zip == 0 {
            return Err(t.throw("java/lang/IllegalStateException", "zip file closed"));
        }
        let archive = archive(open, t, zip)?;
        let is_meta = |name: &&str| name.get(..9).is_some_and(|folder| folder.eq_ignore_ascii_case("META-INF/"));
        let names: Vec<_> = archive.entries().map(|entry| entry.name()).filter(is_meta).collect();
        (!names.is_empty()).then(|| t.object_array_from(t.well_known.string, names, Thread::new_string)).transpose()
    });
}

fn archive(open: &Open, t: &mut Thread, zip: i64) -> Result<Zip> {
    open.archives.with(t, zip, |archive| archive.clone())
}

fn open_archive(open: &Open, t: &mut Thread, name: Obj, mode: i32, _modified: i64, _may_map: bool) -> Result<i64> {
    const OPEN_DELETE: i32 = 4;
    let path = platform_path(t, name)?;
    let size = File::open(&path).and_then(|file| file.metadata()).map(|metadata| metadata.len()).map_err(|error| {
        let message = format!("{} ({})", t.chars(name), describe(errno_of(&error)));
        t.throw("java/io/FileNotFoundException", message)
    })?;
    if size == 0 {
        return Err(t.throw(ZIP_EXCEPTION, "zip file is empty"));
    }
    let opened = Zip::open(&path, Rules::Java8);
    if mode & OPEN_DELETE != 0 {
        // The JDK too goes on if the file cannot be removed.
        let _ = fs::remove_file(&path);
    }
    let archive = opened.map_err(|error| refusal(t, &error))?;
    Ok(open.archives.insert(archive))
}

fn refusal(t: &mut Thread, error: &container::Error) -> Thrown {
    let message = match error.kind {
        container::ErrorKind::Zip { fault: ZipFault::BadDirectory, .. } => "invalid CEN header (bad signature)",
        container::ErrorKind::Zip { fault: ZipFault::Encrypted, .. } => "invalid CEN header (encrypted entry)",
        container::ErrorKind::Zip { fault: ZipFault::Method(_), .. } => "invalid CEN header (bad compression method)",
        container::ErrorKind::Zip { fault: ZipFault::BadLocalHeader, .. } => "invalid LOC header (bad signature)",
        container::ErrorKind::Changed => &error.to_string(),
        _ => "error in opening zip file",
    };
    t.throw(ZIP_EXCEPTION, message)
}

fn find_entry(open: &Open, t: &mut Thread, zip: i64, name: Obj, may_be_folder: bool) -> Result<i64> {
    let archive = archive(open, t, zip)?;
    let name: &[u8] = &t.heap.elements(name);
    let folder = || may_be_folder.then(|| archive.find_encoded(&[name, b"/"].concat())).flatten();
    let entry = archive.find_encoded(name).or_else(folder);
    Ok(hold(open, &archive, entry))
}

/// Zero stands for no entry.
fn hold(open: &Open, archive: &Zip, entry: Option<Entry>) -> i64 {
    entry.map_or(0, |entry| open.entries.insert(OpenEntry { archive: archive.clone(), record: entry.record_offset() }))
}

fn with_entry<T>(
    open: &Open,
    t: &mut Thread,
    handle: i64,
    work: impl FnOnce(&mut Thread, Entry) -> Result<T>,
) -> Result<T> {
    let OpenEntry { archive, record } = open.entries.with(t, handle, |entry| entry.clone())?;
    work(t, archive.entry_with_record(record).expect("the entry came from this archive"))
}

fn property<T: JavaType>(get: fn(Entry) -> T) -> impl Fn(&Open, &mut Thread, i64) -> Result<T> {
    move |open, t, handle| with_entry(open, t, handle, |_, entry| Ok(get(entry)))
}

fn bytes_or_null(t: &mut Thread, bytes: &[u8]) -> Result<Option<Obj>> {
    (!bytes.is_empty()).then(|| t.byte_array_from(bytes)).transpose()
}

fn entry_bytes(open: &Open, t: &mut Thread, handle: i64, which: i32) -> Result<Option<Obj>> {
    with_entry(open, t, handle, |t, entry| match which {
        0 => bytes_or_null(t, entry.encoded_name()),
        1 => bytes_or_null(t, entry.extra()),
        _ => bytes_or_null(t, entry.comment()),
    })
}

/// Reads the entry as it is stored; Java inflates it.
#[expect(clippy::too_many_arguments, reason = "the native's signature")]
fn read(
    open: &Open,
    t: &mut Thread,
    _zip: i64,
    handle: i64,
    position: i64,
    array: Obj,
    offset: i32,
    length: i32,
) -> Result<i32> {
    with_entry(open, t, handle, |t, entry| {
        let piece = entry.read_packed(position as usize, length as usize).map_err(|error| refusal(t, &error))?;
        Buffer::in_array(t, array, offset, length)?.write(&piece);
        Ok(piece.len() as i32)
    })
}
