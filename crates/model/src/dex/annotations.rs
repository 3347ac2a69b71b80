//! Re-encodes a dex class's run-time annotations in class-file form, with a constant pool of their own.

use clinit_dex::{AnnotationSet, DexFile, EncodedAnnotation, EncodedValue, MethodIdx, StringIdx, TypeIdx, Visibility};
use rustc_hash::FxHashMap;

use super::DexClass;
use super::system::items;
use crate::limits::MAX_ANNOTATION_BYTES;
use crate::{Annotated, AnnotationConstant, AnnotationTable, ClassDef, Method};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Entry {
    Utf8(StringIdx),
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Encoded {
    /// Slot one comes first.
    pool: Vec<Entry>,
    tables: FxHashMap<(Annotated, AnnotationTable), Box<[u8]>>,
}

impl Encoded {
    pub fn table(&self, owner: Annotated, table: AnnotationTable) -> Option<&[u8]> {
        self.tables.get(&(owner, table)).map(|bytes| &**bytes)
    }

    pub fn pool_size(&self) -> usize {
        self.pool.len() + 1
    }

    pub fn constant<'a>(&self, file: &'a DexFile, index: u16) -> Option<AnnotationConstant<'a>> {
        Some(match *self.pool.get(usize::from(index).checked_sub(1)?)? {
            Entry::Utf8(string) => AnnotationConstant::Utf8(file.string_bytes(string).ok()?),
            Entry::Int(value) => AnnotationConstant::Int(value),
            Entry::Long(value) => AnnotationConstant::Long(value),
            Entry::Float(bits) => AnnotationConstant::Float(f32::from_bits(bits)),
            Entry::Double(bits) => AnnotationConstant::Double(f64::from_bits(bits)),
        })
    }
}

impl DexClass {
    /// The whole class is encoded at the first call, since all its tables share one pool.
    pub fn encoded_annotations(&self, def: &ClassDef) -> &Encoded {
        self.encoded_annotations.get_or_init(|| {
            let mut encoder = Encoder {
                class: self,
                slots: FxHashMap::default(),
                out: Vec::new(),
                budget: MAX_ANNOTATION_BYTES,
                done: Encoded::default(),
            };
            encoder.class(def);
            Box::new(encoder.done)
        })
    }
}

/// Each step gives `None` for what a class file can't express.
struct Encoder<'a> {
    class: &'a DexClass,
    slots: FxHashMap<Entry, u16>,
    out: Vec<u8>,
    budget: usize,
    done: Encoded,
}

