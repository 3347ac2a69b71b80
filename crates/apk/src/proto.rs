//! A manifest as an app bundle keeps it: an `XmlNode` of aapt2's `Resources.proto`.

use crate::element::Plain;
use crate::{ManifestFault, limits};

const NODE_ELEMENT: u64 = 1;
const ELEMENT_NAME: u64 = 3;
const ELEMENT_ATTRIBUTE: u64 = 4;
const ELEMENT_CHILD: u64 = 5;
const ATTRIBUTE_NAME: u64 = 2;
const ATTRIBUTE_VALUE: u64 = 3;
const ATTRIBUTE_COMPILED: u64 = 6;
const ITEM_PRIMITIVE: u64 = 7;
const PRIMITIVE_DECIMAL: u64 = 6;
const PRIMITIVE_HEXADECIMAL: u64 = 7;
const PRIMITIVE_BOOLEAN: u64 = 8;

#[derive(Clone, Copy)]
enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

/// The fields of one message, each with its number.
struct Message<'a>(Vec<(u64, Field<'a>)>);

pub fn elements(bytes: &[u8]) -> Result<Vec<Plain>, ManifestFault> {
    let mut elements = Vec::new();
    add_node(bytes, 0, &mut elements).ok_or(ManifestFault::Binary { what: "not a protocol buffer", offset: 0 })?;
    Ok(elements)
}

fn add_node(node: &[u8], depth: usize, elements: &mut Vec<Plain>) -> Option<()> {
    let Some(element) = Message::parse(node)?.all(NODE_ELEMENT).next() else { return Some(()) };
    let element = Message::parse(element)?;
    let attributes = element.all(ELEMENT_ATTRIBUTE).map(attribute).collect::<Option<_>>()?;
    elements.push(Plain { depth, tag: element.text(ELEMENT_NAME), attributes });
    let mut children = element.all(ELEMENT_CHILD).filter(|_| depth < limits::MANIFEST_DEPTH);
    children.try_for_each(|child| add_node(child, depth + 1, elements))
}

/// Tools that edit a manifest leave out the text of a value that they have compiled.
fn attribute(bytes: &[u8]) -> Option<(String, String)> {
    let attribute = Message::parse(bytes)?;
    let primitive = attribute.child(ATTRIBUTE_COMPILED).and_then(|item| item.child(ITEM_PRIMITIVE));
    let value = match primitive.as_ref().and_then(|primitive| primitive.0.first()) {
        Some(&(PRIMITIVE_DECIMAL | PRIMITIVE_HEXADECIMAL, Field::Number(number))) => (number as i32).to_string(),
        Some(&(PRIMITIVE_BOOLEAN, Field::Number(number))) => (number != 0).to_string(),
        _ => attribute.text(ATTRIBUTE_VALUE),
    };
    Some((attribute.text(ATTRIBUTE_NAME), value))
}

impl<'a> Message<'a> {
    fn parse(mut bytes: &'a [u8]) -> Option<Message<'a>> {
        let mut fields = Vec::new();
        while !bytes.is_empty() {
            let key = varint(&mut bytes)?;
            let length = match key & 7 {
                0 => {
                    fields.push((key >> 3, Field::Number(varint(&mut bytes)?)));
                    continue;
                }
                1 => 8,
                2 => usize::try_from(varint(&mut bytes)?).ok()?,
                5 => 4,
                _ => return None,
            };
            fields.push((key >> 3, Field::Bytes(bytes.split_off(..length)?)));
        }
        Some(Message(fields))
    }

    fn all(&self, number: u64) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter_map(move |field| match *field {
            (found, Field::Bytes(bytes)) if found == number => Some(bytes),
            _ => None,
        })
    }

    fn child(&self, number: u64) -> Option<Message<'a>> {
        Message::parse(self.all(number).next()?)
    }

    fn text(&self, number: u64) -> String {
        String::from_utf8_lossy(self.all(number).next().unwrap_or_default()).into_owned()
    }
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
