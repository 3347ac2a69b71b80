//! Class files that pass verification and then lean on what it leaves open. None may corrupt the VM.

use std::path::Path;
use std::process::Command;

use clinit_testkit::{ClassWriter, Javac, copy_folder, jdk, write};

const OBJECT: &str = "java/lang/Object";
const PUBLIC: u16 = 0x001;
const PUBLIC_STATIC: u16 = 0x009;
const PUBLIC_INTERFACE: u16 = 0x601;
/// The last version that is verified by inference, and so needs no stack maps.
const OLD: u16 = 49;

// JVMS §6.5.
const ICONST_0: u8 = 0x03;
const ICONST_1: u8 = 0x04;
const LDC_W: u8 = 0x13;
const ALOAD_0: u8 = 0x2a;
const ALOAD_1: u8 = 0x2b;
const ISTORE_1: u8 = 0x3c;
const ASTORE_1: u8 = 0x4c;
const ASTORE_2: u8 = 0x4d;
const AASTORE: u8 = 0x53;
const DUP: u8 = 0x59;
const JSR: u8 = 0xa8;
const RET: u8 = 0xa9;
const ARETURN: u8 = 0xb0;
const RETURN: u8 = 0xb1;
const INVOKEVIRTUAL: u8 = 0xb6;
const INVOKESPECIAL: u8 = 0xb7;
const INVOKESTATIC: u8 = 0xb8;
const INVOKEINTERFACE: u8 = 0xb9;
const NEW: u8 = 0xbb;
const ANEWARRAY: u8 = 0xbd;
const MONITORENTER: u8 = 0xc2;
const MONITOREXIT: u8 = 0xc3;

/// Prints what `Odd.run` makes of a string.
const MAIN: &str = r#"
    public class Main {
        public static void collect() {
            System.gc();
            for (int i = 0; i < 1000; i++) new StringBuilder("overwritten");
        }

        public static void main(String[] args) throws Exception {
            try {
                System.out.println(Class.forName("Odd").getMethod("run", Object.class).invoke(null, "a string"));
            } catch (java.lang.reflect.InvocationTargetException e) {
                System.out.println(e.getCause());
            }
        }
    }"#;

struct Assembler {
    name: &'static str,
    writer: ClassWriter,
    code: Vec<u8>,
}

impl Assembler {
    fn new(version: u16, flags: u16, name: &'static str, superclass: &str) -> Assembler {
        Assembler { name, writer: ClassWriter::new(version, flags, name, superclass, &[""; 0]), code: Vec::new() }
    }

    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.code.extend(bytes);
        self
    }

    fn indexed(self, opcode: u8, index: impl FnOnce(&mut ClassWriter) -> u16) -> Self {
        let mut this = self.bytes(&[opcode]);
        let index = index(&mut this.writer);
        this.bytes(&index.to_be_bytes())
    }

    fn typed(self, opcode: u8, class: &str) -> Self {
        self.indexed(opcode, |writer| writer.class(class))
    }

    fn call(self, opcode: u8, class: &str, name: &str, descriptor: &str) -> Self {
        self.indexed(opcode, |writer| writer.member(class, name, descriptor, opcode == INVOKEINTERFACE))
    }

    fn make(self, class: &str) -> Self {
        self.typed(NEW, class).bytes(&[DUP]).call(INVOKESPECIAL, class, "<init>", "()V")
    }

    fn collect(self) -> Self {
        self.call(INVOKESTATIC, "Main", "collect", "()V")
    }

    /// Makes the code so far a method.
    fn method(mut self, flags: u16, name: &str, descriptor: &str) -> Self {
        self.writer.add_method(flags, name, descriptor, Some(&std::mem::take(&mut self.code)));
        self
    }

    fn run(self) -> Self {
        self.method(PUBLIC_STATIC, "run", "(Ljava/lang/Object;)Ljava/lang/Object;")
    }
}

fn odd() -> Assembler {
    Assembler::new(OLD, PUBLIC, "Odd", OBJECT)
}

/// The output must start with `expected`, on `java` as well.
fn expect(classes: impl IntoIterator<Item = Assembler>, expected: &str) {
    let folder = tempfile::tempdir().unwrap();
    copy_folder(&Javac::new(8).source("Main.java", MAIN).compile(), folder.path());
    classes
        .into_iter()
        .for_each(|class| write(folder.path().join(format!("{}.class", class.name)), class.writer.finish()));
    let java = clinit_testkit::run(Command::new(jdk().tool("java")).current_dir(&folder).args(["-cp", ".", "Main"]));
    for outcome in [java, run_main(folder.path())] {
        assert!(outcome.status == Some(0) && outcome.stdout.starts_with(expected), "{outcome:?}");
    }
}

fn run_main(folder: &Path) -> clinit_testkit::Outcome {
    crate::clinit(folder, &["run", "-cp", ".", "Main"])
}

