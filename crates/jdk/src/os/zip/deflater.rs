//! `Deflater`.

use clinit_vm::{ClassNatives, Obj, Result, Thread, Thrown};

use super::zlib::{Compressor, FINISH, Settings};
use super::{Jdk8Input, Progress};
use crate::os::handles;
use crate::os::memory::{Address, array_range};

pub fn deflater(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        .add("init", |t: &mut Thread, level: i32, strategy: i32, is_raw: bool| {
            let compressor = Compressor::new(Settings { level, strategy }, !is_raw).ok_or_else(|| refuse(t))?;
            Ok(handles::insert(t, compressor))
        })
        .add("end", handles::free::<Compressor>)
        .add("reset", |t: &mut Thread, handle: i64| handles::get(t, handle).map(Compressor::reset))
        .add("getAdler", |t: &mut Thread, handle: i64| Ok(handles::get::<Compressor>(t, handle)?.adler() as i32))
        .add("setDictionary", |t: &mut Thread, handle: i64, array: Obj, offset: i32, length: i32| {
            let dictionary = array_range(t, array, offset, length)?;
            set_dictionary(t, handle, dictionary)
        })
        .add("setDictionaryBuffer", |t: &mut Thread, handle: i64, buffer: Address, length: i32| {
            set_dictionary(t, handle, buffer.bytes(length))
        })
        .add("deflateBytesBytes", |t: &mut Thread, _: Obj, handle, from, at, length, to, to_at, room, flush, change| {
            let (input, output) = (array_range(t, from, at, length)?, array_range(t, to, to_at, room)?);
            deflate(t, handle, input, output, flush, unpack(change)).map(Progress::packed)
        })
        .add(
            "deflateBytesBuffer",
            |t: &mut Thread, _: Obj, handle, from, at, length, to: Address, room, flush, change| {
                let input = array_range(t, from, at, length)?;
                deflate(t, handle, input, to.bytes(room), flush, unpack(change)).map(Progress::packed)
            },
        )
        .add(
            "deflateBufferBytes",
            |t: &mut Thread, _: Obj, handle, from: Address, length, to, at, room, flush, change| {
                let output = array_range(t, to, at, room)?;
                deflate(t, handle, from.bytes(length), output, flush, unpack(change)).map(Progress::packed)
            },
        )
        .add(
            "deflateBufferBuffer",
            |t: &mut Thread, _: Obj, handle, from: Address, length, to: Address, room, flush, change| {
                deflate(t, handle, from.bytes(length), to.bytes(room), flush, unpack(change)).map(Progress::packed)
            },
        )
        .add("deflateBytes", deflate_on_jdk8);
}

/// The lowest bit says whether there are new settings.
fn unpack(change: i32) -> Option<Settings> {
    (change & 1 != 0).then_some(Settings { level: change >> 3, strategy: change >> 1 & 3 })
}

fn refuse(t: &mut Thread) -> Thrown {
    t.throw_with("java/lang/IllegalArgumentException", None, None)
}

fn set_dictionary(t: &mut Thread, handle: i64, dictionary: &[u8]) -> Result<()> {
    if handles::get::<Compressor>(t, handle)?.set_dictionary(dictionary) { Ok(()) } else { Err(refuse(t)) }
}

fn deflate(
    t: &mut Thread,
    handle: i64,
    input: &[u8],
    output: &mut [u8],
    flush: i32,
    change: Option<Settings>,
) -> Result<Progress> {
    let progress = handles::get::<Compressor>(t, handle)?.step(input, output, flush, change);
    progress.ok_or_else(|| t.throw("java/lang/InternalError", "stream error"))
}

fn deflate_on_jdk8(t: &mut Thread, this: Obj, handle: i64, array: Obj, at: i32, room: i32, flush: i32) -> Result<i32> {
    let fields = Jdk8Input("java/util/zip/Deflater");
    let (input, output) = (fields.pending(t, this)?, array_range(t, array, at, room)?);
    let settings =
        Settings { level: t.get(this, fields.field("level"))?, strategy: t.get(this, fields.field("strategy"))? };
    let change = t.get::<bool>(this, fields.field("setParams"))?.then_some(settings);
    let flush = if t.get(this, fields.field("finish"))? { FINISH } else { flush };
    let progress = deflate(t, handle, input, output, flush, change)?;
    t.set(this, fields.field("setParams"), progress.is_stalled)?;
    fields.advance(t, this, progress)
}
