//! Reading trees from a dex file.

mod code;

use std::sync::atomic::{AtomicUsize, Ordering};

use clinit_dex::{
    AnnotationSet, CallSiteIdx, ClassIdx, DexError, DexErrorKind, DexFile, EncodedAnnotation, EncodedValue, FieldId,
    FieldIdx, IndexKind, MemberIdx, MethodHandle, MethodHandleIdx, MethodId, MethodIdx, ProtoIdx, Result, StringIdx,
    TypeIdx,
};

use super::pool::intern;
use super::{Annotation, Class, Field, Id, Method, PerKind, Pool, Proto, Record, Value};
use crate::limits::{CLASS_WEIGHT, WEIGHT_PER_BYTE};

/// How much of a class to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Supertypes and members.
    Outline,
    /// With code, static values and annotations.
    Behaviour,
    /// With debug information.
    Everything,
}

/// A dex file whose ids are in a pool.
pub struct TreeReader<'a> {
    pub dex: &'a DexFile,
    /// For each of the file's indices, the pool's.
    pooled: PerKind<Vec<u32>>,
    weight_read: AtomicUsize,
}

impl<'a> TreeReader<'a> {
    /// Adds the ids of `dex`, which has passed the structural check, to `pool`.
    pub fn new(dex: &'a DexFile, pool: &mut Pool<'a>) -> Result<TreeReader<'a>> {
        use IndexKind::*;
        let mut source = TreeReader { dex, pooled: PerKind::default(), weight_read: AtomicUsize::new(0) };
        // Each kind is made of those before it.
        for kind in [String, Type, Proto, Field, Method, MethodHandle, CallSite] {
            let mut reader = source.reader();
            let pooled = (0..dex.count(kind)).map(|index| reader.entry(Id { kind, index }, pool));
            source.pooled[kind as usize] = pooled.collect::<Result<_>>()?;
        }
        Ok(source)
    }

    /// The fields and methods that the file refers to.
    pub fn members(&self) -> impl Iterator<Item = MemberIdx> {
        let fields = self.pooled[IndexKind::Field as usize].iter().map(|&index| MemberIdx::Field(FieldIdx(index)));
        fields.chain(self.pooled[IndexKind::Method as usize].iter().map(|&index| MemberIdx::Method(MethodIdx(index))))
    }

    pub fn type_of(&self, class: ClassIdx) -> Result<TypeIdx> {
        self.reader().ty(self.dex.class_def(class)?.class)
    }

    pub fn class(&self, class: ClassIdx, detail: Detail) -> Result<Class> {
        let mut reader = self.reader();
        let class = reader.class(class, detail)?;
        let total = self.weight_read.fetch_add(reader.weight, Ordering::Relaxed);
        if total > CLASS_WEIGHT + WEIGHT_PER_BYTE * self.dex.bytes().len() {
            return Err(malformed(0, "its classes share their items beyond clinit's limit"));
        }
        Ok(class)
    }

    fn reader(&self) -> Reader<'_, 'a> {
        Reader { dex: self.dex, pooled: &self.pooled, weight: 0 }
    }
}

fn malformed(offset: u32, what: &str) -> DexError {
    DexError { offset: offset as usize, kind: DexErrorKind::Malformed(what.into()) }
}

/// Turns the file's indices into the pool's, and weighs what it reads.
struct Reader<'s, 'a> {
    dex: &'a DexFile,
    pooled: &'s PerKind<Vec<u32>>,
    weight: usize,
}

