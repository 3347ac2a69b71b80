//! Makes a dex class of a generated method. Opcodes go by their names in smali.

use std::collections::HashMap;

use clinit_dex::access::{CONSTRUCTOR, PUBLIC};
use clinit_dex::{FieldId, FieldIdx, MethodId, MethodIdx, Opcode, ProtoIdx, SwitchKind};
use clinit_patch::tree::{self, Class, Code, Id, Op, Operand, Payload, Pool, Proto, Try};

use super::library::{Descriptor, Field, Invoke, Method, OWN_FIELD, ROLL, SMALL, SUBJECT};
use super::statement::{Body, Condition, Kind, Label, SLOTS, Slot, Statement};

/// For indices, lengths and conditions.
const SCRATCH: Slot = SLOTS as Slot + 1;
/// Arguments arrive in the last registers.
const THIS: Slot = SCRATCH + 1;

pub fn class(body: &Body, pool: &mut Pool) -> Class {
    let mut class = Class::new(pool.add_type(SUBJECT), PUBLIC, Some(pool.add_type(SMALL)));
    class.fields.push(tree::Field { id: field_id(OWN_FIELD, pool), access_flags: 0, annotations: Vec::new() });
    if !body.is_constructor {
        let call = Statement::Call { dst: 0, method: Method::constructor(SMALL), arguments: vec![0] };
        let statements = vec![call, Statement::Return(None)];
        class.methods.push(method(&Body { is_constructor: true, result: "V", statements, handlers: Vec::new() }, pool));
    }
    class.methods.push(method(body, pool));
    class
}

fn method(body: &Body, pool: &mut Pool) -> tree::Method {
    let mut assembler = Assembler { pool, ops: Vec::new(), places: HashMap::new() };
    assembler.emit("move-object", &[0, THIS], Operand::None);
    body.statements.iter().for_each(|statement| assembler.statement(statement));
    let code = Some(assembler.finish(body));
    if body.is_constructor {
        return tree::Method::new(method_id(Method::constructor(SUBJECT), pool), PUBLIC | CONSTRUCTOR, code);
    }
    let id = method_id(Method::new(Invoke::Virtual, SUBJECT, "run", &[], body.result), pool);
    tree::Method { is_virtual: true, ..tree::Method::new(id, PUBLIC, code) }
}

/// Until it is finished, branches hold the generator's labels.
struct Assembler<'a, 'p> {
    pool: &'a mut Pool<'p>,
    ops: Vec<Op>,
    places: HashMap<Label, tree::Label>,
}

