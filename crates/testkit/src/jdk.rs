//! The JDKs that the tests use.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, process, thread};

/// The releases that clinit boots.
pub const JDK_RELEASES: [u16; 5] = [8, 11, 17, 21, 25];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jdk {
    pub home: PathBuf,
    /// The feature release, such as 8 or 17.
    pub release: u32,
}

impl Jdk {
    fn at(home: &Path) -> Jdk {
        let home = home.canonicalize().unwrap_or_else(|error| refuse(&format!("{}: {error}", home.display())));
        let release = clinit_container::Jdk::open(&home).unwrap_or_else(|error| refuse(&error.to_string())).release();
        if !JDK_RELEASES.contains(&release) {
            refuse(&format!("{} is JDK {release}, which clinit does not support", home.display()));
        }
        Jdk { release: release.into(), home }
    }

    /// The path of `java`, `javap` or another of its programs.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }
}

/// The JDK that compiles the tests' sources: `JAVA_HOME`, else the `java` on `PATH`.
pub fn jdk() -> &'static Jdk {
    static JDK: LazyLock<Jdk> = LazyLock::new(|| {
        let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        Jdk::at(&home.or_else(home_on_path).unwrap_or_else(|| refuse("there is no java on PATH")))
    });
    &JDK
}

/// Whether [`jdk`] is older than the test needs. If so it reports the test as skipped, and the test must return.
#[must_use]
pub fn skips_before_jdk(release: u32) -> bool {
    let is_too_old = jdk().release < release;
    if is_too_old {
        let test = thread::current().name().unwrap_or_default().to_owned();
        announce(&format!("test {test} ... skipped, since it needs JDK {release} or later"));
    }
    is_too_old
}

/// Ends the process, since a panic would fail every test with a copy of the message.
fn refuse(cause: &str) -> ! {
    announce(&format!("\nerror: {cause}\nThe tests need JDK 8, 11, 17, 21 or 25. Set JAVA_HOME to the home of one."));
    process::exit(1)
}

/// The test harness hides what `eprintln!` prints, unless the test fails.
fn announce(line: &str) {
    io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn home_on_path() -> Option<PathBuf> {
    let name = format!("java{}", env::consts::EXE_SUFFIX);
    let java = env::split_paths(&env::var_os("PATH")?).find_map(|folder| folder.join(&name).canonicalize().ok())?;
    java.ancestors().nth(2).map(Into::into)
}

/// [`jdk`], then the homes that `CLINIT_TEST_JDKS` lists as `PATH` would.
pub fn jdks() -> Vec<Jdk> {
    let homes = env::var_os("CLINIT_TEST_JDKS").unwrap_or_default();
    let others = env::split_paths(&homes).filter(|home| !home.as_os_str().is_empty()).map(|home| Jdk::at(&home));
    [jdk().clone()].into_iter().chain(others.filter(|other| other != jdk())).collect()
}
