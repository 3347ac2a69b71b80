//! `Deflater`.

use std::rc::Rc;

use clinit_os::{Buffer, Handles};
use clinit_vm::{ClassNatives, Obj, Result, Thread, Thrown};

use super::zlib::{Compressor, FINISH, Settings};
use super::{Jdk8Input, Progress};

/// What zlib allocates for one stream.
const STATE_SIZE: usize = 256 << 10;

type Deflaters = Handles<Compressor>;

pub fn deflater(class: &mut ClassNatives) {
    let all = &Rc::new(Deflaters::default());
    class
        .nothing_to_do("initIDs")
        .add_with("init", all, |all: &Deflaters, t: &mut Thread, level: i32, strategy: i32, is_raw: bool| {
            let compressor = Compressor::new(Settings { level, strategy }, !is_raw).ok_or_else(|| refuse(t))?;
            t.note_outside_memory(STATE_SIZE);
            Ok(all.insert(compressor))
        })
        .add_with("end", all, Deflaters::free)
        .add_with("reset", all, |all: &Deflaters, t: &mut Thread, handle| all.with(t, handle, Compressor::reset))
        .add_with("getAdler", all, |all: &Deflaters, t: &mut Thread, handle| {
            all.with(t, handle, |deflater| deflater.adler() as i32)
        })
        .add_with("setDictionary", all, |all: &Deflaters, t: &mut Thread, handle, array, offset, length| {
            let dictionary = Buffer::in_array(t, array, offset, length)?;
            set_dictionary(all, t, handle, dictionary)
        })
        .add_with("setDictionaryBuffer", all, |all: &Deflaters, t: &mut Thread, handle, address, length| {
            // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
            set_dictionary(all, t, handle, unsafe { Buffer::at(address, length) })
        })
        .add_with(
            "deflateBytesBytes",
            all,
            |all: &Deflaters, t: &mut Thread, _: Obj, handle, from, at, length, to, to_at, room, flush, change| {
                let buffers = (Buffer::in_array(t, from, at, length)?, Buffer::in_array(t, to, to_at, room)?);
                deflate(all, t, handle, buffers, flush, unpack(change)).map(Progress::packed)
            },
        )
        .add_with(
            "deflateBytesBuffer",
            all,
            |all: &Deflaters, t: &mut Thread, _: Obj, handle, from, at, length, to, room, flush, change| {
                // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
                let buffers = (Buffer::in_array(t, from, at, length)?, unsafe { Buffer::at(to, room) });
                deflate(all, t, handle, buffers, flush, unpack(change)).map(Progress::packed)
            },
        )
        .add_with(
            "deflateBufferBytes",
            all,
            |all: &Deflaters, t: &mut Thread, _: Obj, handle, from, length, to, to_at, room, flush, change| {
                // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
                let buffers = (unsafe { Buffer::at(from, length) }, Buffer::in_array(t, to, to_at, room)?);
                deflate(all, t, handle, buffers, flush, unpack(change)).map(Progress::packed)
            },
        )
        .add_with(
            "deflateBufferBuffer",
            all,
            |all: &Deflaters, t: &mut Thread, _: Obj, handle, from, length, to, room, flush, change| {
                // SAFETY: the JDK passes what remains of two direct buffers, which it keeps alive.
                let buffers = unsafe { (Buffer::at(from, length), Buffer::at(to, room)) };
                deflate(all, t, handle, buffers, flush, unpack(change)).map(Progress::packed)
            },
        )
        .add_with("deflateBytes", all, deflate_on_jdk8);
}

/// The lowest bit says whether there are new settings.
fn unpack(change: i32) -> Option<Settings> {
    (change & 1 != 0).then_some(Settings { level: change >> 3, strategy: change >> 1 & 3 })
}

fn refuse(t: &mut Thread) -> Thrown {
    t.throw_with("java/lang/IllegalArgumentException", None, None)
}

fn set_dictionary(all: &Deflaters, t: &mut Thread, handle: i64, dictionary: Buffer) -> Result<()> {
    let dictionary = dictionary.copy_out(t)?;
    let is_accepted = all.with(t, handle, |deflater| deflater.set_dictionary(&dictionary))?;
    if is_accepted { Ok(()) } else { Err(refuse(t)) }
}

fn deflate(
    all: &Deflaters,
    t: &mut Thread,
    handle: i64,
    (input, output): (Buffer, Buffer),
    flush: i32,
    change: Option<Settings>,
) -> Result<Progress> {
    let progress = all.with_unlocked(t, handle, |deflater| deflater.step(input, output, flush, change))?;
    progress.ok_or_else(|| t.throw("java/lang/InternalError", "stream error"))
}

#[expect(clippy::too_many_arguments, reason = "the native's signature")]
fn deflate_on_jdk8(
    all: &Deflaters,
    t: &mut Thread,
    this: Obj,
    handle: i64,
    array: Obj,
    at: i32,
    room: i32,
    flush: i32,
) -> Result<i32> {
    let fields = Jdk8Input("java/util/zip/Deflater");
    let buffers = (fields.pending(t, this)?, Buffer::in_array(t, array, at, room)?);
    let settings =
        Settings { level: t.get(this, fields.field("level"))?, strategy: t.get(this, fields.field("strategy"))? };
    let change = t.get::<bool>(this, fields.field("setParams"))?.then_some(settings);
    let flush = if t.get(this, fields.field("finish"))? { FINISH } else { flush };
    let progress = deflate(all, t, handle, buffers, flush, change)?;
    t.set(this, fields.field("setParams"), progress.is_stalled)?;
    fields.advance(t, this, progress)
}
