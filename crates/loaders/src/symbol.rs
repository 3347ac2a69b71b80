//! Classes and members as text: in smali form, which reports use as a key, and as people write them.

use clinit_model::MethodDescriptor;
use clinit_model::descriptor::{binary_name, class_name_of, java_type};

/// `Lp/C;`, for a class or an array of it.
pub fn class_symbol(name: &str) -> String {
    if name.starts_with('[') { name.trim_start_matches('[').to_owned() } else { format!("L{name};") }
}

/// `Lp/C;->m()V` or `Lp/C;->f:I`. For a member that reflection names, `descriptor` may lack the result or be empty.
pub fn member_symbol(class: &str, name: &str, descriptor: &str) -> String {
    let separator = if descriptor.is_empty() || descriptor.starts_with('(') { "" } else { ":" };
    let class = if class.starts_with('[') { class.to_owned() } else { class_symbol(class) };
    format!("{class}->{name}{separator}{descriptor}")
}

/// The parts of a symbol in smali form.
#[derive(Clone, Copy)]
pub struct Smali<'a> {
    /// In internal form.
    pub class: &'a str,
    /// A name and a descriptor.
    pub member: Option<(&'a str, &'a str)>,
}

impl<'a> Smali<'a> {
    pub fn parse(symbol: &'a str) -> Smali<'a> {
        let Some((class, member)) = symbol.split_once("->") else {
            return Smali { class: class_name_of(symbol), member: None };
        };
        let typed = member.find('(').map(|start| member.split_at(start)).or_else(|| member.rsplit_once(':'));
        Smali { class: class_name_of(class), member: typed.or(Some((member, ""))) }
    }
}

/// A symbol in smali form as Java source would name it: `p.C.m(int, String)` for `Lp/C;->m(ILjava/lang/String;)V`.
pub fn readable(symbol: &str) -> String {
    let Smali { class, member } = Smali::parse(symbol);
    let class = binary_name(class);
    let Some((name, descriptor)) = member else { return class };
    let descriptor = if descriptor.ends_with(')') { &format!("{descriptor}V") } else { descriptor };
    let Some(descriptor) = MethodDescriptor::parse(descriptor) else { return format!("{class}.{name}") };
    let simple = |ty: String| ty.rsplit('.').next().unwrap_or_default().to_owned();
    let parameters: Vec<_> = descriptor.parameters().map(|parameter| simple(parameter.to_string())).collect();
    format!("{class}.{name}({})", parameters.join(", "))
}

/// A member as it is declared, without its class: `void m(int, java.lang.String)` or `int f`.
pub fn declaration(name: &str, descriptor: &str) -> String {
    let Some(parsed) = MethodDescriptor::parse(descriptor) else { return format!("{} {name}", java_type(descriptor)) };
    let parameters: Vec<_> = parsed.parameters().map(|parameter| parameter.to_string()).collect();
    let result = parsed.result().map_or_else(|| "void".to_owned(), |result| result.to_string());
    format!("{result} {name}({})", parameters.join(", "))
}

/// An exception as a stack trace's first line has it.
pub fn thrown_text(error: &str, message: &str) -> String {
    if message.is_empty() { error.to_owned() } else { format!("{error}: {message}") }
}
