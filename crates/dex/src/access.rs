//! The bits of `access_flags`.

pub const PUBLIC: u32 = 0x1;
pub const PRIVATE: u32 = 0x2;
pub const PROTECTED: u32 = 0x4;
pub const STATIC: u32 = 0x8;
pub const FINAL: u32 = 0x10;
pub const SYNCHRONIZED: u32 = 0x20;
pub const VOLATILE: u32 = 0x40;
pub const BRIDGE: u32 = 0x40;
pub const TRANSIENT: u32 = 0x80;
pub const NATIVE: u32 = 0x100;
pub const INTERFACE: u32 = 0x200;
pub const ABSTRACT: u32 = 0x400;
pub const STRICT: u32 = 0x800;
pub const SYNTHETIC: u32 = 0x1000;
pub const ENUM: u32 = 0x4000;
pub const CONSTRUCTOR: u32 = 0x1_0000;
pub const DECLARED_SYNCHRONIZED: u32 = 0x2_0000;

/// The bits that a class file has too.
pub const JAVA_MASK: u32 = 0xffff;
