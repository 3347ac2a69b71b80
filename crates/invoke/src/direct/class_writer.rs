//! Writes small class files: final, synthetic classes whose methods have no branches.

use clinit_model::{AccessFlags, mutf8};
use clinit_vm::{Kind, Signature};

/// JVMS chapter 7.
pub(super) mod opcode {
    pub const SIPUSH: u8 = 0x11;
    pub const LDC_W: u8 = 0x13;
    pub const ILOAD: u8 = 0x15;
    pub const ALOAD_0: u8 = 0x2a;
    pub const AASTORE: u8 = 0x53;
    pub const DUP: u8 = 0x59;
    pub const I2L: u8 = 0x85;
    pub const I2F: u8 = 0x86;
    pub const I2D: u8 = 0x87;
    pub const L2F: u8 = 0x89;
    pub const L2D: u8 = 0x8a;
    pub const F2D: u8 = 0x8d;
    pub const IRETURN: u8 = 0xac;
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

/// JVMS §4.4.
#[derive(Clone, Copy)]
enum Tag {
    Utf8 = 1,
    Class = 7,
    String = 8,
    Field = 9,
    Method = 10,
    InterfaceMethod = 11,
    NameAndType = 12,
}

const MAGIC_AND_VERSION: [u8; 8] = [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52];

/// Room for a method's operands beyond the arguments of its largest call.
const SPARE_STACK: usize = 6;

/// A counted run of entries: the constant pool, the interfaces, the fields or the methods.
#[derive(Default)]
struct Table {
    count: usize,
    bytes: Vec<u8>,
}

impl Table {
    fn add(&mut self, words: &[u16]) {
        self.count += 1;
        put(&mut self.bytes, words);
    }

    fn write_to(&self, out: &mut Vec<u8>) -> Option<()> {
        put(out, &[self.count.try_into().ok()?]);
        out.extend(&self.bytes);
        Some(())
    }
}

fn put(out: &mut Vec<u8>, words: &[u16]) {
    out.extend(words.iter().flat_map(|word| word.to_be_bytes()));
}

/// Repeats an entry rather than look for it.
struct Pool {
    table: Table,
    has_overlong_text: bool,
}

impl Pool {
    fn add(&mut self, tag: Tag, words: &[u16]) -> u16 {
        let index = self.table.count as u16;
        self.table.bytes.push(tag as u8);
        self.table.add(words);
        index
    }

    fn utf8(&mut self, text: &str) -> u16 {
        let bytes = mutf8::encode(text.encode_utf16());
        self.has_overlong_text |= bytes.len() > u16::MAX.into();
        let index = self.add(Tag::Utf8, &[bytes.len() as u16]);
        self.table.bytes.extend(bytes);
        index
    }

    /// A class or a string.
    fn named(&mut self, tag: Tag, text: &str) -> u16 {
        let text = self.utf8(text);
        self.add(tag, &[text])
    }

    fn member(&mut self, tag: Tag, class: &str, name: &str, descriptor: &str) -> u16 {
        let name_and_type = [self.utf8(name), self.utf8(descriptor)];
        let parts = [self.named(Tag::Class, class), self.add(Tag::NameAndType, &name_and_type)];
        self.add(tag, &parts)
    }
}

pub(super) struct ClassWriter {
    pool: Pool,
    /// The flags, the class and its superclass.
    header: [u16; 3],
    interfaces: Table,
    fields: Table,
    methods: Table,
}

impl ClassWriter {
    pub fn new<'a>(name: &str, interface_names: impl Iterator<Item = &'a str>) -> ClassWriter {
        let mut pool = Pool { table: Table { count: 1, bytes: Vec::new() }, has_overlong_text: false };
        let access = AccessFlags::SUPER | AccessFlags::FINAL | AccessFlags::SYNTHETIC;
        let header = [access.modifiers(), pool.named(Tag::Class, name), pool.named(Tag::Class, "java/lang/Object")];
        let mut interfaces = Table::default();
        interface_names.for_each(|name| interfaces.add(&[pool.named(Tag::Class, name)]));
        ClassWriter { pool, header, interfaces, fields: Table::default(), methods: Table::default() }
    }

    pub fn field(&mut self, access: AccessFlags, name: &str, descriptor: &str) {
        self.fields.add(&[access.modifiers(), self.pool.utf8(name), self.pool.utf8(descriptor), 0]);
    }

