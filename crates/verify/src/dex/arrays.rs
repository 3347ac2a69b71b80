//! The instructions on arrays.

use clinit_dex::{AccessKind, Args, Reg, TypeIdx};

use super::Check;
use super::method::MethodVerifier;
use super::types::Type;

impl MethodVerifier<'_, '_> {
    pub fn array_length(&mut self, dst: Reg, array: Reg) -> Check {
        let ty = self.get(array);
        if !ty.is_null() && self.hierarchy.component(ty).is_none() {
            reject!("array-length on non-array {}", self.show(ty));
        }
        self.set(dst, Type::Integer);
        Ok(())
    }

    pub fn filled_new_array(&mut self, class: TypeIdx, elements: Args) -> Check {
        let ty = self.hierarchy.declared(class);
        let Some(component) = self.hierarchy.component(ty) else {
            reject!("new-array on non-array class {}", self.show(ty))
        };
        elements.iter().try_for_each(|element| self.expect(element, component))?;
        self.result = Type::exactly(class.into());
        Ok(())
    }

    pub fn fill_array(&mut self, array: Reg, payload: u32) -> Check {
        let ty = self.get(array);
        let Ok(data) = self.code.array_data(payload) else { reject!("invalid magic for array-data") };
        match self.hierarchy.component(ty) {
            None if ty.is_null() => Ok(()),
            None => reject!("invalid fill-array-data with array type {}", self.show(ty)),
            Some(component) if component.is_reference() => {
                reject!("invalid fill-array-data with component type {}", self.show(component))
            }
            Some(component) if component.size() == data.element_width => Ok(()),
            Some(component) => reject!("array-data size mismatch ({} vs {})", data.element_width, component.size()),
        }
    }

    pub fn array_get(&mut self, kind: AccessKind, dst: Reg, array: Reg, index: Reg) -> Check {
        let ty = self.get(array);
        let element = match (self.component("aget", ty, index)?, kind) {
            // The array is null, so the instruction always throws. Its result gets a type that the unreachable code
            // after it will accept.
            (None, AccessKind::Object) => Type::Null,
            (None, AccessKind::Narrow) => Type::of_constant(1),
            (None, AccessKind::Wide) => Type::ConstantLow { value: 0, precise: false },
            (None, _) => kind.into(),
            (Some(component), _) if component.is_moved_by(kind) => component,
            (Some(_), AccessKind::Object) => reject!("primitive array type {} source for aget-object", self.show(ty)),
            (Some(component), _) if component.is_reference() => {
                reject!("reference array type {} source for category 1 aget", self.show(ty))
            }
            _ => reject!("array type {} incompatible with aget of type {}", self.show(ty), self.show(kind.into())),
        };
        self.set(dst, element);
        Ok(())
    }

    pub fn array_put(&mut self, kind: AccessKind, src: Reg, array: Reg, index: Reg) -> Check {
        let ty = self.get(array);
        match (self.component("aput", ty, index)?, kind, self.get(src)) {
            (None, AccessKind::Narrow, Type::Float) => Ok(()),
            (None, AccessKind::Wide, Type::DoubleLow) => self.expect(src, Type::DoubleLow),
            (Some(component), AccessKind::Object, _) if !component.is_reference() => {
                reject!("primitive array type {} source for aput-object", self.show(ty))
            }
            // The class of a stored object is checked when the instruction runs.
            (None, ..) | (_, AccessKind::Object, _) => self.expect(src, kind.into()),
            (Some(component), ..) => self.put_primitive(kind, src, component),
        }
    }

    /// The component type of an indexed array; `None` if the array is null.
    fn component(&mut self, instruction: &str, array: Type, index: Reg) -> Check<Option<Type>> {
        if !self.get(index).is_integral() {
            reject!("Invalid reg type for array index ({})", self.show(self.get(index)));
        }
        match self.hierarchy.component(array) {
            None if !array.is_null() => reject!("not array type {} with {instruction}", self.show(array)),
            component => Ok(component),
        }
    }
}
