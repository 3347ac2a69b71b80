//! Reads the `dalvik.annotation.*` system annotations, which hold what a class file keeps in attributes.

use clinit_dex::{AnnotationSet, EncodedAnnotation, EncodedValue, FieldIdx, MethodIdx};

use super::DexClass;
use crate::access::AccessFlags;
use crate::metadata::{EnclosingMethod, InnerClass, Parameter, RecordComponent};

impl DexClass {
    /// The annotations on the class itself.
    pub fn class_set(&self) -> Option<AnnotationSet<'_>> {
        self.file.annotations(&self.item).ok()?.of_class().ok()
    }

    pub fn field_set(&self, id: u32) -> Option<AnnotationSet<'_>> {
        self.file.annotations(&self.item).ok()?.of_field(FieldIdx(id)).ok()
    }

    pub fn method_set(&self, id: u32) -> Option<AnnotationSet<'_>> {
        self.file.annotations(&self.item).ok()?.of_method(MethodIdx(id)).ok()
    }

    /// One element of the system annotation with this simple name.
    pub(super) fn element(&self, set: Option<AnnotationSet<'_>>, name: &str, element: &str) -> Option<EncodedValue> {
        let set = set.filter(|set| !set.is_empty())?;
        self.take_element(set.find(&format!("Ldalvik/annotation/{name};")).ok()??, element)
    }

    fn take_element(&self, annotation: EncodedAnnotation, element: &str) -> Option<EncodedValue> {
        let (_, value) = annotation.elements.into_iter().find(|&(name, _)| self.file.string(name) == Ok(element))?;
        Some(value)
    }

    /// The same, for an element that is an array.
    pub(super) fn array(&self, set: Option<AnnotationSet<'_>>, name: &str, element: &str) -> Option<Vec<EncodedValue>> {
        items(self.element(set, name, element)?)
    }

    fn text(&self, value: &EncodedValue) -> Option<&str> {
        let &EncodedValue::String(index) = value else { return None };
        self.file.string(index).ok()
    }

    fn class_name(&self, value: &EncodedValue) -> Option<&str> {
        let &EncodedValue::Type(index) = value else { return None };
        self.file.type_name(index).ok()
    }

    pub fn class_names(&self, set: Option<AnnotationSet<'_>>, name: &str, element: &str) -> Option<Vec<&str>> {
        self.array(set, name, element)?.iter().map(|class| self.class_name(class)).collect()
    }

    pub fn signature(&self, set: Option<AnnotationSet<'_>>) -> Option<String> {
        self.join(self.element(set, "Signature", "value")?)
    }

    /// A signature is stored in pieces, so that the class names in it can share the file's strings. One that is
    /// longer than a class file allows gives `None`.
    fn join(&self, pieces: EncodedValue) -> Option<String> {
        let mut signature = String::new();
        for piece in &items(pieces)? {
            signature += self.text(piece)?;
            if signature.len() > u16::MAX.into() {
                return None;
            }
        }
        Some(signature)
    }

    pub fn nest_host(&self) -> Option<&str> {
        self.class_name(&self.element(self.class_set(), "NestHost", "host")?)
    }

    fn enclosing_class(&self) -> Option<&str> {
        self.class_name(&self.element(self.class_set(), "EnclosingClass", "value")?)
    }

    pub fn as_inner_class(&self) -> Option<InnerClass<'_>> {
        let simple_name = self.text(&self.element(self.class_set(), "InnerClass", "name")?);
        Some(InnerClass {
            inner: self.file.type_name(self.item.class).ok()?,
            outer: simple_name.and_then(|_| self.enclosing_class()),
            simple_name,
            access: flags(&self.element(self.class_set(), "InnerClass", "accessFlags")?)?,
        })
    }

    /// The class itself and its member classes. Only each member's own definition has its flags and true name.
    pub fn inner_classes<'a>(&'a self, name: &'a str) -> Vec<InnerClass<'a>> {
        let members = self.class_names(self.class_set(), "MemberClasses", "value").unwrap_or_default();
        let member = |inner: &'a str| InnerClass {
            inner,
            outer: Some(name),
            simple_name: inner.rsplit(['$', '/']).next(),
            access: AccessFlags::empty(),
        };
        self.as_inner_class().into_iter().chain(members.into_iter().map(member)).collect()
    }

    pub fn enclosing_method(&self) -> Option<EnclosingMethod<'_>> {
        if let Some(EncodedValue::Method(id)) = self.element(self.class_set(), "EnclosingMethod", "value") {
            let method = self.method_ref(id.0)?;
            return Some(EnclosingMethod { class: method.class, method: Some((method.name, method.descriptor)) });
        }
        // A class declared in an initialiser has only an enclosing class, as a member class has. It is known to be local
        // only if it is anonymous. ART cannot tell the others apart either.
        let class = self.enclosing_class()?;
        self.as_inner_class()?.simple_name.is_none().then_some(EnclosingMethod { class, method: None })
    }

    pub fn record_components(&self) -> Option<Vec<RecordComponent<'_>>> {
        let column = |element| self.array(self.class_set(), "Record", element);
        let (names, types) = (column("componentNames")?, column("componentTypes")?);
        let mut signatures = column("componentSignatures").unwrap_or_default().into_iter();
        let mut components = Vec::new();
        for (name, ty) in names.iter().zip(&types) {
            let &EncodedValue::Type(ty) = ty else { return None };
            let signature = match signatures.next() {
                Some(EncodedValue::Annotation(signature)) => self.join(self.take_element(signature, "value")?),
                _ => None,
            };
            let descriptor = self.file.type_descriptor(ty).ok()?;
            components.push(RecordComponent { name: self.text(name)?, descriptor, signature });
        }
        Some(components)
    }

    pub fn parameters(&self, method: u32) -> Option<Vec<Parameter<'_>>> {
        let column = |element| self.array(self.method_set(method), "MethodParameters", element);
        let parameter =
            |(name, access)| Some(Parameter { name: self.text(name), has_bad_name: false, access: flags(access)? });
        column("names")?.iter().zip(&column("accessFlags")?).map(parameter).collect()
    }
}

pub(super) fn items(array: EncodedValue) -> Option<Vec<EncodedValue>> {
    let EncodedValue::Array(items) = array else { return None };
    Some(items)
}

fn flags(value: &EncodedValue) -> Option<AccessFlags> {
    let &EncodedValue::Int(bits) = value else { return None };
    Some(AccessFlags::from_bits_retain(bits as u32))
}
