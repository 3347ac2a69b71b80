//! Finding the modules of a module path, as `ModuleFinder.of` specifies it.

use std::fs;
use std::path::{Path, PathBuf};

use super::content::DESCRIPTOR_FILE;
use super::fault::{BootFault, Checked, FIND, require_none};
use super::{FoundModule, ModuleContent, ModuleDescriptor, automatic};
use crate::provision::APP_LOADER;

const TO_CLASS_PATH: &str = "use a release of it that can be a module, or move it to the class path";

/// In the order of the path. Of two entries that have a module of one name, the first wins.
pub(super) fn modules(path: &[PathBuf], release: u16) -> Checked<Vec<FoundModule>> {
    let mut scan = Scan { release, modules: Vec::new(), faults: Vec::new() };
    for entry in path.iter().filter(|entry| entry.exists()) {
        // Java's paths have no slash at the end, and the messages show them.
        let entry: PathBuf = entry.components().collect();
        if is_module(&entry) {
            scan.add(&entry);
        } else if entry.is_dir() {
            scan.add_folder(&entry);
        } else {
            scan.refuse_format(&entry);
        }
    }
    require_none(scan.faults).map(|()| scan.modules)
}

fn is_module(path: &Path) -> bool {
    path.join(DESCRIPTOR_FILE).exists() || path.is_file() && file_name(path).ends_with(".jar")
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

struct Scan {
    release: u16,
    modules: Vec<FoundModule>,
    faults: Vec<BootFault>,
}

impl Scan {
    fn add(&mut self, path: &Path) {
        match read(path, self.release) {
            Ok(module) => self.modules.push(module),
            Err(fault) => self.faults.push(*fault),
        }
    }

    /// The modules of one folder must all have different names.
    fn add_folder(&mut self, folder: &Path) {
        let first = self.modules.len();
        let listing = match fs::read_dir(folder) {
            Ok(listing) => listing.flatten().map(|file| file.path()),
            Err(error) => return self.faults.push(*unreadable(folder, "Error reading", error.to_string())),
        };
        listing.filter(|file| is_module(file)).for_each(|file| self.add(&file));
        let mut by_name = rustc_hash::FxHashMap::default();
        for module in &self.modules[first..] {
            let Some(earlier) = by_name.insert(module.name(), module) else { continue };
            let [later, earlier] = [module, earlier].map(|module| file_name(Path::new(&module.location)));
            let (name, folder) = (module.name(), folder.display());
            let message = format!("Two versions of module {name} found in {folder} ({later} and {earlier})");
            self.faults.push(BootFault::of(module, FIND, message, "keep one version in the folder"));
        }
    }

    fn refuse_format(&mut self, file: &Path) {
        let is_jmod = file_name(file).ends_with(".jmod");
        let problem =
            if is_jmod { "JMOD format not supported at execution time" } else { "Module format not recognized" };
        let help = "a module path takes files that end in .jar, exploded modules, and folders of those";
        let location = file.display().to_string();
        self.faults.push(BootFault::new(FIND, format!("{problem}: {location}"), &file_name(file), &location, help));
    }
}

fn read(path: &Path, release: u16) -> Result<FoundModule, Box<BootFault>> {
    let damaged = |error: clinit_container::Error| unreadable(path, "Error reading", error.to_string());
    let content = ModuleContent::open(path, release).map_err(damaged)?;
    let descriptor = match (content.read(DESCRIPTOR_FILE).map_err(damaged)?, &content) {
        (None, ModuleContent::Jar(jar)) => {
            automatic::derive(&content, jar, file_name(path).strip_suffix(".jar").unwrap_or_default())
                .map_err(|cause| unreadable(path, "Unable to derive module descriptor for", cause))?
        }
        (bytes, _) => ModuleDescriptor::parse(bytes.unwrap_or_default(), release, Some(&content))
            .map_err(|cause| unreadable(path, "Error reading module:", cause))?,
    };
    let (location, content) = (content.location(), Some(content));
    Ok(FoundModule { descriptor, loader: APP_LOADER, location, is_of_jdk: false, patches: Vec::new(), content })
}

fn unreadable(path: &Path, problem: &str, cause: String) -> Box<BootFault> {
    let location = path.display().to_string();
    let fault = BootFault::new(FIND, format!("{problem} {location}"), &file_name(path), &location, TO_CLASS_PATH);
    Box::new(fault.with_note(cause))
}
