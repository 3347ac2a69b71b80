//! What `AndroidManifest.xml` says about an app's code.

use clinit_container::Zip;

pub use crate::element::Value as MetaValue;
use crate::element::{Element, Name};
use crate::xml::Document;
use crate::{Error, ManifestFault, Result, limits};
use crate::{proto, text};

// The numbers are those of `android.R.attr`.
const PACKAGE: Name = Name("package", None);
const SPLIT: Name = Name("split", None);
pub(crate) const NAME: Name = Name("name", Some(0x0101_0003));
const HAS_CODE: Name = Name("hasCode", Some(0x0101_000c));
const ENABLED: Name = Name("enabled", Some(0x0101_000e));
const DEBUGGABLE: Name = Name("debuggable", Some(0x0101_000f));
const EXPORTED: Name = Name("exported", Some(0x0101_0010));
const PROCESS: Name = Name("process", Some(0x0101_0011));
const AUTHORITIES: Name = Name("authorities", Some(0x0101_0018));
const INIT_ORDER: Name = Name("initOrder", Some(0x0101_001a));
const GRANT_URI_PERMISSIONS: Name = Name("grantUriPermissions", Some(0x0101_001b));
const VALUE: Name = Name("value", Some(0x0101_0024));
const RESOURCE: Name = Name("resource", Some(0x0101_0025));
const MIN_SDK: Name = Name("minSdkVersion", Some(0x0101_020c));
const VERSION_CODE: Name = Name("versionCode", Some(0x0101_021b));
const VERSION_NAME: Name = Name("versionName", Some(0x0101_021c));
const TARGET_SDK: Name = Name("targetSdkVersion", Some(0x0101_0270));
const BACKUP_AGENT: Name = Name("backupAgent", Some(0x0101_027f));
const REQUIRED: Name = Name("required", Some(0x0101_028e));
const EXTRACT_NATIVE_LIBS: Name = Name("extractNativeLibs", Some(0x0101_04ea));
const SPLIT_NAME: Name = Name("splitName", Some(0x0101_0549));
const ISOLATED_SPLITS: Name = Name("isolatedSplits", Some(0x0101_054b));
const COMPONENT_FACTORY: Name = Name("appComponentFactory", Some(0x0101_057a));

/// Class names are complete and have dots, as `Class.forName` takes them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AppManifest {
    pub package: String,
    /// The name of this split, or `None` for a base APK.
    pub split: Option<String>,
    /// Of a base APK: whether each split is to have a class loader of its own.
    pub isolated_splits: bool,
    /// Of a split: the one whose classes it sees beside the base's, if splits are isolated.
    pub uses_split: Option<String>,
    pub version_code: i32,
    pub version_name: Option<String>,
    pub min_sdk: Option<u32>,
    /// As on a device, the minimum stands in for a target that is not stated.
    pub target_sdk: Option<u32>,
    pub application: Option<String>,
    pub component_factory: Option<String>,
    pub has_code: bool,
    pub debuggable: bool,
    pub extract_native_libs: bool,
    pub components: Vec<Component>,
    pub libraries: Vec<UsedLibrary>,
    pub meta_data: Vec<(String, MetaValue)>,
}

/// A class that the system instantiates.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    pub kind: ComponentKind,
    pub class: String,
    /// The split that has its class, if the manifest says so.
    pub split: Option<String>,
    pub enabled: bool,
    /// As the attribute says, without the defaults that depend on intent filters.
    pub exported: bool,
    pub grants_uri_permissions: bool,
    pub process: Option<String>,
    pub authorities: Option<String>,
    /// Providers with a higher number start first.
    pub init_order: i32,
    pub meta_data: Vec<(String, MetaValue)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComponentKind {
    Activity,
    Service,
    Receiver,
    Provider,
    Instrumentation,
    BackupAgent,
}

/// A `<uses-library>`, whose classes the device adds to the app's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsedLibrary {
    pub name: String,
    pub required: bool,
}

impl AppManifest {
    /// The manifest of an APK, or `None` for an archive without one.
    pub fn of(apk: &Zip) -> Result<Option<AppManifest>> {
        let Some(entry) = apk.find("AndroidManifest.xml") else { return Ok(None) };
        let manifest = AppManifest::parse(&entry.as_asset().read_at_most(limits::MANIFEST)?);
        manifest.map(Some).map_err(|fault| Error::Manifest { location: entry.location(), fault })
    }

    /// Reads an APK's manifest, which is binary XML.
    pub fn parse(bytes: &[u8]) -> Result<AppManifest, ManifestFault> {
        let document = Document::parse(bytes)?;
        let manifest = AppManifest::from_elements(document.elements());
        if document.is_exhausted() {
            return Err(ManifestFault::TooManyStrings);
        }
        manifest.with_package()
    }

    /// Reads the manifest of an app bundle's module, which is a protocol buffer.
    pub fn parse_proto(bytes: &[u8]) -> Result<AppManifest, ManifestFault> {
        AppManifest::from_elements(proto::elements(bytes)?).with_package()
    }

