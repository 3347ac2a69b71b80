//! Linkage errors as values. The `wording` module turns them into text.

mod thrown;

use std::sync::Arc;

pub use self::thrown::{ErrorClass, Thrown};
use crate::class::{Class, Field, LoaderId, Method};
use crate::instruction::{FieldAccess, Invoke};
use crate::modules::ClassDenial;

pub type Result<T, E> = std::result::Result<T, Failure<E>>;

/// The outcome of a step that loads no class, and so can fail only with a linkage error.
pub(crate) type Check<T = ()> = std::result::Result<T, LinkError>;

/// Why the linker has no answer. `E` is the host's own error.
#[derive(Clone, Debug)]
pub enum Failure<E> {
    /// A linkage error, with the loader's exception that led to it, if any.
    Link {
        error: Box<LinkError>,
        cause: Option<E>,
    },
    Host(E),
    /// The answer depends on this class, of which the host knows nothing.
    Unknown(Box<str>),
}

impl<E> From<LinkError> for Failure<E> {
    fn from(error: LinkError) -> Self {
        Failure::Link { error: Box::new(error), cause: None }
    }
}

/// A member as it was asked for: the class that was searched, a name and a descriptor.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub class: Arc<Class>,
    pub name: Box<str>,
    pub descriptor: Box<str>,
}

impl Symbol {
    pub fn new(class: &Arc<Class>, name: &str, descriptor: &str) -> Symbol {
        Symbol { class: class.clone(), name: name.into(), descriptor: descriptor.into() }
    }
}

/// Why a sealed class refuses a subclass (JVMS §5.3.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SealedDenial {
    OtherModule,
    OtherPackage,
    NotListed,
}

/// A signature whose classes two loaders must agree on, and the use of it that binds them (JVMS §5.3.4).
#[derive(Clone, Debug)]
pub enum Signature {
    /// `from` refers to `field`.
    Field { from: Arc<Class>, field: Field },
    /// `from` refers to `method`, naming it as a member of `named`.
    Method { from: Arc<Class>, named: Arc<Class>, method: Method },
    /// In `class`, `method` overrides or implements `inherited`.
    Override { class: Arc<Class>, method: Method, inherited: Method },
}

/// Everything that can go wrong in linking. Names are in internal form.
///
/// An error of deriving may hold the class that failed. That is only there to be described, and a host must not use it.
#[derive(Clone, Debug)]
pub enum LinkError {
    // Loading. The linker raises the first of these, and hosts the rest.
    NoClassDef {
        name: Box<str>,
    },
    WrongName {
        asked: Box<str>,
        found: Box<str>,
    },
    Circularity {
        name: Box<str>,
    },
    DuplicateDefinition {
        loader: LoaderId,
        existing: Arc<Class>,
    },
    /// The class is used again after its initialiser threw.
    FailedInitializer {
        class: Arc<Class>,
    },
    /// A failed cast. It is not a linkage error, but its message names modules and loaders in the same way.
    ClassCast {
        from: Arc<Class>,
        to: Arc<Class>,
    },

    // Deriving.
    OwnSupertype {
        name: Box<str>,
        location: Arc<str>,
        as_interface: bool,
    },
    HierarchyTooDeep {
        name: Box<str>,
    },
    SuperclassIsInterface {
        name: Box<str>,
        location: Arc<str>,
        superclass: Arc<Class>,
    },
    NotAnInterface {
        name: Box<str>,
        location: Arc<str>,
        interface: Arc<Class>,
    },
    FinalSuperclass {
        class: Arc<Class>,
        superclass: Arc<Class>,
    },
    SealedSupertype {
        class: Arc<Class>,
        supertype: Arc<Class>,
        why: SealedDenial,
    },
    InaccessibleSupertype {
        class: Arc<Class>,
        supertype: Arc<Class>,
        why: ClassDenial,
    },
    /// The class extends `MagicAccessorImpl`, but is not one that the JDK generated for reflection.
    FalseAccessor {
        class: Arc<Class>,
    },
    OverridesFinal {
        method: Method,
        inherited: Method,
    },

    // Verifying.
    /// A verifier refused `class`, in words of its own.
    Rejected {
        class: Arc<Class>,
        thrown: Thrown,
    },

    /// `class` cannot be linked, because `supertype` failed to be verified or initialised.
    RejectedSupertype {
        class: Arc<Class>,
        supertype: Arc<Class>,
    },

