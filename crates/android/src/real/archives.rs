//! The natives of `clinit.system.res.Archives`: the files of the framework and of APKs, as Android reads them.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

use bytes::Bytes;
use clinit_container::raw::u32_at;
use clinit_container::{Rules, Zip};
use clinit_device::RealFramework;
use clinit_reflect::mirror;
use clinit_vm::{Natives, Obj, Result, Thread};

use crate::state::current_run;

const IO_EXCEPTION: &str = "java/io/IOException";

#[derive(Default)]
struct Archives {
    /// An APK's number is one more than its position. Zero is the framework's jar, in every run and in a snapshot.
    apks: RefCell<Vec<Zip>>,
    /// The framework's `resources.arsc`, which is too large to copy to the heap.
    system_table: OnceCell<Bytes>,
}

pub fn register(natives: &mut Natives) {
    let archives = Rc::new(Archives::default());
    natives.class("clinit/system/res/Archives", move |class| {
        class
            .add_with("open", &archives, Archives::open)
            .add_with("names", &archives, Archives::names)
            .add_with("read", &archives, Archives::read)
            .add_with("systemTableInt", &archives, Archives::system_table_int)
            .add_with("systemTableBytes", &archives, Archives::system_table_bytes)
            .add("gatedChanges", |t: &mut Thread| {
                let changes =
                    framework(t).gated_changes().map_err(|error| t.throw("java/lang/InternalError", error))?;
                t.array_from(&Vec::from_iter(changes.iter().flat_map(|change| [change.id, change.since])))
            });
    });
}

fn framework(t: &mut Thread) -> RealFramework {
    current_run(t).machine.boot.real.clone().expect("the system's classes load only beside a real framework")
}

impl Archives {
    fn open(&self, t: &mut Thread, path: Obj) -> Result<i32> {
        let apk =
            Zip::open(Path::new(&t.string(path)), Rules::Android).map_err(|error| t.throw(IO_EXCEPTION, error))?;
        let mut apks = self.apks.borrow_mut();
        apks.push(apk);
        Ok(apks.len() as i32)
    }

    fn get(&self, t: &mut Thread, number: i32) -> Result<Zip> {
        let Some(position) = (number as usize).checked_sub(1) else { return Ok(framework(t).jar().clone()) };
        let apk = self.apks.borrow().get(position).cloned();
        apk.ok_or_else(|| t.throw(IO_EXCEPTION, "no such archive is open"))
    }

    fn names(&self, t: &mut Thread, number: i32, prefix: Obj) -> Result<Obj> {
        let (archive, prefix) = (self.get(t, number)?, t.string(prefix));
        let names = archive.entries().map(|entry| entry.name()).filter(|name| name.starts_with(&prefix));
        mirror::strings(t, &Vec::from_iter(names))
    }

    fn read(&self, t: &mut Thread, number: i32, name: Obj) -> Result<Option<Obj>> {
        let archive = self.get(t, number)?;
        let entry = archive.find(&t.string(name)).filter(|entry| !entry.name().ends_with('/'));
        let content = entry.map(|entry| entry.as_asset().read()).transpose();
        content.map_err(|error| t.throw(IO_EXCEPTION, error))?.map(|content| t.byte_array_from(&content)).transpose()
    }

    fn system_table(&self, t: &mut Thread) -> Result<&Bytes> {
        if let Some(table) = self.system_table.get() {
            return Ok(table);
        }
        let table = framework(t).jar().read("resources.arsc").map_err(|error| t.throw(IO_EXCEPTION, error))?;
        Ok(self.system_table.get_or_init(|| table.unwrap_or_default()))
    }

    fn system_table_int(&self, t: &mut Thread, offset: i32) -> Result<i32> {
        let value = u32_at(self.system_table(t)?, offset as u32 as usize);
        value.map(|value| value as i32).ok_or_else(|| t.throw("java/lang/IndexOutOfBoundsException", offset))
    }

    fn system_table_bytes(&self, t: &mut Thread, offset: i32, length: i32) -> Result<Obj> {
        let bytes = clinit_container::raw::slice(self.system_table(t)?, offset as u32 as usize, length as u32 as usize);
        let bytes = bytes.ok_or_else(|| t.throw("java/lang/IndexOutOfBoundsException", offset))?;
        t.byte_array_from(bytes)
    }
}