#[test]
fn an_object_that_passes_for_an_interface_is_checked_at_the_call() {
    let class = odd().bytes(&[ALOAD_0]).call(INVOKEINTERFACE, "java/util/List", "size", "()I");
    expect(
        [class.bytes(&[1, 0, ALOAD_0, ARETURN]).run()],
        "java.lang.IncompatibleClassChangeError: Class java.lang.String does not implement the requested interface",
    );
}

#[test]
fn and_at_a_store_into_an_array() {
    let class = odd().bytes(&[ICONST_1]).typed(ANEWARRAY, "java/util/List");
    expect([class.bytes(&[DUP, ICONST_0, ALOAD_0, AASTORE, ARETURN]).run()], "java.lang.ArrayStoreException");
}

#[test]
fn and_as_the_receiver_of_invokespecial() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let interface = Assembler::new(52, PUBLIC_INTERFACE, "Odd", OBJECT).bytes(&[RETURN]).method(PUBLIC, "own", "()V");
    let interface =
        interface.bytes(&[ALOAD_0]).indexed(INVOKESPECIAL, |writer| writer.member("Odd", "own", "()V", true));
    expect(
        [interface.bytes(&[ALOAD_0, ARETURN]).run()],
        "java.lang.IllegalAccessError: Receiver class java.lang.String must be the current class or a subtype of \
         interface Odd",
    );
}

#[test]
fn a_local_that_is_an_object_for_one_caller_of_a_subroutine_survives_a_collection_there() {
    let class = odd().bytes(&[ICONST_1, ISTORE_1, JSR, 0, 22]).make("java/util/ArrayList");
    let class = class.bytes(&[ASTORE_1, JSR, 0, 11]).collect().collect().bytes(&[ALOAD_1, ARETURN]);
    expect([class.bytes(&[ASTORE_2]).collect().bytes(&[RET, 2]).run()], "[]");
}

#[test]
fn an_object_survives_being_locked_and_collected_before_its_constructor() {
    let class = Assembler::new(52, PUBLIC, "Odd", OBJECT).typed(NEW, "java/util/ArrayList");
    let class = class.bytes(&[DUP, MONITORENTER]).collect();
    let class = class.bytes(&[DUP]).call(INVOKESPECIAL, "java/util/ArrayList", "<init>", "()V");
    expect([class.bytes(&[DUP, MONITOREXIT, ARETURN]).run()], "[]");
}

#[test]
fn a_monitor_that_is_not_held_cannot_be_left() {
    expect([odd().bytes(&[ALOAD_0, MONITOREXIT, ALOAD_0, ARETURN]).run()], "java.lang.IllegalMonitorStateException");
}

#[test]
fn an_old_class_overrides_nothing_past_a_method_that_is_out_of_its_reach() {
    const NAME: &str = "()Ljava/lang/String;";
    let class = |version, name, superclass, flags| {
        let class = Assembler::new(version, PUBLIC, name, superclass).bytes(&[ALOAD_0]);
        let class =
            class.call(INVOKESPECIAL, superclass, "<init>", "()V").bytes(&[RETURN]).method(PUBLIC, "<init>", "()V");
        class.indexed(LDC_W, |writer| writer.string(name)).bytes(&[ARETURN]).method(flags, "name", NAME)
    };
    for (version, runs) in [(50, "p/Narrowed"), (51, "q/Widened")] {
        let caller = odd().make("q/Widened").call(INVOKEVIRTUAL, "p/Top", "name", NAME).bytes(&[ARETURN]).run();
        let [top, narrowed] = [class(52, "p/Top", OBJECT, PUBLIC), class(52, "p/Narrowed", "p/Top", 0)];
        expect([caller, top, narrowed, class(version, "q/Widened", "p/Narrowed", PUBLIC)], runs);
    }
}

#[test]
fn the_app_loader_refuses_an_illegal_name() {
    let caller = odd().make("Bad").bytes(&[ARETURN]).run();
    let mut bad = Assembler::new(OLD, PUBLIC, "Bad", OBJECT);
    bad.writer.add_field(PUBLIC, "a.b", "I");
    expect([caller, bad], "java.lang.ClassFormatError: Illegal field name \"a.b\" in class Bad");
}

/// The VM keeps a number in each loader, which the clone must not share.
#[test]
fn the_clone_of_a_loader_outlives_the_original() {
    let source = r#"
        public class Main extends ClassLoader implements Cloneable {
            static Main copy() throws Exception {
                Main original = new Main();
                Class.forName("Main", false, original);
                return (Main) original.clone();
            }

            public static void main(String[] args) throws Exception {
                Main copy = copy();
                System.gc();
                System.gc();
                System.out.println(Class.forName("java.util.Stack", false, copy));
            }
        }"#;
    let outcome = run_main(&Javac::new(8).source("Main.java", source).compile());
    assert_eq!(outcome.stdout, "class java.util.Stack\n", "{outcome:?}");
}
