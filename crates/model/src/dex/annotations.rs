//! Re-encodes a dex class's run-time annotations in class-file form, with a constant pool of their own.

use clinit_dex::{AnnotationSet, DexFile, EncodedAnnotation, EncodedValue, MethodIdx, StringIdx, TypeIdx, Visibility};
use rustc_hash::FxHashMap;

use super::DexClass;
use super::system::items;
use crate::annotations::{Annotated, AnnotationConstant, AnnotationTable};
use crate::limits::MAX_ANNOTATION_BYTES;

/// An entry of the pool. A float or double is kept as its bits, so that entries can be hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Entry {
    Utf8(StringIdx),
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EncodedAnnotations {
    /// As in a class file, indices start at one: entry `n` is at `pool[n - 1]`.
    pool: Vec<Entry>,
    tables: FxHashMap<(Annotated, AnnotationTable), Box<[u8]>>,
}

impl EncodedAnnotations {
    /// Encodes the annotations of `class`, whose members have these ids in its dex file.
    pub fn of(class: &DexClass, field_ids: &[u32], method_ids: &[u32]) -> EncodedAnnotations {
        let mut encoder = Encoder {
            class,
            slots: FxHashMap::default(),
            out: Vec::new(),
            budget: MAX_ANNOTATION_BYTES,
            done: EncodedAnnotations::default(),
        };
        encoder.declaration(Annotated::Class, class.class_set());
        for (index, &id) in (0..).zip(field_ids) {
            encoder.declaration(Annotated::Field(index), class.field_set(id));
        }
        for (index, &id) in (0..).zip(method_ids) {
            encoder.declaration(Annotated::Method(index), class.method_set(id));
            encoder.parameters(index, MethodIdx(id));
        }
        encoder.defaults(method_ids);
        encoder.record_components();
        encoder.done
    }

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

/// Writes the structures of JVMS §4.7.16. Each step gives `None` for what a class file cannot express.
struct Encoder<'a> {
    class: &'a DexClass,
    /// The index of each entry that is in the pool already.
    slots: FxHashMap<Entry, u16>,
    /// The table being written.
    out: Vec<u8>,
    /// How many more bytes the whole class may take.
    budget: usize,
    done: EncodedAnnotations,
}

impl Encoder<'_> {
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

    fn parameters(&mut self, index: u32, id: MethodIdx) {
        let directory = self.class.file.annotations(&self.class.item);
        let sets = directory.and_then(|found| found.of_parameters(id)).unwrap_or_default();
        if !sets.is_empty() {
            self.table(Annotated::Method(index), AnnotationTable::Parameters, |encoder| {
                encoder.write(&[u8::try_from(sets.len()).ok()?])?;
                sets.into_iter().try_for_each(|set| encoder.set(set))
            });
        }
    }

    /// Dex keeps all of an annotation interface's defaults together, as one instance of it.
    fn defaults(&mut self, method_ids: &[u32]) {
        let defaults = self.class.element(self.class.class_set(), "AnnotationDefault", "value");
        let Some(EncodedValue::Annotation(defaults)) = defaults else { return };
        let class = self.class;
        let mut first_by_name = FxHashMap::default();
        for (index, &id) in (0..).zip(method_ids) {
            first_by_name.entry(class.method_name(id).unwrap_or_default()).or_insert(index);
        }
        for (name, value) in &defaults.elements {
            if let Some(&index) = class.file.string(*name).ok().and_then(|name| first_by_name.get(name)) {
                self.table(Annotated::Method(index), AnnotationTable::Default, |encoder| encoder.value(value));
            }
        }
    }

    /// The `Record` annotation has two parallel arrays, each with an array for every component.
    fn record_components(&mut self) {
        let column = |element| self.class.array(self.class.class_set(), "Record", element).unwrap_or_default();
        let components = column("componentAnnotations").into_iter().zip(column("componentAnnotationVisibilities"));
        for (index, (annotations, visibilities)) in (0..).zip(components) {
            let visible = visible_at_run_time(annotations, visibilities);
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

/// Those of a record component's `annotations` whose entry in `visibilities` says that reflection sees them.
fn visible_at_run_time(annotations: EncodedValue, visibilities: EncodedValue) -> Vec<EncodedAnnotation> {
    let annotations = items(annotations).unwrap_or_default();
    let visibilities = items(visibilities).unwrap_or_default();
    let mut visible = Vec::new();
    for pair in annotations.into_iter().zip(visibilities) {
        if let (EncodedValue::Annotation(annotation), EncodedValue::Byte(visibility)) = pair
            && visibility == Visibility::Runtime as i8
        {
            visible.push(annotation);
        }
    }
    visible
}
