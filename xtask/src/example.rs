//! `cargo xtask example`: builds the dex files of `examples/hotfix`, which are committed so that it runs without D8.

use std::fs;

use clinit_testkit::{D8, Javac};

pub fn run() -> anyhow::Result<()> {
    let root = crate::workspace_root();
    let example = root.join("examples/hotfix");
    for unit in ["app", "patch"] {
        let classes = Javac::new(8).folder(example.join(unit)).source_path(root.join("java/built-in")).compile();
        let dex = D8::new(14).input(classes).convert().join("classes.dex");
        fs::write(example.join(unit).with_extension("dex"), fs::read(dex)?)?;
    }
    Ok(())
}
