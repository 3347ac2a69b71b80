//! The simplest [`Host`]: child-first loaders over the JDK, for tests of linking that run no code.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use clinit_container::{BootClasses, Jdk};
use clinit_dex::DexFile;
use clinit_linker::{
    ArraySupertypes, Class, ClassId, Definition, Failure, Host, LinkError, LoaderConstraints, LoaderDescription,
    LoaderId, Lookup, Platform, PlatformView, Rule, Thrown, derive, load, record_load,
};
use clinit_model::ClassDef;

use crate::files_under;

pub struct World {
    platform: Platform,
    boot: BootClasses,
    loaders: Vec<Loader>,
    classes: HashMap<ClassId, Arc<Class>>,
    arrays: HashMap<ClassId, Arc<Class>>,
    next_id: u32,
    constraints: LoaderConstraints,
}

#[derive(Default)]
struct Loader {
    name: String,
    parent: Option<LoaderId>,
    definitions: HashMap<String, (Arc<str>, ClassDef)>,
    loaded: HashMap<String, Arc<Class>>,
    loading: HashSet<String>,
    requests: Vec<String>,
}

impl World {
    pub fn new(platform: Platform) -> World {
        let boot = Jdk::open(&crate::jdk().home).unwrap().boot_classes().unwrap();
        let primitives = b"ZBCSIJFD".map(|letter| Arc::new(Class::primitive(ClassId(letter.into()), letter)));
        World {
            platform,
            boot,
            loaders: vec![Loader { name: "bootstrap".into(), ..Loader::default() }],
            classes: primitives.map(|class| (class.id, class)).into(),
            arrays: HashMap::new(),
            next_id: u8::MAX.into(),
            constraints: LoaderConstraints::default(),
        }
    }

    pub fn add_loader(&mut self, name: &str, parent: LoaderId) -> LoaderId {
        self.loaders.push(Loader { name: name.into(), parent: Some(parent), ..Loader::default() });
        LoaderId(self.loaders.len() as u32 - 1)
    }

    /// Offers `loader` a definition, in place of any of the same name.
    pub fn add_class(&mut self, loader: LoaderId, location: &str, def: ClassDef) {
        self.loader(loader).definitions.insert(def.name().into(), (location.into(), def));
    }

    /// Offers `loader` every class file and dex in a folder.
    pub fn add_folder(&mut self, loader: LoaderId, folder: &Path) {
        for file in files_under(folder) {
            let (location, bytes) = (file.to_str().unwrap(), fs::read(folder.join(&file)).unwrap());
            if clinit_dex::is_dex(&bytes) {
                self.add_dex(loader, location, bytes);
            } else {
                self.add_class(loader, location, ClassDef::parse(bytes.into()).unwrap());
            }
        }
    }

    pub fn add_dex(&mut self, loader: LoaderId, location: &str, bytes: Vec<u8>) {
        let dex = Arc::new(DexFile::parse(bytes.into()).unwrap());
        for index in dex.classes() {
            self.add_class(loader, location, ClassDef::from_dex(dex.clone(), index).unwrap());
        }
    }

    pub fn remove_class(&mut self, loader: LoaderId, name: &str) {
        self.loader(loader).definitions.remove(name).expect("the loader has the class");
    }

    /// The names that `loader` has been asked for and did not know yet, in order.
    pub fn requests(&self, loader: LoaderId) -> &[String] {
        &self.loaders[loader.0 as usize].requests
    }

    /// The class, or what loading it throws.
    pub fn load(&mut self, loader: LoaderId, name: &str) -> Result<Arc<Class>, String> {
        let outcome = load(self, loader, name);
        self.worded(outcome)
    }

    /// An outcome with its failure as `Throwable.toString` gives it.
    pub fn worded<T>(&mut self, outcome: Result<T, impl Into<Failure<Thrown>>>) -> Result<T, String> {
        outcome.map_err(|failure| self.thrown(failure.into()).to_string())
    }

