//! Living with the limits that `ulimit` sets. HotSpot does both of these things too.

use std::sync::Arc;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use signal_hook::consts::SIGXFSZ;

pub fn prepare_process() {
    // Each large archive stays open while it is in use, and a class path may have thousands. Some systems refuse to
    // go as high as their own hard limit; there the soft one stays.
    let descriptors = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: descriptors.maximum, ..descriptors });

    // With a handler, a write past `ulimit -f` fails as one to a full disk does, instead of killing the process. To
    // ignore the signal would do that too, but the programs that this process starts would inherit it.
    signal_hook::flag::register(SIGXFSZ, Arc::default()).expect("a process may handle SIGXFSZ");
}
