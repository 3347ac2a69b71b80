//! Resolving each reference of a class once, at every level, into edges and faults.

use std::ops::Range;
use std::sync::Arc;

use clinit_linker::{
    self as linker, Call, Class, ClassUse, FieldAccess, Invoke, ResolvedMethod, load, resolve_class, resolve_field,
    resolve_method, select,
};
use clinit_model::descriptor::{class_name_of, internal_name, package_of};
use clinit_model::{
    Bootstrap, ClassDef, FieldRef, FieldType, Format, HandleTarget, Method, MethodDescriptor, MethodHandleIndex,
    MethodRef, ReferenceKind,
};
use rustc_hash::FxHashMap;

use super::declarations::gap_ceiling;
use super::{Context, class_not_found, provider_not_found};
use crate::code::{BUILD_VERSION, Reference, Usage, is_like_class_name};
use crate::link::{Fault, Probe};
use crate::program::CopyId;
use crate::reach::{Aspect, EdgeKind, Node};
use crate::{Levels, Severity, limits};

#[derive(Clone)]
pub(super) enum Effect {
    Edge {
        to: Node,
        levels: Levels,
        kind: EdgeKind,
    },
    Fault {
        fault: Arc<Fault>,
        levels: Levels,
        receiver: Option<Node>,
        ceiling: Severity,
    },
    /// The instruction makes an instance of this class.
    Makes(CopyId),
    /// The method must be evaluated to learn what runs in it.
    Sensitive,
    LoadsServices,
    /// A string is the name of a class of this package that no input has.
    NamesAbsent(Box<str>),
}

type Outcome = linker::Result<(), Arc<Fault>>;

