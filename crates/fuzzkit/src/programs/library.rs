//! The classes that programs use, as source and as the generator knows them.
//!
//! `Small` and `Other` lay a number where the other has a reference, so to confuse the two is to forge a pointer.

use std::path::PathBuf;
use std::sync::LazyLock;

use clinit_testkit::{D8, Javac, workspace_root};

const SOURCES: [(&str, &str); 8] = [
    ("Shape.java", "public interface Shape { int area(); default Shape self() { return this; } }"),
    (
        "Small.java",
        "public class Small {
            public Small next; public int number = 17; public static Small shared;
            public Small() {}
            public Small(Small next) { this.next = next; }
            public int number() { return number; }
            public void link(Small next) { this.next = next; }
            public static Small first(Small[] all) { return all[0]; }
        }",
    ),
    (
        "Large.java",
        "public class Large extends Small implements Shape {
            public long wide = -1; public int[] numbers = {33}; public Object any; public Shape shape;
            public int area() { return numbers[0]; }
            @Override public int number() { return (int) wide; }
            public static Object second(long first, Large second) { return second.numbers; }
        }",
    ),
    (
        "Other.java",
        "public class Other implements Shape {
            public long bits = 0x4100000041L; public byte tiny; public Missing missing; public static Missing lost;
            public int area() { return (int) bits; }
            public static Missing find() { return lost; }
            public static Object keep(Missing missing, Missing[] more) { return missing; }
        }",
    ),
    (
        "Dice.java",
        "public class Dice {
            private static final RuntimeException FAILURE = new RuntimeException();
            private static int bits;
            static void reset(int seed) { bits = seed; Small.shared = null; }
            static int left() { return bits; }
            public static boolean roll() { boolean set = (bits & 1) != 0; bits >>>= 1; return set; }
            public static void mayThrow() { if (roll()) throw FAILURE; }
        }",
    ),
    ("Digest.java", include_str!("Digest.java")),
    ("ClassFileLinker.java", include_str!("ClassFileLinker.java")),
    (
        "DexLinker.java",
        r#"public class DexLinker {
            static Class<?> link(byte[] bytes) throws Exception {
                ClassLoader parent = DexLinker.class.getClassLoader();
                ClassLoader loader = new dalvik.system.InMemoryDexClassLoader(java.nio.ByteBuffer.wrap(bytes), parent);
                return Class.forName("Subject", true, loader);
            }
        }"#,
    ),
];

/// The library as a compiler sees it.
pub(super) fn with_missing_class() -> PathBuf {
    let javac = Javac::new(8).class_path(workspace_root().join("crates/framework/framework.jar"));
    let javac = javac.source("Missing.java", "public class Missing extends Small {}");
    SOURCES.into_iter().fold(javac, |javac, (name, text)| javac.source(name, text)).compile()
}

/// The library as a program finds it: without the class `Missing`.
pub fn library_classes() -> PathBuf {
    static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
        let javac = Javac::new(8).class_path(workspace_root().join("crates/framework/framework.jar"));
        let javac = javac.class_path(with_missing_class());
        SOURCES.into_iter().fold(javac, |javac, (name, text)| javac.source(name, text)).compile()
    });
    CLASSES.clone()
}

pub fn library_dex() -> PathBuf {
    D8::new(26).input(library_classes()).convert().join("classes.dex")
}

/// A field's descriptor.
pub type Descriptor = &'static str;

pub const OBJECT: Descriptor = "Ljava/lang/Object;";
pub const STRING: Descriptor = "Ljava/lang/String;";
pub const THROWABLE: Descriptor = "Ljava/lang/Throwable;";
pub const EXCEPTION: Descriptor = "Ljava/lang/RuntimeException;";
pub const SHAPE: Descriptor = "LShape;";
pub const SMALL: Descriptor = "LSmall;";
pub const LARGE: Descriptor = "LLarge;";
pub const OTHER: Descriptor = "LOther;";
pub const MISSING: Descriptor = "LMissing;";
pub const SUBJECT: Descriptor = "LSubject;";

pub const CONCRETE_CLASSES: [Descriptor; 5] = [SMALL, LARGE, OTHER, OBJECT, EXCEPTION];
pub const ARRAYS: [Descriptor; 11] =
    ["[I", "[J", "[B", "[Z", "[C", "[LSmall;", "[LLarge;", "[LOther;", "[LShape;", "[[I", "[Ljava/lang/Object;"];
