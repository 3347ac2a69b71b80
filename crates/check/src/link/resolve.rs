//! Resolving each reference of a class (JVMS §5.4.3) once, at every level, into edges and faults.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use clinit_linker::{
    self as linker, Call, Class, ClassUse, FieldAccess, Invoke, ResolvedMethod, Rule, resolve_class, resolve_field,
    resolve_method, select,
};
use clinit_loaders::{CopyId, Fault, Probe};
use clinit_model::descriptor::{class_name_of, internal_name};
use clinit_model::{ClassDef, FieldRef, Format, Method, MethodRef};
use clinit_platform::Levels;
use rustc_hash::FxHashMap;

use super::effect::Effect;
use super::evaluate::BUILD_VERSION;
use super::lookup::Finder;
use super::watch::Watch;
use super::{Aspect, Context, EdgeKind, Node, field_stores, selection, services};
use crate::code::{Reference, Usage, is_like_class_name};
use crate::read::Owner;
use crate::{Severity, limits};

type Outcome = linker::Result<(), Arc<Fault>>;

static DALVIK_LEVELS: LazyLock<Levels> = LazyLock::new(|| Levels::with(Rule::Dalvik));

/// A member, as all the classes of one path element name it.
#[derive(PartialEq, Eq, Hash)]
enum MemberKey<'c> {
    InDex(Reference),
    Field([&'c str; 3], FieldAccess),
    Method([&'c str; 3], Invoke, Option<bool>),
}

/// What neighbouring classes of one path element have resolved. They mostly use the same public members.
#[derive(Default)]
pub(super) struct Memo<'c> {
    effects: Vec<Effect>,
    /// Each is a range of `effects`.
    public: FxHashMap<MemberKey<'c>, Range<u32>>,
}

/// Resolves the references of one class.
pub(super) struct Resolver<'a, 'c> {
    pub(super) context: &'a Context<'c>,
    copy: CopyId,
    pub(super) def: &'c ClassDef,
    /// D8 will convert the class, and rewrite what a device would not have.
    pub(super) is_desugared: bool,
    /// The method that holds the reference being resolved.
    pub(super) method: u32,
    pub(super) effects: &'a mut Vec<Effect>,
    /// `None` if even a public member may resolve otherwise for this class than for the next.
    public: Option<&'a mut FxHashMap<MemberKey<'c>, Range<u32>>>,
    /// Whether the reference being resolved fails, or is to something that not every class may use.
    depends_on_user: bool,
    /// A write to a field is told apart by its method too, since only some may write a final one.
    known: FxHashMap<(Reference, u32), Range<u32>>,
}

impl<'a, 'c> Resolver<'a, 'c> {
    pub fn new(context: &'a Context<'c>, copy: CopyId, def: &'c ClassDef, memo: &'a mut Memo<'c>) -> Self {
        let (loaders, Memo { effects, public }) = (context.loaders, memo);
        let is_desugared = def.format() == Format::ClassFile && loaders.is_android();
        // On Dalvik, whether a member resolves depends on whether its user is pre-verified.
        let has_dalvik = loaders.levels().meets(*DALVIK_LEVELS);
        let is_typical = context.loads[copy.index()] == loaders.levels() && !has_dalvik;
        let public = is_typical.then_some(public);
        let known = FxHashMap::with_capacity_and_hasher(8 * def.methods().len(), Default::default());
        Resolver { context, copy, def, is_desugared, method: 0, effects, public, depends_on_user: false, known }
    }

    /// What comes of a reference in `method`.
    pub fn effects(&mut self, method: Method, reference: Reference) -> &[Effect] {
        self.method = method.index();
        let is_write = matches!(reference, Reference::Field(_, access) if access.is_put());
        let writer = if is_write && method.name().starts_with('<') { method.index() + 1 } else { 0 };
        let range = self.known.get(&(reference, writer)).cloned().unwrap_or_else(|| {
            let range = self.recall_or_resolve(reference);
            let has_fault = || self.slice(&range).iter().any(|effect| matches!(effect, Effect::Fault { .. }));
            // The text of a refused write names the method, so it serves no other.
            if !(is_write && has_fault()) {
                self.known.insert((reference, writer), range.clone());
            }
            range
        });
        self.slice(&range)
    }

    fn slice(&self, range: &Range<u32>) -> &[Effect] {
        &self.effects[range.start as usize..range.end as usize]
    }

    fn recall_or_resolve(&mut self, reference: Reference) -> Range<u32> {
        let key = self.member_key(reference);
        if let Some(range) = self.public.as_ref().zip(key.as_ref()).and_then(|(public, key)| public.get(key)) {
            return range.clone();
        }
        let start = self.effects.len() as u32;
        self.depends_on_user = false;
        self.resolve(reference, 0);
        let range = start..self.effects.len() as u32;
        if let Some((public, key)) = self.public.as_mut().zip(key).filter(|_| !self.depends_on_user) {
            public.insert(key, range.clone());
        }
        range
    }

    fn member_key(&self, reference: Reference) -> Option<MemberKey<'c>> {
        match reference {
            Reference::Field(..) | Reference::Method(..) if self.def.dex().is_some() => {
                Some(MemberKey::InDex(reference))
            }
            Reference::Field(index, access) => {
                let field = self.def.field_ref(index)?;
                Some(MemberKey::Field([field.class, field.name, field.descriptor], access))
            }
            Reference::Method(index, invoke) => {
                let method = self.def.method_ref(index)?;
                Some(MemberKey::Method([method.class, method.name, method.descriptor], invoke, method.interface))
            }
            _ => None,
        }
    }

    /// `depth` counts the dynamic constants around the reference. An index that names nothing is the verifier's to report.
    pub(super) fn resolve(&mut self, reference: Reference, depth: usize) -> Option<()> {
        let def = self.def;
        match reference {
            Reference::Class(index, usage) => self.class(def.type_ref(index)?.class_name()?, usage),
            Reference::Field(index, access) => self.field(def.field_ref(index)?, access),
            Reference::Method(index, invoke) => {
                self.method(def.method_ref(index).filter(|call| self.can_get_to(call))?, invoke)
            }
            Reference::String(index) => self.string(def.string(index)?),
            Reference::MethodType(index) => self.method_type(def.method_type(index)?),
            Reference::MethodHandle(index) => self.method_handle(index)?,
            Reference::CallSite(index) => self.call_site(def.call_site(index)?, depth),
            Reference::Dynamic(index) if depth < limits::CONSTANT_NESTING => {
                // Constants may share their arguments, so each is followed once.
                if depth == 0 || self.known.insert((reference, u32::MAX), 0..0).is_none() {
                    self.bootstrap(def.dynamic_constant(index)?, depth);
                }
            }
            Reference::Dynamic(_) => {}
        }
        Some(())
    }

    /// Before the constructor of what is now an interface is called, `new` has failed, or the subclass has.
    fn can_get_to(&self, call: &MethodRef) -> bool {
        let loaders = self.context.loaders;
        let owner = || loaders.def(loaders.first_copy_for(self.copy, call.class)?);
        call.name != "<init>" || !owner().is_some_and(ClassDef::is_interface)
    }

    /// Asks at each level that needs it, and gives the effects that `ask` adds their levels. `named` is the class that
    /// the reference names.
    pub(super) fn at_each_level(
        &mut self,
        named: &str,
        mut ask: impl FnMut(&mut Self, &mut Probe<'c>, &Arc<Class>) -> Outcome,
    ) {
        let mut open = self.context.loads[self.copy.index()];
        while let Some(level) = open.highest() {
            let (first_effect, mut probe) = (self.effects.len(), self.context.loaders.probe(level));
            let Some(user) = probe.class_of(self.copy) else { return };
            probe.assume_doubts_about(&user);
            if let Err(failure) = ask(self, &mut probe, &user) {
                self.depends_on_user = true;
                self.effects.push(Effect::fault(probe.fault(failure, user.loader), open));
                self.link_if_at_fault(named, &probe);
            }
            let settled = probe.settle(&mut open);
            for effect in &mut self.effects[first_effect..] {
                if let Effect::Edge { levels, .. } | Effect::Fault { levels, .. } = effect {
                    *levels = settled;
                }
            }
        }
    }

    fn edge(&mut self, to: Node, kind: EdgeKind) {
        self.effects.push(Effect::Edge { to, levels: Levels::ALL, kind });
    }

    pub(super) fn edge_to_class(&mut self, class: &Class, aspect: Aspect, kind: EdgeKind) {
        if let Some(copy) = self.context.loaders.copy_of(class) {
            self.edge(self.context.nodes.class(copy, aspect), kind);
        }
    }

    /// A class that cannot be loaded is as reachable as the code that tries to.
    fn link_if_at_fault(&mut self, named: &str, probe: &Probe) {
        let Context { loaders, nodes, loads, .. } = self.context;
        let element = if named.starts_with('[') { class_name_of(named.trim_start_matches('[')) } else { named };
        let copy = loaders.first_copy_for(self.copy, element);
        if let Some(copy) = copy.filter(|copy| !probe.is_among(loads[copy.index()])) {
            self.edge(nodes.class(copy, Aspect::Linked), EdgeKind::Use);
        }
    }

    /// JVMS §5.4.3.1.
    pub(super) fn class(&mut self, name: &str, usage: Usage) {
        let first_effect = self.effects.len();
        let class_use = match usage {
            Usage::New => ClassUse::New,
            Usage::Literal | Usage::Test | Usage::Catch => ClassUse::Constant,
            Usage::Other => ClassUse::Other,
        };
        self.at_each_level(name, |resolver, probe, user| {
            let class = resolve_class(probe, user, name, class_use)?;
            if usage == Usage::New {
                resolver.edge_to_class(&class, Aspect::Initialized, EdgeKind::Use);
                let made = probe.graph.copy_of(&class).filter(|_| !class.access().is_synthetic());
                resolver.effects.extend(made.map(Effect::Makes));
            }
            // A literal is what a framework is given to make instances from.
            if usage == Usage::New || usage == Usage::Literal && class != *user {
                resolver.edge_to_class(&class, Aspect::Instantiated, EdgeKind::Use);
            }
            if usage == Usage::Literal && class != *user {
                resolver.add_default_constructor(&class);
            }
            Ok(())
        });
        match usage {
            Usage::Literal => self.providers_of(name),
            Usage::Catch => self.keep_only_warnings(first_effect),
            Usage::New | Usage::Test | Usage::Other => {}
        }
    }

    /// A library that has the literal of another of its classes may make an instance from it, at some time.
    fn add_default_constructor(&mut self, class: &Arc<Class>) {
        let Context { codebase, loaders, nodes, .. } = self.context;
        let is_library = |copy: CopyId| codebase.owner(copy) == Owner::Library && !loaders.is_android();
        let Some(copy) = loaders.copy_of(class).filter(|&copy| is_library(copy) && is_library(self.copy)) else {
            return;
        };
        let constructor = class.method("<init>", "()V").filter(|constructor| constructor.access().is_public());
        if let Some(constructor) = constructor.filter(|_| !class.access().is_abstract()) {
            self.edge(nodes.body(copy, constructor.index), EdgeKind::Deferred);
        }
    }

    /// Android passes over a handler whose class is missing, and the JVM's verifier reports one itself.
    fn keep_only_warnings(&mut self, first_effect: usize) {
        for effect in self.effects.split_off(first_effect) {
            if let Effect::Fault { fault, levels, receiver, .. } = effect {
                self.effects.push(Effect::Fault { fault, levels, receiver, ceiling: Severity::Warning });
            }
        }
    }

    /// Code that names a service's class is taken to load its providers, and whatever else is listed under it.
    fn providers_of(&mut self, service: &str) {
        let Context { loaders, nodes, providers, .. } = self.context;
        for &(loader, provider) in providers.get(service).into_iter().flatten() {
            if let Some(copy) = loaders.first_copy(loader, provider) {
                self.edge(nodes.class(copy, Aspect::Reflected), EdgeKind::Deferred);
            }
            let refuse = |probe: &mut Probe| services::refusal(probe, loader, service, provider);
            for (refusal, levels) in loaders.across(loaders.levels(), refuse) {
                self.effects.extend(refusal.map(|fault| Effect::fault(fault, levels)));
            }
        }
        self.classes_listed_under(service, EdgeKind::Deferred);
    }

    fn classes_listed_under(&mut self, key: &str, kind: EdgeKind) {
        let Context { nodes, lists, .. } = self.context;
        for &copy in lists.get(key).into_iter().flatten() {
            self.edge(nodes.class(copy, Aspect::Reflected), kind);
        }
    }

    /// A string that is a class's name is taken to be used to make an instance, by code that we do not see.
    fn string(&mut self, text: &[u8]) {
        let Context { loaders, nodes, .. } = self.context;
        if !is_like_class_name(text) {
            // The name of a file that lists classes.
            if let Some(file) = (!self.context.lists.is_empty()).then(|| str::from_utf8(text).ok()).flatten() {
                self.classes_listed_under(file.trim_start_matches('/'), EdgeKind::Use);
            }
            return;
        }
        let name = internal_name(&String::from_utf8_lossy(text));
        match loaders.first_copy_for(self.copy, &name).or_else(|| loaders.copies_of(&name).first().copied()) {
            Some(copy) if copy == self.copy => {}
            Some(copy) => self.edge(nodes.class(copy, Aspect::Reflected), EdgeKind::Use),
            None => self.effects.extend([Effect::WorthEvaluating, Effect::NamesAbsent(name.into())]),
        }
    }

    /// JVMS §5.4.3.2.
    pub(super) fn field(&mut self, reference: FieldRef, access: FieldAccess) {
        if reference.class == BUILD_VERSION && reference.name.starts_with("SDK_INT") {
            self.effects.push(Effect::WorthEvaluating);
        }
        if access.is_put() && field_stores::may_lack_type(self.context, self.copy, reference) {
            self.effects.push(Effect::Watched(Watch::FieldStore));
        }
        self.at_each_level(reference.class, |resolver, probe, user| {
            let method = linker::Method { class: user.clone(), index: resolver.method };
            let field = resolve_field(probe, &method, reference, access)?;
            resolver.depends_on_user |= !field.access().is_public()
                || !field.class.access().is_public()
                || field.class.name() != reference.class
                || field.access().is_final() && access.is_put();
            match access {
                FieldAccess::GetStatic => resolver.edge_to_class(&field.class, Aspect::Initialized, EdgeKind::Read),
                FieldAccess::PutStatic => resolver.edge_to_class(&field.class, Aspect::Initialized, EdgeKind::Use),
                FieldAccess::Get | FieldAccess::Put => {}
            }
            Ok(())
        });
    }

    /// JVMS §5.4.3.3 and §5.4.3.4.
    pub(super) fn method(&mut self, reference: MethodRef, invoke: Invoke) {
        let MethodRef { class, name, descriptor, .. } = reference;
        self.effects.extend(Watch::of_call(class, name).map(Effect::Watched));
        match (class, name) {
            ("java/lang/Class", "forName") | (_, "loadClass") => self.effects.push(Effect::WorthEvaluating),
            _ if Finder::of(reference).is_some() => self.effects.push(Effect::WorthEvaluating),
            ("android/os/ext/SdkExtensions", _) => self.effects.push(Effect::WorthEvaluating),
            ("java/util/ServiceLoader", _) => self.effects.push(Effect::LoadsServices),
            _ if name.ends_with("ServiceLoader") => self.effects.push(Effect::LoadsServices),
            _ if self.is_desugared && self.context.loaders.library().is_backported(class, name, descriptor) => return,
            _ => {}
        }
        let mut is_polymorphic = false;
        self.at_each_level(class, |resolver, probe, user| {
            let resolved = resolve_method(probe, user, reference, invoke)?;
            is_polymorphic = resolved.call == Call::Polymorphic;
            resolver.depends_on_user |= !resolved.method.access().is_public()
                || !resolved.named.access().is_public()
                || is_polymorphic
                || matches!(invoke, Invoke::Special | Invoke::Super) && name != "<init>";
            resolver.add_call(&resolved);
            if resolved.call == Call::Select {
                resolver.add_failed_selections(probe, &resolved, reference);
            }
            Ok(())
        });
        if is_polymorphic {
            self.method_type(descriptor);
        }
    }

    fn add_call(&mut self, resolved: &ResolvedMethod) {
        let (nodes, method) = (&self.context.nodes, &resolved.method);
        let Some(owner) = self.context.loaders.copy_of(&method.class) else { return };
        let body = nodes.body(owner, method.index);
        let kind = if method.access().is_abstract() { EdgeKind::AbstractCall } else { EdgeKind::Call };
        self.edge(if resolved.call == Call::Select { nodes.dispatch(body) } else { body }, kind);
    }

    /// The call fails on an instance of any class that is known to lack the method.
    fn add_failed_selections(&mut self, probe: &mut Probe, resolved: &ResolvedMethod, reference: MethodRef) {
        let Context { loaders, nodes, unimplemented, .. } = self.context;
        for &(copy, levels) in unimplemented.get(&(reference.name, reference.descriptor)).into_iter().flatten() {
            let receiver = probe.is_among(levels).then(|| probe.class_of(copy)).flatten();
            if let Some(receiver) = receiver.filter(|receiver| receiver.is_subtype_of(&resolved.named))
                && let Err(error) = select(probe, &receiver, resolved)
            {
                let fault = probe.fault(error.into(), receiver.loader);
                let ceiling = selection::ceiling(loaders, copy, &resolved.method.class);
                let receiver = Some(nodes.class(copy, Aspect::Instantiated));
                self.effects.push(Effect::Fault { fault, levels, receiver, ceiling });
            }
        }
    }
}
