//! The reasons expected here are those of `runtime/verifier` in ART 14.

use std::fs;
use std::sync::LazyLock;

use clinit_linker::{Device, LoaderId, Platform};
use clinit_testkit::{D8, Javac, World, replace_code};
use clinit_verify::dex::{Assumption, is_preverified, verify};

/// `T` names every symbol that the cases do, and its methods leave them room.
const FIXTURE: &str = "
    interface I { void i(); }
    class A { int x; void a() {} }
    class B extends A { void b() {} }
    class C extends A {}
    class Gone extends A {}
    class T extends A {
        int own;
        static long wide;
        static A object;
        T() { ROOM }
        void run() { ROOM }
        static A make(int flag, Object any) { ROOM return null; }
        private void secret() {}
        static void takes(long number, I i, Gone gone) {}
    }
    class Uses {
        Object[] all(T t, I i, B b, Gone gone) {
            t.x = t.own + b.x + ((A) b).x + gone.x;
            ((A) b).a(); b.a(); b.b(); i.i();
            T.takes(T.wide, i, gone);
            return new Object[] { T.object, new B(), new C(), new A[0], new B[0], new C[0], new int[0], Gone.class };
        }
    }";

static DEX: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let classes = Javac::new(8).source("T.java", FIXTURE.replace("ROOM", &"wide++;".repeat(8))).compile();
    fs::read(D8::new(19).input(classes).convert().join("classes.dex")).unwrap()
});

/// Its arguments follow four locals, so `v4` is the int and `v5` the object.
const MAKE: &str = "LT;->make(ILjava/lang/Object;)LA;";
/// In these two, `v4` is `this`.
const RUN: &str = "LT;->run()V";
const INIT: &str = "LT;-><init>()V";

/// An app without the class `Gone`.
fn app(api: u32, dex: Vec<u8>) -> (World, LoaderId) {
    let mut world = World::new(Platform::Android(Device { api, target_sdk: None }));
    let loader = world.add_loader("app", LoaderId::BOOT);
    world.add_dex(loader, "base.apk", dex);
    world.remove_class(loader, "Gone");
    (world, loader)
}

fn verdict(api: u32, method: &str, code: &str) -> Result<Vec<Assumption>, String> {
    let mut dex = DEX.clone();
    replace_code(&mut dex, method, 4, code);
    let (mut world, loader) = app(api, dex);
    let class = world.load(loader, "T").unwrap();
    let outcome = verify(&mut world, &class);
    world.worded(outcome)
}

fn assert_rejected(cases: &[(&str, &str, &str)]) {
    for (method, code, reason) in cases {
        let error = verdict(34, method, code).expect_err(code);
        assert!(error.contains(&format!("{reason} (declaration of")), "{code}\nexpected {reason}\n   found {error}");
    }
}

#[test]
fn each_runtime_words_a_rejection_its_own_way() {
    let method = "A T.make(int, java.lang.Object)";
    let place = "(declaration of 'T' appears in base.apk)";
    let reason = "[0x0] returning 'Reference: java.lang.Object', but expected from declaration 'Reference: A'";
    let cases = [
        (34, format!("Verifier rejected class T: {method} failed to verify: {method}: {reason} {place}")),
        (23, format!("Verifier rejected class T due to bad method {method} {place}")),
        (19, "T".into()),
    ];
    for (api, message) in cases {
        assert_eq!(verdict(api, MAKE, "return-object v5"), Err(format!("java.lang.VerifyError: {message}")));
    }
}

#[test]
#[rustfmt::skip]
fn malformed_code_is_rejected_even_where_it_cannot_run() {
    assert_rejected(&[
        (RUN, "return-void | const/4 v5 0", "[0xFFFFFFFF] register index out of range (5 >= 5)"),
        (RUN, "return-void | const-wide/16 v4 0", "wide register index out of range (4+1 >= 5)"),
        (RUN, "return-void | goto 1", "branch offset of zero not allowed at0x1"),
        (RUN, "const/16 v0 0 | goto 1", "invalid branch target -1 (-> 0x1) at 0x2"),
        (RUN, "return-void | data 0x13", "code did not end where expected (1 vs. 2)"),
        (RUN, "return-void | unused-3e", "unexpected opcode unused-3e"),
        (RUN, "new-instance v0 [I | return-void", "can't call new-instance on type '[I'"),
        (RUN, "invoke-virtual LA;->a()V | return-void", "invalid arg count (0) in non-range invoke"),
        (RUN, "const/16 v0 0 | return-void | catch 0 2 1", "exception handler starts at bad address (1)"),
        (RUN, "sparse-switch v0 4 | return-void | data 0x200 2 5 0 5 0 3 0 3 0", "invalid sparse switch: last key=5, this=5"),
        (RUN, "sparse-switch v0 4 | return-void | data 0x100 1 5 0 3 0", "wrong signature for switch table (100, wanted 200)"),
        (RUN, "nop", "[0x0] Execution can walk off end of code area"),
        (RUN, "nop | move-exception v0 | return-void", "invalid use of move-exception"),
        (RUN, "nop | nop | data 0x100 0 0 0", "[0x2] encountered data table in instruction stream"),
    ]);
}

