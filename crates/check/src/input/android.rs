//! Android's packages: APKs, app bundles and AARs.

use clinit_apk::{AppManifest, ComponentKind, ManifestFault, MetaValue, resource_class_names};
use clinit_container::{Zip, dex_entry_name, limits::MANIFEST};

use super::java::is_class_name;
use super::tree::{Tree, has_extension};
use super::{Code, Contents, Names, Role, Standing, Supplied};
use crate::{Error, Result};

const MANIFEST_FILE: &str = "AndroidManifest.xml";
const MODULE_MANIFEST: &str = "/manifest/AndroidManifest.xml";

/// The packages of the libraries that a manifest may ask for. Any other library is taken to be named for its package.
const LIBRARY_PACKAGES: [(&str, &[&str]); 2] = [
    ("org.apache.http.legacy", &["org/apache/http/", "org/apache/commons/logging/", "org/apache/commons/codec/"]),
    ("android.test.", &["junit/"]),
];

/// The libraries that an app gets without asking, if it targets a level below this one.
const IMPLIED_LIBRARIES: [(&str, u32); 2] = [("org.apache.http.legacy", 28), ("android.test.base", 30)];

pub(super) fn is_bundle(zip: &Zip) -> bool {
    zip.find(&format!("base{MODULE_MANIFEST}")).is_some()
}

pub(super) fn is_aar(zip: &Zip) -> bool {
    zip.find(MANIFEST_FILE).is_some() && zip.find("classes.jar").is_some()
}

impl Contents {
    pub(super) fn add_apk(&mut self, apk: Zip) -> Result<()> {
        let tree = Tree::of_zip(apk.clone());
        let read = self.add_dex_files(&apk, "")?;
        self.skip_other_code(&tree, &read);
        self.read_services(&tree)?;
        let Some(manifest) = AppManifest::of(&apk)? else { return Ok(()) };
        self.add_manifest(&manifest, &tree.location_of(MANIFEST_FILE));
        for (class, file) in resource_class_names(&apk) {
            self.name(&class, Role::Mention, &tree.location_of(file));
        }
        Ok(())
    }

    /// A device that has every feature installs the base module's dex files, and then each feature's.
    pub(super) fn add_bundle(&mut self, bundle: Zip) -> Result<()> {
        let tree = Tree::of_zip(bundle.clone());
        let mut modules: Vec<_> = tree.names().filter_map(|name| name.strip_suffix(MODULE_MANIFEST)).collect();
        modules.sort_by_key(|&module| (module != "base", module));
        let mut read = Vec::new();
        for module in modules {
            read.extend(self.add_dex_files(&bundle, &format!("{module}/dex/"))?);
            self.read_app_manifest(&tree, &format!("{module}{MODULE_MANIFEST}"), AppManifest::parse_proto)?;
        }
        self.skip_other_code(&tree, &read);
        self.read_services(&tree.below("base/root/"))
    }

    pub(super) fn add_aar(&mut self, aar: Tree) -> Result<()> {
        self.is_android = true;
        for jar in aar.jars(&["classes.jar"])?.into_iter().chain(aar.jars_in("libs/")?) {
            self.add_classes(jar, Standing::Exposed)?;
        }
        let reason = "the app's build generates it".to_owned();
        self.supplied.push(Supplied { names: Names::Resources, reason });
        // A library's components do not make its loader a program.
        let first = self.entry_points.len();
        self.read_app_manifest(&aar, MANIFEST_FILE, AppManifest::parse_text)?;
        self.entry_points[first..].iter_mut().for_each(|entry| entry.role = Role::Mention);
        Ok(())
    }

    /// Adds `classes.dex`, `classes2.dex` and so on up to the first gap, and gives their names.
    fn add_dex_files(&mut self, zip: &Zip, folder: &str) -> Result<Vec<String>> {
        self.is_android = true;
        let entries: Vec<_> =
            (0..).map_while(|index| zip.find(&format!("{folder}{}", dex_entry_name(index)))).collect();
        zip.check_total_size(entries.iter().copied())?;
        for (index, entry) in entries.iter().enumerate() {
            self.push(Code::ZippedDex { zip: zip.clone(), entry: entry.name().to_owned(), index }, Standing::Own);
        }
        Ok(entries.iter().map(|entry| entry.name().to_owned()).collect())
    }

    fn skip_other_code(&mut self, tree: &Tree, read: &[String]) {
        let is_unread = |name: &&str| has_extension(name, &["dex", "jar", "apk"]) && !read.iter().any(|it| it == name);
        for name in tree.names().filter(is_unread) {
            self.skip(
                tree.location_of(name),
                "a device does not load it with the app; extract it and give it as a plugin",
            );
        }
    }

    fn read_app_manifest(
        &mut self,
        tree: &Tree,
        file: &str,
        parse: fn(&[u8]) -> Result<AppManifest, ManifestFault>,
    ) -> Result<()> {
        let location = tree.location_of(file);
        let bytes = tree.read(file, MANIFEST)?.unwrap_or_default();
        self.add_manifest(&parse(&bytes).map_err(|cause| Error::new(&location, cause))?, &location);
        Ok(())
    }

    fn add_manifest(&mut self, manifest: &AppManifest, location: &str) {
        if manifest.split.is_none() {
            // An app runs only where all of its libraries do.
            self.min_sdk = self.min_sdk.max(manifest.min_sdk.or(Some(1)));
            self.target_sdk = self.target_sdk.or(manifest.target_sdk);
        }
        let own = [(&manifest.application, Role::Application), (&manifest.component_factory, Role::ComponentFactory)];
        for (class, role) in own {
            class.iter().for_each(|class| self.name(class, role.clone(), location));
        }
        for component in &manifest.components {
            let role = match component.kind {
                _ if !component.enabled => Role::Disabled,
                ComponentKind::Service => Role::Service,
                _ => Role::Component,
            };
            self.name(&component.class, role, location);
        }
        // Libraries such as androidx.startup and Firebase keep the names of classes to start in meta-data.
        for (name, value) in manifest.components.iter().flat_map(|it| &it.meta_data).chain(&manifest.meta_data) {
            let value = if let MetaValue::String(text) = value { text } else { "" };
            for word in name.split(':').chain([value]).filter(|word| is_class_name(word)) {
                self.name(&manifest.qualify(word), Role::Mention, location);
            }
        }
        let implied = IMPLIED_LIBRARIES.iter().filter(|(_, since)| manifest.target_sdk.is_some_and(|it| it < *since));
        for library in manifest.libraries.iter().map(|it| &*it.name).chain(implied.map(|(name, _)| *name)) {
            self.add_library(library);
        }
    }

    fn add_library(&mut self, name: &str) {
        let own = name.replace('.', "/") + "/";
        let known = LIBRARY_PACKAGES.iter().filter(|(library, _)| name.starts_with(library)).flat_map(|it| it.1);
        for package in known.copied().chain([&*own]) {
            self.supplied.push(Supplied::under(package, format!("it is in the device's library {name}")));
        }
    }
}
