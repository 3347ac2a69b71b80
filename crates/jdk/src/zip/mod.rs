//! `java.util.zip`.
#![allow(unsafe_code)]

mod deflater;
mod inflater;
mod jdk8_file;
mod zlib;

use std::mem::MaybeUninit;

use clinit_os::{Address, Buffer};
use clinit_vm::{ClassNatives, Mutator, Natives, Obj, Thread};
use zlib_rs::adler32::adler32;
use zlib_rs::crc32::crc32;

use crate::intrinsics::part;

/// The window of every stream that Java makes is 32 KB.
const WINDOW_BITS: u8 = 15;

pub fn register(natives: &mut Natives) {
    natives
        .class("java/util/zip/Adler32", |class| checksum(class, adler32))
        .class("java/util/zip/CRC32", |class| checksum(class, crc32))
        .class("java/util/zip/Deflater", deflater::deflater)
        .class("java/util/zip/Inflater", inflater::inflater);
    jdk8_file::register(natives);
}

fn checksum(class: &mut ClassNatives, update: fn(u32, &[u8]) -> u32) {
    let update = move |sum: i32, bytes: &[u8]| update(sum as u32, bytes) as i32;
    let of_buffer = move |sum: i32, buffer: Buffer| {
        let mut room = [MaybeUninit::uninit(); 4096];
        (0..buffer.length()).step_by(room.len()).fold(sum, |sum, start| update(sum, buffer.skip(start).read(&mut room)))
    };
    let of_array = move |t: &mut Thread, sum: i32, array: Obj, offset: i32, length: i32| {
        Buffer::in_array(t, array, offset, length).map(|buffer| of_buffer(sum, buffer))
    };
    class.leaf("update", move |_: &mut Mutator, sum: i32, byte: i32| update(sum, &[byte as u8]));
    for name in ["updateByteBuffer", "updateByteBuffer0"] {
        class.leaf(name, move |_: &mut Mutator, sum: i32, start: Address, offset: i32, length: i32| {
            // SAFETY: the JDK passes a direct buffer's address and a range that it has checked, and keeps the buffer alive.
            of_buffer(sum, unsafe { Buffer::at(start, offset + length) }.skip(offset as usize))
        });
    }
    for name in ["updateBytes", "updateBytes0"] {
        class.add(name, of_array).intrinsic(
            name,
            "(I[BII)I",
            move |t: &mut Mutator, mut sum: i32, array: Obj, offset: i32, length: i32| {
                t.for_each_piece(part(t, array, offset, length)?, |piece| sum = update(sum, piece));
                Some(sum)
            },
        );
    }
}

/// What one call of a compressor or decompressor did.
#[derive(Clone, Copy, Default)]
struct Progress {
    read: usize,
    written: usize,
    is_finished: bool,
    /// An inflater needs a dictionary, or a deflater has yet to take its new level.
    is_stalled: bool,
}

impl Progress {
    /// As the natives give it from JDK 11 on.
    fn packed(self) -> i64 {
        let Progress { read, written, is_finished, is_stalled } = self;
        read as i64 | (written as i64) << 31 | i64::from(is_finished) << 62 | i64::from(is_stalled) << 63
    }
}

/// The fields in which JDK 8's `Inflater` and `Deflater` keep their input.
struct Jdk8Input(&'static str);

impl Jdk8Input {
    fn field<T>(&self, name: &'static str) -> clinit_vm::Field<T> {
        clinit_vm::Field::new(self.0, name)
    }

    fn pending(&self, t: &mut Thread, this: Obj) -> clinit_vm::Result<Buffer> {
        let array = t.get(this, self.field("buf"))?;
        let (offset, length) = (t.get(this, self.field("off"))?, t.get(this, self.field("len"))?);
        Buffer::in_array(t, array, offset, length)
    }

    /// Gives how much was written.
    fn advance(&self, t: &mut Thread, this: Obj, progress: Progress) -> clinit_vm::Result<i32> {
        for (name, change) in [("off", progress.read as i32), ("len", -(progress.read as i32))] {
            let old: i32 = t.get(this, self.field(name))?;
            t.set(this, self.field(name), old + change)?;
        }
        t.set(this, self.field("finished"), progress.is_finished)?;
        Ok(progress.written as i32)
    }
}
