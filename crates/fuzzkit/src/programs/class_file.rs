//! Writes a generated method as a class file. The opcodes are those of JVMS §6.5.

use std::collections::{BTreeMap, HashMap};

use clinit_model::descriptor::class_name_of;
use clinit_testkit::ClassWriter;

use super::library::{Descriptor, Field, Invoke, Method, OWN_FIELD, ROLL, SMALL};
use super::statement::{Body, Condition, Frame, Kind, Label, SLOTS, Slot, Statement, Type};

const PUBLIC: u16 = 1;
const MAX_STACK: u16 = 8;

const ACONST_NULL: u8 = 0x01;
const ICONST_0: u8 = 0x03;
const BIPUSH: u8 = 0x10;
const LDC_W: u8 = 0x13;
const ILOAD: u8 = 0x15;
const ALOAD_0: u8 = 0x2a;
const IALOAD: u8 = 0x2e;
const ISTORE: u8 = 0x36;
const IASTORE: u8 = 0x4f;
const IINC: u8 = 0x84;
const I2L: u8 = 0x85;
const IFEQ: u8 = 0x99;
const IFNE: u8 = 0x9a;
const GOTO: u8 = 0xa7;
const JSR: u8 = 0xa8;
const RET: u8 = 0xa9;
const TABLESWITCH: u8 = 0xaa;
const IRETURN: u8 = 0xac;
const RETURN: u8 = 0xb1;
const GETSTATIC: u8 = 0xb2;
const PUTSTATIC: u8 = 0xb3;
const GETFIELD: u8 = 0xb4;
const PUTFIELD: u8 = 0xb5;
const INVOKEVIRTUAL: u8 = 0xb6;
const INVOKESPECIAL: u8 = 0xb7;
const INVOKESTATIC: u8 = 0xb8;
const INVOKEINTERFACE: u8 = 0xb9;
const NEW: u8 = 0xbb;
const NEWARRAY: u8 = 0xbc;
const ANEWARRAY: u8 = 0xbd;
const ARRAYLENGTH: u8 = 0xbe;
const ATHROW: u8 = 0xbf;
const CHECKCAST: u8 = 0xc0;
const INSTANCEOF: u8 = 0xc1;
const MONITORENTER: u8 = 0xc2;
const MONITOREXIT: u8 = 0xc3;
const IFNULL: u8 = 0xc6;

pub fn write(body: &Body) -> Vec<u8> {
    let mut writer = ClassWriter::new(52, PUBLIC, "Subject", class_name_of(SMALL), &[""; 0]);
    writer.add_field(0, OWN_FIELD.name, OWN_FIELD.ty);
    if !body.is_constructor {
        let [high, low] = writer.member(class_name_of(SMALL), "<init>", "()V", false).to_be_bytes();
        writer.add_method(PUBLIC, "<init>", "()V", Some(&[ALOAD_0, INVOKESPECIAL, high, low, RETURN]));
    }
    let (code, places, jumps, frames) = Default::default();
    let mut assembler = Assembler { writer: &mut writer, code, places, jumps, frames };
    body.statements.iter().for_each(|statement| assembler.statement(statement));
    let attribute = assembler.code_attribute(body);
    let name = if body.is_constructor { "<init>" } else { "run" };
    writer.add_method_with_code_attribute(PUBLIC, name, &format!("(){}", body.result), &attribute);
    writer.finish()
}

struct Assembler<'a> {
    writer: &'a mut ClassWriter,
    code: Vec<u8>,
    places: HashMap<Label, u16>,
    jumps: Vec<Jump>,
    /// By offset, each with the exception that is on the stack there.
    frames: BTreeMap<u16, (Frame, Option<Descriptor>)>,
}

/// An offset that is filled in once every label has its place.
struct Jump {
    instruction: u16,
    operand: std::ops::Range<usize>,
    target: Label,
}

