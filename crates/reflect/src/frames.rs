//! Which frames count as callers, and which a stack trace shows. The JDK marks the exceptions with annotations.

use clinit_model::{Annotated, AnnotationConstant, AnnotationTable};
use clinit_vm::{ClassId, LoaderId, MethodId, Obj, Result, Thread, Vm};

fn is_privileged(vm: &Vm, loader: LoaderId) -> bool {
    const PLATFORM: [&str; 2] =
        ["jdk/internal/loader/ClassLoaders$PlatformClassLoader", "sun/misc/Launcher$ExtClassLoader"];
    vm.loader_object(loader).is_none_or(|loader| PLATFORM.contains(&vm.class_of(loader).name()))
}

/// Whether a method of the JDK has one of these marker annotations, which HotSpot honours only there.
fn is_marked(vm: &Vm, method: MethodId, markers: &[&str]) -> bool {
    let class = vm.class(method.class);
    let Some(def) = class.def().filter(|_| is_privileged(vm, class.loader())) else { return false };
    let table = def.annotations(Annotated::Method(method.index), AnnotationTable::Declaration).unwrap_or_default();
    // A marker is the index of its name and then a count of zero elements. No element's value names a marker's type.
    let indices = table
        .windows(4)
        .skip(2)
        .filter(|bytes| bytes[2..] == [0, 0])
        .map(|bytes| u16::from_be_bytes([bytes[0], bytes[1]]));
    let is_marker = |name: &[u8]| markers.iter().any(|marker| marker.as_bytes() == name);
    let mut names = indices.filter_map(|index| def.annotation_constant(index));
    names.any(|name| matches!(name, AnnotationConstant::Utf8(name) if is_marker(name)))
}

pub fn is_caller_sensitive(vm: &Vm, method: MethodId) -> bool {
    is_marked(vm, method, &["Ljdk/internal/reflect/CallerSensitive;", "Lsun/reflect/CallerSensitive;"])
}

/// Whether stack traces leave the method out.
pub fn is_hidden(vm: &Vm, method: MethodId) -> bool {
    let class = vm.class(method.class);
    let may_be_marked =
        || ["java/lang/", "java/security/", "jdk/internal/"].iter().any(|package| class.name().starts_with(package));
    let markers = ["Ljdk/internal/vm/annotation/Hidden;", "Ljava/lang/invoke/LambdaForm$Hidden;"];
    class.linked().is_hidden() || may_be_marked() && is_marked(vm, method, &markers)
}

/// Whether the method only carries a reflective or method-handle call, and so is nobody's caller.
pub fn is_plumbing(vm: &Vm, method: MethodId) -> bool {
    let is_accessor = |name: &str| name.ends_with("/reflect/MethodAccessorImpl");
    let class = vm.class(method.class);
    let name = class.name();
    vm.superclasses(method.class).any(|class| class.loader() == LoaderId::BOOT && is_accessor(class.name()))
        || name == "java/lang/reflect/Method" && vm.method(method).name() == "invoke"
        || name.starts_with("java/lang/invoke/") && is_marked(vm, method, &["Ljava/lang/invoke/LambdaForm$Compiled;"])
}

/// The classes of the frames that count as callers, from that of the running native outwards.
pub fn callers(t: &Thread) -> impl Iterator<Item = ClassId> {
    t.frames().filter(|frame| !is_plumbing(t, frame.method)).map(|frame| frame.method.class)
}

/// `Reflection.getCallerClass`: the caller of the method that asks.
pub fn caller_class(t: &mut Thread) -> Result<Option<Obj>> {
    let mut methods = t.frames().skip(1).map(|frame| frame.method);
    let may_ask = methods.next().is_none_or(|asker| t.platform.is_android() || is_caller_sensitive(t, asker));
    let caller = methods.find(|&method| !is_plumbing(t, method)).map(|method| t.mirror(method.class));
    drop(methods);
    if may_ask {
        Ok(caller)
    } else {
        Err(t.throw("java/lang/InternalError", "CallerSensitive annotation expected at frame 1"))
    }
}

/// The loader of the innermost caller that is not the JDK's, in which `ObjectInputStream` looks for classes.
pub fn latest_user_defined_loader(t: &mut Thread) -> Result<Option<Obj>> {
    let loaders = callers(t).map(|class| t.class(class).loader()).filter(|&loader| !is_privileged(t, loader));
    let is_for_accessors = |loader: Obj| t.class_of(loader).name().ends_with("reflect/DelegatingClassLoader");
    Ok(loaders.filter_map(|loader| t.loader_object(loader)).find(|&loader| !is_for_accessors(loader)))
}
