//! The dex writer. Its bytes depend on the classes and their order alone, not on the files that they came from.

mod annotations;
mod bytes;
mod code;
mod debug;
mod file;
mod ids;
mod layout;
mod value;

use clinit_dex::limits::MAX_IDS;
use clinit_dex::{DexError, DexFile, IndexKind, ItemType, NO_INDEX, TypeIdx, access, mutf8};
use hashbrown::HashMap;

use self::bytes::Put;
use self::file::File;
pub use self::ids::{IdSet, Overflow};
use self::layout::Layout;
use crate::tree::{Class, Code, Pool};

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("it needs {0}")]
    Ids(#[from] Overflow),
    #[error("a method has more exception handlers than the format can hold")]
    Handlers,
    #[error("it would pass 4 GiB")]
    Size,
    #[error("a device would refuse it: {0}")]
    Refused(#[from] DexError),
}

/// The version for a file that holds classes from files of these versions.
pub fn version_for(versions: impl Iterator<Item = u32>) -> u32 {
    // ART never took 036, and 041 adds only the container.
    match versions.max() {
        None | Some(..=36) => 35,
        Some(newest) => newest.min(40),
    }
}

/// Writes the classes in their order, but each after its supertypes. The result has passed the structural check.
pub fn write(pool: &Pool, classes: &[Class], version: u32) -> Result<DexFile, WriteError> {
    let classes = supertypes_first(classes);
    let mut ids = IdSet::new(pool);
    classes.iter().for_each(|class| class.visit_ids(&mut |id| ids.insert(id)));
    ids.check_fit(MAX_IDS)?;
    ids.sort();

    let file = File::new(|table| match table {
        ItemType::StringId => ids.of(IndexKind::String).len(),
        ItemType::TypeId => ids.of(IndexKind::Type).len(),
        ItemType::ProtoId => ids.of(IndexKind::Proto).len(),
        ItemType::FieldId => ids.of(IndexKind::Field).len(),
        ItemType::MethodId => ids.of(IndexKind::Method).len(),
        ItemType::CallSiteId => ids.of(IndexKind::CallSite).len(),
        ItemType::MethodHandle => ids.of(IndexKind::MethodHandle).len(),
        _ => classes.len(),
    });
    let mut writer = Writer { pool, ids: &ids, file, tables: Vec::new() };
    writer.names();
    writer.classes(&classes)?;
    writer.dynamic();
    let dex = DexFile::parse(writer.file.finish(version, &writer.tables).ok_or(WriteError::Size)?.into())?;
    dex.check_structure()?;
    Ok(dex)
}

fn supertypes_first(classes: &[Class]) -> Vec<&Class> {
    let mut unseen: HashMap<_, _> = classes.iter().map(|class| (class.ty, class)).collect();
    let mut ordered = Vec::with_capacity(classes.len());
    for class in classes {
        let mut path = Vec::from_iter(unseen.remove(&class.ty));
        while let Some(last) = path.last() {
            match last.supertypes().find_map(|ty| unseen.remove(&ty)) {
                Some(supertype) => path.push(supertype),
                None => ordered.extend(path.pop()),
            }
        }
    }
    ordered
}

/// Each step appends records to the id tables, and the data that they point to to the file.
struct Writer<'a> {
    pool: &'a Pool<'a>,
    ids: &'a IdSet<'a>,
    file: File,
    tables: Vec<u8>,
}

