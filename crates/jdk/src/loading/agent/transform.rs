//! Offering a class's bytes to the agents' transformers.

use bytes::Bytes;
use clinit_model::descriptor::package_of;
use clinit_reflect::mirror::{self, PROTECTION_DOMAIN};
use clinit_vm::{ClassId, LoaderId, Obj, Result, Thread, Value};

use super::is_any_started;
use crate::loading::module;
use crate::state::state;

/// The bytes to define, once every transformer has seen them.
pub fn transform(
    t: &mut Thread,
    loader: LoaderId,
    name: Option<&str>,
    domain: Option<Obj>,
    bytes: Bytes,
) -> Result<Bytes> {
    Offer { loader, name, domain, redefined: None }.to_all(t, bytes)
}

/// A class, as transformers are told of it.
pub struct Offer<'a> {
    loader: LoaderId,
    name: Option<&'a str>,
    domain: Option<Obj>,
    redefined: Option<Obj>,
}

impl<'a> Offer<'a> {
    pub fn of_loaded(t: &mut Thread, class: ClassId, name: &'a str) -> Result<Offer<'a>> {
        let (loader, mirror) = (t.class(class).loader(), t.mirror(class));
        Ok(Offer { loader, name: Some(name), domain: t.get(mirror, PROTECTION_DOMAIN)?, redefined: Some(mirror) })
    }

    /// The transformers that can retransform come after all the others.
    pub fn to_all(&self, t: &mut Thread, bytes: Bytes) -> Result<Bytes> {
        if !is_any_started(t) {
            return Ok(bytes);
        }
        let base = self.to(t, false, bytes)?;
        self.to_retransformers(t, base)
    }

    /// A later retransformation starts from `base` again.
    pub fn to_retransformers(&self, t: &mut Thread, base: Bytes) -> Result<Bytes> {
        let bytes = self.to(t, true, base.clone())?;
        if let Some(name) = self.name {
            let (bases, key) = (&mut state(t).agents.bases, (self.loader, name.to_owned()));
            if bytes == base {
                bases.remove(&key)
            } else {
                bases.insert(key, base)
            };
        }
        Ok(bytes)
    }

    fn to(&self, t: &mut Thread, retransformers: bool, bytes: Bytes) -> Result<Bytes> {
        let thread = t.id();
        if state(t).agents.transforming.contains(&thread) {
            return Ok(bytes);
        }
        state(t).agents.transforming.push(thread);
        let transformed = t.scope(|t| self.call_transformers(t, retransformers, &bytes));
        state(t).agents.transforming.retain(|&other| other != thread);
        Ok(transformed?.map_or(bytes, |array| Bytes::from(t.heap.elements::<u8>(array))))
    }

    /// `None` if none has changed the class.
    fn call_transformers(&self, t: &mut Thread, retransformers: bool, bytes: &[u8]) -> Result<Option<Obj>> {
        let module = t.modules.module_of_package(self.loader, self.name.map_or("", package_of));
        let module = module.name.is_some().then(|| module::object_of(t, &module)).transpose()?.flatten();
        let (name, original) = (mirror::optional_string(t, self.name)?, t.byte_array_from(bytes)?);
        let (loader, has_modules) = (t.loader_object(self.loader), t.jdk_has_modules());
        let descriptor = format!(
            "({}Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;Ljava/security/ProtectionDomain;[BZ)[B",
            if has_modules { "Ljava/lang/Module;" } else { "" }
        );
        let mut changed = None;
        for agent in Vec::from_iter(state(t).agents.started.iter().map(|agent| agent.instrumentation)) {
            let objects = [loader, name, self.redefined, self.domain, changed.or(Some(original))];
            let objects = has_modules.then_some(module).into_iter().chain(objects);
            let arguments: Vec<Value> = objects.map(Value::from).chain([retransformers.into()]).collect();
            let agent = t.global(agent).expect("the reference is strong");
            changed = t.call_virtual::<Option<Obj>>(agent, "transform", &descriptor, &arguments[..])?.or(changed);
        }
        if module.is_some() && changed.is_some() {
            let descriptor = "(Ljava/lang/Module;)V";
            t.call_static::<()>("jdk/internal/module/Modules", "transformedByAgent", descriptor, (module,))?;
        }
        Ok(changed)
    }
}
