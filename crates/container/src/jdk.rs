//! Finding the user's JDK, its version and its boot classes.

use std::env;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use crate::{Error, ErrorKind, Jimage, Result, Rules, Zip, expand_wildcard, read_text};

/// JDK 8's boot class path, in its order. Not every build has every jar.
const BOOT_JARS: [&str; 7] =
    ["resources.jar", "rt.jar", "sunrsasign.jar", "jsse.jar", "jce.jar", "charsets.jar", "jfr.jar"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jdk {
    home: PathBuf,
    version: String,
    release: u16,
}

impl Jdk {
    /// The JDK at `chosen`, else at `JAVA_HOME`, else that of the `java` on `PATH`. Links to clinit are passed over.
    pub fn find(chosen: Option<&Path>) -> Result<Jdk> {
        let home = chosen.map(Path::to_owned).or_else(home_in_variable).or_else(home_on_path);
        Jdk::open(&home.ok_or_else(|| Error::new("java", ErrorKind::NoJdk))?)
    }

    pub fn open(folder: &Path) -> Result<Jdk> {
        let refuse = |why| Error::new(folder.display(), ErrorKind::NotJdk(why));
        let root = folder.canonicalize().map_err(|_| refuse("there is no such folder"))?;
        // JDK 8 keeps its runtime in `jre`, and macOS keeps everything in `Contents/Home`.
        let homes = ["jre", "Contents/Home/jre", "Contents/Home"].map(|inner| root.join(inner));
        let has_classes = |home: &&PathBuf| home.join("lib/modules").is_file() || home.join("lib/rt.jar").is_file();
        let home = [&root].into_iter().chain(&homes).find(has_classes);
        let home = home.ok_or_else(|| refuse("it has neither lib/modules nor lib/rt.jar"))?.clone();
        let version = stated_version(&home).or_else(|| home.join("lib/rt.jar").is_file().then(|| "1.8.0".into()));
        let version = version.map_or_else(|| release_of_image(&home), |version| Ok(Some(version)))?;
        let version = version.ok_or_else(|| refuse("its lib/modules has no java.lang.Object"))?;
        let release = feature_release(&version).ok_or_else(|| refuse("its JAVA_VERSION is not a version"))?;
        Ok(Jdk { home, version, release })
    }

    /// What `java.home` is: for JDK 8, the `jre` folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Such as `17.0.15` or `1.8.0_412`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Such as 17 or 8.
    pub fn release(&self) -> u16 {
        self.release
    }

    /// The file that has `java.lang.Object`. Its size and time tell one build of the JDK from another.
    pub fn core_file(&self) -> PathBuf {
        self.home.join(if self.release > 8 { "lib/modules" } else { "lib/rt.jar" })
    }

    /// The jars of JDK 8's boot loader; none for a later JDK.
    pub fn boot_jars(&self) -> Vec<PathBuf> {
        BOOT_JARS.iter().map(|jar| self.home.join("lib").join(jar)).filter(|jar| jar.is_file()).collect()
    }

    /// The jars of JDK 8's extension loader; none for a later JDK.
    pub fn extension_jars(&self) -> Vec<PathBuf> {
        expand_wildcard(self.home.join("lib/ext/*")).into_iter().filter(|jar| jar.is_file()).collect()
    }

    pub fn boot_classes(&self) -> Result<BootClasses> {
        if self.release > 8 {
            return Jimage::open(&self.core_file()).map(BootClasses::Image);
        }
        self.boot_jars().iter().map(|jar| Zip::open(jar, Rules::Java)).collect::<Result<_>>().map(BootClasses::Jars)
    }
}

fn home_on_path() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let java = env::split_paths(&path).filter_map(|folder| java_in(&folder)).find(|java| !is_clinit(java))?;
    Some(java.parent()?.parent()?.to_owned())
}

/// Surefire sets `JAVA_HOME` to the folder above its `jvm`, which may be a link to clinit.
fn home_in_variable() -> Option<PathBuf> {
    let home = PathBuf::from(env::var_os("JAVA_HOME").filter(|home| !home.is_empty())?);
    let is_only_a_link = !home.join("lib").exists() && java_in(&home.join("bin")).is_some_and(|java| is_clinit(&java));
    (!is_only_a_link).then_some(home)
}

/// With its links followed.
fn java_in(folder: &Path) -> Option<PathBuf> {
    folder.join(format!("java{}", env::consts::EXE_SUFFIX)).canonicalize().ok().filter(|java| java.is_file())
}

fn is_clinit(executable: &Path) -> bool {
    env::current_exe().and_then(|own| own.canonicalize()).is_ok_and(|own| own == executable)
}

/// For a JDK that has no `release` file. Its own classes have the newest version that it can read (JVMS §4.1).
fn release_of_image(home: &Path) -> Result<Option<String>> {
    const MAJOR_VERSION_OF_RELEASE_0: u16 = 44;
    let image = Jimage::open(&home.join("lib/modules"))?;
    let object = image.find_class("java/lang/Object").map(|class| class.read()).transpose()?;
    let major = object.and_then(|bytes| Some(u16::from_be_bytes(bytes.get(6..8)?.try_into().ok()?)));
    Ok(major.map(|major| major.saturating_sub(MAJOR_VERSION_OF_RELEASE_0).to_string()))
}

fn stated_version(home: &Path) -> Option<String> {
    let text = home.ancestors().take(2).find_map(|folder| read_text(&folder.join("release")).ok())?;
    Some(text.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?.trim_matches('"').to_owned())
}

fn feature_release(version: &str) -> Option<u16> {
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The JDK's own classes. An image has those of every module, whichever loader defines them.
#[derive(Debug)]
pub enum BootClasses {
    Image(Jimage),
    Jars(Vec<Zip>),
}

#[derive(Clone, Debug)]
pub struct BootClass<'a> {
    pub bytes: Bytes,
    /// The module's name, or on JDK 8 the jar's path.
    pub source: &'a str,
}

impl BootClasses {
    /// A class by its name in internal form.
    pub fn find(&self, name: &str) -> Result<Option<BootClass<'_>>> {
        let found = match self {
            BootClasses::Image(image) => image.find_class(name).map(|class| (class.read(), class.module)),
            BootClasses::Jars(jars) => {
                let file = [name, ".class"].concat();
                jars.iter().find_map(|jar| Some((jar.find(&file)?.read(), jar.location())))
            }
        };
        found.map(|(bytes, source)| Ok(BootClass { bytes: bytes?, source })).transpose()
    }

    pub fn image(&self) -> Option<&Jimage> {
        match self {
            BootClasses::Image(image) => Some(image),
            BootClasses::Jars(_) => None,
        }
    }
}
