//! Dalvik's messages, up to API 20. They are short: the detail went to the log.

use clinit_model::descriptor::binary_name;

use super::field_name;
use crate::class::Class;
use crate::error::ErrorClass::*;
use crate::error::{LinkError, Thrown};

pub(super) fn render(error: &LinkError) -> Option<Thrown> {
    use LinkError as E;
    Some(match error {
        E::NoClassDef { name } => NoClassDefFound.saying(binary_name(name)),
        E::Circularity { name } => ClassCircularity.saying(&**name),
        E::FailedInitializer { class } => NoClassDefFound.saying(class.name()),

        E::SuperclassIsInterface { .. } => IncompatibleClassChange.saying("superclass is an interface"),
        E::FinalSuperclass { .. } => IncompatibleClassChange.saying("superclass is final"),
        E::NotAnInterface { interface, .. } => IncompatibleClassChange.saying(interface.name()),
        E::InaccessibleSupertype { supertype, .. } if supertype.is_interface() => {
            IllegalAccess.saying("interface not accessible")
        }
        E::InaccessibleSupertype { .. } => IllegalAccess.saying("superclass not accessible"),
        E::OverridesFinal { .. } => Linkage.bare(),

        E::RejectedSupertype { supertype, .. } => Verify.saying(supertype.name()),
        E::Rejected { class, thrown } if thrown.class == Verify => Verify.saying(class.name()),

        E::InaccessibleClass { from, class, .. } => denied(from, format!("class {}", class.java_name())),
        E::InaccessibleField { from, field } => denied(from, format!("field {}", field_name(field))),
        E::FinalFieldWrite { writer, field, .. } => denied(&writer.class, format!("field {}", field_name(field))),
        E::InaccessibleMethod { from, method } => {
            denied(from, format!("method {}.{}:{}", method.class.java_name(), method.name(), method.descriptor()))
        }
        E::NoSuchField { symbol, .. } => NoSuchField.saying(format!("{}.{}", symbol.class.java_name(), symbol.name)),
        E::NoSuchMethod { symbol, .. } | E::InheritedConstructor { symbol } => {
            NoSuchMethod.saying(format!("{}.{}", symbol.class.java_name(), symbol.name))
        }
        E::WrongClassKind { named } | E::WrongFieldKind { named, .. } | E::WrongMethodKind { named, .. } => {
            IncompatibleClassChange.saying(named.java_name())
        }

        E::DoesNotImplement { .. } => IncompatibleClassChange.saying("interface not implemented"),
        E::AbstractMethod { .. } | E::AbstractTarget { .. } | E::NoDefault { .. } => {
            AbstractMethod.saying("abstract method not implemented")
        }
        E::ImplementationNotPublic { .. } => IllegalAccess.saying("interface implementation not public"),
        E::SignatureMismatch { inherited, .. } => {
            let role = if inherited.class.is_interface() { "interface" } else { "superclass" };
            Linkage.saying(format!("Classes resolve differently in {role}"))
        }
        _ => return None,
    })
}

fn denied(from: &Class, what: String) -> Thrown {
    IllegalAccess.saying(format!("tried to access {what} from class {}", from.java_name()))
}
