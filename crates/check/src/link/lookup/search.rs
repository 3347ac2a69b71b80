//! Searching a class for the member that a [`Query`] names.

use std::sync::Arc;

use clinit_linker::{Class, Field, LoaderId, Method, PlatformView, no_declared_field_message, no_such_method_message};
use clinit_loaders::{Cause, Fault, Probe, member_symbol};
use clinit_model::AccessFlags;
use clinit_platform::Levels;

use super::{Finder, Member, MemberKind, NO_SUCH_FIELD, NO_SUCH_METHOD, Query, handle_text};

const NOT_LISTED: &str = "reflection asks for it, and devices may have it outside the public API";

/// The fields that the JDK keeps from reflection, and the release from which it does (`Reflection.fieldFilterMap`).
/// No name stands for all the fields of the class.
const FILTERED_FIELDS: [(&str, Option<&str>, u32); 8] = [
    ("java/lang/System", Some("security"), 8),
    ("java/lang/Class", Some("classLoader"), 8),
    ("java/lang/ClassLoader", None, 12),
    ("java/lang/Module", None, 12),
    ("java/lang/reflect/AccessibleObject", None, 12),
    ("java/lang/reflect/Constructor", None, 12),
    ("java/lang/reflect/Field", None, 12),
    ("java/lang/reflect/Method", None, 12),
];

impl Query<'_> {
    /// `loader` is that of the caller.
    pub fn run(&self, probe: &mut Probe, loader: LoaderId) -> Result<Member, Arc<Fault>> {
        let wanted = self.wanted_descriptor();
        let listed = self.listed_members(probe, &wanted);
        for descriptor in listed.iter().map(|&(descriptor, _)| descriptor).chain([&*wanted]) {
            probe.depends_on_member(&self.class, self.name, descriptor);
        }
        let found = self.owners().find_map(|owner| self.declared_by(probe, owner, &wanted));
        if let Some(member) = found.filter(|_| !self.is_filtered(probe)) {
            return Ok(member);
        }
        let (message, cause) = match self.reason_to_doubt(probe, &listed) {
            Some(reason) => (reason, Cause::Unjudged),
            None => (self.message(probe), Cause::Lookup { class: self.class.clone(), loader }),
        };
        let error = if self.is_for_field() { NO_SUCH_FIELD } else { NO_SUCH_METHOD };
        Err(Arc::new(Fault { symbol: member_symbol(self.class.name(), self.name, &wanted), error, message, cause }))
    }

    fn is_for_field(&self) -> bool {
        self.finder.kind() == MemberKind::Field
    }

    /// As much of the member's descriptor as the query gives.
    fn wanted_descriptor(&self) -> String {
        let parameters: String = self.parameters.iter().map(|parameter| parameter.descriptor()).collect();
        let result = self.result.as_ref().map(|result| result.descriptor()).unwrap_or_default();
        match self.finder.kind() {
            MemberKind::Field => result,
            MemberKind::Method => format!("({parameters}){result}"),
            MemberKind::Constructor => format!("({parameters})V"),
        }
    }

    fn inherits(&self) -> bool {
        matches!(self.finder, Finder::Public(_) | Finder::Handle(_)) && self.finder.kind() != MemberKind::Constructor
    }

    /// The classes to search, in order. To `getMethod`, an interface has none of the methods of `Object`.
    fn owners(&self) -> impl Iterator<Item = &Arc<Class>> {
        let has_superclass = !self.class.is_interface() || matches!(self.finder, Finder::Handle(_));
        let classes = self.class.lineage().take(if has_superclass { usize::MAX } else { 1 });
        classes.chain(self.class.all_interfaces()).take(if self.inherits() { usize::MAX } else { 1 })
    }

    fn fits(&self, descriptor: &str, access: AccessFlags, wanted: &str) -> bool {
        descriptor.starts_with(wanted)
            && descriptor.starts_with('(') != self.is_for_field()
            && (access.is_public() || !matches!(self.finder, Finder::Public(_)))
    }

    fn declared_by(&self, probe: &Probe, owner: &Arc<Class>, wanted: &str) -> Option<Member> {
        let def = owner.def()?;
        // Android finds a handle's member by name and parameters, and compares the rest of its type afterwards.
        let wanted = if probe.is_android() { &wanted[..wanted.find(')').map_or(0, |end| end + 1)] } else { wanted };
        if self.is_for_field() {
            let mut fields = def.fields_named(self.name);
            let field = fields.find(|field| self.fits(field.descriptor(), field.access(), wanted))?;
            return Some(Member::Field(Field { class: owner.clone(), index: field.index() }));
        }
        let inherits_statics = !owner.is_interface() || owner.id == self.class.id;
        let fitting = def.methods_named(self.name).filter(|method| {
            self.fits(method.descriptor(), method.access(), wanted)
                && (inherits_statics || !method.access().is_static())
        });
        let method = fitting.min_by_key(|method| method.access().is_synthetic())?;
        Some(Member::Method(Method { class: owner.clone(), index: method.index() }))
    }

    fn is_filtered(&self, probe: &Probe) -> bool {
        let is_hidden = |&(class, field, since): &(&str, Option<&str>, u32)| {
            class == self.class.name()
                && field.is_none_or(|name| name == self.name)
                && probe.jvm_release() >= Some(since)
        };
        self.finder == Finder::Declared(MemberKind::Field) && FILTERED_FIELDS.iter().any(is_hidden)
    }

    /// The descriptor and the levels of each member of Android's API that would do, at whatever level.
    fn listed_members(&self, probe: &Probe, wanted: &str) -> Vec<(&'static str, Levels)> {
        let members = self.owners().filter_map(|owner| probe.history(owner)).flat_map(|api| &api.members);
        let fitting =
            members.filter(|row| row.name == self.name && self.fits(row.descriptor, row.access.into(), wanted));
        fitting.map(|row| (row.descriptor, row.levels)).collect()
    }

    /// Why the member may be there all the same.
    ///
    /// Reflection is how apps use what Android hides, and the table lists only the API. So a class of the platform is
    /// known to lack a member only if that is asked for as a public one, came later, and was not hidden before.
    fn reason_to_doubt(&self, probe: &mut Probe, listed: &[(&str, Levels)]) -> Option<String> {
        if let Some(doubt) = probe.doubt_about(&self.class).filter(|_| self.inherits()) {
            return Some(doubt.message.clone());
        }
        let is_hidden = |&(descriptor, _): &(&str, Levels)| {
            let mut histories = self.owners().filter_map(|owner| probe.history(owner));
            histories.any(|api| probe.is_among(api.non_sdk_levels(self.name, descriptor)))
        };
        let comes_later = || {
            let first = listed.iter().filter_map(|(_, levels)| levels.lowest()).min();
            matches!(self.finder, Finder::Public(_)) && first.is_some_and(|first| !probe.is_among(Levels::since(first)))
        };
        let is_of_android =
            probe.is_android() && probe.graph.copy_of(&self.class).is_none() && !probe.is_real(&self.class);
        (listed.iter().any(is_hidden) || is_of_android && !comes_later()).then(|| NOT_LISTED.to_owned())
    }

    fn message(&self, probe: &Probe) -> String {
        match self.finder {
            Finder::Handle(kind) if !probe.is_android() => handle_text::not_found(self, kind),
            Finder::Declared(MemberKind::Field) | Finder::Updater => {
                no_declared_field_message(probe, &self.class, self.name)
            }
            _ if self.is_for_field() => self.name.to_owned(),
            _ => no_such_method_message(probe, &self.class, self.name, &self.parameters),
        }
    }
}
