//! Linking calls. A call is first linked to the cheapest op that fits what it has met. If that op ever stops, the call
//! is linked again, to the general one.

use std::ptr::NonNull;

use clinit_ir::{Body, Insn, InvokeKind, Reg};
use clinit_linker::{self as linker, Call, Invoke, LinkError, ResolvedMethod};
use clinit_model::MethodIndex;

use super::link::{Linked, Site};
use super::unlinked::ActiveUse;
use crate::machine::op::{FewArgs, Op};
use crate::machine::{Code, Dispatch, Frame, Selector};
use crate::{CallTarget, ClassId, MethodId, Obj, Result, Thread};

/// The operands that every call has.
#[derive(Clone, Copy)]
pub(super) struct CallShape<'a> {
    pub args: &'a [Reg],
    pub result: Reg,
}

impl CallShape<'_> {
    fn few(self) -> Option<FewArgs> {
        let mut few = [Reg(0); 4];
        few.get_mut(..self.args.len())?.copy_from_slice(self.args);
        Some(few)
    }

    fn static_call(self, target: NonNull<Code>, appendix: Option<Obj>) -> Op {
        let (count, result) = (self.args.len() as u8, self.result);
        match self.few().filter(|_| appendix.is_none()) {
            Some(args) => Op::CallStatic { result, args, target },
            None => Op::CallStaticMany { count, result, appendix, args: NonNull::from(self.args).cast(), target },
        }
    }

    fn fixed_call(self, target: NonNull<Code>) -> Op {
        let (count, result) = (self.args.len() as u8, self.result);
        match self.few() {
            Some(args) => Op::CallFixed { result, args, target },
            None => Op::CallFixedMany { count, result, args: NonNull::from(self.args).cast(), target },
        }
    }
}

impl Frame {
    /// The profile of the dispatched call that the frame is at. A new one starts with the class that the call has met.
    pub(super) fn dispatch<'a>(self, selector: &Selector) -> &'a Dispatch {
        let dispatches = &self.code().bytecode().expect("a call is bytecode").dispatches;
        let dispatch = dispatches.at_or_new(self.position(), selector);
        self.op().get().cached_receiver().inspect(|&receiver| dispatch.note(receiver));
        dispatch
    }
}

impl Thread {
    pub(super) fn resolve_method(
        &mut self,
        from: ClassId,
        index: MethodIndex,
        kind: InvokeKind,
    ) -> Result<ResolvedMethod> {
        let class = self.class(from).clone();
        let (linked, pool) = (class.linked(), &class.running().resolved_methods);
        if let Some(resolved) = pool.borrow().get(&(index, kind)) {
            return Ok(resolved.clone());
        }
        let reference = linked.def().and_then(|def| def.method_ref(index)).ok_or_else(|| self.bad_constant(from))?;
        let resolved = self.linking(|t| linker::resolve_method(t, linked, reference, invoke_of(kind)))?;
        Ok(pool.borrow_mut().entry((index, kind)).or_insert(resolved).clone())
    }

    pub(super) fn link_call(
        &mut self,
        site: Site,
        kind: InvokeKind,
        index: MethodIndex,
        shape: CallShape,
    ) -> Result<Linked> {
        let resolved = match self.resolve_method(site.method.class, index, kind) {
            Ok(resolved) => resolved,
            Err(failure) => return self.link_added_method(site, kind, index).ok_or(failure),
        };
        let method = resolved.method.id();
        match resolved.call {
            Call::Polymorphic => self.link_dynamic_call(site, shape),
            Call::Fixed if kind == InvokeKind::Static => {
                self.initialize(method.class)?;
                let target = self.code_of(method)?;
                let op = self.short_cut(site, target, shape, None).unwrap_or_else(|| shape.static_call(target, None));
                Ok(Linked { op, active_use: Some(ActiveUse::Call { method, appendix: None }) })
            }
            Call::Fixed
                if kind == InvokeKind::Special
                    && self.has_unproven_receiver(site.method, site.body, &resolved, shape.args[0]) =>
            {
                Ok(Op::CallChecked.into())
            }
            Call::Fixed => {
                let target = self.code_of(method)?;
                Ok(self.short_cut(site, target, shape, None).unwrap_or_else(|| shape.fixed_call(target)).into())
            }
            Call::Select => self.link_dispatch(site, resolved, shape).map(Linked::from),
        }
    }

    fn link_added_method(&mut self, site: Site, kind: InvokeKind, index: MethodIndex) -> Option<Linked> {
        let from = self.class(site.method.class).clone();
        let call = from.def()?.method_ref(index)?;
        let native = self.runtime().added_method(self, from.id(), call, kind == InvokeKind::Static)?;
        Some(Op::CallAdded { native: NonNull::from(&*native.0) }.into())
    }

    /// The verifier lets any object pass for an interface, so only an interface's own `this` is sure to be one.
    pub(crate) fn has_unproven_receiver(
        &self,
        caller: MethodId,
        body: &Body,
        call: &ResolvedMethod,
        receiver: Reg,
    ) -> bool {
        let is_never_written = || body.insns.iter().filter_map(|insn| insn.result()).all(|(dst, _)| dst != receiver);
        self.class(caller.class).linked().is_interface()
            && !call.method.is_constructor()
            && (self.method(caller).access().is_static() || receiver != body.first_arg || !is_never_written())
    }