    /// Reads an AAR's manifest, which is text.
    pub fn parse_text(bytes: &[u8]) -> Result<AppManifest, ManifestFault> {
        Ok(AppManifest::from_elements(text::elements(bytes)?))
    }

    fn from_elements(elements: impl IntoIterator<Item = impl Element>) -> AppManifest {
        let mut manifest = AppManifest { has_code: true, extract_native_libs: true, ..AppManifest::default() };
        let mut path = Vec::new();
        for element in elements {
            path.truncate(element.depth());
            path.push(element.tag().unwrap_or_default());
            if element.depth() <= limits::MANIFEST_DEPTH {
                manifest.read(&path.iter().map(String::as_str).collect::<Vec<_>>(), &element);
            }
        }
        manifest
    }

    fn with_package(self) -> Result<AppManifest, ManifestFault> {
        if self.package.is_empty() {
            return Err(ManifestFault::Binary { what: "no <manifest> with a valid package", offset: 0 });
        }
        Ok(self)
    }

    /// Every class that the manifest names.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        let components = self.components.iter().map(|component| &component.class);
        self.component_factory.iter().chain(&self.application).chain(components).map(String::as_str)
    }

    /// Completes a name such as `.Main` or `Main` with the app's package.
    pub fn qualify(&self, class: &str) -> String {
        match class.find('.') {
            Some(0) => format!("{}{class}", self.package),
            None => format!("{}.{class}", self.package),
            Some(_) => class.to_owned(),
        }
    }

    fn read(&mut self, path: &[&str], element: &impl Element) -> Option<()> {
        match path {
            ["manifest"] => {
                self.package = element.string(PACKAGE).filter(|name| name.len() <= limits::PACKAGE_NAME)?;
                self.split = element.string(SPLIT);
                self.isolated_splits = element.bool(ISOLATED_SPLITS).unwrap_or(false);
                self.version_code = element.int(VERSION_CODE).unwrap_or(0);
                self.version_name = element.string(VERSION_NAME);
            }
            [_, "uses-sdk"] => {
                let level = |name| u32::try_from(element.int(name)?).ok();
                self.min_sdk = level(MIN_SDK);
                self.target_sdk = level(TARGET_SDK).or(self.min_sdk);
            }
            [_, "uses-split"] if self.uses_split.is_none() => self.uses_split = element.string(NAME),
            [_, "application"] => self.read_application(element),
            [_, "instrumentation"] => self.add_component(ComponentKind::Instrumentation, NAME, element),
            [_, "application", "uses-library"] => {
                let required = element.bool(REQUIRED).unwrap_or(true);
                self.libraries.push(UsedLibrary { name: element.string(NAME)?, required });
            }
            [_, "application", "meta-data"] => self.meta_data.push(meta_data(element)?),
            [_, "application", tag] => self.add_component(component_kind(tag)?, NAME, element),
            [_, "application", tag, "meta-data"] if component_kind(tag).is_some() => {
                self.components.last_mut()?.meta_data.push(meta_data(element)?);
            }
            _ => {}
        }
        Some(())
    }

    fn read_application(&mut self, element: &impl Element) {
        self.application = element.string(NAME).map(|class| self.qualify(&class));
        self.component_factory = element.string(COMPONENT_FACTORY).map(|class| self.qualify(&class));
        self.has_code = element.bool(HAS_CODE).unwrap_or(true);
        self.debuggable = element.bool(DEBUGGABLE).unwrap_or(false);
        self.extract_native_libs = element.bool(EXTRACT_NATIVE_LIBS).unwrap_or(true);
        self.add_component(ComponentKind::BackupAgent, BACKUP_AGENT, element);
    }

    fn add_component(&mut self, kind: ComponentKind, class: Name, element: &impl Element) {
        let Some(class) = element.string(class) else { return };
        self.components.push(Component {
            kind,
            class: self.qualify(&class),
            split: element.string(SPLIT_NAME),
            enabled: element.bool(ENABLED).unwrap_or(true),
            exported: element.bool(EXPORTED).unwrap_or(false),
            grants_uri_permissions: element.bool(GRANT_URI_PERMISSIONS).unwrap_or(false),
            process: element.string(PROCESS),
            authorities: element.string(AUTHORITIES),
            init_order: element.int(INIT_ORDER).unwrap_or(0),
            meta_data: Vec::new(),
        });
    }
}

fn component_kind(tag: &str) -> Option<ComponentKind> {
    match tag {
        "activity" => Some(ComponentKind::Activity),
        "service" => Some(ComponentKind::Service),
        "receiver" => Some(ComponentKind::Receiver),
        "provider" => Some(ComponentKind::Provider),
        _ => None,
    }
}

fn meta_data(element: &impl Element) -> Option<(String, MetaValue)> {
    Some((element.string(NAME)?, element.get(RESOURCE).or_else(|| element.get(VALUE))?))
}