impl Assembler<'_, '_> {
    fn statement(&mut self, statement: &Statement) {
        let branch = |label: Label| Operand::Branch(label as tree::Label);
        match *statement {
            Statement::Mark(label) | Statement::Target(label, _) => self.mark(label),
            Statement::Catch { label, dst, .. } => {
                self.mark(label);
                self.emit("move-exception", &[dst], Operand::None);
            }
            Statement::Goto(target) => self.emit("goto", &[], branch(target)),
            Statement::If(Condition::Roll, target) => {
                self.call(SCRATCH, ROLL, &[]);
                self.emit("if-nez", &[SCRATCH], branch(target));
            }
            Statement::If(Condition::IsNull(object), target) => self.emit("if-eqz", &[object], branch(target)),
            Statement::If(Condition::IsNotInstance(object, class), target) => {
                self.with_type("instance-of", &[SCRATCH, object], class);
                self.emit("if-eqz", &[SCRATCH], branch(target));
            }
            Statement::Switch(key, [default, case]) => {
                let cases = vec![(1, case as tree::Label)];
                self.with_payload("packed-switch", key, Payload::Switch { kind: SwitchKind::Packed, cases });
                self.emit("goto", &[], branch(default));
            }
            Statement::Return(None) => self.emit("return-void", &[], Operand::None),
            Statement::Return(Some((value, kind))) => self.emit(&for_kind("return", kind), &[value], Operand::None),
            Statement::Throw(exception) => self.emit("throw", &[exception], Operand::None),
            Statement::Constant { dst, kind, value } => self.constant(dst, kind, value),
            Statement::Text { dst } => {
                let text = self.pool.add_string("text");
                self.emit("const-string", &[dst], Operand::Id(text.into()));
            }
            Statement::Move { dst, src, kind } => self.emit(&for_kind("move", kind), &[dst, src], Operand::None),
            Statement::Increment(slot) => self.emit("add-int/2addr", &[slot, slot], Operand::None),
            Statement::New { dst, class, .. } => self.with_type("new-instance", &[dst], class),
            Statement::NewArray { dst, array } => {
                self.constant(SCRATCH, Kind::Int, 2);
                self.with_type("new-array", &[dst, SCRATCH], array);
            }
            Statement::Length { dst, array } => self.emit("array-length", &[dst, array], Operand::None),
            Statement::Load { dst, array, element } => self.element_access("aget", dst, array, element),
            Statement::Store { src, array, element } => self.element_access("aput", src, array, element),
            Statement::Get { dst, object, field } => self.field_access("get", dst, object, field),
            Statement::Put { src, object, field } => self.field_access("put", src, object, field),
            Statement::Call { dst, method, ref arguments } => self.call(dst, method, arguments),
            Statement::Cast { slot, class } => self.with_type("check-cast", &[slot], class),
            Statement::Lock(object) => {
                self.emit("monitor-enter", &[object], Operand::None);
                self.emit("monitor-exit", &[object], Operand::None);
            }
            Statement::FilledArray { dst, array, element } => {
                let ty = self.pool.add_type(array);
                self.with_register_list("filled-new-array", &[element, element], ty.into());
                self.emit("move-result-object", &[dst], Operand::None);
            }
            Statement::FillArray { array, element_size } => {
                let data = vec![0x41; 2 * usize::from(element_size)];
                self.with_payload(
                    "fill-array-data",
                    array,
                    Payload::Array { element_width: element_size, count: 2, data },
                );
            }
            Statement::Shuffle { .. }
            | Statement::CallSubroutine(_)
            | Statement::EnterSubroutine { .. }
            | Statement::LeaveSubroutine { .. } => unreachable!("only a class file has these"),
        }
    }

    fn constant(&mut self, dst: Slot, kind: Kind, value: i8) {
        let mut op = Op::new(opcode(if kind == Kind::Long { "const-wide/16" } else { "const/16" }), dst, Operand::None);
        op.units[1] = value as u16;
        self.ops.push(op);
    }

    fn element_access(&mut self, verb: &str, value: Slot, array: Slot, element: Descriptor) {
        self.constant(SCRATCH, Kind::Int, 0);
        let mut op = Op::new(opcode(&for_type(verb, element)), value, Operand::None);
        op.units[1] = u16::from_le_bytes([array, SCRATCH]);
        self.ops.push(op);
    }

    fn field_access(&mut self, verb: &str, value: Slot, object: Slot, field: Field) {
        let (prefix, registers) = if field.is_static { ('s', &[value][..]) } else { ('i', &[value, object][..]) };
        let id = field_id(field, self.pool);
        self.emit(&for_type(&format!("{prefix}{verb}"), field.ty), registers, Operand::Id(id.into()));
    }

    fn call(&mut self, dst: Slot, method: Method, arguments: &[Slot]) {
        let mut registers = Vec::new();
        for (&slot, ty) in arguments.iter().zip(method.argument_types()) {
            registers.push(slot);
            registers.extend((Kind::of(ty) == Kind::Long).then_some(slot + 1));
        }
        let name = match method.invoke {
            Invoke::Static => "invoke-static",
            Invoke::Virtual => "invoke-virtual",
            Invoke::Interface => "invoke-interface",
            Invoke::Super => "invoke-super",
            Invoke::Constructor => "invoke-direct",
        };
        let id = method_id(method, self.pool);
        self.with_register_list(name, &registers, id.into());
        if method.result != "V" {
            self.emit(&for_kind("move-result", Kind::of(method.result)), &[dst], Operand::None);
        }
    }

