//! An unloaded class leaves nothing behind: no metadata, no code, no mapping.

use std::collections::HashSet;
use std::fs;
use std::process::Stdio;

use clinit_testkit::{D8, Javac};

use crate::{clinit, command};

/// Prints its resident kilobytes and its number of mappings after each quarter of the loaders.
const PROGRAM: &str = r#"
    import java.nio.file.*;
    import java.util.function.IntSupplier;

    public class Main {
        public static class Plugin implements IntSupplier {
            static final int[] STATE = new int[16];
            public int getAsInt() { return String.valueOf(this).length() + STATE.length; }
        }

        static class Definer extends ClassLoader {
            Definer(byte[] bytes) { defineClass(null, bytes, 0, bytes.length); }
        }

        public static void main(String[] args) throws Exception {
            ClassLoader app = Main.class.getClassLoader();
            byte[] bytes = args[0].endsWith(".dex") ? null : Files.readAllBytes(Paths.get(args[0], "Main$Plugin.class"));
            for (int i = 1; i <= Integer.parseInt(args[1]); i++) {
                ClassLoader loader = bytes != null ? new Definer(bytes)
                    : app.getClass().getConstructor(String.class, ClassLoader.class).newInstance(args[0], app.getParent());
                ((IntSupplier) loader.loadClass("Main$Plugin").newInstance()).getAsInt();
                if (4 * i % Integer.parseInt(args[1]) == 0) {
                    System.gc();
                    String pages = Files.readAllLines(Paths.get("/proc/self/statm")).get(0).split(" ")[1];
                    System.out.println(4 * Integer.parseInt(pages) + " " + Files.readAllLines(Paths.get("/proc/self/maps")).size());
                }
            }
        }
    }"#;

#[test]
fn memory_stays_flat_as_loaders_come_and_go() {
    let classes = Javac::new(8).source("Main.java", PROGRAM).compile();
    let dex = D8::new(26).input(&classes).convert().join("classes.dex");
    for (path, loaders) in [(classes, "20000"), (dex, "8000")] {
        let (folder, path) = (tempfile::tempdir().unwrap(), path.to_str().unwrap());
        let outcome = clinit(folder.path(), &["run", "-cp", path, "Main", path, loaders]);
        let figures: Vec<u32> = outcome.stdout.split_whitespace().map(|figure| figure.parse().unwrap()).collect();
        let [_, _, memory_halfway, mappings_halfway, _, _, memory, mappings] = figures[..] else {
            panic!("{outcome:?}")
        };
        // A leak of 300 bytes for each loader would show.
        assert!(memory < memory_halfway + 3000 && mappings < mappings_halfway + 10, "{figures:?}");
    }
}

#[test]
fn the_machine_code_of_unloaded_classes_makes_room_for_more() {
    let classes = Javac::new(8).source("Main.java", PROGRAM).compile();
    let mut run = command(&classes);
    run.args(["run", "--no-cache", "-Xcomp", "--perf-map", "Main", ".", "400"]).stdout(Stdio::null());
    let mut child = run.spawn().unwrap();
    assert!(child.wait().unwrap().success());

    let path = format!("/tmp/perf-{}.map", child.id());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let lines = map.lines().filter(|line| line.contains("Plugin.getAsInt"));
    let addresses = Vec::from_iter(lines.filter_map(|line| line.split(' ').next()));
    assert!(addresses.len() >= 400 && HashSet::<&&str>::from_iter(&addresses).len() < 350, "{addresses:?}");
}
