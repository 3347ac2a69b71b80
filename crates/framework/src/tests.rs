//! The expected members are those of libcore's source at each level.

use std::collections::HashSet;

use super::*;

const LEVELS: RangeInclusive<u32> = 14..=36;

fn levels_where(class: &str, test: impl Fn(&ClassDef) -> bool) -> Vec<u32> {
    let framework = Framework::default();
    LEVELS.filter(|&level| framework.class(class, level).is_some_and(|class| test(&class))).collect()
}

#[test]
fn classes_arrive_at_their_levels() {
    for (class, first) in [("PathClassLoader", 14), ("InMemoryDexClassLoader", 26), ("DelegateLastClassLoader", 27)] {
        assert_eq!(levels_where(&format!("dalvik/system/{class}"), |_| true), Vec::from_iter(first..=36), "{class}");
    }
}

#[test]
fn a_field_changes_its_type() {
    let cases = [
        ("DexFile", "mCookie", "I", 14..=20),
        ("DexFile", "mCookie", "J", 21..=22),
        ("DexFile", "mCookie", "Ljava/lang/Object;", 23..=36),
        ("DexPathList", "nativeLibraryDirectories", "[Ljava/io/File;", 14..=22),
        ("DexPathList", "nativeLibraryDirectories", "Ljava/util/List;", 23..=36),
        ("DexPathList", "nativeLibraryPathElements", "[Ldalvik/system/DexPathList$Element;", 23..=25),
    ];
    for (class, name, descriptor, levels) in cases {
        let found =
            levels_where(&format!("dalvik/system/{class}"), |class| class.find_field(name, descriptor).is_some());
        assert_eq!(found, Vec::from_iter(levels), "{name} {descriptor}");
    }
}

#[test]
fn level_23_alone_has_no_make_dex_elements() {
    let lacks_it = |class: &ClassDef| class.methods_named("makeDexElements").next().is_none();
    assert_eq!(levels_where("dalvik/system/DexPathList", lacks_it), [23]);
}

#[test]
fn no_level_has_two_variants_of_a_member() {
    let framework = Framework::default();
    for (name, level) in framework.names().flat_map(|name| LEVELS.map(move |level| (name, level))) {
        let Some(class) = framework.class(name, level) else { continue };
        let fields = class.fields().map(|field| (field.name(), ""));
        let mut seen = HashSet::new();
        for member in fields.chain(class.methods().map(|method| (method.name(), method.descriptor()))) {
            assert!(seen.insert(member), "{name} has {member:?} twice at API {level}");
        }
    }
}

#[test]
fn bundled_libraries_are_not_the_platform() {
    assert!(is_android_name("android/view/View"));
    assert!(!is_android_name("android/support/multidex/MultiDex"));
    assert!(!is_android_name("androidx/core/app/CoreComponentFactory"));
}
