//! Animal-sniffer signatures: the public API of one level, without flags, as a gzipped Java object stream.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};
use bytes::Buf;
use flate2::read::GzDecoder;

use super::{Classes, Declaration, Names};

pub fn read(path: &Path, names: &mut Names) -> Result<Classes> {
    let mut bytes = Vec::new();
    GzDecoder::new(File::open(path)?).read_to_end(&mut bytes)?;
    let mut stream = Stream { bytes: &bytes[4..], handles: Vec::new(), names };
    let mut classes = Classes::new();
    while let Value::List(fields) = stream.value()? {
        let [Value::Text(name), members, superclass, interfaces] = &fields[..] else { bail!("not a Clazz") };
        // A field is `name#descriptor`, and a method `name(descriptor`.
        let members = members
            .texts()
            .into_iter()
            .filter_map(|member| member.split_once('#').or_else(|| Some(member.split_at(member.find('(')?))));
        let declaration = Declaration {
            access: None,
            superclass: superclass.texts().pop(),
            interfaces: interfaces.texts(),
            members: members.map(|member| (member, None)).collect(),
        };
        classes.insert(name, declaration);
    }
    Ok(classes)
}

#[derive(Clone)]
enum Value {
    Nothing,
    Text(&'static str),
    /// A class description, with its number of fields.
    Class(u16),
    /// The fields of an object, or the elements of an array or a set.
    List(Vec<Value>),
}

impl Value {
    fn texts(&self) -> Vec<&'static str> {
        match self {
            Value::Text(text) => vec![text],
            Value::List(values) => values.iter().flat_map(Value::texts).collect(),
            Value::Nothing | Value::Class(_) => Vec::new(),
        }
    }
}

/// As much of the Java Object Serialization Specification, chapter 6, as these files use.
struct Stream<'a> {
    bytes: &'a [u8],
    handles: Vec<Value>,
    names: &'a mut Names,
}

const NULL: u8 = 0x70;
const REFERENCE: u8 = 0x71;
const CLASS: u8 = 0x72;
const OBJECT: u8 = 0x73;
const STRING: u8 = 0x74;
const ARRAY: u8 = 0x75;
const BLOCK: u8 = 0x77;
const END_BLOCK: u8 = 0x78;
const FIRST_HANDLE: u32 = 0x7e_0000;

impl Stream<'_> {
    fn value(&mut self) -> Result<Value> {
        match self.bytes.get_u8() {
            NULL | END_BLOCK => Ok(Value::Nothing),
            REFERENCE => Ok(self.handles[(self.bytes.get_u32() - FIRST_HANDLE) as usize].clone()),
            STRING => self.with_handle(|stream| stream.text().map(Value::Text)),
            CLASS => self.with_handle(Self::class),
            tag @ (OBJECT | ARRAY) => {
                let Value::Class(fields) = self.value()? else { bail!("no class description") };
                self.with_handle(|stream| match tag {
                    ARRAY => stream.list(|bytes| bytes.get_u32()),
                    _ if fields == 0 => stream.set(),
                    _ => stream.list(|_| fields.into()),
                })
            }
            tag => bail!("unexpected tag {tag:#x}"),
        }
    }

    fn with_handle(&mut self, read: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let handle = self.handles.len();
        self.handles.push(Value::Nothing);
        self.handles[handle] = read(self)?;
        Ok(self.handles[handle].clone())
    }

    fn text(&mut self) -> Result<&'static str> {
        let length = self.bytes.get_u16().into();
        Ok(self.names.keep(str::from_utf8(&self.bytes.copy_to_bytes(length))?))
    }

    fn class(&mut self) -> Result<Value> {
        self.text()?;
        let _version_and_flags = (self.bytes.get_u64(), self.bytes.get_u8());
        let fields = self.bytes.get_u16();
        for _ in 0..fields {
            let _kind_name_and_type = (self.bytes.get_u8(), self.text()?, self.value()?);
        }
        let _annotation_and_superclass = (self.value()?, self.value()?);
        Ok(Value::Class(fields))
    }

    fn list(&mut self, count: impl FnOnce(&mut &[u8]) -> u32) -> Result<Value> {
        (0..count(&mut self.bytes)).map(|_| self.value()).collect::<Result<_>>().map(Value::List)
    }

    /// A `HashSet` writes its capacity, load factor and size as one block, and then its elements.
    fn set(&mut self) -> Result<Value> {
        let [BLOCK, 12, ..] = self.bytes else { bail!("not a HashSet") };
        self.bytes.advance(10);
        let elements = self.list(|bytes| bytes.get_u32());
        self.value()?;
        elements
    }
}
