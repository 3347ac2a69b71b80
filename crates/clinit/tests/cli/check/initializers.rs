//! Cycles and deadlocks among initialisers. What each program prints shows whether it has the fault.

use super::*;

/// `FIRST` and `SECOND` are first uses. `pause` makes sure that each thread has begun before the other goes on.
const RACE: &str = r#"
    static void pause() { try { Thread.sleep(300); } catch (InterruptedException e) {} }
    public static void main(String[] args) throws Exception {
        Thread[] threads = {new Thread(() -> { FIRST; }), new Thread(() -> { SECOND; })};
        for (Thread thread : threads) { thread.setDaemon(true); thread.start(); Thread.sleep(100); }
        threads[0].join(args.length > 0 ? 60000 : 1200);
        System.out.print(threads[0].isAlive() ? "blocked" : "ended");
    }"#;

fn race(classes: &str, first: &str, second: &str) -> String {
    format!("{classes}{}", RACE.replace("FIRST", first).replace("SECOND", second))
}

fn printing(classes: &str, value: &str) -> String {
    format!("{classes} public static void main(String[] args) {{ System.out.print({value}); }}")
}

/// Expects `java` and `run` to print this, and `check` to have one finding or none, in class files and in dex.
#[track_caller]
fn expect(members: &str, printed: &str, finding: Option<(&str, &str)>) {
    let classes = compile(&[&format!("public class Main {{ {members} }}")]);
    let project = Project::with(&[file("main.dex", dex(26, &classes)), file("main.jar", zip(&[classes]))]);
    let arguments = if printed == "ended" { "-cp main.jar Main patiently" } else { "-cp main.jar Main" };
    assert_eq!(project.tool(clinit_testkit::jdk(), "java", arguments).stdout, printed);
    if cfg!(target_os = "linux") {
        assert_eq!(project.run(&format!("run {arguments}")).stdout, printed);
    }
    for input in ["main.jar", "main.dex"] {
        let report = project.check(input);
        let found =
            findings(&report).map(|found| (found["error"].as_str().unwrap(), found["symbol"].as_str().unwrap()));
        assert!(found.eq(finding), "{input}: {report:#}");
    }
}

#[test]
fn a_field_that_is_read_before_it_is_set_is_a_cycle() {
    let own = "static final Main ONLY = new Main(); static final Object NAME = new Object(); Object name = NAME;";
    expect(&printing(own, "ONLY.name"), "null", Some(("init-cycle", "LMain;->NAME:Ljava/lang/Object;")));
    let helper = "static class A { static int twice = B.twice(); static int size = Integer.parseInt(\"4\"); }
        static class B { static int twice() { return 2 * A.size; } }";
    expect(&printing(helper, "A.twice"), "0", Some(("init-cycle", "LMain$A;->size:I")));
}

#[test]
fn a_cycle_that_reads_nothing_early_is_no_finding() {
    let in_order = "static class A { static int size = Integer.parseInt(\"4\"); static int twice = B.twice(); }
        static class B { static int twice() { return 2 * A.size; } }";
    expect(&printing(in_order, "A.twice"), "8", None);
    let tested = "static final Object EARLY = get(); static Object cached = get();
        static Object get() { return cached == null ? \"new\" : cached; }";
    expect(&printing(tested, "EARLY"), "new", None);
    let counter = "static final Main FIRST = new Main(); static int next = 0; int number = next++;";
    expect(&printing(counter, "FIRST.number"), "0", None);
}

#[test]
fn an_initialiser_that_makes_its_subclass_can_deadlock_unless_only_it_uses_that() {
    let classes = "static class Shape { static { pause(); } static final Shape UNIT = new Circle(); }
        static class Circle extends Shape {}";
    expect(&race(classes, "new Shape()", "new Circle()"), "blocked", Some(("init-deadlock", "LMain$Shape;")));
    expect(&race(classes, "new Shape()", "new Shape()"), "ended", None);
}

#[test]
fn an_initialiser_that_waits_for_work_that_needs_its_class_is_a_deadlock() {
    let table = |task: &str| {
        let classes = format!(
            "static class Table {{ static int size; static void fill() {{}} static {{
                Thread worker = new Thread({task});
                worker.start();
                try {{ worker.join(); }} catch (InterruptedException e) {{}}
            }} }}"
        );
        race(&classes, "Table.fill()", "")
    };
    for task in ["() -> size++", "new Runnable() { public void run() { fill(); } }"] {
        expect(&table(task), "blocked", Some(("init-deadlock", "LMain$Table;")));
    }
    expect(&table("Main::pause"), "ended", None);
}
