//! The notes under a finding: which copy won, what comes near to the symbol, and what to do.

use std::sync::{Arc, OnceLock};

use clinit_linker::{Class, Device, LinkError, LoaderId, Rule, Signature, Symbol};
use clinit_loaders::{Cause, CopyId, Fault, LoaderGraph, Smali, class_symbol, declaration, readable};
use clinit_model::descriptor::binary_name;
use clinit_model::{AccessFlags, ClassDef};
use clinit_platform::Levels;
use rustc_hash::FxHashMap;

use super::module_advice;
use crate::code::differ;

const RECOMPILE: &str =
    "use the version that the caller was compiled against, or recompile the caller against this one";
const ADD_LIBRARY: &str = "add the library that has it, or if a shrinker removed it, a rule that keeps it";
const MOST_NEAR_MISSES: usize = 3;

/// Packages that JDK 8 has, the release that removed them, and the library that took them over.
const LEFT_THE_JDK: [(&str, u16, &str); 6] = [
    ("javax/xml/bind/", 11, "jakarta.xml.bind:jakarta.xml.bind-api 2.3"),
    ("javax/activation/", 11, "jakarta.activation:jakarta.activation-api 1.2"),
    ("javax/xml/ws/", 11, "jakarta.xml.ws:jakarta.xml.ws-api 2.3"),
    ("javax/xml/soap/", 11, "jakarta.xml.soap:jakarta.xml.soap-api 1.4"),
    ("org/omg/", 11, "org.glassfish.corba:glassfish-corba-omgapi"),
    ("jdk/nashorn/", 15, "org.openjdk.nashorn:nashorn-core"),
];

#[derive(Default)]
pub(crate) struct Advice {
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// Whether the help is only what is said when nothing more is known.
    pub is_general: bool,
}

impl Advice {
    pub(super) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The first help that is given stands.
    pub(super) fn help(&mut self, help: impl Into<String>) {
        let help = self.help.get_or_insert_with(|| help.into());
        self.is_general = [RECOMPILE, ADD_LIBRARY].contains(&help.as_str());
    }
}

pub(crate) struct Adviser<'p> {
    pub(super) loaders: &'p LoaderGraph,
    by_simple_name: OnceLock<FxHashMap<&'p str, Vec<CopyId>>>,
}

fn simple_name(class: &str) -> &str {
    class.rsplit('/').next().unwrap_or(class)
}

