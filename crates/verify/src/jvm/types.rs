//! Verification types (JVMS 4.10.1.2), each in one word so that frames compare and copy quickly.

use clinit_classfile::{ArrayKind, Kind, Primitive};

/// The low byte counts array dimensions, and the rest says what the element is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Type(u32);

// The first code of each kind of element. To the first two an offset in the bytecode is added, and to the third a
// position in the table of names.
const UNINITIALIZED: u32 = 1 << 16;
const RETURN_ADDRESSES: u32 = 2 << 16;
const CLASSES: u32 = 3 << 16;

/// The classes that every table of names starts with, in the order of their constants.
pub(super) const WELL_KNOWN: [&str; 8] = [
    "java/lang/Object",
    "java/lang/String",
    "java/lang/Throwable",
    "java/lang/Class",
    "java/lang/invoke/MethodType",
    "java/lang/invoke/MethodHandle",
    "java/lang/Cloneable",
    "java/io/Serializable",
];

impl Type {
    /// An unusable local; as a method's result, `void`.
    pub const TOP: Type = Type::element(0);
    pub const INT: Type = Type::primitive(Primitive::Int);
    pub const FLOAT: Type = Type::primitive(Primitive::Float);
    pub const LONG: Type = Type::primitive(Primitive::Long);
    pub const DOUBLE: Type = Type::primitive(Primitive::Double);
    pub const LONG_HIGH: Type = Type::element(9);
    pub const DOUBLE_HIGH: Type = Type::element(10);
    pub const NULL: Type = Type::element(11);
    pub const UNINITIALIZED_THIS: Type = Type::element(12);

    // No value has these types, but an instruction may ask for them.
    pub const ANY_REFERENCE: Type = Type::element(13);
    pub const ANY_NARROW: Type = Type::element(14);
    pub const ANY_WIDE: Type = Type::element(15);

    pub const OBJECT: Type = Type::class(0);
    pub const STRING: Type = Type::class(1);
    pub const THROWABLE: Type = Type::class(2);
    pub const CLASS: Type = Type::class(3);
    pub const METHOD_TYPE: Type = Type::class(4);
    pub const METHOD_HANDLE: Type = Type::class(5);
    pub const CLONEABLE: Type = Type::class(6);
    pub const SERIALIZABLE: Type = Type::class(7);

    /// How many classes there is room for.
    pub const MAX_CLASSES: usize = (1 << 24) - CLASSES as usize;

    const fn element(code: u32) -> Type {
        Type(code << 8)
    }

    /// The class at this position in the table of names.
    pub const fn class(name: u32) -> Type {
        Type::element(CLASSES + name)
    }

    /// The exact primitive type, for an array's element. On the stack and in locals, `boolean`, `byte`, `char` and
    /// `short` are all `int`.
    pub const fn primitive(primitive: Primitive) -> Type {
        Type::element(1 + primitive as u32)
    }

    /// What the `new` at `pc` makes.
    pub fn uninitialized(pc: u32) -> Type {
        Type::element(UNINITIALIZED + pc)
    }

    /// What a `jsr` to `entry` pushes.
    pub fn return_address(entry: u32) -> Type {
        Type::element(RETURN_ADDRESSES + entry)
    }

    #[inline]
    pub fn of_kind(kind: Kind) -> Type {
        [Type::INT, Type::LONG, Type::FLOAT, Type::DOUBLE, Type::ANY_REFERENCE][kind as usize]
    }

    /// The array that an instruction asks for; `None` for one of references.
    #[inline]
    pub fn of_array_kind(kind: ArrayKind) -> Option<Type> {
        let element = match kind {
            ArrayKind::Int => Primitive::Int,
            ArrayKind::Long => Primitive::Long,
            ArrayKind::Float => Primitive::Float,
            ArrayKind::Double => Primitive::Double,
            ArrayKind::Byte => Primitive::Byte,
            ArrayKind::Char => Primitive::Char,
            ArrayKind::Short => Primitive::Short,
            ArrayKind::Reference => return None,
        };
        Some(Type::primitive(element).with_dimensions(1))
    }

    #[inline]
    fn code(self) -> u32 {
        self.0 >> 8
    }

    #[inline]
    pub fn dimensions(self) -> u8 {
        self.0 as u8
    }

    #[inline]
    pub fn with_dimensions(self, dimensions: u8) -> Type {
        Type(self.0 & !0xff | u32::from(dimensions))
    }

    /// `None` if that would be too many dimensions.
    pub fn array(self) -> Option<Type> {
        Some(self.with_dimensions(self.dimensions().checked_add(1)?))
    }

    /// What `aaload` gives for this array, or for `null`.
    #[inline]
    pub fn component(self) -> Type {
        self.with_dimensions(self.dimensions().saturating_sub(1))
    }

    /// The position of the class, or of an array's element, in the table of names.
    #[inline]
    pub fn element_name(self) -> Option<usize> {
        self.code().checked_sub(CLASSES).map(|name| name as usize)
    }

    pub fn element_primitive(self) -> Option<Primitive> {
        Primitive::ALL.get(self.code().checked_sub(1)? as usize).copied()
    }

    /// For an uninitialised object, the offset of the `new` that made it.
    #[inline]
    pub fn made_at(self) -> Option<u32> {
        (UNINITIALIZED..RETURN_ADDRESSES).contains(&self.code()).then(|| self.code() - UNINITIALIZED)
    }

    /// The subroutine that this is the return address of.
    pub fn subroutine(self) -> Option<u32> {
        (RETURN_ADDRESSES..CLASSES).contains(&self.code()).then(|| self.code() - RETURN_ADDRESSES)
    }

    /// The type in the second slot of a `long` or a `double`.
    #[inline]
    pub fn high_half(self) -> Option<Type> {
        match self {
            Type::LONG => Some(Type::LONG_HIGH),
            Type::DOUBLE => Some(Type::DOUBLE_HIGH),
            _ => None,
        }
    }

    /// The one or two slots that a value takes.
    #[inline]
    pub fn slots(self) -> impl Iterator<Item = Type> {
        std::iter::once(self).chain(self.high_half())
    }

    #[inline]
    pub fn is_wide(self) -> bool {
        self.high_half().is_some()
    }

    #[inline]
    pub fn is_high_half(self) -> bool {
        matches!(self, Type::LONG_HIGH | Type::DOUBLE_HIGH)
    }

    #[inline]
    pub fn is_narrow(self) -> bool {
        !(self == Type::TOP || self.is_wide() || self.is_high_half())
    }

    #[inline]
    pub fn is_array(self) -> bool {
        self.dimensions() > 0
    }

    /// A class, an array or `null`.
    #[inline]
    pub fn is_object(self) -> bool {
        self.code() >= CLASSES || self.is_array() || self == Type::NULL
    }

    #[inline]
    pub fn is_uninitialized(self) -> bool {
        self == Type::UNINITIALIZED_THIS || self.made_at().is_some()
    }

    /// Whether an array instruction of this kind may be given this type.
    #[inline]
    pub fn is_array_of(self, kind: ArrayKind) -> bool {
        let is_booleans = || self == Type::primitive(Primitive::Boolean).with_dimensions(1);
        self == Type::NULL
            || match Type::of_array_kind(kind) {
                Some(array) => self == array || kind == ArrayKind::Byte && is_booleans(),
                None => self.is_array() && self.component().is_object(),
            }
    }
}
