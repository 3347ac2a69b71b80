//! Asks a class everything that the linker and reflection can.

use clinit_model::*;

use super::touch;

/// One past the end too, since an instruction may hold any index.
fn indices(size: usize) -> impl Iterator<Item = u32> {
    0..=size.min(u16::MAX.into()) as u32
}

pub fn ask_everything(class: &ClassDef) {
    touch((class.super_name(), class.interface_names().last(), class.source_file(), class.signature()));
    touch((class.nest_host(), class.nest_members(), class.permitted_subclasses(), class.static_values()));
    touch((class.inner_classes(), class.as_inner_class(), class.enclosing_method()));
    for field in class.fields() {
        touch((class.find_field(field.name(), field.descriptor()), field.constant(), field.signature()));
    }
    for method in class.methods() {
        touch((class.find_method(method.name(), method.descriptor()), method.code(), method.line_of(3)));
        touch((method.signature(), method.exceptions(), method.parameters()));
    }
    annotations(class);
}

fn annotations(class: &ClassDef) {
    use AnnotationTable::*;
    let fields = class.fields().map(|field| Annotated::Field(field.index()));
    let methods = class.methods().map(|method| Annotated::Method(method.index()));
    let components = (0..class.record_components().map_or(0, |all| all.len() as u32)).map(Annotated::RecordComponent);
    for owner in fields.chain(methods).chain(components).chain([Annotated::Class]) {
        touch([Declaration, Parameters, Default, Types].map(|table| class.annotations(owner, table)));
    }
    indices(class.annotation_pool_size()).for_each(|index| touch(class.annotation_constant(index as u16)));
}

pub fn ask_symbols(class: &ClassDef) {
    let sizes = class.pool_sizes();
    indices(sizes.classes).map(ClassIndex).for_each(|index| touch((class.class_ref(index), class.type_ref(index))));
    indices(sizes.fields).for_each(|index| touch(class.field_ref(FieldIndex(index))));
    indices(sizes.methods).for_each(|index| touch(class.method_ref(MethodIndex(index))));
    indices(sizes.strings).for_each(|index| touch(class.string(StringIndex(index))));
    indices(sizes.method_types).for_each(|index| touch(class.method_type(MethodTypeIndex(index))));
    indices(sizes.method_handles).for_each(|index| touch(class.method_handle(MethodHandleIndex(index))));
    indices(sizes.call_sites).for_each(|index| touch(class.call_site(CallSiteIndex(index))));
    indices(sizes.dynamic_constants).for_each(|index| touch(class.dynamic_constant(DynamicIndex(index))));
}
