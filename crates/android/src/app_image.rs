//! An app image at run time: loading its classes ahead of the app, and recording those that the next one is to have.

use std::mem;

use clinit_device::{InstalledApp, Profile};
use clinit_jdk::at_halt;
use clinit_vm::Thread;

use crate::state::{Profiling, state};

/// Has the app start with the classes of `image` loaded, and leave a profile when it ends.
pub fn use_app_image(t: &mut Thread, app: &InstalledApp, image: Vec<String>, profile: Profile) {
    let apk = app.apks[0].to_string_lossy().into_owned();
    state(t).profiling = Some(Profiling { apk, image, loaded: Vec::new() });
    at_halt(t, move |t, _| {
        let loaded = state(t).profiling.take().map(|profiling| profiling.loaded).unwrap_or_default();
        // Without a profile, the next image is only smaller.
        let _ = profile.save(&loaded);
    });
}

/// The image's classes, if `location` is in the app's APK and no loader has had them yet.
pub(crate) fn take_image(t: &mut Thread, location: &str) -> Vec<String> {
    profiling_of(t, location).map(|profiling| mem::take(&mut profiling.image)).unwrap_or_default()
}

pub(crate) fn note_loaded(t: &mut Thread, location: &str, class: &str) {
    profiling_of(t, location).into_iter().for_each(|profiling| profiling.loaded.push(class.to_owned()));
}

fn profiling_of<'t>(t: &'t mut Thread, location: &str) -> Option<&'t mut Profiling> {
    state(t).profiling.as_mut().filter(|profiling| location.starts_with(&profiling.apk))
}