impl<'p> Adviser<'p> {
    pub fn new(loaders: &'p LoaderGraph) -> Adviser<'p> {
        Adviser { loaders, by_simple_name: OnceLock::new() }
    }

    /// `levels` are those affected. A fault that does not matter gets no advice.
    pub fn advise(&self, fault: &Fault, levels: Levels, matters: bool) -> Advice {
        let (loaders, mut advice) = (self.loaders, Advice::default());
        match &fault.cause {
            _ if !matters => {}
            Cause::Link { error, loader } => self.link_error(error, *loader, levels, &mut advice),
            &Cause::Unreadable(copy) => {
                advice.note(format!("{} comes from {}", readable(&fault.symbol), loaders.describe_copy(copy)));
                advice.help(match fault.error {
                    "java/lang/UnsupportedClassVersionError" => {
                        "run on a newer JDK, or compile it with a lower --release"
                    }
                    "java/lang/SecurityException" => {
                        "only the JDK may define classes in java.*; move it to another package"
                    }
                    _ => "the class file is damaged; build or fetch it again",
                });
            }
            &Cause::OutsideMainDex(copy) => {
                let place = loaders.describe_copy(copy);
                advice.note(format!("it is in {place}, but is needed before the app installs its secondary dex files"));
                advice.help(
                    "keep it in the main dex with a multiDexKeepProguard rule, or use it only after MultiDex.install",
                );
            }
            &Cause::DexVersion(copy) => {
                let version = loaders.element(copy).dex.as_ref().map_or(0, |dex| dex.file.version());
                let accepting = Levels::such_that(|api| Device { api, target_sdk: None }.accepts_dex(version));
                let place = loaders.describe_copy(copy);
                advice.note(format!("{place} is of dex version {version:03}, which only API {accepting} opens, so all its classes are missing"));
                advice.help(format!("convert it with d8 --min-api {}", levels.lowest().unwrap_or_default()));
            }
            &Cause::Provider(copy) => {
                advice.note(format!("{} comes from {}", readable(&fault.symbol), loaders.describe_copy(copy)));
                advice.help("a provider must be a public class of the service's type, with a public constructor that takes nothing");
            }
            Cause::NoProvider => advice.help(
                "use the implementation that is made for this version of the API; when shading, relocate service files too",
            ),
            Cause::TooManySupertypes | Cause::Unjudged => {}
            Cause::Explained { notes, help } => {
                (advice.notes, advice.help) = (notes.clone(), Some(help.clone()));
            },
            Cause::Lookup { class, loader } => self.failed_lookup(fault, class, *loader, levels, &mut advice),
            Cause::Encapsulated { option } => {
                advice.help(format!("use a public API, or give {option} to java and to this check"));
            }
        }
        advice
    }

    fn link_error(&self, error: &LinkError, loader: LoaderId, levels: Levels, advice: &mut Advice) {
        use LinkError as E;
        match error {
            E::NoClassDef { name } => {
                self.missing_class(Smali::parse(&class_symbol(name)).class, loader, levels, advice)
            }
            E::WrongName { asked, found } => {
                advice.help(format!("move {asked}.class to {found}.class, or put the root of its packages on the path"))
            }
            E::NoSuchField { symbol, .. } | E::NoSuchMethod { symbol, .. } | E::InheritedConstructor { symbol } => {
                self.missing_member(symbol, loader, levels, advice);
            }
            E::InaccessibleClass { from, class, why, .. }
            | E::InaccessibleSupertype { class: from, supertype: class, why } => {
                match module_advice::for_denial(class, why) {
                    Some(help) => advice.help(help),
                    None => self.inaccessible(from, class, class.access(), advice),
                }
            }
            E::InaccessibleField { from, field } => self.inaccessible(from, &field.class, field.access(), advice),
            E::InaccessibleMethod { from, method } => self.inaccessible(from, &method.class, method.access(), advice),
            E::AbstractMethod { receiver, resolved: method, .. } | E::NoDefault { receiver, method, .. } => {
                self.provenance(receiver, advice);
                self.provenance(&method.class, advice);
                self.near_members(receiver, method.name(), method.descriptor(), advice);
                let (method, receiver) = (declaration(method.name(), method.descriptor()), receiver.java_name());
                advice.help(format!("implement `{method}` in {receiver}, or use the version of its supertype that it was compiled against"));
            }
            E::ConflictingDefaults { receiver, candidates } => {
                candidates.iter().for_each(|method| self.provenance(&method.class, advice));
                advice.help(format!("override the method in {}", receiver.java_name()));
            }
            E::Constraint { name, signature } => {
                let (Signature::Field { from: class, .. }
                | Signature::Method { from: class, .. }
                | Signature::Override { class, .. }) = signature;
                self.defined_twice(name, class, advice);
            }
            E::SignatureMismatch { class, types, .. } => self.defined_twice(types[0].element().name(), class, advice),
            E::Preverified { from, class } => {
                self.provenance(class, advice);
                advice.note(format!(
                    "dexopt pre-verified {}, since all that it uses is in its own dex file",
                    from.java_name()
                ));
                advice.help("put the callers in the patch too, or make each refer to a class outside its dex file");
            }
            E::Rejected { class, .. } => {
                self.provenance(class, advice);
                advice.help("if a tool rewrote the class, suspect that tool; otherwise a class that it uses has changed its supertypes");
            }
            E::OverridesFinal { method, inherited } => {
                self.provenance(&inherited.class, advice);
                advice.help(format!("rename `{}` in {}", method.name(), method.class.java_name()));
            }
            E::SuperclassIsInterface { superclass: class, .. }
            | E::NotAnInterface { interface: class, .. }
            | E::FinalSuperclass { superclass: class, .. }
            | E::SealedSupertype { supertype: class, .. }
            | E::Instantiation { class }
            | E::DoesNotImplement { receiver: class, .. }
            | E::ImplementationNotPublic { receiver: class, .. }
            | E::AbstractTarget { named: class, .. }
            | E::WrongClassKind { named: class }
            | E::WrongFieldKind { named: class, .. }
            | E::FinalFieldWrite { named: class, .. }
            | E::WrongMethodKind { named: class, .. }
            | E::WrongConstantKind { symbol: Symbol { class, .. } } => {
                self.provenance(class, advice);
                advice.help(RECOMPILE);
            }
            _ => {}
        }
    }

    fn origin(&self, class: &Class) -> String {
        let place = match self.loaders.copy_of(class.element()) {
            Some(copy) => self.loaders.describe_copy(copy),
            None if self.loaders.is_android() => "the platform".to_owned(),
            None => class.location.to_string(),
        };
        format!("{} comes from {place}", class.element().java_name())
    }

    /// Says which copy of `class` won, and which different ones it hides.
    pub(super) fn provenance(&self, class: &Class, advice: &mut Advice) {
        let loaders = self.loaders;
        let differs = |copy: &CopyId| loaders.def(*copy).zip(class.def()).is_none_or(|(a, b)| differ(a, b));
        let others = self.other_copies(class).filter(differs).map(|copy| loaders.describe_copy(copy));
        let others: Vec<_> = others.take(MOST_NEAR_MISSES).collect();
        let others =
            if others.is_empty() { String::new() } else { format!("; a different copy is in {}", others.join(", ")) };
        advice.note(self.origin(class) + &others);
    }

    pub(super) fn other_copies(&self, class: &Class) -> impl Iterator<Item = CopyId> {
        let winner = self.loaders.copy_of(class);
        self.loaders.copies_of(class.name()).iter().copied().filter(move |&copy| Some(copy) != winner)
    }

    fn api_history(&self, what: &str, has: Levels, affected: Levels, is_core: bool, advice: &mut Advice) {
        let (Some(first), Some(last)) = (has.lowest(), has.highest()) else { return };
        if affected.lowest() < Some(first) {
            advice.note(format!("{what} was added in API {first}"));
            let desugar = if is_core { ", enable core library desugaring" } else { "" };
            advice.help(format!("test `Build.VERSION.SDK_INT >= {first}` first{desugar}, or raise minSdk to {first}"));
        }
        if affected.highest() > Some(last) {
            advice.note(format!("{what} was removed after API {last}"));
            advice.help(format!("use its replacement, or test `Build.VERSION.SDK_INT <= {last}` first"));
        }
    }

    fn missing_class(&self, name: &str, loader: LoaderId, levels: Levels, advice: &mut Advice) {
        let (loaders, java_name) = (self.loaders, binary_name(name));
        if let Some(api) = loaders.library().history(name) {
            return self.api_history(&java_name, api.levels(), levels, name.starts_with("java/"), advice);
        }
        if let Some((note, help)) = module_advice::for_missing_class(loaders, name) {
            advice.note(note);
            return advice.help(help);
        }
        let level = levels.highest().unwrap_or(loaders.newest_level());
        let visible = loaders.probe(level).candidates(loader, name);
        let module = loaders.library().jdk().and_then(|jdk| Some(jdk.module_for(name)?.name()));
        for &copy in loaders.copies_of(name).iter().take(MOST_NEAR_MISSES) {
            let place = loaders.describe_copy(copy);
            if !visible.contains(&copy) {
                advice.note(format!(
                    "{java_name} is in {place}, which the loader {} does not ask",
                    loaders.delegation.name_of(loader)
                ));
                advice.help(if loaders.delegation[loaders.loader_of(copy)].split_of.is_some() {
                    "with android:isolatedSplits, a split is seen only by those that use it; add <uses-split>, or go through createContextForSplit"
                } else {
                    "a loader cannot see its children's classes; move the class up, or reach it through an interface of the host's"
                });
            } else if let Some(module) = &module {
                advice.note(format!("{java_name} is in {place}, but its package belongs to the JDK's module {module}"));
                advice.help("the class path cannot add to a package of the JDK; move the class to another");
            } else if !(Device { api: level, target_sdk: None }).has(Rule::Dalvik) {
                let limit = Device { api: level, target_sdk: None }.dex_limit();
                advice.note(format!(
                    "{java_name} is in {place}, and API {level} reads only {limit} dex files of an archive"
                ));
                advice.help("merge the dex files, as a release build does, or raise minSdk to 23");
            } else {
                advice.note(format!("{java_name} is in {place}, and Dalvik reads only classes.dex"));
                advice.help("call MultiDex.install in attachBaseContext, or raise minSdk to 21");
            }
        }
        let release = loaders.library().jdk_release();
        if let Some((_, since, library)) =
            LEFT_THE_JDK.iter().find(|&&(package, since, _)| name.starts_with(package) && release >= Some(since))
        {
            advice.note(format!("its package left the JDK in release {since}"));
            advice.help(format!("add {library}"));
        } else if name.starts_with("java/") || module.is_some() {
            advice.help(release.map_or(
                "Android does not have this part of Java; use a library that is built for Android".to_owned(),
                |release| format!("JDK {release} does not have it; run on a JDK that does"),
            ));
        } else {
            let namesakes = self.by_simple_name().get(simple_name(name)).into_iter().flatten();
            for &copy in namesakes.filter(|&&copy| loaders.name(copy) != name).take(1) {
                let other = binary_name(loaders.name(copy));
                advice.note(format!("{} has {other}, in another package", loaders.describe_copy(copy)));
            }
        }
        advice.help(ADD_LIBRARY);
    }

    fn by_simple_name(&self) -> &FxHashMap<&'p str, Vec<CopyId>> {
        self.by_simple_name.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for copy in self.loaders.copy_ids() {
                index.entry(simple_name(self.loaders.name(copy))).or_default().push(copy);
            }
            index
        })
    }

    pub(super) fn missing_member(
        &self,
        Symbol { class, name, descriptor }: &Symbol,
        loader: LoaderId,
        levels: Levels,
        advice: &mut Advice,
    ) {
        let loaders = self.loaders;
        let searched =
            || class.lineage().chain(class.all_interfaces()).take(if &**name == "<init>" { 1 } else { usize::MAX });
        let histories = searched().filter_map(|owner| loaders.library().history(owner.name()));
        let has: Levels = histories.flat_map(|api| api.rows(name, descriptor)).map(|row| row.levels).collect();
        if !has.is_empty() {
            let what = format!("`{}`", declaration(name, descriptor));
            return self.api_history(&what, has, levels, class.name().starts_with("java/"), advice);
        }
        let declares =
            |def: &ClassDef| def.find_method(name, descriptor).is_some() || def.find_field(name, descriptor).is_some();
        let mut hidden = searched().flat_map(|owner| self.other_copies(owner).map(move |copy| (owner, copy)));
        if let Some((owner, copy)) = hidden.find(|&(_, copy)| loaders.def(copy).is_some_and(declares)) {
            advice.note(self.origin(owner));
            advice.note(format!(
                "the copy of {} in {} has it, but is hidden",
                owner.java_name(),
                loaders.describe_copy(copy)
            ));
            advice.help(match loaders.copy_of(owner).map(|winner| loaders.loader_of(winner)) {
                None => "the platform's classes always win; move the library to another package",
                Some(winner) if winner != loader => {
                    "keep the member when the host is shrunk, or load the plugin child-first"
                }
                Some(_) => "keep one version of the library, or put the one that has it first",
            });
        } else {
            self.provenance(class, advice);
        }
        self.near_members(class, name, descriptor, advice);
        match loaders.library().jdk_release() {
            Some(release) if loaders.copy_of(class).is_none() => {
                advice.help(format!("compile with --release {release}, or run on the JDK that it was compiled for"))
            }
            _ => advice.help(RECOMPILE),
        }
    }

    /// Members with the name that was wanted, but another type.
    pub(super) fn near_members(&self, class: &Arc<Class>, name: &str, descriptor: &str, advice: &mut Advice) {
        let searched = class.lineage().take(if name == "<init>" { 1 } else { usize::MAX });
        let near = searched.filter_map(|class| class.def()).flat_map(|def| {
            let namesakes = def
                .methods_named(name)
                .map(|method| method.descriptor())
                .chain(def.fields_named(name).map(|field| field.descriptor()));
            namesakes
                .filter(|&other| other != descriptor && other.starts_with('(') == descriptor.starts_with('('))
                .map(move |other| (def, other))
        });
        let mut near: Vec<_> = near.collect();
        let shared_start = |other: &str| other.bytes().zip(descriptor.bytes()).take_while(|(a, b)| a == b).count();
        near.sort_by_key(|&(_, other)| std::cmp::Reverse(shared_start(other)));
        for (def, other) in near.into_iter().take(MOST_NEAR_MISSES) {
            advice.note(format!("{} has `{}`", binary_name(def.name()), declaration(name, other)));
        }
    }

    fn inaccessible(&self, from: &Class, owner: &Class, access: AccessFlags, advice: &mut Advice) {
        self.provenance(owner, advice);
        if from.package() == owner.package() && from.loader != owner.loader && !access.is_private() {
            let [own, other] = [from, owner].map(|class| self.loaders.delegation.name_of(class.loader));
            let package = if owner.package().is_empty() {
                "the unnamed package".to_owned()
            } else {
                format!("the package {}", binary_name(owner.package()))
            };
            advice.note(format!(
                "{package} is split: {} is in the loader {own}, and {} in {other}",
                from.java_name(),
                owner.java_name()
            ));
            return advice.help(
                "package-private access fails from one loader to another; keep the package in one, or make it public",
            );
        }
        let visibility = match access {
            _ if access.is_private() => "private",
            _ if access.is_protected() => "protected",
            _ => "package-private",
        };
        advice.note(format!("it is {visibility} there"));
        advice.help(RECOMPILE);
    }

    fn defined_twice(&self, name: &str, user: &Class, advice: &mut Advice) {
        let loaders = self.loaders;
        let visible = loaders.candidates(user.loader, name);
        let copies = if visible.len() > 1 { &visible } else { loaders.copies_of(name) };
        let places: Vec<_> = copies.iter().take(MOST_NEAR_MISSES).map(|&copy| loaders.describe_copy(copy)).collect();
        advice.note(format!("{} is defined twice, from {}", binary_name(name), places.join(" and from ")));
        advice.help("a type that two loaders share must come from one; leave it out of the child, or list its package as `shared`");
    }
}
