//! A JNI library for the tests of bundles, which edit its text to get a second version.

static VERSION: [u8; 9] = *b"version=1";

#[unsafe(no_mangle)]
extern "C" fn Java_app_Native_version() -> i32 {
    i32::from(std::hint::black_box(&VERSION)[8] - b'0')
}