    /// Gives the target of the `invokespecial` that is running, if its receiver implements the calling interface.
    pub(super) fn check_special_receiver(&mut self, arguments: &[u32]) -> Result<MethodId> {
        let frame = self.activations(self.roots.top_frame).next().expect("an instruction is running");
        let insn = frame.code().bytecode().map(|bytecode| bytecode.body.insns[frame.position()]);
        let Some(Insn::Invoke { kind, method, .. }) = insn else { unreachable!("only a call is linked to this") };
        let caller = frame.method().class;
        let receiver = Obj::from_bits(arguments[0]).ok_or_else(|| self.null_pointer())?;
        let [receiver, interface] = [self.class_of(receiver), self.class(caller)].map(|class| class.linked().clone());
        if !receiver.is_subtype_of(&interface) {
            return Err(self.throw_link_error(&LinkError::ForeignReceiver { receiver, interface }, None));
        }
        Ok(self.resolve_method(interface.id, method, kind)?.method.id())
    }

    pub(super) fn link_dynamic_call(&mut self, site: Site, shape: CallShape) -> Result<Linked> {
        let target = self.resolve_dynamic_call(site.method, site.pc(), site.insn())?;
        self.link_target(target, shape)
    }

    /// What a dynamic call site, or a call of a signature-polymorphic method, is linked to.
    pub(crate) fn resolve_dynamic_call(&mut self, caller: MethodId, pc: u32, insn: Insn) -> Result<CallTarget> {
        let class = self.class(caller.class).clone();
        let (index, kind, descriptor) = match (insn, class.def()) {
            (Insn::InvokeDynamic { site, .. }, _) => return self.resolve_call_site(caller, pc, site),
            (Insn::InvokePolymorphic { method, site_type, .. }, Some(def)) => {
                (method, InvokeKind::Virtual, def.method_type(site_type))
            }
            (Insn::Invoke { kind, method, .. }, Some(def)) => {
                (method, kind, def.method_ref(method).map(|call| call.descriptor))
            }
            _ => unreachable!("{insn:?} is no call"),
        };
        let method = self.resolve_method(class.id(), index, kind)?.method.id();
        let descriptor = descriptor.ok_or_else(|| self.bad_constant(class.id()))?;
        self.resolve_polymorphic(caller, pc, method, descriptor)
    }

    fn link_target(&mut self, target: CallTarget, shape: CallShape) -> Result<Linked> {
        match target {
            // The class remembers the call site, which keeps the dispatcher or the native alive.
            CallTarget::Computed(computed) => Ok(Op::CallComputed { computed: NonNull::from(&*computed) }.into()),
            CallTarget::Native { native, .. } => Ok(Op::CallSite { native: NonNull::from(&*native) }.into()),
            CallTarget::Method { method, appendix } => {
                self.initialize(method.class)?;
                let op = shape.static_call(self.code_of(method)?, appendix);
                Ok(Linked { op, active_use: Some(ActiveUse::Call { method, appendix }) })
            }
        }
    }

    fn link_dispatch(&mut self, site: Site, call: ResolvedMethod, shape: CallShape) -> Result<Op> {
        let receiver = self.non_null(site.frame, shape.args[0])?;
        let (receiver, selector) = (self.heap.class_of(receiver), self.selector(call));
        let target = self.select_code(&selector, receiver)?;
        if let Some(op) = self.short_cut(site, target, shape, Some(receiver)) {
            return Ok(op);
        }
        let (count, result, dispatch) =
            (shape.args.len() as u8, shape.result, || site.frame.dispatch(&selector).into());
        Ok(match shape.few() {
            Some(args) if site.is_new() => Op::CallCached { result, receiver, args, target },
            Some(args) => Op::CallSelected { result, args, dispatch: dispatch() },
            None => {
                Op::CallSelectedMany { count, result, args: NonNull::from(shape.args).cast(), dispatch: dispatch() }
            }
        })
    }

    /// An op that pushes no frame. A dispatched call gives the class of receiver for which `target` is right.
    fn short_cut(
        &mut self,
        site: Site,
        target: NonNull<Code>,
        shape: CallShape,
        receiver: Option<ClassId>,
    ) -> Option<Op> {
        if !site.is_new() {
            return None;
        }
        // SAFETY: the target's class is one that the site's class, or the receiver, keeps alive.
        let code = unsafe { target.as_ref() };
        let Some(intrinsic) = code.intrinsic().map(NonNull::from) else {
            return match receiver {
                Some(receiver) => self.inline_cached(code, shape, receiver),
                None => self.inline(code, shape),
            };
        };
        let (is_wide, result, args) = (self.signature(code.method).result.slots() == 2, shape.result, shape.few()?);
        Some(match receiver {
            Some(receiver) => Op::CallIntrinsicCached { is_wide, result, receiver, args, intrinsic },
            None => Op::CallIntrinsic { is_wide, result, args, intrinsic },
        })
    }
}

pub(crate) fn invoke_of(kind: InvokeKind) -> Invoke {
    match kind {
        InvokeKind::Static => Invoke::Static,
        InvokeKind::Virtual => Invoke::Virtual,
        InvokeKind::Interface => Invoke::Interface,
        InvokeKind::Special => Invoke::Special,
        InvokeKind::Direct => Invoke::Direct,
        InvokeKind::Super => Invoke::Super,
    }
}
