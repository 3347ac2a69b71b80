//! The levels at which a library says that it may be called.

use clinit_classfile::{Attributes, ClassFile, Constant, CpIndex};
use clinit_loaders::{CopyId, LoaderGraph};
use clinit_model::Method;
use clinit_platform::Levels;

use crate::limits;

const MARKS: [&str; 2] = ["/RequiresApi;", "/TargetApi;"];

/// By the marks on the class and on those around it. Only class files keep them.
pub(super) fn levels_of_class(loaders: &LoaderGraph, copy: CopyId) -> Levels {
    let names = std::iter::successors(Some(loaders.name(copy)), |name| Some(name.rsplit_once('$')?.0));
    let file = |name| loaders.def(loaders.first_copy_for(copy, name)?)?.class_file();
    let files = names.take(limits::NESTED_NAMES).filter_map(file);
    Levels::since(files.filter_map(|file| marked_level(file, file.attributes())).max().unwrap_or(0))
}

pub(super) fn levels_of_method(method: Method) -> Levels {
    let stored = method.class().class_file().zip(method.class_file_member());
    Levels::since(stored.and_then(|(file, member)| marked_level(file, member.attributes())).unwrap_or(0))
}

/// JVMS §4.7.16: an annotation's type, its count of elements, and the first one's name, tag and constant.
fn marked_level(file: &ClassFile, attributes: Attributes) -> Option<u32> {
    attributes.get("RuntimeInvisibleAnnotations")?.data().windows(9).find_map(|bytes| {
        let index = |at: usize| CpIndex(u16::from_be_bytes([bytes[at], bytes[at + 1]]));
        let annotation = file.pool().utf8(index(0)).filter(|_| bytes[6] == b'I')?;
        match file.pool().get(index(7))? {
            Constant::Integer(level) if MARKS.iter().any(|mark| annotation.ends_with(mark)) => level.try_into().ok(),
            _ => None,
        }
    })
}
