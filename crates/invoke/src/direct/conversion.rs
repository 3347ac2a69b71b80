//! How a lambda adapts arguments and results: the table in `LambdaMetafactory`'s documentation, and the code for it.

use clinit_reflect::wrapper_name;
use clinit_vm::{Class, Kind, Thread};

use super::class_writer::{CodeWriter, opcode};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    Proven,
    /// A reference may need a cast, which can fail when the lambda runs.
    CastAllowed,
}

/// The primitive type that `class` wraps.
fn unboxed(class: &Class) -> Option<Kind> {
    Kind::PRIMITIVES.into_iter().skip(1).find(|&kind| wrapper_name(kind) == class.name())
}

pub(super) fn is_adaptable(t: &Thread, from: &Class, to: &Class, strictness: Strictness) -> bool {
    let may_cast = strictness == Strictness::CastAllowed;
    match (from.kind(), to.kind()) {
        (Kind::Void, _) | (_, Kind::Void) => from.id() == to.id(),
        (Kind::Reference, Kind::Reference) => may_cast || t.is_subtype(from.id(), to.id()),
        (Kind::Reference, to) => unboxed(from).map_or(may_cast, |from| widens(from, to)),
        (from, Kind::Reference) => is_supertype_of_wrapper(from, to),
        (from, to) => widens(from, to),
    }
}

/// Knows only the supertypes that every JDK's wrappers have.
fn is_supertype_of_wrapper(kind: Kind, class: &Class) -> bool {
    match class.name() {
        "java/lang/Object" | "java/lang/Comparable" | "java/io/Serializable" => true,
        "java/lang/Number" => !matches!(kind, Kind::Boolean | Kind::Char),
        name => name == wrapper_name(kind),
    }
}

/// JLS §5.1.1 and §5.1.2.
fn widens(from: Kind, to: Kind) -> bool {
    use Kind::*;
    let rank = |kind| [Byte, Short, Int, Long, Float, Double].into_iter().position(|ranked| ranked == kind);
    let from_rank = if from == Char { rank(Short) } else { rank(from) };
    from == to || from_rank.zip(rank(to)).is_some_and(|(from, to)| from < to)
}

impl CodeWriter<'_> {
    /// Converts the value on the stack from one type to another that it is [adaptable](is_adaptable) to.
    pub fn convert(&mut self, from: &Class, to: &Class) {
        match (from.kind(), to.kind()) {
            (_, Kind::Void) => {}
            (Kind::Reference, Kind::Reference) => self.cast(from.name(), to.name()),
            (Kind::Reference, to) => self.unbox(from, to),
            (from, Kind::Reference) => {
                let boxed = unboxed(to).unwrap_or(from);
                self.widen(from, boxed);
                self.box_value(boxed);
                self.cast(wrapper_name(boxed), to.name());
            }
            (from, to) => self.widen(from, to),
        }
    }

    /// Leaves a reference as it is.
    pub fn box_value(&mut self, kind: Kind) {
        if kind != Kind::Reference {
            let wrapper = wrapper_name(kind);
            self.invoke(opcode::INVOKESTATIC, wrapper, "valueOf", &format!("({})L{wrapper};", kind.letter()));
        }
    }

    fn unbox(&mut self, from: &Class, to: Kind) {
        let (class, kind) = match unboxed(from) {
            Some(kind) => (from.name(), kind),
            None if matches!(to, Kind::Boolean | Kind::Char) => (wrapper_name(to), to),
            None => ("java/lang/Number", to),
        };
        self.cast(from.name(), class);
        let descriptor = kind.letter().to_string();
        let name = clinit_model::descriptor::java_type(&descriptor) + "Value";
        self.invoke(opcode::INVOKEVIRTUAL, class, &name, &format!("(){descriptor}"));
        self.widen(kind, to);
    }

    fn cast(&mut self, from: &str, to: &str) {
        if from != to && to != "java/lang/Object" {
            self.with_class(opcode::CHECKCAST, to);
        }
    }

    fn widen(&mut self, from: Kind, to: Kind) {
        use Kind::*;
        match (from, to) {
            (Byte | Short | Char | Int, Long) => self.plain(opcode::I2L),
            (Byte | Short | Char | Int, Float) => self.plain(opcode::I2F),
            (Byte | Short | Char | Int, Double) => self.plain(opcode::I2D),
            (Long, Float) => self.plain(opcode::L2F),
            (Long, Double) => self.plain(opcode::L2D),
            (Float, Double) => self.plain(opcode::F2D),
            _ => {}
        }
    }
}
