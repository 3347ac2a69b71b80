//! A service file that a jar has twice. Only the last is read, so the providers of the other are silently lost.
//!
//! A class that a jar has twice is a `duplicate-class` like any other.

use clinit_loaders::{Fault, class_symbol};
use clinit_model::descriptor::internal_name;

use crate::Severity;
use crate::link::{Place, Site};
use crate::read::Codebase;

pub(super) fn faults(codebase: &Codebase) -> Vec<Site> {
    let (loaders, mut sites) = (&codebase.loaders, Vec::new());
    for (element, jar) in loaders.elements().iter().zip(&codebase.jars) {
        let location = &element.location;
        for (service, provider) in &jar.lost_providers {
            let message =
                format!("{location} has two service files for {service}, and the one that counts lacks {provider}");
            let help = "merge the service files when you merge the jars";
            let symbol = class_symbol(&internal_name(service));
            let fault = Fault::explained(symbol, "duplicate-entry", message, Vec::new(), help);
            let place = Place::File { location: location.to_string(), class: internal_name(provider) };
            sites.push(Site { ceiling: Severity::Warning, ..Site::new(fault, place, None, loaders.levels()) });
        }
    }
    sites
}