    /// Format 35c, with up to four registers.
    fn with_register_list(&mut self, name: &str, registers: &[Slot], id: Id) {
        let mut op = Op::new(opcode(name), (registers.len() as u8) << 4, Operand::Id(id));
        op.units[2] = nibbles(registers);
        self.ops.push(op);
    }

    fn with_type(&mut self, name: &str, registers: &[Slot], ty: Descriptor) {
        let ty = self.pool.add_type(ty);
        self.emit(name, registers, Operand::Id(ty.into()));
    }

    fn with_payload(&mut self, name: &str, register: Slot, payload: Payload) {
        self.emit(name, &[register], Operand::Payload { rank: self.ops.len() as u32, payload: payload.into() });
    }

    /// An instruction whose registers, two at most, are in its first code unit.
    fn emit(&mut self, name: &str, registers: &[Slot], operand: Operand) {
        self.ops.push(Op::new(opcode(name), nibbles(registers) as u8, operand));
    }

    fn mark(&mut self, label: Label) {
        self.places.insert(label, self.ops.len() as tree::Label);
    }

    fn finish(self, body: &Body) -> Code {
        let Assembler { pool, mut ops, places } = self;
        let resolve = |label: &mut tree::Label| *label = places[&(*label as Label)];
        for op in &mut ops {
            match &mut op.operand {
                Operand::Branch(target) => resolve(target),
                Operand::Payload { payload, .. } => {
                    if let Payload::Switch { cases, .. } = &mut **payload {
                        cases.iter_mut().for_each(|(_, target)| resolve(target));
                    }
                }
                _ => {}
            }
        }
        let tries = body.handlers.iter().map(|handler| {
            let catch = (handler.class.map(|class| pool.add_type(class)), places[&handler.target]);
            Try { start: places[&handler.start], end: places[&handler.end], catches: vec![catch] }
        });
        Code { registers: u16::from(THIS) + 1, ins: 1, outs: 5, ops, tries: tries.collect(), debug: None }
    }
}

fn opcode(name: &str) -> Opcode {
    (0..=u8::MAX).map(Opcode).find(|opcode| opcode.name() == name).expect(name)
}

fn for_kind(verb: &str, kind: Kind) -> String {
    match kind {
        Kind::Int => verb.to_owned(),
        Kind::Long => format!("{verb}-wide"),
        Kind::Reference => format!("{verb}-object"),
    }
}

fn for_type(verb: &str, ty: Descriptor) -> String {
    match ty {
        "Z" => format!("{verb}-boolean"),
        "B" => format!("{verb}-byte"),
        "C" => format!("{verb}-char"),
        _ => for_kind(verb, Kind::of(ty)),
    }
}

/// The first register goes in the lowest four bits.
fn nibbles(registers: &[Slot]) -> u16 {
    registers.iter().rev().fold(0, |packed, &register| packed << 4 | u16::from(register))
}

fn field_id(field: Field, pool: &mut Pool) -> FieldIdx {
    let id =
        FieldId { class: pool.add_type(field.class), name: pool.add_string(field.name), ty: pool.add_type(field.ty) };
    FieldIdx(pool.fields.insert_full(id).0 as u32)
}

fn method_id(method: Method, pool: &mut Pool) -> MethodIdx {
    let types = [method.result].into_iter().chain(method.parameters.iter().copied());
    let shorty: String = types.map(|ty| if Kind::of(ty) == Kind::Reference { "L" } else { ty }).collect();
    let proto = Proto {
        shorty: pool.add_string(&shorty),
        return_type: pool.add_type(method.result),
        parameters: method.parameters.iter().map(|ty| pool.add_type(ty)).collect(),
    };
    let proto = ProtoIdx(pool.protos.insert_full(proto).0 as u32);
    let id = MethodId { class: pool.add_type(method.class), name: pool.add_string(method.name), proto };
    MethodIdx(pool.methods.insert_full(id).0 as u32)
}
