//! What a run says beside what `java` does: `--leaks`, `--report`, and the first failure of an initialiser.

use std::fs;

use clinit_testkit::{D8, Javac};
use serde_json::Value;

use crate::clinit;

/// It says, for `java` and for us, which loaders a collection has left.
const HOST: &str = r#"
    import java.lang.ref.*;
    import java.net.*;
    import java.util.*;
    public class Host {
        public static final List<Object> CACHE = new ArrayList<>();
        public static final Map<Object, Object> WEAK_CACHE = new WeakHashMap<>();
        public static final ThreadLocal<Object> LOCAL = new ThreadLocal<>();
        static Reference<?> deploy(URL plugin, String how) throws Exception {
            ClassLoader loader = new URLClassLoader(how, new URL[] {plugin}, Host.class.getClassLoader());
            loader.loadClass("Plugin").getMethod("start", String.class).invoke(null, how);
            return new WeakReference<>(loader);
        }
        public static void main(String[] args) throws Exception {
            Map<String, Reference<?>> loaders = new TreeMap<>();
            for (String how : "clean weak cache local thread hook".split(" ")) {
                loaders.put(how, deploy(new java.io.File(args[0]).toURI().toURL(), how));
            }
            if (args.length > 1) System.gc();
            loaders.forEach((how, loader) -> { if (loader.get() != null) System.out.println(how); });
            System.exit(0);
        }
    }"#;

const PLUGIN: &str = r#"
    public class Plugin implements Runnable {
        final byte[] ballast = new byte[1 << 20];
        public void run() { while (!Thread.currentThread().getName().equals("hook")) java.util.concurrent.locks.LockSupport.park(); }
        public static void start(String how) {
            Plugin plugin = new Plugin();
            if (how.equals("weak")) Host.WEAK_CACHE.put(plugin, "");
            if (how.equals("cache")) Host.CACHE.add(plugin);
            if (how.equals("local")) Host.LOCAL.set(plugin);
            if (how.equals("thread")) new Thread(plugin).start();
            if (how.equals("hook")) Runtime.getRuntime().addShutdownHook(new Thread(plugin, "hook"));
        }
    }"#;

#[test]
fn the_loaders_that_java_cannot_collect_are_reported_with_their_causes() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let host = Javac::new(11).source("Host.java", HOST).compile();
    let plugin = Javac::new(11).source("Plugin.java", PLUGIN).class_path(&host).compile();
    let program = ["-cp", host.to_str().unwrap(), "Host", plugin.to_str().unwrap()];
    let mut java = std::process::Command::new(clinit_testkit::jdk().tool("java"));
    let left_by_java = clinit_testkit::run(java.args(program).arg("collect")).stdout;

    let folder = tempfile::tempdir().unwrap();
    let report = |file: &str| {
        let outcome = clinit(folder.path(), &[&["run", "--leaks", file], &program[..]].concat());
        assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""));
        fs::read_to_string(folder.path().join(file)).unwrap()
    };
    let mut loaders =
        serde_json::from_str::<Value>(&report("leaks.JSON")).unwrap()["loaders"].as_array().unwrap().clone();
    loaders.sort_by_key(|loader| loader["name"].to_string());
    assert!(loaders.iter().map(|loader| loader["name"].as_str().unwrap()).eq(left_by_java.lines()), "{loaders:#?}");
    for (loader, cause) in
        loaders.iter().zip(["static field", "shutdown hook", "ThreadLocal", "thread that still runs"])
    {
        assert!(loader["help"].to_string().contains(cause) && loader["classes"] == 1, "{loader:#}");
        assert!((1 << 20..2 << 20).contains(&loader["retained_bytes"].as_u64().unwrap()), "{loader:#}");
    }
    // The second report replaces the first.
    for text in [report("leaks.txt"), report("leaks.txt")] {
        assert!(text.contains("  static Host.CACHE\n  -> java.util.ArrayList.elementData\n  -> [0]\n"), "{text}");
    }
}

#[test]
fn a_page_has_the_loaders_and_their_classes_and_keeps_names_as_text() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let main = r#"public class Main { static ClassLoader kept; public static void main(String[] args) throws Exception {
        java.net.URL[] path = {Main.class.getProtectionDomain().getCodeSource().getLocation()};
        (kept = new java.net.URLClassLoader("<script>&", path, null)).loadClass("Main");
    } }"#;
    let (classes, folder) = (Javac::new(11).source("Main.java", main).compile(), tempfile::tempdir().unwrap());
    let run = |page| clinit(folder.path(), &["run", "--report", page, "-cp", classes.to_str().unwrap(), "Main"]).status;
    assert_eq!([run("run.html"), run("run.html")], [Some(0); 2]);
    let page = fs::read_to_string(folder.path().join("run.html")).unwrap();
    for part in ["<b>&lt;script&gt;&amp;</b> has defined 1 class<", "static Main.kept", "<td>Main<td>app, &lt;script"] {
        assert!(page.contains(part) && !page.contains("<script"), "{part}");
    }
    fs::write(folder.path().join("mine.html"), "<!doctype html>").unwrap();
    assert_eq!(run("mine.html"), Some(2));
}

#[test]
fn an_uncaught_error_of_a_class_that_failed_earlier_shows_that_failure() {
    let main = r#"public class Main {
        static class Port { static int number = Integer.parseInt("eighty"); }
        public static void main(String[] args) {
            try { Port.number++; } catch (ExceptionInInitializerError swallowed) {}
            Port.number++;
        }
    }"#;
    let (classes, folder) = (Javac::new(8).source("Main.java", main).compile(), tempfile::tempdir().unwrap());
    let dex = D8::new(14).input(&classes).convert().join("classes.dex");
    let on_jdks = clinit_testkit::jdks().into_iter().map(|jdk| (format!("--jdk={}", jdk.home.display()), &classes));
    for (platform, path) in on_jdks.chain([19, 21, 23, 24, 36].map(|api| (format!("--api={api}"), &dex))) {
        let errors = clinit(folder.path(), &["run", &platform, "-cp", path.to_str().unwrap(), "Main"]).stderr;
        assert!(
            errors.contains("NoClassDefFoundError") && errors.matches("eighty").count() == 1,
            "{platform}: {errors}"
        );
    }
}
