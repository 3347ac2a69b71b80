//! The natives of `clinit.Device` and `clinit.Rules`.

use std::io::{self, Write};
use std::process;

use clinit_device::Abi;
use clinit_linker::{Device, Rule};
use clinit_vm::{Natives, Obj, Result, Thread};

use crate::state::current_run;

pub fn register(natives: &mut Natives) {
    natives
        .class("clinit/Device", |class| {
            class
                .add("api", |t: &mut Thread| Ok(device(t).api as i32))
                .add("targetSdk", |t: &mut Thread| Ok(device(t).target_sdk.unwrap_or(0) as i32))
                .add("abi", |t: &mut Thread| t.new_string(Abi::HOST.name))
                .add("instructionSet", |t: &mut Thread| t.new_string(Abi::HOST.instruction_set))
                .add("pid", |_: &mut Thread| Ok(process::id() as i32))
                .add("uid", |_: &mut Thread| Ok(rustix::process::getuid().as_raw() as i32))
                .add("folder", folder)
                .add("addressOfElements", |t: &mut Thread, array| {
                    Ok(t.heap.raw_elements::<u8>(array, 0..0).expose_provenance() as i64)
                })
                .add("log", log);
        })
        .class("clinit/Rules", |class| {
            class.add("has", has_rule);
        });
}

pub fn device(t: &Thread) -> Device {
    t.platform.device().expect("the extension runs only on Android")
}

fn folder(t: &mut Thread, path: Obj) -> Result<Obj> {
    let (path, device) = (t.string(path), current_run(t).machine.store.folder.clone());
    let folder = device.create(&path).or_else(|_| device.locate(&path));
    let folder = folder.map_err(|error| t.throw("java/lang/IllegalStateException", error))?;
    t.new_string(&folder.to_string_lossy())
}

/// Gives the number of bytes written, as `Log.println` does.
fn log(t: &mut Thread, line: Obj) -> Result<i32> {
    let line = t.string(line) + "\n";
    Ok(t.blocking(|| io::stderr().write_all(line.as_bytes())).map_or(-1, |()| line.len() as i32))
}

fn has_rule(t: &mut Thread, name: Obj) -> Result<bool> {
    let name = t.string(name);
    let rule = Rule::named(&name).ok_or_else(|| t.throw("java/lang/IllegalArgumentException", name))?;
    Ok(t.platform.has(rule))
}
