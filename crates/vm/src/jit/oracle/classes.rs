//! Questions about classes, and about the methods that they select.

use clinit_compiler::{Answer, ClassName, Symbol, TypeTest, class_row};
use clinit_linker as linker;

use super::Oracle;
use crate::machine::{Code, Entity, Selector};
use crate::{ClassId, ClassState, LoaderId, MethodId, Vm, limits};

impl Vm {
    /// Whether a class declares a method with the name and the descriptor of this one.
    pub(in crate::jit) fn may_override(&self, class: ClassId, method: MethodId) -> bool {
        let method = self.method(method);
        self.class(class).def().is_some_and(|def| def.find_method(method.name(), method.descriptor()).is_some())
    }
}

impl Oracle<'_> {
    /// Any class of that name will do, since all that the code needs of it is asked too.
    pub(super) fn class_named(&self, name: &ClassName) -> Option<ClassId> {
        match name {
            ClassName::Hidden { digest, rank } => self.t.compiler().hierarchy.as_ref()?.hidden_class(*digest, *rank),
            ClassName::Plain(name) => {
                let own = self.t.class(self.bindings.code(Symbol(0))?.method.class).loader();
                let mut loaders = [own].into_iter().chain(self.t.loaders.iter().map(|(loader, _)| loader));
                loaders.find_map(|loader| self.t.loaded_class(loader, name))
            }
        }
    }

    pub(super) fn describe_class(&self, id: ClassId) -> Answer {
        let (class, linked) = (self.t.class(id), self.t.class(id).linked());
        let element = linked.element();
        let test = match linked.lineage().count().checked_sub(2) {
            _ if id == self.t.well_known.object => TypeTest::Always,
            _ if element.is_primitive()
                || element.access().is_final() && !element.is_interface() && !element.is_dex() =>
            {
                TypeTest::Exact
            }
            Some(column) if column < class_row::ANCESTORS.into() && !linked.is_interface() && !linked.is_array() => {
                TypeTest::Ancestor(column as u8)
            }
            _ => TypeTest::Search,
        };
        let (instance_size, has_finalizer) = (class.layout.instance_size, class.layout.has_finalizer);
        Answer::Class { test, instance_size, has_finalizer, element: class.element_kind() }
    }

    /// The code that a call of the method runs, unless preparing that could show in the program.
    pub(super) fn code_symbol(&mut self, method: MethodId) -> Option<Symbol> {
        let code = self.t.mutator().prepared(method, |method| method.entry.get().map(Box::as_ref)).or_else(|| {
            let class = self.t.class(method.class);
            let is_linked = self.is_ahead_of_time || class.state() != ClassState::Loaded;
            // The platform may load a class of its own to stand in for the method.
            let may_be_replaced =
                self.t.platform.is_android() && class.loader() == LoaderId::BOOT && class.linked().is_dex();
            let is_ready = is_linked && !may_be_replaced && !self.t.method(method).access().is_abstract();
            is_ready.then(|| self.t.code_of(method).ok())?
        });
        // SAFETY: whoever names a method keeps its class alive.
        let code: &Code = unsafe { code?.as_ref() };
        Some(self.symbol(Entity::of_code(code)))
    }

    fn selection(&self, selector: &Selector, class: ClassId) -> Option<MethodId> {
        let class = self.t.class(class).linked();
        class
            .is_subtype_of(&selector.call.named)
            .then(|| linker::select(self.t, class, &selector.call).ok())?
            .map(|method| method.id())
    }

    pub(super) fn selected(&mut self, selector: &Selector, class: ClassId) -> Option<Answer> {
        // SAFETY: the code is of a supertype of the class, which is alive.
        let known = selector.target(class).map(|code| unsafe { code.as_ref() }.method);
        self.code_symbol(known.or_else(|| self.selection(selector, class))?).map(Answer::Is)
    }

    /// Class hierarchy analysis. It is not tried for an interface, which the verifiers let any object pass for.
    pub(super) fn only_target(&mut self, selector: &Selector) -> Option<Answer> {
        let (named, method) = (&selector.call.named, &selector.call.method);
        if named.is_interface()
            || method.class.is_interface()
            || method.access().is_abstract()
            || self.t.caveats.has_rivals
        {
            return None;
        }
        let hierarchy = self.t.compiler().hierarchy.as_ref()?;
        let (mut pending, mut budget) = (hierarchy.subclasses(named.id).to_vec(), limits::MAX_SUBCLASSES_SEARCHED);
        while let Some(class) = pending.pop() {
            budget = budget.checked_sub(1).filter(|_| !self.t.may_override(class, method.id()))?;
            pending.extend(hierarchy.subclasses(class));
        }
        self.code_symbol(self.selection(selector, named.id)?).map(Answer::Is)
    }
}
