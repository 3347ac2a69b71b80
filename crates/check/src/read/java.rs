//! The JVM's packages: folders and jars, WARs and Spring Boot jars.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use clinit_container::{Jar, Manifest, PathEntry, Zip, limits::MANIFEST};
use clinit_loaders::Supplied;

use super::contents::{Code, Contents};
use super::tree::{Tree, has_extension};
use super::{Role, Standing};
use crate::{Error, Result, limits};

const MANIFEST_FILE: &str = "META-INF/MANIFEST.MF";
pub(super) const SERVICES: &str = "META-INF/services/";
const WEB_XML: &str = "WEB-INF/web.xml";

/// The headers that name a class which the launcher starts.
const LAUNCHED: [&str; 3] = ["Main-Class", "Start-Class", "Launcher-Agent-Class"];
const AGENTS: [&str; 2] = ["Premain-Class", "Agent-Class"];

/// The application's own classes, and the folders of its libraries.
const LAYOUTS: [(&str, &[&str]); 2] =
    [("BOOT-INF/classes/", &["BOOT-INF/lib/"]), ("WEB-INF/classes/", &["WEB-INF/lib/", "WEB-INF/lib-provided/"])];

/// The APIs that every servlet container has, under `javax` or `jakarta`.
const CONTAINER_APIS: [&str; 4] = ["servlet", "el", "websocket", "annotation"];

impl Contents {
    pub(super) fn add_java(&mut self, tree: Tree) -> Result<()> {
        let manifest = self.read_manifest(&tree)?;
        self.add_classes(tree.without(&["BOOT-INF/", "WEB-INF/"]), Standing::Own)?;
        for (classes, libraries) in LAYOUTS {
            let has_classes = tree.below(classes).names().any(|name| name.ends_with(".class"));
            if has_classes {
                // A framework finds these by scanning, so nothing need name them.
                self.add_classes(tree.below(classes), Standing::Exposed)?;
            }
            let standing = if has_classes { Standing::Dependency } else { Standing::Own };
            for jar in tree.jars(&libraries_in_order(&tree, libraries, manifest.as_ref())?)? {
                self.skip_archives(&jar, |_| false);
                self.add_classes(jar, standing)?;
            }
        }
        if tree.names().any(|name| name.starts_with("WEB-INF/")) {
            self.add_web_application(&tree)?;
        }
        let is_read = |name: &str| LAYOUTS.iter().flat_map(|layout| layout.1).any(|folder| name.starts_with(folder));
        self.skip_archives(&tree, is_read);
        Ok(())
    }

    fn skip_archives(&mut self, tree: &Tree, is_read: impl Fn(&str) -> bool) {
        for name in tree.names().filter(|name| has_extension(name, &["jar", "war", "dex"]) && !is_read(name)) {
            self.skip(tree.location_of(name), "no loader reads an archive from there; give it as an input of its own");
        }
    }

    pub(super) fn add_classes(&mut self, tree: Tree, standing: Standing) -> Result<()> {
        self.read_services(&tree)?;
        self.read_lists(&tree)?;
        self.push(Code::Classes(tree), standing);
        Ok(())
    }

    /// Adds the jars and folders that `Class-Path` lines name, each straight after the jar that names it.
    pub(super) fn follow_class_path(&mut self, zip: Zip, path: &Path) -> Result<()> {
        let named_by = |zip, path: &Path| Jar::new(zip, 8).map(|jar| jar.class_path(path).into_iter().rev());
        let mut pending: Vec<_> = named_by(zip, path)?.collect();
        let first = self.parts.len();
        while let Some(next) = pending.pop() {
            if self.parts.len() - first > limits::CLASS_PATH_JARS {
                let limit = limits::CLASS_PATH_JARS;
                return Err(Error::new(path.display(), format_args!("its Class-Path leads to over {limit} jars")));
            }
            if !next.exists() || self.note_opened(&next).is_some() {
                continue;
            }
            // Like `java`, pass over whatever is not a jar or a folder.
            match PathEntry::open(&next) {
                Ok(PathEntry::Folder(folder)) => self.add_classes(Tree::of_folder(folder)?, Standing::Dependency)?,
                Ok(PathEntry::Jar(zip)) => {
                    self.add_classes(Tree::of_zip(zip.clone()), Standing::Dependency)?;
                    pending.extend(named_by(zip, &next)?);
                }
                _ => self.skip(next.display().to_string(), "a Class-Path line names it, but it is no readable jar"),
            }
        }
        Ok(())
    }

