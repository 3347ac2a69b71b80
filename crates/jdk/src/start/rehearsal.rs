//! Running once, to no effect, the JDK code that every program runs, so that forks find it lowered and linked.

use clinit_vm::{Obj, Result, Thread};

use super::initialize_all;
use super::launcher::HELPER;

/// The class file of `class R {}`, less the constructor.
const EMPTY_CLASS: &[u8] = b"\xCA\xFE\xBA\xBE\0\0\0\x34\0\x05\x01\0\x01R\x07\0\x01\x01\0\x10java/lang/Object\x07\0\x03\
                             \0\x20\0\x02\0\x04\0\0\0\0\0\0\0\0";

pub fn rehearse(t: &mut Thread) -> Result<()> {
    initialize_all(t, &[HELPER, "java/lang/Shutdown", "java/lang/Void"])?;
    let system = t.call_static("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;", ())?;
    let loader = t.loader_id(Some(system));
    t.find_class(loader, "clinit/Absent");
    if !t.platform.is_android() {
        define_class(t)?;
    }
    grant_permission(t)?;
    find_method(t)?;
    print_line(t)
}

/// In a loader that the next collection takes.
fn define_class(t: &mut Thread) -> Result<()> {
    let place = t.new_string("file:/")?;
    let place = t.construct("java/net/URL", "(Ljava/lang/String;)V", (place,))?;
    let unsigned = (place, None::<Obj>);
    let source = t.construct("java/security/CodeSource", "(Ljava/net/URL;[Ljava/security/CodeSigner;)V", unsigned)?;
    let loader = t.construct("java/security/SecureClassLoader", "()V", ())?;
    let arguments = (t.new_string("R")?, t.byte_array_from(EMPTY_CLASS)?, 0, EMPTY_CLASS.len() as i32, source);
    let descriptor = "(Ljava/lang/String;[BIILjava/security/CodeSource;)Ljava/lang/Class;";
    t.call_virtual::<Obj>(loader, "defineClass", descriptor, arguments).map(drop)
}

fn grant_permission(t: &mut Thread) -> Result<()> {
    let name = t.new_string("exitVM")?;
    let permission = t.construct("java/lang/RuntimePermission", "(Ljava/lang/String;)V", (name,))?;
    let granted = t.construct("java/security/Permissions", "()V", ())?;
    t.call_virtual(granted, "add", "(Ljava/security/Permission;)V", (permission,))
}

fn find_method(t: &mut Thread) -> Result<()> {
    let (class, name) = (t.boot_class("java/lang/Runnable")?, t.new_string("run")?);
    let descriptor = "(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;";
    t.call_virtual::<Obj>(t.mirror(class), "getMethod", descriptor, (name, None::<Obj>)).map(drop)
}

fn print_line(t: &mut Thread) -> Result<()> {
    let mut stream = t.construct("java/io/ByteArrayOutputStream", "()V", ())?;
    for wrapper in ["java/io/BufferedOutputStream", "java/io/PrintStream"] {
        stream = t.construct(wrapper, "(Ljava/io/OutputStream;)V", (stream,))?;
    }
    let line = t.new_string("line")?;
    t.call_virtual::<()>(stream, "println", "(Ljava/lang/String;)V", (line,))?;
    t.call_virtual(stream, "flush", "()V", ())
}
