//! Verifying on the side, as dexopt does: the classes that the verifier asks about are derived here, and no loader runs
//! or defines any. A program therefore cannot tell whether a result came from the optimised file.

use std::convert::Infallible;
use std::sync::Arc;

use clinit_linker::{
    ArraySupertypes, Class, ClassId, Definition, Failure, Host, LoaderDescription, LoaderId, Lookup, Platform,
    PlatformView, Rule, Thrown, derive,
};
use clinit_model::ClassDef;
use clinit_verify::dex::Assumption;
use rustc_hash::FxHashMap;

use crate::{BootPath, Context, DexClass};

/// Supertypes are derived by recursion. Past this depth they count as unknown, which rejects nothing.
const MAX_DEPTH: usize = 256;

/// Gives the class that a running VM already has for a loader and a name.
type Loaded<'a> = &'a dyn Fn(LoaderId, &str) -> Option<Arc<Class>>;

type Verdict = Result<Option<Vec<Assumption>>, Thrown>;

/// The classes of one context that have been looked at so far.
pub struct SideClasses {
    boot: Arc<BootPath>,
    context: Context,
    key: Option<u64>,
    /// By id. A class that is being derived has none yet.
    classes: Vec<Option<Arc<Class>>>,
    /// What each loader gives. `None` is a class that is absent, cannot be derived, or is its own supertype.
    answers: FxHashMap<LoaderId, FxHashMap<Box<str>, Option<Arc<Class>>>>,
    arrays: FxHashMap<ClassId, Arc<Class>>,
    primitives: FxHashMap<u8, Arc<Class>>,
}

struct Side<'a> {
    known: &'a mut SideClasses,
    loaded: Loaded<'a>,
    depth: usize,
}

impl SideClasses {
    /// `defined` are the classes that the context's loaders have already defined.
    pub fn new(boot: Arc<BootPath>, context: Context, defined: &[Arc<Class>]) -> SideClasses {
        let key = context.key(&boot, defined);
        let (answers, arrays, primitives) = Default::default();
        SideClasses { boot, context, key, classes: Vec::new(), answers, arrays, primitives }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Verifies the class that `loader` gives for `name`, unless `origin`'s optimised file vouches for it in this context.
    ///
    /// Gives what the verifier had to assume, or `None` for a class that can't be derived. As ART does, it records only
    /// a class that needed no assumptions.
    pub fn verify(&mut self, loader: LoaderId, name: &str, origin: Option<DexClass>, loaded: Loaded) -> Verdict {
        let record = origin.zip(self.key);
        if record.is_some_and(|(origin, key)| origin.is_verified(key)) {
            return Ok(Some(Vec::new()));
        }
        let mut side = Side { known: self, loaded, depth: 0 };
        let Lookup::Found(class) = side.find_class(loader, name) else { return Ok(None) };
        let assumptions = match clinit_verify::dex::verify(&mut side, &class) {
            Ok(assumptions) => assumptions,
            Err(Failure::Link { error, .. }) => return Err(error.render(&mut side)),
            Err(Failure::Unknown(_)) => return Ok(None),
        };
        if let Some((origin, key)) = record.filter(|_| assumptions.is_empty()) {
            origin.mark_verified(key);
        }
        Ok(Some(assumptions))
    }

    pub(crate) fn is_preverified(&mut self, name: &str) -> bool {
        let mut side = Side { known: self, loaded: &|_, _| None, depth: 0 };
        match side.find_class(Context::ONLY_LOADER, name) {
            Lookup::Found(class) => clinit_verify::dex::is_preverified(&mut side, &class),
            _ => false,
        }
    }

    fn add(&mut self, make: impl FnOnce(ClassId) -> Class) -> Arc<Class> {
        let class = Arc::new(make(ClassId(self.classes.len() as u32)));
        self.classes.push(Some(class.clone()));
        class
    }

    fn record(&mut self, loader: LoaderId, name: &str, answer: Option<Arc<Class>>) {
        self.answers.entry(loader).or_default().insert(name.into(), answer);
    }
}

impl Side<'_> {
    fn search(&mut self, loader: LoaderId, name: &str) -> Lookup<Infallible> {
        if loader == LoaderId::BOOT {
            return match self.known.boot.find(name) {
                Some((def, location)) => self.derive(loader, def, location),
                None => Lookup::Missing(None),
            };
        }
        if let Some(class) =
            (self.loaded)(loader, name).filter(|class| class.is_dex() && class.loader != LoaderId::BOOT)
        {
            return match class.def() {
                Some(def) if class.loader == loader => self.derive(loader, def.clone(), class.location.clone()),
                _ => self.find_class(class.loader, name),
            };
        }
        if let found @ Lookup::Found(_) = self.find_class(LoaderId::BOOT, name) {
            return found;
        }
        let Some(order) = self.known.context.order_of(loader) else { return Lookup::Unknown };
        match order.find(name) {
            Some((definer, _)) if definer != loader => self.find_class(definer, name),
            Some((_, class)) => match (class.def(), class.location().clone()) {
                (Ok(def), location) => self.derive(loader, def, location),
                (Err(_), _) => Lookup::Missing(None),
            },
            None if order.is_open || self.known.boot.is_unprovided(name) => Lookup::Unknown,
            None => Lookup::Missing(None),
        }
    }

