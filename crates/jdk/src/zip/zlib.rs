//! zlib's own compressor. Its faster forks choose other matches, and a program can see the bytes.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr::null_mut;

use clinit_os::Buffer;
use libz_sys::{self as z, z_stream};

use super::{Progress, WINDOW_BITS};

pub const FINISH: i32 = z::Z_FINISH;
const MEMORY_LEVEL: c_int = 8;

#[derive(Clone, Copy)]
pub struct Settings {
    pub level: i32,
    pub strategy: i32,
}

/// An initialised stream. It is boxed because zlib's state points back to it.
pub struct Compressor(Box<z_stream>);

// SAFETY: zlib's state is the stream's own, and is tied to no thread.
unsafe impl Send for Compressor {}

impl Compressor {
    /// `None` if zlib refuses the settings.
    pub fn new(Settings { level, strategy }: Settings, has_header: bool) -> Option<Compressor> {
        let mut stream = Box::new(z_stream {
            next_in: null_mut(),
            avail_in: 0,
            total_in: 0,
            next_out: null_mut(),
            avail_out: 0,
            total_out: 0,
            msg: null_mut(),
            state: null_mut(),
            zalloc: allocate,
            zfree: free,
            opaque: null_mut(),
            data_type: 0,
            adler: 0,
            reserved: 0,
        });
        let (window, size) =
            (c_int::from(WINDOW_BITS) * if has_header { 1 } else { -1 }, size_of::<z_stream>() as c_int);
        // SAFETY: the stream is new, and has its allocator.
        let status = unsafe {
            z::deflateInit2_(&mut *stream, level, z::Z_DEFLATED, window, MEMORY_LEVEL, strategy, z::zlibVersion(), size)
        };
        (status == z::Z_OK).then(|| Compressor(stream))
    }

    pub fn adler(&self) -> u32 {
        self.0.adler as u32
    }

    pub fn reset(&mut self) {
        // SAFETY: the stream is initialised.
        unsafe { z::deflateReset(&mut *self.0) };
    }

    /// Fails once the stream has begun.
    pub fn set_dictionary(&mut self, dictionary: &[u8]) -> bool {
        // SAFETY: zlib copies the bytes.
        unsafe { z::deflateSetDictionary(&mut *self.0, dictionary.as_ptr(), dictionary.len() as c_uint) == z::Z_OK }
    }

    /// With a `change`, it only compresses under the old settings what must come before the new ones.
    pub fn step(&mut self, input: Buffer, output: Buffer, flush: i32, change: Option<Settings>) -> Option<Progress> {
        let stream = &mut *self.0;
        (stream.next_in, stream.avail_in) = (input.as_ptr(), input.length() as c_uint);
        (stream.next_out, stream.avail_out) = (output.as_ptr(), output.length() as c_uint);
        // SAFETY: both buffers outlive the call, and zlib does not write to its input.
        let status = unsafe {
            match change {
                Some(Settings { level, strategy }) => z::deflateParams(stream, level, strategy),
                None => z::deflate(stream, flush),
            }
        };
        matches!(status, z::Z_OK | z::Z_STREAM_END | z::Z_BUF_ERROR).then(|| Progress {
            read: input.length() - stream.avail_in as usize,
            written: output.length() - stream.avail_out as usize,
            is_finished: status == z::Z_STREAM_END,
            is_stalled: change.is_some() && status == z::Z_BUF_ERROR,
        })
    }
}

impl Drop for Compressor {
    fn drop(&mut self) {
        // SAFETY: the stream is initialised, and is not used again.
        unsafe { z::deflateEnd(&mut *self.0) };
    }
}

extern "C" fn allocate(_: *mut c_void, count: c_uint, size: c_uint) -> *mut c_void {
    // SAFETY: any size may be asked for.
    unsafe { libc::calloc(count as usize, size as usize) }
}

unsafe extern "C" fn free(_: *mut c_void, block: *mut c_void) {
    // SAFETY: zlib frees only what `allocate` gave it.
    unsafe { libc::free(block) }
}
