//! An app's profile, which lists the classes that its last run loaded, and the app image that `dexopt` makes of it.
//!
//! Both are text: a title with the format's version, the build that they are for, and one class a line, supertypes first.

use std::fs;
use std::path::{Path, PathBuf};

use clinit_container::{read_file, write_whole};
use clinit_linker::{Device, Rule};

use crate::{Abi, App, DeviceFolder, Result};

const TITLE: &str = "clinit class list 1";
/// Room for 200,000 classes.
const MAX_SIZE: u64 = 16 << 20;

/// Where a run records the app's classes.
#[derive(Clone)]
pub struct Profile {
    /// The app may write here, as on a device. So a profile is trusted for no more than to name classes.
    pub folder: PathBuf,
    head: String,
}

impl Profile {
    pub fn save(&self, classes: &[String]) -> Result<()> {
        write_list(&self.file(), &self.head, classes)
    }

    /// Empty unless this build has run.
    pub fn classes(&self) -> Vec<String> {
        read_list(&self.file(), &self.head)
    }

    fn file(&self) -> PathBuf {
        self.folder.join("primary.prof")
    }
}

impl App {
    /// `None` if the device makes no image for this app.
    pub fn profile(&self, device: Device, folder: &DeviceFolder) -> Result<Option<Profile>> {
        if !device.has(Rule::AppImages) || self.manifest().debuggable {
            return Ok(None);
        }
        let folder = folder.create(&format!("data/misc/profiles/cur/0/{}", self.package()?))?;
        Ok(Some(Profile { folder, head: self.list_head()? }))
    }

    /// The classes, in internal form, that are loaded before the app's code runs.
    pub fn image(&self, folder: &DeviceFolder) -> Result<Vec<String>> {
        Ok(read_list(&folder.locate(&image_folder())?.join(self.image_name()?), &self.list_head()?))
    }

    pub fn save_image(&self, folder: &DeviceFolder, classes: &[String]) -> Result<()> {
        write_list(&folder.create(&image_folder())?.join(self.image_name()?), &self.list_head()?, classes)
    }

    fn image_name(&self) -> Result<String> {
        Ok(format!("{}.art", self.package()?))
    }

    /// An update discards both lists.
    fn list_head(&self) -> Result<String> {
        Ok(format!("{TITLE}\n{}\n", self.build()?))
    }
}

fn image_folder() -> String {
    format!("data/dalvik-cache/{}", Abi::HOST.instruction_set)
}

fn write_list(path: &Path, head: &str, classes: &[String]) -> Result<()> {
    Ok(write_whole(path, format!("{head}{}", classes.join("\n")).as_bytes())?)
}

/// A list that is damaged, or is of another build or format, is as good as none.
fn read_list(path: &Path, head: &str) -> Vec<String> {
    let is_plain = fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && file.len() <= MAX_SIZE);
    let bytes = is_plain.then(|| read_file(path).ok()).flatten().unwrap_or_default();
    let names = str::from_utf8(&bytes).ok().and_then(|text| text.strip_prefix(head));
    names.unwrap_or_default().lines().map(str::to_owned).collect()
}
