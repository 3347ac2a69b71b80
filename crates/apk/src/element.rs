//! An element of a manifest, in any of its three encodings.

/// An attribute's value. A reference to a resource stays one, since we read no `resources.arsc`.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    String(String),
    Int(i32),
    Bool(bool),
    Float(f32),
    Reference(u32),
}

/// An attribute's name. A device knows its own attributes by number, so obfuscators are free to spoil the text.
#[derive(Clone, Copy)]
pub struct Name(pub &'static str, pub Option<u32>);

pub trait Element {
    /// 0 for the root.
    fn depth(&self) -> usize;

    fn tag(&self) -> Option<String>;

    fn get(&self, name: Name) -> Option<Value>;

    fn string(&self, name: Name) -> Option<String> {
        match self.get(name)? {
            Value::String(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    fn int(&self, name: Name) -> Option<i32> {
        match self.get(name)? {
            Value::Int(value) => Some(value),
            Value::String(text) => text.parse().ok(),
            _ => None,
        }
    }

    fn bool(&self, name: Name) -> Option<bool> {
        match self.get(name)? {
            Value::Bool(value) => Some(value),
            Value::String(text) => text.parse().ok(),
            _ => None,
        }
    }
}

/// An element whose attributes are all text, as they are before aapt2 has linked the app.
pub struct Plain {
    pub depth: usize,
    pub tag: String,
    pub attributes: Vec<(String, String)>,
}

impl Element for Plain {
    fn depth(&self) -> usize {
        self.depth
    }

    fn tag(&self) -> Option<String> {
        Some(self.tag.clone())
    }

    fn get(&self, Name(name, _): Name) -> Option<Value> {
        self.attributes.iter().find(|(other, _)| other == name).map(|(_, value)| Value::String(value.clone()))
    }
}
