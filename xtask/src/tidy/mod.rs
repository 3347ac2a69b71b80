//! `cargo xtask tidy`: dependencies point one way, between crates and between the folders of each.

mod crates;
mod folders;
mod imports;

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};

pub fn run() -> anyhow::Result<()> {
    let root = crate::workspace_root();
    let order = crates::Order::parse(&read(&root.join(crates::ORDER_FILE))?);
    let mut members: Vec<_> =
        fs::read_dir(root.join("crates"))?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    members.retain(|member| member.join("Cargo.toml").is_file());
    members.sort();

    let mut faults = Vec::new();
    for member in &members {
        let name = member.file_name().unwrap_or_default().to_string_lossy();
        faults.extend(order.faults_of(&name, &read(&member.join("Cargo.toml"))?)?);
    }
    for member in members.iter().chain([&root.join("xtask")]) {
        let shown = member.strip_prefix(root)?.display();
        let cycles = folders::cycles(&rust_files(&member.join("src"))?).with_context(|| shown.to_string())?;
        faults.extend(cycles.into_iter().map(|cycle| format!("{shown}/src: {cycle}")));
    }
    ensure!(faults.is_empty(), "dependencies must point one way\n\n{}", faults.join("\n"));
    Ok(())
}

fn read(path: &Path) -> anyhow::Result<String> {
    fs::read_to_string(path).with_context(|| path.display().to_string())
}

/// The name within `folder` and the text of each Rust file.
fn rust_files(folder: &Path) -> anyhow::Result<Vec<(String, String)>> {
    let names = clinit_container::Folder::new(folder).files()?;
    let rust = names.into_iter().filter(|name| name.ends_with(".rs"));
    rust.map(|name| read(&folder.join(&name)).map(|text| (name, text))).collect()
}