impl Encoder<'_> {
    fn class(&mut self, def: &ClassDef) {
        let class = self.class;
        self.declaration(Annotated::Class, class.class_set());
        for field in def.fields() {
            self.declaration(Annotated::Field(field.index()), class.field_set(field.slot().id));
        }
        for method in def.methods() {
            self.declaration(Annotated::Method(method.index()), class.method_set(method.slot().id));
            self.parameters(method);
        }
        self.defaults(def);
        self.record_components();
    }

    /// A table that can't be encoded is left empty, which the JDK reports as an `AnnotationFormatError`.
    fn table(&mut self, owner: Annotated, table: AnnotationTable, write: impl FnOnce(&mut Self) -> Option<()>) {
        self.out.clear();
        let written = self.budget > 0 && write(self).is_some();
        self.done.tables.insert((owner, table), if written { self.out.as_slice().into() } else { Box::default() });
    }

    fn declaration(&mut self, owner: Annotated, set: Option<AnnotationSet<'_>>) {
        if let Some(set) = set.filter(|set| !set.is_empty()) {
            self.table(owner, AnnotationTable::Declaration, |encoder| encoder.set(set));
        }
    }

    fn parameters(&mut self, method: Method<'_>) {
        let directory = self.class.file.annotations(&self.class.item);
        let sets = directory.and_then(|found| found.of_parameters(MethodIdx(method.slot().id))).unwrap_or_default();
        if !sets.is_empty() {
            self.table(Annotated::Method(method.index()), AnnotationTable::Parameters, |encoder| {
                encoder.write(&[u8::try_from(sets.len()).ok()?])?;
                sets.into_iter().try_for_each(|set| encoder.set(set))
            });
        }
    }

    /// Dex keeps all of an annotation interface's defaults together, as one instance of it.
    fn defaults(&mut self, def: &ClassDef) {
        let defaults = self.class.element(self.class.class_set(), "AnnotationDefault", "value");
        let Some(EncodedValue::Annotation(defaults)) = defaults else { return };
        for (name, value) in &defaults.elements {
            if let Some(method) = self.class.file.string(*name).ok().and_then(|name| def.methods_named(name).next()) {
                self.table(Annotated::Method(method.index()), AnnotationTable::Default, |encoder| encoder.value(value));
            }
        }
    }

    fn record_components(&mut self) {
        let column = |element| self.class.array(self.class.class_set(), "Record", element).unwrap_or_default();
        let components = column("componentAnnotations").into_iter().zip(column("componentAnnotationVisibilities"));
        for (index, (annotations, visibilities)) in (0..).zip(components) {
            let pairs = items(annotations).unwrap_or_default().into_iter().zip(items(visibilities).unwrap_or_default());
            let visible = pairs.filter_map(|pair| match pair {
                (EncodedValue::Annotation(value), EncodedValue::Byte(v)) if v == Visibility::Runtime as i8 => {
                    Some(value)
                }
                _ => None,
            });
            let visible: Vec<_> = visible.collect();
            self.table(Annotated::RecordComponent(index), AnnotationTable::Declaration, |encoder| {
                encoder.list(&visible)
            });
        }
    }

    fn set(&mut self, set: AnnotationSet<'_>) -> Option<()> {
        let mut visible = Vec::new();
        for annotation in set.iter() {
            let annotation = annotation.ok()?;
            if annotation.visibility == Visibility::Runtime {
                visible.push(annotation.value);
            }
        }
        self.list(&visible)
    }

    fn list(&mut self, annotations: &[EncodedAnnotation]) -> Option<()> {
        self.count(annotations.len())?;
        annotations.iter().try_for_each(|annotation| self.annotation(annotation))
    }

    fn annotation(&mut self, annotation: &EncodedAnnotation) -> Option<()> {
        self.descriptor(annotation.ty)?;
        self.count(annotation.elements.len())?;
        annotation.elements.iter().try_for_each(|(name, value)| {
            self.entry(Entry::Utf8(*name))?;
            self.value(value)
        })
    }

    fn value(&mut self, value: &EncodedValue) -> Option<()> {
        match *value {
            EncodedValue::Boolean(value) => self.tagged(b'Z', Entry::Int(value.into())),
            EncodedValue::Byte(value) => self.tagged(b'B', Entry::Int(value.into())),
            EncodedValue::Short(value) => self.tagged(b'S', Entry::Int(value.into())),
            EncodedValue::Char(value) => self.tagged(b'C', Entry::Int(value.into())),
            EncodedValue::Int(value) => self.tagged(b'I', Entry::Int(value)),
            EncodedValue::Long(value) => self.tagged(b'J', Entry::Long(value)),
            EncodedValue::Float(value) => self.tagged(b'F', Entry::Float(value.to_bits())),
            EncodedValue::Double(value) => self.tagged(b'D', Entry::Double(value.to_bits())),
            EncodedValue::String(string) => self.tagged(b's', Entry::Utf8(string)),
            EncodedValue::Type(ty) => {
                self.write(b"c")?;
                self.descriptor(ty)
            }
            EncodedValue::Enum(field) => {
                let field = self.class.file.field_id(field).ok()?;
                self.write(b"e")?;
                self.descriptor(field.ty)?;
                self.entry(Entry::Utf8(field.name))
            }
            EncodedValue::Annotation(ref annotation) => {
                self.write(b"@")?;
                self.annotation(annotation)
            }
            EncodedValue::Array(ref values) => {
                self.write(b"[")?;
                self.count(values.len())?;
                values.iter().try_for_each(|value| self.value(value))
            }
            _ => None,
        }
    }

    fn tagged(&mut self, tag: u8, entry: Entry) -> Option<()> {
        self.write(&[tag])?;
        self.entry(entry)
    }

    fn descriptor(&mut self, ty: TypeIdx) -> Option<()> {
        self.entry(Entry::Utf8(self.class.file.type_id(ty).ok()?))
    }

    fn entry(&mut self, entry: Entry) -> Option<()> {
        if !self.slots.contains_key(&entry) {
            self.slots.insert(entry, u16::try_from(self.done.pool_size()).ok()?);
            self.done.pool.push(entry);
        }
        self.write(&self.slots[&entry].to_be_bytes())
    }

    fn count(&mut self, count: usize) -> Option<()> {
        self.write(&u16::try_from(count).ok()?.to_be_bytes())
    }

    fn write(&mut self, bytes: &[u8]) -> Option<()> {
        self.budget = self.budget.saturating_sub(bytes.len());
        (self.budget > 0).then(|| self.out.extend_from_slice(bytes))
    }
}
