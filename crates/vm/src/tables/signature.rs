//! A method's descriptor, reduced to what a call needs.

use clinit_model::descriptor::FieldType;
use smallvec::SmallVec;

use crate::{Kind, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The receiver comes first, unless the method is static.
    pub parameters: SmallVec<[Kind; 16]>,
    pub result: Kind,
}

impl Signature {
    pub fn new(descriptor: &str, is_static: bool) -> Signature {
        let mut parameters = SmallVec::new();
        parameters.extend((!is_static).then_some(Kind::Reference));
        let mut rest = descriptor.strip_prefix('(').unwrap_or_default();
        while let Some((_, after)) = FieldType::split_first(rest) {
            parameters.push(Kind::of(rest));
            rest = after;
        }
        Signature { parameters, result: Kind::of(rest.strip_prefix(')').unwrap_or("V")) }
    }

    /// The registers that the arguments take.
    pub fn slots(&self) -> usize {
        self.parameters.iter().map(|kind| kind.slots()).sum()
    }

    pub fn accepts(&self, arguments: &[Value]) -> bool {
        let widened = self.parameters.iter().map(|&kind| Value::from_bits(kind, 0).kind());
        widened.eq(arguments.iter().map(|argument| argument.kind()))
    }

    /// The values in a call's argument registers.
    pub fn decode(&self, mut slots: &[u32]) -> impl Iterator<Item = Value> {
        self.parameters.iter().map(move |&kind| {
            let (own, rest) = slots.split_at(kind.slots());
            slots = rest;
            Value::from_bits(kind, own.iter().rev().fold(0, |bits, &slot| bits << 32 | u64::from(slot)))
        })
    }
}
