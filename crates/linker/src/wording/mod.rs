//! Turning a [`LinkError`] into the exception that a platform throws for it.

mod art;
mod dalvik;
mod hotspot;
mod hotspot_8;
mod reflection;

use clinit_model::descriptor::java_method;

pub use self::reflection::{no_declared_field_message, no_such_method_message};
use crate::class::{Field, Method};
use crate::error::{LinkError, Symbol, Thrown};
use crate::host::Host;
use crate::instruction::Invoke;
use crate::platform::Rule;

impl LinkError {
    /// The error as the host's platform throws it.
    pub fn render(&self, host: &mut impl Host) -> Thrown {
        // The words of a current HotSpot are the fallback. JDK 8 shares them where it has none of its own, and an error
        // that Android has no words for can arise there only in the JDK's own code.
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

    /// The same, for an error of [`select`](crate::select) in a call that has worked before, for another receiver.
    /// HotSpot then takes the method from the receiver's table, and throws with less detail.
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
    // `java_method` would turn the slash in a hidden class's name into a dot, so it is given a placeholder.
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
