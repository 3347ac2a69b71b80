//! Reading and writing the heap and the VM's tables, allocating, and locking.

use clinit_heap::{ARRAY_BASE, ARRAY_LENGTH, CARD, GRANULE, Kind, LOCK_WORD};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, MemFlagsData, types};

use super::values::{REFERENCE_SHIFT, machine_type};
use super::{Emitter, MEMORY, ORDERS_STORES};
use crate::graph::{Access, Alias, StateId, Value};
use crate::{Cause, Gate, Link, Order, Type, class_row, subtype_cache};

const ATOMIC: MemFlagsData = MemFlagsData::trusted();

fn type_in_memory(kind: Kind) -> ir::Type {
    ir::Type::int_with_byte_size(kind.size() as u16).expect("a field has a size")
}

/// A place in the heap: `distance` bytes after `offset`, which counts from the heap's start.
#[derive(Clone, Copy)]
struct Place {
    offset: ir::Value,
    distance: i64,
}

impl Emitter<'_> {
    /// A register, and a displacement from it. Where the heap lies low enough, its start is part of the second.
    fn address(&mut self, Place { offset, distance }: Place) -> (ir::Value, i32) {
        let heap = self.target.heap as i64;
        match i32::try_from(heap + distance) {
            Ok(displacement) if cfg!(target_arch = "x86_64") => (offset, displacement),
            _ => (self.ins().iadd_imm_s(offset, heap), distance as i32),
        }
    }

    fn whole_address(&mut self, place: Place) -> ir::Value {
        let whole = self.target.heap as i64 + place.distance;
        self.ins().iadd_imm_s(place.offset, whole)
    }

    fn place(&mut self, access: Access, base: Value, index: Option<Value>) -> Place {
        let offset = self.value(base, if access.alias == Alias::Raw { Type::Long } else { Type::Reference });
        let (distance, size) = (i64::from(access.offset), access.kind.size());
        match index.map(|index| (index, self.graph.constant_in(index))) {
            None => Place { offset, distance },
            Some((_, Some(index @ 0..0x10_0000))) => Place { offset, distance: distance + index * i64::from(size) },
            Some((index, _)) => {
                let index = self.value(index, Type::Int);
                let index = self.ins().uextend(types::I64, index);
                let bytes = if size == 1 { index } else { self.ins().ishl_imm_u(index, i64::from(size.ilog2())) };
                Place { offset: self.ins().iadd(offset, bytes), distance }
            }
        }
    }

    /// It counts from the heap's start as any other does, even if it is of memory outside.
    pub(super) fn raw_address(&mut self, object: Value, offset: Value, is_in_heap: Value) -> ir::Value {
        let heap = self.target.heap as i64;
        let (mut base, offset) = (self.value(object, Type::Reference), self.value(offset, Type::Long));
        if self.graph.constant_in(is_in_heap) != Some(1) {
            let address_zero = self.constant(-heap, Type::Long);
            base = self.ins().select(base, base, address_zero);
        }
        self.ins().iadd(base, offset)
    }

    pub(super) fn header_word(&mut self, object: Value, distance: u32) -> ir::Value {
        let place = Place { offset: self.value(object, Type::Reference), distance: distance.into() };
        let (address, displacement) = self.address(place);
        self.load_as(Type::Int, address, displacement)
    }

    pub(super) fn load(&mut self, access: Access, ty: Type, base: Value, index: Option<Value>) -> ir::Value {
        let (place, stored) = (self.place(access, base, index), type_in_memory(access.kind));
        let bits = if access.order == Order::Plain || ORDERS_STORES {
            let (address, displacement) = self.address(place);
            if access.kind.size() >= 4 {
                return self.load_as(ty, address, displacement);
            }
            self.ins().load(stored, MEMORY, address, displacement)
        } else {
            let address = self.whole_address(place);
            self.ins().atomic_load(stored, ATOMIC, address)
        };
        match access.kind {
            Kind::Byte | Kind::Short => self.ins().sextend(types::I32, bits),
            Kind::Boolean | Kind::Char => self.ins().uextend(types::I32, bits),
            kind => self.convert(bits, if kind.slots() == 2 { Type::Long } else { Type::Int }, ty),
        }
    }

    fn bits_to_store(&mut self, value: Value, kind: Kind) -> ir::Value {
        let bits = self.value(value, if kind.slots() == 2 { Type::Long } else { Type::Int });
        if kind.size() < 4 { self.ins().ireduce(type_in_memory(kind), bits) } else { bits }
    }

    pub(super) fn store(&mut self, access: Access, dirties: bool, value: Value, base: Value, index: Option<Value>) {
        let (place, kind, own_type) = (self.place(access, base, index), access.kind, self.graph[value].ty);
        // A reference is stored with release order, so that whoever loads it finds the object whole.
        let releases = access.order == Order::OneWay || kind == Kind::Reference;
        if access.order == Order::Volatile || releases && !ORDERS_STORES {
            let (bits, address) = (self.bits_to_store(value, kind), self.whole_address(place));
            if ORDERS_STORES {
                // An exchange is a cheaper fence than the one that Cranelift would put after a store.
                self.ins().atomic_rmw(type_in_memory(kind), ATOMIC, AtomicRmwOp::Xchg, address, bits);
            } else {
                self.ins().atomic_store(ATOMIC, bits, address);
            }
        } else {
            let is_whole_float = own_type.is_floating() && machine_type(own_type).bytes() == kind.size();
            let bits = if is_whole_float { self.value(value, own_type) } else { self.bits_to_store(value, kind) };
            let (address, displacement) = self.address(place);
            self.ins().store(MEMORY, bits, address, displacement);
        }
        if dirties {
            // The collector looks at all the fields of an object whose start is dirty.
            let is_field = matches!(access.alias, Alias::Field(_));
            self.dirty(if is_field { Place { distance: 0, ..place } } else { place });
        }
    }

    /// The write barrier. Cards count down from the heap's start.
    fn dirty(&mut self, Place { offset, distance }: Place) {
        let offset = if distance == 0 { offset } else { self.ins().iadd_imm_s(offset, distance) };
        let card = self.ins().ushr_imm_u(offset, i64::from(CARD.ilog2()));
        let place = Place { offset: self.ins().ineg(card), distance: -1 };
        let ((address, displacement), one) = (self.address(place), self.ins().iconst(types::I8, 1));
        self.ins().store(MEMORY, one, address, displacement);
    }

    pub(super) fn exchange(&mut self, kind: Kind, expected: Value, value: Value, address: Value) -> ir::Value {
        let [expected, value] = [expected, value].map(|operand| self.bits_to_store(operand, kind));
        let place = Place { offset: self.value(address, Type::Long), distance: 0 };
        let address = self.whole_address(place);
        let found = self.ins().atomic_cas(ATOMIC, address, expected, value);
        if kind != Kind::Reference {
            return found;
        }
        self.dirty(place);
        self.convert(found, Type::Int, Type::Reference)
    }

    pub(super) fn fence(&mut self, order: Order) {
        if order == Order::Volatile || !ORDERS_STORES {
            self.ins().fence();
        }
    }

    pub(super) fn column(&mut self, class: Value, column: u8, ty: Type) -> ir::Value {
        let (class, rows) = (self.value(class, Type::Long), self.link(Link::ClassRows));
        let row = self.ins().ishl_imm_u(class, i64::from((4 * class_row::WORDS).ilog2()));
        let row = self.ins().iadd(rows, row);
        self.load_as(ty, row, 4 * i32::from(column))
    }

    pub(super) fn search(&mut self, class: Value, target: Value) -> ir::Value {
        let [class, target] = [class, target].map(|operand| self.value(operand, Type::Long));
        let spread = self.ins().imul_imm_u(class, i64::from(subtype_cache::SPREAD));
        let index = self.ins().bxor(spread, target);
        let index = self.ins().band_imm_u(index, subtype_cache::ENTRIES as i64 - 1);
        let (entries, offset) = (self.link(Link::SubtypeCache), self.ins().ishl_imm_u(index, 3));
        let entry = self.ins().iadd(entries, offset);
        let entry = self.load_as(Type::Long, entry, 0);
        let high = self.ins().ishl_imm_u(class, i64::from(subtype_cache::CLASS_SHIFT));
        let low = self.ins().ishl_imm_u(target, 1);
        let question = self.ins().iadd(high, low);
        let answer = self.ins().bxor(entry, question);
        let is_missing = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, answer, 1);

        let next = self.new_block();
        let found = self.cursor.func.dfg.append_block_param(next, types::I64);
        let ask = self.aside(|emitter| {
            let answer = emitter.ask_rarely(Gate::Search, &[class, target]);
            emitter.ins().jump(next, &[answer.into()]);
        });
        self.ins().brif(is_missing, ask, &[], next, &[answer.into()]);
        self.go_to_block(next, false);
        self.ins().ireduce(types::I32, found)
    }

    pub(super) fn new_instance(&mut self, class: Value, size: u32, state: StateId) -> ir::Value {
        self.allocate(class, state, |emitter| emitter.constant((size / GRANULE).into(), Type::Long))
    }

    pub(super) fn new_array(&mut self, class: Value, length: Value, element_size: u8, state: StateId) -> ir::Value {
        let padded_base = i64::from(ARRAY_BASE + GRANULE - 1);
        let array = self.allocate(class, state, |emitter| match emitter.graph.constant_in(length) {
            Some(length) => {
                emitter.constant((padded_base + length * i64::from(element_size)) >> REFERENCE_SHIFT, Type::Long)
            }
            None => {
                let length = emitter.value(length, Type::Long);
                let bytes = emitter.ins().ishl_imm_u(length, i64::from(element_size.ilog2()));
                let bytes = emitter.ins().iadd_imm_s(bytes, padded_base);
                emitter.ins().ushr_imm_u(bytes, REFERENCE_SHIFT)
            }
        });
        self.initialize(array, ARRAY_LENGTH, length);
        array
    }

    /// Cuts an object from the thread's buffer, which is zeroed. When it is time to collect, the interpreter does so.
    fn allocate(&mut self, class: Value, state: StateId, granules: impl Fn(&mut Self) -> ir::Value) -> ir::Value {
        let ([next_free, limit], thread) = (self.target.thread.buffer, self.thread());
        let [start, limit] = [next_free, limit].map(|field| self.ins().uload32(MEMORY, thread, field));
        let size = granules(self);
        let end = self.ins().iadd(start, size);
        let is_full = self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);

        let (exit, next) = (self.exit(state, Cause::Check), self.new_block());
        let granule = self.cursor.func.dfg.append_block_param(next, types::I64);
        let refill = self.aside(|emitter| {
            let size = granules(emitter);
            let start = emitter.ask_rarely(Gate::Allocate, &[size]);
            emitter.ins().brif(start, next, &[start.into()], exit, &[]);
        });
        self.divert_if(is_full, refill);
        self.ins().istore32(MEMORY, end, thread, next_free);
        self.ins().jump(next, &[start.into()]);
        self.go_to_block(next, false);
        let object = self.ins().ishl_imm_u(granule, REFERENCE_SHIFT);
        self.initialize(object, 0, class);
        object
    }

    fn initialize(&mut self, object: ir::Value, distance: u32, word: Value) {
        let word = self.value(word, Type::Int);
        let (address, displacement) = self.address(Place { offset: object, distance: distance.into() });
        self.ins().store(MEMORY, word, address, displacement);
    }

    /// Only the first entry of a free monitor is inline, and the exit from that.
    pub(super) fn monitor(&mut self, object: Value, enters: bool, state: StateId) {
        let object = self.value(object, Type::Reference);
        let word = self.whole_address(Place { offset: object, distance: LOCK_WORD.into() });
        let (free, own) = (self.constant(0, Type::Int), self.thread_field(Type::Int, self.target.thread.lock_word));
        let (before, after, gate) =
            if enters { (free, own, Gate::EnterMonitor) } else { (own, free, Gate::ExitMonitor) };
        let found = self.ins().atomic_cas(ATOMIC, word, before, after);
        let has_failed = self.ins().icmp(IntCC::NotEqual, found, before);

        let (exit, next) = (self.exit(state, Cause::Check), self.new_block());
        let try_harder = self.aside(|emitter| {
            let is_done = emitter.ask_rarely(gate, &[object]);
            emitter.ins().brif(is_done, next, &[], exit, &[]);
        });
        self.ins().brif(has_failed, try_harder, &[], next, &[]);
        self.go_to_block(next, false);
    }
}
