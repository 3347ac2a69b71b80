//! HotSpot's messages, from JDK 11 on.

mod constraints;

use std::sync::Arc;

use clinit_model::AccessFlags;
use clinit_model::descriptor::{binary_name, java_method, java_type};

use super::ErrorClass::*;
use super::{Thrown, field_name, pretty_method, pretty_symbol, raw_method};
use crate::access::module_of;
use crate::nest::{Nest, NestFault};
use crate::{Class, ClassDenial, Host, Invoke, LinkError, LoaderId, Method, Module, Rule, SealedDenial, Symbol};

pub(super) fn render(error: &LinkError, host: &mut impl Host) -> Thrown {
    Wording { host }.render(error)
}

struct Wording<'a, H> {
    host: &'a mut H,
}

impl<H: Host> Wording<'_, H> {
    fn render(&mut self, error: &LinkError) -> Thrown {
        use LinkError as E;
        match error {
            E::NoClassDef { name } => NoClassDefFound.saying(&**name),
            E::WrongName { asked, found } => NoClassDefFound.saying(format!("{asked} (wrong name: {found})")),
            E::Circularity { name } | E::OwnSupertype { name, .. } => ClassCircularity.saying(&**name),
            E::RejectedSupertype { supertype, .. } => NoClassDefFound.saying(supertype.java_name()),
            E::Rejected { thrown, .. } => thrown.clone(),
            E::FalseAccessor { class } => IllegalAccess.saying(format!(
                "class {} loaded by {} cannot access jdk/internal/reflect superclass {}",
                class.java_name(),
                self.loader(class.loader),
                class.superclass().map(|superclass| superclass.java_name()).unwrap_or_default()
            )),
            E::HierarchyTooDeep { .. } => StackOverflow.bare(),
            E::DuplicateDefinition { loader, existing } => Linkage.saying(format!(
                "loader {} attempted duplicate {} definition for {}. ({})",
                self.loader(*loader),
                kind(existing),
                existing.java_name(),
                self.place_with_parent(existing)
            )),
            E::FailedInitializer { class } => {
                NoClassDefFound.saying(format!("Could not initialize class {}", class.java_name()))
            }
            E::ClassCast { from, to } => ClassCast.saying(format!(
                "class {} cannot be cast to class {} ({})",
                from.java_name(),
                to.java_name(),
                self.places(from, to)
            )),

            E::SuperclassIsInterface { name, superclass, .. } => IncompatibleClassChange.saying(format!(
                "class {} has interface {} as super class",
                binary_name(name),
                superclass.java_name()
            )),
            E::NotAnInterface { name, interface, .. } => IncompatibleClassChange.saying(format!(
                "class {} can not implement {}, because it is not an interface ({})",
                binary_name(name),
                interface.java_name(),
                self.place(interface)
            )),
            E::FinalSuperclass { class, superclass } => IncompatibleClassChange.saying(format!(
                "class {} cannot inherit from final class {}",
                class.java_name(),
                superclass.java_name()
            )),
            E::SealedSupertype { class, supertype, why } => {
                IncompatibleClassChange.saying(self.sealed(class, supertype, *why))
            }
            E::InaccessibleSupertype { class, supertype, why } => {
                IllegalAccess.saying(self.supertype_denied(class, supertype, why))
            }
            E::OverridesFinal { method, inherited } => IncompatibleClassChange.saying(format!(
                "class {} overrides final method {}",
                method.class.java_name(),
                raw_method(inherited)
            )),

            E::InaccessibleClass { from, class, why, .. } => {
                IllegalAccess.saying(self.class_denied(from, class.element(), why))
            }
            E::Instantiation { class } => Instantiation.saying(class.java_name()),
            E::ForgedMirror => IllegalAccess.saying("java.lang.Class"),
            E::Preverified { .. } => {
                IllegalAccess.saying("Class ref in pre-verified class resolved to unexpected implementation")
            }

            E::NoSuchField { symbol, .. } if self.has(Rule::DescriptiveMissingField) => NoSuchField.saying(format!(
                "Class {} does not have member field '{} {}'",
                symbol.class.java_name(),
                java_type(&symbol.descriptor),
                symbol.name
            )),
            E::NoSuchField { symbol, .. } => NoSuchField.saying(&*symbol.name),
            E::InaccessibleField { from, field } => {
                let member = format!("field {}", field_name(field));
                IllegalAccess.saying(self.member_denied(from, &field.class, field.access(), &member))
            }
            E::WrongFieldKind { named, field, .. } => IncompatibleClassChange.saying(format!(
                "Expected {} field {}.{}",
                staticness(!field.access().is_static()),
                named.java_name(),
                field.name()
            )),
            E::FinalFieldWrite { writer, named, field } => {
                let is_static = field.access().is_static();
                let culprit = if writer.class == field.class {
                    let initializer = if is_static { "<clinit>" } else { "<init>" };
                    format!("method ({}) than the initializer method {initializer} ", writer.name())
                } else {
                    format!("class ({}) than the field's declaring class", writer.class.java_name())
                };
                let (kind, class, name) = (staticness(is_static), named.java_name(), field.name());
                IllegalAccess
                    .saying(format!("Update to {kind} final field {class}.{name} attempted from a different {culprit}"))
            }

            E::NoSuchMethod { symbol, .. } => NoSuchMethod.saying(format!("'{}'", pretty_symbol(symbol))),
            E::InheritedConstructor { symbol } => NoSuchMethod.saying(format!(
                "{}: method '{}' not found",
                symbol.class.java_name(),
                unqualified(&symbol.name, &symbol.descriptor)
            )),
            E::InaccessibleMethod { from, method } => {
                let member = format!("method '{}'", pretty_method(method));
                IllegalAccess.saying(self.member_denied(from, &method.class, method.access(), &member))
            }
            E::WrongClassKind { named } => IncompatibleClassChange.saying(wrong_class_kind(named)),
            E::WrongConstantKind { symbol } => {
                let needed = if symbol.class.is_interface() { "InterfaceMethodref" } else { "Methodref" };
                IncompatibleClassChange.saying(format!("Method '{}' must be {needed} constant", pretty_symbol(symbol)))
            }
            E::WrongHandleKind { symbol: Symbol { class, name, descriptor }, index } => {
                let [found, needed] = if class.is_interface() { ["", "Interface"] } else { ["Interface", ""] };
                IncompatibleClassChange.saying(format!(
                    "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {index} is \
                     CONSTANT_{found}MethodRef and should be CONSTANT_{needed}MethodRef",
                    class.name(),
                    unqualified(name, descriptor)
                ))
            }
            E::WrongMethodKind { named, method, invoke, .. } => {
                let method = if named.is_interface() && *invoke != Invoke::Static {
                    as_member_of(named, method)
                } else {
                    pretty_method(method)
                };
                IncompatibleClassChange.saying(format!("{} '{method}'", expected_method(named, *invoke)))
            }
            E::IndirectSuperinterface { from, symbol } => IncompatibleClassChange.saying(format!(
                "Interface method reference: '{}', is in an indirect superinterface of {}",
                pretty_symbol(symbol),
                from.java_name()
            )),

            E::DoesNotImplement { receiver, interface, .. } => IncompatibleClassChange.saying(format!(
                "Class {} does not implement the requested interface {}",
                receiver.java_name(),
                interface.java_name()
            )),
            E::ForeignReceiver { receiver, interface } => IllegalAccess.saying(format!(
                "Receiver class {} must be the current class or a subtype of interface {}",
                receiver.java_name(),
                interface.java_name()
            )),
            E::AbstractMethod { receiver, resolved, holder, selected } => {
                AbstractMethod.saying(not_implemented(receiver, resolved, holder, selected.as_ref()))
            }
            E::AbstractTarget { named, method } => AbstractMethod.saying(format!("'{}'", as_member_of(named, method))),
            E::NoDefault { class, method, .. } => AbstractMethod.saying(format!(
                "Method {}.{}{} is abstract",
                class.name(),
                method.name(),
                method.descriptor()
            )),
            E::ConflictingDefaults { candidates, .. } => {
                let names: Vec<_> = candidates.iter().map(|it| format!("{}.{}", it.class.name(), it.name())).collect();
                IncompatibleClassChange.saying(format!("Conflicting default methods: {}", names.join(" ")))
            }
            E::ImplementationNotPublic { receiver, selected, .. } => {
                IllegalAccess.saying(format!("'{}'", as_member_of(receiver, selected)))
            }

            E::Constraint { signature, name } => Linkage.saying(self.constraint(signature, &binary_name(name))),
            E::SignatureMismatch { class, method, inherited, types, .. } => {
                Linkage.saying(self.override_constraint(class, method, inherited, &types[0].java_name()))
            }
            E::ConstrainedLoad { loader, class, existing } => Linkage.saying(format!(
                "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was \
                 previously loaded by {}. ({})",
                self.loader(*loader),
                kind(class),
                class.java_name(),
                kind(existing),
                self.loader(existing.loader),
                self.place_with_parent(existing)
            )),
        }
    }

    fn has(&self, rule: Rule) -> bool {
        self.host.has(rule)
    }

    fn loader(&mut self, loader: LoaderId) -> String {
        self.host.describe_loader(loader).name_and_id
    }

    /// `module m@1.0 of loader 'app'`
    fn home(&mut self, class: &Class) -> String {
        let module = module_of(self.host, class);
        let loader = self.loader(class.loader);
        let Some(name) = &module.name else { return format!("unnamed module of loader {loader}") };
        let declaration = self.host.modules().and_then(|modules| modules.declaration(&module));
        // The version of a module of the JDK itself goes without saying.
        let is_in_jdk = |location: &str| location.starts_with("jrt:/java.") || location.starts_with("jrt:/jdk.");
        match declaration.filter(|it| !it.location.as_deref().is_some_and(is_in_jdk)).and_then(|it| it.version.as_ref())
        {
            Some(version) => format!("module {name}@{version} of loader {loader}"),
            None => format!("module {name} of loader {loader}"),
        }
    }

    fn place(&mut self, class: &Class) -> String {
        format!("{} is in {}", class.java_name(), self.home(class))
    }

    fn parent_clause(&mut self, class: &Class) -> String {
        let parent = self.host.describe_loader(class.loader).parent;
        parent.map(|parent| format!(", parent loader {}", self.loader(parent))).unwrap_or_default()
    }

    fn place_with_parent(&mut self, class: &Class) -> String {
        self.place(class) + &self.parent_clause(class)
    }

    fn places(&mut self, first: &Class, second: &Class) -> String {
        if module_of(self.host, first) == module_of(self.host, second) {
            format!("{} and {} are in {}", first.java_name(), second.java_name(), self.home(second))
        } else {
            format!("{}; {}", self.place(first), self.place(second))
        }
    }

    fn places_with_parents(&mut self, first: &Class, second: &Class) -> String {
        format!("{}; {}", self.place_with_parent(first), self.place_with_parent(second))
    }

    fn module(&mut self, module: &Module) -> String {
        match &module.name {
            Some(name) => format!("module {name}"),
            None => format!("unnamed module @{:#x}", self.host.describe_loader(module.loader).unnamed_module_hash),
        }
    }

    fn class_denied(&mut self, accessor: &Class, class: &Class, why: &ClassDenial) -> String {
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

    fn supertype_denied(&mut self, class: &Class, supertype: &Class, why: &ClassDenial) -> String {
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

    fn member_denied(
        &mut self,
        from: &Arc<Class>,
        declaring: &Arc<Class>,
        access: AccessFlags,
        member: &str,
    ) -> String {
        let modifiers = modifiers(access, AccessFlags::ABSTRACT | AccessFlags::PROTECTED | AccessFlags::PRIVATE);
        let mut text = format!(
            "class {} tried to access {modifiers}{member} ({})",
            from.java_name(),
            self.places(from, declaring)
        );
        let outcasts = [from, declaring].into_iter().filter_map(|class| match class.nest.get() {
            Some(Nest::Outcast(fault)) if access.is_private() => Some(self.nest_fault(class, fault)),
            _ => None,
        });
        let faults = outcasts.collect::<Vec<_>>().join(", ");
        if !faults.is_empty() {
            text += &format!(", ({faults})");
        }
        text
    }

    fn nest_fault(&mut self, class: &Class, fault: &NestFault) -> String {
        let (claimed, reason) = match fault {
            NestFault::Unresolved { name, error } => {
                return format!("Nest host resolution of {} with host {name} failed: {error}", class.java_name());
            }
            NestFault::OtherPackage(claimed) => (claimed, "types are in different packages"),
            NestFault::Array(claimed) => (claimed, "host is not an instance class"),
            NestFault::NotListed(claimed) => (claimed, "current type is not listed as a nest member"),
        };
        let (own, other) = (self.loader(class.loader), self.loader(claimed.loader));
        let (name, host) = (class.java_name(), &claimed.java_name);
        format!("Type {name} (loader: {own}) is not a nest member of type {host} (loader: {other}): {reason}")
    }

    fn sealed(&mut self, class: &Class, sealed: &Class, why: SealedDenial) -> String {
        let (name, sealed_name) = (class.java_name(), sealed.java_name());
        if !self.has(Rule::DescriptiveSealing) {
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
                let [module, sealed_module] =
                    [class, sealed].map(|it| module_of(self.host, it).name.unwrap_or_else(|| "unnamed module".into()));
                format!(
                    "Failed same module check: subclass {name} is in module '{module}' with loader {loader}, and sealed \
                     class {sealed_name} is in module '{sealed_module}' with loader {sealed_loader}"
                )
            }
            SealedDenial::OtherPackage => {
                let [package, sealed_package] =
                    [class, sealed].map(|it| if it.package().is_empty() { "unnamed" } else { it.package() });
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

fn kind(class: &Class) -> &'static str {
    match class.access() {
        access if access.is_interface() => "interface",
        access if access.is_abstract() => "abstract class",
        _ => "class",
    }
}

fn staticness(is_static: bool) -> &'static str {
    if is_static { "static" } else { "non-static" }
}

/// The keywords for those of `shown` that `access` has, each followed by a space.
fn modifiers(access: AccessFlags, shown: AccessFlags) -> String {
    let keywords = [
        (AccessFlags::ABSTRACT, "abstract "),
        (AccessFlags::PROTECTED, "protected "),
        (AccessFlags::PRIVATE, "private "),
    ];
    keywords.into_iter().filter(|(flag, _)| (access & shown).contains(*flag)).map(|(_, keyword)| keyword).collect()
}

fn as_member_of(class: &Arc<Class>, method: &Method) -> String {
    pretty_symbol(&Symbol::new(class, method.name(), method.descriptor()))
}

/// `void m(int)`
fn unqualified(name: &str, descriptor: &str) -> String {
    java_method("", name, descriptor).replacen(" .", " ", 1)
}

pub(super) fn wrong_class_kind(named: &Class) -> String {
    let (found, expected) = if named.is_interface() { ("interface", "class") } else { ("class", "interface") };
    format!("Found {found} {}, but {expected} was expected", named.java_name())
}

pub(super) fn expected_method(named: &Class, invoke: Invoke) -> &'static str {
    match invoke {
        Invoke::Static => "Expected static method",
        _ if named.is_interface() => "Expected instance not static method",
        _ => "Expecting non-static method",
    }
}

fn not_implemented(receiver: &Class, resolved: &Method, holder: &Class, selected: Option<&Method>) -> String {
    let (receiver, method) = (receiver.java_name(), resolved_method(resolved, holder));
    let text = format!("Receiver class {receiver} does not define or inherit an implementation of the {method}.");
    match selected.filter(|selected| *selected != resolved) {
        Some(selected) => format!("{text} Selected method is 'abstract {}'.", pretty_method(selected)),
        None => text,
    }
}

fn resolved_method(method: &Method, holder: &Class) -> String {
    // An overpass is neither.
    let access = if *holder == *method.class { method.access() } else { AccessFlags::PUBLIC };
    let modifiers = modifiers(access, AccessFlags::ABSTRACT | AccessFlags::PRIVATE);
    let method = unqualified(method.name(), method.descriptor());
    format!("resolved method '{modifiers}{method}' of {} {}", kind(holder), holder.java_name())
}

/// A call that has been linked goes through a table, whose stubs know less of it than the resolver did.
pub(super) fn render_from_table(error: &LinkError, invoke: Invoke) -> Option<Thrown> {
    Some(match error {
        LinkError::AbstractMethod { receiver, resolved, holder, .. } if invoke == Invoke::Interface => {
            AbstractMethod.saying(not_implemented(receiver, resolved, holder, None))
        }
        LinkError::AbstractMethod { resolved, selected, .. } => {
            let method = selected.as_ref().unwrap_or(resolved);
            AbstractMethod.saying(format!("Missing implementation of {}.", resolved_method(method, &method.class)))
        }
        LinkError::ImplementationNotPublic { .. } => IllegalAccess.bare(),
        _ => return None,
    })
}
