//! What a call gives: those that test the platform or look a class up, and helpers that may do either.

use clinit_ir::{Args, InvokeKind, lower};
use clinit_linker::{Host, Invoke, Lookup};
use clinit_model::descriptor::internal_name;
use clinit_model::{MethodIndex, MethodRef};
use clinit_platform::Levels;

use super::{Evaluator, Frame, Handover, NamedClass, RELEASED, Value};
use crate::code::{Catches, Handlers};
use crate::limits;

impl<'p> Evaluator<'_, 'p> {
    /// The call's result, or `None` if it does not return.
    pub(super) fn call(
        &mut self,
        at: usize,
        kind: InvokeKind,
        method: MethodIndex,
        args: Args,
        frame: &Frame<'p>,
    ) -> Option<Value<'p>> {
        let Some(callee) = self.def.method_ref(method) else { return Some(Value::Unknown) };
        let arguments: Vec<_> = self.body.args(args).iter().map(|register| frame[register.index()]).collect();
        let pc = self.body.pcs[at];
        for (slot, argument) in arguments.iter().enumerate().skip((callee.name == "<init>").into()) {
            match *argument {
                Value::New(class) => {
                    self.handovers.insert((at, slot), Handover { pc, method, invoke: invoke(kind), slot, class })
                }
                _ => self.handovers.remove(&(at, slot)),
            };
        }
        match (callee.name, &arguments[..]) {
            ("equals" | "areEqual", [Value::Text(a), Value::Text(b)]) => Some(Value::Int((a == b).into())),
            ("forName", [Value::Text(name), ..]) if callee.class == "java/lang/Class" => {
                let name = str::from_utf8(name).unwrap_or_default();
                self.named.insert(NamedClass { pc, name, in_own_loader: arguments.len() == 1, is_for_name: true });
                let handlers = self.handlers.get_or_insert_with(|| Handlers::of_body(self.def, self.body));
                let caught = handlers.at(pc);
                let fails = (caught.any | caught.replaced).meets(Catches::class_not_found()) && self.is_missing(name);
                self.has_failed_probe |= fails;
                (!fails).then_some(Value::Object)
            }
            ("loadClass", [_, Value::Text(name)]) if kind != InvokeKind::Static => {
                self.named.insert(NamedClass {
                    pc,
                    name: str::from_utf8(name).unwrap_or_default(),
                    in_own_loader: false,
                    is_for_name: false,
                });
                Some(Value::Unknown)
            }
            // Extensions bring APIs to older levels, so a test of one is trusted wherever the API itself is missing.
            ("getExtensionVersion", _) if callee.class == "android/os/ext/SdkExtensions" => {
                Some(if self.probe.is_among(Levels::NEWEST) { Value::Unknown } else { Value::Int(0) })
            }
            _ => self.call_helper(pc, callee, &arguments),
        }
    }

    fn is_missing(&mut self, name: &str) -> bool {
        let (loaders, name) = (self.probe.graph, internal_name(name));
        // Whatever loader the code picks, it is taken to be one of the graph's.
        !name.starts_with('[')
            && loaders.copies_of(&name).is_empty()
            && matches!(self.probe.find_class(loaders.loader_of(self.copy), &name), Lookup::Missing(_))
    }

    fn call_helper(&mut self, pc: u32, callee: MethodRef, arguments: &[Value<'p>]) -> Option<Value<'p>> {
        let Some(node) = self.calls.target_at(self.node, pc) else { return Some(Value::Unknown) };
        let (copy, index) = self.calls.nodes.method_of(node);
        let Some(def) = self.probe.graph.def(copy) else { return Some(Value::Unknown) };
        // A helper such as Spring's `isPresent(name)` does too much to follow, but its shape tells what it is.
        if let (Some(Value::Text(name)), true) =
            (arguments.iter().find(|value| value.is_constant()), callee.descriptor.ends_with(")Z"))
            && let Some(name) = str::from_utf8(name).ok().filter(|name| is_like_class_name(name.as_bytes()))
            && Handlers::of(def.method(index)).catch(Catches::class_not_found())
            && self.is_missing(name)
        {
            return Some(Value::Int(0));
        }
        let is_known = self.summaries.contains_key(&node);
        let is_worth_running = arguments.contains(&Value::Level)
            || arguments.contains(&RELEASED)
            || is_known && arguments.iter().any(|value| value.is_constant());
        if is_worth_running
            && self.depth < limits::GUARD_DEPTH
            && let Ok(body) = lower(def, index)
            && body.insns.len() <= limits::GUARD_HELPER_SIZE
        {
            let mut helper = Evaluator {
                depth: self.depth + 1,
                ..Evaluator::new(self.probe, self.calls, self.summaries, node, &body)
            };
            // A class's index means nothing in another class.
            let arguments: Vec<_> =
                arguments.iter().map(|&value| if value.is_constant() { value } else { Value::Unknown }).collect();
            helper.run(&arguments);
            return helper.summary.result;
        }
        self.summary_of(node).map_or(Some(Value::Unknown), |summary| summary.result)
    }
}

fn invoke(kind: InvokeKind) -> Invoke {
    match kind {
        InvokeKind::Static => Invoke::Static,
        InvokeKind::Virtual => Invoke::Virtual,
        InvokeKind::Interface => Invoke::Interface,
        InvokeKind::Special => Invoke::Special,
        InvokeKind::Direct => Invoke::Direct,
        InvokeKind::Super => Invoke::Super,
    }
}

/// Whether a string constant reads like `com.example.Thing`.
pub(in crate::link) fn is_like_class_name(text: &[u8]) -> bool {
    let simple_name = || text.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    text.first().is_some_and(u8::is_ascii_lowercase)
        && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'$'))
        && simple_name().len() < text.len()
        && simple_name().first().is_some_and(u8::is_ascii_uppercase)
        && simple_name().iter().any(u8::is_ascii_lowercase)
}
