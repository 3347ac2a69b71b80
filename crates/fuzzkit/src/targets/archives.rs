//! Archives, the JDK's image, and manifests in each of their encodings.

use std::path::Path;

use clinit_apk::{AppManifest, ManifestFault, resource_class_names, split_apks};
use clinit_container::{Jar, Jimage, Manifest, PathEntry, Rules, Zip};

use super::{in_file, owned, touch};

/// Under any rules, each entry is found by its name, and is refused or has its stated size.
pub fn zip(data: &[u8]) -> bool {
    let all_rules = [Rules::Java, Rules::Java8, Rules::Android];
    for zip in all_rules.into_iter().flat_map(|rules| Zip::parse(owned(data), "zip".into(), rules)) {
        for entry in zip.entries() {
            let found = zip.find_encoded(entry.encoded_name());
            assert_eq!(found.map(|found| found.record_offset()), Some(entry.record_offset()));
            assert!(entry.read().ok().is_none_or(|content| content.len() as u64 == entry.size()));
        }
        touch((zip.comment(), zip.directory_bytes(), zip.dex_entries(), AppManifest::of(&zip)));
        touch(Jar::new(zip, 17).map(|jar| (jar.classes().count(), jar.class_path(Path::new("absent/a.jar")))));
    }
    PathEntry::parse(owned(data), "zip".into()).is_ok_and(|entry| split_apks(&entry).is_ok())
}

pub fn jimage(data: &[u8]) -> bool {
    let Ok(image) = in_file(data, Jimage::open) else { return false };
    touch((image.module_infos(), image.module_of("p"), image.find_class("p/A")));
    image.resources().for_each(|resource| touch((resource.read(), image.find(resource.module, &resource.name()))));
    true
}

pub fn jar_manifest(data: &[u8]) -> bool {
    let Ok(manifest) = Manifest::parse(owned(data)) else { return false };
    touch((manifest.main_class(), manifest.is_multi_release(), manifest.has_sections()));
    manifest.section("p/").is_ok()
}

/// As an app's manifest, and as one of its layouts.
pub fn binary_xml(data: &[u8]) -> bool {
    let apk = Zip::parse(clinit_testkit::zip(&[("res/layout/a.xml", data)]).into(), "apk".into(), Rules::Android);
    touch(resource_class_names(&apk.unwrap()));
    has_package(AppManifest::parse(data))
}

pub fn proto_manifest(data: &[u8]) -> bool {
    has_package(AppManifest::parse_proto(data))
}

pub fn text_manifest(data: &[u8]) -> bool {
    AppManifest::parse_text(data).is_ok()
}

fn has_package(manifest: Result<AppManifest, ManifestFault>) -> bool {
    manifest.inspect(|manifest| assert!(!manifest.package.is_empty())).is_ok()
}
