//! Selecting the method that a virtual or interface call runs (JVMS §5.4.6), and remembering it in a `Selector`.

use std::ptr::NonNull;
use std::rc::Rc;

use clinit_ir::Insn;
use clinit_linker::{self as linker, Invoke, LinkError, ResolvedMethod, Signature};

use crate::machine::op::Op;
use crate::machine::{Activation, Code, Selector};
use crate::{ClassId, MethodId, Result, Thread, Thrown, Vm};

impl Vm {
    pub(crate) fn selector(&self, call: ResolvedMethod) -> Rc<Selector> {
        let mut selectors = self.class(call.named.id).running().selectors.borrow_mut();
        selectors.entry(call.method.id()).or_insert_with(|| Rc::new(Selector::new(call, Vm::selectors_entry()))).clone()
    }

    /// Drops what calls have learnt about classes that are gone, since their ids will be used again.
    pub(crate) fn forget_unloaded_receivers(&self) {
        let is_alive = |class| self.classes.get(class).is_some();
        for running in self.classes.iter().filter_map(|class| class.running_if_used()) {
            running.selectors.borrow().values().for_each(|selector| selector.retain(self, is_alive));
            let codes = running.methods.iter().filter_map(|method| method.get()).flat_map(|method| method.codes());
            for (ops, bytecode) in codes.filter_map(|code| Some((&code.ops, code.bytecode()?))) {
                let stale =
                    ops.iter().filter(|op| op.get().cached_receiver().is_some_and(|receiver| !is_alive(receiver)));
                stale.for_each(|op| self.set_op(op, Op::Unlinked));
                bytecode.dispatches.iter().for_each(|dispatch| dispatch.retain(is_alive));
            }
        }
    }
}

impl Op {
    pub(crate) fn cached_receiver(self) -> Option<ClassId> {
        match self {
            Op::CallCached { receiver, .. }
            | Op::CallIntrinsicCached { receiver, .. }
            | Op::ConstCached { receiver, .. }
            | Op::GetByteCached(_, receiver)
            | Op::Get32Cached(_, receiver) => Some(receiver),
            _ => None,
        }
    }
}

impl Thread {
    /// The code that the selector's call runs on an instance of `receiver`.
    pub(crate) fn select_code(&mut self, selector: &Selector, receiver: ClassId) -> Result<NonNull<Code>> {
        if let Some(target) = selector.target(receiver) {
            return Ok(target);
        }
        let selected = linker::select(self, self.class(receiver).linked(), &selector.call);
        let selected = selected.map_err(|error| self.throw_selection_error(error, selector.call.invoke))?;
        let (class, inherited) = (self.class(receiver).linked(), &selector.call.method);
        if !class.is_subtype_of(&inherited.class) {
            let (class, method, inherited) = (class.clone(), selected.clone(), inherited.clone());
            self.constrain_stand_in(Signature::Override { class, method, inherited })?;
        }
        let target = self.code_of(selected.id())?;
        // Preparing the code may have run this very call.
        if selector.target(receiver).is_none() {
            selector.learn(receiver, target);
        }
        Ok(target)
    }

    #[cold]
    fn throw_selection_error(&mut self, mut error: LinkError, invoke: Invoke) -> Thrown {
        let caller = self.activations(self.roots.top_frame).next();
        if let Some(caller) = caller {
            error = error.in_call_from(self.class(caller.method().class).linked());
        }
        if caller.and_then(|caller| self.has_linked_call(caller)) != Some(true) {
            return self.throw_link_error(&error, None);
        }
        let rendered = error.render_at_linked_call(self, invoke);
        self.throw_with(rendered.class.name(), rendered.message.as_deref(), None)
    }

    /// Whether the call that `frame` is at has worked before, or another that shares its entry in the class's pool.
    fn has_linked_call(&self, frame: Activation) -> Option<bool> {
        let call = |insn: &Insn| match *insn {
            Insn::Invoke { kind, method, .. } => Some((kind, method)),
            _ => None,
        };
        let own = call(&frame.code().bytecode()?.body.insns[frame.position()])?;
        let methods = self.class(frame.method().class).running().methods.iter().filter_map(|method| method.get());
        let codes = methods.flat_map(|method| method.codes());
        let mut sites = codes.filter_map(|code| Some(code.bytecode()?.body.insns.iter().zip(&code.ops))).flatten();
        Some(sites.any(|(insn, op)| call(insn) == Some(own) && !op.is_unlinked()))
    }

    /// The method that a virtual or interface call of `method` runs on an instance of `receiver`.
    pub fn select(&mut self, receiver: ClassId, method: MethodId) -> Result<MethodId> {
        let class = self.class(method.class).clone();
        let known = &class.runtime_method(method.index).selector;
        let selector = match known.get() {
            Some(selector) => selector,
            None => match ResolvedMethod::of(self.linked_method(method)) {
                call if call.call == linker::Call::Select => known.get_or_init(|| self.selector(call)),
                _ => return Ok(method),
            },
        };
        let code = self.select_code(selector, receiver)?;
        // SAFETY: the code is of a supertype of the receiver, which is alive.
        Ok(unsafe { code.as_ref() }.method)
    }
}
