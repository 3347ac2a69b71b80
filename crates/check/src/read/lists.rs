//! The classes that a jar's text files name for a framework to load: lists of plugins, and configuration.
//!
//! Each name is kept under a *key*, which is what code must have in hand to come to it. That is a class, where the file
//! is named for one or has one to the left of `=`. Otherwise it is the file's own path.

use clinit_model::descriptor::internal_name;

use super::Role;
use super::contents::Contents;
use super::java::{SERVICES, read_lossy};
use super::tree::{Tree, has_extension};
use crate::code::is_like_class_name;
use crate::{Result, limits};

/// The folders of `META-INF` that describe a jar to build tools, and that nothing reads at run time.
const TOOL_FOLDERS: [&str; 5] = ["maven/", "native-image/", "proguard/", "com.android.tools/", "versions/"];
const CONFIGURATION: [&str; 5] = ["properties", "xml", "conf", "yml", "yaml"];
const LISTS: [&str; 3] = ["factories", "imports", "handlers"];

impl Contents {
    pub(super) fn read_lists(&mut self, tree: &Tree) -> Result<()> {
        for file in tree.names().filter(|file| may_name_classes(file)) {
            let location = tree.location_of(file);
            if let Some((service, provider)) = provider_in_path(file) {
                self.name(provider, listed_under(service), &location);
            } else if tree.size_of(file) <= limits::LIST_FILE {
                self.read_list(file, &read_lossy(tree, file)?, &location);
            }
        }
        Ok(())
    }

    fn read_list(&mut self, file: &str, text: &str, location: &str) {
        let class_of_file = file.rsplit('/').next().and_then(|name| name.strip_suffix(".imports"));
        let default_role = class_of_file.map_or_else(|| Role::Listed(file.to_owned()), listed_under);
        let text = text.replace("\\\r\n", "").replace("\\\n", "");
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
            let (role, names) = match line.split_once('=') {
                Some((key, names)) if is_like_class_name(key.trim().as_bytes()) => (&listed_under(key.trim()), names),
                _ => (&default_role, line),
            };
            let words = names.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '$')));
            for class in words.filter(|word| is_like_class_name(word.as_bytes())) {
                self.name(class, role.clone(), location);
            }
        }
    }
}

fn listed_under(class: &str) -> Role {
    Role::Listed(internal_name(class))
}

fn may_name_classes(file: &str) -> bool {
    let Some(below) = file.strip_prefix("META-INF/") else {
        return !file.contains('/') && has_extension(file, &CONFIGURATION);
    };
    let is_service_file = file.strip_prefix(SERVICES).is_some_and(|name| !name.contains('/'));
    if is_service_file || file.ends_with('/') || TOOL_FOLDERS.iter().any(|folder| below.starts_with(folder)) {
        return false;
    }
    let is_bare_name_in_folder = below.rsplit_once('/').is_some_and(|(_, name)| !name.contains('.'));
    is_bare_name_in_folder
        || has_extension(file, &CONFIGURATION)
        || has_extension(file, &LISTS)
        || provider_in_path(file).is_some()
}

/// For an empty file whose path says all, as `META-INF/micronaut/SERVICE/PROVIDER` does.
fn provider_in_path(file: &str) -> Option<(&str, &str)> {
    let mut names = file.rsplit('/');
    let (provider, service) = (names.next()?, names.next()?);
    is_like_class_name(service.as_bytes()).then_some((service, provider))
}