/// What casts and frames name, beside the above.
pub const ABSTRACT_TYPES: [Descriptor; 6] = [SHAPE, MISSING, "[LMissing;", THROWABLE, SUBJECT, "Ljava/lang/Cloneable;"];

/// Whether Java would let a value of class `from` be used as a `to`.
pub fn is_subtype(from: Descriptor, to: Descriptor) -> bool {
    match (from, to) {
        (LARGE | SUBJECT | MISSING, SMALL) | (LARGE | OTHER, SHAPE) | (EXCEPTION, THROWABLE) => true,
        (_, OBJECT) => from.len() > 1,
        _ if from.starts_with('[') && to.starts_with('[') => is_subtype(&from[1..], &to[1..]),
        _ => from == to,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub class: Descriptor,
    pub name: &'static str,
    pub ty: Descriptor,
    pub is_static: bool,
}

const fn field(class: Descriptor, name: &'static str, ty: Descriptor) -> Field {
    Field { class, name, ty, is_static: false }
}

/// The one field that `Subject` declares.
pub const OWN_FIELD: Field = field(SUBJECT, "own", LARGE);

pub const FIELDS: [Field; 14] = [
    field(SMALL, "next", SMALL),
    field(SMALL, "number", "I"),
    field(LARGE, "next", SMALL),
    field(LARGE, "wide", "J"),
    field(LARGE, "numbers", "[I"),
    field(LARGE, "any", OBJECT),
    field(LARGE, "shape", SHAPE),
    field(OTHER, "bits", "J"),
    field(OTHER, "tiny", "B"),
    field(OTHER, "missing", MISSING),
    field(SUBJECT, "number", "I"),
    OWN_FIELD,
    Field { is_static: true, ..field(SMALL, "shared", SMALL) },
    Field { is_static: true, ..field(OTHER, "lost", MISSING) },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invoke {
    Static,
    Virtual,
    Interface,
    Super,
    Constructor,
}

#[derive(Clone, Copy, Debug)]
pub struct Method {
    pub invoke: Invoke,
    pub class: Descriptor,
    pub name: &'static str,
    pub parameters: &'static [Descriptor],
    /// `V` for none.
    pub result: Descriptor,
}

impl Method {
    pub const fn new(
        invoke: Invoke,
        class: Descriptor,
        name: &'static str,
        parameters: &'static [Descriptor],
        result: Descriptor,
    ) -> Method {
        Method { invoke, class, name, parameters, result }
    }

    pub const fn constructor(class: Descriptor) -> Method {
        Method::new(Invoke::Constructor, class, "<init>", &[], "V")
    }

    /// The types of the receiver, if there is one, and of the parameters.
    pub fn argument_types(self) -> impl Iterator<Item = Descriptor> {
        let receiver = match self.invoke {
            Invoke::Static => None,
            Invoke::Super => Some(SUBJECT),
            _ => Some(self.class),
        };
        receiver.into_iter().chain(self.parameters.iter().copied())
    }
}

pub const ROLL: Method = Method::new(Invoke::Static, "LDice;", "roll", &[], "Z");
pub const MAY_THROW: Method = Method::new(Invoke::Static, "LDice;", "mayThrow", &[], "V");

pub const METHODS: [Method; 15] = [
    Method::new(Invoke::Virtual, SMALL, "number", &[], "I"),
    Method::new(Invoke::Virtual, SMALL, "link", &[SMALL], "V"),
    Method::new(Invoke::Virtual, LARGE, "link", &[SMALL], "V"),
    Method::new(Invoke::Virtual, LARGE, "area", &[], "I"),
    Method::new(Invoke::Virtual, OTHER, "self", &[], SHAPE),
    Method::new(Invoke::Virtual, STRING, "length", &[], "I"),
    Method::new(Invoke::Virtual, "[I", "clone", &[], OBJECT),
    Method::new(Invoke::Interface, SHAPE, "area", &[], "I"),
    Method::new(Invoke::Interface, SHAPE, "self", &[], SHAPE),
    Method::new(Invoke::Super, SMALL, "number", &[], "I"),
    Method::new(Invoke::Super, SMALL, "link", &[SMALL], "V"),
    Method::new(Invoke::Static, SMALL, "first", &["[LSmall;"], SMALL),
    Method::new(Invoke::Static, LARGE, "second", &["J", LARGE], OBJECT),
    Method::new(Invoke::Static, OTHER, "find", &[], MISSING),
    Method::new(Invoke::Static, OTHER, "keep", &[MISSING, "[LMissing;"], OBJECT),
];
