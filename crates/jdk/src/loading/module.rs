//! `Module`: telling the linker of modules, and giving each class its `java.lang.Module`.
//!
//! A loader's named modules form a list in the heap, which keeps them alive with it and is part of any snapshot.

use clinit_linker::{Audience, Module, ModuleDeclaration, ModuleError};
use clinit_model::descriptor::{binary_name, internal_name};
use clinit_vm::{ClassId, ClassNatives, Field, LoaderId, Obj, Result, Thread};

const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";
const ILLEGAL_STATE: &str = "java/lang/IllegalStateException";

const OF_CLASS: Field<Option<Obj>> = Field::new("java/lang/Class", "module");
const NAME: Field<Option<Obj>> = Field::new("java/lang/Module", "name");
const LOADER: Field<Option<Obj>> = Field::new("java/lang/Module", "loader");
const UNNAMED_MODULE: Field<Option<Obj>> = Field::new("java/lang/ClassLoader", "unnamedModule");
const LAST_OF_LOADER: Field<Option<Obj>> = Field::new("java/lang/ClassLoader", "lastModule");
const PREVIOUS: Field<Option<Obj>> = Field::new("java/lang/Module", "previousModule");

pub fn natives(class: &mut ClassNatives) {
    class
        .add("defineModule0", define)
        .add("addReads0", |t: &mut Thread, from, to: Option<Obj>| {
            let (from, to) = (identify(t, from)?, to.map(|to| identify(t, to)).transpose()?);
            t.modules.add_reads(&from, to);
            Ok(())
        })
        .add("addExports0", |t: &mut Thread, from, package, to| {
            let to = identify(t, to)?;
            export(t, from, package, Audience::Only(to))
        })
        .add("addExportsToAll0", |t: &mut Thread, from, package| export(t, from, package, Audience::Everyone))
        .add("addExportsToAllUnnamed0", |t: &mut Thread, from, package| export(t, from, package, Audience::AllUnnamed));
}

fn identify(t: &mut Thread, module: Obj) -> Result<Module> {
    let (loader, name) = (t.get(module, LOADER)?, t.get(module, NAME)?);
    Ok(Module { loader: t.loader_id(loader), name: name.map(|name| t.string(name).into()) })
}

fn define(
    t: &mut Thread,
    object: Obj,
    is_open: bool,
    version: Option<Obj>,
    location: Option<Obj>,
    packages: Option<Obj>,
) -> Result<()> {
    let module = identify(t, object)?;
    let packages = packages.map_or(Vec::new(), |packages| t.heap.elements::<Option<Obj>>(packages));
    let packages: Vec<_> = packages.iter().flatten().map(|&package| internal_name(&t.string(package))).collect();
    if module.loader != LoaderId::BOOT {
        check_claims(t, &module, &packages)?;
    }
    let text = |string: Option<Obj>| string.map(|string| t.string(string).into());
    let declaration = ModuleDeclaration { version: text(version), location: text(location), is_open };
    t.modules.define(module.clone(), declaration, &packages).map_err(|error| refuse(t, &module, "", error))?;
    if module.loader == LoaderId::BOOT && module.name.as_deref() == Some("java.base") {
        return adopt_classes(t, object, &module);
    }
    let owner = list_owner(t, module.loader)?;
    let previous = t.get(owner, LAST_OF_LOADER)?;
    t.set(object, PREVIOUS, previous)?;
    t.set(owner, LAST_OF_LOADER, Some(object))
}

/// A loader may not take over what is the JDK's, nor a package in which it has defined classes.
fn check_claims(t: &mut Thread, module: &Module, packages: &[String]) -> Result<()> {
    let name = module.name.as_deref().unwrap_or_default();
    if name == "java.base" {
        return Err(t.throw(ILLEGAL_ARGUMENT, "Class loader must be the boot class loader"));
    }
    let reserved = packages.iter().find(|package| package.split('/').next() == Some("java"));
    if let Some(package) = reserved.filter(|_| !is_boot_or_platform(t, module.loader)) {
        let (loader, package) =
            (clinit_linker::Host::describe_loader(t, module.loader).name_and_id, binary_name(package));
        let message =
            format!("Class loader (instance of): {loader} tried to define prohibited package name: {package}");
        return Err(t.throw(ILLEGAL_ARGUMENT, message));
    }
    let own = t.all_classes().map(|class| class.linked()).filter(|class| class.loader == module.loader);
    let unnamed = own.filter(|class| t.modules.module_of(class).name.is_none());
    let taken = unnamed
        .map(|class| class.package())
        .find(|&used| packages.iter().any(|claimed| claimed == used))
        .map(binary_name);
    taken.map_or(Ok(()), |package| {
        let message =
            format!("Package {package} for module {name} is already in the unnamed module defined to the class loader");
        Err(t.throw(ILLEGAL_STATE, message))
    })
}

