//! The four sections that hold annotations, each of which points into those before it.

use clinit_dex::{ItemType, Visibility};

use super::bytes::Put;
use super::file::File;
use super::{IdSet, value};
use crate::tree::{Annotation, Class};

/// A class's annotations as offsets. Members come with their index in the file.
#[derive(Default)]
struct Directory {
    class: u32,
    fields: Vec<(u32, u32)>,
    methods: Vec<(u32, u32)>,
    parameters: Vec<(u32, Vec<u32>)>,
}

/// Gives the offset of each class's directory, or zero.
pub(super) fn put(file: &mut File, classes: &[&Class], ids: &IdSet) -> Vec<u32> {
    let annotations = classes.iter().flat_map(|class| class.annotation_sets().flatten());
    let items: Vec<_> = annotations.map(|annotation| put_item(file, annotation, ids)).collect();

    // The same walk again, so each set takes the items that come next. Early Dalvik needs empty sets spelled out.
    let mut items = &items[..];
    let mut put_set = |set: &[Annotation]| {
        let offsets = items.split_off(..set.len()).unwrap_or_default();
        put_offsets(file, ItemType::AnnotationSet, offsets)
    };
    let directories: Vec<_> = classes.iter().map(|class| Directory::new(class, ids, &mut put_set)).collect();

    let parameters: Vec<Vec<_>> = (directories.iter().map(|directory| &directory.parameters))
        .map(|methods| {
            methods
                .iter()
                .map(|(method, sets)| (*method, put_offsets(file, ItemType::AnnotationSetRefList, sets)))
                .collect()
        })
        .collect();
    directories.into_iter().zip(parameters).map(|(directory, parameters)| directory.put(file, parameters)).collect()
}

fn put_item(file: &mut File, annotation: &Annotation, ids: &IdSet) -> u32 {
    file.shared_item(ItemType::Annotation, |out| {
        out.push(match annotation.visibility {
            Visibility::Build => 0,
            Visibility::Runtime => 1,
            Visibility::System => 2,
        });
        value::put_record(out, &annotation.record, ids);
    })
}

fn put_offsets(file: &mut File, ty: ItemType, offsets: &[u32]) -> u32 {
    file.shared_item(ty, |out| {
        out.u32(offsets.len() as u32);
        offsets.iter().for_each(|&offset| out.u32(offset));
    })
}

impl Directory {
    /// Visits the sets in the order of [`Class::annotation_sets`].
    fn new(class: &Class, ids: &IdSet, put_set: &mut impl FnMut(&[Annotation]) -> u32) -> Directory {
        if class.annotation_sets().all(Vec::is_empty)
            && class.methods.iter().all(|m| m.parameter_annotations.is_empty())
        {
            return Directory::default();
        }
        let mut directory = Directory { class: put_set(&class.annotations), ..Directory::default() };
        for field in class.fields.iter().filter(|field| !field.annotations.is_empty()) {
            directory.fields.push((ids.number(field.id), put_set(&field.annotations)));
        }
        for method in &class.methods {
            if !method.annotations.is_empty() {
                directory.methods.push((ids.number(method.id), put_set(&method.annotations)));
            }
            if !method.parameter_annotations.is_empty() {
                let sets = method.parameter_annotations.iter().map(|set| put_set(set));
                directory.parameters.push((ids.number(method.id), sets.collect()));
            }
        }
        directory
    }

    fn put(self, file: &mut File, parameters: Vec<(u32, u32)>) -> u32 {
        if self.class == 0 {
            return 0;
        }
        let mut groups = [self.fields, self.methods, parameters];
        for group in &mut groups {
            group.sort_unstable();
            // A class may list a member twice, but its directory may not.
            group.dedup();
        }
        file.shared_item(ItemType::AnnotationsDirectory, |out| {
            out.u32(self.class);
            groups.iter().for_each(|group| out.u32(group.len() as u32));
            groups.iter().flatten().flat_map(|&pair| <[u32; 2]>::from(pair)).for_each(|word| out.u32(word));
        })
    }
}
