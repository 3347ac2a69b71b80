//! All that a manifest says, in a form in which two can be compared.

use std::collections::{BTreeMap, HashMap};

use clinit_container::Zip;

use crate::element::{Element, Value};
use crate::manifest::NAME;
use crate::xml::Document;
use crate::{Error, ManifestFault, Result, limits};

/// Each element's attributes, by the element's path: `<manifest> <application> <service .Sync>`.
pub type ManifestOutline = BTreeMap<String, BTreeMap<String, String>>;

/// Empty for an archive without a manifest.
pub fn manifest_outline(apk: &Zip) -> Result<ManifestOutline> {
    let Some(entry) = apk.find("AndroidManifest.xml") else { return Ok(ManifestOutline::new()) };
    let bytes = entry.as_asset().read_at_most(limits::MANIFEST)?;
    outline(&bytes).map_err(|fault| Error::Manifest { location: entry.location(), fault })
}

fn outline(bytes: &[u8]) -> Result<ManifestOutline, ManifestFault> {
    let document = Document::parse(bytes)?;
    let (mut outline, mut open_paths, mut namesakes) = (ManifestOutline::new(), Vec::<String>::new(), HashMap::new());
    let mut size = 0;
    for element in document.elements() {
        open_paths.truncate(element.depth());
        let (parent, tag) = (open_paths.last().map_or("", String::as_str), element.tag().unwrap_or_default());
        let name = element.string(NAME).filter(|_| tag != "application");
        let mut path = format!("{parent} <{tag}{}>", name.map(|name| format!(" {name}")).unwrap_or_default());
        let count = namesakes.entry(path.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            path += &format!("#{count}");
        }
        size += path.len();
        if size > limits::MANIFEST_STRINGS_TOTAL || document.is_exhausted() {
            return Err(ManifestFault::TooManyStrings);
        }
        let attributes = element.attributes().map(|(name, value)| (name, as_text(value)));
        outline.insert(path.trim_start().to_owned(), attributes.collect());
        open_paths.push(path);
    }
    Ok(outline)
}

fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Int(number) => number.to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Reference(id) => format!("@{id:#010x}"),
    }
}
