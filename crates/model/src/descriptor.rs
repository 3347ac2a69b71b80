//! Field and method descriptors (JVMS §4.3), and how Java source would write them.

use std::fmt;

use clinit_classfile::{Kind, Primitive};

/// The type of a field, a parameter or a result. It prints as in Java source: `java.lang.String[]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldType<'a> {
    Primitive(Primitive),
    /// A class name in internal form; an array's name is its descriptor.
    Reference(&'a str),
}

impl<'a> FieldType<'a> {
    /// `None` for `V` and for anything that is not exactly one type.
    #[inline]
    pub fn parse(descriptor: &'a str) -> Option<Self> {
        let (first, rest) = Self::split_first(descriptor)?;
        rest.is_empty().then_some(first)
    }

    /// The type that `text` starts with, and what follows it.
    #[inline]
    pub fn split_first(text: &'a str) -> Option<(Self, &'a str)> {
        let bytes = text.as_bytes();
        let dimensions = bytes.iter().position(|&byte| byte != b'[')?;
        if let Some(primitive) = Primitive::from_descriptor(bytes[dimensions]) {
            let (first, rest) = text.split_at(dimensions + 1);
            return Some((if dimensions == 0 { Self::Primitive(primitive) } else { Self::Reference(first) }, rest));
        }
        if bytes[dimensions] != b'L' {
            return None;
        }
        let end = bytes.iter().position(|&byte| byte == b';')?;
        // A class's name cannot start with a bracket. If `L[I;` were read as the name `[I`, it would mean an array.
        if bytes[dimensions + 1] == b'[' {
            return None;
        }
        let name = if dimensions == 0 { &text[1..end] } else { &text[..=end] };
        Some((Self::Reference(name), &text[end + 1..]))
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Self::Primitive(primitive) => primitive.stack_kind(),
            Self::Reference(_) => Kind::Reference,
        }
    }

    /// How many locals or registers a value takes.
    #[inline]
    pub fn slots(self) -> usize {
        1 + usize::from(self.kind().is_wide())
    }

    /// The name of the class or array; `None` for a primitive.
    #[inline]
    pub fn class_name(self) -> Option<&'a str> {
        match self {
            Self::Primitive(_) => None,
            Self::Reference(name) => Some(name),
        }
    }

    /// The type with one dimension fewer; `None` unless this is an array.
    pub fn component(self) -> Option<Self> {
        Self::parse(self.class_name()?.strip_prefix('[')?)
    }

    /// The type with every dimension taken off.
    pub fn element(self) -> Self {
        match self {
            Self::Reference(name) if name.starts_with('[') => Self::parse(name.trim_start_matches('[')).unwrap_or(self),
            _ => self,
        }
    }

    pub fn dimensions(self) -> usize {
        self.class_name().map_or(0, |name| name.bytes().take_while(|&byte| byte == b'[').count())
    }

    pub fn descriptor(self) -> String {
        match self {
            Self::Primitive(primitive) => primitive.descriptor().into(),
            Self::Reference(name) if name.starts_with('[') => name.into(),
            Self::Reference(name) => format!("L{name};"),
        }
    }
}

impl fmt::Display for FieldType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element() {
            Self::Primitive(primitive) => f.write_str(primitive.name())?,
            Self::Reference(name) => f.write_str(&binary_name(name))?,
        }
        f.write_str(&"[]".repeat(self.dimensions()))
    }
}

/// A well-formed method descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodDescriptor<'a> {
    parameters: &'a str,
    result: Option<FieldType<'a>>,
}

impl<'a> MethodDescriptor<'a> {
    pub fn parse(descriptor: &'a str) -> Option<Self> {
        let inside = descriptor.strip_prefix('(')?;
        // A class name may contain a parenthesis, so the end has to be found type by type.
        let mut rest = inside;
        while !rest.starts_with(')') {
            rest = FieldType::split_first(rest)?.1;
        }
        let result = if rest == ")V" { None } else { Some(FieldType::parse(&rest[1..])?) };
        Some(MethodDescriptor { parameters: &inside[..inside.len() - rest.len()], result })
    }

    pub fn parameters(self) -> impl Iterator<Item = FieldType<'a>> + Clone {
        let mut rest = self.parameters;
        std::iter::from_fn(move || {
            let first;
            (first, rest) = FieldType::split_first(rest)?;
            Some(first)
        })
    }

    /// `None` for `void`.
    pub fn result(self) -> Option<FieldType<'a>> {
        self.result
    }

    /// The slots that the parameters take, without a receiver.
    pub fn parameter_slots(self) -> usize {
        self.parameters().map(FieldType::slots).sum()
    }
}

/// `java/lang/String` as `java.lang.String`, the way `Class.getName` gives it.
pub fn binary_name(internal: &str) -> String {
    internal.replace('/', ".")
}

/// `java.lang.String` as `java/lang/String`.
pub fn internal_name(binary: &str) -> String {
    binary.replace('.', "/")
}

/// The package of an internal name; empty for the unnamed package.
#[inline]
pub fn package_of(internal: &str) -> &str {
    &internal[..memchr::memrchr(b'/', internal.as_bytes()).unwrap_or(0)]
}

/// The class that a type descriptor names: `Lp/C;` is `p/C`, and arrays and primitives stay as they are.
#[inline]
pub fn class_name_of(descriptor: &str) -> &str {
    descriptor.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(descriptor)
}

/// A field descriptor or `V` as in Java source. Anything else comes back unchanged.
pub fn java_type(descriptor: &str) -> String {
    match FieldType::parse(descriptor) {
        Some(parsed) => parsed.to_string(),
        None if descriptor == "V" => "void".into(),
        None => descriptor.into(),
    }
}

/// `int java.lang.String.indexOf(char[], int)`, as HotSpot and ART both write a method.
pub fn java_method(class: &str, name: &str, descriptor: &str) -> String {
    let class = binary_name(class);
    let Some(parsed) = MethodDescriptor::parse(descriptor) else { return format!("{class}.{name}{descriptor}") };
    let parameters: Vec<String> = parsed.parameters().map(|parameter| parameter.to_string()).collect();
    let result = parsed.result.map_or_else(|| "void".into(), |result| result.to_string());
    format!("{result} {class}.{name}({})", parameters.join(", "))
}

/// `byte[] java.lang.String.value`.
pub fn java_field(class: &str, name: &str, descriptor: &str) -> String {
    format!("{} {}.{name}", java_type(descriptor), binary_name(class))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn methods_print_as_java_source() {
        let cases = [
            ("()V", "void p.C.m()"),
            ("(IJ[[Ljava/lang/String;)[B", "byte[] p.C.m(int, long, java.lang.String[][])"),
            ("(La)b;)LV;", "V p.C.m(a)b)"),
        ];
        for (descriptor, expected) in cases {
            assert_eq!(java_method("p/C", "m", descriptor), expected);
        }
    }

    #[test]
    fn malformed_descriptors_are_refused() {
        for descriptor in ["", "(", "()", "(V)V", "(La)V", "()[V", "()II", "([)V", "(é)V", "I", "(L[I;)V"] {
            assert_eq!(MethodDescriptor::parse(descriptor), None, "{descriptor}");
        }
    }
}
