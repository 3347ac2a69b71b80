//! A derived class: its definition, its loader and its place in the hierarchy. It never changes.

use std::fmt;
use std::sync::{Arc, OnceLock};

use clinit_model::{AccessFlags, ClassDef, Format};

use crate::nest::Nest;
use crate::{ClassId, Definition, Field, LoaderId, Method};

pub struct Class {
    pub id: ClassId,
    /// The defining loader; for an array, that of its element.
    pub loader: LoaderId,
    /// Where the bytes came from, as ART's messages give it.
    pub location: Arc<str>,
    kind: Kind,
    access: AccessFlags,
    superclass: Option<Arc<Class>>,
    interfaces: Box<[Arc<Class>]>,
    /// The superclasses, `Object` first, so that a subclass test is one comparison.
    ancestors: Box<[ClassId]>,
    all_interfaces: Box<[Arc<Class>]>,
    /// The length of the longest chain of supertypes.
    pub(crate) depth: u32,
    /// JDK 8 to 21 generate reflection accessors, which may touch anything.
    pub is_magic_accessor: bool,
    pub(crate) nest: OnceLock<Nest>,
}

#[expect(clippy::large_enum_variant, reason = "nearly every class is a defined one")]
enum Kind {
    Defined { def: ClassDef, hidden_name: Option<Box<str>> },
    Array { name: Box<str>, component: Arc<Class> },
    Primitive { descriptor: u8 },
}

/// What every array class extends and implements.
#[derive(Clone, Debug)]
pub struct ArraySupertypes {
    pub object: Arc<Class>,
    pub cloneable: Arc<Class>,
    pub serializable: Arc<Class>,
}

const MAGIC_ACCESSORS: [&str; 2] = ["jdk/internal/reflect/MagicAccessorImpl", "sun/reflect/MagicAccessorImpl"];

impl Class {
    /// Makes a class from supertypes that are already known, with no checks: for restoring what [`derive`] once made.
    ///
    /// [`derive`]: crate::derive
    pub fn assemble(definition: Definition, superclass: Option<Arc<Class>>, interfaces: Vec<Arc<Class>>) -> Class {
        let Definition { id, loader, location, def, hidden_name, nest_host } = definition;
        let is_magic_accessor = superclass.as_ref().is_some_and(|superclass| superclass.is_magic_accessor)
            || loader == LoaderId::BOOT && MAGIC_ACCESSORS.contains(&def.name());
        let nest = nest_host.map_or_else(OnceLock::new, |host| Nest::Member(host).into());
        let access = def.access();
        let kind = Kind::Defined { def, hidden_name };
        Class { is_magic_accessor, nest, ..Class::new(id, loader, location, kind, access, superclass, interfaces) }
    }

    pub fn array(id: ClassId, component: &Arc<Class>, supertypes: &ArraySupertypes) -> Class {
        let name = format!("[{}", component.descriptor()).into();
        let access = component.access & AccessFlags::PUBLIC | AccessFlags::FINAL | AccessFlags::ABSTRACT;
        let kind = Kind::Array { name, component: component.clone() };
        let ArraySupertypes { object, cloneable, serializable } = supertypes.clone();
        let location = component.location.clone();
        Class::new(id, component.loader, location, kind, access, Some(object), vec![cloneable, serializable])
    }

    /// The class of the primitive type, or `void`, whose descriptor is this letter.
    pub fn primitive(id: ClassId, descriptor: u8) -> Class {
        let access = AccessFlags::PUBLIC | AccessFlags::FINAL | AccessFlags::ABSTRACT;
        Class::new(id, LoaderId::BOOT, Arc::default(), Kind::Primitive { descriptor }, access, None, Vec::new())
    }

    fn new(
        id: ClassId,
        loader: LoaderId,
        location: Arc<str>,
        kind: Kind,
        access: AccessFlags,
        superclass: Option<Arc<Class>>,
        interfaces: Vec<Arc<Class>>,
    ) -> Class {
        let ancestors = superclass.as_ref().map(|parent| parent.ancestors.iter().copied().chain([parent.id]).collect());
        Class {
            id,
            loader,
            location,
            kind,
            access,
            ancestors: ancestors.unwrap_or_default(),
            all_interfaces: all_interfaces(superclass.as_deref(), &interfaces),
            depth: superclass.iter().chain(&interfaces).map(|supertype| supertype.depth + 1).max().unwrap_or(0),
            superclass,
            interfaces: interfaces.into(),
            is_magic_accessor: false,
            nest: OnceLock::new(),
        }
    }

    /// `None` for an array or a primitive type.
    pub fn def(&self) -> Option<&ClassDef> {
        match &self.kind {
            Kind::Defined { def, .. } => Some(def),
            _ => None,
        }
    }

    /// The internal name: `java/lang/String`, `[I`, `int`, or for a hidden class `p/Lambda+0x1f`.
    pub fn name(&self) -> &str {
        match &self.kind {
            Kind::Defined { hidden_name: Some(name), .. } | Kind::Array { name, .. } => name,
            Kind::Defined { def, .. } => def.name(),
            Kind::Primitive { descriptor } => primitive_name(*descriptor),
        }
    }

    /// What `Class.getName` gives.
    pub fn java_name(&self) -> String {
        let mut name = self.name().replace('/', ".");
        if let Some(plus) = name.rfind('+').filter(|_| self.element().is_hidden()) {
            name.replace_range(plus..=plus, "/");
        }
        name
    }

