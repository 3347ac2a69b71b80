//! Checks each class definition against what it points to: supertypes, members, static values and annotations.

use super::ids::TypeInitials;
use super::items::check_order;
use super::members::{self, STRICT_VERSION};
use super::sections::{Items, Section};
use super::{first_disorder, malformed};
use crate::limits::MAX_SHARING;
use crate::{
    AnnotationsDirectory, ClassData, ClassDefItem, ClassIdx, DexFile, EncodedValue, FieldIdx, IndexKind, ItemType,
    MethodIdx, Result, TypeIdx, access,
};

pub(super) fn check(dex: &DexFile, items: &Items, types: &TypeInitials) -> Result<()> {
    check_annotation_sets(dex, items)?;
    let definitions = index_definitions(dex)?;
    let code = items.section(ItemType::Code);
    let mut size_unshared = 0;
    for index in dex.classes() {
        let (class, at) = (dex.class_def(index)?, offset_of(dex, index));
        let check = ClassCheck { dex, types, definitions: &definitions, index, class, at };
        check.header(items)?;
        check.supertypes()?;
        let data = dex.class_data(&class)?;
        check.members(&data, &code)?;
        check.static_values(&data)?;
        check.annotations(&dex.annotations(&class)?, items)?;
        let codes = data.methods.iter().filter_map(|method| dex.code_item(method.code_offset).ok()?);
        size_unshared += dex.interfaces(&class)?.len() + codes.map(|code| code.units().len()).sum::<usize>();
        ensure!(
            size_unshared <= MAX_SHARING * dex.bytes().len(),
            at,
            "Classes share their items beyond clinit's limit"
        );
    }
    Ok(())
}

fn offset_of(dex: &DexFile, class: ClassIdx) -> usize {
    dex.header().class_defs.offset as usize + 32 * class.0 as usize
}

/// For each type, its definition in this file.
fn index_definitions(dex: &DexFile) -> Result<Vec<Option<ClassIdx>>> {
    let mut definitions = vec![None; dex.count(IndexKind::Type) as usize];
    for index in dex.classes() {
        let ty = dex.class_def(index)?.class.0;
        let earlier = definitions[ty as usize].replace(index);
        ensure!(earlier.is_none(), offset_of(dex, index), "Redefinition of class with type idx: '{ty}'");
    }
    Ok(definitions)
}

fn check_annotation_sets(dex: &DexFile, items: &Items) -> Result<()> {
    let (sets, annotations) = (items.section(ItemType::AnnotationSet), items.section(ItemType::Annotation));
    for list in items.section(ItemType::AnnotationSetRefList).offsets() {
        dex.reader(list).list()?.iter().try_for_each(|&set| sets.allow(u32::from_le_bytes(set)))?;
    }
    for offset in sets.offsets() {
        let set = dex.annotation_set(offset)?;
        set.offsets().try_for_each(|annotation| annotations.require(annotation))?;
        let types = set.offsets().flat_map(|annotation| dex.annotation_type(annotation));
        check_order(types.map(|ty| ty.0), "entry types", offset as usize)?;
    }
    Ok(())
}

struct ClassCheck<'a> {
    dex: &'a DexFile,
    types: &'a TypeInitials,
    definitions: &'a [Option<ClassIdx>],
    index: ClassIdx,
    class: ClassDefItem,
    at: usize,
}

