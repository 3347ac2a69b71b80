//! The graph's values as Cranelift's, in whichever type is wanted of them.

use clinit_heap::GRANULE;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};

use super::{Emitter, MEMORY};
use crate::graph::{Op, Value};
use crate::{Link, Type};

/// A reference in the heap or in the interpreter counts granules, and in compiled code bytes.
pub(super) const REFERENCE_SHIFT: i64 = GRANULE.ilog2() as i64;

pub(super) fn machine_type(ty: Type) -> ir::Type {
    match ty {
        Type::Int => types::I32,
        Type::Long | Type::Reference => types::I64,
        Type::Float => types::F32,
        Type::Double => types::F64,
    }
}

impl Emitter<'_> {
    pub(super) fn value(&mut self, value: Value, wanted: Type) -> ir::Value {
        let node = &self.graph[value];
        let own = match node.op {
            Op::Constant(bits) => return self.constant(bits, wanted),
            Op::Link(link) => {
                let word = self.link(link);
                if node.ty == Type::Int { self.ins().ireduce(types::I32, word) } else { word }
            }
            _ => self.values[value.0 as usize].expect("a value is emitted before its uses"),
        };
        self.convert(own, node.ty, wanted)
    }

    pub(super) fn constant(&mut self, bits: i64, ty: Type) -> ir::Value {
        match ty {
            Type::Int => self.ins().iconst(types::I32, i64::from(bits as u32)),
            Type::Long => self.ins().iconst(types::I64, bits),
            Type::Reference => self.ins().iconst(types::I64, i64::from(bits as u32) << REFERENCE_SHIFT),
            Type::Float => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            Type::Double => self.ins().f64const(Ieee64::with_bits(bits as u64)),
        }
    }

    pub(super) fn link(&mut self, link: Link) -> ir::Value {
        let global = *self.link_names.entry(link).or_insert_with(|| {
            let name = ir::UserExternalName::new(0, self.links.len() as u32);
            let name = ir::ExternalName::User(self.cursor.func.declare_imported_user_function(name));
            self.links.push(link);
            self.cursor.func.create_global_value(ir::GlobalValueData::Symbol {
                name,
                offset: 0.into(),
                colocated: false,
                tls: false,
            })
        });
        self.ins().symbol_value(types::I64, global)
    }

    /// The value that has the same bits in the interpreter's registers.
    pub(super) fn convert(&mut self, value: ir::Value, from: Type, to: Type) -> ir::Value {
        use Type::*;
        match (from, to) {
            _ if from == to => value,
            (Int, Float) | (Float, Int) | (Long, Double) | (Double, Long) => {
                self.ins().bitcast(machine_type(to), MemFlagsData::new(), value)
            }
            (Reference, Int) => {
                let granules = self.ins().ushr_imm_u(value, REFERENCE_SHIFT);
                self.ins().ireduce(types::I32, granules)
            }
            (Int, Reference) => {
                let granules = self.ins().uextend(types::I64, value);
                self.ins().ishl_imm_u(granules, REFERENCE_SHIFT)
            }
            (Int, Long) => self.ins().uextend(types::I64, value),
            (Long, Int) => self.ins().ireduce(types::I32, value),
            _ => {
                let between = if from == Double || from == Int { Long } else { Int };
                let value = self.convert(value, from, between);
                self.convert(value, between, to)
            }
        }
    }

    /// From the bits in which the interpreter passes any result.
    pub(super) fn value_of_register_bits(&mut self, bits: ir::Value, ty: Type) -> ir::Value {
        self.convert(bits, Type::Long, ty)
    }

    /// Loads a value from where it is kept as the heap keeps it.
    pub(super) fn load_as(&mut self, ty: Type, address: ir::Value, offset: i32) -> ir::Value {
        if ty == Type::Reference {
            let granules = self.ins().uload32(MEMORY, address, offset);
            return self.ins().ishl_imm_u(granules, REFERENCE_SHIFT);
        }
        self.ins().load(machine_type(ty), MEMORY, address, offset)
    }

    /// A value as the heap keeps it.
    pub(super) fn stored_form(&mut self, value: Value) -> ir::Value {
        let ty = self.graph[value].ty;
        self.value(value, if ty == Type::Reference { Type::Int } else { ty })
    }
}
