//! The notes under a finding about a member that reflection asks for in vain.

use std::sync::Arc;

use clinit_linker::{Class, LoaderId, Symbol};
use clinit_loaders::{Fault, Smali, declaration};
use clinit_model::{AccessFlags, ClassDef};
use clinit_platform::Levels;

use super::advice::{Advice, Adviser};

impl Adviser<'_> {
    pub(super) fn failed_lookup(
        &self,
        fault: &Fault,
        class: &Arc<Class>,
        loader: LoaderId,
        levels: Levels,
        advice: &mut Advice,
    ) {
        let Some((name, wanted)) = Smali::parse(&fault.symbol).member else { return };
        let loaders = self.loaders;
        let owners =
            || class.lineage().chain(class.all_interfaces()).take(if name == "<init>" { 1 } else { usize::MAX });
        let has_it = |def| fitting_member(def, name, wanted);

        // Once the whole type is known from another level or another copy, all that is said of a plain use applies.
        let rows = owners().filter_map(|owner| loaders.library().history(owner.name())).flat_map(|api| &api.members);
        let listed = rows.filter(|row| row.name == name && fits(row.descriptor, wanted)).map(|row| row.descriptor);
        let copies = owners().flat_map(|owner| self.other_copies(owner));
        let hidden = copies.filter_map(|copy| has_it(loaders.def(copy)?)).map(|(descriptor, _)| descriptor);
        let out_of_reach = owners().find_map(|owner| Some((owner, has_it(owner.def()?)?)));
        if let Some(descriptor) = listed.chain(hidden).next().filter(|_| out_of_reach.is_none()) {
            let symbol = Symbol { class: class.clone(), name: name.into(), descriptor: descriptor.into() };
            return self.missing_member(&symbol, loader, levels, advice);
        }

        self.provenance(class, advice);
        let Some((owner, (descriptor, access))) = out_of_reach else {
            self.near_members(class, name, wanted, advice);
            return advice.help(if loaders.copy_of(class).is_some() {
                "if a shrinker renamed or removed it, add a rule that keeps it; otherwise use the version that has it"
            } else {
                "this JDK does not have it; use a version of the caller that is made for this JDK"
            });
        };
        let member = format!("{} has `{}`", owner.java_name(), declaration(name, descriptor));
        if fault.message == name && owner.id == class.id && loaders.copy_of(class).is_none() {
            advice.note(format!("{member}, but the JDK keeps it from reflection"));
            advice.help("use a public API, or a version of the caller that is made for this JDK");
        } else if access.is_public() || owner.id != class.id {
            advice.note(format!("{member}, which {} does not declare itself", class.java_name()));
            advice.help(format!("look it up in {}", owner.java_name()));
        } else {
            advice.note(format!("{member}, but it is not public"));
            advice.help("look it up with the `getDeclared` form of the call, or make it public");
        }
    }
}

/// `wanted` is as much of a descriptor as reflection was given.
fn fits(descriptor: &str, wanted: &str) -> bool {
    descriptor.starts_with(wanted) && descriptor.starts_with('(') == wanted.starts_with('(')
}

fn fitting_member<'d>(def: &'d ClassDef, name: &str, wanted: &str) -> Option<(&'d str, AccessFlags)> {
    let methods = def.methods_named(name).map(|method| (method.descriptor(), method.access()));
    let fields = def.fields_named(name).map(|field| (field.descriptor(), field.access()));
    methods.chain(fields).find(|(descriptor, _)| fits(descriptor, wanted))
}
