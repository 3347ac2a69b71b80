//! The commands of docs/hot-fixes.md, as they are written.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use clinit_testkit::{D8, Javac, jdk, run, workspace_root};

use super::{Bench, installer_jar, key_pair};

/// What `examples/hotfix/apk/build` makes, without aapt.
fn build(price: &str, public_key: &str) -> Vec<u8> {
    let read = |file: &str| fs::read_to_string(workspace_root().join("examples/hotfix").join(file)).unwrap();
    let javac = Javac::new(8).class_path(workspace_root().join("crates/framework/framework.jar"));
    let key = format!("package shop; interface Key {{ String PUBLIC = \"{public_key}\"; }}");
    let javac = javac.class_path(installer_jar()).source("Key.java", key);
    let files = ["apk/ShopApplication.java", "apk/CartActivity.java", "app/shop/Cart.java", price];
    let classes = files.into_iter().fold(javac, |javac, file| javac.source(file, read(file))).compile();
    let dex = fs::read(D8::new(19).input(classes).input(installer_jar()).convert().join("classes.dex")).unwrap();
    fs::read(clinit_testkit::apk(&read("apk/AndroidManifest.xml"), &[("classes.dex", &dex)])).unwrap()
}

#[test]
fn each_command_prints_what_the_guide_shows() {
    let (private_key, public_key) = key_pair();
    let [old, new] = ["app/shop/Price.java", "patch/shop/Price.java"].map(|price| build(price, &public_key));
    let bench = Bench::with(&[("shop-1.0.apk", &old), ("shop-1.1.apk", &new), ("key.pem", private_key.as_bytes())]);
    let tools =
        [Path::new(env!("CARGO_BIN_EXE_clinit")), &jdk().tool("jar")].map(|tool| tool.parent().unwrap().to_owned());
    let path = env::join_paths(tools.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();

    let guide = fs::read_to_string(workspace_root().join("docs/hot-fixes.md")).unwrap();
    let blocks = guide.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(steps.iter().any(|step| step.starts_with("clinit app ")));
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{command} 2>&1")]).current_dir(bench.path(""));
        let outcome = run(shell
            .env("PATH", &path)
            .envs(["XDG_CACHE_HOME", "XDG_DATA_HOME"].map(|name| (name, env!("CARGO_TARGET_TMPDIR")))));
        assert_eq!((outcome.status, outcome.stdout.trim_end()), (Some(0), shown), "{command}");
    }
}
