//! Lowers real code, and checks the reference maps against what the instructions go on to use.

use std::path::Path;
use std::sync::Arc;

use clinit_container::{BootClasses, Jdk, PathEntry};
use clinit_dex::DexFile;
use clinit_ir::{Body, Element, Insn, InvokeKind, Kind, Label, ReferenceMaps, Reg, lower};
use clinit_model::{ClassDef, FieldType, MethodDescriptor};

#[test]
fn every_method_of_java_base_lowers() {
    let boot: BootClasses = Jdk::find(None).unwrap().boot_classes().unwrap();
    let Some(image) = boot.image() else { return };
    let classes = image.resources().filter(|resource| resource.module == "java.base" && resource.extension == "class");
    let methods: usize = classes.map(|class| check(&ClassDef::parse(class.read().unwrap()).unwrap())).sum();
    assert!(methods > 40_000, "only {methods} methods");
}

#[test]
#[ignore = "reads the jars and APKs that CLINIT_INPUTS lists, like a class path"]
fn every_method_of_the_inputs_lowers() {
    for path in std::env::split_paths(&std::env::var_os("CLINIT_INPUTS").unwrap()) {
        let methods: usize = classes_in(&path).iter().map(check).sum();
        println!("{}: {methods} methods", path.display());
    }
}

fn classes_in(path: &Path) -> Vec<ClassDef> {
    match PathEntry::open(path).unwrap() {
        PathEntry::Jar(zip) => {
            let entries = zip.entries().filter(|entry| entry.name().ends_with(".class"));
            entries.map(|entry| ClassDef::parse(entry.read().unwrap()).unwrap()).collect()
        }
        PathEntry::Apk(zip) => {
            let files = zip.dex_entries().unwrap().into_iter().map(|entry| DexFile::parse(entry.read().unwrap()));
            let classes = |dex: Arc<DexFile>| dex.classes().map(move |index| ClassDef::from_dex(dex.clone(), index));
            files.flat_map(|dex| classes(Arc::new(dex.unwrap()))).map(Result::unwrap).collect()
        }
        _ => panic!("{} is neither a jar nor an APK", path.display()),
    }
}

/// Says how many methods it checked.
fn check(class: &ClassDef) -> usize {
    let with_code = || class.methods().filter(|method| method.code().is_some());
    for method in with_code() {
        let name = || format!("{}.{}{}", class.name(), method.name(), method.descriptor());
        let body = lower(class, method.index()).unwrap_or_else(|error| panic!("{}: {error}", name()));
        let maps = ReferenceMaps::new(&body, class, method.index());
        for (at, &insn) in body.insns.iter().enumerate() {
            for reg in reference_operands(class, &body, insn) {
                let is_root = maps.before(Label(at as u32)).any(|root| root == reg);
                assert!(is_root, "{}: {reg:?} is no root at {at} of {:?}", name(), body.insns);
            }
        }
    }
    with_code().count()
}

fn reference_operands(class: &ClassDef, body: &Body, insn: Insn) -> Vec<Reg> {
    match insn {
        Insn::ArrayStore { element: Element::Reference, src, array, .. } => vec![src, array],
        Insn::PutField { kind: Kind::Reference, src, object, .. } => vec![src, object],
        Insn::ArrayLoad { array, .. } | Insn::ArrayStore { array, .. } | Insn::ArrayLength { array, .. } => vec![array],
        Insn::GetField { object, .. } | Insn::PutField { object, .. } => vec![object],
        Insn::MonitorEnter { object } | Insn::MonitorExit { object } | Insn::Throw { exception: object } => {
            vec![object]
        }
        Insn::PutStatic { kind: Kind::Reference, src, .. } => vec![src],
        Insn::CheckCast { src, .. } | Insn::InstanceOf { src, .. } => vec![src],
        Insn::Invoke { kind, method, args, .. } => {
            let descriptor = MethodDescriptor::parse(class.method_ref(method).unwrap().descriptor).unwrap();
            let receiver = (kind != InvokeKind::Static).then_some(FieldType::Reference(""));
            let types = receiver.into_iter().chain(descriptor.parameters());
            let slots = types.flat_map(|ty| std::iter::repeat_n(ty.class_name().is_some(), ty.slots()));
            body.args(args).iter().zip(slots).filter(|(_, is_reference)| *is_reference).map(|(&reg, _)| reg).collect()
        }
        _ => Vec::new(),
    }
}
