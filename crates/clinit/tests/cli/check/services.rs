//! Providers of services, held against `java`.

use clinit_testkit::{jdk, jdks};

use super::*;

const LOADING: &str = "package app; public class Main {
    public static void main(String[] args) { for (api.Codec codec : java.util.ServiceLoader.load(api.Codec.class)) {} }
}";
const CODEC: &str = "package api; public interface Codec {}";
const PROVIDERS: [&str; 5] = [
    "package impl; public class Good implements api.Codec {}",
    "package impl; public class Unrelated {}",
    "package impl; public class Needy implements api.Codec { public Needy(int size) {} }",
    "package impl; public class Shy implements api.Codec { Shy() {} }",
    "package impl; public abstract class Half implements api.Codec { public Half() {} }",
];

fn project(service_file: &str, provider: &str) -> Project {
    let classes = compile(&[&[LOADING, CODEC][..], &PROVIDERS].concat());
    let services = file(&format!("META-INF/services/{service_file}"), format!("# A comment\r\n{provider}\r\n"));
    Project::with(&[file("main.jar", zip(&[classes, services, main_class("app.Main")]))])
}

#[test]
fn a_provider_is_refused_in_the_words_of_each_jdk() {
    for provider in ["Good", "Gone", "Unrelated", "Needy", "Shy", "Half"] {
        let project = project("api.Codec", &format!("impl.{provider}"));
        for jdk in jdks() {
            let thrown = project.agrees_with_java(&jdk, "-jar main.jar", "main.jar");
            assert_eq!(thrown.is_none(), provider == "Good", "{provider}");
        }
    }
}

#[test]
fn a_service_file_that_shading_has_left_under_its_old_name_is_an_error() {
    let classes = compile(&[
        &LOADING.replace("api.Codec", "shaded.org.api.Codec"),
        &CODEC.replace("package api", "package shaded.org.api"),
    ]);
    let services = file("META-INF/services/org.api.Codec", "org.impl.Good");
    let project = Project::with(&[file("main.jar", zip(&[classes, services, main_class("app.Main")]))]);
    let report = project.check("main.jar");
    assert_eq!(summary(&report["findings"][0]), "error missing-provider Lshaded/org/api/Codec;");
}

#[test]
fn a_service_that_simply_has_no_provider_is_no_fault() {
    assert_eq!(project("other.Service", "impl.Good").agrees_with_java(jdk(), "-jar main.jar", "main.jar"), None);
}
