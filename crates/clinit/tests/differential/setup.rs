//! What the programs of one batch share: the platform, the loaders and the files on their paths.

use std::fmt;
use std::ops::RangeInclusive;

use clinit_testkit::Jdk;
use fastrand::Rng;

/// This many seeds in a row have one setup. Their methods still fit one dex file.
pub const BATCH_SIZE: u64 = 1000;
/// One batch in so many is for the JVM.
const JVM_PERIOD: u64 = 8;
const OLDEST_API: u32 = 14;
const NEWEST_API: u32 = 36;
/// `DelegateLastClassLoader` came with this level.
const CHILD_FIRST_API: u32 = 27;
const DEFAULT_METHODS_API: u32 = 24;

/// A loader, by its place in [`Setup::loaders`].
pub type LoaderRef = usize;
/// A file, by its place in [`Setup::files`].
pub type FileRef = usize;

pub struct Setup {
    pub jdk: Jdk,
    /// The level to run at, or `None` on the JVM.
    pub api: Option<u32>,
    /// The levels to check at once. They include `api`.
    pub range: RangeInclusive<u32>,
    /// The first is the application's.
    pub loaders: Vec<Loader>,
    /// Those of each loader, in the order of its path.
    pub files: Vec<File>,
    /// Whether every class is loaded before the probes run, or after.
    pub loads_first: bool,
    /// Whether to provoke errors whose words `check` cannot know: those that depend on what a call met before or on
    /// which loader loaded a class first, and those that the JDK's Java code throws for a method handle.
    pub beyond_check: bool,
}

pub struct Loader {
    pub name: &'static str,
    pub parent: Option<LoaderRef>,
    pub is_child_first: bool,
}

pub struct File {
    pub name: String,
    pub loader: LoaderRef,
    pub is_patch: bool,
    /// An interface without methods that every class in the file has. By it a run tells which of a loader's files a
    /// class came from, without linking the class and without taking the runtime's word.
    pub marker: &'static str,
}

impl Setup {
    pub fn of(seed: u64, jdks: &[Jdk]) -> Setup {
        let number = seed / BATCH_SIZE;
        let jdk = &jdks[(number / JVM_PERIOD) as usize % jdks.len()];
        let android_number = number - number / JVM_PERIOD;
        let level = OLDEST_API + (android_number % u64::from(NEWEST_API - OLDEST_API + 1)) as u32;
        Setup::on(number, jdk, (!number.is_multiple_of(JVM_PERIOD)).then_some(level))
    }

    pub fn beyond_check(seed: u64, jdk: &Jdk) -> Setup {
        Setup { beyond_check: true, loads_first: false, ..Setup::on(seed / BATCH_SIZE, jdk, None) }
    }

    fn on(number: u64, jdk: &Jdk, api: Option<u32>) -> Setup {
        let mut random = Rng::with_seed(number);
        let mut setup = Setup {
            jdk: jdk.clone(),
            api,
            range: range_around(api.unwrap_or(NEWEST_API), &mut random),
            loaders: Vec::new(),
            files: Vec::new(),
            // A violated constraint has two wordings, and `check` gives the one for both classes being loaded.
            loads_first: random.u32(..4) == 0 || api.is_none(),
            beyond_check: false,
        };
        let count = random.choice([1, 2, 2, 2, 3]).unwrap();
        for name in ["app", "plugin", "addon"].into_iter().take(count) {
            setup.add_loader(name, &mut random);
        }
        setup
    }

    fn add_loader(&mut self, name: &'static str, random: &mut Rng) {
        let loader = self.loaders.len();
        let parent = random.choice(0..loader);
        let can_be_child_first = parent.is_some() && self.api.is_none_or(|api| api >= CHILD_FIRST_API);
        self.loaders.push(Loader { name, parent, is_child_first: random.u32(..3) > 0 && can_be_child_first });

        let odds = if parent.is_none() { 2 } else { 4 };
        let candidates = [
            ("-patch", "java/lang/Cloneable", random.u32(..odds) == 0),
            ("", "java/util/RandomAccess", true),
            ("-library", "java/util/EventListener", random.u32(..odds) == 0),
        ];
        for (suffix, marker, _) in candidates.into_iter().filter(|&(_, _, is_present)| is_present) {
            let name = format!("{name}{suffix}.{}", self.extension());
            self.files.push(File { name, loader, is_patch: suffix == "-patch", marker });
        }
    }

    pub fn extension(&self) -> &'static str {
        if self.is_jvm() { "jar" } else { "dex" }
    }

    pub fn is_jvm(&self) -> bool {
        self.api.is_none()
    }

    /// The Java release that the programs may use: 8 adds default methods, 11 nests, and 17 sealed classes.
    pub fn release(&self) -> u32 {
        match self.api {
            None => self.jdk.release,
            Some(DEFAULT_METHODS_API..) => 8,
            Some(_) => 7,
        }
    }

    pub fn files_of(&self, loader: LoaderRef) -> impl Iterator<Item = (FileRef, &File)> {
        self.files.iter().enumerate().filter(move |(_, file)| file.loader == loader)
    }

    /// The loader and its ancestors, the application's first.
    pub fn chain_to(&self, loader: LoaderRef) -> Vec<LoaderRef> {
        let mut chain: Vec<_> = std::iter::successors(Some(loader), |&child| self.loaders[child].parent).collect();
        chain.reverse();
        chain
    }
}

/// Each level of a range costs a check of its own. So most are short, which still straddles every change often.
fn range_around(api: u32, random: &mut Rng) -> RangeInclusive<u32> {
    if random.u32(..24) == 0 {
        return OLDEST_API..=NEWEST_API;
    }
    let steps = random.u32(1..=2);
    let lowest = (api - random.u32(..=steps)).clamp(OLDEST_API, NEWEST_API - steps);
    lowest..=lowest + steps
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.api {
            Some(api) => writeln!(f, "on API {api}, and checked on {:?}", self.range)?,
            None => writeln!(f, "on JDK {}", self.jdk.release)?,
        }
        for (index, loader) in self.loaders.iter().enumerate() {
            let path: Vec<_> = self.files_of(index).map(|(_, file)| file.name.as_str()).collect();
            write!(f, "loader {} has {}", loader.name, path.join(", "))?;
            if let Some(parent) = loader.parent {
                let turn = if loader.is_child_first { "last" } else { "first" };
                write!(f, ", and asks {} {turn}", self.loaders[parent].name)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
