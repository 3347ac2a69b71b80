//! What the VM asks of the platform above it.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use clinit_linker::{self as linker, LoaderDescription, Lookup};
use clinit_model::{CallSiteIndex, ClassDef, DynamicIndex, MethodHandleIndex, MethodRef};

use super::{Mutator, Native, Thread, UntypedIntrinsic};
use crate::{ChosenBy, ClassId, InjectedField, LoaderId, MethodId, Obj, Result, Thrown, Value};

/// Chooses a method for one call, given the call's argument registers.
pub type Dispatcher = dyn Fn(&mut Thread, &[u32]) -> Result<MethodId>;

/// How a call chooses its method each time.
pub struct Computed {
    pub choose: Box<Dispatcher>,
    /// The same for the common cases, which need no VM lock.
    pub choose_quickly: Box<QuickDispatcher>,
    /// The argument that decides. Where that is a constant, compiled code makes the choice once.
    pub chosen_by: ChosenBy,
}

type QuickDispatcher = dyn Fn(&Mutator, &[u32]) -> Option<MethodId> + Sync;

/// A call site's own native. It has no frame, and its result fits in one register.
pub struct SiteNative {
    pub run: Native,
    /// The same as an intrinsic, for the common cases.
    pub run_quickly: Box<UntypedIntrinsic>,
    /// For the compiler, if the site only makes an object.
    pub made: Option<Made>,
}

#[derive(Clone, Copy)]
pub enum Made {
    Always(Obj),
    /// A new instance of an initialised class, whose fields are the arguments.
    Instance(ClassId),
}

/// What a dynamic call site or a signature-polymorphic call is linked to. No frame stands between it and its caller.
#[derive(Clone)]
pub enum CallTarget {
    /// A static method, given the call's arguments and then the appendix, if any. Its class is initialised first.
    Method { method: MethodId, appendix: Option<Obj> },
    /// A method that is chosen at every call and given as many of the arguments as it takes: `invokeBasic`, `linkTo*`.
    Computed(Rc<Computed>),
    /// A native, given the call's arguments. `keep` is an object that it needs alive.
    Native { native: Rc<SiteNative>, keep: Option<Obj> },
}

/// A platform's class library, as far as the VM depends on it.
///
/// The VM keeps alive, for as long as the class `from` lives, every object and method that it is given for that class.
pub trait Runtime {
    /// A chance to halt the VM, when it would throw an `OutOfMemoryError`.
    fn before_out_of_memory(&self, _t: &mut Thread, _message: &str) -> Option<Thrown> {
        None
    }

    /// Whether `Reflection.getCallerClass` in `asker` gives the class of `caller`, when that has called it.
    fn takes_for_caller(&self, _t: &Thread, _asker: MethodId, _caller: MethodId) -> bool {
        false
    }

    /// The release of the JDK that the class library is from.
    fn jdk_release(&self) -> u16;

    /// What the runtime's natives keep from one call to the next. It roots no object, and is no part of a snapshot.
    fn new_state(&self) -> Box<dyn Any>;

    /// A class of the boot loader, and its location. Runs no Java code but to make an exception.
    fn find_boot_class(&self, t: &mut Thread, name: &str) -> Result<Option<(ClassDef, Arc<str>)>>;

    /// Asks a loader for a class that it is not yet known to give. The VM checks the answer's name and records it,
    /// but takes no lock.
    fn load_class(&self, t: &mut Thread, loader: Obj, name: &str) -> Lookup<Thrown>;

    /// Runs once a class has its mirror, before anything can use it: the place to set the mirror's module and to log.
    /// Arrays and primitives come here too.
    fn class_created(&self, t: &mut Thread, class: ClassId) -> Result<()>;

    /// The linking step that verifies a class. Supertypes have been through it.
    fn verify(&self, t: &mut Thread, class: ClassId) -> Result<()> {
        if t.class(class).loader() == LoaderId::BOOT { Ok(()) } else { t.verify(class) }
    }

    /// Whether Dalvik's dexopt marked `class` as pre-verified.
    fn is_preverified(&self, _t: &mut Thread, _class: &Arc<linker::Class>) -> bool {
        false
    }

    /// Whether the platform keeps from dex code a member that `searched` has from the JDK.
    fn hides_member(&self, _t: &Thread, _searched: &Arc<linker::Class>, _name: &str, _descriptor: &str) -> bool {
        false
    }

    /// What to add to the message of an error that the real platform would not throw.
    fn explain_gap(&self, _t: &mut Thread, _error: &linker::LinkError) -> Option<String> {
        None
    }

    fn describe_loader(&self, t: &mut Thread, loader: LoaderId) -> LoaderDescription;

    /// The fields to add to a boot class. `java/lang/Thread` must end up with `boolean interrupted`.
    fn injected_fields(&self, class: &str) -> &'static [InjectedField];

    /// What runs in place of a method that the tables lack, whether it is native or has bytecode.
    fn replacement(&self, _t: &mut Thread, _method: MethodId) -> Result<Option<Native>> {
        Ok(None)
    }

    /// A method that the class library lacks, and that the platform adds for the code of the class `from`. The runtime
    /// keeps the native alive.
    fn added_method(&self, _t: &mut Thread, _from: ClassId, _call: MethodRef, _is_static: bool) -> Option<Native> {
        None
    }

    /// Binds a native method that the tables lack, as through JNI, or throws `UnsatisfiedLinkError`.
    fn bind_native(&self, t: &mut Thread, method: MethodId) -> Result<Native>;

    /// Links an `invokedynamic` instruction at `pc` of `caller`. The VM remembers the outcome, good or bad.
    fn link_call_site(&self, t: &mut Thread, caller: MethodId, pc: u32, site: CallSiteIndex) -> Result<CallTarget>;

    /// Links a call, with `descriptor` at the site, to a signature-polymorphic method.
    fn link_polymorphic(&self, t: &mut Thread, from: ClassId, method: MethodId, descriptor: &str)
    -> Result<CallTarget>;

    fn method_type(&self, t: &mut Thread, from: ClassId, descriptor: &str) -> Result<Obj>;

    fn method_handle(&self, t: &mut Thread, from: ClassId, index: MethodHandleIndex) -> Result<Obj>;

    /// The value of a dynamic constant, unboxed if its type is primitive.
    fn dynamic_constant(&self, t: &mut Thread, from: ClassId, index: DynamicIndex) -> Result<Value>;

    /// The whole life of a started thread, on that thread: `run`, the uncaught handler, `exit`, waking its joiners.
    fn run_thread(&self, t: &mut Thread, thread: Obj);

    /// The current thread starts or stops waiting to enter a monitor. Must not run Java code or allocate.
    fn set_blocked(&self, t: &mut Thread, blocked: bool);

    /// The message for a `NullPointerException` that the top frame's instruction is about to throw.
    fn null_dereference_message(&self, _t: &mut Thread) -> Option<String> {
        None
    }

    /// A class's initialiser has thrown `exception`, and the platform's later errors will not have that as their cause.
    fn initializer_failed(&self, _t: &mut Thread, _class: ClassId, _exception: Obj) {}

    /// A class is about to be unloaded, and its id to be used again. Must not run Java code or allocate.
    fn class_unloading(&self, _t: &mut Thread, _class: ClassId) {}

    /// A loader was collected. Must not run Java code or allocate.
    fn loader_unloaded(&self, _t: &mut Thread, _loader: LoaderId) {}
}
