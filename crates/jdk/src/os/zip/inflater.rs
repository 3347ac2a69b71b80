//! `Inflater`.

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use zlib_rs::adler32::adler32;
use zlib_rs::{Inflate, InflateError, InflateFlush, Status};

use super::{Jdk8Input, Progress, WINDOW_BITS};
use crate::os::handles;
use crate::os::memory::{Address, array_range};

const CLASS: &str = "java/util/zip/Inflater";

struct Inflater {
    stream: Inflate,
    has_header: bool,
    /// Of the output so far, or of the dictionary that is needed.
    adler: u32,
}

pub fn inflater(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        .add("init", |t: &mut Thread, is_raw: bool| {
            Ok(handles::insert(
                t,
                Inflater { stream: Inflate::new(!is_raw, WINDOW_BITS), has_header: !is_raw, adler: 1 },
            ))
        })
        .add("end", handles::free::<Inflater>)
        .add("reset", |t: &mut Thread, handle: i64| handles::get(t, handle).map(Inflater::reset))
        .add("getAdler", |t: &mut Thread, handle: i64| Ok(handles::get::<Inflater>(t, handle)?.adler as i32))
        .add("setDictionary", |t: &mut Thread, handle: i64, array: Obj, offset: i32, length: i32| {
            let dictionary = array_range(t, array, offset, length)?;
            set_dictionary(t, handle, dictionary)
        })
        .add("setDictionaryBuffer", |t: &mut Thread, handle: i64, buffer: Address, length: i32| {
            set_dictionary(t, handle, buffer.bytes(length))
        })
        .add("inflateBytesBytes", |t: &mut Thread, this, handle, from, from_at, from_length, to, to_at, to_length| {
            let (input, output) = (array_range(t, from, from_at, from_length)?, array_range(t, to, to_at, to_length)?);
            inflate(t, this, handle, input, output).map(Progress::packed)
        })
        .add(
            "inflateBytesBuffer",
            |t: &mut Thread, this, handle, from, from_at, from_length, to: Address, to_length| {
                let input = array_range(t, from, from_at, from_length)?;
                inflate(t, this, handle, input, to.bytes(to_length)).map(Progress::packed)
            },
        )
        .add("inflateBufferBytes", |t: &mut Thread, this, handle, from: Address, from_length, to, to_at, to_length| {
            let output = array_range(t, to, to_at, to_length)?;
            inflate(t, this, handle, from.bytes(from_length), output).map(Progress::packed)
        })
        .add(
            "inflateBufferBuffer",
            |t: &mut Thread, this, handle, from: Address, from_length, to: Address, to_length| {
                inflate(t, this, handle, from.bytes(from_length), to.bytes(to_length)).map(Progress::packed)
            },
        )
        .add("inflateBytes", inflate_on_jdk8);
}

impl Inflater {
    fn reset(&mut self) {
        self.stream.reset(self.has_header);
        self.adler = 1;
    }

    /// Also gives what is wrong with the input, if anything.
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> (Progress, Option<&'static str>) {
        let before = (self.stream.total_in(), self.stream.total_out());
        let status = self.stream.decompress(input, output, InflateFlush::SyncFlush);
        let (read, written) =
            ((self.stream.total_in() - before.0) as usize, (self.stream.total_out() - before.1) as usize);
        if self.has_header {
            self.adler = adler32(self.adler, &output[..written]);
        }
        let progress = Progress { read, written, is_finished: status == Ok(Status::StreamEnd), is_stalled: false };
        match status {
            Ok(_) => (progress, None),
            Err(InflateError::NeedDict { dict_id }) => {
                self.adler = dict_id;
                (Progress { is_stalled: true, ..progress }, None)
            }
            Err(error) => (progress, Some(self.stream.error_message().unwrap_or(error.as_str()))),
        }
    }
}

fn set_dictionary(t: &mut Thread, handle: i64, dictionary: &[u8]) -> Result<()> {
    let inflater = handles::get::<Inflater>(t, handle)?;
    match inflater.stream.set_dictionary(dictionary) {
        Ok(_) => inflater.adler = 1,
        Err(_) => return Err(t.throw_with("java/lang/IllegalArgumentException", None, None)),
    }
    Ok(())
}

fn inflate(t: &mut Thread, this: Obj, handle: i64, input: &[u8], output: &mut [u8]) -> Result<Progress> {
    const READ: Field<i32> = Field::new(CLASS, "inputConsumed");
    const WRITTEN: Field<i32> = Field::new(CLASS, "outputConsumed");
    let (progress, fault) = handles::get::<Inflater>(t, handle)?.step(input, output);
    let Some(fault) = fault else { return Ok(progress) };
    if t.has_field(READ)? {
        t.set(this, READ, progress.read as i32)?;
        t.set(this, WRITTEN, progress.written as i32)?;
    }
    Err(t.throw("java/util/zip/DataFormatException", fault))
}

fn inflate_on_jdk8(t: &mut Thread, this: Obj, handle: i64, array: Obj, offset: i32, length: i32) -> Result<i32> {
    let fields = Jdk8Input(CLASS);
    let (input, output) = (fields.pending(t, this)?, array_range(t, array, offset, length)?);
    let progress = inflate(t, this, handle, input, output)?;
    t.set(this, fields.field("needDict"), progress.is_stalled)?;
    fields.advance(t, this, progress)
}
