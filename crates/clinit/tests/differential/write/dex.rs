//! A dex file, through the writer that patches are made with.

use clinit_dex::{FieldId, FieldIdx, MethodId, MethodIdx, Opcode, ProtoIdx, TypeIdx, access};
use clinit_patch::tree::{self, Code, Id, Operand, Pool, Proto};

use crate::definition::{Access, DefinedMember, Definition, Op, Reference, signature};

/// The opcodes of Dalvik's bytecode. The `-object` form of each field instruction is two further on.
mod op {
    pub const MOVE_OBJECT: u8 = 0x07;
    pub const RETURN_VOID: u8 = 0x0e;
    pub const CONST_4: u8 = 0x12;
    pub const CONST_CLASS: u8 = 0x1c;
    pub const CHECK_CAST: u8 = 0x1f;
    pub const NEW_INSTANCE: u8 = 0x22;
    pub const NEW_ARRAY: u8 = 0x23;
    pub const THROW: u8 = 0x27;
    pub const IGET: u8 = 0x52;
    pub const IPUT: u8 = 0x59;
    pub const SGET: u8 = 0x60;
    pub const SPUT: u8 = 0x67;
    pub const INVOKE_VIRTUAL: u8 = 0x6e;
    pub const INVOKE_SUPER: u8 = 0x6f;
    pub const INVOKE_DIRECT: u8 = 0x70;
    pub const INVOKE_STATIC: u8 = 0x71;
    pub const INVOKE_INTERFACE: u8 = 0x72;
}

// The registers: the current object, any other operand, and then the parameters.
const CURRENT: u8 = 0;
const OPERAND: u8 = 1;
const THIS: u8 = 2;
const SECOND_PARAMETER: u8 = THIS + 2;
const MOST_ARGUMENTS: u16 = 2;

pub fn write(definitions: &[Definition], release: u32) -> Vec<u8> {
    let mut assembler = Assembler { pool: Pool::default(), ops: Vec::new() };
    let classes: Vec<_> = definitions.iter().map(|definition| assembler.class(definition)).collect();
    // Default methods need version 037.
    let version = if release < 8 { 35 } else { 37 };
    clinit_patch::write::write(&assembler.pool, &classes, version).unwrap().bytes().to_vec()
}

struct Assembler {
    pool: Pool<'static>,
    /// Those of the method that is being assembled.
    ops: Vec<tree::Op>,
}

impl Assembler {
    fn class(&mut self, definition: &Definition) -> tree::Class {
        let (ty, superclass) = (self.class_type(&definition.name), self.class_type(definition.superclass));
        let mut class = tree::Class::new(ty, definition.flags.bits(), Some(superclass));
        class.interfaces = definition.interfaces.iter().map(|interface| self.class_type(interface)).collect();
        for member in &definition.members {
            if member.descriptor.starts_with('(') {
                class.methods.push(self.method(ty, member));
            } else {
                let id = self.field_id(ty, &member.name, member.descriptor);
                class.fields.push(tree::Field { id, access_flags: member.flags.bits(), annotations: Vec::new() });
            }
        }
        class
    }

    fn method(&mut self, class: TypeIdx, member: &DefinedMember) -> tree::Method {
        let (is_special, is_static) = (member.name.starts_with('<'), member.flags.is_static());
        let ins = signature(member.descriptor).unwrap().0.len() as u16 + u16::from(!is_static);
        let code = member.code.as_ref().map(|ops| Code {
            registers: u16::from(THIS) + ins,
            ins,
            outs: MOST_ARGUMENTS,
            ops: self.assemble(ops),
            ..Code::default()
        });
        let flags = member.flags.bits() | if is_special { access::CONSTRUCTOR } else { 0 };
        let mut method = tree::Method::new(self.method_id(class, &member.name, member.descriptor), flags, code);
        method.is_virtual = !(is_special || is_static || member.flags.is_private());
        method
    }

    fn assemble(&mut self, ops: &[Op]) -> Vec<tree::Op> {
        ops.iter().for_each(|op| self.add(op));
        if !matches!(ops.last(), Some(Op::Throw)) {
            self.plain(op::RETURN_VOID, 0);
        }
        std::mem::take(&mut self.ops)
    }

