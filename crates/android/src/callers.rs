//! Telling Android's code from the JDK's, since a replaced method answers each in its own way.

use clinit_linker::Class;
use clinit_reflect::frames::callers;
use clinit_vm::{ClassId, Field, JavaType, Obj, Result, Thread, Value};

use crate::state::running;

pub const CLASS: &str = "java/lang/Class";
pub const CLASS_LOADER: &str = "java/lang/ClassLoader";
pub const PARENT: Field<Option<Obj>> = Field::new(CLASS_LOADER, "parent");

/// Runs the JDK's own code for the method that the current native replaces.
pub fn original<T: JavaType>(t: &mut Thread, arguments: impl clinit_vm::Arguments) -> Result<T> {
    let result: Value = t.invoke_bytecode(arguments)?;
    T::from_bits(result.bits()).ok_or_else(|| t.null_pointer())
}

/// Whether a class is the app's, or of the framework, rather than the JDK's.
pub fn is_android_code(t: &mut Thread, class: ClassId) -> bool {
    let class = t.class(class).clone();
    // A handle or reflection calls a caller-sensitive method from a hidden class beside the real caller.
    let stands_in =
        class.linked().is_hidden() && t.loader_object(class.loader()).is_some_and(|loader| !is_internal(t, loader));
    stands_in || is_android_class(t, class.linked())
}

/// Whether a class is from a dex, or of the framework.
pub fn is_android_class(t: &mut Thread, class: &Class) -> bool {
    class.is_dex() || running(t).is_some_and(|run| run.provides(class))
}

pub fn is_called_by_android(t: &mut Thread) -> bool {
    let caller = callers(t).nth(1);
    caller.is_some_and(|caller| is_android_code(t, caller))
}

/// Whether the running `loadClass` was called by the JDK's own code for its own needs. If the caller is a native
/// method or an app's code, it is the VM that asks, on the app's behalf.
pub fn is_loading_for_jdk(t: &mut Thread) -> bool {
    let caller = t.frames().find(|frame| t.class(frame.method.class).name() != CLASS_LOADER);
    let Some(class) = caller.filter(|frame| frame.pc.is_some()).map(|frame| frame.method.class) else { return false };
    let loader = t.loader_object(t.class(class).loader());
    loader.is_none_or(|loader| is_internal(t, loader)) && !is_android_code(t, class)
}

/// Whether the JDK made this loader for its own classes. `URLClassLoader` is Android's too, and defines nothing there.
pub fn is_internal(t: &Thread, loader: Obj) -> bool {
    let class = t.class_of(loader);
    !class.linked().is_dex() && ["jdk/", "sun/", "com/sun/"].iter().any(|package| class.name().starts_with(package))
}
