//! The compiler as a user meets it: its options, and the code that it stores. The scenarios test what the code does.

use std::fs;
use std::path::PathBuf;

use clinit_testkit::{Javac, Outcome, files_under, jar, write};
use tempfile::TempDir;

use crate::command;

const MAIN: &str = r#"
public class Main {
    static long total(int count) {
        long total = 0;
        for (int i = 0; i < count; i++) total += Price.of(i);
        return total;
    }

    public static void main(String[] args) {
        long total = 0;
        for (int i = 0; i < 1000; i++) total += total(100);
        System.out.println(total);
    }
}"#;

/// What `Main` prints for each unit of the price: 1,000 times the sum of 0 to 99.
const PER_UNIT: u64 = 4_950_000;

/// A program in two jars, and a cache of its own.
struct Shop(TempDir);

impl Shop {
    fn new() -> Shop {
        let shop = Shop(TempDir::new().unwrap());
        let main = Javac::new(8).class_path(shop.set_price(2)).source("Main.java", MAIN).compile();
        write(shop.0.path().join("main.jar"), fs::read(jar(main)).unwrap());
        shop
    }

    fn set_price(&self, unit: u32) -> PathBuf {
        let source = format!("public class Price {{ static int of(int count) {{ return count * {unit}; }} }}");
        let classes = Javac::new(8).source("Price.java", source).compile();
        write(self.0.path().join("price.jar"), fs::read(jar(&classes)).unwrap());
        classes
    }

    fn clinit(&self, args: &[&str]) -> Outcome {
        let cache = self.0.path().join("cache");
        let outcome = clinit_testkit::run(command(self.0.path()).env("XDG_CACHE_HOME", cache).args(args));
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        outcome
    }

    fn dexopt(&self, filter: &str) -> String {
        self.clinit(&["dexopt", "--compiler-filter", filter, "main.jar", "price.jar"]).stdout
    }

    /// Checks the result, and gives the compiler's log.
    fn run(&self, options: &[&str], unit: u64) -> String {
        let args = [&["run", "--verbose-compiler"], options, &["-cp", "main.jar:price.jar", "Main"]].concat();
        let outcome = self.clinit(&args);
        assert_eq!(outcome.stdout, format!("{}\n", unit * PER_UNIT));
        outcome.stderr
    }

    fn stored_code(&self) -> Vec<PathBuf> {
        let cache = self.0.path().join("cache");
        let files = files_under(&cache).into_iter().map(|file| cache.join(file));
        files.filter(|file| file.parent().is_some_and(|shelf| shelf.ends_with("code"))).collect()
    }
}

const LOADED: &str = "loaded: Main.total(I)J\n";

#[test]
fn xint_compiles_nothing_and_uses_no_stored_code() {
    let shop = Shop::new();
    shop.dexopt("speed");
    assert_eq!(shop.run(&["-Xint"], 2), "");
}

#[test]
fn each_filter_compiles_what_it_names() {
    let shop = Shop::new();
    for filter in ["verify", "speed-profile"] {
        assert!(!shop.dexopt(filter).contains("compiled"), "{filter}");
    }
    assert_eq!(shop.stored_code(), [] as [PathBuf; 0]);

    shop.run(&[], 2);
    assert!(shop.dexopt("speed-profile").contains("price.jar: 1 method compiled\n"));
    assert!(shop.dexopt("speed").contains("price.jar: 2 methods compiled\n"));
    assert!(shop.run(&[], 2).contains(LOADED));
}

#[test]
fn a_patched_class_runs_no_stale_inlined_copy() {
    let shop = Shop::new();
    shop.dexopt("speed");
    assert!(shop.run(&[], 2).contains(LOADED));
    shop.set_price(3);
    shop.run(&[], 3);
    shop.set_price(2);
    shop.run(&[], 2);
}

#[test]
fn damaged_code_is_not_run_and_is_rebuilt() {
    let shop = Shop::new();
    let cut = |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 2);
    let scramble = |bytes: &mut Vec<u8>| bytes.iter_mut().skip(64).step_by(23).for_each(|byte| *byte ^= 0x55);
    for damage in [cut, scramble, Vec::clear] {
        shop.dexopt("speed");
        assert!(shop.run(&[], 2).contains(LOADED));
        let [file] = &shop.stored_code()[..] else { panic!("one program has one file") };
        let mut bytes = fs::read(file).unwrap();
        damage(&mut bytes);
        write(file, bytes);
        shop.run(&[], 2);
    }
    shop.dexopt("speed");
    assert!(shop.run(&[], 2).contains(LOADED));
}

#[test]
fn a_run_without_the_cache_stores_no_code() {
    let shop = Shop::new();
    shop.dexopt("verify");
    shop.run(&["--no-cache"], 2);
    assert_eq!(shop.stored_code(), [] as [PathBuf; 0]);
}

/// The format is in Linux's `tools/perf/Documentation/jit-interface.txt`.
#[test]
fn perf_is_told_the_names() {
    let source = r#"
        import java.nio.file.*;
        public class Map {
            public static void main(String[] args) throws Exception {
                Path map = Paths.get("/tmp/perf-" + Paths.get("/proc/self").toRealPath().getFileName() + ".map");
                Files.copy(map, System.out);
                Files.delete(map);
                System.out.println(System.getProperty("java.vm.info"));
            }
        }"#;
    let classes = Javac::new(8).source("Map.java", source).compile();
    let outcome = crate::clinit(&classes, &["run", "-Xcomp", "--perf-map", "Map"]);
    let line = regex_lite::Regex::new(r"(?m)^[0-9a-f]+ [0-9a-f]+ Map\.main\(\[Ljava/lang/String;\)V$").unwrap();
    assert!(line.is_match(&outcome.stdout), "{}{}", outcome.stdout, outcome.stderr);
    assert!(outcome.stdout.ends_with("\ncompiled mode\n"));
}
