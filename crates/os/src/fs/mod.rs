//! `sun.nio.fs`, whose natives are thin covers of system calls and throw `UnixException`.

mod attributes;
mod files;
mod mounts;
mod users;
mod watch;

use std::rc::Rc;

use clinit_vm::Natives;

pub use self::users::user_name;

pub fn register(natives: &mut Natives) {
    const UNIX: &str = "sun/nio/fs/UnixNativeDispatcher";
    const LINUX: &str = "sun/nio/fs/LinuxNativeDispatcher";
    // Some natives have moved between the two dispatchers.
    let mount_tables = Rc::default();
    for dispatcher in [UNIX, LINUX] {
        let tables = Rc::clone(&mount_tables);
        natives.class(dispatcher, attributes::extended).class(dispatcher, move |class| mounts::mounts(class, &tables));
    }
    natives
        .class(UNIX, attributes::attributes)
        .class(UNIX, files::files)
        .class(UNIX, files::folders)
        .class(UNIX, users::users)
        .class(LINUX, files::linux)
        .class("sun/nio/fs/LinuxWatchService", watch::watch_service)
        .class("sun/nio/fs/UnixCopyFile", files::copying)
        .class("sun/nio/fs/UnixFileSystem", files::copying)
        .class("sun/nio/fs/GnomeFileTypeDetector", files::type_detectors)
        .class("sun/nio/fs/MagicFileTypeDetector", files::type_detectors);
}
