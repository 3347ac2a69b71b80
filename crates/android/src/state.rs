//! What Android's natives keep from one call to the next. Each part of the crate has a field.

use std::rc::Rc;

use clinit_vm::Vm;

use crate::dex_files::Cookies;
use crate::failures::Failures;
use crate::members::Roots;
use crate::start::Run;
use crate::verify::Sides;

#[derive(Default)]
pub(crate) struct State {
    /// `None` while the JDK boots.
    pub run: Option<Rc<Run>>,
    pub cookies: Cookies,
    pub failures: Failures,
    pub roots: Roots,
    pub sides: Sides,
    /// Why an app's code may load no library, if it may not.
    pub native_code_refusal: Option<&'static str>,
}

pub(crate) fn state(vm: &mut Vm) -> &mut State {
    clinit_jdk::extension_state(vm).downcast_mut().expect("the JDK was booted with Android's extension")
}

/// For code that only runs once Android has started.
pub(crate) fn current_run(vm: &mut Vm) -> Rc<Run> {
    state(vm).run.clone().expect("Android has started")
}
