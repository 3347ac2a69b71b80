//! Tracing each class's loading, verification and initialisation, with what set each off.

use std::time::Instant;

use clinit_model::Code;
use clinit_model::descriptor::binary_name;
use rustc_hash::FxHashMap;

use crate::{ClassId, LoaderId, Phase, Result, Span, StackFrame, Thread, Thrown, Trace};

impl Thread {
    pub fn start_trace(&mut self) {
        self.trace = Some(Trace { spans: Vec::new(), omitted: 0, began: Instant::now(), open: FxHashMap::default() });
    }

    /// The spans of the trace, with those that are open ending now, and how many it had no room for.
    pub fn spans_so_far(&self) -> (Vec<Span>, usize) {
        let Some(trace) = &self.trace else { return Default::default() };
        let open = trace.open.values().flatten().map(|(span, _)| Span { end: trace.began.elapsed(), ..span.clone() });
        (trace.spans.iter().map(|(_, span)| span.clone()).chain(open).collect(), trace.omitted)
    }

    /// Ends the trace, and with it the spans that are still open.
    pub fn take_trace(&mut self) -> Option<Trace> {
        let mut trace = self.trace.take()?;
        for (thread, spans) in std::mem::take(&mut trace.open) {
            spans.into_iter().for_each(|(span, _)| trace.close(thread, span));
        }
        Some(trace)
    }

    /// Runs the verification or the initialisation of a class.
    #[inline]
    pub(super) fn tracing<T>(
        &mut self,
        phase: Phase,
        id: ClassId,
        step: impl FnOnce(&mut Thread) -> Result<T>,
    ) -> Result<T> {
        if self.trace.is_none() || phase == Phase::Verify && self.class(id).loader() == LoaderId::BOOT {
            return step(self);
        }
        self.open_span(phase, self.class(id).binary_name(), self.class(id).loader());
        self.trace_definition(id);
        let outcome = step(self);
        self.close_span(outcome.as_ref().err().copied());
        outcome
    }

    /// Runs a search for a class, or its definition. The steps that serve one request share its span.
    #[inline]
    pub(super) fn tracing_load<T>(
        &mut self,
        loader: LoaderId,
        name: &str,
        step: impl FnOnce(&mut Thread) -> T,
        thrown: impl FnOnce(&T) -> Option<Thrown>,
    ) -> T {
        let is_under_way = |span: &mut Span| span.phase == Phase::Load && span.class == binary_name(name);
        if self.trace.is_none() || self.innermost().is_some_and(|(span, _)| is_under_way(span)) {
            return step(self);
        }
        self.open_span(Phase::Load, binary_name(name), loader);
        let outcome = step(self);
        self.close_span(thrown(&outcome));
        outcome
    }

    /// Says in the current span where the class is from.
    pub(super) fn trace_definition(&mut self, id: ClassId) {
        if self.trace.is_some() {
            let class = self.class(id).linked().clone();
            let loader = self.loader_name(class.loader);
            if let Some((span, _)) = self.innermost() {
                (span.class, span.loader, span.source) = (class.java_name(), loader, Some(class.location.to_string()));
            }
        }
    }

    fn innermost(&mut self) -> Option<&mut (Span, usize)> {
        let id = self.id;
        self.trace.as_mut()?.open.get_mut(&id)?.last_mut()
    }

    fn open_span(&mut self, phase: Phase, class: String, loader: LoaderId) {
        let (id, depth) = (self.id, self.frames().count());
        let trigger = match self.innermost() {
            // No code has run since the enclosing span began, so it is that step which needs this one.
            Some((outer, outer_depth)) if *outer_depth == depth => format!("{} {}", outer.phase.verb(), outer.class),
            _ => self.current_instruction(),
        };
        let (loader, thread) = (self.loader_name(loader), self.thread_name(id));
        let Some(trace) = &mut self.trace else { return };
        let start = trace.began.elapsed();
        let span = Span { phase, class, loader, source: None, trigger, error: None, thread, start, end: start };
        trace.open.entry(id).or_default().push((span, depth));
    }

    fn close_span(&mut self, thrown: Option<Thrown>) {
        let (id, error) = (self.id, thrown.and_then(Thrown::exception).map(|error| self.class_of(error).binary_name()));
        let Some(trace) = &mut self.trace else { return };
        let Some((span, _)) = trace.open.get_mut(&id).and_then(Vec::pop) else { return };
        // A request that delegation answered with a class that was there already has loaded nothing.
        if span.source.is_some() || error.is_some() {
            trace.close(id, Span { error, ..span });
        }
    }

    fn loader_name(&mut self, loader: LoaderId) -> String {
        let description = self.runtime().describe_loader(self, loader);
        if loader == LoaderId::BOOT {
            "bootstrap".into()
        } else if description.name_and_id.is_empty() {
            // Before JDK 9, a loader has no name.
            binary_name(&description.class_name)
        } else {
            description.name_and_id.replace('\'', "")
        }
    }

    /// `new at p.C.m(C.java:12)`. If that is in the JDK, the program's own call that led there follows.
    fn current_instruction(&self) -> String {
        let Some(top) = self.frames().next() else { return "the launcher".into() };
        let mnemonic = top.pc.zip(self.method(top.method).code()).and_then(|(pc, code)| match code {
            Code::Jvm(code) => clinit_classfile::mnemonic(*code.bytecode.get(pc as usize)?),
            Code::Dex(code) => code.opcode_at(pc).map(|opcode| opcode.name()),
        });
        let mut text = mnemonic.map(|mnemonic| format!("{mnemonic} at ")).unwrap_or_default() + &self.place(top);
        let own = self.frames().find(|frame| self.class(frame.method.class).loader() != LoaderId::BOOT);
        text.extend(own.filter(|&own| own != top).map(|own| format!(", called from {}", self.place(own))));
        text
    }

    fn place(&self, frame: StackFrame) -> String {
        let method = self.method(frame.method);
        let position = match (frame.pc, frame.pc.and_then(|pc| method.line_of(pc)), method.class().source_file()) {
            (None, ..) => "Native Method".into(),
            (_, Some(line), Some(file)) => format!("{file}:{line}"),
            (Some(pc), ..) => format!("pc {pc}"),
        };
        format!("{}.{}({position})", self.class(frame.method.class).binary_name(), method.name())
    }
}