impl Writer<'_> {
    /// Strings, types, protos, fields and methods.
    fn names(&mut self) {
        let (pool, ids) = (self.pool, self.ids);
        let each = |kind| ids.of(kind).iter().map(|&index| index as usize);
        for string in each(IndexKind::String).map(|index| &pool.strings[index]) {
            let (offset, out) = self.file.item(ItemType::StringData);
            out.uleb128(mutf8::utf16(string).count() as u32);
            out.extend_from_slice(string);
            out.push(0);
            self.tables.u32(offset);
        }
        each(IndexKind::Type).for_each(|index| self.tables.u32(ids.number(pool.types[index])));
        for proto in each(IndexKind::Proto).map(|index| &pool.protos[index]) {
            let record = [ids.number(proto.shorty), ids.number(proto.return_type), self.type_list(&proto.parameters)];
            record.into_iter().for_each(|field| self.tables.u32(field));
        }
        let fields =
            each(IndexKind::Field).map(|index| pool.fields[index]).map(|f| (f.class, ids.number(f.ty), f.name));
        let methods = each(IndexKind::Method).map(|i| pool.methods[i]).map(|m| (m.class, ids.number(m.proto), m.name));
        for (class, shape, name) in fields.chain(methods) {
            self.tables.u16(ids.number(class) as u16);
            self.tables.u16(shape as u16);
            self.tables.u32(ids.number(name));
        }
    }

    fn type_list(&mut self, types: &[TypeIdx]) -> u32 {
        if types.is_empty() {
            return 0;
        }
        self.file.shared_item(ItemType::TypeList, |out| {
            out.u32(types.len() as u32);
            types.iter().for_each(|&ty| out.u16(self.ids.number(ty) as u16));
        })
    }

    fn classes(&mut self, classes: &[&Class]) -> Result<(), WriteError> {
        let ids = self.ids;
        let interfaces: Vec<_> = classes.iter().map(|class| self.type_list(&class.interfaces)).collect();
        let annotations = annotations::put(&mut self.file, classes, ids);
        let mut code_offsets = self.code(classes.iter().flat_map(|class| class.codes()).collect())?.into_iter();
        let members: Vec<_> = classes.iter().map(|class| self.class_data(class, &mut code_offsets)).collect();
        for (place, class) in classes.iter().enumerate() {
            let static_values = match &class.static_values[..] {
                [] => 0,
                values => self.file.shared_item(ItemType::EncodedArray, |out| value::put_array(out, values, ids)),
            };
            let record = [
                ids.number(class.ty),
                class.access_flags,
                class.superclass.map_or(NO_INDEX, |ty| ids.number(ty)),
                interfaces[place],
                class.source_file.map_or(NO_INDEX, |name| ids.number(name)),
                annotations[place],
                members[place],
                static_values,
            ];
            record.into_iter().for_each(|field| self.tables.u32(field));
        }
        Ok(())
    }

    /// Gives each item's offset. Equal code is not shared, because dexopt rewrites it in place.
    fn code(&mut self, codes: Vec<&Code>) -> Result<Vec<u32>, WriteError> {
        let (ids, file) = (self.ids, &mut self.file);
        let layouts: Vec<_> = codes.iter().map(|code| Layout::of(code, ids)).collect();
        let debug_offsets: Vec<_> = (codes.iter().zip(&layouts))
            .map(|(code, layout)| match &code.debug {
                Some(info) => file.shared_item(ItemType::DebugInfo, |out| debug::put(out, info, layout, ids)),
                None => 0,
            })
            .collect();
        let items = codes.iter().zip(&layouts).zip(debug_offsets).map(|((code, layout), debug_offset)| {
            let (offset, out) = file.item(ItemType::Code);
            code::put(out, code, layout, debug_offset, ids).map(|()| offset)
        });
        items.collect()
    }

    fn class_data(&mut self, class: &Class, code_offsets: &mut impl Iterator<Item = u32>) -> u32 {
        // Static fields, instance fields, direct methods and virtual methods, each with its index and flags.
        let mut groups: [Vec<(u32, u32, Option<u32>)>; 4] = Default::default();
        for field in &class.fields {
            let group = usize::from(field.access_flags & access::STATIC == 0);
            groups[group].push((self.ids.number(field.id), field.access_flags, None));
        }
        for method in &class.methods {
            let code_offset = if method.code.is_some() { code_offsets.next() } else { Some(0) };
            groups[2 + usize::from(method.is_virtual)].push((
                self.ids.number(method.id),
                method.access_flags,
                code_offset,
            ));
        }
        if groups.iter().all(Vec::is_empty) {
            return 0;
        }
        let (offset, out) = self.file.item(ItemType::ClassData);
        groups.iter().for_each(|group| out.uleb128(group.len() as u32));
        for mut group in groups {
            group.sort_by_key(|&(index, ..)| index);
            let mut previous = 0;
            for (index, flags, code_offset) in group {
                let step = index - std::mem::replace(&mut previous, index);
                [step, flags].into_iter().chain(code_offset).for_each(|field| out.uleb128(field));
            }
        }
        offset
    }

    /// Call sites and method handles.
    fn dynamic(&mut self) {
        // Call sites must be in the order of their offsets, so they share nothing.
        for &site in self.ids.of(IndexKind::CallSite) {
            let (offset, out) = self.file.item(ItemType::EncodedArray);
            value::put_array(out, self.pool.linkage(site), self.ids);
            self.tables.u32(offset);
        }
        for &handle in self.ids.of(IndexKind::MethodHandle) {
            let handle = self.pool.method_handles[handle as usize];
            self.tables.u32(handle.kind as u32);
            self.tables.u32(self.ids.number(handle.member));
        }
    }
}
