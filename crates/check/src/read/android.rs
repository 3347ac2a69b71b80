//! Android's packages: APKs, app bundles and AARs.

use clinit_apk::{AppManifest, ComponentKind, ManifestFault, MetaValue, resource_class_names};
use clinit_container::{Zip, dex_entry_name, limits::MANIFEST};
use clinit_loaders::{Supplied, SuppliedNames};
use clinit_model::descriptor::internal_name;

use super::contents::{Code, Contents, Mark, Split};
use super::java::{is_class_name, read_lossy};
use super::tree::{Tree, has_extension};
use super::{Role, Standing};
use crate::{Error, Result, limits};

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
        let (tree, start) = (Tree::of_zip(apk.clone()), self.mark());
        let read = self.add_dex_files(&apk, "")?;
        self.skip_other_code(&tree, &read);
        self.read_services(&tree)?;
        let Some(manifest) = AppManifest::of(&apk)? else { return Ok(()) };
        self.native.add_app(&apk, "lib/")?;
        self.add_manifest(&manifest, &tree.location_of(MANIFEST_FILE));
        if manifest.split.is_none() && self.app_package.is_none() {
            self.app_package = Some(internal_name(&manifest.package));
        }
        self.read_asset_lists(&tree);
        for (class, file) in resource_class_names(&apk) {
            self.name(&class, Role::Mention, &tree.location_of(file));
        }
        self.assign_to_split(start, &manifest);
        Ok(())
    }

    /// A host such as Xposed takes the classes to start from an asset that has one name on each line.
    fn read_asset_lists(&mut self, apk: &Tree) {
        let is_list = |file: &&str| {
            let name = file.strip_prefix("assets/").or_else(|| file.strip_prefix("META-INF/xposed/"));
            let is_plain = name.is_some_and(|name| !name.contains(['.', '/']) || name.ends_with(".list"));
            is_plain && apk.size_of(file) <= limits::LIST_FILE
        };
        for file in apk.names().filter(is_list) {
            // An asset that cannot be read fails only when the app opens it.
            let text = read_lossy(apk, file).unwrap_or_default();
            for class in text.lines().map(str::trim).filter(|line| is_class_name(line)) {
                self.name(class, Role::Hosted, &apk.location_of(file));
            }
        }
    }

    /// A device that has every feature installs the base module's dex files, and then each feature's.
    pub(super) fn add_bundle(&mut self, bundle: Zip) -> Result<()> {
        let tree = Tree::of_zip(bundle.clone());
        let mut modules: Vec<_> = tree.names().filter_map(|name| name.strip_suffix(MODULE_MANIFEST)).collect();
        modules.sort_by_key(|&module| (module != "base", module));
        let mut read = Vec::new();
        for module in modules {
            let start = self.mark();
            read.extend(self.add_dex_files(&bundle, &format!("{module}/dex/"))?);
            self.native.add_app(&bundle, &format!("{module}/lib/"))?;
            let file = format!("{module}{MODULE_MANIFEST}");
            let mut manifest = read_manifest(&tree, &file, AppManifest::parse_proto)?;
            // bundletool names each split for its module.
            manifest.split = (module != "base").then(|| module.to_owned());
            self.add_manifest(&manifest, &tree.location_of(&file));
            self.assign_to_split(start, &manifest);
        }
        self.skip_other_code(&tree, &read);
        self.read_services(&tree.below("base/root/"))
    }

    pub(super) fn add_aar(&mut self, aar: Tree) -> Result<()> {
        self.is_android = true;
        for jar in aar.jars(&["classes.jar"])?.into_iter().chain(aar.jars_in("libs/")?) {
            self.add_classes(jar, Standing::Exposed)?;
        }
        aar.zip().map_or(Ok(()), |zip| self.native.add_libraries(zip, "jni/"))?;
        let reason = "the app's build generates it".to_owned();
        self.supplied.push(Supplied { names: SuppliedNames::Resources, reason });
        // A library's components do not make its loader a program.
        let start = self.mark();
        self.add_manifest(
            &read_manifest(&aar, MANIFEST_FILE, AppManifest::parse_text)?,
            &aar.location_of(MANIFEST_FILE),
        );
        self.namings_since(start).iter_mut().for_each(|naming| naming.role = Role::Mention);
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
        let is_unread =
            |name: &&str| has_extension(name, &["dex", "jar", "apk"]) && !read.iter().any(|file| file == name);
        for name in tree.names().filter(is_unread) {
            self.skip(
                tree.location_of(name),
                "a device does not load it with the app; extract it and give it as a plugin",
            );
        }
        if tree.names().any(|name| name.ends_with(".class")) {
            self.skip(
                tree.location(),
                "it has class files beside its dex, and a device loads only the dex; check those in a jar of their own",
            );
        }
    }

    /// Notes that what was added since `start` is in the split that `manifest` describes, if it is a split's.
    fn assign_to_split(&mut self, start: Mark, manifest: &AppManifest) {
        let Some(name) = &manifest.split else { return };
        self.splits.push(Split { name: name.clone(), parent: manifest.uses_split.clone() });
        self.parts_since(start).iter_mut().for_each(|part| part.split = Some(name.clone()));
        for naming in self.namings_since(start) {
            naming.split.get_or_insert_with(|| name.clone());
        }
    }

    fn add_manifest(&mut self, manifest: &AppManifest, location: &str) {
        if manifest.split.is_none() {
            // An app runs only where all of its libraries do.
            self.min_sdk = self.min_sdk.max(manifest.min_sdk.or(Some(1)));
            self.target_sdk = self.target_sdk.or(manifest.target_sdk);
            self.is_debuggable |= manifest.debuggable;
            self.isolates_splits |= manifest.isolated_splits;
        }
        let own = [(&manifest.application, Role::Application), (&manifest.component_factory, Role::ComponentFactory)];
        for (class, role) in own {
            class.iter().for_each(|class| self.name(class, role.clone(), location));
        }
        for component in &manifest.components {
            let role = match component.kind {
                _ if !component.enabled => Role::Disabled,
                ComponentKind::Service => Role::Service,
                ComponentKind::Instrumentation => Role::Instrumentation,
                _ => Role::Component,
            };
            let start = self.mark();
            self.name(&component.class, role, location);
            self.namings_since(start).iter_mut().for_each(|naming| naming.split.clone_from(&component.split));
        }
        // Libraries such as androidx.startup and Firebase keep the names of classes to start in meta-data.
        for (name, value) in
            manifest.components.iter().flat_map(|component| &component.meta_data).chain(&manifest.meta_data)
        {
            let value = if let MetaValue::String(text) = value { text } else { "" };
            for word in name.split(':').chain([value]).filter(|word| is_class_name(word)) {
                self.name(&manifest.qualify(word), Role::Mention, location);
            }
        }
        let implied =
            IMPLIED_LIBRARIES.iter().filter(|(_, since)| manifest.target_sdk.is_some_and(|target| target < *since));
        for library in manifest.libraries.iter().map(|library| &*library.name).chain(implied.map(|(name, _)| *name)) {
            self.add_library(library);
        }
    }

    fn add_library(&mut self, name: &str) {
        let own = name.replace('.', "/") + "/";
        let known = LIBRARY_PACKAGES
            .iter()
            .filter(|(library, _)| name.starts_with(library))
            .flat_map(|&(_, packages)| packages);
        for package in known.copied().chain([&*own]) {
            self.supplied.push(Supplied::under(package, format!("it is in the device's library {name}")));
        }
    }
}

fn read_manifest(
    tree: &Tree,
    file: &str,
    parse: fn(&[u8]) -> Result<AppManifest, ManifestFault>,
) -> Result<AppManifest> {
    let bytes = tree.read(file, MANIFEST)?.unwrap_or_default();
    parse(&bytes).map_err(|cause| Error::new(tree.location_of(file), cause))
}