    pub(super) fn read_services(&mut self, tree: &Tree) -> Result<()> {
        for file in tree.names_in(SERVICES) {
            let service = file[SERVICES.len()..].replace('.', "/");
            let text = read_lossy(tree, file)?;
            let providers = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
            // As for `ServiceLoader`, a name counts once.
            let mut seen = HashSet::new();
            for provider in providers.filter(|&name| is_class_name(name) && seen.insert(name)) {
                self.name(provider, Role::Provider(service.clone()), &tree.location_of(file));
            }
        }
        Ok(())
    }

    fn read_manifest(&mut self, tree: &Tree) -> Result<Option<Manifest>> {
        let Some(file) = tree.names().find(|name| name.eq_ignore_ascii_case(MANIFEST_FILE)) else { return Ok(None) };
        let location = tree.location_of(file);
        let bytes = tree.read(file, MANIFEST)?.unwrap_or_default();
        let manifest = Manifest::parse(bytes).map_err(|cause| Error::new(&location, cause))?;
        let header = |name| manifest.main.get(name).filter(|value| !value.trim().is_empty());
        for (headers, role) in [(&LAUNCHED[..], Role::Main), (&AGENTS[..], Role::Mention)] {
            for class in headers.iter().copied().filter_map(header) {
                self.name(class, role.clone(), &location);
            }
        }
        // `java` heeds these only in the jar that it launches.
        if header("Main-Class").is_some() && self.exports.is_none() {
            let packages = |name| header(name).unwrap_or_default().split_whitespace().map(str::to_owned).collect();
            (self.exports, self.opens) = (Some(packages("Add-Exports")), packages("Add-Opens"));
        }
        Ok(Some(manifest))
    }

    fn add_web_application(&mut self, tree: &Tree) -> Result<()> {
        let reason = "the servlet container supplies it; give the container's API as an input";
        for api in CONTAINER_APIS {
            self.supplied.extend(["javax", "jakarta"].map(|root| Supplied::under(&format!("{root}/{api}/"), reason)));
        }
        for text in read_lossy(tree, WEB_XML)?.split(['<', '>']).map(str::trim).filter(|text| is_class_name(text)) {
            self.name(text, Role::Mention, &tree.location_of(WEB_XML));
        }
        Ok(())
    }
}

/// The jars in `folders`, as Spring Boot's launcher orders them. An archive has its own order. For one that has been
/// unpacked, `classpath.idx` keeps that order, and the jars that it does not list come first.
fn libraries_in_order<'a>(tree: &'a Tree, folders: &[&'a str], manifest: Option<&Manifest>) -> Result<Vec<&'a str>> {
    let names = folders.iter().flat_map(|folder| tree.names_in(folder));
    let mut jars: Vec<_> = names.filter(|name| has_extension(name, &["jar"])).collect();
    if tree.zip().is_none() && !jars.is_empty() {
        let usual_place = format!("{}/classpath.idx", folders[0].split('/').next().unwrap_or_default());
        let named_place = manifest.and_then(|manifest| manifest.main.get("Spring-Boot-Classpath-Index"));
        let index = read_lossy(tree, named_place.unwrap_or(&usual_place))?;
        // Each line is like `- "BOOT-INF/lib/a.jar"`.
        let listed = index.lines().filter_map(|line| line.trim().strip_prefix("- \"")?.strip_suffix('"'));
        let places: HashMap<&str, usize> = listed.zip(0..).collect();
        jars.sort_by_key(|&jar| places.get(jar).copied());
    }
    Ok(jars)
}

pub(super) fn read_lossy(tree: &Tree, file: &str) -> Result<String> {
    let bytes = tree.read(file, MANIFEST)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

pub(super) fn is_class_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '$'))
}
