//! The messages with which `java.lang.Class` says that it has no such member. They come from each platform's Java code.

use std::sync::Arc;

use crate::class::Class;
use crate::platform::Rule;
use crate::view::PlatformView;

/// The message of the `NoSuchMethodException` for a method, or if `name` is `<init>`, for a constructor.
pub fn no_such_method_message(
    platform: &impl PlatformView,
    class: &Class,
    name: &str,
    parameters: &[Arc<Class>],
) -> String {
    let list = |spell: fn(&Class) -> String, separator| {
        parameters.iter().map(|parameter| spell(parameter)).collect::<Vec<_>>().join(separator)
    };
    let qualified = format!("{}.{name}", class.java_name());
    if platform.is_android() {
        let name = if platform.has(Rule::MissingMethodNamesClass) { &qualified } else { name };
        return format!("{name} [{}]", list(class_to_string, ", "));
    }
    format!("{qualified}({})", list(Class::java_name, if platform.has(Rule::TightParameterList) { "," } else { ", " }))
}

/// The message of the `NoSuchFieldException` of `getDeclaredField`. That of `getField` is always the field's name.
pub fn no_declared_field_message(platform: &impl PlatformView, class: &Class, name: &str) -> String {
    if !platform.has(Rule::DescriptiveDeclaredField) {
        return name.to_owned();
    }
    let (descriptor, owner, location) = (class.descriptor(), class.java_name(), &class.location);
    format!("No field {name} in class {descriptor} (declaration of '{owner}' appears in {location})")
}

/// As `Class.toString` gives it.
fn class_to_string(class: &Class) -> String {
    match class {
        _ if class.is_primitive() => class.java_name(),
        _ if class.is_interface() => format!("interface {}", class.java_name()),
        _ => format!("class {}", class.java_name()),
    }
}
