//! What a method takes and returns.

use clinit_model::{FieldType, Method, MethodDescriptor};

use crate::error::{LowerErrorKind, Result};
use crate::operator::{Kind, Primitive};

#[derive(Clone, Copy)]
pub(crate) struct Signature<'a> {
    descriptor: MethodDescriptor<'a>,
    pub is_static: bool,
}

impl<'a> Signature<'a> {
    pub fn parse(descriptor: &'a str, is_static: bool) -> Result<Self> {
        Ok(Signature { descriptor: MethodDescriptor::parse(descriptor).ok_or(LowerErrorKind::BadConstant)?, is_static })
    }

    pub fn of(method: Method<'a>) -> Result<Self> {
        Signature::parse(method.descriptor(), method.access().is_static() || method.is_class_initializer())
    }

    /// Receiver first.
    pub fn arguments(self) -> impl Iterator<Item = Kind> {
        let receiver = (!self.is_static).then_some(Kind::Reference);
        receiver.into_iter().chain(self.descriptor.parameters().map(|parameter| parameter.kind().into()))
    }

    pub fn slots(self) -> usize {
        usize::from(!self.is_static) + self.descriptor.parameter_slots()
    }

    pub fn result(self) -> Option<Kind> {
        self.descriptor.result().map(|result| result.kind().into())
    }

    pub fn primitive_result(self) -> Option<Primitive> {
        match self.descriptor.result()? {
            FieldType::Primitive(primitive) => Some(primitive),
            FieldType::Reference(_) => None,
        }
    }
}
