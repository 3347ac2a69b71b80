//! The class-file reader (JVMS chapter 4), for versions 45 to 69.
//!
//! [`ClassFile::parse`] only finds where things are. Everything else is a view that is decoded from the bytes on demand.
//! [`ClassFile::parse_checked`] also makes the format check that a JVM makes of a class that it does not trust.

mod annotation;
mod attribute;
mod bytecode;
mod class;
mod code;
mod error;
mod format;
mod instruction;
mod pool;
mod reader;
mod stack_map;

pub use clinit_mutf8 as mutf8;

pub use annotation::Mention;
pub use attribute::{
    Attribute, Attributes, BootstrapMethod, EnclosingMethod, InnerClass, MethodParameter, RecordComponent,
};
pub use bytecode::{Instructions, decode, instruction_length, mnemonic};
pub use class::{ClassFile, Member, Version};
pub use code::{Code, ExceptionHandler, LineNumber, LocalVariable};
pub use error::{Error, ErrorKind, Result};
pub use format::Acceptance;
pub use instruction::{ArrayKind, BinaryOp, Condition, Instruction, InvokeKind, Kind, NanBias, Primitive, Switch};
pub use pool::{Constant, ConstantPool, CpIndex, MemberRef, ReferenceKind};
pub use reader::{Reader, Record, Table};
pub use stack_map::{FrameChange, FrameItem, StackMapFault, StackMapReader};