/// A member, as all the classes of one source name it.
#[derive(PartialEq, Eq, Hash)]
enum MemberKey<'p> {
    InDex(Reference),
    Field([&'p str; 3], FieldAccess),
    Method([&'p str; 3], Invoke, Option<bool>),
}

/// What neighbouring classes of one source have resolved. They mostly use the same public members.
#[derive(Default)]
pub(super) struct Memo<'p> {
    effects: Vec<Effect>,
    public: FxHashMap<MemberKey<'p>, Range<u32>>,
}

pub(super) struct Resolver<'a, 'p> {
    context: &'a Context<'p>,
    copy: CopyId,
    def: &'p ClassDef,
    /// D8 will convert the class, and rewrite what a device would not have.
    is_desugared: bool,
    /// The method that holds the reference being resolved.
    method: u32,
    effects: &'a mut Vec<Effect>,
    /// `None` if even a public member may resolve otherwise for this class than for the next.
    public: Option<&'a mut FxHashMap<MemberKey<'p>, Range<u32>>>,
    /// Whether the reference being resolved fails, or is to something that not every class may use.
    depends_on_user: bool,
    /// A write to a field is told apart by its method too, since only some may write a final one.
    known: FxHashMap<(Reference, u32), Range<u32>>,
}

impl<'a, 'p> Resolver<'a, 'p> {
    pub fn new(context: &'a Context<'p>, copy: CopyId, def: &'p ClassDef, memo: &'a mut Memo<'p>) -> Self {
        let (program, Memo { effects, public }) = (context.program, memo);
        let is_desugared = def.format() == Format::ClassFile && program.is_android();
        // Dalvik's pre-verification looks at the user.
        let is_typical = context.loads[copy.index()] == program.levels && !program.levels.meets(program.worlds.dalvik);
        let public = is_typical.then_some(public);
        let known = FxHashMap::with_capacity_and_hasher(8 * def.methods().len(), Default::default());
        Resolver { context, copy, def, is_desugared, method: 0, effects, public, depends_on_user: false, known }
    }

    pub fn effects(&mut self, method: Method, reference: Reference) -> &[Effect] {
        self.method = method.index();
        let writer = match reference {
            Reference::Field(_, access) if access.is_put() && method.name().starts_with('<') => method.index() + 1,
            _ => 0,
        };
        let range = self.known.get(&(reference, writer)).cloned().unwrap_or_else(|| {
            let range = self.recall_or_resolve(reference);
            let effects = &self.effects[range.start as usize..range.end as usize];
            let has_fault = || effects.iter().any(|effect| matches!(effect, Effect::Fault { .. }));
            // The text of a refused write names the method.
            if !(matches!(reference, Reference::Field(_, access) if access.is_put()) && has_fault()) {
                self.known.insert((reference, writer), range.clone());
            }
            range
        });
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

    fn member_key(&self, reference: Reference) -> Option<MemberKey<'p>> {
        match reference {
            Reference::Field(..) | Reference::Method(..) if self.def.dex().is_some() => {
                Some(MemberKey::InDex(reference))
            }
            Reference::Field(index, access) => {
                self.def.field_ref(index).map(|it| MemberKey::Field([it.class, it.name, it.descriptor], access))
            }
            Reference::Method(index, invoke) => {
                let it = self.def.method_ref(index)?;
                Some(MemberKey::Method([it.class, it.name, it.descriptor], invoke, it.interface))
            }
            _ => None,
        }
    }

    /// An index that names nothing is the verifier's to report.
    fn resolve(&mut self, reference: Reference, depth: usize) -> Option<()> {
        let def = self.def;
        match reference {
            Reference::Class(index, usage) => self.class(def.type_ref(index)?.class_name()?, usage),
            Reference::Field(index, access) => self.field(def.field_ref(index)?, access),
            Reference::Method(index, invoke) => {
                self.method(def.method_ref(index).filter(|it| self.can_get_to(it))?, invoke)
            }
            Reference::String(index) => self.string(def.string(index)?),
            Reference::MethodType(index) => self.method_type(def.method_type(index)?),
            Reference::MethodHandle(index) => self.method_handle(index)?,
            Reference::CallSite(index) => self.bootstrap(def.call_site(index)?, depth),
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
        let program = self.context.program;
        let owner = || program.def(program.first_copy(program.source(self.copy).loader, call.class)?);
        call.name != "<init>" || !owner().is_some_and(ClassDef::is_interface)
    }

    /// Asks at each level that needs it, and gives the effects that `ask` adds their levels. `named` is the class that
    /// the reference names.
    fn attempt(&mut self, named: &str, mut ask: impl FnMut(&mut Self, &mut Probe<'p>, &Arc<Class>) -> Outcome) {
        let mut open = self.context.loads[self.copy.index()];
        while let Some(level) = open.highest() {
            let (start, mut probe) = (self.effects.len(), self.context.program.probe(level));
            let Some(from) = probe.class_of(self.copy) else { return };
            probe.assume_doubts_about(&from);
            if let Err(failure) = ask(self, &mut probe, &from) {
                self.depends_on_user = true;
                let fault = probe.fault(failure, from.loader);
                self.effects.push(Effect::Fault { fault, levels: open, receiver: None, ceiling: Severity::Error });
                self.link_if_at_fault(named, level);
            }
            let settled = probe.settle(&mut open);
            for effect in &mut self.effects[start..] {
                if let Effect::Edge { levels, .. } | Effect::Fault { levels, .. } = effect {
                    *levels = settled;
                }
            }
        }
    }

    fn edge(&mut self, to: Node, kind: EdgeKind) {
        self.effects.push(Effect::Edge { to, levels: Levels::ALL, kind });
    }

    fn edge_to_class(&mut self, class: &Class, aspect: Aspect, kind: EdgeKind) {
        if let Some(copy) = self.context.program.copy_of(class) {
            self.edge(self.context.nodes.class(copy, aspect), kind);
        }
    }

    /// A class that cannot be loaded is as reachable as the code that tries to.
    fn link_if_at_fault(&mut self, named: &str, level: u32) {
        let Context { program, nodes, loads, .. } = self.context;
        let element = if named.starts_with('[') { class_name_of(named.trim_start_matches('[')) } else { named };
        let copy = program.first_copy(program.source(self.copy).loader, element);
        if let Some(copy) = copy.filter(|copy| !loads[copy.index()].contains(level)) {
            self.edge(nodes.class(copy, Aspect::Linked), EdgeKind::Use);
        }
    }

    fn class(&mut self, name: &str, usage: Usage) {
        let start = self.effects.len();
        let class_use = match usage {
            Usage::New => ClassUse::New,
            Usage::Literal | Usage::Test | Usage::Catch => ClassUse::Constant,
            Usage::Other => ClassUse::Other,
        };
        self.attempt(name, |this, probe, from| {
            let class = resolve_class(probe, from, name, class_use)?;
            if usage == Usage::New {
                this.edge_to_class(&class, Aspect::Initialized, EdgeKind::Use);
                this.effects.extend(
                    probe.program.copy_of(&class).filter(|_| !class.access().is_synthetic()).map(Effect::Makes),
                );
            }
            // A literal is what a framework is given to make instances from.
            if usage == Usage::New || usage == Usage::Literal && class != *from {
                this.edge_to_class(&class, Aspect::Instantiated, EdgeKind::Use);
            }
            Ok(())
        });
        match usage {
            Usage::Literal => self.providers(name),
            // Android passes over a handler whose class is missing, and the JVM's verifier reports one itself.
            Usage::Catch => {
                let faults = self.effects.split_off(start).into_iter().filter_map(|effect| match effect {
                    Effect::Fault { fault, levels, receiver, .. } => {
                        Some(Effect::Fault { fault, levels, receiver, ceiling: Severity::Warning })
                    }
                    _ => None,
                });
                self.effects.extend(faults);
            }
            _ => {}
        }
    }

    fn providers(&mut self, service: &str) {
        let Context { program, nodes, providers, .. } = self.context;
        for &(loader, provider) in providers.get(service).into_iter().flatten() {
            match program.first_copy(loader, provider) {
                Some(copy) => self.edge(nodes.class(copy, Aspect::Reflected), EdgeKind::Deferred),
                None if !program.library.contests(provider) => {
                    let missing = class_not_found(program, loader, provider, program.levels);
                    let (fault, levels) = (provider_not_found(&missing, service, provider), program.levels);
                    self.effects.push(Effect::Fault { fault, levels, receiver: None, ceiling: Severity::Error });
                }
                None => {}
            }
        }
    }

    /// A string that is a class's name is taken to be used to make an instance, by code that we do not see.
    fn string(&mut self, text: &[u8]) {
        let Context { program, nodes, .. } = self.context;
        if is_like_class_name(text) {
            let name = internal_name(&String::from_utf8_lossy(text));
            let visible = program.first_copy(program.source(self.copy).loader, &name);
            match visible.or_else(|| program.copies_of(&name).first().copied()) {
                Some(copy) if copy == self.copy => {}
                Some(copy) => self.edge(nodes.class(copy, Aspect::Reflected), EdgeKind::Use),
                None => self.effects.extend([Effect::Sensitive, Effect::NamesAbsent(package_of(&name).into())]),
            }
        }
    }

    fn field(&mut self, reference: FieldRef, access: FieldAccess) {
        if reference.class == BUILD_VERSION && reference.name.starts_with("SDK_INT") {
            self.effects.push(Effect::Sensitive);
        }
        self.attempt(reference.class, |this, probe, from| {
            let site = linker::Method { class: from.clone(), index: this.method };
            let field = resolve_field(probe, &site, reference, access);
            if !field.as_ref().is_ok_and(|field| probe.program.copy_of(&field.class).is_some()) {
                depends_on_member(probe, from, reference.class, reference.name, reference.descriptor);
            }
            let field = field?;
            this.depends_on_user |= !field.access().is_public()
                || !field.class.access().is_public()
                || field.class.name() != reference.class
                || field.access().is_final() && access.is_put();
            match (field, access) {
                (field, FieldAccess::GetStatic) => {
                    this.edge_to_class(&field.class, Aspect::Initialized, EdgeKind::Read)
                }
                (field, FieldAccess::PutStatic) => this.edge_to_class(&field.class, Aspect::Initialized, EdgeKind::Use),
                _ => {}
            }
            Ok(())
        });
    }

    fn method(&mut self, reference: MethodRef, invoke: Invoke) {
        let MethodRef { class, name, descriptor, .. } = reference;
        match (class, name) {
            ("java/lang/Class", "forName") | (_, "loadClass") => self.effects.push(Effect::Sensitive),
            ("android/os/ext/SdkExtensions", _) => self.effects.push(Effect::Sensitive),
            ("java/util/ServiceLoader", _) => self.effects.push(Effect::LoadsServices),
            _ if self.is_desugared && self.context.program.library.is_backported(class, name, descriptor) => return,
            _ => {}
        }
        let mut is_polymorphic = false;
        self.attempt(class, |this, probe, from| {
            let resolved = resolve_method(probe, from, reference, invoke);
            let is_of_input = |it: &ResolvedMethod| probe.program.copy_of(&it.method.class).is_some();
            if !resolved.as_ref().is_ok_and(is_of_input) {
                depends_on_member(probe, from, class, name, descriptor);
            }
            let resolved = resolved?;
            is_polymorphic = resolved.call == Call::Polymorphic;
            this.depends_on_user |= !resolved.method.access().is_public()
                || !resolved.named.access().is_public()
                || is_polymorphic
                || matches!(invoke, Invoke::Special | Invoke::Super) && name != "<init>";
            this.call(probe, &resolved, reference);
            Ok(())
        });
        if is_polymorphic {
            self.method_type(descriptor);
        }
    }

    fn call(&mut self, probe: &mut Probe, resolved: &ResolvedMethod, reference: MethodRef) {
        let Context { program, nodes, gaps, .. } = self.context;
        let (method, is_selected) = (&resolved.method, resolved.call == Call::Select);
        if let Some(owner) = program.copy_of(&method.class) {
            let body = nodes.body(owner, method.index);
            let kind = if method.access().is_abstract() { EdgeKind::AbstractCall } else { EdgeKind::Call };
            self.edge(if is_selected { nodes.dispatch(body) } else { body }, kind);
        }
        if !is_selected {
            return;
        }
        for &(copy, levels) in gaps.get(&(reference.name, reference.descriptor)).into_iter().flatten() {
            probe.depends_on(levels);
            let receiver = levels.contains(probe.level).then(|| probe.class_of(copy)).flatten();
            if let Some(receiver) = receiver.filter(|receiver| receiver.is_subtype_of(&resolved.named))
                && let Err(error) = select(probe, &receiver, resolved)
            {
                let (fault, ceiling) =
                    (probe.fault(error.into(), receiver.loader), gap_ceiling(program, copy, &method.class));
                let receiver = Some(nodes.class(copy, Aspect::Instantiated));
                self.effects.push(Effect::Fault { fault, levels, receiver, ceiling });
            }
        }
    }

    /// Resolving a method type loads every class in it. D8 leaves no method types behind.
    fn method_type(&mut self, descriptor: &str) {
        let Some(descriptor) = MethodDescriptor::parse(descriptor).filter(|_| !self.is_desugared) else { return };
        let types = descriptor.parameters().chain(descriptor.result());
        types.filter_map(FieldType::class_name).for_each(|name| self.class(name, Usage::Test));
    }

    /// The handle is resolved now, but what it names runs when someone calls it.
    fn method_handle(&mut self, index: MethodHandleIndex) -> Option<()> {
        use ReferenceKind as Kind;
        let (def, start) = (self.def, self.effects.len());
        let handle = def.method_handle(index)?;
        match handle.target {
            HandleTarget::Field(index) => {
                let access = match handle.kind {
                    Kind::GetField => FieldAccess::Get,
                    Kind::PutField => FieldAccess::Put,
                    Kind::GetStatic => FieldAccess::GetStatic,
                    _ => FieldAccess::PutStatic,
                };
                self.field(def.field_ref(index)?, access);
            }
            HandleTarget::Method(method) => {
                let reference = def.method_ref(method)?;
                self.attempt(reference.class, |_, probe, from| match load(probe, from.loader, reference.class) {
                    Ok(named) => Ok(linker::check_handle_kind(probe, from, index, &named)?),
                    // Resolving the method reports it.
                    Err(_) => Ok(()),
                });
                let invoke = match handle.kind {
                    Kind::InvokeVirtual => Invoke::Virtual,
                    Kind::InvokeStatic => Invoke::Static,
                    Kind::InvokeInterface => Invoke::Interface,
                    _ => Invoke::Special,
                };
                if handle.kind == Kind::NewInvokeSpecial {
                    self.class(reference.class, Usage::New);
                }
                self.method_type(reference.descriptor);
                self.method(reference, invoke);
            }
        }
        for effect in &mut self.effects[start..] {
            match effect {
                Effect::Edge { to, kind, .. } if self.context.nodes.body_of(*to).is_some() => {
                    *kind = EdgeKind::Deferred
                }
                _ => {}
            }
        }
        Some(())
    }

    fn bootstrap(&mut self, site: Bootstrap, depth: usize) {
        let target = self.def.method_handle(site.method).map(|handle| handle.target);
        let method = if let Some(HandleTarget::Method(index)) = target { self.def.method_ref(index) } else { None };
        let factory = method.map_or("", |method| method.class);
        let is_rewritten =
            ["java/lang/invoke/", "java/lang/runtime/"].iter().any(|package| factory.starts_with(package));
        match method {
            Some(_) if self.is_desugared && is_rewritten => {}
            Some(method) if is_rewritten => self.method(method, Invoke::Static),
            _ => _ = self.method_handle(site.method),
        }
        self.method_type(site.descriptor);
        let result = MethodDescriptor::parse(site.descriptor).and_then(|descriptor| descriptor.result()?.class_name());
        if let Some(interface) = result.filter(|_| factory == "java/lang/invoke/LambdaMetafactory") {
            self.attempt(interface, |this, probe, from| {
                let interface = resolve_class(probe, from, interface, ClassUse::Constant)?;
                this.edge_to_class(&interface, Aspect::Linked, EdgeKind::Use);
                this.edge_to_class(&interface, Aspect::Instantiated, EdgeKind::Use);
                Ok(())
            });
        }
        for argument in site.arguments.into_iter().filter_map(Reference::of_constant) {
            self.resolve(argument, depth + 1);
        }
    }
}

fn depends_on_member(probe: &mut Probe, from: &Arc<Class>, class: &str, name: &str, descriptor: &str) {
    if probe.program.levels != Levels::only(probe.level)
        && let Ok(class) = load(probe, from.loader, class)
    {
        probe.depends_on_member(&class, name, descriptor);
    }
}