    pub fn descriptor(&self) -> String {
        match &self.kind {
            Kind::Defined { .. } => format!("L{};", self.name()),
            Kind::Array { name, .. } => name.to_string(),
            Kind::Primitive { descriptor } => char::from(*descriptor).into(),
        }
    }

    /// The internal name of the package, which for an array is its element's.
    pub fn package(&self) -> &str {
        self.element().name().rsplit_once('/').map_or("", |(package, _)| package)
    }

    /// JVMS §5.3: a run-time package is a name and a loader.
    pub fn is_in_package_of(&self, other: &Class) -> bool {
        self.loader == other.loader && self.package() == other.package()
    }

    pub fn access(&self) -> AccessFlags {
        self.access
    }

    pub fn is_interface(&self) -> bool {
        self.access.is_interface()
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array { .. })
    }

    pub fn is_primitive(&self) -> bool {
        self.primitive_descriptor().is_some()
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self.kind, Kind::Defined { hidden_name: Some(_), .. })
    }

    /// Whether the class came from a dex, so that its code follows Android's rules.
    pub fn is_dex(&self) -> bool {
        self.def().is_some_and(|def| def.format() == Format::Dex)
    }

    /// `None` unless the class came from a class file.
    pub(crate) fn major_version(&self) -> Option<u16> {
        Some(self.def()?.class_file()?.version().major)
    }

    pub fn primitive_descriptor(&self) -> Option<u8> {
        match self.kind {
            Kind::Primitive { descriptor } => Some(descriptor),
            _ => None,
        }
    }

    pub fn component(&self) -> Option<&Arc<Class>> {
        match &self.kind {
            Kind::Array { component, .. } => Some(component),
            _ => None,
        }
    }

    /// The innermost component of an array, or else the class itself.
    pub fn element(&self) -> &Class {
        self.component().map_or(self, |component| component.element())
    }

    /// `Object` for an interface or an array.
    pub fn superclass(&self) -> Option<&Arc<Class>> {
        self.superclass.as_ref()
    }

    /// This class and then its superclasses.
    pub fn lineage(self: &Arc<Class>) -> impl Iterator<Item = &Arc<Class>> {
        std::iter::successors(Some(self), |class| class.superclass())
    }

    /// The direct superinterfaces, as declared.
    pub fn interfaces(&self) -> &[Arc<Class>] {
        &self.interfaces
    }

    /// Every superinterface, once: the superclass's first, and each after those that it extends.
    pub fn all_interfaces(&self) -> &[Arc<Class>] {
        &self.all_interfaces
    }

    /// Whether `other` is this class or one of its superclasses.
    #[inline]
    pub fn is_subclass_of(&self, other: &Class) -> bool {
        self.id == other.id || self.ancestors.get(other.ancestors.len()) == Some(&other.id)
    }

    /// Whether a value of this class may be cast to `other` (JVMS §6.5, `checkcast`).
    #[inline]
    pub fn is_subtype_of(&self, other: &Class) -> bool {
        if self.is_subclass_of(other) {
            return true;
        }
        if other.is_interface() {
            return self.all_interfaces.iter().any(|interface| interface.id == other.id);
        }
        matches!((self.component(), other.component()), (Some(from), Some(to)) if from.is_subtype_of(to))
    }

    /// The method of this name and descriptor that the class itself declares.
    pub fn method(self: &Arc<Class>, name: &str, descriptor: &str) -> Option<Method> {
        Some(Method { class: self.clone(), index: self.def()?.find_method(name, descriptor)?.index() })
    }

    /// The field of this name and descriptor that the class itself declares.
    pub fn field(self: &Arc<Class>, name: &str, descriptor: &str) -> Option<Field> {
        Some(Field { class: self.clone(), index: self.def()?.find_field(name, descriptor)?.index() })
    }

    /// Whether this is an interface with an instance method that has a body.
    pub fn declares_default_methods(&self) -> bool {
        let has_body = |access: AccessFlags| !access.is_abstract() && !access.is_static();
        self.is_interface() && self.def().is_some_and(|def| def.methods().any(|method| has_body(method.access())))
    }

    /// The interfaces to initialise, in order, after the superclass and before this class (JVMS §5.5, step 7).
    pub fn interfaces_to_initialize(&self) -> Vec<Arc<Class>> {
        if self.is_interface() {
            return Vec::new();
        }
        let mut interfaces = all_interfaces(None, &self.interfaces).into_vec();
        interfaces.retain(|interface| interface.declares_default_methods());
        interfaces
    }
}

fn all_interfaces(superclass: Option<&Class>, direct: &[Arc<Class>]) -> Box<[Arc<Class>]> {
    let mut all = superclass.map(|superclass| superclass.all_interfaces.to_vec()).unwrap_or_default();
    for interface in direct.iter().flat_map(|interface| interface.all_interfaces.iter().chain([interface])) {
        if all.iter().all(|known| known.id != interface.id) {
            all.push(interface.clone());
        }
    }
    all.into()
}

fn primitive_name(descriptor: u8) -> &'static str {
    match descriptor {
        b'Z' => "boolean",
        b'B' => "byte",
        b'C' => "char",
        b'S' => "short",
        b'I' => "int",
        b'J' => "long",
        b'F' => "float",
        b'D' => "double",
        _ => "void",
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Class) -> bool {
        self.id == other.id
    }
}

impl Eq for Class {}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.name(), self.loader.0)
    }
}
