//! Questions about reference types. Most can be answered from the names alone, and a class is looked up only for the
//! rest.

use std::sync::Arc;

use clinit_dex::{DexFile, TypeIdx};
use clinit_linker::Class;
use clinit_model::descriptor::{class_name_of, java_type};
use rustc_hash::FxHashMap;

use super::types::Type;

/// The name of a class or array type: one of the dex's type ids, or a number that the verifier gave to a type which it
/// derived. Two different values may stand for the same descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name(u32);

/// Instructions imply these types without naming them.
const IMPLIED: [&str; 6] = [
    "Ljava/lang/Object;",
    "Ljava/lang/String;",
    "Ljava/lang/Class;",
    "Ljava/lang/Throwable;",
    "Ljava/lang/invoke/MethodHandle;",
    "Ljava/lang/invoke/MethodType;",
];

impl Name {
    const FIRST_IMPLIED: u32 = 1 << 31;
    const FIRST_DERIVED: u32 = Name::FIRST_IMPLIED + IMPLIED.len() as u32;

    pub const OBJECT: Name = Name(Name::FIRST_IMPLIED);
    pub const STRING: Name = Name(Name::FIRST_IMPLIED + 1);
    pub const CLASS: Name = Name(Name::FIRST_IMPLIED + 2);
    pub const THROWABLE: Name = Name(Name::FIRST_IMPLIED + 3);
    pub const METHOD_HANDLE: Name = Name(Name::FIRST_IMPLIED + 4);
    pub const METHOD_TYPE: Name = Name(Name::FIRST_IMPLIED + 5);

    pub fn type_idx(self) -> Option<TypeIdx> {
        (self.0 < Name::FIRST_IMPLIED).then_some(TypeIdx(self.0))
    }
}

impl From<TypeIdx> for Name {
    fn from(index: TypeIdx) -> Name {
        Name(index.0)
    }
}

/// Whether a value may be used as a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Yes,
    No,
    /// It depends on a class that cannot be found.
    Unproven,
}

