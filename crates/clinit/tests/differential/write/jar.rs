//! Class files in a jar. The current object is the top of the stack, and whatever else is left there stays.

use clinit_model::AccessFlags;
use clinit_testkit::{ClassWriter, ZipWriter};

use crate::definition::{Access, Definition, Op, Reference, signature};

/// The opcodes of JVMS §6.5.
mod op {
    pub const ACONST_NULL: u8 = 0x01;
    pub const ICONST_0: u8 = 0x03;
    pub const LDC_W: u8 = 0x13;
    pub const ALOAD_0: u8 = 0x2a;
    pub const ALOAD_2: u8 = 0x2c;
    pub const DUP: u8 = 0x59;
    pub const RETURN: u8 = 0xb1;
    pub const GETSTATIC: u8 = 0xb2;
    pub const PUTSTATIC: u8 = 0xb3;
    pub const GETFIELD: u8 = 0xb4;
    pub const PUTFIELD: u8 = 0xb5;
    pub const INVOKEVIRTUAL: u8 = 0xb6;
    pub const INVOKESPECIAL: u8 = 0xb7;
    pub const INVOKESTATIC: u8 = 0xb8;
    pub const INVOKEINTERFACE: u8 = 0xb9;
    pub const NEW: u8 = 0xbb;
    pub const ANEWARRAY: u8 = 0xbd;
    pub const ATHROW: u8 = 0xbf;
    pub const CHECKCAST: u8 = 0xc0;
}

const METHOD_HANDLE_TAG: u8 = 15;

pub fn write(definitions: &[Definition], release: u32) -> Vec<u8> {
    let mut jar = ZipWriter::default();
    for definition in definitions {
        jar = jar.stored(&format!("{}.class", definition.name), class_file(definition, release));
    }
    jar.finish()
}

fn class_file(class: &Definition, release: u32) -> Vec<u8> {
    let flags = if class.flags.is_interface() { class.flags } else { class.flags | AccessFlags::SUPER };
    let version = 44 + release as u16;
    let mut writer = ClassWriter::new(version, flags.modifiers(), &class.name, class.superclass, &class.interfaces);
    for member in &class.members {
        if member.descriptor.starts_with('(') {
            let code = member.code.as_ref().map(|ops| assemble(&mut writer, ops));
            writer.add_method(member.flags.modifiers(), &member.name, member.descriptor, code.as_deref());
        } else {
            writer.add_field(member.flags.modifiers(), &member.name, member.descriptor);
        }
    }
    if let Some(host) = class.nest_host {
        let host = writer.class(host);
        writer.add_attribute("NestHost", &[host]);
    }
    for (attribute, classes) in [("NestMembers", &class.nest_members), ("PermittedSubclasses", &class.permitted)] {
        if !classes.is_empty() {
            let mut list = vec![classes.len() as u16];
            list.extend(classes.iter().map(|class| writer.class(class)));
            writer.add_attribute(attribute, &list);
        }
    }
    writer.finish()
}

fn assemble(writer: &mut ClassWriter, ops: &[Op]) -> Vec<u8> {
    let mut assembler = Assembler { writer, code: Vec::new() };
    ops.iter().for_each(|op| assembler.add(op));
    if !matches!(ops.last(), Some(Op::Throw)) {
        assembler.code.push(op::RETURN);
    }
    assembler.code
}

struct Assembler<'a> {
    writer: &'a mut ClassWriter,
    code: Vec<u8>,
}

impl Assembler<'_> {
    fn add(&mut self, op: &Op) {
        match op {
            Op::Print(text) => self.print(text),
            Op::Null => self.code.push(op::ACONST_NULL),
            Op::This => self.code.push(op::ALOAD_0),
            Op::Argument => self.code.push(op::ALOAD_2),
            Op::New(class) => {
                self.typed(op::NEW, class);
                self.code.push(op::DUP);
                self.use_member(Access::InvokeDirect, &Reference::procedure(class, "<init>"));
            }
            Op::NewArray(class) => {
                self.code.push(op::ICONST_0);
                self.typed(op::ANEWARRAY, class);
            }
            Op::ClassConstant(class) => self.typed(op::LDC_W, class),
            Op::Cast(class) => self.typed(op::CHECKCAST, class),
            Op::Use(access, member) => self.use_member(*access, member),
            Op::Handle(access, member) => {
                let [high, low] = self.reference(member).to_be_bytes();
                let handle = self.writer.constant(METHOD_HANDLE_TAG, &[encoding(*access).1, high, low]);
                self.indexed(op::LDC_W, handle);
            }
            Op::Throw => self.code.push(op::ATHROW),
        }
    }

    fn indexed(&mut self, opcode: u8, index: u16) {
        self.code.push(opcode);
        self.code.extend(index.to_be_bytes());
    }

    fn typed(&mut self, opcode: u8, class: &str) {
        let index = self.writer.class(class);
        self.indexed(opcode, index);
    }

    fn reference(&mut self, member: &Reference) -> u16 {
        self.writer.member(member.class, &member.name, member.descriptor, member.is_interface)
    }

    fn print(&mut self, text: &str) {
        let stream = self.writer.member("java/lang/System", "out", "Ljava/io/PrintStream;", false);
        let text = self.writer.string(text);
        let println = self.writer.member("java/io/PrintStream", "println", "(Ljava/lang/String;)V", false);
        self.indexed(op::GETSTATIC, stream);
        self.indexed(op::LDC_W, text);
        self.indexed(op::INVOKEVIRTUAL, println);
    }

    fn use_member(&mut self, access: Access, member: &Reference) {
        let operands = match access {
            Access::PutField | Access::PutStatic => vec![member.descriptor],
            _ => signature(member.descriptor).map(|(parameters, _)| parameters).unwrap_or_default(),
        };
        self.code.extend(operands.iter().map(|&operand| if operand == "I" { op::ICONST_0 } else { op::ACONST_NULL }));
        let index = self.reference(member);
        self.indexed(encoding(access).0, index);
        if access == Access::InvokeInterface {
            self.code.extend([1 + operands.len() as u8, 0]);
        }
    }
}

/// The opcode, and the kind of method handle (JVMS §5.4.3.5).
fn encoding(access: Access) -> (u8, u8) {
    match access {
        Access::GetField => (op::GETFIELD, 1),
        Access::GetStatic => (op::GETSTATIC, 2),
        Access::PutField => (op::PUTFIELD, 3),
        Access::PutStatic => (op::PUTSTATIC, 4),
        Access::InvokeVirtual => (op::INVOKEVIRTUAL, 5),
        Access::InvokeStatic => (op::INVOKESTATIC, 6),
        Access::InvokeSuper | Access::InvokeDirect => (op::INVOKESPECIAL, 7),
        Access::InvokeInterface => (op::INVOKEINTERFACE, 9),
    }
}
