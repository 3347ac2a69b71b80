//! The entries of a `URLClassPath`, opened one by one in its order as searches get to them.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use bytes::Bytes;
use clinit_vm::{Field, GlobalRef, Obj, Result, Thread};

use super::BUILT_IN_LOADER;
use super::entry::{ClassPathEntry, Search};
use crate::state::open_jdk;

const URL_CLASS_PATH: Field<Obj> = Field::new(BUILT_IN_LOADER, "ucp");
const URLS: Field<Obj> = Field::new("jdk/internal/loader/URLClassPath", "path");
const SIZE: Field<i32> = Field::new("java/util/ArrayList", "size");

pub struct ClassPath {
    /// The list of URLs that this mirrors, and how long it was.
    urls: (GlobalRef, i32),
    entries: RefCell<Vec<Rc<ClassPathEntry>>>,
    unopened: RefCell<VecDeque<GlobalRef>>,
    /// The names that are left to the JDK. Without this, each level of a broken hierarchy would double the work.
    failures: RefCell<HashSet<String>>,
    /// Properties such as `jdk.util.jar.enableMultiRelease` change how jars are read, in ways that only the JDK knows.
    has_jar_settings: bool,
}

impl ClassPath {
    /// The loader's class path, which each run has its own of, and which an agent may add to. `last` is
    /// the previous answer, which stands until the loader's list of URLs changes.
    pub fn of(t: &mut Thread, loader: Obj, last: &RefCell<Option<Rc<ClassPath>>>) -> Result<Rc<ClassPath>> {
        let path = t.get(loader, URL_CLASS_PATH)?;
        let urls = t.get(path, URLS)?;
        let size = t.get(urls, SIZE)?;
        let known = last.borrow().clone();
        if let Some(known) = known.filter(|known| (t.global(known.urls.0), known.urls.1) == (Some(urls), size)) {
            return Ok(known);
        }
        let array = t.call_virtual(urls, "toArray", "()[Ljava/lang/Object;", ())?;
        let unopened = RefCell::new(globals(t, array).into());
        let (entries, failures) = Default::default();
        let has_jar_settings = open_jdk(t).options.properties.keys().any(|name| name.starts_with("jdk.util.jar."));
        let urls = (t.new_global(urls), size);
        let path = Rc::new(ClassPath { urls, entries, unopened, failures, has_jar_settings });
        last.replace(Some(path.clone()));
        Ok(path)
    }

    pub fn is_left_to_jdk(&self, binary_name: &str) -> bool {
        self.has_jar_settings || self.failures.borrow().contains(binary_name)
    }

    pub fn note_failure(&self, binary_name: String) {
        self.failures.borrow_mut().insert(binary_name);
    }

    pub fn search(&self, t: &mut Thread, name: &str) -> Result<Search<(Rc<ClassPathEntry>, Bytes)>> {
        let file = [name, ".class"].concat();
        let mut index = 0;
        while let Some(entry) = self.entry(t, index)? {
            match entry.read(&file) {
                Search::Found(bytes) => return Ok(Search::Found((entry, bytes))),
                Search::Refused(error) => return Ok(Search::Refused(error)),
                Search::Unclear => return Ok(Search::Unclear),
                Search::Absent => index += 1,
            }
        }
        Ok(Search::Absent)
    }

    fn entry(&self, t: &mut Thread, index: usize) -> Result<Option<Rc<ClassPathEntry>>> {
        if index >= self.entries.borrow().len() {
            // Opening calls Java, where another thread may get its turn.
            let lock = t.global(self.urls.0).expect("the reference is strong");
            t.synchronized(lock, |t| self.open_up_to(t, index))??;
        }
        Ok(self.entries.borrow().get(index).cloned())
    }

    fn open_up_to(&self, t: &mut Thread, index: usize) -> Result<()> {
        while index >= self.entries.borrow().len() {
            let Some(url) = self.unopened.borrow().front().copied() else { break };
            let mut entry = ClassPathEntry::open(t, url)?;
            let is_new = self.entries.borrow().iter().all(|known| !known.is_same_as(&entry));
            // What a manifest's `Class-Path` names comes straight after its jar.
            let named = if is_new { entry.named_urls(t)? } else { None };
            let mut unopened = self.unopened.borrow_mut();
            unopened.pop_front();
            named.into_iter().flat_map(|array| globals(t, array)).rev().for_each(|url| unopened.push_front(url));
            self.entries.borrow_mut().extend(is_new.then(|| Rc::new(entry)));
        }
        Ok(())
    }
}

fn globals(t: &mut Thread, array: Obj) -> Vec<GlobalRef> {
    t.object_elements(array).into_iter().flatten().map(|element| t.new_global(element)).collect()
}
