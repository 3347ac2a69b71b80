//! What can be wrong with a class file, and HotSpot's words for it.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Bytes from the start of the file; for an instruction, from the start of its method's code.
    pub offset: usize,
    pub kind: ErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Truncated,
    BadMagic(u32),
    EmptyPool,
    UnknownConstantTag(u8),
    /// A long or a double in the pool's last slot.
    SplitConstant(u16),
    BadThisClass(u16),
    BadSuperclass(u16),
    BadInterface(u16),
    BadFieldName(u16),
    BadFieldDescriptor(u16),
    BadMethodName(u16),
    BadMethodDescriptor(u16),
    ExtraBytes,
    /// An unassigned opcode, operands that run past the code, or a malformed switch.
    BadInstruction(u8),
    /// A rule of the format check is broken. This and the next two hold HotSpot's whole message.
    Malformed(Box<str>),
    UnsupportedVersion(Box<str>),
    /// The file describes a module.
    NotAClass(Box<str>),
}

impl ErrorKind {
    pub(crate) fn at(self, offset: usize) -> Error {
        Error { offset, kind: self }
    }
}

impl Error {
    /// HotSpot's message. `class` is the internal name that was asked for, or `<Unknown>`.
    pub fn java_message(&self, class: &str) -> String {
        use ErrorKind::*;
        match &self.kind {
            Truncated => "Truncated class file".into(),
            BadMagic(magic) => format!("Incompatible magic value {magic} in class file {class}"),
            EmptyPool => format!("Illegal constant pool size 0 in class file {class}"),
            UnknownConstantTag(tag) => format!("Unknown constant tag {tag} in class file {class}"),
            SplitConstant(index) => format!("Invalid constant pool entry {index} in class file {class}"),
            BadThisClass(index) => format!("Invalid this class index {index} in constant pool in class file {class}"),
            BadSuperclass(index) => format!("Invalid superclass index {index} in class file {class}"),
            BadInterface(index) => format!("Interface name has bad constant pool index {index} in class file {class}"),
            BadFieldName(index) => format!("Invalid constant pool index {index} for field name in class file {class}"),
            BadFieldDescriptor(index) => {
                format!("Invalid constant pool index {index} for field signature in class file {class}")
            }
            BadMethodName(index) => {
                format!("Illegal constant pool index {index} for method name in class file {class}")
            }
            BadMethodDescriptor(index) => {
                format!("Illegal constant pool index {index} for method signature in class file {class}")
            }
            ExtraBytes => format!("Extra bytes at the end of class file {class}"),
            BadInstruction(opcode) => format!("Bad instruction: {opcode:x}"),
            Malformed(message) | UnsupportedVersion(message) | NotAClass(message) => message.to_string(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at byte {}", self.java_message("").trim_end(), self.offset)
    }
}

impl std::error::Error for Error {}
