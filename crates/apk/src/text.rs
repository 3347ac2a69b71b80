//! A manifest as XML text.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::ManifestFault;
use crate::element::Plain;

pub fn elements(bytes: &[u8]) -> Result<Vec<Plain>, ManifestFault> {
    let (mut reader, mut elements, mut depth) = (Reader::from_reader(bytes), Vec::new(), 0_usize);
    loop {
        match reader.read_event().map_err(|error| ManifestFault::Text(error.to_string()))? {
            Event::Start(tag) => {
                elements.push(element(&tag, depth));
                depth += 1;
            }
            Event::Empty(tag) => elements.push(element(&tag, depth)),
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof => return Ok(elements),
            _ => {}
        }
    }
}

fn element(tag: &BytesStart, depth: usize) -> Plain {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut attributes = tag.attributes();
    let readable = attributes.with_checks(false).flatten();
    let attributes = readable.map(|attribute| (text(attribute.key.local_name().as_ref()), text(&attribute.value)));
    Plain { depth, tag: text(tag.name().as_ref()), attributes: attributes.collect() }
}
