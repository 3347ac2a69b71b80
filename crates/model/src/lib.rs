//! One view of a class, whether it came from a class file or from a dex file.
//!
//! Names are borrowed from the class's bytes. Class names are in internal form (`java/lang/String`, arrays as
//! descriptors), and method descriptors are in the JVM's style for both formats.
//!
//! The files at the top define the terms that the formats share. `dex/` puts a dex class into those terms, and `class/`
//! is [`ClassDef`], which answers from either format.

mod access;
mod annotations;
mod class;
pub mod descriptor;
mod dex;
pub mod limits;
mod metadata;
mod symbols;

pub use access::AccessFlags;
pub use annotations::{Annotated, AnnotationConstant, AnnotationTable};
pub use class::{ClassDef, Code, Field, Format, Method, Revision};
pub use clinit_classfile::{Kind, Primitive, ReferenceKind, mutf8};
pub use descriptor::{FieldType, MethodDescriptor};
pub use metadata::{EnclosingMethod, InnerClass, Parameter, RecordComponent};
pub use symbols::{
    Bootstrap, CallSiteIndex, ClassIndex, Constant, DynamicIndex, FieldIndex, FieldRef, HandleTarget, MethodHandle,
    MethodHandleIndex, MethodIndex, MethodRef, MethodTypeIndex, PoolSizes, StringIndex,
};
