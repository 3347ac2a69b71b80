//! Inputs whose classes each keep to the limits, and together do not.

use clinit_dex::access::{ABSTRACT, INTERFACE};

use super::*;

const SUPERTYPES: &str = "the classes together have more supertypes than clinit's limit";
const STEPS: &str = "the classes together take more steps to link than clinit's limit";

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix}{number}")).collect()
}

/// Each type with the interfaces that it names. `p/Main` needs `heirs` types that each have 4,000 more.
fn wide_hierarchy(heirs: usize) -> Vec<(String, Vec<String>)> {
    let (roots, heirs) = (numbered("Root", 4000), numbered("Heir", heirs));
    let groups = numbered("Group", heirs.len().div_ceil(1000));
    let mut types = Vec::from_iter(roots.iter().map(|root| (root.clone(), Vec::new())));
    types.push(("Wide".into(), roots));
    types.extend(heirs.iter().map(|heir| (heir.clone(), vec!["Wide".into()])));
    types.extend(groups.iter().cloned().zip(heirs.chunks(1000).map(<[_]>::to_vec)));
    types.push(("p/Main".into(), groups));
    types
}

fn flags_of(name: &str) -> u32 {
    if name == "p/Main" { PUBLIC } else { PUBLIC | INTERFACE | ABSTRACT }
}

fn jar_of(types: &[(String, Vec<String>)]) -> Case {
    let add = |jar: ZipWriter, (name, interfaces): &(String, Vec<String>)| {
        let class = ClassWriter::new(52, flags_of(name) as u16, name, OBJECT, interfaces);
        jar.stored(&format!("{name}.class"), class.finish())
    };
    Case::new("wide.jar", types.iter().fold(ZipWriter::default(), add).finish())
}

#[test]
fn too_many_supertypes_in_a_jar() {
    let jar = jar_of(&wide_hierarchy(30_000));
    jar.is_refused(&[CHECK], SUPERTYPES);
    jar.throws(&[RUN, CALL, WHICH], &format!("java.lang.OutOfMemoryError: {SUPERTYPES}"));

    let report = clinit::Graph::of([jar.folder.path().join(jar.name)]).open().unwrap().check();
    assert_eq!(Vec::from_iter(report.findings().map(|finding| finding.error().to_owned())), ["too-complex"]);
}

#[test]
fn too_many_supertypes_in_a_dex() {
    let types = std::collections::BTreeMap::from_iter(wide_hierarchy(30_000));
    let classes = Vec::from_iter(types.keys().map(|name| (name.clone(), OBJECT.into())));
    let dex = dex_of(&classes, |class, pool| {
        let name = clinit_model::descriptor::class_name_of(&pool.descriptor(class.ty)).to_owned();
        class.access_flags = flags_of(&name);
        class.interfaces.extend(types[&name].iter().map(|interface| pool.add_type(&format!("L{interface};"))));
    });
    let dex = Case::new("wide.dex", dex);
    dex.is_refused(&[CHECK, PATCH, MULTIDEX], "supertypes");
    dex.throws(&[RUN, WHICH], &format!("java.lang.OutOfMemoryError: {SUPERTYPES}"));
    let outcome = dex.run(DEXOPT);
    assert!(outcome.stdout.contains(" left for run time, 0 rejected\n"), "{outcome:?}");
}

#[test]
fn a_few_classes_may_have_thousands_of_supertypes() {
    let jar = jar_of(&wide_hierarchy(100));
    assert_eq!(jar.run(CHECK).status, Some(0));
    assert_eq!(jar.run(WHICH).status, Some(0));
}

#[test]
fn too_many_methods_that_classes_leave_unimplemented() {
    let flags = (PUBLIC | ABSTRACT) as u16;
    let mut base = ClassWriter::new(52, flags, "Base", OBJECT, &[""; 0]);
    numbered("m", 10_000).iter().for_each(|name| base.add_method(flags, name, "()V", None));
    let add = |jar: ZipWriter, name: &String| jar.stored(&format!("{name}.class"), class_file(name, "Base"));
    let classes = numbered("C", 2000).iter().fold(jar().stored("Base.class", base.finish()), add);
    Case::new("lacking.jar", classes.finish()).is_refused(&[CHECK], STEPS);
}

#[test]
fn too_many_classes_that_are_hard_to_verify() {
    let add = |jar: ZipWriter, name: &String| {
        // After a store to the last of 65,535 locals, each of 200 blocks needs a state that holds them all.
        let (store, skip, leave) = ([0x03, 0xc4, 0x36, 0xff, 0xfe], [0xa7, 0x00, 0x03], [0xb1]);
        let code = [&store[..], &skip.repeat(200), &leave].concat();
        let sizes = [[0, 1, 0xff, 0xff], (code.len() as u32).to_be_bytes()].concat();
        let mut class = ClassWriter::new(49, PUBLIC as u16, name, OBJECT, &[""; 0]);
        class.add_method_with_code_attribute(PUBLIC as u16, "m", "()V", &[sizes, code, vec![0; 4]].concat());
        jar.stored(&format!("{name}.class"), class.finish())
    };
    Case::new("hard.jar", numbered("C", 2000).iter().fold(jar(), add).finish()).is_refused(&[CHECK], STEPS);
}
