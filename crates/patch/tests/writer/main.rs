//! The dex writer, held against the reader and against D8.

mod widening;

use std::fs;

use clinit_dex::{DexFile, IndexKind};
use clinit_patch::tree::{Class, Detail, Operand, Pool, TreeReader};
use clinit_patch::write::write;
use clinit_testkit::{D8, Javac, workspace_root};

fn sample(d8: D8) -> DexFile {
    let classes = Javac::new(8).option("-g").folder(workspace_root().join("crates/dex/tests/dex")).compile();
    convert(d8.input(classes))
}

fn convert(d8: D8) -> DexFile {
    DexFile::parse(fs::read(d8.convert().join("classes.dex")).unwrap().into()).unwrap()
}

fn read<'a>(dex: &'a DexFile, pool: &mut Pool<'a>) -> clinit_dex::Result<Vec<Class>> {
    let source = TreeReader::new(dex, pool)?;
    dex.classes().map(|class| source.class(class, Detail::Everything)).collect()
}

fn rewrite(dex: &DexFile) -> DexFile {
    let mut pool = Pool::default();
    let classes = read(dex, &mut pool).unwrap();
    write(&pool, &classes, dex.version()).unwrap()
}

/// What D8 makes of a dex file when it reads it and writes it again.
fn through_d8(dex: &DexFile) -> DexFile {
    let folder = tempfile::tempdir().unwrap();
    clinit_testkit::write(folder.path().join("in.dex"), dex.bytes());
    convert(D8::new(26).input(folder.path().join("in.dex")))
}

/// The classes, with each call site replaced by what it links: two files never share the sites themselves.
fn read_linked<'a>(dex: &'a DexFile, pool: &mut Pool<'a>) -> Vec<Class> {
    let mut classes = read(dex, pool).unwrap();
    let codes = classes.iter_mut().flat_map(|class| &mut class.methods).flat_map(|method| &mut method.code);
    for op in codes.flat_map(|code| &mut code.ops) {
        match &mut op.operand {
            Operand::Id(id) if id.kind == IndexKind::CallSite => id.index = pool.call_sites[id.index as usize],
            _ => {}
        }
    }
    classes
}

#[test]
fn what_is_written_reads_back_the_same() {
    for d8 in [D8::new(26).option("--no-desugaring"), D8::new(26), D8::new(26).option("--release")] {
        let original = sample(d8);
        let written = rewrite(&original);
        let (original_by_d8, written_by_d8) = (through_d8(&original), through_d8(&written));
        let mut pool = Pool::default();
        assert_eq!(read_linked(&written, &mut pool), read_linked(&original, &mut pool));
        assert_eq!(read_linked(&written_by_d8, &mut pool), read_linked(&original_by_d8, &mut pool));
    }
}

#[test]
fn the_bytes_do_not_depend_on_what_else_is_in_the_pool() {
    let (original, other) = (sample(D8::new(26).option("--no-desugaring")), sample(D8::new(26)));
    let mut pool = Pool::default();
    read(&other, &mut pool).unwrap();
    let classes = read(&original, &mut pool).unwrap();
    let written = write(&pool, &classes, original.version()).unwrap();
    assert_eq!(written.bytes(), rewrite(&original).bytes());
    assert_eq!(written.bytes(), rewrite(&written).bytes());
}

#[test]
fn supertypes_come_first() {
    let mut pool = Pool::default();
    let [a, b, c, object] = ["LA;", "LB;", "LC;", "Ljava/lang/Object;"].map(|name| pool.add_type(name));
    let classes = [Class::new(a, 0, Some(b)), Class::new(b, 0, Some(c)), Class::new(c, 0, Some(object))];
    let dex = write(&pool, &classes, 38).unwrap();
    assert_eq!(Vec::from_iter(dex.classes().flat_map(|class| dex.class_name(class))), ["C", "B", "A"]);
}
