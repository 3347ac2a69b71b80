//! The one way to walk a thread's frames, be they interpreted, compiled or inlined.
//!
//! Compiled frames lie on the thread's native stack, linked by their frame pointers. Wherever a run of them has called the
//! VM, the Java stack has a *marker*: an exit frame with the address of that call's record.
#![allow(unsafe_code)]

use std::ptr::{self, NonNull};

use clinit_compiler::{FrameLayout, Location, Place, Site, Symbol, Type};
use clinit_heap::GRANULE;

use super::{Code, Compiled, Frame, Shared, Vm};
use crate::{MethodId, Obj};

/// What a function's frame pointer points to, on every processor that we run on.
#[repr(C)]
pub(crate) struct FrameRecord {
    pub caller: NonNull<FrameRecord>,
    pub return_address: usize,
}

/// A frame of compiled code that has made a call.
#[derive(Clone, Copy)]
pub(crate) struct CompiledFrame<'vm> {
    pub code: &'vm Compiled,
    /// That of the function that it has called.
    callee: NonNull<FrameRecord>,
}

/// A method that is running.
#[derive(Clone, Copy)]
pub(crate) enum Activation<'vm> {
    Interpreted(Frame),
    Compiled(CompiledFrame<'vm>, &'vm FrameLayout),
}

impl Shared {
    /// The frame that made the call with this record, if it is compiled.
    pub(crate) fn caller_of(&self, callee: NonNull<FrameRecord>) -> Option<CompiledFrame<'_>> {
        // SAFETY: the record is on the stack of this thread, or of one that is stopped.
        let address = unsafe { callee.as_ref() }.return_address;
        Some(CompiledFrame { code: self.unit_map.with_call_before(address)?, callee })
    }

    /// The compiled frames directly under `frame`, innermost first.
    fn compiled_under(&self, frame: Frame) -> impl Iterator<Item = CompiledFrame<'_>> {
        let first = frame.gate().and_then(|record| self.caller_of(record));
        std::iter::successors(first, |inner| self.caller_of(inner.record()))
    }

    pub(crate) fn compiled_frames(&self, top: Option<Frame>) -> impl Iterator<Item = CompiledFrame<'_>> {
        Frame::all_from(top).flat_map(|frame| self.compiled_under(frame))
    }

    /// A thread's methods, innermost first.
    pub(crate) fn activations(&self, top: Option<Frame>) -> impl Iterator<Item = Activation<'_>> {
        Frame::all_from(top).flat_map(|frame| {
            let compiled = self.compiled_under(frame).flat_map(|frame| {
                let layouts = frame.site().into_iter().flat_map(move |site| frame.code.unit.frames_at(site));
                layouts.map(move |layout| Activation::Compiled(frame, layout))
            });
            (!frame.is_exit()).then_some(Activation::Interpreted(frame)).into_iter().chain(compiled)
        })
    }
}

impl<'vm> CompiledFrame<'vm> {
    /// Its own record, which leads to its caller.
    pub fn record(self) -> NonNull<FrameRecord> {
        // SAFETY: as in `caller_of`.
        unsafe { self.callee.as_ref() }.caller
    }

    fn home(self, index: u16) -> *mut u64 {
        let address = self.record().addr().get() - self.code.unit.homes as usize;
        ptr::with_exposed_provenance_mut::<u64>(address).wrapping_add(index.into())
    }

    fn return_offset(self) -> u32 {
        // SAFETY: as in `caller_of`.
        (unsafe { self.callee.as_ref() }.return_address - self.code.addresses.start) as u32
    }

    /// The site that [`divert`](Self::divert) has noted.
    pub fn diverted_from(self) -> Site {
        // SAFETY: every compiled frame has a first home.
        self.code.unit.sites[unsafe { self.home(0).read() } as usize]
    }

    /// `None` once the interpreter has taken the frame over.
    pub fn site(self) -> Option<Site> {
        let (unit, offset) = (&self.code.unit, self.return_offset());
        if unit.landing == Some(offset) {
            Some(self.diverted_from())
        } else {
            Some(unit.sites[unit.site_returning_to(offset)? as usize])
        }
    }

    /// Makes the frame leave for the interpreter when its call returns.
    pub fn divert(mut self) {
        let unit = &self.code.unit;
        if let Some((site, landing)) = unit.site_returning_to(self.return_offset()).zip(unit.landing) {
            // SAFETY: the first home is the VM's, and any call that has a site can return to the landing.
            unsafe {
                self.home(0).write(site.into());
                self.callee.as_mut().return_address = self.code.addresses.start + landing as usize;
            }
        }
    }

    /// A value as the interpreter's registers have it.
    pub fn value_at(self, Location { ty, place, .. }: Location) -> u64 {
        let word = match place {
            // SAFETY: the code has stored the value there. Of a narrow one it has written only the first half.
            Place::Home(index) if ty.is_wide() || ty == Type::Reference => unsafe { self.home(index).read() },
            // SAFETY: as above.
            Place::Home(index) => unsafe { self.home(index).cast::<u32>().read() }.into(),
            Place::Constant(index) => self.code.unit.constants[usize::from(index)] as u64,
            Place::Object(symbol) => {
                return self.code.bindings.object(Symbol(symbol.into())).map_or(0, Obj::bits).into();
            }
        };
        if ty == Type::Reference { word / u64::from(GRANULE) } else { word }
    }

    pub fn code_of<'a>(self, layout: &FrameLayout) -> &'a Code {
        self.code.bindings.code(layout.method).expect("a method that runs is bound")
    }
}

impl Activation<'_> {
    pub fn code(&self) -> &Code {
        match *self {
            Activation::Interpreted(frame) => frame.code(),
            Activation::Compiled(frame, layout) => frame.code_of(layout),
        }
    }

    pub fn method(self) -> MethodId {
        self.code().method
    }

    /// The index of the instruction that it is at.
    pub fn position(self) -> usize {
        match self {
            Activation::Interpreted(frame) => frame.position(),
            Activation::Compiled(_, layout) => layout.position as usize,
        }
    }

    /// The offset in the original bytecode. `None` in a native.
    pub fn original_pc(self) -> Option<u32> {
        self.code().bytecode().map(|bytecode| bytecode.body.pcs[self.position()])
    }

    pub fn for_each_reference(self, vm: &Vm, visit: impl FnMut(Obj)) {
        match self {
            Activation::Interpreted(frame) => frame.for_each_reference(vm, visit),
            Activation::Compiled(frame, layout) => {
                let references =
                    frame.code.unit.locations_in(layout).iter().filter(|location| location.ty == Type::Reference);
                references.filter_map(|&location| Obj::from_bits(frame.value_at(location) as u32)).for_each(visit);
            }
        }
    }
}