    fn thrown(&mut self, failure: Failure<Thrown>) -> Thrown {
        match failure {
            Failure::Link { error, .. } => error.render(self),
            Failure::Host(thrown) => thrown,
            Failure::Unknown(name) => unreachable!("{name} is found or missing"),
        }
    }

    fn loader(&mut self, id: LoaderId) -> &mut Loader {
        &mut self.loaders[id.0 as usize]
    }

    fn fresh_id(&mut self) -> ClassId {
        self.next_id += 1;
        ClassId(self.next_id)
    }

    fn definition(&mut self, loader: LoaderId, name: &str) -> Option<(Arc<str>, ClassDef)> {
        match loader {
            LoaderId::BOOT => Some((Arc::default(), ClassDef::parse(self.boot.find(name).unwrap()?.bytes).unwrap())),
            _ => self.loader(loader).definitions.get(name).cloned(),
        }
    }

    fn give(&mut self, loader: LoaderId, name: &str) -> Result<Option<Arc<Class>>, Failure<Thrown>> {
        if let Some(class) = self.loader(loader).loaded.get(name) {
            return Ok(Some(class.clone()));
        }
        self.loader(loader).requests.push(name.into());
        let class = match (self.definition(loader, name), self.loader(loader).parent) {
            (Some((location, def)), _) => {
                if !self.loader(loader).loading.insert(name.into()) {
                    return Err(LinkError::Circularity { name: name.into() }.into());
                }
                let definition = Definition::new(self.fresh_id(), loader, location, def);
                let derived = derive(self, definition);
                self.loader(loader).loading.remove(name);
                Some(derived?)
            }
            (None, Some(parent)) => self.give(parent, name)?,
            (None, None) => None,
        };
        if let Some(class) = &class {
            self.classes.insert(class.id, class.clone());
            record_load(self, loader, class)?;
            self.loader(loader).loaded.insert(name.into(), class.clone());
        }
        Ok(class)
    }
}

impl PlatformView for World {
    fn has(&self, rule: Rule) -> bool {
        self.platform.has(rule)
    }

    fn jvm_release(&self) -> Option<u32> {
        self.platform.jvm_release()
    }
}

impl Host for World {
    type Error = Thrown;

    fn find_class(&mut self, loader: LoaderId, name: &str) -> Lookup<Thrown> {
        match self.give(loader, name) {
            Ok(class) => class.map_or(Lookup::Missing(None), Lookup::Found),
            Err(failure) => Lookup::Failed(self.thrown(failure)),
        }
    }

    fn loaded_class(&mut self, loader: LoaderId, name: &str) -> Option<ClassId> {
        self.loader(loader).loaded.get(name).map(|class| class.id)
    }

    fn class(&self, id: ClassId) -> Arc<Class> {
        self.classes[&id].clone()
    }

    fn array_of(&mut self, component: &Arc<Class>) -> Result<Arc<Class>, Thrown> {
        if !self.arrays.contains_key(&component.id) {
            let [object, cloneable, serializable] = ["java/lang/Object", "java/lang/Cloneable", "java/io/Serializable"]
                .map(|name| self.load(LoaderId::BOOT, name).unwrap());
            let array = Class::array(self.fresh_id(), component, &ArraySupertypes { object, cloneable, serializable });
            self.arrays.insert(component.id, Arc::new(array));
        }
        Ok(self.arrays[&component.id].clone())
    }

    fn primitive(&mut self, descriptor: u8) -> Arc<Class> {
        self.class(ClassId(descriptor.into()))
    }

    fn describe_loader(&mut self, loader: LoaderId) -> LoaderDescription {
        LoaderDescription { name_and_id: format!("'{}'", self.loader(loader).name), ..LoaderDescription::default() }
    }

    fn constraints(&mut self) -> Option<&mut LoaderConstraints> {
        Some(&mut self.constraints)
    }
}
