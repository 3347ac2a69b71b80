//! At which other levels the platform's classes have the same members as at the probe's.

use std::sync::Arc;

use clinit_linker::{Class, LoaderId};
use clinit_model::AccessFlags;
use clinit_platform::Levels;
use clinit_platform::api::{ApiClass, Header};

use super::Probe;
use crate::Catalog;

impl<C: Catalog> Probe<'_, C> {
    /// What the table says of `class` at all levels, if that is where it came from.
    pub fn history(&self, class: &Class) -> Option<&'static ApiClass> {
        self.declaration(class).map(|(api, _)| api)
    }

    fn declaration(&self, class: &Class) -> Option<(&'static ApiClass, &'static Header)> {
        let api = (class.loader == LoaderId::BOOT).then(|| self.graph.library().history(class.name()))??;
        Some((api, api.header(self.level).filter(|_| !self.is_real(class))?))
    }

    /// Whether a class is from an installed platform, so that all its members are known.
    pub fn is_real(&self, class: &Class) -> bool {
        let android = self.graph.library().android().filter(|_| class.loader == LoaderId::BOOT);
        android.is_some_and(|android| android.is_real(class.name(), self.level))
    }

    /// Notes that the answer depends on a search of `class` and its supertypes for a member.
    pub fn depends_on_member(&self, class: &Arc<Class>, name: &str, descriptor: &str) {
        if !self.spans_levels() {
            return;
        }
        for (api, header) in class.lineage().filter_map(|ancestor| self.declaration(ancestor)) {
            if self.depends_on_rows(api, name, descriptor) {
                return;
            }
            self.narrow(api.levels_where(|other| other.superclass == header.superclass));
        }
        let supertypes = class.lineage().chain(class.all_interfaces());
        for (api, header) in supertypes.filter_map(|supertype| self.declaration(supertype)) {
            self.narrow(header.levels);
            self.depends_on_rows(api, name, descriptor);
        }
    }

    /// Gives whether the class declares the member at this level.
    fn depends_on_rows(&self, api: &ApiClass, name: &str, descriptor: &str) -> bool {
        let mut declared_elsewhere = Levels::NONE;
        for row in api.rows(name, descriptor) {
            if row.levels.contains(self.level) {
                self.narrow(row.levels);
                return true;
            }
            declared_elsewhere |= row.levels;
        }
        self.narrow(Levels::ALL - declared_elsewhere);
        self.is_among(api.non_sdk_levels(name, descriptor));
        false
    }

    /// Notes that the answer depends on the supertypes of a class of the platform, and on which of its methods are abstract.
    pub fn depends_on_abstract_methods(&self, class: &Class) {
        let Some((api, header)) = self.declaration(class) else { return };
        self.narrow(header.levels);
        for row in api.members.iter().filter(|row| AccessFlags::from(row.access).is_abstract()) {
            self.is_among(row.levels);
        }
    }

    /// A method of the platform that is final at only some levels keeps a class that overrides it from loading there.
    pub(super) fn depends_on_final_methods(&self, class: &Arc<Class>) {
        let Some(def) = class.def().filter(|_| self.spans_levels()) else { return };
        // `Object` has had the same final methods at every level.
        for ancestor in class.lineage().filter(|ancestor| ancestor.superclass().is_some()) {
            let Some(api) = self.history(ancestor) else { continue };
            let namesakes = def.methods().flat_map(|method| api.rows(method.name(), method.descriptor()));
            for row in namesakes.filter(|row| AccessFlags::from(row.access).is_final()) {
                // Where the class does not load, the verifier lets its uses pass, so its lineage counts as the same.
                self.holds.set(self.holds.get() & row.levels.side_of(self.level));
            }
        }
    }
}