pub(super) struct Hierarchy<'a> {
    dex: &'a DexFile,
    /// The class being verified.
    pub own: Name,
    find: &'a mut dyn FnMut(&str) -> Option<Arc<Class>>,
    classes: FxHashMap<Name, Option<Arc<Class>>>,
    /// The descriptors of components and of common supertypes.
    derived: Vec<Box<str>>,
    derived_names: FxHashMap<Box<str>, Name>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(
        dex: &'a DexFile,
        own: TypeIdx,
        class: &Arc<Class>,
        find: &'a mut dyn FnMut(&str) -> Option<Arc<Class>>,
    ) -> Hierarchy<'a> {
        let mut classes = FxHashMap::with_capacity_and_hasher(14, Default::default());
        classes.insert(own.into(), Some(class.clone()));
        Hierarchy { dex, own: own.into(), find, classes, derived: Vec::new(), derived_names: FxHashMap::default() }
    }

    /// The type of a value that is declared with this type id.
    #[inline]
    pub fn declared(&self, index: TypeIdx) -> Type {
        match self.bytes(index.into()) {
            [b'L' | b'[', ..] => Type::of(index.into()),
            [primitive] => Type::of_primitive(*primitive),
            _ => Type::Conflict,
        }
    }

    #[inline]
    fn bytes(&self, name: Name) -> &[u8] {
        match name.type_idx() {
            Some(index) => self.dex.type_id(index).and_then(|string| self.dex.string_bytes(string)).unwrap_or_default(),
            None => self.descriptor(name).as_bytes(),
        }
    }

    pub fn descriptor(&self, name: Name) -> &str {
        match name.0 {
            index @ ..Name::FIRST_IMPLIED => self.dex.type_descriptor(TypeIdx(index)).unwrap_or_default(),
            index @ Name::FIRST_DERIVED.. => &self.derived[(index - Name::FIRST_DERIVED) as usize],
            index => IMPLIED[(index - Name::FIRST_IMPLIED) as usize],
        }
    }

    fn intern(&mut self, descriptor: &str) -> Name {
        if let Some(&name) = self.derived_names.get(descriptor) {
            return name;
        }
        let name = Name(Name::FIRST_DERIVED + self.derived.len() as u32);
        self.derived.push(descriptor.into());
        self.derived_names.insert(descriptor.into(), name);
        name
    }

    pub fn class(&mut self, name: Name) -> Option<Arc<Class>> {
        self.look_up(name);
        self.known(name).cloned()
    }

    #[inline]
    fn look_up(&mut self, name: Name) {
        if !self.classes.contains_key(&name) {
            let descriptor = match name.type_idx() {
                Some(index) => self.dex.type_descriptor(index).unwrap_or_default(),
                None => &String::from(self.descriptor(name)),
            };
            let class = (self.find)(class_name_of(descriptor));
            self.classes.insert(name, class);
        }
    }

    #[inline]
    fn known(&self, name: Name) -> Option<&Arc<Class>> {
        self.classes.get(&name)?.as_ref()
    }

    /// Whether the class being verified or one of its supertypes has this name. If none has, the name cannot mean one of
    /// them, whatever class a loader gives for it.
    pub fn may_be_supertype_of_own(&self, name: Name) -> bool {
        let Some(own) = self.known(self.own) else { return true };
        let wanted = class_name_of(self.descriptor(name));
        own.lineage().chain(own.all_interfaces()).any(|supertype| supertype.name() == wanted)
    }

    pub fn is_object(&self, name: Name) -> bool {
        self.bytes(name) == IMPLIED[0].as_bytes()
    }

    /// The type of an array's elements; `None` if `ty` is no array.
    pub fn component(&mut self, ty: Type) -> Option<Type> {
        match ty {
            Type::Unresolved { dimensions } => Some(Type::Unresolved { dimensions: dimensions.checked_sub(1)? }),
            Type::Reference { name, .. } => match self.bytes(name) {
                [b'[', primitive] => Some(Type::of_primitive(*primitive)),
                [b'[', ..] => Some(Type::of(self.intern(&String::from(&self.descriptor(name)[1..])))),
                _ => None,
            },
            _ => None,
        }
    }

    /// How many times `aget-object` can be applied to a value of the type.
    fn reference_dimensions(&self, ty: Type) -> u8 {
        match ty {
            Type::Unresolved { dimensions } => dimensions,
            Type::Reference { name, .. } => {
                let descriptor = self.bytes(name);
                let brackets = descriptor.iter().take_while(|&&byte| byte == b'[').count();
                brackets.saturating_sub((!descriptor.ends_with(b";")).into()).try_into().unwrap_or(u8::MAX)
            }
            _ => 0,
        }
    }

    /// Whether a value of the type `ty` may be used as a `wanted`. Any object passes for an interface, because
    /// `invoke-interface` checks its receiver when it runs.
    #[inline]
    pub fn fit(&mut self, ty: Type, wanted: Name) -> Fit {
        match ty {
            Type::Reference { name, .. } if name == wanted => Fit::Yes,
            Type::Reference { name, .. } => self.fit_by_class(ty, Some(name), wanted),
            Type::Unresolved { .. } => self.fit_by_class(ty, None, wanted),
            _ if ty.is_null() => Fit::Yes,
            _ => Fit::No,
        }
    }

    fn fit_by_class(&mut self, ty: Type, name: Option<Name>, wanted: Name) -> Fit {
        let descriptor = self.bytes(wanted);
        if descriptor == IMPLIED[0].as_bytes()
            || name.is_some_and(|name| self.bytes(name) == descriptor)
            || descriptor == b"[Ljava/lang/Object;" && self.reference_dimensions(ty) > 0
        {
            return Fit::Yes;
        }
        self.look_up(wanted);
        match self.known(wanted) {
            None => return Fit::Unproven,
            Some(class) if class.is_interface() => return Fit::Yes,
            Some(_) => name.into_iter().for_each(|name| self.look_up(name)),
        }
        match name.and_then(|name| self.known(name)).zip(self.known(wanted)) {
            Some((class, wanted)) if class.is_subtype_of(wanted) => Fit::Yes,
            Some(_) => Fit::No,
            None => Fit::Unproven,
        }
    }

    /// The type of a register that holds `old` on one path and `new` on another. If `old` covers both, it is given
    /// unchanged.
    #[inline]
    pub fn merge(&mut self, old: Type, new: Type) -> Type {
        if old == new { old } else { old.merge(new).unwrap_or_else(|| self.merge_objects(old, new)) }
    }

    fn merge_objects(&mut self, old: Type, new: Type) -> Type {
        let names = [old, new].map(|ty| if let Type::Reference { name, .. } = ty { Some(name) } else { None });
        if let Some(object) = names.into_iter().flatten().find(|&name| self.is_object(name)) {
            return Type::of(object);
        }
        let joined = names[0].zip(names[1]).and_then(|(old, new)| self.join_names(old, new));
        joined.map(Type::of).unwrap_or_else(|| Type::Unresolved {
            dimensions: self.reference_dimensions(old).min(self.reference_dimensions(new)),
        })
    }

    fn join_names(&mut self, old: Name, new: Name) -> Option<Name> {
        if self.bytes(old) == self.bytes(new) {
            return Some(old);
        }
        let (old_class, new_class) = (self.class(old)?, self.class(new)?);
        let joined = self.join(&old_class, &new_class)?;
        if joined == old_class || joined == new_class {
            return Some(if joined == old_class { old } else { new });
        }
        Some(self.name_of(joined))
    }

    pub fn name_of(&mut self, class: Arc<Class>) -> Name {
        let name = self.intern(&class.descriptor());
        self.classes.entry(name).or_insert(Some(class));
        name
    }

    /// The nearest common superclass, or if either is an interface, the last interface that both have.
    fn join(&mut self, a: &Arc<Class>, b: &Arc<Class>) -> Option<Arc<Class>> {
        if b.is_subtype_of(a) || a.is_subtype_of(b) {
            return Some(if b.is_subtype_of(a) { a } else { b }.clone());
        }
        if let Some((a, b)) = a.component().zip(b.component()).filter(|(a, b)| !a.is_primitive() && !b.is_primitive()) {
            let array = format!("[{}", self.join(a, b)?.descriptor());
            return (self.find)(&array);
        }
        let interfaces = if a.is_interface() || b.is_interface() { a.all_interfaces() } else { &[] };
        interfaces.iter().rev().chain(a.lineage()).find(|supertype| b.is_subtype_of(supertype)).cloned()
    }

    /// The type as ART's messages give it.
    pub fn show(&mut self, ty: Type) -> String {
        let constant = |half, value: i32, precise| {
            let precision = if precise { "Precise" } else { "Imprecise" };
            let value = if i16::try_from(value).is_ok() { value.to_string() } else { format!("{value:#x}") };
            format!("{precision} {half}Constant: {value}")
        };
        match ty {
            Type::Constant { value: 0, .. } => "Zero/null".into(),
            Type::Constant { value, precise } => constant("", value, precise),
            Type::ConstantLow { value, precise } => constant("Low-half ", value, precise),
            Type::ConstantHigh { value, precise } => constant("High-half ", value, precise),
            Type::LongLow => "Long (Low Half)".into(),
            Type::LongHigh => "Long (High Half)".into(),
            Type::DoubleLow => "Double (Low Half)".into(),
            Type::DoubleHigh => "Double (High Half)".into(),
            Type::Null => "null".into(),
            Type::Reference { name, precise } => {
                let quality = match self.class(name) {
                    None => "Unresolved ",
                    Some(class) if precise || class.element().access().is_final() => "Precise ",
                    Some(_) => "",
                };
                format!("{quality}Reference: {}", self.java_name(name))
            }
            Type::Unresolved { .. } => "UnresolvedMergedReferences".into(),
            Type::Uninitialized { class, pc } => {
                let name = TypeIdx(class.into()).into();
                let quality = if self.class(name).is_none() { "Unresolved And " } else { "" };
                format!("{quality}Uninitialized Reference: {} Allocation PC: {pc}", self.java_name(name))
            }
            Type::UninitializedThis => {
                format!("Uninitialized This Reference: {}Allocation PC: 0", self.java_name(self.own))
            }
            Type::Undefined
            | Type::Conflict
            | Type::Boolean
            | Type::Byte
            | Type::Short
            | Type::Char
            | Type::Integer
            | Type::Float => format!("{ty:?}"),
        }
    }

    fn java_name(&self, name: Name) -> String {
        java_type(self.descriptor(name))
    }
}
