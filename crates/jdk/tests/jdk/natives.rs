//! Holds our tables against the native methods that each JDK declares.

use clinit_container::Jdk;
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
    "java/lang/invoke/MethodHandleNatives.getMembers",
    "jdk/internal/misc/Unsafe.getUncompressedObject",
    "jdk/internal/reflect/ConstantPool.",
    "sun/nio/ch/IOUtil.randomBytes",
    // The JDK is told that there are no continuations, no class-data archive, no foreign linker and no system proxies.
    "java/lang/StackStreamFactory$AbstractStackWalker.setContinuation",
    "java/lang/Thread.setCurrentThread",
    "java/lang/VirtualThread.",
    "jdk/internal/vm/Continuation.",
    "java/lang/invoke/LambdaProxyClassArchive.",
    "jdk/internal/misc/CDS.",
    "jdk/internal/foreign/",
    "jdk/internal/invoke/NativeEntryPoint.",
    "jdk/internal/loader/NativeLibraries.findEntry0",
    "jdk/internal/loader/NativeLibrary.findEntry0",
    "jdk/internal/loader/RawNativeLibraries.",
    "sun/net/spi/DefaultProxySelector.getSystemProxies",
    // For tools that watch a HotSpot process.
    "jdk/internal/perf/Perf.",
    "jdk/internal/vm/ThreadSnapshot.",
    "jdk/internal/vm/VMSupport.",
    // For rare hardware: persistent memory and InfiniBand.
    "jdk/internal/misc/Unsafe.writeback",
    "sun/net/sdp/",
    // The sockets from before JDK 13, which a property can bring back.
    "java/net/AbstractPlain",
    "java/net/Plain",
    "java/net/SocketCleanable.",
];

#[test]
fn every_native_of_java_base_is_bound() {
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

/// None for JDK 8, where nothing sets the core classes apart from the rest.
fn classes_with_natives(jdk: &Jdk) -> Vec<String> {
    let boot = jdk.boot_classes().unwrap();
    let resources = boot.image().into_iter().flat_map(|image| image.resources());
    let classes = resources.filter(|resource| resource.module == "java.base" && resource.extension == "class");
    let classes = classes.map(|class| ClassDef::parse(class.read().unwrap()).unwrap());
    classes.filter(|class| class.methods().any(|it| it.access().is_native())).map(|class| class.name().into()).collect()
}

fn unbound_natives(t: &mut Thread, name: &str) -> Vec<String> {
    let class = t.boot_class(name).unwrap();
    let natives = t.class(class).def().unwrap().methods().filter(|method| method.access().is_native());
    let unbound = natives.filter(|method| t.natives.find(t, MethodId { class, index: method.index() }).is_none());
    let names = unbound.map(|method| format!("{name}.{}{}", method.name(), method.descriptor()));
    names.filter(|name| !LEFT_OUT.iter().any(|start| name.starts_with(start))).collect()
}