fn export(t: &mut Thread, from: Obj, package: Obj, audience: Audience) -> Result<()> {
    let (from, package) = (identify(t, from)?, t.string(package));
    t.modules.add_exports(&from, &internal_name(&package), audience).map_err(|error| refuse(t, &from, &package, error))
}

fn refuse(t: &mut Thread, module: &Module, package: &str, error: ModuleError) -> clinit_vm::Thrown {
    let name = module.name.as_deref().unwrap_or_default();
    match error {
        ModuleError::AlreadyDefined => t.throw(ILLEGAL_STATE, format_args!("Module {name} is already defined")),
        ModuleError::PackageTaken { package, owner } => {
            let (package, owner) = (binary_name(&package), owner.name.unwrap_or_default());
            let message = format!(
                "Package {package} for module {name} is already in another module, {owner}, defined to the class loader"
            );
            t.throw(ILLEGAL_STATE, message)
        }
        ModuleError::ForeignPackage => {
            t.throw(ILLEGAL_ARGUMENT, format_args!("Package {package} not found in from_module {name}"))
        }
    }
}

/// The boot loader's list hangs from the object that stands for it within the JDK.
fn list_owner(t: &mut Thread, loader: LoaderId) -> Result<Obj> {
    t.loader_object(loader)
        .map_or_else(|| t.get_static(Field::new("jdk/internal/loader/ClassLoaders", "BOOT_LOADER")), Ok)
}

/// Gives a module to the classes that were loaded before it was made.
fn adopt_classes(t: &mut Thread, object: Obj, module: &Module) -> Result<()> {
    let members = t.all_classes().filter(|class| t.modules.module_of(class.linked()) == *module);
    let mirrors: Vec<_> = members.map(|class| class.mirror()).collect();
    mirrors.into_iter().try_for_each(|mirror| t.set(mirror, OF_CLASS, Some(object)))
}

/// Until `java.base` is defined its classes seem to be in the unnamed module, and nothing else can be loaded.
pub fn adopt_boot_classes(t: &mut Thread, unnamed: Obj) -> Result<()> {
    if java_base(t)?.is_some() { adopt_classes(t, unnamed, &Module::unnamed(LoaderId::BOOT)) } else { Ok(()) }
}

fn java_base(t: &mut Thread) -> Result<Option<Obj>> {
    t.get(t.mirror(t.well_known.object), OF_CLASS)
}

pub fn unnamed(t: &mut Thread, loader: Option<Obj>) -> Result<Option<Obj>> {
    match loader {
        Some(loader) => t.get(loader, UNNAMED_MODULE),
        None => t.get_static(Field::new("jdk/internal/loader/BootLoader", "UNNAMED_MODULE")),
    }
}

/// Sets the module of a class that has just been made.
pub fn assign(t: &mut Thread, class: ClassId) -> Result<()> {
    let module = t.modules.module_of(t.class(class).linked());
    let object = object_of(t, &module)?;
    t.set(t.mirror(class), OF_CLASS, object)
}

/// `None` until `java.base` is defined.
pub fn object_of(t: &mut Thread, module: &Module) -> Result<Option<Obj>> {
    let Some(java_base) = java_base(t)? else { return Ok(None) };
    match module.name.as_deref() {
        None => unnamed(t, t.loader_object(module.loader)),
        Some("java.base") => Ok(Some(java_base)),
        Some(name) => find(t, module.loader, name),
    }
}

fn find(t: &mut Thread, loader: LoaderId, name: &str) -> Result<Option<Obj>> {
    let owner = list_owner(t, loader)?;
    let mut next = t.get(owner, LAST_OF_LOADER)?;
    while let Some(module) = next {
        if t.get(module, NAME)?.is_some_and(|own| t.chars(own).units().eq(name.encode_utf16())) {
            break;
        }
        next = t.get(module, PREVIOUS)?;
    }
    Ok(next)
}

pub(super) fn is_boot_or_platform(t: &Thread, loader: LoaderId) -> bool {
    let is_platform = |class: &clinit_vm::Class| {
        class.loader() == LoaderId::BOOT && class.name() == "jdk/internal/loader/ClassLoaders$PlatformClassLoader"
    };
    t.loader_object(loader).is_none_or(|loader| is_platform(t.class_of(loader)))
}
