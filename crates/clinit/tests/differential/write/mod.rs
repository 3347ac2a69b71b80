//! Definitions as the bytes of a file. No compiler is involved, since it would refuse or mend what is wrong in them.

mod dex;
mod jar;

use crate::definition::Definition;
use crate::setup::Setup;

pub fn file(definitions: &[Definition], setup: &Setup) -> Vec<u8> {
    if setup.is_jvm() { jar::write(definitions, setup.release()) } else { dex::write(definitions, setup.release()) }
}
