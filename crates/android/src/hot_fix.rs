//! Asking a running app about its hot-fix installer, through `clinit.InstallerProbe`.

use clinit_vm::{Obj, Result, Thread};

const PROBE: &str = "clinit/InstallerProbe";

/// Has the installer stage a bundle. Gives the reason if it does not.
pub fn stage_patch(t: &mut Thread, bundle: &str, public_key: &str) -> Result<Option<String>> {
    let arguments = (t.new_string(bundle)?, t.new_string(public_key)?);
    let descriptor = "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;";
    let reason: Option<Obj> = t.call_static(PROBE, "stage", descriptor, arguments)?;
    Ok(reason.map(|reason| t.string(reason)))
}

/// Why this process runs no patch, if it runs none.
pub fn why_unpatched(t: &mut Thread) -> Result<Option<String>> {
    let reason: Option<Obj> = t.call_static(PROBE, "whyUnpatched", "()Ljava/lang/String;", ())?;
    Ok(reason.map(|reason| t.string(reason)))
}

/// The file that the app's loader takes a class from. `None` if the class does not load on this device.
pub fn origin_of(t: &mut Thread, class: &str) -> Result<Option<String>> {
    let name = t.new_string(class)?;
    let mirror: Option<Obj> = t.call_static(PROBE, "load", "(Ljava/lang/String;)Ljava/lang/Class;", (name,))?;
    Ok(mirror.map(|mirror| t.class(t.mirrored(mirror)).linked().location.to_string()))
}