impl Assembler<'_> {
    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Mark(label) => self.mark(label),
            Statement::Target(label, frame) => self.target(label, frame, None),
            Statement::Catch { label, frame, class, dst } => {
                self.target(label, frame, Some(class));
                self.store(dst, Kind::Reference);
            }
            Statement::Goto(target) => self.branch(GOTO, target),
            Statement::If(condition, target) => self.conditional(condition, target),
            Statement::Switch(key, targets) => self.switch(key, targets),
            Statement::Return(None) => self.code.push(RETURN),
            Statement::Return(Some((value, kind))) => {
                self.load(value, kind);
                self.code.push(IRETURN + kind_offset(kind));
            }
            Statement::Throw(exception) => self.on_object(exception, ATHROW),
            Statement::Constant { dst, kind, value } => {
                match kind {
                    Kind::Int => self.code.extend([BIPUSH, value as u8]),
                    Kind::Long => self.code.extend([BIPUSH, value as u8, I2L]),
                    Kind::Reference => self.code.push(ACONST_NULL),
                }
                self.store(dst, kind);
            }
            Statement::Text { dst } => {
                let text = self.writer.string("text");
                self.with_index(LDC_W, text);
                self.store(dst, Kind::Reference);
            }
            Statement::Move { dst, src, kind } => {
                self.load(src, kind);
                self.store(dst, kind);
            }
            Statement::Increment(slot) => self.code.extend([IINC, slot, 8]),
            Statement::New { label, dst, class } => {
                self.mark(label);
                self.with_class(NEW, class);
                self.store(dst, Kind::Reference);
            }
            Statement::NewArray { dst, array } => {
                self.code.extend([BIPUSH, 2]);
                match "....ZCFDBSIJ".find(&array[1..]) {
                    Some(array_type) => self.code.extend([NEWARRAY, array_type as u8]),
                    None => self.with_class(ANEWARRAY, &array[1..]),
                }
                self.store(dst, Kind::Reference);
            }
            Statement::Length { dst, array } => {
                self.on_object(array, ARRAYLENGTH);
                self.store(dst, Kind::Int);
            }
            Statement::Load { dst, array, element } => {
                self.on_object(array, ICONST_0);
                self.code.push(IALOAD + element_offset(element));
                self.store(dst, Kind::of(element));
            }
            Statement::Store { src, array, element } => {
                self.on_object(array, ICONST_0);
                self.load(src, Kind::of(element));
                self.code.push(IASTORE + element_offset(element));
            }
            Statement::Get { dst, object, field } => {
                self.load_holder(object, field);
                self.with_field(if field.is_static { GETSTATIC } else { GETFIELD }, field);
                self.store(dst, Kind::of(field.ty));
            }
            Statement::Put { src, object, field } => {
                self.load_holder(object, field);
                self.load(src, Kind::of(field.ty));
                self.with_field(if field.is_static { PUTSTATIC } else { PUTFIELD }, field);
            }
            Statement::Call { dst, method, ref arguments } => {
                self.call(method, arguments);
                if method.result != "V" {
                    self.store(dst, Kind::of(method.result));
                }
            }
            Statement::Cast { slot, class } => {
                self.load(slot, Kind::Reference);
                self.with_class(CHECKCAST, class);
                self.store(slot, Kind::Reference);
            }
            Statement::Lock(object) => {
                self.on_object(object, MONITORENTER);
                self.on_object(object, MONITOREXIT);
            }
            Statement::Shuffle { ref pushed, opcode, ref popped } => {
                pushed.iter().for_each(|&(slot, kind)| self.load(slot, kind));
                self.code.push(opcode);
                popped.iter().for_each(|&(slot, kind)| self.store(slot, kind));
            }
            Statement::CallSubroutine(target) => self.branch(JSR, target),
            Statement::EnterSubroutine { label, address } => {
                self.mark(label);
                self.store(address, Kind::Reference);
            }
            Statement::LeaveSubroutine { address } => self.code.extend([RET, address]),
            Statement::FilledArray { .. } | Statement::FillArray { .. } => unreachable!("only a dex has these"),
        }
    }

    fn conditional(&mut self, condition: Condition, target: Label) {
        match condition {
            Condition::Roll => {
                self.call(ROLL, &[]);
                self.branch(IFNE, target);
            }
            Condition::IsNull(object) => {
                self.load(object, Kind::Reference);
                self.branch(IFNULL, target);
            }
            Condition::IsNotInstance(object, class) => {
                self.load(object, Kind::Reference);
                self.with_class(INSTANCEOF, class);
                self.branch(IFEQ, target);
            }
        }
    }

    fn switch(&mut self, key: Slot, [default, case]: [Label; 2]) {
        self.load(key, Kind::Int);
        let instruction = self.here();
        self.code.push(TABLESWITCH);
        self.code.resize(self.code.len().next_multiple_of(4), 0);
        self.offset_to(default, instruction, 4);
        // The lowest key and the highest.
        self.code.extend([0, 0, 0, 1, 0, 0, 0, 1]);
        self.offset_to(case, instruction, 4);
    }

    fn call(&mut self, method: Method, arguments: &[Slot]) {
        arguments.iter().zip(method.argument_types()).for_each(|(&slot, ty)| self.load(slot, Kind::of(ty)));
        let descriptor = format!("({}){}", method.parameters.concat(), method.result);
        let is_interface = method.invoke == Invoke::Interface;
        let index = self.writer.member(class_name_of(method.class), method.name, &descriptor, is_interface);
        let opcode = match method.invoke {
            Invoke::Static => INVOKESTATIC,
            Invoke::Virtual => INVOKEVIRTUAL,
            Invoke::Interface => INVOKEINTERFACE,
            Invoke::Super | Invoke::Constructor => INVOKESPECIAL,
        };
        self.with_index(opcode, index);
        if is_interface {
            self.code.extend([arguments.len() as u8, 0]);
        }
    }

    fn load(&mut self, slot: Slot, kind: Kind) {
        self.code.extend([ILOAD + kind_offset(kind), slot]);
    }

    fn store(&mut self, slot: Slot, kind: Kind) {
        self.code.extend([ISTORE + kind_offset(kind), slot]);
    }

    /// Pushes the object, and executes an instruction of one byte.
    fn on_object(&mut self, object: Slot, opcode: u8) {
        self.load(object, Kind::Reference);
        self.code.push(opcode);
    }

    fn load_holder(&mut self, object: Slot, field: Field) {
        if !field.is_static {
            self.load(object, Kind::Reference);
        }
    }

    fn with_field(&mut self, opcode: u8, field: Field) {
        let index = self.writer.member(class_name_of(field.class), field.name, field.ty, false);
        self.with_index(opcode, index);
    }

    fn with_class(&mut self, opcode: u8, class: Descriptor) {
        let index = self.writer.class(class_name_of(class));
        self.with_index(opcode, index);
    }

    fn with_index(&mut self, opcode: u8, index: u16) {
        self.code.push(opcode);
        self.code.extend(index.to_be_bytes());
    }

    fn branch(&mut self, opcode: u8, target: Label) {
        let instruction = self.here();
        self.code.push(opcode);
        self.offset_to(target, instruction, 2);
    }

    fn offset_to(&mut self, target: Label, instruction: u16, size: usize) {
        let operand = self.code.len()..self.code.len() + size;
        self.code.resize(operand.end, 0);
        self.jumps.push(Jump { instruction, operand, target });
    }

    fn target(&mut self, label: Label, frame: Frame, caught: Option<Descriptor>) {
        self.mark(label);
        self.frames.insert(self.here(), (frame, caught));
    }

    fn mark(&mut self, label: Label) {
        self.places.insert(label, self.here());
    }

    fn here(&self) -> u16 {
        self.code.len() as u16
    }

    /// The body of the `Code` attribute (JVMS §4.7.3).
    fn code_attribute(mut self, body: &Body) -> Vec<u8> {
        for Jump { instruction, operand, target } in &self.jumps {
            let offset = i32::from(self.places[target]) - i32::from(*instruction);
            self.code[operand.clone()].copy_from_slice(&offset.to_be_bytes()[4 - operand.len()..]);
        }
        let mut handlers = vec![body.handlers.len() as u16];
        for handler in &body.handlers {
            handlers.extend([handler.start, handler.end, handler.target].map(|label| self.places[&label]));
            handlers.push(handler.class.map_or(0, |class| self.writer.class(class_name_of(class))));
        }
        let frames = self.stack_map_table();
        let head = words(&[MAX_STACK, SLOTS as u16, 0, self.here()]);
        let frames_head = words(&[1, self.writer.utf8("StackMapTable"), 0, frames.len() as u16]);
        [head, self.code, words(&handlers), frames_head, frames].concat()
    }

    /// The body of the `StackMapTable` attribute (JVMS §4.7.4), with every frame in full.
    fn stack_map_table(&mut self) -> Vec<u8> {
        const FULL_FRAME: u8 = 255;
        let (mut table, mut next_offset) = (words(&[self.frames.len() as u16]), 0);
        for (offset, (frame, caught)) in self.frames.clone() {
            let is_upper_half = |slot: usize| slot > 0 && frame[slot - 1].kind() == Kind::Long;
            let locals = Vec::from_iter((0..SLOTS).filter(|&slot| !is_upper_half(slot)).map(|slot| frame[slot]));
            table.push(FULL_FRAME);
            table.extend((offset - next_offset).to_be_bytes());
            for types in [locals, Vec::from_iter(caught.map(Type::Value))] {
                table.extend((types.len() as u16).to_be_bytes());
                table.extend(types.into_iter().flat_map(|ty| self.verification_type(ty)));
            }
            next_offset = offset + 1;
        }
        table
    }

    fn verification_type(&mut self, ty: Type) -> Vec<u8> {
        let (tag, operand) = match (ty, ty.kind()) {
            (Type::Unusable, _) => (0, None),
            (_, Kind::Int) => (1, None),
            (_, Kind::Long) => (4, None),
            (Type::Null, _) => (5, None),
            (Type::UninitializedThis, _) => (6, None),
            (Type::Value(class), _) => (7, Some(self.writer.class(class_name_of(class)))),
            (Type::Uninitialized(label, _), _) => (8, Some(self.places[&label])),
        };
        [vec![tag], words(operand.as_slice())].concat()
    }
}

/// The distance from the `int` form of a load, a store or a return to the form for `kind`.
fn kind_offset(kind: Kind) -> u8 {
    match kind {
        Kind::Int => 0,
        Kind::Long => 1,
        Kind::Reference => 4,
    }
}

/// The same for the instructions on arrays.
fn element_offset(element: Descriptor) -> u8 {
    match element {
        "B" | "Z" => 5,
        "C" => 6,
        _ => kind_offset(Kind::of(element)),
    }
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}
