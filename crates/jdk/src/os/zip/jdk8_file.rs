//! JDK 8's `ZipFile`, which reads archives in natives. Later JDKs do so in Java.

use std::fs::{self, File};

use clinit_container::{self as container, Entry, Rules, Zip, ZipFault};
use clinit_vm::{ClassNatives, Field, JavaType, Obj, Result, Thread, Thrown};

use crate::os::error::{describe, errno_of};
use crate::os::handles;
use crate::os::memory::array_range;
use crate::os::text::platform_path;

const ZIP_EXCEPTION: &str = "java/util/zip/ZipException";

/// An entry that Java code holds. It keeps its archive, which Java may close first.
#[derive(Clone)]
struct OpenEntry {
    archive: Zip,
    record: usize,
}

pub fn zip_file(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        .add("open", open)
        .add("close", handles::free::<Zip>)
        .add("getTotal", |t: &mut Thread, zip: i64| Ok(archive(t, zip)?.entry_count() as i32))
        .add("startsWithLOC", |t: &mut Thread, zip: i64| {
            let magic = archive(t, zip)?.file().head(4);
            Ok(magic.is_ok_and(|magic| magic == b"PK\x03\x04"[..]))
        })
        .add("getManifestNum", |t: &mut Thread, zip: i64| {
            let is_manifest = |entry: &Entry| entry.name().eq_ignore_ascii_case("META-INF/MANIFEST.MF");
            Ok(archive(t, zip)?.entries().filter(is_manifest).count() as i32)
        })
        .add("getCommentBytes", |t: &mut Thread, zip: i64| {
            let archive = archive(t, zip)?;
            bytes_or_null(t, archive.comment())
        })
        .add("getCentralDirectoryBytes", |t: &mut Thread, zip: i64| {
            let archive = archive(t, zip)?;
            t.byte_array_from(archive.directory_bytes())
        })
        // Every failure is thrown where it happens, so none is left to report.
        .add("getZipMessage", |_: &mut Thread, _zip: i64| Ok(None::<Obj>))
        .add("getEntry", find_entry)
        .add("getNextEntry", |t: &mut Thread, zip: i64, index: i32| {
            let archive = archive(t, zip)?;
            Ok(hold(t, &archive, archive.entry_at(index as usize)))
        })
        .add("freeEntry", |t: &mut Thread, _zip: i64, entry: i64| handles::free::<OpenEntry>(t, entry))
        .add("getEntryTime", property(|entry| i64::from(entry.dos_time())))
        .add("getEntryCrc", property(|entry| i64::from(entry.crc())))
        .add("getEntryCSize", property(|entry| entry.packed_size() as i64))
        .add("getEntrySize", property(|entry| entry.size() as i64))
        .add("getEntryMethod", property(|entry| if entry.is_stored() { 0 } else { 8 }))
        .add("getEntryFlag", property(|entry| i32::from(entry.flags())))
        .add("getEntryBytes", entry_bytes)
        .add("read", read);
}

pub fn jar_file(class: &mut ClassNatives) {
    class.add("getMetaInfEntryNames", |t: &mut Thread, this: Obj| {
        let zip = t.get(this, Field::new("java/util/zip/ZipFile", "jzfile"))?;
        if zip == 0 {
            return Err(t.throw("java/lang/IllegalStateException", "zip file closed"));
        }
        let archive = archive(t, zip)?;
        let is_meta = |name: &&str| name.get(..9).is_some_and(|folder| folder.eq_ignore_ascii_case("META-INF/"));
        let names: Vec<_> = archive.entries().map(|entry| entry.name()).filter(is_meta).collect();
        (!names.is_empty()).then(|| t.object_array_from(t.well_known.string, names, Thread::new_string)).transpose()
    });
}

fn archive(t: &mut Thread, zip: i64) -> Result<Zip> {
    handles::get::<Zip>(t, zip).cloned()
}

fn open(t: &mut Thread, name: Obj, mode: i32, _modified: i64, _may_map: bool) -> Result<i64> {
    const OPEN_DELETE: i32 = 4;
    let path = platform_path(t, name)?;
    let size = File::open(&path).and_then(|file| file.metadata()).map(|it| it.len()).map_err(|error| {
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
    Ok(handles::insert(t, archive))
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

fn find_entry(t: &mut Thread, zip: i64, name: Obj, may_be_folder: bool) -> Result<i64> {
    let archive = archive(t, zip)?;
    let name: &[u8] = t.heap.elements(name);
    let folder = || may_be_folder.then(|| archive.find_encoded(&[name, b"/"].concat())).flatten();
    let entry = archive.find_encoded(name).or_else(folder);
    Ok(hold(t, &archive, entry))
}

/// Zero stands for no entry.
fn hold(t: &mut Thread, archive: &Zip, entry: Option<Entry>) -> i64 {
    entry.map_or(0, |entry| handles::insert(t, OpenEntry { archive: archive.clone(), record: entry.record_offset() }))
}

fn with_entry<T>(t: &mut Thread, handle: i64, work: impl FnOnce(&mut Thread, Entry) -> Result<T>) -> Result<T> {
    let OpenEntry { archive, record } = handles::get::<OpenEntry>(t, handle)?.clone();
    work(t, archive.entry_with_record(record).expect("the entry came from this archive"))
}

fn property<T: JavaType>(get: fn(Entry) -> T) -> impl Fn(&mut Thread, i64) -> Result<T> {
    move |t, handle| with_entry(t, handle, |_, entry| Ok(get(entry)))
}

fn bytes_or_null(t: &mut Thread, bytes: &[u8]) -> Result<Option<Obj>> {
    (!bytes.is_empty()).then(|| t.byte_array_from(bytes)).transpose()
}

fn entry_bytes(t: &mut Thread, handle: i64, which: i32) -> Result<Option<Obj>> {
    with_entry(t, handle, |t, entry| match which {
        0 => bytes_or_null(t, entry.encoded_name()),
        1 => bytes_or_null(t, entry.extra()),
        _ => bytes_or_null(t, entry.comment()),
    })
}

/// Reads the entry as it is stored; Java inflates it.
fn read(t: &mut Thread, _zip: i64, handle: i64, position: i64, array: Obj, offset: i32, length: i32) -> Result<i32> {
    with_entry(t, handle, |t, entry| {
        let piece = entry.read_packed(position as usize, length as usize).map_err(|error| refusal(t, &error))?;
        array_range(t, array, offset, length)?[..piece.len()].copy_from_slice(&piece);
        Ok(piece.len() as i32)
    })
}
