//! Class loaders as the user describes them: what each one reads, and whom it asks first.

use clinit_linker::LoaderId;
use clinit_loaders::{Delegation, Loader, Supplied};
use clinit_model::descriptor::internal_name;

use super::{Input, Standing};
use crate::{Error, Result, limits};

/// The name of the loader that reads the inputs.
pub const APP: &str = "app";
const PROVIDED: &str = "it is declared as provided by the host";
const RESERVED_NAMES: [&str; 2] = ["boot", "platform"];

/// One class loader. The platform's own classes always come before anything that it or its parents have.
#[derive(Clone, Debug)]
pub struct LoaderSpec {
    name: String,
    pub(super) inputs: Vec<(Input, Standing)>,
    parents: Vec<String>,
    is_child_first: bool,
    shared: Vec<String>,
    /// Each is the start of internal names.
    provided: Vec<String>,
    pub(super) entry_points: Vec<String>,
}

impl LoaderSpec {
    /// A loader that searches `inputs` in order, and has no parent but the platform.
    pub fn new(name: impl Into<String>, inputs: impl IntoIterator<Item = impl Into<Input>>) -> LoaderSpec {
        LoaderSpec {
            name: name.into(),
            inputs: inputs.into_iter().map(|input| (input.into(), Standing::Own)).collect(),
            parents: Vec::new(),
            is_child_first: false,
            shared: Vec::new(),
            provided: Vec::new(),
            entry_points: Vec::new(),
        }
    }

    /// Adds a parent, which must come earlier in the graph. Several are asked in order.
    pub fn parent(mut self, name: impl Into<String>) -> LoaderSpec {
        self.parents.push(name.into());
        self
    }

    /// Makes the loader search its own inputs before it asks its parents.
    pub fn child_first(mut self) -> LoaderSpec {
        self.is_child_first = true;
        self
    }

    /// Names a package, with those below it, for which a child-first loader still asks its parents first.
    pub fn shared(mut self, package: &str) -> LoaderSpec {
        self.shared.push(internal_name(package.trim_end_matches(['*', '.'])) + "/");
        self
    }

    /// Names a package, with those below it, that the host supplies at run time. Its uses are listed as unchecked.
    pub fn provided(mut self, package: &str) -> LoaderSpec {
        self.provided.push(internal_name(package.trim_end_matches(['*', '.'])) + "/");
        self
    }

    /// Puts a hot fix in front of the inputs, and behind the patches that are already there.
    pub fn patch(mut self, input: impl Into<Input>) -> LoaderSpec {
        let patches = self.inputs.partition_point(|(_, standing)| *standing == Standing::Patch);
        self.inputs.insert(patches, (input.into(), Standing::Patch));
        self
    }

    /// Adds a library behind the inputs. Its code counts only where theirs reaches it.
    pub fn dependency(mut self, input: impl Into<Input>) -> LoaderSpec {
        self.inputs.push((input.into(), Standing::Dependency));
        self
    }

    /// Names a class, such as `com.example.Main`, whose methods are called from outside. A final `*` is any ending.
    pub fn entry_point(mut self, class: impl Into<String>) -> LoaderSpec {
        self.entry_points.push(class.into());
        self
    }
}

/// Loaders, each after its parents.
#[derive(Clone, Debug, Default)]
pub struct GraphSpec {
    loaders: Vec<LoaderSpec>,
}

impl GraphSpec {
    /// One loader, called `app`, that searches `inputs` in order.
    pub fn of(inputs: impl IntoIterator<Item = impl Into<Input>>) -> GraphSpec {
        GraphSpec { loaders: vec![LoaderSpec::new(APP, inputs)] }
    }

    /// Adds a loader. It fails if the name is taken, or a parent has not been added.
    pub fn add(&mut self, loader: LoaderSpec) -> Result<()> {
        let refuse = |cause: String| Err(Error::new(format_args!("loader `{}`", loader.name), cause));
        let is_taken = |name: &str| self.id_of(name).is_some() || RESERVED_NAMES.contains(&name);
        if is_taken(&loader.name) {
            return refuse("another loader has this name".into());
        }
        if self.loaders.len() == limits::LOADERS {
            return refuse(format!("a graph may have at most {} loaders", limits::LOADERS));
        }
        if let Some(parent) = loader.parents.iter().find(|parent| !is_taken(parent)) {
            return refuse(format!("its parent `{parent}` is not among the loaders before it"));
        }
        self.loaders.push(loader);
        Ok(())
    }

    /// The loaders' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.loaders.iter().map(|loader| &*loader.name)
    }

    pub(super) fn loaders(&self) -> &[LoaderSpec] {
        &self.loaders
    }

    fn id_of(&self, name: &str) -> Option<LoaderId> {
        self.names().position(|other| other == name).map(Delegation::id_at)
    }

    /// Whom one of these loaders asks, and when. A parent that is the platform's needs no naming.
    pub(super) fn resolve(&self, loader: &LoaderSpec) -> Loader {
        let parents = loader.parents.iter().filter_map(|parent| self.id_of(parent)).collect();
        let (asks_before, asks_after) =
            if loader.is_child_first { (Vec::new(), parents) } else { (parents, Vec::new()) };
        let (name, shared_packages) = (loader.name.clone(), loader.shared.clone());
        let supplied = loader.provided.iter().map(|package| Supplied::under(package, PROVIDED)).collect();
        Loader { name, asks_before, asks_after, shared_packages, supplied, ..Loader::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::{GraphSpec, LoaderSpec};

    #[test]
    fn a_name_is_taken_once_and_a_parent_comes_first() {
        let loader = |name| LoaderSpec::new(name, ["x.jar"]);
        let mut graph = GraphSpec::of(["app.jar"]);
        graph.add(loader("left").parent("app").parent("boot")).unwrap();
        assert!(graph.add(loader("left")).is_err());
        assert!(graph.add(loader("platform")).is_err());
        assert!(graph.add(loader("orphan").parent("orphan")).is_err());
    }
}
