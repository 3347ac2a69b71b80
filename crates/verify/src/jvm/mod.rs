//! The class-file verifier (JVMS 4.10). Its checks are not implemented yet.

use std::sync::Arc;

use clinit_linker::{Class, Host, Result};

use crate::Fault;

pub(crate) fn verify<H: Host>(_host: &mut H, _class: &Arc<Class>) -> Result<(), H::Error> {
    Ok(())
}

pub(crate) fn faults<H: Host>(_host: &mut H, _class: &Arc<Class>) -> Vec<Fault<H::Error>> {
    Vec::new()
}
