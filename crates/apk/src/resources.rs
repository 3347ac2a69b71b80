//! The classes that an APK's layouts, menus and other XML resources name.

use std::collections::BTreeMap;

use clinit_container::Zip;

use crate::limits;
use crate::xml::Document;

/// Each string that reads like a class's full name, with one of the files that have it. A resource that cannot be read
/// fails only when the app inflates it, and so is passed over.
pub fn resource_class_names(apk: &Zip) -> BTreeMap<String, &str> {
    let is_xml = |name: &str| name.starts_with("res/") && name.ends_with(".xml");
    let has_no_classes =
        |name: &str| ["res/color", "res/anim", "res/interpolator"].iter().any(|folder| name.starts_with(folder));
    let (mut names, mut budget) = (BTreeMap::new(), limits::MANIFEST_STRINGS_TOTAL as u64);
    for entry in apk.entries().filter(|entry| is_xml(entry.name()) && !has_no_classes(entry.name())) {
        let Ok(bytes) = entry.as_asset().read_at_most(limits::XML_RESOURCE.min(budget)) else { continue };
        budget -= entry.size();
        let Ok(document) = Document::parse_within(&bytes, 2 * bytes.len()) else { continue };
        names.extend(document.strings().filter(|text| is_class_name(text)).map(|name| (name, entry.name())));
    }
    names
}

fn is_class_name(text: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(char::is_alphabetic) && part.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    text.contains('.') && text.split('.').all(is_part)
}
