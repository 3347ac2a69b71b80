//! Faults that come of having several loaders, or several copies of a class.

use super::*;

const API: &str = "package api; public interface Greeter { void greet(Name name); }";
const NAME: &str = "package api; public class Name {}";
const HOST: &str = "package host; public class Host { public static void register(api.Name name) {} }";
const PLUGIN: &str = "package plugin; public class Plugin implements api.Greeter {
    public void greet(api.Name name) { host.Host.register(name); }
}";

/// A host with its API, and a plugin alone and with a copy of that API.
fn host_and_plugins(more: &[Files]) -> Project {
    let all = compile(&[API, NAME, HOST, PLUGIN]);
    let [api, host, plugin] = ["api/", "host/", "plugin/"].map(|package| only(&all, package));
    Project::with(&[
        file("host.jar", zip(&[host, api.clone()])),
        file("thin.jar", zip(std::slice::from_ref(&plugin))),
        file("fat.jar", zip(&[plugin, api])),
        more.concat(),
    ])
}

#[test]
fn a_hosts_shrunken_copy_hides_a_plugins_full_one() {
    let project = Project::drifted(&[file("plugin.jar", zip(&[app(), old_lib()]))]);
    let report = project.check("new.jar --plugin plugin.jar");
    assert_eq!(summary(&report["findings"][0]), "error NoSuchMethodError Llib/Lib;->size(I)I");
    advises(&report, "the copy of lib.Lib in plugin.jar (loader plugin) has it, but is hidden");
    let report = project.check("new.jar --child-first-plugin plugin.jar");
    assert!(findings(&report).all(|finding| finding["severity"] == "warning"), "{report:#}");
}

#[test]
fn a_shared_type_that_is_defined_twice_violates_a_constraint() {
    let project = host_and_plugins(&[]);
    project.finds("host.jar --plugin thin.jar", &[]);
    project.finds("host.jar --plugin fat.jar", &[]);
    project.finds("host.jar --child-first-plugin thin.jar", &[]);
    let report = project.finds(
        "host.jar --child-first-plugin fat.jar",
        &["error LinkageError Lapi/Name;", "warning ClassCastException Lapi/Greeter;"],
    );
    assert!(report["findings"][0]["message"].as_str().unwrap().starts_with("loader constraint violation: when"));
    advises(&report, "api.Name is defined twice");
}

#[test]
fn a_host_cannot_see_its_plugins_classes() {
    let report = Project::drifted(&[]).check("main.jar --plugin old.jar");
    assert_eq!(summary(&report["findings"][0]), "error NoClassDefFoundError Llib/Lib;");
    advises(&report, "lib.Lib is in old.jar (loader old), which the loader app does not ask");
}

#[test]
fn package_private_access_ends_at_the_loader() {
    let all = compile(&[
        "package p; public class Host { static void secret() {} }",
        "package p; public class Guest { public void run() { Host.secret(); } }",
    ]);
    let jar = |name: &str| file(&format!("{name}.jar"), zip(&[only(&all, &format!("p/{name}"))]));
    let project = Project::with(&[jar("Host"), jar("Guest")]);
    project.finds("Host.jar Guest.jar", &[]);
    let expected = ["error IllegalAccessError Lp/Host;->secret()V", "warning split-package Lp/*;"];
    advises(&project.finds("Host.jar --plugin Guest.jar", &expected), "the package p is split");
}

#[test]
fn the_first_copy_wins_and_a_patch_goes_first() {
    let project = Project::drifted(&[file("same.jar", zip(&[old_lib()]))]);
    project.finds("main.jar old.jar same.jar", &[]);
    project.finds("main.jar old.jar new.jar", &["warning duplicate-class Llib/Lib;"]);
    project.finds("main.jar old.jar --patch new.jar", &["error NoSuchMethodError Llib/Lib;->size(I)I"]);
    project.finds("main.jar new.jar --patch old.jar", &[]);
}

/// Files that users have written must go on working, so this fixture never changes.
#[test]
fn a_loader_file_of_version_1_describes_any_graph() {
    let text = fixture("loaders-v1.toml");
    let project = host_and_plugins(&[
        file("config/loaders.toml", &text),
        file("config/windows.toml", format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        file("config/unshared.toml", text.replace(r#"shared = ["api"]"#, "")),
        file("config/newer.toml", text.replace("version = 1", "version = 2\nlayers = 3")),
        file("config/orphan.toml", text.replace(r#"parent = "host""#, r#"parent = "guest""#)),
        file("config/misspelt.toml", text.replace("child-first", "child_first")),
    ]);
    project.finds("--loaders config/loaders.toml", &[]);
    project.finds("--loaders config/windows.toml", &[]);
    assert_eq!(project.check("--loaders config/unshared.toml")["findings"][0]["symbol"], "Lapi/Name;");
    project.refuses("check --loaders config/newer.toml", "reads version 1, not 2");
    project.refuses("check --loaders config/orphan.toml", "its parent `guest` is not among the loaders before it");
    project.refuses("check --loaders config/misspelt.toml", "child_first");
}

#[test]
fn a_dependency_counts_only_where_the_inputs_reach_it() {
    let all = compile(&[
        "package app; public class Picky { public void run() { dep.Codec.pick(true); } }",
        "package app; public class Direct { public void run() { dep.Codec.checked(this); } }",
        "package dep; public class Codec {
            public static void main(String[] args) { new dep.Dropped(); }
            public static void pick(boolean xz) { if (xz) xz(); }
            public static void checked(Object it) { if (it == null) throw new Error(); xz(); }
            static void xz() { new org.xz.Stream(); }
        }",
        "package dep; public class Dropped {}",
        "package org.xz; public class Stream {}",
    ]);
    let codec = file("codec.jar", zip(&[only(&all, "dep/Codec"), main_class("dep.Codec")]));
    let project = Project::with(&[under("picky", &only(&all, "app/P")), under("direct", &only(&all, "app/D")), codec]);
    let (dropped, stream) = ("NoClassDefFoundError Ldep/Dropped;", "NoClassDefFoundError Lorg/xz/Stream;");
    let report = project.finds("picky -cp codec.jar", &[&format!("warning {stream}"), &format!("note {dropped}")]);
    assert_eq!(report["findings"][0]["uses"][0]["excuse"], "optional");
    project.finds("direct -cp codec.jar", &[&format!("error {stream}"), &format!("note {dropped}")]);
    project.finds("picky codec.jar", &[&format!("error {dropped}"), &format!("warning {stream}")]);
    project.finds("picky codec.jar --entry app.*", &[&format!("error {dropped}"), &format!("error {stream}")]);
    project.refuses("check picky codec.jar --entry ap.*", "ap.*");
}

#[test]
fn an_executable_jar_can_do_without_a_library_that_it_looks_for() {
    let lib = |test: &str| {
        format!(
            "package dep; public class Codec {{ public static void pick(String name) {{ if ({test}) new org.xz.Stream(); }} }}"
        )
    };
    let main = "package app; public class Main { public static void main(String[] args) { dep.Codec.pick(args[0]); } }";
    for (test, severity) in [(r#"name.equals("org.xz.Stream")"#, "note"), ("name.isEmpty()", "error")] {
        let all = compile(&[main, &lib(test), "package org.xz; public class Stream {}"]);
        let jar = file("fat.jar", zip(&[only(&all, "app/"), only(&all, "dep/"), main_class("app.Main")]));
        Project::with(&[jar]).finds("fat.jar", &[&format!("{severity} NoClassDefFoundError Lorg/xz/Stream;")]);
    }
}
