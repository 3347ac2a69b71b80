//! What the attribute tables of all owners share (JVMS 4.7).
//!
//! As in HotSpot, an attribute that is understood is read as far as its contents say, and only then held against its
//! stated length.

use super::Checker;
use super::version::{JAVA_5, JAVA_6, JAVA_7, JAVA_11, JAVA_16, JAVA_17};
use crate::Result;

/// The attributes that the format check looks at. Each is called what its variant is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Known {
    AnnotationDefault,
    BootstrapMethods,
    Code,
    ConstantValue,
    Deprecated,
    EnclosingMethod,
    Exceptions,
    InnerClasses,
    LineNumberTable,
    LocalVariableTable,
    LocalVariableTypeTable,
    MethodParameters,
    NestHost,
    NestMembers,
    PermittedSubclasses,
    Record,
    RuntimeInvisibleAnnotations,
    RuntimeInvisibleParameterAnnotations,
    RuntimeInvisibleTypeAnnotations,
    RuntimeVisibleAnnotations,
    RuntimeVisibleParameterAnnotations,
    RuntimeVisibleTypeAnnotations,
    Signature,
    SourceDebugExtension,
    SourceFile,
    StackMapTable,
    Synthetic,
}

impl Known {
    /// `None` if a file of this version may use the name for anything.
    #[inline]
    fn named(name: &[u8], major: u16) -> Option<Known> {
        use Known::*;
        let (known, since) = match name {
            b"Code" => (Code, 0),
            b"LineNumberTable" => (LineNumberTable, 0),
            b"LocalVariableTable" => (LocalVariableTable, 0),
            b"ConstantValue" => (ConstantValue, 0),
            b"Deprecated" => (Deprecated, 0),
            b"Exceptions" => (Exceptions, 0),
            b"InnerClasses" => (InnerClasses, 0),
            b"MethodParameters" => (MethodParameters, 0),
            b"SourceDebugExtension" => (SourceDebugExtension, 0),
            b"SourceFile" => (SourceFile, 0),
            b"Synthetic" => (Synthetic, 0),
            b"AnnotationDefault" => (AnnotationDefault, JAVA_5),
            b"EnclosingMethod" => (EnclosingMethod, JAVA_5),
            b"LocalVariableTypeTable" => (LocalVariableTypeTable, JAVA_5),
            b"RuntimeInvisibleAnnotations" => (RuntimeInvisibleAnnotations, JAVA_5),
            b"RuntimeInvisibleParameterAnnotations" => (RuntimeInvisibleParameterAnnotations, JAVA_5),
            b"RuntimeInvisibleTypeAnnotations" => (RuntimeInvisibleTypeAnnotations, JAVA_5),
            b"RuntimeVisibleAnnotations" => (RuntimeVisibleAnnotations, JAVA_5),
            b"RuntimeVisibleParameterAnnotations" => (RuntimeVisibleParameterAnnotations, JAVA_5),
            b"RuntimeVisibleTypeAnnotations" => (RuntimeVisibleTypeAnnotations, JAVA_5),
            b"Signature" => (Signature, JAVA_5),
            b"StackMapTable" => (StackMapTable, JAVA_6),
            b"BootstrapMethods" => (BootstrapMethods, JAVA_7),
            b"NestHost" => (NestHost, JAVA_11),
            b"NestMembers" => (NestMembers, JAVA_11),
            b"Record" => (Record, JAVA_16),
            b"PermittedSubclasses" => (PermittedSubclasses, JAVA_17),
            _ => return None,
        };
        (major >= since).then_some(known)
    }

    /// Whether JDK 8 let an owner have several.
    fn could_repeat(self) -> bool {
        use Known::*;
        matches!(
            self,
            AnnotationDefault
                | RuntimeInvisibleAnnotations
                | RuntimeInvisibleParameterAnnotations
                | RuntimeVisibleAnnotations
                | RuntimeVisibleParameterAnnotations
                | Signature
                | SourceDebugExtension
        )
    }
}

