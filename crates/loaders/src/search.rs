//! The search that a loader makes for a class.

use clinit_linker::{LoaderId, Lookup, PlatformView, Rule};
use smallvec::SmallVec;

use crate::Delegation;

/// The places in which one search looks for one class name.
pub trait Places {
    /// A definition of the class on some loader's path.
    type Copy;
    type Error;

    fn platform(&self) -> &impl PlatformView;

    /// The platform's own class. `Unknown` means that it may have one, which an app's copy is taken to win over.
    fn ask_platform(&mut self) -> Lookup<Self::Error>;

    /// In the order of the path.
    fn copies_on_path_of(&mut self, loader: LoaderId) -> SmallVec<[Self::Copy; 2]>;

    /// Makes a class of `copy`. On Android it is `Missing`, with the cause, if one of its supertypes is.
    fn define(&mut self, copy: Self::Copy) -> Lookup<Self::Error>;
}

/// What `loader` gives for `name`: the platform's class, or else the first copy in the order of delegation.
///
/// The answer is `Unknown` if the search comes to an opaque loader first.
pub fn search<P: Places>(delegation: &Delegation, loader: LoaderId, name: &str, places: &mut P) -> Lookup<P::Error> {
    let mut miss = match places.ask_platform() {
        settled @ (Lookup::Found(_) | Lookup::Failed(_)) => return settled,
        miss => miss,
    };
    // The loaders that have a copy which lacks a supertype. Android's `DexPathList` then goes on to the next copy.
    let mut failed_in: SmallVec<[LoaderId; 2]> = SmallVec::new();
    for path_owner in delegation.order(places.platform(), loader, name) {
        if delegation[path_owner].is_opaque {
            return if failed_in.is_empty() { Lookup::Unknown } else { miss };
        }
        for copy in places.copies_on_path_of(path_owner) {
            let definer = delegation.definer(places.platform(), path_owner);
            if failed_in.contains(&definer) && places.platform().has(Rule::FailedClassRemembered) {
                break;
            }
            match places.define(copy) {
                // The first failure is the one that the loader reports.
                failure @ Lookup::Missing(_) if failed_in.is_empty() => miss = failure,
                Lookup::Missing(_) => {}
                settled => return settled,
            }
            failed_in.push(definer);
        }
    }
    miss
}
