//! The JDK's own reader of `lib/modules`, which serves `jrt:` and the modules' resources.

use clinit_os::{new_direct_buffer, platform_path};
use clinit_vm::{Natives, Obj, Result, Thread};

use crate::state::open_jdk;

pub fn register(natives: &mut Natives) {
    natives.class("jdk/internal/jimage/NativeImageBuffer", |class| {
        class.add("getNativeMap", share_mapping);
    });
}

/// The boot loader's mapping, which lasts as long as the VM. The reader maps any other image itself.
fn share_mapping(t: &mut Thread, path: Obj) -> Result<Option<Obj>> {
    let (path, opened) = (platform_path(t, path)?, open_jdk(t));
    let image = opened.boot_loader.image.as_ref().filter(|_| path == opened.jdk.core_file());
    image.map(|image| new_direct_buffer(t, image.bytes().as_ptr(), image.bytes().len() as i64)).transpose()
}
