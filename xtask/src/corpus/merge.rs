//! Merging a class path into one executable jar, as a well-configured shade plugin does.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Context;
use clinit_container::{Rules, Zip};

use super::java::{ClassPath, is_newer};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

pub fn merge(path: &ClassPath, merged: &Path) -> anyhow::Result<ClassPath> {
    if is_newer(&path.main, merged) {
        let draft = merged.with_extension("draft");
        write_jar(&draft, &merged_entries(path)?)?;
        fs::rename(draft, merged)?;
    }
    Ok(ClassPath { main: merged.into(), jars: Vec::new() })
}

fn merged_entries(path: &ClassPath) -> anyhow::Result<BTreeMap<String, Vec<u8>>> {
    let mut entries: BTreeMap<String, Vec<u8>> = BTreeMap::new();
    for jar in [&path.main].into_iter().chain(&path.jars) {
        let zip = Zip::open(jar, Rules::Java)?;
        for entry in zip.entries().filter(|entry| !is_dropped(entry.name())) {
            let name = entry.name();
            match entries.get_mut(name) {
                None => drop(entries.insert(name.into(), entry.read()?.into())),
                Some(first) if name.ends_with(".factories") => *first = joined_factories(first, &entry.read()?),
                Some(first) if is_appended(name) => first.extend([b"\n", &entry.read()?[..]].concat()),
                Some(_) => {}
            }
        }
    }
    let manifest = String::from_utf8_lossy(entries.get(MANIFEST).context("the main jar has no manifest")?);
    let main_class = manifest.lines().find(|line| line.starts_with("Main-Class:")).context("it has no Main-Class")?;
    let manifest = format!("Manifest-Version: 1.0\n{main_class}\nMulti-Release: true\n");
    entries.insert(MANIFEST.into(), manifest.into());
    Ok(entries)
}

fn is_dropped(name: &str) -> bool {
    let is_signature = [".SF", ".RSA", ".DSA", ".EC"].iter().any(|extension| name.ends_with(extension));
    name.starts_with("META-INF/") && is_signature || name.ends_with("module-info.class") || name.ends_with("INDEX.LIST")
}

/// Whether the file is a list, to which each jar adds its lines.
fn is_appended(name: &str) -> bool {
    let is_service = name.starts_with("META-INF/services/") && name.matches('/').count() == 2;
    let is_list = name.starts_with("META-INF/spring") || name.starts_with("META-INF/hk2-locator/");
    (is_service || is_list || name == "reference.conf") && !name.ends_with('/') && !name.ends_with(".json")
}

/// Joins two of Spring's `.factories` files. Appending would lose the values of a key that both have.
fn joined_factories(first: &[u8], second: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(&[first, b"\n", second].concat()).replace('\r', "").replace("\\\n", "");
    let mut values: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (key, value) in text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('=')) {
        values.entry(key.trim()).or_default().extend(value.split(',').map(str::trim).filter(|name| !name.is_empty()));
    }
    values.iter().flat_map(|(key, names)| format!("{key}={}\n", names.join(",")).into_bytes()).collect()
}

fn write_jar(path: &Path, entries: &BTreeMap<String, Vec<u8>>) -> anyhow::Result<()> {
    let mut archive = rawzip::ZipArchiveWriter::new(BufWriter::new(File::create(path)?));
    for (name, bytes) in entries {
        if name.ends_with('/') {
            archive.new_dir(name).create()?;
            continue;
        }
        let (mut entry, config) = archive.new_file(name).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes)?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor)?;
    }
    Ok(archive.finish()?.flush()?)
}
