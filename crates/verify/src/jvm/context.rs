//! What the verification of one class keeps from method to method: its pool as types, and the work done so far.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use clinit_classfile::{ClassFile, Code, Constant, ConstantPool, CpIndex, Member};
use clinit_linker::{Class, ErrorClass};
use clinit_model::FieldType;
use hashbrown::HashMap;

use super::types::{Type, WELL_KNOWN};
use super::{Enough, Place, Step, Stop, Surroundings};
use crate::limits::{MAX_CLASS_FILE_WORK, WORK_PER_KEPT_TYPE};

pub(super) const CONSTRUCTOR: &[u8] = b"<init>";

pub(super) struct Context<'a> {
    pub class: &'a Arc<Class>,
    pub file: &'a ClassFile,
    pub pool: &'a ConstantPool,
    pub release: u32,
    pub surroundings: &'a mut dyn Surroundings,
    pub place: Place,
    pub this: Type,
    /// The superclasses, nearest first.
    pub superclasses: Vec<Type>,
    pub names: Vec<Name<'a>>,
    positions: HashMap<Cow<'a, str>, u32>,
    slots: Vec<Slot>,
    /// The parameter types of all the signatures read so far, one after another. A [`Signature`] holds a range of this.
    parameters: Vec<Type>,
    work_left: usize,
}

pub(super) struct Name<'a> {
    pub text: Cow<'a, str>,
    /// The outcome of loading the class, once that has been tried.
    pub class: Option<Option<Arc<Class>>>,
}

/// What a slot of the pool has been read as.
#[derive(Clone, Copy, Default)]
enum Slot {
    #[default]
    Unread,
    Type(Type),
    Signature(Signature),
}

/// A method descriptor.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    first: u32,
    count: u16,
    /// [`Type::TOP`] for `void`.
    pub result: Type,
}

impl Signature {
    /// The positions to give [`Context::parameter`].
    pub fn parameters(self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.count)
    }
}

/// A field, a method or a call site that an instruction names.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    /// [`Type::TOP`] for a call site.
    pub owner: Type,
    pub name: CpIndex,
    pub descriptor: CpIndex,
}

impl<'a> Context<'a> {
    pub fn new(
        class: &'a Arc<Class>,
        file: &'a ClassFile,
        release: u32,
        surroundings: &'a mut dyn Surroundings,
    ) -> Self {
        let pool = file.pool();
        let expected_names = WELL_KNOWN.len() + pool.slot_count() / 8;
        let mut cx = Context {
            class,
            file,
            pool,
            release,
            surroundings,
            place: Place::default(),
            this: Type::TOP,
            superclasses: Vec::new(),
            names: Vec::with_capacity(expected_names),
            positions: HashMap::with_capacity(expected_names),
            slots: vec![Slot::Unread; pool.slot_count()],
            parameters: Vec::with_capacity(expected_names),
            work_left: MAX_CLASS_FILE_WORK,
        };
        for name in WELL_KNOWN {
            cx.named(name);
        }
        cx.this = cx.named(class.name());
        cx.superclasses = class.lineage().skip(1).map(|superclass| cx.named(superclass.name())).collect();
        cx
    }

    pub fn method_count(&self) -> u32 {
        self.file.methods().len() as u32
    }

    /// Makes `method` the current method.
    pub fn enter(&mut self, method: u32) -> &mut Self {
        self.place = Place { method, pc: 0 };
        self
    }

