//! Class loaders as the user describes them: what each one reads, and whom it asks first.

use std::path::{Path, PathBuf};

use clinit_container::read_text;
use clinit_model::descriptor::internal_name;
use serde::Deserialize;
use smallvec::SmallVec;

use crate::input::Standing;
use crate::{Error, Input, Result, limits};

/// The name of the loader that reads the inputs.
pub const APP: &str = "app";
const RESERVED_NAMES: [&str; 2] = ["boot", "platform"];

/// One class loader. The platform's own classes always come before anything that it or its parents have.
#[derive(Clone, Debug)]
pub struct Loader {
    pub(crate) name: String,
    pub(crate) inputs: Vec<(Input, Standing)>,
    parents: Vec<String>,
    pub(crate) is_child_first: bool,
    shared: Vec<String>,
    pub(crate) entry_points: Vec<String>,
}

impl Loader {
    /// A loader that searches `inputs` in order, and has no parent but the platform.
    pub fn new(name: impl Into<String>, inputs: impl IntoIterator<Item = impl Into<Input>>) -> Loader {
        Loader {
            name: name.into(),
            inputs: inputs.into_iter().map(|input| (input.into(), Standing::Own)).collect(),
            parents: Vec::new(),
            is_child_first: false,
            shared: Vec::new(),
            entry_points: Vec::new(),
        }
    }

    /// Adds a parent, which must come earlier in the graph. Several are asked in order.
    pub fn parent(mut self, name: impl Into<String>) -> Loader {
        self.parents.push(name.into());
        self
    }

    /// Makes the loader search its own inputs before it asks its parents.
    pub fn child_first(mut self) -> Loader {
        self.is_child_first = true;
        self
    }

    /// Names a package, with those below it, for which a child-first loader still asks its parents first.
    pub fn shared(mut self, package: &str) -> Loader {
        self.shared.push(internal_name(package.trim_end_matches(['*', '.'])) + "/");
        self
    }

    /// Puts a hot fix in front of the inputs, and behind the patches that are already there.
    pub fn patch(mut self, input: impl Into<Input>) -> Loader {
        let patches = self.inputs.partition_point(|(_, standing)| *standing == Standing::Patch);
        self.inputs.insert(patches, (input.into(), Standing::Patch));
        self
    }

    /// Adds a library behind the inputs. Its code counts only where theirs reaches it.
    pub fn dependency(mut self, input: impl Into<Input>) -> Loader {
        self.inputs.push((input.into(), Standing::Dependency));
        self
    }

    /// Names a class, such as `com.example.Main`, whose methods are called from outside. A final `*` is any ending.
    pub fn entry_point(mut self, class: impl Into<String>) -> Loader {
        self.entry_points.push(class.into());
        self
    }

    fn asks_itself_first(&self, class: &str) -> bool {
        self.is_child_first && !self.shared.iter().any(|package| class.starts_with(package))
    }
}

/// Loaders, each after its parents.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(crate) loaders: Vec<Loader>,
    /// Each loader's parents, by position.
    parents: Vec<Vec<usize>>,
}

impl Graph {
    /// One loader, called `app`, that searches `inputs` in order.
    pub fn of(inputs: impl IntoIterator<Item = impl Into<Input>>) -> Graph {
        Graph { loaders: vec![Loader::new(APP, inputs)], parents: vec![Vec::new()] }
    }

    /// Adds a loader. It fails if the name is taken, or a parent has not been added.
    pub fn add(&mut self, loader: Loader) -> Result<()> {
        let refuse = |cause: String| Error::new(format_args!("loader `{}`", loader.name), cause);
        if self.position(&loader.name).is_some() || RESERVED_NAMES.contains(&&*loader.name) {
            return Err(refuse("another loader has this name".into()));
        }
        if self.loaders.len() == limits::LOADERS {
            return Err(refuse(format!("a graph may have at most {} loaders", limits::LOADERS)));
        }
        let unknown = |name| refuse(format!("its parent `{name}` is not among the loaders before it"));
        let parents = loader.parents.iter().filter(|name| !RESERVED_NAMES.contains(&name.as_str()));
        let parents = parents.map(|name| self.position(name).ok_or_else(|| unknown(name))).collect::<Result<_>>()?;
        self.parents.push(parents);
        self.loaders.push(loader);
        Ok(())
    }