/// The known attributes that one table has had so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen(u32);

impl Seen {
    pub fn has(self, known: Known) -> bool {
        self.0 & 1 << known as u32 != 0
    }

    pub fn add(&mut self, known: Known) {
        self.0 |= 1 << known as u32;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Class,
    Field,
    Method,
    Code,
    Component,
}

/// An attribute whose body comes next.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub known: Option<Known>,
    pub length: u32,
}

impl Checker<'_> {
    #[inline]
    pub(super) fn attribute_header(&mut self, owner: Owner) -> Result<Header> {
        let (index, length) = (self.reader.index()?, self.reader.u32()?);
        let Some(name) = self.pool.utf8_bytes(index) else {
            let what = match owner {
                Owner::Class => "Attribute name has bad constant pool",
                Owner::Field => "Invalid field attribute",
                Owner::Method => "Invalid method attribute name",
                Owner::Code => "Invalid code attribute name",
                Owner::Component => "Invalid Record attribute name",
            };
            return Err(self.malformed(format_args!("{what} index {index}")));
        };
        Ok(Header { known: Known::named(name, self.major), length })
    }

    #[inline]
    pub(super) fn skip(&mut self, header: Header) -> Result<()> {
        self.reader.bytes(header.length as usize).map(drop)
    }

    /// Notes an attribute that may occur once. `qualifier` follows "attributes" in the message.
    #[inline]
    pub(super) fn once(&self, seen: &mut Seen, known: Known, qualifier: &str) -> Result<()> {
        let is_tolerated = || self.acceptance.release <= 8 && known.could_repeat();
        ensure!(self, !seen.has(known) || is_tolerated(), "Multiple {known:?} attributes{qualifier}");
        seen.add(known);
        Ok(())
    }

    /// Checks an attribute that any owner but `Code` may have, and skips any other.
    pub(super) fn common_attribute(&mut self, owner: Owner, header: Header, seen: &mut Seen) -> Result<()> {
        use Known::*;
        let length = header.length;
        let (qualifier, noun) = match owner {
            Owner::Field => (" for field", "field"),
            Owner::Method => (" for method", "method"),
            Owner::Component => (" for Record component", ""),
            Owner::Class | Owner::Code => ("", "classfile"),
        };
        match header.known {
            Some(known @ (Synthetic | Deprecated)) if owner != Owner::Component => {
                ensure!(self, length == 0, "Invalid {known:?} {noun} attribute length {length}");
            }
            Some(Signature) => {
                self.once(seen, Signature, qualifier)?;
                return self.signature(owner, length);
            }
            Some(
                known @ (RuntimeVisibleAnnotations
                | RuntimeInvisibleAnnotations
                | RuntimeVisibleTypeAnnotations
                | RuntimeInvisibleTypeAnnotations),
            ) => self.once(seen, known, qualifier)?,
            Some(
                known @ (RuntimeVisibleParameterAnnotations | RuntimeInvisibleParameterAnnotations | AnnotationDefault),
            ) if owner == Owner::Method => self.once(seen, known, qualifier)?,
            _ => {}
        }
        self.skip(header)
    }

    fn signature(&mut self, owner: Owner, length: u32) -> Result<()> {
        match owner {
            Owner::Class => ensure!(self, length == 2, "Wrong Signature attribute length {length}"),
            Owner::Field => ensure!(self, length == 2, "Wrong size {length} for field's Signature attribute"),
            Owner::Component => {
                ensure!(self, length == 2, "Invalid Signature attribute length {length} in Record component")
            }
            _ => ensure!(self, length == 2, "Invalid Signature attribute length {length}"),
        }
        let index = self.reader.index()?;
        match owner {
            Owner::Class => {
                ensure!(self, self.is_utf8(index), "Invalid constant pool index {index} in Signature attribute")
            }
            _ => ensure!(self, self.is_utf8(index), "Invalid Signature attribute at constant pool index {index}"),
        }
        Ok(())
    }
}