    fn add(&mut self, op: &Op) {
        match op {
            Op::Null => self.plain(op::CONST_4, CURRENT),
            Op::This => self.plain(op::MOVE_OBJECT, pair(CURRENT, THIS)),
            Op::Argument => self.plain(op::MOVE_OBJECT, pair(CURRENT, SECOND_PARAMETER)),
            Op::New(class) => {
                self.typed(op::NEW_INSTANCE, class);
                self.use_member(Access::InvokeDirect, &Reference::procedure(class, "<init>"));
            }
            Op::NewArray(class) => {
                let array = self.pool.add_type(&format!("[L{class};"));
                self.plain(op::CONST_4, OPERAND);
                self.indexed(op::NEW_ARRAY, pair(CURRENT, OPERAND), array);
            }
            Op::ClassConstant(class) => self.typed(op::CONST_CLASS, class),
            Op::Cast(class) => self.typed(op::CHECK_CAST, class),
            Op::Use(access, member) => self.use_member(*access, member),
            Op::Throw => self.plain(op::THROW, CURRENT),
            Op::Print(_) | Op::Handle(..) => unreachable!("only programs for the JVM have {op}"),
        }
    }

    fn use_member(&mut self, access: Access, member: &Reference) {
        let opcode = opcode(access);
        let class = self.class_type(member.class);
        self.plain(op::CONST_4, OPERAND);
        let Some((parameters, _)) = signature(member.descriptor) else {
            let field = self.field_id(class, &member.name, member.descriptor);
            let opcode = if member.descriptor == "I" { opcode } else { opcode + 2 };
            return self.indexed(opcode, if access.has_receiver() { pair(OPERAND, CURRENT) } else { OPERAND }, field);
        };
        let mut arguments = Vec::from_iter(access.has_receiver().then_some(CURRENT));
        arguments.extend(parameters.iter().map(|_| OPERAND));
        let method = self.method_id(class, &member.name, member.descriptor);
        let mut call = tree::Op::new(Opcode(opcode), pair(0, arguments.len() as u8), Operand::Id(method.into()));
        call.units[2] = arguments.iter().rev().fold(0, |packed, &register| packed << 4 | u16::from(register));
        self.ops.push(call);
    }

    fn plain(&mut self, opcode: u8, registers: u8) {
        self.ops.push(tree::Op::new(Opcode(opcode), registers, Operand::None));
    }

    fn indexed(&mut self, opcode: u8, registers: u8, id: impl Into<Id>) {
        self.ops.push(tree::Op::new(Opcode(opcode), registers, Operand::Id(id.into())));
    }

    fn typed(&mut self, opcode: u8, class: &str) {
        let class = self.class_type(class);
        self.indexed(opcode, CURRENT, class);
    }

    fn class_type(&mut self, name: &str) -> TypeIdx {
        self.pool.add_type(&format!("L{name};"))
    }

    fn field_id(&mut self, class: TypeIdx, name: &str, descriptor: &str) -> FieldIdx {
        let id = FieldId { class, name: self.pool.add_string(name), ty: self.pool.add_type(descriptor) };
        FieldIdx(self.pool.fields.insert_full(id).0 as u32)
    }

    fn method_id(&mut self, class: TypeIdx, name: &str, descriptor: &str) -> MethodIdx {
        let (parameters, result) = signature(descriptor).unwrap();
        let proto = Proto {
            shorty: self.pool.add_string(&format!("{}{}", &result[..1], "L".repeat(parameters.len()))),
            return_type: self.pool.add_type(result),
            parameters: parameters.iter().map(|parameter| self.pool.add_type(parameter)).collect(),
        };
        let proto = ProtoIdx(self.pool.protos.insert_full(proto).0 as u32);
        let id = MethodId { class, name: self.pool.add_string(name), proto };
        MethodIdx(self.pool.methods.insert_full(id).0 as u32)
    }
}

/// Two operands of four bits.
fn pair(low: u8, high: u8) -> u8 {
    high << 4 | low
}

fn opcode(access: Access) -> u8 {
    match access {
        Access::GetField => op::IGET,
        Access::PutField => op::IPUT,
        Access::GetStatic => op::SGET,
        Access::PutStatic => op::SPUT,
        Access::InvokeVirtual => op::INVOKE_VIRTUAL,
        Access::InvokeInterface => op::INVOKE_INTERFACE,
        Access::InvokeStatic => op::INVOKE_STATIC,
        Access::InvokeSuper => op::INVOKE_SUPER,
        Access::InvokeDirect => op::INVOKE_DIRECT,
    }
}
