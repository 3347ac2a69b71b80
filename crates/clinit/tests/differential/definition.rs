//! A class with its code, in a form that can be written as a class file, as dex, or for people to read.

use std::fmt;

use clinit_model::AccessFlags;

pub struct Definition<'a> {
    pub name: String,
    pub flags: AccessFlags,
    pub superclass: &'a str,
    pub interfaces: Vec<&'a str>,
    pub members: Vec<DefinedMember<'a>>,
    pub nest_host: Option<&'a str>,
    pub nest_members: Vec<&'a str>,
    pub permitted: Vec<&'a str>,
}

pub struct DefinedMember<'a> {
    pub flags: AccessFlags,
    pub name: String,
    pub descriptor: &'a str,
    /// `None` for a field or an abstract method. Code has no branch, and returns at its end.
    pub code: Option<Vec<Op<'a>>>,
}

/// Each op gives or uses one object, the current one.
pub enum Op<'a> {
    Print(String),
    Null,
    This,
    /// The second parameter.
    Argument,
    /// Allocates an instance, and calls its constructor.
    New(&'a str),
    NewArray(&'a str),
    ClassConstant(&'a str),
    Cast(&'a str),
    /// Every argument and every value that is written is zero or null.
    Use(Access, Reference<'a>),
    Handle(Access, Reference<'a>),
    Throw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    GetField,
    PutField,
    GetStatic,
    PutStatic,
    InvokeVirtual,
    InvokeInterface,
    InvokeStatic,
    InvokeSuper,
    InvokeDirect,
}

pub struct Reference<'a> {
    pub class: &'a str,
    pub name: String,
    pub descriptor: &'a str,
    pub is_interface: bool,
}

pub const OBJECT: &str = "java/lang/Object";

impl<'a> Definition<'a> {
    /// A public class with no members.
    pub fn new(name: impl Into<String>) -> Definition<'a> {
        let (interfaces, members, nest_host, nest_members, permitted) = Default::default();
        let (name, flags) = (name.into(), AccessFlags::PUBLIC);
        Definition { name, flags, superclass: OBJECT, interfaces, members, nest_host, nest_members, permitted }
    }

    pub fn add_method(&mut self, flags: AccessFlags, name: impl Into<String>, descriptor: &'a str, code: Vec<Op<'a>>) {
        self.members.push(DefinedMember { flags, name: name.into(), descriptor, code: Some(code) });
    }
}

impl<'a> Reference<'a> {
    /// A method of a class that takes and returns nothing.
    pub fn procedure(class: &'a str, name: impl Into<String>) -> Reference<'a> {
        Reference { class, name: name.into(), descriptor: "()V", is_interface: false }
    }
}

impl Access {
    pub fn has_receiver(self) -> bool {
        !matches!(self, Access::GetStatic | Access::PutStatic | Access::InvokeStatic)
    }
}

/// The parameters and the result of a method's descriptor, or `None` for a field's. Every parameter is of a class.
pub fn signature(descriptor: &str) -> Option<(Vec<&str>, &str)> {
    let (parameters, result) = descriptor.strip_prefix('(')?.split_once(')')?;
    Some((parameters.split_inclusive(';').collect(), result))
}

impl fmt::Display for Definition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.flags.is_interface() { "" } else { "class " };
        write!(f, "{}{kind}{}", modifiers(self.flags), self.name)?;
        let clauses = [
            ("extends", Vec::from_iter(Some(self.superclass).filter(|&name| name != OBJECT))),
            ("implements", self.interfaces.clone()),
            ("permits", self.permitted.clone()),
            ("in the nest of", Vec::from_iter(self.nest_host)),
            ("with the nestmates", self.nest_members.clone()),
        ];
        for (words, classes) in clauses.into_iter().filter(|(_, classes)| !classes.is_empty()) {
            write!(f, " {words} {}", classes.join(", "))?;
        }
        // Every class has the same constructor.
        for member in self.members.iter().filter(|member| member.name != "<init>") {
            write!(f, "\n    {}{} {}", modifiers(member.flags), member.name, member.descriptor)?;
            if let Some(code) = &member.code {
                let ops: Vec<_> = code.iter().filter(|op| !matches!(op, Op::Print(_))).map(Op::to_string).collect();
                write!(f, " {{{}}}", ops.join("; "))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Op::Print(text) => write!(f, "print {text:?}"),
            Op::Null => write!(f, "null"),
            Op::This => write!(f, "this"),
            Op::Argument => write!(f, "argument"),
            Op::New(class) => write!(f, "new {class}()"),
            Op::NewArray(class) => write!(f, "new {class}[0]"),
            Op::ClassConstant(class) => write!(f, "{class}.class"),
            Op::Cast(class) => write!(f, "cast to {class}"),
            Op::Use(access, to) => write!(f, "{access:?} {}.{} {}", to.class, to.name, to.descriptor),
            Op::Handle(access, to) => write!(f, "handle of {access:?} {}.{} {}", to.class, to.name, to.descriptor),
            Op::Throw => write!(f, "throw"),
        }
    }
}

fn modifiers(flags: AccessFlags) -> String {
    flags.iter_names().map(|(name, _)| name.to_lowercase() + " ").collect()
}
