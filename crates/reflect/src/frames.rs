//! Which frames count as callers, and which a stack trace shows. The JDK marks the exceptions with annotations.

use clinit_model::{Annotated, AnnotationConstant, AnnotationTable};
use clinit_vm::{ClassId, LoaderId, MethodId, Mutator, Obj, Result, StackFrame, Thread};

/// Whether the class is the boot loader's or the platform loader's.
fn is_privileged(t: &Mutator, class: ClassId) -> bool {
    const PLATFORM: [&str; 2] =
        ["jdk/internal/loader/ClassLoaders$PlatformClassLoader", "sun/misc/Launcher$ExtClassLoader"];
    let is_platform = |loader| PLATFORM.contains(&t.linked(t.class_of(loader)).name());
    t.linked(class).loader == LoaderId::BOOT || t.loader_of(class).is_some_and(is_platform)
}

pub fn name_of(t: &Mutator, method: MethodId) -> &str {
    t.linked(method.class).def().expect("only a defined class has methods").method(method.index).name()
}

/// Whether a method of the JDK has one of these marker annotations, which HotSpot honours only there.
fn is_marked(t: &Mutator, method: MethodId, markers: &[&str]) -> bool {
    let Some(def) = t.linked(method.class).def().filter(|_| is_privileged(t, method.class)) else { return false };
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

pub fn is_caller_sensitive(t: &impl AsRef<Mutator>, method: MethodId) -> bool {
    is_marked(t.as_ref(), method, &["Ljdk/internal/reflect/CallerSensitive;", "Lsun/reflect/CallerSensitive;"])
}

/// Whether stack traces leave the method out.
pub fn is_hidden(t: &impl AsRef<Mutator>, method: MethodId) -> bool {
    let class = t.as_ref().linked(method.class);
    let may_be_marked =
        || ["java/lang/", "java/security/", "jdk/internal/"].iter().any(|package| class.name().starts_with(package));
    let markers = ["Ljdk/internal/vm/annotation/Hidden;", "Ljava/lang/invoke/LambdaForm$Hidden;"];
    class.is_hidden() || may_be_marked() && is_marked(t.as_ref(), method, &markers)
}

/// Whether the method only carries a reflective or method-handle call, and so is nobody's caller.
pub fn is_plumbing(t: &impl AsRef<Mutator>, method: MethodId) -> bool {
    let (t, is_accessor) = (t.as_ref(), |name: &str| name.ends_with("/reflect/MethodAccessorImpl"));
    let class = t.linked(method.class);
    let mut lineage = std::iter::successors(Some(class), |class| class.superclass().map(|superclass| &**superclass));
    let name = class.name();
    lineage.any(|class| class.loader == LoaderId::BOOT && is_accessor(class.name()))
        || name == "java/lang/reflect/Method" && name_of(t, method) == "invoke"
        || name.starts_with("java/lang/invoke/") && is_marked(t, method, &["Ljava/lang/invoke/LambdaForm$Compiled;"])
}

/// The classes of the frames that count as callers, from that of the running native outwards.
pub fn callers(t: &Thread) -> impl Iterator<Item = ClassId> {
    t.frames().filter(|frame| !is_plumbing(t, frame.method)).map(|frame| frame.method.class)
}

/// `Reflection.getCallerClass`: the caller of the method that asks.
pub fn caller_class(t: &mut Thread) -> Result<Option<Obj>> {
    let caller = caller_among(t.as_ref(), t.frames(), t.platform.is_android());
    caller.ok_or_else(|| t.throw("java/lang/InternalError", "CallerSensitive annotation expected at frame 1"))
}

/// `None` if the method that asks is not marked as one that may. On Android any may.
pub(crate) fn caller_among(
    t: &Mutator,
    frames: impl Iterator<Item = StackFrame>,
    is_android: bool,
) -> Option<Option<Obj>> {
    let mut methods = frames.skip(1).map(|frame| frame.method);
    let may_ask = methods.next().is_none_or(|asker| is_android || is_caller_sensitive(t, asker));
    may_ask.then(|| methods.find(|&method| !is_plumbing(t, method)).map(|method| t.mirror(method.class)))
}

/// The loader of the innermost caller that is not the JDK's, in which `ObjectInputStream` looks for classes.
pub fn latest_user_defined_loader(t: &mut Thread) -> Result<Option<Obj>> {
    let loaders = callers(t).filter(|&class| !is_privileged(t.as_ref(), class)).map(|class| t.class(class).loader());
    let is_for_accessors = |loader: Obj| t.class_of(loader).name().ends_with("reflect/DelegatingClassLoader");
    Ok(loaders.filter_map(|loader| t.loader_object(loader)).find(|&loader| !is_for_accessors(loader)))
}
