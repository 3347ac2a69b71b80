//! An app's first moments on a device: the classes that load before it can add to its own dex path.

use std::sync::Arc;

use clinit_linker::{Call, Class, Invoke, Method, find_method, load, resolve_method, select};
use clinit_loaders::{CopyId, Probe};
use clinit_model::descriptor::internal_name;
use clinit_model::{ClassDef, MethodRef};
use clinit_platform::APP_LOADER;
use rustc_hash::FxHashSet;

use super::Place;
use crate::code::{Reference, Usage, for_each_reference};
use crate::limits;
use crate::read::{Codebase, DEX_ELEMENTS, Role};

/// The methods of an `Application` that the system calls before `onCreate`, in order.
const ATTACHMENT: [(&str, &str); 3] =
    [("<clinit>", "()V"), ("<init>", "()V"), ("attachBaseContext", "(Landroid/content/Context;)V")];

/// The class that an app calls to have clinit's installer apply a patch.
pub const INSTALLER_CLASS: &str = "clinit/hotfix/HotFix";

/// What an app has loaded before it changes its loader's path.
#[derive(Clone, Debug, Default)]
pub struct StartUp {
    pub classes: Vec<EarlyClass>,
    pub libraries: Vec<EarlyLibrary>,
    /// Whether it is seen to call clinit's installer.
    pub calls_installer: bool,
}

/// A class that is loaded before the app has changed its loader's path, so that no patch or secondary dex can supply it.
#[derive(Clone, Debug)]
pub struct EarlyClass {
    /// In internal form.
    pub name: String,
    /// The methods, in smali form, from the `Application` to the one that needs the class.
    pub path: Vec<String>,
    pub(super) copy: CopyId,
    pub(super) place: Place,
}

/// A native library that is loaded by the end of `attachBaseContext`, or before the path is changed.
#[derive(Clone, Debug)]
pub struct EarlyLibrary {
    /// As `System.loadLibrary` takes it.
    pub name: String,
    pub is_before_patch: bool,
}

impl Codebase {
    /// What the manifest's `Application` loads before it edits `dexElements` or calls clinit's installer, or if it is
    /// not seen to, by the end of `attachBaseContext`.
    #[doc(hidden)]
    pub fn start_up(&self) -> StartUp {
        self.pool.install(|| self.start_up_at(self.loaders.newest_level()))
    }

    pub(super) fn start_up_at(&self, level: u32) -> StartUp {
        let Some(entry) =
            self.entry_points.iter().find(|entry| entry.role == Role::Application && entry.loader == APP_LOADER)
        else {
            return StartUp::default();
        };
        let mut probe = self.loaders.probe(level);
        let Ok(application) = load(&mut probe, APP_LOADER, &entry.class) else { return StartUp::default() };
        let mut walk = Walk::new(probe, application.clone());
        walk.load(&application, &Place::File { location: entry.location.clone(), class: entry.class.clone() });
        for (name, descriptor) in ATTACHMENT {
            find_method(&application, name, descriptor).into_iter().for_each(|method| walk.run(&method));
        }
        if walk.has_installed {
            return walk.found;
        }
        let by_attachment = walk.found.clone();
        find_method(&application, "onCreate", "()V").into_iter().for_each(|method| walk.run(&method));
        if walk.has_installed { walk.found } else { by_attachment }
    }
}

/// Follows the code in the order of its instructions. It tracks no values: a call goes to the newest object that fits,
/// and reflection is taken to use the constants that the methods on the path have mentioned last.
struct Walk<'p> {
    probe: Probe<'p>,
    classes: FxHashSet<CopyId>,
    /// The methods that are not to be run again.
    methods: FxHashSet<(CopyId, u32)>,
    path: Vec<String>,
    /// The strings that the methods on the path have mentioned so far.
    strings: Vec<&'p str>,
    /// The class that a literal or a look-up by name gave last.
    reflected: Option<Arc<Class>>,
    /// The classes of the objects that have been made.
    instantiated: Vec<Arc<Class>>,
    repeats_left: usize,
    has_installed: bool,
    found: StartUp,
}