    fn derive(&mut self, loader: LoaderId, def: ClassDef, location: Arc<str>) -> Lookup<Infallible> {
        let id = self.known.classes.len();
        self.known.classes.push(None);
        match derive(self, Definition::new(ClassId(id as u32), loader, location, def)) {
            Ok(class) => Lookup::Found(self.known.classes[id].insert(class).clone()),
            Err(Failure::Link { .. }) => Lookup::Missing(None),
            Err(Failure::Unknown(_)) => Lookup::Unknown,
        }
    }

    fn core_class(&mut self, name: &str) -> Arc<Class> {
        let Lookup::Found(class) = self.find_class(LoaderId::BOOT, name) else { panic!("every JDK has {name}") };
        class
    }
}

impl PlatformView for Side<'_> {
    fn has(&self, rule: Rule) -> bool {
        Platform::Android(self.known.boot.device).has(rule)
    }

    fn jvm_release(&self) -> Option<u32> {
        Platform::Android(self.known.boot.device).jvm_release()
    }
}

impl Host for Side<'_> {
    type Error = Infallible;

    fn find_class(&mut self, loader: LoaderId, name: &str) -> Lookup<Infallible> {
        if let Some(answer) = self.known.answers.get(&loader).and_then(|answers| answers.get(name)) {
            return answer.clone().map_or(Lookup::Missing(None), Lookup::Found);
        }
        if self.depth > MAX_DEPTH {
            return Lookup::Unknown;
        }
        self.known.record(loader, name, None);
        self.depth += 1;
        let answer = self.search(loader, name);
        self.depth -= 1;
        match &answer {
            Lookup::Found(class) => self.known.record(loader, name, Some(class.clone())),
            // The VM may have loaded it by the next time.
            Lookup::Unknown => drop(self.known.answers.entry(loader).or_default().remove(name)),
            _ => {}
        }
        answer
    }

    fn loaded_class(&mut self, loader: LoaderId, name: &str) -> Option<ClassId> {
        if let Lookup::Found(class) = self.find_class(loader, name) { Some(class.id) } else { None }
    }

    fn class(&self, id: ClassId) -> Arc<Class> {
        self.known.classes[id.0 as usize].clone().expect("only a derived class gives its id away")
    }

    fn array_of(&mut self, component: &Arc<Class>) -> Result<Arc<Class>, Infallible> {
        if let Some(array) = self.known.arrays.get(&component.id) {
            return Ok(array.clone());
        }
        let supertypes = ArraySupertypes {
            object: self.core_class("java/lang/Object"),
            cloneable: self.core_class("java/lang/Cloneable"),
            serializable: self.core_class("java/io/Serializable"),
        };
        let array = self.known.add(|id| Class::array(id, component, &supertypes));
        Ok(self.known.arrays.entry(component.id).or_insert(array).clone())
    }

    fn primitive(&mut self, descriptor: u8) -> Arc<Class> {
        if !self.known.primitives.contains_key(&descriptor) {
            let class = self.known.add(|id| Class::primitive(id, descriptor));
            self.known.primitives.insert(descriptor, class);
        }
        self.known.primitives[&descriptor].clone()
    }

    /// Android's messages name no loader.
    fn describe_loader(&mut self, _: LoaderId) -> LoaderDescription {
        LoaderDescription::default()
    }
}
