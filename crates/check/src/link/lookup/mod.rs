//! What reflection answers when it is asked for one member, and whether it lets the caller make that accessible.

mod access;
mod handle_text;
mod search;

use std::sync::Arc;

use clinit_linker::{Class, Field, Method};
use clinit_model::{AccessFlags, MethodRef, ReferenceKind};

pub(super) use self::access::make_accessible;

pub(super) const NO_SUCH_FIELD: &str = "java/lang/NoSuchFieldException";
pub(super) const NO_SUCH_METHOD: &str = "java/lang/NoSuchMethodException";
pub(super) const CONSTRUCTOR: &str = "<init>";

/// A method of the platform that finds a member by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finder {
    /// `getMethod`, `getField` or `getConstructor`.
    Public(MemberKind),
    /// `getDeclaredMethod` and the like.
    Declared(MemberKind),
    /// The `newUpdater` of an atomic field updater, which wraps the exception of `getDeclaredField` in an unchecked one.
    Updater,
    /// One of `Lookup.find*`. It is given the member's whole type.
    Handle(ReferenceKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MemberKind {
    Field,
    Method,
    Constructor,
}

impl Finder {
    pub fn of(callee: MethodRef) -> Option<Finder> {
        Some(match (callee.class, callee.name) {
            ("java/lang/Class", "getField") => Finder::Public(MemberKind::Field),
            ("java/lang/Class", "getMethod") => Finder::Public(MemberKind::Method),
            ("java/lang/Class", "getConstructor") => Finder::Public(MemberKind::Constructor),
            ("java/lang/Class", "getDeclaredField") => Finder::Declared(MemberKind::Field),
            ("java/lang/Class", "getDeclaredMethod") => Finder::Declared(MemberKind::Method),
            ("java/lang/Class", "getDeclaredConstructor") => Finder::Declared(MemberKind::Constructor),
            (class, "newUpdater") if class.starts_with("java/util/concurrent/atomic/") => Finder::Updater,
            ("java/lang/invoke/MethodHandles$Lookup", name) => Finder::Handle(match name {
                "findGetter" | "findVarHandle" => ReferenceKind::GetField,
                "findSetter" => ReferenceKind::PutField,
                "findStaticGetter" | "findStaticVarHandle" => ReferenceKind::GetStatic,
                "findStaticSetter" => ReferenceKind::PutStatic,
                "findVirtual" => ReferenceKind::InvokeVirtual,
                "findStatic" => ReferenceKind::InvokeStatic,
                "findSpecial" => ReferenceKind::InvokeSpecial,
                "findConstructor" => ReferenceKind::NewInvokeSpecial,
                _ => return None,
            }),
            _ => return None,
        })
    }

    pub fn kind(self) -> MemberKind {
        use ReferenceKind::*;
        match self {
            Finder::Public(kind) | Finder::Declared(kind) => kind,
            Finder::Updater | Finder::Handle(GetField | PutField | GetStatic | PutStatic) => MemberKind::Field,
            Finder::Handle(NewInvokeSpecial) => MemberKind::Constructor,
            Finder::Handle(_) => MemberKind::Method,
        }
    }
}

/// A call of a [`Finder`] whose arguments are all known.
pub(super) struct Query<'p> {
    pub finder: Finder,
    pub class: Arc<Class>,
    pub name: &'p str,
    pub parameters: Vec<Arc<Class>>,
    /// The type of the field or of the method's result, if the finder takes one.
    pub result: Option<Arc<Class>>,
}

#[derive(Clone)]
pub(super) enum Member {
    Field(Field),
    Method(Method),
}

impl Member {
    pub fn class(&self) -> &Arc<Class> {
        match self {
            Member::Field(field) => &field.class,
            Member::Method(method) => &method.class,
        }
    }

    pub fn access(&self) -> AccessFlags {
        match self {
            Member::Field(field) => field.access(),
            Member::Method(method) => method.access(),
        }
    }

    fn name_and_descriptor(&self) -> (&str, &str) {
        match self {
            Member::Field(field) => (field.name(), field.descriptor()),
            Member::Method(method) => (method.name(), method.descriptor()),
        }
    }
}
