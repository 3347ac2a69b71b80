//! Linking calls. A call is first linked to the cheapest op that fits what it has met. If that op ever stops, the call
//! is linked again, to the general one.

use std::ptr::NonNull;

use clinit_ir::{InvokeKind, Reg};
use clinit_linker::{self as linker, Call, Invoke, ResolvedMethod};
use clinit_model::{MethodIndex, MethodTypeIndex};

use super::Code;
use super::link::{Linked, Site};
use super::op::{FewArgs, Op};
use crate::{CallTarget, ClassId, Obj, Result, Thread};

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

impl Thread {
    pub(super) fn resolve_method(
        &mut self,
        from: ClassId,
        index: MethodIndex,
        kind: InvokeKind,
    ) -> Result<ResolvedMethod> {
        let class = self.class(from).linked().clone();
        let reference = class.def().and_then(|def| def.method_ref(index)).ok_or_else(|| self.bad_constant(from))?;
        self.linking(|t| linker::resolve_method(t, &class, reference, invoke_of(kind)))
    }

    pub(super) fn link_call(
        &mut self,
        site: Site,
        kind: InvokeKind,
        index: MethodIndex,
        shape: CallShape,
    ) -> Result<Linked> {
        let resolved = self.resolve_method(site.method.class, index, kind)?;
        let method = resolved.method.id();
        match resolved.call {
            Call::Polymorphic => {
                let class = self.class(site.method.class).clone();
                let reference = class.def().and_then(|def| def.method_ref(index)).expect("it was just resolved");
                let target = self.resolve_polymorphic(site.method, site.pc(), method, reference.descriptor)?;
                self.link_target(target, shape)
            }
            Call::Fixed if kind == InvokeKind::Static => {
                self.initialize(method.class)?;
                let target = self.code_of(method)?;
                let op = self.short_cut(site, target, shape, None).unwrap_or_else(|| shape.static_call(target, None));
                Ok(Linked { op, initialized: Some(method.class) })
            }
            Call::Fixed => {
                let target = self.code_of(method)?;
                Ok(self.short_cut(site, target, shape, None).unwrap_or_else(|| shape.fixed_call(target)).into())
            }
            Call::Select => self.link_dispatch(site, resolved, shape).map(Linked::from),
        }
    }

    /// Dex's `invoke-polymorphic`.
    pub(super) fn link_polymorphic(
        &mut self,
        site: Site,
        index: MethodIndex,
        ty: MethodTypeIndex,
        shape: CallShape,
    ) -> Result<Linked> {
        let class = self.class(site.method.class).clone();
        let method = self.resolve_method(class.id(), index, InvokeKind::Virtual)?.method.id();
        let descriptor =
            class.def().and_then(|def| def.method_type(ty)).ok_or_else(|| self.bad_constant(class.id()))?;
        let target = self.resolve_polymorphic(site.method, site.pc(), method, descriptor)?;
        self.link_target(target, shape)
    }

    pub(super) fn link_target(&mut self, target: CallTarget, shape: CallShape) -> Result<Linked> {
        match target {
            CallTarget::Computed(dispatcher) => Ok(Op::CallComputed { dispatcher }.into()),
            // The class remembers the call site, and so the native.
            CallTarget::Native { native, .. } => Ok(Op::CallNative { native: NonNull::from(&*native.0) }.into()),
            CallTarget::Method { method, appendix } => {
                self.initialize(method.class)?;
                Ok(Linked { op: shape.static_call(self.code_of(method)?, appendix), initialized: Some(method.class) })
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
        let (count, result, selector) = (shape.args.len() as u8, shape.result, NonNull::from(&*selector));
        Ok(match shape.few() {
            Some(args) if site.is_new() => Op::CallCached { result, receiver, args, target },
            Some(args) => Op::CallSelected { result, args, selector },
            None => Op::CallSelectedMany { count, result, args: NonNull::from(shape.args).cast(), selector },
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

fn invoke_of(kind: InvokeKind) -> Invoke {
    match kind {
        InvokeKind::Static => Invoke::Static,
        InvokeKind::Virtual => Invoke::Virtual,
        InvokeKind::Interface => Invoke::Interface,
        InvokeKind::Special => Invoke::Special,
        InvokeKind::Direct => Invoke::Direct,
        InvokeKind::Super => Invoke::Super,
    }
}
