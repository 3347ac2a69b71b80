//! The descriptor of a plain jar on the module path, as `ModuleFinder.of` specifies it.

use clinit_container::Jar;
use clinit_model::descriptor::{binary_name, internal_name, package_of};

use super::{ModuleContent, ModuleDescriptor, names};

const SERVICES: &str = "META-INF/services/";

/// `stem` is the jar's file name without `.jar`. An error says why it cannot be a module.
pub(super) fn derive(content: &ModuleContent, jar: &Jar, stem: &str) -> Result<ModuleDescriptor, String> {
    let header = |name| jar.manifest()?.main.get(name);
    let (stem, version) = split_version(stem);
    let name = header("Automatic-Module-Name").map_or_else(|| name_from_file(stem), str::to_owned);
    if let Some(part) = names::bad_part(&name) {
        return Err(format!("its name would be `{name}`, and `{part}` is no Java identifier"));
    }
    let packages = content.find_packages(true)?;
    let provides = read_services(content, jar)?;
    let mut providers = provides.iter().flat_map(|(_, providers)| providers);
    if let Some(stranger) = providers.find(|provider| !packages.contains(package_of(provider))) {
        return Err(format!("a service file names {}, whose package the jar does not have", binary_name(stranger)));
    }
    let main_class = header("Main-Class").map(internal_name).filter(|class| packages.contains(package_of(class)));
    let version = version.map(str::to_owned);
    Ok(ModuleDescriptor { name, version, is_automatic: true, provides, packages, main_class, ..Default::default() })
}

/// The version starts at the first hyphen that digits follow, if a dot or the end follows those.
fn split_version(stem: &str) -> (&str, Option<&str>) {
    let is_version = |tail: &str| {
        let number = tail.split('.').next().unwrap_or_default();
        !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
    };
    let mut splits = stem.match_indices('-').map(|(hyphen, _)| (&stem[..hyphen], &stem[hyphen + 1..]));
    splits.find(|(_, tail)| is_version(tail)).map_or((stem, None), |(name, version)| (name, Some(version)))
}

fn name_from_file(stem: &str) -> String {
    let words = stem.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(".")
}

fn read_services(content: &ModuleContent, jar: &Jar) -> Result<Vec<(String, Vec<String>)>, String> {
    let is_service = |name: &&str| !name.contains('/') && names::bad_part(name).is_none();
    let (mut provides, mut room) = (Vec::new(), crate::limits::MODULE_NAME_BYTES);
    for service in jar.names().filter_map(|file| file.strip_prefix(SERVICES)).filter(is_service) {
        let bytes = content.read(&[SERVICES, service].concat()).map_err(|error| error.to_string())?.unwrap_or_default();
        room = room.checked_sub(bytes.len()).ok_or("its service files are too large")?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.split(['\r', '\n']).filter_map(|line| line.split('#').next()).map(str::trim);
        let providers: Vec<_> = lines.filter(|line| !line.is_empty()).map(internal_name).collect();
        if !providers.is_empty() {
            provides.push((internal_name(service), providers));
        }
    }
    Ok(provides)
}

#[cfg(test)]
mod tests {
    use super::{name_from_file, split_version};

    /// The first two are the examples in the documentation of `ModuleFinder.of`.
    #[test]
    fn a_files_name_gives_the_modules_name_and_version() {
        for (stem, name, version) in [
            ("foo-bar", "foo.bar", None),
            ("foo-bar-1.2.3-SNAPSHOT", "foo.bar", Some("1.2.3-SNAPSHOT")),
            ("log4j-2x_api-7", "log4j.2x.api", Some("7")),
        ] {
            let (start, found) = split_version(stem);
            assert_eq!((&*name_from_file(start), found), (name, version));
        }
    }
}
