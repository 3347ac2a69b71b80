//! The class-file reader, the two verifiers, lowering, and the whole of `check`.

use std::sync::Arc;

use clinit_check::{Codebase, GraphSpec, Input, Levels, Options};
use clinit_dex::{DexFile, is_dex};
use clinit_ir::{Body, Label, LowerErrorKind, ReferenceMaps, lower};
use clinit_linker::{Class, Device, LoaderId, Platform};
use clinit_model::ClassDef;
use clinit_testkit::World;
use clinit_verify::{Acceptance, faults, read_class, verify};

use super::dex::{checked, sealed};
use super::{owned, touch, views};

const STRICT: Acceptance = Acceptance { release: 25, preview: false, built_in_loader: false };

/// The format check accepts nothing that the plain reader refuses, and no view of what either gives can panic.
pub fn class_file(data: &[u8]) -> bool {
    let is_well_formed = read_class(owned(data), None, STRICT).is_ok();
    let class = ClassDef::parse(owned(data));
    assert!(class.is_ok() || !is_well_formed);
    if let Ok(class) = class {
        views::ask_everything(&class);
        views::ask_symbols(&class);
    }
    is_well_formed
}

/// `verify` and `faults` agree, and what they pass can be lowered.
pub fn class_file_verifier(data: &[u8]) -> bool {
    let Ok(def) = read_class(owned(data), None, Acceptance { built_in_loader: true, ..STRICT }) else { return false };
    let (mut world, classes) = load(Platform::Jvm { release: 17 }, vec![def]);
    let Some(class) = classes.first() else { return false };
    let verdict = verify(&mut world, class);
    assert_eq!(verdict.is_ok(), faults(&mut world, class).is_empty());
    world.worded(verdict).map(|()| assert_lowers(class)).is_ok()
}

/// What the verifier passes can be lowered, on Dalvik and on ART.
pub fn dex_verifier(data: &[u8]) -> bool {
    let Some(dex) = checked(data) else { return false };
    let api = if data.len().is_multiple_of(8) { Device::NEWEST_API } else { 19 };
    let (mut world, classes) = load(Platform::Android(Device { api, target_sdk: None }), definitions(dex));
    let passed = classes.iter().filter(|class| {
        touch(clinit_verify::dex::is_preverified(&mut world, class));
        let verdict = verify(&mut world, class);
        world.worded(verdict).map(|()| assert_lowers(class)).is_ok()
    });
    passed.count() > 0
}

/// Unverified code is refused, or lowered to a body whose references lie within its frame.
pub fn lowering(data: &[u8]) -> bool {
    let classes = match DexFile::parse(owned(data)) {
        Ok(dex) => definitions(dex),
        Err(_) => Vec::from_iter(ClassDef::parse(owned(data))),
    };
    let lowered = classes.iter().flat_map(ClassDef::methods).filter(|method| {
        let (class, index) = (method.class(), method.index());
        lower(class, index).map(|body| assert_roots_in_frame(&body, class, index)).is_ok()
    });
    lowered.count() > 0
}

/// `check` reports on whatever it can open, at every API level.
pub fn check(data: &[u8]) -> bool {
    let bytes = if is_dex(data) { sealed(data) } else { data.to_vec() };
    open(bytes).map(|codebase| touch(codebase.check_or_report_limit())).is_ok()
}

pub fn open(bytes: Vec<u8>) -> clinit_check::Result<Codebase> {
    let options = Options { levels: Some(Levels::ALL), ..Options::default() };
    Codebase::open(&GraphSpec::of([Input::bytes("input", bytes)]), &options)
}

pub(super) fn definitions(dex: DexFile) -> Vec<ClassDef> {
    let dex = Arc::new(dex);
    dex.classes().flat_map(|class| ClassDef::from_dex(dex.clone(), class)).collect()
}

/// A loader over the JDK with these classes, and those of them that it can load. No app may define one in `java`.
fn load(platform: Platform, mut defs: Vec<ClassDef>) -> (World, Vec<Arc<Class>>) {
    defs.retain(|def| !def.name().starts_with("java/"));
    let mut world = World::new(platform);
    let loader = world.add_loader("app", LoaderId::BOOT);
    let names: Vec<_> = defs.iter().map(|def| def.name().to_owned()).collect();
    defs.into_iter().for_each(|def| world.add_class(loader, "input", def));
    let classes = names.iter().flat_map(|name| world.load(loader, name)).collect();
    (world, classes)
}

fn assert_lowers(class: &Class) {
    for method in class.def().into_iter().flat_map(ClassDef::methods) {
        match lower(method.class(), method.index()) {
            Ok(body) => assert_roots_in_frame(&body, method.class(), method.index()),
            Err(error) if matches!(error.kind, LowerErrorKind::NoCode | LowerErrorKind::TooLarge) => {}
            Err(error) => panic!("{method:?} passed verification, but: {error}"),
        }
    }
}

fn assert_roots_in_frame(body: &Body, class: &ClassDef, method: u32) {
    let maps = ReferenceMaps::new(body, class, method);
    let mut roots = (0..body.insns.len() as u32).flat_map(|at| maps.before(Label(at)));
    assert!(roots.all(|root| root.0 < body.frame_size), "{:?}", body.insns);
}