    // Resolving classes.
    /// `call` is the method that `from` meant to invoke on the class, which ART mentions.
    InaccessibleClass {
        from: Arc<Class>,
        class: Arc<Class>,
        why: ClassDenial,
        call: Option<(Invoke, Method)>,
    },
    Instantiation {
        class: Arc<Class>,
    },
    /// `new` names `java.lang.Class`, whose instances only the VM may make.
    ForgedMirror,
    /// Dalvik: pre-verified `from` found `class` in another dex.
    Preverified {
        from: Arc<Class>,
        class: Arc<Class>,
    },

    // Resolving fields.
    NoSuchField {
        /// The class whose instruction names the field. `None` for a method handle or JNI.
        from: Option<Arc<Class>>,
        symbol: Symbol,
        access: FieldAccess,
    },
    InaccessibleField {
        from: Arc<Class>,
        field: Field,
    },
    /// The field is static and the access is not, or the reverse.
    WrongFieldKind {
        from: Arc<Class>,
        named: Arc<Class>,
        field: Field,
    },
    FinalFieldWrite {
        writer: Method,
        named: Arc<Class>,
        field: Field,
    },

    // Resolving methods.
    NoSuchMethod {
        symbol: Symbol,
        invoke: Invoke,
    },
    /// The class has no such constructor, though a superclass has.
    InheritedConstructor {
        symbol: Symbol,
    },
    InaccessibleMethod {
        from: Arc<Class>,
        method: Method,
    },
    /// The instruction needs a class and `named` is an interface, or the reverse.
    WrongClassKind {
        named: Arc<Class>,
    },
    /// The pool entry is a `Methodref` and names an interface, or the reverse.
    WrongConstantKind {
        symbol: Symbol,
    },
    /// The same, in the method handle at `index` of the pool.
    WrongHandleKind {
        symbol: Symbol,
        index: u32,
    },
    WrongMethodKind {
        from: Option<Arc<Class>>,
        named: Arc<Class>,
        method: Method,
        invoke: Invoke,
    },
    IndirectSuperinterface {
        from: Arc<Class>,
        symbol: Symbol,
    },

    // Selecting methods.
    DoesNotImplement {
        receiver: Arc<Class>,
        interface: Arc<Class>,
        method: Method,
        /// The class that makes the call, which ART mentions. See [`LinkError::in_call_from`].
        from: Option<Arc<Class>>,
    },
    /// `invokespecial` in `interface` on a receiver that does not implement it. The VM raises this.
    ForeignReceiver {
        receiver: Arc<Class>,
        interface: Arc<Class>,
    },
    AbstractMethod {
        receiver: Arc<Class>,
        resolved: Method,
        /// The class that HotSpot's message gives for `resolved`, which need not be the one that declares it.
        holder: Arc<Class>,
        selected: Option<Method>,
    },
    /// A call that does not depend on its receiver, such as `super.m()`, reached an abstract method.
    AbstractTarget {
        named: Arc<Class>,
        method: Method,
    },
    /// The call ran the overpass that HotSpot gave `class`, which inherits default methods but none for `method`.
    NoDefault {
        receiver: Arc<Class>,
        class: Arc<Class>,
        method: Method,
    },
    ConflictingDefaults {
        receiver: Arc<Class>,
        candidates: Vec<Method>,
    },
    /// On most API levels this is an error of deriving `receiver`, not of a call.
    ImplementationNotPublic {
        receiver: Arc<Class>,
        selected: Method,
        resolved: Method,
    },

    // Loader constraints.
    /// The two sides of `signature` have different classes for `name`.
    Constraint {
        signature: Signature,
        name: Box<str>,
    },
    /// `loader` gave `class`, but is bound to give `existing` for that name.
    ConstrainedLoad {
        loader: LoaderId,
        class: Arc<Class>,
        existing: Arc<Class>,
    },
    /// ART: `method` and `inherited` see different classes at a parameter, or at the return type if there is none.
    SignatureMismatch {
        class: Arc<Class>,
        method: Method,
        inherited: Method,
        parameter: Option<usize>,
        types: [Arc<Class>; 2],
    },
}

impl LinkError {
    /// Adds the calling class to an error of [`select`](crate::select). A selection does not know its caller, because a
    /// host shares it among all calls of one method.
    pub fn in_call_from(mut self, caller: &Arc<Class>) -> LinkError {
        if let LinkError::DoesNotImplement { from, .. } = &mut self {
            *from = Some(caller.clone());
        }
        self
    }
}
