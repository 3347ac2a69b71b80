//! Programs are edited at random, and the old one with its patch must print what `java` prints for the new one.
//!
//! Each seed's program has a package of its own, so that one build and one run serve them all.

use std::process::Command;

use clinit_testkit::{jdk, run};
use fastrand::Rng;

use super::{Bench, classes, dex};

const SEEDS: u64 = 40;
const CLASSES: usize = 6;

/// Gives a patch a loader of its own. Either loader looks in the patch first, then in the app.
const LAUNCHER: &str = r#"public class Launcher extends dalvik.system.PathClassLoader {
    static Launcher patch, app;

    Launcher(String path) { super(path, Object.class.getClassLoader()); }

    Class<?> own(String name) throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }

    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("java.")) return getParent().loadClass(name);
        try { return patch.own(name); } catch (ClassNotFoundException e) { return app.own(name); }
    }

    public static void main(String[] args) throws Exception {
        patch = new Launcher(args[0]);
        app = new Launcher(args[1]);
        app.loadClass("Main").getMethod("main", String[].class).invoke(null, (Object) args);
    }
}"#;

/// The seed of each part of a class. An edit draws one anew.
type Genes = [u64; 9];

/// An `int` expression over `x` that uses only the classes before `class`, so that every call ends.
fn expression(random: &mut Rng, class: usize, variable: &str, depth: u32) -> String {
    let (number, other, name) = (random.i32(-99..999), random.usize(..class.max(1)), format!("v{depth}"));
    let choice = if depth == 0 { 0 } else { random.u32(..if class == 0 { 7 } else { 12 }) };
    let mut inner = |variable: &str| expression(random, class, variable, depth - 1);
    match choice {
        0 => format!("({variable} * 31 + {number})"),
        1 => format!("({} ^ {})", inner(variable), inner(variable)),
        2 => format!("((Op) {name} -> {}).apply({variable})", inner(&name)),
        3 => format!("new Op() {{ public int apply(int {name}) {{ return {}; }} }}.apply({variable})", inner(&name)),
        4 => format!("(\"{number}\" + {}).hashCode()", inner(variable)),
        5 => format!("new int[] {{{number}, 2, 3, 4}}[{} & 3]", inner(variable)),
        6 => format!("({variable} > {number} ? {} : {})", inner(variable), inner(variable)),
        7 => format!("(C{other}.CONSTANT + C{other}.shared + {})", inner(variable)),
        8 => format!("C{other}.compute{other}({})", inner(variable)),
        9 => format!("new C{other}().run({})", inner(variable)),
        10 => format!("(new C{other}().value + {})", inner(variable)),
        _ => format!("((Op) C{other}::compute{other}).apply({})", inner(variable)),
    }
}

fn class_source(package: &str, class: usize, genes: Genes) -> String {
    let [access, parent, constant, fields, methods, helper, run, compute, lines] = &mut genes.map(Rng::with_seed);
    let mut public = || if access.bool() { "public" } else { "" };
    let [class_access, field_access, method_access] = [public(), public(), public()];
    let parent = if class > 0 && parent.bool() { format!("extends C{}", parent.usize(..class)) } else { String::new() };
    let fields: Vec<_> = ["a", "w", "z"].into_iter().filter(|_| fields.bool()).collect();
    let declared: String = fields.iter().map(|name| format!("int {name} = '{name}'; ")).collect();
    let sum: String = fields.iter().map(|name| format!("+ {name} ")).collect();
    let extra = methods.choice(["", "int early() { return 1; }", "int tardy() { return 2; }"]).unwrap();
    let (helper, helped) = match helper.u32(..3) {
        0 => (String::new(), "0".into()),
        n => (format!("class H{class}x{n} {{ static int get() {{ return {n}; }} }}"), format!("H{class}x{n}.get()")),
    };
    let (constant, run, compute) =
        (constant.i32(..), expression(run, class, "x", 2), expression(compute, class, "x", 2));
    format!(
        "package {package}; {class_access} class C{class} {parent} {{{}
            static final int CONSTANT = {constant};
            {field_access} static int shared = CONSTANT / 3;
            {field_access} int value = CONSTANT >> 4; {declared} {extra}
            public int run(int x) {{ return {run} {sum}; }}
            {method_access} static int compute{class}(int x) {{
                try {{
                    switch (x & 3) {{ case 0: return 7 / (x & 4); case 1: x += {helped}; case 2: x++; }}
                }} catch (ArithmeticException e) {{ x--; }}
                return {compute};
            }}
        }} {helper}",
        "\n".repeat(lines.usize(..4)),
    )
}

/// The sources of all the programs, after so many edits to each.
fn sources(edits: impl Fn(u64) -> u64) -> Vec<String> {
    let calls: String = (0..SEEDS).map(|seed| format!("s{seed}.Start.print();")).collect();
    let mut sources = vec![format!("public class Main {{ public static void main(String[] args) {{ {calls} }} }}")];
    for seed in 0..SEEDS {
        let (mut random, package) = (Rng::with_seed(seed), format!("s{seed}"));
        let mut genes = [(); CLASSES].map(|()| Genes::default().map(|_| random.u64(..)));
        (0..edits(seed)).for_each(|_| genes[random.usize(..CLASSES)][random.usize(..genes[0].len())] = random.u64(..));
        let results: String =
            (0..CLASSES).map(|n| format!(r#"+ " " + C{n}.compute{n}(x) + " " + new C{n}().run(x)"#)).collect();
        sources.extend((0..CLASSES).map(|class| class_source(&package, class, genes[class])));
        sources.push(format!("package {package}; public interface Op {{ int apply(int x); }}"));
        sources.push(format!(
            r#"package {package}; public class Start {{
                public static void print() {{ for (int x = 0; x < 5; x++) System.out.println("seed {seed}:" {results}); }}
            }}"#
        ));
    }
    sources
}

#[test]
fn the_old_program_with_its_patch_prints_what_the_new_one_prints() {
    let (old, new) = (sources(|_| 0), sources(|seed| seed % 5));
    let expected = run(Command::new(jdk().tool("java")).arg("-cp").arg(classes(&new)).arg("Main")).stdout;
    let bench = Bench::with(&[("old.dex", &dex(&old)), ("new.dex", &dex(&new)), ("launcher.dex", &dex(&[LAUNCHER]))]);
    let assert_prints_expected = |command| {
        let outcome = bench.run(command);
        assert_eq!(
            (outcome.status, outcome.stdout.lines().count()),
            (Some(0), 5 * SEEDS as usize),
            "{}",
            outcome.stderr
        );
        outcome
            .stdout
            .lines()
            .zip(expected.lines())
            .for_each(|(line, expected)| assert_eq!(line, expected, "{command}"));
    };
    let unpatched = bench.run("run -cp old.dex Main").stdout;
    assert!(unpatched.lines().zip(expected.lines()).filter(|(a, b)| a != b).count() > SEEDS as usize);

    bench.json("patch old.dex new.dex -o patch.dex", 0);
    assert_prints_expected("run -cp patch.dex:old.dex Main");
    let is_unedited = |class: &String| (0..SEEDS).step_by(5).any(|seed| class.starts_with(&format!("s{seed}/")));
    assert!(!bench.classes_in("patch.dex").iter().any(is_unedited));

    bench.json("multidex old.dex --no-preverify -o out", 0);
    assert_prints_expected("run --api 19 -cp patch.dex:out/classes.dex Main");

    bench.json("patch old.dex new.dex -o own.dex --own-loader", 0);
    assert_prints_expected("run -cp launcher.dex Launcher own.dex old.dex");
}