    /// An instance method.
    pub fn method(&mut self, access: AccessFlags, name: &str, descriptor: &str, write: impl FnOnce(&mut CodeWriter)) {
        let signature = Signature::new(descriptor, false);
        let mut code = CodeWriter { pool: &mut self.pool, signature, bytes: Vec::new(), largest_call: 0 };
        write(&mut code);
        let CodeWriter { signature, bytes, largest_call, .. } = code;

        let mut attribute = Vec::new();
        put(&mut attribute, &[(largest_call + SPARE_STACK) as u16, signature.slots() as u16]);
        attribute.extend((bytes.len() as u32).to_be_bytes());
        attribute.extend(bytes);
        // No handlers and no attributes.
        put(&mut attribute, &[0, 0]);

        let pool = &mut self.pool;
        self.methods.add(&[access.modifiers(), pool.utf8(name), pool.utf8(descriptor), 1, pool.utf8("Code")]);
        self.methods.bytes.extend((attribute.len() as u32).to_be_bytes());
        self.methods.bytes.extend(attribute);
    }

    /// `None` if the class outgrows the format.
    pub fn finish(self) -> Option<Vec<u8>> {
        let mut out = MAGIC_AND_VERSION.to_vec();
        self.pool.table.write_to(&mut out)?;
        put(&mut out, &self.header);
        let attributes = Table::default();
        [self.interfaces, self.fields, self.methods, attributes]
            .iter()
            .try_for_each(|table| table.write_to(&mut out))?;
        (!self.pool.has_overlong_text).then_some(out)
    }
}

pub(super) struct CodeWriter<'a> {
    pool: &'a mut Pool,
    signature: Signature,
    bytes: Vec<u8>,
    /// In slots.
    largest_call: usize,
}

impl CodeWriter<'_> {
    pub fn plain(&mut self, opcode: u8) {
        self.bytes.push(opcode);
    }

    fn with_operand(&mut self, opcode: u8, operand: u16) {
        self.plain(opcode);
        put(&mut self.bytes, &[operand]);
    }

    pub fn with_class(&mut self, opcode: u8, class: &str) {
        let class = self.pool.named(Tag::Class, class);
        self.with_operand(opcode, class);
    }

    pub fn push_int(&mut self, value: i16) {
        self.with_operand(opcode::SIPUSH, value as u16);
    }

    pub fn push_string(&mut self, text: &str) {
        let string = self.pool.named(Tag::String, text);
        self.with_operand(opcode::LDC_W, string);
    }

    pub fn load_this(&mut self) {
        self.plain(opcode::ALOAD_0);
    }

    pub fn load_parameter(&mut self, position: usize) {
        let parameters = &self.signature.parameters;
        let local: usize = parameters[..=position].iter().map(|kind| kind.slots()).sum();
        self.bytes.extend([typed(opcode::ILOAD, parameters[position + 1]), local as u8]);
    }

    pub fn return_value(&mut self) {
        self.plain(typed(opcode::IRETURN, self.signature.result));
    }

    pub fn access_field(&mut self, opcode: u8, class: &str, name: &str, descriptor: &str) {
        let field = self.pool.member(Tag::Field, class, name, descriptor);
        self.with_operand(opcode, field);
    }

    pub fn invoke(&mut self, opcode: u8, class: &str, name: &str, descriptor: &str) {
        let method = self.pool.member(Tag::Method, class, name, descriptor);
        self.call(opcode, method, descriptor);
    }

    pub fn invoke_on_interface(&mut self, opcode: u8, interface: &str, name: &str, descriptor: &str) {
        let method = self.pool.member(Tag::InterfaceMethod, interface, name, descriptor);
        self.call(opcode, method, descriptor);
    }

    fn call(&mut self, opcode: u8, method: u16, descriptor: &str) {
        let slots = Signature::new(descriptor, false).slots();
        self.largest_call = self.largest_call.max(slots);
        self.with_operand(opcode, method);
        if opcode == opcode::INVOKEINTERFACE {
            self.bytes.extend([slots as u8, 0]);
        }
    }
}

/// The member for `kind` of the family of opcodes that starts with `for_int`.
fn typed(for_int: u8, kind: Kind) -> u8 {
    let others = [Kind::Long, Kind::Float, Kind::Double, Kind::Reference, Kind::Void];
    for_int + others.into_iter().position(|other| other == kind).map_or(0, |position| position as u8 + 1)
}