impl<'a> Reader<'_, 'a> {
    fn weigh(&mut self, weight: usize) -> Result<()> {
        self.weight += weight;
        if self.weight > CLASS_WEIGHT { Err(malformed(0, "it holds more than clinit's limit")) } else { Ok(()) }
    }

    fn index(&self, id: impl Into<Id>) -> Result<u32> {
        let Id { kind, index } = id.into();
        let pooled = self.pooled[kind as usize].get(index as usize);
        pooled.copied().ok_or(DexError { offset: 0, kind: DexErrorKind::BadIndex { kind, index } })
    }

    fn id(&self, id: impl Into<Id>) -> Result<Id> {
        let id = id.into();
        Ok(Id { index: self.index(id)?, ..id })
    }

    fn string(&self, string: StringIdx) -> Result<StringIdx> {
        self.index(string).map(StringIdx)
    }

    fn ty(&self, ty: TypeIdx) -> Result<TypeIdx> {
        self.index(ty).map(TypeIdx)
    }

    fn types(&mut self, types: impl ExactSizeIterator<Item = TypeIdx>) -> Result<Vec<TypeIdx>> {
        self.weigh(types.len())?;
        types.map(|ty| self.ty(ty)).collect()
    }

    fn entry(&mut self, Id { kind, index }: Id, pool: &mut Pool<'a>) -> Result<u32> {
        let dex = self.dex;
        Ok(match kind {
            IndexKind::String => intern(&mut pool.strings, dex.string_bytes(StringIdx(index))?.into()),
            IndexKind::Type => intern(&mut pool.types, self.string(dex.type_id(TypeIdx(index))?)?),
            IndexKind::Proto => {
                let proto = dex.proto_id(ProtoIdx(index))?;
                let (shorty, return_type) = (self.string(proto.shorty)?, self.ty(proto.return_type)?);
                let parameters = self.types(proto.parameters.iter())?.into();
                intern(&mut pool.protos, Proto { shorty, return_type, parameters })
            }
            IndexKind::Field => {
                let FieldId { class, name, ty } = dex.field_id(FieldIdx(index))?;
                intern(&mut pool.fields, FieldId { class: self.ty(class)?, name: self.string(name)?, ty: self.ty(ty)? })
            }
            IndexKind::Method => {
                let MethodId { class, name, proto } = dex.method_id(MethodIdx(index))?;
                let proto = ProtoIdx(self.index(proto)?);
                intern(&mut pool.methods, MethodId { class: self.ty(class)?, name: self.string(name)?, proto })
            }
            IndexKind::MethodHandle => {
                let MethodHandle { kind, member } = dex.method_handle(MethodHandleIdx(index))?;
                let member = match member {
                    MemberIdx::Field(field) => MemberIdx::Field(FieldIdx(self.index(field)?)),
                    MemberIdx::Method(method) => MemberIdx::Method(MethodIdx(self.index(method)?)),
                };
                intern(&mut pool.method_handles, MethodHandle { kind, member })
            }
            IndexKind::CallSite => {
                use EncodedValue::{MethodHandle, MethodType, String};
                let site = dex.call_site(CallSiteIdx(index))?;
                let head = [MethodHandle(site.bootstrap), String(site.name), MethodType(site.proto)];
                let linkage = self.values(head.into_iter().chain(site.arguments))?;
                pool.call_sites.push(intern(&mut pool.linkages, linkage));
                pool.call_sites.len() as u32 - 1
            }
            IndexKind::Class => unreachable!("definitions are not pooled"),
        })
    }

    fn class(&mut self, index: ClassIdx, detail: Detail) -> Result<Class> {
        let (dex, item) = (self.dex, self.dex.class_def(index)?);
        let data = dex.class_data(&item)?;
        let superclass = item.superclass.map(|ty| self.ty(ty)).transpose()?;
        let mut class = Class::new(self.ty(item.class)?, item.access_flags, superclass);
        class.interfaces = self.types(dex.interfaces(&item)?.iter())?;
        // No runtime minds a bad index here.
        class.source_file = item.source_file.and_then(|name| self.string(name).ok());
        let directory = if detail > Detail::Outline { Some(dex.annotations(&item)?) } else { None };
        if let Some(directory) = directory {
            class.annotations = self.annotations(directory.of_class()?)?;
            class.static_values = self.values(dex.static_values(&item)?)?;
        }
        for field in &data.fields {
            let annotations = directory.map_or(Ok(Vec::new()), |all| self.annotations(all.of_field(field.field)?))?;
            let id = FieldIdx(self.index(field.field)?);
            class.fields.push(Field { id, access_flags: field.access_flags, annotations });
        }
        for (place, encoded) in data.methods.iter().enumerate() {
            let mut method = Method::new(MethodIdx(self.index(encoded.method)?), encoded.access_flags, None);
            method.is_virtual = place >= data.direct_method_count;
            if let Some(directory) = directory {
                method.code = self.code(encoded.code_offset, detail)?.map(Box::new);
                method.annotations = self.annotations(directory.of_method(encoded.method)?)?;
                let sets = directory.of_parameters(encoded.method)?.into_iter();
                method.parameter_annotations = sets.map(|set| self.annotations(set)).collect::<Result<_>>()?;
            }
            class.methods.push(method);
        }
        Ok(class)
    }

    fn annotations(&mut self, set: AnnotationSet) -> Result<Vec<Annotation>> {
        self.weigh(1 + set.offsets().len())?;
        let mut read = |annotation: clinit_dex::Annotation| {
            Ok(Annotation { visibility: annotation.visibility, record: self.record(annotation.value)? })
        };
        set.iter().map(|annotation| read(annotation?)).collect()
    }

    fn record(&mut self, annotation: EncodedAnnotation) -> Result<Record> {
        let ty = self.ty(annotation.ty)?;
        let elements =
            annotation.elements.into_iter().map(|(name, value)| Ok((self.string(name)?, self.value(value)?)));
        Ok(Record { ty, elements: elements.collect::<Result<_>>()? })
    }

    fn values(&mut self, values: impl IntoIterator<Item = EncodedValue>) -> Result<Vec<Value>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    fn value(&mut self, value: EncodedValue) -> Result<Value> {
        use EncodedValue::*;
        self.weigh(1)?;
        Ok(match value {
            Byte(value) => Value::Byte(value),
            Short(value) => Value::Short(value),
            Char(value) => Value::Char(value),
            Int(value) => Value::Int(value),
            Long(value) => Value::Long(value),
            Float(value) => Value::Float(value.to_bits()),
            Double(value) => Value::Double(value.to_bits()),
            MethodType(proto) => Value::Id(self.id(proto)?),
            MethodHandle(handle) => Value::Id(self.id(Id { kind: IndexKind::MethodHandle, index: handle.0 })?),
            String(string) => Value::Id(self.id(string)?),
            Type(ty) => Value::Id(self.id(ty)?),
            Field(field) => Value::Id(self.id(field)?),
            Method(method) => Value::Id(self.id(method)?),
            Enum(field) => Value::Enum(FieldIdx(self.index(field)?)),
            Array(values) => Value::Array(self.values(values)?),
            Annotation(annotation) => Value::Record(self.record(annotation)?),
            Null => Value::Null,
            Boolean(value) => Value::Boolean(value),
        })
    }
}