impl ClassCheck<'_> {
    fn header(&self, items: &Items) -> Result<()> {
        let class = &self.class;
        self.require_class(class.class, "class descriptor")?;
        ensure!(
            class.access_flags <= access::JAVA_MASK,
            self.at,
            "Invalid class flags: '{}'",
            class.access_flags as i32
        );
        items.section(ItemType::TypeList).allow(class.interfaces_offset)?;
        items.section(ItemType::AnnotationsDirectory).allow(class.annotations_offset)?;
        items.section(ItemType::ClassData).allow(class.class_data_offset)?;
        items.section(ItemType::EncodedArray).allow(class.static_values_offset)
    }

    fn require_class(&self, ty: TypeIdx, what: &str) -> Result<()> {
        ensure!(self.types.of(ty) == b'L', self.at, "Invalid {what}: '{}'", self.dex.type_descriptor(ty)?);
        Ok(())
    }

    fn supertypes(&self) -> Result<()> {
        if let Some(superclass) = self.class.superclass {
            self.require_earlier(superclass, "its ", "superclass")?;
            self.require_class(superclass, "superclass")?;
        }
        let interfaces = self.dex.interfaces(&self.class)?;
        for interface in interfaces.iter() {
            self.require_earlier(interface, "", "implemented interface")?;
            self.require_class(interface, "interface")?;
        }
        if interfaces.len() > 1 {
            let mut sorted: Vec<_> = interfaces.iter().collect();
            sorted.sort_unstable();
            if let Some((twice, _)) = first_disorder(sorted.into_iter()) {
                return Err(malformed(
                    self.at,
                    format_args!("Duplicate interface: '{}'", self.dex.type_descriptor(twice)?),
                ));
            }
        }
        Ok(())
    }

    fn require_earlier(&self, supertype: TypeIdx, pronoun: &str, role: &str) -> Result<()> {
        let (own, other) = (self.class.class.0, supertype.0);
        if self.dex.version() >= STRICT_VERSION {
            ensure!(own != other, self.at, "Class with same type idx as {pronoun}{role}: '{own}'");
            ensure!(
                self.definitions[other as usize] < Some(self.index),
                self.at,
                "Invalid class definition ordering: class with type idx: '{own}' defined before {role} with type idx: \
                 '{other}'"
            );
        }
        Ok(())
    }

    fn members(&self, data: &ClassData, code: &Section) -> Result<()> {
        let (dex, class, at) = (self.dex, &self.class, self.class.class_data_offset as usize);
        for field in &data.fields {
            let is_own = dex.field_id(field.field)?.class == class.class;
            ensure!(is_own, at, "Mismatched defining class for class_data_item field");
            members::check_field(dex, class, field)?;
        }
        for (place, method) in data.methods.iter().enumerate() {
            code.allow(method.code_offset)?;
            let is_own = dex.method_id(method.method)?.class == class.class;
            ensure!(is_own, at, "Mismatched defining class for class_data_item method");
            members::check_method(dex, class, method, place < data.direct_method_count)?;
        }
        Ok(())
    }

    fn static_values(&self, data: &ClassData) -> Result<()> {
        if data.fields.is_empty() && data.methods.is_empty() {
            return Ok(());
        }
        let (values, at) = (self.dex.static_values(&self.class)?, self.class.static_values_offset as usize);
        for (field, value) in data.static_fields().iter().zip(&values) {
            let ty = self.dex.field_id(field.field)?.ty;
            let (letter, declared) = (shorty_of(value), char::from(self.types.of(ty)));
            let fits = letter == char::from(self.types.shorty(ty));
            ensure!(fits, at, "unexpected static field initial value type: '{letter}' vs '{declared}'");
        }
        ensure!(values.len() <= data.static_field_count, at, "too many static field initial values");
        Ok(())
    }

    fn annotations(&self, directory: &AnnotationsDirectory, items: &Items) -> Result<()> {
        let (dex, at) = (self.dex, self.class.annotations_offset as usize);
        let (sets, lists) = (items.section(ItemType::AnnotationSet), items.section(ItemType::AnnotationSetRefList));
        sets.allow(directory.class_offset)?;
        for (field, set) in directory.fields.iter() {
            let is_own = dex.field_id(FieldIdx(field))?.class == self.class.class;
            ensure!(is_own, at, "Mismatched defining class for field_annotation");
            sets.require(set)?;
        }
        for (members, section, what) in
            [(directory.methods, sets, "method"), (directory.parameters, lists, "parameter")]
        {
            for (method, offset) in members.iter() {
                let is_own = dex.method_id(MethodIdx(method))?.class == self.class.class;
                ensure!(is_own, at, "Mismatched defining class for {what}_annotation");
                section.require(offset)?;
            }
        }
        Ok(())
    }
}

/// The kind of field that may start with this value, or `?` if none may.
fn shorty_of(value: &EncodedValue) -> char {
    match value {
        EncodedValue::Boolean(_) => 'Z',
        EncodedValue::Byte(_) => 'B',
        EncodedValue::Short(_) => 'S',
        EncodedValue::Char(_) => 'C',
        EncodedValue::Int(_) => 'I',
        EncodedValue::Long(_) => 'J',
        EncodedValue::Float(_) => 'F',
        EncodedValue::Double(_) => 'D',
        EncodedValue::Null | EncodedValue::String(_) | EncodedValue::Type(_) => 'L',
        _ => '?',
    }
}
