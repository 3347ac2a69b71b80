//! Arrays. For the elements of a primitive array, see [`Heap::elements`](crate::Heap::elements).

use clinit_linker::LinkError;

use crate::{ClassId, Element, JavaType, Kind, Obj, Result, Thread, Thrown};

impl Thread {
    pub fn new_primitive_array(&mut self, element: Kind, length: i32) -> Result<Obj> {
        self.new_array(self.well_known.array_of(element), length)
    }

    pub fn new_object_array(&mut self, component: ClassId, length: i32) -> Result<Obj> {
        let class = self.array_class(component)?;
        self.new_array(class, length)
    }

    /// A primitive array with these elements.
    pub fn array_from<T: JavaType + Element>(&mut self, elements: &[T]) -> Result<Obj> {
        let array = self.new_primitive_array(T::KIND, saturated(elements.len()))?;
        self.heap.set_elements(array, 0, elements);
        Ok(array)
    }

    pub fn byte_array_from(&mut self, bytes: &[u8]) -> Result<Obj> {
        let array = self.new_primitive_array(Kind::Byte, saturated(bytes.len()))?;
        self.heap.set_elements(array, 0, bytes);
        Ok(array)
    }

    /// An array of `component` with an element made from each item.
    pub fn object_array_from<T, R: JavaType + Into<Option<Obj>>>(
        &mut self,
        component: ClassId,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut make: impl FnMut(&mut Thread, T) -> Result<R>,
    ) -> Result<Obj> {
        let items = items.into_iter();
        let array = self.new_object_array(component, saturated(items.len()))?;
        for (index, item) in items.enumerate() {
            let element = make(self, item)?.into();
            self.heap.set_element(array, index, element);
        }
        Ok(array)
    }

    /// The elements of an array of references.
    pub fn object_elements(&mut self, array: Obj) -> Vec<Option<Obj>> {
        let elements = self.heap.elements::<Option<Obj>>(array);
        self.roots.locals.extend(elements.iter().flatten());
        elements
    }

    /// `aaload`.
    pub fn get_element(&mut self, array: Obj, index: i32) -> Result<Option<Obj>> {
        let index = self.check_index(array, index)?;
        Ok(self.heap.element::<Option<Obj>>(array, index).map(|element| self.root(element)))
    }

    /// `aastore`.
    pub fn set_element(&mut self, array: Obj, index: i32, element: Option<Obj>) -> Result<()> {
        let index = self.check_index(array, index)?;
        if let Some(element) = element
            && !self.can_store(array, element)
        {
            return Err(self.bad_array_store(array, element));
        }
        self.heap.set_element(array, index, element);
        Ok(())
    }

    pub fn check_index(&mut self, array: Obj, index: i32) -> Result<usize> {
        let length = self.heap.array_length(array);
        usize::try_from(index).ok().filter(|&index| index < length).ok_or_else(|| self.bad_index(index, length))
    }

    /// `multianewarray`. `class` has at least as many dimensions as there are lengths.
    pub fn new_multi_array(&mut self, class: ClassId, lengths: &[i32]) -> Result<Obj> {
        if let Some(negative) = lengths.iter().find(|&&length| length < 0) {
            return Err(self.throw_bare_on_jdk8("java/lang/NegativeArraySizeException", negative));
        }
        let array = self.new_array(class, lengths[0])?;
        if lengths.len() > 1 {
            let component = self.class(class).component_id().expect("an array class");
            for index in 0..lengths[0] as usize {
                self.scope(|t| {
                    let row = t.new_multi_array(component, &lengths[1..])?;
                    t.heap.set_element(array, index, Some(row));
                    Ok(())
                })?;
            }
        }
        Ok(array)
    }

    #[inline]
    pub fn can_store(&self, array: Obj, element: Obj) -> bool {
        self.is_storable(self.heap.class_of(element), self.heap.class_of(array))
    }

    /// `checkcast`.
    pub fn check_cast(&mut self, object: Obj, class: ClassId) -> Result<()> {
        if self.is_instance(object, class) {
            return Ok(());
        }
        let (from, to) = (self.class_of(object).linked().clone(), self.class(class).linked().clone());
        Err(self.throw_link_error(&LinkError::ClassCast { from, to }, None))
    }

    pub(crate) fn bad_index(&mut self, index: i32, length: usize) -> Thrown {
        let message = match self.platform {
            clinit_linker::Platform::Android(_) => format!("length={length}; index={index}"),
            clinit_linker::Platform::Jvm { release: ..=8 } => index.to_string(),
            clinit_linker::Platform::Jvm { .. } => format!("Index {index} out of bounds for length {length}"),
        };
        self.throw("java/lang/ArrayIndexOutOfBoundsException", message)
    }

    fn bad_array_store(&mut self, array: Obj, element: Obj) -> Thrown {
        let (array, element) = (self.class_of(array), self.class_of(element));
        let message = if self.platform.is_android() {
            format!("{} cannot be stored in an array of type {}", element.source_name(), array.source_name())
        } else {
            element.binary_name()
        };
        self.throw("java/lang/ArrayStoreException", message)
    }
}

/// A length that is too large for an array becomes one that fails as such.
fn saturated(length: usize) -> i32 {
    i32::try_from(length).unwrap_or(i32::MAX)
}
