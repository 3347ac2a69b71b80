//! The JDKs that the tests use.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jdk {
    pub home: PathBuf,
    /// The feature release, such as 8 or 17.
    pub release: u32,
}

impl Jdk {
    fn at(home: &Path) -> Jdk {
        let home = home.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", home.display()));
        let release = clinit_container::Jdk::open(&home).unwrap_or_else(|error| panic!("{error}")).release();
        Jdk { release: release.into(), home }
    }

    /// The path of `java`, `javap` or another of its programs.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }
}

/// The JDK that compiles the tests' sources, 17 or newer: `JAVA_HOME`, else the `java` on `PATH`.
pub fn jdk() -> &'static Jdk {
    static JDK: LazyLock<Jdk> = LazyLock::new(|| {
        let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let jdk = Jdk::at(&home.or_else(home_on_path).expect("the tests need a JDK in JAVA_HOME or on PATH"));
        assert!(jdk.release >= 17, "the tests need JDK 17 or newer; name older ones in CLINIT_TEST_JDKS");
        jdk
    });
    &JDK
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
