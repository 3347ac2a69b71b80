//! What contained code can read and change.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;

use clinit_testkit::{files_under, jdks, run, write};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::Stage;
use crate::android::classes_of;

const DENIED: &str = "AccessDeniedException";

#[test]
fn only_what_is_named_can_be_read() {
    let stage = Stage::new();
    stage.fails(&["Probe.read", "secret.txt"], 1, DENIED);
    stage.fails(&["Probe.read", "/proc/self/environ"], 1, DENIED);
    stage.fails(&["--allow-read=out", "Probe.read", "out/../secret.txt"], 1, DENIED);
    assert_eq!(stage.result(&["Probe.list", "."]), "false");
    assert_eq!(stage.result(&["Probe.list", concat!(env!("CARGO_TARGET_TMPDIR"), "/clinit/dex")]), "false");
    for option in ["--allow-read=secret.txt", "--allow-read=.", "--no-sandbox"] {
        assert_eq!(stage.result(&[option, "Probe.read", "secret.txt"]), "a secret");
    }
    stage.fails(&["--allow-read=.", "Probe.write", "secret.txt", "gone"], 1, DENIED);
    stage.fails(&["--allow-read=absent", "Probe.variables"], 2, "--allow-read absent: No such file");
}

#[test]
fn the_class_library_has_the_files_that_it_needs() {
    let stage = Stage::new();
    for jdk in jdks() {
        let result = stage.result(&["--jdk", jdk.home.to_str().unwrap(), "Probe.library"]);
        assert_eq!(result, format!("{} {}", 9 * 3_600_000, i32::MAX));
    }
}

#[test]
fn only_named_variables_are_seen() {
    let stage = Stage::new();
    let variables = |options: &[&str]| run(stage.command(options).arg("Probe.variables").env("TOKEN", "abc")).stdout;
    assert_eq!(variables(&[]), "{}\n");
    assert_eq!(variables(&["--allow-env=TOKEN", "--allow-env=UNSET"]), "{TOKEN=abc}\n");
    let all = variables(&["--no-sandbox"]);
    assert!(all.contains("TOKEN=abc") && !all.contains("CLINIT_WORKER"));
}

#[test]
fn names_that_are_not_ascii_work_without_a_locale() {
    let stage = Stage::new();
    stage.result(&["--allow-write=out", "Probe.write", "out/é", "text"]);
    assert_eq!(fs::read_to_string(stage.path("out/é")).unwrap(), "text");
}

#[test]
fn no_descriptor_is_inherited() {
    let stage = Stage::new();
    let outcome = stage.shell("call Probe.readDescriptor 9 9<secret.txt");
    // On JDK 8 the worker has so many jars open that this is one of them, which starts with `P`.
    assert!(outcome.stderr.contains("Bad file descriptor") || outcome.stdout == "80\n", "{outcome:?}");
    assert_eq!(stage.shell("call Probe.input <secret.txt").stdout, "-1\n");
}

#[test]
fn modes_and_dates_change_only_where_files_can_be_written() {
    let stage = Stage::new();
    write(stage.path("out/own"), "");
    write(stage.path("outer"), "");
    symlink(stage.path("secret.txt"), stage.path("out/link")).unwrap();
    let state = |name: &str| fs::metadata(stage.path(name)).map(|file| (file.mode() & 0o222, file.mtime())).unwrap();
    for path in ["secret.txt", "out/link", "out/../secret.txt", "outer"] {
        let before = state(path);
        for method in ["Probe.protect", "Probe.date"] {
            assert_eq!(stage.result(&["--allow-write=out", "--allow-read=.", method, path]), "false", "{path}");
        }
        stage.fails(&["--allow-write=out", "--allow-read=.", "Probe.dateOpened", path], 1, "not permitted");
        assert_eq!(state(path), before);
    }
    stage.result(&["--allow-write=out", "Probe.dateOpened", "out/own"]);
    for method in ["Probe.date", "Probe.protect"] {
        assert_eq!(stage.result(&["--allow-write=out", method, "out/own"]), "true");
    }
    assert_eq!(state("out/own"), (0, 86_400));
    stage.fails(&["--allow-write=out", "Probe.mode", "out/own", &0o4755.to_string()], 1, "not permitted");
}

#[test]
fn no_link_leads_out_of_a_writable_folder() {
    let stage = Stage::new();
    for method in ["Probe.link", "Probe.symlink"] {
        stage.fails(&["--allow-write=out", "--allow-read=.", method, "out/link", "secret.txt"], 1, "out/link");
    }
    assert_eq!(fs::read_dir(stage.path("out")).unwrap().count(), 0);
}

#[test]
fn the_cache_is_filled_but_never_by_the_code() {
    let stage = Stage::new();
    let call = |args: &[&str]| run(stage.command(args).env("XDG_CACHE_HOME", stage.path("home/cache")));
    assert!(call(&["Probe.write", "home/cache/clinit/dex/planted", ""]).stderr.contains(DENIED));
    assert!(call(&["Probe.write", "home/cache/clinit/snapshots/planted", ""]).stderr.contains(DENIED));
    for shelf in ["dex", "snapshots"] {
        assert_eq!(files_under(&stage.path("home/cache/clinit").join(shelf)).len(), 1, "{shelf}");
    }
    for folder in [".", "home/cache/clinit", "home/cache/clinit/snapshots"] {
        let outcome = call(&["--no-cache", "--allow-write", folder, "Probe.variables"]);
        assert!(outcome.status == Some(2) && outcome.stderr.contains("clinit's cache"), "{folder}: {outcome:?}");
    }
    assert_eq!(call(&["--allow-write=home/cache/clinit/device", "Probe.variables"]).status, Some(0));
}

#[test]
fn the_network_does_not_include_unix_sockets() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    // Android has no `UnixDomainSocketAddress`, so this runs on the JVM.
    let (stage, classes) = (Stage::new(), classes_of(&[("Probe.java", include_str!("Probe.java"))]));
    let _server = UnixListener::bind(stage.path("out/socket")).unwrap();
    let call = |options: &[&str]| {
        let mut command = crate::command(&stage.path(""));
        run(command.arg("call").arg("-cp").arg(&classes).args(options).args(["Probe.unixSocket", "out/socket"]))
    };
    let refused = call(&["--allow-network", "--allow-write=out"]);
    assert!(refused.status == Some(1) && refused.stderr.contains("not permitted"), "{refused:?}");
    assert_eq!(call(&["--no-sandbox"]).status, Some(0));
}

#[test]
#[allow(unsafe_code)]
fn a_kernel_without_landlock_is_refused() {
    let stage = Stage::new();
    let (calls, absent) =
        ([(libc::SYS_landlock_create_ruleset, Vec::new())], SeccompAction::Errno(libc::ENOSYS as u32));
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(calls.into(), SeccompAction::Allow, absent, architecture).unwrap();
    let filter = BpfProgram::try_from(filter).unwrap();
    let call = |args: &[&str]| {
        let (mut command, filter) = (stage.command(args), filter.clone());
        // SAFETY: applying a compiled filter only makes system calls.
        unsafe { command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(std::io::Error::other)) };
        run(&mut command)
    };
    let refused = call(&["Probe.print", "ran"]);
    let explains = refused.stderr.contains("no Landlock") && refused.stderr.contains("--no-sandbox");
    assert!(refused.status == Some(2) && refused.stdout.is_empty() && explains, "{refused:?}");
    assert_eq!(call(&["--no-sandbox", "Probe.print", "ran"]).stdout, "ran\n");
}
