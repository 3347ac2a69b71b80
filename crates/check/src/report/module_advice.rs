//! What to do where it is a module that keeps a class from its user.

use clinit_linker::{Class, ClassDenial, Module};
use clinit_loaders::LoaderGraph;
use clinit_model::descriptor::binary_name;

/// The help for a public class that its user's module may not name.
pub(super) fn for_denial(class: &Class, why: &ClassDenial) -> Option<String> {
    let name = |module: &Module| module.name.as_deref().unwrap_or("ALL-UNNAMED").to_owned();
    Some(match why {
        ClassDenial::NotPublic => return None,
        ClassDenial::NotExported { from, to } => {
            let (from, to, package) = (name(from), name(to), binary_name(class.package()));
            format!("use a public API, or give --add-exports {to}/{package}={from} to java and to this check")
        }
        ClassDenial::NotRead { from, to } => {
            let cure = match &to.name {
                Some(to) => format!("add `requires {to};` to the module {}", name(from)),
                None => "move the library from the class path to the module path".to_owned(),
            };
            format!("{cure}, or give --add-reads {}={} to java and to this check", name(from), name(to))
        }
    })
}

/// A note and the help for a missing class, if the modules are why it is missing.
pub(super) fn for_missing_class(loaders: &LoaderGraph, class: &str) -> Option<(String, String)> {
    let (layer, name) = (loaders.library().layer()?, binary_name(class));
    if let Some(owner) = layer.module_for(class) {
        let &copy = loaders.copies_of(class).first().filter(|_| !owner.is_of_jdk)?;
        let (place, module) = (loaders.describe_copy(copy), owner.name());
        let note =
            format!("{name} is in {place}, but its package belongs to the module {module} in {}", owner.location);
        return Some((
            note,
            format!("keep one version of the library, or add the class with --patch-module {module}=PATH"),
        ));
    }
    let owner = layer.unresolved_module_for(class)?;
    let (module, place) = (owner.name(), &owner.location);
    let note = format!("the module {module} in {place} has its package, but nothing resolves that module");
    Some((note, format!("add `requires {module};`, or give --add-modules {module} to java and to this check")))
}
