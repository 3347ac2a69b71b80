//! Writes class files, right or wrong, that javac would not.

use std::collections::HashMap;

pub struct ClassWriter {
    version: u16,
    pool: Vec<u8>,
    indices: HashMap<Vec<u8>, u16>,
    /// The flags, this class, its superclass and its interfaces.
    header: Vec<u16>,
    fields: Vec<Vec<u8>>,
    methods: Vec<Vec<u8>>,
    attributes: Vec<Vec<u8>>,
}

/// Enough stack and locals for any test.
const FRAME_SIZE: u16 = 8;

impl ClassWriter {
    pub fn new(version: u16, flags: u16, name: &str, superclass: &str, interfaces: &[impl AsRef<str>]) -> ClassWriter {
        let (pool, indices, header, fields, methods, attributes) = Default::default();
        let mut writer = ClassWriter { version, pool, indices, header, fields, methods, attributes };
        let mut header = vec![flags, writer.class(name), writer.class(superclass), interfaces.len() as u16];
        header.extend(interfaces.iter().map(|interface| writer.class(interface.as_ref())));
        ClassWriter { header, ..writer }
    }

    /// The index of the pool entry with this tag (JVMS §4.4) and these bytes after it.
    pub fn constant(&mut self, tag: u8, body: &[u8]) -> u16 {
        let (entry, next) = ([&[tag], body].concat(), self.indices.len() as u16 + 1);
        *self.indices.entry(entry).or_insert_with_key(|entry| {
            self.pool.extend(entry);
            next
        })
    }

    pub fn utf8(&mut self, text: &str) -> u16 {
        self.constant(1, &[&words(&[text.len() as u16]), text.as_bytes()].concat())
    }

    pub fn class(&mut self, name: &str) -> u16 {
        let name = self.utf8(name);
        self.constant(7, &words(&[name]))
    }

    pub fn string(&mut self, text: &str) -> u16 {
        let text = self.utf8(text);
        self.constant(8, &words(&[text]))
    }

    /// A `Fieldref` or a `Methodref`, as the descriptor says, or an `InterfaceMethodref`.
    pub fn member(&mut self, class: &str, name: &str, descriptor: &str, is_interface: bool) -> u16 {
        let tag = if descriptor.starts_with('(') { 10 + u8::from(is_interface) } else { 9 };
        let name_and_type = words(&[self.utf8(name), self.utf8(descriptor)]);
        let reference = words(&[self.class(class), self.constant(12, &name_and_type)]);
        self.constant(tag, &reference)
    }

    pub fn add_field(&mut self, flags: u16, name: &str, descriptor: &str) {
        let field = words(&[flags, self.utf8(name), self.utf8(descriptor), 0]);
        self.fields.push(field);
    }

    pub fn add_method(&mut self, flags: u16, name: &str, descriptor: &str, code: Option<&[u8]>) {
        let head = words(&[flags, self.utf8(name), self.utf8(descriptor)]);
        let body = code.map(|code| [&words(&[FRAME_SIZE, FRAME_SIZE, 0, code.len() as u16]), code, &[0; 4]].concat());
        let attribute = body.map(|body| self.attribute("Code", &body));
        self.methods.push([head, table(attribute.as_slice())].concat());
    }

    /// Adds a method whose `Code` attribute has this body, with its own sizes, handlers and frames.
    pub fn add_method_with_code_attribute(&mut self, flags: u16, name: &str, descriptor: &str, body: &[u8]) {
        let head = words(&[flags, self.utf8(name), self.utf8(descriptor)]);
        let attribute = self.attribute("Code", body);
        self.methods.push([head, table(&[attribute])].concat());
    }

    /// Adds an attribute of the class that consists of 16-bit values.
    pub fn add_attribute(&mut self, name: &str, values: &[u16]) {
        let attribute = self.attribute(name, &words(values));
        self.attributes.push(attribute);
    }

    fn attribute(&mut self, name: &str, body: &[u8]) -> Vec<u8> {
        [&words(&[self.utf8(name), 0, body.len() as u16]), body].concat()
    }

    pub fn finish(self) -> Vec<u8> {
        let head = words(&[0xCAFE, 0xBABE, 0, self.version, self.indices.len() as u16 + 1]);
        [head, self.pool, words(&self.header), table(&self.fields), table(&self.methods), table(&self.attributes)]
            .concat()
    }
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

fn table(entries: &[Vec<u8>]) -> Vec<u8> {
    [words(&[entries.len() as u16]), entries.concat()].concat()
}
