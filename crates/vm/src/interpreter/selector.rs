//! Dispatch tables. There is one for each method that is called, not for each class: most methods never are.

use std::cell::{Cell, UnsafeCell};
use std::ptr::NonNull;
use std::rc::Rc;

use clinit_ir::Insn;
use clinit_linker::{self as linker, Invoke, LinkError, ResolvedMethod, Signature};

use super::op::Op;
use super::{Code, Frame};
use crate::{ClassId, MethodId, Result, Thread, Thrown, Vm};

type Entry = (ClassId, Option<NonNull<Code>>);

const EMPTY: Entry = (ClassId(0), None);
const FIRST_CAPACITY: usize = 4;

/// What one call selects for each class of receiver that it has met.
pub(crate) struct Selector {
    /// Open addressing, a power of two in size and at most a quarter full, so that the first probe nearly always decides.
    targets: UnsafeCell<Box<[Entry]>>,
    count: Cell<usize>,
    call: ResolvedMethod,
}

impl Selector {
    fn new(call: ResolvedMethod) -> Selector {
        Selector { targets: UnsafeCell::new([EMPTY; FIRST_CAPACITY].into()), count: Cell::new(0), call }
    }

    #[inline(always)]
    fn targets(&self) -> &[Entry] {
        // SAFETY: no method of the selector calls out while it holds this.
        unsafe { &*self.targets.get() }
    }

    /// `None` also for the class of null, which is that of an empty entry.
    #[inline(always)]
    pub(super) fn target(&self, receiver: ClassId) -> Option<NonNull<Code>> {
        let targets = self.targets();
        let mut index = receiver.0 as usize;
        loop {
            // SAFETY: the length is a power of two.
            let (class, target) = unsafe { *targets.get_unchecked(index & (targets.len() - 1)) };
            if class == receiver || class == EMPTY.0 {
                return target;
            }
            index += 1;
        }
    }

    fn learn(&self, receiver: ClassId, target: NonNull<Code>) {
        self.count.set(self.count.get() + 1);
        if self.count.get() * 4 > self.targets().len() {
            self.rebuild(|_| true);
        }
        // SAFETY: nothing else refers to the table.
        insert(unsafe { &mut *self.targets.get() }, (receiver, Some(target)));
    }

    fn rebuild(&self, keep: impl Fn(ClassId) -> bool) {
        let kept = self.targets().iter().filter(|&&(class, _)| class != EMPTY.0 && keep(class));
        let mut targets = vec![EMPTY; (self.count.get() * 4).next_power_of_two().max(FIRST_CAPACITY)];
        kept.for_each(|&entry| insert(&mut targets, entry));
        // SAFETY: nothing else refers to the table.
        unsafe { *self.targets.get() = targets.into() };
    }

    fn retain(&self, keep: impl Fn(ClassId) -> bool) {
        let count = self.targets().iter().filter(|&&(class, _)| class != EMPTY.0 && keep(class)).count();
        if self.count.replace(count) != count {
            self.rebuild(keep);
        }
    }
}

fn insert(targets: &mut [Entry], entry: Entry) {
    let probes = (entry.0.0 as usize..).map(|index| index % targets.len());
    let free = probes.into_iter().find(|&index| targets[index].0 == EMPTY.0).expect("the probes never end");
    targets[free] = entry;
}

impl Vm {
    pub(super) fn selector(&self, call: ResolvedMethod) -> Rc<Selector> {
        let mut selectors = self.class(call.named.id).running().selectors.borrow_mut();
        selectors.entry(call.method.id()).or_insert_with(|| Rc::new(Selector::new(call))).clone()
    }

    /// Drops what calls have learnt about classes that are gone, since their ids will be used again.
    pub(crate) fn forget_unloaded_receivers(&self) {
        let is_alive = |class| self.classes.get(class).is_some();
        for running in self.classes.iter().filter_map(|class| class.running_if_used()) {
            running.selectors.borrow().values().for_each(|selector| selector.retain(is_alive));
            let codes = running.methods.iter().filter_map(|method| method.get()).flat_map(|method| method.codes());
            for op in codes.flat_map(|code| &code.ops) {
                if op.get().cached_receiver().is_some_and(|receiver| !is_alive(receiver)) {
                    op.set(Op::Unlinked);
                }
            }
        }
    }
}

impl Op {
    pub(super) fn cached_receiver(self) -> Option<ClassId> {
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
    pub(super) fn select_code(&mut self, selector: &Selector, receiver: ClassId) -> Result<NonNull<Code>> {
        if let Some(target) = selector.target(receiver) {
            return Ok(target);
        }
        let selected = linker::select(self, self.class(receiver).linked(), &selector.call);
        let selected = selected.map_err(|error| self.throw_selection_error(&error, selector.call.invoke))?;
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
    fn throw_selection_error(&mut self, error: &LinkError, invoke: Invoke) -> Thrown {
        if self.roots.top_frame.and_then(|frame| self.has_linked_call(frame)) != Some(true) {
            return self.throw_link_error(error, None);
        }
        let rendered = error.render_at_linked_call(self, invoke);
        self.throw_with(rendered.class.name(), rendered.message.as_deref(), None)
    }

    /// Whether the call that `frame` is at has worked before, or another that shares its entry in the class's pool.
    fn has_linked_call(&self, frame: Frame) -> Option<bool> {
        let call = |insn: &Insn| match *insn {
            Insn::Invoke { kind, method, .. } => Some((kind, method)),
            _ => None,
        };
        let own = call(&frame.code().bytecode()?.body.insns[frame.position()])?;
        let methods = self.class(frame.method().class).running().methods.iter().filter_map(|method| method.get());
        let codes = methods.flat_map(|method| method.codes());
        let mut sites = codes.filter_map(|code| Some(code.bytecode()?.body.insns.iter().zip(&code.ops))).flatten();
        Some(sites.any(|(insn, op)| call(insn) == Some(own) && !matches!(op.get(), Op::Unlinked)))
    }

    /// The method that a virtual or interface call of `method` runs on an instance of `receiver`.
    pub fn select(&mut self, receiver: ClassId, method: MethodId) -> Result<MethodId> {
        let known = self.class(method.class).running().selectors.borrow().get(&method).cloned();
        let selector = match known {
            Some(selector) => selector,
            None => match ResolvedMethod::of(self.linked_method(method)) {
                call if call.call == linker::Call::Select => self.selector(call),
                _ => return Ok(method),
            },
        };
        let code = self.select_code(&selector, receiver)?;
        // SAFETY: the code is of a supertype of the receiver, which is alive.
        Ok(unsafe { code.as_ref() }.method)
    }
}
