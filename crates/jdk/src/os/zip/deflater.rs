//! `Deflater`. Its output is valid, but not always the same bytes as zlib's.

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use zlib_rs::adler32::adler32;
use zlib_rs::{Deflate, DeflateConfig, DeflateError, DeflateFlush, Status, Strategy};

use super::{Jdk8Input, Progress, WINDOW_BITS};
use crate::os::handles;
use crate::os::memory::{Address, array_range};

struct Deflater {
    stream: Deflate,
    has_header: bool,
    /// Whether the stream has been given nothing since it was made or reset.
    is_fresh: bool,
    /// Of the input so far, or at first of the dictionary.
    adler: u32,
}

#[derive(Clone, Copy)]
struct Settings {
    level: i32,
    strategy: i32,
}

pub fn deflater(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        .add("init", |t: &mut Thread, level: i32, strategy: i32, is_raw: bool| {
            if !(-1..=9).contains(&level) {
                return Err(t.throw_with("java/lang/IllegalArgumentException", None, None));
            }
            Ok(handles::insert(t, Deflater::new(Settings { level, strategy }, !is_raw)))
        })
        .add("end", handles::free::<Deflater>)
        .add("reset", |t: &mut Thread, handle: i64| handles::get(t, handle).map(Deflater::reset))
        .add("getAdler", |t: &mut Thread, handle: i64| Ok(handles::get::<Deflater>(t, handle)?.adler as i32))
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

impl Deflater {
    fn new(Settings { level, strategy }: Settings, has_header: bool) -> Deflater {
        let window_bits = i32::from(WINDOW_BITS) * if has_header { 1 } else { -1 };
        let strategy = Strategy::try_from(strategy).unwrap_or_default();
        let stream = Deflate::new_with_config(DeflateConfig { level, window_bits, strategy, ..Default::default() });
        Deflater { stream, has_header, is_fresh: true, adler: 1 }
    }

    fn reset(&mut self) {
        self.stream.reset();
        (self.is_fresh, self.adler) = (true, 1);
    }

    fn step(&mut self, input: &[u8], output: &mut [u8], flush: DeflateFlush) -> Result<Progress, DeflateError> {
        let before = (self.stream.total_in(), self.stream.total_out());
        let is_finished = self.stream.compress(input, output, flush)? == Status::StreamEnd;
        let (read, written) =
            ((self.stream.total_in() - before.0) as usize, (self.stream.total_out() - before.1) as usize);
        if self.has_header {
            self.adler = adler32(if before.0 == 0 { 1 } else { self.adler }, &input[..read]);
        }
        self.is_fresh = false;
        Ok(Progress { read, written, is_finished, is_stalled: false })
    }

    /// A strategy can be chosen only for a fresh stream. Any other first ends its block under the old level.
    fn change(&mut self, settings: Settings, output: &mut [u8]) -> Result<Progress, DeflateError> {
        if self.is_fresh {
            *self = Deflater::new(settings, self.has_header);
            return Ok(Progress::default());
        }
        let progress = self.step(&[], output, DeflateFlush::Block)?;
        let is_stalled = progress.written == output.len() || self.stream.set_level(settings.level)? != Status::Ok;
        Ok(Progress { is_stalled, ..progress })
    }
}

fn set_dictionary(t: &mut Thread, handle: i64, dictionary: &[u8]) -> Result<()> {
    let deflater = handles::get::<Deflater>(t, handle)?;
    match deflater.stream.set_dictionary(dictionary) {
        Ok(adler) => (deflater.is_fresh, deflater.adler) = (false, adler),
        Err(_) => return Err(t.throw_with("java/lang/IllegalArgumentException", None, None)),
    }
    Ok(())
}

fn deflate(
    t: &mut Thread,
    handle: i64,
    input: &[u8],
    output: &mut [u8],
    flush: i32,
    change: Option<Settings>,
) -> Result<Progress> {
    let deflater = handles::get::<Deflater>(t, handle)?;
    let progress = match change {
        Some(settings) => deflater.change(settings, output),
        None => deflater.step(input, output, DeflateFlush::try_from(flush).unwrap_or_default()),
    };
    progress.map_err(|error| t.throw("java/lang/InternalError", error.as_str()))
}

fn deflate_on_jdk8(t: &mut Thread, this: Obj, handle: i64, array: Obj, at: i32, room: i32, flush: i32) -> Result<i32> {
    let fields = Jdk8Input("java/util/zip/Deflater");
    let (input, output) = (fields.pending(t, this)?, array_range(t, array, at, room)?);
    let settings =
        Settings { level: t.get(this, fields.field("level"))?, strategy: t.get(this, fields.field("strategy"))? };
    let change = t.get::<bool>(this, fields.field("setParams"))?.then_some(settings);
    let flush = if t.get(this, fields.field("finish"))? { DeflateFlush::Finish as i32 } else { flush };
    let progress = deflate(t, handle, input, output, flush, change)?;
    t.set(this, fields.field("setParams"), progress.is_stalled)?;
    fields.advance(t, this, progress)
}
