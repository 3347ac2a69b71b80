//! The messages for a class or member that may not be accessed, and for a sealed class that may not be extended.

use clinit_model::AccessFlags;
use clinit_model::descriptor::binary_name;

use super::{Wording, kind, modifiers};
use crate::class::{Class, Nest, NestFault};
use crate::error::ErrorClass::*;
use crate::error::{SealedDenial, Thrown};
use crate::host::{Host, module_of};
use crate::modules::ClassDenial;
use crate::platform::Rule;

const OTHER_PACKAGE: &str = "types are in different packages";
const NOT_LISTED: &str = "current type is not listed as a nest member";

impl<H: Host> Wording<'_, H> {
    pub(super) fn class_denied(&mut self, accessor: &Class, class: &Class, why: &ClassDenial) -> String {
        let (accessor_name, name) = (accessor.java_name(), class.java_name());
        let (ClassDenial::NotRead { from, to } | ClassDenial::NotExported { from, to }) = why else {
            return format!(
                "failed to access class {name} from class {accessor_name} ({})",
                self.places(class, accessor)
            );
        };
        let (from, to) = (self.module(from), self.module(to));
        let reason = match why {
            ClassDenial::NotRead { .. } => format!("{from} does not read {to}"),
            _ => format!("{to} does not export {} to {from}", binary_name(class.package())),
        };
        format!("class {accessor_name} (in {from}) cannot access class {name} (in {to}) because {reason}")
    }

    pub(super) fn supertype_denied(&mut self, class: &Class, supertype: &Class, why: &ClassDenial) -> String {
        if *why != ClassDenial::NotPublic {
            let check = if supertype.is_interface() { "superinterface" } else { "superclass access" };
            return format!("{check} check failed: {}", self.class_denied(class, supertype, why));
        }
        let role = match kind(supertype) {
            "interface" => "superinterface",
            "abstract class" => "abstract superclass",
            _ => "superclass",
        };
        let places = self.places(class, supertype);
        format!("class {} cannot access its {role} {} ({places})", class.java_name(), supertype.java_name())
    }

    /// The error for `from`'s use of `member`, which `declaring` declares with `access`.
    pub(super) fn member_denied(
        &mut self,
        from: &Class,
        declaring: &Class,
        access: AccessFlags,
        member: &str,
    ) -> Thrown {
        let mut invalid_nests = Vec::new();
        for class in [from, declaring] {
            if let Some(Nest::Invalid(fault)) = class.nest.get().filter(|_| access.is_private()) {
                invalid_nests.push((class, fault));
            }
        }
        if let Some(&(class, fault)) = invalid_nests.first()
            && self.host.has(Rule::InvalidNestHostThrows)
        {
            return nest_host_error(class, fault);
        }

        let modifiers = modifiers(access, AccessFlags::ABSTRACT | AccessFlags::PROTECTED | AccessFlags::PRIVATE);
        let places = self.places(from, declaring);
        let mut text = format!("class {} tried to access {modifiers}{member} ({places})", from.java_name());
        if !invalid_nests.is_empty() {
            let faults: Vec<String> =
                invalid_nests.iter().map(|(class, fault)| self.nest_fault(class, fault)).collect();
            text += &format!(", ({})", faults.join(", "));
        }
        IllegalAccess.saying(text)
    }

    fn nest_fault(&mut self, class: &Class, fault: &NestFault) -> String {
        let (claimed, reason) = match fault {
            NestFault::Unresolved { name, error } => {
                return format!("Nest host resolution of {} with host {name} failed: {error}", class.java_name());
            }
            NestFault::OtherPackage(claimed) => (claimed, OTHER_PACKAGE),
            NestFault::Array(claimed) => (claimed, "host is not an instance class"),
            NestFault::NotListed(claimed) => (claimed, NOT_LISTED),
        };
        let (own, other) = (self.loader(class.loader), self.loader(claimed.loader));
        let (name, host) = (class.java_name(), &claimed.java_name);
        format!("Type {name} (loader: {own}) is not a nest member of type {host} (loader: {other}): {reason}")
    }

    pub(super) fn sealed(&mut self, class: &Class, sealed: &Class, why: SealedDenial) -> String {
        let (name, sealed_name) = (class.java_name(), sealed.java_name());
        if !self.host.has(Rule::DescriptiveSealing) {
            let deed = match (class.is_interface(), sealed.is_interface()) {
                (_, false) => "inherit from sealed class",
                (false, true) => "implement sealed interface",
                (true, true) => "extend sealed interface",
            };
            return format!("class {name} cannot {deed} {sealed_name}");
        }
        let (loader, sealed_loader) = (self.loader(class.loader), self.loader(sealed.loader));
        match why {
            SealedDenial::OtherModule => {
                let module_name = |class| module_of(self.host, class).name.unwrap_or_else(|| "unnamed module".into());
                let (module, sealed_module) = (module_name(class), module_name(sealed));
                format!(
                    "Failed same module check: subclass {name} is in module '{module}' with loader {loader}, and sealed \
                     class {sealed_name} is in module '{sealed_module}' with loader {sealed_loader}"
                )
            }
            SealedDenial::OtherPackage => {
                let (package, sealed_package) = (package_name(class), package_name(sealed));
                format!(
                    "Failed same package check: non-public subclass {name} is in package '{package}' with classloader \
                     {loader}, and sealed class {sealed_name} is in package '{sealed_package}' with classloader {sealed_loader}"
                )
            }
            SealedDenial::NotListed => {
                format!(
                    "Failed listed permitted subclass check: class {name} is not a permitted subclass of {sealed_name}"
                )
            }
        }
    }
}

/// What JDK 11 to 14 throw in place of an `IllegalAccessError`, if the nest host of `class` is not valid.
fn nest_host_error(class: &Class, fault: &NestFault) -> Thrown {
    let class = class.java_name();
    let (claimed, reason) = match fault {
        NestFault::Unresolved { name, .. } => {
            return NoClassDefFound.saying(format!("Unable to load nest-host class ({name}) of {class}"));
        }
        NestFault::OtherPackage(claimed) => (claimed, OTHER_PACKAGE),
        NestFault::Array(claimed) | NestFault::NotListed(claimed) => (claimed, NOT_LISTED),
    };
    IncompatibleClassChange.saying(format!("Type {class} is not a nest member of {}: {reason}", claimed.java_name))
}

fn package_name(class: &Class) -> &str {
    if class.package().is_empty() { "unnamed" } else { class.package() }
}
