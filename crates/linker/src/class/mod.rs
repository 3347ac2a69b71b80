//! A class once it has been derived: its definition, its loader and its supertypes. None of these ever changes.

mod definition;
mod hierarchy;
mod ids;
mod member;
mod nest;

use std::fmt;
use std::sync::{Arc, OnceLock};

use clinit_model::{AccessFlags, ClassDef, Format};

pub use self::definition::Definition;
pub(crate) use self::hierarchy::excess_supertypes;
pub use self::ids::{ClassId, FieldId, LoaderId, MethodId};
pub use self::member::{Field, Method};
pub(crate) use self::nest::{ClaimedHost, Nest, NestFault};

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
    /// The superclasses, `Object` first. A class has the same position in the list of each of its subclasses, so a
    /// subclass test is one comparison.
    ancestors: Box<[ClassId]>,
    all_interfaces: Box<[Arc<Class>]>,
    /// The length of the longest chain of supertypes.
    pub(crate) depth: u32,
    /// Whether this extends `MagicAccessorImpl`. JDK 8 to 21 generate such classes to implement reflection, and HotSpot
    /// neither verifies them nor checks their access.
    pub is_magic_accessor: bool,
    /// Set when an access to a private member first needs it.
    pub(crate) nest: OnceLock<Nest>,
    modifiers: OnceLock<u16>,
}

enum Kind {
    Defined { def: Arc<ClassDef>, hidden_name: Option<Box<str>> },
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

    /// The class of arrays of `component`. It has the loader and the visibility of its component (JVMS §5.3.3).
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
        Class {
            id,
            loader,
            location,
            kind,
            access,
            ancestors: hierarchy::ancestors(superclass.as_deref()),
            all_interfaces: hierarchy::all_interfaces(superclass.as_deref(), &interfaces),
            depth: hierarchy::depth(superclass.as_deref(), &interfaces),
            superclass,
            interfaces: interfaces.into(),
            is_magic_accessor: false,
            nest: OnceLock::new(),
            modifiers: OnceLock::new(),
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

    /// What `Class.getName` gives. There a hidden class has a slash before its suffix.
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
        clinit_model::descriptor::package_of(self.element().name())
    }

    /// Whether both are in one run-time package, which is a package's name together with a loader (JVMS §5.3).
    pub fn is_in_package_of(&self, other: &Class) -> bool {
        self.loader == other.loader && self.package() == other.package()
    }

    pub fn access(&self) -> AccessFlags {
        self.access
    }

    /// `Class.getModifiers`: those in the source, which for a nested class are not those that linking goes by.
    pub fn modifiers(&self) -> u16 {
        *self.modifiers.get_or_init(|| {
            let element = self.element();
            let nested = element.def().filter(|_| !element.is_hidden()).and_then(|def| def.as_inner_class());
            let access =
                nested.map_or(element.access(), |nested| nested.access) - AccessFlags::SUPER - AccessFlags::MODULE;
            let visibility = AccessFlags::PUBLIC | AccessFlags::PROTECTED | AccessFlags::PRIVATE;
            let of_array = access & visibility | AccessFlags::ABSTRACT | AccessFlags::FINAL;
            (if self.is_array() { of_array } else { access }).bits() as u16
        })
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

    /// The method of this name and descriptor that the class itself declares.
    pub fn method(self: &Arc<Class>, name: &str, descriptor: &str) -> Option<Method> {
        Some(Method { class: self.clone(), index: self.def()?.find_method(name, descriptor)?.index() })
    }

    /// The field of this name and descriptor that the class itself declares.
    pub fn field(self: &Arc<Class>, name: &str, descriptor: &str) -> Option<Field> {
        Some(Field { class: self.clone(), index: self.def()?.find_field(name, descriptor)?.index() })
    }

    /// The methods that the class itself declares.
    pub(crate) fn declared_methods(self: &Arc<Class>) -> impl Iterator<Item = Method> {
        let count = self.def().map_or(0, |def| def.methods().len());
        (0..count as u32).map(|index| Method { class: self.clone(), index })
    }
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
