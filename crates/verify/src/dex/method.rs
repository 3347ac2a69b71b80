//! The verifier of one method: its registers, and the ways in which instructions read and write them.

use clinit_dex::{CodeItem, DexFile, MethodIdx, ProtoId, Reg};
use clinit_model::Method;

use super::budget::Budget;
use super::flow::Frames;
use super::hierarchy::{Fit, Hierarchy, Name};
use super::layout::Layout;
use super::types::Type;
use super::{Assumption, Check};

pub(super) struct MethodVerifier<'v, 'a> {
    pub dex: &'a DexFile,
    pub method: Method<'a>,
    pub proto: ProtoId<'a>,
    pub code: CodeItem<'a>,
    /// The private methods of the class being verified, sorted.
    pub private_methods: &'v [MethodIdx],
    pub layout: &'v Layout<'a>,
    pub hierarchy: &'v mut Hierarchy<'a>,
    pub frames: &'v mut Frames,
    pub budget: &'v mut Budget,
    pub assumptions: &'v mut Vec<Assumption>,

    pub pc: u32,
    pub registers: &'v mut [Type],
    pub state: State,
    /// What the last instruction left for `move-result`.
    pub result: Type,
    /// What this block, if it is a handler, has for `move-exception`.
    pub caught: Type,
}

/// What is known at an instruction, apart from the types of the registers.
#[derive(Clone, Copy)]
pub(super) struct State {
    /// False in a constructor until it has called `super(...)` or `this(...)`.
    pub is_constructed: bool,
    /// How many monitors are held, if that is the same on every path.
    pub locks: Option<u8>,
}

impl MethodVerifier<'_, '_> {
    /// Gives the arguments their declared types. A dex method receives them in its last registers.
    pub fn receive_arguments(&mut self) -> Check {
        let (count, end) = (self.code.ins_size, self.code.registers_size);
        let mut next = end - count;
        if !self.method.access().is_static() {
            if count == 0 {
                reject!("expected 0 args, but method is not static");
            }
            let own = self.hierarchy.own;
            self.state.is_constructed = !self.method.is_constructor() || self.hierarchy.is_object(own);
            self.set(next, if self.state.is_constructed { Type::of(own) } else { Type::UninitializedThis });
            next += 1;
        }
        for parameter in self.proto.parameters.iter() {
            let ty = self.hierarchy.declared(parameter);
            let width = 1 + u16::from(ty.is_low_half());
            if end - next < width {
                reject!("expected {count} args, found more ({})", self.dex.type_descriptor(parameter)?);
            }
            self.set(next, ty);
            next += width;
        }
        if next != end {
            reject!("expected {count} arguments, found {}", count - (end - next));
        }
        Ok(())
    }

    #[inline]
    pub fn get(&self, register: Reg) -> Type {
        self.registers[usize::from(register)]
    }

    /// The type of the next register, where a `long` or a `double` has its high half. `Undefined` if there is no such
    /// register.
    pub fn get_high(&self, register: Reg) -> Type {
        self.registers.get(usize::from(register) + 1).copied().unwrap_or(Type::Undefined)
    }

    /// Sets a register's type. For a `long` or a `double`, it sets the next register too.
    #[inline]
    pub fn set(&mut self, register: Reg, ty: Type) {
        self.registers[usize::from(register)] = ty;
        if ty.is_low_half() {
            self.registers[usize::from(register) + 1] = ty.high_half();
        }
    }

    pub fn set_pair(&mut self, register: Reg, halves: [Type; 2]) {
        self.registers[register.into()..][..2].copy_from_slice(&halves);
    }

    /// Changes every register that holds `old`.
    pub fn replace(&mut self, old: Type, new: Type) {
        self.registers.iter_mut().filter(|ty| **ty == old).for_each(|ty| *ty = new);
    }

    /// Requires that a register can be used as the declared type `wanted`.
    #[inline]
    pub fn expect(&mut self, register: Reg, wanted: Type) -> Check {
        let ty = self.get(register);
        let fits = match wanted {
            Type::Reference { name, .. } => self.admits(register, name),
            _ => ty.fits(wanted),
        };
        if !fits {
            reject!("register v{register} has type {} but expected {}", self.show(ty), self.show(wanted));
        }
        if wanted.is_low_half() && !ty.pairs_with(self.get_high(register)) {
            reject!("wide register v{register} has type {}/{}", self.show(ty), self.show(self.get_high(register)));
        }
        Ok(())
    }

    /// Whether the register may be passed, stored or returned as a `wanted`.
    #[inline]
    pub fn admits(&mut self, register: Reg, wanted: Name) -> bool {
        let fit = self.hierarchy.fit(self.get(register), wanted);
        // Even a class that is missing now may be there when the code runs: the loader may be one that cannot be read.
        if fit == Fit::Unproven {
            self.assume(register, wanted);
        }
        fit != Fit::No
    }

    /// Records that the VM must check, when this instruction runs, that the register holds null or a `wanted`.
    pub fn assume(&mut self, register: Reg, wanted: Name) {
        let (method, pc) = (self.method.index(), self.pc);
        self.assumptions.extend(wanted.type_idx().map(|class| Assumption { method, pc, register, class }));
    }

    pub fn show(&mut self, ty: Type) -> String {
        self.hierarchy.show(ty)
    }
}