#[test]
#[rustfmt::skip]
fn numbers_and_references_are_kept_apart() {
    assert_rejected(&[
        (MAKE, "return-object v4", "return-object returns a non-reference type Integer"),
        (MAKE, "return v4", "unexpected non-category 1 return type Reference: A"),
        (MAKE, "add-int v0 v4 v5", "register v5 has type Reference: java.lang.Object but expected Integer"),
        (MAKE, "neg-float v0 v4", "register v4 has type Integer but expected Float"),
        (MAKE, "move-object v0 v4", "copy1 v0<-v4 type=Integer cat=3"),
        (MAKE, "move-result v0", "copyRes1 v0<- result0 type=Undefined"),
        (MAKE, "if-eq v4 v5 2 | nop", "(Integer,Reference: java.lang.Object) must both be references or integral"),
        (MAKE, "if-eqz v4 3 | move v5 v4 | return-object v5", "[0x3] returning register with conflict"),
        (MAKE, "if-eqz v4 3 | const/4 v0 0 | return-object v0", "[0x3] returning undefined register"),
        (MAKE, "const/4 v0 0 | if-eqz v0 5 | const/4 v0 1 | goto 1 | throw v0", "non-reference type Imprecise Constant: 1"),
        (RUN, "sget-wide v0 LT;->wide:J | const/4 v1 0 | neg-long v0 v0", "wide register v0 has type Long (Low Half)/Zero/null"),
        (RUN, "sget v0 LT;->object:LA;", "expected field A T.object to be of type 'Integer' but found type 'Reference: A' in get"),
        (RUN, "iput v4 v4 LT;->own:I", "unexpected value in v4 of type Reference: T but expected Integer for put"),
        (MAKE, "new-array v0 v4 [I | aget-object v0 v0 v4", "primitive array type Precise Reference: int[] source for aget-object"),
        (MAKE, "new-array v0 v4 [LA; | aput v4 v0 v4", "put insn has type 'Integer' but expected type 'Reference: A'"),
        (MAKE, "array-length v0 v5", "array-length on non-array Reference: java.lang.Object"),
        (MAKE, "new-array v0 v4 [I | fill-array-data v0 6 | throw v1 | data 0x300 2 1 0 7", "array-data size mismatch (2 vs 4)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_class_must_fit_its_use() {
    assert_rejected(&[
        (RUN, "invoke-virtual v4 LB;->b()V", "'this' argument 'Reference: T' not instance of 'Reference: B'"),
        (MAKE, "iget v0 v5 LB;->x:I", "cannot access instance field int A.x from object of type Reference: java.lang.Object"),
        (MAKE, "sput-object v5 LT;->object:LA;", "register v5 has type Reference: java.lang.Object but expected Reference: A"),
        (RUN, "throw v4", "thrown class Reference: T not instanceof Throwable"),
        (RUN, "invoke-virtual v4 v4 LA;->a()V", "expected 2 argument registers, method signature has 1"),
        (RUN, "invoke-virtual v4 LT;->secret()V", "invoke-super/virtual can't be used on private method void T.secret()"),
        (RUN, "const-wide/16 v0 0 | invoke-static v0 v2 LT;->takes(JLI;LGone;)V", "at index 0 is not a pair: 0 + 2."),
        (RUN, "const-class v0 LA; | return-void | move-exception v0 | catch 0 2 3 LA;", "[0x3] unexpected non-throwable class Reference: A"),
        (RUN, "monitor-enter v4 | const-class v0 LA; | return-void | catch 1 3 3 LGone;", "an instruction where a monitor is held"),
        // A handler sees the registers as they were before the instruction that threw.
        (MAKE, "check-cast v5 LA; | return-object v5 | catch 0 2 2", "but expected from declaration 'Reference: A'"),
        (MAKE, "instance-of v0 v5 LB; | if-nez v0 5 | return-object v5 | return-object v5", "[0x4] returning 'Reference: java.lang.Object', but expected from declaration 'Reference: A'"),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_object_is_constructed_once_before_its_use() {
    assert_rejected(&[
        (INIT, "return-void", "Constructor returning without calling superclass constructor"),
        (INIT, "iput v0 v4 LA;->x:I", "int A.x of a not fully initialized object within the context of void T.<init>()"),
        (RUN, "invoke-direct v4 LA;-><init>()V", "Expected initialization on uninitialized reference Reference: T"),
        (RUN, "new-instance v0 LB; | invoke-virtual v0 LA;->a()V", "'this' arg must be initialized"),
        (RUN, "new-instance v0 LB; | invoke-direct v0 LC;-><init>()V", "Uninitialized Reference: B Allocation PC: 0' not instance of 'Reference: C'"),
        (MAKE, "new-instance v0 LB; | return-object v0", "returning uninitialized object 'Uninitialized Reference: B Allocation PC: 0'"),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_optimisers_emit_is_legal() {
    let cases = [
        (MAKE, "new-instance v0 LB; | invoke-direct v0 Ljava/lang/Object;-><init>()V | return-object v0"),
        (INIT, "const/4 v0 1 | iput v0 v4 LT;->own:I | invoke-direct v4 Ljava/lang/Object;-><init>()V | return-void"),
        (MAKE, "instance-of v0 v5 LB; | if-eqz v0 5 | return-object v5 | const/4 v0 0 | return-object v0"),
        (MAKE, "invoke-interface v5 LI;->i()V | const/4 v0 0 | aget-object v0 v0 v0 | return-object v0"),
        (RUN, "invoke-virtual v4 LB;->a()V | iget v0 v4 LB;->x:I | return-void"),
        (MAKE, "new-array v0 v4 [LB; | if-eqz v4 6 | new-array v0 v4 [LC; | aget-object v0 v0 v4 | return-object v0"),
        (RUN, "monitor-exit v4 | monitor-enter v4 | monitor-enter v4 | return-void"),
        (RUN, "new-instance v0 LGone; | const-class v0 LGone; | return-void"),
    ];
    for (method, code) in cases {
        assert_eq!(verdict(34, method, code), Ok(Vec::new()), "{code}");
    }
}

#[test]
fn what_a_missing_class_leaves_unproven_is_reported() {
    let cases = [
        (MAKE, "check-cast v5 LGone; | return-object v5", (2, 5)),
        (MAKE, "if-eqz v4 5 | check-cast v5 LGone; | goto 7 | check-cast v5 LB; | return-object v5", (7, 5)),
        (RUN, "iget v0 v4 LGone;->x:I | return-void", (0, 4)),
    ];
    for (method, code, place) in cases {
        let assumptions = verdict(34, method, code).unwrap();
        assert_eq!(
            assumptions.iter().map(|assumed| (assumed.pc, assumed.register)).collect::<Vec<_>>(),
            [place],
            "{code}"
        );
    }
}

#[test]
fn one_mention_of_a_class_that_dexopt_cannot_see_leaves_a_class_unmarked() {
    for (class, is_marked) in [("LB;", true), ("LGone;", false)] {
        let mut dex = DEX.clone();
        replace_code(&mut dex, RUN, 1, &format!("const-class v0 {class} | return-void"));
        let (mut world, loader) = app(19, dex);
        let verified = world.load(loader, "T").unwrap();
        assert_eq!(is_preverified(&mut world, &verified), is_marked, "{class}");
    }
}

#[test]
fn damaged_code_gets_a_verdict() {
    let mut random = fastrand::Rng::with_seed(1);
    let dex = clinit_dex::DexFile::parse(DEX.clone().into()).unwrap();
    let uses = dex.class_def(dex.find_class("Uses").unwrap()).unwrap();
    let start = dex.class_data(&uses).unwrap().virtual_methods()[0].code_offset;
    let code = start as usize..start as usize + 16 + 2 * dex.code_item(start).unwrap().unwrap().units().len();
    let rejected = (0..500).filter(|_| {
        let mut bytes = DEX.clone();
        bytes[random.usize(code.clone())] = random.u8(..);
        let (mut world, loader) = app(34, bytes);
        let class = world.load(loader, "Uses").unwrap();
        verify(&mut world, &class).is_err()
    });
    assert!((250..500).contains(&rejected.count()));
}
