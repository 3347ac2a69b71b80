//! Class files and dex files, from the samples of the readers' and verifiers' own tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clinit_classfile::ClassFile;
use clinit_device::{DeviceFolder, DexStore, OpenDex};
use clinit_linker::Device;
use clinit_testkit::{ClassWriter, D8, Javac, files_under, workspace_root};

const SAMPLES: [&str; 3] =
    ["dex/tests/dex/Sample.java", "ir/tests/ir/Sample.java", "verify/tests/verify/jvm/Sample.java"];
const MODERN: &str = "verify/tests/verify/jvm/Modern.java";

/// `a.a` uses a class that is missing, and two that old devices lack, one of them behind a test of the level.
const FAULTY: &str = "package a; public class a {
    public static void a(int x) { new b(); java.util.Optional.of(x).get(); }
    public static void b() {
        try { Class.forName(\"a.c\"); } catch (ClassNotFoundException e) { throw new IllegalStateException(e); }
        if (android.os.Build.VERSION.SDK_INT >= 26) java.time.Instant.now();
    }
}";

fn compile(release: u32, sample: &str) -> PathBuf {
    let path = workspace_root().join("crates").join(sample);
    let javac = Javac::new(release).option("-g").option("-parameters");
    javac.source(path.file_name().unwrap(), fs::read_to_string(&path).unwrap()).compile()
}

fn contents(folder: PathBuf) -> impl Iterator<Item = Vec<u8>> {
    files_under(&folder).into_iter().map(move |file| fs::read(folder.join(file)).unwrap())
}

/// Those that need no other class to load; and again as version 49, whose verifier infers types.
pub fn class_files() -> Vec<Vec<u8>> {
    let modern = (clinit_testkit::jdk().release >= 17).then(|| compile(17, MODERN));
    let folders = SAMPLES.map(|sample| compile(8, sample)).into_iter().chain(modern);
    let as_version_49 = |bytes: Vec<u8>| [[&bytes[..7], &[49], &bytes[8..]].concat(), bytes];
    let all = folders.flat_map(contents).flat_map(as_version_49).chain([with_subroutine()]);
    all.filter(|bytes| ClassFile::parse(bytes.clone().into()).is_ok_and(|class| stands_alone(&class))).collect()
}

fn stands_alone(class: &ClassFile) -> bool {
    class.super_name().into_iter().chain(class.interface_names()).all(|name| name.starts_with("java/"))
}

fn with_subroutine() -> Vec<u8> {
    let mut writer = ClassWriter::new(49, 1, "Old", "java/lang/Object", &[""; 0]);
    let [jsr, astore_2, iinc, ret, r#return] = [0xa8, 0x4d, 0x84, 0xa9, 0xb1];
    writer.add_method(1, "run", "(I)V", Some(&[jsr, 0, 7, jsr, 0, 4, r#return, astore_2, iinc, 1, 1, ret, 2]));
    writer.finish()
}

pub fn dex_files() -> Vec<Vec<u8>> {
    let ways = |sample| [D8::new(26).option("--no-desugaring"), D8::new(26).option("--release")].map(|d8| (d8, sample));
    let folders = SAMPLES.into_iter().flat_map(ways).map(|(d8, sample)| d8.input(compile(8, sample)).convert());
    folders.flat_map(contents).chain([fs::read(faulty_dex()).unwrap()]).collect()
}

pub fn code() -> Vec<Vec<u8>> {
    [class_files(), dex_files()].concat()
}

pub fn faulty_dex() -> &'static Path {
    static DEX: LazyLock<PathBuf> = LazyLock::new(|| {
        let javac = Javac::new(8).class_path(workspace_root().join("crates/framework/framework.jar"));
        let classes = javac.source("a.java", FAULTY).source("b.java", "package a; class b {}").compile();
        D8::new(14).input(classes.join("a/a.class")).convert().join("classes.dex")
    });
    &DEX
}

pub fn optimised_dex() -> Vec<Vec<u8>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let dex = open_with(file.path());
    dex.classes().for_each(|class| class.mark_verified(1));
    dex.save_verified().unwrap();
    vec![fs::read(file.path()).unwrap()]
}

/// Opens one and the same dex as a loader does at API 23, with this optimised file.
pub fn open_with(odex: &Path) -> OpenDex {
    let store =
        DexStore { device: Device { api: 23, target_sdk: None }, folder: DeviceFolder::new(None), caches: true };
    store.open(faulty_dex().to_str().unwrap(), Some(odex)).unwrap()
}
