//! The caps on memory, threads, output and files.

use super::Stage;

#[test]
fn memory_outside_the_heap_is_capped_whatever_the_heap_may_hold() {
    let stage = Stage::new();
    stage.fails(&["--max-memory=128m", "Probe.hoard", "160"], 1, "OutOfMemoryError");
    stage.result(&["--max-memory=256m", "Probe.hoard", "160"]);
}

#[test]
fn the_memory_of_child_processes_counts() {
    let script = "for _ in 1 2 3 4; do (text=$(head -c 50000000 /dev/zero | tr '\\0' x); sleep 100; :) & done; wait";
    let args = ["-Xmx16m", "--max-memory=128m", "--allow-processes", "Probe.shell", script];
    Stage::new().fails(&args, 1, "more than 128m of memory outside the heap; --max-memory");
}

#[test]
fn threads_are_capped_and_their_stacks_leave_the_memory_alone() {
    let stage = Stage::new();
    let started: u32 = stage.result(&["--max-threads=20", "Probe.threads", "100"]).parse().unwrap();
    assert!((10..20).contains(&started), "{started}");
    assert_eq!(stage.result(&["--max-memory=128m", "Probe.threads", "100"]), "100");
}

#[test]
fn processes_count_as_threads() {
    // The pause lets the VM start the thread that waits for the shell, which would otherwise be what fails.
    let script = "sleep 2; for _ in $(seq 30); do sleep 100 & done; wait";
    Stage::new().fails(&["--max-threads=20", "--allow-processes", "Probe.shell", script], 1, "--max-threads");
}

#[test]
fn output_is_capped_for_each_call() {
    let stage = Stage::new();
    stage.fails(&["--max-output=10k", "Probe.flood"], 1, "more than 10k of output; --max-output");
    for length in ["20000", "200000"] {
        stage.fails(&["--max-output=10k", "Probe.repeat", length], 1, "--max-output");
    }
    assert_eq!(stage.result(&["Probe.repeat", "200000"]).len(), 200_000);

    let outcome = stage.shell(r#"yes '["0123456789"]' | head -n 3000 | call --max-output=10k --batch Probe.print"#);
    assert_eq!((outcome.status, outcome.stdout.lines().count()), (Some(0), 3000));
}

#[test]
fn files_are_capped() {
    let stage = Stage::new();
    let outcome = stage.call(&["--max-disk=2m", "--allow-write=out", "Probe.fill", "out/big", "3"]);
    assert_eq!((outcome.status, stage.path("out/big").metadata().unwrap().len()), (Some(1), 2 << 20));
    stage.result(&["--max-disk=4m", "--allow-write=out", "Probe.fill", "out/big", "3"]);
}
