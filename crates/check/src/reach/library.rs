//! Where execution may start in a class that is open to users whom the check does not see.

use clinit_loaders::{CopyId, LoaderGraph};
use clinit_model::Method;
use clinit_platform::Levels;

use super::annotations::{levels_of_class, levels_of_method};
use super::uses::Uses;
use crate::link::{Aspect, Node, Nodes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Openness {
    /// What a library's users can reach.
    ToUsers,
    /// That, and all in the class that nothing else reaches.
    Conceivable,
}

pub(super) struct OpenClasses<'a> {
    pub loaders: &'a LoaderGraph,
    pub nodes: &'a Nodes,
    pub uses: &'a Uses,
}

impl OpenClasses<'_> {
    pub fn entries(&self, copy: CopyId, openness: Openness) -> Vec<(Node, Levels)> {
        let OpenClasses { loaders, nodes, uses } = *self;
        let Some(def) = loaders.def(copy) else { return vec![(nodes.class(copy, Aspect::Linked), loaders.levels())] };
        if openness == Openness::ToUsers && (def.access().is_synthetic() || def.name() != loaders.name(copy)) {
            return Vec::new();
        }
        let is_public = def.access().is_public() && !def.access().is_synthetic();
        let is_used = self.is_used(copy);
        // Only class files keep `@RequiresApi`.
        let has_marks = loaders.is_android() && def.class_file().is_some();
        let levels = if has_marks { loaders.levels() & levels_of_class(loaders, copy) } else { loaders.levels() };

        let instances = nodes.class(copy, Aspect::Instantiated);
        let mut entries = Vec::new();
        entries.extend((is_public || !is_used).then(|| (nodes.class(copy, Aspect::Initialized), levels)));
        entries.extend((is_public || !uses.has(instances)).then_some((instances, levels)));
        for method in def.methods().filter(|method| !method.is_class_initializer()) {
            // A class of static methods has a constructor that no one wrote, and that no one will call.
            let is_leftover = !is_public && is_used && is_default_constructor(method);
            let is_visible = !method.access().is_private() && !method.access().is_synthetic() && !is_leftover;
            let body = nodes.body(copy, method.index());
            if is_visible && is_public || (is_visible || openness == Openness::Conceivable) && !self.is_called(body) {
                let levels = if has_marks { levels & levels_of_method(method) } else { levels };
                entries.extend([(body, levels), (nodes.dispatch(body), levels)]);
            }
        }
        entries
    }

    fn is_used(&self, copy: CopyId) -> bool {
        Aspect::ALL.iter().any(|&aspect| self.uses.has(self.nodes.class(copy, aspect)))
            || self.nodes.bodies(copy).any(|body| self.is_called(Node(body)))
    }

    fn is_called(&self, body: Node) -> bool {
        self.uses.has(body) || self.uses.has(self.nodes.dispatch(body))
    }
}

fn is_default_constructor(method: Method) -> bool {
    method.is_constructor() && method.descriptor() == "()V"
}
