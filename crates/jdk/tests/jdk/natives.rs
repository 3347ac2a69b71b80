//! Holds our tables against the native methods that each JDK declares.

use clinit_container::{BootClasses, Jdk};
use clinit_jdk::{BootOptions, RunOptions, Setup, boot, on_vm_stack};
use clinit_linker::Platform;
use clinit_model::ClassDef;
use clinit_vm::{MethodId, Thread};

/// The starts of `CLASS.METHOD` for the natives that are left out.
const LEFT_OUT: &[&str] = &[
    // Signature polymorphic, and so linked at each call.
    "java/lang/invoke/MethodHandle.",
    "java/lang/invoke/VarHandle.",
    // Nothing in the JDK calls these.
    "java/lang/invoke/MethodHandleNatives.copyOutBootstrapArguments",
    "jdk/internal/misc/Unsafe.getUncompressedObject",
    "java/lang/ClassLoader$NativeLibrary.find",
    "sun/misc/NativeSignalHandler.",
    "sun/nio/ch/IOUtil.randomBytes",
    "sun/nio/fs/UnixNativeDispatcher.fclose",
    "sun/nio/fs/UnixNativeDispatcher.fopen0",
    "sun/nio/fs/UnixNativeDispatcher.fpathconf",
    "sun/nio/fs/UnixNativeDispatcher.pathconf0",
    // The JDK asks first, and is told that these are not supported.
    "com/sun/management/internal/DiagnosticCommandImpl.",
    "com/sun/management/internal/Flag.",
    "sun/instrument/InstrumentationImpl.setNativeMethodPrefixes",
    "sun/management/DiagnosticCommandImpl.",
    "sun/management/Flag.",
    "sun/management/MemoryPoolImpl.set",
    "sun/management/ThreadImpl.resetContentionTimes0",
    "sun/management/ThreadImpl.setThreadContention",
    "sun/misc/URLClassPath.",
    "sun/net/ExtendedOptionsImpl.",
    "sun/nio/fs/GnomeFileTypeDetector.",
    "sun/nio/fs/MagicFileTypeDetector.",
    // The JDK is told that there are no continuations, no class-data archive, no stubs for foreign calls and no system proxies.
    "java/lang/StackStreamFactory$AbstractStackWalker.setContinuation",
    "java/lang/Thread.setCurrentThread",
    "java/lang/VirtualThread.",
    "jdk/internal/vm/Continuation.",
    "java/lang/invoke/LambdaProxyClassArchive.",
    "jdk/internal/misc/CDS.",
    "jdk/internal/foreign/",
    "jdk/internal/invoke/NativeEntryPoint.",
    "jdk/internal/loader/NativeLibraries.findEntry0",
    "sun/net/spi/DefaultProxySelector.getSystemProx",
    // In the JDK's own libraries, which need only JNI.
    "com/sun/imageio/",
    "com/sun/java/swing/",
    "com/sun/java/util/jar/pack/",
    "com/sun/media/",
    "com/sun/security/auth/",
    "java/awt/",
    "sun/awt/",
    "sun/font/",
    "sun/java2d/",
    "sun/print/",
    "sun/security/jgss/",
    "sun/security/krb5/",
    "sun/security/smartcardio/",
    // For tools that watch a HotSpot process.
    "com/sun/demo/jvmti/",
    "com/sun/management/internal/HotSpotDiagnostic.",
    "jdk/internal/agent/",
    "jdk/internal/perf/Perf.",
    "jdk/internal/vm/ThreadSnapshot.",
    "jdk/internal/vm/VMSupport.",
    "jdk/jfr/",
    "sun/management/FileSystemImpl.",
    "sun/management/HotSpotDiagnostic.",
    "sun/management/HotspotThread.",
    "sun/management/VMManagementImpl.get",
    "sun/misc/MessageUtils.",
    "sun/misc/Perf.",
    "sun/misc/VMSupport.",
    "sun/tracing/dtrace/",
    // For persistent memory, InfiniBand and SCTP.
    "jdk/internal/misc/Unsafe.writeback",
    "sun/net/sdp/",
    "sun/nio/ch/sctp/",
    // The sockets from before JDK 13, which a property can bring back.
    "java/net/AbstractPlain",
    "java/net/Plain",
];

#[test]
fn every_native_of_the_boot_loader_is_bound() {
    let mut unbound = Vec::new();
    for known in clinit_testkit::jdks() {
        let jdk = Jdk::open(&known.home).unwrap();
        let classes = classes_with_natives(&jdk);
        let found = on_vm_stack(|| {
            let (platform, options) =
                (Platform::Jvm { release: known.release }, BootOptions::for_run(&RunOptions::default()));
            let mut t = boot(Setup { jdk, platform, options, extension: None, use_snapshot: false }).unwrap();
            classes.iter().flat_map(|class| unbound_natives(&mut t, class)).collect::<Vec<_>>()
        });
        unbound.extend(found.unwrap().into_iter().map(|native| format!("JDK {}: {native}", known.release)));
    }
    assert!(unbound.is_empty(), "{unbound:#?}");
}

fn classes_with_natives(jdk: &Jdk) -> Vec<String> {
    let files: Vec<_> = match jdk.boot_classes().unwrap() {
        BootClasses::Image(image) => {
            let classes = image.resources().filter(|resource| resource.extension == "class");
            classes.map(|class| class.read().unwrap()).collect()
        }
        BootClasses::Jars(jars) => {
            let classes = jars.iter().flat_map(|jar| jar.entries()).filter(|entry| entry.name().ends_with(".class"));
            classes.map(|class| class.read().unwrap()).collect()
        }
    };
    let classes = files.into_iter().map(|bytes| ClassDef::parse(bytes).unwrap());
    classes
        .filter(|class| class.methods().any(|method| method.access().is_native()))
        .map(|class| class.name().into())
        .collect()
}

/// None for a class of another loader, whose natives are in libraries.
fn unbound_natives(t: &mut Thread, name: &str) -> Vec<String> {
    let Ok(class) = t.boot_class(name) else { return Vec::new() };
    let natives = t.class(class).def().unwrap().methods().filter(|method| method.access().is_native());
    let unbound = natives.filter(|method| t.natives.find(t, MethodId { class, index: method.index() }).is_none());
    let names = unbound.map(|method| format!("{name}.{}{}", method.name(), method.descriptor()));
    names.filter(|name| !LEFT_OUT.iter().any(|start| name.starts_with(start))).collect()
}
