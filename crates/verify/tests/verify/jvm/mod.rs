//! The format check and the class-file verifiers, against `java`.
//!
//! `CLINIT_TEST_ROUNDS` sets how many classes each test makes, and `CLINIT_TEST_JAR` names a jar of classes to damage
//! in place of the samples.

mod damage;
mod limits;
mod oracle;
mod order;
mod programs;

use std::sync::Arc;

use clinit_container::Jdk;
use clinit_linker::{Class, LoaderId, Platform};
use clinit_testkit::{ClassWriter, World, javac, jdk};
use clinit_verify::{Acceptance, faults, read_class, verify};

const JVM: Platform = Platform::Jvm { release: 17 };
const STRICT: Acceptance = Acceptance { release: 17, preview: false, built_in_loader: false };
const PUBLIC: u16 = 0x01;
const STATIC: u16 = 0x08;

fn rounds(usual: usize) -> usize {
    std::env::var("CLINIT_TEST_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

fn define(world: &mut World, bytes: Vec<u8>) -> Arc<Class> {
    let def = read_class(bytes.into(), None, STRICT).unwrap();
    let (loader, name) = (world.add_loader("app", LoaderId::BOOT), def.name().to_owned());
    world.add_class(loader, "", def);
    world.load(loader, &name).unwrap()
}

#[test]
fn the_jdks_own_classes_pass() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let release = jdk().release;
    let mut world = World::new(Platform::Jvm { release });
    let boot = Jdk::open(&jdk().home).unwrap().boot_classes().unwrap();
    let mut count = 0;
    for resource in boot.image().unwrap().resources() {
        let path = resource.name();
        let Some(name) = path.strip_suffix(".class").filter(|_| resource.module == "java.base") else {
            continue;
        };
        if name != "module-info" {
            read_class(resource.read().unwrap(), Some(name), Acceptance { release, preview: true, ..STRICT }).unwrap();
            let class = world.load(LoaderId::BOOT, name).unwrap();
            let verdict = verify(&mut world, &class);
            assert_eq!(world.worded(verdict), Ok(()));
            count += 1;
        }
    }
    assert!(count > 5_000, "{count}");
}

#[test]
fn faults_goes_on_past_missing_classes() {
    let source = "class A {} class B extends A {} class C {} class D extends C {}
        class Main { static A first() { return new B(); } static C second() { return new D(); } }";
    let mut world = World::new(JVM);
    let loader = world.add_loader("app", LoaderId::BOOT);
    world.add_folder(loader, &javac(&[("Main.java", source)]));
    world.remove_class(loader, "A");
    world.remove_class(loader, "D");
    let main = world.load(loader, "Main").unwrap();
    let found = faults(&mut world, &main).into_iter();
    let found: Vec<_> =
        found.map(|fault| (fault.method, fault.pc, world.worded(Err::<(), _>(fault.failure)).unwrap_err())).collect();
    assert_eq!(
        found,
        [(1, 7, "java.lang.NoClassDefFoundError: A".into()), (2, 7, "java.lang.NoClassDefFoundError: D".into())]
    );
}

#[test]
fn only_the_boot_and_platform_loaders_take_any_name() {
    let mut writer = ClassWriter::new(52, PUBLIC, "Odd", "java/lang/Object", &[""; 0]);
    writer.add_field(STATIC, "a.b", "I");
    let bytes = bytes::Bytes::from(writer.finish());
    let refusal = read_class(bytes.clone(), Some("Odd"), STRICT).unwrap_err();
    assert_eq!(refusal.to_string(), "java.lang.ClassFormatError: Illegal field name \"a.b\" in class Odd");
    assert!(read_class(bytes, Some("Odd"), Acceptance { built_in_loader: true, ..STRICT }).is_ok());
}
