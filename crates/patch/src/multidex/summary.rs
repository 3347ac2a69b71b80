//! What a dex file holds, and which packages fill it.

use std::cmp::Reverse;

use clinit_dex::{DexFile, FieldIdx, IndexKind, MethodIdx};
use clinit_model::descriptor::{binary_name, class_name_of, package_of};
use hashbrown::HashMap;
use serde::Serialize;

const PACKAGES_SHOWN: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct DexSummary {
    pub name: String,
    pub bytes: usize,
    pub classes: u32,
    pub methods: u32,
    pub fields: u32,
    pub types: u32,
    /// Those with the most references, largest first.
    pub packages: Vec<PackageUse>,
}

/// How many of a file's references are to members of one package.
#[derive(Clone, Debug, Serialize)]
pub struct PackageUse {
    pub name: String,
    pub methods: u32,
    pub fields: u32,
}

impl DexSummary {
    pub(crate) fn new(name: String, dex: &DexFile) -> DexSummary {
        let (methods, fields) = (dex.count(IndexKind::Method), dex.count(IndexKind::Field));
        let package =
            |ty| package_of(class_name_of(dex.type_descriptor(ty).unwrap_or_default().trim_start_matches('[')));
        let mut counts: HashMap<_, (u32, u32)> = HashMap::new();
        for method in (0..methods).flat_map(|index| dex.method_id(MethodIdx(index))) {
            counts.entry(package(method.class)).or_default().0 += 1;
        }
        for field in (0..fields).flat_map(|index| dex.field_id(FieldIdx(index))) {
            counts.entry(package(field.class)).or_default().1 += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(package, (methods, fields))| (Reverse(methods.max(fields)), package));
        let packages = counts.into_iter().take(PACKAGES_SHOWN);
        DexSummary {
            name,
            bytes: dex.bytes().len(),
            classes: dex.count(IndexKind::Class),
            methods,
            fields,
            types: dex.count(IndexKind::Type),
            packages: packages
                .map(|(name, (methods, fields))| PackageUse { name: binary_name(name), methods, fields })
                .collect(),
        }
    }
}
