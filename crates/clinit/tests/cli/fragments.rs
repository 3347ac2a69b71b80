//! Objects never move. The gaps between them must not make a process many times larger than its heap.

use clinit_testkit::Javac;

use crate::clinit;

/// Resident megabytes after `statements`, with a heap of 64 MB.
fn memory_after(statements: &str) -> u32 {
    let source = format!(
        r#"import java.nio.file.*;
        import java.util.*;

        public class Main {{
            public static void main(String[] args) throws Exception {{
                List<Object> kept = new ArrayList<>();
                {statements}
                kept.clear();
                String pages = Files.readAllLines(Paths.get("/proc/self/statm")).get(0).split(" ")[1];
                System.out.print(Integer.parseInt(pages) / 256);
            }}
        }}"#
    );
    let outcome = clinit(&Javac::new(8).source("Main.java", source).compile(), &["run", "-Xmx64m", "Main"]);
    outcome.stdout.parse().expect(&outcome.stderr)
}

#[test]
fn ever_larger_arrays_leave_no_pages_behind() {
    // They come to 920 MB, and what is kept stops their gaps from joining up.
    let statements = "for (int i = 0; i < 60; i++) {
        Arrays.fill(new byte[(8 << 20) + (i << 18)], (byte) 1);
        kept.add(new byte[32 << 10]);
    }";
    assert!(memory_after(statements) < 250);
}

#[test]
fn small_gaps_are_filled_though_some_garbage_fits_none() {
    let statements = "for (int i = 0; i < 340_000; i++) {
        Arrays.fill(new byte[170], (byte) 1);
        Arrays.fill(new byte[280], (byte) 1);
        kept.add(new byte[150]);
    }";
    assert!(memory_after(statements) < 190);
}
