//! Turning a [`LinkError`] into the exception that a platform throws for it.

mod art;
mod dalvik;
mod hotspot;
mod hotspot_8;

use std::fmt;

use clinit_model::descriptor::{binary_name, java_method};

use crate::{Field, Host, Invoke, LinkError, Method, Rule, Symbol};

/// The exception classes that linking throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ErrorClass {
    AbstractMethod,
    ClassCast,
    ClassCircularity,
    ClassFormat,
    IllegalAccess,
    IncompatibleClassChange,
    Instantiation,
    Linkage,
    NoClassDefFound,
    NoSuchField,
    NoSuchMethod,
    StackOverflow,
    UnsupportedClassVersion,
    Verify,
}

impl ErrorClass {
    /// The internal name of the class.
    pub fn name(self) -> &'static str {
        match self {
            ErrorClass::AbstractMethod => "java/lang/AbstractMethodError",
            ErrorClass::ClassCast => "java/lang/ClassCastException",
            ErrorClass::ClassCircularity => "java/lang/ClassCircularityError",
            ErrorClass::ClassFormat => "java/lang/ClassFormatError",
            ErrorClass::IllegalAccess => "java/lang/IllegalAccessError",
            ErrorClass::IncompatibleClassChange => "java/lang/IncompatibleClassChangeError",
            ErrorClass::Instantiation => "java/lang/InstantiationError",
            ErrorClass::Linkage => "java/lang/LinkageError",
            ErrorClass::NoClassDefFound => "java/lang/NoClassDefFoundError",
            ErrorClass::NoSuchField => "java/lang/NoSuchFieldError",
            ErrorClass::NoSuchMethod => "java/lang/NoSuchMethodError",
            ErrorClass::StackOverflow => "java/lang/StackOverflowError",
            ErrorClass::UnsupportedClassVersion => "java/lang/UnsupportedClassVersionError",
            ErrorClass::Verify => "java/lang/VerifyError",
        }
    }

    pub fn saying(self, message: impl Into<String>) -> Thrown {
        Thrown { class: self, message: Some(message.into()) }
    }

    fn bare(self) -> Thrown {
        Thrown { class: self, message: None }
    }
}

/// An exception to throw. It displays as `Throwable.toString` would.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thrown {
    pub class: ErrorClass,
    pub message: Option<String>,
}

impl fmt::Display for Thrown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&binary_name(self.class.name()))?;
        self.message.iter().try_for_each(|message| write!(f, ": {message}"))
    }
}

impl LinkError {
    /// The error as the host's platform throws it.
    pub fn render(&self, host: &mut impl Host) -> Thrown {
        // Each dialect words what it has words for. The rest can arise on Android only in the JDK's own code.
        let own = if host.has(Rule::Dalvik) {
            dalvik::render(self).or_else(|| art::render(self, host))
        } else if host.is_android() {
            art::render(self, host)
        } else if host.has(Rule::DescriptiveErrors) {
            None
        } else {
            hotspot_8::render(self, host)
        };
        own.unwrap_or_else(|| hotspot::render(self, host))
    }

    /// The same, for an error of [`select`](crate::select) in a call that has worked for another receiver.
    pub fn render_at_linked_call(&self, host: &mut impl Host, invoke: Invoke) -> Thrown {
        let own = if host.is_android() {
            None
        } else if host.has(Rule::DescriptiveErrors) {
            hotspot::render_from_table(self, invoke)
        } else {
            hotspot_8::render_from_table(self)
        };
        own.unwrap_or_else(|| self.render(host))
    }
}

/// `void a.B.m(int, java.lang.String)`
fn pretty_method(method: &Method) -> String {
    pretty_symbol(&Symbol::new(&method.class, method.name(), method.descriptor()))
}

fn pretty_symbol(symbol: &Symbol) -> String {
    // The class goes in afterwards, since a hidden class's name keeps a slash.
    let class = symbol.class.java_name();
    java_method("\0", &symbol.name, &symbol.descriptor).replacen('\0', &class, 1)
}

/// `a.B.m(ILjava/lang/String;)V`
fn raw_method(method: &Method) -> String {
    format!("{}.{}{}", method.class.java_name(), method.name(), method.descriptor())
}

/// `a.B.f`
fn field_name(field: &Field) -> String {
    format!("{}.{}", field.class.java_name(), field.name())
}
