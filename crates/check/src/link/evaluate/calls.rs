//! What a call gives: those that test the platform or look a class up, and helpers that may do either.

use clinit_ir::{Args, InvokeKind, lower};
use clinit_linker::{Host, Invoke, Lookup};
use clinit_model::descriptor::internal_name;
use clinit_model::{MethodIndex, MethodRef};
use clinit_platform::Levels;

use super::value::ClassName;
use super::{Ending, Evaluator, Frame, Handover, NamedClass, RELEASED, Value};
use crate::code::{Catches, Handlers, is_like_class_name};
use crate::limits;

const UNKNOWN: Ending = Ending::MayThrow(Value::Unknown);

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn call(
        &mut self,
        at: usize,
        kind: InvokeKind,
        method: MethodIndex,
        args: Args,
        frame: &Frame<'p>,
    ) -> Ending<'p> {
        let Some(callee) = self.def.method_ref(method) else { return UNKNOWN };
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
            ("equals" | "areEqual", [Value::Text(a), Value::Text(b)]) => Ending::Returns(Value::Int((a == b).into())),
            ("forName", [Value::Text(name), ..]) if callee.class == "java/lang/Class" => {
                let name = str::from_utf8(name).unwrap_or_default();
                self.for_name(NamedClass { pc, name, in_own_loader: arguments.len() == 1, is_for_name: true })
            }
            ("loadClass", [_, Value::Text(name)]) if kind != InvokeKind::Static => {
                let name = str::from_utf8(name).unwrap_or_default();
                self.named.insert(NamedClass { pc, name, in_own_loader: false, is_for_name: false });
                let is_standard = callee.class == "java/lang/ClassLoader";
                if is_standard { Ending::MayThrow(Value::Class(ClassName::Probed(name))) } else { UNKNOWN }
            }
            // Extensions bring APIs to older levels, so a test of one is trusted wherever the API itself is missing.
            ("getExtensionVersion", _) if callee.class == "android/os/ext/SdkExtensions" => {
                if self.probe.is_among(Levels::NEWEST) { UNKNOWN } else { Ending::MayThrow(Value::Int(0)) }
            }
            _ => self.reflect(at, callee, &arguments).unwrap_or_else(|| self.call_helper(pc, callee, &arguments)),
        }
    }

    fn for_name(&mut self, lookup: NamedClass<'p>) -> Ending<'p> {
        self.named.insert(lookup);
        let (caught, class) = (self.caught_at(lookup.pc), Value::Class(ClassName::Probed(lookup.name)));
        if !(caught.any | caught.replaced).meets(Catches::class_not_found()) {
            return Ending::MayThrow(class);
        }
        if self.is_missing(lookup.name) {
            self.has_failed_probe = true;
            return Ending::Throws;
        }
        // A loader that the code picks may lack what the method's own has.
        let is_found = lookup.in_own_loader && self.load_class(class).is_some();
        if is_found { Ending::Returns(class) } else { Ending::MayThrow(class) }
    }

    fn is_missing(&mut self, name: &str) -> bool {
        let (loaders, name) = (self.probe.graph, internal_name(name));
        // Whatever loader the code picks, it is taken to be one of the graph's.
        !name.starts_with('[')
            && loaders.copies_of(&name).is_empty()
            && matches!(self.probe.find_class(loaders.loader_of(self.copy), &name), Lookup::Missing(_))
    }

    fn call_helper(&mut self, pc: u32, callee: MethodRef, arguments: &[Value<'p>]) -> Ending<'p> {
        let Some(node) = self.calls.target_at(self.node, pc) else { return UNKNOWN };
        let (copy, index) = self.calls.nodes.method_of(node);
        let Some(def) = self.probe.graph.def(copy) else { return UNKNOWN };
        // A helper such as Spring's `isPresent(name)` does too much to follow, but its shape tells what it is.
        if let (Some(Value::Text(name)), true) =
            (arguments.iter().find(|value| value.is_constant()), callee.descriptor.ends_with(")Z"))
            && let Some(name) = str::from_utf8(name).ok().filter(|name| is_like_class_name(name.as_bytes()))
            && Handlers::of(def.method(index)).catch(Catches::class_not_found())
            && self.is_missing(name)
        {
            return Ending::MayThrow(Value::Int(0));
        }
        let is_known = self.summaries.contains_key(&node);
        let is_worth_running = arguments.contains(&Value::Level)
            || arguments.contains(&RELEASED)
            // Kotlin's `runCatching { forName(...) }.isSuccess` hands the class from one helper to the next.
            || matches!(arguments, [Value::Class(ClassName::Probed(_))])
            || is_known && arguments.iter().any(|value| value.is_constant());
        if is_worth_running
            && self.depth < limits::GUARD_DEPTH
            && let Ok(body) = lower(def, index)
            && body.insns.len() <= limits::GUARD_HELPER_SIZE
        {
            let mut helper = self.nested(node, &body);
            helper.run(&arguments.iter().map(|value| value.outside_method()).collect::<Vec<_>>());
            return match helper.summary.result {
                Some(result) if !helper.may_throw => Ending::Returns(result),
                result => result.map_or(Ending::Throws, Ending::MayThrow),
            };
        }
        self.summary_of(node).map_or(UNKNOWN, |summary| summary.result.map_or(Ending::Throws, Ending::MayThrow))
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
