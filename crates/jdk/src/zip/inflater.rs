//! `Inflater`.

use std::mem::MaybeUninit;
use std::rc::Rc;

use clinit_os::{Buffer, Handles};
use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use zlib_rs::adler32::adler32;
use zlib_rs::{Inflate, InflateError, InflateFlush, Status};

use super::{Jdk8Input, Progress, WINDOW_BITS};

const CLASS: &str = "java/util/zip/Inflater";
/// A stream's window and tables.
const STATE_SIZE: usize = 48 << 10;
/// The most that is copied from the input, and to the output, at a time.
const PIECE: usize = 32 << 10;
const LOOKAHEAD: usize = 512;

struct Inflater {
    stream: Inflate,
    has_header: bool,
    /// Of the output so far, or of the dictionary that is needed.
    adler: u32,
}

type Inflaters = Handles<Inflater>;

pub fn inflater(class: &mut ClassNatives) {
    let all = &Rc::new(Inflaters::default());
    class
        .nothing_to_do("initIDs")
        .add_with("init", all, |all: &Inflaters, t: &mut Thread, is_raw: bool| {
            t.note_outside_memory(STATE_SIZE);
            Ok(all.insert(Inflater::new(!is_raw)))
        })
        .add_with("end", all, Inflaters::free)
        .add_with("reset", all, |all: &Inflaters, t: &mut Thread, handle| all.with(t, handle, Inflater::reset))
        .add_with("getAdler", all, |all: &Inflaters, t: &mut Thread, handle| {
            all.with(t, handle, |inflater| inflater.adler as i32)
        })
        .add_with("setDictionary", all, |all: &Inflaters, t: &mut Thread, handle, array, offset, length| {
            let dictionary = Buffer::in_array(t, array, offset, length)?;
            set_dictionary(all, t, handle, dictionary)
        })
        .add_with("setDictionaryBuffer", all, |all: &Inflaters, t: &mut Thread, handle, address, length| {
            // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
            set_dictionary(all, t, handle, unsafe { Buffer::at(address, length) })
        })
        .add_with(
            "inflateBytesBytes",
            all,
            |all: &Inflaters, t: &mut Thread, this, handle, from, at, length, to, to_at, room| {
                let buffers = (Buffer::in_array(t, from, at, length)?, Buffer::in_array(t, to, to_at, room)?);
                inflate(all, t, this, handle, buffers).map(Progress::packed)
            },
        )
        .add_with(
            "inflateBytesBuffer",
            all,
            |all: &Inflaters, t: &mut Thread, this, handle, from, at, length, to, room| {
                // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
                let buffers = (Buffer::in_array(t, from, at, length)?, unsafe { Buffer::at(to, room) });
                inflate(all, t, this, handle, buffers).map(Progress::packed)
            },
        )
        .add_with(
            "inflateBufferBytes",
            all,
            |all: &Inflaters, t: &mut Thread, this, handle, from, length, to, to_at, room| {
                // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
                let buffers = (unsafe { Buffer::at(from, length) }, Buffer::in_array(t, to, to_at, room)?);
                inflate(all, t, this, handle, buffers).map(Progress::packed)
            },
        )
        .add_with(
            "inflateBufferBuffer",
            all,
            |all: &Inflaters, t: &mut Thread, this, handle, from, length, to, room| {
                // SAFETY: the JDK passes what remains of two direct buffers, which it keeps alive.
                let buffers = unsafe { (Buffer::at(from, length), Buffer::at(to, room)) };
                inflate(all, t, this, handle, buffers).map(Progress::packed)
            },
        )
        .add_with("inflateBytes", all, inflate_on_jdk8);
}

impl Inflater {
    fn new(has_header: bool) -> Inflater {
        Inflater { stream: Inflate::new(has_header, WINDOW_BITS), has_header, adler: 1 }
    }

    /// Gives whether it is the dictionary that the stream needs.
    fn set_dictionary(&mut self, dictionary: &[u8]) -> bool {
        let is_accepted = self.stream.set_dictionary(dictionary).is_ok();
        if is_accepted {
            self.adler = 1;
        }
        is_accepted
    }

    fn reset(&mut self) {
        self.stream.reset(self.has_header);
        self.adler = 1;
    }

    /// Goes on until the input is used up or the output is full. Also gives what is wrong with the input, if anything.
    fn run(&mut self, input: Buffer, output: Buffer) -> (Progress, Option<&'static str>) {
        let (mut read_room, mut written_room) = ([MaybeUninit::uninit(); PIECE], vec![0; output.length().min(PIECE)]);
        let mut total = Progress::default();
        loop {
            let (input, output) = (input.skip(total.read), output.skip(total.written));
            let written_room = &mut written_room[..output.length().min(PIECE)];
            // To copy much more input than the output is likely to need would make small reads slow.
            let piece = input.read(&mut read_room[..(written_room.len() + LOOKAHEAD).min(PIECE)]);
            let (step, fault) = self.step(piece, written_room);
            output.write(&written_room[..step.written]);
            total = Progress { read: total.read + step.read, written: total.written + step.written, ..step };
            let has_more_input = step.read == piece.len() && piece.len() < input.length();
            let has_more_room = step.written == written_room.len() && written_room.len() < output.length();
            if fault.is_some() || step.is_finished || step.is_stalled || !has_more_input && !has_more_room {
                return (total, fault);
            }
        }
    }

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

fn set_dictionary(all: &Inflaters, t: &mut Thread, handle: i64, dictionary: Buffer) -> Result<()> {
    let dictionary = dictionary.copy_out(t)?;
    let is_accepted = all.with(t, handle, |inflater| inflater.set_dictionary(&dictionary))?;
    if is_accepted { Ok(()) } else { Err(t.throw_with("java/lang/IllegalArgumentException", None, None)) }
}

fn inflate(
    all: &Inflaters,
    t: &mut Thread,
    this: Obj,
    handle: i64,
    (input, output): (Buffer, Buffer),
) -> Result<Progress> {
    const READ: Field<i32> = Field::new(CLASS, "inputConsumed");
    const WRITTEN: Field<i32> = Field::new(CLASS, "outputConsumed");
    let (progress, fault) = all.with_unlocked(t, handle, |inflater| inflater.run(input, output))?;
    let Some(fault) = fault else { return Ok(progress) };
    if t.has_field(READ)? {
        t.set(this, READ, progress.read as i32)?;
        t.set(this, WRITTEN, progress.written as i32)?;
    }
    Err(t.throw("java/util/zip/DataFormatException", fault))
}

fn inflate_on_jdk8(
    all: &Inflaters,
    t: &mut Thread,
    this: Obj,
    handle: i64,
    array: Obj,
    offset: i32,
    length: i32,
) -> Result<i32> {
    let fields = Jdk8Input(CLASS);
    let buffers = (fields.pending(t, this)?, Buffer::in_array(t, array, offset, length)?);
    let progress = inflate(all, t, this, handle, buffers)?;
    t.set(this, fields.field("needDict"), progress.is_stalled)?;
    fields.advance(t, this, progress)
}
