//! Describing loaders, and the platform beneath them.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clinit_check::{APP, Options};

use crate::{Error, Program};

/// Class loaders, and the JDK or the Android levels that they run on.
///
/// Android is selected by dex input, by an AAR or by [`Graph::api_levels`]; otherwise it is the JVM.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Graph {
    loaders: Vec<Loader>,
    jdk: Option<PathBuf>,
    api_levels: Option<RangeInclusive<u32>>,
}

impl Graph {
    /// A graph with no loader yet.
    pub fn new() -> Graph {
        Graph::default()
    }

    /// A graph of one loader, called `app`, that searches `inputs` in order.
    pub fn of(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Graph {
        Graph::new().loader(Loader::new(APP, inputs))
    }

    /// Adds a loader, which must come after its parents. The first is the application's.
    pub fn loader(mut self, loader: Loader) -> Graph {
        self.loaders.push(loader);
        self
    }

    /// The JDK's home. By default it is `JAVA_HOME`, else that of the `java` on `PATH`.
    pub fn jdk(self, home: impl Into<PathBuf>) -> Graph {
        Graph { jdk: Some(home.into()), ..self }
    }

    /// Selects Android, at these levels. By default they run from the manifest's minimum to the newest.
    pub fn api_levels(self, levels: RangeInclusive<u32>) -> Graph {
        Graph { api_levels: Some(levels), ..self }
    }

    /// Reads every input.
    ///
    /// # Errors
    ///
    /// If an input is absent, empty or damaged; if a loader's name is taken or its parent unknown; or if there is no
    /// such JDK or API level.
    pub fn open(&self) -> Result<Program, Error> {
        let mut graph = clinit_check::GraphSpec::default();
        self.loaders.iter().try_for_each(|loader| graph.add(loader.0.clone())).map_err(Error::new)?;
        let levels = self.api_levels.as_ref().map(|levels| format!("{}..{}", levels.start(), levels.end()).parse());
        let levels = levels.transpose().map_err(Error::new)?;
        let options = Options { jdk: self.jdk.clone(), levels, uses_installed_platforms: true, ..Options::default() };
        clinit_check::Codebase::open(&graph, &options).map(Program).map_err(Error::new)
    }
}

/// One class loader. The platform's classes always come before its own and its parents'.
///
/// An input is a folder, jar, dex, APK, set of split APKs, AAB, AAR, WAR or Spring Boot jar, told apart by content.
/// The path `dir/*` stands for the jars in `dir`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Loader(clinit_check::LoaderSpec);

impl Loader {
    /// A loader that searches `inputs` in order, and has no parent but the platform.
    pub fn new(name: impl Into<String>, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Loader {
        Loader(clinit_check::LoaderSpec::new(name, inputs))
    }

    /// Adds a parent. Several are asked in order.
    pub fn parent(self, name: impl Into<String>) -> Loader {
        Loader(self.0.parent(name))
    }

    /// Makes the loader search its own inputs before it asks its parents.
    pub fn child_first(self) -> Loader {
        Loader(self.0.child_first())
    }

    /// Names a package, with those below it, for which a child-first loader still asks its parents first.
    pub fn shared(self, package: &str) -> Loader {
        Loader(self.0.shared(package))
    }

    /// Puts a hot fix in front of the inputs, and behind the patches that are already there.
    pub fn patch(self, input: impl AsRef<Path>) -> Loader {
        Loader(self.0.patch(input))
    }

    /// Adds a library behind the inputs. Its code counts only where theirs reaches it.
    pub fn dependency(self, input: impl AsRef<Path>) -> Loader {
        Loader(self.0.dependency(input))
    }

    /// Names classes whose methods are called from outside: `com.example.Main`, or `com.example.*`.
    pub fn entry_point(self, classes: impl Into<String>) -> Loader {
        Loader(self.0.entry_point(classes))
    }
}
