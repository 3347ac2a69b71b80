//! The few instructions whose outcome depends on their operands. The scan notes them, and each kind is judged later.

use std::sync::Arc;

use clinit_loaders::{CopyId, Fault, LoaderGraph};
use clinit_platform::Levels;

use super::{Node, Nodes, Place, Site};
use crate::code::{Handlers, Sources};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Watch {
    /// `loadLibrary`, which takes a library's name.
    LibraryByName,
    /// `load`, which takes any file.
    LibraryByPath,
    ServiceLoad,
    /// `Module.addUses`.
    ServiceDeclaration,
    /// A store in a field whose type does not load at some level.
    FieldStore,
}

impl Watch {
    pub fn of_call(class: &str, method: &str) -> Option<Watch> {
        match (class, method) {
            ("java/lang/System" | "java/lang/Runtime", "loadLibrary") => Some(Watch::LibraryByName),
            ("java/lang/System" | "java/lang/Runtime", "load") => Some(Watch::LibraryByPath),
            ("java/util/ServiceLoader", "load" | "loadInstalled") => Some(Watch::ServiceLoad),
            ("java/lang/Module", "addUses") => Some(Watch::ServiceDeclaration),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Watched {
    pub watch: Watch,
    pub body: Node,
    pub pc: u32,
}

/// A watched instruction, with what is known of its method.
pub(super) struct Instruction<'a, 'g> {
    pub copy: CopyId,
    pub pc: u32,
    pub sources: &'a Sources<'g>,
    body: Node,
    handlers: &'a Handlers,
}

impl Instruction<'_, '_> {
    pub fn site(&self, fault: Arc<Fault>, levels: Levels) -> Site {
        let place = Place::Code { copy: self.copy, method: self.sources.method.index(), pc: self.pc };
        Site { caught: self.handlers.at(self.pc).any, ..Site::new(fault, place, Some(self.body), levels) }
    }
}

/// Visits the instructions of one kind. Each method is read once.
pub(super) fn for_each<'g>(
    loaders: &'g LoaderGraph,
    nodes: &Nodes,
    watched: &[Watched],
    kind: Watch,
    mut visit: impl FnMut(Instruction<'_, 'g>),
) {
    let of_kind: Vec<_> = watched.iter().filter(|instruction| instruction.watch == kind).collect();
    for of_method in of_kind.chunk_by(|first, second| first.body == second.body) {
        let (copy, index) = nodes.method_of(of_method[0].body);
        let Some(sources) = loaders.def(copy).and_then(|def| Sources::of(def.method(index))) else { continue };
        let handlers = Handlers::of(sources.method);
        for &&Watched { body, pc, .. } in of_method {
            visit(Instruction { copy, pc, sources: &sources, body, handlers: &handlers });
        }
    }
}