impl<'p> Walk<'p> {
    fn new(probe: Probe<'p>, application: Arc<Class>) -> Walk<'p> {
        Walk {
            probe,
            classes: FxHashSet::default(),
            methods: FxHashSet::default(),
            path: Vec::new(),
            strings: Vec::new(),
            reflected: None,
            instantiated: vec![application],
            repeats_left: limits::START_UP_REPEATS,
            has_installed: false,
            found: StartUp::default(),
        }
    }

    fn load(&mut self, class: &Arc<Class>, place: &Place) {
        for class in class.lineage().chain(class.all_interfaces()).take_while(|_| !self.has_installed) {
            if let Some(copy) = self.probe.graph.copy_of(class.element()).filter(|&copy| self.classes.insert(copy)) {
                let name = class.element().name().to_owned();
                self.found.classes.push(EarlyClass { name, path: self.path.clone(), copy, place: place.clone() });
            }
        }
    }

    fn initialize(&mut self, class: &Arc<Class>) {
        let initializers: Vec<_> = class.lineage().filter_map(|class| class.method("<clinit>", "()V")).collect();
        initializers.iter().rev().for_each(|initializer| self.run(initializer));
    }

    fn run(&mut self, method: &Method) {
        let loaders = self.probe.graph;
        let Some((copy, def)) = loaders.copy_of(&method.class).and_then(|copy| Some((copy, loaders.def(copy)?))) else {
            return;
        };
        if self.path.len() == limits::PATH_STEPS || !self.methods.insert((copy, method.index)) {
            return;
        }
        self.path.push(loaders.method_symbol(copy, method.index));
        let (strings_before, mut reflects) = (self.strings.len(), false);
        for_each_reference(def.method(method.index), |pc, reference| {
            let place = Place::Code { copy, method: method.index, pc };
            self.follow(&method.class, def, reference, &place);
            if let Reference::Method(index, _) = reference {
                reflects |= def.method_ref(index).is_some_and(|call| self.follow_by_name(call, &place));
            }
        });
        self.strings.truncate(strings_before);
        self.path.pop();
        // Another caller may give it other names.
        if reflects && self.repeats_left > 0 && method.name() != "<clinit>" {
            self.repeats_left -= 1;
            self.methods.remove(&(copy, method.index));
        }
    }

    fn follow(&mut self, from: &Arc<Class>, def: &'p ClassDef, reference: Reference, place: &Place) -> Option<()> {
        let (named, initializes) = match reference {
            Reference::String(index) => {
                self.has_installed |= def.string(index)? == DEX_ELEMENTS;
                self.strings.push(str::from_utf8(def.string(index)?).ok()?);
                return None;
            }
            Reference::Class(_, Usage::Catch) => return None,
            Reference::Class(index, usage) => (def.type_ref(index)?.class_name()?, usage == Usage::New),
            Reference::Field(index, access) => (def.field_ref(index)?.class, access.is_static()),
            Reference::Method(index, invoke) => (def.method_ref(index)?.class, invoke == Invoke::Static),
            _ => return None,
        };
        let class = load(&mut self.probe, from.loader, named).ok()?;
        self.load(&class, place);
        if initializes {
            self.initialize(&class);
        }
        match reference {
            Reference::Class(_, Usage::New) => self.note_instance(class),
            Reference::Class(_, Usage::Literal) if self.probe.graph.copy_of(&class).is_some() => {
                self.reflected = Some(class);
            }
            Reference::Method(index, invoke) => self.call(from, def.method_ref(index)?, invoke)?,
            _ => {}
        }
        Some(())
    }

    fn note_instance(&mut self, class: Arc<Class>) {
        if self.probe.graph.copy_of(&class).is_some() {
            self.instantiated.push(class);
        }
    }

    fn call(&mut self, from: &Arc<Class>, reference: MethodRef, invoke: Invoke) -> Option<()> {
        let call = resolve_method(&mut self.probe, from, reference, invoke).ok()?;
        let recent = self.instantiated.iter().rev().take(limits::START_UP_RECEIVERS);
        let receiver = recent.chain(self.instantiated.first()).find(|class| class.is_subtype_of(&call.named));
        // Any object fits a method of `Object`, so that says nothing.
        let target = match receiver.filter(|_| call.call == Call::Select && reference.class != "java/lang/Object") {
            Some(receiver) => select(&self.probe, receiver, &call).ok()?,
            None => call.method,
        };
        self.enter(&target);
        Some(())
    }

    fn enter(&mut self, method: &Method) {
        if method.class.name() != INSTALLER_CLASS {
            self.run(method);
        } else if method.name() == "apply" {
            (self.has_installed, self.found.calls_installer) = (true, true);
        }
    }

    /// Follows a call that finds a class, a member or a library by name. Gives whether it is one.
    fn follow_by_name(&mut self, call: MethodRef, place: &Place) -> bool {
        match (call.class, call.name) {
            ("java/lang/Class", "forName") => self.load_by_name(place).iter().for_each(|class| self.initialize(class)),
            (_, "loadClass") if call.descriptor.ends_with(")Ljava/lang/Class;") => drop(self.load_by_name(place)),
            ("java/lang/Class" | "java/lang/reflect/Constructor", "newInstance") => {
                self.reflected.clone().into_iter().for_each(|class| self.note_instance(class));
                self.call_reflected(&["<init>"]);
            }
            ("java/lang/reflect/Method", "invoke") => self.call_reflected(&self.recent_strings()),
            ("java/lang/System", "loadLibrary") => {
                let is_before_patch = !self.has_installed;
                let library = self.strings.last().map(|&name| EarlyLibrary { name: name.into(), is_before_patch });
                self.found.libraries.extend(library);
            }
            _ => return false,
        }
        true
    }

    /// The newest comes first.
    fn recent_strings(&self) -> Vec<&'p str> {
        self.strings.iter().rev().take(limits::START_UP_STRINGS).copied().collect()
    }

    fn load_by_name(&mut self, place: &Place) -> Option<Arc<Class>> {
        let names = self.recent_strings().into_iter().map(internal_name);
        let class = names.into_iter().find_map(|name| load(&mut self.probe, APP_LOADER, &name).ok())?;
        self.load(&class, place);
        self.reflected = Some(class.clone());
        Some(class)
    }

    fn call_reflected(&mut self, names: &[&str]) {
        let Some(class) = self.reflected.clone() else { return };
        self.initialize(&class);
        for owner in class.lineage() {
            let methods = owner.def().into_iter().flat_map(|def| names.iter().flat_map(|name| def.methods_named(name)));
            for method in methods.filter_map(|method| owner.method(method.name(), method.descriptor())) {
                self.enter(&method);
            }
        }
    }
}
