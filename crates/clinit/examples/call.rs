//! Calls one method of a jar, dex or APK, and prints its result.
//!
//! `cargo run --example call -- INPUT METHOD [ARG...]`

use std::error::Error;

#[cfg(target_os = "linux")]
fn main() -> Result<(), Box<dyn Error>> {
    let [input, method, arguments @ ..] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: call INPUT METHOD [ARG...]".into());
    };
    let result = clinit::Call::new([input], method).arguments(arguments).run()?;
    println!("{}", result.unwrap_or_default());
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn main() -> Result<(), Box<dyn Error>> {
    Err("code runs only on Linux".into())
}
