//! A manifest as an app bundle keeps it: an `XmlNode` of aapt2's `Resources.proto`.
//!
//! The messages below declare only the fields that are read.

use prost::bytes::Bytes;
use prost::{DecodeError, Message};

use crate::element::Plain;
use crate::{ManifestFault, limits};

/// An element, or else text, which is of no interest.
#[derive(Message)]
struct XmlNode {
    #[prost(message, optional, tag = "1")]
    element: Option<XmlElement>,
}

/// The attributes and the children stay encoded until they are needed, so what lies too deep to matter costs nothing.
#[derive(Message)]
struct XmlElement {
    #[prost(string, tag = "3")]
    name: String,
    #[prost(bytes = "bytes", repeated, tag = "4")]
    attributes: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    children: Vec<Bytes>,
}

#[derive(Message)]
struct XmlAttribute {
    #[prost(string, tag = "2")]
    name: String,
    #[prost(string, tag = "3")]
    value: String,
    #[prost(message, optional, tag = "6")]
    compiled_item: Option<Item>,
}

#[derive(Message)]
struct Item {
    #[prost(message, optional, tag = "7")]
    primitive: Option<Primitive>,
}

/// At most one of the fields is set.
#[derive(Message)]
struct Primitive {
    #[prost(int32, optional, tag = "6")]
    decimal: Option<i32>,
    #[prost(uint32, optional, tag = "7")]
    hexadecimal: Option<u32>,
    #[prost(bool, optional, tag = "8")]
    boolean: Option<bool>,
}

pub fn elements(bytes: &[u8]) -> Result<Vec<Plain>, ManifestFault> {
    let mut elements = Vec::new();
    add_node(Bytes::copy_from_slice(bytes), 0, &mut elements)
        .map_err(|_| ManifestFault::Binary { what: "not a protocol buffer", offset: 0 })?;
    Ok(elements)
}

fn add_node(node: Bytes, depth: usize, elements: &mut Vec<Plain>) -> Result<(), DecodeError> {
    let Some(element) = XmlNode::decode(node)?.element else { return Ok(()) };
    let attributes = element.attributes.into_iter().map(name_and_value).collect::<Result<_, _>>()?;
    elements.push(Plain { depth, tag: element.name, attributes });
    if depth < limits::MANIFEST_DEPTH {
        for child in element.children {
            add_node(child, depth + 1, elements)?;
        }
    }
    Ok(())
}

/// The compiled value is preferred, because tools that edit a manifest leave out the text of such a value.
fn name_and_value(attribute: Bytes) -> Result<(String, String), DecodeError> {
    let XmlAttribute { name, value, compiled_item } = XmlAttribute::decode(attribute)?;
    let value = match compiled_item.and_then(|item| item.primitive) {
        Some(Primitive { decimal: Some(number), .. }) => number.to_string(),
        Some(Primitive { hexadecimal: Some(bits), .. }) => bits.cast_signed().to_string(),
        Some(Primitive { boolean: Some(flag), .. }) => flag.to_string(),
        _ => value,
    };
    Ok((name, value))
}
