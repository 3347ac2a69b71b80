//! Resolving method types, method handles and dynamic call sites (JVMS §5.4.3.5 and §5.4.3.6).

use std::sync::Arc;

use clinit_linker::{ClassUse, FieldAccess, Invoke, Method, check_handle_kind, load, resolve_class};
use clinit_loaders::Fault;
use clinit_model::{
    Bootstrap, FieldRef, FieldType, HandleTarget, MethodDescriptor, MethodHandleIndex, MethodRef, ReferenceKind,
};

use super::effect::Effect;
use super::handle_errors::{self, HandleMember};
use super::resolve::Resolver;
use super::{Aspect, EdgeKind};
use crate::code::{Reference, Usage};

/// The packages of the bootstrap methods that javac uses. D8 rewrites their call sites.
const JDK_BOOTSTRAPS: [&str; 2] = ["java/lang/invoke/", "java/lang/runtime/"];

impl Resolver<'_, '_> {
    /// Resolving a method type loads every class in it. D8 leaves no method types behind.
    pub(super) fn method_type(&mut self, descriptor: &str) {
        let Some(descriptor) = MethodDescriptor::parse(descriptor).filter(|_| !self.is_desugared) else { return };
        for name in descriptor.parameters().chain(descriptor.result()).filter_map(FieldType::class_name) {
            self.class(name, Usage::Test);
        }
    }

    /// The handle is resolved now, but what it names runs when someone calls it.
    pub(super) fn method_handle(&mut self, index: MethodHandleIndex) -> Option<()> {
        let (def, first_effect) = (self.def, self.effects.len());
        let handle = def.method_handle(index)?;
        let member = match handle.target {
            HandleTarget::Field(field) => HandleMember::Field(def.field_ref(field)?),
            HandleTarget::Method(method) => HandleMember::Method(def.method_ref(method)?),
        };
        match member {
            HandleMember::Field(field) => self.handle_of_field(field, field_access(handle.kind)),
            HandleMember::Method(method) => self.handle_of_method(index, handle.kind, method),
        }
        self.reword_on_jdk8(first_effect, |fault| handle_errors::of_member_on_jdk8(fault, handle.kind, member));
        for effect in &mut self.effects[first_effect..] {
            if let Effect::Edge { to, kind, .. } = effect
                && self.context.nodes.body_of(*to).is_some()
            {
                *kind = EdgeKind::Deferred;
            }
        }
        Some(())
    }

    /// Replaces what resolution has thrown since `first_effect`. What a later call throws for its receiver stays.
    fn reword_on_jdk8(&mut self, first_effect: usize, reword: impl Fn(&Arc<Fault>) -> Arc<Fault>) {
        if self.context.loaders.library().jdk_release() == Some(8) {
            for effect in &mut self.effects[first_effect..] {
                if let Effect::Fault { fault, receiver: None, .. } = effect {
                    *fault = reword(fault);
                }
            }
        }
    }

    fn handle_of_field(&mut self, field: FieldRef, access: FieldAccess) {
        if self.context.loaders.is_android() {
            return self.field(field, access);
        }
        self.at_each_level(field.class, |resolver, probe, user| {
            let user = Method { class: user.clone(), index: resolver.method };
            let resolved = handle_errors::resolve_field_handle(probe, user, field, access)?;
            let aspect = if access.is_static() { Aspect::Initialized } else { Aspect::Linked };
            resolver.edge_to_class(&resolved.class, aspect, EdgeKind::Use);
            Ok(())
        });
        if let Some(name) = FieldType::parse(field.descriptor).and_then(FieldType::class_name) {
            self.class(name, Usage::Test);
        }
    }

    /// The call site of an `invokedynamic`.
    pub(super) fn call_site(&mut self, site: Bootstrap, depth: usize) {
        let first_effect = self.effects.len();
        self.bootstrap(site, depth);
        self.reword_on_jdk8(first_effect, handle_errors::of_call_site_on_jdk8);
    }

    fn handle_of_method(&mut self, index: MethodHandleIndex, kind: ReferenceKind, method: MethodRef) {
        self.at_each_level(method.class, |_, probe, user| match load(probe, user.loader, method.class) {
            Ok(named) => Ok(check_handle_kind(probe, user, index, &named)?),
            // Resolving the method reports it.
            Err(_) => Ok(()),
        });
        if kind == ReferenceKind::NewInvokeSpecial {
            self.class(method.class, Usage::New);
        }
        self.method_type(method.descriptor);
        self.method(method, invoke(kind));
    }

    pub(super) fn bootstrap(&mut self, site: Bootstrap, depth: usize) {
        let method = match self.def.method_handle(site.method).map(|handle| handle.target) {
            Some(HandleTarget::Method(index)) => self.def.method_ref(index),
            _ => None,
        };
        let factory = method.map_or("", |method| method.class);
        let is_jdks = JDK_BOOTSTRAPS.iter().any(|package| factory.starts_with(package));
        match method {
            Some(_) if is_jdks && self.is_desugared => {}
            Some(method) if is_jdks => self.method(method, Invoke::Static),
            _ => _ = self.method_handle(site.method),
        }
        self.method_type(site.descriptor);
        let result = MethodDescriptor::parse(site.descriptor).and_then(|descriptor| descriptor.result()?.class_name());
        if let Some(interface) = result.filter(|_| factory == "java/lang/invoke/LambdaMetafactory") {
            self.lambda_of(interface);
        }
        for argument in site.arguments.into_iter().filter_map(Reference::of_constant) {
            self.resolve(argument, depth + 1);
        }
    }

    /// A lambda is an instance of its interface.
    fn lambda_of(&mut self, interface: &str) {
        self.at_each_level(interface, |resolver, probe, user| {
            let interface = resolve_class(probe, user, interface, ClassUse::Constant)?;
            resolver.edge_to_class(&interface, Aspect::Linked, EdgeKind::Use);
            resolver.edge_to_class(&interface, Aspect::Instantiated, EdgeKind::Use);
            Ok(())
        });
    }
}

fn field_access(kind: ReferenceKind) -> FieldAccess {
    match kind {
        ReferenceKind::GetField => FieldAccess::Get,
        ReferenceKind::PutField => FieldAccess::Put,
        ReferenceKind::GetStatic => FieldAccess::GetStatic,
        _ => FieldAccess::PutStatic,
    }
}

fn invoke(kind: ReferenceKind) -> Invoke {
    match kind {
        ReferenceKind::InvokeVirtual => Invoke::Virtual,
        ReferenceKind::InvokeStatic => Invoke::Static,
        ReferenceKind::InvokeInterface => Invoke::Interface,
        _ => Invoke::Special,
    }
}
