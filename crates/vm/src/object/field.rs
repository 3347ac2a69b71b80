//! Reading and writing fields.

use std::marker::PhantomData;

use crate::tables::Place;
use crate::{FieldId, JavaType, Kind, Obj, Result, Thread, Value};

/// A field of a boot class, by name: `const FD: Field<i32> = Field::new("java/io/FileDescriptor", "fd");`
///
/// `Field<Obj>` throws `NullPointerException` where `Field<Option<Obj>>` gives `None`.
#[derive(Clone, Copy, Debug)]
pub struct Field<T> {
    class: &'static str,
    name: &'static str,
    value: PhantomData<T>,
}

impl<T> Field<T> {
    /// `class` declares or inherits the field.
    pub const fn new(class: &'static str, name: &'static str) -> Field<T> {
        Field { class, name, value: PhantomData }
    }
}

impl Thread {
    #[inline]
    pub fn get<T: JavaType>(&mut self, object: Obj, field: Field<T>) -> Result<T> {
        let offset = self.offset_of(field)?;
        let bits = self.heap.read_bits(object, offset, T::KIND);
        self.typed(bits)
    }

    #[inline]
    pub fn set<T: JavaType>(&mut self, object: Obj, field: Field<T>, value: T) -> Result<()> {
        let offset = self.offset_of(field)?;
        self.heap.write(object, offset, value);
        Ok(())
    }

    /// Loads the field's class, but does not initialise it.
    pub fn get_static<T: JavaType>(&mut self, field: Field<T>) -> Result<T> {
        let holder = self.holder_of(field)?;
        self.get(holder, field)
    }

    pub fn set_static<T: JavaType>(&mut self, field: Field<T>, value: T) -> Result<()> {
        let (holder, offset) = (self.holder_of(field)?, self.offset_of(field)?);
        self.expect_write_at(self.mirrored(holder), offset);
        self.set(holder, field, value)
    }

    /// Whether this JDK has the field.
    pub fn has_field<T: JavaType>(&mut self, field: Field<T>) -> Result<bool> {
        Ok(self.find_place(field.class, field.name, T::KIND)?.is_some())
    }

    #[inline]
    pub fn offset_of<T: JavaType>(&mut self, field: Field<T>) -> Result<u32> {
        Ok(self.place_of(field.class, field.name, T::KIND)?.offset)
    }

    /// Reads any field. For a static one, `object` is its class's mirror.
    pub fn get_field(&mut self, object: Obj, field: FieldId) -> Value {
        let (offset, kind) = self.field_slot(field);
        let bits = self.heap.read_bits(object, offset, kind);
        self.root_bits(kind, bits);
        Value::from_bits(kind, bits)
    }

    pub fn set_field(&mut self, object: Obj, field: FieldId, value: Value) {
        let (offset, kind) = self.field_slot(field);
        self.heap.write_bits(object, offset, kind, value.bits());
    }

    /// Roots a value that was read or returned, and gives it its Rust type.
    #[inline]
    pub(crate) fn typed<T: JavaType>(&mut self, bits: u64) -> Result<T> {
        self.root_bits(T::KIND, bits);
        T::from_bits(bits).ok_or_else(|| self.null_pointer())
    }

    fn holder_of<T: JavaType>(&mut self, field: Field<T>) -> Result<Obj> {
        let holder = self.place_of(field.class, field.name, T::KIND)?.holder;
        holder.ok_or_else(|| self.throw("java/lang/IncompatibleClassChangeError", field.name))
    }

    #[inline]
    fn place_of(&mut self, class: &'static str, name: &'static str, kind: Kind) -> Result<Place> {
        match self.members.0.get(&(class as _, name as _)) {
            Some(&place) => Ok(place),
            None => self.find_place(class, name, kind)?.ok_or_else(|| {
                self.throw("java/lang/NoSuchFieldError", format_args!("{class}.{name} of type {}", kind.letter()))
            }),
        }
    }

    fn find_place(&mut self, class: &'static str, name: &'static str, kind: Kind) -> Result<Option<Place>> {
        let id = self.boot_class(class)?;
        let place = self.superclasses(id).find_map(|owner| {
            let slot = owner.slot_named(name).filter(|slot| slot.kind == kind)?;
            Some(Place { holder: slot.is_static.then(|| owner.mirror()), offset: slot.offset })
        });
        self.members.0.extend(place.map(|place| ((class as _, name as _), place)));
        Ok(place)
    }
}
