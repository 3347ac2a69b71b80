//! The open dex files, by the cookies that `DexFile` objects hold.

use std::cell::OnceCell;
use std::sync::Arc;

use clinit_device::OpenDex;
use clinit_loaders::dexopt::Preverifier;
use clinit_vm::{FieldId, Kind, LoaderId, Obj, Thread, Value};
use rustc_hash::FxHashMap;

use super::state;

#[derive(Default)]
pub(crate) struct Cookies {
    pub open: FxHashMap<i32, Cookie>,
    last: i32,
}

pub(crate) struct Cookie {
    pub dex: Arc<OpenDex>,
    /// The loader that each dex file, by its location, has defined classes in.
    pub owners: FxHashMap<Arc<str>, LoaderId>,
    /// Only Dalvik needs one.
    pub preverifier: OnceCell<Preverifier>,
}

impl Cookies {
    pub fn add(&mut self, dex: Arc<OpenDex>) -> i32 {
        self.last += 1;
        self.open.insert(self.last, Cookie { dex, owners: FxHashMap::default(), preverifier: OnceCell::new() });
        self.last
    }

    pub(super) fn forget_loader(&mut self, loader: LoaderId) {
        for cookie in self.open.values_mut() {
            cookie.owners.retain(|_, owner| *owner != loader);
        }
    }
}

/// The cookie in a `DexFile` and what it stands for, unless that is closed. The field's type depends on the level.
pub(crate) fn opened_by(t: &mut Thread, file: Obj) -> Option<(i32, Arc<OpenDex>)> {
    let class = t.class_of(file);
    let field = FieldId { class: class.id(), index: class.def()?.fields_named("mCookie").next()?.index() };
    let cookie = match t.get_field(file, field) {
        Value::Reference(array) => {
            let array = array.filter(|&array| t.class_of(array).element_kind() == Some(Kind::Long))?;
            *t.heap.elements::<i64>(array).get(1)? as i32
        }
        number => number.bits() as i32,
    };
    Some((cookie, state(t).cookies.open.get(&cookie)?.dex.clone()))
}
