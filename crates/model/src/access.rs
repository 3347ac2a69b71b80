//! Access and property flags of classes and members.

bitflags::bitflags! {
    /// The flags of JVMS §4.1, §4.5 and §4.6, which dex shares and extends. Some bits have two names, because they
    /// mean one thing on a method and another on a class or a field.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AccessFlags: u32 {
        const PUBLIC = 0x0001;
        const PRIVATE = 0x0002;
        const PROTECTED = 0x0004;
        const STATIC = 0x0008;
        const FINAL = 0x0010;
        const SUPER = 0x0020;
        const SYNCHRONIZED = 0x0020;
        const VOLATILE = 0x0040;
        const BRIDGE = 0x0040;
        const TRANSIENT = 0x0080;
        const VARARGS = 0x0080;
        const NATIVE = 0x0100;
        const INTERFACE = 0x0200;
        const ABSTRACT = 0x0400;
        const STRICT = 0x0800;
        const SYNTHETIC = 0x1000;
        const ANNOTATION = 0x2000;
        const ENUM = 0x4000;
        const MODULE = 0x8000;
        /// Dex only: `<init>` or `<clinit>`.
        const CONSTRUCTOR = 0x1_0000;
        /// Dex only: the method's own code takes and releases the monitor.
        const DECLARED_SYNCHRONIZED = 0x2_0000;
    }
}

macro_rules! predicates {
    ($($name:ident => $flag:ident,)*) => {$(
        #[inline]
        pub const fn $name(self) -> bool {
            self.contains(Self::$flag)
        }
    )*};
}

impl AccessFlags {
    predicates! {
        is_public => PUBLIC,
        is_private => PRIVATE,
        is_protected => PROTECTED,
        is_static => STATIC,
        is_final => FINAL,
        is_synchronized => SYNCHRONIZED,
        is_volatile => VOLATILE,
        is_varargs => VARARGS,
        is_native => NATIVE,
        is_interface => INTERFACE,
        is_abstract => ABSTRACT,
        is_synthetic => SYNTHETIC,
    }

    #[inline]
    pub const fn is_package_private(self) -> bool {
        !(self.is_public() || self.is_protected() || self.is_private())
    }

    /// The flags as reflection shows them.
    pub fn modifiers(self) -> u16 {
        let synchronized = if self.contains(Self::DECLARED_SYNCHRONIZED) { Self::SYNCHRONIZED } else { Self::empty() };
        (self | synchronized).bits() as u16
    }
}

impl From<u16> for AccessFlags {
    #[inline]
    fn from(bits: u16) -> Self {
        Self::from_bits_retain(bits.into())
    }
}