    /// Adds the loaders of a TOML file. Its paths are relative to its own folder.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let refuse = |cause: &dyn std::fmt::Display| Error::new(path.display(), cause);
        let text = read_text(path)?;
        let Versioned { version } = toml::from_str(&text).map_err(|error| refuse(&error))?;
        if let Some(version) = version.filter(|&version| version != FILE_VERSION) {
            return Err(refuse(&format_args!("this clinit reads version {FILE_VERSION}, not {version}")));
        }
        let file: File = toml::from_str(&text).map_err(|error| refuse(&error))?;
        if file.loader.is_empty() {
            return Err(refuse(&"it describes no loader; add a [[loader]] table"));
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        file.loader.into_iter().try_for_each(|table| self.add(table.into_loader(folder)).map_err(|it| refuse(&it)))
    }

    /// The loaders' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.loaders.iter().map(|loader| &*loader.name)
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|other| other == name)
    }

    pub(crate) fn parents(&self, loader: usize) -> &[usize] {
        &self.parents[loader]
    }

    /// The loaders whose own inputs are searched, in order, when `loader` is asked for `class`.
    pub(crate) fn search_order(&self, loader: usize, class: &str) -> SmallVec<[usize; 4]> {
        let mut order = SmallVec::new();
        self.visit(loader, class, &mut order);
        order
    }

    fn visit(&self, loader: usize, class: &str, order: &mut SmallVec<[usize; 4]>) {
        if order.contains(&loader) {
            return;
        }
        let is_first = self.loaders[loader].asks_itself_first(class);
        order.extend(is_first.then_some(loader));
        self.parents[loader].iter().for_each(|&parent| self.visit(parent, class, order));
        order.extend((!is_first).then_some(loader));
    }
}

const FILE_VERSION: u32 = 1;

/// It is read first, since a later version may have other keys. A file without one is of version 1.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    loader: Vec<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    name: String,
    path: Vec<PathBuf>,
    parent: Option<String>,
    #[serde(default)]
    parents: Vec<String>,
    #[serde(default)]
    child_first: bool,
    #[serde(default)]
    shared: Vec<String>,
    #[serde(default)]
    patches: Vec<PathBuf>,
    #[serde(default)]
    dependencies: Vec<PathBuf>,
    #[serde(default)]
    entry_points: Vec<String>,
}

impl Table {
    fn into_loader(self, folder: &Path) -> Loader {
        let loader = Loader {
            parents: self.parent.into_iter().chain(self.parents).collect(),
            is_child_first: self.child_first,
            entry_points: self.entry_points,
            ..Loader::new(self.name, self.path.iter().map(|path| folder.join(path)))
        };
        let loader = self.patches.iter().fold(loader, |loader, patch| loader.patch(folder.join(patch)));
        let loader = self.dependencies.iter().fold(loader, |loader, path| loader.dependency(folder.join(path)));
        self.shared.iter().fold(loader, |loader, package| loader.shared(package))
    }
}

#[cfg(test)]
mod tests {
    use super::{Graph, Loader};

    #[test]
    fn each_loader_is_searched_once_in_the_order_of_delegation() {
        let loader = |name| Loader::new(name, ["x.jar"]);
        let mut graph = Graph::of(["app.jar"]);
        graph.add(loader("left").parent("app")).unwrap();
        graph.add(loader("right").parent("app").child_first()).unwrap();
        graph.add(loader("leaf").parent("right").parent("left").child_first().shared("api.*")).unwrap();
        assert_eq!(graph.search_order(3, "impl/A")[..], [3, 2, 0, 1]);
        assert_eq!(graph.search_order(3, "api/A")[..], [2, 0, 1, 3]);
        assert_eq!(graph.search_order(3, "apiary/A")[0], 3);
        assert!(graph.add(loader("left")).is_err());
        assert!(graph.add(loader("orphan").parent("orphan")).is_err());
    }
}