    pub fn method(&self) -> Member<'a> {
        self.file.method(self.place.method as usize)
    }

    /// The current method's code, unless it is abstract or native.
    pub fn code(&self) -> Step<Option<Code<'a>>> {
        self.method()
            .code()
            .map_err(|error| Stop::rejected(ErrorClass::ClassFormat, error.java_message(self.class.name())))
    }

    /// Appends the locals that the current method starts with, and gives its result type.
    pub fn arguments(&mut self, locals: &mut Vec<Type>) -> Step<Type> {
        let method = self.method();
        let name = self.bytes(method.name_index());
        if !clinit_model::AccessFlags::from(method.access_flags()).is_static() && name != b"<clinit>" {
            let is_unfinished = name == CONSTRUCTOR && self.this != Type::OBJECT;
            locals.push(if is_unfinished { Type::UNINITIALIZED_THIS } else { self.this });
        }
        let signature = self.signature(method.descriptor_index())?;
        locals.extend(self.parameters[signature.parameters()].iter().flat_map(|parameter| parameter.slots()));
        Ok(signature.result)
    }

    pub fn report(&mut self, stop: Stop) -> Result<(), Enough> {
        match stop {
            Stop::Rejected(rejection) => self.surroundings.reject(rejection.thrown, self.place)?,
            Stop::Enough => return Err(Enough),
        }
        if self.work_left == 0 { Err(Enough) } else { Ok(()) }
    }

    pub fn work_done(&self) -> usize {
        MAX_CLASS_FILE_WORK - self.work_left
    }

    /// Charges the class's budget for looking at this many types, and rejects the class if it is used up.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Step {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 { Err(self.too_complex()) } else { Ok(()) }
    }

    /// Charges the class's budget for storing this many types.
    #[inline]
    pub fn keep(&mut self, types: usize) -> Step {
        self.spend(types * WORK_PER_KEPT_TYPE)
    }

    #[cold]
    fn too_complex(&self) -> Stop {
        let message = format!("Class {} is too complex for clinit to verify", self.class.java_name());
        Stop::rejected_for_good(ErrorClass::Verify, message)
    }

    #[inline]
    pub fn bytes(&self, index: CpIndex) -> &'a [u8] {
        self.pool.utf8_bytes(index).unwrap_or_default()
    }

    pub fn text(&self, index: CpIndex) -> &'a str {
        self.pool.utf8(index).unwrap_or_default()
    }

    /// The type of the class with this name.
    #[inline]
    pub fn named(&mut self, name: impl Into<Cow<'a, str>>) -> Type {
        const { assert!(MAX_CLASS_FILE_WORK / WORK_PER_KEPT_TYPE / 2 < Type::MAX_CLASSES) };
        Type::class(*self.positions.entry(name.into()).or_insert_with_key(|text| {
            self.names.push(Name { text: text.clone(), class: None });
            self.names.len() as u32 - 1
        }))
    }

    fn of_field_type(&mut self, field: FieldType<'a>) -> Type {
        match field {
            FieldType::Primitive(primitive) => Type::of_kind(primitive.stack_kind()),
            FieldType::Reference(name) if !name.starts_with('[') => self.named(name),
            FieldType::Reference(name) => match (field.element(), u8::try_from(field.dimensions())) {
                (FieldType::Primitive(element), Ok(dimensions)) => Type::primitive(element).with_dimensions(dimensions),
                (FieldType::Reference(element), Ok(dimensions)) if element != name => {
                    self.named(element).with_dimensions(dimensions)
                }
                // A class of the JDK's own loaders has had no format check, so the name may be malformed. It is kept as
                // a class name, which will fail to load.
                _ => self.named(name),
            },
        }
    }

    /// The type that a `Class` entry names; `None` if there is no such entry.
    #[inline]
    pub fn class_at(&mut self, index: CpIndex) -> Option<Type> {
        let name = self.pool.class_name_index(index)?;
        Some(match self.slots[usize::from(index.0)] {
            Slot::Type(found) => found,
            _ => self.read_class(index, name),
        })
    }

    fn read_class(&mut self, index: CpIndex, name: CpIndex) -> Type {
        let name = self.text(name);
        // A hidden class's own name means the class itself only in a `Class` entry. In a descriptor, it means whatever
        // class the loader has by that name.
        let is_this = self.class.is_hidden() && name == self.file.name();
        let found = if is_this { self.this } else { self.of_field_type(FieldType::Reference(name)) };
        self.slots[usize::from(index.0)] = Slot::Type(found);
        found
    }

    /// The type that a field descriptor stands for on the stack.
    #[inline]
    pub fn field_type(&mut self, descriptor: CpIndex) -> Type {
        if let Some(&Slot::Type(found)) = self.slots.get(usize::from(descriptor.0)) {
            return found;
        }
        let Some(field) = FieldType::parse(self.text(descriptor)) else { return Type::TOP };
        let found = self.of_field_type(field);
        self.slots[usize::from(descriptor.0)] = Slot::Type(found);
        found
    }

    #[inline]
    pub fn signature(&mut self, descriptor: CpIndex) -> Step<Signature> {
        match self.slots.get(usize::from(descriptor.0)) {
            Some(&Slot::Signature(found)) => Ok(found),
            _ => self.read_signature(descriptor),
        }
    }

    fn read_signature(&mut self, descriptor: CpIndex) -> Step<Signature> {
        let first = self.parameters.len();
        let mut rest = self.text(descriptor).trim_start_matches('(');
        while let Some((parameter, after)) = FieldType::split_first(rest) {
            let parameter = self.of_field_type(parameter);
            self.parameters.push(parameter);
            rest = after;
        }
        let result =
            FieldType::parse(rest.trim_start_matches(')')).map_or(Type::TOP, |declared| self.of_field_type(declared));
        let count = self.parameters.len() - first;
        // Each parameter is charged twice: for its type, and for the name that it may have added to the table.
        self.keep(2 * count)?;
        let signature = Signature { first: first as u32, count: count as u16, result };
        self.slots[usize::from(descriptor.0)] = Slot::Signature(signature);
        Ok(signature)
    }

    #[inline]
    pub fn parameter(&self, position: usize) -> Type {
        self.parameters[position]
    }

    pub fn parameter_slots(&self, signature: Signature) -> usize {
        self.parameters[signature.parameters()].iter().map(|parameter| 1 + usize::from(parameter.is_wide())).sum()
    }

    /// Reads a reference; `class` is `None` for a call site.
    #[inline]
    pub fn reference(&mut self, class: Option<CpIndex>, name_and_type: CpIndex) -> Reference {
        let (name, descriptor) = self.pool.name_and_type_indices(name_and_type).unwrap_or_default();
        Reference { owner: class.and_then(|class| self.class_at(class)).unwrap_or_default(), name, descriptor }
    }

    /// What `ldc` or `ldc2_w` pushes; `None` if the slot holds nothing that can be loaded.
    pub fn constant_type(&mut self, index: CpIndex) -> Option<Type> {
        Some(match self.pool.get(index)? {
            Constant::Integer(_) => Type::INT,
            Constant::Float(_) => Type::FLOAT,
            Constant::Long(_) => Type::LONG,
            Constant::Double(_) => Type::DOUBLE,
            Constant::String(_) => Type::STRING,
            Constant::Class(_) => Type::CLASS,
            Constant::MethodType(_) => Type::METHOD_TYPE,
            Constant::MethodHandle { .. } => Type::METHOD_HANDLE,
            Constant::Dynamic { name_and_type, .. } => {
                self.field_type(self.pool.name_and_type_indices(name_and_type)?.1)
            }
            _ => return None,
        })
    }

    pub fn is_in_pool(&self, index: CpIndex) -> bool {
        (1..self.pool.slot_count()).contains(&index.0.into())
    }

    /// The internal name of a class or an array.
    pub fn name_of(&self, object: Type) -> String {
        let element = match (object.element_name(), object.element_primitive()) {
            (Some(name), _) if !object.is_array() => return self.names[name].text.to_string(),
            (Some(name), _) => format!("L{};", self.names[name].text),
            (None, primitive) => primitive.map_or("", |primitive| primitive.descriptor()).into(),
        };
        "[".repeat(object.dimensions().into()) + &element
    }
}
